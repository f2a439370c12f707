"""How the table says no."""

import contextlib
from collections.abc import Iterator

from gdl.diagnostics import UsageError


class Refused(Exception):
    """A request that changes nothing, and why."""

    def __init__(self, reason: str, status: int = 409) -> None:
        super().__init__(reason)
        self.status = status


@contextlib.contextmanager
def refusing(status: int = 422) -> Iterator[None]:
    """Passes on to the page what would be a wrong call on the command line."""
    try:
        yield
    except UsageError as problem:
        raise Refused(str(problem), status) from None
