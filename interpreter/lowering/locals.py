"""Binds local names to values that outlive a statement, and so may be part of the state."""

from __future__ import annotations

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.model.types import NONE, List, Piece, Square, Type, container_of

from ..core import program as c
from .areas import bounds
from .context import Binding, ListStorage, Lowering, Names
from .expressions import formulas, lists
from .ranges import Num, num
from .secrets.knowledge import HiddenLocal
from .values import Atom, Prose, Stream, Value, indexed, pinned, room_for, scratch

Origin = m.Var | m.Expr  # what a value is bound for: a name, or an argument of a step
_GROWTH = 100  # a list that `set` can change has room for at least this many items


def evaluate(lo: Lowering, origin: Origin, formula: m.Expr, names: Names) -> Binding:
    """Lower a formula and return a binding for its value.

    A list is copied as it is now, unless the name stands for the pile, stack or board itself.
    """
    with lo.knowledge.watching() as watch:
        value = formulas.value(lo, formula, names)
        if isinstance(value, Stream) and not container_of(origin.type):
            value = lists.stored(lo, value)
    return bind(lo, origin, value, watch.knowers)


def bind(lo: Lowering, origin: Origin, value: Value, seen: Num | None = None) -> Binding:
    """Return a binding for a value. `seen` has the seats that know it, or is None if all do.

    If the value is a list, the caller must have stored it already.
    """
    binding, is_mutable = Binding(value), origin in lo.usage.reassigned
    if isinstance(value, Prose):  # the checker allows only a text that is the same all through play
        return binding
    may_be_secret = is_mutable and not all(component.is_open for component in lo.model.components)
    if seen is not None or may_be_secret:
        binding.seen = lo.b.variable(lo.everyone if seen is None else seen, 0, lo.everyone)
    if isinstance(value, Stream):
        if is_mutable or (binding.seen is not None and not value.container):
            _bind_list(lo, origin.type, binding, value, is_mutable)
    else:
        assert isinstance(value, Atom)
        binding.value = value = pinned(lo.b, value)
        if is_mutable or isinstance(origin.type, Piece) or seen is not None:
            _bind_cells(lo, origin, binding, value)
    return binding


def empty_list(lo: Lowering, item: Type, room: int, may_be_secret: bool) -> Binding:
    """Return the binding of an empty list that has room for any items of a type. The caller fills its storage."""
    nothing = Stream(lambda _: None, room)
    binding = Binding(nothing, lo.b.variable(lo.everyone, 0, lo.everyone) if may_be_secret else None)
    _bind_list(lo, List(item), binding, nothing, is_mutable=True)
    return binding


def _bind_cells(lo: Lowering, origin: Origin, binding: Binding, value: Atom) -> None:
    """Copy a single value into variables, so that `set`, `move` and the bots' sampling can change it."""
    widest = _widest(lo, origin.type)
    code, copy, area, index = (
        lo.b.variable(field, wide.low, wide.high, wide.maybe)
        for field, wide in zip(value.fields, widest.fields, strict=True)
    )
    if origin in lo.usage.reassigned:
        binding.value = binding.cells = Atom(code, copy, area, index, widest.homes)
    else:
        if origin.type in lo.usage.changed or (isinstance(origin.type, Piece) and origin.type.sort.written):
            code = evolve(code, maybe=value.value.maybe)
        else:  # only the value's place can change, so it keeps its range
            code = value.value if binding.seen is None else evolve(value.value, expr=code.expr)
        binding.cells = Atom(code, copy, area, index, widest.homes)
        binding.value = binding.cells if origin in lo.analysis.roaming else evolve(value, value=code)
    _register(lo, origin.type, binding, binding.cells)


def _widest(lo: Lowering, type: Type) -> Atom:
    """Return an atom whose fields have ranges wide enough for any value of the type."""
    if isinstance(type, Square):
        return Atom(Num(0, 0, type.board.topology.size - 1, True), Num(0, 0, type.board.copies - 1))
    value = Num(0, *bounds(lo.model, type), True)
    if not isinstance(type, Piece):
        return Atom(value)
    homes = frozenset(each for each in lo.areas if isinstance(each, m.Container) and each.holds == type)
    anywhere = Num(0, 0, limits.STATE_SLOTS, True)
    return Atom(value, evolve(anywhere, maybe=False), anywhere, anywhere, homes)


