"""A limit by the clock on shortening a failure."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar

from ..core.reference import Answer
from ..engines.engine import Engine
from ..engines.protocol import Job, Results
from ..runtime.compiled import CompiledGame

_DEADLINE = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    pass


def check_time() -> None:
    """Raises OutOfTime inside a `time_limit` that has passed."""
    if time.monotonic() >= _DEADLINE.get():
        raise OutOfTime


@contextlib.contextmanager
def time_limit(seconds: float, halt_native_code: bool) -> Iterator[None]:
    deadline = time.monotonic() + min(seconds, threading.TIMEOUT_MAX)
    token = _DEADLINE.set(deadline)
    try:
        with _halting_at(deadline) if halt_native_code else contextlib.nullcontext():
            yield
    finally:
        _DEADLINE.reset(token)


@contextlib.contextmanager
def _halting_at(deadline: float) -> Iterator[None]:
    """Stop compiled code at the deadline. That takes a thread, since compiled code never looks at the clock."""
    from ..engines.native.halting import halted

    finished = threading.Event()

    def wait() -> None:
        while (left := deadline - time.monotonic()) > 0:
            if finished.wait(min(left, threading.TIMEOUT_MAX)):
                return
        with halted():
            finished.wait()

    timer = threading.Thread(target=wait, daemon=True)
    timer.start()
    try:
        yield
    finally:
        finished.set()
        timer.join()


class TimedEngine(Engine):
    """An engine that raises OutOfTime at the time limit, so that the results of halted code are never passed on."""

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
