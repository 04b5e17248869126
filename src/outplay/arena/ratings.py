"""Means with their errors, and Elo."""

import math
from dataclasses import dataclass

Z_95 = 1.96
RISK = 0.05


@dataclass
class Mean:
    """A running mean of independent samples, by Welford's method."""

    count: int = 0
    value: float = 0.0
    _squares: float = 0.0

    def add(self, sample: float) -> None:
        self.count += 1
        step = sample - self.value
        self.value += step / self.count
        self._squares += step * (sample - self.value)

    @property
    def error(self) -> float:
        """Half the width of the 95% interval."""
        return Z_95 * math.sqrt(self._squares) / self.count if self.count else 0.0


def elo(score: float, seats: int = 2) -> float | None:
    """The lead over each opponent that gives this share of the wins. None if it isn't finite."""
    if seats < 2 or not 0 < score < 1:
        return None
    # Rounded, so that an even score of 1/3 gives exactly 0, and never -0.
    return round(400 * math.log10((seats - 1) * score / (1 - score)), 9) + 0.0


def elo_error(rotations: Mean, seats: int = 2) -> float | None:
    """The 95% error, from each rotation's score: the games of one opening aren't independent."""
    if rotations.count < 2:  # one sample says nothing of the spread
        return None
    low = elo(rotations.value - rotations.error, seats)
    high = elo(rotations.value + rotations.error, seats)
    if low is None or high is None:
        return None
    return max((high - low) / 2, least_elo_error(rotations.value, rotations.count))


def least_elo_error(score: float, rotations: int) -> float:
    """The error that remains when every rotation scores alike. `score` is above 0 and below 1.

    Results that haven't come up yet could be all losses, or all wins.
    """
    odds = unseen_rate(rotations) / (1 - unseen_rate(rotations))
    return 200 * math.log10((1 + odds / score) * (1 + odds / (1 - score)))


def unseen_rate(samples: float, among: int = 1) -> float:
    """How common an outcome can be that no sample had: Clopper and Pearson's bound.

    `among` is how many such bounds must hold together.
    """
    return -math.expm1(math.log(RISK / among / 2) / samples)
