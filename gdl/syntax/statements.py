"""The syntax of statements. Fields are in the order in which the line has them."""

from __future__ import annotations

from attrs import frozen

from .formulas import Expr, Name, Text
from .nodes import Node


@frozen(eq=False)
class Let(Node):
    name: Name
    value: Expr


@frozen(eq=False)
class Set(Node):
    target: Expr
    value: Expr


@frozen(eq=False)
class Roll(Node):
    dice: tuple[Expr, ...]


@frozen(eq=False)
class Pick(Node):
    names: tuple[Name, ...]
    source: Expr
    question: Text | None


@frozen(eq=False)
class Deal(Node):
    source: Expr
    targets: Expr


@frozen(eq=False)
class Shuffle(Node):
    subject: Expr
    on_top: bool | None
    into: Expr | None


@frozen(eq=False)
class Pass(Node):
    pieces: Expr
    destination: Expr


@frozen(eq=False)
class Draw(Node):
    count: Expr | None
    source: Expr
    under: bool
    destination: Expr
    name: Expr | None


@frozen(eq=False)
class Move(Node):
    subject: Expr
    source: Expr | None
    under: bool
    destination: Expr


@frozen(eq=False)
class Add(Node):
    pieces: Expr
    under: bool
    destination: Expr


@frozen(eq=False)
class Remove(Node):
    pieces: Expr
    source: Expr | None


@frozen(eq=False)
class Show(Node):
    subject: Expr
    audience: Expr | None


@frozen(eq=False)
class Say(Node):
    text: Expr
    audience: Expr | None


@frozen(eq=False)
class Do(Node):
    call: Expr
    later: bool | None = None


@frozen(eq=False)
class Offer(Node):
    """A `may` line if `optional` is true, and otherwise a `must` line."""

    optional: bool
    actions: tuple[Expr, ...]
    prompt: Expr | None


@frozen(eq=False)
class Fallback(Node):
    """An `otherwise` line."""

    body: Block


@frozen(eq=False)
class Attempt(Node):
    """A `may`, `must` or `do`, and each `otherwise` that follows it."""

    first: Offer | Do
    fallbacks: tuple[Fallback, ...]


@frozen(eq=False)
class Branch(Node):
    """An `if` or `else if` line."""

    condition: Expr
    body: Block


@frozen(eq=False)
class If(Node):
    branches: tuple[Branch, ...]
    otherwise: Block = ()


@frozen(eq=False)
class For(Node):
    name: Name
    source: Expr
    condition: Expr | None
    body: Block


@frozen(eq=False)
class As(Node):
    players: Expr
    at_once: bool
    body: Block


@frozen(eq=False)
class Repeat(Node):
    times: Expr | None
    until: Expr | None
    body: Block


@frozen(eq=False)
class TakeTurns(Node):
    start: Expr | None = None
    until: Expr | None = None


@frozen(eq=False)
class Write(Node):
    piece: Expr


class PlayGame(Node):
    pass


@frozen(eq=False)
class End(Node):
    """An `end` line, or a `cancel` line."""

    name: Name
    text: Text | None
    cancels: bool = False


@frozen(eq=False)
class Label(Node):
    text: Expr


@frozen(eq=False)
class Needs(Node):
    condition: Expr
    reason: Text | None


@frozen(eq=False)
class Chance(Node):
    outcomes: Expr


@frozen(eq=False)
class Choose(Node):
    calls: tuple[Expr, ...]


@frozen(eq=False)
class Refuse(Node):
    call: Expr
    reason: Text | None


@frozen(eq=False)
class Expect(Node):
    condition: Expr


@frozen(eq=False)
class BadLine(Node):
    """A line that does not parse, with the names on it, any of which it may have been meant to give."""

    names: tuple[Name, ...]
    body: Block = ()


Effect = Let | Set | Roll | Pick | Deal | Shuffle | Pass | Draw | Move | Add | Remove | Show | Say
Control = Do | Offer | Write | Attempt | If | For | As | Repeat | TakeTurns | PlayGame | End
ActionTerm = Label | Needs  # these belong directly under an action
Cue = Chance | Choose | Refuse | Expect  # these belong directly under an example
Stmt = Effect | Control | ActionTerm | Cue | BadLine
Block = tuple[Stmt, ...]
