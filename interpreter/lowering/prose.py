"""Lowers the texts of a rule file, `say`, and the report of the values behind a broken property or expectation."""

from __future__ import annotations

import contextlib

from gdl import model as m
from gdl.builtins import lists, numbers
from gdl.keywords import Connective
from gdl.model.types import TEXT, TRUTH

from . import messages
from .context import Lowering, Names
from .expressions import formulas, players
from .notices import Close, GroupKind, Landmark, LandmarkKind, Literal, Open
from .ranges import Num
from .values import Atom

_MOST = 8  # the most values in one report
_COMPARISONS = (numbers.NOT, numbers.IS, numbers.LESS, numbers.AT_MOST, lists.CONTAINS)


def text(lo: Lowering, formula: m.Expr, names: Names) -> list[tuple[m.Expr, Num]]:
    """Emit a text. Each pair of braces is readable by the seats that know all that its formula reads.

    Return the formulas in braces that read a secret, each with the seats that can read it.
    """
    secrets = []
    for part in formula.parts if isinstance(formula, m.Text) else (formula,):
        if isinstance(part, str):
            lo.b.emit(Literal(part))
            continue
        lo.b.emit(Open())
        with lo.knowledge.watching() as watch:
            messages.show(lo.b, part.type, formulas.value(lo, part, names))
        lo.b.emit(Close(GroupKind.HOLE), lo.everyone if part in lo.secrecy.told else watch.seen)
        if watch.tainted and part not in lo.secrecy.told:
            secrets.append((part, watch.seen))
    return secrets


def say(lo: Lowering, statement: m.Say, names: Names) -> None:
    if lo.control.trial:
        return
    b, audience = lo.b, players.mask_of(lo, statement.audience, names)
    with messages.group(b, GroupKind.SAY, audience):
        secrets = text(lo, statement.text, names)
    for part, readers in secrets if lo.claims.testing and audience.fixed == lo.everyone else ():
        b.emit(Landmark(LandmarkKind.SPOKEN, "", part.span))
        with b.when(readers.equals(lo.everyone)):
            b.emit(Landmark(LandmarkKind.UNDERSTOOD, "", part.span))


def explain(lo: Lowering, formula: m.Expr, names: Names, told: list[str]) -> None:
    """Emit the values that explain a formula's result, following the path that its evaluation took.

    `told` has the text of each formula whose value has been reported already.
    """
    if isinstance(formula, m.Const) or formula.type is TEXT or len(told) >= _MOST:
        return
    if isinstance(formula, m.Logic):
        _logic(lo, formula, names, told)
    elif isinstance(formula, m.Conditional) and formula.type is TRUTH:
        _conditional(lo, formula, names, told)
    elif isinstance(formula, m.Call) and formula.builtin in _COMPARISONS:
        for arg in formula.args:
            explain(lo, arg, names, told)
    elif isinstance(formula, m.Some):
        _witness(lo, formula, names, told)
    elif formula.span.text not in told:
        told.append(formula.span.text)
        detail(lo, formula.span.text, formula, names)
        if isinstance(formula, m.Arithmetic):
            for operand in m.subformulas(formula):
                explain(lo, operand, names, told)


def _logic(lo: Lowering, formula: m.Logic, names: Names, told: list[str]) -> None:
    with contextlib.ExitStack() as stack:
        for operand in formula.operands[: 2 * _MOST]:
            explain(lo, operand, names, told)
            holds = formulas.sure(lo, operand, names)
            stack.enter_context(lo.b.when(holds if formula.connective is Connective.AND else ~holds))


def _conditional(lo: Lowering, formula: m.Conditional, names: Names, told: list[str]) -> None:
    with lo.b.chain(len(formula.cases)) as when:
        for case in formula.cases:
            explain(lo, case.condition, names, told)
            with when(formulas.sure(lo, case.condition, names)):
                explain(lo, case.result, names, told)
        explain(lo, formula.otherwise, names, told)


def _witness(lo: Lowering, formula: m.Some, names: Names, told: list[str]) -> None:
    """Report the first item that satisfies a `some`, if there is one, and explain why it does."""
    with lo.b.block() as found:

        def visit(item: Atom) -> None:
            inner = formulas.given(lo, names, formula.var, item)
            with lo.b.when(formulas.sure(lo, formula.body, inner)):
                detail(lo, formula.var.name, m.local(formula.span, formula.var), inner)
                explain(lo, formula.body, inner, [*told, formula.var.name])
                lo.b.leave(found)

        formulas.stream(lo, formula.source, names).walk(visit)


def detail(lo: Lowering, name: str, formula: m.Expr, names: Names) -> None:
    with messages.group(lo.b, GroupKind.DETAIL):
        lo.b.emit(Literal(f"{name} = "))
        messages.show(lo.b, formula.type, formulas.value(lo, formula, names))
