"""Lowers `some of` and `3 of`: every way to take several items of a list at once."""

from __future__ import annotations

from collections.abc import Callable

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin
from gdl.model.types import Type, item_type

from . import formulas, lists
from .context import Lower, Lowering, Names
from .numbers import Num, both, num
from .values import Atom, Stream, Value, Visit, indexed, scratch


def _subsets(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Every way to take some, or so many, of the items; alike ones are taken in one way only.

    It is a depth-first search without recursion: `taken` holds the indices of the `depth` items so far, and
    `candidate` is the next index to try.
    """
    b, type = lo.b, item_type(call.args[0].type)
    source = formulas.stream(lo, call.args[0], names)
    size = b.pin(formulas.sure(lo, call.args[1], names)) if call.args[1:] else None

    def walk(visit: Visit) -> None:
        length, item = lists.direct(lo, source)
        last = max(length.high - 1, 0)
        room = max(1, length.high if size is None else min(size.high, length.high))
        where = scratch(b)(room)
        depth, candidate = b.variable(0, 0, room), b.variable(0, 0, last + 1)

        def taken(at: Num) -> Num:
            return Num(where(at), 0, last)

        with b.block(repeats=True) as search:
            b.tick()
            with b.when(both(candidate < length, num(1) if size is None else depth < size)):
                fresh = b.variable(1, 0, 1)
                if not source.unique:
                    _skip_repeat(lo, type, item, b.pin(candidate.within(0, last)), taken, depth, fresh)
                with b.when(fresh):
                    b.set(taken(depth), candidate)
                    b.increase(depth)
                    with b.when(num(1) if size is None else depth.equals(size)):
                        visit(indexed(b, b.pin(depth), lambda at: item(b.pin(taken(at))), source.unique))
                b.increase(candidate)
            with b.otherwise():
                b.leave(search, depth.equals(0))
                b.increase(depth, -1)
                b.set(candidate, taken(depth) + 1)

    return Stream(walk, limits.NUMBER, unique=True)


def _skip_repeat(
    lo: Lowering, type: Type, item: Callable[[Num], Value], at: Num, taken: Callable[[Num], Num], depth: Num, fresh: Num
) -> None:
    """Clears `fresh` unless every earlier item like this one has been taken."""
    b, current = lo.b, item(at)
    passed = b.variable(0, -limits.NUMBER, limits.NUMBER)
    for count, index, change in ((at, lambda each: each, 1), (depth, taken, -1)):
        with b.count(count) as each:
            other = item(b.pin(index(each)))
            assert isinstance(other, Atom) and isinstance(current, Atom)
            b.increase(passed, lists.identical(lo, type, other, current) * change)
    b.set(fresh, passed.equals(0))


LOWERINGS: dict[Builtin, Lower] = {records.SUBSETS: _subsets}
