"""Lays out a menu's answers in columns, a page at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..text import Text, columns, padded, wrapped

_GAP = 2  # between columns
_LEAST_PAGE = 3  # rows
_OTHER_ROWS = 9  # for the title, the news, the question, the prompt and the rules between them


class OptionGrid:
    """The numbers run down each column. Labels that are too long for two columns are wrapped, in one.

    Its pages are shorter if that lets a board of `board_rows` be seen whole.
    """

    def __init__(self, labels: Sequence[str], width: int, screen_height: int, board_rows: int = 0) -> None:
        self._labels, self._width = labels, width
        self._most_rows = max(2, min(screen_height // 3, max(_LEAST_PAGE, screen_height - board_rows - _OTHER_ROWS)))
        self._margin = len(str(len(labels))) + 3  # for the pointer and the number
        self._pitch = self._margin + max(map(columns, labels), default=0) + _GAP
        usual_rows = max(1, screen_height // 12)
        self.across = max(1, min((width + _GAP) // self._pitch, math.ceil(len(labels) / usual_rows)))
        if math.ceil(len(labels) / self.across) == self._most_rows + 1 <= screen_height // 3:
            self._most_rows += 1  # the row that would tell of a second page
        self.rows = min(math.ceil(len(labels) / self.across), self._most_rows)  # of labels, on a page
        self.pages = self._pages()

    def _pages(self) -> list[range]:
        count = len(self._labels)
        if self._pitch - _GAP <= self._width:
            size = max(1, self.rows * self.across)
            return [range(start, min(start + size, count)) for start in range(0, count, size)]
        starts, used = [0], 0
        for at in range(count):
            rows = len(self._entry(at, None))
            if used and used + rows > self._most_rows:
                starts.append(at)
                used = 0
            used += rows
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], count], strict=True)]

    def page_of(self, at: int | None) -> range:
        return next(page for page in self.pages if (at or 0) in page)

    def lines(self, selected: int | None) -> list[Text]:
        page = self.page_of(selected)
        entries = [self._entry(at, selected) for at in page]
        if self.across == 1:
            lines = [line for entry in entries for line in entry]
        else:
            rows = (entries[row :: self.rows] for row in range(self.rows))
            lines = [Text().join(padded(entry[0], self._pitch) for entry in row).rstrip() for row in rows]
        if len(self.pages) > 1:
            lines += [Text()] * (self._most_rows - len(lines))  # so that the rest of the screen stays still
            where = f"{page.start + 1} to {page.stop} of {len(self._labels):,}"
            lines.append(Text(f" {where}. PgDn has more, or type a number or some words.", "dim"))
        return lines

    def _entry(self, at: int, selected: int | None) -> list[Text]:
        number = f"{at + 1:>{self._margin - 3}}. "
        if at == selected:
            entry = Text(f">{number}{self._labels[at]}", "bold reverse")
        else:
            entry = Text.assemble(" ", (number, "cyan"), self._labels[at])
        return wrapped(entry, self._width, self._margin)[: self._most_rows]


def fit(labels: Sequence[str], width: int, screen_height: int) -> bool:
    """Whether so many whole moves leave room for the table and the news. If not, they are asked in parts."""
    grid = OptionGrid(labels, width, screen_height)
    return len(grid.pages) == 1 and len(grid.lines(None)) <= max(2, screen_height // 5)
