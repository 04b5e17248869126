"""What a Monte Carlo search has been asked to do."""

from dataclasses import dataclass

from outplay.engine.mcts.policies.base import PolicyKind, Tuning
from outplay.errors import OptionError
from outplay.rules.table import Table, plays_for_points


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
    estimated: bool
    mix: float
    """With an estimate, the playout's share of a leaf's value."""
    minimax_share: float

    def by_points(self, table: Table) -> bool:
        players = table.players
        if players == 1 and self.reward == "win":
            raise OptionError("a player alone has nobody to win against; use reward=points")
        usual = "points" if plays_for_points(table) else "win"
        return (self.reward or usual) == "points"
