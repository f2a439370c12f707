"""Draws what is on the corners and the edges of a board, over the picture of that board."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

from markupsafe import Markup

from gdl.model.topology import Topology

from ..geometry import Geometry
from ..looks import Look, Marking, PieceShape
from ..markup import Content, joined, tag
from ..rims import Rim, placed_on
from ..scene import BoardView, SquareView
from .layouts import SQUARE, layout, row_spacing, square_key
from .pieces import INK, bar, label, piece, placed

CORNER_SCALE = 0.5  # of a piece on a corner, to one on a square
_CORNER = 13  # the radius of an empty corner
_REACH = 28  # how far from a corner or an edge a tap can count for it


def edge_length(geometry: Geometry) -> float:
    return SQUARE / math.sqrt(3) if geometry.is_hex else SQUARE


def things(geometry: Geometry, layer: BoardView) -> Iterator[Markup]:
    """Draws what is printed on each corner or edge of a layer, and what stands there."""
    for index, rim in placed_on(geometry, layer.geometry.topology).items():
        square = layer.squares[index]
        if drawn := list(_contents(geometry, rim, square)):
            key = square_key(layer.component.name, layer.copy * layer.geometry.shape.size + index)
            yield placed(*_middle(geometry, rim), 1, tag("g", drawn, data_place=key))


def _contents(geometry: Geometry, rim: Rim, square: SquareView) -> Iterator[Content]:
    def along(look: Look) -> Markup:
        return bar(look, edge_length(geometry) - 12, _angle(geometry, rim))

    def shape(look: Look) -> Markup:
        return along(look) if rim.is_edge else placed(0, 0, CORNER_SCALE, piece(look))

    if color := square.decor.color:
        yield tag("g", shape(Look("", PieceShape.DISC, "", color)), opacity=0.5)
    yield from (shape(_as_piece(each)) for each in square.markings if each.is_claim)
    words = [
        square.decor.symbol,
        square.decor.name,
        *(each.symbol or each.text for each in square.markings if not each.is_claim),
    ]
    if any(words):
        yield label(" ".join(filter(None, words)), 0, 0, 22, 56)
    for look in square.pieces[-1:]:
        yield tag("g", tag("title", look.caption), shape(look), data_piece=look.name)
    if len(square.pieces) > 1:
        yield label(f"×{len(square.pieces)}", 18, -16, 18, 30)
    for at, look in enumerate(square.tokens):
        token = placed(16 * (at - (len(square.tokens) - 1) / 2), 0, 0.4, piece(look))
        yield tag("g", tag("title", look.caption), token, data_piece=look.name)


def _as_piece(marking: Marking) -> Look:
    return Look(marking.text, PieceShape.DISC, marking.sign, marking.color, symbol=marking.symbol)


@functools.lru_cache(maxsize=64)
def taps(geometry: Geometry, topology: Topology, name: str, copy: int) -> Markup:
    """Draws an unpainted outline of each corner or edge, which the page lights up, and a larger area for a finger."""
    half, drawn = edge_length(geometry) / 2, []
    for index, rim in placed_on(geometry, topology).items():
        if rim.is_edge:
            outline = tag("rect", x=_CORNER - half, y=-8, width=2 * (half - _CORNER), height=16, rx=6)
            diamond = f"M{-half:.0f} 0 0 {-_REACH} {half:.0f} 0 0 {_REACH}z"
            reach = tag("path", d=diamond, class_="reach", fill="none", stroke="none")
        else:
            outline = tag("circle", r=_CORNER)
            reach = tag("circle", r=_REACH, class_="reach", fill="none", stroke="none")
        x, y = _middle(geometry, rim)
        drawn.append(
            tag(
                "g",
                reach,
                outline,
                fill="none",
                transform=f"translate({x:.1f} {y:.1f}) rotate({_angle(geometry, rim):.0f})",
                class_="rim edge" if rim.is_edge else "rim corner",
                data_key=square_key(name, copy * topology.size + index),
                data_name=topology.name(index),
            )
        )
    return joined(drawn)


@functools.lru_cache(maxsize=64)
def dots(geometry: Geometry, topology: Topology) -> Markup:
    """Draws a dot on each corner that is a place."""
    middles = (_middle(geometry, rim) for rim in placed_on(geometry, topology).values() if not rim.is_edge)
    return joined(tag("circle", cx=x, cy=y, r=4, fill=INK, fill_opacity=0.55) for x, y in middles)


def _in_picture(geometry: Geometry, across: float, up: float) -> tuple[float, float]:
    """Converts a distance in the units of a shape's outline to the picture's units."""
    return across * SQUARE / 2, -up * row_spacing(geometry).pitch / (3 if geometry.is_hex else 2)


def _middle(geometry: Geometry, rim: Rim) -> tuple[float, float]:
    (x, y), (right, down) = layout(geometry).centers[rim.square], _in_picture(geometry, *rim.middle)
    return x + right, y + down


def _angle(geometry: Geometry, rim: Rim) -> float:
    (left, start), (right, end) = rim.ends[0], rim.ends[-1]
    across, down = _in_picture(geometry, right - left, end - start)
    return math.degrees(math.atan2(down, across))
