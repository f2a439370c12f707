"""Lowers the operations that need a whole list at once: `sorted`, `fingerprint` and `leftovers`."""

from __future__ import annotations

from collections.abc import Callable

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin
from gdl.model.types import NONE, Type, item_type

from ..core import program as c
from . import formulas, lists
from .context import Lower, Lowering, Names
from .numbers import Num, both, num, select, spanning
from .values import Atom, Stream, Value, Visit, indexed, packed, room_for, same, scratch

Array = Callable[[Num], Num]
_TABLED_WEIGHTS = 2_000
_LARGEST_SUM = 1 << 61


def _array(lo: Lowering, length: int, low: int, high: int) -> Array:
    where = scratch(lo.b)(length)
    return lambda at: Num(where(at), low, high)


def _sorted(lo: Lowering, call: m.Call, names: Names) -> Value:
    """By insertion."""
    b, source = lo.b, formulas.stream(lo, call.args[0], names)
    room, values = room_for(source), list[Num]()
    result, length = _array(lo, room, -limits.NUMBER, limits.NUMBER), b.variable(0, 0, room)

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
    """With the list's length added. A short list of small items needs no division until the end."""
    b, modulus, base = lo.b, records.FINGERPRINT_MODULUS, records.FINGERPRINT_ITEM_BASE
    is_short = source.most <= _TABLED_WEIGHTS
    weights = [pow(base, at + 1, modulus) for at in range(max(source.most, 1) if is_short else 0)]
    total, length = b.variable(0, 0, _LARGEST_SUM), b.variable(0, 0, source.most)
    power = b.variable(1, 0, modulus - 1)

    def include(item: Atom) -> None:
        value = b.pin(packed(type, item))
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


def _leftovers(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Each group becomes a mask over the list's places, with a worth. Then a search takes the best that do not overlap."""
    b, type, most = lo.b, item_type(call.type), records.MOST_SPLIT
    length, item = lists.direct(lo, lists.stored(lo, formulas.stream(lo, call.args[0], names)))
    worth_count, worth = lists.direct(lo, formulas.stream(lo, call.args[2], names))
    lo.require(length <= most, f"`leftovers` can split at most {most} items")
    lo.require(worth_count.equals(length), "`leftovers` needs one worth for each item")
    length, everything = length.within(0, min(length.high, most)), (1 << most) - 1
    masks = _array(lo, limits.LIST_ITEMS, 0, everything)
    worths = _array(lo, limits.LIST_ITEMS, -limits.NUMBER, limits.NUMBER)
    count = b.variable(0, 0, limits.LIST_ITEMS)

    def add_group(group: Stream) -> None:
        mask, total = b.variable(0, 0, everything), b.variable(0, -limits.NUMBER, limits.NUMBER)
        with b.block() as is_absent:

            def place(member: Atom) -> None:
                with b.block() as found:
                    with b.count(length) as at:
                        candidate, its_worth = item(at), worth(at)
                        assert isinstance(candidate, Atom) and isinstance(its_worth, Atom)
                        with b.when(both(same(type, candidate, member), ~mask.has(at))):
                            b.set(mask, mask | at.bit())
                            b.increase(total, lo.known(its_worth.value, call.args[2].span))
                            b.leave(found)
                    b.leave(is_absent)

            group.walk(place)
            b.leave(is_absent, mask.equals(0))
            lo.require(count < limits.LIST_ITEMS, f"there are more groups than the limit of {limits.LIST_ITEMS:,}")
            b.set(masks(count), mask)
            b.set(worths(count), total)
            b.increase(count)

    formulas.stream(lo, call.args[1], names).walk(add_group)
    taken = _best_packing(lo, masks, worths, b.pin(count))

    def walk(visit: Visit) -> None:
        with b.count(length, independent=True) as at, b.when(~taken.has(at)):
            visit(item(at))

    return Stream(walk, length.high)


def _best_packing(lo: Lowering, masks: Array, worths: Array, count: Num) -> Num:
    """A depth-first search without recursion. `chosen` holds the `depth` groups that are taken so far."""
    b, everything = lo.b, (1 << records.MOST_SPLIT) - 1
    chosen = _array(lo, records.MOST_SPLIT, 0, limits.LIST_ITEMS - 1)
    depth, candidate = b.variable(0, 0, records.MOST_SPLIT), b.variable(0, 0, limits.LIST_ITEMS)
    taken, best = b.variable(0, 0, everything), b.variable(0, 0, everything)
    worth, best_worth = (b.variable(0, -limits.NUMBER, limits.NUMBER) for _ in range(2))
    with b.block(repeats=True) as search:
        b.tick()
        with b.when(candidate < count):
            with b.when((taken & masks(candidate)).equals(0)):
                b.set(chosen(depth), candidate)
                b.increase(depth)
                b.increase(taken, masks(candidate))
                b.increase(worth, worths(candidate))
                with b.when(best_worth < worth):
                    b.set(best_worth, worth)
                    b.set(best, taken)
            b.increase(candidate)
        with b.otherwise():
            b.leave(search, depth.equals(0))
            b.increase(depth, -1)
            b.set(candidate, chosen(depth))
            b.set(taken, taken - masks(candidate))
            b.set(worth, worth - worths(candidate))
            b.increase(candidate)
    return b.pin(best)


LOWERINGS: dict[Builtin, Lower] = {
    records.SORTED: _sorted,
    records.FINGERPRINT: _fingerprint,
    records.LEFTOVERS: _leftovers,
}
