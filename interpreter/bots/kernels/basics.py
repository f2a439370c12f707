"""What all the kernels share: a hash, random numbers, and the protocol for reading a position's measures."""

from __future__ import annotations

from typing import Protocol

from attrs import define

from ...engines.arrays import Floats, Ints

_WORD = 0xFFFFFFFF
_GOLDEN = 0x9E3779B9


def mixed(number: int) -> int:
    """Return a hash of the number's low 32 bits. No product passes 63 bits, so Python and machine code agree."""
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


class Evaluator(Protocol):
    """Runs the code that `bots/measures.py` writes. `read` fills `readings` with the measures of a state."""

    readings: Floats

    def read(self, slots: Ints) -> None: ...
