"""Flat arrays of numbers, which Python and compiled code can both read and write."""

from __future__ import annotations

import array
import itertools
import mmap
from collections.abc import Iterable
from typing import TypeAlias

# An item of a memoryview is a Python number, so arithmetic on it does not wrap as NumPy's does.
Ints: TypeAlias = "memoryview[int]"  # of 32 bits
Longs: TypeAlias = "memoryview[int]"  # of 64 bits
Floats: TypeAlias = "memoryview[float]"
_LARGE = 1 << 20  # bytes


def ints(contents: Iterable[int]) -> Ints:
    """Return a copy of the numbers as 32-bit integers.

    Every array from this module has a spare item after its end. A compiled kernel sends an out-of-range index to item
    0, and the spare item makes that safe even in an empty array.
    """
    return memoryview(array.array("i", [*contents, 0]))[:-1]


def flat_ints(rows: Iterable[Iterable[int]]) -> Ints:
    """Return the rows of a table, one after another."""
    return ints(itertools.chain.from_iterable(rows))


def floats(contents: Iterable[float]) -> Floats:
    return memoryview(array.array("d", [*contents, 0.0])).cast("B").cast("d")[:-1]


def _zeros(size: int) -> memoryview[int]:
    """Return so many bytes. Most of a large array is never used, so it is mapped, and gets its pages only as needed."""
    return memoryview(mmap.mmap(-1, size, access=mmap.ACCESS_COPY) if size > _LARGE else bytearray(size))


def blank_ints(size: int) -> Ints:
    return _zeros(4 * (size + 1)).cast("i")[:-1]


def blank_floats(size: int) -> Floats:
    return _zeros(8 * (size + 1)).cast("d")[:-1]
