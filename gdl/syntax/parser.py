"""Parses a rule file line by line, so that one run finds every line that is wrong."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterator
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
from .builder import Builder
from .layout import PLAIN, Line, Word, lines_of, scan, too_deep
from .mistakes import unexpected

GRAMMAR = Path(__file__).with_name("grammar.lark")
_PER_OWNER = {"die", "value", "token", "pile", "stack", "deck", "board", "rule"}
_WORDS_PER_LEVEL = 10  # at most, that the parser holds back for each level of a nested formula


@functools.cache
def _lark() -> lark.Lark:
    """Building the tables is slow, so they are cached, in the user's own folder because the cache is a pickle."""
    cache: str | bool = False
    with contextlib.suppress(OSError):
        cache = str(platformdirs.user_cache_path("gdl", ensure_exists=True) / "grammar.cache")
    grammar = GRAMMAR.read_text(encoding="utf-8")
    starts = ["top", "statement", "expr"]
    return lark.Lark(grammar, parser="lalr", lexer="basic", start=starts, propagate_positions=True, cache=cache)


@functools.cache
def terminals() -> dict[str, str]:
    """Each keyword and sign, with Lark's name for it."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


def parse(source: Source) -> t.File:
    _check_format(source)
    reader = _Reader(source)
    items = [item for line in lines_of(source, reader.problems) for item in reader.top(line)]
    if reader.problems:
        in_order = sorted(reader.problems, key=lambda problem: problem.span.start if problem.span else 0)
        raise RulesError(*in_order[: limits.ERRORS])
    return t.File(source, tuple(items))


def _check_format(source: Source) -> None:
    """Before anything else is read, since a newer file may not parse at all."""
    for found in re.finditer(r"^format[^\S\n]+([0-9]{1,9})\b", source.text, re.MULTILINE):
        if int(found[1]) > limits.FORMAT:
            message = f"this file needs format {found[1]} of the language, and this gdl reads up to {limits.FORMAT}"
            raise error(message, Span(source, *found.span()), "Upgrade gdl.")


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.plain = source.text.translate(PLAIN)
        self.problems: list[Diagnostic] = []
        self.heading = ""  # a section title that is waiting for its first declaration

    @contextlib.contextmanager
    def recovering(self) -> Iterator[None]:
        try:
            yield
        except RulesError as failure:
            self.problems += failure.diagnostics

    def top(self, line: Line, each: t.Each | None = None) -> list[t.Heading | t.Decl | t.Edit]:
        if len(self.problems) >= limits.ERRORS:
            return []
        self.heading = line.heading or self.heading
        with self.recovering():
            holds_declarations = line.words[0].text == "each" and line.opens_block
            item = self.line(line, "top", () if holds_declarations else self.block(line.children))
            if each and not (isinstance(inner := getattr(item, "declaration", item), t.Decl) and _fits(inner, each)):
                hint = "Move this line out to the left margin."
                raise error("only dice, values, tokens, piles, boards and rules belong under `each`", line.span, hint)
            match item:
                case t.Each():
                    self.nested(line, tuple(line.children))
                    return [found for child in line.children for found in self.top(child, item)]
                case t.Decl():
                    heading, self.heading = self.heading, ""
                    return [evolve(item, each=each, comment=line.comment, heading=heading)]
                case t.Edit():
                    declaration = item.declaration and evolve(item.declaration, each=each, comment=line.comment)
                    return [evolve(item, declaration=declaration, comment=line.comment)]
            return item if isinstance(item, list) else [item]
        return []

    def block(self, lines: list[Line]) -> t.Block:
        statements: list[t.Stmt] = []
        sound, chain = True, 0  # after a faulty line, an `else` may have lost its `if`
        for line in lines:
            if len(self.problems) >= limits.ERRORS:
                break
            joinable, sound = sound, False
            with self.recovering():
                statement = self.line(line, "statement", self.block(line.children))
                chain = chain + 1 if isinstance(statement, t.Sequel) else 0
                if chain > limits.NESTING:
                    raise too_deep(line.span)
                if not chain:
                    statements.append(statement)
                elif joinable:
                    statements[-1:] = [_join(statements[-1] if statements else None, statement)]
                sound = joinable or not chain
        return tuple(statements)

    def nested(self, line: Line, body: tuple[Any, ...]) -> t.Block:
        if not line.children:
            hint = "Write what happens after the colon, or on indented lines below."
            raise error("nothing follows this colon", line.words[-1].span, hint)
        return body

    def hole(self, span: Span) -> t.Expr:
        words = list(scan(self.source, self.plain, span.start, span.end))
        if not words:
            raise error("these braces are empty", span, "Put a name between them, like {me}.")
        formula: t.Expr = self.line(Line(words, ""), "expr", ())
        return formula

    def line(self, line: Line, start: str, body: t.Block) -> Any:
        parser: Any = _lark().parse_interactive(start=start)
        for index, word in enumerate([*line.words, None]):
            before = list(parser.parser_state.state_stack)
            if len(before) > limits.NESTING * _WORDS_PER_LEVEL:
                raise too_deep(line.span)
            try:
                parsed = parser.feed_token(_token(word, parser.choices()))
            except UnexpectedToken:
                parser.parser_state.state_stack[:] = before
                raise RulesError(unexpected(line, index, start, _acceptable(parser), _starts())) from None
        return Builder(self.source, lambda: self.nested(line, body), self.hole).build(parsed)


def _fits(declaration: t.Decl, each: t.Each) -> bool:
    return declaration.keyword in _PER_OWNER and not (each.board and declaration.keyword == "board")


def _token(word: Word | None, choices: dict[str, Any]) -> lark.Token:
    if word is None:
        return lark.Token("$END", "")
    keyword = terminals().get(word.text)
    kind = keyword if keyword and keyword in choices else word.kind
    return lark.Token(kind, word.text, word.span.start, 1, 1, 1, 1, word.span.end)


def _acceptable(parser: Any) -> set[str]:
    """What can come next, as written. The parse table alone also lists words that fail after a reduction."""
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


def _starts() -> dict[str, set[str]]:
    return {start: _acceptable(_lark().parse_interactive(start=start)) for start in ("top", "statement")}


def _join(above: t.Stmt | None, sequel: t.Sequel) -> t.Stmt:
    """Hangs an `else` on the last `if` of a chain, or an `otherwise` on what came before it."""
    if sequel.word == "otherwise":
        if isinstance(above, t.Offer | t.Attempt) or isinstance(above, t.Command) and above.verb == "do":
            return t.Attempt(above.span, above, sequel.body)
        hint = "After an `if`, write `else`." if isinstance(above, t.If) else "Line it up under one of them."
        raise error("`otherwise` follows a `may`, `must` or `do` line", sequel.span, hint)
    if isinstance(above, t.If) and not above.otherwise:
        return evolve(above, otherwise=sequel.body)
    if isinstance(above, t.If) and above.otherwise[0].span.text.startswith("else"):
        return evolve(above, otherwise=(_join(above.otherwise[0], sequel),))
    hint = "After `may`, `must` or `do`, write `otherwise`." if isinstance(above, t.Offer) else ""
    raise error("this `else` has no `if` lined up above it", sequel.span, hint)
