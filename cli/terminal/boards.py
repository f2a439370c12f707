"""Draws pieces and boards in characters."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from attrs import evolve, frozen

from gdl.model.topology import letters
from gdl.model.types import Piece

from ..display.looks import FACE_DOWN, SUITS, Look, Marking, PieceShape
from ..display.scene import BoardView, SquareView
from ..display.wording import spoken
from ..table.changes import Mark, SquareKey
from .text import Text, packed, padded, widest

_SIZES = ("small", "medium", "large")
_STACK_SHOWN = 3  # pieces from the top
_TRACK_SQUARE = 6  # columns, at least
_SUIT_LETTERS = {suit.symbol: name[0] for name, suit in SUITS.items()}
_MARKS = {
    Mark.ARRIVED: ("+", "just came", "underline"),
    Mark.LEFT: ("-", "just left", ""),
    Mark.WON: ("!", "won", "reverse"),
}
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

    def marked(self, board: BoardView, index: int, face: Text) -> Text:
        """A mark is a style, and also a sign in the gap after the square, so that it needs no color."""
        key = board.component, board.copy, index
        if key in self.lit:
            return Text(face.plain + _LIT, "bold reverse")
        if key not in self.marks:
            return face
        sign, meaning, style = _MARKS[self.marks[key]]
        self.legend[sign] = meaning
        return face.styled(style) + Text(sign, "bold")

    def focus(self, board: BoardView) -> list[int]:
        """The squares to keep in view if the board must be cut down, the most wanted first."""
        marked = sorted(self.marks, key=lambda key: self.marks[key] is Mark.LEFT)
        keys = [key for key in (*self.lit, *marked) if key[:2] == (board.component, board.copy)]
        occupied = (index for index, square in board.squares.items() if square.pieces or square.tokens)
        return [index for *_, index in keys] or list(occupied)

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
        return text.styled(next((each.color.terminal for each in square.markings if each.color), "")).styled("dim")


def piece_style(look: Look) -> str:
    if look is FACE_DOWN or not look.color or (look.suit and look.color.name == "black"):
        return "bold"
    return f"bold {look.color.terminal}"


def draw(renderer: Renderer, board: BoardView, width: int, height: int | None = None) -> list[Text]:
    """With a height, it is drawn tightly, and if it is still too large, only the part around the renderer's focus."""
    if not board.geometry.is_track:
        return _grid(renderer, board, width, height)
    return _track(renderer, board, width) if height is None else _tight_track(renderer, board, width, height)


def most_lines(board: BoardView) -> int:
    """About how many it can come to, if it is not drawn tightly. A track has a line for what stands on each row."""
    geometry = board.geometry
    return 2 * len(geometry.winding_rows(geometry.row_length)[1]) if geometry.is_track else geometry.shape.height


