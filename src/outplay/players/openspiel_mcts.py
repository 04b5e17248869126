"""OpenSpiel's C++ Monte Carlo tree search as a player."""

import random
from typing import Any

from outplay.adapters.libraries import require
from outplay.adapters.openspiel import OpenSpielGame
from outplay.errors import OptionError
from outplay.game import CHANCE, AnyGame, unwrapped
from outplay.players.analysis import DEFAULT_SECONDS, game_over
from outplay.players.base import BuiltInPlayer
from outplay.support import options

_MOST_PLAYOUTS = 2**31 - 1
_FEWEST_PLAYOUTS = 2  # the first only visits the root
_MEGABYTES = 1000


class OpenSpielMCTS(BuiltInPlayer):
    """UCT with one random playout to a leaf, on one thread.

    time: seconds a move; 1 if no limit is given.
    playouts: a move, in place of `time`.
    seed: for every random choice.
    solver: whether it backs up proven wins and losses.
    exploration: UCT's constant, on the scale of the game's returns.
    """

    _is_foreign = True

    def __init__(
        self,
        *,
        time: float | None = None,
        playouts: int | None = None,
        seed: int | None = 0,
        solver: bool = True,
        exploration: float = 2.0,
    ) -> None:
        require("pyspiel")
        if playouts is None:
            time = options.positive_number("time", DEFAULT_SECONDS if time is None else time)
        elif time is None:
            options.whole_number("playouts", playouts, _FEWEST_PLAYOUTS, _MOST_PLAYOUTS)
        else:
            raise OptionError("OpenSpiel's MCTS takes either time or playouts, not both")
        self._time, self._playouts = time, playouts or _MOST_PLAYOUTS
        self._solver = options.switch("solver", solver)
        self._exploration = options.positive_number("exploration", exploration)
        self._random = random.Random(options.seed(seed))

    def choose(self, game: AnyGame) -> int:
        """One of the game's legal moves."""
        game = require_suited(game)
        if game.is_over():
            raise game_over()
        if game.player == CHANCE:
            raise OptionError("the dice move next, so there is no move to choose")
        root = self._search(game.state, self._playouts, self._time)
        if not root.children:  # time ran out at once, and asking for the best child would crash
            root = self._search(game.state, _FEWEST_PLAYOUTS, None)
        return int(root.best_child().action)

    def _search(self, state: Any, playouts: int, seconds: float | None) -> Any:
        pyspiel = require("pyspiel")
        game, evaluator = state.get_game(), pyspiel.RandomRolloutEvaluator(1, self._seed())
        bot = pyspiel.MCTSBot(
            game,
            evaluator,
            uct_c=self._exploration,
            max_simulations=playouts,
            max_memory_mb=_MEGABYTES,
            solve=self._solver,
            seed=self._seed(),
            verbose=False,
            max_wall_clock_time=seconds or -1.0,
        )
        return bot.mcts_search(state)

    def _seed(self) -> int:
        return self._random.getrandbits(31)


def require_suited(game: AnyGame) -> OpenSpielGame:
    if not isinstance(game := unwrapped(game), OpenSpielGame):
        raise OptionError(
            f"OpenSpiel's MCTS searches only OpenSpiel's own games, and {type(game).__name__} "
            "isn't one. Name the game as openspiel:NAME"
        )
    kind = game.state.get_game().get_type()
    if game._has_secrets or game._has_joint_steps:
        raise OptionError(
            f"OpenSpiel's MCTS needs turns and perfect information, which {kind.short_name} "
            "doesn't have"
        )
    if kind.reward_model.name != "TERMINAL":
        raise OptionError(
            f"OpenSpiel's MCTS needs all rewards at the end, but {kind.short_name} gives "
            "them along the way"
        )
    return game
