"""Turns offsets in a source into an editor's lines and columns, and back."""

from __future__ import annotations

import bisect
import itertools
import re
import unicodedata

from lsprotocol import types as lsp

from gdl.source import Span

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}  # a codec, and bytes to each


class Positions:
    """A source has the lines of the `written` text, but with its accents composed and no byte order mark.

    `encoding` says what the editor counts as one column.
    """

    def __init__(self, text: str, written: str, encoding: str) -> None:
        self._lines, self._written = text.split("\n"), re.split(r"\r\n|\r|\n", written)
        if len(self._written) != len(self._lines):
            self._written = self._lines
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._codec, self._unit = _UNITS[encoding]

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def position(self, offset: int) -> lsp.Position:
        row = min(bisect.bisect_right(self._starts, offset), len(self._lines)) - 1
        written, column = self._written[row], offset - self._starts[row]
        if written != self._lines[row]:
            ends = range(len(written) + 1)
            column = bisect.bisect_right(ends, column, key=lambda end: _composed_length(written[:end])) - 1
        return lsp.Position(row, len(written[:column].encode(self._codec, "surrogatepass")) // self._unit)

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self._lines):
            return self._starts[-1] - 1
        encoded = self._written[position.line].encode(self._codec, "replace")
        before = encoded[: position.character * self._unit].decode(self._codec, "ignore")
        return self._starts[position.line] + min(_composed_length(before), len(self._lines[position.line]))


def _composed_length(text: str) -> int:
    return len(unicodedata.normalize("NFC", text.replace("\ufeff", "")))
