"""What lowering tells the runtime about the program that it wrote: what each pause is, and what each event means."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import TYPE_CHECKING, assert_never

from attrs import field, frozen

from gdl import model as m
from gdl.model.types import Piece, Type, Word
from gdl.source import Span

from ..core.program import Var
from .ranges import Num

if TYPE_CHECKING:
    from .values import Atom

FACE_DOWN_PICK = "face-down pick"  # the chance that settles which of several options that look the same was chosen
GO_ON = "go on"  # the action of a choice that is only there so that a secret choice takes as long as another
ITEM = Num(Var(-20), 0, 1 << 30)  # stands for the index of an item in an `Encoded` list


@frozen
class Chance:
    """A chance node. With a `question`, people at the table answer it instead."""

    type: Type
    span: Span
    name: str
    question: str = ""
    faces: int = 0  # of a roll or a pick, the most that it can have


@frozen(eq=False)
class Encoded:
    """One chosen part of an action at one choice, as expressions over the answer and the state."""

    name: str
    type: Type  # for a list, that of its items
    value: Atom  # for a list, the item at ITEM
    length: Num | None = None  # of a list
    known: Num | None = None  # whether the chooser knows the piece, unless that is sure


@frozen
class Decision:
    """A `may` or `must`, at one place in the program."""

    span: Span
    actions: tuple[m.Action, ...]
    secret: bool  # the answer is not for other eyes
    reads_secrets: bool  # nor is what is on offer
    in_secret_branch: bool  # whether play came here depends on a secret
    sealed: bool  # it is inside an `at once` block
    widths: tuple[int, ...]  # how many fields each action's options have
    parts: tuple[tuple[Encoded, ...], ...] = field(eq=False)  # where each action's chosen parts are in those fields

    def unpadded(self, row: Sequence[int]) -> tuple[int, ...]:
        """An option's encoding, from its row in a table of them."""
        action = row[0]
        return tuple(row[: self.widths[action] if action >= 0 else 1])


class GroupKind(enum.Enum):
    """What the events between an `Open` and its `Close` make up."""

    SAY = enum.auto()  # a line of the story, for the seats in the value
    HOLE = enum.auto()  # a pair of braces, readable by the seats in the value
    LIST = enum.auto()
    LABEL = enum.auto()  # an option's label, or a refusal's reason
    PART = enum.auto()  # one parameter of an option, or one player's score
    DETAIL = enum.auto()  # a value in the report of a broken property
    GLIMPSE = enum.auto()  # a component's number and copy, and what it held as the seats in the value saw it
    SECRET_CHOICE = enum.auto()  # within a line, the words which say that the seat in the value chose in secret
    REFUSAL = enum.auto()  # a move that is not on offer, of the action whose index is the value


class LandmarkKind(enum.StrEnum):
    ACTION = "action"
    BRANCH = "branch"
    NEED = "need"  # it refused a move
    WIN = "win"
    SOMETIMES = "sometimes"
    SPOKEN = "spoken"  # a secret was in braces in a text for everyone
    UNDERSTOOD = "understood"  # and they all knew it


@frozen
class Open:
    pass


@frozen
class Close:
    kind: GroupKind


@frozen
class Literal:
    text: str


@frozen
class Typed:
    """The event's value is of this type."""

    type: Type


@frozen
class TraitText:
    """The event's value is a piece, and stands for the text of this trait."""

    sort: m.Sort
    index: int


@frozen
class Reveal:
    """Something hidden had a say in play here, so `undo` cannot go back past it."""


@frozen
class PositionSet:
    """An example's position is ready, and its script begins."""


@frozen
class Landmark:
    """Something that can happen in play, for reports of what did."""

    kind: LandmarkKind
    name: str
    span: Span


def need_landmark(need: m.Need) -> Landmark:
    return Landmark(LandmarkKind.NEED, need.reason.span.text, need.condition.span)


Meaning = Open | Close | Literal | Typed | TraitText | Reveal | PositionSet | Landmark  # of an `Emit`


def longest_text(meaning: Meaning, model: m.Model) -> int:
    """About the most characters that one event can stand for, where the rule file has a say in that."""
    match meaning:
        case Literal():
            return len(meaning.text)
        case Typed(type=Word(codes=codes)):
            return max(len(model.words[code]) for code in codes)
        case Typed(type=Piece(sort)) | TraitText(sort):
            members = sort.catalog.members if isinstance(sort.catalog, m.Family) else (sort,)
            called = (part for each in members if each.called for part in m.within(each.called.body))
            rows = (row for each in members if isinstance(each.catalog, m.Rows) for row in each.catalog.rows)
            longest_row = max((sum(len(str(value)) for value in row) for row in rows), default=0)
            return longest_row + sum(len(each.span.text) for each in called if isinstance(each, m.Text))
    return 0


def described(meaning: Meaning) -> str:
    """For a listing of the core."""
    match meaning:
        case Literal():
            return repr(meaning.text)
        case Close():
            return f"close {meaning.kind.name.lower()}"
        case Landmark():
            return f"{meaning.kind} {meaning.name!r}"
        case Open():
            return "open"
        case Typed() | TraitText():
            return "value"
        case Reveal():
            return "reveal"
        case PositionSet():
            return "position"
        case _:
            assert_never(meaning)
