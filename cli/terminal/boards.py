"""Draws pieces and boards in characters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import frozen
from rich.text import Text

from gdl.model.topology import letters
from gdl.model.types import Piece

from ..display.looks import FACE_DOWN, SUITS, Look, Marking, PieceShape
from ..display.scene import BoardView, SquareView
from ..display.wording import spoken
from .screen import packed, padded

_SIZES = ("small", "medium", "large")
_STACK_SHOWN = 3  # pieces from the top
_TRACK_SQUARE = 6  # columns, at least
_SUIT_LETTERS = {suit.symbol: name[0] for name, suit in SUITS.items()}


class Renderer:
    """Draws pieces and markings as signs, and gathers a legend of those that it has used."""

    def __init__(self, has_unicode: bool) -> None:
        self.has_unicode = has_unicode
        self.legend: dict[str, str] = {}

    def piece(self, look: Look) -> Text:
        symbol = self.symbol(look)
        suit = look.suit if self.has_unicode else _SUIT_LETTERS.get(look.suit, "")
        sign = f"{symbol}{look.sign}{suit}" or "o"
        if look.size is not None and look.color and look.sign == look.color.letter:
            self.legend[symbol] = _SIZES[look.size]
            self.legend[look.sign] = look.color.name
        elif sign != look.name and not look.suit:
            self.legend[sign] = look.name
        return Text(sign, piece_style(look))

    def symbol(self, look: Look) -> str:
        """The characters for a piece's shape, which go before its sign."""
        if look.shape is PieceShape.PYRAMID:
            by_size = ("▴", "▲", "◢◣") if self.has_unicode else ("'", "^", "/\\")
            return by_size[1 if look.size is None else look.size]
        if look.sign == look.name:
            return ""
        if look.shape is PieceShape.PAWN:
            return "♟" if self.has_unicode else "@"
        if look.shape is PieceShape.DISC and self.has_unicode:
            return "●"
        return ""

    def marking(self, marking: Marking, heading: bool = False) -> Text:
        sign = marking.sign.upper() if heading else marking.sign
        if marking.color or marking.text == spoken(marking.name):
            self.legend[sign] = marking.text
        elif sign != marking.text:
            self.legend[sign] = f"{marking.text} {'square' if marking.sizes else marking.name}"
        return Text(sign, marking.color.terminal if marking.color else "")

    def square(self, square: SquareView, printed: Sequence[Marking]) -> Text:
        """What stands on a square of a grid, or else what is printed on it."""
        if square.pieces or square.tokens:
            shown = square.pieces[-_STACK_SHOWN:]
            beneath = len(square.pieces) - len(shown)
            if len(shown) > 1:
                self.legend["stacks:"] = "top piece on the right"
            if len(shown) == _STACK_SHOWN:
                self.legend["stacks:"] += ", and 2+ for two more beneath"
            return Text(f"{beneath}+" if beneath else "") + Text().join(map(self.piece, [*shown, *square.tokens]))
        text = Text().join(map(self.marking, printed)) or Text("·" if self.has_unicode else ".")
        text.stylize(next((each.color.terminal for each in square.markings if each.color), ""))
        text.stylize("dim")
        return text


def piece_style(look: Look) -> str:
    if look is FACE_DOWN or not look.color or (look.suit and look.color.name == "black"):
        return "bold"
    return f"bold {look.color.terminal}"


def draw(renderer: Renderer, board: BoardView, width: int) -> list[Text]:
    return _track(renderer, board, width) if board.geometry.is_track else _grid(renderer, board)


def _grid(renderer: Renderer, board: BoardView) -> list[Text]:
    geometry, headings = board.geometry, _headings(board)
    headed = {marking.name for heading in headings for marking in heading}
    squares = {}
    for index, square in board.squares.items():
        squares[index] = renderer.square(square, [marking for marking in square.markings if marking.name not in headed])
        if square.arrow is not None:
            squares[index] += f">{geometry.shape.name(square.arrow)}"
    width = max(_least_width(board), *(text.cell_len for text in squares.values())) + 1
    slant = 0
    if geometry.is_hex:
        width += width % 2
        slant = width // 2
    margin = len(str(geometry.shape.height))

    def line(label: str, row: int, texts: Iterable[Text]) -> Text:
        start = Text(f"{' ' * (row * slant)}{label:>{margin}} ", "dim")
        return Text().join([start, *(padded(text, width) for text in texts)])

    lines = []
    if headed:
        titles = (Text().join(renderer.marking(marking, heading=True) for marking in each) for each in headings)
        lines.append(line("", geometry.shape.height, titles))
    for row in reversed(range(geometry.shape.height)):
        indices = range(row * geometry.shape.width, (row + 1) * geometry.shape.width)
        lines.append(line(str(row + 1), row, (squares.get(index, Text()) for index in indices)))
    footer = line("", 0, (Text(letters(column + 1), "dim") for column in range(geometry.shape.width)))
    return [*lines, footer[slant:]]  # on a hex board each letter lies where its slanting column leads


