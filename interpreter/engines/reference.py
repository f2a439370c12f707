"""The `Runner` that plays on the reference interpreter. The native runner is tested against it."""

from __future__ import annotations

import array
import functools
import random
from collections.abc import Callable, Sequence
from typing import assert_never

from gdl import limits

from ..core import costs
from ..core import program as c
from ..core.reference import Answer, Encoding, Event, Failure, Overworked, Slots, declines, lowest_seat, padded
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError, explained
from ..runtime.match import stream
from ..runtime.state import State
from .arrays import Ints, blank_ints
from .protocol import (
    NO_ANSWER,
    NO_SEAT,
    STREAK,
    Habit,
    Matrix,
    Policy,
    Purpose,
    Rows,
    Setup,
    Status,
    Steps,
    Stop,
    Vector,
    row_slots,
)


class PolicyPlayer:
    """Answers chance nodes and choices by a `Policy`. Chance and each seat have a random stream of their own."""

    def __init__(self, policy: Policy, rng: random.Random) -> None:
        self._policy, self._seed = policy, rng.getrandbits(64)
        self._chance = stream(self._seed, "chance")
        self._seats: dict[int, random.Random] = {}
        self._last: dict[int, int] = {}  # what chance last brought at each pause

    def __call__(self, state: State) -> Answer:
        if state.is_chance:
            return self.by_chance(state.game, state.snapshot.slots)
        return self.by_habit(state.to_move[0], state.encodings(state.to_move[0]))

    def by_chance(self, game: CompiledGame, slots: Slots) -> int:
        outcomes = game.machine.outcomes(slots)
        answers = [each.answer for each in outcomes]
        last = self._last.get(slots[0])
        if self._policy.streaky and last is not None and self._chance.random() < STREAK:
            # Repeat the last outcome. If that piece has run out, take the next kind that is left.
            answer = next((each for each in answers if each >= last), answers[0])
        else:
            answer = self._chance.choices(answers, [each.weight for each in outcomes])[0]
        self._last[slots[0]] = answer
        return answer

    def by_habit(self, seat: int, options: Sequence[Encoding]) -> Encoding:
        if seat not in self._seats:
            self._seats[seat] = stream(self._seed, "seat", seat)
        rng = self._seats[seat]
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


