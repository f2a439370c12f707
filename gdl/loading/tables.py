"""A card file as rows of cells, whether it was CSV or a workbook."""

from __future__ import annotations

import functools
import json
import re
import unicodedata
from collections.abc import Sequence

from attrs import asdict, evolve, field, frozen, validators

from ..diagnostics import error
from ..model.topology import letters
from ..source import Source, Span

WORKBOOK_SUFFIXES = (".xlsx", ".ods")
NEVER_WORKED_OUT = "has never been worked out"
_TEXT = validators.instance_of(str)
_BETWEEN_CELLS = " | "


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
        """On one line."""
        return " ".join(self.content.shown.split())

    @property
    def broken_text(self) -> str:
        """With its line breaks."""
        return "\n".join(" ".join(line.split()) for line in self.content.shown.strip().splitlines())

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
        """A row is blank beyond its last cell."""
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
    """For `Content.value`. A percentage is left to be read as it is shown."""
    plain = f"{value:.15g}"  # which drops the error in a sum of decimals
    return plain if plain.removeprefix("-").isdigit() and plain != shown and "%" not in shown else ""


def heading(text: str) -> str:
    """The form in which headings and names are compared."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def is_workbook(name: str) -> bool:
    return name.lower().endswith(WORKBOOK_SUFFIXES)


def as_text(sheets: Sequence[Sheet]) -> str:
    """A workbook's cells as JSON, which is the text of its `Source`, and so what a record keeps of it."""

    def stored(cell: Content) -> object:
        shown = unicodedata.normalize("NFC", cell.shown)
        return {**asdict(cell), "shown": shown} if cell.value or cell.fault else shown

    content = [{"sheet": sheet.name, "rows": [list(map(stored, row)) for row in sheet.rows]} for sheet in sheets]
    return json.dumps(content, ensure_ascii=False)


def sheets_in(source: Source) -> list[Sheet]:
    """The inverse of `as_text`."""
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
    """Their spans are in a picture of the sheet with a line for each row, for messages to quote."""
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
    """A1 for column 0 of row 1."""
    return f"{letters(column + 1).upper()}{row}"
