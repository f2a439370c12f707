"""Lowers a text of the rules to events."""

from __future__ import annotations

from gdl import model as m

from . import formulas, messages
from .context import Lowering, Names
from .notices import Close, GroupKind, Literal, Open


def text(lo: Lowering, formula: m.Expr, names: Names) -> None:
    """Each pair of braces is readable by the seats that know all that its formula reads."""
    for part in formula.parts if isinstance(formula, m.Text) else (formula,):
        if isinstance(part, str):
            lo.b.emit(Literal(part))
            continue
        lo.b.emit(Open())
        with lo.knowledge.watching() as watch:
            messages.show(lo.b, part.type, formulas.value(lo, part, names))
        lo.b.emit(Close(GroupKind.HOLE), lo.everyone if part in lo.secrecy.told else watch.seen)