class ReferenceRunner:
    """Implements `protocol.Runner`. `before_move` runs before each move, and may raise to stop a slow game."""

    def __init__(self, game: CompiledGame, setup: Setup, before_move: Callable[[], None] = lambda: None) -> None:
        self._game, self._setup, self._before_move = game, setup, before_move
        widest = max((each.answer.size for each in game.program.pauses if isinstance(each, c.Choice)), default=1)
        self.slots, self.before_seal = blank_ints(len(game.program.start)), blank_ints(len(game.program.start))
        self.rows = blank_ints((limits.OPTIONS + 1) * widest)
        self.failure: Failure | None = None  # the latest failure that stopped a game
        self.work = 0  # all the work that this runner has done, as `core/costs.py` counts it
        self._emitted: set[int] = set()
        self._turn_limit = game.model.turn_limit
        self.restart(self.slots, 0)

    def restart(self, start: Ints, number: int) -> None:
        self.slots[:] = start
        self._log: list[int] = []
        self._seat = self._count = self._choices = self._turns = self._first = self._sealed = self._moves_in_turn = 0
        self._weight = self._total = 0  # the odds of the last answer that was given by its index
        setup = self._setup
        purpose = "game" if setup.purpose in (Purpose.BULK, Purpose.GAME) else setup.purpose.name
        # The player is made on first use: seeding it takes longer than most trials, which never need it.
        self._player = functools.cache(lambda: PolicyPlayer(setup.policy, stream(setup.seed, purpose, number)))

    def limit_turns(self, turns: int) -> None:
        self._turn_limit = turns

    def walk(self, stop: int) -> int:
        return self._play(None, stop)

    def take(self, option: Ints, stop: int) -> int:
        return self._play(self._game.decision(self.slots[0]).unpadded(option), stop)

    def answer(self, index: int, stop: int) -> int:
        machine, slots = self._game.machine, self.slots.tolist()
        pause = self._game.program.pauses[slots[0]]
        if index == NO_ANSWER or not isinstance(pause, c.Choice | c.Pick | c.Draw):
            return self.walk(stop)
        if isinstance(pause, c.Choice):
            options = machine.options(pause.index, slots)
            self._weight, self._total = 1, len(options)
            return self._play(options[index], stop)
        weights = self._weights(slots, pause)
        self._weight, self._total = weights[index], sum(weights)
        return self._play(index, stop) if self._weight else Status.IMPOSSIBLE

    def _weights(self, slots: Slots, pause: c.Pick | c.Draw) -> Slots:
        machine = self._game.machine
        return (
            machine.draw_weights(slots, pause)
            if isinstance(pause, c.Draw)
            else [1] * machine.evaluate(slots, pause.count)
        )

    def _play(self, answer: Answer | None, stop: int) -> int:
        slots = self.slots.tolist()
        try:
            return self._play_on(slots, answer, stop)
        except Failure as failure:
            self.failure = failure
            return Status.FAULT
        finally:
            self.slots[:] = _as_ints(slots)

    def _play_on(self, slots: list[int], answer: Answer | None, stop: int) -> Status:
        machine, work, options = self._game.machine, costs.meter(), None
        while not isinstance(pause := self._game.program.pauses[slots[0]], c.End):
            if isinstance(pause, c.Turn):
                if not self._begin_turn(slots, pause, work):
                    return Status.TOO_LONG
            elif isinstance(pause, c.Seal):
                pending = machine.evaluate(slots, pause.pending)
                if pending and stop and self._setup.purpose is Purpose.TRIAL:
                    return Status.PAUSED
                answer = self._next_in_seal(slots, pending)
            elif isinstance(pause, c.Choice | c.Pick | c.Draw):
                if answer is None and isinstance(pause, c.Choice):
                    options = options or machine.options(pause.index, slots)
                    if status := self._stop_at_choice(slots, pause, options, stop):
                        return status
                    answer = self._player().by_habit(self._seat, options)
                elif answer is None and not isinstance(pause, c.Choice):
                    weights = self._weights(slots, pause)
                    self._seat, self._count = NO_SEAT, len(weights)
                    if stop >= Stop.PAUSES or not any(weights):  # an imagined state may have nothing to draw
                        return Status.PAUSED if any(weights) else Status.FAULT
                    answer = self._player().by_chance(self._game, slots)
                assert answer is not None
                self._count_move(pause, answer)
                if self._moves_in_turn > limits.MOVES_IN_TURN + 1:
                    return Status.STUCK
                work = costs.meter()
            before = work[0]
            options, answer = machine.resume(slots, answer or 0, self._note, work), None
            self.work += before - work[0]
        return Status.FINISHED

    def _count_move(self, pause: c.Pause, answer: Answer) -> None:
        self._before_move()
        self._moves_in_turn += 1
        if isinstance(answer, int):
            self._log += pause.index, answer
        else:
            self._choices += 1
            self._log += pause.index, *padded(answer, self._game.program.choice(pause.index).answer.size)

    def _note(self, event: Event) -> None:
        self._emitted.add(event[0])

    def _begin_turn(self, slots: Slots, turn: c.Turn, work: costs.Meter) -> bool:
        """Count a turn, and return whether the limit on turns allows it."""
        self._first = self._first if self._turns else self._game.machine.evaluate(slots, turn.seat)
        self._turns, self._moves_in_turn = self._turns + 1, 0
        work[0] -= costs.TURN
        if work[0] < costs.LAST_TURN:
            raise Overworked(turn.site)
        return self._turns <= self._turn_limit

    def _next_in_seal(self, slots: Slots, pending: int) -> int:
        if not self._sealed:
            self.before_seal[:], self._sealed = _as_ints(slots), pending
        if not pending:
            self._sealed = 0
        return lowest_seat(pending)

    def _stop_at_choice(self, slots: Slots, choice: c.Choice, options: list[Encoding], stop: int) -> Status | None:
        """Return the status to stop with, having filled `rows`, or None to play on.

        A choice with no option, which only an imagined state can have, is a fault.
        """
        self._seat, self._count = self._game.machine.evaluate(slots, choice.seat), len(options)
        if options and stop < Stop.CHOICES:
            return None
        fields = _as_ints([field for each in options for field in padded(each, choice.answer.size)])
        self.rows[: len(fields)] = fields
        return Status.PAUSED if options else Status.FAULT

    def seat(self) -> int:
        return self._seat

    def count(self) -> int:
        return self._count

    def turns(self) -> int:
        return self._turns

    def first(self) -> int:
        return self._first

    def sealed(self) -> int:
        return self._sealed

    def set_sealed(self, seats: int) -> None:
        self._sealed = seats

    def play_games(self, start: Ints, games: range, width: int) -> Rows:
        rows, results = [], row_slots(self._game)
        for number in games:
            self.restart(start, number)
            status = self.walk(Stop.NEVER)
            ending = (self.slots[at] if status == Status.FINISHED else 0 for at in results)
            rows.append([int(status), self._turns, self._first, self._choices, *ending])
            if status in self._setup.until:
                break
        return rows

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        import numpy as np

        states, reports = np.array(states, np.int32, order="C"), []
        for state, answer in zip(states, answers.tolist(), strict=True):
            self.restart(state.data, 0)
            status = self.answer(answer, Stop.PAUSES)
            state[:] = self.slots
            reports.append([status, self._turns, self._first, self._count, self._seat, self._weight, self._total])
        return Steps(states, *np.array(reports, np.int32).reshape(-1, 7).T)

    def emitted(self) -> set[int]:
        return self._emitted

    def traced(self, play: Callable[[], object]) -> list[int]:
        play()
        return self._log


def _as_ints(numbers: Slots) -> Ints:
    return memoryview(array.array("i", numbers))


def fault_of(game: CompiledGame, slots: Vector, answers: Sequence[int], reader: int) -> PlayError | None:
    """Return the error that the answers lead to from these slots, or None. Native code cannot word its faults."""
    runner = ReferenceRunner(game, Setup(0, Purpose.GAME))
    runner.restart(_as_ints(slots.tolist()), 0)
    for answer in answers:
        if runner.answer(int(answer), Stop.PAUSES) != Status.PAUSED:
            break
    return explained(runner.failure, game.lowered, game.wording, reader) if runner.failure else None
