"""Splits a rule file into lexemes, joins continued lines, and nests indented ones."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from typing import Any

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
_LEXEME = re.compile(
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

# For an editor, which parses nearly the same file at each key: Lark's parse of each line, and where the line then was.
LineCache = dict[tuple[str, str], tuple[Any, int]]


class LexemeKind(enum.Enum):
    """The kinds of lexeme. The values are the groups of `_LEXEME`, and those in capitals are terminals of the grammar
    too.
    """

    NAME = "NAME"
    NUMBER = "NUMBER"
    TEXT = "TEXT"
    POSSESSIVE = "POSSESSIVE"
    SIGN = "sign"
    COMMENT = "comment"
    UNCLOSED_TEXT = "open"
    STRAY = "stray"


@frozen
class Lexeme:
    kind: LexemeKind
    text: str  # with a word processor's signs made plain
    span: Span


@define
class Line:
    """A logical line, the lines nested under it, and the comment just above it."""

    lexemes: list[Lexeme]
    indent: str
    comment: str = ""
    section: str = ""  # the last comment above that stands apart, like a title
    children: list[Line] = Factory(list)
    continuations: list[int] = Factory(list)  # where in `lexemes` each continued line starts

    @property
    def span(self) -> Span:
        first, last = self.lexemes[0].span, self.lexemes[-1].span
        return Span(first.source, first.start, last.end)

    @property
    def opens_block(self) -> bool:
        return self.lexemes[-1].kind is LexemeKind.SIGN and self.lexemes[-1].text == ":"


def scan(source: Source, text: str, start: int, end: int) -> Iterator[Lexeme]:
    """Yields the lexemes from `start` to the end of its line, or to `end`.

    A quoted text may run on over indented lines.
    """
    while start < end and (found := _LEXEME.match(text, start, end)):
        stop = found.end()
        if found.lastgroup != "space":
            kind = LexemeKind(found.lastgroup)
            if kind is LexemeKind.NAME and not found[0].isidentifier():
                kind = LexemeKind.STRAY
            elif kind is LexemeKind.UNCLOSED_TEXT and (rest := _TEXT_END.match(text, stop, end)):
                kind, stop = LexemeKind.TEXT, rest.end()
            elif kind is LexemeKind.UNCLOSED_TEXT:  # it takes the rest of the line
                line_end = text.find("\n", stop, end)
                stop = end if line_end < 0 else line_end
            written = text[start:stop]
            yield Lexeme(kind, _SIGNS.get(written, written), Span(source, start, stop))
        start = stop


def physical_lines(source: Source) -> tuple[list[Line], list[Lexeme]]:
    """Returns the lines that hold code, before they are joined and nested, and also every lexeme of the file."""
    text, start = source.text.translate(PLAIN), 0
    lines: list[Line] = []
    everything: list[Lexeme] = []
    comment: list[str] = []
    section = ""
    while start < len(text):
        lexemes = list(scan(source, text, start, len(text)))
        everything += lexemes
        end = text.find("\n", lexemes[-1].span.end if lexemes else start)
        if not lexemes:
            section, comment = " ".join(comment) or section, []
        elif lexemes[0].kind is LexemeKind.COMMENT:
            comment.append(lexemes[0].text.lstrip("#").strip())
        else:
            code = [lexeme for lexeme in lexemes if lexeme.kind is not LexemeKind.COMMENT]
            lines.append(Line(code, text[start : lexemes[0].span.start], " ".join(comment), section))
            section, comment = "", []
        start = len(text) if end < 0 else end + 1
    return lines, everything


def nested_lines(rows: list[Line]) -> tuple[list[Line], list[Diagnostic]]:
    """Returns the top-level lines, and the faults of indentation.

    With tabs, every usual tab width must give one reading.
    """
    tabbed = next((row for row in rows if "\t" in row.indent), None)
    if not tabbed:
        return _nest(rows, _TAB_WIDTHS[0])
    readings = [_nest(rows, width) for width in _TAB_WIDTHS]
    sound = [lines for lines, faults in readings if not faults]
    if any(lines != sound[0] for lines in sound):
        hint = "Indent with spaces only, or with tabs only."
        raise error("tabs and spaces are mixed, so it is unclear which lines belong together", tabbed.span, hint)
    return (sound[0], []) if sound else readings[0]


def _nest(rows: list[Line], tab_width: int) -> tuple[list[Line], list[Diagnostic]]:
    def depth(line: Line) -> int:
        return len(line.indent.expandtabs(tab_width))

    def continues(row: Line, above: Line) -> bool:
        return not above.opens_block and (depth(row) > depth(above) or row.lexemes[0].text in (")", "]"))

    top: list[Line] = []
    faults: list[Diagnostic] = []
    path: list[Line] = []  # the last line, and the lines that it is nested in
    for row in rows:
        if path and continues(row, path[-1]):
            path[-1].continuations.append(len(path[-1].lexemes))
            path[-1].lexemes += row.lexemes
            continue
        while path and depth(row) <= depth(path[-1]):
            path.pop()
        siblings = path[-1].children if path else top
        if siblings and depth(siblings[0]) != depth(row):
            hint = f"Start it in the same column as line {siblings[0].span.line}."
            faults.append(Diagnostic("this line does not line up with the lines above it", row.lexemes[0].span, hint))
        if len(path) >= limits.NESTING:
            raise too_deep(row.span)
        siblings.append(Line(list(row.lexemes), row.indent, row.comment, row.section))
        path.append(siblings[-1])
    return top, faults


def too_deep(span: Span) -> RulesError:
    hint = "Give a part of it a name of its own, with `rule` or `step`."
    return error(f"this is nested more than {limits.NESTING} deep", span, hint)
