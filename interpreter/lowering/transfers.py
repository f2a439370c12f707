"""Takes pieces from their places and puts them in others, keeping track of which seats know them."""

from __future__ import annotations

from attrs import frozen

from gdl.things import NONE, PLAYER, Square, Store

from ..core import program as c
from . import holders as h
from .context import Lowering, Part
from .memory import SHUFFLED
from .notices import Chance, Reveal
from .numbers import Num, both, num, select
from .values import Atom, unpacked


@frozen
class Destination:
    store: Store
    copy: Num
    index: Num | None = None  # on a board
    under: bool = False


def named(lo: Lowering, store: Store, copy: Num) -> tuple[Part, ...]:
    """A store, as a message names it."""
    name = store.name.replace("_", " ")
    if store.board:
        return f"the {name} on ", (Square(store.board), unpacked(Square(store.board), copy))
    return ((PLAYER, Atom(copy)), f"'s {name}") if store.per_player else (f"the {name}",)


def _without(lo: Lowering, seats: Num, others: Num) -> Num:
    return seats & num(lo.everyone) - others


def put(lo: Lowering, to: Destination, code: Num, knowing: Num) -> Atom:
    """Puts down a piece that the seats in `knowing` can follow there."""
    b, store, copy, area = lo.b, to.store, to.copy, lo.areas[to.store]
    lo.write(store, copy)
    others = b.pin(_without(lo, knowing, lo.viewers(store, copy)))
    if store.form != "board":
        _make_room(lo, store, copy)
    if store.form == "pile":
        b.increase(h.count(lo, store, copy, code))
        b.increase(h.counted(lo, store, copy))
        if area.shown.size and others.fixed != 0:
            with b.count(lo.model.players) as seat:
                b.increase(h.known_count(lo, store, copy, seat, code), others.has(seat))
        return h.located(lo, store, copy, code)
    if to.index is not None:
        index, hint = to.index, "A square holds one piece. Remove or move that one first, or test `is empty`."
        lo.require(
            h.cell(lo, store, copy, index).equals(NONE), (Square(store), Atom(index, copy)), " is not empty", hint=hint
        )
    else:
        height = b.pin(h.size(lo, store, copy).within(0, area.room - 1))
        if to.under:
            with b.count(height) as step:
                _shift(lo, store, copy, b.pin(height - step - 1), 1)
        index = num(0) if to.under else height
        b.increase(h.size(lo, store, copy))
    _set_cell(lo, store, copy, index, code, others)
    return h.located(lo, store, copy, code, index)


def _make_room(lo: Lowering, store: Store, copy: Num) -> None:
    room = lo.areas[store].room
    if store.sort.made:
        lo.require(h.size(lo, store, copy) < room, *named(lo, store, copy), f" is full: its limit is {room:,} pieces")


def _set_cell(lo: Lowering, store: Store, copy: Num, index: Num, code: Num | int, shown: Num | int) -> None:
    lo.b.set(h.cell(lo, store, copy, index), code)
    if store.sight != "open":
        lo.b.set(h.shown(lo, store, copy, index), shown)


def _shift(lo: Lowering, stack: Store, copy: Num, index: Num, by: int) -> None:
    _set_cell(lo, stack, copy, index + by, h.cell(lo, stack, copy, index), h.shown(lo, stack, copy, index))


def take(lo: Lowering, piece: Atom, witnesses: Num, missing: tuple[Part, ...], followed: bool = False) -> Num:
    """Takes a piece from its place, and gives the seats that know which piece it is.

    `witnesses` will see it where it goes. If it is `followed`, all saw which place it came from, as with a
    stack's top; if not, it was an unseen choice, and other seats lose track of what they knew to be there.
    """
    b = lo.b
    homes = sorted(piece.homes, key=lambda home: lo.areas[home].number)
    lo.require(piece.store.differs(NONE) if homes else num(0), *missing)
    knowing = b.variable(0, 0, lo.everyone)
    for home in homes:
        with b.when(piece.store.equals(lo.areas[home].number) if homes[1:] else num(1)):
            copy = piece.copy.within(0, home.copies - 1)
            lo.write(home, copy)
            if home.form == "pile":
                lo.require(h.count(lo, home, copy, piece.value).differs(0), *missing)
                b.set(knowing, take_from_pile(lo, home, copy, piece.value, witnesses, followed))
            elif home.form == "stack":
                b.set(knowing, _take_from_stack(lo, home, copy, piece, missing, followed))
            else:
                index = piece.index.within(0, home.geometry.size - 1)
                lo.require(h.cell(lo, home, copy, index).equals(piece.value), *missing)
                b.set(knowing, lo.viewers(home, copy) | h.shown(lo, home, copy, index))
                _set_cell(lo, home, copy, index, NONE, 0)
    return num(lo.everyone) if all(home.sight == "open" for home in homes) else knowing


