"""Lowers text to events. Each pair of braces carries the seats that may read it; the gate masks it for others."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.things import List, Type

from ..core import program as c
from . import formulas
from .context import Lowering, Names, Part
from .notices import Close, GroupKind, Literal, Open, Typed
from .numbers import Num, num
from .values import Atom, Prose, Stream, Value, packed


@contextlib.contextmanager
def group(lo: Lowering, kind: GroupKind, value: Num | int = 0) -> Iterator[None]:
    lo.b.emit(Open())
    yield
    lo.b.emit(Close(kind), value)


def show(lo: Lowering, type: Type, value: Value) -> None:
    match value, type:
        case Prose(), _:
            value.emit()
        case Stream(), List(item):
            with group(lo, GroupKind.LIST):
                value.walk(lambda each: show(lo, item, each))
        case Atom(), _:
            lo.b.emit(Typed(type), packed(type, value))


def text(lo: Lowering, formula: m.Expr, names: Names) -> None:
    for part in formula.parts if isinstance(formula, m.Text) else (formula,):
        if isinstance(part, str):
            lo.b.emit(Literal(part))
            continue
        lo.b.emit(Open())
        with lo.watching() as watch:
            show(lo, part.type, formulas.value(lo, part, names))
        lo.b.emit(Close(GroupKind.HOLE), watch.seen)
        lo.tellings += ((part.span, secret) for secret in watch.secrets)


def checked_text(lo: Lowering, formula: m.Expr, names: Names, reader: Num | None) -> None:
    """Text for one seat, or with None for all, noting the secrets that it names which are not that seat's own."""
    start = len(lo.tellings)
    text(lo, formula, names)
    mine = names[m.ME].value if m.ME in names else None
    for span, secret in lo.tellings[start:]:
        to_me = reader is not None and isinstance(mine, Atom) and reader.expr == mine.value.expr
        if reader is None or secret.store.sight == "hidden" or to_me and secret.owner not in (None, reader.expr):
            lo.unreadable.append((span, secret.store, reader is None or secret.store.sight == "hidden"))
    del lo.tellings[start:]


def message(lo: Lowering, parts: Sequence[Part], audience: Num | None = None, seen: Num | None = None) -> None:
    """A line that the table adds itself. Its values are for the seats in `seen`, by default all."""
    lo.messages += 1
    with group(lo, GroupKind.SAY, num(lo.everyone) if audience is None else audience):
        _parts(lo, parts, num(lo.everyone) if seen is None else seen)


def _parts(lo: Lowering, parts: Sequence[Part], seen: Num) -> None:
    for part in parts:
        if isinstance(part, str):
            lo.b.emit(Literal(part))
        else:
            with group(lo, GroupKind.HOLE, seen):
                show(lo, *part)


def fault(lo: Lowering, site: int, parts: Sequence[Part]) -> c.Fail:
    """If the statement at fault has read any secret, its values are for nobody's eyes but a tester's."""
    with lo.b.inside([]) as words:
        _parts(lo, parts, num(0 if lo.tainted else lo.everyone))
    return c.Fail(site, words)
