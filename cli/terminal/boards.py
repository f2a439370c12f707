"""Draws pieces and boards in characters."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rich.text import Text

from gdl.geometry import letters

from ..looks import Look, Marking
from ..scene import Board, Cell
from .screen import padded

_PYRAMIDS = {True: ("▴", "▲", "◢◣"), False: ("^", "A", "/\\")}
_SHAPES = {"disc": "●", "pawn": "♟"}
_STACK_SHOWN = 3  # pieces from the top


class Pen:
    """Draws, and gathers a key to the signs that it has used."""

    def __init__(self, fancy: bool) -> None:
        self.fancy = fancy
        self.key: dict[str, str] = {}

    def piece(self, look: Look) -> Text:
        figure = _SHAPES.get(look.shape, "") * (self.fancy and look.sign != look.name)
        if look.shape == "pyramid":
            figure = _PYRAMIDS[self.fancy][1 if look.size is None else look.size]
        sign = figure + look.sign + (look.suit if self.fancy else "") or "o"
        if look.size is not None and look.color and look.sign == look.color.letter:
            self.key[figure], self.key[look.sign] = ("small", "medium", "large")[look.size], look.color.name
        elif sign != look.name:
            self.key[sign] = look.name
        return Text(sign, f"bold {look.color.terminal}" if look.color else "bold")

    def marking(self, marking: Marking, heading: bool = False) -> Text:
        sign = marking.sign.upper() if heading and marking.color else marking.sign
        named = marking.color or marking.text == marking.name.replace("_", " ")
        if not sign.lstrip("-").isdecimal() or sign != marking.text:
            self.key[sign] = marking.text if named else f"{marking.text} {'square' if marking.sizes else marking.name}"
        return Text(sign, marking.color.terminal if marking.color else "")

    def cell(self, cell: Cell, printed: list[Marking]) -> Text:
        if cell.pieces or cell.tokens:
            under = Text("+" * (len(cell.pieces) > _STACK_SHOWN))
            return Text().join([under, *map(self.piece, [*cell.pieces[-_STACK_SHOWN:], *cell.tokens])])
        text = Text().join(map(self.marking, printed)) or Text("·" if self.fancy else ".")
        text.stylize(next((each.color.terminal for each in cell.markings if each.color), ""))
        text.stylize("dim")
        return text


def draw(pen: Pen, board: Board, width: int) -> list[Text]:
    return _track(pen, board, width) if board.geometry.form == "track" else _grid(pen, board)


def _shared(board: Board, lines: Iterable[tuple[int, ...]]) -> set[str]:
    """The markings that are alike all along each line and differ between lines, and so can head them."""
    found = [{frozenset(board.cells[index].markings) for index in line} for line in lines if line]
    common = [frozenset.intersection(*line) for line in found]
    names = set.intersection(*({marking.name for marking in each} for each in common))
    return {
        name
        for name in names
        if len({m for each in common for m in each if m.name == name}) > 1
        and all(m.color for each in common for m in each if m.name == name)
    }


def _grid(pen: Pen, board: Board) -> list[Text]:
    geometry, headed = board.geometry, _shared(board, board.geometry.columns())
    cells = {at: pen.cell(cell, [m for m in cell.markings if m.name not in headed]) for at, cell in board.cells.items()}
    for at, cell in board.cells.items():
        if cell.arrow is not None:
            cells[at] = Text.assemble(cells[at], f">{geometry.name(cell.arrow)}")
    pyramids = any(look.shape == "pyramid" for cell in board.cells.values() for look in cell.pieces)
    sized = pyramids or any(marking.sizes for cell in board.cells.values() for marking in cell.markings)
    width = max(3 if sized else 2, *(text.cell_len for text in cells.values())) + 1
    width += width % 2 if geometry.form == "hex" else 0
    margin = len(str(geometry.height))

    def row_of(label: str, shift: int, text_at: Callable[[int], Text]) -> Text:
        start = " " * (shift * width // 2 if geometry.form == "hex" else 0) + label.rjust(margin) + " "
        return Text().join([Text(start, "dim"), *(padded(text_at(column), width) for column in range(geometry.width))])

    def heading(column: int) -> Text:
        line = geometry.columns()[column]
        return Text().join(
            pen.marking(m, True) for m in (board.cells[line[0]].markings if line else ()) if m.name in headed
        )

    lines = [row_of("", geometry.height, heading)] if headed else []
    for row in reversed(range(geometry.height)):
        texts = [cells.get(row * geometry.width + column, Text()) for column in range(geometry.width)]
        lines.append(row_of(str(row + 1), row, texts.__getitem__))
    return [*lines, row_of("", 0, lambda column: Text(letters(column + 1), "dim"))]


def track_rows(board: Board, across: int) -> tuple[Cell | None, list[list[Cell | None]]]:
    """The start, if it is square 0 and so off the board, and the rows from the bottom, winding to and fro."""
    geometry = board.geometry
    first = int(geometry.first == 0 and geometry.size > 1)
    rows = []
    for number, start in enumerate(range(first, geometry.size, across)):
        row = [board.cells.get(index) for index in range(start, start + across)]
        rows.append(row[::-1] if number % 2 else row)
    return board.cells.get(0) if first else None, rows


def _track(pen: Pen, board: Board, room: int) -> list[Text]:
    geometry = board.geometry
    up, down, bends = ("↑", "↓", "╭╰╮╯") if pen.fancy else ("^", "v", "/\\\\/")

    def face(cell: Cell) -> Text:
        text = Text(cell.name, "dim" if cell.arrow is None and not cell.markings else "")
        if cell.arrow is not None:
            rises = cell.arrow > cell.index
            text.append(f"{up if rises else down}{geometry.name(cell.arrow)}", "green" if rises else "red")
        return Text().join(
            [text, *(Text.assemble(":" * each.sign[:1].isdecimal(), pen.marking(each)) for each in cell.markings)]
        )

    faces = {index: face(cell) for index, cell in board.cells.items()}
    width = max(6, *(text.cell_len for text in faces.values())) + 1
    across = max(1, min(geometry.winding, geometry.size, (room - 4) // width))
    start, rows = track_rows(board, across)
    lines: list[Text] = []
    for number, row in reversed(list(enumerate(rows))):
        onward, back = number + 1 < len(rows), number > 0
        left = bends[1] if number % 2 and onward else bends[0] if back and not number % 2 else " "
        right = bends[3] if onward and not number % 2 else bends[2] if number % 2 else " "
        lines.append(
            Text().join([Text(f"{left} "), *(padded(faces[c.index] if c else Text(), width) for c in row), Text(right)])
        )
        standing = [_standing(pen, cell, width - 1) if cell else [] for cell in row]
        bar = ("│" if pen.fancy else "|") * back
        for at in range(max(map(len, standing))):
            texts = (padded(each[at] if at < len(each) else Text(), width) for each in standing)
            lines.append(Text().join([Text((bar * (not number % 2)).ljust(2)), *texts, Text(bar * (number % 2))]))
    if start and (start.tokens or start.pieces):
        lines.append(Text(" ").join([Text("  start:", "dim"), *map(pen.piece, [*start.pieces, *start.tokens])]))
    return lines


def _standing(pen: Pen, cell: Cell, width: int) -> list[Text]:
    """What stands on a square of a track, in as many lines as it takes."""
    lines: list[Text] = []
    for text in map(pen.piece, [*cell.pieces, *cell.tokens]):
        if not lines or lines[-1].cell_len + text.cell_len > width:
            lines.append(Text())
        lines[-1].append(text)
    return lines
