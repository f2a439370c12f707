"""A board's squares and the links between them. How a board is drawn is no concern of this.

A shape numbers the squares from 0, names them, and says where each step leads. A topology takes out the holes, and
works out all else from the links: neighbors, sides, rays and lines.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from attrs import field, frozen

DIRECTIONS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
NORTH, NORTHEAST, EAST, SOUTHEAST, SOUTH, SOUTHWEST, WEST, NORTHWEST = range(len(DIRECTIONS))

Squares = tuple[int, ...]
Point = tuple[int, int]  # a corner, in the units of `_Lattice.outline`


@frozen
class _Lattice:
    """Squares in columns and rows, both counted from 1, and numbered row by row from the bottom left."""

    STEPS: ClassVar[dict[int, tuple[int, int]]]  # for each direction, the change of column and of row
    SIDES: ClassVar[tuple[int, ...]]  # the directions that cross a side, and not a corner
    DIAGONALS: ClassVar[tuple[int, ...]]
    CORNER_WAYS: ClassVar[tuple[int, ...]] = ()  # the direction of each corner from the middle of a square, clockwise

    width: int
    height: int

    @property
    def size(self) -> int:
        return self.width * self.height

    def column(self, square: int) -> int:
        return square % self.width + 1

    def row(self, square: int) -> int:
        return square // self.width + 1

    def at(self, column: int, row: int) -> int | None:
        if 1 <= column <= self.width and 1 <= row <= self.height:
            return (row - 1) * self.width + column - 1
        return None

    def outline(self, square: int) -> tuple[Point, ...]:
        """Returns a square's corners, in the order of `CORNER_WAYS`. Each is the clockwise end of one of the `SIDES`."""
        return ()

    def step(self, square: int, direction: int) -> int | None:
        if direction not in self.STEPS:
            return None
        across, up = self.STEPS[direction]
        return self.at(self.column(square) + across, self.row(square) + up)

    def name(self, square: int) -> str:
        return f"{letters(self.column(square))}{self.row(square)}"

    def named(self, name: str) -> int | None:
        found = re.fullmatch("([a-z]{1,3})([0-9]{1,5})", name.casefold())
        if not found:
            return None
        column = 0
        for letter in found[1]:
            column = column * 26 + ord(letter) - ord("a") + 1
        return self.at(column, int(found[2]))


class Grid(_Lattice):
    STEPS = dict(enumerate([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]))
    SIDES = (NORTH, EAST, SOUTH, WEST)
    DIAGONALS = (NORTHEAST, SOUTHEAST)
    CORNER_WAYS = (NORTHEAST, SOUTHEAST, SOUTHWEST, NORTHWEST)

    def outline(self, square: int) -> tuple[Point, ...]:
        """A square is 2 wide and 2 high."""
        x, y = 2 * self.column(square), 2 * self.row(square)
        return (x + 1, y + 1), (x + 1, y - 1), (x - 1, y - 1), (x - 1, y + 1)


class Hex(_Lattice):
    """A lattice of hexagons, in which each row sits half a cell further right than the one below."""

    STEPS = {NORTHEAST: (0, 1), EAST: (1, 0), SOUTHEAST: (1, -1), SOUTHWEST: (0, -1), WEST: (-1, 0), NORTHWEST: (-1, 1)}
    SIDES = tuple(STEPS)
    DIAGONALS = (SOUTHEAST,)
    CORNER_WAYS = (NORTHEAST, SOUTHEAST, SOUTH, SOUTHWEST, NORTHWEST, NORTH)

    def outline(self, square: int) -> tuple[Point, ...]:
        """A hexagon is 2 wide and 4 high, and the rows are 3 apart."""
        x, y = 2 * self.column(square) + self.row(square), 3 * self.row(square)
        return (x + 1, y + 1), (x + 1, y - 1), (x, y - 2), (x - 1, y - 1), (x - 1, y + 1), (x, y + 2)


@frozen
class Track(_Lattice):
    """A lattice of one row, whose squares bear numbers."""

    STEPS = {EAST: (1, 0), WEST: (-1, 0)}
    SIDES = tuple(STEPS)
    DIAGONALS = (NORTHEAST, SOUTHEAST)

    first: int  # the number on square 0

    @property
    def last(self) -> int:
        return self.first + self.width - 1

    def numbered(self, number: int) -> int | None:
        return self.at(number - self.first + 1, 1)

    def name(self, square: int) -> str:
        return str(square + self.first)

    def named(self, name: str) -> int | None:
        return None


@frozen
class Rims(_Lattice):
    """The corners or the edges of another board, as a lattice of one row that has no directions."""

    STEPS = {}
    SIDES = DIAGONALS = ()

    base: Topology
    is_corners: bool
    points: tuple[frozenset[Point], ...]  # for each, the corner that it is or the two that it joins
    aliases: Mapping[str, int] = field(eq=False)  # each has a name for every square that it touches
    titles: tuple[str, ...]  # the first of those names, such as "b2 north corner"

    @classmethod
    def of(cls, base: Topology, is_corners: bool) -> Rims:
        shape, noun = base.shape, "corner" if is_corners else "edge"
        places: dict[frozenset[Point], list[str]] = {}
        for square in base.squares:
            corners = shape.outline(square)
            for at, way in enumerate(shape.CORNER_WAYS if is_corners else shape.SIDES):
                points = frozenset([corners[at]] if is_corners else [corners[at - 1], corners[at]])
                places.setdefault(points, []).append(f"{shape.name(square)} {DIRECTIONS[way]}")
        aliases = {
            alias: at
            for at, names in enumerate(places.values())
            for name in names
            for alias in (name, f"{name} {noun}")
        }
        titles = tuple(f"{names[0]} {noun}" for names in places.values())
        return cls(len(places), 1, base, is_corners, tuple(places), aliases, titles)

    def name(self, square: int) -> str:
        return self.titles[square]

    def named(self, name: str) -> int | None:
        return self.aliases.get(" ".join(name.casefold().split()))


