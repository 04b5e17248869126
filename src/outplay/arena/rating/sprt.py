"""The sequential probability ratio test: play until the games favour one of two Elo leads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from outplay.errors import OptionError

_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)
_UNSEEN = 0.001  # stands for a count of zero
_MOST_ELO = 1000


@dataclass(frozen=True)
class Sprt:
    """H0 is that the first player leads by `elo0`, and H1 that it leads by `elo1`."""

    elo0: float
    elo1: float
    alpha: float
    """The chance of accepting H1 when H0 is true."""
    beta: float
    lower: float
    upper: float
    llr: float = 0.0
    pairs: tuple[int, ...] = (0, 0, 0, 0, 0)
    """How many pairs of games gave the first player 0, ½, 1, 1½ and 2 points."""
    accepted: str | None = None
    """"H0" or "H1", once `llr` has left the bounds."""

    def after(self, points: float) -> Self:
        """With one more pair of games."""
        pairs = tuple(n + (index == round(2 * points)) for index, n in enumerate(self.pairs))
        llr = log_likelihood_ratio(pairs, self.elo0, self.elo1)
        accepted = "H1" if llr >= self.upper else "H0" if llr <= self.lower else None
        return replace(self, pairs=pairs, llr=llr, accepted=accepted)

    def verdict(self, player: str) -> str:
        figures = f"SPRT: LLR {self.llr:.2f} ({self.lower:.2f}, {self.upper:.2f})"
        if self.accepted is None:
            return f"{figures}, undecided between {self.elo0:+g} and {self.elo1:+g} Elo"
        held, other = (self.elo1, self.elo0) if self.accepted == "H1" else (self.elo0, self.elo1)
        return (
            f"{figures}, {self.accepted} accepted: the lead of {player} is {held:+g} Elo "
            f"rather than {other:+g}"
        )


def start_test(leads: Any, alpha: float, beta: float) -> Sprt:
    """`leads` is two numbers, or text such as "0,10"."""
    try:
        elo0, elo1 = map(float, leads.split(",") if isinstance(leads, str) else leads)
    except (TypeError, ValueError):
        elo0 = elo1 = math.nan
    if not -_MOST_ELO <= elo0 < elo1 <= _MOST_ELO:
        raise OptionError(
            f"sprt must be two Elo leads within ±{_MOST_ELO:,}, the lower first, as in 0,10, "
            f"not {leads!r}"
        )
    for name, rate in (("alpha", alpha), ("beta", beta)):
        if not isinstance(rate, int | float) or not 0 < rate < 0.5:
            raise OptionError(f"{name} must be above 0 and below 0.5, not {rate!r}")
    return Sprt(elo0, elo1, alpha, beta, math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha))


def log_likelihood_ratio(pairs: Sequence[int], elo0: float, elo1: float) -> float:
    counts = [count or _UNSEEN for count in pairs]
    return _log_likelihood(counts, elo1) - _log_likelihood(counts, elo0)


def _log_likelihood(counts: list[float], elo: float) -> float:
    """Of the likeliest odds of the five scores that have this Elo, less that of the odds seen."""
    from scipy.optimize import brentq  # slow to import

    expected = 1 / (1 + 10 ** (-elo / 400))
    terms = [(n, score - expected) for n, score in zip(counts, _PAIR_SCORES, strict=True)]

    def slope(theta: float) -> float:
        return sum(count * excess / (1 + theta * excess) for count, excess in terms)

    # The Lagrange multiplier is the root of a falling function between two poles.
    inside = 1 - 1e-15
    theta = brentq(slope, -inside / (1 - expected), inside / expected, xtol=1e-15, maxiter=500)
    return -sum(count * math.log1p(theta * excess) for count, excess in terms)
