"""Puts formulas into a rulebook's words."""

from __future__ import annotations

from attrs import evolve

from gdl.diagnostics import listed
from gdl.geometry import DIRECTIONS
from gdl.loading.variants import Rulebook
from gdl.syntax import tree as t

from ..display.wording import several, spoken

_NAMES = {
    "me": "you",
    "active": "the player whose turn it is",
    "previous": "the player who took the last turn",
    "others": "the other players",
    "base": "the usual",
    **{word: word for word in ("true", "false", "none", "all", *DIRECTIONS)},
}
_ADJECTIVES = {"old", "new", "other", "first", "second", "third", "fourth", "fifth", "last", "next", "chosen"}
_SIGNS = {
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "is in": "is in",
    "is not in": "is not in",
    "->": "to",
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
    "reverse": "{} in reverse",
    "base": "the usual result for {}",
    "empty": "{} is empty",
    "earlier": "{} as it was before",
}
_PAIRS = {
    "position": "the place of {} among {}",
    "remainder": "what is left over from dividing {} by {}",
    "lines": "the straight runs on {} of {} squares",
    "toward": "the next square from {} going {}",
    "ray": "the squares from {} going {}",
    "connected": "the squares joined to {} among {}",
}
_BINDING = {"if": 0, "or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "[]": 8}
_OPPOSITES = {"is": "is not", "is not": "is", "is in": "is not in", "is not in": "is in"}
_COMPARING = 4
_DEEPEST_LOOK = 20  # rules followed to see whether a formula is true or false
_TESTS = {"and", "or", "not", "is", "is not", "is in", "is not in", "<", "<=", ">", ">="}


class Phraser:
    def __init__(self, book: Rulebook) -> None:
        self.book = book
        kinds = [entry for entry in book.entries.values() if entry.declaration.keyword == "kind"]
        written = [layer.formula for kind in kinds for layer in kind.layers if layer.formula]
        self.words = {word.span.text for formula in written for word in t.items_of(formula)}

    def phrase(self, formula: t.Expr | None, binding: int = 0) -> str:
        """`binding` is how tightly the words around it hold; a looser formula is put in brackets."""
        match formula:
            case t.Number():
                return str(formula.value)
            case t.Text():
                words = "".join(part if isinstance(part, str) else f"[{self.phrase(part)}]" for part in formula.parts)
                return f'"{words}"'
            case t.Name():
                return self.name(formula.text)
            case t.Field():
                return self.belonging(formula)
            case t.Call():
                is_open_ended = formula.name.text in ("remainder", "min", "max", "sum") and formula.arguments[1:]
                return f"({self.call(formula)})" if is_open_ended and binding > _COMPARING else self.call(formula)
            case t.Listing():
                items = self.items(formula)
                return f"({items})" if binding and formula.items[1:] else items
            case t.Comprehension():
                return f"({self.comprehension(formula)})" if binding > 2 else self.comprehension(formula)
            case t.Operation():
                words = self.operation(formula)
                return f"({words})" if _BINDING.get(formula.operator, _COMPARING) < binding else words
        return ""

    def denial(self, test: t.Expr) -> str:
        if isinstance(test, t.Operation) and test.operator in _OPPOSITES:
            return self.phrase(evolve(test, operator=_OPPOSITES[test.operator]))
        return f"it is not so that {self.phrase(test)}"

    def items(self, formula: t.Expr, last: str = "and") -> str:
        return listed((self.phrase(item, 1) for item in t.items_of(formula)), last)

    def is_test(self, formula: t.Expr | None, depth: int = 0) -> bool:
        """Whether a formula is true or false, as far as its wording shows."""
        match formula:
            case t.Operation(operator="if"):
                return self.is_test(formula.operands[1], depth)
            case t.Operation():
                return formula.operator in _TESTS
            case t.Comprehension():
                return formula.form in ("some", "every", "no")
            case t.Name(text="true" | "false"):
                return True
            case t.Name(text=name) | t.Call(name=t.Name(text=name)) | t.Field(name=t.Name(text=name)):
                entry = self.book.entries.get(self.book.key_of(name))
                return bool(entry and depth < _DEEPEST_LOOK and self.is_test(entry.declaration.formula, depth + 1))
        return False

    def name(self, name: str) -> str:
        entry = self.book.entries.get(name)
        if name in _NAMES and not entry:
            return _NAMES[name]
        if name in self.words or len(name) == 1:
            return spoken(name)
        if entry and isinstance(entry.declaration, t.Piece) and not entry.declaration.params:
            return spoken(name).lower()
        if entry and entry.declaration.keyword in ("kind", "piece"):
            return f"the {several(name)}"
        if entry and self.is_test(entry.declaration.formula):
            return f'"{spoken(name)}" holds'
        return f"the {name} one" if name in _ADJECTIVES and not entry else f"the {spoken(name)}"

    def belonging(self, formula: t.Field) -> str:
        owner, name = self.phrase(formula.owner, 8), spoken(formula.name.text)
        if self.is_test(formula):
            return f"{owner} {'are' if owner == 'you' else 'is'} {name}"
        if owner == "you":
            return f"the player on your {name}" if name in ("left", "right") else f"your {name}"
        if owner == "the players":
            return f"everyone's {name}"
        if owner.startswith("the player ") or owner.endswith("s") or isinstance(formula.owner, t.Call):
            return f"the {name} of {owner}"
        return f"{owner}'s {name}"

    def call(self, formula: t.Call) -> str:
        name, arguments = formula.name.text, [self.phrase(argument, 7) for argument in formula.arguments]
        entry = self.book.entries.get(name)
        if not entry and name in _PAIRS:
            return _PAIRS[name].format(*arguments)
        if not entry and name in _FUNCTIONS:
            return _FUNCTIONS[name].format(listed(arguments))
        if entry and isinstance(entry.declaration, t.Piece):
            return f"the {spoken(name).lower()} ({', '.join(arguments)})"
        if self.is_test(formula):
            return f'"{spoken(name)}" holds for {listed(arguments)}'
        return f'the "{spoken(name)}" of {listed(arguments)}'

    def deed(self, call: t.Expr | None) -> str:
        """A step that is done, or an action that is offered."""
        if isinstance(call, t.Call):
            return f"{self.deed(call.name)} with {listed(map(self.phrase, call.arguments))}"
        assert isinstance(call, t.Name)
        return "do as usual" if call.text == "base" else spoken(call.text)

    def operation(self, formula: t.Operation) -> str:
        operator, binding = formula.operator, _BINDING.get(formula.operator, _COMPARING)
        left, right = formula.operands[0], formula.operands[-1]
        match operator:
            case "if":
                condition, then, otherwise = map(self.phrase, formula.operands)
                return f"if {condition}, {then}; otherwise, {otherwise}"
            case "not" if isinstance(left, t.Field) and self.is_test(left):
                return f"not {spoken(left.name.text)}".join(self.phrase(left).rsplit(spoken(left.name.text), 1))
            case "and" | "or" if isinstance(left, t.Name) and left.text == "base":
                return f"the usual rule says so {operator} {self.phrase(right, binding)}"
            case "not":
                return f"it is not so that {self.phrase(left, binding)}"
            case "[]" if isinstance(right, t.Text):
                return f"square {right.plain} of {self.phrase(left, binding)}"
            case "[]" if formula.operands[2:]:
                column, row = (self.phrase(key, 5) for key in formula.operands[1:])
                return f"the square in column {column} and row {row} of {self.phrase(left, binding)}"
            case "[]":
                return f"the one of {self.phrase(left, binding)} numbered {self.phrase(right, 5)}"
            case "some of":
                return f"one or more of {self.phrase(left, binding)}"
            case "-" if left.span == formula.span:
                return f"{'-' if isinstance(right, t.Number) else 'minus '}{self.phrase(right, 7)}"
        first = self.phrase(left, binding)
        test = self.predicate(operator, right)
        return f"you are{test[2:]}" if first == "you" and test.startswith("is ") else f"{first} {test}"

    def predicate(self, operator: str, right: t.Expr) -> str:
        """An operator and what follows it."""
        binding = _BINDING.get(operator, _COMPARING)
        if operator in ("is in", "is not in") and isinstance(right, t.Listing) and right.items:
            return f"{operator.removesuffix(' in')} {self.items(right, 'or')}"
        if operator in ("is", "is not") and isinstance(right, t.Name):
            entry = self.book.entries.get(right.text)
            if entry.declaration.keyword == "rule" and entry.declaration.params if entry else right.text == "empty":
                return f"{operator} {spoken(right.text)}"
        return f"{_SIGNS.get(operator, operator)} {self.phrase(right, binding + (binding > _COMPARING))}"

    def among(self, name: t.Name, source: t.Expr) -> str:
        items = self.phrase(source, _COMPARING)
        return f"{spoken(name.text)} {'among' if items.endswith('s') else 'in'} {items}"

    def comprehension(self, formula: t.Comprehension) -> str:
        among, condition = self.among(formula.name, formula.source), formula.condition
        if formula.form in ("some", "every", "no"):
            if isinstance(condition, t.Operation) and condition.operands[0] is formula.name:
                return f"{formula.form} {among} {self.predicate(condition.operator, condition.operands[1])}"
            return f"for {formula.form} {among}, {self.phrase(condition)}"
        if condition:
            among += f" where {self.phrase(condition)}"
        if formula.form == "for":
            return f"{self.phrase(formula.result)} for each {among}"
        if formula.extreme:
            among += f" for which {self.phrase(formula.result)} is {formula.extreme}"
        return f"{formula.form} {among}"
