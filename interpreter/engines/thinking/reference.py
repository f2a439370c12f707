"""The reference engine's side of the bots. Their kernels run as the Python that they are."""

from __future__ import annotations

import array
import random
from collections.abc import Callable
from typing import TypeVar

from gdl import limits

from ...core import costs
from ...core import program as c
from ...core.reference import Answer, Failure, ignore_event, lowest_seat, padded
from ...lowering.measures import Measures
from ...runtime.compiled import CompiledGame
from ...runtime.match import stream
from ..protocol import Status, Stop
from .kernels.basics import Gauge, Ints, Purpose, Runner, blank_floats, blank_ints

T = TypeVar("T")


class ReferenceRunner:
    def __init__(self, game: CompiledGame, seed: int, purpose: Purpose) -> None:
        self._game, self._seed, self._purpose = game, seed, purpose
        self.slots, self.before_seal = blank_ints(len(game.program.start)), blank_ints(len(game.program.start))
        self.rows = blank_ints((limits.OPTIONS + 1) * widest_answer(game))
        self.answers: list[Answer] = []  # since the restart
        self.work = 0  # since it was made, as `core/costs.py` counts it
        self._number = self._turn_limit = 0
        self._random: random.Random | None = None
        self._seat = self._count = self._turns = self._first = self._sealed = self._moves_in_turn = 0

    def restart(self, start: Ints, number: int) -> None:
        self.slots[:] = start
        self.answers, self._number, self._random = [], number, None
        self._turns = self._first = self._sealed = self._moves_in_turn = 0

    def limit_turns(self, turns: int) -> None:
        self._turn_limit = turns

    def walk(self, stop: int) -> int:
        return self._play(None, stop)

    def take(self, option: Ints, stop: int) -> int:
        return self._play(self._game.decision(self.slots[0]).unpadded(option), stop)

    def _play(self, answer: Answer | None, stop: int) -> int:
        slots = self.slots.tolist()
        try:
            return self._play_on(slots, answer, stop)
        except Failure:
            return Status.FAULT
        finally:
            self.slots[:] = memoryview(array.array("i", slots))

    def _play_on(self, slots: list[int], answer: Answer | None, stop: int) -> Status:
        machine, work, options = self._game.machine, costs.meter(), None
        while not isinstance(pause := self._game.program.pauses[slots[0]], c.End):
            if isinstance(pause, c.Turn):
                self._first = self._first if self._turns else machine.evaluate(slots, pause.seat)
                self._turns, self._moves_in_turn = self._turns + 1, 0
                if self._turns > self._turn_limit:
                    return Status.TOO_LONG
            elif isinstance(pause, c.Seal):
                pending = machine.evaluate(slots, pause.pending)
                if pending and stop and self._purpose is Purpose.TRIAL:
                    return Status.PAUSED
                answer = self._next_in_seal(slots, pending)
            elif isinstance(pause, c.Choice | c.Pick | c.Draw):
                if answer is None and isinstance(pause, c.Choice):
                    options = options or machine.options(pause.index, slots)
                    if stop >= Stop.CHOICES or not options:
                        self._list(slots, pause, options)
                        return Status.PAUSED if options else Status.FAULT
                    answer = self._rng().choice(options)
                elif answer is None and not isinstance(pause, c.Choice):
                    if stop >= Stop.PAUSES:
                        return Status.PAUSED
                    answer = self._by_chance(slots, pause)
                assert answer is not None
                self.answers.append(answer)
                self._moves_in_turn += 1
                if self._moves_in_turn > limits.MOVES_IN_TURN + 1:
                    return Status.STUCK
                work = costs.meter()
            before = work[0]
            options, answer = machine.resume(slots, answer or 0, ignore_event, work), None
            self.work += before - work[0]
        return Status.FINISHED

    def _rng(self) -> random.Random:
        """Seeding takes longer than most trials, which never need it."""
        self._random = self._random or stream(self._seed, self._purpose.name, self._number)
        return self._random

    def _by_chance(self, slots: list[int], pause: c.Pick | c.Draw) -> int:
        machine = self._game.machine
        if isinstance(pause, c.Pick):
            return self._rng().randrange(machine.evaluate(slots, pause.count))
        weights = [max(weight, 0) for weight in machine.draw_weights(slots, pause)]
        return self._rng().choices(range(pause.kinds), weights)[0] if any(weights) else 0

    def _next_in_seal(self, slots: list[int], pending: int) -> int:
        if not self._sealed:
            self.before_seal[:], self._sealed = memoryview(array.array("i", slots)), pending
        if not pending:
            self._sealed = 0
        return lowest_seat(pending)

    def _list(self, slots: list[int], choice: c.Choice, options: list[tuple[int, ...]]) -> None:
        self._seat, self._count = self._game.machine.evaluate(slots, choice.seat), len(options)
        fields = array.array("i", (field for each in options for field in padded(each, choice.answer.size)))
        self.rows[: len(fields)] = memoryview(fields)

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


def widest_answer(game: CompiledGame) -> int:
    return max((pause.answer.size for pause in game.program.pauses if isinstance(pause, c.Choice)), default=1)


class ReferenceGauge:
    def __init__(self, game: CompiledGame, measures: Measures) -> None:
        self._machine, self._code = game.machine, measures.code
        self.readings = blank_floats(measures.count(game.players))

    def read(self, slots: Ints) -> None:
        try:
            found = [float(value) for _, value in self._machine.call(self._code, slots)]
        except Failure:
            found = [0.0] * len(self.readings)
        for at, reading in enumerate(found):
            self.readings[at] = reading


class ReferenceBackend:
    is_native = False

    def __init__(self, game: CompiledGame, measures: Measures) -> None:
        self._game, self._measures = game, measures

    def runner(self, seed: int, purpose: Purpose) -> Runner:
        return ReferenceRunner(self._game, seed, purpose)

    def gauge(self) -> Gauge:
        return ReferenceGauge(self._game, self._measures)

    def bind(self, kernel: T) -> T:
        return kernel

    def call(self, long_call: Callable[[], T]) -> T:
        return long_call()

    def trace(self, runner: Runner, play: Callable[[], object]) -> list[Answer]:
        assert isinstance(runner, ReferenceRunner)
        play()
        return runner.answers
