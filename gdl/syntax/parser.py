"""Parses a rule file line by line, so that one run finds every line that is wrong."""

from __future__ import annotations

import contextlib
import functools
import io
import re
from pathlib import Path
from typing import Any

import lark
import platformdirs
from attrs import evolve
from lark.exceptions import UnexpectedToken

from .. import limits
from ..diagnostics import Diagnostic, RulesError, error
from ..source import Source, Span
from . import tree as t
from .builder import Builder, Else
from .layout import PLAIN, Lexeme, LexemeKind, Line, LineCache, nested_lines, physical_lines, scan
from .mistakes import unexpected

GRAMMAR = Path(__file__).with_name("grammar.lark")
_given: list[lark.Lark] = []  # by `use_tables`


@functools.cache
def _lark() -> lark.Lark:
    """Returns the parser. Its tables are slow to build, so Lark caches them, in the user's own folder as they are a
    pickle.
    """
    if _given:
        return _given[-1]
    cache: str | bool = False
    with contextlib.suppress(OSError):
        cache = str(platformdirs.user_cache_path("gdl", ensure_exists=True) / "grammar.cache")
    grammar = GRAMMAR.read_text(encoding="utf-8")
    starts = ["top", "statement", "expr"]
    return lark.Lark(grammar, parser="lalr", lexer="basic", start=starts, propagate_positions=True, cache=cache)


def tables() -> bytes:
    """Returns the parser's tables, for a Python that has no cache of its own and no time to build them."""
    _lark().save(saved := io.BytesIO())
    return saved.getvalue()


def use_tables(saved: bytes) -> None:
    """Takes what `tables` gave, before anything is parsed. It is a pickle, so it must be trusted as code is."""
    _given.append(lark.Lark.load(io.BytesIO(saved)))


@functools.cache
def terminals() -> dict[str, str]:
    """Returns each keyword and sign, with Lark's name for it."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


def parse(source: Source, cache: LineCache | None = None) -> t.File:
    """Parses a file into its tree. It never raises: any mistakes are in the tree's `errors`."""
    rows, lexemes = physical_lines(source)
    reader, items = _Reader(source, {} if cache is None else cache), list[t.Item]()
    try:
        _check_format(source)
        lines, reader.errors = nested_lines(rows)
    except RulesError as failure:  # no line can be trusted
        lines, reader.errors = [], list(failure.diagnostics)
    for line in lines:
        items += reader.top(line)
    in_order = sorted(reader.errors, key=lambda problem: problem.span.start if problem.span else 0)
    return t.File(source, tuple(items), tuple(lexemes), tuple(in_order[: limits.ERRORS]))


def _check_format(source: Source) -> None:
    """Refuses a file of a newer format.

    This comes before anything else is read, since such a file may not parse at all.
    """
    for found in re.finditer(r"^format[^\S\n]+([0-9]{1,9})\b", source.text, re.MULTILINE):
        if int(found[1]) > limits.FORMAT:
            message = f"this file needs format {found[1]} of the language, and this gdl reads up to {limits.FORMAT}"
            raise error(message, Span(source, *found.span()), "Upgrade gdl.")


class _Reader:
    def __init__(self, source: Source, cache: LineCache) -> None:
        self.source, self.cache = source, cache
        self.plain = source.text.translate(PLAIN)
        self.errors: list[Diagnostic] = []
        self.section = ""  # a section title that is waiting for its first declaration

    @property
    def has_given_up(self) -> bool:
        return len(self.errors) >= limits.ERRORS

    def top(self, line: Line, each: t.Each | None = None) -> list[t.Item]:
        if self.has_given_up:
            return [_bad(line)]
        self.section = line.section or self.section
        holds_declarations = line.lexemes[0].text == "each" and line.opens_block
        body = () if holds_declarations else self.block(line.children)
        try:
            return self.items(line, self.line(line, "top", body), each)
        except RulesError as failure:
            self.errors += failure.diagnostics
            return [_bad(line, body), *(_bad(child) for child in line.children if holds_declarations)]

    def items(self, line: Line, item: t.Item | list[t.Item], each: t.Each | None) -> list[t.Item]:
        """Returns the items of a top-level line, each with its comment and the `each` that it stands under."""
        if each and not _fits_under(each, item.declaration if isinstance(item, t.Replace) else item):
            hint = "Move this line out to the left margin."
            raise error("only dice, values, tokens, piles, boards and rules belong under `each`", line.span, hint)
        if isinstance(item, list):
            return item
        if isinstance(item, t.Each):
            _require_children(line)
            return [item, *(found for child in line.children for found in self.top(child, item))]
        if isinstance(item, t.Decl):
            section, self.section = self.section, ""
            return [evolve(item, each=each, comment=line.comment, section=section)]
        if isinstance(item, t.Replace):
            item = evolve(item, declaration=evolve(item.declaration, each=each, comment=line.comment))
        return [evolve(item, comment=line.comment) if isinstance(item, t.Edit) else item]

    def block(self, lines: list[Line]) -> t.Block:
        statements: list[t.Stmt] = []
        for line in lines:
            if self.has_given_up:
                statements.append(_bad(line))
                continue
            body, above = self.block(line.children), statements[-1] if statements else None
            try:
                statement = self.line(line, "statement", body)
                if not isinstance(statement, Else | t.Fallback):
                    statements.append(statement)
                elif isinstance(above, t.BadLine):  # it may have lost its `if`, which is no new error
                    statements.append(t.BadLine(line.span, (), statement.body))
                elif isinstance(statement, Else):
                    statements[-1] = _with_else(above, statement)
                else:
                    statements[-1] = _with_otherwise(above, statement)
            except RulesError as failure:
                self.errors += failure.diagnostics
                statements.append(_bad(line, body))
        return tuple(statements)

    def hole(self, span: Span) -> t.Expr:
        lexemes = list(scan(self.source, self.plain, span.start, span.end))
        if not lexemes:
            raise error("these braces are empty", span, "Put a name between them, like {me}.")
        formula: t.Expr = self.line(Line(lexemes, ""), "expr", ())
        return formula

    def line(self, line: Line, start: str, body: t.Block) -> Any:
        """Parses one line from the grammar's `start` rule. `body` is what the lines under it gave."""

        def nested() -> t.Block:
            _require_children(line)
            return body

        span = line.span
        key = start, self.plain[span.start : span.end]
        if key not in self.cache:
            self.cache[key] = _parsed(line, start), span.start
        parsed, origin = self.cache[key]
        return Builder(self.source, nested, self.hole, span.start - origin).build(parsed)


