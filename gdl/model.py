"""The checked model: a game with its variants applied, its settings fixed, and every formula typed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import Factory, define, field, frozen

from .diagnostics import Diagnostic
from .loading.variants import Rulebook
from .source import Span
from .things import PLAYER, Sort, Store, Type


@define(eq=False)
class Var:
    """A name given by `let`, a loop, a parameter or the like."""

    name: str
    type: Type
    mutable: bool = False  # `set` changes it
    roams: bool = False  # it is a piece that moves inside a branch or loop, so its place is not known ahead


ME = Var("me", PLAYER)


@frozen(eq=False)
class Expr:
    span: Span
    type: Type


@frozen(eq=False)
class Const(Expr):
    value: Any  # an integer, or a tuple for a list


@frozen(eq=False)
class Local(Expr):
    var: Var


@frozen(eq=False)
class Place(Expr):
    """A store; `owner` is the player or square whose copy is meant."""

    store: Store
    owner: Expr | None = None


@frozen(eq=False)
class Op(Expr):
    """A built-in operation; `detail` is whatever about it is fixed, such as a table of squares."""

    name: str
    args: tuple[Expr, ...] = ()
    detail: Any = None


@frozen(eq=False)
class Over(Expr):
    """`body` for each item: `filter`, `map`, `flatten`, `some`, `lowest` or `highest`."""

    name: str
    var: Var
    source: Expr
    body: Expr


@frozen(eq=False)
class Rule:
    """A formula with parameters, typed for one set of argument types."""

    params: tuple[Var, ...]
    body: Expr


@frozen(eq=False)
class Apply(Expr):
    rule: Rule
    args: tuple[Expr, ...]


@frozen(eq=False)
class Text(Expr):
    parts: tuple[str | Expr, ...]


@frozen(eq=False)
class Stmt:
    span: Span


Block = tuple[Stmt, ...]


@frozen(eq=False)
class Effect(Stmt):
    """A one-line statement; `var` is the name that it gives, if any."""

    verb: str
    args: tuple[Expr | None, ...]
    var: Var | None = None
    under: bool = False
    told: bool = False  # a `say` follows, so the table need not announce it


@frozen(eq=False)
class If(Stmt):
    condition: Expr
    then: Block
    otherwise: Block


@frozen(eq=False)
class For(Stmt):
    """`for`, or `as` when the variable is `me`."""

    var: Var
    source: Expr
    body: Block
    sealed: bool = False


@frozen(eq=False)
class Repeat(Stmt):
    times: Expr | None
    until: Expr | None
    body: Block


@frozen(eq=False)
class Routine:
    """A step, an action's effects, or one layer of either. A named one runs its layers and additions."""

    name: str
    span: Span
    params: tuple[Var, ...]
    body: Block
    named: bool = False
    before: tuple[Routine, ...] = ()
    after: tuple[Routine, ...] = ()
    claims: tuple[Claim, ...] = ()  # the wins, endings and properties whose moment this is


@frozen(eq=False)
class Do(Stmt):
    routine: Routine
    args: tuple[Expr, ...]


@frozen(eq=False)
class Need:
    condition: Expr
    reason: Expr
    after: int  # it can be checked once this many parameters are known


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


@frozen(eq=False)
class Offer(Stmt):
    optional: bool
    actions: tuple[Action, ...]
    prompt: Expr | None


@frozen(eq=False)
class Attempt(Stmt):
    first: Block
    otherwise: Block


@frozen(eq=False)
class Leave(Stmt):
    """`end NAME`: the rest of that step is skipped."""

    name: str


@frozen(eq=False)
class First(Stmt):
    """Settles who starts: `=`, `random`, `asking`, `lowest` or `highest`."""

    method: str
    formula: Expr | None = None
    body: Block = ()


@frozen(eq=False)
class Claim:
    keyword: str  # win, shared win, end, always or sometimes
    name: str
    span: Span
    condition: Rule
    text: Expr | None = None


@frozen(eq=False)
class Cue:
    """A line of an example's script: `chance`, `choose`, `refuse` or `expect`."""

    verb: str
    span: Span
    args: tuple[Expr, ...]
    action: str = ""
    reason: str | None = None


@frozen(eq=False)
class Example:
    name: str
    span: Span
    players: int | None
    settings: Mapping[str, str]
    position: Block = ()
    script: tuple[Cue, ...] = ()
    checked: bool = True  # false if it asks for other settings or players than this model has


@frozen
class Setting:
    name: str
    choices: tuple[str, ...] | range
    several: bool
    default: str
    value: str


@define(eq=False, repr=False)
class Model:
    book: Rulebook
    players: int = 0
    player_counts: tuple[int, ...] = ()
    going: str = "left"
    words: list[str] = Factory(list)
    settings: dict[str, Setting] = Factory(dict)
    sorts: list[Sort] = Factory(list)
    stores: list[Store] = Factory(list)
    setup: Routine | None = None
    first: First | None = None
    play: Routine = field(init=False)
    turn: Routine | None = None
    next_player: Expr | None = None
    claims: list[Claim] = Factory(list)  # those with no moment of their own
    score: Expr | None = None
    figures: dict[str, Expr] = Factory(dict)
    examples: dict[str, Example] = Factory(dict)
    broken_tests: dict[str, tuple[Diagnostic, ...]] = Factory(dict)  # inherited ones that no longer fit the rules
    turn_limit: int = 0
    warnings: list[Diagnostic] = Factory(list)

    @property
    def title(self) -> str:
        return " + ".join([self.book.title, *(variant.text for variant in self.book.variants)])


def parts(formula: Expr) -> tuple[Expr, ...]:
    """The formulas written directly inside this one; not the body of a rule that it calls."""
    match formula:
        case Op() | Apply():
            return formula.args
        case Over():
            return formula.source, formula.body
        case Place(owner=Expr() as owner):
            return (owner,)
        case Text():
            return tuple(part for part in formula.parts if isinstance(part, Expr))
    return ()


def within(formula: Expr) -> Iterator[Expr]:
    """The formula and all that it is made of, through the rules that it calls, each once."""
    pending, seen = [formula], {formula}
    while pending:
        yield (current := pending.pop())
        for part in (*parts(current), *([current.rule.body] if isinstance(current, Apply) else [])):
            if part not in seen:
                seen.add(part)
                pending.append(part)


def uses(formula: Expr, var: Var) -> bool:
    return any(isinstance(part, Local) and part.var is var for part in within(formula))
