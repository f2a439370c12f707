"""Typed statements, and the routines that they make up.

A statement is `narrated` if a `say` comes straight after it, so that the table need not announce it.
"""

from __future__ import annotations

from attrs import frozen

from ..keywords import ClaimKind
from ..source import Located, Span
from .components import Scalar
from .expressions import Expr, Ref, Rule, Var


@frozen(eq=False)
class Target:
    """What a statement writes to: `my gold`, or for `players' gold`, `ref` with `var` as each of `owners`."""

    ref: Ref
    var: Var | None = None
    owners: Expr | None = None

    @property
    def component(self) -> Scalar:
        assert isinstance(self.ref.component, Scalar)
        return self.ref.component


@frozen(eq=False)
class Destination:
    """Where pieces go: a pile, a stack or a square."""

    place: Expr
    under: bool = False


@frozen(eq=False)
class _Stmt(Located):
    """The base class of statements."""


@frozen(eq=False)
class Let(_Stmt):
    var: Var
    value: Expr


@frozen(eq=False)
class SetLocal(_Stmt):
    var: Var
    value: Expr


@frozen(eq=False)
class Alter(_Stmt):
    """Changes one trait of a piece, or of each of a list, where it lies. A name for the piece follows the change."""

    pieces: Expr
    index: int
    value: Expr


@frozen(eq=False)
class Set(_Stmt):
    target: Target
    value: Expr


@frozen(eq=False)
class Roll(_Stmt):
    dice: tuple[Target, ...]
    narrated: bool


@frozen(eq=False)
class Pick(_Stmt):
    var: Var
    source: Expr
    question: str  # if there is one, the people at the table answer it


@frozen(eq=False)
class Deal(_Stmt):
    source: Expr
    target: Target


@frozen(eq=False)
class MoveToken(_Stmt):
    token: Target
    square: Expr
    narrated: bool


@frozen(eq=False)
class Move(_Stmt):
    """Moves pieces. `source` says where they are, when the formula only names them."""

    pieces: Expr
    source: Expr | None
    destination: Destination


@frozen(eq=False)
class Add(_Stmt):
    pieces: Expr
    destination: Destination


@frozen(eq=False)
class Remove(_Stmt):
    pieces: Expr
    source: Expr | None


@frozen(eq=False)
class Draw(_Stmt):
    """Draws pieces from a heap. Only a single draw, with no `count`, gives its piece a name."""

    count: Expr | None
    source: Expr
    destination: Destination
    var: Var | None
    narrated: bool


@frozen(eq=False)
class Shuffle(_Stmt):
    pieces: Expr | None  # they are put into the stack first
    stack: Expr


@frozen(eq=False)
class Show(_Stmt):
    subject: Expr
    audience: Expr | None  # a list of players; with none, everyone
    narrated: bool


@frozen(eq=False)
class Say(_Stmt):
    text: Expr
    audience: Expr | None


@frozen(eq=False)
class Branch:
    span: Span
    condition: Expr
    body: Block


@frozen(eq=False)
class If(_Stmt):
    branches: tuple[Branch, ...]
    otherwise: Block


@frozen(eq=False)
class For(_Stmt):
    var: Var
    source: Expr
    body: Block


@frozen(eq=False)
class As(_Stmt):
    """Runs the body with `me` as one player, or as each of a list in turn."""

    players: Expr
    body: Block


@frozen(eq=False)
class AtOnce(_Stmt):
    """A sealed block: the players make their choices unseen by each other."""

    players: Expr
    body: Block


@frozen(eq=False)
class Repeat(_Stmt):
    times: Expr | None
    until: Expr | None
    body: Block


@frozen(eq=False)
class Do(_Stmt):
    routine: Routine
    args: tuple[Expr, ...]


@frozen(eq=False)
class DoBase(_Stmt):
    """`do base`, in a variant's layer."""

    layer: Layer
    args: tuple[Expr, ...]


@frozen(eq=False)
class Offer(_Stmt):
    optional: bool
    actions: tuple[Action, ...]
    prompt: Expr | None


@frozen(eq=False)
class Attempt(_Stmt):
    """An offer with fallbacks.

    Each block after the first is an `otherwise`, and runs if none before it offered an option.
    """

    blocks: tuple[Block, ...]


@frozen(eq=False)
class TakeTurns(_Stmt):
    start: Expr | None
    until: Expr | None


@frozen(eq=False)
class End(_Stmt):
    """Skips the rest of the routine with this name. `end game` names the play."""

    name: str
    cancels: bool = False  # it also skips the routine's `after` layers and its claims


class EndRepeat(_Stmt):
    """Leaves the innermost `repeat` of its own routine."""


class PlayGame(_Stmt):
    """Plays one whole game of a series, from a fresh start."""


Effect = (
    Let | SetLocal | Set | Alter | Roll | Pick | Deal | MoveToken | Move | Add | Remove | Draw | Shuffle | Show | Say
)
Control = If | For | As | AtOnce | Repeat | Do | DoBase | Offer | Attempt | TakeTurns | PlayGame | End | EndRepeat
Stmt = Effect | Control
Block = tuple[Stmt, ...]


@frozen(eq=False)
class Layer:
    """The steps that one file gives a routine, under that file's own names for the parameters."""

    params: tuple[Var, ...]
    body: Block


@frozen(eq=False)
class Claim:
    kind: ClaimKind
    name: str
    span: Span
    condition: Rule
    text: Expr | None


@frozen(eq=False)
class Routine:
    """A phase, a step, or what an action does, typed for one set of argument types."""

    name: str
    span: Span
    before: tuple[Layer, ...]
    main: Layer
    after: tuple[Layer, ...]
    claims: tuple[Claim, ...]  # the wins, endings and properties whose moment this is

    @property
    def layers(self) -> tuple[Layer, ...]:
        return *self.before, self.main, *self.after

    def __repr__(self) -> str:
        return f"<Routine {self.name} at {self.span}>"


@frozen(eq=False)
class Need:
    condition: Expr
    reason: Expr
    after: int  # it can be checked once this many parameters are known
    has_reason: bool = False  # the rule file gives the reason, after `else`


@frozen(eq=False)
class Action:
    """An action as it is offered: `given` are its first arguments, and the player picks the rest from `domains`."""

    name: str
    span: Span
    params: tuple[Var, ...]
    given: tuple[Expr, ...]
    domains: tuple[Expr, ...]
    needs: tuple[Need, ...]
    label: Expr
    routine: Routine
    is_partial: bool = False  # it only settles one part of an action that is chosen part by part
    is_writing: bool = False  # it is a `write on` line: a person may type over the text of the piece that it is given
    has_default_label: bool = False  # the rule file gives it no `label` line
    next_part: Action | None = None  # if it is chosen part by part, what its routine offers

    @property
    def links(self) -> tuple[Action, ...]:
        """The chain of actions by which the whole action is chosen, starting with this one."""
        return (self, *self.next_part.links) if self.next_part else (self,)

    @property
    def chosen(self) -> tuple[Var, ...]:
        return self.params[len(self.given) :]

    def __repr__(self) -> str:
        return f"<Action {self.name} at {self.span}>"
