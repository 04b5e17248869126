"""The Elo formula, and its error."""

import math

from outplay.support.statistics import Sample, unseen_rate


def elo(score: float, seats: int = 2) -> float | None:
    """The lead over each opponent that gives this share of the wins. None if it isn't finite."""
    if seats < 2 or not 0 < score < 1:
        return None
    # Rounded, so that an even score of 1/3 gives exactly 0, and never -0.
    return round(400 * math.log10((seats - 1) * score / (1 - score)), 9) + 0.0


def elo_error(rotations: Sample, seats: int = 2) -> float | None:
    """The 95% error, from each rotation's score: the games of one opening aren't independent."""
    if rotations.count < 2:  # one sample says nothing of the spread
        return None
    low = elo(rotations.mean - rotations.normal_error, seats)
    high = elo(rotations.mean + rotations.normal_error, seats)
    if low is None or high is None:
        return None
    return max((high - low) / 2, least_elo_error(rotations.mean, rotations.count))


def least_elo_error(score: float, rotations: float) -> float:
    """The error that remains when every rotation scores alike. `score` is above 0 and below 1.

    Results that haven't come up yet could be all losses, or all wins.
    """
    odds = unseen_rate(rotations) / (1 - unseen_rate(rotations))
    return 200 * math.log10((1 + odds / score) * (1 + odds / (1 - score)))
