"""Means and differences of independent samples, with their 95% intervals.

`among` is how many intervals are looked at together. Each is then widened by Bonferroni's rule,
so that there is a 95% chance that all of them hold.
"""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

from outplay.arena.ratings import RISK, unseen_rate

_ROUNDING = 1e-12  # values that differ by this share of their size are the same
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
    extent: float = 0.0
    """The greatest of those distances."""

    @classmethod
    def of(cls, values: Iterable[float], *, shares: bool) -> Self:
        items = list(values)
        mean = math.fsum(items) / len(items) if items else 0.0
        distances = [abs(item - mean) for item in items]
        squares = math.fsum(distance**2 for distance in distances)
        return cls(shares, len(items), mean, squares, max(distances, default=0.0))

    def estimate(self, among: int = 1) -> Estimate:
        if not self.shares:
            return _around(self.mean, self.mean, _reach([self], among))
        z = _normal(among)
        padded = self._padded(z * z / 2)
        return _around(self.mean, padded.mean, z * math.sqrt(padded.squares) / padded.count, 0, 1)

    def minus(self, other: Self, among: int = 1) -> Estimate:
        value = self.mean - other.mean
        if not self.shares:
            return _around(value, value, _reach([self, other], among))
        z = _normal(among)
        first, second = self._padded(z * z / 4), other._padded(z * z / 4)
        error = math.sqrt(sum(part.squares / part.count**2 for part in (first, second)))
        return _around(value, first.mean - second.mean, z * error, -1, 1)

    def reflected(self, about: float) -> "Sample":
        return replace(self, mean=2 * about - self.mean)

    def _padded(self, each: float) -> "Sample":
        """With imagined wins and losses, as Agresti, Coull and Caffo add them.

        They keep a clean sweep from having no error, while draws still narrow the interval.
        """
        count = self.count + 2 * each
        mean = (self.count * self.mean + each) / count
        moved = self.count * (self.mean - mean) ** 2 + each * (mean**2 + (1 - mean) ** 2)
        return Sample(True, count, mean, self.squares + moved)


def _reach(samples: list[Sample], among: int) -> float:
    """Half the interval of a mean, or of a difference of two, whose values have no known bounds.

    Student's t shrinks to nothing as the values agree, so it gives way to the effect of an
    outcome that hasn't come up yet, as far out as the farthest that has.
    """
    freedom = min(sample.count for sample in samples) - 1  # errs on the wide side, unlike Welch's
    if freedom < 1:
        return math.inf
    error = math.sqrt(sum(each.squares / (each.count - 1) / each.count for each in samples))
    means = [sample.mean for sample in samples]
    scale, size = max(max(means) - min(means), *(each.extent for each in samples)), abs(means[0])
    if max(scale, error) <= _ROUNDING * size:  # one value was seen, which is the only scale
        scale = size or math.inf
    unseen = math.hypot(*(unseen_rate(sample.count, among) for sample in samples))
    return max(_student(freedom, among) * error, unseen * scale)


def _around(
    value: float, centre: float, reach: float, lowest: float = -math.inf, highest: float = math.inf
) -> Estimate:
    return Estimate(value, (max(centre - reach, lowest), min(centre + reach, highest)))


@functools.cache
def _normal(among: int) -> float:
    return NormalDist().inv_cdf(1 - RISK / among / 2)


def _student(freedom: float, among: int) -> float:
    return _student_quantile(max(1, min(int(freedom), _MOST_FREEDOM)), among)


@functools.cache
def _student_quantile(freedom: int, among: int) -> float:
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < 1 - RISK / among else (low, angle)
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
