"""Makes the moves of the public `State` in compiled code. A state keeps its slots and options as packed bytes."""

from __future__ import annotations

import array
import ctypes
import functools
import itertools
import mmap
import threading
from collections.abc import Sequence

from ...core.reference import Encoding, padded
from ...runtime.compiled import CompiledGame
from ...runtime.state import UNKNOWN_SEAT, Slots, Snapshot
from ..protocol import Purpose, Setup
from .memory import address_of
from .packing import SLOT, row_widths, unpacked
from .runner import code_for, runner_of


class PackedSnapshot(Snapshot):
    """A snapshot whose `slots` and `options` are unpacked only when something asks for them."""

    answers = ()

    def __init__(self, moves: NativeMoves, packed: bytes, index: int, seat: int, count: int) -> None:
        self.moves, self.packed = moves, packed
        self.index, self.seat, self.count = index, seat, count

    @property
    def cells(self) -> Sequence[int]:
        return memoryview(self.packed)[: self.moves.size].cast("i")

    @functools.cached_property
    def slots(self) -> Slots:  # type: ignore[override]
        return tuple(self.cells)

    @functools.cached_property
    def options(self) -> list[Encoding] | None:  # type: ignore[override]
        return [self.encoding(at) for at in range(self.count)] or None

    def encoding(self, at: int) -> Encoding:
        moves = self.moves
        row = memoryview(self.packed)[moves.size + at * moves.widths[self.index] :][: moves.widths[self.index]]
        return moves.game.decision(self.index).unpadded(row.cast("i").tolist())


class NativeMoves:
    """Makes a game's moves on one compiled runner. A lock lets several threads share that runner."""

    def __init__(self, game: CompiledGame) -> None:
        code = code_for(game, steered=True)
        self.game, self.size, self.widths = game, SLOT * len(game.program.start), row_widths(game.program)
        self._lock, self._runner = threading.Lock(), runner_of(code, game, Setup(0, Purpose.GAME))
        self._next = mmap.mmap(
            -1, self.size + SLOT * code.rows.size, access=mmap.ACCESS_COPY
        )  # a slice of it is `bytes`
        places = (
            address_of(self._runner.memory),
            address_of(self._runner.registers),
            ctypes.addressof(ctypes.c_char.from_buffer(self._next)),
        )
        self._addresses = bytes((ctypes.c_void_p * len(places))(*places))
        self._move = ctypes.CFUNCTYPE(ctypes.c_int64)(code.move)  # with no types to check, ctypes calls twice as fast
        self._described = functools.lru_cache(4096)(self._description)

    def after(self, snapshot: Snapshot, answer: int) -> Snapshot | None:
        """Take the option with this index, or give this answer to chance, and play on to the next such pause.

        Return None if play meets a fault or stops in a sealed block. The reference interpreter deals with those.
        """
        packed = snapshot.packed if isinstance(snapshot, PackedSnapshot) else self._packed(snapshot)
        with self._lock:
            if not (result := self._move(self._addresses, packed, answer)):
                return None
            index, seat, count, used = self._described(result)
            return PackedSnapshot(self, self._next[used], index, seat, count)

    def _description(self, result: int) -> tuple[int, int, int, slice]:
        """Return the pause, the seat, the number of options, and the bytes that such a state takes up."""
        index, seat, count = unpacked(result)
        return index, seat if count else UNKNOWN_SEAT, count, slice(self.size + count * self.widths[index])

    def _packed(self, snapshot: Snapshot) -> bytes:
        rows = (padded(each, self.widths[snapshot.index] // SLOT) for each in snapshot.options or ())
        return array.array("i", itertools.chain(snapshot.slots, *rows)).tobytes()
