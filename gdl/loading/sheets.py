"""Reads a sheet into rows of cells, whether it is CSV or a workbook."""

from __future__ import annotations

import csv
import functools
import io
import itertools
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import asdict, evolve, field, frozen, validators

from .. import limits
from ..diagnostics import Diagnostic, error, warning
from ..model.topology import letters
from ..source import Source, Span

WORKBOOK_SUFFIXES = (".xlsx", ".ods")
NEVER_WORKED_OUT = "has never been worked out"
_TEXT = validators.instance_of(str)
_BETWEEN_CELLS = " | "
_TYPED_BREAK = re.compile(r"\\n(?![a-z])|(?<=[\s.,;!?])\\n")  # but not in `yes\no` or `C:\new`


@frozen
class Content:
    """What a cell holds."""

    shown: str = field(default="", validator=_TEXT)  # with its line breaks
    value: str = field(default="", validator=_TEXT)  # a workbook's whole number or truth, if it is shown otherwise
    fault: str = field(default="", validator=_TEXT)  # why a workbook's formula has no value


BLANK = Content()


@frozen
class Cell:
    content: Content
    span: Span
    address: str = ""  # in a workbook, such as B7

    @property
    def text(self) -> str:
        """The cell's text on one line."""
        return " ".join(self.content.shown.split())

    @property
    def broken_text(self) -> str:
        """The cell's text with its line breaks, including those that are typed as a backslash and an n."""
        lines = _TYPED_BREAK.sub("\n", self.content.shown).strip().splitlines()
        return "\n".join(" ".join(line.split()) for line in lines)

    @property
    def plain(self) -> str:
        """The text from which a value is read: a workbook's number without its format, or else what is shown."""
        return self.content.value or self.text

    @property
    def is_blank(self) -> bool:
        return not self.content.shown.strip() and not self.content.fault


@frozen
class Row:
    cells: tuple[Cell, ...]
    span: Span
    number: int = 0  # in a workbook
    separator: str = ""  # in CSV, where each of `cells` has the whole row's span, and `cell` narrows it

    def cell(self, column: int) -> Cell:
        """Returns the cell in a column. A row is blank beyond its last cell."""
        if column >= len(self.cells):
            return Cell(BLANK, self.span, _address(column, self.number) if self.number else "")
        if self.separator and column < len(self._bounds):
            return evolve(self.cells[column], span=Span(self.span.source, *self._bounds[column]))
        return self.cells[column]

    @functools.cached_property
    def _bounds(self) -> list[tuple[int, int]]:
        mark = re.escape(self.separator)
        cell = re.compile(rf' *((?:"[^"]*")*[^{mark}\n]*){mark}?')
        return [found.span(1) for found in cell.finditer(self.span.source.text, self.span.start, self.span.end)]

    @functools.cached_property
    def filled(self) -> list[int]:
        """The columns that are not blank."""
        return [column for column, cell in enumerate(self.cells) if not cell.is_blank]


@frozen
class Sheet:
    name: str = field(validator=_TEXT)
    rows: Sequence[Sequence[Content]]


def whole_number(value: float, shown: str) -> str:
    """Returns a number's plain digits if it is whole and is shown otherwise, or else "".

    A percentage is read as shown.
    """
    plain = f"{value:.15g}"  # which drops the error in a sum of decimals
    return plain if plain.removeprefix("-").isdigit() and plain != shown and "%" not in shown else ""


def heading(text: str) -> str:
    """Returns the form in which headings and names are compared."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def is_workbook(name: str) -> bool:
    return name.lower().endswith(WORKBOOK_SUFFIXES)


def as_text(sheets: Sequence[Sheet]) -> str:
    """Returns a workbook's cells as JSON, which is the text of its `Source`, and so what a record keeps of it."""

    def stored(cell: Content) -> object:
        shown = unicodedata.normalize("NFC", cell.shown)
        return {**asdict(cell), "shown": shown} if cell.value or cell.fault else shown

    content = [{"sheet": sheet.name, "rows": [list(map(stored, row)) for row in sheet.rows]} for sheet in sheets]
    return json.dumps(content, ensure_ascii=False)


