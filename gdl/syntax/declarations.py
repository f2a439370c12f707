"""The syntax of what starts at the left margin: headings, declarations, and a variant's edits."""

from __future__ import annotations

import enum
from typing import ClassVar

from attrs import field, frozen

from ..keywords import ClaimKind, Extreme, Visibility
from .formulas import Expr, Name, Number, Selection, Text
from .nodes import Node
from .statements import Block

# Headings


@frozen(eq=False)
class Title(Node):
    """A `game` line or a `variant` line. A variant with no base is for any game."""

    text: str
    is_variant: bool = False
    base: Name | None = None


@frozen(eq=False)
class Use(Node):
    part: Name


@frozen(eq=False)
class About(Node):
    text: str


@frozen(eq=False)
class Description(Node):
    """`about NAME "text"`: the author's words for something, which the rulebook gives in place of its own."""

    target: Name
    text: Text


@frozen(eq=False)
class Format(Node):
    version: int
    added: tuple[Name, ...]  # only stored files have these; see `loading/shared_names.py`


@frozen(eq=False)
class Each(Node):
    """`each player:`, or `each square in board:`. The declarations under it refer to it."""

    square: Name | None = None
    board: Name | None = None


@frozen(eq=False)
class Intended(Node):
    """What `gdl test` is not to doubt: declarations by their names, and needs by their reasons."""

    doubts: tuple[Name | Text, ...]
    reason: Text


Heading = Title | Use | About | Description | Format | Each | Intended

# Declarations


@frozen(eq=False)
class Param(Node):
    name: Name
    domain: Expr | None
    column: Text | Number | None = None  # for a part of a piece: where a card file has it, by heading or position
    blank: Expr | None = None  # for a part of a piece: what an empty cell means
    start: Expr | None = None  # for a part of a piece that changes in play: what it is at first


@frozen(eq=False)
class Layer(Node):
    """A declaration or an edit. A variant's edits are layers around a declaration, so the two have these in common."""

    params: tuple[Param, ...] = field(default=(), kw_only=True)
    formula: Expr | None = field(default=None, kw_only=True)  # what `change NAME = ...` stands in for
    body: Block = field(default=(), kw_only=True)  # what `change NAME: ...` stands in for
    comment: str = field(default="", kw_only=True)  # the comment directly above


@frozen(eq=False)
class _Declaration(Layer):
    KEYWORD: ClassVar[str]

    name: Name
    each: Each | None = field(default=None, kw_only=True)
    section: str = field(default="", kw_only=True)  # a comment above that stands alone, like a title

    @property
    def keyword(self) -> str:
        """The keyword that starts the declaration, for messages."""
        return self.KEYWORD

    @property
    def key(self) -> str:
        """The declaration's name in the one namespace. What squares have goes under their board's name."""
        if self.each and self.each.board:
            return f"{self.each.board.text}'s {self.name.text}"
        return self.name.text


@frozen(eq=False)
class Players(_Declaration):
    KEYWORD = "players"
    going: Name | None


@frozen(eq=False)
class Piece(_Declaration):
    KEYWORD = "piece"
    family: Name | None  # the sort whose piles and boards it shares
    rows: Expr | None
    copies: Text | Number | None  # the column that says how many there are of each
    called: Expr | None
    shape: Name | None


@frozen(eq=False)
class Setting(_Declaration):
    KEYWORD = "setting"
    domain: Expr


@frozen(eq=False)
class _Component(_Declaration):
    visibility: Visibility | None  # None if it is not stated
    keys: Expr | None = field(default=None, kw_only=True)  # there is one for each of these
    during: tuple[Name, ...] = field(default=(), kw_only=True)


class Die(_Component):
    KEYWORD = "die"


@frozen(eq=False)
class Value(_Component):
    KEYWORD = "value"
    domain: Expr | None
    file: Text | None  # the sheet that has its starting value on each square


@frozen(eq=False)
class Token(_Component):
    KEYWORD = "token"
    board: Name


class HeapForm(enum.Enum):
    PILE = "pile"
    STACK = "stack"
    DECK = "deck"


@frozen(eq=False)
class Heap(_Component):
    form: HeapForm
    piece: Name
    refill: Expr | None

    @property
    def keyword(self) -> str:
        return self.form.value


@frozen(eq=False)
class Grid(Node):
    is_hex: bool
    columns: Expr
    rows: Expr


@frozen(eq=False)
class Track(Node):
    first: Expr
    last: Expr
    row_length: Expr | None


@frozen(eq=False)
class Hexagon(Node):
    side: Expr  # how many cells lie along each side


@frozen(eq=False)
class Rims(Node):
    """`corners of board`, or `edges of board`."""

    is_corners: bool
    board: Name


