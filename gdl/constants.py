"""Works out formulas that do not depend on play: a die's faces, a board's size, a piece's name."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from . import limits
from . import model as m
from .diagnostics import RulesError, error
from .source import Span
from .things import NONE, TEXT, Piece, Square

_PLAIN: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "remainder": operator.mod,
    "abs": abs,
    "<": operator.lt,
    "<=": operator.le,
    "sum": sum,
    "min": min,
    "max": max,
}
_OTHERS: dict[str, Callable[..., Any]] = {
    "is": operator.eq,
    "not": operator.not_,
    "in": lambda item, items: item in items,
    "list": lambda *items: items,
    "count": len,
    "first": lambda items: items[0],
    "last": lambda items: items[-1],
    "reverse": lambda items: items[::-1],
    "at": lambda items, place: items[range(1, len(items) + 1).index(place)],
    "position": lambda item, items: items.index(item) + 1,
}


class NotConstant(RulesError):
    """The formula depends on the state of play."""


class Budget:
    """Bounds the work on what is fixed before play."""

    def __init__(self) -> None:
        self.left = limits.LOADING_STEPS

    def spend(self, amount: int, span: Span) -> None:
        self.left -= max(amount, 0)
        if self.left < 0:
            message = f"working this out takes the game past the limit of {limits.LOADING_STEPS:,} steps before play"
            raise error(message, span, "Use shorter lists, or fewer squares or pieces.")

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        """Makes every evaluation draw on this budget, since a formula may be worked out for each square or piece."""
        token = _SHARED.set(self)
        try:
            yield
        finally:
            _SHARED.reset(token)


_SHARED: ContextVar[Budget | None] = ContextVar("budget", default=None)


def evaluate(formula: m.Expr, names: Mapping[m.Var, Any] | None = None) -> Any:
    """An integer, a tuple for a list, or for text a tuple of strings and (type, value) pairs."""
    return _Evaluator(_SHARED.get() or Budget()).value(formula, names or {})


class _Evaluator:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def spend(self, amount: int, formula: m.Expr) -> None:
        self.budget.spend(amount, formula.span)

    def value(self, formula: m.Expr, names: Mapping[m.Var, Any]) -> Any:
        self.spend(1, formula)
        match formula:
            case m.Const():
                return formula.value
            case m.Local() if formula.var in names:
                return names[formula.var]
            case m.Apply():
                given = zip(formula.rule.params, (self.value(arg, names) for arg in formula.args), strict=True)
                return self.value(formula.rule.body, {**names, **dict(given)})
            case m.Text():
                text = tuple(bit for part in formula.parts for bit in self.text(part, names))
                self.spend(len(text), formula)
                return text
            case m.Over():
                return self.over(formula, names)
            case m.Op(name="if", args=(condition, then, otherwise)):
                return self.value(then if self.value(condition, names) else otherwise, names)
            case m.Op(name="and" | "or", args=(left, right)):
                decided = self.value(left, names)
                return decided if bool(decided) == (formula.name == "or") else self.value(right, names)
            case m.Op():
                try:
                    result = self.operate(formula, [self.value(arg, names) for arg in formula.args])
                except (ValueError, IndexError, ZeroDivisionError):
                    raise error(f"`{formula.span.text}` has no value here", formula.span) from None
                if isinstance(result, int) and abs(result) > limits.NUMBER and formula.name in _PLAIN:
                    raise error(f"this is beyond the limit of {limits.NUMBER:,}", formula.span)
                return int(result) if isinstance(result, bool) else result
        raise _varies(formula)

    def text(self, part: str | m.Expr, names: Mapping[m.Var, Any]) -> tuple[Any, ...]:
        if isinstance(part, str):
            return (part,)
        value = self.value(part, names)
        return value if part.type is TEXT else ((part.type, value),)

    def over(self, formula: m.Over, names: Mapping[m.Var, Any]) -> Any:
        items = self.value(formula.source, names)
        results = [self.value(formula.body, {**names, formula.var: item}) for item in items]
        match formula.name:
            case "some":
                return int(any(results))
            case "map":
                return tuple(results)
            case "flatten":
                self.spend(sum(map(len, results)), formula)
                return tuple(item for result in results for item in result)
        wanted = {"lowest": min, "highest": max}[formula.name](results or [0]) if formula.name != "filter" else 1
        return tuple(item for item, result in zip(items, results, strict=True) if result == wanted)

    def operate(self, op: m.Op, args: list[Any]) -> Any:
        self.spend(sum(len(arg) for arg in args if isinstance(arg, tuple)) // 8, op)
        if op.name in _OTHERS:
            return _OTHERS[op.name](*args)
        if NONE in args:
            raise ValueError
        if op.name in _PLAIN:
            return _PLAIN[op.name](*args)
        match op.name, op.args[0].type if op.args else None:
            case "concat", _:
                self.spend(sum(map(len, args)), op)
                return tuple(item for items in args for item in items)
            case "copies", _:
                self.spend(args[0] * len(args[1]), op)
                return tuple(args[1]) * args[0]
            case "range", _:
                self.spend(args[1] - args[0], op)
                return tuple(range(args[0], args[1] + 1))
            case "minus", _:
                self.spend(len(args[0]) * len(args[1]) // 8, op)
                left = list(args[0])
                for item in filter(left.__contains__, args[1]):
                    left.remove(item)
                return tuple(left)
            case "only", _:
                (item,) = args[0]
                return item
            case "make", _:
                return op.detail.code(args)
            case "seat", _:
                return (args[0] + op.detail[0]) % op.detail[1]
            case "trait", Piece(sort):
                trait = sort.trait(args[0], op.detail)
                return (trait,) if isinstance(trait, str) else trait
            case "column" | "row", Square(board):
                return getattr(board.geometry, op.name)(args[0] % board.geometry.size)
            case "number", Square(board):
                return args[0] % board.geometry.size + board.geometry.first
        raise _varies(op)


def _varies(formula: m.Expr) -> NotConstant:
    hint = "Use numbers, words and settings here, or do it in `setup:`."
    return NotConstant(*error(f"`{formula.span.text}` is not known before play begins", formula.span, hint).diagnostics)
