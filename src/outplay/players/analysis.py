"""What a search answers, and what the players that search have in common."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from outplay.errors import OutplayError
from outplay.game import AnyGame
from outplay.network.estimate import read_estimate
from outplay.players.base import BuiltInPlayer
from outplay.players.estimates import EstimateOption

if TYPE_CHECKING:
    from outplay.engine.mcts.learnt import Learnt

DEFAULT_SECONDS = 1.0


@dataclass(frozen=True)
class Analysis:
    player: int
    """Whose value this is: the mover's, or player 0's in a finished game."""
    best: Any
    value: float
    value_kind: Literal["margin", "guess", "reward"]
    plies: int | None
    """Moves left in a proven win or loss."""
    exact: bool
    """True if no deeper search could change the value. A proven win may not be the best one."""
    pv: list[Any]
    depth: int
    nodes: int
    playouts: int
    seconds: float
    compiled: bool
    stats: dict[str, int]
    learnt: "Learnt | None" = field(default=None, compare=False, repr=False)
    """From a Monte Carlo search: its root moves, and its policy's best moves and predicates."""

    @classmethod
    def _of_ending(cls, margin: float, players: int, seconds: float, compiled: bool) -> "Analysis":
        plies = 0 if margin or players == 1 else None
        return cls(0, None, margin, "margin", plies, True, [], 0, 0, 0, seconds, compiled, {})


Progress: TypeAlias = Callable[[Analysis], object]


class Searcher(BuiltInPlayer):
    def analyze(self, game: AnyGame, progress: Progress | None = None) -> Analysis:
        """Search `game`, which is left unchanged. `progress` is called as the answer improves."""
        return self._run(game, progress, only_to_choose=False)

    def choose(self, game: AnyGame) -> Any:
        """One of the game's legal moves."""
        analysis = self._run(game, None, only_to_choose=True)
        if not analysis.pv:
            raise game_over()
        return analysis.best

    def _read_estimate(self, value: EstimateOption) -> EstimateOption:
        """A file is read now, so that this player's copies and other machines don't need it."""
        if isinstance(value, str | os.PathLike):
            value = read_estimate(value)
            if "estimate" in self._given:  # a user's subclass may have other options
                self._given["estimate"] = value
        return value

    def _run(self, game: AnyGame, progress: Progress | None, only_to_choose: bool) -> Analysis:
        raise NotImplementedError


def game_over() -> OutplayError:
    return OutplayError("the game is over, so there is no move to choose")
