"""What is proven of the root so far, and which test to make next."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from outplay.engine.scores import (
    FAR,
    INFINITY,
    Score,
    distance_in,
    margin_in,
    result,
    worst_result,
)
from outplay.errors import RulesError
from outplay.values import tidy

Level: TypeAlias = Literal["outcome", "margin", "plies"]
Outcome: TypeAlias = Literal["win", "loss", "draw", "solved", "unknown"]

LEVELS: tuple[Level, ...] = ("outcome", "margin", "plies")

ANY_WIN = worst_result(math.nextafter(0, 1), 0, 2 * FAR, False)


def contradiction() -> RulesError:
    return RulesError(
        "the search contradicted itself, so one of the game's expert hooks (position_key, "
        "banked_margin, margin_bounds, soonest_result or moves_worth_searching) is wrong"
    )


@dataclass
class Bracket:
    """Bounds on the root's score, for its mover."""

    alone: bool
    lower: Score = -INFINITY
    upper: Score = INFINITY
    hint: int | None = None
    """Some win takes this many plies, so perhaps the largest does too."""
    shortenings: int = 0
    """How often to ask for just one ply less than is proven, before halving the range."""
    _gains: int = 0

    def record(self, beta: Score, score: Score) -> None:
        """Take in the answer to a test."""
        decided = self.outcome != "unknown" or self.alone
        if decided:
            self.hint = None
            self._gains += (score >= beta) != self._losing
        if score >= beta:
            self.lower = max(self.lower, score)
        else:
            self.upper = min(self.upper, score)
        if self.lower > self.upper:
            raise contradiction()

    @property
    def margin(self) -> float | None:
        low, high = margin_in(self.lower), margin_in(self.upper)
        return tidy(low) if low == high else None

    @property
    def plies(self) -> int | None:
        known = self.lower == self.upper and (self.alone or self.lower != 0)
        return distance_in(self.lower) if known and distance_in(self.lower) < FAR else None

    @property
    def outcome(self) -> Outcome:
        if self.alone:
            return "unknown" if self.margin is None else "solved"
        if self.lower > 0 or self.upper < 0:
            return "win" if self.lower > 0 else "loss"
        return "draw" if self.lower == self.upper else "unknown"

    @property
    def levels_proven(self) -> int:
        if self.lower == self.upper:
            return len(LEVELS)
        return (self.outcome != "unknown") + (self.margin is not None)

    @property
    def _losing(self) -> bool:
        return not self.alone and self.upper < 0

    def next_test(self) -> Score:
        """A beta above `lower` and at most `upper`, so that either answer narrows the bracket."""
        if not self.alone and self.outcome == "unknown":
            return ANY_WIN if self.upper > 0 else 0
        # From here on, take the winner's point of view.
        low, high = (-self.upper, -self.lower) if self._losing else (self.lower, self.upper)
        beta = self._margin_test(low, high) if self.margin is None else self._plies_test(low, high)
        beta = min(max(beta, low + 1), high)
        return 1 - beta if self._losing else beta

    def _margin_test(self, low: Score, high: Score) -> Score:
        least, most = margin_in(low), margin_in(high)
        if self.hint is not None and math.isfinite(most):
            return result(most, self.hint, self.alone)
        # Asking for just a little more is cheapest, but if the answer keeps being yes, be bolder.
        margin = math.nextafter(least, math.inf)
        if self._gains > 8 and math.isfinite(least):
            bold = least + max(abs(least), 1) * 2.0 ** min(self._gains - 14, 64)
            margin = max(margin, min(bold, least / 2 + most / 2))
        return worst_result(margin, 0, 2 * FAR, self.alone)

    def _plies_test(self, low: Score, high: Score) -> Score:
        fastest, slowest = distance_in(high), distance_in(low)
        if slowest >= FAR:
            plies = min(2 * fastest + 8, FAR - 1)
        elif self.shortenings:
            plies, self.shortenings = slowest - 1, self.shortenings - 1
        else:
            plies = (fastest + slowest - 1) // 2
        return result(margin_in(low), plies, self.alone)

    def describe(self) -> str:
        """What is known, in a few words."""
        outcome = self.outcome
        if outcome == "draw":
            return "draw"
        if outcome == "unknown" and not self.alone:
            return "no loss" if self.lower == 0 else "no win" if self.upper == 0 else "open"
        low, high = (-self.upper, -self.lower) if self._losing else (self.lower, self.upper)
        name = "payoff" if self.alone else f"{outcome} by"
        if self.margin is not None:
            slowest = distance_in(low) if distance_in(low) < FAR else math.inf
            return f"{name} {tidy(margin_in(low))} in {_span(distance_in(high), slowest)} plies"
        if not self.alone and low <= ANY_WIN:
            return outcome
        if margin_in(low) == -math.inf:
            return "open"
        return f"{name} {_span(margin_in(low), margin_in(high))}"


def _span(least: float, most: float) -> str:
    if least == most:
        return str(tidy(least))
    return f"{tidy(least)} to {tidy(most)}" if math.isfinite(most) else f"{tidy(least)} or more"
