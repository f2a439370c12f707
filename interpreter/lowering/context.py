"""What lowering carries along: the code so far, the names in scope, and who can know what is being read."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping

from attrs import Factory, define, frozen

from gdl import model as m
from gdl.diagnostics import Diagnostic
from gdl.source import Span
from gdl.things import NONE, Store, Type

from ..core import program as c
from .builder import Builder
from .memory import Area, lay_out
from .notices import Chance, Decision
from .numbers import Num, num
from .values import Atom, Value

Part = str | tuple[Type, Value]  # of a message


@frozen
class Secret:
    """A read of something that is not open."""

    store: Store
    owner: c.Expr | None


@define(eq=False)
class Binding:
    """A local's value. If that came from secrets, `seen` is a variable with the seats that know it."""

    value: Value
    seen: Num | None = None
    secrets: frozenset[Secret] = frozenset()
    cells: Atom | None = None  # the variables that `set` and `move` change
    lists: tuple[Num, tuple[c.Region, ...]] | None = None  # a changing list's length and words


Names = Mapping[m.Var, Binding]


@define
class Watch:
    """Gathers, while a formula is evaluated, the seats that know everything that it reads."""

    start: c.Body
    seen: Num
    secrets: set[Secret] = Factory(set)
    tainted: bool = False


@frozen
class HiddenLocal:
    """A local that some seats do not know, so that it is dealt anew when a state is sampled for them."""

    seen: c.Var
    type: Type
    value: Atom  # its words are variables, or loads from a list's regions


@define
class Frame:
    """A named step or action that is under way."""

    name: str
    start: c.Body
    left: Num | None = None  # a variable, true once `end` has named it


@define
class Attempt:
    offered: Num
    block: c.Block | None  # None once a sealed block stands in between
    frames: int


@define
class Sealed:
    seat: Num
    frames: int
    outside: set[Binding] = Factory(set)  # the locals that all its seats share
    writes: dict[Store, Span] = Factory(dict)
    foreign_reads: dict[Store, Span] = Factory(dict)


class Lowering:
    def __init__(self, model: m.Model, testing: bool, example: m.Example | None, unchecked: frozenset[str]) -> None:
        assert model.book.span
        self.model, self.testing, self.unchecked = model, testing, unchecked
        self.b = b = Builder(model.book.span)
        self.everyone = (1 << model.players) - 1
        self.has_secrets = any(store.sight != "open" for store in model.stores)
        self.areas: dict[Store, Area] = lay_out(b, model, keep_dice=bool(example))
        self.active = b.load(b.region("active", 1), 0, 0, model.players - 1)
        self.previous = b.load(b.region("previous", 1, NONE, c.Lifetime.LOCAL), 0, 0, model.players - 1, maybe=True)
        self.winners = b.load(b.region("winners", 1), 0, 0, self.everyone)
        self.ending = b.load(b.region("ending", 1), 0, 0, 1 << 20)  # from 1, among `endings`
        self.endings: list[m.Claim] = []
        self.hidden_locals: list[HiddenLocal] = []
        self.problems: list[Diagnostic] = []
        self.tellings: list[tuple[Span, Secret]] = []  # the secrets that the text being lowered names
        self.unreadable: list[tuple[Span, Store, bool]] = []  # those not its reader's own; true if surely not
        self.shown: set[Store] = set()
        self.messages = 0  # that are sure to be told, on the way to here
        self.tainted = False  # the current statement has read a secret
        self.in_secret_branch = False
        self.frames: list[Frame] = []
        self.layer: c.Block | None = None  # the innermost body of a step, which `end` leaves first
        self.over: c.Block | None = None  # left when the game ends
        self.leaving: set[int] = set()  # the frames that an `end` so far may be on its way out of
        self.attempts: list[Attempt] = []
        self.sealed: Sealed | None = None
        self.checks: dict[str, c.Procedure] = {}
        self.earlier: dict[m.Expr, Binding] = {}
        self.depth = 0
        self.decisions: dict[c.Pause, Decision] = {}
        self.chances: dict[c.Pause, Chance] = {}
        self._watch: Watch | None = None

    def report(self, message: str, span: Span, hint: str = "") -> None:
        self.problems.append(Diagnostic(message, span, hint))

    # Secrets

    @contextlib.contextmanager
    def watching(self) -> Iterator[Watch]:
        outer, self._watch = self._watch, Watch(self.b.gap(), num(self.everyone))
        yield self._watch
        self._watch = outer

    @property
    def watched(self) -> bool:
        return self._watch is not None

    def saw(self, seen: Num, secrets: frozenset[Secret]) -> None:
        self.tainted = True
        if watch := self._watch:
            if not watch.tainted:
                with self.b.inside(watch.start):
                    watch.seen = self.b.variable(self.everyone, 0, self.everyone)
            watch.tainted = True
            watch.secrets |= secrets
            self.b.set(watch.seen, watch.seen & seen)

    def owner(self, store: Store, copy: Num) -> Num:
        return copy // store.copies_per_seat

    def viewers(self, store: Store, copy: Num) -> Num:
        """The seats that see all that is in a store."""
        if store.sight == "private":
            return self.owner(store, copy).bit()
        return num(self.everyone if store.sight == "open" else 0)

    def read(self, store: Store, copy: Num, shown: Num | None = None) -> None:
        """Notes a read. `shown` are the other seats that know it; None for what all can see, like a pile's size."""
        if self.sealed and (self.sealed.seat * store.copies_per_seat).expr not in _addends(copy.expr):
            self.sealed.foreign_reads.setdefault(store, self.b.span)
        if store.sight != "open" and shown is not None:
            owner = copy.expr if store.sight == "private" and store.per_player else None
            self.saw(self.viewers(store, copy) | shown, frozenset([Secret(store, owner)]))

    def write(self, store: Store, copy: Num) -> None:
        if not self.sealed:
            return
        self.sealed.writes.setdefault(store, self.b.span)
        words = "while players act at once, each may change only their own things"
        if not store.copies_per_seat:
            self.report(
                f"{words}, and `{store.name}` is shared",
                self.b.span,
                "Keep the choice in a value of their own, and act on it afterwards.",
            )
        else:
            self.require(self.owner(store, copy).equals(self.sealed.seat), words)

    def pause(self, pause: c.Pause, about: Decision | Chance | None = None) -> None:
        if isinstance(about, Decision):
            self.decisions[pause] = about
        elif about:
            self.chances[pause] = about
        if self.sealed and not isinstance(pause, c.Choice):
            hint = "Roll, draw or take turns before the `at once` block, or after it."
            self.report("while players act at once, there can only be choices", self.b.span, hint)
        self.b.add(pause)

    # Faults

    def require(self, condition: Num, *parts: Part, hint: str = "") -> None:
        """Stops play with a message unless the condition holds."""
        from .prose import fault

        if condition.fixed != 1:
            with self.b.when(~condition):
                self.b.add(fault(self, self.b.site(self.b.span, hint), parts))

    def known(self, value: Num, span: Span) -> Num:
        """A value that must not be `none`."""
        if value.maybe:
            value = self.b.pin(value)
            self.require(value.differs(NONE), f"`{span.text}` is none", hint="Set it first, or test it with `is none`.")
        return value.sure


def _addends(expr: c.Expr) -> list[c.Expr]:
    return (
        [*_addends(expr.left), *_addends(expr.right)] if isinstance(expr, c.Binary) and expr.operator == "+" else [expr]
    )
