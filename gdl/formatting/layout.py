"""Formats the text of a rule file, and checks that the result says the same as the original."""

from __future__ import annotations

from itertools import zip_longest

from attrs import Factory, define, evolve, fields

from ..diagnostics import RulesError, error
from ..source import Source, Span
from ..syntax import tree as t
from ..syntax.layout import Lexeme, LexemeKind, Line, LineCache, nested_lines, physical_lines
from ..syntax.parser import parse
from .rows import INDENT, is_too_long, rows_of
from .spacing import Speller


def formatted(source: Source, cache: LineCache | None = None) -> str:
    """Returns a file's formatted text.

    Raises RulesError if it does not parse, or if the result would not say the same.
    """
    cache = {} if cache is None else cache
    file = parse(source, cache)
    if file.errors:
        raise RulesError(*file.errors)
    text = _Printer(file).text()
    if text != source.text:
        require_same(file, parse(Source(source.name, text), cache))
    return text


@define
class _Trivia:
    """The comments and blank lines of a file, by the offset of the lexeme that they go with."""

    above: dict[int, list[Lexeme | None]] = Factory(dict)  # None is a blank line; the file's end counts as a lexeme
    after: dict[int, Lexeme] = Factory(dict)

    @classmethod
    def of(cls, file: t.File) -> _Trivia:
        trivia, text = cls(), file.source.text
        waiting: list[Lexeme | None] = []
        before: Lexeme | None = None
        for lexeme in file.lexemes:
            newlines = text.count("\n", before.span.end, lexeme.span.start) if before else 1
            if newlines > 1:
                waiting.append(None)
            if lexeme.kind is not LexemeKind.COMMENT:
                if waiting:
                    trivia.above[lexeme.span.start], waiting = waiting, []
            elif before and not newlines:
                trivia.after[before.span.start] = lexeme
            else:
                waiting.append(lexeme)
            before = lexeme
        trivia.above[len(text)] = waiting
        return trivia


class _Printer:
    def __init__(self, file: t.File) -> None:
        self._source = file.source
        self._speller, self._trivia = Speller(file), _Trivia.of(file)
        self._output: list[str] = []
        self._margins: list[int] = []  # how far the last line, and each that it is nested in, was indented at first
        self._expects_more = False  # the last row leads on to the next, so no blank line belongs there

    def text(self) -> str:
        for line in nested_lines(physical_lines(self._source)[0])[0]:
            self._line(line, 0)
        self._comments_above(len(self._source.text), 0, 0)
        return "".join(f"{row}\n" for row in self._output)

    def _line(self, line: Line, depth: int) -> None:
        words, margin = self._speller.words(line.lexemes), depth * INDENT
        colon = next((index for index, word in enumerate(words[:-1]) if word.text == ":"), None)
        if colon and any(is_too_long(row.text) for row in rows_of(words, line.continuations, margin, wrap=False)):
            return self._line(_as_block(line, colon), depth)
        for row in rows_of(words, line.continuations, margin):
            self._comments_above(row.words[0].span.start, row.indent, _width(line.indent))
            if row.words[0] is words[0]:
                self._margins[depth:] = [_width(line.indent)]
            comment = self._trivia.after.get(row.words[-1].span.start)
            self._output.append(f"{row.text}  {_written(comment)}" if comment else row.text)
            self._expects_more = row.words[-1] is not words[-1] or line.opens_block
        for child in line.children:
            self._line(child, depth + 1)
        return None

    def _comments_above(self, offset: int, indent: int, former_indent: int) -> None:
        """Writes the comments above a lexeme.

        A comment lines up with the row below it, unless it was indented further, as the end of the block above.
        """
        for comment in self._trivia.above.get(offset, ()):
            if comment:
                column, own = _width(comment.span.whole_line[: comment.span.column - 1]), indent
                if column > former_indent and not self._expects_more:
                    depth = sum(margin <= column for margin in self._margins[1:])
                    own = max(indent, depth * INDENT)
                self._output.append(" " * own + _written(comment))
            elif not self._expects_more or self._output[-1].lstrip().startswith("#"):
                self._output.append("")


def _as_block(line: Line, colon: int) -> Line:
    """Returns `if x: y` with its statement moved to a line of its own."""
    head, rest = _part(line, 0, colon + 1), _part(line, colon + 1, len(line.lexemes))
    return evolve(head, children=[evolve(rest, indent=f"{line.indent} ")])


def _part(line: Line, start: int, end: int) -> Line:
    breaks = [index - start for index in line.continuations if start < index < end]
    return evolve(line, lexemes=line.lexemes[start:end], continuations=breaks)


def _width(indent: str) -> int:
    return len(indent.expandtabs())


def _written(comment: Lexeme) -> str:
    return comment.span.source.text[comment.span.start : comment.span.end].rstrip()


# Checking the result, so that no fault of the formatter can reach a user's file


def require_same(old: t.File, new: t.File) -> None:
    """Raises RulesError unless two files have the same tree, apart from positions, and the same comments."""
    for before, after in zip_longest(old.items, new.items):
        if _shape(before) != _shape(after):
            raise _changed(before.span if before else Span(old.source, 0, 0))
    if new.errors or _comments(old) != _comments(new):
        raise _changed(Span(old.source, 0, 0))


def _changed(span: Span) -> Exception:
    hint = "That is a fault in gdl, not in the file. Breaking the long lines here yourself may get round it."
    return error("formatting would change what this says", span, hint)


def _shape(value: object) -> object:
    if isinstance(value, t.Node):
        return type(value), *(_shape(getattr(value, each.name)) for each in fields(type(value)))
    if isinstance(value, tuple):
        return tuple(map(_shape, value))
    return Span if isinstance(value, Span) else value


def _comments(file: t.File) -> list[str]:
    return [lexeme.text.rstrip() for lexeme in file.lexemes if lexeme.kind is LexemeKind.COMMENT]
