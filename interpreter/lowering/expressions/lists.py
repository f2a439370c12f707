"""Lowers lists as streams: storing them, and going over them with `each`, `some` and the like."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, assert_never

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.keywords import Extreme
from gdl.model.types import NONE, List, Piece, Square, Type

from ...core import program as c
from ..context import Lowering, Names
from ..ranges import Num, both, num, select, spanning
from ..values import Allocate, Atom, Storage, Stream, Value, Visit, indexed, packed, pinned, room_for, same, scratch
from . import cells, formulas, pruning

UNROLLED = 8  # a longer list of single values is stored, and walked by a loop
_FLAGS_PER_ROUND = 8  # clearing this many flags takes less time than one search of a list


def written_out(lo: Lowering, values: Sequence[Value]) -> Stream:
    items = tuple(pinned(lo.b, item) if isinstance(item, Atom) else item for item in values)

    def walk(visit: Visit) -> None:
        for item in items:
            visit(item)

    result = Stream(walk, len(items), len(items) == 1, lambda: num(len(items)), items=items)
    return stored(lo, result) if len(items) > UNROLLED and isinstance(items[0], Atom) else result


def length_of(lo: Lowering, source: Stream) -> Num:
    if source.length:
        return source.length()
    total = lo.b.variable(0, 0, min(source.most, limits.NUMBER))
    source.walk(lambda _: lo.b.increase(total))
    return total


def append_all(lo: Lowering, source: Stream, storage: Storage, length: Num, room: int) -> None:
    def append(item: Atom) -> None:
        if source.most > room:
            lo.require(length < room, f"this list is longer than the limit of {room:,} items")
        storage.put(item, length.within(0, room - 1))
        lo.b.increase(length)

    source.walk(append)


def stored(lo: Lowering, source: Stream, allocate: Allocate | None = None) -> Stream:
    """Return a copy of the list as it is now, with direct access to its items."""
    if source.stable and source.item and not allocate:
        return evolve(source, container=None, members=None)
    b, room = lo.b, room_for(source)
    storage, length = Storage(b, room, allocate or scratch(b)), b.variable(0, 0, room)
    append_all(lo, source, storage, length, room)
    storage.get()
    final_length = num(len(source.items)) if source.items else b.pin(length)
    return indexed(b, final_length, lambda at: pinned(b, storage.get(at)), source.unique)


def direct(lo: Lowering, source: Stream) -> tuple[Num, Callable[[Num], Value]]:
    """Return a list's length and a function for the item at an index. Both are valid only until the state changes."""
    source = source if source.item and source.length else stored(lo, source)
    assert source.item and source.length
    return lo.b.pin(source.length()), source.item


def identical(lo: Lowering, type: Type, left: Atom, right: Atom) -> Num:
    """Return whether two items count as one option.

    Alike pieces do if they are in the same pile or stack. Pieces on different squares of a board never do.
    """
    if not isinstance(type, Piece):
        return same(lo.b, type, left, right)
    alike = both(left.value.equals(right.value), both(left.area.equals(right.area), left.copy.equals(right.copy)))
    return both(alike, cells.board_index(lo, left).equals(cells.board_index(lo, right)))


def distinct(
    lo: Lowering, type: Type, source: Stream, may_repeat: Callable[[Atom], Num] = lambda _: num(1)
) -> Callable[[Visit], None]:
    """Return a function that walks the list and skips repeated items."""
    if source.unique or source.distinct or isinstance(type, List):
        return source.distinct or source.walk

    def walk(visit: Visit) -> None:
        b = lo.b
        length, item = direct(lo, source)
        with b.count(length, independent=True) as at, b.block() as repeat:
            current = item(at)
            assert isinstance(current, Atom)
            with b.when(may_repeat(current)), b.count(at) as before:
                earlier = item(before)
                assert isinstance(earlier, Atom)
                b.leave(repeat, identical(lo, type, earlier, current))
            visit(current)

    return walk


def exists(lo: Lowering, source: Stream, test: Callable[[Any], Num], only_if: Num | int = 1) -> Num:
    b = lo.b
    found = b.variable(0, 0, 1)
    with b.when(num(only_if)), b.block() as search:

        def visit(item: Value) -> None:
            with b.when(test(item)):
                b.set(found, 1)
                b.leave(search)

        source.search(visit)
    return found


def over(lo: Lowering, formula: m.Over, names: Names) -> Value:
    b = lo.b
    source = formulas.stream(lo, formula.source, names)
    names = _with_quick_tests(lo, formula.body, source.most, names)

    def result(item: Value) -> Value:
        return formulas.value(lo, formula.body, formulas.given(lo, names, formula.var, item))

    def key(item: Value) -> Num:
        return formulas.sure(lo, formula.body, formulas.given(lo, names, formula.var, item))

    def kept(test: Callable[[Value], Num]) -> Stream:
        def through(walk: Callable[[Visit], None], visit: Visit) -> None:
            passes = _by_flags(lo, formula, source, names) or test

            def sift(item: Value) -> None:
                with b.when(passes(item)):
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
            return Atom(exists(lo, source, key, only_if=pruning.may_be_found(lo, formula, names)))
        case m.Filter():
            return kept(key)
        case m.While():
            return _so_long_as(lo, source, key)
        case m.Map():
            return Stream(mapped(source.walk), source.most, members=mapped(source.search))
        case m.FlatMap():
            return flattened(lo, source, result)
        case m.Best():
            best = extreme_key(lo, source, key, formula.extreme is Extreme.LOWEST)
            return kept(lambda item: key(item).equals(best))
        case _:
            assert_never(formula)


