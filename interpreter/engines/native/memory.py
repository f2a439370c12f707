"""Where compiled code keeps things: one array of 32-bit slots, `%m`, and a few 64-bit registers, `%r`.

The array starts with the state. After it come the regions that are not part of the state, as they are first used.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gdl.source import Source, Span

from ...core import program as c
from ..arrays import Floats, Ints
from ..protocol import Vector
from .ir import Function, Module, Value
from .vectors.bitboards import Bitboards, bitboard_count, has_bitboards
from .vectors.nodes import MARGIN

if TYPE_CHECKING:
    from .remembering import Memo, Watch


class Register(enum.IntEnum):
    # What the caller asks for
    SEED = 0
    TURN_LIMIT = enum.auto()
    UNTIL = enum.auto()  # a bit for each status that ends a batch
    HABIT = enum.auto()
    STUBBORN = enum.auto()
    STREAKY = enum.auto()
    CHANCE_BY_TURN = enum.auto()  # each turn starts chance afresh, so that two lines of a search meet the same dice
    # A game whose number has none of these bits gets unlimited CHECKS. With -1, every game but game 0 gets none.
    UNCHECKED = enum.auto()
    STOP = enum.auto()  # see `protocol.Stop`
    GIVEN = enum.auto()  # the answer to the first pause, or -1, or `shortcuts.WRITTEN`
    LOG = enum.auto()  # the address of the log, or 0 to keep no log
    LOG_ROOM = enum.auto()
    BEFORE_SEAL = enum.auto()  # an address to copy the state to as each sealed block begins, or 0
    STOPS_AT_SEAL = enum.auto()  # whether to stop before the next seat's part of a sealed block, listing no options
    # How the game stands
    SEALED = enum.auto()  # the seats of the current sealed block; tracked only if BEFORE_SEAL is set
    GAME_SEED = enum.auto()
    CHECKS = enum.auto()  # how many more times options may be listed just to find errors; see `picking.py`
    CHOICES = enum.auto()  # the state of the players' random stream
    CHANCE = enum.auto()  # the state of chance's random stream
    TURNS = enum.auto()
    MOVES = enum.auto()
    FIRST = enum.auto()
    CHOSEN = enum.auto()  # how many choices have been made
    LOGGED = enum.auto()
    ANSWERS = enum.auto()  # how many possible answers the current pause has
    SEAT = enum.auto()  # the seat that chooses there, or -1
    WEIGHT = enum.auto()  # the weight of the given answer
    TOTAL = enum.auto()  # the sum of the weights of all the answers at that pause


def read(f: Function, register: Register) -> str:
    return f.value(f"load i64, ptr {f.at('%r', int(register), 'i64')}{f.module.alias_tag('registers')}")


def write(f: Function, register: Register, value: Value) -> None:
    f.do(f"store i64 {value}, ptr {f.at('%r', int(register), 'i64')}{f.module.alias_tag('registers')}")


class Memory:
    def __init__(self, program: c.Program, module: Module, notes_lines: bool = False) -> None:
        self.module, self.size = module, len(program.start)
        self._reach = 0  # the end of what a masked index can touch
        self.places: dict[c.Region, int] = {}
        self._lists = {each for each in program.regions if each.lifetime is c.Lifetime.LOCAL}
        self.streaks = self.region(len(program.pauses))  # for each pause, its last chance outcome plus 1
        self.landmarks = self.region(program.meaning_count)
        self.line = self.region(1)  # for the profiler: the number of the line that play is at, from 1
        self.lines: dict[tuple[Source, int], tuple[int, Span]] = {}  # each line's number and a span on it
        self._notes_lines = notes_lines
        self.watches: dict[c.Region, Watch] = {}  # `remembering.py` fills in these three
        self.memos: dict[c.Stmt, Memo] = {}
        self.inside_memos: dict[c.Stmt, Memo] = {}
        self.bitboards = {
            each: self.region(2 * bitboard_count(each)) for each in program.regions if has_bitboards(each)
        }

    def region(self, size: int) -> c.Region:
        """Allocate a new region outside the state, and return it."""
        region = c.Region("", size, c.Lifetime.LOCAL)
        self.place(region)
        return region

    def place(self, region: c.Region) -> int:
        if region.base is not None:
            return region.base
        if region not in self.places:
            self.places[region] = self.size
            self.size += max(region.size, 1)
        return self.places[region]

    def pointer(self, f: Function, region: c.Region) -> str:
        if region.lifetime is c.Lifetime.TABLE:
            padding = [0] * (padded_size(region) - region.size)
            return self.module.constant_array(region, [*region.contents, *padding])
        if f.is_shared and region in self._lists:
            return f.lists.setdefault(region, f"%list{len(f.lists)}")
        return f.at("%m", self.place(region))

    def alias_tag(self, f: Function, region: c.Region) -> str:
        if region.lifetime is c.Lifetime.TABLE or (f.is_shared and region in self._lists):
            return ""
        return self.module.alias_tag(self.place(region))

    def load(self, f: Function, region: c.Region, index: Value) -> str:
        return f.load(self.pointer(f, region), self._masked(f, region, index), self.alias_tag(f, region))

    def store(self, f: Function, region: c.Region, index: Value, value: Value) -> None:
        pointer = self.pointer(f, region)
        index = self._masked(f, region, index)
        if region in self.watches:
            for piece in (f.load(pointer, index, self.alias_tag(f, region)), value):
                self.watches[region].outdate(f, piece, index)
        f.store(pointer, index, value, self.alias_tag(f, region))
        if region in self.bitboards:
            self.bitboards_of(f, region).update(index, value)

    def note_line(self, f: Function, span: Span | None) -> None:
        if span and self._notes_lines:
            number, _ = self.lines.setdefault((span.source, span.line), (len(self.lines) + 1, span))
            f.do(f"store volatile i32 {number}, ptr {self.pointer(f, self.line)}{self.alias_tag(f, self.line)}")

    def bitboards_of(self, f: Function, region: c.Region) -> Bitboards:
        return Bitboards(f, region, self.pointer(f, self.bitboards[region]))

    def _masked(self, f: Function, region: c.Region, index: Value) -> Value:
        """Return the index, masked so that it cannot reach outside the game's memory.

        The core checks every index that matters. But both sides of a `Select` are worked out here, and lane tests are
        made ahead of their loops, so an index whose value is never used can be out of bounds.
        """
        if region.lifetime is not c.Lifetime.TABLE:
            self._reach = max(self._reach, self.place(region) + padded_size(region))
        if isinstance(index, int):
            return index & (padded_size(region) - 1)
        return f.op("and", index, padded_size(region) - 1)

    def allocated(self) -> Vector:
        """Return a new array for `%m`, with a margin on either side. Call this only after all the code is written."""
        return np.zeros(max(self.size, self._reach) + 2 * MARGIN, np.int32)[MARGIN:]


def padded_size(region: c.Region) -> int:
    """Return the region's size, rounded up to a power of two."""
    return 1 << max(region.size - 1, 0).bit_length()


def unrolled_range(f: Function, count: int) -> Iterator[Value]:
    """Yield each index below a small count as a constant. For a larger count, write a loop and yield its index."""
    if count <= 8:
        yield from range(count)
    else:
        with f.count(count) as index:
            yield index


def address_of(array: Ints | Floats) -> int:
    address: int = np.asarray(array).ctypes.data
    return address
