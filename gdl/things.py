"""What a game is made of, and the types of its formulas.

Every single value is an integer: a number itself, 0 or 1 for a truth, a seat, a word's place in the game's
words, a piece's place among its sort, or a square's index plus its board's size for each earlier seat.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import Factory, define, field, frozen

from .geometry import Geometry
from .source import Span

if TYPE_CHECKING:
    from .model import Expr, Rule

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
    codes: frozenset[int]


@frozen
class Piece:
    sort: Sort


@frozen
class Square:
    board: Store


@frozen
class List:
    item: Type
    store: Store | None = None  # set if this is a pile or board itself, and not only what it holds


Type = Basic | Word | Piece | Square | List


@frozen
class Trait:
    """One of the things that tell pieces of a sort apart, such as a card's suit."""

    name: str
    type: Type
    domain: Sequence[int] = ()


@define(eq=False, repr=False)
class Sort:
    """A `piece` declaration: every combination of its traits, or the rows of a table."""

    name: str
    span: Span
    traits: tuple[Trait, ...]
    rows: tuple[tuple[int | str, ...], ...] | None = None
    copies: tuple[int, ...] = ()  # what `all` gives: a piece for each row of the table, alike ones too
    called: Rule | None = None
    shape: str = ""
    made: bool = False  # some `add` brings new ones into play

    @property
    def count(self) -> int:
        return len(self.rows) if self.rows else math.prod(len(trait.domain) for trait in self.traits)

    def stride(self, index: int) -> int:
        return math.prod(len(trait.domain) for trait in self.traits[index + 1 :])

    def trait(self, code: int, index: int) -> int | str:
        if self.rows:
            return self.rows[code][index]
        domain = self.traits[index].domain
        return domain[code // self.stride(index) % len(domain)]

    def code(self, values: Sequence[int | str]) -> int:
        """The piece with these traits. Raises ValueError if there is none."""
        if self.rows:
            return self.rows.index(tuple(values))
        return sum(trait.domain.index(values[at]) * self.stride(at) for at, trait in enumerate(self.traits))


@define(eq=False, repr=False)
class Store:
    """A part of the state. There is one of it, one for each player, or one for each square of `board`."""

    name: str
    span: Span
    form: str  # die, value, token, pile, stack or board
    sight: str  # open, private or hidden
    per_player: bool
    board: Store | None
    copies: int
    holds: Type = NOTHING
    domain: Sequence[int] | None = None  # a die's faces, or what a value may be
    initial: Sequence[int] = ()  # a value's, for each copy
    contents: Sequence[tuple[int, ...]] = ()  # a pile's or stack's, for each copy
    shuffled: bool = False  # at the start
    shuffles: bool = False  # at any time
    refill: Expr | None = None
    during: tuple[str, ...] = ()
    geometry: Geometry = field(default=Geometry("grid", 0))
    arrows: Mapping[int, int] = Factory(dict)
    marks: dict[str, Rule] = Factory(dict)  # the rules under `each square`

    @property
    def sort(self) -> Sort:
        assert isinstance(self.holds, Piece)
        return self.holds.sort

    @property
    def type(self) -> Type:
        """The type of its name in a formula."""
        if self.form == "board":
            return List(Square(self), self)
        return List(self.holds, self) if self.form in ("pile", "stack") else self.holds

    @property
    def copies_per_seat(self) -> int:
        """Its copies belong to the seats in equal runs of this length; 0 if they belong to nobody."""
        if self.board:
            return self.board.geometry.size if self.board.per_player else 0
        return int(self.per_player)


def common(first: Type, second: Type) -> Type | None:
    """The type that covers both, if there is one."""
    if first == second or second is NOTHING:
        return first
    match first, second:
        case Word(), Word():
            return Word(first.codes | second.codes)
        case List(), List():
            item = common(first.item, second.item)
            return item and List(item)
    return second if first is NOTHING else None
