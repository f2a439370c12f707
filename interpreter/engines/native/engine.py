"""Runs compiled games. The code checks no more than the core does, and shares nothing between threads."""

from __future__ import annotations

import functools
import threading
from collections import Counter
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from ...core import program as c
from ...core.reference import Answer
from ...lowering.notices import Landmark
from ...runtime.compiled import CompiledGame
from ...runtime.match import stream
from ..protocol import NO_ANSWER, WINNERS, Job, Matrix, Results, Steps, Stop, Vector, row_slots
from .compiler import STEP_REGISTERS, Code, compiled
from .halting import interruptible
from .memory import Register

CHECKED_ONE_IN = 1024  # games, in which random play looks for errors in every option; see `picking` for the others
_LOCK = threading.Lock()
# Machine code is kept for as long as its game is.
_RANDOM_CODE = WeakKeyDictionary[CompiledGame, Code]()
_STEERED_CODE = WeakKeyDictionary[CompiledGame, Code]()


def _code(game: CompiledGame, steered: bool) -> Code:
    cache = _STEERED_CODE if steered else _RANDOM_CODE
    with _LOCK:
        if game not in cache:
            cache[game] = compiled(game.lowered, row_slots(game), steered)
        return cache[game]


def steered_code(game: CompiledGame) -> Code:
    return _code(game, steered=True)


class Workspace:
    """The memory and the registers for one caller of compiled code."""

    def __init__(self, code: Code, seed: int, turn_limit: int) -> None:
        self.code = code
        self.memory = code.memory.allocated()
        self.registers = np.zeros(len(Register), np.int64)
        self.registers[Register.SEED] = stream(seed, "native").getrandbits(63)
        self.registers[Register.GIVEN] = NO_ANSWER
        self.registers[Register.TURN_LIMIT] = turn_limit
        self.addresses = self.memory.ctypes.data, self.registers.ctypes.data

    def region(self, region: c.Region) -> Vector:
        return self.memory[self.code.memory.place(region) :][: region.size]


def traced(game: CompiledGame, registers: memoryview[int], play: Callable[[], object]) -> list[Answer]:
    """The answers of the one game that `play` plays, with these registers."""
    registers[Register.LOGGED] = 0
    for _ in range(2):  # the first time, only to learn how long the log is
        log = np.zeros(registers[Register.LOGGED] + 1, np.int32)
        registers[Register.LOG], registers[Register.LOG_ROOM] = log.ctypes.data, len(log)
        registers[Register.LOGGED] = 0
        try:
            play()
        finally:
            registers[Register.LOG] = 0
    return _answers_in_log(game, log[:-1].tolist())


def _answers_in_log(game: CompiledGame, log: list[int]) -> list[Answer]:
    """For each move, a log has the index of its pause, and then its answer."""
    answers: list[Answer] = []
    at = 0
    while at < len(log):
        pause = game.program.pauses[log[at]]
        at += 1
        if isinstance(pause, c.Choice):
            answers.append(game.decision(pause.index).unpadded(log[at : at + pause.answer.size]))
            at += pause.answer.size
        else:
            answers.append(log[at])
            at += 1
    return answers


class NativeEngine:
    """Unless it is `thorough`, plain random play notes no landmarks, and may not test the options that it passes over."""

    is_native = True

    def __init__(self, game: CompiledGame, thorough: bool) -> None:
        self.game, self._thorough = game, thorough
        _code(game, thorough)

    def play(self, job: Job) -> Results:
        steered = self._thorough or job.start is not None or not job.policy.is_random
        space = self._workspace(job, steered)
        rows = self._play(space, job, job.games)
        emitted = space.region(space.code.memory.landmarks).nonzero()[0]
        meanings = [self.game.lowered.meanings[index] for index in emitted]
        return Results(rows, Counter(meaning for meaning in meanings if isinstance(meaning, Landmark)))

    def trace(self, job: Job, number: int) -> list[Answer]:
        space = self._workspace(job, steered=True)
        return traced(self.game, space.registers.data, lambda: self._play(space, job, range(number, number + 1)))

    def _workspace(self, job: Job, steered: bool) -> Workspace:
        space = Workspace(_code(self.game, steered), job.seed, job.turn_limit)
        space.registers[Register.UNTIL] = sum(1 << status for status in job.until)
        space.registers[Register.UNCHECKED] = 0 if self._thorough else CHECKED_ONE_IN - 1
        space.registers[Register.HABIT] = job.policy.habit
        space.registers[Register.STUBBORN] = job.policy.stubborn
        space.registers[Register.STREAKY] = job.policy.streaky
        return space

    def _play(self, space: Workspace, job: Job, games: range) -> Matrix:
        start = np.array(job.start.snapshot.slots if job.start else self.game.program.start, np.int32)
        columns = np.empty((WINNERS + len(row_slots(self.game)), len(games)), np.int32)
        played = interruptible(
            lambda: space.code.play(*space.addresses, start.ctypes.data, columns.ctypes.data, games.start, len(games))
        )
        return columns.T[:played]


class NativeWalker:
    is_native = True

    def __init__(self, game: CompiledGame, seed: int, turn_limit: int) -> None:
        self._game = game
        self._space = Workspace(_code(game, steered=True), seed, turn_limit)
        self._space.registers[Register.CHANCE_BY_TURN] = True
        self._space.registers[Register.UNCHECKED] = -1
        self._registers = self._space.registers.data  # a memoryview, which is quicker to index than an array
        self._rows = self._space.region(self._space.code.rows)
        self._walk = functools.partial(self._space.code.walk, *self._space.addresses)
        self._starts: dict[int, tuple[Vector, int]] = {}  # by id: each start, kept alive, and its address
        self._option_views: dict[tuple[int, int], Matrix] = {}  # views of the rows, by pause and length
        self.slots = self._space.memory[: len(game.program.start)]

    def restart(self, start: Vector, number: int) -> None:
        if id(start) not in self._starts:  # asking NumPy for an address takes longer than most moves
            self._starts[id(start)] = start, start.ctypes.data
        self._space.code.restart(*self._space.addresses, self._starts[id(start)][1], number)

    def walk(self, answer: int, stop: Stop) -> int:
        return self._walk(answer, stop)

    @property
    def seat(self) -> int:
        return self._registers[Register.SEAT]

    @property
    def turns(self) -> int:
        return self._registers[Register.TURNS]

    def options(self) -> Matrix:
        pause, count = self.slots.item(0), self._registers[Register.ANSWERS]
        if (pause, count) not in self._option_views:
            choice = self._game.program.choice(pause)
            width = choice.answer.size
            self._option_views[pause, count] = self._rows[: count * width].reshape(-1, width)
        return self._option_views[pause, count]

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        space = self._space
        states = np.array(states, np.int32, order="C")  # a copy, which the code changes in place
        answers = np.array(answers, np.int32)
        reports = np.empty((len(states), 1 + len(STEP_REGISTERS)), np.int32)
        space.registers[Register.STOP] = Stop.PAUSES
        interruptible(
            lambda: space.code.advance(
                *space.addresses, states.ctypes.data, answers.ctypes.data, reports.ctypes.data, len(states)
            )
        )
        return Steps(states, *reports.T)
