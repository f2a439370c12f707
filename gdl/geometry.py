"""The shapes of boards. Squares are numbered from 0: along a track, or row by row from a grid's bottom left."""

from __future__ import annotations

import functools
import re

from attrs import frozen

DIRECTIONS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_STEPS: dict[str, tuple[tuple[int, int] | None, ...]] = {
    "grid": ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)),
    "hex": (None, (0, 1), (1, 0), (1, -1), None, (0, -1), (-1, 0), (-1, 1)),  # each row sits half a cell further right
    "track": (None, None, (1, 0), None, None, None, (-1, 0), None),
}

Line = tuple[int, ...]


@frozen
class Geometry:
    form: str  # grid, hex or track
    width: int
    height: int = 1
    first: int = 0  # the number on a track's first square
    winding: int = 10  # squares in each drawn row of a track
    holes: frozenset[int] = frozenset()

    @property
    def size(self) -> int:
        return self.width * self.height

    @functools.cached_property
    def squares(self) -> Line:
        return tuple(index for index in range(self.size) if index not in self.holes)

    def at(self, column: int, row: int) -> int | None:
        """The square in a column and row, both from 1."""
        index = (row - 1) * self.width + column - 1
        return index if 1 <= column <= self.width and 1 <= row <= self.height and index not in self.holes else None

    def column(self, index: int) -> int:
        return index % self.width + 1

    def row(self, index: int) -> int:
        return index // self.width + 1

    def name(self, index: int) -> str:
        return str(index + self.first) if self.form == "track" else f"{letters(self.column(index))}{self.row(index)}"

    def named(self, name: str) -> int | None:
        found = re.fullmatch("([a-z]{1,3})([0-9]{1,5})", name.casefold())
        if not found or self.form == "track":
            return None
        return self.at(functools.reduce(lambda total, char: total * 26 + ord(char) - 96, found[1], 0), int(found[2]))

    def toward(self, index: int, direction: int) -> int | None:
        step = _STEPS[self.form][direction]
        return self.at(self.column(index) + step[0], self.row(index) + step[1]) if step else None

    def neighbors(self, index: int, corners: bool = True) -> Line:
        directions = range(0, 8, 1 if corners or self.form == "hex" else 2)
        return tuple(sorted(near for way in directions if (near := self.toward(index, way)) is not None))

    @functools.cached_property
    def all_neighbors(self) -> tuple[Line, ...]:
        return tuple(self.neighbors(index) for index in range(self.size))

    @functools.cached_property
    def all_sides(self) -> tuple[Line, ...]:
        return tuple(self.neighbors(index, corners=False) for index in range(self.size))

    def winding_rows(self, across: int) -> tuple[int | None, list[list[int | None]]]:
        """A track's start, if it is square 0 and so off the board, and its rows from the bottom, winding to and fro."""
        first, present = int(self.first == 0 and self.size > 1), set(self.squares)
        starts = range(first, self.size, across)
        rows = [[index if index in present else None for index in range(start, start + across)] for start in starts]
        return 0 if first and 0 in present else None, [row[::-1] if at % 2 else row for at, row in enumerate(rows)]

    def rows(self) -> tuple[Line, ...]:
        return self._present(*(range(row * self.width, (row + 1) * self.width) for row in range(self.height)))

    def columns(self) -> tuple[Line, ...]:
        return self._present(*(range(column, self.size, self.width) for column in range(self.width)))

    def corners(self) -> Line:
        return tuple(sorted({0, self.width - 1, self.size - self.width, self.size - 1} - self.holes))

    def diagonals(self) -> tuple[Line, ...]:
        """The longest ones."""
        ways = (3,) if self.form == "hex" else (1, 3)
        return self.lines(min(self.width, self.height), ways)

    def lines(self, length: int, directions: tuple[int, ...] = (2, 0, 1, 3)) -> tuple[Line, ...]:
        """Every straight run of so many squares."""
        found: list[Line] = []
        for direction in directions:
            opposite = (direction + 4) % len(DIRECTIONS)
            runs = [self._run(first, direction) for first in self.squares if self.toward(first, opposite) is None]
            found += sorted(run[at : at + length] for run in runs for at in range(len(run) - length + 1))
        return tuple(dict.fromkeys(found))

    def _run(self, first: int, direction: int) -> Line:
        run = [first]
        while (further := self.toward(run[-1], direction)) is not None:
            run.append(further)
        return tuple(run)

    def _present(self, *lines: range) -> tuple[Line, ...]:
        return tuple(tuple(index for index in line if index not in self.holes) for line in lines)


def letters(column: int) -> str:
    """A column's name as a spreadsheet has it: a to z, then aa."""
    more, last = divmod(column - 1, 26)
    return (letters(more) if more else "") + chr(97 + last)
