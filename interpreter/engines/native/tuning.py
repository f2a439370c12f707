"""Puts sieves on the loops that can take one."""

from __future__ import annotations

from collections import Counter

from ...core import program as c
from . import sieves
from .guards import Round, uses
from .nodes import MOST_LANES, Each, Sieve, Tally

_FEWEST_LANES = 6  # for vectors to pay
_MOST_SCATTERED = 8  # rounds that are cheaper to test in turn than to branch on


def tuned(body: c.Body) -> c.Body:
    """Changes the body in place."""
    return _sifted(body, Counter(uses(body)))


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
    sieve: Sieve | None
    if found := sieves.of_lines(loop, round):
        sieve, is_exact, lines = found
        return [Tally(passed, sieve, lines), c.If(passed, is_exact and round.verdict or [loop], [])]
    sieve, is_exact = sieves.of_rounds(loop, round) if _FEWEST_LANES <= loop.most <= MOST_LANES else (None, False)
    if not is_exact and 1 < loop.most <= _MOST_SCATTERED and (scattered := sieves.of_few_rounds(loop, round)):
        sieve, is_exact = scattered, True
    if not sieve or sieve.test == 1 or _is_only_the_count(sieve.test, loop):
        return [loop]
    if is_exact and round.verdict:
        return [Tally(passed, sieve), c.If(passed, round.verdict, [])]
    if is_exact and round.counter:
        return [Tally(passed, sieve), c.Set(round.counter, c.Binary("+", round.counter, passed))]
    return [Each(loop, sieve)]


def _is_only_the_count(test: c.Expr, loop: c.For) -> bool:
    compared = test.condition if isinstance(test, c.Select) and test.then == 1 else test
    return isinstance(compared, c.Binary) and compared.operator == "<" and compared.right is loop.stop
