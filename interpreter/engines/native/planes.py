"""Keeps a small board as bit sets beside its cells: one for where there is a piece, and one for each bit of which.

Comparing all the cells at once is slow just after one of them was written. Comparing these is not.
"""

from __future__ import annotations

from gdl.things import NONE

from ...core import program as c
from .ir import Function, Value

_MOST_KINDS = 4


def has_planes(region: c.Region) -> bool:
    return 0 < region.kinds <= _MOST_KINDS and 0 < region.size <= 64


def plane_count(region: c.Region) -> int:
    return 1 + (region.kinds - 1).bit_length()


class Planes:
    """`pointer` is where they are kept."""

    def __init__(self, f: Function, region: c.Region, pointer: str) -> None:
        self.f, self.region, self._pointer = f, region, pointer
        self._apart = f", align 4{f.module.apart('planes')}"

    def get(self, plane: int) -> str:
        return self.f.value(f"load i64, ptr {self.f.at(self._pointer, plane, 'i64')}{self._apart}")

    def put(self, plane: int, bits: Value) -> None:
        self.f.do(f"store i64 {bits}, ptr {self.f.at(self._pointer, plane, 'i64')}{self._apart}")

    def _flag(self, plane: int, value: Value) -> str:
        """1 if a cell with this value is in the plane."""
        f = self.f
        return f.op("and", f.op("lshr", value, plane - 1), 1) if plane else f.select(f.test("ne", value, NONE), 1, 0)

    def note(self, index: Value, value: Value) -> None:
        f = self.f
        others = f.op("xor", f.op("shl", 1, index), -1)
        for plane in range(plane_count(self.region)):
            self.put(
                plane, f.op("or", f.op("and", self.get(plane), others), f.op("shl", self._flag(plane, value), index))
            )

    def holding(self, value: Value) -> str:
        """The cells that have this value."""
        f, bits = self.f, self.get(0)
        for plane in range(1, plane_count(self.region)):
            bits = f.op("and", bits, f.op("xor", self.get(plane), f.op("sub", self._flag(plane, value), 1)))
        bits = f.select(f.test("ult", value, self.region.kinds), bits, 0)
        return f.select(f.test("eq", value, NONE), f.op("xor", self.get(0), -1), bits)
