"""The core: integer slots, loops, branches, chance, choice and events. Both engines run this and nothing else.

Expressions are pure and cannot fail: lowering has put a `Fail` before any index that could be out of bounds, any
division by zero and any overflow. Slots hold 32 bits, and expressions 64.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence

from attrs import Factory, define, field, frozen

from gdl.source import Span

DECLINE = -1  # the first field of an answer, in place of an action's index
NO_OPTION = -2


@define(eq=False)
class Var:
    """A local. It is part of the state only at the pauses after which it is read."""

    id: int
    mutable: bool = False


class Lifetime(enum.Enum):
    GAME = enum.auto()  # always part of the state
    LOCAL = enum.auto()  # part of the state only at the pauses after which it is read
    TABLE = enum.auto()  # constants, which are never part of the state


@define(eq=False, repr=False)
class Region:
    """A run of slots."""

    name: str
    size: int
    lifetime: Lifetime
    initial: Sequence[int] | int = 0
    base: int | None = None  # its place in the state, if it has one
    kinds: int = 0  # if not 0, each slot is NONE or below this, and no `Fill` writes to it

    @property
    def slots(self) -> slice:
        """Its part of a state, which is empty if it has no place there."""
        return slice(0) if self.base is None else slice(self.base, self.base + self.size)

    @property
    def contents(self) -> Sequence[int]:
        return [self.initial] * self.size if isinstance(self.initial, int) else self.initial


@frozen
class Load:
    region: Region
    index: Expr


@frozen
class Binary:
    """`+ - * & | << >> == != < <= min max`; `/` and `%` of non-negatives; `floor/` and `floor%` of any.

    Those divide numbers of 32 bits. `wide%` is the remainder of a non-negative of up to 64, by a positive constant.
    """

    operator: str
    left: Expr
    right: Expr


@frozen
class Select:
    """Evaluates only the side that it picks."""

    condition: Expr
    then: Expr
    otherwise: Expr


Expr = int | Var | Load | Binary | Select


@define(eq=False)
class Stmt:
    span: Span | None = field(default=None, kw_only=True, repr=False)  # what it was written for


Body = list[Stmt]


@define(eq=False)
class Set(Stmt):
    var: Var
    value: Expr


@define(eq=False)
class Store(Stmt):
    region: Region
    index: Expr
    value: Expr


@define(eq=False)
class Fill(Stmt):
    region: Region
    start: Expr
    count: int
    value: int


@define(eq=False)
class Forget(Stmt):
    """What a local region held is no longer needed."""

    region: Region


@define(eq=False)
class If(Stmt):
    condition: Expr
    then: Body
    otherwise: Body


@define(eq=False)
class For(Stmt):
    """Counts `var` from 0 up to `stop`, which the body does not change, and which is at most `most`."""

    var: Var
    stop: Expr
    most: int
    body: Body
    independent: bool = False  # no round reads what another wrote, so one may be run alone
    site: int = 0  # where to report that it passed the limit on work
    ceiling: Expr | None = None  # a closer bound than `most`: the `stop` of a loop around it


@define(eq=False)
class Block(Stmt):
    """What a `Break` leaves. If it `repeats`, nothing else does."""

    body: Body
    repeats: bool = False
    site: int = 0  # as for `For`
    is_trial: bool = False  # by its end, it has undone all its stores to the game's regions


@define(eq=False, repr=False)
class Break(Stmt):
    block: Block


@define(eq=False)
class Emit(Stmt):
    """Adds to the events: the index of a meaning, which only the runtime looks up, and a value."""

    meaning: int
    value: Expr


@define(eq=False)
class Fail(Stmt):
    """Stops with a fault. `body` emits its message."""

    site: int
    body: Body


@define(eq=False)
class Tick(Stmt):
    """Counts toward the limit on steps between pauses."""

    site: int


@define(eq=False)
class Procedure:
    """Code with locals of its own and no pause."""

    body: Body


@define(eq=False)
class Call(Stmt):
    procedure: Procedure


@define(eq=False)
class Yield(Stmt):
    """In a choice's `options`: the first `width` slots of its answer region are one option."""

    width: int


@define(eq=False, kw_only=True)
class Pause(Stmt):
    """Where a state can rest. The state's first slot holds `index`, and its frame the `saved` locals."""

    index: int = 0
    saved: tuple[Var, ...] = ()
    stale: tuple[Region, ...] = ()  # local regions in the state that are not needed here, and so are reset


