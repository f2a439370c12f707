"""Finds where each statement lies in a body, and where each local and region is first and last used."""

from __future__ import annotations

from collections.abc import Iterator

from ....core import program as c
from ....core.liveness import Variable
from .nodes import AnyLine, CountLanes, MaskedLoop, flattened, unmasked
from .symbolic import children


class Extents:
    """Numbers the statements in the order of the text, so that each statement covers a range of numbers."""

    def __init__(self, body: c.Body) -> None:
        self._statements: dict[c.Stmt, range] = {}
        self._first: dict[Variable, int] = {}
        self._last: dict[Variable, int] = {}
        self._count = 0
        self._number(body)

    def size(self, statement: c.Stmt) -> int:
        """Return how many statements this one is made of. The size of a choice is the size of its options."""
        return len(self._statements.get(statement, ()))

    def owns(self, statement: c.Stmt, variable: Variable) -> bool:
        """Whether the variable is used only inside the statement."""
        inside = self._statements[statement]
        return variable in self._first and self._first[variable] in inside and self._last[variable] in inside

    def is_self_contained(self, statement: c.Stmt, answer: c.Region) -> bool:
        """Whether code that lists options can skip or repeat the statement without affecting the rest of that code.

        Stores to the game's regions are ignored: such code makes them only in a trial, which undoes them.
        """
        inside = flattened([statement])
        blocks = {s for s in inside if isinstance(s, c.Block)}
        changed = (each for each in written(inside) if each is not answer and not _is_of_the_game(each))
        stays_inside = all(s.block in blocks for s in inside if isinstance(s, c.Break))
        return stays_inside and all(self.owns(statement, each) for each in changed)

    def _number(self, body: c.Body) -> None:
        for s in body:
            if isinstance(s, c.Choice):  # the locals that a choice saves count as used outside its options
                self._note(s)
            start = self._count
            if isinstance(s, c.Choice):
                self._number(s.options)
            else:
                self._note(s)
            if isinstance(s, MaskedLoop):
                self._number([s.loop])
            for inner in c.bodies(s):
                self._number(inner)
            self._statements[s] = range(start, self._count)

    def _note(self, s: c.Stmt) -> None:
        for variable in mentions(s):
            self._first.setdefault(variable, self._count)
            self._last[variable] = self._count
        self._count += 1


def _is_of_the_game(variable: Variable) -> bool:
    return isinstance(variable, c.Region) and variable.lifetime is c.Lifetime.GAME


def written(statements: c.Body) -> Iterator[Variable]:
    """Yield the variables that these statements set, without looking at the statements nested in them."""
    for s in map(unmasked, statements):
        if isinstance(s, c.Set | c.For | c.Pick | c.Draw | c.Seal | CountLanes | AnyLine):
            yield s.var
        elif isinstance(s, c.Store | c.Fill):
            yield s.region


def expressions_of(s: c.Stmt) -> list[c.Expr]:
    if isinstance(s, MaskedLoop):
        return [s.test.test, s.loop.stop]
    return [s.test.test] if isinstance(s, CountLanes | AnyLine) else list(c.operands(s))


def mentions(s: c.Stmt) -> Iterator[Variable]:
    yield from written([s])
    if isinstance(s, c.Pause):
        yield from s.saved
    pending = expressions_of(s)
    seen: set[int] = set()  # a lane test shares its parts many times over
    while pending:
        e = pending.pop()
        if isinstance(e, c.Var):
            yield e
        elif not isinstance(e, int) and id(e) not in seen:
            seen.add(id(e))
            pending += children(e)
            if isinstance(e, c.Load):
                yield e.region
