"""Removes the core code that compiled play does not need: messages, and whatever only messages or views depend on."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from attrs import evolve

from ...core import program as c
from ...core.liveness import Variable

_PASSES = 3  # a loop or branch that one pass empties has a condition that the next can drop


def without_dead_code(
    bodies: Sequence[c.Body], meanings: Collection[int], wanted: Collection[c.Region], resumable: bool
) -> list[c.Body]:
    """Return copies of the bodies that emit only these meanings, and still write the `wanted` regions.

    Pauses keep their `index`, but save no locals unless the code is to be `resumable`.
    """
    needed: Collection[Variable] | None = None
    for _ in range(_PASSES):
        bodies = [_Copier(meanings, needed, resumable).body(body) for body in bodies]
        needed = _needed(bodies, wanted)
    return list(bodies)


def _statements(body: c.Body) -> Iterator[c.Stmt]:
    for s in c.walk(body):
        yield s
        if isinstance(s, c.Choice):
            yield from _statements(s.options)


def _target(s: c.Stmt) -> Variable | None:
    if isinstance(s, c.Set):
        return s.var
    if isinstance(s, c.Store | c.Fill):
        return s.region
    return None


def _inputs(s: c.Stmt) -> Iterator[Variable]:
    for operand in c.operands(s):
        yield from c.reads(operand)
    if isinstance(s, c.Pause):
        yield from s.saved
    if isinstance(s, c.Choice):
        yield s.answer


def _needed(bodies: Sequence[c.Body], wanted: Collection[c.Region]) -> set[Variable]:
    """Return the variables that are wanted or that a non-assignment reads, and all that they are computed from."""
    pending: list[Variable] = list(wanted)
    sources: dict[Variable, list[Variable]] = {}
    for body in bodies:
        for s in _statements(body):
            target = _target(s)
            if target is None:
                pending += _inputs(s)
            else:
                sources.setdefault(target, []).extend(_inputs(s))
    needed: set[Variable] = set()
    while pending:
        variable = pending.pop()
        if variable not in needed:
            needed.add(variable)
            pending += sources.get(variable, ())
    return needed


class _Copier:
    """One pass, which drops the assignments to variables that are not `needed`. If that is None, it keeps them all."""

    def __init__(self, meanings: Collection[int], needed: Collection[Variable] | None, resumable: bool) -> None:
        self._meanings, self._needed, self._resumable = meanings, needed, resumable
        self._blocks: dict[c.Block, c.Block] = {}

    def body(self, body: c.Body) -> c.Body:
        return [copy for s in body if (copy := self._statement(s))]

    def _statement(self, s: c.Stmt) -> c.Stmt | None:
        match s:
            case c.Set() | c.Store() | c.Fill():
                return s if self._needed is None or _target(s) in self._needed else None
            case c.Emit():
                return s if s.meaning in self._meanings else None
            case c.Forget():
                is_saved = self._resumable and s.region.base is not None
                return c.Fill(s.region, 0, s.region.size, 0) if is_saved else None
            case c.Fail():
                return c.Fail(s.site, [])
            case c.If():
                then, otherwise = self.body(s.then), self.body(s.otherwise)
                return evolve(s, then=then, otherwise=otherwise) if then or otherwise else None
            case c.For():
                inner = self.body(s.body)
                return evolve(s, body=inner) if inner else None
            case c.Block():
                block = self._blocks[s] = evolve(s, body=[])
                block.body = self.body(s.body)
                return block
            case c.Break():
                return c.Break(self._blocks[s.block])
            case c.Choice():
                return evolve(s, options=self.body(s.options), saved=s.saved if self._resumable else ())
            case c.Pause():
                return evolve(s, saved=s.saved if self._resumable else ())
            case _:
                return s
