"""How a board's squares are arranged when it is drawn. The topology says only what is linked to what."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Collection

from attrs import evolve, frozen

from gdl import model as m
from gdl.model.looks import BoardLook, BoardStyle, Cell
from gdl.model.topology import Hex, Shape, Topology, Track

_UNDECLARED = BoardLook()


@frozen
class Geometry:
    """The arrangement of one board's squares.

    Boards that are drawn alike have equal geometries, so it can be a cache key.
    """

    topology: Topology
    row_length: int  # of a track
    look: BoardLook = _UNDECLARED
    is_turned: bool = False  # seen from the far side
    crop: tuple[range, range] | None = None  # the columns and the rows that are drawn
    has_rims: bool = False  # its corners or its edges are places

    @classmethod
    @functools.lru_cache(maxsize=64)  # so that what it works out is kept from one move to the next
    def of(cls, board: m.Board, model: m.Model) -> Geometry:
        look = model.looks.boards.get(board, _UNDECLARED)
        has_rims = any(isinstance(each, m.Board) and each.base is board for each in model.components)
        if has_rims:  # the squares have to meet at their edges
            look = evolve(
                look, cells={}, style=look.style if look.style is BoardStyle.CHECKERED else BoardStyle.SQUARES
            )
        return cls(board.topology, board.row_length, look, has_rims=has_rims)

    def seen_by(self, seat: int | None, players: int) -> Geometry:
        """Returns the geometry as a seat sees it. The later half of the seats sit on the far side of the board."""
        is_turned = self.look.own_side and seat is not None and 2 * seat >= players
        return self if is_turned == self.is_turned else evolve(self, is_turned=is_turned)

    def around(self, used: Collection[int]) -> Geometry:
        """Returns the geometry cropped to the used squares and one more on every side.

        If none is used, it keeps the middle.
        """
        cells = [self._placed[square] for square in used or self._middle]
        spans = []
        for axis in (0, 1):
            wanted, whole = [cell[axis] for cell in cells], self._extent(axis)
            spans.append(range(max(min(wanted) - 1, whole.start), min(max(wanted) + 2, whole.stop)))
        return evolve(self, crop=(spans[0], spans[1]))

    @property
    def shape(self) -> Shape:
        return self.topology.shape

    @property
    def style(self) -> BoardStyle:
        """The style that the board is drawn in.

        A map whose places have no names of their own is drawn as points and lines.
        """
        is_points = self.topology.names and not self.has_place_names and self.look.style is BoardStyle.SQUARES
        return BoardStyle.POINTS if is_points else self.look.style

    @property
    def is_track(self) -> bool:
        return isinstance(self.shape, Track)

    @property
    def is_winding(self) -> bool:
        """Whether the board is a track with no declared layout, which is drawn winding to and fro."""
        is_declared = self.look.cells or self.look.own_side or self.look.cropped
        return self.is_track and self.style is BoardStyle.SQUARES and not is_declared

    @property
    def is_hex(self) -> bool:
        return isinstance(self.shape, Hex) and not self.look.cells

    @property
    def is_map(self) -> bool:
        return self.has_place_names and self.style is BoardStyle.SQUARES

    @functools.cached_property
    def has_place_names(self) -> bool:
        topology = self.topology
        return bool(topology.names) and any(topology.name(at) != self.shape.name(at) for at in topology.squares)

    @property
    def has_coordinates(self) -> bool:
        """Whether a square's name can be read off the board's edges. If not, the name is printed on the square."""
        return not (self.is_track or self.look.cells or self.has_place_names)

    @property
    def is_honeycomb(self) -> bool:
        """Whether a picture of the board names each hexagon, as its rows and columns have no straight, bare ends."""
        return self.is_hex and (self.has_rims or bool(self.topology.holes))

    @property
    def starts_off_board(self) -> bool:
        """Whether the board is a winding track whose square 0 is drawn beside the rest."""
        return isinstance(self.shape, Track) and self.is_winding and self.shape.first == 0 and self.shape.size > 1

    def winding_rows(self, across: int) -> tuple[int | None, list[list[int | None]]]:
        """Returns a track's start, if that is off the board, and its rows from the bottom up, winding to and fro."""
        present = set(self.topology.squares)
        starts = range(1 if self.starts_off_board else 0, self.shape.size, across)
        rows = [[index if index in present else None for index in range(start, start + across)] for start in starts]
        start = 0 if self.starts_off_board and 0 in present else None
        return start, [row[::-1] if number % 2 else row for number, row in enumerate(rows)]

    @functools.cached_property
    def columns(self) -> range:
        """The numbers of the columns that are drawn, from the left."""
        return self._drawn(0)

    @functools.cached_property
    def rows(self) -> range:
        """The numbers of the rows that are drawn, from the bottom."""
        return self._drawn(1)

    @functools.cached_property
    def cells(self) -> dict[int, Cell]:
        """The index in `columns` and in `rows` of each square that is drawn."""
        columns, rows = self.columns, self.rows
        return {
            square: (columns.index(column), rows.index(row))
            for square, (column, row) in self._placed.items()
            if column in columns and row in rows
        }

    @functools.cached_property
    def links(self) -> list[tuple[int, int]]:
        """The pairs of squares with a line between them."""
        is_lined = self.topology.paths is not None or self.is_track or self.style is BoardStyle.POINTS
        if not is_lined or self.is_winding or self.style in (BoardStyle.PITS, BoardStyle.SPIKES):
            return []
        squares, sides = self.topology.squares, self.topology.sides
        pairs = [(one, other) for one in squares for other in sides[one] if one < other]
        if self.look.is_ring:
            pairs.append((squares[0], squares[-1]))
        return [(one, other) for one, other in pairs if one in self.cells and other in self.cells]

    @functools.cached_property
    def stores(self) -> frozenset[int]:
        """The pits that have a column to themselves, and so reach across the board."""
        if self.style is not BoardStyle.PITS or len(self.rows) == 1:
            return frozenset()
        return _alone_in_column(self.cells)

    def is_dark(self, square: int) -> bool:
        """Returns whether a square is dark. Squares alternate, as on a chessboard."""
        if self.is_winding:
            return square % 2 == 1
        return not self.is_hex and sum(self._placed[square]) % 2 == 0

    @functools.cached_property
    def _placed(self) -> dict[int, Cell]:
        """The column and row of every square, before cropping. A row that has only stores in it takes no room."""
        cells = self._declared()
        if self.style is not BoardStyle.PITS or self.has_coordinates:
            return cells
        stores = _alone_in_column(cells)
        rows = sorted({row for square, (_, row) in cells.items() if square not in stores})
        return {square: (column, rows.index(row) + 1 if row in rows else 1) for square, (column, row) in cells.items()}

    def _declared(self) -> dict[int, Cell]:
        if self.look.cells:
            return dict(self.look.cells)
        if not self.is_track:
            return {square: (self.shape.column(square), self.shape.row(square)) for square in self.topology.squares}
        _, rows = self.winding_rows(min(self.row_length, self.shape.size))
        return {
            square: (column, row)
            for row, squares in enumerate(rows, 1)
            for column, square in enumerate(squares, 1)
            if square is not None
        }

    @property
    def _middle(self) -> list[int]:
        column, row = ((span.start + span.stop - 1) / 2 for span in map(self._extent, (0, 1)))
        return [min(self._placed, key=lambda at: abs(self._placed[at][0] - column) + abs(self._placed[at][1] - row))]

    def _extent(self, axis: int) -> range:
        if self.has_coordinates:
            return range(1, (self.shape.width, self.shape.height)[axis] + 1)
        numbers = [cell[axis] for cell in self._placed.values()] or [1]
        return range(min(numbers), max(numbers) + 1)

    def _drawn(self, axis: int) -> range:
        span = self.crop[axis] if self.crop else self._extent(axis)
        return span[::-1] if self.is_turned else span


def _alone_in_column(cells: dict[int, Cell]) -> frozenset[int]:
    counts = Counter(column for column, _ in cells.values())
    return frozenset(square for square, (column, _) in cells.items() if counts[column] == 1)
