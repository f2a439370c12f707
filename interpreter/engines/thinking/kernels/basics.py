"""What all kernels share: arrays, random numbers, and what they need of an engine."""

from __future__ import annotations

import enum
from typing import Protocol, TypeAlias

import numpy as np
import numpy.typing as npt
from attrs import define

# An item of a memoryview is a Python number, so arithmetic on it does not wrap as NumPy's does.
Ints: TypeAlias = "memoryview[int]"  # of 32 bits
Floats: TypeAlias = "memoryview[float]"

_WORD = 0xFFFFFFFF
_GOLDEN = 0x9E3779B9


def ints(contents: npt.ArrayLike) -> Ints:
    """A flat copy. Like every array of a kernel it has one spare item after it, for an index that is out of range."""
    return np.append(np.asarray(contents, np.int32), np.int32(0)).data[:-1]


def floats(contents: npt.ArrayLike) -> Floats:
    return np.append(np.asarray(contents, np.float64), 0.0).data.cast("B").cast("d")[:-1]


def blank_ints(size: int) -> Ints:
    return np.zeros(size + 1, np.int32).data[:-1]


def blank_floats(size: int) -> Floats:
    return np.zeros(size + 1, np.float64).data.cast("B").cast("d")[:-1]


def mixed(number: int) -> int:
    """A hash of the low 32 bits. No product passes 63 bits, so Python and machine code agree."""
    number &= _WORD
    number = (number ^ number >> 16) * 0x21F0AAAD & _WORD
    number = (number ^ number >> 15) * 0x735A2D97 & _WORD
    return number ^ number >> 15


@define
class Random:
    state: int = 0

    def seed(self, number: int) -> None:
        self.state = mixed(number)

    def word(self) -> int:
        self.state = (self.state + _GOLDEN) & _WORD
        return mixed(self.state)

    def below(self, count: int) -> int:
        return self.word() * count >> 32

    def unit(self) -> float:
        return self.word() / (_WORD + 1)


class Purpose(enum.Enum):
    """Of a runner. The chance of the last two has nothing to do with that of any real game."""

    GAME = enum.auto()
    SIMULATION = enum.auto()  # of a search
    TRIAL = enum.auto()  # of one option; where it would stop at another seat's sealed choice, it lists no options


class Runner(Protocol):
    """One game in play. Whatever it does not stop at is answered at random. A status is a `protocol.Status`."""

    slots: Ints
    rows: Ints  # the options of the choice that it has stopped at, each padded to the width of the answer
    before_seal: Ints  # the state as the latest sealed block began

    def restart(self, start: Ints, number: int) -> None:
        """The same number brings the same chance."""

    def limit_turns(self, turns: int) -> None:
        """It stops as TOO_LONG when more than so many have begun since the restart."""

    def walk(self, stop: int) -> int:
        """Plays on. If it is at a pause that `stop` names, it stays there, and lists the options."""

    def take(self, option: Ints, stop: int) -> int:
        """Answers the choice that it is at with one of the rows, unchecked, and plays on."""

    def seat(self) -> int: ...

    def count(self) -> int:
        """How many options there are."""

    def turns(self) -> int: ...

    def first(self) -> int:
        """Who took the first turn."""

    def sealed(self) -> int:
        """The seats of the sealed block that is under way."""

    def set_sealed(self, seats: int) -> None:
        """For a restart in the middle of such a block."""


class Gauge(Protocol):
    """Runs the code of `lowering/measures.py`."""

    readings: Floats

    def read(self, slots: Ints) -> None: ...
