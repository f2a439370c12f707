"""Plays a game from one seed for each turn, so that taking a seed away takes a turn out of the game."""

from __future__ import annotations

import os
import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, SupportsIndex

from gdl.diagnostics import Diagnostic, UsageError

from ..core.reference import Answer
from ..engines.traces import apply_answer
from ..runtime import records
from ..runtime.clock import Clock
from ..runtime.compiled import CompiledGame
from ..runtime.events import turns_begun
from ..runtime.faults import PlayError
from ..runtime.match import stream
from ..runtime.state import State, answer_of, begin
from .checked_run import PlayedMove, Run
from .divergence.differences import named_moves

_SEEDED_TURNS = 30  # later turns follow from the first seed, so that even a game of dull seeds can end
Source = str | int  # the name of what is rolled or drawn from, or the chooser's place after the active player


def seeded_turns(game: CompiledGame) -> int:
    """Return how many turns of a game have a seed of their own."""
    return min(_SEEDED_TURNS, game.model.turn_limit // 10)


class _Watched(list[State]):
    """A list of states that tells `on_look` the place of each state that is read from it."""

    def __init__(self, states: Iterable[State], on_look: Callable[[int], None]) -> None:
        super().__init__(states)
        self._on_look = on_look

    def __iter__(self) -> Iterator[State]:
        for place, state in enumerate(super().__iter__()):
            self._on_look(place)
            yield state

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        found = super().__getitem__(index)
        places = range(super().__len__())[index]
        if isinstance(places, range):
            return _Watched(found, lambda place: self._on_look(places[place]))  # type: ignore[arg-type]
        self._on_look(places)
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class Playthrough(_Watched):
    """Every state of one game, from its start. It is a list, which can also tell and save its game."""

    def __init__(self, game: CompiledGame) -> None:
        super().__init__((), lambda place: self.on_look(place))
        self.game = game
        self.moves: list[PlayedMove] = []  # the move after each state; its `turn` counts as `SeededPlay.turn` does
        self.on_look: Callable[[int], None] = lambda place: None

    @property
    def story(self) -> list[str]:
        """Every line that the table tells, with nothing hidden."""
        match = self._run().story()
        return match.story() if match else []

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a record, which `gdl replay` tells and `gdl play --resume` opens with a person in every seat."""
        if not (match := self._run().match()):
            raise UsageError("This game stopped before it began, so there is nothing to save.")
        records.write(match.record, Path(path))

    def up_to(self, place: int) -> Playthrough:
        """Return the start of this game, as far as the state at that place."""
        start = Playthrough(self.game)
        start.extend(self.copy()[: place + 1])
        start.moves = self.moves[:place]
        return start

    def turn_at(self, place: int) -> int:
        """Return the turn of the move that led to the state at that place."""
        return self.moves[place - 1].turn if place else 0

    def _run(self) -> Run:
        return Run(self.game, self.moves, self.copy()[:1])

    def __repr__(self) -> str:
        return f"<Playthrough of {self.game.title!r} for {self.game.players}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis prints this, and would otherwise list every state."""
        printer.text(repr(self))


class SeededPlay:
    """A game that is played at random, a move at a time. `next_seed` is called as each turn begins.

    In a game without turns, each choice counts as one.
    """

    def __init__(self, game: CompiledGame, first_seed: int, next_seed: Callable[[], int]) -> None:
        self.game, self.whole = game, Playthrough(game)
        self.turn = 0
        self._first_seed, self._next_seed = first_seed, next_seed
        self._seed: object = "the set-up"
        self._streams: dict[Source, random.Random] = {}
        self.state, events = begin(game)
        self.whole.append(self.state)
        self._clock = Clock().after_move(turns_begun(events))
        self._is_new_turn = bool(self._clock.turns)

    def move(self) -> None:
        """Make one choice, roll or draw. Raises PlayError if the rules break down, or if the game goes on too long."""
        clock = self._clock
        if clock.has_run_out(self.game.model.turn_limit):
            length = f"{clock.turns:,} turns, and {clock.moves_in_turn:,} moves of the last"
            hint = "`gdl test` finds where it goes wrong."
            raise PlayError(Diagnostic(f"{self.game.title} has not ended after {length}", hint=hint))
        if self._is_new_turn or (self.state.to_move and not clock.turns):
            self.turn += 1
            self._seed = self._next_seed() if self.turn <= seeded_turns(self.game) else f"turn {self.turn}"
            self._streams = {}
        source = _source_of(self.state)
        if source not in self._streams:
            self._streams[source] = stream(self._first_seed, self._seed, source)
        answer = self._answer(self._streams[source])
        self.whole.moves.append(PlayedMove(self.turn, answer))
        self.state, events = apply_answer(self.state, answer)
        self.whole.append(self.state)
        self._clock = clock.after_move(begun := turns_begun(events))
        self._is_new_turn = bool(begun)

    def finish(self) -> None:
        while not self.state.is_over:
            self.move()

    def _answer(self, rng: random.Random) -> Answer:
        state = self.state
        if state.is_chance:
            outcomes = self.game.machine.outcomes(state.snapshot.slots)
            return rng.choices(outcomes, [each.weight for each in outcomes])[0].answer
        options = state.encodings(state.to_move[0])
        return options[int(rng.random() * len(options))]


class FollowingPlay(SeededPlay):
    """A game that keeps as close as its own rules allow to one that was played under other rules.

    Each roll, draw or choice is matched with the one of the same source, in the same turn of the other game. A choice is
    copied if it is on offer. Chance is copied as often as can be without changing this game's own odds.
    """

    def __init__(self, game: CompiledGame, first_seed: int, next_seed: Callable[[], int], leader: Playthrough) -> None:
        super().__init__(game, first_seed + 1, next_seed)  # its own chance must not depend on what it copies
        self._ahead: dict[tuple[int, Source], deque[tuple[State, Answer]]] = defaultdict(deque)
        for state, move in zip(leader.copy(), leader.moves, strict=False):
            self._ahead[move.turn, _source_of(state)].append((state, move.answer))

    def _answer(self, rng: random.Random) -> Answer:
        if not (waiting := self._ahead[self.turn, _source_of(self.state)]):
            return super()._answer(rng)
        state, answer = waiting.popleft()
        ours = named_moves(self.state)
        name = next(name for name, move in named_moves(state).items() if answer_of(move) == answer)
        if not state.is_chance:
            return answer_of(ours[name]) if name in ours else super()._answer(rng)
        here, there = _odds(self.state), _odds(state)
        if rng.random() * there[name] >= here.get(name, 0):
            surplus = [max(0.0, odds - there.get(each, 0)) for each, odds in here.items()]
            name = rng.choices(list(here), surplus)[0]
        return answer_of(ours[name])


def _source_of(state: State) -> Source:
    """A chooser is counted from the active player, so that a turn plays alike when it falls to another seat."""
    if state.is_chance:
        return state.chance.name
    return (state.to_move[0] - state.snapshot.slots[state.game.layout.active]) % state.game.players


def _odds(state: State) -> Mapping[tuple[str, int], float]:
    weights = [weight for _, weight in state.weighted_outcomes()]
    total = sum(weights)
    return {name: weight / total for name, weight in zip(named_moves(state), weights, strict=True)}
