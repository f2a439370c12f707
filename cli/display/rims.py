"""Where the corners and the edges of a board lie, when they are drawn on that board."""

from __future__ import annotations

import functools

from attrs import frozen

from gdl.model.topology import Point, Topology

from .geometry import Geometry


@frozen
class Rim:
    """A corner or an edge, placed by one of the squares that it touches.

    `ends` has one point for a corner, and two for an edge, from the left. Each is measured right and up from the middle
    of the square, in the units of the shape's `outline`.
    """

    square: int
    ends: tuple[Point, ...]

    @property
    def is_edge(self) -> bool:
        return len(self.ends) == 2

    @property
    def middle(self) -> tuple[float, float]:
        (left, start), (right, end) = self.ends[0], self.ends[-1]
        return (left + right) / 2, (start + end) / 2


@functools.lru_cache(maxsize=64)
def placed_on(geometry: Geometry, topology: Topology) -> dict[int, Rim]:
    """Returns each corner or edge of the topology that touches a square which the geometry draws."""
    touched, points = topology.touching(geometry.topology), topology.outlines()
    sign, found = -1 if geometry.is_turned else 1, {}
    for index in topology.squares:
        if (square := next((each for each in touched[index] if each in geometry.cells), None)) is not None:
            outline = geometry.shape.outline(square)
            x, y = (sum(axis) // len(outline) for axis in zip(*outline, strict=True))
            ends = sorted((sign * (across - x), sign * (up - y)) for across, up in points[index])
            found[index] = Rim(square, tuple(ends))
    return found


def cells_of(geometry: Geometry, topology: Topology) -> dict[int, tuple[float, float]]:
    """Returns how far right and up each corner or edge lies, in columns and rows of the board."""
    slant, height = (0.5, 3) if geometry.is_hex else (0, 2)
    cells = {}
    for index, rim in placed_on(geometry, topology).items():
        (column, row), (across, up) = geometry.cells[rim.square], rim.middle
        cells[index] = column + slant * row + across / 2, (row * height + up) / height
    return cells
