"""Plays many whole games, on whichever engine will run here."""

from __future__ import annotations

import enum
import functools
import os
import random
from collections import Counter
from typing import Protocol

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl import limits

from ..core import program as c
from ..core.reference import Events, Words
from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from ..runtime.events import TURN
from ..runtime.faults import PlayError, Unending
from ..runtime.match import Match, stream
from ..runtime.state import State, begin, choose, resume

Answer = int | Words  # to a chance node, or to a choice
STATUS, TURNS, FIRST, WINNERS, ENDING, SCORES = range(6)  # a game's row; its figures follow its scores
STREAK = 0.75  # how often streaky chance repeats itself


class Status(enum.IntEnum):
    FINISHED = 0
    TOO_LONG = 1  # it passed the limit on turns
    STUCK = 2  # one turn passed the limit on moves
    FAULT = 3
    PAUSED = 4  # only a walk ends in these two
    IMPOSSIBLE = 5  # it was told to draw a piece that is not there


class Habit(enum.IntEnum):
    RANDOM = 0
    FIRST = 1
    LAST = 2
    DECLINE = 3


@frozen
class Policy:
    """The `stubborn` seats keep to the habit, and the others pick evenly."""

    habit: Habit = Habit.RANDOM
    stubborn: int = 0
    streaky: bool = False

    @property
    def is_random(self) -> bool:
        return not (self.streaky or self.habit and self.stubborn)


@frozen
class Job:
    """Each of `games` has its own stream of chance from the seed, so it plays the same in any job."""

    seed: int
    games: range
    turn_limit: int
    policy: Policy = Policy()
    start: State | None = None  # with no sealed answer in it
    until: tuple[Status, ...] = ()  # stop after a game that ends like this


@frozen(eq=False)
class Batch:
    rows: npt.NDArray[np.int32]
    landmarks: Counter[Landmark]


class Engine(Protocol):
    is_native: bool

    def play(self, job: Job) -> Batch: ...

    def trace(self, job: Job, number: int) -> list[Answer]:
        """Every answer in the game with that number. Sealed choices come by seat, each seat's together."""


def answer(state: State, given: Answer) -> tuple[State, Events]:
    """Applies the next answer of a trace."""
    if isinstance(given, int):
        return resume(state.game, state.rest.slots, given)
    return choose(state, state.to_move[0], given)


def play_answer(match: Match, given: Answer) -> None:
    """Applies the next answer of a trace, under its name in the record."""
    state = match.state
    if isinstance(given, int):
        machine, slots = state.game.machine, state.rest.slots
        merged = machine.outcomes(slots)
        firsts = [first for first, _, _ in merged]
        place = (
            firsts.index(given) if given in firsts else [key for _, key, _ in merged].index(machine.picks(slots)[given])
        )
        match.play(state.outcomes()[place][0])
    else:
        match.play(next(option for option in state.options(state.to_move[0]) if option.words == given))


def row_slots(game: CompiledGame) -> list[int]:
    """Where the columns from WINNERS on are in a state."""
    places = game.lowered
    figures = range(places.figures, places.figures + len(game.model.figures))
    return [places.winners, places.ending, *range(places.scores, places.scores + game.players), *figures]


class Chooser:
    """Answers as a policy would."""

    def __init__(self, policy: Policy, rng: random.Random) -> None:
        self.policy, self.rng = policy, rng
        self.last: dict[c.Pause, int] = {}

    def __call__(self, state: State) -> Answer:
        rng, policy = self.rng, self.policy
        if state.is_chance:
            answers, _, weights = zip(*state.game.machine.outcomes(state.rest.slots), strict=True)
            if policy.streaky and state.pause in self.last and rng.random() < STREAK:
                found: int = next((each for each in answers if each >= self.last[state.pause]), answers[0])
            else:
                found = rng.choices(answers, weights)[0]
            self.last[state.pause] = found
            return found
        seat = state.to_move[0]
        options = state.seat_rest(seat).options or []
        declines = options[-1][0] < 0
        habit = policy.habit if policy.stubborn >> seat & 1 else Habit.RANDOM
        if habit is Habit.RANDOM or habit is Habit.DECLINE and not declines:
            return rng.choice(options)
        return options[0 if habit is Habit.FIRST else -2 if habit is Habit.LAST and declines and options[1:] else -1]


class ReferenceEngine:
    is_native = False

    def __init__(self, game: CompiledGame) -> None:
        self.game = game

    def play(self, job: Job) -> Batch:
        rows, seen = [], Counter[int]()
        for number in job.games:
            rows.append(self._game(job, number, [], seen))
            if rows[-1][STATUS] in job.until:
                break
        tokens = self.game.lowered.tokens
        found = {mark: many for at, many in seen.items() if at != TURN and isinstance(mark := tokens[at], Landmark)}
        return Batch(np.array(rows, np.int32), Counter(found))

    def trace(self, job: Job, number: int) -> list[Answer]:
        answers: list[Answer] = []
        self._game(job, number, answers, Counter())
        return answers

    def _game(self, job: Job, number: int, answers: list[Answer], seen: Counter[int]) -> list[int]:
        game, chooser = self.game, Chooser(job.policy, stream(job.seed, "game", number))
        turns, moves, first, status = 0, 0, 0, Status.FAULT
        try:
            state, events = (job.start, Events()) if job.start else begin(game)
            while True:
                seen.update(token for token, _ in events)
                if started := [seat for token, seat in events if token == TURN]:
                    first, turns, moves = first if turns else started[0], turns + len(started), 0
                if turns > job.turn_limit or moves > limits.MOVES_IN_TURN:
                    status = Status.TOO_LONG if turns > job.turn_limit else Status.STUCK
                    break
                if state.is_over:
                    return [Status.FINISHED, turns, first, *(state.rest.slots[slot] for slot in row_slots(game))]
                answers.append(chooser(state))
                (state, events), moves = answer(state, answers[-1]), moves + 1
        except PlayError as fault:
            status = Status.TOO_LONG if isinstance(fault, Unending) else Status.FAULT
        return [status, turns, first, *[0] * len(row_slots(game))]


@functools.cache
def _llvm_problem() -> str:
    try:
        import llvmlite.binding  # noqa: F401
    except (ImportError, OSError) as cause:
        return f"llvmlite will not load ({str(cause).partition(chr(10))[0]})"
    return ""


def native_problem() -> str:
    """Why games will be played by the reference interpreter; nothing if they will be compiled."""
    return "GDL_ENGINE is `reference`" if os.environ.get("GDL_ENGINE") == "reference" else _llvm_problem()


def engine_for(game: CompiledGame, thorough: bool = False) -> Engine:
    """Only a `thorough` one is sure to report landmarks."""
    if native_problem():
        return ReferenceEngine(game)
    from .native.engine import NativeEngine

    return NativeEngine(game, thorough)
