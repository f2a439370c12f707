"""Compiles the code that lists all the options of a choice."""

from __future__ import annotations

from gdl import limits

from ...core import program as c
from .memory import unrolled_range
from .statements import Statements
from .vectors.nodes import flattened, unmasked


def most_options(body: c.Body) -> int:
    """Return an upper bound on the number of options that the body yields."""
    total = 0
    for s in map(unmasked, body):
        if isinstance(s, c.Yield):
            total += 1
        else:
            total += _most_rounds(s) * sum(map(most_options, c.bodies(s)))
    return total


def _most_rounds(s: c.Stmt) -> int:
    if isinstance(s, c.For):
        return s.most
    if isinstance(s, c.Block) and s.repeats:
        return limits.NUMBER
    return 1


def can_fail(options: c.Body) -> bool:
    return most_options(options) > limits.OPTIONS or any(isinstance(s, c.Fail | c.Tick) for s in flattened(options))


class Options(Statements):
    """Compiles a choice's options, with the locals of the surrounding code but a step limit (`fuel`) of their own.

    Each option is drafted in the choice's answer region.
    """

    def __init__(self, outer: Statements, choice: c.Choice) -> None:
        super().__init__(outer.f, outer.memory, {}, outer.outliner)
        self.slots, self.choice = outer.slots, choice
        self.f.put(self.fuel, limits.STEPS)


class Enumerator(Options):
    """Adds the options to `rows`, one after another, and counts them in the slot `count`."""

    def __init__(self, outer: Statements, choice: c.Choice, rows: c.Region, count: str) -> None:
        super().__init__(outer, choice)
        self.rows, self.count = rows, count
        self._is_bounded = most_options(choice.options) <= limits.OPTIONS

    def statement(self, s: c.Stmt) -> None:
        if not isinstance(s, c.Yield):
            return super().statement(s)
        if not self._is_bounded:
            self.fail_if(self.f.test("sge", self.f.get(self.count), limits.OPTIONS))
        self.append(s.width)

    def append(self, width: int) -> None:
        """Copy the first `width` fields of the drafted option to a new row, and pad the row with zeros."""
        f, answer = self.f, self.choice.answer
        start = f.op("mul", f.get(self.count), answer.size)
        for at in unrolled_range(f, width):
            self.memory.store(f, self.rows, f.op("add", start, at), self.memory.load(f, answer, at))
        self.fill(self.rows, f.op("add", start, width), answer.size - width, 0)
        f.increment(self.count)
