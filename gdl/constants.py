"""Works out formulas that do not depend on play: a die's faces, a board's size, a piece's name."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from typing import assert_never

from attrs import frozen

from . import limits
from . import model as m
from .builtins import lists
from .builtins.numbers import calculate
from .diagnostics import RulesError, error
from .keywords import Connective, Extreme
from .model.builtin import Builtin, Constant, NoValue
from .model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, Piece
from .source import Span

Names = Mapping[m.Var, Constant]


class NotConstant(RulesError):
    """The formula depends on the state of play."""


class Budget:
    """Bounds the work on what is fixed before play."""

    def __init__(self, steps: int | None = None) -> None:
        self.left = limits.LOADING_STEPS if steps is None else steps
        self.known: dict[tuple[m.Rule | int, ...], Constant] = {}  # each rule's value for single values, to save steps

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


def evaluate(formula: m.Expr, names: Names | None = None) -> Constant:
    """Returns a formula's value. Raises NotConstant if it depends on play, and RulesError if it has no value."""
    return _Evaluator(_SHARED.get() or Budget()).value(formula, names or {})


def piece_name(sort: m.Sort, code: int, written: Mapping[str, str] | None = None) -> Constant:
    """Returns a piece's name, as text. Records of format 1 name their moves by this wording.

    `written` has texts to take the place of its own.
    """
    if sort.marks and code >= sort.count:
        return *piece_name(sort, sort.printed(code)), *marks_words(sort, code)
    sort, code = sort.member(code)
    values = [(written or {}).get(trait.name) or sort.trait(code, at) for at, trait in enumerate(sort.traits)]
    if sort.called:
        given = [(value,) if isinstance(value, str) else value for value in values]
        return evaluate(sort.called.body, dict(zip(sort.called.params, given, strict=True)))
    noun, types = sort.name.lower().replace("_", " "), [trait.type for trait in sort.traits]
    if not types:
        return (noun,)
    if types == [PLAYER]:
        return (PLAYER, values[0]), f"'s {noun}"
    if TEXT in types:
        shown = (value for value, trait in zip(values, sort.traits, strict=True) if value or not trait.may_be_blank)
        return (" / ".join(value for value in shown if isinstance(value, str)),)
    if set(types) == {NUMBER}:
        return (f"{noun} {'-'.join(map(str, values))}",)
    parts: list[Constant] = []
    for typed_value in zip(types, values, strict=True):
        if typed_value[1] != ():
            parts += [" ", typed_value] if parts else [typed_value]
    return tuple(parts) or (noun,)


def marks_words(sort: m.Sort, code: int) -> Constant:
    """Returns what follows the name of a piece whose marks have changed, as text: " (tapped, damage 2)"."""
    parts: list[Constant] = []
    for mark, value in sort.changed_marks(code):
        name = mark.name.replace("_", " ")
        words = [name if value else f"not {name}"] if mark.type is TRUTH else [f"{name} ", (mark.type, value)]
        parts += [", " if parts else " (", *words]
    return (*parts, ")") if parts else ()


@frozen
class _Unfinished:
    """A list whose next item has no value. As in play, that is an error only if something reads as far as that item."""

    items: tuple[Constant, ...]
    problem: RulesError


def _split(items: Constant) -> tuple[tuple[Constant, ...], RulesError | None]:
    return (items.items, items.problem) if isinstance(items, _Unfinished) else (items, None)


def _joined(parts: Iterable[Constant]) -> Constant:
    items: list[Constant] = []
    for part in parts:
        more, problem = _split(part)
        items += more
        if problem:
            return _Unfinished(tuple(items), problem)
    return tuple(items)


def _as_far_as_needed(builtin: Builtin, values: list[Constant]) -> Constant:
    """Returns the known items of an unfinished list that is an operation's last argument, if the operation needs no
    more.
    """
    *others, unfinished = values
    if builtin is lists.FIRST and unfinished.items:
        return unfinished.items
    if builtin in (lists.CONTAINS, lists.POSITION) and others[0] in unfinished.items:
        return unfinished.items
    if builtin is lists.COPIES and others[0] <= 0:
        return ()
    raise unfinished.problem


