"""The player that picks any legal move."""

import random
from typing import Any

from outplay.game import AnyGame, require_game
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, own_moves
from outplay.players.analysis import game_over
from outplay.players.base import BuiltInPlayer
from outplay.rules import checked
from outplay.rules.table import OVER
from outplay.support import options


class Random(BuiltInPlayer):
    """Plays any legal move, each as likely as another."""

    def __init__(self, seed: int | None = None, **unknown: object) -> None:
        options.refuse_unknown("Random", unknown, ["seed"])
        self._random = random.Random(options.seed(seed))

    def choose(self, game: AnyGame) -> Any:
        require_game(start := adapted(game))
        position = copy_game(start)
        if checked.turn(position) == OVER:
            raise game_over()
        return own_moves(game, start, [self._random.choice(checked.legal_moves(position))])[0]
