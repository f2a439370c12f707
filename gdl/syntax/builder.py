"""Turns Lark's parse of one line into syntax nodes. Each public method is named for a rule of the grammar."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import lark
from attrs import evolve, frozen

from .. import keywords, limits
from ..diagnostics import error
from ..keywords import ClaimKind, Connective, Extreme, Operator, Quantifier, Relation, Visibility
from ..source import Source, Span
from . import tree as t
from .layout import PLAIN, too_deep

Parse = lark.Tree[lark.Token]
Names = tuple[t.Name, ...] | None
Params = tuple[t.Param, ...] | None

_TEXT_PART = re.compile(r"\\(?P<escaped>.)|\{(?P<hole>[^{}]*)\}|(?P<brace>[{}])|(?P<wrap>[ \t]*\n\s*)|.", re.DOTALL)
# Rules whose parts are a node's fields, in order.
_NODES: dict[str, Callable[..., t.Node]] = {
    "let": t.Let,
    "assign": t.Set,
    "roll": t.Roll,
    "pick": t.Pick,
    "deal": t.Deal,
    "shuffle": t.Shuffle,
    "draw": t.Draw,
    "move": t.Move,
    "add": t.Add,
    "discard": t.Remove,
    "show": t.Show,
    "say": t.Say,
    "do": t.Do,
    "offer": t.Offer,
    "otherwise": t.Fallback,
    "each_do": t.For,
    "repeat": t.Repeat,
    "take_turns": t.TakeTurns,
    "write": t.Write,
    "play_game": t.PlayGame,
    "leave": t.End,
    "label": t.Label,
    "needs": t.Needs,
    "given_chance": t.Chance,
    "given_choice": t.Choose,
    "refusal": t.Refuse,
    "expectation": t.Expect,
    "each_player": t.Each,
    "each_square": t.Each,
    "param": t.Param,
    "trait": t.Param,
    "place": t.Place,
    "binding": t.Binding,
    "grid": t.Grid,
    "track": t.Track,
    "interval": t.Range,
    "arrow": t.Arrow,
    "sized_group": t.Subsets,
    "negation": t.Not,
    "quantified": t.Quantified,
    "hexagon": t.Hexagon,
    "rims": t.Rims,
    "pass_on": t.Pass,
}
# Rules that are one of a few keywords, and what each turns into.
_KEYWORDS: dict[str, Callable[[str], object]] = {
    "sight": Visibility,
    "heap": t.HeapForm,
    "ending": ClaimKind,
    "claim": ClaimKind,
    "extreme": Extreme,
    "quantity": Quantifier,
    "phase": lambda word: f"the {word}",
    "side": lambda word: t.Before if word == "before" else t.After,
    "lattice": lambda word: word == "hex",
    "way": lambda word: word == "under",
    "mood": lambda word: word == "may",
    "article": lambda word: word == "the",
    "rim": lambda word: word == "corners",
    "depth": lambda word: word == "onto",
    "deferred": lambda _: True,
    "together": lambda _: True,
    "stepwise": lambda _: True,
    "whole": lambda _: True,
}
_TUPLES = {"names", "params", "traits", "bindings", "posts", "loop"}
_LEAVES = {"name", "number", "text"}
_LEFT_CHAINS = {"either", "conjunction", "additive", "multiplicative"}


@frozen
class Else:
    """An `else` line, until the parser joins it to the `if` above. With a condition it is an `else if`."""

    span: Span
    condition: t.Expr | None
    body: t.Block


class Builder:
    """Builds the nodes of one line.

    `nested` gives the block under it, and `hole` parses the formula in a text's braces.
    """

    def __init__(
        self, source: Source, nested: Callable[[], t.Block], hole: Callable[[Span], t.Expr], shift: int
    ) -> None:
        self._source = source
        self._nested = nested
        self._hole = hole
        self._shift = shift  # how far the line has moved since Lark parsed it

    def build(self, parsed: Parse | lark.Token | None, depth: int = 0) -> Any:
        if parsed is None:
            return None
        if isinstance(parsed, lark.Token):
            return self._leaf(parsed)
        span, rule = self._span(parsed), str(parsed.data)
        if depth > limits.NESTING:
            raise too_deep(span)
        if rule in _LEFT_CHAINS:
            return self._chain(parsed, depth + 1)
        if rule == "conditional":
            return self._conditional(parsed, depth + 1)
        parts = [self.build(child, depth + 1) for child in parsed.children]
        if rule in _NODES:
            return _NODES[rule](span, *parts)
        if rule in _KEYWORDS:
            return _KEYWORDS[rule](" ".join(parts))
        if rule in _TUPLES:
            return tuple(parts)
        if rule in _LEAVES:
            return parts[0]
        return getattr(self, rule)(span, *parts)

    def _span(self, parsed: Parse) -> Span:
        return Span(self._source, parsed.meta.start_pos + self._shift, parsed.meta.end_pos + self._shift)

    def _chain(self, parsed: Parse, depth: int) -> t.Expr:
        """Flattens a chain of operators, without recursion. The grammar reads `a + b - c` as `(a + b) - c`."""
        links: list[Parse] = []
        leftmost: Any = parsed
        while isinstance(leftmost, lark.Tree) and leftmost.data == parsed.data:
            links.append(leftmost)
            leftmost = leftmost.children[0]
        links.reverse()
        first = self.build(leftmost, depth)
        operands = [self.build(link.children[2], depth) for link in links]
        if parsed.data in ("either", "conjunction"):
            return t.Logic(self._span(parsed), Connective(parsed.children[1]), (first, *operands))
        terms = (
            t.Term(self._span(link), Operator(link.children[1]), operand)
            for link, operand in zip(links, operands, strict=True)
        )
        return t.Arithmetic(self._span(parsed), first, tuple(terms))

    def _conditional(self, parsed: Parse, depth: int) -> t.Expr:
        cases = []
        rest: Any = parsed
        while isinstance(rest, lark.Tree) and rest.data == "conditional":
            span = self._span(rest)
            condition, result, rest = rest.children
            cases.append(t.Case(span, self.build(condition, depth), self.build(result, depth)))
        return t.Conditional(self._span(parsed), tuple(cases), self.build(rest, depth))

    def _leaf(self, token: lark.Token) -> t.Expr | str:
        span = Span(self._source, (token.start_pos or 0) + self._shift, (token.end_pos or 0) + self._shift)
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
        for found in _TEXT_PART.finditer(self._source.text, span.start + 1, span.end - 1):
            if found["brace"]:
                hint = f"Write a name in braces, like {{me}}, or `\\{found[0]}` for the brace itself."
                raise error("this brace has no partner", Span(self._source, *found.span()), hint)
            if found["hole"] is not None:
                parts += ["".join(run).translate(PLAIN), self._hole(Span(self._source, *found.span("hole")))]
                run = []
            elif found["wrap"]:
                run.append(" ")
            else:
                run.append(found["escaped"] or found[0])
        parts.append("".join(run).translate(PLAIN))
        return t.Text(span, tuple(part for part in parts if part))

    # Headings

    def game(self, span: Span, title: t.Text) -> t.Heading:
        return t.Title(span, title.plain)

    def variant(self, span: Span, title: t.Text, base: t.Name | t.Text | None) -> t.Heading:
        return t.Title(span, title.plain, True, _reference(base) if base else None)

    def use(self, span: Span, part: t.Name | t.Text) -> t.Heading:
        return t.Use(span, _reference(part))

    def about(self, span: Span, text: t.Text) -> t.Heading:
        return t.About(span, text.plain)

    def description(self, span: Span, target: t.Name, text: t.Text) -> t.Heading:
        return t.Description(span, target, text)

    def format(self, span: Span, version: t.Number, added: Names) -> t.Heading:
        return t.Format(span, version.value, added or ())

    def intended(self, span: Span, *parts: Any) -> t.Heading:
        return t.Intended(span, parts[:-1], parts[-1])

    # Declarations

    def players(self, span: Span, counts: t.Expr, going: t.Name | None) -> t.Decl:
        return t.Players(span, _own_name(span, "players"), going, formula=counts)

    def kind(self, span: Span, name: t.Name, words: t.Expr) -> t.Decl:
        return t.Kind(span, name, formula=words)

    def piece(self, span: Span, name: t.Name, params: Params, *rest: Any) -> t.Decl:
        family, rows, copies, called, shape = rest
        return t.Piece(span, name, family, rows, copies, called, shape, params=params or ())

    def setting(self, span: Span, name: t.Name, domain: t.Expr, default: t.Expr) -> t.Decl:
        return t.Setting(span, name, domain, formula=default)

    def die(
        self, span: Span, visibility: Visibility | None, name: t.Name, keys: t.Expr | None, faces: t.Expr
    ) -> t.Decl:
        return t.Die(span, name, visibility, formula=faces, keys=keys)

    def value(self, span: Span, visibility: Visibility | None, name: t.Name, *rest: Any) -> t.Decl:
        keys, domain, initial, file, during = rest
        return t.Value(span, name, visibility, domain, file, formula=initial, keys=keys, during=during or ())

    def token(self, span: Span, visibility: Visibility | None, name: t.Name, *rest: Any) -> t.Decl:
        keys, board, initial, during = rest
        return t.Token(span, name, visibility, board, formula=initial, keys=keys, during=during or ())

    def pile(self, span: Span, visibility: Visibility | None, form: t.HeapForm, name: t.Name, *rest: Any) -> t.Decl:
        keys, piece, contents, refill, during = rest
        return t.Heap(span, name, visibility, form, piece, refill, formula=contents, keys=keys, during=during or ())

    def board(self, span: Span, visibility: Visibility | None, name: t.Name, *rest: Any) -> t.Decl:
        piece, shape, square, missing, during = rest
        holes = t.Selection(span, False, square, name, missing) if square else None
        return t.Board(span, name, visibility, piece, shape, holes, during=during or ())

    def map(self, span: Span, *places: t.Place) -> t.Map:
        return t.Map(span, places)

    def arrows(self, span: Span, name: t.Name, board: t.Name, arrows: t.Expr) -> t.Decl:
        return t.Arrows(span, name, board, formula=arrows)

    def arrows_in_file(self, span: Span, name: t.Name, board: t.Name, file: t.Text) -> t.Decl:
        return t.Arrows(span, name, board, file)

    def links(self, span: Span, name: t.Name, board: t.Name, paths: t.Expr) -> t.Decl:
        return t.Links(span, name, board, formula=paths)

    def look(self, span: Span, name: t.Name, params: Params, looks: t.Expr) -> t.Decl:
        return t.Look(span, name, params=params or (), formula=looks)

    def team(self, span: Span, formula: t.Expr) -> t.Decl:
        return t.Team(span, _own_name(span, keywords.TEAM), formula=formula)

    def rule(self, span: Span, name: t.Name, params: Params, formula: t.Expr) -> t.Decl:
        return t.Rule(span, name, params=params or (), formula=formula)

    def bot_score(self, span: Span, formula: t.Expr) -> t.Decl:
        return t.BotScore(span, _own_name(span, keywords.BOT_SCORE), formula=formula)

    def score(self, span: Span, formula: t.Expr) -> t.Decl:
        return t.Score(span, _own_name(span, keywords.SCORE), formula=formula)

    def figure(self, span: Span, name: t.Name, params: Params, formula: t.Expr, condition: t.Expr | None) -> t.Decl:
        return t.Figure(span, name, condition, params=params or (), formula=formula)

    def first_named(self, span: Span, player: t.Expr) -> t.Decl:
        return t.FirstPlayer(span, _own_name(span, keywords.FIRST_PLAYER), formula=player)

    def first_random(self, span: Span) -> t.Decl:
        return t.FirstPlayer(span, _own_name(span, keywords.FIRST_PLAYER))

    def first_asked(self, span: Span, question: t.Text) -> t.Decl:
        return t.FirstPlayer(span, _own_name(span, keywords.FIRST_PLAYER), question=question)

    def first_contest(self, span: Span, extreme: Extreme, key: t.Expr, body: t.Block) -> t.Decl:
        return t.FirstPlayer(span, _own_name(span, keywords.FIRST_PLAYER), extreme, formula=key, body=body)

    def next_player(self, span: Span, player: t.Expr) -> t.Decl:
        return t.NextPlayer(span, _own_name(span, keywords.NEXT_PLAYER), formula=player)

    def phase_step(self, span: Span, key: str, body: t.Block) -> t.Decl:
        return t.Phase(span, _own_name(span, key), body=body)

    def step(self, span: Span, name: t.Name, params: Params, body: t.Block) -> t.Decl:
        return t.Step(span, name, params=params or (), body=body)

    def trigger(
        self, span: Span, side: type[t.Before | t.After], moment: t.Name, params: Params, place: t.Expr
    ) -> tuple[t.Trigger, tuple[t.Param, ...]]:
        return t.Trigger(span, side is t.After, moment, place), params or ()

    def effect(self, span: Span, name: t.Name, own: Params, *rest: Any) -> t.Decl:
        (trigger, parts), body = rest[0] or (None, ()), rest[1]
        if own and own[1:]:
            raise error("an effect is given only its own piece", own[1].span)
        nowhere = Span(span.source, name.span.end, name.span.end)
        nameless = (t.Param(nowhere, t.Name(nowhere, ""), None),)
        return t.PieceEffect(span, name, trigger, params=(*(own or nameless), *parts), body=body)

    def action(self, span: Span, name: t.Name, params: Params, part_by_part: bool | None, body: t.Block) -> t.Decl:
        return t.Action(span, name, bool(part_by_part), params=params or (), body=body)

    def outcome(
        self, span: Span, kind: ClaimKind, name: t.Name, text: t.Text | None, moment: t.Name | None, condition: t.Expr
    ) -> t.Decl:
        return t.Claim(span, name, kind, moment, text, formula=condition)

    def property(
        self, span: Span, kind: ClaimKind, name: t.Name, moment: t.Name | None, params: Params, condition: t.Expr
    ) -> t.Decl:
        return t.Claim(span, name, kind, moment, params=params or (), formula=condition)

    def example(self, span: Span, name: t.Name, text: t.Text | None, *rest: Any) -> t.Decl:
        bindings, from_the_start, body = rest
        return t.Example(span, name, text, bindings or (), bool(from_the_start), body=body)

    def limit(self, span: Span, turns: t.Number) -> t.Decl:
        return t.Limit(span, _own_name(span, keywords.LIMIT), formula=turns)

    # Edits

    def target(self, span: Span, name: t.Name, _: str | None, inner: t.Name | None) -> t.Name:
        return t.Name(span, f"{name.text}'s {inner.text}") if inner else name

    def role(self, span: Span, name: t.Name) -> t.Name:
        return t.Name(span, f"{name.text} player")

    def replace(self, span: Span, declaration: t.Decl) -> t.Edit:
        return t.Replace(span, declaration.name, declaration)

    def change_formula(self, span: Span, target: t.Name, params: Params, formula: t.Expr) -> t.Edit:
        return t.Change(span, target, params=params or (), formula=formula)

    def change_steps(self, span: Span, target: t.Name, params: Params, body: t.Block) -> t.Edit:
        return t.Change(span, target, params=params or (), body=body)

    def change_source(self, span: Span, target: t.Name, rows: t.Expr) -> t.Edit:
        return t.ChangeSource(span, target, formula=rows)

    def addition(
        self, span: Span, side: type[t.Before | t.After], target: t.Name, params: Params, body: t.Block
    ) -> t.Edit:
        return side(span, target, params=params or (), body=body)

    def removal(self, span: Span, *targets: t.Name) -> list[t.Edit]:
        return [t.Removal(span, target) for target in targets]

    def entry_removal(self, span: Span, *written: t.Expr) -> list[t.Edit]:
        *entries, target = written
        assert isinstance(target, t.Name)
        return [t.EntryRemoval(span, target, formula=entry) for entry in entries]

    # Statements

    def cancel(self, span: Span, name: t.Name, text: t.Text | None) -> t.End:
        return t.End(span, name, text, cancels=True)

    def block(self, span: Span, inline: t.Stmt | Else | t.Fallback | None) -> t.Block:
        if isinstance(inline, t.Fallback):
            raise error("`otherwise` starts a line of its own", inline.span)
        if isinstance(inline, Else):
            raise error(f"`{'else if' if inline.condition else 'else'}` starts a line of its own", inline.span)
        return (inline,) if inline else self._nested()

    def when(self, span: Span, condition: t.Expr, body: t.Block) -> t.Stmt:
        return t.If(span, (t.Branch(span, condition, body),))

    def else_when(self, span: Span, condition: t.Expr, body: t.Block) -> Else:
        return Else(span, condition, body)

    def else_only(self, span: Span, body: t.Block) -> Else:
        return Else(span, None, body)

    def act_as(self, span: Span, players: t.Expr, at_once: bool | None, body: t.Block) -> t.Stmt:
        return t.As(span, players, bool(at_once), body)

    # Formulas

    def bracketed(self, span: Span, formula: t.Expr) -> t.Expr:
        return evolve(formula, brackets=(*formula.brackets, span))

    def listing(self, span: Span, *items: t.Expr) -> t.Expr:
        return t.Listing(span, items, square_brackets=False)

    def literal(self, span: Span, *items: t.Expr) -> t.Expr:
        return t.Listing(span, items, square_brackets=True)

    def mapping(self, span: Span, result: t.Expr, *loops: tuple[t.Name, t.Expr, t.Expr | None]) -> t.Expr:
        for depth, loop in enumerate(reversed(loops)):
            result = t.Mapping(span, result, *loop, has_more_loops=depth > 0)
        return result

    def any_group(self, span: Span, source: t.Expr) -> t.Expr:
        return t.Subsets(span, None, source)

    def negative(self, span: Span, _: str, operand: t.Expr) -> t.Expr:
        return t.Negative(span, operand)

    def test(self, span: Span, *parts: Any) -> tuple[Relation, t.Expr]:
        *words, operand = parts
        return Relation(" ".join(words)), operand

    def tested(self, span: Span, subject: t.Expr, test: tuple[Relation, t.Expr]) -> t.Expr:
        return t.Comparison(span, subject, *test)

    def quantified_test(
        self, span: Span, quantifier: Quantifier, name: t.Name, source: t.Expr, test: tuple[Relation, t.Expr]
    ) -> t.Expr:
        return t.Quantified(span, quantifier, name, source, self.tested(span, name, test))

    def selection(self, span: Span, only_one: bool, name: t.Name, source: t.Expr, *rest: Any) -> t.Expr:
        so_long_as, condition, extreme, key = rest
        return t.Selection(span, only_one, name, source, condition, extreme, key, so_long_as)

    def index(self, span: Span, subject: t.Expr, first: t.Expr, second: t.Expr | None) -> t.Expr:
        return t.Index(span, subject, (first, second) if second else (first,))

    def attribute(self, span: Span, subject: t.Expr, _: str, name: t.Name) -> t.Expr:
        return t.Attribute(span, subject, name)

    def mine(self, span: Span, name: t.Name) -> t.Expr:
        return t.Attribute(span, t.Name(Span(span.source, span.start, span.start + len("my")), "me"), name)

    def call(self, span: Span, name: t.Name, *arguments: t.Expr) -> t.Expr:
        return t.Call(span, name, arguments)


def _own_name(span: Span, key: str) -> t.Name:
    """Returns the name of a declaration that a game has one of, which is the keyword that starts its line."""
    return t.Name(Span(span.source, span.start, span.start + len(keywords.as_written(key))), key)


def _reference(written: t.Name | t.Text) -> t.Name:
    """Returns the name by which a line refers to a file: a bundled name, or a path in quotes."""
    return written if isinstance(written, t.Name) else written.as_path
