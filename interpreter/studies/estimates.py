"""Figures from a sample of games, each with its 95% interval. Sums are exact, so their order changes nothing."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from statistics import NormalDist

from attrs import frozen

Exact = int | Fraction
Z = NormalDist().inv_cdf(0.975)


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

    def __sub__(self, other: Estimate) -> Estimate:
        """Of independent samples."""
        value = self.value - other.value
        below, above = (
            (self.value - self.low, other.high - other.value),
            (self.high - self.value, other.value - other.low),
        )
        return Estimate(value, value - math.hypot(*below), value + math.hypot(*above))


@frozen
class Sample:
    count: int = 0
    total: Exact = 0
    squares: Exact = 0

    @classmethod
    def of(cls, counted: Iterable[tuple[Exact, int]]) -> Sample:
        """From each value, and how many times it came up."""
        return sum((cls(many, value * many, value * value * many) for value, many in counted), cls())

    def __add__(self, other: Sample) -> Sample:
        return Sample(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def deviation(self) -> float:
        if self.count < 2:
            return 0.0
        return math.sqrt((self.squares - Fraction(self.total) ** 2 / self.count) / (self.count - 1))

    def mean(self, z: float = Z) -> Estimate:
        """Student's interval, by the first terms of its series. One value alone has no bounds."""
        if self.count < 2:
            return Estimate(float(self.total), -math.inf, math.inf)
        freedom, value = self.count - 1, float(self.total / self.count)
        t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        t = math.tan(math.pi * (NormalDist().cdf(z) - 0.5)) if freedom == 1 else t
        margin = t * self.deviation / math.sqrt(self.count)
        return Estimate(value, value - margin, value + margin)

    def share(self) -> Estimate:
        """Wilson's interval, which stays honest near 0 and 1."""
        if not self.count:
            return Estimate(0.0, 0.0, 1.0)
        value, pull = float(self.total / self.count), Z * Z / self.count
        middle = (value + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * value * (1 - value) + pull * pull / 4) / (1 + pull)
        return Estimate(value, min(value, max(0.0, middle - margin)), max(value, min(1.0, middle + margin)))
