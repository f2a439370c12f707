"""Draws boards. What is printed on a board is drawn apart from what stands on it, since it seldom changes."""

from __future__ import annotations

import functools
import math
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen
from markupsafe import Markup

from gdl.model.looks import BoardStyle

from ..geometry import Geometry
from ..looks import Decor, Marking
from ..markup import joined, tag
from ..scene import BoardView
from . import grounds, rims
from .layouts import Point, layout, square_key
from .pieces import FAINT, OUTLINE, glyph, label, placed, text_at, triangle
from .standing import on_a_tile, seeds, standing

_UP, _DOWN = "#1f7a45", "#b8352a"
_NAME_LINE = 10  # characters of a square's name


@frozen
class Window:
    """The part of a picture that is shown."""

    left: float
    top: float
    width: float
    height: float


class _Printed(NamedTuple):
    """What is printed on a square. A board's background is cached by these, and tuples are the quickest to hash."""

    square: int
    markings: tuple[Marking, ...]
    arrow: int | None
    decor: Decor


def board(drawn: BoardView, name: str, window: Window | None = None, **attributes: str) -> Markup:
    """Draws a board, or with a `window` only that part of it."""
    geometry, places = drawn.geometry, layout(drawn.geometry)
    squares = [square for index, square in drawn.squares.items() if index in places.centers]
    printed = tuple(_Printed(each.index, tuple(each.markings), each.arrow, each.decor) for each in squares)
    things = []
    for square in squares:
        if square.pieces or square.tokens:
            looks = standing(geometry, square.index, tuple(square.pieces), tuple(square.tokens))
            key = square_key(drawn.component.name, drawn.copy * geometry.shape.size + square.index)
            things.append(placed(*places.centers[square.index], 1, tag("g", looks, data_place=key)))
            if square.pieces and square.pieces[-1].sides:
                things.append(placed(*places.centers[square.index], 1, on_a_tile(square.markings)))
    window = window or Window(-4, -4, places.width + 8, places.height + 8)
    box = f"{window.left:g} {window.top:g} {window.width:g} {window.height:g}"
    taps = [_taps(geometry, drawn.component.name, drawn.copy)]
    for layer in drawn.rims:
        things += [rims.dots(geometry, layer.geometry.topology), *rims.things(geometry, layer)]
        taps.append(rims.taps(geometry, layer.geometry.topology, layer.component.name, layer.copy))
    return tag(
        "svg", _background(geometry, printed), things, taps, viewBox=box, role="group", aria_label=name, **attributes
    )


@functools.lru_cache(maxsize=64)
def _taps(geometry: Geometry, name: str, copy: int) -> Markup:
    """Draws an unpainted outline over each square, which the page lights up when the square can be tapped."""
    return joined(
        placed(
            *center,
            0.93,
            grounds.outline(
                geometry,
                index,
                fill="none",
                data_key=square_key(name, copy * geometry.shape.size + index),
                data_name=geometry.topology.name(index),
            ),
        )
        for index, center in layout(geometry).centers.items()
    )


@functools.lru_cache(maxsize=64)
def _background(geometry: Geometry, printed: tuple[_Printed, ...]) -> Markup:
    centers = layout(geometry).centers
    squares, faces, arrows = [], [], []
    for each in printed:
        index, arrow = each.square, each.arrow
        tint = next((marking.color for marking in each.markings if marking.color and not marking.symbol), None)
        strength = 0.22 if tint and not each.decor.color else 0.5
        squares.append(placed(*centers[index], 1, grounds.square(geometry, index, tint or each.decor.color, strength)))
        faces.append(placed(*centers[index], 1, _face(geometry, each)))
        if arrow is not None and arrow in centers:
            arrows.append(_arrow(centers[index], centers[arrow], is_up=arrow > index))
    return joined(grounds.ground(geometry), squares, grounds.edges(geometry), arrows, faces)


