"""Describes a lowered program to the runtime: what each pause is about, and what each event means."""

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
GO_ON = "go on"  # the action of a filler choice, which makes one secret action take as many moves as another
ITEM = Num(Var(-20), 0, 1 << 30)  # stands for the index of an item in an `Encoded` list


@frozen
class Chance:
    """What a chance node is about. If it has a `question`, the people at the table answer that in place of chance."""

    type: Type
    span: Span
    name: str
    question: str = ""
    faces: int = 0  # for a roll or a pick, the most outcomes that it can have


@frozen(eq=False)
class Encoded:
    """One chosen part of an action at one choice, as expressions over the answer and the state."""

    name: str
    type: Type  # for a list, the type of its items
    value: Atom  # for a list, the item at ITEM
    length: Num | None = None  # the length, if the part is a list
    known: Num | None = None  # whether the chooser knows the piece; None if the chooser always does


@frozen
class Decision:
    """What a `may` or `must` is about, at one place in the program."""

    span: Span
    actions: tuple[m.Action, ...]
    secret: bool  # other seats may not see the answer
    reads_secrets: bool  # other seats may not see what is on offer
    in_secret_branch: bool  # whether play came here depends on a secret
    sealed: bool  # it is inside an `at once` block
    widths: tuple[int, ...]  # how many fields each action's options have
    parts: tuple[tuple[Encoded, ...], ...] = field(eq=False)  # where each action's chosen parts are in those fields

    def unpadded(self, row: Sequence[int]) -> tuple[int, ...]:
        """Return an option's encoding from its padded row in a table of options."""
        action = row[0]
        return tuple(row[: self.widths[action] if action >= 0 else 1])


class GroupKind(enum.Enum):
    """What the events between an `Open` and its `Close` make up."""

    SAY = enum.auto()  # a line of the story; the group's value is the seats that hear it
    HOLE = enum.auto()  # a pair of braces in a text; the group's value is the seats that can read it
    LIST = enum.auto()
    LABEL = enum.auto()  # an option's label, or a refusal's reason
    PART = enum.auto()  # one parameter of an option, or one value in an example's script
    HEAP = enum.auto()  # has no words; the group's value is the pile or stack in which the part before it lies
    DETAIL = enum.auto()  # a value in the report of a broken property
    GLIMPSE = enum.auto()  # a component's number, copy and contents; the group's value is the seats that saw it
    SECRET_CHOICE = enum.auto()  # the words that say a seat chose in secret; the group's value is that seat
    REFUSAL = enum.auto()  # a move that is not on offer; the group's value is the index of its action
    CANDIDATE = enum.auto()  # one move in a rehearsal; the group's value is the index of its action


class Scope(enum.Enum):
    """Which candidates a rehearsal covers, and how far."""

    OPTIONS = enum.auto()
    PARTS_ONLY = enum.auto()  # the options, without running them
    REFUSED = enum.auto()  # the candidates that fail a need


class Deed(enum.IntEnum):
    """What a note in a rehearsal is about."""

    CHOOSE = 0  # a square or a piece is one of the action's parts
    CHOOSE_PLAYER = 1
    MOVE = 2  # a piece or token goes from one place to another; either may be missing
    ROLL = 3
    SET = 4


class LandmarkKind(enum.StrEnum):
    ACTION = "action"
    BRANCH = "branch"
    NEED = "need"  # a need refused a move
    WIN = "win"
    SOMETIMES = "sometimes"
    SPOKEN = "spoken"  # a secret was in braces in a text for everyone
    UNDERSTOOD = "understood"  # everyone knew the secret that was spoken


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
    """Means that the event's value is a value of this type."""

    type: Type


@frozen
class TraitText:
    """Means that the event's value is a piece, and that the text of this trait of the piece is to be shown."""

    sort: m.Sort
    index: int


@frozen
class Noted:
    """Means that the event's value is one field of a note in a rehearsal."""


@frozen
class Reveal:
    """Means that something hidden affected play here, so `undo` cannot go back past this point."""


@frozen
class Provisional:
    """Follows the announcement of an action that somebody may react to.

    It comes again, as withdrawn, when the action goes on to speak for itself. If both are in one move then nobody was
    asked in between, and the announcement is left out of the story.
    """

    action: str
    is_withdrawn: bool


@frozen
class PositionSet:
    """Means that an example's position is ready, and its script begins."""


@frozen
class Landmark:
    """Marks something that can happen in play, so that a report can say whether it did."""

    kind: LandmarkKind
    name: str
    span: Span


def need_landmark(need: m.Need) -> Landmark:
    return Landmark(LandmarkKind.NEED, need.reason.span.text, need.condition.span)


Meaning = Open | Close | Literal | Typed | TraitText | Noted | Reveal | Provisional | PositionSet | Landmark


def longest_text(meaning: Meaning, model: m.Model) -> int:
    """Return about the most characters that one event can stand for, or 0 if the rule file has no say in that."""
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
    """Return a few words for a meaning, to show in a listing of the core."""
    match meaning:
        case Literal():
            return repr(meaning.text)
        case Close():
            return f"close {meaning.kind.name.lower()}"
        case Landmark():
            return f"{meaning.kind} {meaning.name!r}"
        case Open():
            return "open"
        case Typed() | TraitText() | Noted():
            return "value"
        case Reveal():
            return "reveal"
        case Provisional():
            return f"{'withdraw' if meaning.is_withdrawn else 'provisional'} {meaning.action}"
        case PositionSet():
            return "position"
        case _:
            assert_never(meaning)
