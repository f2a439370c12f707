"""Compiles the statements that do not pause. A fault only ends the game: the reference interpreter words it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping

from attrs import frozen

from gdl import limits

from ...core import program as c
from ..protocol import Status
from .expressions import Expressions
from .halting import is_halted
from .ir import Function, Value
from .masks import Mask, has_line, mask_of
from .memory import Memory, unrolled_range
from .nodes import AnyLine, CountLanes, MaskedLoop


@frozen
class Callee:
    """A compiled procedure, and the regions that it touches."""

    name: str
    reads: frozenset[c.Region]
    writes: frozenset[c.Region]


class Statements:
    def __init__(self, f: Function, memory: Memory, callees: Mapping[c.Procedure, Callee]) -> None:
        self.f, self.memory, self.callees = f, memory, callees
        self.fuel = f.slot(initial=limits.STEPS)  # the steps that are left before the next pause
        self.slots: dict[c.Var, str] = {}
        self._exits: dict[c.Block, str] = {}
        # A procedure is called again only if something that it looks at has changed since.
        self._outdated = {procedure: f.slot("i1", 1) for procedure in callees}

    def slot(self, var: c.Var) -> str:
        if var not in self.slots:
            self.slots[var] = self.f.slot()
        return self.slots[var]

    def expressions(self) -> Expressions:
        """A compiler for the expressions at this point in the code."""
        return Expressions(self.f, self.memory, self.slot)

    def fail_if(self, condition: str, status: Status = Status.FAULT) -> None:
        with self.f.when(condition, rarely=True):
            self.f.ret(int(status))

    def body(self, body: c.Body) -> None:
        for statement in body:
            self.statement(statement)

    def statement(self, s: c.Stmt) -> None:
        f, expressions = self.f, self.expressions()
        match s:
            case c.Set():
                f.put(self.slot(s.var), expressions.number(s.value))
            case c.Store():
                self.memory.store(f, s.region, expressions.number(s.index), expressions.number(s.value))
                self._invalidate(s.region)
            case c.Fill():
                self.fill(s.region, expressions.number(s.start), s.count, s.value)
                self._invalidate(s.region)
            case c.If():
                self._branch(s)
            case c.For():
                self._for(s)
            case c.Block():
                top, self._exits[s] = f.begin(), f.label()
                self.body(s.body)
                f.jump(top if s.repeats else self._exits[s])
                f.begin(self._exits[s])
            case c.Break():
                f.jump(self._exits[s.block])
            case c.Emit():
                self.memory.store(f, self.memory.landmarks, s.meaning, 1)
            case c.Fail():
                f.ret(int(Status.FAULT))
            case c.Tick():
                left = f.op("sub", f.get(self.fuel), 1)
                f.put(self.fuel, left)
                self.fail_if(f.op("or", f.test("slt", left), is_halted(f), "i1"))
            case c.Call():
                self._call(s.procedure)
            case MaskedLoop():
                with self._each_set_bit(mask_of(expressions, s.test)) as lane:
                    f.put(self.slot(s.loop.var), lane)
                    self.body(s.loop.body)
            case AnyLine():
                f.put(self.slot(s.var), f.cast("zext", has_line(expressions, s.test, s.lines), "i1", "i64"))
            case CountLanes():
                mask = mask_of(expressions, s.test)
                f.put(self.slot(s.var), f.cast("trunc", f.intrinsic("ctpop", mask.type, mask.bits), mask.type, "i64"))
            case _:
                raise TypeError(f"{type(s).__name__} cannot be compiled here")

    def fill(self, region: c.Region, start: Value, count: int, value: int) -> None:
        for at in unrolled_range(self.f, count):
            self.memory.store(self.f, region, self.f.op("add", start, at), value)

    def _branch(self, s: c.If) -> None:
        f, after = self.f, self.f.label()
        is_a_check = bool(s.then) and isinstance(s.then[0], c.Fail)
        with f.when(self.expressions().truth(s.condition), rarely=is_a_check):
            self.body(s.then)
            f.jump(after)
        self.body(s.otherwise)
        f.begin(after)

    def _for(self, s: c.For) -> None:
        """The stop is read in each round, since a game may be resumed in the middle of one."""
        f, slot, after = self.f, self.slot(s.var), self.f.label()
        f.put(slot, 0)
        top = f.begin()
        f.jump_if(f.test("sge", f.get(slot), self.expressions().number(s.stop)), after)
        self.body(s.body)
        f.increment(slot)
        f.jump(top)
        f.begin(after)

    @contextlib.contextmanager
    def _each_set_bit(self, mask: Mask) -> Iterator[str]:
        """A loop over the places of the set bits, lowest first."""
        f, type = self.f, mask.type
        left, after = f.slot(type), f.label()
        f.put(left, mask.bits, type)
        top = f.begin()
        bits = f.get(left, type)
        f.jump_if(f.test("eq", bits, 0, type), after)
        f.put(left, f.op("and", bits, f.op("sub", bits, 1, type), type), type)  # clears the lowest
        yield f.cast("trunc", f.intrinsic("cttz", type, bits, zero_is_defined=True), type, "i64")
        f.jump(top)
        f.begin(after)

    def _invalidate(self, region: c.Region) -> None:
        for procedure, callee in self.callees.items():
            if region in callee.reads or region in callee.writes:
                self.f.put(self._outdated[procedure], 1, "i1")

    def _call(self, procedure: c.Procedure) -> None:
        f, callee = self.f, self.callees[procedure]
        with f.when(f.get(self._outdated[procedure], "i1")):
            self.fail_if(f.test("ne", f.value(f"call i64 @{callee.name}(ptr %m)")))
            for region in sorted(callee.writes, key=self.memory.place):
                self._invalidate(region)
            f.put(self._outdated[procedure], 0, "i1")
