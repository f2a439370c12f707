"""Lowers `show`: who comes to know what, and how they are told."""

from __future__ import annotations

from gdl import model as m
from gdl.things import NONE, List, Piece, Store

from . import formulas, holders, lists, locals, prose, transfers
from .context import Lowering, Names, Part
from .notices import Reveal
from .numbers import Num, num, select
from .values import Atom, pinned


def show(lo: Lowering, effect: m.Effect, names: Names) -> None:
    assert effect.args[0]
    lo.b.emit(Reveal())
    messages, audience = lo.messages, lo.b.pin(formulas.mask_of(lo, effect.args[1], names))
    _show(lo, effect.args[0], names, audience, announced=not effect.told)
    lo.messages = messages  # it does not stand for an action's own announcement


def _show(lo: Lowering, subject: m.Expr, names: Names, audience: Num, announced: bool) -> None:
    b = lo.b
    if isinstance(subject, m.Over) and subject.name in ("map", "flatten"):
        owners = lists.stored(lo, formulas.stream(lo, subject.source, names))
        return owners.walk(
            lambda owner: _show(lo, subject.body, formulas.given(lo, names, subject.var, owner), audience, announced)
        )
    if isinstance(subject, m.Local):
        locals.disclose(lo, names[subject.var], audience)
    if isinstance(subject, m.Op) and subject.name in ("top", "bottom"):
        stack, copy = holders.holder(lo, subject.args[0], names)
        transfers.settle(lo, stack, copy, holders.end_index(lo, stack, copy, subject.name == "top"))
    if isinstance(subject.type, List) and subject.type.store:
        _show_all(lo, *holders.holder(lo, subject, names), audience)
    elif isinstance(subject, m.Place):
        copy = b.pin(holders.copy_of(lo, subject, names))
        lo.write(subject.store, copy)
        transfers.reveal(lo, subject.store, copy, 0, audience)
    elif isinstance(lists.item_of(subject), Piece):
        formulas.stream(lo, subject, names).walk(lambda piece: _show_piece(lo, pinned(b, piece), audience))
    elif not isinstance(subject, m.Local):
        hint = "Show a value, a pile or a piece. To tell something else, `let` names it, then `show` and `say` it."
        lo.report(f"`{subject.span.text}` is worked out, so there is nothing to show", subject.span, hint)
    if announced and not (isinstance(subject.type, List) and subject.type.store and subject.type.store.form == "board"):
        _announce(lo, subject, names, audience)


def _announce(lo: Lowering, subject: m.Expr, names: Names, audience: Num) -> None:
    what: list[Part] = ["Shown: "]
    if isinstance(subject, m.Place):
        what = ["Shown, from ", *transfers.named(lo, subject.store, holders.copy_of(lo, subject, names)), ": "]
    prose.message(lo, [*what, (subject.type, formulas.value(lo, subject, names)), "."], audience, audience)


def _show_all(lo: Lowering, store: Store, copy: Num, audience: Num) -> None:
    b = lo.b
    lo.write(store, copy)
    if store.form == "pile":
        with b.count(lo.areas[store].kinds) as kind:
            transfers.reveal_in_pile(lo, store, copy, kind, audience, holders.count(lo, store, copy, kind))
    elif lo.areas[store].cells.size:
        with b.count(holders.size(lo, store, copy) if store.form == "stack" else store.geometry.size) as at:
            transfers.settle(lo, store, copy, at)
            transfers.reveal(lo, store, copy, at, audience)


def _show_piece(lo: Lowering, piece: Atom, audience: Num) -> None:
    for home in sorted(piece.homes, key=lambda home: lo.areas[home].number):
        with lo.b.when(select(piece.value.equals(NONE), 0, piece.store.equals(lo.areas[home].number))):
            copy = piece.copy.within(0, home.copies - 1)
            lo.write(home, copy)
            if home.form == "pile":
                transfers.reveal_in_pile(lo, home, copy, piece.value.sure, audience, num(1))
            else:
                index = piece.index.within(0, lo.areas[home].room - 1)
                there = select(piece.index.equals(NONE), 0, holders.cell(lo, home, copy, index).equals(piece.value))
                with lo.b.when(there):
                    transfers.reveal(lo, home, copy, index, audience)
