"""Where compiled code keeps things: a run of 32-bit words that starts with the state, and a few 64-bit registers."""

from __future__ import annotations

import enum
from collections.abc import Iterator

from ...core import program as c
from .ir import Function, Module, Value
from .nodes import MOST_LANES
from .planes import Planes, has_planes, plane_count

MARGIN = 2 * MOST_LANES  # words before and after, so that a sieve may read past either end of a region


class Register(enum.IntEnum):
    # What the caller asks for
    SEED = 0
    TURN_LIMIT = enum.auto()
    UNTIL = enum.auto()  # a bit for each status that ends a batch
    HABIT = enum.auto()
    STUBBORN = enum.auto()
    STREAKY = enum.auto()
    STOP = enum.auto()  # see `protocol.Stop`
    GIVEN = enum.auto()  # the answer to the first pause, or -1
    LOG = enum.auto()  # an address
    LOG_ROOM = enum.auto()
    # How the game stands
    GAME_SEED = enum.auto()
    RANDOM = enum.auto()
    TURNS = enum.auto()
    MOVES = enum.auto()
    FIRST = enum.auto()
    LOGGED = enum.auto()
    ANSWERS = enum.auto()  # how many the pause that it stopped at has
    SEAT = enum.auto()  # whose choice that is, or -1
    WEIGHT = enum.auto()  # of the given answer
    TOTAL = enum.auto()  # of all the weights there


def read(f: Function, register: Register) -> str:
    return f.value(f"load i64, ptr {f.at('%r', int(register), 'i64')}{f.module.apart('registers')}")


def write(f: Function, register: Register, value: Value) -> None:
    f.do(f"store i64 {value}, ptr {f.at('%r', int(register), 'i64')}{f.module.apart('registers')}")


class Memory:
    def __init__(self, program: c.Program, module: Module) -> None:
        self.module, self.size = module, len(program.start)
        self._reach = 0
        self.places: dict[c.Region, int] = {}
        self.streaks = self.region(len(program.pauses))  # at each pause, 1 more than what chance last brought
        self.landmarks = self.region(program.token_count)
        self.planes = {each: self.region(2 * plane_count(each)) for each in program.regions if has_planes(each)}

    def region(self, size: int) -> c.Region:
        self.place(region := c.Region("", size, c.Lifetime.LOCAL))
        return region

    def place(self, region: c.Region) -> int:
        if region.base is not None:
            return region.base
        if region not in self.places:
            self.places[region], self.size = self.size, self.size + max(region.size, 1)
        return self.places[region]

    def pointer(self, f: Function, region: c.Region) -> str:
        if region.lifetime is c.Lifetime.TABLE:
            return self.module.table(region, [*region.contents, *[0] * (_span(region) - region.size)])
        return f.at("%m", self.place(region))

    def apart(self, region: c.Region) -> str:
        return "" if region.lifetime is c.Lifetime.TABLE else self.module.apart(self.place(region))

    def load(self, f: Function, region: c.Region, index: Value) -> str:
        return f.load(self.pointer(f, region), self._within(f, region, index), self.apart(region))

    def store(self, f: Function, region: c.Region, index: Value, value: Value) -> None:
        f.store(self.pointer(f, region), index := self._within(f, region, index), value, self.apart(region))
        if region in self.planes:
            self.planes_of(f, region).note(index, value)

    def planes_of(self, f: Function, region: c.Region) -> Planes:
        return Planes(f, region, self.pointer(f, self.planes[region]))

    def _within(self, f: Function, region: c.Region, index: Value) -> Value:
        """The core checks every index that matters. This keeps any other, such as one worked out early, in our memory."""
        if region.lifetime is not c.Lifetime.TABLE:
            self._reach = max(self._reach, self.place(region) + _span(region))
        return f.op("and", index, _span(region) - 1)

    @property
    def words(self) -> int:
        return max(self.size, self._reach)


def _span(region: c.Region) -> int:
    """Its size, rounded up to a power of two."""
    return 1 << max(region.size - 1, 0).bit_length()


def run_of(f: Function, count: int) -> Iterator[Value]:
    """Each index below the count: written out if they are few, or else as one loop."""
    if count <= 8:
        yield from range(count)
    else:
        with f.count(count) as index:
            yield index
