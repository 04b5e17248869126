"""What learning gave, and how it reads."""

from dataclasses import dataclass, field
from typing import Literal

from outplay.network.estimate import LearntEstimate


@dataclass(frozen=True)
class Measurement:
    """A match between `auto` with the new estimate and `auto` as it was."""

    against: str
    games: int
    seconds: float
    """For each move."""
    score: float
    """The mean share of the win. Alone, a higher payoff from the same deal is a win."""
    low: float
    high: float
    """With `low`, the 95% interval."""
    even: float
    """What equal players would score."""

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        return "better" if self.low > self.even else "worse" if self.high < self.even else "unclear"

    def __str__(self) -> str:
        even = "" if self.even == 0.5 else f", where {self.even:.0%} is even"
        return (
            f"Against {self.against}, it scored {self.score:.0%} ({self.low:.0%} to "
            f"{self.high:.0%}{even}) in {self.games:,} games at {self.seconds:g} s a move."
        )


@dataclass(frozen=True, repr=False)
class Learning:
    estimate: LearntEstimate
    """For a player's option `estimate`."""
    games: int
    positions: int
    seconds: float
    """These three count this run alone."""
    compiled: bool
    file: str | None = None
    earlier_games: int = 0
    """Those of the estimate that it went on from."""
    matches: list[Measurement] = field(default_factory=list)
    """Against any estimate that it went on from, and then against no learnt estimate."""

    @property
    def helped(self) -> bool | None:
        """Whether it is significantly stronger than what there was before. None without a match."""
        return all(each.verdict == "better" for each in self.matches) if self.matches else None

    @property
    def _is_discarded(self) -> bool:
        return bool(self.earlier_games and self.matches and self.matches[0].verdict == "worse")

    def __repr__(self) -> str:
        earlier = f", after {self.earlier_games:,} earlier ones" * bool(self.earlier_games)
        effort = (
            f"Played {self.games:,} games in {self.seconds:.1f} s{earlier}"
            f"{'' if self.compiled else ', with rules that are not compiled'}."
        )
        return "\n".join([effort, *map(str, self.matches), self._conclusion()])

    def _conclusion(self) -> str:
        if not self.matches:
            return "No match was played, so it is not known whether learning helped."
        if self._is_discarded:
            return "More learning did not help, so the earlier estimate is kept."
        if not self.estimate._has_helped:
            return (
                "Learning did not help. Given this estimate, auto will play as it does without it. "
                "More time may change that."
            )
        if self.helped:
            return "Learning helped."
        return "Learning did not clearly help: the result could be luck."
