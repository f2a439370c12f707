"""Runs compiled games. The code checks no more than the core does, and shares nothing between threads."""

from __future__ import annotations

import functools
import threading
from collections import Counter
from weakref import WeakKeyDictionary

import numpy as np

from ...core import program as c
from ...core.reference import Answer, Encoding
from ...lowering.notices import Decision, Landmark
from ...runtime.compiled import CompiledGame
from ...runtime.match import stream
from ..protocol import Batch, Job, Matrix, Steps, Stop, Vector, row_slots
from .compiler import STEP_REGISTERS, Code, compiled
from .halting import interruptible
from .memory import MARGIN, Register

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


class _Workspace:
    def __init__(self, code: Code, seed: int, turn_limit: int) -> None:
        self.code = code
        self.words = np.zeros(code.memory.words + 2 * MARGIN, np.int32)[MARGIN:]
        self.registers = np.zeros(len(Register), np.int64)
        self.registers[[Register.SEED, Register.GIVEN]] = stream(seed, "native").getrandbits(63), -1
        self.registers[Register.TURN_LIMIT] = turn_limit
        self.addresses = self.words.ctypes.data, self.registers.ctypes.data

    def region(self, region: c.Region) -> Vector:
        return self.words[self.code.memory.place(region) :][: region.size]


def _words(decision: Decision, row: list[int]) -> Encoding:
    """An option as the reference interpreter has it, with no words beyond its action's own."""
    return tuple(row[: decision.widths[row[0]] if row[0] >= 0 else 1])


class NativeEngine:
    """Unless it is `thorough`, plain random play runs code that notes no landmarks."""

    is_native = True

    def __init__(self, game: CompiledGame, thorough: bool) -> None:
        self.game, self._thorough = game, thorough
        _code(game, thorough)

    def play(self, job: Job) -> Batch:
        steered = self._thorough or job.start is not None or not job.policy.is_random
        space = self._workspace(job, steered)
        rows, tokens = self._play(space, job, job.games), self.game.lowered.tokens
        seen = space.region(space.code.memory.landmarks).nonzero()[0]
        return Batch(rows, Counter(mark for index in seen if isinstance(mark := tokens[index], Landmark)))

    def trace(self, job: Job, number: int) -> list[Answer]:
        space, log = self._workspace(job, steered=True), np.zeros(1, np.int32)
        for _ in range(2):  # the first time, to learn how long it is
            log = np.zeros(space.registers[Register.LOGGED] + 1, np.int32)
            space.registers[[Register.LOG, Register.LOG_ROOM, Register.LOGGED]] = log.ctypes.data, len(log), 0
            self._play(space, job, range(number, number + 1))
        words, at, answers = log[:-1].tolist(), 0, list[Answer]()
        while at < len(words):
            pause = self.game.program.pauses[words[at]]
            size = pause.answer.size if isinstance(pause, c.Choice) else 1
            answers.append(
                _words(self.game.decision(pause.index), words[at + 1 : at + 1 + size])
                if isinstance(pause, c.Choice)
                else words[at + 1]
            )
            at += 1 + size
        return answers

    def _workspace(self, job: Job, steered: bool) -> _Workspace:
        space, policy = _Workspace(_code(self.game, steered), job.seed, job.turn_limit), job.policy
        space.registers[Register.UNTIL] = sum(1 << status for status in job.until)
        space.registers[[Register.HABIT, Register.STUBBORN, Register.STREAKY]] = (
            policy.habit,
            policy.stubborn,
            policy.streaky,
        )
        return space

    def _play(self, space: _Workspace, job: Job, games: range) -> Matrix:
        start = np.array(job.start.snapshot.slots if job.start else self.game.program.start, np.int32)
        columns = np.empty((3 + len(row_slots(self.game)), len(games)), np.int32)
        played = interruptible(
            lambda: space.code.play(*space.addresses, start.ctypes.data, columns.ctypes.data, games.start, len(games))
        )
        return columns.T[:played]


class NativeWalker:
    is_native = True

    def __init__(self, game: CompiledGame, seed: int, turn_limit: int) -> None:
        self._game, self._space = game, _Workspace(_code(game, steered=True), seed, turn_limit)
        self._registers, self._rows = self._space.registers.data, self._space.region(self._space.code.rows)
        self._walk = functools.partial(self._space.code.walk, *self._space.addresses)
        self._starts: dict[int, tuple[Vector, int]] = {}
        self._tables: dict[tuple[int, int], Matrix] = {}  # views of the rows, by pause and length
        self.slots = self._space.words[: len(game.program.start)]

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
        if (shape := (self.slots.item(0), self._registers[Register.ANSWERS])) not in self._tables:
            choice = self._game.program.pauses[shape[0]]
            assert isinstance(choice, c.Choice)
            self._tables[shape] = self._rows[: shape[1] * choice.answer.size].reshape(-1, choice.answer.size)
        return self._tables[shape]

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        space, states, answers = self._space, np.array(states, np.int32, order="C"), np.array(answers, np.int32)
        reports = np.empty((len(states), 1 + len(STEP_REGISTERS)), np.int32)
        space.registers[Register.STOP] = Stop.PAUSES
        interruptible(
            lambda: space.code.advance(
                *space.addresses, states.ctypes.data, answers.ctypes.data, reports.ctypes.data, len(states)
            )
        )
        return Steps(states, *reports.T)
