"""What a Monte Carlo search has been asked to do."""

from dataclasses import dataclass

from outplay.errors import OptionError
from outplay.mcts.policies.base import PolicyKind, Tuning


@dataclass(frozen=True)
class Settings:
    policy: PolicyKind
    tuning: Tuning
    exploration: float
    reward: str | None
    cutoff: int
    rave: bool
    proofs: bool
    take_wins: bool
    reuse: bool
    memory: int
    seed: int

    def by_points(self, players: int) -> bool:
        if players == 1 and self.reward == "win":
            raise OptionError("a player alone has nobody to win against; use reward=points")
        return players == 1 or self.reward == "points"
