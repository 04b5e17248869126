"""Means and differences of independent samples, with their 95% intervals.

`among` is how many intervals are looked at together. Each is then widened by Bonferroni's rule,
so that there is a 95% chance that all of them hold.
"""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

_RISK = 0.05
_MOST_FREEDOM = 1000  # beyond this, Student's t is within 0.3% of its limit


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]

    def side_of(self, mark: float) -> int:
        """1 or -1 if the whole interval is above or below `mark`, and otherwise 0."""
        return (self.interval[0] > mark) - (self.interval[1] < mark)

    def farthest_from(self, mark: float) -> float:
        return max(abs(end - mark) for end in self.interval)


@dataclass(frozen=True)
class Sample:
    shares: bool
    """Whether every value must lie from 0 to 1."""
    count: float
    mean: float
    squares: float
    """The sum of the squared distances from the mean."""

    @classmethod
    def of(cls, values: Iterable[float], *, shares: bool) -> Self:
        items = list(values)
        mean = math.fsum(items) / len(items) if items else 0.0
        return cls(shares, len(items), mean, math.fsum((item - mean) ** 2 for item in items))

    def estimate(self, among: int = 1) -> Estimate:
        if not self.shares:
            reach = _student(self.count - 1, among) * math.sqrt(self._variance_of_mean)
            return _around(self.mean, self.mean, reach if self.count > 1 else math.inf)
        z = _normal(among)
        padded = self._padded(z * z / 2)
        return _around(self.mean, padded.mean, z * math.sqrt(padded.squares) / padded.count, 0, 1)

    def minus(self, other: Self, among: int = 1) -> Estimate:
        value = self.mean - other.mean
        if not self.shares:
            freedom = min(self.count, other.count) - 1  # errs on the wide side, unlike Welch's
            error = math.sqrt(self._variance_of_mean + other._variance_of_mean)
            return _around(value, value, _student(freedom, among) * error if freedom else math.inf)
        z = _normal(among)
        first, second = self._padded(z * z / 4), other._padded(z * z / 4)
        error = math.sqrt(sum(part.squares / part.count**2 for part in (first, second)))
        return _around(value, first.mean - second.mean, z * error, -1, 1)

    def reflected(self, about: float) -> "Sample":
        return Sample(self.shares, self.count, 2 * about - self.mean, self.squares)

    @property
    def _variance_of_mean(self) -> float:
        return self.squares / (self.count - 1) / self.count if self.count > 1 else 0.0

    def _padded(self, each: float) -> "Sample":
        """With imagined wins and losses, as Agresti, Coull and Caffo add them.

        They keep a clean sweep from having no error, while draws still narrow the interval.
        """
        count = self.count + 2 * each
        mean = (self.count * self.mean + each) / count
        moved = self.count * (self.mean - mean) ** 2 + each * (mean**2 + (1 - mean) ** 2)
        return Sample(True, count, mean, self.squares + moved)


def _around(
    value: float, centre: float, reach: float, lowest: float = -math.inf, highest: float = math.inf
) -> Estimate:
    return Estimate(value, (max(centre - reach, lowest), min(centre + reach, highest)))


@functools.cache
def _normal(among: int) -> float:
    return NormalDist().inv_cdf(1 - _RISK / among / 2)


def _student(freedom: float, among: int) -> float:
    return _student_quantile(max(1, min(int(freedom), _MOST_FREEDOM)), among)


@functools.cache
def _student_quantile(freedom: int, among: int) -> float:
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < 1 - _RISK / among else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def _within(angle: float, freedom: int) -> float:
    """The chance that Student's |t| is below sqrt(freedom) * tan(angle), by its finite series."""
    odd, cosine = freedom % 2, math.cos(angle)
    term, total = cosine if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total
