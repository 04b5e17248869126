"""Means and differences of independent samples, with their 95% intervals.

`among` is how many intervals are looked at together. Each is then widened by Bonferroni's rule,
so that there is a 95% chance that all of them hold.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

RISK = 0.05
Z_95 = 1.96

_ROUNDING = 1e-12  # values that differ by this share of their size are the same


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]

    def side_of(self, mark: float) -> int:
        """1 or -1 if the whole interval is above or below `mark`, and otherwise 0."""
        return (self.interval[0] > mark) - (self.interval[1] < mark)

    def farthest_from(self, mark: float) -> float:
        return max(abs(end - mark) for end in self.interval)


@dataclass
class Sample:
    shares: bool
    """Whether every value must lie from 0 to 1."""
    count: float = 0
    mean: float = 0.0
    squares: float = 0.0
    """The sum of the squared distances from the mean."""
    lowest: float = math.inf
    highest: float = -math.inf

    @classmethod
    def of(cls, values: Iterable[float], *, shares: bool) -> Self:
        sample = cls(shares)
        for value in values:
            sample.add(value)
        return sample

    def add(self, value: float) -> None:
        """By Welford's method, so that no value need be kept."""
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)
        self.lowest, self.highest = min(self.lowest, value), max(self.highest, value)

    @property
    def extent(self) -> float:
        """The greatest distance from the mean."""
        return max(self.highest - self.mean, self.mean - self.lowest, 0.0)

    @property
    def normal_error(self) -> float:
        """Half the plain normal interval, which is what other tools give for Elo."""
        return Z_95 * math.sqrt(self.squares) / self.count if self.count else 0.0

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
        mean, lowest, highest = (2 * about - at for at in (self.mean, self.highest, self.lowest))
        return replace(self, mean=mean, lowest=lowest, highest=highest)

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


def unseen_rate(samples: float, among: int = 1) -> float:
    """How common an outcome can be that no sample had: Clopper and Pearson's bound.

    `among` is how many such bounds must hold together.
    """
    return -math.expm1(math.log(RISK / among / 2) / samples)


def _normal(among: int) -> float:
    from scipy.special import ndtri  # slow to import

    return float(ndtri(1 - RISK / among / 2))


def _student(freedom: float, among: int) -> float:
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(int(freedom), 1 - RISK / among / 2))
