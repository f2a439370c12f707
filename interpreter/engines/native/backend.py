"""The native engine's side of the bots: their kernels compiled once for all games, and each game's measures."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ...core import program as c
from ...core.reference import Answer
from ...lowering.measures import Measures
from ...runtime.compiled import CompiledGame
from ...runtime.match import stream
from ..protocol import NO_ANSWER
from ..thinking.kernels.basics import Gauge, Purpose, Runner, blank_floats, blank_ints
from ..thinking.kernels.choosing import Chooser
from ..thinking.kernels.games import Games
from ..thinking.kernels.judging import Judge
from ..thinking.kernels.searching import Search
from . import machine_code
from .binding import Binder, CompiledKernels, address_of
from .dead_code import without_dead_code
from .engine import steered_code, traced
from .halting import interruptible
from .ir import Function, Module
from .memory import Memory, Register
from .runner import Foreign, NativeGauge, NativeRunner
from .statements import Statements
from .vectorizing import vectorized

T = TypeVar("T")
_CALLED_FROM_PYTHON: dict[type, tuple[str, ...]] = {
    Games: ("begin", "choose", "take", "play", "study"),
    Chooser: ("allow_all", "begin", "list_options", "weigh", "best"),
    Judge: ("estimate",),
    Search: ("try_each",),
    NativeRunner: ("seat", "count", "turns"),
}


@functools.cache
def _kernels() -> CompiledKernels:
    return CompiledKernels(_CALLED_FROM_PYTHON, {Runner: NativeRunner, Gauge: NativeGauge})


class _Measuring(Statements):
    """Each `Emit` writes the next of `%readings`."""

    def __init__(self, f: Function, memory: Memory) -> None:
        super().__init__(f, memory, {})
        self._written = f.slot()

    def statement(self, s: c.Stmt) -> None:
        if not isinstance(s, c.Emit):
            return super().statement(s)
        f = self.f
        reading = f.cast("sitofp", self.expressions().number(s.value), "i64", "double")
        f.put(f.at("%readings", f.get(self._written), "double"), reading, "double")
        f.increment(self._written)


class NativeBackend:
    is_native = True

    def __init__(self, game: CompiledGame, measures: Measures) -> None:
        self._game, self._readings = game, measures.count(game.players)
        self._code, self._kernels = steered_code(game), _kernels()
        module = Module(machine_code.has_pdep())
        self._gauge_memory = Memory(game.program, module)
        self._gauge_memory.bitboards.clear()  # they would have to be filled for each reading
        f = module.function("measures", "ptr noalias %m, ptr noalias %readings", public=True)
        [body] = without_dead_code([measures.code.body], {0}, [], resumable=False)
        _Measuring(f, self._gauge_memory).body(vectorized(body))
        f.ret(0)
        engine = machine_code.linked(str(module), quick=False)
        self._measures = Foreign(engine.get_function_address("measures"), engine)

    def _foreign(self, function: Callable[..., int]) -> Foreign:
        return Foreign(ctypes.cast(function, ctypes.c_void_p).value or 0, self._code)  # type: ignore[arg-type]

    def runner(self, seed: int, purpose: Purpose) -> Runner:
        code, size = self._code, len(self._game.program.start)
        memory = code.memory.allocated().data
        registers, before_seal = np.zeros(len(Register), np.int64), blank_ints(size)
        registers[Register.SEED] = stream(seed, "native" if purpose is Purpose.GAME else "trial").getrandbits(63)
        registers[Register.GIVEN] = NO_ANSWER
        registers[Register.CHANCE_BY_TURN] = purpose is not Purpose.GAME
        registers[Register.UNCHECKED] = -1
        registers[Register.STOPS_AT_SEAL] = purpose is Purpose.TRIAL
        registers[Register.BEFORE_SEAL] = 0 if purpose is Purpose.TRIAL else address_of(before_seal)
        rows = memory[code.memory.place(code.rows) :][: code.rows.size]
        restart, walk = self._foreign(code.restart), self._foreign(code.walk)
        return NativeRunner(memory, registers.data, memory[:size], rows, before_seal, restart, walk)

    def gauge(self) -> Gauge:
        memory = self._gauge_memory.allocated().data
        return NativeGauge(memory, blank_floats(self._readings), self._measures)

    def bind(self, kernel: T) -> T:
        return Binder(self._kernels).bound(kernel)

    def call(self, long_call: Callable[[], T]) -> T:
        return interruptible(long_call)

    def trace(self, runner: Runner, play: Callable[[], object]) -> list[Answer]:
        return traced(self._game, runner.registers, play)  # type: ignore[attr-defined]