Shape = Grid | Hex | Track | Rims


@frozen
class Topology:
    """A board's shape, holes and links.

    A hole keeps its index, so tables have an entry for it, but nothing leads to it.
    """

    shape: Shape
    holes: frozenset[int] = frozenset()
    names: tuple[str, ...] = ()  # on a map, for each square
    paths: tuple[Squares, ...] | None = None  # if given, only squares that follow each other in one are neighbors

    @property
    def size(self) -> int:
        """How many squares the shape has, holes included."""
        return self.shape.size

    @property
    def is_edges(self) -> bool:
        return isinstance(self.shape, Rims) and not self.shape.is_corners

    @functools.cached_property
    def squares(self) -> Squares:
        return self._present(range(self.size))

    def name(self, square: int) -> str:
        return self.names[square] if self.names else self.shape.name(square)

    def named(self, name: str) -> int | None:
        """Returns the square with this name, in any letter case."""
        if not self.names:
            return self.unless_hole(self.shape.named(name))
        return next((square for square in self.squares if self.names[square].casefold() == name.casefold()), None)

    def unless_hole(self, square: int | None) -> int | None:
        return None if square in self.holes else square

    def toward(self, square: int, direction: int) -> int | None:
        """Where the link in this direction leads, if there is one."""
        return self.unless_hole(self.shape.step(square, direction))

    def ray(self, square: int, direction: int) -> Iterator[int]:
        further = self.toward(square, direction)
        while further is not None:
            yield further
            further = self.toward(further, direction)

    @functools.cached_property
    def neighbors(self) -> tuple[Squares, ...]:
        """The squares that each square is linked to."""
        return self._linked(range(len(DIRECTIONS)))

    @functools.cached_property
    def sides(self) -> tuple[Squares, ...]:
        """The neighbors that share a side with each square."""
        return self._linked(self.shape.SIDES)

    def _linked(self, directions: Iterable[int]) -> tuple[Squares, ...]:
        if isinstance(self.shape, Rims):
            return self._linked_rims(self.shape)
        if self.paths is not None:
            linked: list[set[int]] = [set() for _ in range(self.size)]
            for one, other in (pair for path in self.paths for pair in itertools.pairwise(path)):
                linked[one].add(other)
                linked[other].add(one)
            return tuple(tuple(sorted(each)) for each in linked)
        ends = ([self.toward(square, direction) for direction in directions] for square in range(self.size))
        return tuple(tuple(sorted(end for end in each if end is not None)) for each in ends)

    def _linked_rims(self, shape: Rims) -> tuple[Squares, ...]:
        """Corners are neighbors if an edge joins them, and edges if they meet at a corner."""
        others = Topology(Rims.of(shape.base, not shape.is_corners))
        there, back = self.touching(others), others.touching(self)
        return tuple(tuple(sorted({far for each in there[at] for far in back[each]} - {at})) for at in self.squares)

    def touching(self, other: Topology) -> tuple[Squares, ...]:
        """Returns, for each place here, the places of the other that it lies on or that lie on it.

        The two are the squares, the corners or the edges of one board.
        """
        own, theirs = self.outlines(), other.outlines()
        near: dict[Point, list[int]] = {}
        for at in other.squares:
            for point in theirs[at]:
                near.setdefault(point, []).append(at)
        candidates = ({at for point in points for at in near.get(point, ())} for points in own)
        return tuple(
            tuple(sorted(at for at in found if points <= theirs[at] or theirs[at] <= points))
            for points, found in zip(own, candidates, strict=True)
        )

    def outlines(self) -> tuple[frozenset[Point], ...]:
        """Returns the corners of each place."""
        if isinstance(self.shape, Rims):
            return self.shape.points
        return tuple(frozenset(self.shape.outline(square)) for square in range(self.size))

    @functools.cached_property
    def rows(self) -> tuple[Squares, ...]:
        width = self.shape.width
        return tuple(self._present(range(start, start + width)) for start in range(0, self.size, width))

    @functools.cached_property
    def columns(self) -> tuple[Squares, ...]:
        width = self.shape.width
        return tuple(self._present(range(start, self.size, width)) for start in range(width))

    @functools.cached_property
    def diagonals(self) -> tuple[Squares, ...]:
        """The board's longest diagonals."""
        return self.lines(min(self.shape.width, self.shape.height), self.shape.DIAGONALS)

    @property
    def corners(self) -> Squares:
        width = self.shape.width
        return self._present(sorted({0, width - 1, self.size - width, self.size - 1}))

    def lines(
        self, length: int, directions: tuple[int, ...] = (EAST, NORTH, NORTHEAST, SOUTHEAST)
    ) -> tuple[Squares, ...]:
        """Returns every straight run of `length` squares."""
        found: list[Squares] = []
        for direction in directions:
            opposite = (direction + len(DIRECTIONS) // 2) % len(DIRECTIONS)
            starts = (square for square in self.squares if self.toward(square, opposite) is None)
            longest = [(start, *self.ray(start, direction)) for start in starts]
            found += sorted(run[at : at + length] for run in longest for at in range(len(run) - length + 1))
        return tuple(dict.fromkeys(found))

    def _present(self, squares: Iterable[int]) -> Squares:
        return tuple(square for square in squares if square not in self.holes)


def letters(column: int) -> str:
    """Returns a column's name as a spreadsheet has it: a to z, then aa."""
    more, last = divmod(column - 1, 26)
    return (letters(more) if more else "") + chr(ord("a") + last)
