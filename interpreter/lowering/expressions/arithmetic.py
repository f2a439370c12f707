"""Lowers arithmetic and comparisons."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from gdl import limits
from gdl import model as m
from gdl.builtins import numbers as records
from gdl.keywords import Operator
from gdl.model.builtin import Builtin
from gdl.model.types import NONE

from ..areas import extremes
from ..context import Lower, Lowering, Names
from ..ranges import Num, num, select
from ..values import Atom, Value, same
from . import formulas


def chain(lo: Lowering, formula: m.Arithmetic, names: Names) -> Value:
    result = formulas.sure(lo, formula.first, names)
    for term in formula.terms:
        lo.b.span = term.span
        result = formulas.kept_small(lo, Atom(_calculate(lo, result, term, names))).value
    return Atom(result)


def _calculate(lo: Lowering, left: Num, term: m.Term, names: Names) -> Num:
    right = formulas.sure(lo, term.operand, names)
    match term.operator:
        case Operator.PLUS:
            return limited(lo, left + right)
        case Operator.MINUS:
            return limited(lo, left - right)
        case Operator.TIMES:
            return limited(lo, left * right)
        case Operator.DIVIDE:
            return left // _divisor(lo, right, term.operand)
        case _:
            assert_never(term.operator)


def _divisor(lo: Lowering, value: Num, formula: m.Expr) -> Num:
    value = lo.b.pin(value)
    lo.require(value.differs(0), f"`{formula.span.text}` is 0, and nothing can be divided by 0")
    return num(1) if value.fixed == 0 else value


def limited(lo: Lowering, result: Num) -> Num:
    most = limits.NUMBER
    if result.low < -most or result.high > most:
        result = lo.b.pin(result)
        lo.require(result.between(-most, most), f"`{lo.b.span.text}` is beyond the limit of {most:,}")
    return result.within(-most, most)


def place_in(lo: Lowering, domain: Sequence[int], item: Num) -> Num:
    """Return the first index of an item in a fixed list, or NONE if the item is not in the list."""
    low, high = extremes(domain)
    if isinstance(domain, range) or list(domain) == list(range(low, low + len(domain))):
        return select(item.between(low, high), item.within(low, high) - low, NONE)
    if high - low <= limits.PIECES:
        places = {each: at for at, each in reversed(list(enumerate(domain)))}
        table = [places.get(each, NONE) for each in range(low, high + 1)]
        return select(item.between(low, high), lo.b.look_up(table, item.within(low, high) - low), NONE)
    found = lo.b.variable(NONE, 0, len(domain) - 1, maybe=True)
    with lo.b.block() as search, lo.b.count(len(domain)) as at, lo.b.when(lo.b.look_up(domain, at).equals(item)):
        lo.b.set(found, at)
        lo.b.leave(search)
    return found


def _absolute(lo: Lowering, call: m.Call, names: Names) -> Value:
    number = lo.b.pin(formulas.sure(lo, call.args[0], names))
    return Atom(number.maximum(num(0) - number).within(0, limits.NUMBER))


def _remainder(lo: Lowering, call: m.Call, names: Names) -> Value:
    number, divisor = (formulas.sure(lo, arg, names) for arg in call.args)
    return Atom(number % _divisor(lo, divisor, call.args[1]))


def _not(lo: Lowering, call: m.Call, names: Names) -> Value:
    return Atom(~formulas.sure(lo, call.args[0], names))


def _is(lo: Lowering, call: m.Call, names: Names) -> Value:
    left, right = (formulas.atom(lo, arg, names) for arg in call.args)
    return Atom(same(lo.b, call.args[0].type, left, right))


def _in_order(lo: Lowering, call: m.Call, names: Names) -> Value:
    left, right = (formulas.sure(lo, arg, names) for arg in call.args)
    return Atom(left < right if call.builtin is records.LESS else left <= right)


LOWERINGS: dict[Builtin, Lower] = {
    records.ABS: _absolute,
    records.REMAINDER: _remainder,
    records.NOT: _not,
    records.IS: _is,
    records.LESS: _in_order,
    records.AT_MOST: _in_order,
}
