"""Holds what the lowering carries along: the code so far, the names in scope, and the routines that are under way."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping

from attrs import Factory, define, frozen

from gdl import constants, keywords
from gdl import model as m
from gdl.analysis.game import Analysis
from gdl.diagnostics import RulesError
from gdl.model.builtin import Constant
from gdl.model.types import NONE
from gdl.source import Span

from ..core import program as c
from .areas import Area, Progress, lay_out
from .builder import Builder
from .messages import Part, emit_parts
from .notices import Chance, Decision, Landmark, Scope
from .ranges import Num, num
from .secrets.knowledge import Knowledge, owner_of
from .values import Atom, Value


@frozen
class ListStorage:
    length: Num
    regions: tuple[c.Region, ...]  # a region for each field of an item


@define(eq=False)
class Binding:
    """The value of a local name. If the value came from secrets, `seen` is a variable with the seats that know it."""

    value: Value
    seen: Num | None = None
    cells: Atom | None = None  # the variables that `set` and `move` change
    storage: ListStorage | None = None  # where a list is kept, if it can change or is a secret


Names = Mapping[m.Var, Binding]
Lower = Callable[["Lowering", m.Call, Names], Value]  # how one built-in operation is lowered


def as_player(seat: Num) -> dict[m.Var, Binding]:
    return {m.ME: Binding(Atom(seat))}


def acting(names: Names) -> Names:
    """Return the names that a routine takes over from its caller, which is at most `me`."""
    return {m.ME: names[m.ME]} if m.ME in names else {}


def me(names: Names) -> Num:
    assert isinstance(player := names[m.ME].value, Atom)
    return player.value


@define
class Frame:
    """A routine that is under way."""

    name: str
    start: c.Body
    ended: Num | None = None  # a variable that an `end` of this routine sets; made when the first is lowered
    cancelled: Num | None = None  # likewise, for `cancel`


@frozen
class Waiting:
    """The runs of a routine that wait, by `do ... later`. See `statements/waiting.py`."""

    lists: list[Binding]
    length: Num
    older: Num  # how many were waiting when the present run began


@define
class Attempt:
    """A statement with an `otherwise`, which is under way."""

    offered: Num
    block: c.Block | None  # what a `must` with no option leaves; None if a sealed block stands in between
    frames: int  # how many routines were under way when the attempt began


@frozen
class Loop:
    """A `repeat` that is under way."""

    block: c.Block  # what `end repeat` leaves
    lines: m.Block
    names: Names


@define
class Sequel:
    """The rest of a block, which the statement that is under way may skip with an `end`."""

    lines: m.Block
    names: Names
    start: c.Body
    knowers: Num | None = None  # a variable with the seats that know whether it was skipped, if that is a secret


@frozen
class Sealed:
    """An `at once` block that is under way."""

    seat: Num
    frames: int


@define
class Control:
    """The routines, attempts and loops that are under way. They say where `end`, a win and a failed `must` jump to."""

    frames: list[Frame] = Factory(list)
    waiting: dict[str, Waiting] = Factory(dict)  # by the routine's name
    attempts: list[Attempt] = Factory(list)
    layer: c.Block | None = None  # the innermost body of a routine, which `end` leaves first
    play: c.Block | None = None  # the block that is left when the game ends
    loops: list[Loop] = Factory(list)  # the innermost loop comes last
    sequels: list[Sequel | None] = Factory(
        list
    )  # one for each block that is under way; None if none of the block can be skipped
    already_in_doubt: Num | int = 0  # seats that have forgotten all that the secret action under way could set
    trial: c.Block | None = None  # inside `afterwards`, the block that is left at the first choice or chance
    is_rehearsal: bool = False  # the trial notes what each statement does; see `choosing/rehearsals.py`
    sees_wins: bool = True  # False in a trial whose formula does not ask whether the game is over or who won

    @property
    def is_in_game(self) -> bool:
        """Return whether the code is inside a game, and not between the games of a series."""
        return bool(self.frames) and self.frames[0].name == keywords.PLAY


@define
class Claims:
    """What the lowering keeps about wins, endings and properties."""

    testing: bool
    unchecked: frozenset[str]
    probed: frozenset[Landmark]  # see `CompiledGame`
    endings: list[m.Claim] = Factory(list)  # in the order in which `Progress.ending` numbers them
    stops: list[str] = Factory(lambda: [""])  # in the order in which `Progress.stop` numbers them
    is_deciding_in_trial: bool = False  # stops endless trials when a win itself asks what a player `can` do
    decide: c.Procedure | None = None  # checks the wins and endings that name no moment
    verify: c.Procedure | None = None  # checks the properties that name no moment
    earlier: dict[m.Earlier, Binding] = Factory(dict)


_FOLDING_STEPS = 200_000  # for all of a game's fixed lists; any others are worked out in play


class Lowering:
    def __init__(self, model: m.Model, analysis: Analysis, claims: Claims, is_as_in_format_1: bool = False) -> None:
        self.is_as_in_format_1 = (
            is_as_in_format_1  # offer the options that old records name; see `runtime/restoring.py`
        )
        self.model, self.analysis, self.usage, self.claims = model, analysis, analysis.usage, claims
        self.secrecy = analysis.secrecy
        self.b = Builder(model.span, model.players)
        self.everyone = self.b.everyone
        self.areas: dict[m.Component, Area] = lay_out(self.b, model, self.usage)
        self.progress = Progress.lay_out(self.b, model)
        self.knowledge = Knowledge(self.b)
        shown = {each for summary in analysis.summaries.values() for each in summary.reveals}
        self.can_be_forgotten = {each for each in shown if isinstance(each, m.Scalar) and not each.is_open}
        self.has_secrets = bool(self.secrecy.unseen) or not all(each.is_open for each in model.components)
        self.control = Control()
        self.sealed: Sealed | None = None
        self.decisions: dict[c.Pause, Decision] = {}
        self.chances: dict[c.Pause, Chance] = {}
        self.rehearsals: dict[c.Pause, Callable[[Scope], c.Body]] = {}
        self._lock = threading.Lock()
        self._budget, self._fixed_lists = constants.Budget(_FOLDING_STEPS), dict[m.Rule, Constant | None]()

    def fixed_list(self, rule: m.Rule) -> Constant | None:
        """Return the value of a rule that sifts a list, if it is the same throughout play and is quick to work out."""
        if rule.params or not isinstance(rule.body, m.Filter):
            return None
        if rule not in self._fixed_lists:
            self._fixed_lists[rule] = None
            with contextlib.suppress(RulesError), self._budget.shared():
                self._fixed_lists[rule] = constants.evaluate(rule.body)
        return self._fixed_lists[rule]

    @contextlib.contextmanager
    def late(self) -> Iterator[None]:
        """Lower some code on request, after the program is finished. That code has the limits on size to itself."""
        with self._lock, self.b.afresh(), self.knowledge.afresh():
            self.control, self.sealed = Control(), None
            yield

    def begin_statement(self, span: Span) -> None:
        """Note that a new statement is being lowered, and reset whether it has read a secret.

        In a trial, every statement counts as having read one, since the move has not yet brought anything to light.
        """
        self.b.span, self.knowledge.tainted = span, self.has_secrets and self.control.trial is not None

    def chance(self, pause: c.Pick | c.Draw, about: Chance) -> None:
        if self.control.trial:
            return self.b.leave(self.control.trial)
        self.chances[pause] = about
        self.b.add(pause)

    def require(self, condition: Num, *parts: Part, hint: str = "") -> None:
        """Write a check that stops play with a message unless the condition holds.

        If the statement has read any secret, only a tester can read the values in the message.
        """
        b = self.b
        if condition.fixed != 1:
            with b.when(~condition):
                site = b.site(b.span, hint)
                with b.inside([]) as words:
                    emit_parts(b, parts, num(0 if self.knowledge.tainted else self.everyone))
                b.add(c.Fail(site, words))

    def known(self, value: Num, span: Span) -> Num:
        """Write a check that the value is not `none`, and return the value."""
        if value.maybe:
            value = self.b.pin(value)
            is_die = any(isinstance(each, m.Die) and each.name == span.text for each in self.model.components)
            hint = f"{'Roll' if is_die else 'Set'} it first, or test it with `is none`."
            self.require(value.differs(NONE), f"`{span.text}` is none", hint=hint)
        return value.sure

    def require_own(self, component: m.Component, copy: Num) -> None:
        """Write a check that a seat in a sealed block owns this copy. Call this before each change to a component."""
        if self.sealed:
            words = "while players act at once, each may change only their own things"
            self.require(owner_of(component, copy).equals(self.sealed.seat), words)
