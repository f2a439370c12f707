"""Splits CSV into rows, and reads a sheet that may have no header to go by."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from attrs import frozen

from .. import limits
from ..diagnostics import Diagnostic, error, warning
from ..source import Source, Span
from . import tables
from .tables import Cell, Content, Row, heading

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
NO_SEPARATOR = "\x00"  # which no text file has
THOUSANDS = {",": ",", ";": "."}  # spreadsheets separate by semicolons where the comma is for decimals
TOP_ROWS = 50  # those in which a header is looked for, since a title and notes may stand above it


@frozen
class PlainSheet:
    rows: list[Row]  # from the first, blank ones included
    separator: str = ""
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def thousands(self) -> str | None:
        return THOUSANDS.get(self.separator)


def read_sheet(source: Source, name: str, columns: int) -> PlainSheet:
    """In a workbook, the sheet with this name, or else the first. So many `columns` are expected, at the least."""
    sheet = _in_workbook(source, name) if tables.is_workbook(source.name) else _in_text(source, columns)
    if not any(row.filled for row in sheet.rows):
        raise error("this file is empty", start_of(source))
    return sheet


def start_of(source: Source) -> Span:
    """A workbook's text is not for people to read, so none of it is quoted."""
    return Span(Source(source.name, "") if tables.is_workbook(source.name) else source, 0, 0)


def _in_workbook(source: Source, name: str) -> PlainSheet:
    sheets = [sheet for sheet in tables.sheets_in(source) if any(sheet.rows)]
    named = [sheet for sheet in sheets if heading(sheet.name) in (heading(name), f"{heading(name)}s")]
    if not sheets:
        return PlainSheet([])
    chosen = (named or sheets)[0]
    filled = {row.number: row for row in tables.rows_of(chosen, source.name)}
    top = Span(filled[min(filled)].span.source, 0, 0)
    rows = [filled.get(number) or Row((), top, number) for number in range(1, max(filled) + 1)]
    if named or len(sheets) == 1:
        return PlainSheet(rows)
    message = f"of the {len(sheets)} sheets, only this first one is read for `{name}`"
    return PlainSheet(rows, warnings=(warning(message, top, f"Call the right sheet `{name}`, or hide the others."),))


def _in_text(source: Source, columns: int) -> PlainSheet:
    stated = stated_separator(source)
    separator = stated or _likeliest_separator(source, columns)
    rows, cells = [], 0
    for row in itertools.islice(text_rows(source, separator, strict=True), 1 if stated else 0, None):
        rows.append(row)
        cells += len(row.cells) or 1
        if cells > limits.WORKBOOK_CELLS:
            raise error(f"this file has more than the limit of {limits.WORKBOOK_CELLS:,} cells", row.span)
    return PlainSheet(rows, separator if separator in SEPARATORS else "")


def stated_separator(source: Source) -> str | None:
    """From a first line such as `sep=;`."""
    declared = re.match(r'(?i)"?sep=(.)', source.text)
    return declared[1] if declared and declared[1] in SEPARATORS else None


def _likeliest_separator(source: Source, columns: int) -> str:
    """The one that splits the most rows into enough cells, and then the most rows alike. Commas lose a tie."""
    tops = {mark: list(itertools.islice(text_rows(source, mark), TOP_ROWS)) for mark in SEPARATORS}

    def merit(mark: str) -> tuple[int, int, bool]:
        widths = [len(row.cells) for row in tops[mark] if len(row.cells) >= max(columns, 2)]
        return len(widths), max(Counter(widths).values(), default=0), mark != ","

    best = max(SEPARATORS, key=merit)
    if not merit(best)[0]:
        best = max(SEPARATORS, key=lambda mark: sum(len(row.cells) for row in tops[mark]))
    is_plain_list = columns == 1 and usual_width(tops[best]) == 1
    return NO_SEPARATOR if is_plain_list else best


def usual_width(rows: Iterable[Row]) -> int:
    """How many cells most rows have."""
    widths = Counter(len(row.cells) for row in rows if row.filled)
    return max(widths, key=lambda width: (widths[width], -width), default=0)


def text_rows(source: Source, separator: str, strict: bool = False) -> Iterator[Row]:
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
            yield Row(tuple(Cell(Content(cell), span) if cell else blank for cell in cells), span, separator=separator)
            start = span.end
    except csv.Error as cause:
        if strict:
            problem = "a cell is too long" if "limit" in str(cause) else "a quote is not closed where its cell ends"
            hint = 'A cell that starts with a quote ends with one, and a quote inside it is doubled: "".'
            raise error(f"in this row, {problem}", Span(source, start, text.tell()), hint) from None
