"""Lowers the built-in functions and operators of lists, from `count` and `first` to `sorted` and `fingerprint`."""

from __future__ import annotations

import functools
from collections.abc import Callable

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin
from gdl.model.types import NONE, NUMBER, List, Square, Type, item_type

from ...core import program as c
from ..context import Lower, Lowering, Names
from ..ranges import Num, both, either, num, select, spanning
from ..values import (
    Atom,
    Stream,
    Value,
    Visit,
    array,
    as_printed,
    constant,
    indexed,
    junction,
    packed,
    pinned,
    room_for,
    same,
    scratch,
)
from . import arithmetic, cells, formulas
from .lists import UNROLLED, direct, distinct, exists, extreme_key, flattened, length_of, stored, written_out


def _literal(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower a list that is written out. A long list of fixed lists, such as the lines of a board, becomes a table."""
    values = [formulas.value(lo, arg, names) for arg in call.args]
    if len(values) > UNROLLED and isinstance(row := item_type(call.type), List):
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
    """Lower one list minus another. Each item on the right cancels one alike item on the left."""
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
                    with b.when(both(~Num(used(at), 0, 1), same(lo.b, item_type(call.type), item, other))):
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
    best = extreme_key(lo, source, lambda item: lo.known(item.value, span), lowest=call.builtin is records.MIN)
    lo.require(best.differs(NONE), f"`{span.text}` is empty, so it has no {call.builtin.name}")
    return Atom(best.sure)


def _distinct(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower `distinct`, which keeps the first of the items that are equal. Alike pieces are equal wherever they lie."""
    b, source, type = lo.b, formulas.stream(lo, call.args[0], names), item_type(call.type)

    def walk(visit: Visit) -> None:
        length, item = direct(lo, source)
        with b.count(length) as at, b.block() as repeat:
            assert isinstance(current := item(at), Atom)
            with b.count(at) as before:
                assert isinstance(earlier := item(before), Atom)
                b.leave(repeat, same(b, type, earlier, current))
            visit(current)

    return Stream(walk, source.most, unique=True, members=source.search, contains=source.contains)


def _membership(lo: Lowering, call: m.Call, names: Names) -> Value:
    item, among, type = pinned(lo.b, formulas.atom(lo, call.args[0], names)), call.args[1], call.args[0].type
    if isinstance(among, m.Const) and item.value.fixed is not None and item.copy.fixed == 0:
        return Atom(num(item.value.fixed in among.value))
    source = formulas.stream(lo, among, names)
    if source.items:
        return Atom(functools.reduce(either, (same(lo.b, type, item, each) for each in source.items)))
    if source.container and isinstance(pile := source.container[0], m.Pile) and not pile.sort.written:
        return Atom(cells.pile_has(lo, pile, source.container[1], item.value))
    if source.contains:
        return Atom(source.contains(item))
    return Atom(exists(lo, source, lambda each: same(lo.b, type, item, each)))


def _find(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower `first`, `last` and `the`."""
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

        walk = distinct(lo, call.type, source) if call.builtin is records.ONLY else source.walk
        walk(visit)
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

    return stored(lo, evolve(flattened(lo, Stream(chosen, 1), lambda inner: inner), unique=False))


def _position(lo: Lowering, call: m.Call, names: Names) -> Value:
    b, item, among = lo.b, pinned(lo.b, formulas.atom(lo, call.args[0], names)), call.args[1]
    if isinstance(among, m.Const) and among.value and NONE not in among.value and item.copy.fixed == 0:
        place = b.pin(
            arithmetic.place_in(
                lo, among.value, as_printed(b, call.args[0].type, lo.known(item.value, call.args[0].span))
            )
        )
        found = place.differs(NONE)
    else:
        source = evolve(formulas.stream(lo, among, names), distinct=None, members=None)
        place = b.variable(-1, 0, max(min(source.most, limits.NUMBER) - 1, 0))

        def test(each: Value) -> Num:
            assert isinstance(each, Atom)
            b.increase(place)
            return same(lo.b, call.args[0].type, item, each)

        found = exists(lo, source, test)
    lo.require(found, (call.args[0].type, item), f" is not in `{among.span.text}`")
    return Atom(place.sure + 1)


def _reverse(lo: Lowering, call: m.Call, names: Names) -> Value:
    source = stored(lo, formulas.stream(lo, call.args[0], names))
    length, item = direct(lo, source)
    return indexed(lo.b, length, lambda at: item((length - 1 - at).within(0, max(length.high - 1, 0))), source.unique)


_TABLED_WEIGHTS = 2_000
_LARGEST_SUM = 1 << 61


def _sorted(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower `sorted` as an insertion sort."""
    b, source = lo.b, formulas.stream(lo, call.args[0], names)
    room, values = room_for(source), list[Num]()
    result, length = array(b, room, -limits.NUMBER, limits.NUMBER), b.variable(0, 0, room)

    def insert(item: Atom) -> None:
        values.append(value := b.pin(lo.known(item.value, call.args[0].span)))
        if source.most > room:
            lo.require(length < room, f"this list is longer than the limit of {room:,} items")
        place = b.variable(length, 0, room - 1)
        with b.block() as placed, b.count(length):
            b.leave(placed, result(place - 1) <= value)
            b.set(result(place), result(place - 1))
            b.increase(place, -1)
        b.set(result(place), value)
        b.increase(length)

    source.walk(insert)
    return indexed(b, b.pin(length), lambda at: Atom(b.pin(spanning(result(at).expr, values or [num(0)]))))


def _fingerprint(lo: Lowering, call: m.Call, names: Names) -> Value:
    result = num(0)
    for arg in call.args:
        total = _weighted_sum(lo, item_type(arg.type), formulas.stream(lo, arg, names))
        result = lo.b.pin(_reduced(result * records.FINGERPRINT_BASE + total))
    return Atom(result)


def _reduced(value: Num) -> Num:
    modulus = records.FINGERPRINT_MODULUS
    return Num(c.Binary("wide%", value.expr, modulus), 0, modulus - 1)


def _weighted_sum(lo: Lowering, type: Type, source: Stream) -> Num:
    """Return a list's share of a fingerprint: its length plus its items, each weighted by a power of the base.

    For a short list of small items, the sum cannot overflow, so the terms are not reduced by the modulus.
    """
    b, modulus, base = lo.b, records.FINGERPRINT_MODULUS, records.FINGERPRINT_ITEM_BASE
    is_short = source.most <= _TABLED_WEIGHTS
    weights = [pow(base, at + 1, modulus) for at in range(max(source.most, 1) if is_short else 0)]
    total, length = b.variable(0, 0, _LARGEST_SUM), b.variable(0, 0, source.most)
    power = b.variable(1, 0, modulus - 1)

    def include(item: Atom) -> None:
        value = b.pin(as_printed(b, type, packed(type, item)))
        code = select(value.equals(NONE), 1, value.sure % modulus * 2)
        if is_short:
            term = code * b.look_up(weights, length.within(0, len(weights) - 1))
        else:
            b.set(power, _reduced(power * base))
            term = code * power
        b.increase(total, term if term.high * source.most <= _LARGEST_SUM else _reduced(term))
        b.increase(length)

    source.walk(include)
    return total + length


LOWERINGS: dict[Builtin, Lower] = {
    records.LISTING: _literal,
    records.RANGE: _range,
    records.CONCAT: _concat,
    records.MINUS: _minus,
    records.COPIES: _copies,
    records.REVERSE: _reverse,
    records.DISTINCT: _distinct,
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
    records.SORTED: _sorted,
    records.FINGERPRINT: _fingerprint,
}
