"""Turns Lark's parse of one line into syntax nodes. Each method is named for a rule of the grammar."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from lark import Token, Tree

from .. import limits
from ..diagnostics import error
from ..source import Source, Span
from . import tree as t
from .layout import PLAIN, too_deep

_PIECES = re.compile(r"\\(?P<escaped>.)|\{(?P<hole>[^{}]*)\}|(?P<brace>[{}])|(?P<wrap>[ \t]*\n\s*)|.", re.DOTALL)
_COMMANDS = {
    "let": "let",
    "assign": "set",
    "deal": "deal",
    "shuffle": "shuffle",
    "draw": "draw",
    "move": "move",
    "add": "add",
    "discard": "remove",
    "show": "show",
    "say": "say",
    "do": "do",
    "take_turns": "take turns",
    "leave": "end",
    "label": "label",
    "needs": "needs",
    "given_chance": "chance",
    "refusal": "refuse",
    "expectation": "expect",
}
_OPERATORS = {
    "interval": "to",
    "arrow": "->",
    "any_group": "some of",
    "sized_group": "of",
    "negation": "not",
    "conditional": "if",
    "index": "[]",
}
_WORDS = {"sight", "heap", "phase", "ending", "claim", "side", "extreme", "lattice", "way", "mood", "together"}
_WORDS |= {"quantity", "article"}
_TUPLES = {"names", "params", "bindings", "binding", "posts"}

Params = tuple[t.Param, ...] | None
Test = tuple[str, t.Expr]


class Builder:
    def __init__(self, source: Source, nested: Callable[[], t.Block], hole: Callable[[Span], t.Expr]) -> None:
        self._source = source
        self._nested = nested
        self._hole = hole

    def build(self, parsed: Tree[Token] | Token | None, depth: int = 0) -> Any:
        if parsed is None:
            return None
        if isinstance(parsed, Token):
            return self._token(parsed)
        span = Span(self._source, parsed.meta.start_pos, parsed.meta.end_pos)
        if depth > limits.NESTING:
            raise too_deep(span)
        rule, parts = str(parsed.data), [self.build(child, depth + 1) for child in parsed.children]
        if rule in _WORDS:
            return " ".join(parts)
        if rule in _TUPLES:
            return tuple(parts)
        if rule in _OPERATORS:
            return t.Operation(span, _OPERATORS[rule], tuple(part for part in parts if part))
        if rule in _COMMANDS:
            operands = tuple(part for part in parts if not isinstance(part, str))
            return t.Command(span, _COMMANDS[rule], operands, "under" in parts)
        return parts[0] if rule in ("name", "number", "text") else getattr(self, rule)(span, *parts)

    def _token(self, token: Token) -> t.Expr | str:
        span = Span(self._source, token.start_pos or 0, token.end_pos or 0)
        if token.type == "NAME":
            return t.Name(span, str(token))
        if token.type == "NUMBER":
            if len(token) > 20 or int(token) > limits.NUMBER:
                raise error(f"numbers go no higher than {limits.NUMBER:,}", span)
            return t.Number(span, int(token))
        return self._text(span) if token.type == "TEXT" else str(token)

    def _text(self, span: Span) -> t.Text:
        parts: list[str | t.Expr] = []
        run: list[str] = []
        for found in _PIECES.finditer(self._source.text, span.start + 1, span.end - 1):
            if found["brace"]:
                hint = f"Write a name in braces, like {{me}}, or `\\{found[0]}` for the brace itself."
                raise error("this brace has no partner", Span(self._source, *found.span()), hint)
            if found["hole"] is None:
                run.append(" " if found["wrap"] else found["escaped"] or found[0])
            else:
                parts += ["".join(run).translate(PLAIN), self._hole(Span(self._source, *found.span("hole")))]
                run = []
        return t.Text(span, tuple(part for part in [*parts, "".join(run).translate(PLAIN)] if part))

    # Headings

    def game(self, span: Span, title: t.Text) -> t.Heading:
        return t.Heading(span, "game", title.plain)

    def variant(self, span: Span, title: t.Text, base: t.Name | t.Text) -> t.Heading:
        return t.Heading(span, "variant", title.plain, _reference(base))

    def use(self, span: Span, part: t.Name | t.Text) -> t.Heading:
        return t.Heading(span, "use", "", _reference(part))

    def about(self, span: Span, text: t.Text) -> t.Heading:
        return t.Heading(span, "about", text.plain)

    def format(self, span: Span, version: t.Number) -> t.Heading:
        return t.Heading(span, "format", str(version.value))

    def each_player(self, span: Span) -> t.Each:
        return t.Each(span)

    def each_square(self, span: Span, square: t.Name, board: t.Name) -> t.Each:
        return t.Each(span, square, board)

    # Declarations

    def players(self, span: Span, counts: t.Expr, going: t.Name | None) -> t.Decl:
        return t.Players(span, "players", _own_name(span, "players"), going, formula=counts)

    def kind(self, span: Span, name: t.Name, words: t.Expr) -> t.Decl:
        return t.Decl(span, "kind", name, formula=words)

    def piece(
        self, span: Span, name: t.Name, params: Params, rows: t.Expr | None, called: t.Expr | None, shape: t.Name | None
    ) -> t.Decl:
        return t.Piece(span, "piece", name, rows, called, shape, params=params or ())

    def setting(self, span: Span, name: t.Name, domain: t.Expr, default: t.Expr) -> t.Decl:
        return t.Setting(span, "setting", name, domain, formula=default)

    def die(self, span: Span, sight: str | None, name: t.Name, faces: t.Expr) -> t.Decl:
        return t.Thing(span, "die", name, sight, formula=faces)

    def value(
        self,
        span: Span,
        sight: str | None,
        name: t.Name,
        domain: t.Expr | None,
        initial: t.Expr | None,
        during: tuple[t.Name, ...] | None,
    ) -> t.Decl:
        return t.Thing(span, "value", name, sight, domain, during or (), formula=initial)

    def token(self, span: Span, sight: str | None, name: t.Name, board: t.Name, initial: t.Expr | None) -> t.Decl:
        return t.Thing(span, "token", name, sight, board, formula=initial)

    def pile(
        self,
        span: Span,
        sight: str | None,
        form: str,
        name: t.Name,
        piece: t.Name,
        contents: t.Expr | None,
        refill: t.Expr | None,
    ) -> t.Decl:
        return t.Thing(span, form, name, sight, piece, refill=refill, formula=contents)

    def board(
        self,
        span: Span,
        sight: str | None,
        name: t.Name,
        piece: t.Name | None,
        shape: t.Shape,
        square: t.Name | None,
        missing: t.Expr | None,
    ) -> t.Decl:
        holes = t.Comprehension(span, "each", square, name, missing) if square else None
        return t.Thing(span, "board", name, sight, piece, shape=shape, holes=holes)

    def grid(self, span: Span, form: str, columns: t.Expr, rows: t.Expr) -> t.Shape:
        return t.Shape(span, form, columns, rows)

    def track(self, span: Span, first: t.Expr, last: t.Expr, width: t.Expr | None) -> t.Shape:
        return t.Shape(span, "track", first, last, width)

    def arrows(self, span: Span, name: t.Name, board: t.Name, arrows: t.Expr) -> t.Decl:
        return t.Arrows(span, "arrows", name, board, formula=arrows)

    def rule(self, span: Span, name: t.Name, params: Params, formula: t.Expr) -> t.Decl:
        return t.Decl(span, "rule", name, params=params or (), formula=formula)

    def score(self, span: Span, formula: t.Expr) -> t.Decl:
        return t.Decl(span, "score", _own_name(span, "the score"), formula=formula)

    def figure(self, span: Span, name: t.Name, formula: t.Expr) -> t.Decl:
        return t.Decl(span, "figure", name, formula=formula)

    def first_named(self, span: Span, player: t.Expr) -> t.Decl:
        return self.first_contest(span, "=", player)

    def first_random(self, span: Span) -> t.Decl:
        return self.first_contest(span, "random", None)

    def first_asked(self, span: Span, question: t.Text) -> t.Decl:
        return self.first_contest(span, "asking", question)

    def first_contest(self, span: Span, method: str, formula: t.Expr | None, body: t.Block = ()) -> t.Decl:
        return t.First(span, "first player", _own_name(span, "first player"), method, formula=formula, body=body)

    def next_player(self, span: Span, player: t.Expr) -> t.Decl:
        return t.Decl(span, "next player", _own_name(span, "next player"), formula=player)

    def phase_step(self, span: Span, phase: str, body: t.Block) -> t.Decl:
        return t.Decl(span, "phase", _own_name(span, f"the {phase}"), body=body)

    def step(self, span: Span, name: t.Name, params: Params, body: t.Block) -> t.Decl:
        return t.Decl(span, "step", name, params=params or (), body=body)

    def action(self, span: Span, name: t.Name, params: Params, body: t.Block) -> t.Decl:
        return t.Decl(span, "action", name, params=params or (), body=body)

    def outcome(
        self, span: Span, keyword: str, name: t.Name, text: t.Text | None, moment: t.Name | None, condition: t.Expr
    ) -> t.Decl:
        return t.Claim(span, keyword, name, moment, text, formula=condition)

    def property(
        self, span: Span, keyword: str, name: t.Name, moment: t.Name | None, params: Params, condition: t.Expr
    ) -> t.Decl:
        return t.Claim(span, keyword, name, moment, params=params or (), formula=condition)

    def example(
        self,
        span: Span,
        name: t.Name,
        text: t.Text | None,
        bindings: tuple[tuple[t.Name, t.Expr], ...] | None,
        body: t.Block,
    ) -> t.Decl:
        return t.Example(span, "example", name, text, bindings or (), body=body)

    def limit(self, span: Span, turns: t.Number) -> t.Decl:
        return t.Decl(span, "limit", _own_name(span, "the limit"), formula=turns)

    def param(self, span: Span, name: t.Name, domain: t.Expr | None) -> t.Param:
        return t.Param(span, name, domain)

    # Edits

    def target(self, span: Span, name: t.Name, _: str | None, inner: t.Name | None) -> t.Name:
        return t.Name(span, f"{name.text}'s {inner.text}") if inner else name

    def role(self, span: Span, name: t.Name) -> t.Name:
        return t.Name(span, f"{name.text} player")

    def replace(self, span: Span, declaration: t.Decl) -> t.Edit:
        return t.Edit(span, "replace", declaration.name, declaration=declaration)

    def change_formula(self, span: Span, target: t.Name, params: Params, formula: t.Expr) -> t.Edit:
        return t.Edit(span, "change", target, params or (), formula)

    def change_steps(self, span: Span, target: t.Name, params: Params, body: t.Block) -> t.Edit:
        return t.Edit(span, "change", target, params or (), body=body)

    def change_source(self, span: Span, target: t.Name, rows: t.Expr) -> t.Edit:
        return t.Edit(span, "change from", target, formula=rows)

    def addition(self, span: Span, side: str, target: t.Name, params: Params, body: t.Block) -> t.Edit:
        return t.Edit(span, side, target, params or (), body=body)

    def removal(self, span: Span, *targets: t.Name) -> list[t.Edit]:
        return [t.Edit(span, "remove", target) for target in targets]

    def entry_removal(self, span: Span, entry: t.Expr, target: t.Name) -> t.Edit:
        return t.Edit(span, "remove from", target, formula=entry)

    # Statements

    def block(self, span: Span, inline: t.Stmt | None) -> t.Block:
        if isinstance(inline, t.Sequel):
            raise error(f"`{inline.word}` starts a line of its own", inline.span)
        return (inline,) if inline else self._nested()

    def roll(self, span: Span, dice: tuple[t.Expr, ...]) -> t.Stmt:
        return t.Command(span, "roll", dice)

    def pick(self, span: Span, names: tuple[t.Name, ...], domain: t.Expr) -> t.Stmt:
        return t.Command(span, "pick", (*names, domain))

    def given_choice(self, span: Span, choices: tuple[t.Expr, ...]) -> t.Stmt:
        return t.Command(span, "choose", choices)

    def offer(self, span: Span, mood: str, actions: tuple[t.Expr, ...], prompt: t.Expr | None) -> t.Stmt:
        return t.Offer(span, mood == "may", actions, prompt)

    def otherwise(self, span: Span, body: t.Block) -> t.Stmt:
        return t.Sequel(span, "otherwise", body)

    def when(self, span: Span, condition: t.Expr, body: t.Block) -> t.Stmt:
        return t.If(span, condition, body)

    def else_when(self, span: Span, condition: t.Expr, body: t.Block) -> t.Stmt:
        return t.Sequel(span, "else if", (t.If(span, condition, body),))

    def else_only(self, span: Span, body: t.Block) -> t.Stmt:
        return t.Sequel(span, "else", body)

    def each_do(self, span: Span, name: t.Name, source: t.Expr, condition: t.Expr | None, body: t.Block) -> t.Stmt:
        return t.For(span, name, t.Comprehension(span, "each", name, source, condition) if condition else source, body)

    def act_as(self, span: Span, players: t.Expr, together: str | None, body: t.Block) -> t.Stmt:
        return t.As(span, players, bool(together), body)

    def repeat(self, span: Span, times: t.Expr | None, until: t.Expr | None, body: t.Block) -> t.Stmt:
        return t.Repeat(span, times, until, body)

    # Formulas

    def listing(self, span: Span, *items: t.Expr) -> t.Expr:
        return t.Listing(span, items, bracketed=not items or items[0].span.start > span.start)

    def binary(self, span: Span, left: t.Expr, operator: str, right: t.Expr) -> t.Expr:
        return t.Operation(span, operator, (left, right))

    def negative(self, span: Span, _: str, operand: t.Expr) -> t.Expr:
        return t.Operation(span, "-", (t.Number(span, 0), operand))

    def test(self, span: Span, *parts: Any) -> Test:
        return " ".join(parts[:-1]), parts[-1]

    def tested(self, span: Span, subject: t.Expr, test: Test) -> t.Expr:
        return self.binary(span, subject, *test)

    def quantified(self, span: Span, form: str, name: t.Name, source: t.Expr, condition: t.Expr) -> t.Expr:
        return t.Comprehension(span, form, name, source, condition)

    def quantified_test(self, span: Span, form: str, name: t.Name, source: t.Expr, test: Test) -> t.Expr:
        return t.Comprehension(span, form, name, source, self.tested(span, name, test))

    def selection(
        self,
        span: Span,
        form: str,
        name: t.Name,
        source: t.Expr,
        condition: t.Expr | None,
        extreme: str | None,
        key: t.Expr | None,
    ) -> t.Expr:
        return t.Comprehension(span, form, name, source, condition, key, extreme)

    def mapping(self, span: Span, result: t.Expr, name: t.Name, source: t.Expr, condition: t.Expr | None) -> t.Expr:
        return t.Comprehension(span, "for", name, source, condition, result)

    def field(self, span: Span, owner: t.Expr, _: str, name: t.Name) -> t.Expr:
        return t.Field(span, owner, name)

    def mine(self, span: Span, name: t.Name) -> t.Expr:
        return t.Field(span, t.Name(Span(span.source, span.start, span.start + 2), "me"), name)

    def call(self, span: Span, name: t.Name, *arguments: t.Expr) -> t.Expr:
        return t.Call(span, name, arguments)


def _own_name(span: Span, name: str) -> t.Name:
    """The name of a declaration that a game has one of. The space in it keeps it apart from designers' names."""
    return t.Name(Span(span.source, span.start, span.start + len(name.removeprefix("the "))), name)


def _reference(written: t.Name | t.Text) -> t.Name:
    """A bundled name, or a path as it stands between its quotes, where a backslash separates folders."""
    if isinstance(written, t.Name):
        return written
    span = written.span
    return t.Name(span, span.source.text[span.start + 1 : span.end - 1].replace("\\", "/"))
