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
    """A local variable. It is part of the state only at the pauses after which it is read."""

    id: int
    mutable: bool = False


class Lifetime(enum.Enum):
    GAME = enum.auto()  # always part of the state
    LOCAL = enum.auto()  # part of the state only at the pauses after which it is read
    TABLE = enum.auto()  # constants, which are never part of the state


@define(eq=False, repr=False)
class Region:
    """A named run of consecutive slots."""

    name: str
    size: int
    lifetime: Lifetime
    initial: Sequence[int] | int = 0
    base: int | None = None  # the index of its first slot in the state, if it is part of the state
    kinds: int = 0  # if not 0, each slot is NONE or below this, and no `Fill` writes to it

    @property
    def slots(self) -> slice:
        """Return the region's slice of a state, which is empty if the region is not part of the state."""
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
    """An operation on two expressions.

    The operators `+ - * & | << >> == != < <= min max` are as in Python. `/` and `%` take non-negative operands, and
    `floor/` and `floor%` take any sign; these four divide numbers of 32 bits. `wide%` is the remainder of a
    non-negative number of up to 64 bits, divided by a positive constant.
    """

    operator: str
    left: Expr
    right: Expr


@frozen
class Select:
    """A conditional expression, which evaluates only the side that it picks."""

    condition: Expr
    then: Expr
    otherwise: Expr


Expr = int | Var | Load | Binary | Select


@define(eq=False)
class Stmt:
    span: Span | None = field(default=None, kw_only=True, repr=False)  # the text of the rules that it came from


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
    """Marks the contents of a local region as no longer needed."""

    region: Region


@define(eq=False)
class If(Stmt):
    condition: Expr
    then: Body
    otherwise: Body


@define(eq=False)
class For(Stmt):
    """A loop that counts `var` from 0 to just below `stop`, which the body never changes and is at most `most`."""

    var: Var
    stop: Expr
    most: int
    body: Body
    independent: bool = False  # no round reads what another wrote, so one may be run alone
    site: int = 0  # where to report the fault if this loop passes the limit on work
    ceiling: Expr | None = None  # a closer bound than `most`: the `stop` of a loop around it


@define(eq=False)
class Block(Stmt):
    """A body that a `Break` can leave. If it `repeats`, it is a loop that only a `Break` ends."""

    body: Body
    repeats: bool = False
    site: int = 0  # where to report the fault if this loop passes the limit on work
    is_trial: bool = False  # the block undoes all its stores to the game's regions before it ends


@define(eq=False, repr=False)
class Break(Stmt):
    block: Block


@define(eq=False)
class Emit(Stmt):
    """Adds an event, which is the index of a meaning and a value. Only the runtime looks the meaning up."""

    meaning: int
    value: Expr


@define(eq=False)
class Fail(Stmt):
    """Stops play with a fault. `body` emits the fault's message."""

    site: int
    body: Body


@define(eq=False)
class Tick(Stmt):
    """Counts one step toward the limit on steps between two pauses."""

    site: int


@define(eq=False)
class Procedure:
    """Code that has its own locals and never pauses."""

    body: Body


@define(eq=False)
class Call(Stmt):
    procedure: Procedure


@define(eq=False)
class Yield(Stmt):
    """Offers the first `width` slots of the answer region as one option. It appears only in a choice's `options`."""

    width: int


@define(eq=False, kw_only=True)
class Pause(Stmt):
    """A point at which a state can rest. The first slot then holds `index`, and the frame the `saved` locals."""

    index: int = 0
    saved: tuple[Var, ...] = ()
    stale: tuple[Region, ...] = ()  # local regions in the state that are not needed here, and so are reset


@define(eq=False)
class Pick(Pause):
    """A chance node that sets `var` to a number below `count`, each as likely as any other.

    Numbers for which the `outcome` expressions have the same values count as one outcome.
    """

    var: Var
    count: Expr
    outcome: tuple[Expr, ...]


@define(eq=False)
class Draw(Pause):
    """A chance node that sets `var` to a number below `kinds`, by weight.

    The weights are the slots of `region` from `start` on, and they add up to `total`.
    """

    var: Var
    region: Region
    start: Expr
    kinds: int
    total: Expr
    heaviest: int  # an upper bound on any one weight


class ChoiceText(enum.Enum):
    """The texts that every choice has code for."""

    PROMPT = enum.auto()
    LABEL = enum.auto()  # the label of one option
    REFUSALS = enum.auto()


@define(eq=False)
class Choice(Pause):
    """A pause at which `seat` picks one of the options that the code in `options` yields.

    The pick is put in the `answer` region. If the choice is `optional`, the seat may pick DECLINE. If there is no
    option, the answer is NO_OPTION, and play pauses only if `always` is set.

    The code in `texts` is run on request. A text that is about one option finds that option in `answer`.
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
    """The pause of a sealed block, in which the seats in `pending` have yet to act unseen by each other.

    Resuming sets `var` to the seat whose part runs next.
    """

    var: Var
    pending: Expr


@define(eq=False)
class Turn(Pause):
    seat: Expr
    site: int  # where to report the fault if the turns pass the limit on work


@define(eq=False)
class End(Pause):
    pass


@frozen
class Site:
    """The place in the rules at which a fault is reported. If the fault is a broken property, `claim` is its name."""

    span: Span
    hint: str = ""
    claim: str = ""
    is_repeat: bool = False  # the site is a `repeat` in the rules, and not a loop that works out a formula


@define(eq=False, repr=False)
class Program:
    body: Body = Factory(list)
    regions: list[Region] = Factory(list)
    procedures: list[Procedure] = Factory(list)
    meaning_count: int = 0  # every `Emit` has a meaning below this
    text_lengths: dict[int, int] = Factory(dict)  # for each meaning, the most characters that its words can take
    sites: list[Site] = Factory(list)
    companions: dict[Var | Region, list[Var]] = Factory(dict)  # locals that are saved whenever their key is live
    pauses: list[Pause] = Factory(list)
    start: tuple[int, ...] = ()  # the state before anything has run, at pause 0
    frame: int = 0  # how many slots after the first are for locals

    def choice(self, index: int) -> Choice:
        """Return the pause with this index, which must be a choice."""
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
    """Yield every statement at any depth, except those in a choice's options and texts or in a called procedure."""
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
    """Return the regions that are read by the statements that `walk` yields."""
    read = (each for statement in walk(body) for operand in operands(statement) for each in reads(operand))
    return frozenset(each for each in read if isinstance(each, Region))
