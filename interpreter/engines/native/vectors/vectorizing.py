"""Replaces a loop with a test of all its rounds at once, where that pays.

Most loops in a game look at every square and act on few, and the branch in each round is hard to predict. So
`predicates` works out when a round acts, and `lanes` turns that into a test that gives a bit for each round:

    for i below 9: if board[i] == NONE: yield i      a `MaskedLoop`, which visits only the set bits
    for i below 9: if board[i] == me: n = n + 1      `CountLanes`, and one addition
    for i below 9: if board[i] == me: break          `CountLanes`, and one `If`
    for each line: if all its squares are mine: ...  `AnyLine`, and one `If`

A test is *exact* if it passes just the rounds that act. Otherwise it may pass more, and only filters the loop.
"""

from __future__ import annotations

import itertools
from collections import Counter

from attrs import evolve

from ....core import program as c
from . import lanes
from .lanes import Vectorized
from .nodes import AnyLine, CountLanes, MaskedLoop
from .predicates import LoopSummary, uses
from .symbolic import UNKNOWN, depends_on, select

_FEWEST_LANES = 6  # the fewest rounds for which vectors pay
_MOST_UNROLLED = 8  # up to this many rounds, testing each in turn is cheaper than branching


def vectorized(body: c.Body) -> c.Body:
    """Vectorize the body's loops in place, and return the body."""
    drop_small_ticks(body)
    _multiply(body, Counter(uses(body)))
    _vectorize(body, Counter(uses(body)))
    return body


def _multiply(body: c.Body, all_uses: Counter[c.Var]) -> None:
    """Replace each loop whose rounds all add the same amount to a local, as over the alike pieces of a pile."""
    for at, s in enumerate(body):
        for inner in (s.options,) if isinstance(s, c.Choice) else c.bodies(s):
            _multiply(inner, all_uses)
        if isinstance(s, c.For) and all(isinstance(each, c.Set | c.If) for each in c.walk(s.body)):
            summary = LoopSummary(s, all_uses)
            if summary.sum and not depends_on(s.var, UNKNOWN)(amount := select(summary.predicate, summary.sum[1], 0)):
                product = c.Binary("*", amount, c.Binary("max", s.stop, 0))
                body[at] = c.Set(summary.sum[0], c.Binary("+", summary.sum[0], product), span=s.span)


def _vectorize(body: c.Body, all_uses: Counter[c.Var]) -> None:
    """Replace the loops from the outside in, since a loop can be summarized only while it holds plain core code."""
    result: c.Body = []
    for s in body:
        replacement = [s]
        if isinstance(s, c.For):
            replacement = _replacement(s, all_uses)
            if (direct := over_its_items(s, all_uses)) and (better := _replacement(direct, all_uses)) != [direct]:
                s, replacement = direct, better
        result += replacement
        if isinstance(s, c.Choice):
            _vectorize(s.options, all_uses)
        for inner in c.bodies(s):
            _vectorize(inner, all_uses)
    body[:] = result


def _replacement(loop: c.For, all_uses: Counter[c.Var]) -> c.Body:
    if not loop.most or any(isinstance(s, c.Pause | c.Call) for s in c.walk(loop.body)):
        return [loop]
    summary = LoopSummary(loop, all_uses)
    if not summary.effects:
        return []
    passed = c.Var(-4)
    if found := lanes.of_lines(loop, summary):
        then: c.Body = summary.on_found if found.is_exact and summary.on_found else [loop]
        return [AnyLine(passed, found.test, found.lines, span=loop.span), c.If(passed, then, [])]
    found = _test_of_rounds(loop, summary)
    if found is None or _filters_nothing(found.test.test, loop):
        return [loop]
    if found.is_exact and summary.on_found and not found.test.is_wide:  # a wide search should stop at its first match
        return [CountLanes(passed, found.test, span=loop.span), c.If(passed, summary.on_found, [])]
    if found.is_exact and summary.sum and summary.sum[1] == 1:
        return [
            CountLanes(passed, found.test, span=loop.span),
            c.Set(summary.sum[0], c.Binary("+", summary.sum[0], passed)),
        ]
    return [MaskedLoop(loop, found.test, span=loop.span)]


def _test_of_rounds(loop: c.For, summary: LoopSummary) -> Vectorized | None:
    """Return the best test of the rounds: an exact vector test, else an unrolled one, else an inexact vector test."""
    on_vectors = lanes.of_rounds(loop, summary) if _FEWEST_LANES <= loop.most <= lanes.MOST_POINTS else None
    if on_vectors and on_vectors.is_exact:
        return on_vectors
    unrolled = lanes.unrolled(loop, summary) if 1 < loop.most <= _MOST_UNROLLED else None
    return unrolled or on_vectors


def _filters_nothing(test: c.Expr, loop: c.For) -> bool:
    """Whether the test is always true, or says no more than the loop's own bound."""
    if test == 1:
        return True
    compared = test.condition if isinstance(test, c.Select) and test.then == 1 else test
    return isinstance(compared, c.Binary) and compared.operator == "<" and compared.right is loop.stop


_FEW_ROUNDS = 1_000  # a loop with no more rounds than this, counting inner loops, needs no `Tick`
_SPARSEST = 4  # `over_its_items` runs at most this many rounds for each item of the table


def drop_small_ticks(body: c.Body) -> int:
    """Remove the `Tick`s from small loops, and return an upper bound on the rounds of the body's loops.

    A tick is an effect, so it would stop a loop from being vectorized. The larger loops around a small one keep their
    ticks, so the limit on steps still bounds the time.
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
    """Rewrite a loop over an increasing table so that its counter is the item itself, or return None if it cannot be.

    An example of such a table is the squares of a board with holes. The new loop skips the numbers that are not in the
    table, and reads the board at consecutive slots, as vectors need.
    """
    match loop.body:
        case [c.Set(item, c.Load(table, index)), *rest] if index is loop.var and table.lifetime is c.Lifetime.TABLE:
            items = table.contents[: loop.most]
        case _:
            return None
    if loop.stop != loop.most or all_uses[loop.var] != 2 or item.mutable or items[0] < 0:
        return None
    size = items[-1] + 1
    if size > min(lanes.MOST_POINTS, _SPARSEST * len(items)) or any(a >= b for a, b in itertools.pairwise(items)):
        return None
    is_listed = c.Region("listed", size, c.Lifetime.TABLE, [int(each in items) for each in range(size)])
    return evolve(loop, var=item, stop=size, most=size, body=[c.If(c.Load(is_listed, item), rest, [])])
