"""What one person asks for, and the others must agree to."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from attrs import Factory, define


@define
class Proposal:
    asker: int
    wish: str  # as in "Ann asks to ..."
    caution: Callable[[], str]  # what the others should know before they agree; it can change as play goes on
    voters: Callable[[], Iterable[int]]  # asked afresh, as people come and go
    carry_out: Callable[[], None]
    stands: Callable[[], bool]  # whether it still makes sense
    number: int = 0
    _agreed: dict[int, str] = Factory(dict)  # for each seat that has agreed, the caution that it was shown

    def agree(self, seat: int) -> None:
        self._agreed[seat] = self.caution()

    @property
    def awaited(self) -> list[int]:
        """The seats that have yet to agree. A seat that agreed before the caution changed is asked again."""
        caution = self.caution()
        return sorted({seat for seat in self.voters() if self._agreed.get(seat) != caution} - {self.asker})
