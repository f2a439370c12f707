"""Boards and their squares. As a constant, a board is the list of its squares."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from ..model.builtin import BoardRead, Builtin, Constant, Expect, Form, NoValue, Parameter, Role
from ..model.components import Board
from ..model.sorts import Rows
from ..model.topology import DIRECTIONS, Grid, Hex, Squares
from ..model.types import NONE, NUMBER, PLAYER, List, Piece, Square, Type, Word, board_of

Types = Sequence[Type]

_BOARD = Parameter("board", Expect.BOARD, Role.SOURCE)
_SQUARE = Parameter("square", Expect.SQUARE, Role.SOURCE)
_DIRECTION = Parameter("direction", Expect.DIRECTION)


def _square(types: Types) -> Type:
    return Square(board_of(types[0]))


def _squares(types: Types) -> Type:
    return List(_square(types))


def _lines(types: Types) -> Type:
    return List(_squares(types))


def _on_same_board(find: Callable[..., Constant]) -> Callable[..., Constant]:
    """Returns the constant folding of an operation that goes from a square or board to squares.

    `find` is given the board, the square's index and the other arguments, and gives indices. Those are then put on the
    same player's copy of the board.
    """

    def fold(types: Types, subject: int | Squares, *others: Constant) -> Constant:
        board = board_of(types[0])
        copy, index = divmod(subject if isinstance(subject, int) else subject[0], board.topology.size)

        def placed(found: Constant) -> Constant:
            if isinstance(found, tuple):
                return tuple(map(placed, found))
            return NONE if found is None else copy * board.topology.size + found

        return placed(find(board, index, *others))

    return fold


def _index(types: Types, square: int) -> int:
    return square % board_of(types[0]).topology.size


def _direction(word: int) -> int:
    if word >= len(DIRECTIONS):
        raise NoValue
    return word


def _existing(board: Board, square: int | None) -> int | None:
    if board.topology.unless_hole(square) is None:
        raise NoValue("is off the board")
    return square


def _numbered(board: Board, _: int, number: int) -> int | None:
    assert board.track
    return _existing(board, board.track.numbered(number))


def _number(types: Types, square: int) -> int:
    track = board_of(types[0]).track
    assert track
    return _index(types, square) + track.first


def _connected(types: Types, starts: Squares, among: Squares) -> Squares:
    """Returns the squares of `among` that are joined to the starts by sides, in breadth-first order."""
    if NONE in starts or NONE in among:
        raise NoValue
    topology, waiting = board_of(types[0]).topology, set(among)
    found = [square for square in dict.fromkeys(starts) if square in waiting]
    waiting -= set(found)
    for square in found:
        copy, index = divmod(square, topology.size)
        for side in topology.sides[index]:
            if (reached := copy * topology.size + side) in waiting:
                waiting.remove(reached)
                found.append(reached)
    return tuple(found)


@functools.lru_cache(maxsize=32)
def _touching_table(board: Board, other: Board) -> tuple[Squares, ...]:
    return board.topology.touching(other.topology)


def _touching(types: Types, square: int, _: int) -> Squares:
    board, other = map(board_of, types)
    copy, index = divmod(square, board.topology.size)
    return tuple(copy * other.topology.size + each for each in _touching_table(board, other)[index])


def sides_of(type: Type) -> dict[int, int]:
    """Returns the index of the part on each side of a tile, by direction and clockwise. It is empty for any other type."""
    parts = {trait.name: at for at, trait in enumerate(type.sort.traits)} if isinstance(type, Piece) else {}
    for ways in (Hex.SIDES, Grid.SIDES):
        if all(DIRECTIONS[way] in parts for way in ways):
            return {way: parts[DIRECTIONS[way]] for way in ways}
    return {}


def _turned(types: Types, code: int, times: int) -> int:
    assert isinstance(types[0], Piece)
    sort, places = types[0].sort, list(sides_of(types[0]).values())
    values = [sort.trait(code, at) for at in range(len(sort.traits))]
    for turn, place in enumerate(places):
        values[place] = sort.trait(code, places[(turn - times) % len(places)])
    marks = code - sort.printed(code) if sort.marks else 0
    return sort.catalog.code(values) + marks


def has_every_turning(type: Type) -> bool:
    """Whether each tile of a sort is still one of that sort when it is turned. Only a list of rows can lack some."""
    assert isinstance(type, Piece)
    try:
        for code in range(type.sort.count if isinstance(type.sort.catalog, Rows) else 0):
            _turned([type], code, 1)
    except ValueError:
        return False
    return True


def _side_type(types: Types) -> Type:
    assert isinstance(types[0], Piece)
    return types[0].sort.traits[next(iter(sides_of(types[0]).values()))].type


def _side(types: Types, code: int, direction: int) -> Constant:
    assert isinstance(types[0], Piece)
    if direction not in (sides := sides_of(types[0])):
        raise NoValue("asks for a side that the tile does not have")
    return types[0].sort.trait(code, sides[direction])


def _table(name: str, subject: Parameter, result: Callable[[Types], Type], find: Callable[..., Constant]) -> Builtin:
    return Builtin(name, Form.ATTRIBUTE, (subject,), result, _on_same_board(find), is_tabled=True)


# Of a board

ROWS = _table("rows", _BOARD, _lines, lambda board, _: board.topology.rows)
COLUMNS = _table("columns", _BOARD, _lines, lambda board, _: board.topology.columns)
DIAGONALS = _table("diagonals", _BOARD, _lines, lambda board, _: board.topology.diagonals)
CORNERS = Builtin(
    "corners", Form.ATTRIBUTE, (_BOARD,), _squares, _on_same_board(lambda board, _: board.topology.corners)
)
PIECES = Builtin(
    "pieces",
    Form.ATTRIBUTE,
    (_BOARD,),
    lambda types: List(board_of(types[0]).holds),
    fold=None,
    board_read=BoardRead.PIECES,
)
LINES = Builtin(
    "lines",
    Form.FUNCTION,
    (_BOARD, Parameter("length", Expect.LINE_LENGTH)),
    _lines,
    _on_same_board(lambda board, _, length: board.topology.lines(length)),
    cost=lambda squares, length: len(squares) * (length + 8),
)
CELL = Builtin(
    "grid[column, row]",
    Form.SYNTAX,
    (_BOARD, Parameter("column"), Parameter("row")),
    _square,
    _on_same_board(lambda board, _, column, row: _existing(board, board.topology.shape.at(column, row))),
    cost=lambda *_: 0,
)
NUMBERED = Builtin(
    "track[number]", Form.SYNTAX, (_BOARD, Parameter("number")), _square, _on_same_board(_numbered), cost=lambda *_: 0
)

# Of a square

PIECE = Builtin(
    "piece", Form.ATTRIBUTE, (_SQUARE,), lambda types: board_of(types[0]).holds, fold=None, board_read=BoardRead.PIECES
)
COLUMN = Builtin(
    "column",
    Form.ATTRIBUTE,
    (Parameter("square", Expect.GRID_SQUARE),),
    lambda _: NUMBER,
    lambda types, square: board_of(types[0]).topology.shape.column(_index(types, square)),
)
ROW = Builtin(
    "row",
    Form.ATTRIBUTE,
    (Parameter("square", Expect.GRID_SQUARE),),
    lambda _: NUMBER,
    lambda types, square: board_of(types[0]).topology.shape.row(_index(types, square)),
)
NUMBER_OF = Builtin("number", Form.ATTRIBUTE, (Parameter("square", Expect.TRACK_SQUARE),), lambda _: NUMBER, _number)
OWNER = Builtin(
    "owner",
    Form.ATTRIBUTE,
    (Parameter("square", Expect.OWNED_SQUARE, Role.SOURCE),),
    lambda _: PLAYER,
    lambda types, square: square // board_of(types[0]).topology.size,
)
ARROW = _table("arrow", _SQUARE, _square, lambda board, index: board.arrows.get(index))
NEIGHBORS = _table("neighbors", _SQUARE, _squares, lambda board, index: board.topology.neighbors[index])
SIDES = _table("sides", _SQUARE, _squares, lambda board, index: board.topology.sides[index])
TOWARD = Builtin(
    "toward",
    Form.FUNCTION,
    (_SQUARE, _DIRECTION),
    _square,
    _on_same_board(lambda board, index, word: board.topology.toward(index, _direction(word))),
)
RAY = Builtin(
    "ray",
    Form.FUNCTION,
    (_SQUARE, _DIRECTION),
    _squares,
    _on_same_board(lambda board, index, word: tuple(board.topology.ray(index, _direction(word)))),
)
CONNECTED = Builtin(
    "connected",
    Form.FUNCTION,
    (Parameter("squares", Expect.ITEMS), Parameter("among", Expect.SQUARES, Role.SOURCE)),
    lambda types: _squares(types[1:]),
    lambda types, starts, among: _connected(types[1:], starts, among),
    cost=lambda starts, among: len(starts) + len(among),
)

OPPOSITE = Builtin(
    "opposite",
    Form.FUNCTION,
    (_DIRECTION,),
    lambda _: Word(frozenset(range(len(DIRECTIONS)))),
    lambda _, word: (_direction(word) + len(DIRECTIONS) // 2) % len(DIRECTIONS),
)

# Corners and edges. The checker gives the other board, as the type of the last argument.
TOUCHING = Builtin(
    "square's board",
    Form.SYNTAX,
    (_SQUARE, Parameter("any square")),
    lambda types: List(types[1]),
    _touching,
    is_tabled=True,
)

# Tiles
TURNED = Builtin(
    "turned",
    Form.FUNCTION,
    (Parameter("tile", Expect.PIECE_WITH_SIDES), Parameter("times", Expect.NUMBER)),
    lambda types: types[0],
    _turned,
)
SIDE = Builtin("side", Form.FUNCTION, (Parameter("tile", Expect.PIECE_WITH_SIDES), _DIRECTION), _side_type, _side)

# Of a piece. The checker gives the one board that holds its sort, as the type of the second argument.

SQUARE_OF = Builtin(
    "piece's square",
    Form.SYNTAX,
    (Parameter("piece", role=Role.SOURCE), Parameter("any square")),
    lambda types: types[1],
    fold=None,
)
