"""Lowers the operations that need a whole list at once: `sorted` and `fingerprint`."""

from __future__ import annotations

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin
from gdl.model.types import NONE, Type, item_type

from ..core import program as c
from . import formulas
from .context import Lower, Lowering, Names
from .numbers import Num, num, select, spanning
from .values import Atom, Stream, Value, array, as_printed, indexed, packed, room_for

_TABLED_WEIGHTS = 2_000
_LARGEST_SUM = 1 << 61


def _sorted(lo: Lowering, call: m.Call, names: Names) -> Value:
    """By insertion."""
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
    """With the list's length added. A short list of small items needs no division until the end."""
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
    records.SORTED: _sorted,
    records.FINGERPRINT: _fingerprint,
}
