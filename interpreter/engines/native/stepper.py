"""The `Stepper` for compiled games. `step_driver.py` writes the code that it calls."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from gdl.diagnostics import Diagnostic

from ...runtime.compiled import CompiledGame
from ...runtime.faults import PlayError
from ...runtime.match import stream
from ..protocol import NO_ANSWER, Status, Stop
from ..reference import fault_of
from ..stepping import Actions, NotOnOffer, Report, nothing_to_choose
from .memory import Register
from .step_driver import StepCode, StepRegister, compiled_steps

_LOCK = threading.Lock()
_CODE = WeakKeyDictionary[CompiledGame, StepCode]()
_LOG_ROOM = 1 << 16  # slots of log, for the rolls and draws between one choice and the next


def _code(game: CompiledGame) -> StepCode:
    with _LOCK:
        if game not in _CODE:
            _CODE[game] = compiled_steps(game)
        return _CODE[game]


class NativeStepper:
    is_native = True

    def __init__(self, game: CompiledGame, size: int, restarts: bool) -> None:
        self._game, self._size, self._restarts = game, size, restarts
        self._code = code = _code(game)
        self._records = np.zeros((size, code.record.size), np.int32)
        self._counters = np.zeros((size, len(StepRegister)), np.int64)
        self._offers = np.zeros((size, game.numbering.count), np.uint16)
        self._log = np.zeros(_LOG_ROOM, np.int32)
        self._registers = registers = np.zeros(len(Register), np.int64)
        registers[Register.STOP], registers[Register.TURN_LIMIT] = Stop.CHOICES, game.model.turn_limit
        registers[Register.LOG], registers[Register.LOG_ROOM] = self._log.ctypes.data, _LOG_ROOM
        memory = code.memory.allocated()
        start = np.array(game.program.start, np.int32)
        self._arrays = memory, registers, start, self._records, self._counters, self._offers
        self._addresses = [each.ctypes.data for each in self._arrays]

    def __reduce__(self) -> tuple[object, ...]:
        """Rebuild a copy through `__init__`, so that it has arrays of its own and knows their addresses."""
        return NativeStepper, (self._game, self._size, self._restarts), (self._records, self._counters, self._offers)

    def __setstate__(self, arrays: tuple[Actions, ...]) -> None:
        self._records[:], self._counters[:], self._offers[:] = arrays

    def seed(self, seed: int) -> None:
        rng = stream(seed, "stepping")
        self._counters[:, StepRegister.CHANCE] = [rng.getrandbits(63) for _ in range(self._size)]

    def reset(self) -> Report:
        return self._call(None)

    def step(self, actions: Actions) -> Report:
        actions = np.ascontiguousarray(actions, np.int64)
        assert actions.shape == (self._size,)
        return self._call(actions.ctypes.data)

    def _call(self, actions: int | None) -> Report:
        report = Report.empty(self._game, self._size)
        arrays = report.status, report.results, report.seats, report.observations, report.masks
        addresses = (each.ctypes.data for each in arrays)
        done = self._code.step(*self._addresses, actions, *addresses, self._size, self._restarts)
        if done < 0:
            raise NotOnOffer(-1 - done)
        if done < self._size:
            raise self._fault(done) if report.status[done] == Status.FAULT else nothing_to_choose(self._game)
        return report

    def slots(self, index: int, seat: int | None) -> Sequence[int]:
        record = self._code.record
        state, sealed = np.split(self._records[index, : record.state + record.sealed], [record.state])
        known: list[int] = (sealed if self._counters[index, StepRegister.SEALED] else state).tolist()
        known[0] = state.item(0)  # the pause
        for base, length, is_by_seat in self._game.layout.own_runs:
            if seat is not None or not is_by_seat:
                start = base + (seat or 0) * length if is_by_seat else base
                known[start : start + length] = state[start : start + length].tolist()
        return known

    def _fault(self, index: int) -> PlayError:
        """Return the error of a game that faulted, by replaying its logged moves on the reference interpreter."""
        game = self._game
        state = self._records[index, : self._code.record.state]
        first = int(self._counters[index, StepRegister.ANSWER])
        log = self._log[: self._registers[Register.LOGGED]].tolist()
        if first != NO_ANSWER:
            choice = game.program.choice(state[0])
            del log[: 1 + choice.answer.size]
        unexplained = Diagnostic("the rules broke down in play", game.model.span, "`gdl test` looks for the cause.")
        return fault_of(game, state, [first, *log[1::2]], game.everyone) or PlayError(unexplained)
