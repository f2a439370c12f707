"""Reads Excel's workbooks, which store a cell's value and its number format."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import openpyxl

from ..tables import BLANK, NEVER_WORKED_OUT, Content, Sheet, trimmed, whole_number
from .bounds import Budget
from .number_formats import shown


def sheets(archive: io.BytesIO, budget: Budget) -> list[Sheet]:
    """The library gives either the formulas or their last values, so a workbook with formulas is read twice."""
    values = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
    formulas = openpyxl.load_workbook(archive, read_only=True, keep_links=False) if _has_formulas(archive) else None
    found = []
    for at, sheet in enumerate(values.worksheets):
        if sheet.sheet_state == "visible":
            rows = _rows(_cells(sheet), _cells(formulas.worksheets[at]) if formulas else iter(()), budget)
            found.append(Sheet(sheet.title, list(rows)))
    return found


def _has_formulas(archive: io.BytesIO) -> bool:
    parts = zipfile.ZipFile(archive)
    return any(re.search(rb"[<:]f[ >]", parts.read(name)) for name in parts.namelist())


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    yield from sheet.iter_rows()


def _rows(
    values: Iterable[tuple[Any, ...]], formulas: Iterator[tuple[Any, ...]], budget: Budget
) -> Iterator[list[Content]]:
    for row in values:
        budget.spend(cells=len(row) or 1)
        computed = {at for at, cell in enumerate(next(formulas, ())) if cell.data_type == "f"}
        yield trimmed([_content(cell, at in computed, budget) for at, cell in enumerate(row)])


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
