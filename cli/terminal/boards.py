"""Draws pieces and boards in characters."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from attrs import evolve, frozen
from rich.style import Style
from rich.text import Text

from gdl.model.looks import BoardStyle

from ..display.colors import COLORS, in_one_ink
from ..display.looks import FACE_DOWN, SUITS, Look, Marking, PieceShape
from ..display.scene import BoardView, SquareView
from ..display.wording import spoken
from ..table.changes import Mark, SquareKey
from . import charts, rims, sides, tiles
from .charts import Canvas
from .text import clipped, cut, in_columns, packed, padded, styled, widest, window

_SIZES = ("small", "medium", "large")
_STACK_SHOWN = 3  # pieces from the top
_TRACK_SQUARE = 6  # columns, at least
_SUIT_LETTERS = {suit.symbol: name[0] for name, suit in SUITS.items()}
_MARKS = {
    Mark.ARRIVED: ("+", "just came", "underline"),
    Mark.LEFT: ("-", "just left", ""),
    Mark.WON: ("!", "won", "reverse"),
}
_WOOD = "color(16) on color(223)"  # the ground of a board of points or spikes
_LARGEST_SCALE = 3
_CROWD = 7  # columns for all that stands on one square
_LIT = "<"  # after a square of the option that is picked out


class Renderer:
    """Draws pieces and markings as signs, and gathers a legend of those that it has used.

    `marks` are for what has moved or won, and `lit` are the squares of an option.
    """

    def __init__(
        self, has_unicode: bool, marks: Mapping[SquareKey, Mark] | None = None, lit: Collection[SquareKey] = ()
    ) -> None:
        self.has_unicode = has_unicode
        self.marks, self.lit = marks or {}, lit
        self.legend: dict[str, str] = {}
        self.sizes: dict[str, int] = {}  # for the signs that stand for a size, which the legend lists from the smallest

    def marked(self, board: BoardView, index: int, face: Text) -> Text:
        """Add a square's mark, if it has one.

        A mark is both a style and a sign after the square, so it needs no color.
        """
        key = board.component, board.copy, index
        if key in self.lit:
            return Text.styled(face.plain + _LIT, "bold reverse")
        if key not in self.marks:
            return face
        sign, meaning, style = _MARKS[self.marks[key]]
        self.legend[sign] = meaning
        return styled(face, style) + Text.styled(sign, "bold")

    def is_lit(self, board: BoardView, index: int) -> bool:
        return (board.component, board.copy, index) in self.lit

    def has_mark(self, board: BoardView, index: int) -> bool:
        key = board.component, board.copy, index
        return key in self.lit or key in self.marks

    def focus(self, board: BoardView) -> list[int]:
        """Return the squares to keep in view if the board must be cut down, the most wanted first."""
        marked = sorted(self.marks, key=lambda key: self.marks[key] is Mark.LEFT)
        keys = [key for key in (*self.lit, *marked) if key[:2] == (board.component, board.copy)]
        occupied = (index for index, square in board.squares.items() if square.pieces or square.tokens)
        return [index for *_, index in keys] or list(occupied)

    def can_show(self, symbol: str) -> bool:
        return bool(symbol) and (self.has_unicode or symbol.isascii())

    def piece(self, look: Look) -> Text:
        if look.without_notes:
            text = self.piece(look.without_notes) + f"({look.note_signs})"
            self.legend[text.plain] = look.caption
            return text
        if look.sides:
            return sides.in_a_line(look, self.has_unicode, is_brief=True)
        if self.can_show(look.symbol) and not look.suit:
            sign = (in_one_ink(look.symbol, look.color) if self.has_unicode else look.symbol) + look.badge
            is_ambiguous = self.legend.get(sign, look.name) != look.name  # then the symbol is all that there is to say
            self.legend[sign] = "" if is_ambiguous or _says_it_all(sign, look.name) else look.name
            return Text.styled(sign, piece_style(look))
        symbol = self.symbol(look)
        suit = look.suit if self.has_unicode else _SUIT_LETTERS.get(look.suit, "")
        sign = f"{symbol}{look.sign}{suit}" or "o"
        if look.size is not None and look.color and look.sign == look.color.letter:
            self.legend[symbol], self.sizes[symbol] = _SIZES[look.size], look.size
            self.legend[look.sign] = look.color.name
        elif sign != look.name and not look.suit and not look.is_numbered:
            self.legend[sign] = look.name
            if look.size is not None:
                self.sizes[sign] = look.size
        return Text.styled(sign, piece_style(look))

    def symbol(self, look: Look) -> str:
        """Return the characters for a piece's shape, which go before its sign."""
        if look.shape is PieceShape.PYRAMID:
            by_size = ("▴", "▲", "◢◣") if self.has_unicode else ("'", "^", "/\\")
            return by_size[1 if look.size is None else look.size]
        if look.sign == look.name:
            return ""
        if look.is_stone:
            symbol = "♟" if look.shape is PieceShape.PAWN else "●"
            return in_one_ink(symbol, look.color) if self.has_unicode else "XO"[look.color is COLORS["white"]]
        if look.shape is PieceShape.PAWN:
            return "♟" if self.has_unicode else "@"
        if look.shape is PieceShape.DISC and self.has_unicode:
            return "●"
        return ""

    def marking(self, marking: Marking, heading: bool = False) -> Text:
        sign = marking.sign.upper() if heading else marking.sign
        if self.can_show(marking.symbol):
            sign = marking.symbol
        if marking.sizes:
            self.sizes[sign] = marking.sizes[0]
        if marking.color or marking.symbol or marking.text == spoken(marking.name):
            self.legend[sign] = marking.text
        elif sign != marking.text:
            self.legend[sign] = f"{marking.text} {'square' if marking.sizes else marking.name}"
        return Text.styled(sign, marking.color.terminal if marking.color else "")

    def square(self, square: SquareView, printed: Sequence[Marking]) -> Text:
        """Draw what stands on a square of a grid, with any value that play changes. On an empty square, draw all that it has."""
        self.explain(square)
        if square.pieces or square.tokens:
            return self._standing(square) + Text().join(self.marking(each) for each in printed if each.changes)
        text, decor = Text().join(map(self.marking, printed)), square.decor
        if any(each.symbol for each in printed):
            return text
        color = next((each.color for each in square.markings if each.color), decor.color)
        dot = "·" if self.has_unicode else "."
        blank = decor.symbol if self.can_show(decor.symbol) else dot
        text = styled(text or Text(blank), color.terminal if color else "")
        return styled(text, "bold" if decor.color else "dim")

    def _standing(self, square: SquareView) -> Text:
        if not square.pieces:
            return self.crowd(square.tokens, 3 if square.tokens[0].is_numbered else _CROWD)
        shown = square.pieces[-_STACK_SHOWN:]
        beneath = len(square.pieces) - len(shown)
        if len(shown) > 1:
            self.legend["stacks:"] = "top piece on the right"
        if len(shown) == _STACK_SHOWN:
            self.legend["stacks:"] += ", and 2+ for two more beneath"
        return Text(f"{beneath}+" if beneath else "") + Text().join(map(self.piece, [*shown, *square.tokens]))

    def crowd(self, looks: Sequence[Look], width: int = _CROWD) -> Text:
        """Draw several pieces within a width.

        Each is drawn by itself if they fit. Failing that, alike ones are counted, or shown by bare signs, or all are
        counted.
        """
        each = Text().join(map(self.piece, looks))
        if each.cell_len <= width:
            return each
        times = "×" if self.has_unicode else "x"
        counts = Counter(looks).items()
        alike = Text(" ").join(self.piece(look) + (f"{times}{count}" if count > 1 else "") for look, count in counts)
        signs = Text().join(Text.styled(look.sign or "o", piece_style(look)) for look in looks)
        is_one_side = len({look.owner for look in looks}) == 1 and looks[0].owner is not None
        total = Text.styled(f"{looks[0].sign[:1]}{times}{len(looks)}", piece_style(looks[0]))
        if not is_one_side:
            total = Text.styled(f"{times}{len(looks)}", "bold")
        return next((text for text in (alike, signs) if text.cell_len <= width), total)

    def explain(self, square: SquareView) -> None:
        """Put a square's name in the legend, for where there is no room for it on the square."""
        if square.decor.name:
            self.legend[square.name] = square.decor.name

    def numbered(self, board: BoardView, square: SquareView) -> Text:
        """Draw a square's own name, and what is printed on it."""
        decor = square.decor
        style = "dim" if square.arrow is None and not square.markings else ""
        return Text.styled(square.name, decor.color.terminal if decor.color else style) + self.printed(board, square)

    def printed(self, board: BoardView, square: SquareView) -> Text:
        face = Text(square.decor.symbol if self.can_show(square.decor.symbol) else "")
        if square.arrow is not None:
            up, down = "↑↓" if self.has_unicode else "^v"
            sign, color = (up, "green") if square.arrow > square.index else (down, "red")
            face += Text.styled(sign + board.geometry.topology.name(square.arrow), color)
        for marking in square.markings:
            face += Text(":" if marking.sign[:1].isdecimal() else "") + self.marking(marking)
        return face


