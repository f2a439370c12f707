"""Progress that goes on being shown while one step, such as a compilation or a batch of games, takes long."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from .progress import progress

_BEAT = 0.5  # seconds


@contextlib.contextmanager
def heartbeat(doing: str) -> Iterator[Callable[[str, int, int], None]]:
    """Like `progress`, but it repeats the latest news, with the seconds that have passed."""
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