def _least_width(board: BoardView) -> int:
    """Room for any pyramid that may come, so that the board keeps its size as it fills."""
    holds = board.component.holds
    return 3 if isinstance(holds, Piece) and holds.sort.shape == "pyramid" else 2


def _headings(board: BoardView) -> list[list[Marking]]:
    """For each column, the colors that hold all along it and tell it from other columns."""
    columns = [
        [set(board.squares[index].markings) for index in column] or [set()]
        for column in board.geometry.topology.columns
    ]
    along = [sorted(set.intersection(*column), key=lambda marking: marking.name) for column in columns]

    def heads(name: str) -> bool:
        colors = {next((each.color for each in markings if each.name == name), None) for markings in along}
        return len(colors) > 1 and None not in colors

    return [[marking for marking in markings if heads(marking.name)] for markings in along]


def _track(renderer: Renderer, board: BoardView, room: int) -> list[Text]:
    geometry = board.geometry
    faces = {index: _face(renderer, board, square) for index, square in board.squares.items()}
    width = max(_TRACK_SQUARE, *(face.cell_len for face in faces.values())) + 1
    across = max(1, min(geometry.row_length, geometry.shape.size, (room - 4) // width))
    first, indices = geometry.winding_rows(across)
    start = None if first is None else board.squares[first]
    rows = [[None if at is None else board.squares[at] for at in row] for row in indices]

    def line(ends: _Ends, texts: Iterable[Text]) -> Text:
        middle = (padded(text, width) for text in texts)
        return Text().join([Text(ends.left.ljust(2), "dim"), *middle, Text(ends.right, "dim")])

    lines = []
    for number, row in reversed(list(enumerate(rows))):
        bends, bars = _sides(renderer, number, len(rows))
        lines.append(line(bends, (faces[square.index] if square else Text() for square in row)))
        standing = [packed(_standing(renderer, square), width - 1, "") for square in row]
        for depth in range(max(map(len, standing))):
            lines.append(line(bars, (each[depth] if depth < len(each) else Text() for each in standing)))
    if waiting := _standing(renderer, start):
        lines += packed([Text("  start:", "dim"), *waiting], room, " ")
    return lines


@frozen
class _Ends:
    """The characters at each end of a line of a track, which show where it turns."""

    left: str = ""
    right: str = ""


def _sides(renderer: Renderer, row: int, rows: int) -> tuple[_Ends, _Ends]:
    """The bends at a row's ends, and the bars that carry them past the line of pawns below it."""
    bar, from_left, from_right, up_left, up_right = "│╭╮╰╯" if renderer.has_unicode else "|/\\\\/"
    if row == rows - 1:  # the track goes no higher
        up_left = up_right = ""
    if row == 0:
        return _Ends(right=up_right), _Ends()
    if row % 2:
        return _Ends(up_left, from_right), _Ends(right=bar)
    return _Ends(from_left, up_right), _Ends(left=bar)


def _face(renderer: Renderer, board: BoardView, square: SquareView) -> Text:
    """A square of a track. Brackets show that the pawns in the next line are on it, and not on the square below."""
    if square.pieces or square.tokens:
        face = Text.assemble((f"[{square.name}]", "bold"))
    else:
        face = Text.assemble((square.name, "dim" if square.arrow is None and not square.markings else ""))
    if square.arrow is not None:
        up, down = "↑↓" if renderer.has_unicode else "^v"
        sign, color = (up, "green") if square.arrow > square.index else (down, "red")
        face.append(sign + board.geometry.shape.name(square.arrow), color)
    for marking in square.markings:
        face += Text(":" if marking.sign[:1].isdecimal() else "") + renderer.marking(marking)
    return face


def _standing(renderer: Renderer, square: SquareView | None) -> list[Text]:
    return [renderer.piece(look) for look in (*square.pieces, *square.tokens)] if square else []
