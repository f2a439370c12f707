"""What is marked on the table: what has moved since a player's last move, and what won."""

from __future__ import annotations

import enum

from attrs import Factory, define

from gdl import model as m
from gdl.interpreter.runtime.layout import UNSEEN
from gdl.interpreter.runtime.views import View
from gdl.model.types import NONE, NUMBER, Square

SquareKey = tuple[m.Board, int, int]  # the board, which copy, and the square's index


class Mark(enum.Enum):
    LEFT = "left"  # something has gone from the square
    ARRIVED = "arrived"  # something has come, or is different
    WON = "won"


@define
class Changes:
    squares: dict[SquareKey, Mark] = Factory(dict)
    components: set[tuple[m.Component, int]] = Factory(set)  # the copies that differ, but for those on squares

    def mark(self, board: m.Board, code: int, mark: Mark) -> None:
        """Mark a square, given by its code. An arrival counts for more than a departure."""
        key = board, *divmod(code, board.topology.size)
        if mark is not Mark.LEFT or key not in self.squares:
            self.squares[key] = mark


def between(before: View, now: View) -> Changes:
    """Return what has changed between two views, which must be for the same reader."""
    changes = Changes()
    for component in now.game.model.components:
        for copy in range(component.copies):
            old, new = before.codes(component, copy), now.codes(component, copy)
            if old != new:
                _note(changes, component, copy, old, new)
    return changes


def _note(changes: Changes, component: m.Component, copy: int, old: list[int], new: list[int]) -> None:
    if component.on_board:
        has_less = len(new) < len(old) or new == [NONE] or (component.holds is NUMBER and new == [0])
        changes.mark(component.on_board, copy, Mark.LEFT if has_less else Mark.ARRIVED)
        return
    changes.components.add((component, copy))
    if isinstance(component, m.Board):
        for index, (was, piece) in enumerate(zip(old, new, strict=True)):
            if was != piece:
                changes.mark(component, copy * len(new) + index, Mark.LEFT if piece == NONE else Mark.ARRIVED)
    elif isinstance(component, m.Token) and isinstance(component.holds, Square):
        for code, mark in ((old[0], Mark.LEFT), (new[0], Mark.ARRIVED)):
            if code not in (NONE, UNSEEN):
                changes.mark(component.holds.board, code, mark)
