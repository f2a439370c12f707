"""Turns a loop's predicate into a `LaneTest`, which is made for many rounds at once.

Whatever depends only on the loop's counter, such as a board's geometry, is evaluated here with NumPy for every round.
What is left must be constants and loads of consecutive slots. On a board 3 wide,

    i % 3 < 2 and board[i + 1] == NONE

becomes `[1, 1, 0, 1, 1, 0, 1, 1, 0][lane] and board[1 + lane] == NONE`: one constant vector, and one vector load. A
part that has no such form, like `board[other[i]]`, is UNKNOWN, and the test then passes any round that might act.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import assert_never

import numpy as np
import numpy.typing as npt
from attrs import frozen

from ....core import program as c
from .nodes import LANE, MARGIN, MOST_LANES, LaneTest, Lines
from .predicates import InnerSearch, LoopSummary
from .symbolic import (
    UNKNOWN,
    both,
    children,
    depends_on,
    either,
    has_unknown,
    negated,
    over_approximated,
    rewritten,
    substituted,
)

Numbers = npt.NDArray[np.int64]

MOST_POINTS = 50_000  # the most rounds of a loop, or of two nested ones together
_MOST_OFFSETS = 8  # the most directions in which an inner search may look


def _quotient(left: Numbers, right: Numbers) -> Numbers:
    return left // np.where(right, right, 1)  # a division by 0 is one whose result is never used


def _remainder(left: Numbers, right: Numbers) -> Numbers:
    return left % np.where(right, right, 1)


_OPERATIONS: dict[str, Callable[[Numbers, Numbers], Numbers]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "<<": lambda left, right: left << (right & 63),
    ">>": lambda left, right: left >> (right & 63),
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    "min": np.minimum,
    "max": np.maximum,
    "/": _quotient,
    "floor/": _quotient,
    "%": _remainder,
    "floor%": _remainder,
    "wide%": _remainder,
}


@frozen
class Vectorized:
    test: LaneTest
    is_exact: bool  # the test passes exactly the lanes that the predicate does
    lines: Lines = ()


class _Iterations:
    """Every iteration of a loop, or of two nested ones. `counters` has each counter's value in each iteration."""

    def __init__(self, counters: Mapping[c.Var, Numbers]) -> None:
        self.counters = counters
        self.varies = depends_on(*counters)
        self._size = len(next(iter(counters.values())))
        self._known: dict[int, tuple[c.Expr, Numbers | None]] = {}

    def values(self, e: c.Expr) -> Numbers | None:
        """Return the expression's value in each iteration, or None if it depends on the state."""
        if id(e) not in self._known:
            found = self._values(e)
            self._known[id(e)] = e, (None if found is None else found.astype(np.int64))
        return self._known[id(e)][1]

    def _values(self, e: c.Expr) -> Numbers | None:
        operands = []
        for child in children(e):
            values = self.values(child)
            if values is None:
                return None
            operands.append(values)
        match e:
            case int():
                return np.full(self._size, e)
            case c.Var():
                return self.counters.get(e)
            case c.Load():
                is_constant = e.region.lifetime is c.Lifetime.TABLE
                return np.take(e.region.contents, operands[0], mode="clip") if is_constant else None
            case c.Binary():
                return _OPERATIONS[e.operator](*operands)
            case c.Select():
                return np.where(*operands)
            case _:
                assert_never(e)

    def only(self, kept: npt.NDArray[np.bool_]) -> _Iterations:
        return _Iterations({counter: values[kept] for counter, values in self.counters.items()})

    def squares(self, root: c.Expr) -> Numbers | None:
        """Return the square that a test is about in each iteration.

        That is taken to be the part of it that depends only on the counters, and has the most distinct values.
        """
        found: list[Numbers] = []

        def rule(e: c.Expr) -> c.Expr | None:
            if self.varies(e) and (values := self.values(e)) is not None:
                found.append(values)
                return e
            return None

        rewritten(root, rule)
        return max(found, key=lambda values: len(np.unique(values)), default=None)

    def by_lane(self, root: c.Expr, lanes: Numbers, count: int) -> c.Expr:
        """Turn the expression into the test of one of `count` lanes, which may have UNKNOWN in it.

        `lanes` gives the lane of each iteration. Several iterations may share a lane, as lines share a square.
        """

        def rule(e: c.Expr) -> c.Expr | None:
            if not self.varies(e):
                return e
            if (values := self.values(e)) is not None:
                by_lane = np.zeros(count, np.int64)
                by_lane[lanes] = values
                if not np.array_equal(by_lane[lanes].astype(np.int32), values):
                    return UNKNOWN  # two iterations in one lane disagree, or a value needs more than 32 bits
                return _constants(by_lane)
            if isinstance(e, c.Load):
                start, region = self._start(e.index, lanes), e.region
                if start is not None and region.lifetime is c.Lifetime.TABLE:
                    start, region = c.Binary("+", start, MARGIN), _with_margins(region)
                return UNKNOWN if start is None else c.Load(region, c.Binary("+", start, LANE))
            if isinstance(e, c.Binary) and not _fits_a_lane(e):
                return UNKNOWN
            return None

        return rewritten(root, rule)

    def _start(self, index: c.Expr, lanes: Numbers) -> c.Expr | None:
        """Return `start` if the index is `start + lane` in every iteration, or else None."""
        if (values := self.values(index)) is not None:
            starts = values - lanes
            return int(starts[0]) if starts.min() == starts.max() else None
        if isinstance(index, c.Binary) and index.operator == "+":
            for invariant, varying in ((index.left, index.right), (index.right, index.left)):
                if not self.varies(invariant) and (start := self._start(varying, lanes)) is not None:
                    return c.Binary("+", invariant, start)
        return None


