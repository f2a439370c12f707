"""Gives a merged cell's value to every row that the cell covers. A workbook stores the value only in the first."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import frozen

from ..sheets import BLANK, Content
from .bounds import Budget


@frozen
class MergedCell:
    """The top left corner of a merged cell, counted from 0, and the number of rows that it covers."""

    row: int
    column: int
    height: int


def fill_down(rows: list[list[Content]], merged_cells: Iterable[MergedCell], budget: Budget) -> None:
    """Copies each merged cell's value down its first column, in place.

    The value is not copied across, because a title that is merged over the columns would then look like a card.
    """
    for merged in merged_cells:
        is_stored = merged.row < len(rows) and merged.column < len(rows[merged.row])
        content = rows[merged.row][merged.column] if is_stored else BLANK
        if content == BLANK:
            continue
        for number in range(merged.row + 1, merged.row + merged.height):
            if number == len(rows):
                rows.append([])
            missing = max(0, merged.column + 1 - len(rows[number]))
            budget.spend(cells=max(1, missing), characters=len(content.shown))
            rows[number] += [BLANK] * missing
            rows[number][merged.column] = content
