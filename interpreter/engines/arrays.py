"""Flat arrays of numbers, which Python and compiled code can both read and write."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
import numpy.typing as npt

# An item of a memoryview is a Python number, so arithmetic on it does not wrap as NumPy's does.
Ints: TypeAlias = "memoryview[int]"  # of 32 bits
Longs: TypeAlias = "memoryview[int]"  # of 64 bits
Floats: TypeAlias = "memoryview[float]"


def ints(contents: npt.ArrayLike) -> Ints:
    """Return a flat copy of the numbers as 32-bit integers.

    Every array from this module has a spare item after its end. A compiled kernel sends an out-of-range index to item
    0, and the spare item makes that safe even in an empty array.
    """
    return np.append(np.asarray(contents, np.int32), np.int32(0)).data[:-1]


def floats(contents: npt.ArrayLike) -> Floats:
    return np.append(np.asarray(contents, np.float64), 0.0).data.cast("B").cast("d")[:-1]


def blank_ints(size: int) -> Ints:
    return np.zeros(size + 1, np.int32).data[:-1]


def blank_floats(size: int) -> Floats:
    return np.zeros(size + 1, np.float64).data.cast("B").cast("d")[:-1]


def address_of(array: Ints | Floats) -> int:
    address: int = np.asarray(array).ctypes.data
    return address
