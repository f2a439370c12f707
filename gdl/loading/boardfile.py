"""Finds boards in a sheet: grids that are laid out as they look, and lists with a row for each square."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence

from ..diagnostics import error
from ..model.topology import Shape
from .sheets import Cell, Row, heading

CellTest = Callable[[Cell], bool]
# Plain numbers are tried first, so that a title such as `1.0` above them is no row's number.
_ROW_NUMBERS = re.compile(r"(\d+)"), re.compile(r"(?i)(?:row )?(\d+)(?:[.,]0*)?")


def grids(rows: list[Row], shape: Shape, is_value: CellTest, has_blanks: bool) -> list[dict[int, Cell]]:
    """Returns the cell of each square, for each board in a sheet. Titles, headings and row numbers are passed over."""
    left = min(row.filled[0] for row in rows if row.filled)
    if lines := _numbered_rows(rows, left, shape, is_value):
        left += 1
    else:
        lines = _plain_rows(rows, shape, is_value, has_blanks)
        filled = [column for row in lines for column in row.filled]
        left = max(0, min(min(filled), max(filled) + 1 - shape.width))
    boards: list[dict[int, Cell]] = [{} for _ in range(0, len(lines), shape.height)]
    for index, row in enumerate(lines):
        if beyond := [column for column in row.filled if column >= left + shape.width]:
            message = f"this row has more cells than the board's {shape.width} columns"
            raise error(message, row.cell(beyond[0]).span, "Put notes in a row of their own, above the board.")
        board, from_top = divmod(index, shape.height)
        first = (shape.height - 1 - from_top) * shape.width
        boards[board].update((first + column, row.cell(left + column)) for column in range(shape.width))
    return boards


def _has_values(row: Row, is_value: CellTest) -> bool:
    return any(is_value(row.cells[column]) for column in row.filled)


def _numbered_rows(rows: list[Row], left: int, shape: Shape, is_value: CellTest) -> list[Row]:
    """Returns the boards' rows if the column `left` numbers them down to 1, and otherwise an empty list."""
    for form in _ROW_NUMBERS:
        numbers = [(row, found[1]) for row in rows if (found := form.fullmatch(row.cell(left).text))]
        expected = [str(number) for number in range(shape.height, 0, -1)] * (len(numbers) // shape.height)
        if numbers and [number for _, number in numbers] == expected:
            break
    else:
        return []
    numbered = [row for row, _ in numbers]
    measured = rows if form is _ROW_NUMBERS[0] else numbered
    is_wider = any(row.filled[-1] >= left + shape.width for row in measured if row.filled)
    if not is_wider and all(is_value(row.cell(left)) for row in numbered):
        return []  # they are the board's own first column
    for row in rows:
        if not form.fullmatch(row.cell(left).text) and _has_values(row, is_value):
            raise error("this row has values, but no number as the others have", row.span)
    return numbered


def _plain_rows(rows: list[Row], shape: Shape, is_value: CellTest, has_blanks: bool) -> list[Row]:
    """Returns the boards' rows from a sheet with no row numbers.

    A blank row separates two boards, and can be a row of blank squares only in a lone board at the very top.
    """
    groups = itertools.groupby(rows, lambda row: _has_values(row, is_value))
    runs = [list(run) for has_values, run in groups if has_values]
    lines = [row for run in runs for row in run]
    uneven = [run for run in runs if len(run) % shape.height]
    if lines and (not uneven or len(lines) == shape.height):
        return lines
    used = rows[: max(index for index, row in enumerate(rows) if row.filled) + 1]
    if not lines or len(used) == shape.height or (has_blanks and len(used) < shape.height):
        return used + [Row((), used[-1].span)] * (-len(used) % shape.height)
    hint = "Lay each board out as it looks, top row first."
    if has_blanks:
        hint += f" If some rows are blank, number all the rows in the first column, from {shape.height} down to 1."
    count = len(uneven[0])
    message = f"{count} {'row has' if count == 1 else 'rows have'} values here, but the board has {shape.height} rows"
    raise error(message, uneven[0][0].span, hint)


def pairs(
    rows: list[Row], headings: tuple[Sequence[str], Sequence[str]], is_entry: CellTest
) -> list[list[tuple[Cell, Cell]]]:
    """Returns two cells of each row: those under the `headings`, or else the first two.

    A repeated header starts a new list.

    The header is the last row above the first that has a cell which `is_entry`.
    """
    rows = [row for row in rows if row.filled]
    above = list(itertools.takewhile(lambda row: not _has_values(row, is_entry), rows))
    header = next((row for row in reversed(above) if len(row.filled) > 1), None)
    if len(above) == len(rows):
        raise error("no row of this file names a square", rows[0].span, _sample(headings))
    body = rows[len(above) :]
    left = min(row.filled[0] for row in body)
    first, second = _columns(header, headings) if header else (left, left + 1)
    repeats = [bool(header and _texts(row) == _texts(header)) for row in body]
    lists: list[list[tuple[Cell, Cell]]] = [[]]
    for row, is_header, is_above_header in zip(body, repeats, [*repeats[1:], False], strict=True):
        is_title = is_above_header and not _has_values(row, is_entry)
        if is_header:
            lists.append([])
        elif not header and row.filled[-1] > second:
            raise error("this row has more than two cells", row.cell(row.filled[-1]).span, _sample(headings))
        elif not is_title and {first, second}.intersection(row.filled):
            lists[-1].append((row.cell(first), row.cell(second)))
    return [each for each in lists if each] or [[]]


def _texts(row: Row) -> dict[int, str]:
    return {column: heading(row.cells[column].text) for column in row.filled}


def _columns(header: Row, headings: tuple[Sequence[str], Sequence[str]]) -> tuple[int, int]:
    texts = _texts(header)
    first, second = (
        next((at for name in names for at in texts if texts[at] == heading(name)), None) for names in headings
    )
    if second is None and len(texts) > 2:
        message = f"no column is headed `{headings[1][0]}`"
        raise error(message, header.span, f"Head the two columns to read `{headings[0][0]}` and `{headings[1][0]}`.")
    if first is None:
        first = next(at for at in texts if at != second)
    if second is None:
        second = next(at for at in texts if at != first)
    return first, second


def _sample(headings: tuple[Sequence[str], Sequence[str]]) -> str:
    return f"Give two cells in each row, or put a header above them: {headings[0][0]},{headings[1][0]}."
