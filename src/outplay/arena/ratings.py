"""Means with their errors, and Elo."""

import math
from dataclasses import dataclass

Z_95 = 1.96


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
    return None if low is None or high is None else (high - low) / 2
