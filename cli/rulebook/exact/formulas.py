"""Reads formulas out literally."""

from __future__ import annotations

import enum
from typing import assert_never

from attrs import evolve

from gdl import builtins
from gdl.diagnostics import listed
from gdl.keywords import Connective, Operator, Relation
from gdl.loading.ruleset import RuleSet
from gdl.model.topology import DIRECTIONS
from gdl.syntax import tree as t

from ...display.wording import several, spoken
from ..vocabulary import OPERATORS, WORDS

_NAMES = {
    "me": "you",
    "active": "the player whose turn it is",
    "previous": "the player who took the last turn",
    "others": "the other players",
    "partners": "your partners",
    "over": "the game is over",
    "turn_number": "the number of the turn",
    "base": "the usual",
    **{word: word for word in ("true", "false", "none", "all", *DIRECTIONS)},
}
_SPECIAL_CALLS = {"base": "the usual result for {}", "earlier": "{} as it was before", "afterwards": "afterwards {}"}
_ADJECTIVES = {"old", "new", "other", "first", "second", "third", "fourth", "fifth", "last", "next", "chosen"}
_RELATIONS = {
    Relation.LESS: "is less than",
    Relation.AT_MOST: "is at most",
    Relation.MORE: "is more than",
    Relation.AT_LEAST: "is at least",
}
_OPPOSITES = {
    Relation.IS: Relation.IS_NOT,
    Relation.IS_NOT: Relation.IS,
    Relation.IS_IN: Relation.IS_NOT_IN,
    Relation.IS_NOT_IN: Relation.IS_IN,
}
_DEEPEST_LOOK = 20  # rules followed to see whether a formula is true or false


class Precedence(enum.IntEnum):
    """How tightly words hold together. A formula that is looser than its surroundings is put in brackets."""

    LOOSEST = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    ARGUMENT = 7
    TIGHTEST = 8


