"""Puts a loop's guard into the form that is tested on many lanes at once. Geometry is worked out here, ahead."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
import numpy.typing as npt

from ...core import program as c
from .guards import UNKNOWN, Round, assuming, mentioning, negated, parts, possible, rewritten
from .nodes import MOST_LANES, Sieve

Numbers = npt.NDArray[np.int64]

_MOST_POINTS = 20_000  # squares of all the lines together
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
    **dict.fromkeys(("/", "floor/"), lambda left, right: left // np.where(right, right, 1)),
    **dict.fromkeys(("%", "floor%"), lambda left, right: left % np.where(right, right, 1)),
}


class _Points:
    """Some values of one or two loops' counters, and what follows from those alone."""

    def __init__(self, counters: Mapping[c.Var, Numbers]) -> None:
        self.counters, self.varies = counters, mentioning(*counters)
        self._size = len(next(iter(counters.values())))
        self._known: dict[int, tuple[c.Expr, Numbers | None]] = {}

    def values(self, e: c.Expr) -> Numbers | None:
        """None if it depends on the state."""
        if id(e) not in self._known:
            found = self._values(e)
            self._known[id(e)] = e, None if found is None else found.astype(np.int64)
        return self._known[id(e)][1]

    def _values(self, e: c.Expr) -> Numbers | None:
        if isinstance(e, int | c.Var):
            return np.full(self._size, e) if isinstance(e, int) else self.counters.get(e)
        operands = [values for part in parts(e) if (values := self.values(part)) is not None]
        if len(operands) < len(parts(e)):
            return None
        if isinstance(e, c.Load):
            return (
                np.take(e.region.contents, operands[0], mode="clip") if e.region.lifetime is c.Lifetime.TABLE else None
            )
        return _OPERATIONS[e.operator](*operands) if isinstance(e, c.Binary) else np.where(*operands)

    def leaves(self, root: c.Expr) -> list[Numbers]:
        """The values of the largest parts that depend on the counters alone."""
        found: list[Numbers] = []

        def rule(e: c.Expr) -> c.Expr | None:
            if self.varies(e) and (values := self.values(e)) is not None:
                found.append(values)
                return e
            return None

        rewritten(root, rule)
        return found

    def sieve(self, root: c.Expr, lanes: Numbers) -> tuple[Sieve, bool]:
        """With each point in the lane given for it. Also says whether the sieve passes just what the test does."""
        lane, count = c.Var(-3), int(lanes.max()) + 1

        def rule(e: c.Expr) -> c.Expr | None:
            if not self.varies(e):
                return e
            if (values := self.values(e)) is not None:
                table = np.zeros(count, np.int64)
                table[lanes] = values
                fits = np.array_equal(table[lanes].astype(np.int32), values)
                return c.Load(c.Region("lanes", count, c.Lifetime.TABLE, table.tolist()), lane) if fits else UNKNOWN
            if isinstance(e, c.Load):
                start = self._start(e.index, lanes) if e.region.lifetime is not c.Lifetime.TABLE else None
                return UNKNOWN if start is None else c.Load(e.region, c.Binary("+", start, lane))
            return None if not isinstance(e, c.Binary) or _fits_a_lane(e) else UNKNOWN

        test = rewritten(root, rule)
        return Sieve(lane, count, possible(test)), not mentioning(UNKNOWN)(test)

    def _start(self, index: c.Expr, lanes: Numbers) -> c.Expr | None:
        """Where the first lane's index is, if each other lane's is the next."""
        if (values := self.values(index)) is not None:
            return int(offsets[0]) if not np.ptp(offsets := values - lanes) else None
        if isinstance(index, c.Binary) and index.operator == "+":
            for steady, moving in ((index.left, index.right), (index.right, index.left)):
                if not self.varies(steady) and (start := self._start(moving, lanes)) is not None:
                    return c.Binary("+", steady, start)
        return None


def _fits_a_lane(e: c.Binary) -> bool:
    """A lane has 32 bits, which hold a sum of two checked numbers but not their product."""
    if e.operator in ("/", "%"):
        return isinstance(e.right, int) and e.right > 0
    return e.operator not in ("*", "floor/", "floor%")


def of_rounds(loop: c.For, round: Round) -> tuple[Sieve, bool]:
    """A lane for each round."""
    test = rewritten(round.guard, lambda e: UNKNOWN if isinstance(e, c.Var) and e in round.searches else None)
    if loop.stop != loop.most:
        test = c.Select(c.Binary("<", loop.var, loop.stop), test, 0)
    rounds = np.arange(loop.most)
    return _Points({loop.var: rounds}).sieve(test, rounds)


def of_few_rounds(loop: c.For, round: Round) -> Sieve | None:
    """One that passes just the rounds that do something, whatever they read."""
    if round.searches or mentioning(UNKNOWN)(round.guard) or not mentioning(loop.var)(round.guard):
        return None
    return Sieve(loop.var, loop.most, c.Select(c.Binary("<", loop.var, loop.stop), round.guard, 0), is_scattered=True)


def of_lines(loop: c.For, round: Round) -> tuple[Sieve, bool, tuple[tuple[int, ...], ...]] | None:
    """For a loop that looks for a line with something true all along it: a lane for each square, and the lines."""
    if len(round.searches) != 1 or loop.stop != loop.most:
        return None
    ((found, search),) = round.searches.items()
    if_none, if_some = (assuming(round.guard, found, value) for value in (0, 1))
    lengths = _Points({loop.var: np.arange(loop.most)}).values(search.stop)
    if (if_none, if_some) != (1, 0) or lengths is None or lengths.min() < 1 or lengths.sum() > _MOST_POINTS:
        return None
    places = np.concatenate([np.arange(length) for length in lengths])
    points = _Points({loop.var: np.repeat(np.arange(loop.most), lengths), search.loop.var: places})
    squares = max(points.leaves(search.test), key=lambda values: len(np.unique(values)), default=None)
    if squares is None or np.ptp(squares) >= MOST_LANES:
        return None
    lanes = squares - squares.min()
    lines = tuple(tuple(line.tolist()) for line in np.split(lanes, np.cumsum(lengths)[:-1]))
    return *points.sieve(negated(search.test), lanes), lines
