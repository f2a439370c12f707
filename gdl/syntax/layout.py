"""Splits a rule file into words, joins continued lines, and nests indented ones."""

from __future__ import annotations

import re
from collections.abc import Iterator

from attrs import Factory, define, frozen

from .. import limits
from ..diagnostics import Diagnostic, RulesError, error
from ..source import Source, Span

_CURLY = "“”„«»"
# A word processor's stand-ins, each for one plain character, so that offsets stay as they are.
PLAIN = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ") | dict.fromkeys("‘’", "'"),
)
_SIGNS = {"–": "-", "—": "-", "−": "-", "→": "->", "–>": "->", "×": "*", "≤": "<=", "≥": ">="}
_WORD = re.compile(
    rf"""(?P<space>[ \t\f\u200b]+)
      | (?P<comment>\#.*)
      | (?P<TEXT>"(?:[^"\\\n]|\\.)*" | ["{_CURLY}](?:[^"{_CURLY}\\\n]|\\.)*["{_CURLY}])
      | (?P<open>["{_CURLY}])
      | (?P<NUMBER>[0-9]+(?![\w]))
      | (?P<POSSESSIVE>(?<=[^\s(\[,=])'s\b | (?<=s)'(?!\w))
      | (?P<sign>[-–]>|<=|>=|==|!=|<>|[-+*/<>=:,()\[\]–—−→×≤≥])
      | (?P<NAME>[^\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f{_CURLY}–—−→×≤≥\u200b]+)
      | (?P<stray>.)""",
    re.VERBOSE,
)
_TEXT_END = re.compile(rf'(?:[^"{_CURLY}\\\n]|\\.|\n(?=[ \t]+\S))*["{_CURLY}](?=[ \t]*(?:\n|$|\#))')
_TAB_WIDTHS = (8, 4, 2)


@frozen
class Word:
    """A name, number, quoted text or sign."""

    kind: str
    text: str
    span: Span


@define
class Line:
    """A logical line, the lines nested under it, and the comment just above it."""

    words: list[Word]
    indent: str
    comment: str = ""
    heading: str = ""  # the last comment above that stands apart, like a section title
    children: list[Line] = Factory(list)
    continuations: list[int] = Factory(list)  # where in `words` each continued line starts

    @property
    def span(self) -> Span:
        return Span(self.words[0].span.source, self.words[0].span.start, self.words[-1].span.end)

    @property
    def opens_block(self) -> bool:
        return self.words[-1].kind == "sign" and self.words[-1].text == ":"


def scan(source: Source, text: str, start: int, end: int) -> Iterator[Word]:
    """The words from `start` to the end of its line, or to `end`. A quoted text may run on over indented lines."""
    while start < end and (found := _WORD.match(text, start, end)):
        kind, stop = found.lastgroup or "", found.end()
        if kind == "open" and (rest := _TEXT_END.match(text, stop, end)):
            kind, stop = "TEXT", rest.end()
        elif kind == "open":  # the rest of the line is that text, and is not searched for a closing quote again
            yield Word(kind, found[0], Span(source, start, stop))
            return
        if kind == "NAME" and not found[0].isidentifier():
            kind = "stray"
        if kind != "space":
            yield Word(kind, _SIGNS.get(text[start:stop], text[start:stop]), Span(source, start, stop))
        start = stop


def lines_of(source: Source, problems: list[Diagnostic]) -> list[Line]:
    """The file's top-level lines. Faults of indentation are added to `problems`."""
    rows = list(_rows(source))
    tabbed = next((row for row in rows if "\t" in row.indent), None)
    readings = [_nest(rows, width) for width in (_TAB_WIDTHS if tabbed else _TAB_WIDTHS[:1])]
    sound = [lines for lines, faults in readings if not faults]
    if tabbed and any(lines != sound[0] for lines in sound):
        hint = "Indent with spaces only, or with tabs only."
        raise error("tabs and spaces are mixed, so it is unclear which lines belong together", tabbed.span, hint)
    problems += [] if sound else readings[0][1]
    return sound[0] if sound else readings[0][0]


def _rows(source: Source) -> Iterator[Line]:
    text, start = source.text.translate(PLAIN), 0
    comment: list[str] = []
    heading = ""
    while start < len(text):
        words = list(scan(source, text, start, len(text)))
        end = text.find("\n", words[-1].span.end if words else start)
        if not words:
            heading, comment = " ".join(comment) or heading, []
        elif words[0].kind == "comment":
            comment.append(words[0].text.lstrip("#").strip())
        else:
            code = [word for word in words if word.kind != "comment"]
            yield Line(code, text[start : words[0].span.start], " ".join(comment), heading)
            heading, comment = "", []
        start = len(text) if end < 0 else end + 1


def _nest(rows: list[Line], tab_width: int) -> tuple[list[Line], list[Diagnostic]]:
    def depth(line: Line) -> int:
        return len(line.indent.expandtabs(tab_width))

    top: list[Line] = []
    faults: list[Diagnostic] = []
    path: list[Line] = []  # the last line, and the lines that it is nested in
    for row in rows:
        if path and not path[-1].opens_block and (depth(row) > depth(path[-1]) or row.words[0].text in (")", "]")):
            path[-1].continuations.append(len(path[-1].words))
            path[-1].words += row.words
            continue
        while path and depth(row) <= depth(path[-1]):
            path.pop()
        siblings = path[-1].children if path else top
        if siblings and depth(siblings[0]) != depth(row):
            hint = f"Start it in the same column as line {siblings[0].span.line}."
            faults.append(Diagnostic("this line does not line up with the lines above it", row.words[0].span, hint))
        if len(path) >= limits.NESTING:
            raise too_deep(row.span)
        siblings.append(Line(list(row.words), row.indent, row.comment, row.heading))
        path.append(siblings[-1])
    return top, faults


def too_deep(span: Span) -> RulesError:
    hint = "Give a part of it a name of its own, with `rule` or `step`."
    return error(f"this is nested more than {limits.NESTING} deep", span, hint)