def take_from_pile(lo: Lowering, pile: Store, copy: Num, code: Num, witnesses: Num, followed: bool) -> Num:
    b, area, viewers = lo.b, lo.areas[pile], lo.viewers(pile, copy)
    b.increase(h.count(lo, pile, copy, code), -1)
    b.increase(h.counted(lo, pile, copy), -1)
    if not area.shown.size:
        return viewers
    b.emit(Reveal())
    knowing = b.variable(viewers, 0, lo.everyone)
    with b.count(lo.model.players) as seat:
        known = h.known_count(lo, pile, copy, seat, code)
        with b.when(num(1) if followed else witnesses.has(seat)), b.when(known.differs(0)):
            b.increase(known, -1)
            b.set(knowing, knowing | seat.bit())
        with b.otherwise():
            b.add(c.Fill(area.shown, ((copy * lo.model.players + seat) * area.kinds).expr, area.kinds, 0))
    return knowing


def _take_from_stack(
    lo: Lowering, stack: Store, copy: Num, piece: Atom, missing: tuple[Part, ...], followed: bool
) -> Num:
    b, last = lo.b, lo.areas[stack].room - 1
    index, wanted = b.variable(piece.index, 0, last, maybe=True), b.variable(piece.value, SHUFFLED, piece.value.high)
    height = b.pin(h.size(lo, stack, copy))
    there = both(index.differs(NONE), both(index.sure < height, h.cell(lo, stack, copy, index.sure).equals(wanted)))
    with b.when(~there):
        b.set(index, NONE)
        if stack.shuffles:
            with b.when(h.count(lo, stack, copy, piece.value).differs(0)):
                _uncount(lo, stack, copy, piece.value)
                b.set(wanted, SHUFFLED)
        with b.count(height) as at, b.when(h.cell(lo, stack, copy, at).equals(wanted)):
            b.set(index, at)
        lo.require(index.differs(NONE), *missing)
    if stack.sight != "open" and not followed:
        b.add(c.Fill(lo.areas[stack].shown, (copy * (last + 1)).expr, last + 1, 0))
    return remove_at(lo, stack, copy, b.pin(index.sure))


def remove_at(lo: Lowering, stack: Store, copy: Num, index: Num | None = None) -> Num:
    """Takes out a stack's cell, by default the top one, and gives the seats that knew it."""
    b = lo.b
    top = b.pin(h.size(lo, stack, copy).within(1, lo.areas[stack].room) - 1)
    knowing = b.pin(lo.viewers(stack, copy) | h.shown(lo, stack, copy, top if index is None else index))
    if index is not None:
        with b.count(top - index) as step:
            _shift(lo, stack, copy, b.pin(index + step + 1), -1)
    _set_cell(lo, stack, copy, top, NONE, 0)
    b.set(h.size(lo, stack, copy), top)
    if stack.sight != "open":
        b.emit(Reveal())
    return knowing


def _uncount(lo: Lowering, store: Store, copy: Num, code: Num) -> None:
    lo.b.increase(h.count(lo, store, copy, code), -1)
    lo.b.increase(h.counted(lo, store, copy), -1)


def by_chance(lo: Lowering, store: Store, copy: Num) -> Num:
    """One of the pieces that have no order, each as likely as any other."""
    area, var = lo.areas[store], lo.b.var()
    start, total = copy * area.kinds, h.counted(lo, store, copy)
    about = Chance(store.holds, lo.b.span, store.name)
    lo.pause(c.Draw(var, area.counts, start.expr, area.kinds, total.expr, area.alike), about)
    return Num(var, 0, area.kinds - 1)


def settle(lo: Lowering, stack: Store, copy: Num, index: Num) -> None:
    """Makes a cell of a stack one piece in particular, if it is still shuffled."""
    if stack.shuffles:
        with lo.b.when(h.cell(lo, stack, copy, index).equals(SHUFFLED)):
            code = by_chance(lo, stack, copy)
            _uncount(lo, stack, copy, code)
            lo.b.set(h.cell(lo, stack, copy, index), code)


def shuffle(lo: Lowering, stack: Store, copy: Num) -> None:
    b = lo.b
    lo.write(stack, copy)
    with b.count(h.size(lo, stack, copy)) as at:
        code = b.pin(h.cell(lo, stack, copy, at).sure)
        with b.when(code.differs(SHUFFLED)):
            b.increase(h.count(lo, stack, copy, code.within(0, code.high)))
            _set_cell(lo, stack, copy, at, SHUFFLED, 0)
    b.set(h.counted(lo, stack, copy), h.size(lo, stack, copy))


def reveal(lo: Lowering, store: Store, copy: Num, index: Num | int, audience: Num) -> None:
    """Shows a value, or one cell of a stack or board."""
    if store.sight != "open":
        lo.shown.add(store)
        shown = h.shown(lo, store, copy, index)
        empty = h.cell(lo, store, copy, index).equals(NONE) if store.form in ("stack", "board") else num(0)
        lo.b.set(shown, select(empty, 0, shown | _without(lo, audience, lo.viewers(store, copy))))


def reveal_in_pile(lo: Lowering, pile: Store, copy: Num, code: Num, audience: Num, many: Num) -> None:
    """Shows that a pile holds at least so many of a piece."""
    if pile.sight != "open":
        lo.shown.add(pile)
        with lo.b.count(lo.model.players) as seat, lo.b.when(_without(lo, audience, lo.viewers(pile, copy)).has(seat)):
            known = h.known_count(lo, pile, copy, seat, code)
            lo.b.set(known, known.most(many.least(h.count(lo, pile, copy, code))))
