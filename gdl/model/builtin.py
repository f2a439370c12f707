"""The record that says what a built-in operation is. The records themselves are in `gdl.builtins`."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen

from .types import Type

# A value that is known before play: an integer, a tuple for a list, or for text a tuple of strings and (type, value).
Constant = Any


class Form(enum.Enum):
    """How a rule file writes a built-in operation."""

    FUNCTION = enum.auto()  # name(a, b)
    ATTRIBUTE = enum.auto()  # a's name
    NAME = enum.auto()  # name
    SYNTAX = enum.auto()  # it has a form of its own in the grammar, or is put in by the checker


class Expect(enum.Enum):
    """What an argument must be. The checker holds a function's arguments to this, and finds attributes by it."""

    ANY = enum.auto()  # whatever the checker has made of it
    NUMBER = enum.auto()
    PLAYER = enum.auto()
    LIST = enum.auto()
    FLAT_LIST = enum.auto()  # not a list of lists
    NUMBERS = enum.auto()  # a list of them, or several in brackets
    ORDERED = enum.auto()  # numbers as for NUMBERS, or words
    ITEM = enum.auto()  # a single value that the last argument could hold
    ITEMS = enum.auto()  # one such value, or a list of them
    GROUPS = enum.auto()  # a list of lists of the first argument's items
    THINGS = enum.auto()  # any number of single values and flat lists
    PLACE = enum.auto()  # a square, pile or list
    DIRECTION = enum.auto()
    SQUARE = enum.auto()
    SQUARES = enum.auto()
    GRID_SQUARE = enum.auto()
    TRACK_SQUARE = enum.auto()
    OWNED_SQUARE = enum.auto()  # of a board that each player has
    BOARD = enum.auto()
    STACK = enum.auto()
    PIECE_WITH_SIDES = enum.auto()  # it has a part named for each side of a square, or of a hexagon
    LINE_LENGTH = enum.auto()  # a number that is fixed before play, for the board in the first argument


class Role(enum.Enum):
    """What an operation does with an argument, for the analysis of secrets."""

    READ = enum.auto()  # it looks at the value
    SOURCE = enum.auto()  # it looks at the value, and the result's players, pieces or squares come from it
    SIZE = enum.auto()  # it only counts the items, and everyone can count a pile


class BoardRead(enum.Enum):
    """What an operation reads of the board that its first argument is, or is a square of."""

    NOTHING = enum.auto()
    OCCUPANCY = enum.auto()  # whether there is a piece, which is never a secret
    PIECES = enum.auto()


class NoValue(Exception):
    """Raised when constant folding meets what would be an error in play."""

    def __init__(self, reason: str = "has no value here") -> None:
        self.reason = reason


@frozen
class Parameter:
    name: str
    expects: Expect = Expect.ANY
    role: Role = Role.READ


def _by_length(*values: Constant) -> int:
    return sum(len(value) for value in values if isinstance(value, tuple)) // 8


@frozen(eq=False)
class Builtin:
    """A built-in operation. `result` is given the types of the arguments, and `fold` their types and then their values.

    With no `fold`, or if that gives None, the operation depends on play. `cost` bounds the work of folding before it
    is done. The last parameter stands for any further arguments.
    """

    name: str
    form: Form
    params: tuple[Parameter, ...]
    result: Callable[[Sequence[Type]], Type]
    fold: Callable[..., Constant] | None
    cost: Callable[..., int] = _by_length
    takes_none: bool = False  # if not, `none` as an argument is an error
    board_read: BoardRead = BoardRead.NOTHING
    is_tabled: bool = False  # each use takes a table with an entry for every square

    def parameter(self, index: int) -> Parameter:
        return self.params[min(index, len(self.params) - 1)]

    def __repr__(self) -> str:
        return f"<Builtin {self.name}>"
