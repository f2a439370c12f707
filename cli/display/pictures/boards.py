"""Boards. What is printed on one and what stands on it are drawn apart, as the first seldom changes."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

from attrs import frozen
from markupsafe import Markup

from gdl.geometry import Geometry, letters

from ..looks import Look, Marking
from ..markup import joined, tag
from ..scene import Board
from .pieces import INK, PAPER, piece, placed, triangle, words

SQUARE = 100
_MARGIN = 34  # for the names of rows and columns
_HEX_ROW = SQUARE * math.sqrt(3) / 2
_HEXAGON = "M0-57.7 50-28.9V28.9L0 57.7-50 28.9V-28.9z"
_SHADED, _LINE, _FAINT = "#efe6d2", "#8d8470", "#5f5a4e"
_UP, _DOWN = "#1f7a45", "#b8352a"
_SHOWN = 3  # pieces of a stack, from the top
Point = tuple[float, float]


@frozen
class Layout:
    width: float
    height: float
    centers: dict[int, Point]
    start: int | None = None  # a track's square 0, which lies along the bottom


@functools.lru_cache(maxsize=64)
def layout(geometry: Geometry) -> Layout:
    if geometry.form == "track":
        start, rows = geometry.winding_rows(max(1, min(geometry.winding, geometry.size - (geometry.first == 0))))
        width, centers = len(rows[0]) * SQUARE, dict[int, Point]()
        for number, row in enumerate(reversed(rows)):
            centers |= {
                index: ((at + 0.5) * SQUARE, (number + 0.5) * SQUARE)
                for at, index in enumerate(row)
                if index is not None
            }
        if start is not None:
            centers[start] = width / 2, (len(rows) + 0.55) * SQUARE
        return Layout(width, (len(rows) + 1.05 * (start is not None)) * SQUARE, centers, start)
    slant, pitch, top = (SQUARE / 2, _HEX_ROW, 58) if geometry.form == "hex" else (0, SQUARE, 50)
    centers = {
        index: (
            _MARGIN + (geometry.column(index) - 0.5) * SQUARE + slant * (geometry.row(index) - 1),
            top + (geometry.height - geometry.row(index)) * pitch,
        )
        for index in geometry.squares
    }
    rows_above = geometry.height - 1
    return Layout(
        _MARGIN + geometry.width * SQUARE + slant * rows_above, 2 * top + rows_above * pitch + _MARGIN, centers
    )


def square_key(board: str, square: int) -> str:
    """What a tap on a square is called."""
    return f"square:{board}:{square}"


def board(
    drawn: Board, name: str, window: tuple[float, float, float, float] | None = None, **attributes: str
) -> Markup:
    """With a `window`, only that part of it."""
    geometry, places = drawn.geometry, layout(drawn.geometry)
    printed = tuple((cell.index, tuple(cell.markings), cell.arrow) for cell in drawn.cells.values())
    standing = (
        placed(
            *places.centers[index],
            1,
            _standing((*cell.pieces, *cell.tokens), len(cell.tokens), _room(places, index), geometry.form),
        )
        for index, cell in drawn.cells.items()
        if cell.pieces or cell.tokens
    )
    box = " ".join(f"{each:g}" for each in window or (-4, -4, places.width + 8, places.height + 8))
    taps = _taps(geometry, drawn.store.name, drawn.copy)
    return tag(
        "svg", _ground(geometry, printed), standing, taps, viewBox=box, role="group", aria_label=name, **attributes
    )


def _room(places: Layout, index: int) -> float:
    return places.width if index == places.start else SQUARE


def _outline(geometry: Geometry, index: int, **attributes: str | float) -> Markup:
    if geometry.form == "hex":
        return tag("path", d=_HEXAGON, **attributes)
    room, rounding = _room(layout(geometry), index), 10 * (geometry.form == "track")
    return tag("rect", x=-room / 2, y=-50, width=float(room), height=100, rx=rounding, **attributes)


@functools.lru_cache(maxsize=64)
def _taps(geometry: Geometry, name: str, copy: int) -> Markup:
    return joined(
        placed(
            *center,
            0.93,
            _outline(
                geometry,
                index,
                fill="none",
                data_key=square_key(name, copy * geometry.size + index),
                data_name=geometry.name(index),
            ),
        )
        for index, center in layout(geometry).centers.items()
    )


@functools.lru_cache(maxsize=64)
def _ground(geometry: Geometry, printed: tuple[tuple[int, tuple[Marking, ...], int | None], ...]) -> Markup:
    centers, is_track = layout(geometry).centers, geometry.form == "track"
    squares, faces, arrows = [], [], []
    for index, markings, arrow in printed:
        tint = next((each.color for each in markings if each.color), None)
        is_shaded = (
            index if is_track else geometry.column(index) + geometry.row(index) + 1
        ) % 2 and geometry.form != "hex"
        paint = [
            _outline(geometry, index, fill=_SHADED if is_shaded and not tint else PAPER, stroke=_LINE, stroke_width=1.5)
        ]
        paint += [_outline(geometry, index, fill=tint.ink, fill_opacity=0.22)] if tint else []
        squares.append(placed(*centers[index], 1, paint))
        faces.append(placed(*centers[index], 1, _face(geometry, index, markings, arrow)))
        arrows += [] if arrow is None else [_arrow(centers[index], centers[arrow], arrow > index)]
    return joined(_holes(geometry), squares, _walls(geometry) if is_track else _names(geometry), arrows, faces)


def _face(geometry: Geometry, index: int, markings: tuple[Marking, ...], arrow: int | None) -> Iterator[Markup]:
    places, is_track = layout(geometry), geometry.form == "track"
    if index == places.start:
        yield words("Start", 55 - places.width / 2, 0, 28, fill=_FAINT, font_weight="700")
        return
    if is_track:
        yield _label(geometry.name(index), -24, -31, 27, 46)
    if arrow is not None:  # on the side away from its shaft
        x, y, room = (24, -33, 48) if places.centers[arrow][1] > places.centers[index][1] else (0, 36, 90)
        yield _label(f"to {geometry.name(arrow)}", x, y, 21, room, _UP if arrow > index else _DOWN)
    colors = [each for each in markings if each.color and each.color.name == each.text]
    sized = [each for each in markings if each.sizes]
    for size in (size for marking in sized for size in marking.sizes):
        yield placed(0, 6, 0.8, triangle(size, fill="none", stroke=_FAINT, stroke_width=2, stroke_dasharray="5 4"))
    if sized:
        yield words("/".join("/".join(each.sign.upper()) for each in sized), 0, 26, 20, 34, _FAINT)
    if colors:
        yield words(" ".join(each.text for each in colors), 0, 38 if is_track else -39, 17, 80, _FAINT)
    rest = [each.text for each in markings if each not in (*colors, *sized)][:3]
    for line, text in enumerate(rest):
        size = 44 if len(rest) == 1 and len(text) <= 3 else 22
        yield _label(text, 0, (line - (len(rest) - 1) / 2) * 23 - 12 * bool(sized), size, 90)


def _label(text: str, x: float, y: float, size: float, room: float, fill: str = INK) -> Markup:
    """It stays readable where an arrow crosses it."""
    return words(text, x, y, size, room, fill, font_weight="700", stroke=PAPER, stroke_width="5", paint_order="stroke")


def _holes(geometry: Geometry) -> Markup | None:
    """A dark ground, which shows through where there is no square."""
    if geometry.form != "grid" or not geometry.holes:
        return None
    return tag("rect", x=_MARGIN, width=geometry.width * SQUARE, height=geometry.height * SQUARE, fill=_LINE)


def _names(geometry: Geometry) -> Iterator[Markup]:
    places, is_hex = layout(geometry), geometry.form == "hex"
    slant, pitch, top = (SQUARE / 2, _HEX_ROW, 58) if is_hex else (0, SQUARE, 50)
    for row in range(geometry.height):
        yield words(
            str(row + 1), _MARGIN / 2 - 2 + slant * row, top + (geometry.height - 1 - row) * pitch, 24, 30, _FAINT
        )
    for column in range(geometry.width):
        yield words(
            letters(column + 1), _MARGIN + (column + 0.5) * SQUARE, places.height - _MARGIN / 2, 24, fill=_FAINT
        )


def _walls(geometry: Geometry) -> Markup:
    """Between a track's rows, with a gap where it turns."""
    places = layout(geometry)
    rows = int(places.height // SQUARE) - (places.start is not None)
    walls = (
        f"M{SQUARE * (1 - row % 2)} {(rows - row) * SQUARE}h{places.width - SQUARE:g}"
        for row in range(places.start is None, rows)
    )
    return tag("path", d="".join(walls), stroke=INK, stroke_width=5, stroke_linecap="round", fill="none")


def _arrow(tail: Point, head: Point, is_up: bool) -> Markup:
    """One that leads back is dashed, so that it needs no color."""
    length, angle = math.dist(tail, head) - 12, math.degrees(math.atan2(head[1] - tail[1], head[0] - tail[0]))
    bow, color = min(length / 7, 60), _UP if is_up else _DOWN
    shaft = tag(
        "path",
        d=f"M0 0Q{length / 2:.0f} {bow:.0f} {length - 22:.0f} 0",
        fill="none",
        stroke=color,
        stroke_width=9,
        stroke_dasharray=None if is_up else "18 9",
    )
    tip = tag(
        "path",
        d="M-4-16 26 0-4 16z",
        fill=color,
        transform=f"translate({length - 22:.0f} 0) rotate({-math.degrees(math.atan2(bow, length / 2)):.0f})",
    )
    return tag(
        "g",
        tag("circle", r=12, fill=color),
        shaft,
        tip,
        opacity=0.72,
        transform=f"translate({tail[0]:g} {tail[1]:.0f}) rotate({angle:.1f})",
    )


@functools.lru_cache(maxsize=4096)
def _standing(looks: tuple[Look, ...], tokens: int, room: float, form: str) -> Markup:
    """On a grid, pieces are stacked, and tokens stand on top. On a track, all stand side by side."""
    title = tag("title", ", ".join(look.name for look in looks))
    if form == "track" or tokens == len(looks):
        return joined(title, _side_by_side(looks, room))
    stack = looks[: len(looks) - tokens]
    shown = stack[-_SHOWN:]
    spread = len(shown) - 1
    drop, scale = (6, 0.82) if shown[0].shape == "pyramid" else (0, 0.92)  # a pyramid stands on its outline
    drawn = [
        placed(0, drop + (spread / 2 - at) * 14, scale - 0.12 * spread, piece(look)) for at, look in enumerate(shown)
    ]
    count = _label(f"×{len(stack)}", 30, -36, 24, 38) if spread else None
    return joined(
        title, drawn, count, placed(14, 14, 0.7, _side_by_side(looks[len(stack) :], room)) if tokens else None
    )


def _side_by_side(looks: tuple[Look, ...], room: float) -> Iterator[Markup]:
    across = len(looks) if room > SQUARE else math.ceil(math.sqrt(len(looks)))
    down = math.ceil(len(looks) / across)
    pitch = min(72, (room - 110 if room > SQUARE else 92) / across)
    for at, look in enumerate(looks):
        x, y = (at % across - (across - 1) / 2) * pitch, (at // across - (down - 1) / 2) * pitch
        yield placed(x + 50 * (room > SQUARE), y, min(0.92, pitch / 68), piece(look))
