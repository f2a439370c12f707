"""Lowers the operations on lists."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, assert_never

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.keywords import Extreme
from gdl.model.builtin import Builtin
from gdl.model.types import NONE, NUMBER, List, Piece, Square, Type, item_type

from . import arithmetic, cells, formulas, pruning
from .context import Lower, Lowering, Names
from .numbers import Num, both, either, num, select, spanning
from .values import (
    Allocate,
    Atom,
    Layout,
    Stream,
    Value,
    Visit,
    constant,
    indexed,
    junction,
    packed,
    pinned,
    room_for,
    same,
    scratch,
)

_UNROLLED = 8  # a longer list of single values is stored, and walked by a loop


def written_out(lo: Lowering, values: Sequence[Value]) -> Stream:
    items = tuple(pinned(lo.b, item) if isinstance(item, Atom) else item for item in values)

    def walk(visit: Visit) -> None:
        for item in items:
            visit(item)

    result = Stream(walk, len(items), len(items) == 1, lambda: num(len(items)), items=items)
    return stored(lo, result) if len(items) > _UNROLLED and isinstance(items[0], Atom) else result


def length_of(lo: Lowering, source: Stream) -> Num:
    if source.length:
        return source.length()
    total = lo.b.variable(0, 0, min(source.most, limits.NUMBER))
    source.walk(lambda _: lo.b.increase(total))
    return total


def append_all(lo: Lowering, source: Stream, layout: Layout, length: Num, room: int) -> None:
    def append(item: Atom) -> None:
        if source.most > room:
            lo.require(length < room, f"this list is longer than the limit of {room:,} items")
        layout.put(item, length.within(0, room - 1))
        lo.b.increase(length)

    source.walk(append)


def stored(lo: Lowering, source: Stream, allocate: Allocate | None = None) -> Stream:
    """A copy of the list as it is now, with direct access to its items."""
    if source.stable and source.item and not allocate:
        return evolve(source, container=None, members=None)
    b, room = lo.b, room_for(source)
    layout, length = Layout(b, room, allocate or scratch(b)), b.variable(0, 0, room)
    append_all(lo, source, layout, length, room)
    layout.get()
    final_length = num(len(source.items)) if source.items else b.pin(length)
    return indexed(b, final_length, lambda at: pinned(b, layout.get(at)), source.unique)


def direct(lo: Lowering, source: Stream) -> tuple[Num, Callable[[Num], Value]]:
    """The length, and the item at an index, for as long as nothing changes."""
    source = source if source.item and source.length else stored(lo, source)
    assert source.item and source.length
    return lo.b.pin(source.length()), source.item


def identical(lo: Lowering, type: Type, left: Atom, right: Atom) -> Num:
    """Whether two items are one option: alike pieces are in one pile, but never on a board."""
    alike = same(type, left, right)
    if not isinstance(type, Piece):
        return alike
    alike = both(alike, both(left.area.equals(right.area), left.copy.equals(right.copy)))
    return both(alike, cells.board_index(lo, left).equals(cells.board_index(lo, right)))


def distinct(lo: Lowering, type: Type, source: Stream) -> Callable[[Visit], None]:
    """Walks a list, passing over repeats."""
    if source.unique or source.distinct or isinstance(type, List):
        return source.distinct or source.walk

    def walk(visit: Visit) -> None:
        b = lo.b
        length, item = direct(lo, source)
        with b.count(length, independent=True) as at, b.block() as repeat:
            current = item(at)
            with b.count(at) as before:
                earlier = item(before)
                assert isinstance(earlier, Atom) and isinstance(current, Atom)
                b.leave(repeat, identical(lo, type, earlier, current))
            visit(current)

    return walk


def exists(lo: Lowering, source: Stream, test: Callable[[Any], Num]) -> Num:
    b = lo.b
    found = b.variable(0, 0, 1)
    with b.block() as search:

        def visit(item: Value) -> None:
            with b.when(test(item)):
                b.set(found, 1)
                b.leave(search)

        source.search(visit)
    return found


def over(lo: Lowering, formula: m.Over, names: Names) -> Value:
    b = lo.b
    source = formulas.stream(lo, formula.source, names)

    def result(item: Value) -> Value:
        return formulas.value(lo, formula.body, formulas.given(lo, names, formula.var, item))

    def key(item: Value) -> Num:
        return formulas.sure(lo, formula.body, formulas.given(lo, names, formula.var, item))

    def kept(test: Callable[[Value], Num]) -> Stream:
        def through(walk: Callable[[Visit], None], visit: Visit) -> None:
            def sift(item: Value) -> None:
                with b.when(test(item)):
                    visit(item)

            walk(sift)

        def contains(item: Atom) -> Num:
            assert source.contains
            found = b.variable(source.contains(item), 0, 1)
            with b.when(found):
                b.set(found, test(evolve(item, value=item.value.sure)))
            return found

        return Stream(
            functools.partial(through, source.walk),
            source.most,
            source.unique,
            distinct=source.distinct and functools.partial(through, source.distinct),
            members=functools.partial(through, source.search),
            contains=contains if source.contains else None,
        )

    def mapped(walk: Callable[[Visit], None]) -> Callable[[Visit], None]:
        return lambda visit: walk(lambda item: visit(result(item)))

    if isinstance(formula, m.Some | m.Filter):
        source = pruning.cut_short(lo, source, formula.var, [formula.body], names)

    match formula:
        case m.Some():
            return Atom(exists(lo, source, key))
        case m.Filter():
            return kept(key)
        case m.While():
            return _so_long_as(lo, source, key)
        case m.Map():
            return Stream(mapped(source.walk), source.most, members=mapped(source.search))
        case m.FlatMap():
            return _flattened(lo, source, result)
        case m.Best():
            best = _extreme(lo, source, key, formula.extreme is Extreme.LOWEST)
            return kept(lambda item: key(item).equals(best))
        case _:
            assert_never(formula)


def _so_long_as(lo: Lowering, source: Stream, test: Callable[[Value], Num]) -> Stream:
    """The items are stored first, since the rounds of the source's loop may be run alone and in any order."""

    def walk(visit: Visit) -> None:
        with lo.b.block() as stop:

            def sift(item: Value) -> None:
                lo.b.leave(stop, ~test(item))
                visit(item)

            source.walk(sift)

    return stored(lo, Stream(walk, source.most, source.unique))


