"""Shows, on standard error, how a long run is getting on."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_QUIET = 1.0  # seconds before anything is shown
_PIPED = 5.0  # seconds between lines, where there is no terminal to redraw


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with what is being done, how much is done, and of how much, or 0 if that is unknown."""
    live, shown = sys.stderr.isatty(), ""
    due = time.monotonic() + (_QUIET if live else _PIPED)

    def show(doing: str, done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due or live and shown and not shown.startswith(doing):
            due = time.monotonic() + (0.1 if live else _PIPED)
            line = (
                f"{doing}: {done:,} of {total:,} ({done / total:.0%})"
                if total
                else f"{doing}: {done:,}"
                if done
                else f"{doing}..."
            )
            print(f"\r{line:<{len(shown)}}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)
            shown = line

    try:
        yield show
    finally:
        if live and shown:
            print(f"\r{'':<{len(shown)}}\r", end="", file=sys.stderr, flush=True)