def _register(lo: Lowering, type: Type, binding: Binding, fields: Atom) -> None:
    """Record a secret local for the bots' sampler. The seats that know it, and where it lies, are saved with it."""
    if binding.seen is not None and isinstance(seen := binding.seen.expr, c.Var):
        lo.knowledge.hidden_locals.append(HiddenLocal(seen, type, fields))
        place = (fields.copy, fields.area, fields.index) if isinstance(type, Piece) else ()
        for member in c.reads(fields.value.expr):
            lo.b.program.companions[member] = [seen, *(each.expr for each in place if isinstance(each.expr, c.Var))]


def _field_count(type: Type) -> int:
    """Return how many of an `Atom`'s fields a value of this type uses."""
    if isinstance(type, Piece):
        return 4
    return 2 if isinstance(type, Square) else 1


def _bind_list(lo: Lowering, type: Type, binding: Binding, value: Stream, is_mutable: bool) -> None:
    """Copy a list into regions of its own, whose items can be any value of their type."""
    assert isinstance(type, List)
    b, widest, room = lo.b, _widest(lo, type.item), room_for(value)
    if is_mutable:
        room = max(room, _GROWTH)
    else:
        homes: set[m.Container] = set()
        with b.dry_run():  # to learn where its pieces can lie
            value.walk(lambda each: homes.update(each.homes))
        widest = evolve(widest, homes=frozenset(homes))
    regions: list[c.Region] = []
    allocate = scratch(b, regions)
    places = [allocate(room) for _ in range(_field_count(type.item))]

    def get(at: Num) -> Atom:
        stored = [evolve(wide, expr=place(at)) for wide, place in zip(widest.fields, places, strict=False)]
        code, copy, area, index = (*stored, *widest.fields[len(stored) :])
        return Atom(code, copy, area, index, widest.homes)

    binding.storage = ListStorage(b.variable(0, 0, room), tuple(regions))
    binding.value = evolve(indexed(b, binding.storage.length, lambda at: pinned(b, get(at))), stable=not is_mutable)
    _fill(lo, binding.storage, value)
    _register(lo, type.item, binding, get(num(0)))


def _fill(lo: Lowering, storage: ListStorage, value: Stream) -> None:
    b, length, room = lo.b, storage.length, storage.regions[0].size
    for region in storage.regions:
        b.add(c.Forget(region))
    b.set(length, 0)

    def append(item: Atom) -> None:
        lo.require(length < room, f"this list is longer than the limit of {room:,} items")
        for region, field in zip(storage.regions, item.fields, strict=False):
            b.set(b.load(region, length, 0, 0), field)
        b.increase(length)

    value.walk(append)


def assign(lo: Lowering, statement: m.SetLocal, names: Names) -> None:
    binding, new = names[statement.var], evaluate(lo, m.Var("", statement.var.type), statement.value, names)
    if binding.seen is not None:
        known = num(lo.everyone) if new.seen is None else new.seen
        lo.b.set(binding.seen, lo.knowledge.in_branch(known))
    if isinstance(new.value, Stream):
        assert binding.storage
        return _fill(lo, binding.storage, new.value)
    assert binding.cells and isinstance(new.value, Atom)
    for cell, field in zip(binding.cells.fields, new.value.fields, strict=True):
        lo.b.set(cell, field)


def relocate(lo: Lowering, binding: Binding, place: Atom | None) -> None:
    """Update a binding after its piece has moved to `place`, or has left the game if `place` is None."""
    if binding.cells and isinstance(binding.value, Atom):
        place = place or Atom(num(NONE))
        for cell, field in zip(binding.cells.fields[1:], place.fields[1:], strict=True):
            lo.b.set(cell, field)
        binding.value = evolve(binding.cells, homes=binding.value.homes | place.homes)


def disclose(lo: Lowering, binding: Binding, audience: Num) -> None:
    if binding.seen is not None and audience.fixed != 0:
        lo.b.set(binding.seen, binding.seen | audience)
