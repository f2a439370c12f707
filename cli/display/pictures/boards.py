"""Boards. What is printed on one and what stands on it are drawn apart, as the first seldom changes."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen
from markupsafe import Markup

from gdl.model.topology import letters

from ..geometry import Geometry
from ..looks import Look, Marking, PieceShape
from ..markup import joined, tag
from ..scene import BoardView
from .layouts import MARGIN, SQUARE, Point, layout, row_spacing
from .pieces import INK, PAPER, piece, placed, text_at, triangle

_HEXAGON = "M0-57.7 50-28.9V28.9L0 57.7-50 28.9V-28.9z"
_SHADED, _LINE, _FAINT = "#efe6d2", "#8d8470", "#5f5a4e"
_UP, _DOWN = "#1f7a45", "#b8352a"
_STACK_SHOWN = 3  # pieces of a stack, from the top


@frozen
class Window:
    """The part of a picture that is shown."""

    left: float
    top: float
    width: float
    height: float


def square_key(board: str, square: int) -> str:
    """What a tap on a square is called."""
    return f"square:{board}:{square}"


class _Printed(NamedTuple):
    """What is printed on a square. A board's background is cached by these, and tuples are the quickest to hash."""

    square: int
    markings: tuple[Marking, ...]
    arrow: int | None


def board(drawn: BoardView, name: str, window: Window | None = None, **attributes: str) -> Markup:
    """Draws a board, or with a `window` only that part of it."""
    geometry, places = drawn.geometry, layout(drawn.geometry)
    printed = tuple(_Printed(each.index, tuple(each.markings), each.arrow) for each in drawn.squares.values())
    standing = []
    for index, square in drawn.squares.items():
        if square.pieces or square.tokens:
            looks = _standing(tuple(square.pieces), tuple(square.tokens), places.square_width(index), geometry.is_track)
            key = square_key(drawn.component.name, drawn.copy * geometry.shape.size + index)
            standing.append(placed(*places.centers[index], 1, tag("g", looks, data_place=key)))
    window = window or Window(-4, -4, places.width + 8, places.height + 8)
    box = f"{window.left:g} {window.top:g} {window.width:g} {window.height:g}"
    taps = _taps(geometry, drawn.component.name, drawn.copy)
    return tag(
        "svg", _background(geometry, printed), standing, taps, viewBox=box, role="group", aria_label=name, **attributes
    )


def _outline(geometry: Geometry, index: int, **attributes: str | float) -> Markup:
    if geometry.is_hex:
        return tag("path", d=_HEXAGON, **attributes)
    room = layout(geometry).square_width(index)
    rounding = 10 if geometry.is_track else 0
    return tag("rect", x=-room / 2, y=-50, width=float(room), height=100, rx=rounding, **attributes)


@functools.lru_cache(maxsize=64)
def _taps(geometry: Geometry, name: str, copy: int) -> Markup:
    """An unpainted outline over each square, which the page lights up when the square can be tapped."""
    return joined(
        placed(
            *center,
            0.93,
            _outline(
                geometry,
                index,
                fill="none",
                data_key=square_key(name, copy * geometry.shape.size + index),
                data_name=geometry.shape.name(index),
            ),
        )
        for index, center in layout(geometry).centers.items()
    )


@functools.lru_cache(maxsize=64)
def _background(geometry: Geometry, printed: tuple[_Printed, ...]) -> Markup:
    centers = layout(geometry).centers
    squares, faces, arrows = [], [], []
    for index, markings, arrow in printed:
        tint = next((each.color for each in markings if each.color), None)
        fill = _SHADED if _is_shaded(geometry, index) and not tint else PAPER
        paint = [_outline(geometry, index, fill=fill, stroke=_LINE, stroke_width=1.5)]
        if tint:
            paint.append(_outline(geometry, index, fill=tint.ink, fill_opacity=0.22))
        squares.append(placed(*centers[index], 1, paint))
        faces.append(placed(*centers[index], 1, _face(geometry, index, markings, arrow)))
        if arrow is not None:
            arrows.append(_arrow(centers[index], centers[arrow], is_up=arrow > index))
    edges = _walls(geometry) if geometry.is_track else _coordinates(geometry)
    return joined(_holes(geometry), squares, edges, arrows, faces)


def _is_shaded(geometry: Geometry, index: int) -> bool:
    """Every other square is, as on a chessboard."""
    if geometry.is_hex:
        return False
    if geometry.is_track:
        return index % 2 == 1
    return (geometry.shape.column(index) + geometry.shape.row(index)) % 2 == 0


