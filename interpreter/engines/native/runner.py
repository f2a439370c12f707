"""The `Runner` that plays compiled games. Each runner has its own memory, so runners can play on separate threads.

The compiled code makes only the checks that are in the core.
"""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from attrs import define, frozen

from ...core import program as c
from ...runtime.compiled import CompiledGame
from ...runtime.match import stream
from ..arrays import Floats, Ints, Longs, blank_ints
from ..protocol import NO_ANSWER, Matrix, Purpose, Setup, Steps, Stop, Vector, row_slots
from .compiler import STEP_REGISTERS, Code, compiled
from .halting import interruptible
from .machine_code import Effort
from .memory import Register, address_of
from .shortcuts import WRITTEN

CHECKED_ONE_IN = 1024  # bulk play checks every option for errors in one game of this many; see `picking.py`
_LOCK = threading.Lock()
_CODE = WeakKeyDictionary[c.Program, dict[bool, Code]]()  # each live program's code, by whether it is steered


def code_for(game: CompiledGame, steered: bool) -> Code:
    """Return the game's compiled code. Only steered code can pause, follow a policy, or start from any state."""
    with _LOCK:
        known = _CODE.setdefault(game.program, {})
        if steered not in known:
            effort = Effort.LEAST if game.is_for_testing else Effort.SOME if steered else Effort.FULL
            known[steered] = compiled(game.lowered, row_slots(game), steered, effort)
        return known[steered]


@frozen
class Foreign:
    """A compiled function that Python can call. A compiled kernel calls its address directly."""

    function: Callable[..., int]
    owner: object  # keeps the machine code alive

    @property
    def address(self) -> int:
        return ctypes.cast(self.function, ctypes.c_void_p).value or 0  # type: ignore[arg-type]

    def __call__(self, *arguments: int | Ints | Floats) -> int:
        return self.function(*[each if isinstance(each, int) else address_of(each) for each in arguments])


@define
class NativeRunner:
    """Implements `protocol.Runner`.

    The methods down to `set_sealed` are also compiled with the bots' kernels, so they must keep to the subset of Python
    that `bots/native/statements.py` describes.
    """

    memory: Ints
    registers: Longs
    slots: Ints
    rows: Ints
    before_seal: Ints
    landmarks: Ints  # a flag for each meaning
    compiled_restart: Foreign
    compiled_walk: Foreign
    compiled_play: Foreign
    compiled_advance: Foreign

    def restart(self, start: Ints, number: int) -> None:
        self.compiled_restart(self.memory, self.registers, start, number)
        self.registers[Register.SEALED] = 0

    def limit_turns(self, turns: int) -> None:
        self.registers[Register.TURN_LIMIT] = turns

    def walk(self, stop: int) -> int:
        return self.answer(NO_ANSWER, stop)

    def take(self, option: Ints, stop: int) -> int:
        self.rows[: len(option)] = option
        return self.answer(WRITTEN, stop)

    def answer(self, index: int, stop: int) -> int:
        return self.compiled_walk(self.memory, self.registers, index, stop)

    def seat(self) -> int:
        return self.registers[Register.SEAT]

    def count(self) -> int:
        return self.registers[Register.ANSWERS]

    def turns(self) -> int:
        return self.registers[Register.TURNS]

    def first(self) -> int:
        return self.registers[Register.FIRST]

    def sealed(self) -> int:
        return self.registers[Register.SEALED]

    def set_sealed(self, seats: int) -> None:
        self.registers[Register.SEALED] = seats

    def play_games(self, start: Ints, games: range, width: int) -> Matrix:
        columns = np.empty((width, len(games)), np.int32)
        arguments = self.memory, self.registers, start, columns.data, games.start, len(games)
        return columns.T[: interruptible(lambda: self.compiled_play(*arguments))]

    def advance(self, states: Matrix, answers: Vector) -> Steps:
        states = np.array(states, np.int32, order="C")  # a copy, which the code changes in place
        answers, reports = np.array(answers, np.int32), np.empty((len(states), 1 + len(STEP_REGISTERS)), np.int32)
        self.registers[Register.STOP] = Stop.PAUSES
        arguments = self.memory, self.registers, states.data, answers.data, reports.data, len(states)
        interruptible(lambda: self.compiled_advance(*arguments))
        return Steps(states, *reports.T)

    def emitted(self) -> list[int]:
        return [meaning for meaning, flag in enumerate(self.landmarks) if flag]

    def traced(self, play: Callable[[], object]) -> list[int]:
        registers = self.registers
        registers[Register.LOGGED] = 0
        for _ in range(2):  # the first run only measures how long the log is
            log = blank_ints(registers[Register.LOGGED])
            registers[Register.LOG], registers[Register.LOG_ROOM] = address_of(log), len(log) + 1
            registers[Register.LOGGED] = 0
            try:
                play()
            finally:
                registers[Register.LOG] = 0
        return log.tolist()


def native_runner(game: CompiledGame, setup: Setup) -> NativeRunner:
    return runner_of(code_for(game, steered=not setup.is_plain), game, setup)


def runner_of(code: Code, game: CompiledGame, setup: Setup) -> NativeRunner:
    size, purpose = len(game.program.start), setup.purpose
    memory, registers, before_seal = code.memory.allocated().data, np.zeros(len(Register), np.int64), blank_ints(size)
    is_real = purpose in (Purpose.BULK, Purpose.GAME)
    for register, value in {
        Register.SEED: stream(setup.seed, "native" if is_real else "trial").getrandbits(63),
        Register.GIVEN: NO_ANSWER,
        Register.TURN_LIMIT: game.model.turn_limit,
        Register.CHANCE_BY_TURN: not is_real,
        Register.UNCHECKED: (0 if setup.is_thorough else CHECKED_ONE_IN - 1) if purpose is Purpose.BULK else -1,
        Register.STOPS_AT_SEAL: purpose is Purpose.TRIAL,
        Register.BEFORE_SEAL: address_of(before_seal) if purpose in (Purpose.GAME, Purpose.SIMULATION) else 0,
        Register.UNTIL: sum(1 << status for status in setup.until),
        Register.HABIT: setup.policy.habit,
        Register.STUBBORN: setup.policy.stubborn,
        Register.STREAKY: setup.policy.streaky,
    }.items():
        registers[register] = value
    rows, landmarks = (memory[code.memory.place(each) :][: each.size] for each in (code.rows, code.memory.landmarks))
    functions = (Foreign(each, code) for each in (code.restart, code.walk, code.play, code.advance))
    return NativeRunner(memory, registers.data, memory[:size], rows, before_seal, landmarks, *functions)
