"""Draws pieces and boards in characters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.text import Text

from gdl.geometry import letters
from gdl.things import Piece

from ..display.looks import FACE_DOWN, SUITS, Look, Marking
from ..display.scene import Board, Cell
from .screen import packed, padded

_SIZES = ("small", "medium", "large")
_STACK_SHOWN = 3  # pieces from the top
_TRACK_SQUARE = 6  # columns, at least
_SUIT_LETTERS = {symbol: name[0] for name, (symbol, _) in SUITS.items()}


class Pen:
    """Draws, and gathers a key to the signs that it has used. A pen that is not `fancy` keeps to ASCII."""

    def __init__(self, fancy: bool) -> None:
        self.fancy = fancy
        self.key: dict[str, str] = {}

    def piece(self, look: Look) -> Text:
        figure = self.figure(look)
        sign = figure + look.sign + (look.suit if self.fancy else _SUIT_LETTERS.get(look.suit, "")) or "o"
        if look.size is not None and look.color and look.sign == look.color.letter:
            self.key[figure], self.key[look.sign] = _SIZES[look.size], look.color.name
        elif sign != look.name and not look.suit:
            self.key[sign] = look.name
        return Text(sign, ink(look))

    def figure(self, look: Look) -> str:
        """The shape, which goes before the sign."""
        if look.shape == "pyramid":
            return (("▴", "▲", "◢◣") if self.fancy else ("'", "^", "/\\"))[1 if look.size is None else look.size]
        if look.sign == look.name:
            return ""
        return ({"disc": "●", "pawn": "♟"} if self.fancy else {"pawn": "@"}).get(look.shape, "")

    def marking(self, marking: Marking, heading: bool = False) -> Text:
        sign = marking.sign.upper() if heading else marking.sign
        if marking.color or marking.text == marking.name.replace("_", " "):
            self.key[sign] = marking.text
        elif sign != marking.text:
            self.key[sign] = f"{marking.text} {'square' if marking.sizes else marking.name}"
        return Text(sign, marking.color.terminal if marking.color else "")

    def cell(self, cell: Cell, printed: Sequence[Marking]) -> Text:
        """What stands on a square of a grid, or else what is printed on it."""
        if cell.pieces or cell.tokens:
            shown = cell.pieces[-_STACK_SHOWN:]
            beneath = len(cell.pieces) - len(shown)
            if len(shown) > 1:
                self.key["stacks:"] = "top piece on the right" + ", and 2+ for two more beneath" * (
                    len(shown) == _STACK_SHOWN
                )
            return Text(f"{beneath}+" if beneath else "") + Text().join(map(self.piece, [*shown, *cell.tokens]))
        text = Text().join(map(self.marking, printed)) or Text("·" if self.fancy else ".")
        text.stylize(next((each.color.terminal for each in cell.markings if each.color), ""))
        text.stylize("dim")
        return text


def ink(look: Look) -> str:
    if look is FACE_DOWN or not look.color or (look.suit and look.color.name == "black"):
        return "bold"
    return f"bold {look.color.terminal}"


def draw(pen: Pen, board: Board, width: int) -> list[Text]:
    return _track(pen, board, width) if board.geometry.form == "track" else _grid(pen, board)


def _grid(pen: Pen, board: Board) -> list[Text]:
    geometry, headings = board.geometry, _headings(board)
    headed = {marking.name for heading in headings for marking in heading}
    cells = {}
    for index, cell in board.cells.items():
        cells[index] = pen.cell(cell, [marking for marking in cell.markings if marking.name not in headed])
        if cell.arrow is not None:
            cells[index] += f">{geometry.name(cell.arrow)}"
    width = max(_least_width(board), *(text.cell_len for text in cells.values())) + 1
    if geometry.form == "hex":
        width += width % 2
    slant = width // 2 if geometry.form == "hex" else 0
    margin = len(str(geometry.height))

    def line(label: str, row: int, texts: Iterable[Text]) -> Text:
        start = Text(f"{' ' * (row * slant)}{label:>{margin}} ", "dim")
        return Text().join([start, *(padded(text, width) for text in texts)])

    lines = []
    if headed:
        titles = (Text().join(pen.marking(marking, heading=True) for marking in each) for each in headings)
        lines.append(line("", geometry.height, titles))
    for row in reversed(range(geometry.height)):
        squares = range(row * geometry.width, (row + 1) * geometry.width)
        lines.append(line(str(row + 1), row, (cells.get(index, Text()) for index in squares)))
    footer = line("", 0, (Text(letters(column + 1), "dim") for column in range(geometry.width)))
    return [*lines, footer[slant:]]  # on a hex board each letter lies where its slanting column leads


def _least_width(board: Board) -> int:
    """Room for any pyramid that may come, so that the board keeps its size as it fills."""
    holds = board.store.holds
    return 3 if isinstance(holds, Piece) and holds.sort.shape == "pyramid" else 2


def _headings(board: Board) -> list[list[Marking]]:
    """For each column, the colors that hold all along it and tell it from other columns."""
    columns = [[set(board.cells[index].markings) for index in column] or [set()] for column in board.geometry.columns()]
    along = [sorted(set.intersection(*column), key=lambda marking: marking.name) for column in columns]

    def heads(name: str) -> bool:
        colors = {next((each.color for each in markings if each.name == name), None) for markings in along}
        return len(colors) > 1 and None not in colors

    return [[marking for marking in markings if heads(marking.name)] for markings in along]


def _track(pen: Pen, board: Board, room: int) -> list[Text]:
    geometry = board.geometry
    faces = {index: _face(pen, board, cell) for index, cell in board.cells.items()}
    width = max(_TRACK_SQUARE, *(face.cell_len for face in faces.values())) + 1
    across = max(1, min(geometry.winding, geometry.size, (room - 4) // width))
    first, indices = geometry.winding_rows(across)
    start, rows = (
        None if first is None else board.cells[first],
        [[None if at is None else board.cells[at] for at in row] for row in indices],
    )

    def line(left: str, texts: Iterable[Text], right: str) -> Text:
        return Text().join([Text(left.ljust(2), "dim"), *(padded(text, width) for text in texts), Text(right, "dim")])

    lines = []
    for number, row in reversed(list(enumerate(rows))):
        bends, bars = _sides(pen, number, len(rows))
        lines.append(line(bends[0], (faces[cell.index] if cell else Text() for cell in row), bends[1]))
        standing = [packed(_standing(pen, cell), width - 1, "") for cell in row]
        for depth in range(max(map(len, standing))):
            lines.append(line(bars[0], (each[depth] if depth < len(each) else Text() for each in standing), bars[1]))
    if waiting := _standing(pen, start):
        lines += packed([Text("  start:", "dim"), *waiting], room, " ")
    return lines


def _sides(pen: Pen, row: int, rows: int) -> tuple[tuple[str, str], tuple[str, str]]:
    """The bends at a row's left and right ends, and the bars that carry them past the line of pawns below it."""
    bar, from_left, from_right, up_left, up_right = "│╭╮╰╯" if pen.fancy else "|/\\\\/"
    first, last = row == 0, row == rows - 1
    if row % 2:
        return ("" if last else up_left, from_right), ("", bar)
    return ("" if first else from_left, "" if last else up_right), ("" if first else bar, "")


def _face(pen: Pen, board: Board, cell: Cell) -> Text:
    """A square of a track. Brackets show that the pawns in the next line are on it, and not on the square below."""
    if cell.pieces or cell.tokens:
        face = Text.assemble((f"[{cell.name}]", "bold"))
    else:
        face = Text.assemble((cell.name, "dim" if cell.arrow is None and not cell.markings else ""))
    if cell.arrow is not None:
        up, down = "↑↓" if pen.fancy else "^v"
        sign, color = (up, "green") if cell.arrow > cell.index else (down, "red")
        face.append(sign + board.geometry.name(cell.arrow), color)
    for marking in cell.markings:
        face += Text(":" if marking.sign[:1].isdecimal() else "") + pen.marking(marking)
    return face


def _standing(pen: Pen, cell: Cell | None) -> list[Text]:
    return [pen.piece(look) for look in (*cell.pieces, *cell.tokens)] if cell else []
