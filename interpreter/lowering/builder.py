"""Builds core code. The `with` blocks of the calling Python become the branches and loops of the core."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence

from gdl import limits
from gdl.diagnostics import error
from gdl.model.types import NONE
from gdl.source import Span

from ..core import program as c
from .notices import Meaning
from .ranges import Num, num

_UNCOUNTED = 20_000  # nested loops that together cannot run more rounds than this do not count their steps
NESTED_CASES = 12  # a longer chain of `else if` is written flat, so that it does not nest too deeply


class Builder:
    def __init__(self, span: Span, players: int) -> None:
        self.everyone = (1 << players) - 1  # the set of all seats
        self.program = c.Program()
        self.body = self.program.body
        self.span = span  # the text of the rules that is being lowered
        self.vars = 0
        self.loops = 0  # how many loops enclose the code that is being written
        self.is_dry = False
        self._size = 0
        self._depth = 0
        self._slots = 0
        self._rounds = 1
        self._repeat: Span | None = None
        self._tables: dict[tuple[int, ...], c.Region] = {}
        self.meanings: list[Meaning] = []
        self._indexes: dict[Meaning, int] = {}

    def add(self, statement: c.Stmt) -> None:
        self.spend(1)
        statement.span = self.span
        self.body.append(statement)

    def spend(self, operations: int) -> None:
        self._size += operations
        if self._size > limits.PROGRAM_SIZE:
            raise limits.too_large_when_expanded(self.span)

    @contextlib.contextmanager
    def nested(self, span: Span) -> Iterator[None]:
        """Count one operation of the rules and one level of nesting, toward the limits on the program's size."""
        self.span = span
        self.spend(1)
        if self._depth > limits.EXPANDED_NESTING:
            raise limits.too_deep_when_expanded(span)
        self._depth += 1
        yield
        self._depth -= 1

    @contextlib.contextmanager
    def afresh(self) -> Iterator[None]:
        """Start the counts toward the limits again. The regions that are made inside are no part of the program."""
        self._size = self._depth = self._slots = self.loops = 0
        self._rounds, self._repeat, self.is_dry = 1, None, False
        regions = len(self.program.regions)
        try:
            yield
        finally:
            del self.program.regions[regions:]

    # Values

    def var(self, mutable: bool = False) -> c.Var:
        self.vars += 1
        return c.Var(self.vars, mutable)

    def pin(self, value: Num | int) -> Num:
        """Return the value as a constant or a fixed local, so that later stores cannot change it and reuse is cheap."""
        value = num(value)
        if isinstance(value.expr, int) or (isinstance(value.expr, c.Var) and not value.expr.mutable):
            return value
        self.add(c.Set(var := self.var(), value.expr))
        return Num(var, value.low, value.high, value.maybe)

    def variable(self, initial: Num | int, low: int, high: int, maybe: bool = False) -> Num:
        variable = Num(self.var(mutable=True), low, high, maybe)
        self.set(variable, initial)
        return variable

    def set(self, target: Num, value: Num | int) -> None:
        """Assign to a variable, or to the slot that `target` was loaded from."""
        if isinstance(target.expr, c.Load):
            self.add(c.Store(target.expr.region, target.expr.index, num(value).expr))
        else:
            assert isinstance(target.expr, c.Var)
            self.add(c.Set(target.expr, num(value).expr))

    def increase(self, target: Num, amount: Num | int = 1) -> None:
        self.set(target, Num(c.Binary("+", target.expr, num(amount).expr), 0, 0))

    def region(
        self, name: str, size: int, initial: Sequence[int] | int = 0, lifetime: c.Lifetime = c.Lifetime.GAME
    ) -> c.Region:
        self.reserve(size)
        self.program.regions.append(region := c.Region(name, size, lifetime, initial))
        return region

    def reserve(self, slots: int) -> None:
        self._slots += slots
        if self._slots > limits.STATE_SLOTS:
            raise error(f"this game needs more than the limit of {limits.STATE_SLOTS:,} slots of state", self.span)

    def load(self, region: c.Region, index: Num | int, low: int, high: int, maybe: bool = False) -> Num:
        index = num(index)
        return Num(c.Load(region, index.expr), low, high, maybe, index.size + 1)

    def look_up(self, table: Sequence[int], index: Num) -> Num:
        """Return an expression for `table[index]`. Evenly spaced values need only arithmetic, and no table."""
        if index.fixed is not None and 0 <= index.fixed < len(table):
            return num(table[index.fixed])
        if index.fixed is not None or not table:  # play never reaches the code that is being written
            return num(0)
        step = table[1] - table[0] if len(table) > 1 else 0
        even = isinstance(table, range) or all(b - a == step for a, b in itertools.pairwise(table))
        if even and (not step or NONE not in (table[0], table[-1])):
            return index.within(0, len(table) - 1) * step + table[0] if step else num(table[0])
        table = tuple(table)
        self.spend(len(table) // 1000)
        if table not in self._tables:
            self._tables[table] = self.region(f"table {len(self._tables)}", len(table), table, c.Lifetime.TABLE)
        values = set(table) - {NONE}
        return self.load(self._tables[table], index, min(values), max(values), NONE in table)

    def emit(self, meaning: Meaning, value: Num | int = 0) -> None:
        if meaning not in self._indexes:
            self._indexes[meaning] = len(self.meanings)
            self.meanings.append(meaning)
        self.add(c.Emit(self._indexes[meaning], num(value).expr))
        self.program.meaning_count = len(self.meanings)

    def site(self, span: Span, hint: str = "", claim: str = "", is_repeat: bool = False) -> int:
        self.program.sites.append(c.Site(span, hint, claim, is_repeat))
        return len(self.program.sites) - 1

    # Control

    @contextlib.contextmanager
    def inside(self, body: c.Body) -> Iterator[c.Body]:
        outer, self.body = self.body, body
        try:
            yield body
        finally:
            self.body = outer

    @contextlib.contextmanager
    def dry_run(self) -> Iterator[None]:
        """Throw away the code that is written inside. Use this to learn something about a formula by lowering it."""
        outer, self.is_dry = self.is_dry, True
        with self.inside([]):
            yield
        self.is_dry = outer

    @contextlib.contextmanager
    def on_demand(self) -> Iterator[Callable[[], None]]:
        """Yield a function, and keep the code that is written inside only if it is later called outside a dry run."""
        self.add(holder := c.If(0, [], []))

        def demand() -> None:
            if not self.is_dry:
                holder.condition = 1

        with self.inside(holder.then):
            yield demand

    def gap(self) -> c.Body:
        """Return an empty body at this point, to be filled in later. `close_gaps` splices it into its parent."""
        self.add(holder := c.If(1, [], []))
        return holder.then

    @contextlib.contextmanager
    def when(self, condition: Num) -> Iterator[None]:
        self.add(branch := c.If(condition.expr, [], []))
        with self.inside(branch.then):
            yield

    def otherwise(self) -> contextlib.AbstractContextManager[c.Body]:
        """Open the `else` side of the `when` that has just been written."""
        assert isinstance(branch := self.body[-1], c.If)
        return self.inside(branch.otherwise)

    @contextlib.contextmanager
    def chain(self, length: int) -> Iterator[Callable[[Num], contextlib.AbstractContextManager[None]]]:
        """Yield a function like `when`, to write a chain of `length` cases.

        The code that is written after a case runs only if that case did not hold.
        """
        with contextlib.ExitStack() as stack:
            end = stack.enter_context(self.block()) if length > NESTED_CASES else None

            @contextlib.contextmanager
            def case(condition: Num) -> Iterator[None]:
                with self.when(condition):
                    yield
                    if end:
                        self.add(c.Break(end))
                if not end:
                    stack.enter_context(self.otherwise())

            yield case

    @contextlib.contextmanager
    def count(self, stop: Num | int, independent: bool = False, ceiling: Num | None = None) -> Iterator[Num]:
        stop = self.pin(stop)
        self.add(loop := c.For(self.var(), stop.expr, max(stop.high, 0), [], independent, self.site(self.span)))
        loop.ceiling = None if ceiling is None else ceiling.expr
        outer, self._rounds = self._rounds, self._rounds * max(stop.high, 1)
        self.loops += 1
        with self.inside(loop.body):
            if self._rounds > _UNCOUNTED:
                self.tick()
            yield Num(loop.var, 0, max(stop.high - 1, 0))
        self.loops -= 1
        self._rounds = outer

    @contextlib.contextmanager
    def block(self, repeats: bool = False) -> Iterator[c.Block]:
        self.add(block := c.Block([], repeats, self.site(self.span) if repeats else 0))
        self.loops += repeats
        with self.inside(block.body):
            yield block
        self.loops -= repeats

    def leave(self, block: c.Block, condition: Num | int = 1) -> None:
        with self.when(num(condition)):
            self.add(c.Break(block))

    def tick(self) -> None:
        """Count one round toward the limit on steps. Inside a `repeat` that never pauses, the `repeat` is blamed."""
        self.add(c.Tick(self.site(self._repeat or self.span, is_repeat=self._repeat is not None)))

    @contextlib.contextmanager
    def repeating(self, span: Span | None) -> Iterator[None]:
        """Blame the `repeat` at this span if the code inside passes the limit on steps.

        The span is None for a `repeat` whose rounds may pause, since a pause starts the count again.
        """
        outer, self._repeat = self._repeat, span
        yield
        self._repeat = outer

    @contextlib.contextmanager
    def procedure(self) -> Iterator[c.Procedure]:
        outer, self._rounds = self._rounds, 1
        with self.inside((procedure := c.Procedure([])).body):
            yield procedure
        self._rounds = outer
        self.program.procedures.append(procedure)


def close_gaps(body: c.Body) -> c.Body:
    """Flatten the body in place, splicing in gaps, branches on constants, and blocks that nothing breaks out of."""
    left = {statement.block for statement in c.walk(body) if isinstance(statement, c.Break)}

    def splice(statements: c.Body) -> c.Body:
        result: c.Body = []
        for s in statements:
            if isinstance(s, c.If) and isinstance(s.condition, int):
                result += splice(s.then if s.condition else s.otherwise)
            elif isinstance(s, c.Block) and not (s.repeats or s.is_trial) and s not in left:
                result += splice(s.body)
            else:
                for inner in c.bodies(s):
                    splice(inner)
                for inner in (s.options, *s.texts.values()) if isinstance(s, c.Choice) else ():
                    close_gaps(inner)
                result.append(s)
        statements[:] = result
        return result

    return splice(body)


def leave_on_failure(body: c.Body, block: c.Block) -> None:
    """Replace each `Fail` in the body with a `Break` out of the block."""
    body[:] = [c.Break(block) if isinstance(s, c.Fail) else s for s in body]
    for s in body:
        for inner in c.bodies(s):
            leave_on_failure(inner, block)
