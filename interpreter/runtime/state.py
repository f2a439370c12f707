"""States, and the moves between them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar

from attrs import frozen

from gdl.diagnostics import Diagnostic, UsageError
from gdl.source import Span

from ..core import program as c
from ..core.reference import Events, Failure, Words
from ..lowering.notices import Chance, Decision, GroupKind
from . import views
from .events import TURN, Group, Node, groups
from .faults import Unending, explained

if TYPE_CHECKING:
    from .compiled import CompiledGame

T = TypeVar("T")
Slots = tuple[int, ...]


@frozen
class Result:
    winners: tuple[int, ...]
    scores: tuple[int, ...]  # by seat; all 0 if the rules declare no score


@frozen(eq=False)
class Rest:
    """Slots at a pause, with the options if it is a choice. In a sealed block, `answers` led here from its start."""

    slots: Slots
    options: list[Words] | None = None
    answers: tuple[Words, ...] = ()


class Option:
    """Something that a seat can choose. `str` gives its label."""

    def __init__(
        self, seat: int, action: str, words: Words, describe: Callable[[Words], list[Node]], game: CompiledGame
    ) -> None:
        self.seat = seat
        self.action = action  # its name in the rule file, or "decline"
        self.words, self._describe, self.game = words, describe, game

    @functools.cached_property
    def nodes(self) -> list[Node]:
        return [Group(GroupKind.LABEL, 0, ("Decline",))] if self.words[0] < 0 else self._describe(self.words)

    @property
    def parts(self) -> list[Group]:
        return groups(self.nodes, GroupKind.PART)

    @property
    def _key(self) -> tuple[int, str, Words]:
        return self.seat, self.action, self.words

    def __str__(self) -> str:
        return self.game.wording.words(self.nodes[0], 1 << self.seat)

    def __repr__(self) -> str:
        return f"<Option {str(self)!r} for seat {self.seat}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Option) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


@frozen(repr=False)
class Outcome:
    """Something that chance can bring. `str` gives its name."""

    _label: str
    answer: int
    _code: int

    def __str__(self) -> str:
        return self._label

    def __repr__(self) -> str:
        return f"<Outcome {self._label!r}>"


class State:
    """A position. It never changes, and two that play alike are equal."""

    __slots__ = ("branches", "game", "_outcomes", "pause", "rest")

    def __init__(self, game: CompiledGame, rest: Rest, branches: Mapping[int, Rest] | None = None) -> None:
        self.game, self.rest = game, rest
        self.pause = game.program.pauses[rest.slots[0]]
        self.branches = branches or {}  # in a sealed block, where each seat has got to by itself
        self._outcomes: list[tuple[Outcome, Fraction]] | None = None

    @property
    def is_over(self) -> bool:
        return isinstance(self.pause, c.End)

    @property
    def is_chance(self) -> bool:
        return isinstance(self.pause, c.Pick | c.Draw)

    @property
    def to_move(self) -> tuple[int, ...]:
        if isinstance(self.pause, c.Choice):
            return (self.game.machine.evaluate(self.rest.slots, self.pause.seat),)
        return tuple(seat for seat, branch in self.branches.items() if branch.options)

    @property
    def result(self) -> Result:
        if not self.is_over:
            raise UsageError("The game is not over, so it has no result yet.")
        slots, places, seats = self.rest.slots, self.game.lowered, range(self.game.players)
        winners = tuple(seat for seat in seats if slots[places.winners] >> seat & 1)
        return Result(winners, tuple(int(slots[places.scores + seat]) for seat in seats))

    def outcomes(self) -> list[tuple[Outcome, Fraction]]:
        """Empty unless this is a chance node."""
        if self._outcomes is None:
            found = self.game.machine.outcomes(self.rest.slots) if self.is_chance else []
            total, name = sum(weight for _, _, weight in found), self.game.wording.name
            self._outcomes = [
                (Outcome(name(self.chance.type, outcome[0]), answer, outcome[0]), Fraction(weight, total))
                for answer, outcome, weight in found
            ]
        return list(self._outcomes)

    def options(self, seat: int) -> list[Option]:
        """Empty unless the seat owes a choice."""
        game, rest = self.game, self.seat_rest(seat)
        if seat not in self.to_move or not rest.options:
            return []
        actions = game.decision(rest.slots[0]).actions
        describe = functools.partial(text, game, rest, "label")
        return [
            Option(seat, actions[words[0]].name if words[0] >= 0 else "decline", words, describe, game)
            for words in rest.options
        ]

    def apply(self, move: Option | Outcome) -> State:
        return step(self, move)[0]

    def view(self, seat: int | None = None) -> views.View:
        """What a seat knows, or with None what everyone does."""
        return views.view(self, seat)

    @property
    def chance(self) -> Chance:
        """What is rolled or drawn at this chance node."""
        return self.game.chance(self.rest.slots[0])

    def decision(self, seat: int) -> Decision:
        """The choice that a seat owes."""
        return self.game.decision(self.seat_rest(seat).slots[0])

    @property
    def span(self) -> Span:
        """The line of the rules at which this state rests."""
        if self.is_chance:
            return self.chance.span
        return self.decision(self.to_move[0]).span if self.to_move else self.game.model.play.span

    def seat_rest(self, seat: int | None) -> Rest:
        if seat is not None and seat not in range(self.game.players):
            raise UsageError(f"There is no seat {seat!r}: seats run from 0 to {self.game.players - 1}.")
        return self.rest if seat is None else self.branches.get(seat, self.rest)

    @property
    def _key(self) -> tuple[Slots, tuple[tuple[Words, ...], ...]]:
        return self.rest.slots, tuple(branch.answers for branch in self.branches.values())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State) or self._key != other._key:
            return False
        return self.game is other.game or _identity(self.game) == _identity(other.game)

    def __hash__(self) -> int:
        return hash(self._key)

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __repr__(self) -> str:
        due = "over" if self.is_over else "at chance" if self.is_chance else f"with {list(self.to_move)} to move"
        return f"<State of {self.game.title!r}, {due}>"


def _identity(game: CompiledGame) -> object:
    return [source.text for source in game.files.copies.sources.values()], game.settings, game.players


def guarded(game: CompiledGame, run: Callable[[], T], events: Events | None = None) -> T:
    """Runs core code, putting a fault into words."""
    try:
        return run()
    except Failure as failure:
        fault = explained(failure, game.lowered, game.wording, game.everyone)
        fault.events = game.gather(events or ())
        raise fault from None


def text(game: CompiledGame, rest: Rest, name: str, option: Words = ()) -> list[Node]:
    """One of a choice's texts: its `prompt`, an option's `label`, or the `refusals`."""
    return game.gather(guarded(game, lambda: game.machine.text(rest.slots, name, option)))


def begin(game: CompiledGame) -> tuple[State, Events]:
    return resume(game, game.program.start, 0)


def step(state: State, move: Option | Outcome) -> tuple[State, Events]:
    """The next state, and what happened on the way."""
    if isinstance(move, Outcome) and any(move == outcome for outcome, _ in state.outcomes()):
        return resume(state.game, state.rest.slots, move.answer)
    if isinstance(move, Option) and move.seat in state.to_move:
        rest = state.seat_rest(move.seat)
        actions = state.game.decision(rest.slots[0]).actions
        if move.words in (rest.options or ()) and (move.words[0] < 0 or actions[move.words[0]].name == move.action):
            return choose(state, move.seat, move.words)
    due = (
        "the game is over"
        if state.is_over
        else "use one of its `outcomes()`"
        if state.is_chance
        else "use one of its `options(seat)`"
    )
    raise UsageError(f"{move!r} is not a move from this state: {due}.")


def choose(state: State, seat: int, words: Words) -> tuple[State, Events]:
    """Takes one of a seat's options, unchecked."""
    game = state.game
    if not state.branches:
        return resume(game, state.rest.slots, words)
    branch = state.branches[seat]
    branches = {**state.branches, seat: _branch(game, branch.slots, words, (*branch.answers, words))}
    if any(each.options for each in branches.values()):
        return State(game, state.rest, branches), []
    events, m = Events(), list(state.rest.slots)
    return guarded(game, lambda: _settle(game, m, _unseal(game, m, branches, events), events), events), events


