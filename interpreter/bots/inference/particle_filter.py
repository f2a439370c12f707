"""Samples states that fit all that a seat has seen and done, with a particle filter that repairs its particles.

A `Memory` keeps some worlds, and brings them up to date for each of the seat's choices within a budget of work. It does
the same updates however late the samples are asked for, so they follow from the seed and the history alone.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import random
import threading
import time
from collections.abc import Callable, Iterator

from ...runtime.compiled import CompiledGame
from ...runtime.history import History
from ...runtime.match import stream
from ...runtime.state import State
from ..sampling import NoSample, answered, has_secrets, sample
from .census import Recollection
from .clues import Clues
from .legs import Budget, Spent
from .repair import Repairs
from .replay import Replay
from .shuffling import Shuffle
from .worlds import World, extended

WORLDS = 16
_WORK = 1_200_000  # the budget for bringing the worlds up to date at one choice
_WORK_FOR_EACH = 150_000  # added to that budget for each world
_WORK_TO_STIR = 20_000  # the most of it that goes on stirring, for each world
_WORK_FOR_ONE = 40_000  # the average budget for a sample, once every world has given one
_WORK_FOR_MORE = 20_000  # an extra budget for those samples, for each world
_STIRS = 6  # the most times that a world is stirred for one choice or one sample
_LAG = 3  # how many choices a world may lag for before it is replaced
_KEPT_SLOTS = 300_000  # the most slots in all the states of one world; older legs are dropped
_KEPT_LEGS = 400


class Memory:
    """The worlds that one seat keeps during one match."""

    def __init__(self, game: CompiledGame, seat: int, size: int = WORLDS) -> None:
        self._game, self._seat, self._size = game, seat, size
        self._kept = max(min(_KEPT_LEGS, _KEPT_SLOTS // len(game.program.start)), 10)
        self._lock = threading.Lock()  # a table can be asked for two hints at once
        self._has_started = False  # starting takes some milliseconds, and a bot may never ask for a sample

    def _start_over(self) -> None:
        self._has_started = True
        self._replay = Replay(self._game, self._seat)
        self._clues = Clues(self._replay)
        self._repairs = Repairs(self._replay, self._clues)
        self._worlds = [World(self._replay.start)] * self._size
        self._lags = [0] * self._size
        self._updated = 0  # how many moments there were at the last update

    def sampler(
        self, history: History, state: State, rng: random.Random, seconds: float = math.inf, trial: int = 0
    ) -> Callable[[], State]:
        """Return a function that deals one sample at each call. No work is done until the first call.

        `state` is the true state. Its secrets are blotted out before use, as in `sampling.sample`.
        """
        fitting = self.fitting(history, state, rng, seconds)

        def deal() -> State:
            if not has_secrets(state):
                return state
            with self._lock:
                return next(fitting, None) or sample(state, self._seat, rng, trial, self._recalled(rng))

        return deal

    def fitting(
        self, history: History, state: State, rng: random.Random, seconds: float = math.inf
    ) -> Iterator[State | None]:
        """Yield samples that fit the whole history, without end. If no world fits, yield nothing.

        A sample is None if its sealed block could not be answered as far as the true one has been.
        """
        self._catch_up(history, time.monotonic() + seconds)
        replay, reach = self._replay, len(history.observations)
        if live := list(dict.fromkeys(world for world in self._worlds if world.reach == reach)):
            rng.shuffle(live)
            for guess in self._varied(live, rng):
                yield answered(State(self._game, guess.snapshot, guess.branches), state.to_move, rng)
                if self._replay is not replay:  # moves have been taken back since this sampler was made
                    return

    def _varied(self, worlds: list[World], rng: random.Random) -> Iterator[State]:
        """Yield each world's state, and then cycle through the worlds, changing each as much as the budget allows."""
        yield from [world.state for world in worlds]
        credit, shuffles_fit = float(_WORK_FOR_MORE * self._size), True
        for place in itertools.cycle(range(len(worlds))):
            world, credit = worlds[place], credit + _WORK_FOR_ONE
            mixed = self._mixed(world, rng) if self._is_long(world) else None
            if credit < 0:  # with no budget to replay a shuffle, trust it if all the replayed ones fitted
                is_trusted = shuffles_fit and not self._names_a_secret(world.state)
                yield mixed.state() if mixed and is_trusted else world.state
                continue
            budget = Budget(_WORK)
            # If it learned here, later samples would depend on how many are taken now.
            self._replay.begin(budget, is_learning=False)
            with contextlib.suppress(Spent):
                if mixed:
                    tried = extended(self._replay, world.changed(mixed.changes()), world.reach, rng)
                    budget.spend(0)
                    shuffles_fit = shuffles_fit and tried.reach == world.reach
                    world = tried if tried.reach == world.reach else world
                for _ in range(_STIRS):
                    if _WORK - budget.work < _WORK_FOR_ONE:
                        world = self._repairs.stirred(world, rng)
            worlds[place], credit = world, credit - (_WORK - budget.work)
            yield world.state

    def _names_a_secret(self, state: State) -> bool:
        """Whether a local or a sealed branch may refer to an unseen piece, which a shuffle would not update."""
        return bool(state.branches) or any(each.seen in state.pause.saved for each in self._game.lowered.hidden_locals)

    def _is_long(self, world: World) -> bool:
        """Whether stirring one step at a time would be too slow."""
        return self._replay.step_cost * sum(len(leg.steps) for leg in world.legs) > _WORK_FOR_ONE

    def _mixed(self, world: World, rng: random.Random) -> Shuffle | None:
        if not (shuffle := Shuffle(self._replay, self._clues, world, rng)):
            return None
        shuffle.mix()
        return shuffle if shuffle.heed_clues() else None

    # Keeping up

    def _catch_up(self, history: History, deadline: float) -> None:
        observations = history.observations
        if not (self._has_started and self._has_followed(history)):
            self._start_over()
        ends = [end for end in range(self._updated + 1, len(observations)) if observations[end - 1].asked]
        work = _WORK + _WORK_FOR_EACH * self._size
        is_hurried = deadline < math.inf and len(ends) > _LAG  # as for a first hint, late in a game
        for end in [] if is_hurried else ends:
            self._update(history, end, Budget(work, deadline))
        if self._updated < len(observations):
            self._update(history, len(observations), Budget(math.inf if is_hurried else work, deadline))

    def _has_followed(self, history: History) -> bool:
        """Whether the history continues the one that was followed so far. It does not if moves were taken back."""
        targets, observations = self._replay.targets, history.observations
        return not targets or (
            len(targets) <= len(observations) and observations[len(targets) - 1] is targets[-1].observation
        )

    def _update(self, history: History, reach: int, budget: Budget) -> None:
        replay, repairs, worlds = self._replay, self._repairs, self._worlds
        for moment in range(len(replay.targets), reach):
            replay.add(history.observations[moment])
            self._clues.note_shown(moment)
        replay.begin(budget, is_learning=True)
        rng = stream(history.seed, "memory", self._seat, reach)
        before = [world.reach for world in worlds]
        order = sorted(range(self._size), key=lambda place: -worlds[place].reach)
        for place in order:
            # This is cheap, and gives the repairs some clues to start with.
            if worlds[place].reach == self._updated > 0:
                worlds[place] = repairs.advanced(worlds[place], reach, rng)
        for place in order:
            worlds[place] = repairs.repaired(repairs.advanced(worlds[place], reach, rng), reach, rng)
        budget.work = min(budget.work, _WORK_TO_STIR * self._size)
        with contextlib.suppress(Spent):
            for place in rng.sample(order, len(order)) * _STIRS:
                if worlds[place].reach == reach:
                    worlds[place] = repairs.stirred(worlds[place], rng)
        for place, world in enumerate(worlds):
            is_keeping_up = world.reach == reach or world.reach - before[place] > reach - self._updated
            self._lags[place] = 0 if is_keeping_up else self._lags[place] + 1
        self._replace_laggards(history, reach, rng)
        self._updated = reach

    def _replace_laggards(self, history: History, reach: int, rng: random.Random) -> None:
        """Replace each world that has lagged too long with a copy of a world that fits.

        If no world fits, the laggard starts again from a state that fits only the seat's view.
        """
        live = [world for world in self._worlds if world.reach == reach]
        for place, world in enumerate(self._worlds):
            if self._lags[place] > _LAG and live:
                world, self._lags[place] = rng.choice(live), 0
            elif self._lags[place] > 2 * _LAG or (self._lags[place] and not (live or world.legs) and world.first):
                with contextlib.suppress(NoSample):
                    guess = sample(history.states[reach - 1], self._seat, rng, 0, self._recalled(rng))
                    world, self._lags[place] = World(State(self._replay.game, guess.snapshot, guess.branches), reach), 0
            self._worlds[place] = world.with_only(self._kept) if len(world.legs) > self._kept else world

    def _recalled(self, rng: random.Random) -> Recollection:
        """Return the state of one of the worlds that got furthest, with the pieces that the seat has seen since."""
        reach = max(world.reach for world in self._worlds)
        world = rng.choice([world for world in self._worlds if world.reach == reach])
        seen = [piece for target in self._replay.targets[reach:] for piece in +target.pieces]
        return Recollection(world.state if reach else None, frozenset(seen))
