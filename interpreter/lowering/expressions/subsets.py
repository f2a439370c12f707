"""Lowers `some of` and `3 of`: every way to take several items of a list at once."""

from __future__ import annotations

import functools
from collections.abc import Callable

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin
from gdl.model.types import Type, item_type

from ..context import Lower, Lowering, Names
from ..ranges import Num, both, num
from ..values import Atom, Stream, Value, Visit, indexed, scratch
from . import formulas, lists

CanGrow = Callable[[Stream, Num], Num]  # takes a subset and the length of the list that it is taken from
_MOST_NESTED = 5  # a subset of up to this many items can be listed with one nested loop for each item


def _subsets(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower the list of all subsets, or of those of one size. Subsets that differ only in alike items count as one."""
    b, type = lo.b, item_type(call.args[0].type)
    source = formulas.stream(lo, call.args[0], names)
    size = b.pin(formulas.sure(lo, call.args[1], names)) if call.args[1:] else None

    def pruned(can_grow: CanGrow) -> Stream:
        if size is not None and size.fixed and 0 < size.fixed <= _MOST_NESTED and source.unique:
            walk = functools.partial(_by_loops, lo, source, size.fixed, can_grow)
        else:
            walk = functools.partial(_by_search, lo, type, source, size, can_grow)
        return Stream(walk, limits.NUMBER, unique=True)

    return evolve(pruned(lambda *_: num(1)), pruned=pruned)


def _by_loops(lo: Lowering, source: Stream, size: int, can_grow: CanGrow, visit: Visit) -> None:
    """Visit the subsets of a fixed size by nested loops, which let random play draw one without listing the rest."""
    b = lo.b
    length, item = lists.direct(lo, source)
    last = max(length.high - 1, 0)

    def subset(indices: list[Num]) -> Stream:
        where = scratch(b)(len(indices))
        for depth, index in enumerate(indices):
            b.set(Num(where(num(depth)), 0, last), index)
        return indexed(b, num(len(indices)), lambda at: item(b.pin(Num(where(at), 0, last))), unique=True)

    def take(indices: list[Num]) -> None:
        if len(indices) == size:
            return visit(subset(indices))
        first = indices[-1] + 1 if indices else num(0)
        with (
            b.when(can_grow(subset(indices), length) if indices else num(1)),
            b.count((length - first).within(0, length.high), independent=True, ceiling=length) as skipped,
        ):
            take([*indices, b.pin((first + skipped).within(0, last))])

    take([])


def _by_search(lo: Lowering, type: Type, source: Stream, size: Num | None, can_grow: CanGrow, visit: Visit) -> None:
    """Visit the subsets by a depth-first search without recursion.

    `taken` holds the indices of the `depth` items so far, and `candidate` is the next index to try.
    """
    b = lo.b
    length, item = lists.direct(lo, source)
    last = max(length.high - 1, 0)
    room = max(1, length.high if size is None else min(size.high, length.high))
    where = scratch(b)(room)
    depth, candidate = b.variable(0, 0, room), b.variable(0, 0, last + 1)
    is_grouped = source.distinct is not None  # alike items stand together, as they do in a pile

    def taken(at: Num) -> Num:
        return Num(where(at), 0, last)

    with b.block(repeats=True) as search:
        b.tick()
        with b.when(both(candidate < length, num(1) if size is None else depth < size)):
            fresh = b.variable(1, 0, 1)
            if not (source.unique or is_grouped):
                _skip_repeat(lo, type, item, b.pin(candidate.within(0, last)), taken, depth, fresh)
            b.increase(candidate)
            with b.when(fresh):
                b.set(taken(depth), candidate - 1)
                b.increase(depth)
                subset = indexed(b, b.pin(depth), lambda at: item(b.pin(taken(at))), source.unique)
                with b.when(num(1) if size is None else depth.equals(size)):
                    visit(subset)
                with b.when(~can_grow(subset, length)):
                    b.set(candidate, length)
        with b.otherwise():
            b.leave(search, depth.equals(0))
            b.increase(depth, -1)
            b.set(candidate, taken(depth) + 1)
            if is_grouped and not source.unique:
                _skip_alike(lo, type, item, length, candidate)


def _skip_alike(lo: Lowering, type: Type, item: Callable[[Num], Value], length: Num, candidate: Num) -> None:
    """Move `candidate` past the items that are like the one just left out, so that no subset is listed twice."""
    b, last = lo.b, max(length.high - 1, 0)
    left_out = item(b.pin((candidate - 1).within(0, last)))
    with b.block() as different, b.count((length - candidate).within(0, length.high)):
        following = item(b.pin(candidate.within(0, last)))
        assert isinstance(following, Atom) and isinstance(left_out, Atom)
        b.leave(different, ~lists.identical(lo, type, following, left_out))
        b.increase(candidate)


def _skip_repeat(
    lo: Lowering, type: Type, item: Callable[[Num], Value], at: Num, taken: Callable[[Num], Num], depth: Num, fresh: Num
) -> None:
    """Clear `fresh` unless every earlier item that is like the one at `at` has been taken."""
    b, current = lo.b, item(at)
    passed = b.variable(0, -limits.NUMBER, limits.NUMBER)
    for count, index, change in ((at, lambda each: each, 1), (depth, taken, -1)):
        with b.count(count) as each:
            other = item(b.pin(index(each)))
            assert isinstance(other, Atom) and isinstance(current, Atom)
            b.increase(passed, lists.identical(lo, type, other, current) * change)
    b.set(fresh, passed.equals(0))


LOWERINGS: dict[Builtin, Lower] = {records.SUBSETS: _subsets}