def resume(game: CompiledGame, slots: Slots, answer: int | Words) -> tuple[State, Events]:
    events, m = Events(), list(slots)
    return guarded(
        game, lambda: _settle(game, m, game.machine.resume(m, answer, events.append), events), events
    ), events


def _branch(game: CompiledGame, slots: Slots, answer: int | Words, answers: tuple[Words, ...]) -> Rest:
    m = list(slots)
    options = guarded(game, lambda: game.machine.resume(m, answer, lambda _: None))
    return Rest(tuple(m), options, answers)


def open_branches(game: CompiledGame, slots: Slots) -> dict[int, Rest]:
    """At the start of a sealed block: each seat's first choice in it."""
    seal = game.program.pauses[slots[0]]
    assert isinstance(seal, c.Seal)
    pending = game.machine.evaluate(slots, seal.pending)
    return {seat: _branch(game, slots, seat, ()) for seat in range(game.players) if pending >> seat & 1}


def _unseal(game: CompiledGame, m: list[int], branches: Mapping[int, Rest], events: Events) -> list[Words] | None:
    """Plays every seat's answers in seat order, and goes on past the sealed block."""
    for seat, branch in branches.items():
        for answer in (seat, *branch.answers):
            game.machine.resume(m, answer, events.append)
    return game.machine.resume(m, 0, events.append)


def _settle(game: CompiledGame, m: list[int], options: list[Words] | None, events: Events) -> State:
    """Goes on through the pauses at which nobody has anything to decide."""
    machine, model = game.machine, game.model
    for _ in range(model.turn_limit + 2):
        pause = game.program.pauses[m[0]]
        if isinstance(pause, c.Turn):
            events.append((TURN, m[game.lowered.active]))
            options = machine.resume(m, 0, events.append)
            continue
        slots = tuple(m)
        if not isinstance(pause, c.Seal):
            return State(game, Rest(slots, options))
        branches = open_branches(game, slots)
        if any(branch.options for branch in branches.values()):
            return State(game, Rest(slots), branches)
        options = _unseal(game, m, branches, events)
    message = f"{model.turn_limit:,} turns have passed with no choice and no chance, so this game does not end"
    raise Unending(
        Diagnostic(message, (model.turn or model.play).span, "If it really is that long, raise its `limit`.")
    )
