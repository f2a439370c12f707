"""How the rule file says that things are drawn, worked out for every piece and square. Play never reads it."""

from __future__ import annotations

import enum
from collections.abc import Mapping

from attrs import Factory, frozen

from .builtin import Constant
from .components import Board, Heap, Scalar
from .sorts import Sort

COLOR_NAMES = (
    *("red", "blue", "green", "yellow", "purple", "orange", "cyan", "pink", "brown"),
    *("black", "white", "gray", "grey"),
)
Cell = tuple[int, int]  # a column and a row, from the bottom left


@frozen(eq=False)
class Picture:
    number: int  # among the game's pictures
    address: str  # a data URI

    @property
    def size(self) -> int:
        """The size of the picture's file, in bytes."""
        return len(self.address.partition(",")[2].rstrip("=")) * 3 // 4


@frozen
class Face:
    """What a piece, a square or a value shows. Whatever is empty is left to the default."""

    symbol: str = ""
    picture: Picture | None = None
    color: str | int | None = None  # one of COLOR_NAMES, "#rrggbb", or the seat whose color it is
    name: Constant = ()  # as text
    texts: tuple[Constant, ...] = ()  # on a card, below its name


class BoardStyle(enum.Enum):
    SQUARES = "squares"
    CHECKERED = "checkered"
    POINTS = "points"
    PITS = "pits"
    SPIKES = "spikes"


class PileStyle(enum.Enum):
    SPREAD = "spread"
    TOP = "top"


@frozen(eq=False)
class BoardLook:
    style: BoardStyle = BoardStyle.SQUARES
    faces: Mapping[int, Face] = Factory(dict)  # by the square's code
    cells: Mapping[int, Cell] = Factory(dict)  # by the square's index; empty if the board's shape places them
    own_side: bool = False
    cropped: bool = False
    is_ring: bool = False


@frozen(eq=False)
class Looks:
    pieces: dict[tuple[Sort, int], Face] = Factory(dict)  # by the sort that piles hold, and the code there
    values: dict[tuple[Scalar, int], Face] = Factory(dict)  # by what a die or value holds; for a token, by its seat
    boards: dict[Board, BoardLook] = Factory(dict)
    piles: dict[Heap, PileStyle] = Factory(dict)
    off_table: set[str] = Factory(set)  # the keys of components, of rules of squares, and of the score
    seat_colors: list[str] = Factory(list)  # of the first seats
    pictures: dict[str, Picture] = Factory(dict)  # by the file's name
