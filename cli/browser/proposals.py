"""What one person asks for, and the others must agree to."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from attrs import Factory, define


@define
class Proposal:
    asker: int
    wish: str  # as in "Ann asks to ..."
    caution: str  # what the others should know before they agree
    voters: Callable[[], Iterable[int]]  # asked afresh, as people come and go
    carry_out: Callable[[], None]
    stands: Callable[[], bool]  # whether it still makes sense
    number: int = 0
    agreed: set[int] = Factory(set)

    @property
    def awaited(self) -> list[int]:
        return sorted(set(self.voters()) - self.agreed - {self.asker})
