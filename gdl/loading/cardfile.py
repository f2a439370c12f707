"""Finds the cards in a card file: its header, the wanted columns, and the rows under them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from attrs import evolve, frozen

from .. import limits
from ..diagnostics import Diagnostic, Note, RulesError, error, listed, nearest, warning
from ..source import Source, Span
from . import sheets, typed_values
from .sheets import NO_SEPARATOR, SEPARATORS, THOUSANDS, TOP_ROWS, Cell, Row, heading, text_rows

_TOTAL = re.compile(r"((grand |sub)?totals?( cards)?|sum|summe|gesamt|totale|totaal|итого|合計) ?:?")
_COPIES = re.compile(
    r"(card_|deck_)?(qty|quantity|count)|((number|no|num|#)_(of_)?)?copies|(number|no|num|#)_(of_cards|in_deck)"
    r"|amount|how_many|anzahl|menge|quantité|exemplaires|cantidad|copias|quantità|quantidade|aantal|количество|枚数"
)


@frozen
class Column:
    """A column that a `piece` declaration reads."""

    name: str  # of the part, or `copies`
    headings: tuple[str, ...]  # the headings that the column may have, the best first
    position: int | None = None  # from 0, if it is not found by its heading
    is_value: Callable[[Cell], bool] | None = None  # tells a card's cell from a heading, unless it holds text

    @property
    def place(self) -> int | str:
        """What two parts have in common if they read the same column."""
        return heading(self.headings[0]) if self.position is None else self.position


@frozen
class Request:
    piece: str
    span: Span  # where the columns are named
    parts: tuple[Column, ...]
    copies: Column | None = None
    is_inherited: bool = False  # the columns were named for another file, so this one may lack that of copies

    @property
    def headed(self) -> list[Column]:
        """The columns whose headings identify the header row."""
        parts = [column for column in self.parts if column.position is None]
        if not self.copies or self.copies.position is not None or (parts and self.is_inherited):
            return parts
        return [*parts, self.copies]

    def advice(self, written: str) -> str:
        """Says where to write something that belongs in the declaration."""
        return f"`{written}`" + (f" in a `replace piece {self.piece}(...)` line" if self.is_inherited else "")


@frozen
class Card:
    parts: tuple[Cell, ...]  # any of which may be blank
    copies: Cell | None
    span: Span
    lone_cell: Cell | None  # the row's one cell that is not blank, if there is only one


@frozen
class Cards:
    cards: list[Card]
    thousands: str | None  # the mark between thousands, where the file's form tells it
    warnings: list[Diagnostic]


@frozen
class _Table:
    header: Row | None
    body: Iterable[Row]
    width: int
    separator: str = ""
    warnings: tuple[Diagnostic, ...] = ()


class _NoHeader(RulesError):
    """No row of the file has all the headings that are wanted."""


def read_cards(source: Source, request: Request) -> Cards:
    try:
        table = _table(source, request)
    except _NoHeader:
        if not (found := _table_in_order(source, request)):
            raise
        table, request = found
    top = table.header.span if table.header else sheets.start_of(source)
    positions = [at for part in request.parts if (at := _position(table.header, part)) is not None]
    copies = _position(table.header, request.copies) if request.copies else None
    read = positions if copies is None else [*positions, copies]
    thousands = THOUSANDS.get(table.separator) if table.width > 1 else None
    rows = _rows_of_cards(table, read)
    if copies is not None and _adds_up(rows, positions, copies, thousands):
        rows.pop()
    if not rows:
        raise error("there are no cards under this header" if table.header else "there are no cards in this file", top)
    width = max(table.width, *(len(row.cells) for row in rows))
    if max(read) >= width:
        message = f"this file has no column {max(read) + 1}: its last is column {width}"
        raise error(message, top, "", Note("the columns are named here", request.span))
    warnings = [*table.warnings, *_row_of_totals(rows)]
    if copies is None and request.copies:
        message = f"this file has no column `{request.copies.headings[0]}`, so each row is one card"
        warnings.append(warning(message, top, "Add that column, with how many there are of each."))
    elif copies is None and table.header:
        warnings += _unread_copies(table.header, rows, positions, request)
    return Cards([_card(row, positions, copies) for row in rows], thousands, warnings)


def _table(source: Source, request: Request) -> _Table:
    if not request.headed:
        return _table_by_position(source, request)
    return _table_in_workbook(source, request) if sheets.is_workbook(source.name) else _table_in_text(source, request)


def _card(row: Row, positions: list[int], copies: int | None) -> Card:
    lone_cell = row.cell(row.filled[0]) if len(row.filled) == 1 else None
    return Card(tuple(map(row.cell, positions)), None if copies is None else row.cell(copies), row.span, lone_cell)


def _rows_of_cards(table: _Table, read: list[int]) -> list[Row]:
    """Returns the table's rows, without those that are blank or repeat the header."""
    header = [heading(table.header.cell(at).text) for at in read] if table.header else None
    rows = []
    for row in table.body:
        cells = [row.cell(at) for at in read]
        if all(cell.is_blank for cell in cells) or [heading(cell.text) for cell in cells] == header:
            continue
        if table.separator and _is_too_long(row, table.width):
            hint = f"Put quotes around text that has {SEPARATORS[table.separator]} in it."
            others = "the header has" if table.header else "most have"
            raise error(f"this row has {len(row.cells)} cells, but {others} {table.width}", row.span, hint)
        rows.append(row)
        if len(rows) > limits.PIECES:
            raise error(f"this file has more than the limit of {limits.PIECES:,} cards", row.span)
    return rows


