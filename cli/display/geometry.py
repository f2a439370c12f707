"""How a board's squares are arranged when it is drawn. The topology says only what is linked to what."""

from __future__ import annotations

from attrs import frozen

from gdl import model as m
from gdl.model.topology import Hex, Shape, Topology, Track


@frozen
class Geometry:
    """Boards that are drawn alike have equal geometries, so drawings can be cached by it."""

    topology: Topology
    row_length: int  # of a track

    @classmethod
    def of(cls, board: m.Board) -> Geometry:
        return cls(board.topology, board.row_length)

    @property
    def shape(self) -> Shape:
        return self.topology.shape

    @property
    def is_track(self) -> bool:
        return isinstance(self.shape, Track)

    @property
    def is_hex(self) -> bool:
        return isinstance(self.shape, Hex)

    @property
    def starts_off_board(self) -> bool:
        """A track's square 0 is drawn beside it."""
        return isinstance(self.shape, Track) and self.shape.first == 0 and self.shape.size > 1

    def winding_rows(self, across: int) -> tuple[int | None, list[list[int | None]]]:
        """A track's start, if that is off the board, and its rows from the bottom, winding to and fro."""
        present = set(self.topology.squares)
        starts = range(1 if self.starts_off_board else 0, self.shape.size, across)
        rows = [[index if index in present else None for index in range(start, start + across)] for start in starts]
        start = 0 if self.starts_off_board and 0 in present else None
        return start, [row[::-1] if number % 2 else row for number, row in enumerate(rows)]
