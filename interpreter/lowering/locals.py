"""Gives names to values that outlive a statement, and so may be part of the state."""

from __future__ import annotations

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.things import NONE, List, Piece, Square, Store, Type

from ..core import program as c
from . import formulas, lists
from .context import Binding, HiddenLocal, Lowering, Names, Secret
from .memory import bounds
from .numbers import Num, num
from .values import Atom, Stream, Value, indexed, pinned, room_for, scratch

_GROWTH = 100  # items that a list which `set` changes has room for, if it starts with room for fewer


def evaluate(lo: Lowering, var: m.Var, formula: m.Expr, names: Names) -> Binding:
    with lo.watching() as watch:
        value = formulas.value(lo, formula, names)
        if isinstance(value, Stream) and not (isinstance(var.type, List) and var.type.store):
            value = lists.stored(lo, value)
    return bind(lo, var, value, watch.seen if watch.tainted else None, frozenset(watch.secrets))


def bind(
    lo: Lowering, var: m.Var, value: Value, seen: Num | None = None, secrets: frozenset[Secret] = frozenset()
) -> Binding:
    """`seen` are the seats that know the value, if not all do. A list has been stored already."""
    b, binding = lo.b, Binding(value, secrets=secrets)
    if seen is not None or var.mutable and lo.has_secrets:
        binding.seen = b.variable(lo.everyone if seen is None else seen, 0, lo.everyone)
    if isinstance(value, Stream):
        if var.mutable or binding.seen is not None and not value.holder:
            _bind_list(lo, var, binding, value)
        return binding
    assert isinstance(value, Atom)
    binding.value = value = pinned(b, value)
    if var.mutable or isinstance(var.type, Piece) or seen is not None:
        widest = _widest(lo, var.type)
        cells = [
            b.variable(word, wide.low, wide.high, wide.maybe)
            for word, wide in zip(value.words, widest.words, strict=True)
        ]
        binding.cells = Atom(cells[0], cells[1], cells[2], cells[3], widest.homes)
        if var.mutable or var.roams:
            binding.value = binding.cells
        if not var.mutable:
            assert isinstance(binding.value, Atom)
            own = evolve(value.value, expr=cells[0].expr) if seen is not None else value.value
            binding.value = evolve(binding.value, value=own)
            binding.cells = evolve(binding.cells, value=own)
        _register(lo, var.type, binding, binding.cells)
    return binding


def _widest(lo: Lowering, type: Type) -> Atom:
    """The ranges of the words of any value of a type."""
    if isinstance(type, Square):
        return Atom(Num(0, 0, type.board.geometry.size - 1, True), Num(0, 0, type.board.copies - 1))
    value = Num(0, *bounds(lo.model, type), True)
    if not isinstance(type, Piece):
        return Atom(value)
    homes = frozenset(store for store in lo.areas if store.holds == type and store.form in ("pile", "stack", "board"))
    anywhere = Num(0, 0, limits.STATE_SLOTS, True)
    return Atom(value, evolve(anywhere, maybe=False), anywhere, anywhere, homes)


def _register(lo: Lowering, type: Type, binding: Binding, words: Atom) -> None:
    if binding.seen is not None and isinstance(seen := binding.seen.expr, c.Var):
        lo.hidden_locals.append(HiddenLocal(seen, type, words))
        for member in c.reads(words.value.expr):
            place = [word.expr for word in words.words[1:] if isinstance(word.expr, c.Var) and isinstance(type, Piece)]
            lo.b.program.companions[member] = [seen, *place]


def _bind_list(lo: Lowering, var: m.Var, binding: Binding, value: Stream) -> None:
    """A list in regions of its own, with room for any value of its type."""
    assert isinstance(var.type, List)
    b, item = lo.b, var.type.item
    room = max(room_for(value), _GROWTH * var.mutable)
    widest, regions = _widest(lo, item), list[c.Region]()
    if not var.mutable:
        with b.inside([]):  # a dry run, to learn where its pieces can lie
            homes: set[Store] = set()
            value.walk(lambda each: homes.update(each.homes))
        widest = evolve(widest, homes=frozenset(homes))
    allocate = scratch(b, regions)
    places = [allocate(room) for _ in range(4 if isinstance(item, Piece) else 2 if isinstance(item, Square) else 1)]

    def get(at: Num) -> Atom:
        words = [evolve(wide, expr=place(at)) for wide, place in zip(widest.words, places, strict=False)]
        value, copy, store, index = (*words, *widest.words[len(words) :])
        return Atom(value, copy, store, index, widest.homes)

    length = b.variable(0, 0, room)
    binding.lists = length, tuple(regions)
    binding.value = evolve(indexed(b, length, lambda at: pinned(b, get(at))), stable=not var.mutable)
    _fill(lo, binding, value)
    _register(lo, item, binding, get(num(0)))


def _fill(lo: Lowering, binding: Binding, value: Stream) -> None:
    assert binding.lists
    b, (length, regions) = lo.b, binding.lists
    room = regions[0].size
    for region in regions:
        b.add(c.Forget(region))
    b.set(length, 0)

    def append(item: Atom) -> None:
        lo.require(length < room, f"this list is longer than the limit of {room:,} items")
        for region, word in zip(regions, item.words, strict=False):
            b.set(b.load(region, length, 0, 0), word)
        b.increase(length)

    value.walk(append)


def assign(lo: Lowering, binding: Binding, new: Binding) -> None:
    if binding.seen is not None:
        known = num(lo.everyone) if new.seen is None else new.seen
        lo.b.set(binding.seen, num(0) if lo.in_secret_branch else known)
        binding.secrets |= new.secrets
    if isinstance(new.value, Stream):
        return _fill(lo, binding, new.value)
    assert binding.cells and isinstance(new.value, Atom)
    for cell, word in zip(binding.cells.words, new.value.words, strict=True):
        lo.b.set(cell, word)


def relocate(lo: Lowering, binding: Binding, place: Atom | None) -> None:
    """A piece has moved, or with None has left the game."""
    if binding.cells and isinstance(binding.value, Atom):
        place = place or Atom(num(NONE))
        for cell, word in zip(binding.cells.words[1:], place.words[1:], strict=True):
            lo.b.set(cell, word)
        binding.value = evolve(binding.cells, homes=binding.value.homes | place.homes)


def disclose(lo: Lowering, binding: Binding, audience: Num) -> None:
    if binding.seen is not None and audience.fixed != 0:
        lo.b.set(binding.seen, binding.seen | audience)
        binding.secrets = frozenset()
