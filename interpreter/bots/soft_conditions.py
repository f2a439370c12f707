"""Writes core code that says how near a condition is to holding, and not just whether it holds.

There are two measures. The *promise* is like a probability: `and` multiplies, `or` adds, and a simple test that fails
still counts a quarter. So "some line is full" is the sum, over the lines, of a quarter to the power of the gaps.
The *distance* is like a count of steps: `and` adds, `or` takes the least, and a comparison gives its shortfall.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from gdl import model as m
from gdl.builtins import lists, numbers
from gdl.keywords import Connective
from gdl.model.types import NONE, NUMBER, TRUTH, List, Piece

from ..core import program as c
from ..lowering.builder import leave_on_failure
from ..lowering.context import Lowering, Names
from ..lowering.expressions import formulas
from ..lowering.expressions.lists import length_of
from ..lowering.ranges import Num, either, num, select
from ..lowering.values import Value, pinned, same

_BITS = 22
CERTAIN = 1 << _BITS  # the promise of a condition that holds
NEVER = 1 << 28  # the distance of a condition that cannot hold, and also the cap on a promise
_OPEN = CERTAIN // 4
_BLOCKED = CERTAIN // 64  # a place that has another piece must be cleared first
_BLOCKED_STEPS = 3
_WIDEST_GAP = 2_000  # a comparison that falls short by more than this counts as this for its promise


@frozen
class Soft:
    promise: Num
    distance: Num


_ONE_STEP = Soft(num(_OPEN), num(1))


def softly(lo: Lowering, formula: m.Expr, names: Names, wanted: bool = True) -> Soft:
    """Return how near the formula is to having the truth value `wanted`."""
    with lo.b.nested(formula.span):
        match formula:
            case m.Const():
                return _of_nothing(needs_all=bool(formula.value) == wanted)
            case m.Call(builtin=numbers.NOT):
                return softly(lo, formula.args[0], names, not wanted)
            case m.Apply():
                return softly(lo, formula.rule.body, formulas.with_arguments(lo, formula, names), wanted)
            case m.Logic(operands=(only,)):
                return softly(lo, only, names, wanted)
            case m.Logic():
                total, add = _gathering(lo, needs_all=(formula.connective is Connective.AND) == wanted)
                for operand in formula.operands:
                    add(guarded(lo, operand, names, wanted))
                return total
            case m.Some() if not wanted and _is_plain(formula.body, wanted):
                return _by_misses(lo, formula, names)
            case m.Some():
                total, add = _gathering(lo, needs_all=not wanted)

                def visit(item: Value) -> None:
                    part = softly(lo, formula.body, formulas.given(lo, names, formula.var, item), wanted)
                    is_hopeless = not wanted and part.distance.fixed == NEVER  # but the item may yet leave the list
                    add(_ONE_STEP if is_hopeless else part)

                formulas.stream(lo, formula.source, names).walk(visit)
                return total
            case m.Call() if not _is_plain(formula, wanted):
                return _test(lo, formula, names, wanted)
            case _:
                return _plainly(lo, formula, names, wanted)


def guarded(lo: Lowering, operand: m.Expr, names: Names, wanted: bool = True) -> Soft:
    """Return how near an operand is to `wanted`, counting it as one step away if it faults or uses `afterwards`.

    An operand can fault here because every one is evaluated, even if an earlier operand was there to guard it.
    """
    b = lo.b
    if tries_moves(operand) and not isinstance(operand, m.Logic):
        return _ONE_STEP
    result = Soft(b.variable(_OPEN, 0, NEVER), b.variable(1, 0, NEVER))
    with b.block() as attempt:
        found = softly(lo, operand, names, wanted)
        b.set(result.promise, found.promise)
        b.set(result.distance, found.distance)
    leave_on_failure(attempt.body, attempt)
    return result


def tries_moves(formula: m.Expr) -> bool:
    return any(isinstance(part, m.Afterwards) for part in m.within(formula))


def _of_nothing(needs_all: bool) -> Soft:
    """Return the result for no operands: an empty `and` is true, and an empty `or` is false."""
    return Soft(num(CERTAIN), num(0)) if needs_all else Soft(num(0), num(NEVER))


def _gathering(lo: Lowering, needs_all: bool) -> tuple[Soft, Callable[[Soft], None]]:
    """Return a running total for an `and` (if `needs_all`) or an `or`, and a function that adds one part to it."""
    b, start = lo.b, _of_nothing(needs_all)
    total = Soft(b.variable(start.promise, 0, NEVER), b.variable(start.distance, 0, NEVER))

    def add(part: Soft) -> None:
        if needs_all:
            product = c.Binary(">>", c.Binary("*", total.promise.expr, part.promise.expr), _BITS)
            promise, distance = Num(product, 0, NEVER * NEVER), total.distance + part.distance
        else:
            promise, distance = total.promise + part.promise, total.distance.minimum(part.distance)
        b.set(total.promise, promise.minimum(num(NEVER)))
        b.set(total.distance, distance.minimum(num(NEVER)))

    return total, add


def _is_plain(formula: m.Expr, wanted: bool) -> bool:
    """Whether the formula is simply true or false, with no measure of how near it is."""
    match formula:
        case m.Call(builtin=numbers.NOT):
            return _is_plain(formula.args[0], not wanted)
        case m.Apply():
            return _is_plain(formula.rule.body, wanted)
        case m.Call(builtin=numbers.LESS | numbers.AT_MOST):
            return False
        case m.Call(builtin=numbers.IS, args=(subject, _)) if wanted:
            return not (subject.type is NUMBER or m.on_track(subject.type) or isinstance(subject.type, Piece))
        case m.Call(builtin=lists.CONTAINS, args=(item, _)):
            return wanted or item.type is not TRUTH
        case m.Call(builtin=lists.EMPTY, args=(subject,)) if wanted:
            return not isinstance(subject.type, List)
        case _:
            return not isinstance(formula, m.Const | m.Logic | m.Some)


def _by_misses(lo: Lowering, some: m.Some, names: Names) -> Soft:
    """Return how near it is that no item passes a plain test. Counting those that pass is quicker than multiplying."""
    b = lo.b
    misses = b.variable(0, 0, NEVER)
    formulas.stream(lo, some.source, names).walk(
        lambda item: b.increase(misses, formulas.sure(lo, some.body, formulas.given(lo, names, some.var, item)))
    )
    shift = (misses * 2).minimum(num(_BITS + 1))
    return Soft(b.pin(Num(c.Binary(">>", CERTAIN, shift.expr), 0, CERTAIN)), misses)


def _test(lo: Lowering, call: m.Call, names: Names, wanted: bool) -> Soft:
    """Return how near a comparison, an `is in` or an `is empty` is to `wanted`. The call must not be plain."""
    subject = call.args[0].type
    if call.builtin is lists.EMPTY:
        return _short_by(lo, length_of(lo, formulas.stream(lo, call.args[0], names)))
    if call.builtin is lists.CONTAINS:  # the item is not wanted, so each one that is there has to go
        item, alike = pinned(lo.b, formulas.atom(lo, call.args[0], names)), lo.b.variable(0, 0, NEVER)
        formulas.stream(lo, call.args[1], names).walk(
            lambda each: lo.b.increase(alike, same(lo.b, subject, item, each))
        )
        return _short_by(lo, alike)
    if isinstance(subject, Piece):
        one, other = (formulas.atom(lo, arg, names) for arg in call.args)
        holds = lo.b.pin(same(lo.b, subject, one, other))
        is_open = lo.b.pin(either(one.value.equals(NONE), other.value.equals(NONE)))
        promise, distance = select(is_open, _OPEN, _BLOCKED), select(is_open, 1, _BLOCKED_STEPS)
        return Soft(select(holds, CERTAIN, promise), select(holds, 0, distance))
    left, right = (formulas.sure(lo, arg, names) for arg in call.args)
    if call.builtin is numbers.IS:
        return _short_by(lo, (left - right).maximum(right - left))
    strict = int(call.builtin is numbers.LESS)
    return _short_by(lo, left - right + strict if wanted else right - left + (1 - strict))


def _short_by(lo: Lowering, gap: Num) -> Soft:
    distance = lo.b.pin(gap.maximum(num(0)).minimum(num(NEVER)))
    divisor = lo.b.pin(distance.minimum(num(_WIDEST_GAP)) + 1)
    return Soft(lo.b.pin(num(CERTAIN) // (divisor * divisor)), distance)


def _plainly(lo: Lowering, formula: m.Expr, names: Names, wanted: bool) -> Soft:
    truth = formulas.sure(lo, formula, names)
    holds = lo.b.pin(truth if wanted else ~truth)
    return Soft(select(holds, CERTAIN, _OPEN), select(holds, 0, 1))