def _flattened(lo: Lowering, source: Stream, result: Callable[[Value], Value]) -> Stream:
    def inner(item: Value) -> Stream:
        found = result(item)
        assert isinstance(found, Stream)
        return found

    def walk(visit: Visit) -> None:
        source.walk(lambda item: inner(item).walk(visit))

    def members(visit: Visit) -> None:
        source.search(lambda item: inner(item).search(visit))

    def length() -> Num:
        with lo.b.dry_run():  # a choice that hangs on this is still asked as one that hangs on what the lists hold
            walk(lambda _: None)
        total = lo.b.variable(0, 0, min(most, limits.NUMBER))
        source.walk(lambda item: lo.b.increase(total, length_of(lo, inner(item))))
        return total

    lists: list[Stream] = []
    with lo.b.dry_run():  # to learn how long the inner lists can be
        source.walk(lambda item: lists.append(inner(item)))
    most = source.most * max((each.most for each in lists), default=0)
    return Stream(walk, most, length=length if all(each.container for each in lists) else None, members=members)


def _extreme(lo: Lowering, source: Stream, key: Callable[[Any], Num], lowest: bool) -> Num:
    """The lowest or highest key, or NONE for an empty list."""
    b, keys = lo.b, []
    best = b.variable(NONE, -limits.NUMBER, limits.NUMBER, maybe=True)

    def visit(item: Value) -> None:
        keys.append(found := b.pin(key(item)))
        b.set(best, select(best.equals(NONE), found, found.minimum(best.sure) if lowest else found.maximum(best.sure)))

    source.search(visit)
    return b.pin(spanning(best.expr, [num(NONE), *keys]))


