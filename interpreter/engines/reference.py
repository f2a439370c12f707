"""The engine and the walker that run on the reference interpreter. Native code is tested against these."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable
from typing import assert_never

import numpy as np

from gdl import limits

from ..core import costs
from ..core import program as c
from ..core.reference import Answer, Encoding, Events, Failure, Overworked, declines, ignore_event, lowest_seat, padded
from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from ..runtime.events import TESTER, TURN
from ..runtime.faults import PlayError, Unending, explained
from ..runtime.match import stream
from ..runtime.state import State, begin
from .protocol import (
    NO_ANSWER,
    NO_SEAT,
    STATUS,
    STREAK,
    Habit,
    Job,
    Matrix,
    Policy,
    Results,
    Status,
    Steps,
    Stop,
    Vector,
    row_slots,
)
from .traces import apply_answer

_REPORTED = 7  # the fields of `Steps` after `states`


class PolicyPlayer:
    """Answers as a policy would. Chance and each seat have a random stream of their own."""

    def __init__(self, policy: Policy, rng: random.Random) -> None:
        self._policy, self._seed = policy, rng.getrandbits(64)
        self._chance = stream(self._seed, "chance")
        self._seats: dict[int, random.Random] = {}
        self._last: dict[c.Pause, int] = {}  # what chance last brought at each pause

    def __call__(self, state: State) -> Answer:
        return self._by_chance(state) if state.is_chance else self._by_habit(state)

    def _by_chance(self, state: State) -> int:
        outcomes = state.game.machine.outcomes(state.snapshot.slots)
        answers = [each.answer for each in outcomes]
        last = self._last.get(state.pause)
        if self._policy.streaky and last is not None and self._chance.random() < STREAK:
            # The same again, or if that piece has run out, the next kind that is left.
            answer = next((each for each in answers if each >= last), answers[0])
        else:
            answer = self._chance.choices(answers, [each.weight for each in outcomes])[0]
        self._last[state.pause] = answer
        return answer

    def _by_habit(self, state: State) -> Encoding:
        seat = state.to_move[0]
        if seat not in self._seats:
            self._seats[seat] = stream(self._seed, "seat", seat)
        rng, options = self._seats[seat], state.encodings(seat)
        can_decline = declines(options[-1])  # declining is always listed last
        match habit := self._policy.habit_of(seat):
            case Habit.RANDOM:
                return rng.choice(options)
            case Habit.FIRST:
                return options[0]
            case Habit.LAST:
                return options[-2] if can_decline and len(options) > 1 else options[-1]
            case Habit.DECLINE:
                return options[-1] if can_decline else rng.choice(options)
            case _:
                assert_never(habit)


class ReferenceEngine:
    is_native = False

    def __init__(self, game: CompiledGame, before_move: Callable[[], None] = lambda: None) -> None:
        self.game, self._before_move = game, before_move

    def play(self, job: Job) -> Results:
        rows = []
        emitted = Counter[int]()
        for number in job.games:
            rows.append(self._play_one(job, number, [], emitted))
            if rows[-1][STATUS] in job.until:
                break
        del emitted[TURN]
        landmarks = Counter[Landmark]()
        for index, times in emitted.items():
            meaning = self.game.lowered.meanings[index]
            if isinstance(meaning, Landmark):
                landmarks[meaning] = times
        return Results(np.array(rows, np.int32), landmarks)

    def trace(self, job: Job, number: int) -> list[Answer]:
        answers: list[Answer] = []
        self._play_one(job, number, answers, Counter())
        return answers

    def _play_one(self, job: Job, number: int, answers: list[Answer], emitted: Counter[int]) -> list[int]:
        """Gives the game's row. Its answers are added to `answers`, and its meanings to `emitted`."""
        game = self.game
        chooser = PolicyPlayer(job.policy, stream(job.seed, "game", number))
        turns = moves_in_turn = first = chosen = 0

        def unfinished(status: Status) -> list[int]:
            return [status, turns, first, chosen] + [0] * len(row_slots(game))

        try:
            state, events = (job.start, Events()) if job.start else begin(game)
            while True:
                emitted.update(meaning for meaning, _ in events)
                if started := [seat for meaning, seat in events if meaning == TURN]:
                    if turns == 0:
                        first = started[0]
                    turns += len(started)
                    moves_in_turn = 0
                if turns > job.turn_limit:
                    return unfinished(Status.TOO_LONG)
                if moves_in_turn > limits.MOVES_IN_TURN:
                    return unfinished(Status.STUCK)
                if state.is_over:
                    results = (state.snapshot.slots[slot] for slot in row_slots(game))
                    return [Status.FINISHED, turns, first, chosen, *results]
                self._before_move()
                answers.append(chooser(state))
                chosen += not state.is_chance
                state, events = apply_answer(state, answers[-1])
                moves_in_turn += 1
        except Unending:
            return unfinished(Status.TOO_LONG)
        except PlayError:
            return unfinished(Status.FAULT)