def _parsed(line: Line, start: str) -> Any:
    parser = _lark().parse_interactive(start=start)
    for index, lexeme in enumerate([*line.lexemes, None]):
        try:
            parsed = _feed(parser, lexeme)
        except UnexpectedToken:
            expected = expected_after(line.lexemes[:index], start)
            raise RulesError(unexpected(line, index, start, expected, _starts())) from None
    return parsed


def _bad(line: Line, body: t.Block = ()) -> t.BadLine:
    names = (t.Name(lexeme.span, lexeme.text) for lexeme in line.lexemes if lexeme.kind is LexemeKind.NAME)
    return t.BadLine(line.span, tuple(names), body)


def _require_children(line: Line) -> None:
    if not line.children:
        hint = "Write what happens after the colon, or on indented lines below."
        raise error("nothing follows this colon", line.lexemes[-1].span, hint)


def _fits_under(each: t.Each, item: object) -> bool:
    if isinstance(item, t.Board):
        return not each.board
    return isinstance(item, t.Component | t.Rule)


def _feed(parser: Any, lexeme: Lexeme | None) -> Any:
    """Feeds the parser a lexeme, or None for the line's end. A name is a keyword only where the grammar can take it."""
    if lexeme is None:
        return parser.feed_token(lark.Token("$END", ""))
    keyword = terminals().get(lexeme.text)
    kind = keyword if keyword and keyword in parser.choices() else lexeme.kind.value
    return parser.feed_token(lark.Token(kind, lexeme.text, lexeme.span.start, 1, 1, 1, 1, lexeme.span.end))


def expected_after(lexemes: list[Lexeme], start: str) -> set[str]:
    """Returns what can follow some lexemes: keywords, signs, NAME, NUMBER, TEXT, POSSESSIVE and $END.

    The set is empty if the lexemes do not parse.
    """
    parser = _lark().parse_interactive(start=start)
    try:
        for lexeme in lexemes:
            _feed(parser, lexeme)
    except UnexpectedToken:
        return set()
    return _acceptable(parser)


def _acceptable(parser: Any) -> set[str]:
    """Returns the terminals that can come next. The parse table alone also lists some that fail after a reduction."""
    table, written = parser.parser_state.parse_conf.states, {name: text for text, name in terminals().items()}

    def accepts(terminal: str) -> bool:
        stack = list(parser.parser_state.state_stack)
        while terminal in table[stack[-1]]:
            action, rule = table[stack[-1]][terminal]
            if action.name == "Shift":
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(table[stack[-1]][rule.origin.name][1])
            if terminal == "$END" and stack[-1] == parser.parser_state.parse_conf.end_state:
                return True
        return False

    return {written.get(name, name) for name in parser.choices() if name.isupper() and accepts(name)}


@functools.cache
def _starts() -> dict[str, set[str]]:
    """Returns the words that can start a top-level line, and those that can start a statement."""
    return {start: expected_after([], start) for start in ("top", "statement")}


def _with_else(above: t.Stmt | None, line: Else) -> t.Stmt:
    if not isinstance(above, t.If) or above.otherwise:
        hint = "After `may`, `must` or `do`, write `otherwise`." if isinstance(above, t.Offer) else ""
        raise error("this `else` has no `if` lined up above it", line.span, hint)
    if line.condition:
        return evolve(above, branches=(*above.branches, t.Branch(line.span, line.condition, line.body)))
    return evolve(above, otherwise=line.body)


def _with_otherwise(above: t.Stmt | None, line: t.Fallback) -> t.Stmt:
    if not isinstance(above, t.Offer | t.Attempt | t.Do):
        hint = "After an `if`, write `else`." if isinstance(above, t.If) else "Line it up under one of them."
        raise error("`otherwise` follows a `may`, `must` or `do` line", line.span, hint)
    if isinstance(above, t.Attempt):
        return evolve(above, fallbacks=(*above.fallbacks, line))
    return t.Attempt(above.span, above, (line,))
