"""Cuts searches short, by knowing which way a condition goes as a subset or a number grows.

The search for subsets adds items at the end. As it does, a count, a sum of numbers that are not negative, a `max` and a
`some` can only rise, and a `min` and an `every` can only fall. So once `sum(coins' worth)` is over 3, no larger subset
has `sum(coins' worth) is 3`. A condition that has no such trend, or that would be an error, prunes nothing.

Likewise, no `b` and `c` from 0 to 200 give `150 + b + c is 100`, since the sum is already too large when both are 0.
"""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence

from attrs import evolve

from gdl import model as m
from gdl.builtins import lists, numbers
from gdl.keywords import Connective, Operator
from gdl.model.types import NONE, NUMBER, List

from ..builder import leave_on_failure
from ..context import Lowering, Names
from ..ranges import Num, both, either, num
from ..values import Atom, Stream
from . import formulas


class Trend(enum.Enum):
    """How a formula changes as the subset grows. A list rises by gaining items at its end, a truth by becoming true."""

    STEADY = enum.auto()
    RISES = enum.auto()
    FALLS = enum.auto()
    UNKNOWN = enum.auto()

    @property
    def opposite(self) -> Trend:
        return {Trend.RISES: Trend.FALLS, Trend.FALLS: Trend.RISES}.get(self, self)

    @property
    def never_rises(self) -> bool:
        return self in (Trend.STEADY, Trend.FALLS)


Trends = Mapping[m.Var, Trend]  # the trend of each name; a name that is missing is steady
_SMALL = 12  # a list with no more items than this is small enough for all its subsets to be listed


def cut_short(
    lo: Lowering, source: Stream, var: m.Var, conditions: Sequence[m.Expr], names: Names, spare_small: bool = False
) -> Stream:
    """Return the source, perhaps without some of the items that fail a condition.

    If `spare_small` is set, all the subsets of a small list stay, so that a reason can be given for refusing each.
    """
    if not (source.pruned and conditions):
        return source

    def can_grow(subset: Stream, among: Num) -> Num:
        b = lo.b
        inner, result = formulas.given(lo, names, var, subset), b.variable(1, 0, 1)
        with b.block() as end:
            b.leave(end, among <= _SMALL if spare_small else 0)
            for condition in conditions:
                with b.when(~_may_come_to_hold(lo, condition, inner, {var: Trend.RISES})):
                    b.set(result, 0)
                    b.leave(end)
        leave_on_failure(end.body, end)
        return result

    return source.pruned(can_grow)


def may_be_found(lo: Lowering, search: m.Some, names: Names) -> Num:
    """Return false if a search through several ranges of numbers is sure to fail, judging by the ranges' ends."""
    ranges, conditions = _nested_ranges(search)
    if len(ranges) < 2:
        return num(1)
    b = lo.b
    result = b.variable(1, 0, 1)
    for end_of_range, trend in enumerate((Trend.RISES, Trend.FALLS)):
        with b.block() as end:
            inner = names
            for var, ends in ranges.items():
                inner = formulas.given(lo, inner, var, Atom(formulas.sure(lo, ends[end_of_range], names)))
            for condition in conditions:
                with b.when(~_may_come_to_hold(lo, condition, inner, dict.fromkeys(ranges, trend))):
                    b.set(result, 0)
        leave_on_failure(end.body, end)
    return result


def _nested_ranges(search: m.Some) -> tuple[dict[m.Var, tuple[m.Expr, m.Expr]], list[m.Expr]]:
    """Return the ends of each range that a search and its inner searches go through, and the conditions to meet."""
    ranges: dict[m.Var, tuple[m.Expr, m.Expr]] = {}
    conditions, pending = list[m.Expr](), list[m.Expr]([search])
    while pending:
        match formula := pending.pop():
            case m.Logic(connective=Connective.AND):
                pending += reversed(formula.operands)
            case m.Some() if (ends := _ends(formula.source)) and not any(m.uses(formula.source, var) for var in ranges):
                ranges[formula.var] = ends
                pending.append(formula.body)
            case _:
                conditions.append(formula)
    return ranges, conditions


def _ends(source: m.Expr) -> tuple[m.Expr, m.Expr] | None:
    """Return formulas for the least and greatest number in a range or a constant list, or None for any other list."""
    match source:
        case m.Call(builtin=lists.RANGE, args=(low, high)):
            return low, high
        case m.Const(type=List(item=item), value=values) if item is NUMBER and values and NONE not in values:
            return m.Const(source.span, NUMBER, min(values)), m.Const(source.span, NUMBER, max(values))
    return None


