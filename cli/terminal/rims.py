"""Draws a board together with its corners and its edges."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from attrs import frozen
from rich.text import Text

from gdl.model.topology import Rims, Topology, letters

from ..display.geometry import Geometry
from ..display.rims import Rim, placed_on
from ..display.scene import BoardView, SquareView
from .charts import Canvas, Spot
from .palette import painted
from .text import cut, styled, widest

if TYPE_CHECKING:
    from .boards import Renderer

# For an edge that is level, upright, rising or falling: its stroke when it is empty, and when something is on it.
_STROKES = {True: ("─━", "│┃", "╱╱", "╲╲"), False: ("-=", "|#", "//", "\\\\")}
_SLOT = 3  # columns for what is on a corner or an edge, with its mark


@frozen
class _Spacing:
    geometry: Geometry
    across: int  # columns from one square to the next
    is_tall: bool  # each corner and each slanting edge of a hexagon has a line to itself

    def spot(self, square: int, right: float = 0, up: float = 0) -> Spot:
        """Return the spot of a point that is measured from the middle of a square, as a `Rim` is."""
        geometry, down = self.geometry, 4 if self.is_tall else 2
        column, row = geometry.cells[square]
        lines = math.copysign(2 * abs(up) - 1 if self.is_tall else 1, up) if up else 0
        halves = 2 * column + (row if geometry.is_hex else 0) + right
        return round((len(geometry.rows) - row) * down - 1 - lines), round(halves * self.across / 2)


def draw(renderer: Renderer, board: BoardView, room: int, scale: int) -> Canvas:
    """Draw a board with its corners and edges. A hexagon bears its name, and a grid has names along its sides."""
    geometry, canvas = board.geometry, Canvas(renderer.has_unicode)
    faces = {index: _face(renderer, board, board.squares[index]) for index in geometry.cells}
    spacing = _spacing(geometry, widest(faces.values()), room, scale)
    margin = 0 if geometry.is_hex else len(str(geometry.shape.height)) + 1
    left = margin + 1 + spacing.across // 2 - min(spacing.spot(index)[1] for index in faces)
    slot = min(_SLOT, spacing.across // 4) if geometry.is_hex else _SLOT

    def put(spot: Spot, text: Text) -> Spot:
        canvas.put(spot[0], left + spot[1] - (text.cell_len - 1) // 2, text)
        return spot[0], left + spot[1]

    for index, face in faces.items():
        canvas.squares[index] = put(spacing.spot(index), renderer.marked(board, index, face))
    texts = {}
    for rim in placed_on(geometry, Topology(Rims.of(geometry.topology, is_corners=False))).values():
        texts[spacing.spot(rim.square, *rim.middle)] = _empty(renderer, rim, spacing)
    for layer in board.rims:
        for index, rim in placed_on(geometry, layer.geometry.topology).items():
            spot, is_marked = spacing.spot(rim.square, *rim.middle), renderer.has_mark(layer, index)
            sign = _sign(renderer, layer.squares[index], rim, slot - (is_marked and rim.is_edge))
            if sign or is_marked:
                text = renderer.marked(layer, index, sign or cut(_empty(renderer, rim, spacing), 0, 2))
                texts[spot] = cut(text, max(0, text.cell_len - slot))
            else:
                texts.setdefault(spot, _empty(renderer, rim, spacing))
            if is_marked:
                canvas.focus.insert(
                    0 if renderer.is_lit(layer, index) else len(canvas.focus), (spot[0], left + spot[1])
                )
    for spot, text in texts.items():
        put(spot, text)
    if margin:
        for place, row in enumerate(reversed(geometry.rows)):
            canvas.put(2 * place + 1, 0, Text.styled(str(row).rjust(margin - 1), "dim"))
        first = min(column for column, _ in geometry.cells.values())
        for place, column in enumerate(geometry.columns[first:], first):
            put((2 * len(geometry.rows) + 1, place * spacing.across), Text.styled(letters(column), "dim"))
    return canvas


def _spacing(geometry: Geometry, face: int, room: int, scale: int) -> _Spacing:
    """Return the roomiest spacing that fits. The faces always have room, with their marks."""
    step = 4 if geometry.is_hex else 2
    least = step * math.ceil((max(face, 2) + _SLOT + 1) / step)
    roomy = max(least, 4 * _SLOT if geometry.is_hex else 2 * _SLOT)
    halves = [2 * column + row * geometry.is_hex for column, row in geometry.cells.values()]
    fits = (max(halves) - min(halves) + 2) * roomy // 2 + _SLOT <= room
    return _Spacing(geometry, roomy if fits else least, geometry.is_hex and scale > 1)


def _face(renderer: Renderer, board: BoardView, square: SquareView) -> Text:
    printed = Text().join(styled(renderer.marking(each), "bold") for each in square.markings)
    standing = renderer.square(square, ()) if square.pieces or square.tokens else Text()
    if not (standing or printed) and (square.decor.symbol or square.decor.color):
        printed = renderer.square(square, ())
    renderer.explain(square)
    name = Text.styled(square.name if board.geometry.is_hex and not standing else "", "dim")
    return Text(" ").join(filter(None, [name, printed, standing])) or Text(" ")


def _strokes(renderer: Renderer, rim: Rim) -> str:
    (left, start), (right, end) = rim.ends
    return _STROKES[renderer.has_unicode][0 if start == end else 1 if left == right else 2 if start < end else 3]


def _empty(renderer: Renderer, rim: Rim, spacing: _Spacing) -> Text:
    if not rim.is_edge:
        return Text.styled("·" if renderer.has_unicode else ".", "dim")
    is_level = rim.ends[0][1] == rim.ends[1][1]
    return Text.styled(_strokes(renderer, rim)[0] * (spacing.across - _SLOT if is_level else 1), "dim")


def _sign(renderer: Renderer, square: SquareView, rim: Rim, slot: int) -> Text:
    """Draw what is on a corner or an edge. A piece or a claim on an edge is a bar with its sign."""
    renderer.explain(square)
    looks = [*square.pieces, *square.tokens]
    if rim.is_edge and len(looks) == 1 and square.pieces and not looks[0].symbol:
        sign, meaning, color = looks[0].sign + looks[0].note_signs, looks[0].caption, looks[0].color
    elif looks:
        return renderer.crowd(looks, slot)
    elif rim.is_edge and (claim := next((each for each in square.markings if each.is_claim), None)):
        sign, meaning, color = claim.sign, claim.text, claim.color
    else:
        symbol = square.decor.symbol if renderer.can_show(square.decor.symbol) else ""
        return Text().join(map(renderer.marking, square.markings)) or Text(symbol)
    stroke, is_upright = _strokes(renderer, rim)[1], rim.ends[0][0] == rim.ends[1][0]
    renderer.legend[_STROKES[renderer.has_unicode][1][1] + sign] = meaning
    words = stroke + sign if is_upright or len(sign) + 2 > slot else stroke + (sign or stroke) + stroke
    return Text.styled(words, painted(color) if color else "bold")
