"""Lowers `and`, `or` and `if ... then`, which evaluate only the operands that they need."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gdl import model as m
from gdl.keywords import Connective
from gdl.model.types import TEXT, List, Type, container_of

from ...core import program as c
from ..builder import NESTED_CASES, Builder
from ..context import Lowering, Names
from ..ranges import Num, both, either, select
from ..values import Atom, Prose, Stream, Value, Visit, junction
from . import cells, formulas

Side = Callable[[], Value]  # lowers one of the two sides of a conditional


def logic(lo: Lowering, formula: m.Logic, names: Names) -> Value:
    first, *rest = formula.operands
    result = formulas.sure(lo, first, names)
    for operand in rest:
        joined = _connect(lo, formula.connective is Connective.AND, result, operand, names)
        result = formulas.kept_small(lo, Atom(joined)).value
    return Atom(result)


def _connect(lo: Lowering, is_and: bool, left: Num, operand: m.Expr, names: Names) -> Num:
    b = lo.b
    if left.fixed is not None:
        return formulas.sure(lo, operand, names) if bool(left.fixed) == is_and else left
    with b.inside([]) as code:
        right = formulas.sure(lo, operand, names)
    if not code:
        return both(left, right) if is_and else either(left, right)
    result = b.variable(left, 0, 1)
    with b.when(result if is_and else ~result):
        b.body += code
        b.set(result, right)
    return result


def conditional(lo: Lowering, formula: m.Conditional, names: Names) -> Value:
    """Lower `if ... then`. A long chain first finds which case holds, and then reaches its result by binary search."""
    cases = formula.cases
    if len(cases) <= NESTED_CASES:
        return _nested(lo, formula, cases, names)
    which = lo.b.variable(len(cases), 0, len(cases))
    with lo.b.chain(len(cases)) as when:
        for index, case in enumerate(cases):
            with when(formulas.sure(lo, case.condition, names)):
                lo.b.set(which, index)
    results, chosen = [*(case.result for case in cases), formula.otherwise], lo.b.pin(which)

    def among(low: int, high: int) -> Value:
        if low == high:
            return formulas.value(lo, results[low], names)
        middle = (low + high) // 2
        return _one_of(lo, formula.type, chosen <= middle, lambda: among(low, middle), lambda: among(middle + 1, high))

    return among(0, len(cases))


def _nested(lo: Lowering, formula: m.Conditional, cases: Sequence[m.Case], names: Names) -> Value:
    if not cases:
        return formulas.value(lo, formula.otherwise, names)
    return _one_of(
        lo,
        formula.type,
        formulas.sure(lo, cases[0].condition, names),
        lambda: formulas.value(lo, cases[0].result, names),
        lambda: _nested(lo, formula, cases[1:], names),
    )


def _one_of(lo: Lowering, type: Type, condition: Num, then: Side, otherwise: Side) -> Value:
    if condition.fixed is not None:
        return then() if condition.fixed else otherwise()
    if container := container_of(type):
        return _one_copy(lo, container, lo.b.pin(condition), then, otherwise)
    if type is TEXT or isinstance(type, List):
        return _one_walk(lo.b, lo.b.pin(condition), then, otherwise)
    return formulas.kept_small(lo, _one_atom(lo.b, condition, then, otherwise))


def _one_atom(b: Builder, condition: Num, then: Side, otherwise: Side) -> Atom:
    result = junction(b)
    with b.inside([]) as then_code:
        first = then()
    with b.inside([]) as otherwise_code:
        second = otherwise()
    assert isinstance(first, Atom) and isinstance(second, Atom)
    if not (then_code or otherwise_code or first.homes or second.homes) and first.copy.expr == second.copy.expr:
        return Atom(select(condition, first.value, second.value), first.copy)
    with b.when(condition):
        b.body += then_code
        result.put(first)
    with b.otherwise():
        b.body += otherwise_code
        result.put(second)
    return result.get()


def _one_copy(lo: Lowering, container: m.Container, condition: Num, then: Side, otherwise: Side) -> Value:
    """Lower a conditional whose sides are both copies of the same pile, stack or board."""
    b = lo.b
    copy = b.variable(0, 0, container.copies - 1)
    for test, side in ((condition, then), (~condition, otherwise)):
        with b.when(test):
            found = side()
            assert isinstance(found, Stream) and found.container
            b.set(copy, found.container[1])
    return cells.contents(lo, container, b.pin(copy))


def _one_walk(b: Builder, condition: Num, then: Side, otherwise: Side) -> Value:
    """Lower a conditional between two lists or two texts. They are not stored, so each walk takes the branch again."""
    with b.when(condition):
        first = then()
    with b.otherwise():
        second = otherwise()
    _define_ahead(b)

    def branch(run_first: Callable[[], object], run_second: Callable[[], object]) -> None:
        with b.when(condition):
            run_first()
        with b.otherwise():
            run_second()

    if isinstance(first, Prose) and isinstance(second, Prose):
        return Prose(lambda: branch(first.emit, second.emit))
    assert isinstance(first, Stream) and isinstance(second, Stream)

    def walk(visit: Visit) -> None:
        branch(lambda: first.walk(visit), lambda: second.walk(visit))

    return Stream(walk, max(first.most, second.most), first.unique and second.unique)


def _define_ahead(b: Builder) -> None:
    """Initialize, before the branch that was just written, the locals that it sets on only one side.

    Without this they would seem live before the branch. Liveness cannot tell that a later branch on the same condition
    reads each local only on the side where it was set.
    """
    statements = list(c.walk(b.body[-1:]))
    variables = dict.fromkeys(s.var for s in statements if isinstance(s, c.Set) and not s.var.mutable)
    b.body[-1:-1] = [*(c.Set(var, 0) for var in variables), *(s for s in statements if isinstance(s, c.Forget))]
