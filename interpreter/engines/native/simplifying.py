"""Rewrites loops so that more of them can be vectorized."""

from __future__ import annotations

import itertools
from collections import Counter

from attrs import evolve

from ...core import program as c
from .nodes import MOST_LANES

_FEW_ROUNDS = 1_000  # of a loop and those inside it, which need not be counted toward the limit on steps
_SPARSEST = 4  # squares for each one that is on a list


def drop_small_ticks(body: c.Body) -> int:
    """A tick is an effect, and so stops a loop from being vectorized. Gives a bound on the rounds of the body's loops.

    The loops around such a one still count, so the limit still bounds the time.
    """
    total = 0
    for s in body:
        if isinstance(s, c.Choice):
            drop_small_ticks(s.options)
        rounds = sum(map(drop_small_ticks, c.bodies(s)))
        if isinstance(s, c.For):
            rounds = s.most * (1 + rounds)
            if rounds <= _FEW_ROUNDS:
                s.body[:] = [each for each in s.body if not isinstance(each, c.Tick)]
        elif isinstance(s, c.Block) and s.repeats:
            rounds = _FEW_ROUNDS + 1
        total += rounds
    return total


def over_its_items(loop: c.For, all_uses: Counter[c.Var]) -> c.For | None:
    """A loop over a rising table, such as the squares of a board with holes, as one that counts the items themselves.

    Then what it reads of the board is at consecutive slots.
    """
    match loop.body:
        case [c.Set(item, c.Load(table, index)), *rest] if index is loop.var and table.lifetime is c.Lifetime.TABLE:
            items = table.contents[: loop.most]
        case _:
            return None
    if loop.stop != loop.most or all_uses[loop.var] != 2 or item.mutable or items[0] < 0:
        return None
    size = items[-1] + 1
    if size > min(MOST_LANES, _SPARSEST * len(items)) or any(a >= b for a, b in itertools.pairwise(items)):
        return None
    is_listed = c.Region("listed", size, c.Lifetime.TABLE, [int(each in items) for each in range(size)])
    return evolve(loop, var=item, stop=size, most=size, body=[c.If(c.Load(is_listed, item), rest, [])])
