"""Lays one logical line out in rows. The author's breaks stay, and a row that is too long gets more."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from attrs import Factory, define, frozen

from ..syntax.layout import LexemeKind
from .spacing import CLOSING, OPENING, Spelling

WIDTH = 120
INDENT = 2
# Where to break, best first, among the places that are in the fewest brackets.
_BREAKS = (
    ("after", ("=", "when")),
    ("before", ("else", "asking", "because", "called", "copies", "refilled", "without", "until")),
    ("after", ("has",)),
    ("before", ("where", "while", "with", "for")),
    ("after", (",",)),
    ("before", ("or",)),
    ("before", ("and",)),
    ("before", ("then",)),
    ("before", ("+", "-")),
)
_SHORTEST_ROW = 20  # a break that leaves less than this is a last resort
_PROSE_LINES = ("about", "intended", "say", "label", "needs")  # a text that ends one is never a file's name
_TEXT_PIECE = re.compile(r"\\.|\{[^{}]*\}|(?P<wrap>[ \t]*\n\s*)|(?P<space>(?<=\S) (?=\S))", re.DOTALL)
_CURLY_QUOTE = re.compile("[“”„«»]")  # a text that has one cannot run over several rows


@frozen
class Row:
    words: Sequence[Spelling]
    indent: int
    text: str  # with its indentation. It has several lines if a quoted text runs on.


@define
class _Nesting:
    """The indentation of each row on which a bracket, or a `has` at the row's end, is still open."""

    margin: int  # of the first row
    hang: int  # how much further the others are indented
    open: list[tuple[str, int]] = Factory(list)

    def indent_of(self, first: Spelling) -> int:
        if first.text in CLOSING:
            return next(indent for opener, indent in reversed(self.open) if opener in OPENING)
        return max(self.margin + self.hang, self.open[-1][1] + INDENT if self.open else 0)

    def take(self, row: Sequence[Spelling], indent: int) -> None:
        for word in row:
            if word.text in (",", *CLOSING):
                while self.open and self.open[-1][0] == "has":
                    self.open.pop()
            if word.text in OPENING:
                self.open.append((word.text, indent))
            elif word.text in CLOSING:
                self.open.pop()
        if row[-1].keyword and row[-1].text == "has":
            self.open.append(("has", indent))


def rows_of(words: Sequence[Spelling], breaks: Sequence[int], margin: int, wrap: bool = True) -> Iterator[Row]:
    """Lays the words of one line out in rows.

    `breaks` are the indexes of the words that start a row already. The head of a block is indented further than its
    body.
    """
    nesting = _Nesting(margin, 2 * INDENT if words[-1].text == ":" else INDENT)
    start = 0
    for stop in (*breaks, len(words)):
        while start < stop:
            indent = nesting.indent_of(words[start]) if start else margin
            is_prose = words[0].text in _PROSE_LINES and stop == len(words)
            end = _row_end(words, start, stop, indent) if wrap else stop
            row = words[start:end]
            yield Row(row, indent, _written(row, indent, may_fill=wrap and is_prose and end == stop))
            nesting.take(row, indent)
            start = end


def is_too_long(text: str) -> bool:
    return any(len(line) > WIDTH for line in text.split("\n"))


def _row_end(words: Sequence[Spelling], start: int, stop: int, indent: int) -> int:
    """Returns where a row should end: at the best break that fits, or if none fits at the first break."""
    column, depth = indent + len(words[start].text.partition("\n")[0]), 0
    best: tuple[tuple[bool, int, int], int] | None = None
    for index in range(start + 1, stop):
        before, word = words[index - 1], words[index]
        depth += (before.text in OPENING) - (before.text in CLOSING)
        if (rank := _rank(before, word)) is not None:
            cost = (column - indent < _SHORTEST_ROW and before.text != "=", depth, rank)
            if not best or cost <= best[0]:
                best = cost, index
        column += word.spaced + len(word.text.partition("\n")[0])
        if best and column > WIDTH:
            return best[1]
    return stop


def _rank(before: Spelling, word: Spelling) -> int | None:
    if not word.spaced:
        return None
    is_negation = word.text == "-" and before.keyword and before.text not in CLOSING
    for rank, (side, texts) in enumerate(_BREAKS):
        marker = before if side == "after" else word
        if marker.keyword and marker.text in texts and not (marker is word and is_negation):
            return rank
    return None


def _written(row: Sequence[Spelling], indent: int, may_fill: bool) -> str:
    pieces = [" " * indent]
    for index, word in enumerate(row):
        if index and word.spaced:
            pieces.append(" ")
        pieces.append(word.text)
    if row[-1].kind is not LexemeKind.TEXT:  # only the last word of a row can run on
        return "".join(pieces)
    head, margin = "".join(pieces[:-1]), "\n" + " " * (indent + INDENT)
    kept = head + margin.join(_split(row[-1].text, "wrap"))
    if not (may_fill and is_too_long(kept)) or _CURLY_QUOTE.search(row[-1].text):
        return kept
    first, *others = _split(row[-1].text, "wrap", "space")
    lines = [head + first]
    for piece in others:
        # A break takes the place of one space, and swallows any others beside it.
        can_break = not (lines[-1][-1].isspace() or piece[0].isspace())
        if can_break and len(lines[-1]) + 1 + len(piece) > WIDTH:
            lines.append(margin[1:] + piece)
        else:
            lines[-1] += f" {piece}"
    return "\n".join(lines)


def _split(text: str, *groups: str) -> list[str]:
    """Splits a quoted text at the given groups of `_TEXT_PIECE`, and so never within an escape or braces."""
    pieces, start = [], 0
    for found in _TEXT_PIECE.finditer(text):
        if found.lastgroup in groups:
            pieces.append(text[start : found.start()])
            start = found.end()
    return [*pieces, text[start:]]