def _says_it_all(sign: str, name: str) -> bool:
    """Whether a symbol's Unicode name says all that the piece's name does, as with ♔ and "white king"."""
    return len(sign) == 1 and set(name.upper().split()) <= set(unicodedata.name(sign, "").split())


def piece_style(look: Look) -> str:
    if look is FACE_DOWN or not look.color or (look.suit and look.color.name == "black"):
        return "bold"
    return f"bold {look.color.terminal}"


def draw(renderer: Renderer, board: BoardView, width: int, height: int | None = None, scale: int = 0) -> list[Text]:
    """Draw a board. Given a height, draw it tightly, and if it is still too large, only around the renderer's focus.

    A `scale` makes a grid's squares larger.
    """
    if board.rims:
        return _within(renderer, board, rims.draw(renderer, board, width, scale), width, height)
    if charts.is_chart(board.geometry):
        lines = _within(renderer, board, charts.draw(renderer, board, width, height), width, height)
        return _on_wood(lines, width) if board.geometry.style in (BoardStyle.POINTS, BoardStyle.SPIKES) else lines
    if not board.geometry.is_track:
        return tiles.draw(renderer, board, width, height, scale)
    return _track(renderer, board, width) if height is None else _tight_track(renderer, board, width, height)


def largest_scale(board: BoardView, has_unicode: bool, width: int, height: int) -> int:
    """Return the largest scale at which a whole board fits."""
    if not (charts.is_chart(board.geometry) or board.geometry.is_track):
        for scale in range(min(_LARGEST_SCALE, height // len(board.geometry.rows)), 0, -1):
            lines = draw(Renderer(has_unicode), board, width, None, scale)
            if len(lines) <= height and widest(lines) <= width:
                return scale
    return 0


def _on_wood(lines: Sequence[Text], room: int) -> list[Text]:
    """Put a drawing on a light ground, so that black and white look as they should on any terminal."""
    neutral = {None, *(Style.parse(COLORS[name].terminal).color for name in ("black", "white"))}
    width = min(widest(lines) + 1, room)
    grounded = [padded(line, width) for line in lines]
    for line in grounded:
        styles = [(span, Style.parse(str(span.style))) for span in line.spans]
        line.stylize(_WOOD)
        for span, style in styles:
            if style.color not in neutral:
                line.stylize(style + Style(bgcolor="color(235)"), span.start, span.end)
    return grounded


def most_lines(board: BoardView) -> int:
    """Estimate how many lines a board can take if it is not drawn tightly. Each row of a track can take two."""
    geometry = board.geometry
    return 2 * len(geometry.winding_rows(geometry.row_length)[1]) if geometry.is_winding else least_lines(board)


def least_lines(board: BoardView, scale: int = 0) -> int:
    """Return how many lines the rows of a board that is not a winding track take at a scale."""
    rows = len(board.geometry.rows)
    if board.rims:
        return 4 * rows + 3 if board.geometry.is_hex and scale > 1 else 2 * rows + 1
    return rows * tiles.tallness(board, scale)


def _within(renderer: Renderer, board: BoardView, canvas: Canvas, width: int, height: int | None) -> list[Text]:
    lines = canvas.lines()
    if height is None:
        return lines
    focus = [canvas.squares[index] for index in renderer.focus(board) if index in canvas.squares]
    is_lit = any(renderer.is_lit(board, index) for index in canvas.squares)
    focus = [*focus, *canvas.focus] if is_lit else [*canvas.focus, *focus]
    columns = window(widest(lines), width, [column + _CROWD // 2 for _, column in focus])
    kept = [len(lines) - 1] if board.rims and not board.geometry.is_hex and height > 1 else []  # the columns' letters
    rows = [*window(len(lines) - len(kept), height - len(kept), [line for line, _ in focus]), *kept]
    return [cut(lines[line], columns.start, columns.stop) for line in rows]


def _track(renderer: Renderer, board: BoardView, room: int) -> list[Text]:
    geometry = board.geometry
    faces = {index: _face(renderer, board, square) for index, square in board.squares.items()}
    faces = {index: renderer.marked(board, index, face) for index, face in faces.items()}
    width = max(_TRACK_SQUARE, *(face.cell_len for face in faces.values())) + 1
    across = max(1, min(geometry.row_length, geometry.shape.size, (room - 4) // width))
    first, indices = geometry.winding_rows(across)
    start = None if first is None else board.squares[first]
    rows = [[None if at is None else board.squares[at] for at in row] for row in indices]
    lines = []
    for number, row in reversed(list(enumerate(rows))):
        bends, bars = _sides(renderer, number, len(rows))
        lines.append(_line(bends, (faces[square.index] if square else Text() for square in row), width))
        standing = [packed(_standing(renderer, square), width - 1, "") for square in row]
        for depth in range(max(map(len, standing))):
            lines.append(_line(bars, (each[depth] if depth < len(each) else Text() for each in standing), width))
    if waiting := _standing(renderer, start):
        lines += packed([Text.styled("  start:", "dim"), *waiting], room, " ")
    return lines


def _tight_track(renderer: Renderer, board: BoardView, room: int, height: int) -> list[Text]:
    """Draw a track with one line to a row. What stands on a square replaces what is printed after its number."""
    geometry = board.geometry
    faces = {index: _face(renderer, board, evolve(each, pieces=[], tokens=[])) for index, each in board.squares.items()}
    width = max(_TRACK_SQUARE - 1, widest(faces.values())) + 1
    across = max(1, min(geometry.row_length, geometry.shape.size, (room - 3) // width))
    first, rows = geometry.winding_rows(across)
    for index, square in board.squares.items():
        most = width - (2 if renderer.has_mark(board, index) else 1)
        if square.pieces or square.tokens:
            faces[index] = _crowded(renderer, square, most)
        elif faces[index].cell_len > most:
            faces[index] = Text(square.name)
    row_of = {index: number for number, row in enumerate(rows) for index in row}
    lines = []
    for number in reversed(window(len(rows), height, [row_of.get(index, 0) for index in renderer.focus(board)])):
        texts = (Text() if index is None else renderer.marked(board, index, faces[index]) for index in rows[number])
        lines.append(_line(_sides(renderer, number, len(rows))[0], texts, width))
    if first is not None and len(rows) < height and (waiting := _standing(renderer, board.squares[first])):
        lines.append(clipped(Text(" ").join([Text.styled("  start:", "dim"), *waiting]), room))
    return lines


def _crowded(renderer: Renderer, square: SquareView, width: int) -> Text:
    """Draw a square's number with its pieces. If they do not fit, give their bare signs, or drop the number, or count them."""
    looks = [*square.pieces, *square.tokens]
    name, pieces = Text(square.name), _standing(renderer, square)
    signs = Text().join(Text.styled(look.sign or "o", piece_style(look)) for look in looks)
    count = Text.styled(f"{renderer.symbol(looks[0]) or ':'}x{len(looks)}", "bold")
    each, bare = Text().join(pieces), Text.assemble(renderer.symbol(looks[0]) or ":", signs)
    for face in (name + each, name + bare, each, bare):
        if face.cell_len <= width:
            return face
    return name + count if name.cell_len + count.cell_len <= width else count


def _line(ends: _Ends, texts: Iterable[Text], width: int) -> Text:
    return Text.assemble((ends.left.ljust(2), "dim"), in_columns(texts, width), (ends.right, "dim"))


@frozen
class _Ends:
    """The characters at each end of a line of a track, which show where it turns."""

    left: str = ""
    right: str = ""


def _sides(renderer: Renderer, row: int, rows: int) -> tuple[_Ends, _Ends]:
    """Return the bends at a row's ends, and the bars that carry them past the line of pawns below it."""
    bar, from_left, from_right, up_left, up_right = "│╭╮╰╯" if renderer.has_unicode else "|/\\\\/"
    if row == rows - 1:  # the track goes no higher
        up_left = up_right = ""
    if row == 0:
        return _Ends(right=up_right), _Ends()
    if row % 2:
        return _Ends(up_left, from_right), _Ends(right=bar)
    return _Ends(from_left, up_right), _Ends(left=bar)


def _face(renderer: Renderer, board: BoardView, square: SquareView) -> Text:
    """Draw a square of a track.

    Brackets show that the pawns in the next line are on it, and not on the square below.
    """
    renderer.explain(square)
    if square.pieces or square.tokens:
        return Text.styled(f"[{square.name}]", "bold") + renderer.printed(board, square)
    return renderer.numbered(board, square)


def _standing(renderer: Renderer, square: SquareView | None) -> list[Text]:
    return [renderer.piece(look) for look in (*square.pieces, *square.tokens)] if square else []
