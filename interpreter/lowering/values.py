"""Defines what formulas are lowered to: single values, lists that are walked rather than stored, and text."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve, frozen

from gdl import limits
from gdl import model as m
from gdl.model.types import NONE, List, Piece, Square, Type

from ..core import program as c
from .builder import Builder
from .ranges import Num, both, either, num, select, spanning

_ZERO, _NOWHERE = num(0), num(NONE)
_LARGEST_TABLE = 10_000  # the most entries in a table that says which constant lists hold which items


@frozen(eq=False)
class Atom:
    """A single value. A square has its index in `value`, and the copy of its board in `copy`.

    A piece that was found somewhere also says where. `area` is the number of its container, which is one of its
    `homes`; `copy` is the copy of that container; and `index` is the piece's cell.
    """

    value: Num
    copy: Num = _ZERO
    area: Num = _NOWHERE
    index: Num = _NOWHERE
    homes: frozenset[m.Container] = frozenset()

    @property
    def fields(self) -> tuple[Num, Num, Num, Num]:
        return self.value, self.copy, self.area, self.index


Visit = Callable[[Any], None]


@frozen(eq=False)
class Stream:
    """A list, as a way to write code that goes through it. `walk` writes a loop, and calls `visit` for its body."""

    walk: Callable[[Visit], None]
    most: int  # an upper bound on its length
    unique: bool = False  # no two items are alike
    length: Callable[[], Num] | None = None  # gives the length, if that needs no walk
    item: Callable[[Num], Any] | None = None  # gives the item at an index from 0, if that needs no walk
    stable: bool = False  # no statement can change it
    distinct: Callable[[Visit], None] | None = None  # a walk that visits alike pieces once, if there is a cheap one
    container: tuple[m.Container, Num] | None = None  # the pile, stack or board that it is, and which copy
    items: tuple[Any, ...] | None = None  # the items, if they are written out one by one
    members: Callable[[Visit], None] | None = None  # a quicker walk for a search, which may leave out repeats
    contains: Callable[[Atom], Num] | None = None  # tests whether an item is in the list, if that needs no walk
    pruned: Callable[[Callable[[Stream, Num], Num]], Stream] | None = None  # for subsets; see `pruning.py`

    @property
    def search(self) -> Callable[[Visit], None]:
        """Return the quickest walk that visits every different item."""
        return self.members or self.distinct or self.walk


@frozen(eq=False)
class Prose:
    emit: Callable[[], object]


Value = Atom | Stream | Prose


def pinned(b: Builder, atom: Atom) -> Atom:
    value, copy, area, index = map(b.pin, atom.fields)
    return Atom(value, copy, area, index, atom.homes)


def packed(type: Type, atom: Atom) -> Num:
    """Return the value as one integer, which for a square includes the copy of its board."""
    if isinstance(type, Square) and type.board.copies > 1:
        return select(atom.value.equals(NONE), NONE, atom.copy * type.board.topology.size + atom.value.sure)
    return atom.value


def unpacked(type: Type, value: Num) -> Atom:
    if isinstance(type, Square) and type.board.copies > 1:
        size, missing = type.board.topology.size, value.equals(NONE)
        return Atom(select(missing, NONE, value.sure % size), select(missing, 0, value.sure // size))
    return Atom(value)


def as_printed(b: Builder, type: Type, code: Num) -> Num:
    """Return the original code of a piece that has been written on or marked, and any other code as it is.

    The rules cannot tell such a copy from the original by comparing the two.
    """
    if not (isinstance(type, Piece) and type.sort.written and code.high >= type.sort.count):
        return code
    sort, sure = type.sort, code.within(0, type.sort.codes - 1)
    printed = sure % sort.count if sort.marks else b.look_up([*range(sort.count), *sort.written], sure)
    return select(code.equals(NONE), NONE, printed)


def same(b: Builder, type: Type, left: Atom, right: Atom) -> Num:
    """Return whether two values are equal. Alike pieces are equal wherever they lie."""
    if isinstance(type, Square):
        return both(left.value.equals(right.value), either(left.copy.equals(right.copy), left.value.equals(NONE)))
    return as_printed(b, type, left.value).equals(as_printed(b, type, right.value))


def indexed(b: Builder, length: Num, item: Callable[[Num], Any], unique: bool = False) -> Stream:
    def walk(visit: Visit) -> None:
        with b.count(length, independent=True) as index:
            visit(item(index))

    return Stream(walk, max(length.high, 0), unique, lambda: length, item, stable=True)


def constant(b: Builder, type: Type, values: Sequence[Any], index: Num, copy: Num | None = None) -> Value:
    """Return `values[index]`, where all the values are constants of one type.

    If `copy` is given, the values are indices of squares on that copy of a board.
    """
    if not isinstance(type, List):
        found = b.look_up(values, index)
        return unpacked(type, found) if copy is None else Atom(found, copy)
    if index.fixed is not None and values:
        values, index = [values[min(index.fixed, len(values) - 1)]], _ZERO
    flat = [item for value in values for item in value]
    start = b.pin(b.look_up([0, *itertools.accumulate(map(len, values[:-1]))], index))
    length = b.pin(b.look_up([len(value) for value in values], index))
    unique = all(len(set(value)) == len(value) for value in values)

    def item(at: Num) -> Value:
        found = constant(b, type.item, flat, start + at, copy)
        return pinned(b, found) if isinstance(found, Atom) else found

    result = indexed(b, length, item, unique)
    if isinstance(type.item, List) or not flat or NONE in flat:
        return result
    codes = range(min(flat), max(flat) + 1)
    if len(codes) * len(values) > _LARGEST_TABLE:
        return result

    def contains(atom: Atom) -> Num:
        if copy is None:
            return _is_member(b, values, index, codes, as_printed(b, type.item, packed(type.item, atom)))
        return both(atom.copy.equals(copy), _is_member(b, values, index, codes, atom.value))

    return evolve(result, contains=contains)


def _is_member(b: Builder, lists: Sequence[Sequence[int]], index: Num, codes: range, code: Num) -> Num:
    """Return whether `code` is in `lists[index]`, by looking in a table.

    Whichever of the two an inner loop is likelier to count varies fastest there, so that the loop can be vectorized.
    """
    code, sets = b.pin(code), [set(each) for each in lists]
    place = code.within(codes[0], codes[-1]) - codes[0]
    if _newest(place) >= _newest(index):
        found = b.look_up([int(each in members) for members in sets for each in codes], index * len(codes) + place)
    else:
        found = b.look_up([int(each in members) for each in codes for members in sets], place * len(sets) + index)
    return both(both(code.differs(NONE), code.sure.between(codes[0], codes[-1])), found)


def _newest(value: Num) -> int:
    return max((each.id for each in c.reads(value.expr) if isinstance(each, c.Var)), default=0)


Allocate = Callable[[int], Callable[[Num], c.Expr]]  # reserves a number of slots, and gives the slot at an index


class Storage:
    """Storage for values that are put in from several places in the code.

    A field that is the same in all the values takes no room.
    """

    def __init__(self, b: Builder, length: int, allocate: Allocate) -> None:
        self._b, self._length, self._allocate = b, length, allocate
        self._born = b.vars
        self._arrivals: list[tuple[c.Body, Atom, Num]] = []
        self._readers: list[Callable[[Num], Num]] = []

    def put(self, atom: Atom, index: Num = _ZERO) -> None:
        self._arrivals.append((self._b.gap(), atom, index))

    def get(self, index: Num = _ZERO) -> Atom:
        """Return the value at an index. The first call fixes the layout, so nothing may be put in after it."""
        self._readers = self._readers or [self._settle(field) for field in range(4)]
        value, copy, area, place = (read(index) for read in self._readers)
        return Atom(value, copy, area, place, frozenset().union(*(atom.homes for _, atom, _ in self._arrivals)))

    def _settle(self, field: int) -> Callable[[Num], Num]:
        values = [atom.fields[field] for _, atom, _ in self._arrivals] or [_ZERO]
        first = values[0].expr
        # A local that was made before this layout, and never changes, is still there when the value is read.
        steady = isinstance(first, int) or (isinstance(first, c.Var) and not first.mutable and first.id <= self._born)
        if steady and all(value.expr == first for value in values):
            return lambda _: spanning(first, values)
        where = self._allocate(self._length)
        for gap, atom, index in self._arrivals:
            with self._b.inside(gap):
                self._b.set(Num(where(index), 0, 0), atom.fields[field])
        return lambda index: spanning(where(index), values, index.size + 1)


def junction(b: Builder) -> Storage:
    """Return storage for a single value that is set on each of several paths."""

    def allocate(_: int) -> Callable[[Num], c.Expr]:
        var = b.var()
        with b.inside(start):
            b.add(c.Set(var, 0))
        return lambda _: var

    start = b.gap()
    return Storage(b, 1, allocate)


def scratch(b: Builder, regions: list[c.Region] | None = None) -> Allocate:
    """Return an allocator of regions that are in the state only while they are needed. It adds them to `regions`."""

    def allocate(length: int) -> Callable[[Num], c.Expr]:
        region = b.region(f"list {b.var().id}", length, lifetime=c.Lifetime.LOCAL)
        with b.inside(start):
            b.add(c.Forget(region))
        if regions is not None:
            regions.append(region)
        return lambda index: c.Load(region, index.expr)

    start = b.gap()
    return allocate


def array(b: Builder, length: int, low: int, high: int) -> Callable[[Num], Num]:
    """Make a scratch array of numbers in a range, and return a function that gives the slot at an index."""
    where = scratch(b)(length)
    return lambda at: Num(where(at), low, high)


def room_for(stream: Stream) -> int:
    """Return how many items to make room for. A list that could be huge gets a fixed room, and a check in play."""
    return max(1, stream.most if stream.most <= limits.PIECES + limits.ADDED_PIECES else limits.LIST_ITEMS)
