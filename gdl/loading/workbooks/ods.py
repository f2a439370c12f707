"""Reads OpenDocument workbooks, which store each cell's text as it is shown."""

from __future__ import annotations

import io
from collections.abc import Iterator

from odfdo import Document, Element

from ..sheets import BLANK, NEVER_WORKED_OUT, Content, Sheet, whole_number
from .bounds import Budget, Refusal
from .merged_cells import MergedCell, fill_down

_ROW_GROUPS = ("table:table-header-rows", "table:table-row-group", "table:table-rows")
_CELLS = ("table:table-cell", "table:covered-table-cell")


def sheets(archive: io.BytesIO, budget: Budget) -> list[Sheet]:
    body = Document(archive).body
    if body.tag != "office:spreadsheet":
        raise Refusal("it is not a workbook, but another kind of document")
    styles = body.get_elements("//style:style[style:table-properties/@table:display='false']")
    hidden = {style.get_attribute_string("style:name") for style in styles}
    return [
        Sheet(table.get_attribute_string("table:name") or "", _rows(table, budget))
        for table in body.children
        if table.tag == "table:table" and table.get_attribute_string("table:style-name") not in hidden
    ]


def _rows(table: Element, budget: Budget) -> list[list[Content]]:
    """Returns a table's rows.

    The file stores equal rows once with a count, as it does the blank rows at a sheet's end.
    """
    rows: list[list[Content]] = []
    merged_cells: list[MergedCell] = []
    blanks = 0
    for row in _stored_rows(table):
        cells, heights = _cells(row, budget)
        times = _count(row, "table:number-rows-repeated")
        if not cells:
            blanks += times
            continue
        budget.spend(blanks + (times - 1) * len(cells), (times - 1) * sum(len(cell.shown) for cell in cells))
        rows += ([] for _ in range(blanks))
        merged_cells += (MergedCell(len(rows), column, height) for column, height in heights.items())
        rows += (list(cells) for _ in range(times))
        blanks = 0
    fill_down(rows, merged_cells, budget)
    return rows


def _stored_rows(parent: Element) -> Iterator[Element]:
    for child in parent.children:
        if child.tag == "table:table-row":
            yield child
        elif child.tag in _ROW_GROUPS:
            yield from _stored_rows(child)


def _cells(row: Element, budget: Budget) -> tuple[list[Content], dict[int, int]]:
    """Returns the cells of a row, and by column the height of each cell that is merged over several rows."""
    cells: list[Content] = []
    heights: dict[int, int] = {}
    blanks = 0
    for cell in row.children:
        if cell.tag not in _CELLS:
            continue
        content = _content(cell) if cell.tag == "table:table-cell" else BLANK
        times = _count(cell, "table:number-columns-repeated")
        if content == BLANK:
            blanks += times
            continue
        budget.spend(blanks + times, times * len(content.shown))
        cells += [BLANK] * blanks + [content] * times
        blanks = 0
        if (height := _count(cell, "table:number-rows-spanned")) > 1:
            heights |= dict.fromkeys(range(len(cells) - times, len(cells)), height)
    return cells, heights


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get_attribute_string(attribute) or 1))


def _content(cell: Element) -> Content:
    attribute = cell.get_attribute_string
    paragraphs = [_text(child) for child in cell.children if child.tag == "text:p"]
    text, kind = "\n".join(paragraphs), attribute("office:value-type")
    if attribute("table:formula"):
        if attribute("calcext:value-type") == "error":
            return Content(text, fault=f"gives {text}")
        if not (kind or paragraphs):
            return Content(fault=NEVER_WORKED_OUT)
    if kind == "boolean":
        truth = attribute("office:boolean-value") or ""
        return Content(text or truth.upper(), truth)
    if kind in ("float", "currency", "percentage"):
        number = float(attribute("office:value") or 0)
        return Content(text, whole_number(number, text)) if paragraphs else Content(f"{number:.15g}")
    return Content(text or attribute("office:string-value") or attribute("office:date-value") or "")


def _text(element: Element) -> str:
    """Returns an element's text. The library's own method spells out links, and writes a run of spaces however long."""
    if element.tag in ("text:s", "text:tab"):
        return " "
    if element.tag == "text:line-break":
        return "\n"
    return element.text + "".join(_text(child) + (child.tail or "") for child in element.children)
