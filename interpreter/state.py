"""States, and the moves between them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar

from attrs import frozen

from gdl.diagnostics import Diagnostic, UsageError

from . import views
from .core import program as c
from .core.reference import Events, Failure, Words
from .events import TURN, Group, Node, gather, groups
from .faults import Unending, explained

if TYPE_CHECKING:
    from .game import Game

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
        self, seat: int, action: str, words: Words, describe: Callable[[Words], list[Node]], game: Game
    ) -> None:
        self.seat = seat
        self.action = action  # its name in the rule file, or "decline"
        self._words, self._describe, self._game = words, describe, game

    @functools.cached_property
    def _nodes(self) -> list[Node]:
        return [Group("label", 0, ("Decline",))] if self._words[0] < 0 else self._describe(self._words)

    @property
    def _parts(self) -> list[Group]:
        return groups(self._nodes, "part")

    @property
    def _key(self) -> tuple[int, str, Words]:
        return self.seat, self.action, self._words

    def __str__(self) -> str:
        return self._game._wording.words(self._nodes[0], 1 << self.seat)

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
    _answer: int
    _code: int

    def __str__(self) -> str:
        return self._label

    def __repr__(self) -> str:
        return f"<Outcome {self._label!r}>"


class State:
    """A position. It never changes, and two that play alike are equal."""

    __slots__ = ("_branches", "_game", "_outcomes", "_pause", "_rest")

    def __init__(self, game: Game, rest: Rest, branches: Mapping[int, Rest] | None = None) -> None:
        self._game, self._rest = game, rest
        self._pause = game._program.pauses[rest.slots[0]]
        self._branches = branches or {}  # in a sealed block, where each seat has got to by itself
        self._outcomes: list[tuple[Outcome, Fraction]] | None = None

    @property
    def is_over(self) -> bool:
        return isinstance(self._pause, c.End)

    @property
    def is_chance(self) -> bool:
        return isinstance(self._pause, c.Pick | c.Draw)

    @property
    def to_move(self) -> tuple[int, ...]:
        if isinstance(self._pause, c.Choice):
            return (self._game._machine.evaluate(self._rest.slots, self._pause.seat),)
        return tuple(seat for seat, branch in self._branches.items() if branch.options)

    @property
    def result(self) -> Result:
        if not self.is_over:
            raise UsageError("The game is not over, so it has no result yet.")
        slots, places, seats = self._rest.slots, self._game._lowered, range(self._game.players)
        winners = tuple(seat for seat in seats if slots[places.winners] >> seat & 1)
        return Result(winners, tuple(int(slots[places.scores + seat]) for seat in seats))

    def outcomes(self) -> list[tuple[Outcome, Fraction]]:
        """Empty unless this is a chance node."""
        if self._outcomes is None:
            found = self._game._machine.outcomes(self._rest.slots) if self.is_chance else []
            total, name = sum(weight for _, _, weight in found), self._game._wording.name
            self._outcomes = [
                (Outcome(name(self._pause.about.type, outcome[0]), answer, outcome[0]), Fraction(weight, total))
                for answer, outcome, weight in found
            ]
        return list(self._outcomes)

    def options(self, seat: int) -> list[Option]:
        """Empty unless the seat owes a choice."""
        game, rest = self._game, self._seat_rest(seat)
        if seat not in self.to_move or not rest.options:
            return []
        actions = game._program.pauses[rest.slots[0]].about.actions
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

    def _seat_rest(self, seat: int | None) -> Rest:
        if seat is not None and seat not in range(self._game.players):
            raise UsageError(f"There is no seat {seat!r}: seats run from 0 to {self._game.players - 1}.")
        return self._rest if seat is None else self._branches.get(seat, self._rest)

    @property
    def _key(self) -> tuple[Slots, tuple[tuple[Words, ...], ...]]:
        return self._rest.slots, tuple(branch.answers for branch in self._branches.values())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State) or self._key != other._key:
            return False
        return self._game is other._game or _identity(self._game) == _identity(other._game)

    def __hash__(self) -> int:
        return hash(self._key)

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __repr__(self) -> str:
        due = "over" if self.is_over else "at chance" if self.is_chance else f"with {list(self.to_move)} to move"
        return f"<State of {self._game.title!r}, {due}>"


def _identity(game: Game) -> object:
    return [source.text for source in game._files.copies.sources.values()], game.settings, game.players


def guarded(game: Game, run: Callable[[], T], events: Events | None = None) -> T:
    """Runs core code, putting a fault into words."""
    try:
        return run()
    except Failure as failure:
        fault = explained(failure, game._program, game._wording, game._everyone)
        fault._events = gather(game._program.tokens, events or ())
        raise fault from None


def text(game: Game, rest: Rest, name: str, option: Words = ()) -> list[Node]:
    """One of a choice's texts: its `prompt`, an option's `label`, or the `refusals`."""
    return gather(game._program.tokens, guarded(game, lambda: game._machine.text(rest.slots, name, option)))


def begin(game: Game) -> tuple[State, Events]:
    return resume(game, game._program.start, 0)


def step(state: State, move: Option | Outcome) -> tuple[State, Events]:
    """The next state, and what happened on the way."""
    if isinstance(move, Outcome) and any(move == outcome for outcome, _ in state.outcomes()):
        return resume(state._game, state._rest.slots, move._answer)
    if isinstance(move, Option) and move.seat in state.to_move:
        rest = state._seat_rest(move.seat)
        actions = state._game._program.pauses[rest.slots[0]].about.actions
        if move._words in (rest.options or ()) and (move._words[0] < 0 or actions[move._words[0]].name == move.action):
            return choose(state, move.seat, move._words)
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
    game = state._game
    if not state._branches:
        return resume(game, state._rest.slots, words)
    branch = state._branches[seat]
    branches = {**state._branches, seat: _branch(game, branch.slots, words, (*branch.answers, words))}
    if any(each.options for each in branches.values()):
        return State(game, state._rest, branches), []
    events, m = Events(), list(state._rest.slots)
    return guarded(game, lambda: _settle(game, m, _unseal(game, m, branches, events), events), events), events


def resume(game: Game, slots: Slots, answer: int | Words) -> tuple[State, Events]:
    events, m = Events(), list(slots)
    return guarded(
        game, lambda: _settle(game, m, game._machine.resume(m, answer, events.append), events), events
    ), events


def _branch(game: Game, slots: Slots, answer: int | Words, answers: tuple[Words, ...]) -> Rest:
    m = list(slots)
    options = guarded(game, lambda: game._machine.resume(m, answer, lambda _: None))
    return Rest(tuple(m), options, answers)


def open_branches(game: Game, slots: Slots) -> dict[int, Rest]:
    """At the start of a sealed block: each seat's first choice in it."""
    seal = game._program.pauses[slots[0]]
    assert isinstance(seal, c.Seal)
    pending = game._machine.evaluate(slots, seal.pending)
    return {seat: _branch(game, slots, seat, ()) for seat in range(game.players) if pending >> seat & 1}


def _unseal(game: Game, m: list[int], branches: Mapping[int, Rest], events: Events) -> list[Words] | None:
    """Plays every seat's answers in seat order, and goes on past the sealed block."""
    for seat, branch in branches.items():
        for answer in (seat, *branch.answers):
            game._machine.resume(m, answer, events.append)
    return game._machine.resume(m, 0, events.append)


def _settle(game: Game, m: list[int], options: list[Words] | None, events: Events) -> State:
    """Goes on through the pauses at which nobody has anything to decide."""
    machine, model = game._machine, game._model
    for _ in range(model.turn_limit + 2):
        pause = game._program.pauses[m[0]]
        if isinstance(pause, c.Turn):
            events.append((TURN, m[game._lowered.active]))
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
