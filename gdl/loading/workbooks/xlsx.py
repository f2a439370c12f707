"""Reads Excel's workbooks, which store a cell's value and its number format."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import range_boundaries
from openpyxl.xml.constants import SHEET_MAIN_NS

from ..sheets import BLANK, NEVER_WORKED_OUT, Content, Sheet, whole_number
from .bounds import Budget, Refusal
from .merged_cells import MergedCell, fill_down
from .number_formats import shown


def sheets(archive: io.BytesIO, budget: Budget) -> list[Sheet]:
    """Returns the visible sheets.

    A workbook with formulas is read twice, as the library gives formulas or values, not both.
    """
    reader = ExcelReader(archive, read_only=True, data_only=True, keep_links=False)
    reader.read()
    values = reader.wb
    if not values.worksheets:  # the library drops the sheets that it cannot find, and raises no error
        raise Refusal('none of its sheets can be read; save it as an "Excel Workbook", and not as "Strict Open XML"')
    formulas = openpyxl.load_workbook(archive, read_only=True, keep_links=False) if _has_formulas(archive) else None
    parts = zipfile.ZipFile(archive)
    part_names = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    found = []
    for at, sheet in enumerate(values.worksheets):
        if sheet.sheet_state == "visible":
            rows = list(_rows(_cells(sheet), _cells(formulas.worksheets[at]) if formulas else iter(()), budget))
            fill_down(rows, _merged_cells(parts.read(part_names[sheet.title])), budget)
            found.append(Sheet(sheet.title, rows))
    return found


def _merged_cells(xml: bytes) -> Iterator[MergedCell]:
    """Yields a sheet's merged cells. The library lists them only in the mode that loads a sheet with no bound."""
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{{{SHEET_MAIN_NS}}}mergeCell":
            left, top, _, bottom = range_boundaries(element.attrib["ref"])
            if left and top and bottom:  # a merge of whole rows or columns states no corner
                yield MergedCell(top - 1, left - 1, bottom - top + 1)
        element.clear()


def _has_formulas(archive: io.BytesIO) -> bool:
    parts = zipfile.ZipFile(archive)
    return any(re.search(rb"[<:]f[ >]", parts.read(name)) for name in parts.namelist())


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    yield from sheet.iter_rows()


def _rows(
    values: Iterable[tuple[Any, ...]], formulas: Iterator[tuple[Any, ...]], budget: Budget
) -> Iterator[list[Content]]:
    """Yields the rows down to the last one that holds anything. A sheet can store blank rows far below that one."""
    blank_rows = 0
    for row in values:
        formula_row = next(formulas, ())
        contents = _contents(row, formula_row, budget) if row else []
        budget.pass_over(len(row) - len(contents) if row else 1)
        if not contents:
            blank_rows += 1
            continue
        budget.spend(cells=blank_rows + len(contents))
        yield from ([] for _ in range(blank_rows))
        yield contents
        blank_rows = 0


def _contents(row: tuple[Any, ...], formula_row: tuple[Any, ...], budget: Budget) -> list[Content]:
    """Returns the cells of a row, up to the last one that holds anything."""
    stored = {
        at: _content(cell, bool(formula_row) and formula_row[at].data_type == "f", budget)
        for at, cell in enumerate(row)
        if cell is not EMPTY_CELL
    }
    width = max((at + 1 for at, content in stored.items() if content != BLANK), default=0)
    return [stored.get(at, BLANK) for at in range(width)]


def _content(cell: Any, is_formula: bool, budget: Budget) -> Content:
    value = cell.value
    if value is None:
        return Content(fault=NEVER_WORKED_OUT) if is_formula and cell.data_type == "n" else BLANK
    if isinstance(value, str):
        budget.spend(characters=len(value))
        text = value.replace("_x000D_", "")  # how Excel stores a carriage return
        return Content(text, fault=f"gives {text}" if cell.data_type == "e" else "")
    if isinstance(value, bool):
        return Content(str(value).upper())
    text = shown(value, cell.number_format)
    budget.spend(characters=max(len(text), len(cell.number_format) // 2))  # a long format is work, whatever it shows
    return Content(text, whole_number(value, text) if isinstance(value, int | float) else "")
