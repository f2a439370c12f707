"""Reads a card file, as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence

from attrs import frozen

from .. import limits
from ..diagnostics import Note, error, listed, suggest
from ..source import Source, Span

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEADER_WITHIN = 50  # rows; a title and notes may stand above the header


@frozen
class Row:
    cells: tuple[str, ...]
    span: Span


def read_cards(source: Source, columns: Sequence[str], wanted_by: Span) -> list[Row]:
    """The cells under the given column headings, a row for each card."""
    wanted = [_heading(column) for column in columns]
    separator, header = _find_header(source, wanted, wanted_by)
    headings = [_heading(cell) for cell in header.cells]
    for column in wanted:
        if headings.count(column) > 1:
            raise error(f"two columns are headed `{column}`", header.span, "Rename or delete one of them.")
    cards = []
    for row in _rows(source, separator, strict=True):
        cells = tuple(row.cells[at] if at < len(row.cells) else "" for at in map(headings.index, wanted))
        if row.span.start <= header.span.start or not any(cells) or list(map(_heading, cells)) == wanted:
            continue
        if any(row.cells[len(headings) :]):
            hint = f"Put quotes around text that has {_SEPARATORS[separator]} in it."
            raise error(f"this row has {len(row.cells)} cells, but the header has {len(headings)}", row.span, hint)
        if "" in cells:
            hint = "Fill it in, or delete the row."
            raise error(f"this card has nothing under `{columns[cells.index('')]}`", row.span, hint)
        cards.append(Row(cells, row.span))
        if len(cards) > limits.PIECES:
            raise error(f"this file has more than the limit of {limits.PIECES:,} cards", row.span)
    if not cards:
        raise error("there are no cards under this header", header.span)
    return cards


def _find_header(source: Source, wanted: list[str], wanted_by: Span) -> tuple[str, Row]:
    tops = {mark: list(itertools.islice(_rows(source, mark, strict=False), _HEADER_WITHIN)) for mark in _SEPARATORS}
    found = [(mark, row) for mark in tops for row in tops[mark] if set(wanted) <= set(map(_heading, row.cells))]
    if not found:
        seen = {_heading(cell) for rows in tops.values() for row in rows[:5] for cell in row.cells}
        missing = [column for column in wanted if column not in seen] or wanted
        near = suggest(missing[0], seen).replace("Did you mean", "The nearest heading is").replace("?", ".")
        message = f"no row of this file has the heading {listed(f'`{column}`' for column in missing)}"
        hint = f"Put a header above the cards: {','.join(wanted)}. {near}".strip()
        raise error(message, Span(source, 0, 0), hint, Note("the columns are named here", wanted_by))
    separator, header = min(found, key=lambda pair: (pair[1].span.start, -len(pair[1].cells)))
    return separator, header


def _rows(source: Source, separator: str, strict: bool) -> Iterator[Row]:
    text = io.StringIO(source.text)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 0
    try:
        for cells in reader:
            yield Row(tuple(" ".join(cell.split()) for cell in cells), Span(source, start, text.tell()))
            start = text.tell()
    except csv.Error as cause:
        if strict:
            problem = "a cell is too long" if "limit" in str(cause) else "a quote is not closed where its cell ends"
            hint = 'A cell that starts with a quote ends with one, and a quote inside it is doubled: "".'
            raise error(f"in this row, {problem}", Span(source, start, text.tell()), hint) from None


def _heading(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())
