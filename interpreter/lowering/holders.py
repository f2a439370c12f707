"""Reads values, piles, stacks and boards, noting who can know what is read."""

from __future__ import annotations

import functools

from attrs import evolve

from gdl import model as m
from gdl.things import NONE, List, Square, Store

from . import formulas
from .context import Lowering, Names
from .memory import SHUFFLED, bounds, may_be_none
from .numbers import Num, both, num, select
from .values import Atom, Stream, Value, Visit, constant, packed, unpacked


def copy_of(lo: Lowering, place: m.Place, names: Names) -> Num:
    """Which copy of a store is meant."""
    if not place.owner:
        return num(0)
    return packed(place.owner.type, formulas.present(lo, place.owner, names))


def holder(lo: Lowering, formula: m.Expr, names: Names) -> tuple[Store, Num]:
    """The pile, stack or board that a formula names."""
    found = formulas.stream(lo, formula, names).holder
    assert found
    return found


def cell(lo: Lowering, store: Store, copy: Num, index: Num | int = 0) -> Num:
    area, (low, high) = lo.areas[store], bounds(lo.model, store.holds)
    if store.domain and store.form != "stack":
        low, high = (
            (store.domain[0], store.domain[-1])
            if isinstance(store.domain, range)
            else (min(store.domain), max(store.domain))
        )
    low = SHUFFLED if store.shuffles else low
    return lo.b.load(area.cells, copy * area.room + index, low, high, may_be_none(store))


def shown(lo: Lowering, store: Store, copy: Num, index: Num | int = 0) -> Num:
    """The seats that have been shown a cell."""
    area = lo.areas[store]
    return num(0) if store.sight == "open" else lo.b.load(area.shown, copy * area.room + index, 0, lo.everyone)


def count(lo: Lowering, store: Store, copy: Num, kind: Num) -> Num:
    area = lo.areas[store]
    return lo.b.load(area.counts, copy * area.kinds + kind, 0, area.room)


def counted(lo: Lowering, store: Store, copy: Num) -> Num:
    return lo.b.load(lo.areas[store].counted, copy, 0, lo.areas[store].room)


def known_count(lo: Lowering, pile: Store, copy: Num, seat: Num, kind: Num | int) -> Num:
    area = lo.areas[pile]
    return lo.b.load(area.shown, (copy * lo.model.players + seat) * area.kinds + kind, 0, area.room)


def size(lo: Lowering, store: Store, copy: Num) -> Num:
    area = lo.areas[store]
    return counted(lo, store, copy) if store.form == "pile" else lo.b.load(area.height, copy, 0, area.room)


def located(lo: Lowering, store: Store, copy: Num, code: Num, index: Num | int = NONE) -> Atom:
    return Atom(code, copy, num(lo.areas[store].number), num(index), frozenset([store]))


def board_index(lo: Lowering, piece: Atom) -> Num:
    """Where a piece stands if it is on a board, and NONE if not."""
    index = piece.index
    for home in piece.homes:
        if home.form == "stack":
            index = select(piece.store.equals(lo.areas[home].number), NONE, index)
    return index


def piece_at(lo: Lowering, store: Store, copy: Num, index: Num) -> Atom:
    lo.read(store, copy, shown(lo, store, copy, index))
    return located(lo, store, copy, cell(lo, store, copy, index), index)


def contents(lo: Lowering, store: Store, copy: Num) -> Value:
    """What a store's name means in a formula."""
    if store.form == "board":
        squares = constant(lo.b, List(Square(store)), [store.geometry.squares], num(0), copy)
        assert isinstance(squares, Stream)
        return evolve(squares, holder=(store, copy))
    if store.form not in ("pile", "stack"):
        lo.read(store, copy, shown(lo, store, copy))
        return unpacked(store.holds, cell(lo, store, copy))

    def length() -> Num:
        lo.read(store, copy)
        return size(lo, store, copy)

    walk = functools.partial(_walk, lo, store, copy, False)
    once = functools.partial(_walk, lo, store, copy, True) if store.form == "pile" else None
    return Stream(walk, lo.areas[store].room, length=length, distinct=once, holder=(store, copy))


def _walk(lo: Lowering, store: Store, copy: Num, once: bool, visit: Visit) -> None:
    """A stack from the bottom up; then what has no order, by kind."""
    b, area = lo.b, lo.areas[store]
    _read_all(lo, store, copy)
    if store.form == "stack":
        with b.count(size(lo, store, copy), independent=True) as at:
            code = b.pin(cell(lo, store, copy, at))
            with b.when(code.differs(SHUFFLED)):
                visit(located(lo, store, copy, code.within(0, area.kinds - 1), at))
    if area.counts.size:
        with b.count(area.kinds, independent=True) as kind:
            many = count(lo, store, copy, kind)
            with b.when(many.differs(0)) if once else b.count(many, independent=True):
                visit(located(lo, store, copy, kind))


def _read_all(lo: Lowering, store: Store, copy: Num) -> None:
    b = lo.b
    if store.sight == "open" or not lo.watched:
        return lo.read(store, copy, num(0))
    knowing = b.variable(lo.everyone, 0, lo.everyone)
    if store.form == "stack":
        with b.count(size(lo, store, copy)) as at:
            b.set(knowing, knowing & shown(lo, store, copy, at))
    else:
        with b.count(lo.model.players) as seat, b.count(lo.areas[store].kinds) as kind:
            missing = known_count(lo, store, copy, seat, kind) < count(lo, store, copy, kind)
            b.set(knowing, select(missing, knowing & num(lo.everyone) - seat.bit(), knowing))
    lo.read(store, copy, knowing)


def pile_has(lo: Lowering, pile: Store, copy: Num, code: Num) -> Num:
    _read_all(lo, pile, copy)
    return both(code.differs(NONE), count(lo, pile, copy, code.sure).differs(0))


def end_index(lo: Lowering, stack: Store, copy: Num, top: bool) -> Num:
    return lo.b.pin((size(lo, stack, copy) - 1).most(num(0)) if top else 0)


def end_of(lo: Lowering, stack: Store, copy: Num, top: bool) -> Atom:
    """The top or bottom piece, or `none` if the stack is empty."""
    piece = piece_at(lo, stack, copy, end_index(lo, stack, copy, top))
    code = lo.b.pin(piece.value)
    hint = "A shuffled piece is settled only when it is drawn or shown. Use `draw`, or `show` it first."
    lo.require(code.differs(SHUFFLED), f"that piece of {stack.name} is still shuffled", hint=hint)
    return evolve(piece, value=evolve(code, low=0))


def require_order(lo: Lowering, source: Stream) -> None:
    if source.holder and source.holder[0].shuffles and source.holder[0].form == "stack":
        name = source.holder[0].name
        lo.require(
            counted(lo, *source.holder).equals(0), f"{name} is shuffled, so it has no order yet", hint="Use `draw`."
        )
