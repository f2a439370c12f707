"""Puts formulas and statements into a rulebook's words."""

from __future__ import annotations

import re

from attrs import frozen

from gdl.diagnostics import listed
from gdl.syntax import tree as t
from gdl.variants import Rulebook

from .narrowing import spoken

_NAMES = {"me": "you", "active": "the player whose turn it is", "others": "the other players", "players": "the players"}
_SIGNS = {
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "is in": "is one of",
    "is not in": "is not one of",
    "*": "times",
    "/": "divided by",
    "+": "plus",
    "-": "minus",
}
_FUNCTIONS = {
    "count": "the number of {}",
    "sum": "the total of {}",
    "min": "the lowest of {}",
    "max": "the highest of {}",
    "first": "the first of {}",
    "last": "the last of {}",
    "abs": "{} without its sign",
    "base": "the usual result for {}",
}
_BINDING = {"if": 0, "or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "[]": 8}
_COMPARING = 4


@frozen
class Paragraph:
    text: str
    under: tuple[Paragraph, ...] = ()


class Phraser:
    def __init__(self, book: Rulebook) -> None:
        self.book = book

    def phrase(self, formula: t.Expr | None, binding: int = 0) -> str:
        """`binding` is how tightly the words around it hold; a looser formula is put in brackets."""
        match formula:
            case t.Number():
                return str(formula.value)
            case t.Text():
                return (
                    '"'
                    + "".join(part if isinstance(part, str) else f"[{self.phrase(part)}]" for part in formula.parts)
                    + '"'
                )
            case t.Name(text="base"):
                return "the usual"
            case t.Name():
                return _NAMES.get(formula.text) or spoken(formula.text)
            case t.Field(owner=t.Name(text="me")):
                return f"your {spoken(formula.name.text)}"
            case t.Field():
                owner = self.phrase(formula.owner, 8)
                return f"{owner}'{'s' * (not owner.endswith('players'))} {spoken(formula.name.text)}"
            case t.Call():
                arguments = listed(self.phrase(argument, 1) for argument in formula.arguments)
                own = formula.name.text in self.book.entries or formula.name.text not in _FUNCTIONS
                return (
                    f"{spoken(formula.name.text)} ({arguments})"
                    if own
                    else _FUNCTIONS[formula.name.text].format(arguments)
                )
            case t.Listing():
                items = [self.phrase(item, 1) for item in formula.items]
                return f"[{', '.join(items)}]" if formula.bracketed and items else ", ".join(items) or "nothing"
            case t.Comprehension():
                return f"({self.comprehension(formula)})" if binding > 2 else self.comprehension(formula)
            case t.Operation():
                words = self.operation(formula)
                return f"({words})" if _BINDING.get(formula.operator, _COMPARING) < binding else words
        return ""

    def operation(self, formula: t.Operation) -> str:
        operator, binding = formula.operator, _BINDING.get(formula.operator, _COMPARING)
        first, *rest = (
            self.phrase(each, binding + (at > 0 and binding > 4)) for at, each in enumerate(formula.operands)
        )
        match operator:
            case "if":
                return f"{rest[0]} if {first}; otherwise {rest[1]}"
            case "not":
                return f"it is not so that {first}"
            case "[]":
                return f"{first} at {', '.join(self.phrase(each) for each in formula.operands[1:])}"
            case "some of":
                return f"one or more of {first}"
            case "->":
                return f"{first} to {rest[0]}"
            case "-" if formula.operands[0].span == formula.span:
                return f"-{rest[0]}"
        return re.sub(r"^you is\b", "you are", f"{first} {_SIGNS.get(operator, operator)} {rest[0]}")

    def comprehension(self, formula: t.Comprehension) -> str:
        name, condition = spoken(formula.name.text), self.phrase(formula.condition)
        among = f"{name} in {self.phrase(formula.source, 5)}"
        if formula.form in ("some", "every", "no"):
            short = isinstance(formula.condition, t.Operation) and formula.condition.operands[0] is formula.name
            return (
                f"{formula.form} {among} {condition.removeprefix(name + ' ') if short else f'is such that {condition}'}"
            )
        among += f" where {condition}" * bool(condition)
        if formula.form == "for":
            return f"{self.phrase(formula.result)} for each {among}"
        return f"{formula.form} {among}" + f" with the {formula.extreme} {self.phrase(formula.result)}" * bool(
            formula.extreme
        )

    def steps(self, block: t.Block) -> tuple[Paragraph, ...]:
        return tuple(paragraph for statement in block for paragraph in self.statement(statement))

    def under(self, opening: str, block: t.Block) -> list[Paragraph]:
        inner = self.steps(block)
        if len(inner) == 1 and not inner[0].under:
            return [Paragraph(f"{opening}, {inner[0].text[0].lower()}{inner[0].text[1:]}")]
        return [Paragraph(f"{opening}:", inner)] if inner else []

    def statement(self, s: t.Stmt) -> list[Paragraph]:
        match s:
            case t.If():
                return [*self.under(f"If {self.phrase(s.condition)}", s.then or ()), *self.otherwise(s)]
            case t.For():
                source = self.phrase(s.source)
                return self.under(
                    f"For {source}" if source.startswith("each ") else f"For each {spoken(s.name.text)} in {source}",
                    s.body,
                )
            case t.As():
                manner = "all at once and in secret" if s.at_once else "one after another"
                return self.under(f"As {self.phrase(s.players)}, {manner}", s.body)
            case t.Repeat():
                limit = [f"{self.phrase(s.times)} times"] * bool(s.times) + [f"until {self.phrase(s.until)}"] * bool(
                    s.until
                )
                return self.under(f"Repeat {' or '.join(limit) or 'again and again'}", s.body)
            case t.Attempt():
                first = self.statement(s.first)
                return (
                    [*first, *self.under("If there is no such option", s.otherwise)]
                    if first
                    else list(self.steps(s.otherwise))
                )
            case t.Offer():
                actions = [self.phrase(each) for each in s.actions if not self.removed(each)]
                return [Paragraph(f"You {'may' if s.optional else 'must'} {listed(actions, 'or')}.")] if actions else []
        assert isinstance(s, t.Command)
        words = self.command(s)
        return [Paragraph(f"{words[0].upper()}{words[1:]}.")] if words else []

    def otherwise(self, s: t.If) -> list[Paragraph]:
        inner = s.otherwise[0] if s.otherwise else None
        if isinstance(inner, t.If) and inner.span.text.startswith("else"):
            return [*self.under(f"Otherwise, if {self.phrase(inner.condition)}", inner.then), *self.otherwise(inner)]
        return self.under("Otherwise" if self.steps(s.then) else f"Unless {self.phrase(s.condition)}", s.otherwise)

    def removed(self, call: t.Expr | None) -> bool:
        name = call.name if isinstance(call, t.Call) else call
        return isinstance(name, t.Name) and name.text in self.book.removed

    def command(self, s: t.Command) -> str:
        """Announcements and labels are left out: they tell of the rules, and are not rules themselves."""
        words, way = [self.phrase(each) for each in s.operands], "under" if s.under else "to"

        def part(opening: str, at: int) -> str:
            return f" {opening} {words[at]}" if words[at] else ""

        match s.verb:
            case "let" | "set":
                return f"let {words[0]} be {words[1]}" if s.verb == "let" else f"set {words[0]} to {words[1]}"
            case "roll":
                return f"roll {listed(words)}"
            case "pick":
                return f"pick {listed(words[:-1])} at random from {words[-1]}"
            case "deal":
                return f"deal {words[0]} in random order to {words[1]}"
            case "shuffle" | "show" | "remove":
                return f"{s.verb} {words[0]}{part({'shuffle': 'into', 'show': 'to', 'remove': 'from'}[s.verb], 1)}"
            case "draw":
                return f"draw {words[0] or 'one'} from {words[1]} {way} {words[2]}{part('and call it', 3)}"
            case "move":
                return f"move {words[0]}{part('from', 1)} {way} {words[2]}"
            case "add":
                return f"add {words[0]} {way} {words[1]}"
            case "take turns":
                return f"take turns{part('starting with', 0)}{part('until', 1)}"
            case "end":
                return f"end the {words[0]}"
            case "needs":
                return f"only if {words[0]}"
            case "do" if not self.removed(s.operands[0]):
                return (
                    f"do {words[0]}".replace("do the usual result for", "do the usual with")
                    if t.mentions(s, "base")
                    else words[0]
                )
        return ""