class Phraser:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        kinds = [entry for entry in rules.entries.values() if isinstance(entry.declaration, t.Kind)]
        written = [layer.formula for kind in kinds for layer in kind.layers if layer.formula]
        self.words = {word.span.text for formula in written for word in t.items_of(formula)}

    def phrase(self, formula: t.Expr | None, around: Precedence = Precedence.LOOSEST) -> str:
        if formula is None:
            return ""
        words, own = self._phrase(formula)
        return f"({words})" if own < around else words

    def _phrase(self, formula: t.Expr) -> tuple[str, Precedence]:
        match formula:
            case t.Number():
                return str(formula.value), Precedence.TIGHTEST
            case t.Text():
                words = "".join(part if isinstance(part, str) else self.blank(part) for part in formula.parts)
                return f'"{words}"', Precedence.TIGHTEST
            case t.Name():
                return self.name(formula.text), Precedence.TIGHTEST
            case t.Attribute():
                return self.attribute(formula), Precedence.TIGHTEST
            case t.Index():
                return self.index(formula), Precedence.TIGHTEST
            case t.Call():
                trails_off = len(formula.arguments) > 1
                return self.call(formula), Precedence.COMPARISON if trails_off else Precedence.TIGHTEST
            case t.Listing():
                if formula.square_brackets:
                    return f"[{self.items(formula)}]", Precedence.TIGHTEST
                return self.items(formula), Precedence.LOOSEST
            case t.Quantified() | t.Selection() | t.Mapping():
                return self.comprehension(formula), Precedence.LOOSEST
            case t.Conditional():
                cases = [f"if {self.inner(case.condition)}, {self.inner(case.result)}" for case in formula.cases]
                return "; otherwise, ".join([*cases, self.phrase(formula.otherwise)]), Precedence.LOOSEST
            case t.Logic():
                return self.logic(formula)
            case t.Not():
                return self.negation(formula.operand), Precedence.NOT
            case t.Comparison():
                return self.comparison(formula), Precedence.COMPARISON
            case t.Arithmetic():
                return self.arithmetic(formula)
            case t.Negative():
                sign = "-" if isinstance(formula.operand, t.Number) else "minus "
                return sign + self.phrase(formula.operand, Precedence.ARGUMENT), Precedence.SUM
            case t.Range():
                return self.pair(formula.low, "to", formula.high), Precedence.COMPARISON
            case t.Arrow():
                return self.pair(formula.tail, "to", formula.head), Precedence.COMPARISON
            case t.Subsets():
                size = self.phrase(formula.size, Precedence.COMPARISON) or "one or more"
                return f"{size} of {self.phrase(formula.source, Precedence.COMPARISON)}", Precedence.COMPARISON
            case _:
                assert_never(formula)

    def blank(self, formula: t.Expr) -> str:
        """Words a formula that is filled into a text during play, in square brackets."""
        words = self.phrase(formula)
        return "[your name]" if words == "you" else f"[{words}]"

    def inner(self, formula: t.Expr) -> str:
        """Words a formula that more words will follow, in brackets if it would run on into them."""
        return self.phrase(formula, Precedence.OR)

    def pair(self, left: t.Expr, link: str, right: t.Expr) -> str:
        return f"{self.phrase(left, Precedence.COMPARISON)} {link} {self.phrase(right, Precedence.COMPARISON)}"

    def denial(self, test: t.Expr) -> str:
        if isinstance(test, t.Comparison) and test.relation in _OPPOSITES:
            return self.phrase(evolve(test, relation=_OPPOSITES[test.relation]))
        return f"it is not so that {self.phrase(test)}"

    def items(self, formula: t.Expr, last: str = "and") -> str:
        return listed((self.phrase(item, Precedence.OR) for item in t.items_of(formula)), last)

    def is_test(self, formula: t.Expr | None, depth: int = 0) -> bool:
        """Whether a formula is true or false, as far as its wording shows."""
        if isinstance(formula, t.Conditional):
            return self.is_test(formula.cases[0].result, depth)
        if not isinstance(formula, t.Name | t.Call | t.Attribute):
            return isinstance(formula, t.Logic | t.Not | t.Comparison | t.Quantified)
        if isinstance(formula, t.Name) and formula.text in ("true", "false"):
            return True
        name = formula.text if isinstance(formula, t.Name) else formula.name.text
        declaration = self.rules.declaration(self.rules.key_of(name))
        return bool(declaration and depth < _DEEPEST_LOOK and self.is_test(declaration.formula, depth + 1))

    def name(self, name: str) -> str:
        declaration = self.rules.declaration(name)
        if name in _NAMES and not declaration:
            return _NAMES[name]
        if name in self.words or len(name) == 1:
            return spoken(name)
        if isinstance(declaration, t.Piece) and not declaration.params:
            return spoken(name).lower()
        if isinstance(declaration, t.Kind | t.Piece):
            return f"the {several(name)}"
        if declaration and self.is_test(declaration.formula):
            return f'"{spoken(name)}" holds'
        return f"the {name} one" if name in _ADJECTIVES and not declaration else f"the {spoken(name)}"

    def attribute(self, formula: t.Attribute) -> str:
        owner, name = self.phrase(formula.subject, Precedence.TIGHTEST), spoken(formula.name.text)
        if self.is_test(formula):
            return f"{owner} {'are' if owner == 'you' else 'is'} {name}"
        if owner == "you":
            return f"the player on your {name}" if name in ("left", "right") else f"your {name}"
        if owner == "the players":
            return f"everyone's {name}"
        if owner.startswith("the player ") or owner.endswith("s") or isinstance(formula.subject, t.Call):
            return f"the {name} of {owner}"
        return f"{owner}'s {name}"

    def index(self, formula: t.Index) -> str:
        subject, keys = self.phrase(formula.subject, Precedence.TIGHTEST), formula.keys
        group = formula.subject.name if isinstance(formula.subject, t.Attribute) else formula.subject
        declaration = self.rules.declaration(group.text) if isinstance(group, t.Name) else None
        if isinstance(declaration, t.Component) and declaration.keys:
            return f"{subject} for {self.phrase(keys[0], Precedence.SUM)}"
        if isinstance(declaration, t.Piece) and isinstance(keys[0], t.Text):
            return f'the "{keys[0].plain}"'
        if isinstance(keys[-1], t.Text):
            return f"square {keys[-1].plain} of {subject}"
        if len(keys) == 2:
            column, row = (self.phrase(key, Precedence.SUM) for key in keys)
            return f"the square in column {column} and row {row} of {subject}"
        return f"the one of {subject} numbered {self.phrase(keys[0], Precedence.SUM)}"

    def call(self, formula: t.Call) -> str:
        name, arguments = formula.name.text, [self.phrase(each, Precedence.ARGUMENT) for each in formula.arguments]
        declaration = self.rules.declaration(name)
        if not declaration and name == "can":
            return f"you can {self.routine(formula.arguments[0])}"
        if not declaration and name in _SPECIAL_CALLS:
            return _SPECIAL_CALLS[name].format(listed(arguments))
        if not declaration and (builtin := builtins.FUNCTIONS.get(name)):
            if len(builtin.params) == 1:
                return WORDS[builtin].format(listed(arguments))
            if len(builtin.params) == len(arguments):  # in a step that is never done, they may not be
                return WORDS[builtin].format(*arguments)
        if isinstance(declaration, t.Piece):
            return f"the {spoken(name).lower()} ({', '.join(arguments)})"
        if self.is_test(formula):
            return f'"{spoken(name)}" holds for {listed(arguments)}'
        return f'the "{spoken(name)}" of {listed(arguments)}'

    def routine(self, call: t.Expr) -> str:
        """Words a step that is done, or an action that is offered."""
        if isinstance(call, t.Call):
            return f"{self.routine(call.name)} with {listed(map(self.inner, call.arguments))}"
        if isinstance(call, t.Name):
            return "do as usual" if call.text == "base" else spoken(call.text)
        return self.phrase(call)

    def logic(self, formula: t.Logic) -> tuple[str, Precedence]:
        own = Precedence.AND if formula.connective is Connective.AND else Precedence.OR
        first, operands = formula.operands[0], [self.phrase(operand, Precedence.NOT) for operand in formula.operands]
        if isinstance(first, t.Name) and first.text == "base":
            operands[0] = "the usual rule says so"
        return f" {formula.connective.value} ".join(operands), own

    def negation(self, operand: t.Expr) -> str:
        if isinstance(operand, t.Attribute) and self.is_test(operand):
            name = spoken(operand.name.text)
            return f"{self.phrase(operand).removesuffix(name)}not {name}"
        return f"it is not so that {self.phrase(operand, Precedence.SUM)}"

    def arithmetic(self, formula: t.Arithmetic) -> tuple[str, Precedence]:
        is_sum = formula.terms[0].operator in (Operator.PLUS, Operator.MINUS)
        own = Precedence.SUM if is_sum else Precedence.PRODUCT
        terms = (
            f"{OPERATORS[term.operator]} {self.phrase(term.operand, Precedence(own + 1))}" for term in formula.terms
        )
        return " ".join([self.phrase(formula.first, own), *terms]), own

    def comparison(self, formula: t.Comparison) -> str:
        subject, predicate = self.phrase(formula.left, Precedence.SUM), self.predicate(formula)
        return f"you are {predicate.removeprefix('is ')}" if subject == "you" else f"{subject} {predicate}"

    def predicate(self, formula: t.Comparison) -> str:
        """Words a comparison without its subject."""
        relation, right = formula.relation, formula.right
        if relation in (Relation.IS_IN, Relation.IS_NOT_IN) and isinstance(right, t.Listing) and right.items:
            return f"{relation.value.removesuffix(' in')} {self.items(right, 'or')}"
        if relation in (Relation.IS, Relation.IS_NOT) and isinstance(right, t.Name) and self.is_adjective(right.text):
            return f"{relation.value} {spoken(right.text)}"
        return f"{_RELATIONS.get(relation, relation.value)} {self.phrase(right, Precedence.SUM)}"

    def is_adjective(self, name: str) -> bool:
        declaration = self.rules.declaration(name)
        if not declaration:
            return name == "empty"
        if declaration.each:
            return self.is_test(declaration.formula)
        return isinstance(declaration, t.Rule) and bool(declaration.params)

    def among(self, name: t.Name, source: t.Expr, condition: t.Expr | None = None) -> str:
        items = self.phrase(source, Precedence.COMPARISON)
        where = f" where {self.inner(condition)}" if condition else ""
        return f"{spoken(name.text)} {'among' if items.endswith('s') else 'in'} {items}{where}"

    def comprehension(self, formula: t.Comprehension) -> str:
        match formula:
            case t.Quantified():
                items, condition = self.among(formula.name, formula.source), formula.condition
                if isinstance(condition, t.Comparison) and condition.left is formula.name:
                    return f"{formula.quantifier.value} {items} {self.predicate(condition)}"
                return f"for {formula.quantifier.value} {items}, {self.phrase(condition)}"
            case t.Mapping():
                items = self.among(formula.name, formula.source, formula.condition)
                return f"{self.inner(formula.result)} for each {items}"
            case t.Selection():
                items = self.among(formula.name, formula.source, formula.condition)
                if formula.so_long_as:
                    items += f", for as long as {self.phrase(formula.so_long_as)}"
                if formula.extreme:
                    items += f" for which {self.phrase(formula.key)} is {formula.extreme.value}"
                return f"{'the' if formula.only_one else 'each'} {items}"
            case _:
                assert_never(formula)