def _constants(by_lane: Numbers) -> c.Expr:
    return c.Load(c.Region("lanes", len(by_lane), c.Lifetime.TABLE, by_lane.tolist()), LANE)


def _vectorized(test: c.Expr, count: int, has_search: bool = False, lines: Lines = ()) -> Vectorized:
    lane_test = LaneTest(LANE, count, over_approximated(test), has_search=has_search)
    return Vectorized(lane_test, not has_unknown(test), lines)


@functools.lru_cache(maxsize=64)
def _with_margins(table: c.Region) -> c.Region:
    """Return a copy of the table with zeros on both sides, so that a vector load may read past its ends."""
    margin = [0] * MARGIN
    return c.Region(table.name, table.size + 2 * MARGIN, table.lifetime, [*margin, *table.contents, *margin])


def _fits_a_lane(e: c.Binary) -> bool:
    """Whether the operation can be done in a 32-bit lane. A sum of two checked numbers fits, but a product may not."""
    if e.operator in ("/", "%"):
        return isinstance(e.right, int) and e.right > 0
    return e.operator not in ("*", "floor/", "floor%", "wide%")


def of_rounds(loop: c.For, summary: LoopSummary) -> Vectorized:
    """Return a vector test with a lane for each round of the loop."""
    test = summary.predicate if loop.stop == loop.most else _within_bound(loop, summary.predicate)
    rounds = np.arange(loop.most)
    test = _Iterations({loop.var: rounds}).by_lane(test, rounds, loop.most)
    searches = {found: _by_offsets(loop, search) for found, search in summary.searches.items()}
    test = rewritten(test, lambda e: searches.get(e) if isinstance(e, c.Var) else None)
    return _vectorized(test, loop.most, has_search=not all(map(has_unknown, searches.values())))


def _by_offsets(loop: c.For, search: InnerSearch) -> c.Expr:
    """Return an inner search as the test of a lane, if it looks only at a few fixed offsets from that lane.

    On a board 3 wide, a search of a square's sides looks at `lane - 3`, `lane - 1`, `lane + 1` and `lane + 3`.
    """
    iterations = _nested(loop, search)
    squares = iterations.squares(search.test) if iterations else None
    if iterations is None or squares is None:
        return UNKNOWN
    offsets = squares - iterations.counters[loop.var]
    if len(np.unique(offsets)) > _MOST_OFFSETS:
        return UNKNOWN
    found: c.Expr = 0
    for offset in np.unique(offsets):
        some = iterations.only(offsets == offset)
        lanes = some.counters[loop.var]
        looks_there = _constants(np.isin(np.arange(loop.most), lanes).astype(np.int64))
        found = either(found, both(looks_there, some.by_lane(search.test, lanes, loop.most)))
    return UNKNOWN if has_unknown(found) else found


def _nested(loop: c.For, search: InnerSearch) -> _Iterations | None:
    """Return the iterations of a loop and its inner search, if they are known ahead and are not too many."""
    rounds = np.arange(loop.most)
    lengths = _Iterations({loop.var: rounds}).values(search.stop)
    if lengths is None or lengths.min() < 0 or not 0 < lengths.sum() <= MOST_POINTS:
        return None
    places = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return _Iterations({loop.var: np.repeat(rounds, lengths), search.loop.var: places})


def unrolled(loop: c.For, summary: LoopSummary) -> Vectorized | None:
    """Return an unrolled test of the rounds, or None if the predicate is inexact or is the same in every round."""
    predicate = summary.predicate
    if summary.searches or has_unknown(predicate) or not depends_on(loop.var)(predicate):
        return None
    return Vectorized(LaneTest(loop.var, loop.most, _within_bound(loop, predicate), is_unrolled=True), is_exact=True)


def _within_bound(loop: c.For, test: c.Expr) -> c.Expr:
    return c.Select(c.Binary("<", loop.var, loop.stop), test, 0)


def of_lines(loop: c.For, summary: LoopSummary) -> Vectorized | None:
    """Return a test with a lane for each square, if the loop looks for a line whose squares all pass. Else None.

    Such a loop has a round for each line. An inner loop searches the line for a square that fails, and the round acts
    just when none is found.
    """
    if len(summary.searches) != 1 or loop.stop != loop.most:
        return None
    [(found, search)] = summary.searches.items()
    if substituted(summary.predicate, found, 0) != 1 or substituted(summary.predicate, found, 1) != 0:
        return None
    iterations = _nested(loop, search)
    squares = iterations.squares(search.test) if iterations else None
    if iterations is None or squares is None or np.ptp(squares) >= MOST_LANES:
        return None
    lengths, lanes = np.bincount(iterations.counters[loop.var], minlength=loop.most), squares - squares.min()
    if lengths.min() < 1:
        return None
    lines, count = (
        tuple(tuple(line.tolist()) for line in np.split(lanes, np.cumsum(lengths)[:-1])),
        int(lanes.max()) + 1,
    )
    return _vectorized(iterations.by_lane(negated(search.test), lanes, count), count, lines=lines)
