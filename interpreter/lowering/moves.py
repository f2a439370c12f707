"""Lowers the statements that move pieces: `move`, `add`, `remove`, `draw` and `shuffle`."""

from __future__ import annotations

from attrs import evolve

from gdl import model as m
from gdl.things import List, Piece, Square, Store

from . import effects, formulas, holders, lists, locals, prose, transfers
from .context import Binding, Lowering, Names, Secret
from .numbers import Num, num
from .transfers import Destination
from .values import Atom, Stream, pinned


def _destination(lo: Lowering, target: m.Expr, names: Names, under: bool) -> Destination:
    if isinstance(target.type, Square):
        square = formulas.present(lo, target, names)
        return Destination(target.type.board, square.copy, square.value)
    store, copy = holders.holder(lo, target, names)
    return Destination(store, lo.b.pin(copy), under=under)


def _land(lo: Lowering, to: Destination, code: Num, knowing: Num) -> Atom:
    if to.index is not None:
        resting = effects.follow_arrows(lo, to.store, Atom(to.index, to.copy), ["The piece"], num(lo.everyone))
        to = evolve(to, index=resting.value)
    return transfers.put(lo, to, code, knowing)


def transfer(lo: Lowering, effect: m.Effect, names: Names) -> None:
    pieces, source, target = effect.args
    assert pieces
    to = _destination(lo, target, names, effect.under) if target else None
    _transfer(lo, effect.verb == "add", pieces, source, to, names)


def _transfer(
    lo: Lowering,
    new: bool,
    formula: m.Expr,
    source: m.Expr | None,
    to: Destination | None,
    names: Names,
    mixed: bool = False,
) -> None:
    """With no destination the pieces leave the game. `mixed` if their order there will not matter."""
    b, type = lo.b, lists.item_of(formula)
    witnesses = b.pin(lo.viewers(to.store, to.copy) if to else 0)
    whole = isinstance(formula.type, List) and formula.type.store is not None and not (new or source)
    followed = whole or isinstance(formula, m.Op) and formula.name in ("top", "bottom")
    origin = holders.holder(lo, source, names) if source else None
    if whole and to and to.store.form == "stack" and not mixed:
        store, copy = holders.holder(lo, formula, names)
        if store.form == "stack":
            with b.count(holders.size(lo, store, copy)) as at:
                transfers.settle(lo, store, copy, at)
    with lo.watching() as watch:
        value = formulas.value(lo, formula, names)
        pieces = lists.stored(lo, value) if isinstance(value, Stream) else lists.written_out(lo, [value])
    # Seats that know all that picked the pieces out can follow them, wherever they go.
    followers = b.pin(witnesses | watch.seen) if watch.tainted and not (lo.sealed or lo.in_secret_branch) else witnesses
    binding = names[formula.var] if isinstance(formula, m.Local) and not new else None

    def move(piece: Atom) -> None:
        piece = evolve(piece, value=lo.known(piece.value, formula.span))
        if origin:
            piece = holders.located(lo, origin[0], b.pin(origin[1]), piece.value)
        if new:
            knowing = num(0) if lo.sealed or lo.in_secret_branch else watch.seen
        else:
            if not piece.homes and pieces.most:
                hint = "Say where it is, with `from`, or bring a new piece into play with `add`."
                lo.report(f"`{formula.span.text}` names a piece, but not one in any place", formula.span, hint)
            where = (" is not in ", *transfers.named(lo, *origin)) if origin else (" is no longer where it was found",)
            if whole:  # from the bottom up, so each is lowest when its turn comes
                piece = evolve(piece, index=num(0))
            knowing = transfers.take(lo, piece, followers, ((type, piece), *where), followed)
        place = _land(lo, to, piece.value, knowing) if to else None
        if binding:
            locals.relocate(lo, binding, place)

    pieces.walk(move)
    if binding:
        locals.disclose(lo, binding, witnesses)


def shuffle(lo: Lowering, effect: m.Effect, names: Names) -> None:
    pieces, target = effect.args
    assert target
    to = _destination(lo, target, names, under=False)
    if pieces:
        _transfer(lo, False, pieces, None, to, names, mixed=True)
    transfers.shuffle(lo, to.store, to.copy)


def draw(lo: Lowering, effect: m.Effect, names: Names) -> Binding | None:
    b, (count, source, target) = lo.b, effect.args
    assert source and target
    store, copy = holders.holder(lo, source, names)
    copy, to = b.pin(copy), _destination(lo, target, names, effect.under)
    if count:
        with b.count(formulas.sure(lo, count, names)):
            _draw_one(lo, store, copy, to)
        return None
    piece, knowing = _draw_one(lo, store, copy, to)
    seen = b.pin(knowing | lo.viewers(to.store, to.copy))
    if to.store.sight == "open" and not effect.told and m.ME in names and to.index is None:
        prose.message(lo, [*effects.actor(names), " draws ", (store.holds, piece), "."])
    if not effect.var:
        return None
    if "open" in (to.store.sight, store.sight):
        return locals.bind(lo, effect.var, piece)
    owner = to.copy.expr if to.store.sight == "private" and to.store.per_player else None
    secret = Secret(store if store.sight == "private" and to.store.sight == "hidden" else to.store, owner)
    return locals.bind(lo, effect.var, piece, seen, frozenset([secret]))


def _draw_one(lo: Lowering, store: Store, copy: Num, to: Destination) -> tuple[Atom, Num]:
    b = lo.b
    if store.refill:
        with b.when(holders.size(lo, store, copy).equals(0)):
            _refill(lo, store, copy)
    hint = "Test `is empty` first" + (", or declare what it is `refilled from`." if not store.refill else ".")
    lo.require(
        holders.size(lo, store, copy).differs(0),
        "there is nothing to draw from ",
        *transfers.named(lo, store, copy),
        hint=hint,
    )
    lo.write(store, copy)
    if store.form == "pile":
        code = transfers.by_chance(lo, store, copy)
        knowing = transfers.take_from_pile(lo, store, copy, code, lo.viewers(to.store, to.copy), followed=False)
    else:
        transfers.settle(lo, store, copy, top := holders.end_index(lo, store, copy, top=True))
        code = b.pin(holders.cell(lo, store, copy, top).within(0, store.sort.count - 1))
        knowing = transfers.remove_at(lo, store, copy)
    return pinned(b, _land(lo, to, code, knowing)), knowing


def _refill(lo: Lowering, store: Store, copy: Num) -> None:
    assert store.refill and isinstance(store.holds, Piece)
    names = {m.ME: Binding(Atom(copy))} if store.per_player else {}
    _transfer(lo, False, store.refill, None, Destination(store, copy), names, mixed=True)
    if store.form == "stack":
        transfers.shuffle(lo, store, copy)
    prose.message(lo, ["Nothing is left in ", *transfers.named(lo, store, copy), ", so it is refilled and shuffled."])
    lo.messages -= 1  # it does not stand for an action's own announcement
