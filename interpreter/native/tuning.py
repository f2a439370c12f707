"""Readies core code for compiling: drops the events that nobody will read, and puts sieves on its loops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from attrs import evolve

from ..core import program as c
from . import sieves
from .guards import Round, uses
from .nodes import MOST_LANES, Each, Tally

_FEWEST_LANES = 6  # a shorter loop is as quick one round at a time


def tuned(body: c.Body, tokens: Collection[int]) -> c.Body:
    """A copy, in which only these tokens are emitted. Pauses keep their `index`."""
    quiet = _quiet(body, tokens, {})
    return _sifted(quiet, Counter(uses(quiet)))


def _quiet(body: c.Body, tokens: Collection[int], blocks: dict[c.Block, c.Block]) -> c.Body:
    result: c.Body = []
    for s in body:
        match s:
            case c.Emit() if s.token not in tokens:
                pass
            case c.Forget():
                result += [c.Fill(s.region, 0, s.region.size, 0)] * (s.region.base is not None)
            case c.Fail():
                result.append(c.Fail(s.site, []))
            case c.If():
                sides = [_quiet(side, tokens, blocks) for side in c.bodies(s)]
                result += [c.If(s.condition, *sides)] * any(sides)
            case c.For():
                inner = _quiet(s.body, tokens, blocks)
                result += [evolve(s, body=inner)] * bool(inner)
            case c.Block():
                result.append(blocks.setdefault(s, c.Block([], s.repeats)))
                blocks[s].body = _quiet(s.body, tokens, blocks)
            case c.Break():
                result.append(c.Break(blocks[s.block]))
            case c.Choice():
                result.append(evolve(s, options=_quiet(s.options, tokens, blocks)))
            case _:
                result.append(s)
    return result


def _sifted(body: c.Body, all_uses: Counter[c.Var]) -> c.Body:
    """Changes the body in place, from the outside in."""
    result: c.Body = []
    for s in body:
        result += _loop(s, all_uses) if isinstance(s, c.For) else [s]
        for inner in (s.options,) if isinstance(s, c.Choice) else c.bodies(s):
            _sifted(inner, all_uses)
    body[:] = result
    return body


def _loop(loop: c.For, all_uses: Counter[c.Var]) -> c.Body:
    if not loop.most or any(isinstance(s, c.Pause | c.Call) for s in c.walk(loop.body)):
        return [loop]
    round, passed = Round(loop, all_uses), c.Var(-4)
    if not round.deeds:
        return []
    if found := sieves.of_lines(loop, round):
        sieve, is_exact, lines = found
        return [Tally(passed, sieve, lines), c.If(passed, is_exact and round.verdict or [loop], [])]
    if not _FEWEST_LANES <= loop.most <= MOST_LANES:
        return [loop]
    sieve, is_exact = sieves.of_rounds(loop, round)
    if sieve.test == 1 or _is_only_the_count(sieve.test, loop):
        return [loop]
    if is_exact and round.verdict:
        return [Tally(passed, sieve), c.If(passed, round.verdict, [])]
    if is_exact and round.counter:
        return [Tally(passed, sieve), c.Set(round.counter, c.Binary("+", round.counter, passed))]
    return [Each(loop, sieve)]


def _is_only_the_count(test: c.Expr, loop: c.For) -> bool:
    compared = test.condition if isinstance(test, c.Select) and test.then == 1 else test
    return isinstance(compared, c.Binary) and compared.operator == "<" and compared.right is loop.stop
