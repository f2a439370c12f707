"""What a room and its host agree on: the form of requests and refusals, and how work is scheduled.

The host is the program around the room. For `gdl serve`, that is `app.py`, `server.py`, `guards.py`, `storage.py` and
`hot_reload.py`; for `gdl share`, it is `share/host.py`. The other modules here open no socket, start no thread
and write no file.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeVar

from gdl.diagnostics import UsageError

T = TypeVar("T")
Json = dict[str, Any]  # a JSON object


class Executor(Protocol):
    """Runs slow work and timers for a room. Every callback must run on the room's own thread, one at a time."""

    def submit(self, work: Callable[[], T], then: Callable[[Callable[[], T]], object]) -> None:
        """Run `work`, on any thread. Call `then` with a function that returns its result, or raises its error."""

    def call_later(self, seconds: float, callback: Callable[[], object]) -> None:
        """Run the callback after a delay. Even with no delay, it must not run before this method has returned."""


class Refused(Exception):
    """Turns down a request, with the reason and an HTTP status. The request has changed nothing."""

    def __init__(self, reason: str, status: int = 409) -> None:
        super().__init__(reason)
        self.status = status


@contextlib.contextmanager
def refusing(status: int = 422) -> Iterator[None]:
    """Turn a UsageError into a refusal with the same message."""
    try:
        yield
    except UsageError as problem:
        raise Refused(str(problem), status) from None
