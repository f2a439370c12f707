"""Shows, on standard error, how a long run is getting on."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

_QUIET = 1.0  # seconds before anything is shown
_REDRAW = 0.1  # seconds between redrawings on a terminal
_PIPED = 5.0  # seconds between lines, where there is no terminal to redraw
_BEAT = 0.5  # seconds


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function to call with the task, how much of it is done, and the total, or 0 if that is unknown."""
    live = sys.stderr.isatty()
    shown = ""
    due = time.monotonic() + (_QUIET if live else _PIPED)

    def show(doing: str, done: int, total: int) -> None:
        nonlocal due, shown
        is_stale = live and shown and not shown.startswith(doing)
        if time.monotonic() < due and not is_stale:
            return
        line = _line(doing, done, total)
        if live:
            due = time.monotonic() + _REDRAW
            print(f"\r{line.ljust(len(shown))}", end="", file=sys.stderr, flush=True)
        else:
            due = time.monotonic() + _PIPED
            print(line, file=sys.stderr, flush=True)
        shown = line

    try:
        yield show
    finally:
        if live and shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def _line(doing: str, done: int, total: int) -> str:
    if total:
        return f"{doing}: {done:,} of {total:,} ({done / total:.0%})"
    if done:
        return f"{doing}: {done:,}"
    return f"{doing}..."


@contextlib.contextmanager
def heartbeat(doing: str) -> Iterator[Callable[[str, int, int], None]]:
    """Show progress, and repeat it with the seconds that have passed while one step, such as compiling, takes long."""
    latest, start = (doing, 0, 0), time.monotonic()
    lock, finished = threading.Lock(), threading.Event()

    with progress() as show:

        def repeat() -> None:
            with lock:
                task, done, total = latest
                show(f"[{time.monotonic() - start:.0f} s] {task}", done, total)

        def update(task: str, done: int, total: int) -> None:
            nonlocal latest
            latest = task, done, total
            repeat()

        def beat() -> None:
            with contextlib.suppress(OSError):  # standard error has been closed
                while not finished.wait(_BEAT):
                    repeat()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield update
        finally:
            finished.set()
            thread.join()
