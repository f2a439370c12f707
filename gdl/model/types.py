"""The types of formulas.

Every single value is an integer: a number itself, 0 or 1 for a truth, a seat, a word's place in the game's words, a
piece's place among its sort, or a square's index plus its board's size for each earlier copy of the board.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrs import frozen

if TYPE_CHECKING:
    from .components import Board, Container
    from .sorts import Sort

NONE = -(2**31)  # `none`, of any type


@frozen
class Basic:
    name: str


NUMBER = Basic("a number")
TRUTH = Basic("true or false")
TEXT = Basic("text")
PLAYER = Basic("a player")
NOTHING = Basic("none")  # the type of `none`, and of the items of `[]`


@frozen
class Word:
    """The type of a word from the game's `kind` lines, which can be any of these codes."""

    codes: frozenset[int]


@frozen
class Piece:
    sort: Sort


@frozen
class Square:
    board: Board


@frozen
class List:
    item: Type
    container: Container | None = None  # set if this is a pile, stack or board itself, and not only what it holds


Type = Basic | Word | Piece | Square | List


def common(first: Type, second: Type) -> Type | None:
    """Returns the type that covers both types, or None if there is none."""
    if first == second or second is NOTHING:
        return first
    if first is NOTHING:
        return second
    if isinstance(first, Word) and isinstance(second, Word):
        return Word(first.codes | second.codes)
    if isinstance(first, List) and isinstance(second, List) and (item := common(first.item, second.item)):
        return List(item)
    return None


def item_type(type: Type) -> Type:
    """The type of a list's items. A single value counts as a list of one."""
    return type.item if isinstance(type, List) else type


def container_of(type: Type) -> Container | None:
    """The pile, stack or board that a formula of this type names."""
    return type.container if isinstance(type, List) else None


def board_of(type: Type) -> Board:
    """The board behind a square, a list of squares, or a list of those."""
    while isinstance(type, List):
        type = type.item
    assert isinstance(type, Square)
    return type.board
