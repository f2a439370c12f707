"""Compiles a choice's options: to list them all, or to draw a candidate and test it."""

from __future__ import annotations

from gdl import limits

from ...core import program as c
from .ir import Value
from .memory import run_of
from .nodes import Each, flattened
from .statements import Statements


def most_options(body: c.Body) -> int:
    """A bound on how many it yields."""
    total = 0
    for s in body:
        loop = s.loop if isinstance(s, Each) else s
        rounds = loop.most if isinstance(loop, c.For) else limits.NUMBER if getattr(s, "repeats", False) else 1
        total += isinstance(s, c.Yield) + rounds * sum(map(most_options, c.bodies(loop)))
    return total


def _yields(s: c.Stmt) -> int:
    return sum(isinstance(each, c.Yield) for each in flattened([s]))


def can_probe(options: c.Body) -> bool:
    """Whether each option is one round of each of some loops, and listing them all could raise no error."""
    statements = flattened(options)
    if any(isinstance(s, c.Fail | c.Tick) for s in statements) or sum(map(_yields, options)) != 1:
        return False
    loops = [s.loop if isinstance(s, Each) else s for s in statements if _yields(s)]
    return most_options(options) <= limits.OPTIONS and all(
        loop.independent for loop in loops if isinstance(loop, c.For)
    )


class _Options(Statements):
    """Runs with the flow's locals, but with fuel of its own, and writes each option as a draft."""

    def __init__(self, flow: Statements, choice: c.Choice) -> None:
        super().__init__(flow.f, flow.memory, {})
        self._slots, self.choice = flow._slots, choice
        self.f.put(self.fuel, limits.STEPS)

    def copy(self, region: c.Region, start: Value, width: int) -> None:
        """The draft, with nothing beyond its width."""
        f, answer = self.f, self.choice.answer
        for at in run_of(f, width):
            self.memory.store(f, region, f.op("add", start, at), self.memory.load(f, answer, at))
        self.fill(region, f.op("add", start, width), answer.size - width, 0)


class Lister(_Options):
    """Leaves the options in `rows`, one after another, and their number in the slot `count`."""

    def __init__(self, flow: Statements, choice: c.Choice, rows: c.Region) -> None:
        super().__init__(flow, choice)
        self.rows, self.count = rows, self.f.slot()
        self._is_bounded = most_options(choice.options) <= limits.OPTIONS
        self.f.put(self.count, 0)

    def statement(self, s: c.Stmt) -> None:
        if not isinstance(s, c.Yield):
            return super().statement(s)
        if not self._is_bounded:
            self.fail_if(self.f.test("sge", self.f.get(self.count), limits.OPTIONS))
        self.append(s.width)

    def append(self, width: int) -> None:
        self.copy(self.rows, self.f.op("mul", self.f.get(self.count), self.choice.answer.size), width)
        self.f.increase(self.count)


class Prober(_Options):
    """Runs one round, drawn evenly, of each loop, and goes to `accepted` if that is an option.

    Every option is as likely as any other, because how many rounds a draw is among never depends on an earlier draw.
    """

    def __init__(self, flow: Statements, choice: c.Choice, accepted: str) -> None:
        super().__init__(flow, choice)
        self._accepted, self._is_first = accepted, True

    def statement(self, s: c.Stmt) -> None:
        if isinstance(s, c.Yield):
            self.f.jump(self._accepted)
        elif isinstance(s, c.For | Each) and _yields(s):
            self._round(s)
        else:
            super().statement(s)

    def _round(self, s: c.For | Each) -> None:
        f, loop, is_first = self.f, s.loop if isinstance(s, Each) else s, self._is_first
        self._is_first = False
        if is_first and isinstance(s, Each) and loop.most <= 64:
            mask, _ = self.now.mask(s.sieve)
            is_there = f.test("ne", mask)
            drawn = f.value(f"call i64 @one_of(ptr %r, i64 {f.select(is_there, mask, 1)})")
        else:
            stop = self.now.number(loop.stop)
            among = f.intrinsic("smax", "i64", stop if is_first else loop.most, 1)
            is_there = f.test("slt", drawn := f.value(f"call i64 @below(ptr %r, i64 {among})"), stop)
        with f.when(is_there):
            f.put(self.slot(loop.var), drawn)
            self.body(loop.body)