def _window(size: int, room: int, wanted: Sequence[int]) -> range:
    """A run of places that has the first of those wanted, and as many more of them as it can."""
    room = max(1, min(room, size))
    low = high = wanted[0] if wanted else 0
    for place in wanted:
        if max(high, place) - min(low, place) < room:
            low, high = min(low, place), max(high, place)
    start = max(0, min(size - room, (low + high + 1 - room) // 2))
    return range(start, start + room)


def _grid(renderer: Renderer, board: BoardView, room: int, height: int | None) -> list[Text]:
    geometry, headings = board.geometry, _headings(board)
    headed = {marking.name for heading in headings for marking in heading}
    squares, blank = {}, renderer.square(SquareView(0, "", [], [], [], None), [])
    for index, square in board.squares.items():
        if not (square.pieces or square.tokens or square.markings) and square.arrow is None:
            squares[index] = blank  # as most of a large board is
            continue
        squares[index] = renderer.square(square, [marking for marking in square.markings if marking.name not in headed])
        if square.arrow is not None:
            squares[index] += f">{geometry.shape.name(square.arrow)}"
    width = max(_least_width(board), widest(squares.values())) + 1
    slant = 0
    if geometry.is_hex:
        width += width % 2
        slant = width // 2
    margin = len(str(geometry.shape.height))
    rows, columns = range(geometry.shape.height), range(geometry.shape.width)
    if height is not None:
        focus = [divmod(index, len(columns)) for index in renderer.focus(board)]
        most_rows = min(height - (2 if headed else 1), room // (2 * slant) if slant else height)
        rows = _window(len(rows), most_rows, [row for row, _ in focus])
        most_columns = (room - margin - 1 - slant * len(rows)) // width
        columns = _window(len(columns), most_columns, [column for _, column in focus])

    def line(label: str, row: int, texts: Iterable[Text]) -> Text:
        start = Text(f"{' ' * (row * slant)}{label:>{margin}} ", "dim")
        return Text().join([start, *(padded(text, width) for text in texts)])

    lines = []
    if headed:
        titles = (Text().join(renderer.marking(each, heading=True) for each in headings[column]) for column in columns)
        lines.append(line("", len(rows), titles))
    for row in reversed(rows):
        indices = (row * geometry.shape.width + column for column in columns)
        faces = (renderer.marked(board, index, squares.get(index, Text())) for index in indices)
        lines.append(line(str(row + 1), row - rows.start, faces))
    footer = line("", 0, (Text(letters(column + 1), "dim") for column in columns))
    return [*lines, footer.cut(slant)]  # on a hex board each letter lies where its slanting column leads


def _least_width(board: BoardView) -> int:
    """Room for any pyramid that may come, so that the board keeps its size as it fills."""
    holds = board.component.holds
    return 3 if isinstance(holds, Piece) and holds.sort.shape == "pyramid" else 2


def _headings(board: BoardView) -> list[list[Marking]]:
    """For each column, the colors that hold all along it and tell it from other columns."""
    if not any(square.markings for square in board.squares.values()):
        return []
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

    faces = {index: renderer.marked(board, index, face) for index, face in faces.items()}
    lines = []
    for number, row in reversed(list(enumerate(rows))):
        bends, bars = _sides(renderer, number, len(rows))
        lines.append(_line(bends, (faces[square.index] if square else Text() for square in row), width))
        standing = [packed(_standing(renderer, square), width - 1, "") for square in row]
        for depth in range(max(map(len, standing))):
            lines.append(_line(bars, (each[depth] if depth < len(each) else Text() for each in standing), width))
    if waiting := _standing(renderer, start):
        lines += packed([Text("  start:", "dim"), *waiting], room, " ")
    return lines


def _tight_track(renderer: Renderer, board: BoardView, room: int, height: int) -> list[Text]:
    """One line to a row. What stands on a square takes the place of what is printed after its number."""
    geometry = board.geometry
    faces = {index: _face(renderer, board, evolve(each, pieces=[], tokens=[])) for index, each in board.squares.items()}
    width = max(_TRACK_SQUARE - 1, widest(faces.values())) + 1
    across = max(1, min(geometry.row_length, geometry.shape.size, (room - 3) // width))
    first, rows = geometry.winding_rows(across)
    for index, square in board.squares.items():
        if square.pieces or square.tokens:
            faces[index] = _crowded(renderer, square, width - 1)
    row_of = {index: number for number, row in enumerate(rows) for index in row}
    lines = []
    for number in reversed(_window(len(rows), height, [row_of.get(index, 0) for index in renderer.focus(board)])):
        texts = (Text() if index is None else renderer.marked(board, index, faces[index]) for index in rows[number])
        lines.append(_line(_sides(renderer, number, len(rows))[0], texts, width))
    if first is not None and len(rows) < height and (waiting := _standing(renderer, board.squares[first])):
        lines.append(Text(" ").join([Text("  start:", "dim"), *waiting]).clipped(room))
    return lines


def _crowded(renderer: Renderer, square: SquareView, width: int) -> Text:
    """A square's number and what stands there, or else their bare signs, or else how many they are."""
    looks = [*square.pieces, *square.tokens]
    name, pieces = Text(square.name), _standing(renderer, square)
    signs = Text().join(Text(look.sign or "o", piece_style(look)) for look in looks)
    count = Text(f"{renderer.symbol(looks[0]) or ':'}x{len(looks)}", "bold")
    for face in (Text().join([name, *pieces]), Text.assemble(name, renderer.symbol(looks[0]) or ":", signs)):
        if face.cell_len <= width:
            return face
    return name + count if name.cell_len + count.cell_len <= width else count


def _line(ends: _Ends, texts: Iterable[Text], width: int) -> Text:
    middle = (padded(text, width) for text in texts)
    return Text().join([Text(ends.left.ljust(2), "dim"), *middle, Text(ends.right, "dim")])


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
        face += Text(sign + board.geometry.shape.name(square.arrow), color)
    for marking in square.markings:
        face += Text(":" if marking.sign[:1].isdecimal() else "") + renderer.marking(marking)
    return face


def _standing(renderer: Renderer, square: SquareView | None) -> list[Text]:
    return [renderer.piece(look) for look in (*square.pieces, *square.tokens)] if square else []