def sheets_in(source: Source) -> list[Sheet]:
    """Returns the sheets of a workbook from the text that `as_text` wrote."""
    try:
        return [
            Sheet(sheet["sheet"], [[_content(cell) for cell in row] for row in sheet["rows"]])
            for sheet in json.loads(source.text)
        ]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise error(f"the record's copy of {source.name} is damaged", None) from None


def _content(stored: str | dict[str, str]) -> Content:
    return Content(stored) if isinstance(stored, str) else Content(**stored)


def rows_of(sheet: Sheet, file: str) -> list[Row]:
    """Returns a sheet's rows. Their spans are in a text with one line for each row, which messages can quote."""
    texts = [[" ".join(cell.shown.split()) for cell in row] for row in sheet.rows]
    source = Source(f"{file}[{sheet.name}]", "\n".join(map(_BETWEEN_CELLS.join, texts)))
    rows, start = [], 0
    for number, (contents, line) in enumerate(zip(sheet.rows, texts, strict=True), 1):
        cells, at = [], start
        for column, (content, text) in enumerate(zip(contents, line, strict=True)):
            cells.append(Cell(content, Span(source, at, at + len(text)), _address(column, number)))
            at += len(text) + len(_BETWEEN_CELLS)
        end = cells[-1].span.end if cells else start
        if cells:
            rows.append(Row(tuple(cells), Span(source, start, end), number))
        start = end + 1
    return rows


def _address(column: int, row: int) -> str:
    """Returns a cell's address, such as A1 for column 0 of row 1."""
    return f"{letters(column + 1).upper()}{row}"


# Reading a sheet that may have no header


SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
NO_SEPARATOR = "\x00"  # which no text file has
THOUSANDS = {",": ",", ";": "."}  # spreadsheets separate by semicolons where the comma is for decimals
TOP_ROWS = 50  # rows that are searched for a header, since a title and notes may stand above it


@frozen
class PlainSheet:
    rows: list[Row]  # from the first, blank ones included
    separator: str = ""
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def thousands(self) -> str | None:
        return THOUSANDS.get(self.separator)


def read_sheet(source: Source, name: str, columns: int) -> PlainSheet:
    """Reads a CSV file, or a workbook's sheet with this name or else its first.

    At least `columns` columns are expected.
    """
    sheet = _in_workbook(source, name) if is_workbook(source.name) else _in_text(source, columns)
    if not any(row.filled for row in sheet.rows):
        raise error("this file is empty", start_of(source))
    return sheet


def start_of(source: Source) -> Span:
    """Returns the span at the start of a file. A workbook's text is not for people to read, so none of it is quoted."""
    return Span(Source(source.name, "") if is_workbook(source.name) else source, 0, 0)


def _in_workbook(source: Source, name: str) -> PlainSheet:
    sheets = [sheet for sheet in sheets_in(source) if any(sheet.rows)]
    named = [sheet for sheet in sheets if heading(sheet.name) in (heading(name), f"{heading(name)}s")]
    if not sheets:
        return PlainSheet([])
    chosen = (named or sheets)[0]
    filled = {row.number: row for row in rows_of(chosen, source.name)}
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
    """Returns the separator that a first line such as `sep=;` states, or None."""
    declared = re.match(r'(?i)"?sep=(.)', source.text)
    return declared[1] if declared and declared[1] in SEPARATORS else None


def _likeliest_separator(source: Source, columns: int) -> str:
    """Returns the separator that splits the most rows into enough cells, and then the most rows alike.

    Commas lose a tie.
    """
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
    """Splits CSV into rows.

    If `strict` is true, a misplaced quote is an error, but spaces after a closing quote are not.
    """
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