def _face(geometry: Geometry, index: int, markings: tuple[Marking, ...], arrow: int | None) -> Iterator[Markup]:
    places, is_track = layout(geometry), geometry.is_track
    if index == places.start:
        yield text_at("Start", 55 - places.width / 2, 0, 28, fill=_FAINT, font_weight="700")
        return
    if is_track:
        yield _label(geometry.shape.name(index), -17, -28, 36, 62)
    if arrow is not None:
        color = _UP if arrow > index else _DOWN
        yield _label(f"to {geometry.shape.name(arrow)}", x=0, y=34, size=27, room=94, fill=color)
    colors = [each for each in markings if each.color and each.color.name == each.text]
    sized = [each for each in markings if each.sizes]
    for size in (size for marking in sized for size in marking.sizes):
        yield placed(0, 6, 0.8, triangle(size, fill="none", stroke=_FAINT, stroke_width=2, stroke_dasharray="5 4"))
    if sized:
        yield text_at("/".join("/".join(each.sign.upper()) for each in sized), 0, 25, 26, 40, _FAINT)
    if colors:
        yield text_at(" ".join(each.text for each in colors), 0, 38 if is_track else -37, 23, 94, _FAINT)
    rest = [each.text for each in markings if each not in (*colors, *sized)][:3]
    lift = 12 if sized else 0  # clear of the letters for the sizes
    for line, text in enumerate(rest):
        size = 44 if len(rest) == 1 and len(text) <= 3 else 22
        yield _label(text, 0, (line - (len(rest) - 1) / 2) * 23 - lift, size, 90)


def _label(text: str, x: float, y: float, size: float, room: float, fill: str = INK) -> Markup:
    """It stays readable where an arrow crosses it."""
    return text_at(
        text, x, y, size, room, fill, font_weight="700", stroke=PAPER, stroke_width="5", paint_order="stroke"
    )


def _holes(geometry: Geometry) -> Markup | None:
    """A dark ground, which shows through where there is no square."""
    if geometry.is_track or geometry.is_hex or not geometry.topology.holes:
        return None
    return tag("rect", x=MARGIN, width=geometry.shape.width * SQUARE, height=geometry.shape.height * SQUARE, fill=_LINE)


def _coordinates(geometry: Geometry) -> Iterator[Markup]:
    """The numbers of the rows, and the letters of the columns."""
    spacing = row_spacing(geometry)
    for row in range(geometry.shape.height):
        x = MARGIN / 2 - 2 + spacing.slant * row
        y = spacing.top + (geometry.shape.height - 1 - row) * spacing.pitch
        yield text_at(str(row + 1), x, y, 30, 34, _FAINT)
    bottom = layout(geometry).height - MARGIN / 2
    for column in range(geometry.shape.width):
        yield text_at(letters(column + 1), MARGIN + (column + 0.5) * SQUARE, bottom, 30, fill=_FAINT)


def _walls(geometry: Geometry) -> Markup:
    """A wall below each row of a track, with a gap where the track turns."""
    places = layout(geometry)
    rows = int(places.height // SQUARE)
    if places.start is None:
        first = 1  # nothing lies below the bottom row
    else:
        first = 0
        rows -= 1
    walls = []
    for row in range(first, rows):
        left = 0 if row % 2 else SQUARE
        walls.append(f"M{left} {(rows - row) * SQUARE}h{places.width - SQUARE:g}")
    return tag("path", d="".join(walls), stroke=INK, stroke_width=5, stroke_linecap="round", fill="none")


def _arrow(tail: Point, head: Point, is_up: bool) -> Markup:
    """One that leads back is dashed, so that it needs no color."""
    length = math.dist(tail, head) + 8  # so that the tip is clear of the square's number
    angle = math.degrees(math.atan2(head[1] - tail[1], head[0] - tail[0]))
    bow = min(length / 7, 60)
    color = _UP if is_up else _DOWN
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
def _standing(stack: tuple[Look, ...], tokens: tuple[Look, ...], room: float, on_track: bool) -> Markup:
    """On a grid, pieces are stacked, and tokens stand on top. On a track, all stand side by side."""
    title = tag("title", ", ".join(look.name for look in stack + tokens))
    if on_track or not stack:
        return joined(title, _side_by_side(stack + tokens, room))
    shown = stack[-_STACK_SHOWN:]
    beneath = len(shown) - 1
    drop, scale = 0, 0.92
    if shown[0].shape is PieceShape.PYRAMID:  # it stands on its outline
        drop, scale = 6, 0.82
    drawn = [
        placed(0, drop + (beneath / 2 - at) * 14, scale - 0.12 * beneath, _movable(look))
        for at, look in enumerate(shown)
    ]
    count = _label(f"×{len(stack)}", 30, -36, 24, 38) if beneath else None
    on_top = placed(14, 14, 0.7, _side_by_side(tokens, room)) if tokens else None
    return joined(title, drawn, count, on_top)


def _side_by_side(looks: tuple[Look, ...], room: float) -> Iterator[Markup]:
    if room > SQUARE:  # a track's start: one row, to the right of the word "Start"
        across, width, shift = len(looks), room - 110, 50
    else:
        across, width, shift = math.ceil(math.sqrt(len(looks))), 92, 0
    down = math.ceil(len(looks) / across)
    pitch = min(72, width / across)
    for at, look in enumerate(looks):
        row, column = divmod(at, across)
        x = (column - (across - 1) / 2) * pitch
        y = (row - (down - 1) / 2) * pitch
        yield placed(x + shift, y, min(0.92, pitch / 68), _movable(look))


def _movable(look: Look) -> Markup:
    """A piece that the page can recognize on another square, and slide there."""
    return tag("g", piece(look), data_piece=look.name)
