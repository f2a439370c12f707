"""Where each square of a board lies in its picture."""

from __future__ import annotations

import functools
import math

from attrs import frozen

from ..geometry import Geometry

SQUARE = 100  # the width of one, in the picture's units
MARGIN = 34  # for the names of rows and columns
Point = tuple[float, float]


@frozen
class Layout:
    width: float
    height: float
    centers: dict[int, Point]
    start: int | None = None  # a track's square 0, which lies along the bottom

    def square_width(self, index: int) -> float:
        return self.width if index == self.start else SQUARE


@frozen
class RowSpacing:
    slant: float  # how far each row lies to the right of the one below
    pitch: float  # from the middle of one row to the middle of the next
    top: float  # from the top edge to the middle of the top row


def row_spacing(geometry: Geometry) -> RowSpacing:
    if geometry.is_hex:
        return RowSpacing(slant=SQUARE / 2, pitch=SQUARE * math.sqrt(3) / 2, top=58)
    return RowSpacing(slant=0, pitch=SQUARE, top=50)


@functools.lru_cache(maxsize=64)
def layout(geometry: Geometry) -> Layout:
    return _track(geometry) if geometry.is_track else _grid(geometry)


def _track(geometry: Geometry) -> Layout:
    in_rows = geometry.shape.size - 1 if geometry.starts_off_board else geometry.shape.size
    start, rows = geometry.winding_rows(max(1, min(geometry.row_length, in_rows)))
    width = len(rows[0]) * SQUARE
    centers: dict[int, Point] = {}
    for number, row in enumerate(reversed(rows)):
        for column, index in enumerate(row):
            if index is not None:
                centers[index] = (column + 0.5) * SQUARE, (number + 0.5) * SQUARE
    if start is None:
        return Layout(width, len(rows) * SQUARE, centers)
    centers[start] = width / 2, (len(rows) + 0.55) * SQUARE
    return Layout(width, (len(rows) + 1.05) * SQUARE, centers, start)


def _grid(geometry: Geometry) -> Layout:
    spacing = row_spacing(geometry)
    centers = {}
    for index in geometry.topology.squares:
        column, row = geometry.shape.column(index), geometry.shape.row(index)
        x = MARGIN + (column - 0.5) * SQUARE + spacing.slant * (row - 1)
        y = spacing.top + (geometry.shape.height - row) * spacing.pitch
        centers[index] = x, y
    rows_above = geometry.shape.height - 1
    width = MARGIN + geometry.shape.width * SQUARE + spacing.slant * rows_above
    height = 2 * spacing.top + rows_above * spacing.pitch + MARGIN
    return Layout(width, height, centers)
