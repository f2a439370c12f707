"""Compiles the statements that do not pause. A fault only ends the game; the reference interpreter words the error."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping

from attrs import frozen

from gdl import limits

from ...core import program as c
from ...core.liveness import Variable
from ..protocol import Status
from .expressions import Expressions
from .halting import is_halted
from .ir import Function, Value
from .memory import Memory, unrolled_range
from .outlining import FIRST_EXIT, Outlined, Outliner, parameters
from .vectors.extents import written
from .vectors.masks import bit_count, each_lane, each_word, has_line
from .vectors.nodes import AnyLine, CountLanes, MaskedLoop, flattened


@frozen
class Callee:
    """A compiled procedure, and the regions that it touches."""

    name: str
    reads: frozenset[c.Region]
    writes: frozenset[c.Region]


_FUEL = c.Var(-5)  # stands for `Statements.fuel` among an outlined function's inputs and outputs


class Statements:
    def __init__(
        self, f: Function, memory: Memory, callees: Mapping[c.Procedure, Callee], outliner: Outliner | None = None
    ) -> None:
        """A large statement gets a function of its own only if it is in the body that the `outliner` was made for."""
        self.f, self.memory, self.callees = f, memory, callees
        self.outliner = outliner or Outliner([])
        self.fuel = f.slot(initial=limits.STEPS)  # the steps that are left before the next pause
        self.slots: dict[c.Var, str] = {}
        self.exits: dict[c.Block, str] = {}  # the label after each block
        # A procedure is called again only if something that it looks at has changed since.
        self._outdated = {procedure: f.slot("i1", 1) for procedure in callees}

    def slot(self, var: c.Var) -> str:
        if var is _FUEL:
            return self.fuel
        if var not in self.slots:
            self.slots[var] = self.f.slot()
        return self.slots[var]

    def expressions(self) -> Expressions:
        """Return a new compiler for the expressions at this point in the code."""
        return Expressions(self.f, self.memory, self.slot)

    def fail_if(self, condition: str, status: Status = Status.FAULT) -> None:
        with self.f.when(condition, rarely=True):
            self.f.ret(int(status))

    def body(self, body: c.Body) -> None:
        for statement in body:
            self.statement(statement)

    def statement(self, s: c.Stmt) -> None:
        if memo := self.memory.memos.get(s):
            return memo.write(self.expressions(), lambda: self._worked_out(s))
        self._worked_out(s)

    def _worked_out(self, s: c.Stmt) -> None:
        if not self.outliner.is_worth_a_call(s):
            return self.in_place(s)
        inside = flattened([s])
        if s not in self.outliner.known:
            changed = {*written(inside), *([_FUEL] if any(isinstance(each, c.Tick) for each in inside) else [])}
            self.outliner.known[s] = self.outlined(s, changed, lambda inner: inner.in_place(s))
        self.call_outlined(self.outliner.known[s])
        for region in dict.fromkeys(each.region for each in inside if isinstance(each, c.Store | c.Fill)):
            self._invalidate(region)

    def outlined(self, s: c.Stmt, changed: Container[Variable], write: Callable[[Statements], None]) -> Outlined:
        """Make a function for the statement, with the body that `write` compiles, and return how to call it."""
        f = Function(self.f.module)
        inner = Statements(f, self.memory, {}, self.outliner)
        status, end = f.slot(), f.label()
        write(inner)
        f.jump(end)
        blocks = {each for each in flattened([s]) if isinstance(each, c.Block)}
        exits = [] if isinstance(s, c.Choice) else [block for block in inner.exits if block not in blocks]
        for number, block in enumerate(exits, FIRST_EXIT):
            f.begin(inner.exits[block])
            f.put(status, number)
            f.jump(end)
        f.begin(end)
        inputs = [var for var in inner.slots if not self.outliner.extents.owns(s, var)]
        inputs += [_FUEL] if _FUEL in changed else []
        outputs = [var for var in inputs if var in changed]
        for place, var in enumerate(inputs):
            f.initialize(inner.slot(var), f"%in{place}")
        for place, var in enumerate(outputs):
            f.put(f.at("%results", place, "i64"), f.get(inner.slot(var)))
        f.ret(f.get(status))
        has_registers = isinstance(s, c.Choice)
        name = f.module.share(f, parameters(f, len(inputs), has_registers))
        return Outlined(name, inputs, list(f.lists), outputs, exits, has_registers)

    def call_outlined(self, callee: Outlined) -> None:
        f, results = self.f, self.f.array(len(callee.outputs))
        pointers = ["%m", *(["%r"] if callee.has_registers else []), results]
        pointers += (self.memory.pointer(f, region) for region in callee.lists)
        arguments = [*(f"ptr {each}" for each in pointers), *(f"i64 {f.get(self.slot(var))}" for var in callee.inputs)]
        status = f.value(f"call i64 {callee.name}({', '.join(arguments)})")
        self.fail_if(f.test("eq", status, int(Status.FAULT)))
        for place, var in enumerate(callee.outputs):
            f.put(self.slot(var), f.get(f.at(results, place, "i64")))
        for number, block in enumerate(callee.exits, FIRST_EXIT):
            f.jump_if(f.test("eq", status, number), self._exit(block))

    def _exit(self, block: c.Block) -> str:
        if block not in self.exits:
            self.exits[block] = self.f.label()
        return self.exits[block]

    def in_place(self, s: c.Stmt) -> None:
        f, expressions = self.f, self.expressions()
        self.memory.note_line(f, s.span)
        if memo := self.memory.inside_memos.get(s):
            memo.note_questions(expressions, s)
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
                top, self.exits[s] = f.begin(), f.label()
                self.body(s.body)
                if s.repeats:
                    f.jump(top)
                f.begin(self.exits[s])
            case c.Break():
                f.jump(self._exit(s.block))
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
                with each_lane(expressions, s.test) as lane:
                    f.put(self.slot(s.loop.var), lane)
                    self.body(s.loop.body)
            case AnyLine():
                f.put(self.slot(s.var), f.cast("zext", has_line(expressions, s.test, s.lines), "i1", "i64"))
            case CountLanes():
                f.put(count := self.slot(s.var), 0)
                with each_word(expressions, s.test) as (_, mask):
                    f.put(count, f.op("add", f.get(count), bit_count(f, mask)))
            case _:
                raise TypeError(f"{type(s).__name__} cannot be compiled here")

    def fill(self, region: c.Region, start: Value, count: int, value: int) -> None:
        for at in unrolled_range(self.f, count):
            is_fixed = isinstance(start, int) and isinstance(at, int)
            self.memory.store(self.f, region, int(start) + int(at) if is_fixed else self.f.op("add", start, at), value)

    def _branch(self, s: c.If) -> None:
        f, after = self.f, self.f.label()
        is_a_check = bool(s.then) and isinstance(s.then[0], c.Fail)
        with f.when(self.expressions().truth(s.condition), rarely=is_a_check):
            self.body(s.then)
            if s.otherwise:
                f.jump(after)
        if s.otherwise:
            self.body(s.otherwise)
            f.begin(after)

    def _for(self, s: c.For) -> None:
        """Compile a counted loop. Its stop is read in every round, since a game may be resumed in the middle of one."""
        f, slot, after = self.f, self.slot(s.var), self.f.label()
        f.put(slot, 0)
        top = f.begin()
        f.jump_if(f.test("sge", f.get(slot), self.expressions().number(s.stop)), after)
        self.body(s.body)
        f.increment(slot)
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
