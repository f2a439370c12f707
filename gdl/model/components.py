"""The components of a game, which are the parts of its state, and who they belong to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import frozen

from ..keywords import Visibility
from ..source import BriefRepr, Span
from .sorts import Sort
from .topology import Squares, Topology, Track
from .types import NOTHING, List, Piece, Square, Type

# Owners. A component is declared once, and has a copy for each of its owners. The copies belong to the seats in
# equal runs of `copies_per_seat`, or if that is 0 to nobody.


@frozen
class Shared:
    """The owner of a component that has one copy for the whole table."""

    copies = 1
    copies_per_seat = 0


@frozen
class EachPlayer:
    copies: int
    copies_per_seat = 1


@frozen
class EachSquare:
    board: Board

    @property
    def copies(self) -> int:
        return self.board.copies * self.board.topology.size

    @property
    def copies_per_seat(self) -> int:
        return self.board.owner.copies_per_seat * self.board.topology.size


@frozen(eq=False)
class EachKey:
    """The owner of a group: the table, or each player, has one copy for each of these numbers or words."""

    holder: Shared | EachPlayer
    key_type: Type
    keys: tuple[int, ...]
    span: Span  # of the keys

    @property
    def copies(self) -> int:
        return self.holder.copies * len(self.keys)

    @property
    def copies_per_seat(self) -> int:
        return self.holder.copies_per_seat * len(self.keys)


Owner = Shared | EachPlayer | EachSquare | EachKey


@frozen(eq=False)
class _Component(BriefRepr):
    name: str
    span: Span
    visibility: Visibility
    owner: Owner
    during: tuple[str, ...]  # it goes back to its start after each of these routines

    @property
    def copies(self) -> int:
        return self.owner.copies

    @property
    def is_open(self) -> bool:
        return self.visibility is Visibility.OPEN

    @property
    def is_private(self) -> bool:
        return self.visibility is Visibility.PRIVATE

    @property
    def per_player(self) -> bool:
        """Whether each player has just one copy, so that a copy's number is a seat."""
        return isinstance(self.owner, EachPlayer)

    @property
    def group(self) -> EachKey | None:
        return self.owner if isinstance(self.owner, EachKey) else None

    @property
    def on_board(self) -> Board | None:
        """The board whose squares each have a copy of this component, if there is one."""
        return self.owner.board if isinstance(self.owner, EachSquare) else None

    @property
    def key(self) -> str:
        """The component's name in the game's one namespace."""
        return f"{self.on_board.name}'s {self.name}" if self.on_board else self.name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.key}>"


@frozen(eq=False)
class _Scalar(_Component):
    """A component of which each copy holds a single value."""

    holds: Type
    domain: Sequence[int] | None  # the values that it may take, if not all of its type
    initial: Sequence[int]  # for each copy

    @property
    def type(self) -> Type:
        """The type of the component's name in a formula."""
        return self.holds


class Die(_Scalar):
    @property
    def faces(self) -> Sequence[int]:
        """The die's faces, which may repeat."""
        return self.domain or ()


class Variable(_Scalar):
    """A `value` declaration."""


class Token(_Scalar):
    """A component that holds a square, and is drawn on that square."""


@frozen(eq=False)
class _Heap(_Component):
    sort: Sort
    contents: Sequence[tuple[int, ...]]  # at the start, for each copy
    is_refilled: bool  # see `Model.refills`

    @property
    def holds(self) -> Piece:
        return Piece(self.sort)


class Pile(_Heap):
    """Pieces in no order."""

    @property
    def type(self) -> Type:
        return List(self.holds, self)


@frozen(eq=False)
class Stack(_Heap):
    """Pieces in order, from the bottom up. A deck is a stack that starts shuffled."""

    starts_shuffled: bool

    @property
    def type(self) -> Type:
        return List(self.holds, self)


@frozen(eq=False)
class Board(_Component):
    sort: Sort | None  # of the one piece that a square can hold
    topology: Topology
    arrows: Mapping[int, int]  # from tail to head
    links: Mapping[str, tuple[Squares, ...]]  # the paths of each `links` declaration
    row_length: int  # how a track is drawn; it never changes the game
    base: Board | None = None  # the board whose corners or edges this is

    @property
    def ground(self) -> Board:
        """The board on which this one lies, which for most is the board itself."""
        return self.base or self

    @property
    def holds(self) -> Type:
        return Piece(self.sort) if self.sort else NOTHING

    @property
    def type(self) -> Type:
        return List(Square(self), self)

    @property
    def track(self) -> Track | None:
        shape = self.topology.shape
        return shape if isinstance(shape, Track) else None


Scalar = Die | Variable | Token
Heap = Pile | Stack
Container = Heap | Board  # where pieces can be
Component = Scalar | Container


def on_track(type: Type) -> bool:
    """Returns whether a type is that of a track's squares, which stand for their numbers."""
    return isinstance(type, Square) and type.board.track is not None