@frozen(eq=False)
class Place(Node):
    """A square of a map. With no `cell`, its name is that of its cell."""

    name: Text
    cell: Text | None


@frozen(eq=False)
class Map(Node):
    places: tuple[Place, ...]


@frozen(eq=False)
class Board(_Component):
    KEYWORD = "board"
    piece: Name | None
    shape: Grid | Hexagon | Track | Map | Rims
    holes: Selection | None


@frozen(eq=False)
class Arrows(_Declaration):
    KEYWORD = "arrows"
    board: Name
    file: Text | None = None  # the sheet that lists the arrows, if no formula does


@frozen(eq=False)
class Links(_Declaration):
    KEYWORD = "links"
    board: Name


class Look(_Declaration):
    """How the thing with this name is drawn."""

    KEYWORD = "look"

    @property
    def key(self) -> str:
        return f"look of {self.name.text}"


@frozen(eq=False)
class FirstPlayer(_Declaration):
    """`= formula`; `with extreme formula:`; `asking question`; or with none of those, `at random`."""

    KEYWORD = "first player"
    extreme: Extreme | None = None
    question: Text | None = None


@frozen(eq=False)
class Claim(_Declaration):
    """A win, an ending or a property: a condition, and the moment at which it is looked at."""

    kind: ClaimKind
    moment: Name | None
    text: Text | None = None

    @property
    def keyword(self) -> str:
        return self.kind.value


@frozen(eq=False)
class Binding(Node):
    name: Name
    value: Expr


@frozen(eq=False)
class Example(_Declaration):
    KEYWORD = "example"
    text: Text | None
    bindings: tuple[Binding, ...]
    from_the_start: bool


class Kind(_Declaration):
    KEYWORD = "kind"


class Rule(_Declaration):
    KEYWORD = "rule"


class Score(_Declaration):
    KEYWORD = "score"


class BotScore(_Declaration):
    KEYWORD = "bot score"


class Team(_Declaration):
    KEYWORD = "team"


@frozen(eq=False)
class Figure(_Declaration):
    KEYWORD = "figure"

    condition: Expr | None = None  # games in which it is false are left out


class NextPlayer(_Declaration):
    KEYWORD = "next player"


class Limit(_Declaration):
    KEYWORD = "limit"


class Phase(_Declaration):
    """`setup`, `play`, `turn` or `series`."""

    KEYWORD = "phase"


class Step(_Declaration):
    KEYWORD = "step"


@frozen(eq=False)
class Trigger(Node):
    """`after buy(card) from my table`: the step or action that sets off an effect, and where its piece must lie."""

    is_after: bool
    moment: Name
    place: Expr


@frozen(eq=False)
class PieceEffect(Step):
    """An `effect`, which is a step that belongs to some pieces.

    Its first parameter is the piece, and is nameless if the line gives it no name. The trigger's parts follow.
    """

    KEYWORD = "effect"
    trigger: Trigger | None


@frozen(eq=False)
class Action(_Declaration):
    KEYWORD = "action"
    part_by_part: bool


Component = Die | Value | Token | Heap | Board
Routine = Phase | Step | Action
Decl = (
    Players
    | Kind
    | Piece
    | Setting
    | Component
    | Arrows
    | Links
    | Look
    | Rule
    | Score
    | BotScore
    | Team
    | Figure
    | FirstPlayer
    | NextPlayer
    | Limit
    | Routine
    | Claim
    | Example
)


def is_test(declaration: Decl) -> bool:
    """Returns whether a declaration is a property or an example, and so no part of the game."""
    return isinstance(declaration, Example) or (isinstance(declaration, Claim) and declaration.kind.is_property)


def acts_by_itself(declaration: Decl) -> bool:
    """Returns whether a declaration has its effect even if nothing names it, as a win does."""
    return isinstance(declaration, Claim | Example | Figure | Arrows | Links)


def bears_on_play(declaration: Decl) -> bool:
    return not (is_test(declaration) or isinstance(declaration, Look | Figure | BotScore | Limit))


# Edits


@frozen(eq=False)
class _Edit(Layer):
    KEYWORD: ClassVar[str]

    target: Name


@frozen(eq=False)
class Replace(_Edit):
    KEYWORD = "replace"
    declaration: Decl


class Change(_Edit):
    """`change NAME = formula`, or `change NAME: body`."""

    KEYWORD = "change"


class ChangeSource(_Edit):
    """`change NAME from formula`."""

    KEYWORD = "change"


class Before(_Edit):
    KEYWORD = "before"


class After(_Edit):
    KEYWORD = "after"


class Removal(_Edit):
    KEYWORD = "remove"


class EntryRemoval(_Edit):
    """`remove formula from NAME`."""

    KEYWORD = "remove"


Edit = Replace | Change | ChangeSource | Before | After | Removal | EntryRemoval
