"""Lowers the searches of a board. A search along a rule works the rule out only for the squares that it comes to."""

from __future__ import annotations

from collections.abc import Callable

from gdl import limits
from gdl import model as m
from gdl.builtins import boards, paths
from gdl.model.builtin import Builtin
from gdl.model.types import NONE, List, Square, board_of

from ...core import program as c
from ..context import Lower, Lowering, Names
from ..ranges import Num, both, num
from ..values import Atom, Stream, Value, Visit, array, constant, indexed, packed, pinned, unpacked
from . import formulas, lists

Onward = Callable[[Atom], Stream]  # gives the squares that are one step on from a square
_LINKS_PER_SQUARE = 12  # room for the steps of `longest_path`, on average


def _onward(lo: Lowering, call: m.Call, names: Names) -> Onward:
    board = board_of(call.args[0].type)

    def by_sides(square: Atom) -> Stream:
        sides = constant(lo.b, List(Square(board)), board.topology.sides, square.value, square.copy)
        assert isinstance(sides, Stream)
        return sides

    if call.builtin is boards.CONNECTED:
        return by_sides
    assert isinstance(steps := call.args[-1], m.Map)
    return lambda square: formulas.stream(lo, steps.body, formulas.given(lo, names, steps.var, square))


def _zeros(lo: Lowering, length: int, high: int, start: int = 0) -> Callable[[Num], Num]:
    cells = array(lo.b, length, 0, high)
    assert isinstance(first := cells(num(0)).expr, c.Load)
    lo.b.add(c.Fill(first.region, 0, length, start))
    return cells


