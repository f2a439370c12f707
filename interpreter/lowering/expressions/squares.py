"""Lowers what formulas ask of boards. The topology is worked out ahead, into tables."""

from __future__ import annotations

import functools

from attrs import evolve

from gdl import model as m
from gdl.builtins import boards as records
from gdl.model.builtin import Builtin, Constant
from gdl.model.topology import DIRECTIONS, Topology
from gdl.model.types import NONE, NUMBER, Square, board_of

from ..context import Lower, Lowering, Names
from ..messages import Part
from ..ranges import Num, both, num, select
from ..values import Atom, Stream, Value, Visit, constant
from . import cells, formulas, lists


def _of_board(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower an operation on a board whose other arguments are constants, by folding it into a table of squares."""
    assert call.builtin.fold
    others = [arg.value for arg in call.args[1:] if isinstance(arg, m.Const)]
    table = call.builtin.fold([arg.type for arg in call.args], board_of(call.type).topology.squares, *others)
    return constant(lo.b, call.type, [table], num(0), cells.container(lo, call.args[0], names)[1])


def _of_square(lo: Lowering, call: m.Call, names: Names) -> Value:
    square = formulas.present(lo, call.args[0], names)
    return constant(lo.b, call.type, _table(call.builtin, board_of(call.type)), square.value, square.copy)


@functools.lru_cache(maxsize=16)
def _table(builtin: Builtin, board: m.Board) -> list[Constant]:
    """Return the constant value of an attribute for each square of the board."""
    assert builtin.fold
    return [builtin.fold([Square(board)], square) for square in range(board.topology.size)]


def _column(lo: Lowering, call: m.Call, names: Names) -> Value:
    width = board_of(call.args[0].type).topology.shape.width
    return Atom(formulas.present(lo, call.args[0], names).value % width + 1)


def _row(lo: Lowering, call: m.Call, names: Names) -> Value:
    width = board_of(call.args[0].type).topology.shape.width
    return Atom(formulas.present(lo, call.args[0], names).value // width + 1)


def _number(lo: Lowering, call: m.Call, names: Names) -> Value:
    assert (track := board_of(call.args[0].type).track)
    return Atom(formulas.present(lo, call.args[0], names).value + track.first)


def _owner(lo: Lowering, call: m.Call, names: Names) -> Value:
    return Atom(formulas.present(lo, call.args[0], names).copy)


def _cell(lo: Lowering, call: m.Call, names: Names) -> Value:
    _, copy = cells.container(lo, call.args[0], names)
    column, row = (lo.b.pin(formulas.sure(lo, arg, names)) for arg in call.args[1:])
    where = "at column ", (NUMBER, Atom(column)), ", row ", (NUMBER, Atom(row))
    return Atom(_index_at(lo, board_of(call.type), column, row, where), copy)


def _numbered(lo: Lowering, call: m.Call, names: Names) -> Value:
    board, (_, copy) = board_of(call.type), cells.container(lo, call.args[0], names)
    assert board.track
    number = lo.b.pin(formulas.sure(lo, call.args[1], names))
    return Atom(_index_at(lo, board, number - (board.track.first - 1), num(1), ((NUMBER, Atom(number)),)), copy)


def _index_at(lo: Lowering, board: m.Board, column: Num, row: Num, where: tuple[Part, ...]) -> Num:
    b, shape, holes = lo.b, board.topology.shape, board.topology.holes
    index = b.pin((row.within(1, shape.height) - 1) * shape.width + column.within(1, shape.width) - 1)
    exists = both(column.between(1, shape.width), row.between(1, shape.height))
    if holes:
        exists = both(exists, b.look_up([square not in holes for square in range(shape.size)], index))
    hint = "Test the column and the row first, or use `toward`, which gives `none` past the edge."
    if board.track:
        first, last = board.track.first, board.track.first + shape.size - 1
        hint = f"Say what happens at the ends of the track. To stop there, write `max({first}, min({last}, ...))`."
    lo.require(exists, f"{board.name} has no square ", *where, hint=hint)
    return index


def direction_of(lo: Lowering, formula: m.Expr, names: Names) -> Num:
    word = lo.b.pin(formulas.sure(lo, formula, names))
    lo.require(word < len(DIRECTIONS), (formula.type, Atom(word)), " is not a direction")
    return word.within(0, len(DIRECTIONS) - 1)


@functools.lru_cache(32)
def _steps(topology: Topology, ways: tuple[int, ...]) -> tuple[int, ...]:
    ends = (topology.toward(square, way) for way in ways for square in range(topology.size))
    return tuple(NONE if end is None else end for end in ends)


def _step(lo: Lowering, board: m.Board, index: Num, direction: Num) -> Num:
    topology = board.topology
    ways = range(len(DIRECTIONS)) if direction.fixed is None else [direction.fixed]
    return lo.b.look_up(_steps(topology, tuple(ways)), (direction - ways[0]) * topology.size + index)


def _toward(lo: Lowering, call: m.Call, names: Names) -> Value:
    square = formulas.present(lo, call.args[0], names)
    return Atom(_step(lo, board_of(call.type), square.value, direction_of(lo, call.args[1], names)), square.copy)


def _ray(lo: Lowering, call: m.Call, names: Names) -> Value:
    b, board, square = lo.b, board_of(call.type), formulas.present(lo, call.args[0], names)
    direction = direction_of(lo, call.args[1], names)
    longest = max(board.topology.shape.width, board.topology.shape.height) - 1

    def walk(visit: Visit) -> None:
        here = b.variable(square.value, 0, board.topology.size - 1, maybe=True)
        with b.block() as edge, b.count(longest):
            b.set(here, _step(lo, board, here.sure, direction))
            b.leave(edge, here.equals(NONE))
            visit(Atom(b.pin(here.sure), square.copy))

    return Stream(walk, longest, unique=True)


def _touching(lo: Lowering, call: m.Call, names: Names) -> Value:
    assert call.builtin.fold
    square, types = formulas.present(lo, call.args[0], names), [arg.type for arg in call.args]
    table = [call.builtin.fold(types, at, 0) for at in range(board_of(types[0]).topology.size)]
    return constant(lo.b, call.type, table, square.value, square.copy)


def _opposite(lo: Lowering, call: m.Call, names: Names) -> Value:
    return Atom((direction_of(lo, call.args[0], names) + len(DIRECTIONS) // 2) % len(DIRECTIONS))


def _piece(lo: Lowering, call: m.Call, names: Names) -> Value:
    square = formulas.present(lo, call.args[0], names)
    return cells.piece_at(lo, board_of(call.args[0].type), square.copy, square.value)


def _pieces(lo: Lowering, call: m.Call, names: Names) -> Value:
    """Lower the list of a board's pieces. Counting them reads no secret, since all can see which squares are full."""
    b, board, (_, copy) = lo.b, board_of(call.args[0].type), cells.container(lo, call.args[0], names)
    size = board.topology.size

    def occupied(visit: Visit) -> None:
        with b.count(size, independent=True) as at, b.when(cells.cell(lo, board, copy, at).differs(NONE)):
            visit(at)

    def piece(at: Num) -> Atom:
        found = cells.piece_at(lo, board, copy, at)
        return evolve(found, value=b.pin(found.value.sure))

    def walk(visit: Visit) -> None:
        occupied(lambda at: visit(piece(at)))

    return Stream(walk, size, unique=True, length=lambda: lists.length_of(lo, Stream(occupied, size)))


def _square_of(lo: Lowering, call: m.Call, names: Names) -> Value:
    piece, board = formulas.present(lo, call.args[0], names), board_of(call.type)
    there = cells.lies_in(lo, piece, board)
    index, copy = piece.index.within(0, board.topology.size - 1), piece.copy.within(0, board.copies - 1)
    return Atom(select(there, index, NONE), select(there, copy, 0))


LOWERINGS: dict[Builtin, Lower] = {
    records.ROWS: _of_board,
    records.COLUMNS: _of_board,
    records.DIAGONALS: _of_board,
    records.CORNERS: _of_board,
    records.LINES: _of_board,
    records.PIECES: _pieces,
    records.CELL: _cell,
    records.NUMBERED: _numbered,
    records.PIECE: _piece,
    records.COLUMN: _column,
    records.ROW: _row,
    records.NUMBER_OF: _number,
    records.OWNER: _owner,
    records.ARROW: _of_square,
    records.NEIGHBORS: _of_square,
    records.SIDES: _of_square,
    records.TOWARD: _toward,
    records.RAY: _ray,
    records.TOUCHING: _touching,
    records.OPPOSITE: _opposite,
    records.SQUARE_OF: _square_of,
}
