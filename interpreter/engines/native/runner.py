"""The kernels through which the bots' other kernels call a compiled game."""

from __future__ import annotations

from typing import TypeAlias

from attrs import define, frozen

from ..protocol import NO_ANSWER
from ..thinking.kernels.basics import Floats, Ints
from .memory import Register
from .shortcuts import WRITTEN

Longs: TypeAlias = "memoryview[int]"  # of 64 bits


@frozen
class Foreign:
    """A compiled function, which only compiled kernels can call."""

    address: int
    owner: object  # of the machine code

    def __call__(self, *arguments: int | Ints | Floats) -> int:
        raise NotImplementedError


@define
class NativeRunner:
    memory: Ints
    registers: Longs
    slots: Ints
    rows: Ints
    before_seal: Ints
    compiled_restart: Foreign
    compiled_walk: Foreign

    def restart(self, start: Ints, number: int) -> None:
        self.compiled_restart(self.memory, self.registers, start, number)
        self.registers[Register.SEALED] = 0

    def limit_turns(self, turns: int) -> None:
        self.registers[Register.TURN_LIMIT] = turns

    def walk(self, stop: int) -> int:
        return self.compiled_walk(self.memory, self.registers, NO_ANSWER, stop)

    def take(self, option: Ints, stop: int) -> int:
        self.rows[: len(option)] = option
        return self.compiled_walk(self.memory, self.registers, WRITTEN, stop)

    def seat(self) -> int:
        return self.registers[Register.SEAT]

    def count(self) -> int:
        return self.registers[Register.ANSWERS]

    def turns(self) -> int:
        return self.registers[Register.TURNS]

    def first(self) -> int:
        return self.registers[Register.FIRST]

    def sealed(self) -> int:
        return self.registers[Register.SEALED]

    def set_sealed(self, seats: int) -> None:
        self.registers[Register.SEALED] = seats


@define
class NativeGauge:
    """It has memory of its own, since the measures need room beside the state."""

    memory: Ints
    readings: Floats
    compiled_measures: Foreign

    def read(self, slots: Ints) -> None:
        self.memory[: len(slots)] = slots
        if self.compiled_measures(self.memory, self.readings):
            for at in range(len(self.readings)):
                self.readings[at] = 0.0