def _headings(row: Row) -> list[str]:
    return [heading(cell.text) for cell in row.cells]


def _position(header: Row | None, column: Column) -> int | None:
    if column.position is not None or not header:
        return column.position
    headings = _headings(header)
    for wanted in map(heading, column.headings):
        if headings.count(wanted) > 1:
            hint = f"Rename or delete one of them, or give its position: `from {headings.index(wanted) + 1}`."
            raise error(f"two columns are headed `{wanted}`", header.span, hint)
        if wanted in headings:
            return headings.index(wanted)
    return None


def _is_too_long(row: Row, width: int) -> bool:
    return any(cell.text for cell in row.cells[width:])


def _adds_up(rows: list[Row], positions: list[int], copies: int, thousands: str | None) -> bool:
    """Whether the last row is no card, but the sum of the others' copies."""
    if len(rows) < 2:
        return False
    texts = [rows[-1].cell(at).text.casefold() for at in positions if at != copies]
    if any(texts) and not any(map(_TOTAL.fullmatch, texts)):
        return False
    *counts, total = (typed_values.copies(row.cell(copies).text, thousands) or 0 for row in rows)
    return sum(counts) == total


def _unread_copies(header: Row, rows: list[Row], positions: list[int], request: Request) -> Iterator[Diagnostic]:
    """Warns of a column that seems to say how many there are of each card."""
    for at, cell in enumerate(header.cells):
        if at in positions or not _COPIES.fullmatch(heading(re.sub(r"[.:?]", "", cell.text))):
            continue
        if any(typed_values.copies(row.cell(at).text, None) not in (None, 1) for row in rows):
            message = f"the column `{cell.text}` is not read, so each row is one card: {len(rows):,} in all"
            advice = request.advice(f'copies from "{cell.text}"')
            hint = f"If it gives the copies, write {advice}, after the file's name. If not, rename it."
            yield warning(message, header.cell(at).span, hint)
            return


def _row_of_totals(rows: list[Row]) -> Iterator[Diagnostic]:
    """Warns of a last row that is labelled as a total. It may be a card all the same."""
    for cell in rows[-1].cells:
        if _TOTAL.fullmatch(cell.text.casefold()):
            hint = "If it only adds up the others, delete it, or move it to columns that are not read."
            yield warning(f"the last row, `{cell.text}`, is read as a card", cell.span, hint)
            return


# By headings