def _connected(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower `connected`. The squares are found once and stored, unless they are only searched, which can stop early."""
    b, board = lo.b, board_of(call.type)
    among = formulas.stream(lo, call.args[1], names) if call.builtin is boards.CONNECTED else None
    starts, onward, loops = formulas.stream(lo, call.args[0], names), _onward(lo, call, names), b.loops
    with b.on_demand() as demand:
        length, found = _spread(lo, call, starts, among, onward, lambda *_: None)
        length = b.pin(length)

    def demanded_length() -> Num:
        demand()
        return length

    def item(at: Num) -> Atom:
        demand()
        return found(at)

    def walk(visit: Visit) -> None:
        indexed(b, demanded_length(), found).walk(visit)

    def members(visit: Visit) -> None:
        if b.loops == loops:
            _spread(lo, call, starts, among, onward, lambda square, _: visit(square))
        else:
            walk(visit)

    return Stream(walk, board.copies * board.topology.size, True, demanded_length, item, stable=True, members=members)


def _spread(
    lo: Lowering, call: m.Call, starts: Stream, among: Stream | None, onward: Onward, visit: Callable[[Atom, Num], None]
) -> tuple[Num, Callable[[Num], Atom]]:
    """Write a breadth-first search. Return the number of squares reached, and a function for each by its index.

    `visit` is given each square and its distance. `found` is both the result and the queue, and `closed` flags the
    squares that can no longer join.
    """
    b, board = lo.b, board_of(call.args[0].type)
    type, size = Square(board), board.copies * board.topology.size
    is_listed = among is not None and not among.contains
    closed, found = _zeros(lo, size, 1, start=int(is_listed)), array(b, size, 0, size - 1)
    length, distance = b.variable(0, 0, size), b.variable(0, 0, size)

    def flag(square: Atom) -> Num:
        return closed(packed(type, Atom(lo.known(square.value, call.span), square.copy)))

    def reach(square: Atom) -> None:
        with b.when(~flag(square)):
            b.set(flag(square), 1)
            with b.when(among.contains(square) if among and among.contains else num(1)):
                b.set(found(length), packed(type, square))
                b.increase(length)

    def item(at: Num) -> Atom:
        return pinned(b, unpacked(type, b.pin(found(at))))

    if among and is_listed:
        among.walk(lambda square: b.set(flag(square), 0))
    starts.walk(reach)
    farther = b.variable(length, 0, size)  # the index of the first square that is one step farther
    with b.block() as done, b.count(size) as at:
        b.leave(done, length <= at)
        with b.when(at.equals(farther)):
            b.increase(distance)
            b.set(farther, length)
        visit(square := item(at), distance)
        onward(square).search(reach)
    return length, item


def _members(lo: Lowering, call: m.Call, squares: Stream) -> Callable[[Atom], Num]:
    """Return a quick test of whether a square is in a list."""
    if squares.contains:
        return squares.contains

    def walk(visit: Visit) -> None:
        squares.search(lambda each: visit(Atom(lo.known(each.value, call.span), each.copy)))

    return lists.flagged(lo, Square(board_of(call.args[0].type)), Stream(walk, squares.most))


def _distance(lo: Lowering, call: m.Call, names: Names) -> Value:
    b, board = lo.b, board_of(call.args[0].type)
    starts, is_goal = (
        formulas.stream(lo, call.args[0], names),
        _members(lo, call, formulas.stream(lo, call.args[1], names)),
    )
    result = b.variable(NONE, 0, board.copies * board.topology.size, maybe=True)
    with b.block() as search:

        def visit(square: Atom, distance: Num) -> None:
            with b.when(is_goal(square)):
                b.set(result, distance)
                b.leave(search)

        _spread(lo, call, starts, None, _onward(lo, call, names), visit)
    return Atom(b.pin(result))


def _longest_path(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower `longest_path`: list every step of the board, and then try every path with a depth-first search.

    The steps from square s are those from `first[s]` up to `first[s + 1]`. `trail` has the step taken at each depth.
    """
    b, board = lo.b, board_of(call.args[0].type)
    type, size = Square(board), board.copies * board.topology.size
    room, onward = min(size * _LINKS_PER_SQUARE, limits.STATE_SLOTS // 8), _onward(lo, call, names)
    is_passable = _members(lo, call, formulas.stream(lo, call.args[0], names))
    first, tails, heads = array(b, size + 1, 0, room), array(b, room, 0, size - 1), array(b, room, 0, size - 1)
    steps = b.variable(0, 0, room)
    with b.count(size) as at:
        b.set(first(at), steps)

        def note(head: Atom) -> None:
            lo.require(steps < room, f"this rule gives more than the limit of {room:,} steps on one board")
            b.set(tails(steps), at)
            b.set(heads(steps), packed(type, Atom(lo.known(head.value, call.span), head.copy)))
            b.increase(steps)

        exists = b.look_up([int(each % board.topology.size not in board.topology.holes) for each in range(size)], at)
        with b.when(exists):
            onward(pinned(b, unpacked(type, at))).search(note)
    b.set(first(num(size)), steps)
    trail, longest = array(b, room + 1, 0, room), b.variable(0, 0, room)
    with b.count(steps) as opening:
        depth, here = b.variable(1, 0, room), b.variable(heads(opening), 0, size - 1)
        step = b.variable(first(here), 0, room)  # the next step to try from here
        b.set(trail(num(0)), opening)
        with b.block(repeats=True) as search:
            b.tick()
            b.set(longest, longest.maximum(depth))
            with b.when(both(step < first(here + 1), is_passable(pinned(b, unpacked(type, b.pin(here)))))):
                there, is_new = b.pin(heads(step)), b.variable(1, 0, 1)
                with b.count(depth) as at:
                    tail, head = b.pin(tails(trail(at))), b.pin(heads(trail(at)))
                    with b.when(
                        both(tail.equals(here), head.equals(there)) | both(head.equals(here), tail.equals(there))
                    ):
                        b.set(is_new, 0)
                with b.when(is_new):
                    b.set(trail(depth), step)
                    b.increase(depth)
                    b.set(here, there)
                    b.set(step, first(there))
                with b.otherwise():
                    b.increase(step)
            with b.otherwise():
                b.increase(depth, -1)
                b.leave(search, depth.equals(0))
                b.set(here, tails(trail(depth)))
                b.set(step, trail(depth) + 1)
    return Atom(b.pin(longest))


LOWERINGS: dict[Builtin, Lower] = {
    boards.CONNECTED: _connected,
    paths.REACHED: _connected,
    paths.DISTANCE: _distance,
    paths.LONGEST_PATH: _longest_path,
}