def _literal(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Many lists of fixed items, such as the lines of a board, become a table."""
    values = [formulas.value(lo, arg, names) for arg in call.args]
    if len(values) > _UNROLLED and isinstance(row := item_type(call.type), List):
        rows = [_fixed_items(row.item, each) for each in values]
        if None not in rows:
            return constant(lo.b, call.type, [rows], num(0))
    return written_out(lo, values)


def _fixed_items(type: Type, source: Value) -> tuple[int | None, ...] | None:
    items = source.items if isinstance(source, Stream) else None
    if items is None or not all(isinstance(item, Atom) and not item.homes for item in items):
        return None
    codes = tuple(packed(type, item).fixed for item in items)
    return None if None in codes else codes


def _concat(lo: Lowering, call: m.Call, names: Names) -> Value:
    sources = [formulas.stream(lo, arg, names) for arg in call.args]

    def walk(visit: Visit) -> None:
        for source in sources:
            source.walk(visit)

    return Stream(walk, sum(source.most for source in sources))


def _copies(lo: Lowering, call: m.Call, names: Names) -> Value:
    times, source = lo.b.pin(formulas.sure(lo, call.args[0], names)), formulas.stream(lo, call.args[1], names)

    def walk(visit: Visit) -> None:
        with lo.b.count(times, independent=True):
            source.walk(visit)

    return Stream(walk, max(times.high, 0) * source.most)


def _range(lo: Lowering, call: m.Call, names: Names) -> Value:
    low, high = (lo.b.pin(formulas.sure(lo, arg, names)) for arg in call.args)
    length = lo.b.pin((high - low + 1).maximum(num(0)))
    return indexed(lo.b, length, lambda at: Atom((low + at).within(low.low, max(low.low, high.high))), unique=True)


def _minus(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Each item on the right cancels one alike item on the left."""
    b, source = lo.b, formulas.stream(lo, call.args[0], names)
    length, unwanted = direct(lo, formulas.stream(lo, call.args[1], names))

    def walk(visit: Visit) -> None:
        used = scratch(b)(max(length.high, 1))
        with b.count(length) as at:
            b.set(Num(used(at), 0, 1), 0)

        def sift(item: Atom) -> None:
            with b.block() as cancelled:
                with b.count(length) as at:
                    other = unwanted(at)
                    assert isinstance(other, Atom)
                    with b.when(both(~Num(used(at), 0, 1), same(item_type(call.type), item, other))):
                        b.set(Num(used(at), 0, 1), 1)
                        b.leave(cancelled)
                visit(item)

        source.walk(sift)

    return stored(lo, Stream(walk, source.most, source.unique))


def _count(lo: Lowering, call: m.Call, names: Names) -> Value:
    return Atom(length_of(lo, formulas.stream(lo, call.args[0], names)))


def _empty(lo: Lowering, call: m.Call, names: Names) -> Value:
    (place,) = call.args
    if not isinstance(place.type, Square):
        source = formulas.stream(lo, place, names)
        return Atom(source.length().equals(0) if source.length else ~exists(lo, source, lambda _: num(1)))
    square = formulas.present(lo, place, names)  # a hidden piece lies face down, so all can see that it is there
    return Atom(cells.cell(lo, place.type.board, square.copy, square.value).equals(NONE))


def _end_of_stack(lo: Lowering, call: m.Call, names: Names) -> Value:
    return cells.end_of(lo, *cells.stack(lo, call.args[0], names), top=call.builtin is records.TOP)


def _sum(lo: Lowering, call: m.Call, names: Names) -> Value:
    source, total, terms = formulas.stream(lo, call.args[0], names), lo.b.variable(0, 0, 0), [num(0)]

    def visit(item: Atom) -> None:
        terms.append(lo.known(item.value, call.args[0].span))
        lo.b.increase(total, terms[-1])

    source.walk(visit)
    each, most = spanning(0, terms), min(source.most, limits.NUMBER)
    return Atom(arithmetic.limited(lo, Num(total.expr, each.low * most, each.high * most)))


def _min_or_max(lo: Lowering, call: m.Call, names: Names) -> Value:
    source, span = formulas.stream(lo, call.args[0], names), call.args[0].span
    if source.items:
        numbers = [lo.known(item.value, span) for item in source.items]
        return Atom(functools.reduce(Num.minimum if call.builtin is records.MIN else Num.maximum, numbers))
    best = _extreme(lo, source, lambda item: lo.known(item.value, span), lowest=call.builtin is records.MIN)
    lo.require(best.differs(NONE), f"`{span.text}` is empty, so it has no {call.builtin.name}")
    return Atom(best.sure)


def _membership(lo: Lowering, call: m.Call, names: Names) -> Value:
    item, among, type = pinned(lo.b, formulas.atom(lo, call.args[0], names)), call.args[1], call.args[0].type
    if isinstance(among, m.Const) and item.value.fixed is not None and item.copy.fixed == 0:
        return Atom(num(item.value.fixed in among.value))
    source = formulas.stream(lo, among, names)
    if source.items:
        return Atom(functools.reduce(either, (same(type, item, each) for each in source.items)))
    if source.container and isinstance(pile := source.container[0], m.Pile):
        return Atom(cells.pile_has(lo, pile, source.container[1], item.value))
    if source.contains:
        return Atom(source.contains(item))
    return Atom(exists(lo, source, lambda each: same(type, item, each)))


def _find(lo: Lowering, call: m.Call, names: Names) -> Value:
    """`first`, `last` and `the`."""
    b, source, text = lo.b, formulas.stream(lo, call.args[0], names), call.args[0].span.text
    cells.require_order(lo, source)
    if isinstance(call.type, List):
        return _item_at(lo, call, source, length_of(lo, source) if call.builtin is records.LAST else num(1))
    result, found = junction(b), b.variable(0, 0, limits.NUMBER)
    with b.block() as search:

        def visit(item: Atom) -> None:
            result.put(item)
            b.increase(found)
            b.leave(search, call.builtin is records.FIRST)

        (distinct(lo, call.type, source) if call.builtin is records.ONLY else source.walk)(visit)
    if call.builtin is records.ONLY:
        hint = "`the` needs exactly one. Say what happens in a tie, or use `each` or `first(each ...)`."
        lo.require(found.equals(1), (NUMBER, Atom(found)), f" fit `{text}`", hint=hint)
    else:
        lo.require(found.differs(0), f"`{text}` is empty, so it has no {call.builtin.name}")
    return result.get()


def _at(lo: Lowering, call: m.Call, names: Names) -> Value:
    source = formulas.stream(lo, call.args[0], names)
    cells.require_order(lo, source)
    return _item_at(lo, call, source, formulas.sure(lo, call.args[1], names))


def _item_at(lo: Lowering, call: m.Call, source: Stream, place: Num) -> Value:
    b, place = lo.b, lo.b.pin(place)
    item: Callable[[Num], Value] | None = None
    if source.item or not isinstance(call.type, List):
        length, item = direct(lo, source)
    else:  # a list of lists cannot be stored, so the wanted one is picked out as it goes by
        length = b.pin(length_of(lo, source))
    has = f"`{call.args[0].span.text}` has ", (NUMBER, Atom(length)), " items"
    lo.require(place.between(1, length), *has, ", so none is number ", (NUMBER, Atom(place)))
    if call.builtin is records.ONLY:
        lo.require(length.equals(1), (NUMBER, Atom(length)), f" fit `{call.args[0].span.text}`")
    if item:
        return item(place.within(1, max(length.high, 1)) - 1)

    def chosen(visit: Visit) -> None:
        passed = b.variable(0, 0, limits.NUMBER)

        def sift(inner: Stream) -> None:
            b.increase(passed)
            with b.when(passed.equals(place)):
                visit(inner)

        source.walk(sift)

    return stored(lo, evolve(_flattened(lo, Stream(chosen, 1), lambda inner: inner), unique=False))


def _position(lo: Lowering, call: m.Call, names: Names) -> Value:
    b, item, among = lo.b, pinned(lo.b, formulas.atom(lo, call.args[0], names)), call.args[1]
    if isinstance(among, m.Const) and len(set(among.value)) == len(among.value) > 0 and item.copy.fixed == 0:
        place = b.pin(arithmetic.place_in(lo, among.value, lo.known(item.value, call.args[0].span)))
        found = place.differs(NONE)
    else:
        source = evolve(formulas.stream(lo, among, names), distinct=None, members=None)
        place = b.variable(-1, 0, max(min(source.most, limits.NUMBER) - 1, 0))

        def test(each: Value) -> Num:
            assert isinstance(each, Atom)
            b.increase(place)
            return same(call.args[0].type, item, each)

        found = exists(lo, source, test)
    lo.require(found, (call.args[0].type, item), f" is not in `{among.span.text}`")
    return Atom(place.sure + 1)


def _reverse(lo: Lowering, call: m.Call, names: Names) -> Value:
    source = stored(lo, formulas.stream(lo, call.args[0], names))
    length, item = direct(lo, source)
    return indexed(lo.b, length, lambda at: item((length - 1 - at).within(0, max(length.high - 1, 0))), source.unique)


LOWERINGS: dict[Builtin, Lower] = {
    records.LISTING: _literal,
    records.RANGE: _range,
    records.CONCAT: _concat,
    records.MINUS: _minus,
    records.COPIES: _copies,
    records.REVERSE: _reverse,
    records.COUNT: _count,
    records.EMPTY: _empty,
    records.SUM: _sum,
    records.MIN: _min_or_max,
    records.MAX: _min_or_max,
    records.CONTAINS: _membership,
    records.POSITION: _position,
    records.FIRST: _find,
    records.LAST: _find,
    records.ONLY: _find,
    records.AT: _at,
    records.TOP: _end_of_stack,
    records.BOTTOM: _end_of_stack,
}
