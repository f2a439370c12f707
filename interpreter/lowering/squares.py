"""Lowers what formulas ask of boards and stacks. Geometry is worked out ahead, into tables."""

from __future__ import annotations

from collections.abc import Callable

from gdl import model as m
from gdl.geometry import DIRECTIONS
from gdl.things import NONE, NUMBER, List, Square, Store

from . import formulas, holders, lists
from .context import Lowering, Names
from .numbers import Num, both, num, select
from .values import Atom, Stream, Value, Visit, constant, indexed, packed, pinned, scratch, unpacked


def _board(formula: m.Expr) -> Store:
    type = formula.type
    while isinstance(type, List):
        type = type.item
    assert isinstance(type, Square)
    return type.board


def _coordinate(lo: Lowering, op: m.Op, names: Names) -> Value:
    square, geometry = formulas.present(lo, op.args[0], names), _board(op.args[0]).geometry
    index = square.value
    found = {"column": index % geometry.width + 1, "row": index // geometry.width + 1, "number": index + geometry.first}
    return Atom(found.get(op.name, square.copy))


def _cell(lo: Lowering, op: m.Op, names: Names) -> Value:
    """A grid's square by column and row, or a track's by number."""
    b, (board, copy) = lo.b, holders.holder(lo, op.args[0], names)
    geometry, place = board.geometry, [b.pin(formulas.sure(lo, arg, names)) for arg in op.args[1:]]
    column, row = place if op.name == "cell" else (place[0] - (geometry.first - 1), num(1))
    index = b.pin((row.within(1, geometry.height) - 1) * geometry.width + column.within(1, geometry.width) - 1)
    there = both(column.between(1, geometry.width), row.between(1, geometry.height))
    if geometry.holes:
        there = both(there, b.look_up([at not in geometry.holes for at in range(geometry.size)], index))
    shown = [(NUMBER, Atom(each)) for each in place]
    where = ("at column ", shown[0], ", row ", shown[1]) if op.name == "cell" else shown
    lo.require(there, f"{board.name} has no square ", *where, hint="Say what happens at the edge of the board.")
    return Atom(index, copy)


def _fixed_squares(lo: Lowering, op: m.Op, names: Names) -> Value:
    return constant(lo.b, op.type, [op.detail], num(0), holders.holder(lo, op.args[0], names)[1])


def _from_square(lo: Lowering, op: m.Op, names: Names) -> Value:
    square = formulas.present(lo, op.args[0], names)
    return constant(lo.b, op.type, op.detail, square.value, square.copy)


def _step(lo: Lowering, board: Store, index: Num, direction: Num) -> Num:
    geometry = board.geometry
    ways = range(len(DIRECTIONS)) if direction.fixed is None else [direction.fixed]
    table = [geometry.toward(at, way) for way in ways for at in range(geometry.size)]
    return lo.b.look_up([NONE if at is None else at for at in table], (direction - ways[0]) * geometry.size + index)


def _toward(lo: Lowering, op: m.Op, names: Names) -> Value:
    b, board, square = lo.b, _board(op), formulas.present(lo, op.args[0], names)
    direction = b.pin(formulas.sure(lo, op.args[1], names))
    lo.require(direction < len(DIRECTIONS), (op.args[1].type, Atom(direction)), " is not a direction")
    direction = direction.within(0, len(DIRECTIONS) - 1)
    if op.name == "toward":
        return Atom(_step(lo, board, square.value, direction), square.copy)

    def walk(visit: Visit) -> None:
        here = b.variable(square.value, 0, board.geometry.size - 1, maybe=True)
        with b.block() as edge, b.count(longest):
            b.set(here, _step(lo, board, here.sure, direction))
            b.leave(edge, here.equals(NONE))
            visit(Atom(b.pin(here.sure), square.copy))

    longest = max(board.geometry.width, board.geometry.height) - 1
    return Stream(walk, longest, unique=True)


def _connected(lo: Lowering, op: m.Op, names: Names) -> Value:
    """The squares among those given that are joined, side to side, to a starting one."""
    b, board = lo.b, _board(op)
    type, size = Square(board), board.copies * board.geometry.size
    allocate = scratch(b)
    waiting, found, length = allocate(size), allocate(size), b.variable(0, 0, size)

    def flag(square: Atom) -> Num:
        return Num(waiting(packed(type, Atom(lo.known(square.value, op.span), square.copy))), 0, 1)

    def reach(square: Atom) -> None:
        with b.when(flag(square)):
            b.set(flag(square), 0)
            b.set(Num(found(length), 0, 0), packed(type, square))
            b.increase(length)

    def item(at: Num) -> Atom:
        return pinned(b, unpacked(type, b.pin(Num(found(at), 0, size - 1))))

    with b.count(size) as at:
        b.set(Num(waiting(at), 0, 1), 0)
    formulas.stream(lo, op.args[1], names).walk(lambda square: b.set(flag(square), 1))
    formulas.stream(lo, op.args[0], names).walk(reach)
    sides = [board.geometry.neighbors(at, corners=False) for at in range(board.geometry.size)]
    with b.block() as done, b.count(size) as at:
        b.leave(done, length <= at)
        square = item(at)
        near = constant(b, op.type, sides, square.value, square.copy)
        assert isinstance(near, Stream)
        near.walk(reach)
    return indexed(b, b.pin(length), item, unique=True)


def _piece(lo: Lowering, op: m.Op, names: Names) -> Value:
    square, board = formulas.present(lo, op.args[0], names), _board(op.args[0])
    if op.name == "piece":
        return holders.piece_at(lo, board, square.copy, square.value)
    lo.read(board, square.copy)  # a hidden piece lies face down, so all can see that it is there
    return Atom(holders.cell(lo, board, square.copy, square.value).equals(NONE))


def _pieces(lo: Lowering, op: m.Op, names: Names) -> Value:
    b, (board, copy) = lo.b, holders.holder(lo, op.args[0], names)

    def occupied(visit: Visit) -> None:
        lo.read(board, copy)
        with (
            b.count(board.geometry.size, independent=True) as at,
            b.when(holders.cell(lo, board, copy, at).differs(NONE)),
        ):
            visit(at)

    def piece(at: Num) -> Atom:
        found = holders.piece_at(lo, board, copy, at)
        return Atom(b.pin(found.value.sure), *found.words[1:], found.homes)

    size = board.geometry.size
    return Stream(
        lambda visit: occupied(lambda at: visit(piece(at))),
        size,
        True,
        lambda: lists.length_of(lo, Stream(occupied, size)),
    )


def _square_of(lo: Lowering, op: m.Op, names: Names) -> Value:
    piece, board = formulas.present(lo, op.args[0], names), _board(op)
    there = piece.store.equals(lo.areas[board].number)
    index, copy = piece.index.within(0, board.geometry.size - 1), piece.copy.within(0, board.copies - 1)
    return Atom(select(there, index, NONE), select(there, copy, 0))


def _end_of_stack(lo: Lowering, op: m.Op, names: Names) -> Value:
    return holders.end_of(lo, *holders.holder(lo, op.args[0], names), op.name == "top")


OPERATIONS: dict[str, Callable[[Lowering, m.Op, Names], Value]] = {
    **dict.fromkeys(("column", "row", "number", "owner"), _coordinate),
    **dict.fromkeys(("cell", "numbered"), _cell),
    **dict.fromkeys(("lines", "squares"), _fixed_squares),
    **dict.fromkeys(("near", "arrow"), _from_square),
    **dict.fromkeys(("toward", "ray"), _toward),
    **dict.fromkeys(("piece", "vacant"), _piece),
    **dict.fromkeys(("top", "bottom"), _end_of_stack),
    "connected": _connected,
    "pieces": _pieces,
    "square": _square_of,
}