@define(eq=False)
class Pick(Pause):
    """Chance sets `var` evenly below `count`. Those for which `outcome` is the same are one outcome."""

    var: Var
    count: Expr
    outcome: tuple[Expr, ...]


@define(eq=False)
class Draw(Pause):
    """Chance sets `var` below `kinds`, by the weights in `region` from `start`, which add up to `total`."""

    var: Var
    region: Region
    start: Expr
    kinds: int
    total: Expr
    heaviest: int  # no weight is more


class ChoiceText(enum.Enum):
    """The texts that every choice has code for."""

    PROMPT = enum.auto()
    LABEL = enum.auto()  # of one option
    REFUSALS = enum.auto()


@define(eq=False)
class Choice(Pause):
    """`seat` picks one of `options`, or DECLINE if it is `optional`, and the pick is put in `answer`.

    With no option the answer is NO_OPTION, and play pauses for it only if `always`.
    `texts` are run on request, with an option in `answer` if they need one.
    """

    seat: Expr
    answer: Region
    options: Body
    optional: bool
    always: bool
    site: int
    texts: dict[ChoiceText, Body]


@define(eq=False)
class Seal(Pause):
    """The seats in `pending` have yet to act unseen by each other. `var` is set to the one whose part runs next."""

    var: Var
    pending: Expr


@define(eq=False)
class Turn(Pause):
    seat: Expr
    site: int  # as for `For`


@define(eq=False)
class End(Pause):
    pass


@frozen
class Site:
    """Where a fault is reported. `claim` names the property, if the fault is a broken one."""

    span: Span
    hint: str = ""
    claim: str = ""
    is_repeat: bool = False  # it is a loop that the rules wrote, and not one that works out a formula


@define(eq=False, repr=False)
class Program:
    body: Body = Factory(list)
    regions: list[Region] = Factory(list)
    procedures: list[Procedure] = Factory(list)
    meaning_count: int = 0  # every `Emit` has a meaning below this
    text_lengths: dict[int, int] = Factory(dict)  # for each meaning, the most characters that its words can take
    sites: list[Site] = Factory(list)
    companions: dict[Var | Region, list[Var]] = Factory(dict)  # kept in the state wherever their keys are
    pauses: list[Pause] = Factory(list)
    start: tuple[int, ...] = ()  # the state before anything has run, at pause 0
    frame: int = 0  # how many slots after the first are for locals

    def choice(self, index: int) -> Choice:
        """The pause with this index, which must be one."""
        pause = self.pauses[index]
        assert isinstance(pause, Choice)
        return pause


def bodies(statement: Stmt) -> tuple[Body, ...]:
    match statement:
        case If():
            return statement.then, statement.otherwise
        case For() | Block() | Fail():
            return (statement.body,)
    return ()


def walk(body: Body) -> Iterator[Stmt]:
    """Every statement, but not those of a choice's options or a called procedure."""
    pending = body[::-1]
    while pending:
        yield (statement := pending.pop())
        for inner in bodies(statement)[::-1]:
            pending += inner[::-1]


def operands(statement: Stmt) -> tuple[Expr, ...]:
    match statement:
        case Set() | Emit():
            return (statement.value,)
        case Store():
            return statement.index, statement.value
        case Fill():
            return (statement.start,)
        case If():
            return (statement.condition,)
        case For():
            return (statement.stop,)
        case Pick():
            return statement.count, *statement.outcome
        case Draw():
            return Load(statement.region, statement.start), statement.total
        case Choice() | Turn():
            return (statement.seat,)
        case Seal():
            return (statement.pending,)
    return ()


def reads(expr: Expr) -> Iterator[Var | Region]:
    match expr:
        case Var():
            yield expr
        case Load():
            yield expr.region
            yield from reads(expr.index)
        case Binary():
            yield from reads(expr.left)
            yield from reads(expr.right)
        case Select():
            for part in (expr.condition, expr.then, expr.otherwise):
                yield from reads(part)


def regions_read(body: Body) -> frozenset[Region]:
    """By the statements that `walk` gives."""
    read = (each for statement in walk(body) for operand in operands(statement) for each in reads(operand))
    return frozenset(each for each in read if isinstance(each, Region))
