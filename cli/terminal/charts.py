"""Draws the boards that are neither a grid nor a winding track: points, maps, pits, spikes and placed squares."""

from __future__ import annotations

import itertools
from collections import Counter
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from gdl.model.looks import BoardStyle
from gdl.model.topology import letters

from ..display.geometry import Geometry
from ..display.scene import BoardView, SquareView
from .text import clipped, cut, padded, styled, widest

if TYPE_CHECKING:
    from .boards import Renderer

Spot = tuple[int, int]  # a line from the top, and a column
# By the ways that lines leave a point: 1 for left, 2 for right, 4 for down and 8 for up.
_JUNCTIONS = "·╴╶┼╷┐┌┬╵┘└┴┼┤├┼"
_WAYS = {(-1, 0): 1, (1, 0): 2, (0, -1): 4, (0, 1): 8}
_SPIKE = 5  # pieces long
_MAP_CELL = 14  # columns, at most
_NAMED_SQUARE = 10  # columns, at most


class Canvas:
    """A sheet of character cells. Lines are drawn on it, and text is laid over them."""

    def __init__(self, has_unicode: bool) -> None:
        self._across, self._down, self._dot = "─│·" if has_unicode else "-|."
        self._strokes: dict[int, dict[int, str]] = {}
        self._texts: dict[int, dict[int, Text]] = {}
        self.squares: dict[int, Spot] = {}  # where each is drawn
        self.focus: list[Spot] = []  # the corners and edges to keep in view, the most wanted first

    def put(self, line: int, column: int, text: Text) -> None:
        if text:
            self._texts.setdefault(line, {})[max(column, 0)] = text

    def join(self, start: Spot, end: Spot) -> None:
        """Draw a line between two spots. A slanting line is dotted."""
        down, across = end[0] - start[0], end[1] - start[1]
        stroke = self._dot
        if not (down and across):
            stroke = self._down if down else self._across
        steps = max(abs(down), abs(across) // 2 if down else abs(across))
        for step in range(1, steps):
            line, column = (
                round(origin + span * step / steps) for origin, span in zip(start, (down, across), strict=True)
            )
            self._strokes.setdefault(line, {})[column] = stroke

    @property
    def has_overlaps(self) -> bool:
        pairs = ((texts, pair) for texts in self._texts.values() for pair in itertools.pairwise(sorted(texts)))
        return any(left + texts[left].cell_len > right for texts, (left, right) in pairs)

    def lines(self) -> list[Text]:
        return [self._line(line) for line in range(max([*self._strokes, *self._texts], default=-1) + 1)]

    def _line(self, line: int) -> Text:
        strokes, texts = self._strokes.get(line, {}), self._texts.get(line, {})
        parts, at = [], 0
        for column, text in [*sorted(texts.items()), (max(strokes, default=-1) + 1, Text())]:
            between = "".join(strokes.get(each, " ") for each in range(at, column))
            parts += [Text.styled(between, "dim"), text]
            at = max(at, column) + text.cell_len
        return Text().join(parts)


def is_chart(geometry: Geometry) -> bool:
    is_squares = geometry.style in (BoardStyle.SQUARES, BoardStyle.CHECKERED)
    return not geometry.is_winding and not (is_squares and geometry.has_coordinates)


def draw(renderer: Renderer, board: BoardView, width: int, height: int | None) -> Canvas:
    """Draw a board in its style, as tightly as it takes to fit, if it can be made to."""
    geometry = board.geometry
    if geometry.style is BoardStyle.POINTS:
        return _points(renderer, board, height)
    if geometry.style is BoardStyle.PITS:
        return _pits(renderer, board)
    if geometry.style is BoardStyle.SPIKES:
        return _spikes(renderer, board, height)
    if not geometry.is_map:
        return _placed(renderer, board, width, height)
    for pitch in (3, 2):
        canvas = _map(renderer, board, width, pitch)
        lines = canvas.lines()
        if not canvas.has_overlaps and widest(lines) <= width and (height is None or len(lines) <= height):
            return canvas
    return _gazetteer(renderer, board, width)


def _shown(board: BoardView) -> list[SquareView]:
    return [board.squares[index] for index in board.geometry.cells]


def _coordinates(canvas: Canvas, geometry: Geometry, left: int, pitch: int, lines: list[int]) -> None:
    """Write the row numbers and the column letters. `lines` has the line of each row, from the bottom."""
    if geometry.has_coordinates:
        for line, row in zip(lines, geometry.rows, strict=True):
            canvas.put(line, 0, Text.styled(str(row).rjust(len(str(geometry.shape.height))), "dim"))
        for place, column in enumerate(geometry.columns):
            canvas.put(lines[0] + 1, left + place * pitch, Text.styled(letters(column), "dim"))


def _margin(geometry: Geometry) -> int:
    return len(str(geometry.shape.height)) + 1 if geometry.has_coordinates else 0


def _points(renderer: Renderer, board: BoardView, height: int | None) -> Canvas:
    """Draw a board of points.

    An empty point is drawn as the meeting of its lines. Rows have a line between them if the links need one.
    """
    geometry, canvas = board.geometry, Canvas(renderer.has_unicode)
    ways, slants = Counter[int](), False
    for one, other in (pair for link in geometry.links for pair in (link, link[::-1])):
        across, up = ((to > at) - (to < at) for at, to in zip(geometry.cells[one], geometry.cells[other], strict=True))
        ways[one] |= _WAYS.get((across, up), 0)
        slants = slants or bool(across and up)
    faces = {}
    for square in _shown(board):
        if square.pieces or square.tokens or square.markings or square.decor.symbol:
            face = renderer.square(square, square.markings)
        else:
            face = Text.styled(_JUNCTIONS[0 if slants else ways[square.index]] if renderer.has_unicode else "+", "dim")
        faces[square.index] = face if geometry.has_coordinates else Text.styled(f"{square.name}:", "dim") + face
    rows = len(geometry.rows)
    is_tall = slants or (geometry.topology.paths is not None and (height is None or height >= 2 * rows))
    pitch, left = max(widest(faces.values()) + 2, 4 if is_tall else 3), _margin(geometry)
    lines = [(rows - 1 - row) * (2 if is_tall else 1) for row in range(rows)]
    for index, (column, row) in geometry.cells.items():
        canvas.squares[index] = spot = lines[row], left + column * pitch
        canvas.put(*spot, renderer.marked(board, index, faces[index]))
    for one, other in geometry.links:
        canvas.join(canvas.squares[one], canvas.squares[other])
    _coordinates(canvas, geometry, left, pitch, lines)
    return canvas


def _pits(renderer: Renderer, board: BoardView) -> Canvas:
    """Draw a board of pits.

    A store reaches across the rows. Names that the edges do not tell stand on the outer side of the pits.
    """
    geometry, canvas = board.geometry, Canvas(renderer.has_unicode)
    faces = {
        each.index: Text().join([*map(renderer.marking, each.markings), renderer.crowd([*each.pieces, *each.tokens])])
        or Text.styled("0", "dim")
        for each in _shown(board)
    }
    names = {each.index: Text.styled("" if geometry.has_coordinates else each.name, "dim") for each in _shown(board)}
    inner, rows = max(2, widest(faces.values())), len(geometry.rows)
    pitch = max(inner + 4, widest(name for index, name in names.items() if index not in geometry.stores) + 1)
    indent = max(0, widest(names.values()) - inner - 3)
    left, top = _margin(geometry) + indent, 0 if geometry.has_coordinates else 1
    lines = [top + 2 * (rows - 1 - row) for row in range(rows)]
    corners, across, side = ("╭╮╰╯", "─", "│") if renderer.has_unicode else ("/\\\\/", "-", "|")
    for index, (column, row) in geometry.cells.items():
        x, name = left + column * pitch, names[index]
        face = Text(" " * (inner - faces[index].cell_len)) + styled(faces[index], "bold")
        if index in geometry.stores:
            line, face, name_line = top + rows - 1, Text.assemble(side, face, side), lines[0] + 1 if column else 0
            for each in range(top + 1, lines[0]):
                canvas.put(each, x, Text(side + " " * inner + side))
            canvas.put(top, x, Text(corners[0] + across * inner + corners[1]))
            canvas.put(lines[0], x, Text(corners[2] + across * inner + corners[3]))
            name_x = x - 1 if column else x + inner + 3 - name.cell_len
        else:
            line, face = lines[row], Text.assemble("(", face, ")")
            name_line, name_x = line - 1 if 2 * row >= rows else line + 1, x + (inner + 3 - name.cell_len) // 2
        canvas.put(name_line, name_x, name)
        canvas.squares[index] = line, x
        canvas.put(line, x, renderer.marked(board, index, face))
        renderer.explain(board.squares[index])
    _coordinates(canvas, geometry, left + inner, pitch, lines)
    return canvas


def _spikes(renderer: Renderer, board: BoardView, height: int | None) -> Canvas:
    """Draw a board of spikes.

    Pieces stand in from the edge, and the last place on a spike counts them all if there are more.
    """
    geometry, canvas = board.geometry, Canvas(renderer.has_unicode)
    rows = len(geometry.rows)
    length = _SPIKE if height is None else max(1, min(_SPIKE, (height + 1) // rows - 2))
    signs = {each.index: list(map(renderer.piece, [*each.pieces, *each.tokens])) for each in _shown(board)}
    pitch = max(
        widest(sign for each in signs.values() for sign in each) + 3,
        widest(Text(each.name) for each in _shown(board)) + 2,
    )
    for index, (column, row) in geometry.cells.items():
        hangs, top, x = 2 * row >= rows, (rows - 1 - row) * (length + 2), column * pitch
        edge, inward = (top, 1) if hangs else (top + length, -1)
        name = Text.styled(board.squares[index].name, "dim")
        canvas.squares[index] = edge, x
        canvas.put(edge, x, renderer.marked(board, index, name))
        shown = signs[index][-length:]
        if len(signs[index]) > length:
            shown[-1] += Text(str(len(signs[index])))
        tip = ("▽△" if renderer.has_unicode else "v^")[not hangs]
        for depth, sign in enumerate(shown or [Text.styled(tip, "dim")], 1):
            canvas.put(edge + inward * depth, x, sign)
        renderer.explain(board.squares[index])
    for column in set(range(len(geometry.columns))) - {column for column, _ in geometry.cells.values()}:
        canvas.join((0, column * pitch), (rows * (length + 2) - 2, column * pitch))
    return canvas


def _placed(renderer: Renderer, board: BoardView, room: int, height: int | None) -> Canvas:
    """Draw squares that the look has placed, each with its own name.

    With room, a line below has what stands there, or else the look's name for the square.
    """
    geometry, canvas = board.geometry, Canvas(renderer.has_unicode)
    rows, squares = len(geometry.rows), _shown(board)
    is_tall = height is None or height >= 2 * rows
    faces = {square.index: renderer.numbered(board, square) for square in squares}
    most = max(room // len(geometry.columns), 5)
    wanted = max(6, widest(faces.values()), min(_NAMED_SQUARE, widest(Text(each.decor.name) for each in squares)))
    pitch = min(wanted + 1, most)
    for square in squares:
        (column, row), looks = geometry.cells[square.index], [*square.pieces, *square.tokens]
        line, x, face = (rows - 1 - row) * (2 if is_tall else 1), column * pitch, faces[square.index]
        name = Text.styled(square.decor.name, "dim")
        if is_tall and looks:
            face = Text.styled(f"[{square.name}]", "bold")
            canvas.put(line + 1, x, renderer.crowd(looks, pitch - 1))
        elif looks:
            face = Text(square.name) + renderer.crowd(looks, pitch - 1 - cell_len(square.name))
        if is_tall and not looks and name.cell_len < pitch:
            canvas.put(line + 1, x, name)
        else:
            renderer.explain(square)
        canvas.squares[square.index] = line, x
        most_letters = pitch - (2 if renderer.has_mark(board, square.index) else 1)
        canvas.put(line, x, renderer.marked(board, square.index, cut(face, 0, most_letters)))
    for one, other in geometry.links:
        canvas.join(canvas.squares[one], canvas.squares[other])
    return canvas


def _map(renderer: Renderer, board: BoardView, room: int, pitch: int) -> Canvas:
    """Draw a map with `pitch` lines to a row. With 3, a place's contents go below its name, and with 2 beside it."""
    geometry, canvas = board.geometry, Canvas(renderer.has_unicode)
    rows = sorted({row for _, row in geometry.cells.values()}, reverse=True)
    names = {square.index: _place_name(renderer, board, square) for square in _shown(board)}
    rim = max(widest(names.values()) // 2 + 4, 8)
    across = min(_MAP_CELL, (room - 2 * rim) / max(len(geometry.columns) - 1, 1))
    if across < 1:
        across = room  # too wide to be taken
    for index, (column, row) in geometry.cells.items():
        canvas.squares[index] = line, x = rows.index(row) * pitch, rim + round(column * across)
        name, contents = names[index], _contents(renderer, board.squares[index])
        if pitch == 2 and contents:
            name = Text(" ").join([name, contents])
        elif contents:
            canvas.put(line + 1, x - contents.cell_len // 2 - 1, Text.assemble(" ", contents, " "))
        canvas.put(line, x - name.cell_len // 2 - 1, Text.assemble(" ", name, " "))
    for one, other in geometry.links:
        canvas.join(canvas.squares[one], canvas.squares[other])
    return canvas


def _gazetteer(renderer: Renderer, board: BoardView, room: int) -> Canvas:
    """Draw a map that does not fit, as a list of its places and where each leads."""
    canvas, topology, squares = Canvas(renderer.has_unicode), board.geometry.topology, _shown(board)
    places = [Text(" ").join([_place_name(renderer, board, each), _contents(renderer, each)]) for each in squares]
    for line, (square, place) in enumerate(zip(squares, places, strict=True)):
        leads = ", ".join(map(topology.name, topology.sides[square.index]))
        entry = padded(place, widest(places) + 1) + Text.styled(f"to {leads}" if leads else "", "dim")
        canvas.squares[square.index] = line, 0
        canvas.put(line, 0, clipped(entry, room))
    return canvas


def _place_name(renderer: Renderer, board: BoardView, square: SquareView) -> Text:
    color = square.decor.color or next((each.color for each in square.markings if each.color), None)
    symbol = square.decor.symbol if renderer.can_show(square.decor.symbol) else ""
    name = Text.styled(f"{symbol} {square.name}".lstrip(), f"bold {color.terminal if color else ''}")
    return renderer.marked(board, square.index, name)


def _contents(renderer: Renderer, square: SquareView) -> Text:
    values = [renderer.marking(each) if each.symbol else Text(each.captioned) for each in square.markings]
    return Text(" ").join(
        filter(
            None, [renderer.crowd([*square.pieces, *square.tokens], 12), *values, Text.styled(square.decor.name, "dim")]
        )
    )
