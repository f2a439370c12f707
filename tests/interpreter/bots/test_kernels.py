"""The subset of Python in which the bots are written means the same compiled as it does run."""

from __future__ import annotations

import functools
import math

import pytest
from attrs import define
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("llvmlite")

from gdl.interpreter.bots.kernels.basics import Random, mixed
from gdl.interpreter.bots.native.binding import Binder, CompiledKernels
from gdl.interpreter.engines.arrays import Floats, Ints, blank_floats, ints

LIMIT = 40


@define
class Sums:
    items: Ints
    results: Floats
    streams: tuple[Random, ...]
    scale: float
    calls: int = 0

    def everything(self, number: int) -> int:
        self.calls += 1
        total, lowest = 0, 1e9
        for item in self.items[1:]:
            if item < 0 and not item & 1:
                continue
            if item > LIMIT or -3 <= item < -1:
                break
            total += abs(item) // 3 + (~item >> 1) + (item if number else -item) * (item > 2)
            lowest = min(lowest, item * self.scale)
        while number > 1:
            number, total = number // 2, total ^ mixed(number) % 7
        for stream in self.streams:
            total += stream.below(10)
        self.items[:2] = self.items[1:3]
        self.results[0], self.results[1] = lowest / 3, math.sqrt(abs(total))
        return total + int(self.results[1]) + len(self.items[2:99])

    def stray(self, index: int) -> int:
        self.items[index] = 7
        self.items[index : index + 2] = self.items
        return self.items[index] // (index - index)

    def listed(self) -> int:
        return len([1])


@functools.cache
def code():
    return CompiledKernels({Sums: ("everything", "stray")}, {})


def made(items):
    shared = Random(5)
    return Sums(ints(items), blank_floats(2), (shared, Random(6), shared), 0.3)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=9), st.integers(0, 2**40))
def test_compiled_code_gives_what_python_gives(items, number):
    plain, compiled = made(items), Binder(code()).bound(made(items))
    for each in (plain, compiled):
        each.scale *= 2
    assert [plain.everything(number) for _ in range(2)] == [compiled.everything(number) for _ in range(2)]
    assert (plain.items, plain.results, plain.calls) == (compiled.items, compiled.results, compiled.calls)


@pytest.mark.parametrize("index", [-1, 3, 2**40, -(2**40)])
def test_no_index_leaves_its_array_and_no_division_traps(index):
    around = ints(range(10, 19))
    kernel = made([])
    kernel.items = around[3:6]
    assert Binder(code()).bound(kernel).stray(index) == 7
    assert around.tolist() == [10, 11, 12, 7, 14, 15, 16, 17, 18]


def test_what_is_not_in_the_subset_is_named():
    with pytest.raises(TypeError, match=r"cannot have `\[1\]`"):
        CompiledKernels({Sums: ("listed",)}, {})
