"""The phrases that the parts of a playtest's report share."""

from __future__ import annotations

import math

from attrs import frozen

from gdl.interpreter.studies.playtest.things import Family, Source
from gdl.interpreter.studies.playtest.yardstick import Yardstick
from gdl.model.types import Piece, Square

from ...display.wording import indefinite, spoken


def percent(share: float) -> str:
    """Write a share as a whole percentage, or with one decimal if it would otherwise look like 0% or 100%."""
    is_near_an_end = 0 < share < 0.01 or 0.99 < share < 1
    return f"{min(max(share, 0.001), 0.999):.1%}" if is_near_an_end else f"{min(max(share, 0), 1):.0%}"


def amount(number: float) -> str:
    return f"{number:z,.0f}" if abs(number) >= 20 else f"{number:z,.1f}".removesuffix(".0")


def quoted(name: str) -> str:
    return f'"{spoken(name)}"'


@frozen
class Results:
    """Words for how well a player does: in wins, or in score."""

    by_score: bool

    @classmethod
    def of(cls, yardstick: Yardstick | None) -> Results:
        return cls(bool(yardstick and yardstick.by_score))

    @property
    def verb(self) -> str:
        return "scores" if self.by_score else "wins"

    def rough(self, result: float) -> str:
        return amount(result) if self.by_score else percent(result)

    def exact(self, result: float) -> str:
        return f"{result:z,.2f}" if self.by_score else f"{min(max(result, 0), 1):.1%}"

    def gap(self, size: float, signed: bool = False) -> str:
        """Write a difference, in points of score or in percentage points."""
        if math.isinf(size):
            return "?"
        return f"{size if self.by_score else 100 * size:{'+' if signed else ''}z,.1f}"

    def going_with(self, direction: int) -> str:
        if self.by_score:
            return "a higher score" if direction > 0 else "a lower score"
        return "winning" if direction > 0 else "losing"


def family_title(family: Family) -> str:
    name = spoken(family.name)
    if family.source is Source.CHOSEN:
        noun = spoken(family.type.sort.name).lower() if isinstance(family.type, Piece) else ""
        noun = "square" if isinstance(family.type, Square) else noun or "choice"
        part = "" if spoken(family.part) == noun else f" ({spoken(family.part)})"
        return f"Which {noun} is picked for {quoted(name)}{part}"
    if family.source is Source.DRAWN:
        return f"The {name.lower()} drawn in a player's turn"
    if isinstance(family.type, Square):
        return f"The square that a player comes to hold ({name})"
    if isinstance(family.type, Piece):
        return f"The {spoken(family.type.sort.name).lower()} that comes to a player's {quoted(name)}"
    return f"A player's {quoted(name)}"


def coming_by(family: Family, thing: str) -> str:
    """Say how a player comes by a thing, as the subject of a sentence: "drawing an ace in one's turn"."""
    name = spoken(family.name)
    if family.source is Source.CHOSEN:
        return f"picking {thing} for {quoted(name)}"
    if family.source is Source.DRAWN:
        return f"drawing {thing} in one's turn"
    if isinstance(family.type, Square):
        is_board = family.type.board.name == family.name
        return f"holding {thing} on the {name}" if is_board else f"having {indefinite(name)} on {thing}"
    return f"getting {thing} {'into' if isinstance(family.type, Piece) else 'as'} one's {quoted(name)}"
