"""Lowers a text of the rules to events."""

from __future__ import annotations

from gdl import model as m

from . import formulas, messages, players
from .context import Lowering, Names
from .notices import Close, GroupKind, Landmark, LandmarkKind, Literal, Open
from .numbers import Num


def text(lo: Lowering, formula: m.Expr, names: Names) -> list[tuple[m.Expr, Num]]:
    """Each pair of braces is readable by the seats that know all that its formula reads.

    Gives those that read a secret, with their readers.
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
