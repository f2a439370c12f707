"""Makes the moves of the public `State` in compiled code. A state keeps its slots and options as the runner's bytes."""

from __future__ import annotations

import array
import threading

from ...core import program as c
from ...core.reference import Encoding, padded
from ...runtime.compiled import CompiledGame
from ...runtime.state import UNKNOWN_SEAT, Snapshot
from ..arrays import address_of
from ..protocol import Purpose, Setup, Status, Stop
from .memory import Register
from .runner import native_runner
from .shortcuts import WRITTEN

_SLOT = 4  # bytes
# Plain numbers, since looking up a member of an enum is a large share of a move's time.
_TURNS, _MOVES, _SEALED, _ANSWERS, _SEAT = map(
    int, (Register.TURNS, Register.MOVES, Register.SEALED, Register.ANSWERS, Register.SEAT)
)
_RESTING, _PAUSES = (int(Status.PAUSED), int(Status.FINISHED)), int(Stop.PAUSES)


class PackedSnapshot(Snapshot):
    """A snapshot whose `slots` and `options` are unpacked only when something asks for them."""

    __slots__ = ("game", "packed", "rows", "width")

    def __init__(self, game: CompiledGame, packed: bytes, index: int, rows: bytes, width: int, seat: int) -> None:
        self.game, self.packed, self.index, self.answers = game, packed, index, ()
        self.rows, self.width, self.seat = rows, width, seat  # `width` is the bytes in a row, or 0 if this is no choice
        self.count = len(rows) // width if width else 0

    def __getattr__(self, name: str) -> object:
        """Fill in an attribute that has not been set yet."""
        if name == "cells":
            self.cells = memoryview(self.packed).cast("i")
        elif name == "slots":
            self.slots = tuple(self.cells)
        elif name == "options":
            self.options = [self.encoding(at) for at in range(self.count)] if self.width else None
        return object.__getattribute__(self, name)

    def encoding(self, at: int) -> Encoding:
        row = memoryview(self.rows)[at * self.width : (at + 1) * self.width]
        return self.game.decision(self.index).unpadded(row.cast("i").tolist())


class NativeMoves:
    """Makes a game's moves on one compiled runner. A lock lets several threads share that runner."""

    def __init__(self, game: CompiledGame) -> None:
        self._game, self._lock = game, threading.Lock()
        self._runner = runner = native_runner(game, Setup(0, Purpose.GAME))
        self._slots, self._rows = memoryview(runner.slots).cast("B"), memoryview(runner.rows).cast("B")
        self._walk = runner.compiled_walk.function
        self._memory, self._registers = address_of(runner.memory), address_of(runner.registers)
        self._widths = [_SLOT * each.answer.size if isinstance(each, c.Choice) else 0 for each in game.program.pauses]

    def after(self, snapshot: Snapshot, answer: int) -> Snapshot | None:
        """Take the option with this index, or give this answer to chance, and play on to the next such pause.

        Return None if play meets a fault or stops in a sealed block. The reference interpreter deals with those.
        """
        runner, registers, width = self._runner, self._runner.registers, self._widths[snapshot.index]
        with self._lock:
            if type(snapshot) is PackedSnapshot:
                self._slots[:] = snapshot.packed
                self._rows[:width] = snapshot.rows[answer * width : (answer + 1) * width]
            else:
                self._slots[:] = _packed(snapshot.slots)
                self._rows[:width] = _packed(padded(snapshot.encoding(answer), width // _SLOT)) if width else b""
            registers[_TURNS] = registers[_MOVES] = registers[_SEALED] = 0
            status = self._walk(self._memory, self._registers, WRITTEN if width else answer, _PAUSES)
            if status not in _RESTING or registers[_SEALED]:
                return None
            index = runner.slots[0]
            width = self._widths[index]
            rows = self._rows[: width * registers[_ANSWERS]].tobytes()
            return PackedSnapshot(
                self._game, self._slots.tobytes(), index, rows, width, registers[_SEAT] if width else UNKNOWN_SEAT
            )


def _packed(numbers: tuple[int, ...]) -> bytes:
    return array.array("i", numbers).tobytes()