def _face(geometry: Geometry, printed: _Printed) -> Iterator[Markup]:
    places, (index, markings, arrow, decor) = layout(geometry), printed
    if index == places.start:
        yield text_at(decor.name or "Start", 55 - places.width / 2, 0, 28, 100, FAINT, font_weight="700")
        return
    if decor.symbol and not geometry.is_map:
        yield text_at(decor.symbol, 0, 0, 56, 90, FAINT)
    yield from _names(geometry, index, decor.name)
    if arrow is not None:  # on the side away from its shaft
        text = f"to {geometry.topology.name(arrow)}"
        color = _UP if arrow > index else _DOWN
        if arrow in places.centers and places.centers[arrow][1] > places.centers[index][1]:
            yield label(text, x=30, y=-33, size=21, room=40, fill=color)
        else:
            yield label(text, x=0, y=34, size=27, room=94, fill=color)
    worded = [each for each in markings if each.text and not each.symbol]
    symbols = [each for each in markings if each.symbol]
    if geometry.is_map:
        texts = [decor.symbol, decor.name, *(each.symbol or each.captioned for each in markings)]
        yield text_at(" ".join(filter(None, texts)), 0, 6, 32, 186)
        return
    if geometry.style is BoardStyle.PITS and worded and worded[0].text.isdecimal():
        yield seeds(int(worded.pop(0).text), places.size(index))
    words = _markings([] if symbols else worded, geometry.is_track)
    yield from [placed(0, 8, 0.85, words)] if geometry.is_honeycomb else words  # clear of the square's name
    for each in symbols:
        yield glyph(each.symbol, each.color, 84)


def _names(geometry: Geometry, index: int, given: str) -> Iterator[Markup]:
    """Draws a square's names: the one that moves use, unless the board's edges tell it, and the one from its look."""
    own, height = geometry.topology.name(index), layout(geometry).size(index)[1]
    if geometry.is_map:
        yield label(own, 0, -33, 36, 204)
        return
    if geometry.style is BoardStyle.SPIKES and not geometry.has_coordinates:
        side = -1 if grounds.hangs_down(geometry, index) else 1
        yield text_at(given or own, 0, side * (height / 2 + 22), 40, 90, font_weight="700")
        return
    if geometry.style is BoardStyle.PITS:
        words = f"{'' if geometry.has_coordinates else own} {given}"
        for at, line in enumerate(textwrap.wrap(words, 6, break_long_words=False)[:3]):
            yield text_at(line, 0, 36 - height / 2 + 24 * at, 24, 80, FAINT)
        return
    if geometry.is_honeycomb:
        yield text_at(own, 0, -27, 20, 50, FAINT)
    elif not geometry.has_coordinates:
        yield label(own, -17 if len(own) <= 3 else 0, 22 - height / 2, 30 if given else 36, 62 if len(own) <= 3 else 94)
    lines = textwrap.wrap(given, max([_NAME_LINE, *map(len, given.split())]), max_lines=3, placeholder="…")
    for at, line in enumerate(reversed(lines)):
        yield text_at(line, 0, height / 2 - 15 - 20 * at, 20, 94)


def _markings(markings: list[Marking], is_track: bool) -> Iterator[Markup]:
    colors = [each for each in markings if each.color and each.color.name == each.text]
    sized = [each for each in markings if each.sizes]
    for size in (size for marking in sized for size in marking.sizes):
        yield placed(0, 6, OUTLINE, triangle(size, fill="none", stroke=FAINT, stroke_width=2, stroke_dasharray="5 4"))
    if sized:
        yield text_at("/".join("/".join(each.sign.upper()) for each in sized), 0, 25, 26, 40, FAINT)
    if colors:
        yield text_at(" ".join(each.text for each in colors), 0, 38 if is_track else -37, 23, 94, FAINT)
    rest = [each.text for each in markings if each not in (*colors, *sized)][:3]
    lift = 12 if sized else 0  # clear of the letters for the sizes
    for line, text in enumerate(rest):
        size = 44 if len(rest) == 1 and len(text) <= 3 else 22
        yield label(text, 0, (line - (len(rest) - 1) / 2) * 23 - lift, size, 90)


def _arrow(tail: Point, head: Point, is_up: bool) -> Markup:
    """Draws an arrow. An arrow that leads back is dashed, so that it needs no color."""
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