def _missing(row: Row, request: Request) -> list[Column]:
    headings = set(_headings(row))
    return [column for column in request.headed if headings.isdisjoint(map(heading, column.headings))]


def _header_among(rows: Iterable[Row], request: Request) -> Row | None:
    return next((row for row in itertools.islice(rows, TOP_ROWS) if not _missing(row, request)), None)


def _no_header(tops: Iterable[Iterable[Row]], request: Request, where: Span) -> RulesError:
    """Returns the error for a file with no header. Its advice is based on the row that is most like a header."""
    rows = [row for each in tops for row in itertools.islice(each, 5) if row.filled]
    likeliest = min(rows, key=lambda row: (len(_missing(row, request)), -len(row.filled)), default=Row((), where))
    missing, taken = _missing(likeliest, request), {heading(column.headings[0]) for column in request.headed}
    spare = {cell.text: at for at, cell in enumerate(likeliest.cells) if cell.text and heading(cell.text) not in taken}
    near = nearest(missing[0].headings[0], spare)
    other = near or next(iter(spare), "Its heading")
    by_position = request.advice(f"{missing[0].name} from {spare.get(other, 0) + 1}")
    is_card = any(text.isdecimal() for text in spare)
    by_heading = "" if is_card else f', or by heading: `from "{other[:40]}"`'
    hints = [
        f"The nearest heading is `{near}`." if near else "",
        f"Say which column is meant by position, like {by_position}{by_heading}.",
        f"Or put a header above the cards: {','.join(column.headings[0] for column in request.headed)}.",
    ]
    message = f"no row of this file has the heading {listed(f'`{column.headings[0]}`' for column in missing)}"
    note = Note("the columns are named here", request.span)
    return _NoHeader(*error(message, where, " ".join(hints).strip(), note).diagnostics)


def _table_in_workbook(source: Source, request: Request) -> _Table:
    """Finds the cards in the first sheet of a workbook that has the headings."""
    filled = [rows for sheet in sheets.sheets_in(source) if (rows := sheets.rows_of(sheet, source.name))]
    found = [(header, rows) for rows in filled if (header := _header_among(rows, request))]
    if not found:
        raise _no_header(filled, request, filled[0][0].span if filled else sheets.start_of(source))
    (header, rows), *others = found
    message = f"this sheet has the headings too, but only {header.span.source.name} is read"
    hint = "Put all the cards in one sheet, or hide the sheets that are not in use."
    warnings = tuple(warning(message, other.span, hint) for other, _ in others[:1])
    return _Table(header, _below(header, rows), len(header.cells), warnings=warnings)


def _below(header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if row.span.start > header.span.start)


def _table_in_text(source: Source, request: Request) -> _Table:
    """Finds the cards in CSV, by the separator that gives the earliest header, and then the widest."""
    stated = sheets.stated_separator(source)
    found = [(mark, row) for mark in SEPARATORS if (row := _header_among(text_rows(source, mark), request))]
    if not found:
        raise _no_header((text_rows(source, mark) for mark in SEPARATORS), request, Span(source, 0, 0))
    separator, header = min(found, key=lambda pair: (pair[1].span.start, -len(pair[1].cells), pair[0] != stated))
    is_plain_list = len(header.cells) == 1 and separator != stated
    if is_plain_list and any(_is_too_long(row, 1) for row in _below(header, text_rows(source, separator))):
        return _Table(header, _below(header, text_rows(source, NO_SEPARATOR, strict=True)), 1)
    return _Table(header, _below(header, text_rows(source, separator, strict=True)), len(header.cells), separator)


# By position alone


