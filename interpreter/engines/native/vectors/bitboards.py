"""Keeps a small board as bitboards beside its cells: 64-bit integers with a bit for each cell.

Bitboard 0 marks the occupied cells. Each of the others holds one binary digit of the kind of piece in each cell:

    cell          3  2  1  0
    kind          1  -  0  1
    bitboard 0    1  0  1  1     occupied
    bitboard 1    1  0  0  1     the kind's lowest bit

So the cells of kind 0 are `bitboard[0] & ~bitboard[1]`. A vector load of the cells could tell the same, but the
processor stalls on one that comes just after a store to a single cell, and a win is checked just after a move.
"""

from __future__ import annotations

from gdl.model.types import NONE

from ....core import program as c
from ..ir import Function, Value

_MOST_KINDS = 4
OCCUPIED = 0  # the first bitboard


def has_bitboards(region: c.Region) -> bool:
    return 0 < region.kinds <= _MOST_KINDS and 0 < region.size <= 64


def bitboard_count(region: c.Region) -> int:
    return 1 + (region.kinds - 1).bit_length()


class Bitboards:
    """Writes the code that reads and updates one region's bitboards, which are kept at `pointer`."""

    def __init__(self, f: Function, region: c.Region, pointer: str) -> None:
        self.f, self.region, self._pointer = f, region, pointer
        self._suffix = f", align 4{f.module.alias_tag('bitboards')}"

    def get(self, number: int) -> str:
        return self.f.value(f"load i64, ptr {self.f.at(self._pointer, number, 'i64')}{self._suffix}")

    def put(self, number: int, bits: Value) -> None:
        self.f.do(f"store i64 {bits}, ptr {self.f.at(self._pointer, number, 'i64')}{self._suffix}")

    def _bit(self, number: int, value: Value) -> str:
        """Return the bit, 0 or 1, that a cell with this value has in one bitboard."""
        f = self.f
        if number == OCCUPIED:
            return f.select(f.test("ne", value, NONE), 1, 0)
        return f.op("and", f.op("lshr", value, number - 1), 1)

    def update(self, cell: Value, value: Value) -> None:
        """Update the bitboards after the value is stored in one cell."""
        f = self.f
        other_cells = f.op("xor", f.op("shl", 1, cell), -1)
        for number in range(bitboard_count(self.region)):
            cleared = f.op("and", self.get(number), other_cells)
            self.put(number, f.op("or", cleared, f.op("shl", self._bit(number, value), cell)))

    def cells_with(self, value: Value) -> str:
        """Return a mask of the cells that hold this value. The value may be NONE, or may be no valid kind."""
        f = self.f
        cells = self.get(OCCUPIED)
        for number in range(1, bitboard_count(self.region)):
            digits = self.get(number)
            flip = f.op("sub", self._bit(number, value), 1)  # all ones where the digit must be 0
            cells = f.op("and", cells, f.op("xor", digits, flip))
        cells = f.select(f.test("ult", value, self.region.kinds), cells, 0)
        return f.select(f.test("eq", value, NONE), f.op("xor", self.get(OCCUPIED), -1), cells)