class ReferenceWalker:
    is_native = False

    def __init__(self, game: CompiledGame, seed: int, turn_limit: int) -> None:
        self._game, self._seed, self._turn_limit = game, seed, turn_limit
        self._chance, self._choices = stream(seed, "chance"), stream(seed, "choices")
        self._options: list[Encoding] | None = None
        self.slots = np.array(game.program.start, np.int32)
        self.failure: Failure | None = None  # the last one that ended a walk
        self.seat = self.turns = 0
        self._moves_in_turn = 0
        self._first = self._answers = self._weight = self._total = 0  # as in `Steps`

    def restart(self, start: Vector, number: int) -> None:
        self._chance, self._choices = stream(self._seed, "chance", number), stream(self._seed, "choices", number)
        self._go_to(start)

    def _go_to(self, slots: Vector) -> None:
        self.slots[:] = slots
        self.turns = self._first = self._moves_in_turn = 0

    def options(self) -> Matrix:
        assert self._options
        width = self._game.program.choice(self.slots[0]).answer.size
        return np.array([padded(option, width) for option in self._options], np.int32)

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        states = states.copy()
        reports = np.zeros((len(states), _REPORTED), np.int32)
        for state, answer, report in zip(states, answers.tolist(), reports, strict=True):
            self._go_to(state)
            status = self.walk(answer, Stop.PAUSES)
            state[:] = self.slots
            report[:] = status, self.turns, self._first, self._answers, self.seat, self._weight, self._total
        return Steps(states, *reports.T)

    def walk(self, answer: int, stop: Stop) -> int:
        slots = self.slots.tolist()
        self._options = None
        try:
            return self._walk(slots, answer, stop)
        except Failure as failure:
            self.failure = failure
            return Status.FAULT
        finally:
            self.slots[:] = slots

    def _walk(self, slots: list[int], answer: int, stop: Stop) -> Status:
        machine, work = self._game.machine, costs.meter()
        while not isinstance(pause := self._game.program.pauses[slots[0]], c.End):
            given: Answer = 0
            if isinstance(pause, c.Turn):
                if self.turns == 0:
                    self._first = machine.evaluate(slots, pause.seat)
                self.turns += 1
                self._moves_in_turn = 0
                if self.turns > self._turn_limit:
                    return Status.TOO_LONG
                work[0] -= costs.TURN
                if work[0] < costs.LAST_TURN:
                    raise Overworked(pause.site)
            elif isinstance(pause, c.Seal):
                given = lowest_seat(machine.evaluate(slots, pause.pending))
            elif isinstance(pause, c.Choice | c.Pick | c.Draw):
                weights = self._weights(slots, pause)
                self._answers = len(weights)
                if answer == NO_ANSWER:
                    if _stops_at(pause, stop):
                        return Status.PAUSED
                    rng = self._choices if isinstance(pause, c.Choice) else self._chance
                    answer = rng.choices(range(len(weights)), weights)[0]
                self._weight, self._total = weights[answer], sum(weights)
                self._moves_in_turn += 1
                if self._weight == 0:
                    return Status.IMPOSSIBLE
                if self._moves_in_turn > limits.MOVES_IN_TURN + 1:
                    return Status.STUCK
                given = self._options[answer] if self._options else answer
                answer, work = NO_ANSWER, costs.meter()
            self._options = machine.resume(slots, given, ignore_event, work)
        return Status.FINISHED

    def _weights(self, slots: list[int], pause: c.Choice | c.Pick | c.Draw) -> list[int]:
        """One for each answer. Also notes whose pause it is, and the options of a choice."""
        machine = self._game.machine
        self.seat = NO_SEAT
        match pause:
            case c.Choice():
                self._options = self._options or machine.options(pause.index, slots)
                self.seat = machine.evaluate(slots, pause.seat)
                return [1] * len(self._options)
            case c.Draw():
                return list(machine.draw_weights(slots, pause))
            case c.Pick():
                return [1] * machine.evaluate(slots, pause.count)
            case _:
                assert_never(pause)


def _stops_at(pause: c.Pause, stop: Stop) -> bool:
    return stop is Stop.PAUSES or (stop is Stop.CHOICES and isinstance(pause, c.Choice))


def fault_of(game: CompiledGame, slots: Vector, answer: int) -> PlayError:
    """The error that a move led to, in the reference interpreter's words."""
    walker = ReferenceWalker(game, 0, game.model.turn_limit)
    walker.slots[:] = slots
    walker.walk(int(answer), Stop.PAUSES)
    if walker.failure is None:
        raise AssertionError("the engines disagree about this move")
    return explained(walker.failure, game.lowered, game.wording, TESTER)
