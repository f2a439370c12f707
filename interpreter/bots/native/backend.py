"""The bots' `Backend` for the native engine. It compiles the kernels once, and the measures for each game."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import TypeVar

from attrs import define

from ...core import program as c
from ...engines.arrays import Floats, Ints, blank_floats
from ...engines.native import machine_code
from ...engines.native.dead_code import without_dead_code
from ...engines.native.halting import interruptible
from ...engines.native.ir import Function, Module
from ...engines.native.memory import Memory
from ...engines.native.runner import Foreign, NativeRunner
from ...engines.native.statements import Statements
from ...engines.native.vectors.vectorizing import vectorized
from ...engines.protocol import Runner
from ...runtime.compiled import CompiledGame
from ..kernels.basics import Evaluator
from ..kernels.choosing import Chooser
from ..kernels.evaluating import Judge
from ..kernels.games import Games
from ..kernels.searching import Search
from ..measures import Measures
from .binding import Binder, CompiledKernels

T = TypeVar("T")
_CALLED_FROM_PYTHON: dict[type, tuple[str, ...]] = {
    Games: ("begin", "choose", "choose_again", "take", "play", "study"),
    Chooser: ("allow_all", "begin", "list_options", "weigh", "best", "offhand", "lean"),
    Judge: ("estimate",),
    Search: ("try_each", "plant", "grow", "best"),
}
_TWO_ADDRESSES = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)


@define
class NativeEvaluator:
    """Runs the compiled measures on a copy of the state, in memory that also has room for their locals."""

    memory: Ints
    readings: Floats
    compiled_measures: Foreign

    def read(self, slots: Ints) -> None:
        self.memory[: len(slots)] = slots
        if self.compiled_measures(self.memory, self.readings):
            for at in range(len(self.readings)):
                self.readings[at] = 0.0


@functools.cache
def _kernels() -> CompiledKernels:
    return CompiledKernels(_CALLED_FROM_PYTHON, {Runner: NativeRunner, Evaluator: NativeEvaluator})


class _Measuring(Statements):
    """Compiles the measures. Each `Emit` writes the next item of `%readings`."""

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
        self._kernels = _kernels()
        module = Module(machine_code.has_pdep())
        self._evaluator_memory = Memory(game.program, module)
        self._evaluator_memory.bitboards.clear()  # they would have to be filled for each reading
        f = module.function("measures", "ptr noalias %m, ptr noalias %readings", public=True)
        [body] = without_dead_code([measures.code.body], {0}, [], resumable=False)
        _Measuring(f, self._evaluator_memory).body(vectorized(body))
        f.ret(0)
        engine = machine_code.linked(str(module))
        self._measures = Foreign(_TWO_ADDRESSES(engine.get_function_address("measures")), engine)

    def evaluator(self) -> Evaluator:
        memory = self._evaluator_memory.allocated().data
        return NativeEvaluator(memory, blank_floats(self._readings), self._measures)

    def bind(self, kernel: T) -> T:
        return Binder(self._kernels).bound(kernel)

    def call(self, long_call: Callable[[], T]) -> T:
        return interruptible(long_call)
