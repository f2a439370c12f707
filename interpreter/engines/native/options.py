"""Compiles a choice's options: to list them all, or to pick one by rejection sampling.

Random play needs only one option. To move a piece from any square to any other, it is far quicker to draw two squares
and test that move, again and again, than to list every move.
"""

from __future__ import annotations

from gdl import limits

from ...core import program as c
from .masks import mask_of
from .memory import unrolled_range
from .nodes import MaskedLoop, flattened, unmasked
from .statements import Statements


def most_options(body: c.Body) -> int:
    """A bound on how many it yields."""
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


def _yield_count(body: c.Body) -> int:
    return sum(isinstance(each, c.Yield) for each in flattened(body))


def can_sample(options: c.Body) -> bool:
    """Whether a draw of one round from each loop is a fair way to pick, which hides no error that listing would raise.

    So there must be one `Yield`, inside loops whose rounds can each be run alone, and nothing that can fail.
    """
    statements = flattened(options)
    if any(isinstance(s, c.Fail | c.Tick) for s in statements) or most_options(options) > limits.OPTIONS:
        return False
    if _yield_count(options) != 1:
        return False
    around_the_yield = [unmasked(s) for s in statements if _yield_count([s])]
    return all(s.independent for s in around_the_yield if isinstance(s, c.For))


class _Options(Statements):
    """Compiles with the flow's locals, but with fuel of its own. The code drafts each option in the choice's answer."""

    def __init__(self, flow: Statements, choice: c.Choice) -> None:
        super().__init__(flow.f, flow.memory, {})
        self.slots, self.choice = flow.slots, choice
        self.f.put(self.fuel, limits.STEPS)


class Enumerator(_Options):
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
        """Copies the first `width` fields of the draft to a new row, and pads it with zeros."""
        f, answer = self.f, self.choice.answer
        start = f.op("mul", f.get(self.count), answer.size)
        for at in unrolled_range(f, width):
            self.memory.store(f, self.rows, f.op("add", start, at), self.memory.load(f, answer, at))
        self.fill(self.rows, f.op("add", start, width), answer.size - width, 0)
        f.increment(self.count)


class RejectionSampler(_Options):
    """Runs one round, drawn evenly, of each loop, and goes to `accepted` if that is an option.

    Every option is as likely as any other, because how many rounds a draw is among never depends on an earlier draw.
    """

    def __init__(self, flow: Statements, choice: c.Choice, accepted: str) -> None:
        super().__init__(flow, choice)
        self._accepted, self._is_first = accepted, True

    def statement(self, s: c.Stmt) -> None:
        if isinstance(s, c.Yield):
            self.f.jump(self._accepted)
        elif isinstance(s, c.For | MaskedLoop) and _yield_count([s]):
            self._round(s)
        else:
            super().statement(s)

    def _round(self, s: c.For | MaskedLoop) -> None:
        f = self.f
        loop = s.loop if isinstance(s, MaskedLoop) else s
        is_outermost = self._is_first
        self._is_first = False
        if is_outermost and isinstance(s, MaskedLoop) and loop.most <= 64:
            mask = mask_of(self.expressions(), s.test).bits
            is_there = f.test("ne", mask)
            drawn = f.value(f"call i64 @one_of(ptr %r, i64 {f.select(is_there, mask, 1)})")
        else:
            # An inner loop's stop may depend on an earlier draw, so it draws below its bound, and rejects the excess.
            stop = self.expressions().number(loop.stop)
            among = f.intrinsic("smax", "i64", stop if is_outermost else loop.most, 1)
            drawn = f.value(f"call i64 @below(ptr %r, i64 {among})")
            is_there = f.test("slt", drawn, stop)
        with f.when(is_there):
            f.put(self.slot(loop.var), drawn)
            self.body(loop.body)
