"""A limit by the clock on shortening a failure. Nothing else in a test run looks at the time."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from contextvars import ContextVar

from ..core.reference import Answer
from ..engines.engine import Engine
from ..engines.protocol import Job, Results
from ..runtime.compiled import CompiledGame

_EXPIRED: ContextVar[threading.Event | None] = ContextVar("expired", default=None)


class OutOfTime(Exception):
    pass


def check_time() -> None:
    """Raises OutOfTime inside a `time_limit` that has passed."""
    expired = _EXPIRED.get()
    if expired and expired.is_set():
        raise OutOfTime


@contextlib.contextmanager
def time_limit(seconds: float, halt_native_code: bool) -> Iterator[None]:
    expired, finished = threading.Event(), threading.Event()
    halting: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
    if halt_native_code:
        from ..engines.native.halting import halted

        halting = halted()

    def wait() -> None:
        if not finished.wait(min(seconds, threading.TIMEOUT_MAX)):
            expired.set()
            with halting:
                finished.wait()

    if seconds <= 0:
        expired.set()
    timer = threading.Thread(target=wait, daemon=True)
    token = _EXPIRED.set(expired)
    timer.start()
    try:
        yield
    finally:
        finished.set()
        timer.join()
        _EXPIRED.reset(token)


class TimedEngine(Engine):
    """An engine that keeps to the time limit. What halted code gives means nothing, so it is never passed on."""

    def __init__(self, game: CompiledGame) -> None:
        check_time()
        super().__init__(game, thorough=True, before_move=check_time)

    def play(self, job: Job) -> Results:
        batch = super().play(job)
        check_time()
        return batch

    def trace(self, job: Job, number: int) -> list[Answer]:
        answers = super().trace(job, number)
        check_time()
        return answers