def flagged(lo: Lowering, type: Square, squares: Stream) -> Callable[[Atom], Num]:
    """Set a flag for each square of a list, and return a quick test of whether a square is in the list."""
    b, size = lo.b, type.board.copies * type.board.topology.size
    flags = b.region(f"list {b.var().id}", size + 1, lifetime=c.Lifetime.LOCAL)

    def flag(square: Atom) -> Num:
        index = packed(type, square)
        return b.load(flags, select(index.equals(NONE), size, index.sure), 0, 1)

    b.add(c.Forget(flags))
    b.add(c.Fill(flags, 0, size + 1, 0))
    squares.search(lambda square: b.set(flag(square), 1))
    return flag


def _with_quick_tests(lo: Lowering, body: m.Expr, rounds: int, names: Names) -> Names:
    """Return the names, with flags for each stored list of squares that every round of a loop would search."""
    for part in m.within(body):
        match part:
            case m.Call(builtin=records.CONTAINS, args=(_, m.Local(var=var, type=List(Square() as type)))):
                squares = names[var].value if var in names else None
                is_worth_it = rounds * _FLAGS_PER_ROUND >= type.board.copies * type.board.topology.size
                if is_worth_it and isinstance(squares, Stream) and squares.item and not squares.contains:
                    quick = evolve(squares, contains=flagged(lo, type, squares))
                    names = {**names, var: evolve(names[var], value=quick)}
    return names


def _by_flags(lo: Lowering, formula: m.Over, source: Stream, names: Names) -> Callable[[Any], Num] | None:
    """Flag some squares ahead of a filter that asks whether each square is in a list, and return the test of a flag.

    The list is then worked out once, and not for each square. That is done only if it can neither fail nor read a secret.
    """
    b, type = lo.b, formula.var.type
    if not isinstance(formula, m.Filter) or not isinstance(type, Square) or type.board.copies > 1:
        return None
    size, among = type.board.topology.size, _searched(formula.body, formula.var)
    if among is None or among.type != List(type) or source.most < size // 2:
        return None
    if not all(each.is_open for each in lo.model.components) or any(each.seen is not None for each in names.values()):
        return None
    with b.dry_run():
        if formulas.stream(lo, among, names).contains:  # it has a quick test of its own
            return None
    with b.inside([]) as code:
        flag = flagged(lo, type, formulas.stream(lo, among, names))
    if any(isinstance(each, c.Fail) for each in c.walk(code)):
        return None
    b.body += code
    return flag


def _searched(test: m.Expr, var: m.Var) -> m.Expr | None:
    """Return the list that a test looks for `var` in, if that is all that it does. Lists under a `some` are joined."""
    match test:
        case m.Call(builtin=records.CONTAINS, args=(m.Local() as item, among)) if item.var is var:
            return None if m.uses(among, var) or isinstance(among, m.Const) else among
        case m.Some() if not m.uses(test.source, var) and (inner := _searched(test.body, var)):
            return m.FlatMap(test.span, inner.type, test.var, test.source, inner)
    return None


def _so_long_as(lo: Lowering, source: Stream, test: Callable[[Value], Num]) -> Stream:
    """Return the items before the first one that fails the test.

    They are stored first, since an engine may run the rounds of the source's loop alone and in any order.
    """

    def walk(visit: Visit) -> None:
        with lo.b.block() as stop:

            def sift(item: Value) -> None:
                lo.b.leave(stop, ~test(item))
                visit(item)

            source.walk(sift)

    return stored(lo, Stream(walk, source.most, source.unique))


def flattened(lo: Lowering, source: Stream, result: Callable[[Value], Value]) -> Stream:
    def inner(item: Value) -> Stream:
        found = result(item)
        assert isinstance(found, Stream)
        return found

    def walk(visit: Visit) -> None:
        source.walk(lambda item: inner(item).walk(visit))

    def members(visit: Visit) -> None:
        source.search(lambda item: inner(item).search(visit))

    def length() -> Num:
        with lo.b.dry_run():  # count this as a read of the lists' items, so that a choice stays as secret
            walk(lambda _: None)
        total = lo.b.variable(0, 0, min(most, limits.NUMBER))
        source.walk(lambda item: lo.b.increase(total, length_of(lo, inner(item))))
        return total

    lists: list[Stream] = []
    with lo.b.dry_run():  # to learn how long the inner lists can be
        source.walk(lambda item: lists.append(inner(item)))
    most = source.most * max((each.most for each in lists), default=0)
    return Stream(walk, most, length=length if all(each.container for each in lists) else None, members=members)


def extreme_key(lo: Lowering, source: Stream, key: Callable[[Any], Num], lowest: bool) -> Num:
    """Return the lowest or highest key of the items, or NONE for an empty list."""
    b, keys = lo.b, []
    best = b.variable(NONE, -limits.NUMBER, limits.NUMBER, maybe=True)

    def visit(item: Value) -> None:
        keys.append(found := b.pin(key(item)))
        b.set(best, select(best.equals(NONE), found, found.minimum(best.sure) if lowest else found.maximum(best.sure)))

    source.search(visit)
    return b.pin(spanning(best.expr, [num(NONE), *keys]))