class _Evaluator:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def value(self, formula: m.Expr, names: Names, whole: bool = True) -> Constant:
        """Returns a formula's value. If `whole` is false, a list may be returned as `_Unfinished`."""
        self.budget.spend(1, formula.span)
        try:
            result = self.unchecked(formula, names)
        except NoValue as cause:
            raise error(f"`{formula.span.text}` {cause.reason}", formula.span) from None
        except (ValueError, ZeroDivisionError):  # such as the lowest of no numbers, or a piece that there is not
            raise error(f"`{formula.span.text}` {NoValue().reason}", formula.span) from None
        if result is None:
            hint = "Use numbers, words and settings here, or do it in `setup:`."
            problem = error(f"`{formula.span.text}` is not known before play begins", formula.span, hint)
            raise NotConstant(*problem.diagnostics)
        if whole and isinstance(result, _Unfinished):
            raise result.problem
        if formula.type is NUMBER and result != NONE:
            _check_size(result, formula.span)
        return int(result) if isinstance(result, bool) else result

    def present(self, formula: m.Expr, names: Names) -> Constant:
        """Returns a formula's value, and raises NoValue if it is `none`."""
        value = self.value(formula, names)
        if value == NONE:
            raise NoValue
        return value

    def unchecked(self, formula: m.Expr, names: Names) -> Constant | None:
        """Returns a formula's value, or None if it depends on play."""
        match formula:
            case m.Const():
                return formula.value
            case m.Local():
                return names.get(formula.var)
            case m.Ref():
                return self.squares(formula, names)
            case m.Call():
                return self.call(formula, names)
            case m.Arithmetic():
                return self.arithmetic(formula, names)
            case m.Logic():
                combine = all if formula.connective is Connective.AND else any
                return combine(self.present(operand, names) for operand in formula.operands)
            case m.Conditional():
                chosen = (case.result for case in formula.cases if self.present(case.condition, names))
                return self.value(next(chosen, formula.otherwise), names, whole=False)
            case m.MakePiece():
                assert isinstance(formula.type, Piece)
                return formula.type.sort.catalog.code([self.present(trait, names) for trait in formula.traits])
            case m.TraitOf():
                assert isinstance(formula.piece.type, Piece)
                trait = formula.piece.type.sort.trait(self.present(formula.piece, names), formula.index)
                return (trait,) if isinstance(trait, str) else trait
            case m.Earlier() | m.Afterwards():
                return None
            case m.Filter() | m.While() | m.Map() | m.FlatMap() | m.Some() | m.Best():
                return self.over(formula, names)
            case m.Apply():
                return self.applied(formula.rule, [self.value(arg, names, whole=False) for arg in formula.args], names)
            case m.Text():
                text = tuple(bit for part in formula.parts for bit in self.text(part, names))
                self.budget.spend(len(text), formula.span)
                return text
            case _:
                assert_never(formula)

    def applied(self, rule: m.Rule, args: list[Constant], names: Names) -> Constant:
        """Returns a rule's value. Of the names outside it, a rule can read only `me`."""
        key = (rule, names.get(m.ME, NONE), *args) if all(isinstance(each, int) for each in args) else ()
        if (value := self.budget.known.get(key)) is None:
            value = self.value(rule.body, {**names, **dict(zip(rule.params, args, strict=True))}, whole=False)
            if key and isinstance(value, int):
                self.budget.known[key] = value
        return value

    def squares(self, ref: m.Ref, names: Names) -> Constant | None:
        """Returns the squares of a board, which never change. Returns None for any other component."""
        if not isinstance(ref.component, m.Board):
            return None
        topology = ref.component.topology
        copy = self.present(ref.owner, names) if ref.owner else 0
        if not copy:
            return topology.squares
        self.budget.spend(topology.size // 8, ref.span)
        return tuple(copy * topology.size + square for square in topology.squares)

    def call(self, call: m.Call, names: Names) -> Constant | None:
        builtin = call.builtin
        values = [self.value(arg, names, whole=False) for arg in call.args]
        if not builtin.fold:
            return None
        if NONE in values and not builtin.takes_none:
            raise NoValue
        if unfinished := next((each for each in values if isinstance(each, _Unfinished)), None):
            if builtin is lists.CONCAT:
                self.budget.spend(sum(len(_split(each)[0]) for each in values), call.span)
                return _joined(values)
            if builtin is lists.COPIES and values[0] > 0:
                return unfinished
            if unfinished is not values[-1]:
                raise unfinished.problem
            values[-1] = _as_far_as_needed(builtin, values)
        self.budget.spend(builtin.cost(*values), call.span)
        result = builtin.fold([arg.type for arg in call.args], *values)
        if isinstance(result, tuple):
            self.budget.spend(len(result) // 8, call.span)
        return result

    def arithmetic(self, formula: m.Arithmetic, names: Names) -> Constant:
        result = self.present(formula.first, names)
        for term in formula.terms:
            result = calculate(term.operator, result, self.present(term.operand, names))
            _check_size(result, term.span)
        return result

    def text(self, part: str | m.Expr, names: Names) -> Constant:
        if isinstance(part, str):
            return (part,)
        value = self.value(part, names)
        return value if part.type is TEXT else ((part.type, value),)

    def over(self, formula: m.Over, names: Names) -> Constant:
        items, problem = _split(self.value(formula.source, names, whole=False))
        results: list[Constant] = []
        try:
            for item in items:
                inner = {**names, formula.var: item}
                if isinstance(formula, m.Map | m.FlatMap):
                    results.append(self.value(formula.body, inner, whole=isinstance(formula, m.Map)))
                else:
                    results.append(self.present(formula.body, inner))
                if isinstance(formula, m.Some) and results[-1]:
                    return True
                if isinstance(formula, m.While) and not results[-1]:
                    return items[: len(results) - 1]
        except NotConstant:
            raise
        except RulesError as cause:
            if self.budget.left < 0:
                raise
            problem = cause
        if problem and isinstance(formula, m.Some | m.Best):
            raise problem
        found = self.gathered(formula, items, results)
        return _joined([found, _Unfinished((), problem)]) if problem else found

    def gathered(self, formula: m.Over, items: tuple[Constant, ...], results: list[Constant]) -> Constant:
        """Returns the value of a comprehension.

        `results` has the body's value for each item, up to any that has none.
        """
        match formula:
            case m.Some():
                return False
            case m.Map():
                return tuple(results)
            case m.Filter() | m.While():
                return tuple(item for item, fits in zip(items, results, strict=False) if fits)
            case m.FlatMap():
                self.budget.spend(sum(len(_split(each)[0]) for each in results), formula.span)
                return _joined(results)
            case m.Best():
                best = (min if formula.extreme is Extreme.LOWEST else max)(results, default=None)
                return tuple(item for item, key in zip(items, results, strict=True) if key == best)
            case _:
                assert_never(formula)


def _check_size(number: int, span: Span) -> None:
    if abs(number) > limits.NUMBER:
        raise error(f"this is beyond the limit of {limits.NUMBER:,}", span)