def _table_in_order(source: Source, request: Request) -> tuple[_Table, Request] | None:
    """Finds the cards in a variant's file that has headings of its own, by taking its columns in the parts' order.

    Also returns the request with those positions. Returns None if the file has another number of columns, or if a
    heading shows that their order is different.
    """
    wanted = [*request.parts, *filter(None, [request.copies])]
    if not request.is_inherited or any(column.position is not None for column in wanted):
        return None
    places = list(dict.fromkeys(column.place for column in wanted))
    least = len({column.place for column in request.parts})
    sheet = sheets.read_sheet(source, request.piece, least)
    rows = [row for row in sheet.rows if row.filled]
    width = max(row.filled[-1] for row in rows) + 1
    if width not in (least, len(places)):
        return None
    columns = [evolve(column, position=at) for column in wanted if (at := places.index(column.place)) < width]
    rows = list(itertools.dropwhile(lambda row: len(row.filled) < min(width, 2), rows))  # which drops a title
    if not rows or any(
        _position(rows[0], evolve(each, position=None)) not in (None, each.position) for each in columns
    ):
        return None
    header = None if _is_card(rows[0], rows[-1], columns) else rows.pop(0)
    names = [column.name for column in columns]
    message = f"this file has other headings, so its columns are read in order as {listed(f'`{n}`' for n in names)}"
    hint = f"If that is right, {'change this row to' if header else 'put a header above the cards:'} {','.join(names)}."
    warnings = *sheet.warnings, warning(message, (header or rows[0]).span, hint)
    count = len(request.parts)
    copies = columns[count] if len(columns) > count else request.copies
    table = _Table(header, rows, width, sheet.separator, warnings)
    return table, evolve(request, parts=tuple(columns[:count]), copies=copies)


def _is_card(row: Row, last: Row, columns: Iterable[Column]) -> bool:
    """Returns whether a row has a value where one is wanted.

    A number with a unit counts only if the last row has a unit too, since a heading can be `2 players`.
    """
    for column in columns:
        assert column.position is not None
        cell, below = row.cell(column.position), last.cell(column.position)
        has_unit = row is not last and typed_values.amount(cell.plain) and typed_values.amount(below.plain)
        if column.is_value and cell.text and (column.is_value(cell) or (has_unit and not column.is_value(below))):
            return True
    return False


def _table_by_position(source: Source, request: Request) -> _Table:
    """Finds the cards when every column is given by position, so that the file may have a header or not.

    Unless its cells settle that, a warning says how the first row was taken.
    """
    wanted = [*request.parts, *filter(None, [request.copies])]
    columns = [(column.position, column) for column in wanted if column.position is not None]
    least = max(at for at, _ in columns) + 1
    sheet = sheets.read_sheet(source, request.piece, least)
    rows = [row for row in sheet.rows if any(not row.cell(at).is_blank for at, _ in columns)]
    width = sheets.usual_width(sheet.rows)
    if any(len(row.cells) >= least for row in rows):
        width = max(width, least)

    def is_card(row: Row) -> bool:
        return _is_card(row, rows[-1], wanted)

    def doubt(row: Row, message: str, otherwise: str) -> tuple[Diagnostic, ...]:
        at, column = next(pair for pair in columns if not row.cell(pair[0]).is_blank)
        advice = request.advice(f'{column.name} from "{row.cell(at).text[:40]}"')
        hint = f"If it is a header, name a column by its heading, like {advice}. If it is a card, {otherwise}."
        return *sheet.warnings, warning(message, row.span, hint)

    for index, row in enumerate(itertools.takewhile(lambda row: not is_card(row), rows[:TOP_ROWS])):
        named = [heading(row.cell(at).text) == heading(column.name) for at, column in columns]
        has_misfit = any(column.is_value and row.cell(at).text for at, column in columns)
        if all(named) or (any(named) and has_misfit and index == 0):
            return _Table(row, rows[index + 1 :], max(width, len(row.cells)), sheet.separator, sheet.warnings)
        if has_misfit:
            message = "this row is taken for a header, so the cards start below it"
            warnings = doubt(row, message, "mend its values")
            return _Table(row, rows[index + 1 :], max(width, len(row.cells)), sheet.separator, warnings)
    warnings = sheet.warnings
    if rows and not is_card(rows[0]):
        warnings = doubt(rows[0], "this first row is read as a card", "a header of the parts' names above it says so")
    return _Table(None, rows, width, sheet.separator, warnings)
