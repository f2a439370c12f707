"""Finds the cards in a card file: its header, the wanted columns, and the rows under them."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from .. import limits
from ..diagnostics import Diagnostic, Note, RulesError, error, listed, suggest, warning
from ..source import Source, Span
from . import tables
from .tables import Cell, Content, Row

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_NO_SEPARATOR = "\x00"  # which no text file has
_THOUSANDS = {",": ",", ";": "."}  # spreadsheets separate by semicolons where the comma is for decimals
_HEADER_WITHIN = 50  # rows; a title and notes may stand above the header
_TOTAL = re.compile(r"((grand |sub)?totals?( cards)?|sum|summe|gesamt|totale|totaal|итого|合計) ?:?")
_COPIES = re.compile(
    r"(card_|deck_)?(qty|quantity|count)|((number|no|num|#)_(of_)?)?copies|(number|no|num|#)_(of_cards|in_deck)"
    r"|amount|how_many|anzahl|menge|quantité|exemplaires|cantidad|copias|quantità|quantidade|aantal|количество|枚数"
)


@frozen
class Cards:
    rows: list[Row]  # each with a cell, which may be blank, for each wanted column
    thousands: str | None  # the mark between thousands, where the file's form tells it
    warnings: list[Diagnostic]


@frozen
class _Table:
    header: Row
    body: Iterable[Row]
    separator: str = ""
    warnings: tuple[Diagnostic, ...] = ()


def read_cards(source: Source, columns: Sequence[str], wanted_by: Span) -> Cards:
    """The cells under the given column headings, a row for each card."""
    wanted = list(map(_heading, columns))
    find = _table_in_workbook if tables.is_workbook(source.name) else _table_in_text
    table = find(source, wanted, wanted_by)
    positions = _positions(table.header, wanted)
    rows = []
    for row in table.body:
        cells = [row.cell(at) for at in positions]
        is_blank = not any(cell.text or cell.content.fault for cell in cells)
        if is_blank or [_heading(cell.text) for cell in cells] == wanted:
            continue
        if table.separator and _is_too_long(row, table.header):
            hint = f"Put quotes around text that has {_SEPARATORS[table.separator]} in it."
            message = f"this row has {len(row.cells)} cells, but the header has {len(table.header.cells)}"
            raise error(message, row.span, hint)
        rows.append(row)
        if len(rows) > limits.PIECES:
            raise error(f"this file has more than the limit of {limits.PIECES:,} cards", row.span)
    if not rows:
        raise error("there are no cards under this header", table.header.span)
    warnings = [*table.warnings, *_unread_copies(table.header, rows, positions), *_row_of_totals(rows)]
    cards = [evolve(row, cells=tuple(map(row.cell, positions))) for row in rows]
    return Cards(cards, _THOUSANDS.get(table.separator) if len(table.header.cells) > 1 else None, warnings)


def _heading(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def _headings(row: Row) -> list[str]:
    return [_heading(cell.text) for cell in row.cells]


def _positions(header: Row, wanted: list[str]) -> list[int]:
    headings = _headings(header)
    for column in wanted:
        if headings.count(column) > 1:
            raise error(f"two columns are headed `{column}`", header.span, "Rename or delete one of them.")
    return list(map(headings.index, wanted))


def _is_too_long(row: Row, header: Row) -> bool:
    return any(cell.text for cell in row.cells[len(header.cells) :])


def _unread_copies(header: Row, rows: list[Row], positions: list[int]) -> Iterator[Diagnostic]:
    """Warns of a column that seems to say how many there are of each card."""
    for at, cell in enumerate(header.cells):
        if at in positions or not _COPIES.fullmatch(_heading(re.sub(r"[.:?]", "", cell.text))):
            continue
        counts = (re.fullmatch(r"[x×]? ?(\d{1,6})(?:[.,]0+)? ?[x×]?", row.cell(at).text) for row in rows)
        if any(count and int(count[1]) != 1 for count in counts):
            message = f"the column `{cell.text}` is not read, so each row is one card: {len(rows):,} in all"
            hint = "If it gives the copies, repeat each row, or make it a part and `add` that many in `setup`."
            yield warning(message, cell.span, f"{hint} If not, rename it.")
            return


def _row_of_totals(rows: list[Row]) -> Iterator[Diagnostic]:
    """Warns of a last row that is labelled as a total. It may be a card all the same."""
    for cell in rows[-1].cells:
        if _TOTAL.fullmatch(cell.text.casefold()):
            hint = "If it only adds up the others, delete it, or move it to columns that are not read."
            yield warning(f"the last row, `{cell.text}`, is read as a card", cell.span, hint)
            return


def _header_among(rows: Iterable[Row], wanted: list[str]) -> Row | None:
    return next((row for row in itertools.islice(rows, _HEADER_WITHIN) if set(wanted) <= set(_headings(row))), None)


def _no_header(tops: Iterable[Iterable[Row]], wanted: list[str], where: Span, wanted_by: Span) -> RulesError:
    seen = {heading for rows in tops for row in itertools.islice(rows, 5) for heading in _headings(row)}
    missing = [column for column in wanted if column not in seen] or wanted
    near = suggest(missing[0], seen).replace("Did you mean", "The nearest heading is").replace("?", ".")
    message = f"no row of this file has the heading {listed(f'`{column}`' for column in missing)}"
    hint = f"Put a header above the cards: {','.join(wanted)}. {near}".strip()
    return error(message, where, hint, Note("the columns are named here", wanted_by))


# Workbooks


def _table_in_workbook(source: Source, wanted: list[str], wanted_by: Span) -> _Table:
    """In the first sheet that has the headings."""
    sheets = [rows for sheet in tables.sheets_in(source) if (rows := tables.rows_of(sheet, source.name))]
    found = [(header, rows) for rows in sheets if (header := _header_among(rows, wanted))]
    if not found:
        raise _no_header(
            sheets, wanted, sheets[0][0].span if sheets else Span(Source(source.name, ""), 0, 0), wanted_by
        )
    (header, rows), *others = found
    message = f"this sheet has the headings too, but only {header.span.source.name} is read"
    hint = "Put all the cards in one sheet, or hide the sheets that are not in use."
    warnings = tuple(warning(message, other.span, hint) for other, _ in others[:1])
    return _Table(header, _below(header, rows), warnings=warnings)


def _below(header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if row.span.start > header.span.start)


# CSV


def _table_in_text(source: Source, wanted: list[str], wanted_by: Span) -> _Table:
    """By the separator that gives the earliest header, and then the widest."""
    declared = re.match(r'(?i)"?sep=(.)', source.text)
    stated = declared[1] if declared else None
    found = [(mark, row) for mark in _SEPARATORS if (row := _header_among(_rows(source, mark), wanted))]
    if not found:
        raise _no_header((_rows(source, mark) for mark in _SEPARATORS), wanted, Span(source, 0, 0), wanted_by)
    separator, header = min(found, key=lambda pair: (pair[1].span.start, -len(pair[1].cells), pair[0] != stated))
    is_plain_list = len(header.cells) == 1 and separator != stated
    if is_plain_list and any(_is_too_long(row, header) for row in _below(header, _rows(source, separator))):
        return _Table(header, _below(header, _rows(source, _NO_SEPARATOR, strict=True)))
    return _Table(header, _below(header, _rows(source, separator, strict=True)), separator)


def _rows(source: Source, separator: str, strict: bool = False) -> Iterator[Row]:
    """With `strict`, a misplaced quote is an error. Spaces after a closing quote never are."""
    text = io.StringIO(source.text)
    start = 0
    try:
        for cells in csv.reader(text, delimiter=separator, skipinitialspace=True):
            span = Span(source, start, text.tell())
            if strict and '"' in (written := source.text[span.start : span.end]):
                tight = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', written)
                list(csv.reader(io.StringIO(tight), delimiter=separator, skipinitialspace=True, strict=True))
            blank = Cell(Content(), span)
            yield Row(tuple(Cell(Content(cell), span) if cell else blank for cell in cells), span)
            start = span.end
    except csv.Error as cause:
        if strict:
            problem = "a cell is too long" if "limit" in str(cause) else "a quote is not closed where its cell ends"
            hint = 'A cell that starts with a quote ends with one, and a quote inside it is doubled: "".'
            raise error(f"in this row, {problem}", Span(source, start, text.tell()), hint) from None