def _may_come_to_hold(lo: Lowering, formula: m.Expr, names: Names, trends: Trends) -> Num:
    if _trend(lo, formula, names, trends).never_rises:
        return formulas.sure(lo, formula, names)
    match formula:
        case m.Logic():
            is_and = formula.connective is Connective.AND
            result = num(is_and)
            for operand in formula.operands:
                holds = lo.b.pin(_may_come_to_hold(lo, operand, names, trends))
                result = lo.b.pin(both(result, holds) if is_and else either(result, holds))
            return result
        case m.Apply() if Trend.UNKNOWN not in (inner := _of_arguments(lo, formula, names, trends)).values():
            return _may_come_to_hold(lo, formula.rule.body, formulas.with_arguments(lo, formula, names), inner)
        case m.Call(builtin=numbers.IS):
            for sides in (formula.args, formula.args[::-1]):
                at_most = evolve(formula, builtin=numbers.AT_MOST, args=sides)
                if _trend(lo, at_most, names, trends).never_rises:
                    return formulas.sure(lo, at_most, names)
    return num(1)


def _together(trends: Sequence[Trend]) -> Trend:
    """Return the trend of a formula that grows whenever any of its operands grows."""
    moving = set(trends) - {Trend.STEADY}
    return Trend.UNKNOWN if len(moving) > 1 else next(iter(moving), Trend.STEADY)


def _of_arguments(lo: Lowering, formula: m.Apply, names: Names | None, trends: Trends) -> Trends:
    pairs = zip(formula.rule.params, formula.args, strict=True)
    return {**trends, **{param: _trend(lo, arg, names, trends) for param, arg in pairs}}


def _trend(lo: Lowering, formula: m.Expr, names: Names | None, trends: Trends) -> Trend:
    """Return the trend of a formula. `names` is None inside a loop's body, where the loop's variable has no value."""
    lo.b.spend(1)
    match formula:
        case m.Local():
            return trends.get(formula.var, Trend.STEADY)
        case m.Afterwards():
            return Trend.UNKNOWN
        case m.Apply():
            inner = _of_arguments(lo, formula, names, trends)
            with lo.b.dry_run():
                inner_names = None if names is None else formulas.with_arguments(lo, formula, names)
            return _trend(lo, formula.rule.body, inner_names, inner)
        case m.Call(builtin=lists.SUM, args=(m.Call(builtin=lists.LISTING, args=terms),)):
            return _together([_trend(lo, term, names, trends) for term in terms])
        case m.Filter() | m.Map() | m.FlatMap() | m.Some():
            source, body = _trend(lo, formula.source, names, trends), _trend(lo, formula.body, None, trends)
            return source if body is Trend.STEADY and source is not Trend.FALLS else Trend.UNKNOWN
        case m.While() | m.Best():
            source, body = _trend(lo, formula.source, names, trends), _trend(lo, formula.body, None, trends)
            return Trend.STEADY if source is body is Trend.STEADY else Trend.UNKNOWN
    parts = [_trend(lo, part, names, trends) for part in m.subformulas(formula)]
    if _together(parts) is Trend.STEADY:
        return Trend.STEADY
    match formula:
        case m.Logic():
            return _together(parts)
        case m.Arithmetic() if all(term.operator in (Operator.PLUS, Operator.MINUS) for term in formula.terms):
            signs = (True, *(term.operator is Operator.PLUS for term in formula.terms))
            return _together([part if is_added else part.opposite for part, is_added in zip(parts, signs, strict=True)])
        case m.Arithmetic() if all(term.operator is Operator.TIMES for term in formula.terms):
            factors = (each for each, part in zip(m.subformulas(formula), parts, strict=True) if part is Trend.STEADY)
            is_scaled = sum(isinstance(each, m.Const) and each.value >= 0 for each in factors) == len(formula.terms)
            return _together(parts) if is_scaled else Trend.UNKNOWN
        case m.Call():
            return _of_call(lo, formula, parts, names)
    return Trend.UNKNOWN


def _of_call(lo: Lowering, call: m.Call, parts: Sequence[Trend], names: Names | None) -> Trend:
    match call.builtin, parts:
        case numbers.NOT, [truth]:
            return truth.opposite
        case numbers.LESS | numbers.AT_MOST, [left, right]:
            return _together([left.opposite, right])
        case lists.FIRST, [Trend.RISES]:
            return Trend.STEADY
        case lists.COUNT | lists.MAX, [Trend.RISES]:
            return Trend.RISES
        case lists.MIN | lists.EMPTY, [Trend.RISES]:
            return Trend.FALLS
        case lists.CONTAINS, [Trend.STEADY, Trend.RISES]:
            return Trend.RISES
        case lists.SUM, [Trend.RISES] if names is not None and _is_never_negative(lo, call.args[0], names):
            return Trend.RISES
    return Trend.UNKNOWN


def _is_never_negative(lo: Lowering, terms: m.Expr, names: Names) -> bool:
    items: list[Atom] = []
    with lo.b.dry_run():
        formulas.stream(lo, terms, names).walk(items.append)
    return all(item.value.low >= 0 for item in items)
