"""Recognising an object of another library, without importing any."""

import sys
from typing import Any

from outplay.adapters import easyai
from outplay.game import AnyGame


def adapted(game: Any) -> AnyGame:
    """An Outplay game in the same position if `game` is another library's, and else `game`."""
    pyspiel = sys.modules.get("pyspiel")
    if pyspiel and isinstance(game, pyspiel.Game | pyspiel.State):
        from outplay.adapters.openspiel import OpenSpielGame, require_playable

        if isinstance(game, pyspiel.State):
            return OpenSpielGame(game)
        require_playable(game.get_type())
        return OpenSpielGame(game.new_initial_state())
    return easyai.wrap(game) if easyai.is_easyai(game) and not isinstance(game, type) else game
