"""An OpenSpiel state as an Outplay game."""

import functools
import random
import sys
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from outplay.adapters.seeded import with_secrets
from outplay.adapters.simultaneous import with_joint_steps
from outplay.chance.primitives import fraction
from outplay.errors import RulesError
from outplay.game import SIMULTANEOUS, AnyGame, Estimate, Game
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
_NO_ACTION, _PLIES_RESAMPLED = -1, 80


def require_playable(kind: Any) -> None:
    """Raise `RulesError` unless Outplay can search games of this `pyspiel.GameType`."""
    if kind.dynamics.name == "MEAN_FIELD":
        reason = "it is a mean-field game, played by a whole population"
    elif _has_secrets(kind) and not (
        kind.provides_information_state_string or kind.provides_observation_string
    ):
        reason = "it has imperfect information, and can't say what a player knows"
    elif kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        reason = "it samples its own chance events, so a search can't list their outcomes"
    elif kind.short_name == "morpion_solitaire":
        reason = "a copy of its state crashes OpenSpiel once the original is freed"
    else:
        return
    raise _unplayable(kind, reason)


def _unplayable(kind: Any, reason: str) -> RulesError:
    return RulesError(f"OpenSpiel's {kind.short_name} can't be played: {reason}")


def _has_secrets(kind: Any) -> bool:
    return bool(kind.information.name == "IMPERFECT_INFORMATION")


@functools.cache
def _require_resampling(name: str) -> None:
    """No flag says whether a game has it, so it is tried along one random game."""
    pyspiel, chooser = sys.modules["pyspiel"], random.Random(0)
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    try:
        while not state.is_terminal() and len(state.history()) < _PLIES_RESAMPLED:
            if state.is_simultaneous_node():
                state.resample_from_infostate(0, chooser.random)
                state.apply_actions(
                    [
                        chooser.choice(state.legal_actions(p) or [0])
                        for p in range(game.num_players())
                    ]
                )
                continue
            if not state.is_chance_node():
                state.resample_from_infostate(state.current_player(), chooser.random)
            state.apply_action(chooser.choice(state.legal_actions()))
    except RuntimeError:
        reason = "it has imperfect information, and no resample_from_infostate to deal that afresh"
        raise _unplayable(game.get_type(), reason) from None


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
        self._has_joint_steps: bool = kind.dynamics.name == "SIMULTANEOUS"
        self._has_secrets = _has_secrets(kind)
        if self._has_secrets:
            _require_resampling(str(state.get_game()))
        self._remembers: bool = kind.provides_information_state_string
        self.state = state.clone()
        self.players = state.num_players()
        self._name: str = kind.short_name
        self._observable: bool = kind.provides_observation_tensor
        self._choices = sum(step.player >= 0 for step in state.full_history())
        self.player = state.current_player()  # both libraries number chance and joint steps alike

    def legal_moves(self) -> list[int]:
        actions: list[int] = self.state.legal_actions()
        return actions

    def play(self, move: int) -> None:
        self._choices += self.player >= 0
        self.state.apply_action(move)
        self.player = self.state.current_player()

    def moves_of(self, player: int) -> list[int | None]:
        return self.state.legal_actions(player) or [None]

    def play_joint(self, moves: Sequence[int | None]) -> None:
        self.state.apply_actions([_NO_ACTION if move is None else move for move in moves])
        self.player = self.state.current_player()

    def observation(self, player: int) -> str:
        if self._remembers:
            return str(self.state.information_state_string(player))
        return str(self.state.observation_string(player))

    def redeal(self, player: int) -> None:
        """OpenSpiel resamples only where a player is to move. Elsewhere nobody has to choose."""
        if self.player >= 0 or self.player == SIMULTANEOUS:
            self.state = self.state.resample_from_infostate(player, fraction)

    def is_over(self) -> bool:
        over: bool = self.state.is_terminal()
        return over

    def payoff(self, player: int) -> float:
        points: float = self.state.returns()[player]
        return int(points) if points.is_integer() else points

    def chance_weight(self, move: int) -> float:
        return float(sum(odds for action, odds in self.state.chance_outcomes() if action == move))

    def move_name(self, move: int) -> str:
        return self._name_for(self.player, move)

    def _name_for(self, player: int, move: int) -> str:
        return " ".join(self.state.action_to_string(player, move).split()) or str(move)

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

    def _in_proxies(self) -> AnyGame:
        return self._around(with_joint_steps(self) if self._has_joint_steps else self)

    def _around(self, inner: AnyGame) -> AnyGame:
        return with_secrets(inner) if self._has_secrets else inner

    def _rules(self, game: AnyGame, estimate: Estimate | None, compile: bool) -> Rules:
        from outplay.adapters.tables import table_for  # slow to import

        return table_for(game, estimate)
