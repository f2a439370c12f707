"""A sheet of character cells, for boards that are not rows of text: lines are drawn on it, and text laid over them."""

from __future__ import annotations

import itertools

from .text import Text

Spot = tuple[int, int]  # a line from the top, and a column


class Canvas:
    def __init__(self, has_unicode: bool) -> None:
        self._across, self._down, self._dot = "─│·" if has_unicode else "-|."
        self._strokes: dict[int, dict[int, str]] = {}
        self._texts: dict[int, dict[int, Text]] = {}
        self.squares: dict[int, Spot] = {}  # where each is drawn

    def put(self, line: int, column: int, text: Text) -> None:
        if text:
            self._texts.setdefault(line, {})[max(column, 0)] = text

    def join(self, start: Spot, end: Spot) -> None:
        """A line that slants is dotted."""
        down, across = end[0] - start[0], end[1] - start[1]
        stroke = self._dot
        if not (down and across):
            stroke = self._down if down else self._across
        steps = max(abs(down), abs(across) // 2 if down else abs(across))
        for step in range(1, steps):
            line, column = (
                round(origin + span * step / steps) for origin, span in zip(start, (down, across), strict=True)
            )
            self._strokes.setdefault(line, {})[column] = stroke

    @property
    def has_overlaps(self) -> bool:
        pairs = ((texts, pair) for texts in self._texts.values() for pair in itertools.pairwise(sorted(texts)))
        return any(left + texts[left].cell_len > right for texts, (left, right) in pairs)

    def lines(self) -> list[Text]:
        return [self._line(line) for line in range(max([*self._strokes, *self._texts], default=-1) + 1)]

    def _line(self, line: int) -> Text:
        strokes, texts = self._strokes.get(line, {}), self._texts.get(line, {})
        parts, at = [], 0
        for column, text in [*sorted(texts.items()), (max(strokes, default=-1) + 1, Text())]:
            between = "".join(strokes.get(each, " ") for each in range(at, column))
            parts += [Text(between, "dim"), text]
            at = max(at, column) + text.cell_len
        return Text().join(parts)
