"""Figures from a sample of games, each with its 95% interval. Sums are exact, so their order changes nothing."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from statistics import NormalDist

from attrs import frozen

Exact = int | Fraction
FEW = 30  # games; nothing is concluded from fewer
TAIL = 0.025  # the chance that the truth lies above an interval, and again below
_Z = NormalDist().inv_cdf(1 - TAIL)


@frozen
class Estimate:
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return max(self.value - self.low, self.high - self.value)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def minus(self, other: Estimate, correlation: float) -> Estimate:
        """Return the difference of two paired estimates, with Newcombe's interval for shares or Student's for means."""
        value = self.value - other.value
        below = _margin_of_difference(self.value - self.low, other.high - other.value, correlation)
        above = _margin_of_difference(self.high - self.value, other.value - other.low, correlation)
        return Estimate(value, value - below, value + above)

    def among(self, looked_at: int) -> Estimate:
        """Stretch this 95% interval, so that `looked_at` such intervals all hold together (Bonferroni)."""
        stretch = NormalDist().inv_cdf(1 - TAIL / max(looked_at, 1)) / _Z
        below, above = self.value - self.low, self.high - self.value
        return Estimate(self.value, self.value - stretch * below, self.value + stretch * above)

    def widened(self, by: float) -> Estimate:
        return Estimate(self.value, self.low - by, self.high + by)


def _margin_of_difference(one: float, other: float, correlation: float) -> float:
    if math.isinf(one) or math.isinf(other):
        return math.inf
    return math.sqrt(max(0.0, one * one + other * other - 2 * correlation * one * other))


@frozen
class Sample:
    count: int = 0
    total: Exact = 0
    squares: Exact = 0

    @classmethod
    def of(cls, counted: Iterable[tuple[Exact, int]]) -> Sample:
        """Return the sample of some pairs, each a value and how many times it came up."""
        return sum((cls(many, value * many, value * value * many) for value, many in counted), cls())

    def __add__(self, other: Sample) -> Sample:
        return Sample(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def deviation(self) -> float:
        if self.count < 2:
            return 0.0
        return math.sqrt((self.squares - Fraction(self.total) ** 2 / self.count) / (self.count - 1))

    def mean(self, tail: float = TAIL) -> Estimate:
        """Return the mean, with Student's interval. The interval of a single value has no bounds."""
        if self.count < 2:
            return Estimate(float(self.total), -math.inf, math.inf)
        from scipy.special import stdtrit  # slow to load, and the workers that only count games never need it

        value = float(self.total / self.count)
        t = float(stdtrit(self.count - 1, 1 - tail))
        margin = t * self.deviation / math.sqrt(self.count)
        return Estimate(value, value - margin, value + margin)

    def share(self) -> Estimate:
        """Return the mean of values from 0 to 1, with Wilson's interval, which stays honest near both ends."""
        if not self.count:
            return Estimate(0.0, 0.0, 1.0)
        value = float(self.total / self.count)
        pull = _Z * _Z / self.count  # toward one half
        middle = (value + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * value * (1 - value) + pull * pull / 4) / (1 + pull)
        return Estimate(value, min(value, max(0.0, middle - margin)), max(value, min(1.0, middle + margin)))
