"""An OpenSpiel state as an Outplay game."""

from typing import Any, Self

import numpy as np

from outplay.errors import RulesError
from outplay.game import Estimate, Game
from outplay.limits import MAX_MOVES
from outplay.rules.table import Rules, SuppliesRules

# OpenSpiel has no key for a position, and a state's string may leave out a ko, a repetition count
# or half a move. In these games it leaves out nothing but the mover.
_SHOWN_IN_FULL = frozenset(
    {
        "breakthrough",
        "clobber",
        "connect_four",
        "dots_and_boxes",
        "gomoku",
        "havannah",
        "hex",
        "mancala",
        "mnk",
        "nim",
        "othello",
        "pentago",
        "tic_tac_toe",
        "y",
    }
)
# These also end after a set number of the players' choices.
_SHOWN_BUT_FOR_CHOICES = frozenset({"pig"})


def require_playable(kind: Any) -> None:
    """Raise `RulesError` unless Outplay can search games of this `pyspiel.GameType`."""
    if kind.dynamics.name == "MEAN_FIELD":
        reason = "it is a mean-field game, played by a whole population"
    elif kind.dynamics.name != "SEQUENTIAL":
        reason = "its players move simultaneously"
    elif kind.information.name != "PERFECT_INFORMATION":
        reason = "it has imperfect information, and a search would see what is hidden"
    elif kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        reason = "it samples its own chance events, so a search can't list their outcomes"
    elif kind.short_name == "morpion_solitaire":
        reason = "a copy of its state crashes OpenSpiel once the original is freed"
    else:
        return
    raise RulesError(
        f"OpenSpiel's {kind.short_name} can't be played: {reason}. Outplay takes OpenSpiel's "
        "sequential games of perfect information, with or without dice"
    )


def _require_few_outcomes(game: Any) -> None:
    """This depends on the game's parameters, and not only on its type."""
    if (outcomes := game.max_chance_outcomes()) > MAX_MOVES:
        raise RulesError(
            f"OpenSpiel's {game.get_type().short_name} can't be played: a chance event has up to "
            f"{outcomes:,} outcomes, and the limit is {MAX_MOVES:,}. Its parameters may allow fewer"
        )


class OpenSpielGame(Game[int], SuppliesRules):
    """Moves are OpenSpiel's actions, and payoffs its returns. `state` is a `pyspiel.State`."""

    def __init__(self, state: Any) -> None:
        kind = state.get_game().get_type()
        require_playable(kind)
        _require_few_outcomes(state.get_game())
        self.state = state.clone()
        self.players = state.num_players()
        self._name: str = kind.short_name
        self._observable: bool = kind.provides_observation_tensor
        self._choices = sum(step.player >= 0 for step in state.full_history())
        self.player = state.current_player()  # both libraries call chance -1

    def legal_moves(self) -> list[int]:
        actions: list[int] = self.state.legal_actions()
        return actions

    def play(self, move: int) -> None:
        self._choices += self.player >= 0
        self.state.apply_action(move)
        self.player = self.state.current_player()

    def is_over(self) -> bool:
        over: bool = self.state.is_terminal()
        return over

    def payoff(self, player: int) -> float:
        points: float = self.state.returns()[player]
        return int(points) if points.is_integer() else points

    def chance_weight(self, move: int) -> float:
        return float(sum(odds for action, odds in self.state.chance_outcomes() if action == move))

    def move_name(self, move: int) -> str:
        return " ".join(self.state.action_to_string(self.player, move).split()) or str(move)

    def position_key(self) -> tuple[Any, ...]:
        if self._name in _SHOWN_IN_FULL:
            return str(self.state), self.player
        if self._name in _SHOWN_BUT_FOR_CHOICES:
            return str(self.state), self.player, self._choices
        return str(self.state), self.player, self.state.history_str()

    def predicates(self) -> dict[str, int]:
        seen = self.state.observation_tensor(0) if self._observable else []
        bits = np.packbits(np.array(seen, dtype=bool), bitorder="little")
        return {"observation": int.from_bytes(bits.tobytes(), "little")}

    def __str__(self) -> str:
        return str(self.state).rstrip()

    def __deepcopy__(self, memo: object) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, state=self.state.clone())
        return twin

    def _rules(self, estimate: Estimate | None, compile: bool) -> Rules:
        from outplay.adapters.tables import table_for  # slow to import

        return table_for(self, estimate)
