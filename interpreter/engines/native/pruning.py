"""Copies core code without what compiled play has no use for: words, and whatever only words or views depend on."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from attrs import evolve

from ...core import program as c

Member = c.Var | c.Region


def pruned(
    bodies: Sequence[c.Body], tokens: Collection[int], wanted: Collection[c.Region], resumable: bool
) -> list[c.Body]:
    """Only these tokens are emitted, and the `wanted` regions are still written. Pauses keep their `index`."""
    needed: Collection[Member] | None = None
    for _ in range(3):  # a loop or branch that one pass empties has a condition that the next can drop
        bodies = [_Copier(tokens, needed, resumable).body(body) for body in bodies]
        needed = _needed(bodies, wanted)
    return list(bodies)


def _statements(body: c.Body) -> Iterator[c.Stmt]:
    for s in c.walk(body):
        yield s
        yield from _statements(s.options) if isinstance(s, c.Choice) else ()


def _target(s: c.Stmt) -> Member | None:
    return s.var if isinstance(s, c.Set) else s.region if isinstance(s, c.Store | c.Fill) else None


def _needed(bodies: Sequence[c.Body], wanted: Collection[c.Region]) -> set[Member]:
    sources: dict[Member | None, list[Member]] = {None: list(wanted)}
    for s in (each for body in bodies for each in _statements(body)):
        read = sources.setdefault(_target(s), [])
        read += (member for operand in c.operands(s) for member in c.reads(operand))
        read += [*s.saved, *([s.answer] if isinstance(s, c.Choice) else [])] if isinstance(s, c.Pause) else ()
    needed, pending = set[Member](), sources[None]
    while pending:
        if (member := pending.pop()) not in needed:
            needed.add(member)
            pending += sources.get(member, ())
    return needed


class _Copier:
    def __init__(self, tokens: Collection[int], needed: Collection[Member] | None, resumable: bool) -> None:
        self._tokens, self._needed, self._resumable = tokens, needed, resumable
        self._blocks: dict[c.Block, c.Block] = {}

    def body(self, body: c.Body) -> c.Body:
        return [copy for s in body if (copy := self._statement(s))]

    def _statement(self, s: c.Stmt) -> c.Stmt | None:
        match s:
            case c.Set() | c.Store() | c.Fill():
                return s if self._needed is None or _target(s) in self._needed else None
            case c.Emit():
                return s if s.token in self._tokens else None
            case c.Forget():
                return None if s.region.base is None or not self._resumable else c.Fill(s.region, 0, s.region.size, 0)
            case c.Fail():
                return c.Fail(s.site, [])
            case c.If():
                sides = self.body(s.then), self.body(s.otherwise)
                return c.If(s.condition, *sides) if any(sides) else None
            case c.For():
                return evolve(s, body=inner) if (inner := self.body(s.body)) else None
            case c.Block():
                block = self._blocks[s] = c.Block([], s.repeats)
                block.body = self.body(s.body)
                return block
            case c.Break():
                return c.Break(self._blocks[s.block])
            case c.Choice():
                return evolve(s, options=self.body(s.options), saved=s.saved * self._resumable)
            case c.Pause():
                return evolve(s, saved=s.saved * self._resumable)
        return s
