"""Where each square of a board lies in its picture."""

from __future__ import annotations

import functools
import itertools
import math

from attrs import Factory, frozen

from gdl.model.looks import BoardStyle

from ..geometry import Geometry

SQUARE = 100  # a square's width, in the picture's units
MARGIN = 34  # for the names of rows and columns
RIM = 20  # around a board, for what stands on its outer corners and edges
Point = tuple[float, float]
Size = tuple[float, float]

_PLACE = 196, 112  # the size of a place on a map
_PLACE_PITCH = 236, 160  # the distance between the nearest two places
_SPARSEST = 4  # cells; places that are farther apart than this are not drawn any closer
_HEIGHTS = {BoardStyle.PITS: 210, BoardStyle.SPIKES: 500}


@frozen
class Layout:
    width: float
    height: float
    centers: dict[int, Point]
    start: int | None = None  # a track's square 0, which lies along the bottom
    square: Size = (SQUARE, SQUARE)
    odd_sizes: dict[int, Size] = Factory(dict)

    def size(self, index: int) -> Size:
        return self.odd_sizes.get(index, self.square)


@frozen
class RowSpacing:
    slant: float  # how far each row lies to the right of the one below
    pitch: float  # from the middle of one row to the middle of the next
    top: float  # from the top edge to the middle of the top row


def square_key(board: str, square: int) -> str:
    """Returns the key by which the page reports a tap on a square."""
    return f"square:{board}:{square}"


def row_spacing(geometry: Geometry) -> RowSpacing:
    if geometry.is_hex:
        return RowSpacing(slant=SQUARE / 2, pitch=SQUARE * math.sqrt(3) / 2, top=58)
    height = _HEIGHTS.get(geometry.style, SQUARE)
    return RowSpacing(slant=0, pitch=height, top=height / 2)


@functools.lru_cache(maxsize=64)
def layout(geometry: Geometry) -> Layout:
    if geometry.is_winding:
        return _track(geometry)
    if geometry.is_honeycomb:
        return _honeycomb(geometry)
    return _map(geometry) if geometry.is_map else _grid(geometry)


def _honeycomb(geometry: Geometry) -> Layout:
    """Lays out hexagons with no more room around them than their corners and edges need."""
    centers, pad = _grid(geometry).centers, RIM * geometry.has_rims
    xs, ys = zip(*centers.values(), strict=True)
    left, top = min(xs) - SQUARE / 2 - pad, min(ys) - row_spacing(geometry).top - pad
    moved = {index: (x - left, y - top) for index, (x, y) in centers.items()}
    return Layout(max(xs) + min(xs) - 2 * left, max(ys) + min(ys) - 2 * top, moved)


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
    return Layout(width, (len(rows) + 1.05) * SQUARE, centers, start, odd_sizes={start: (width, SQUARE)})


def _grid(geometry: Geometry) -> Layout:
    spacing, rows_above = row_spacing(geometry), len(geometry.rows) - 1
    margin = MARGIN if geometry.has_coordinates else 0
    rim = MARGIN + 10 if geometry.style is BoardStyle.SPIKES and not margin else 0  # for the names of the spikes
    pad = RIM * geometry.has_rims
    depth = 2 * spacing.top + rows_above * spacing.pitch
    centers = {}
    for index, (column, row) in geometry.cells.items():
        x = margin + (column + 0.5) * SQUARE + spacing.slant * row
        y = depth / 2 if index in geometry.stores else spacing.top + (rows_above - row) * spacing.pitch
        centers[index] = pad + x, pad + rim + y
    width = margin + len(geometry.columns) * SQUARE + spacing.slant * rows_above
    square = SQUARE, _HEIGHTS.get(geometry.style, SQUARE)
    stores: dict[int, Size] = dict.fromkeys(geometry.stores, (SQUARE, depth))
    return Layout(width + 2 * pad, depth + margin + 2 * (rim + pad), centers, square=square, odd_sizes=stores)


def _map(geometry: Geometry) -> Layout:
    """Lays out a map so that the nearest two places have just room for a road between them."""
    cells = set(geometry.cells.values())

    def has_pair_within(across: int, up: int) -> bool:
        steps = [step for step in itertools.product(range(-across, across + 1), range(-up, up + 1)) if any(step)]
        return any((column + right, row + rise) in cells for column, row in cells for right, rise in steps)

    rows_apart = next((reach for reach in range(1, _SPARSEST) if has_pair_within(reach, reach)), _SPARSEST)
    reaches = range(rows_apart, 2 * rows_apart)  # places in different rows may lie closer than their width
    columns_apart = next((reach for reach in reaches if has_pair_within(reach, rows_apart - 1)), 2 * rows_apart)
    across, down = _PLACE_PITCH[0] / columns_apart, _PLACE_PITCH[1] / rows_apart
    left, top = (pitch / 2 for pitch in _PLACE_PITCH)
    last_column, last_row = len(geometry.columns) - 1, len(geometry.rows) - 1
    centers = {
        index: (left + column * across, top + (last_row - row) * down)
        for index, (column, row) in geometry.cells.items()
    }
    return Layout(2 * left + last_column * across, 2 * top + last_row * down, centers, square=_PLACE)
