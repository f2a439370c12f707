"""The bots' `Backend` for the reference engine, which runs the kernels as ordinary Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ..core.reference import Failure
from ..engines.arrays import Ints, blank_floats
from ..runtime.compiled import CompiledGame
from .kernels.basics import Evaluator
from .measures import Measures

T = TypeVar("T")


class ReferenceEvaluator:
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

    def evaluator(self) -> Evaluator:
        return ReferenceEvaluator(self._game, self._measures)

    def bind(self, kernel: T) -> T:
        return kernel

    def call(self, long_call: Callable[[], T]) -> T:
        return long_call()
