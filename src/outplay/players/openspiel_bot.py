"""An Outplay player in OpenSpiel's own loops and tournaments."""

from typing import Any

import pyspiel

from outplay.adapters.openspiel import OpenSpielGame
from outplay.errors import OptionError
from outplay.game import for_user, has_method
from outplay.kinds import adapted
from outplay.loading.players import load_player
from outplay.position.views import as_known_to_mover


class OutplayBot(pyspiel.Bot):  # type: ignore[misc]
    """Reads the whole position at each step, so it needs no telling about other moves."""

    def __init__(self, player: Any) -> None:
        pyspiel.Bot.__init__(self)
        self._steps = 0
        self._player = load_player(player) if player is None or isinstance(player, str) else player
        if isinstance(self._player, type) or not has_method(self._player, "choose"):
            raise OptionError(
                f"{player!r} is not a player. Give an object with choose(game), or text such as "
                '"scout:depth=4"'
            )

    def step(self, state: Any) -> int:
        if state.is_simultaneous_node():
            raise OptionError(
                "OpenSpiel doesn't tell a bot its seat in a simultaneous step. Use outplay.match, "
                "or ask the player with choose(outplay.seen_by(state, seat))"
            )
        self._steps += 1
        game = as_known_to_mover(adapted(OpenSpielGame(state)), self._steps)
        return int(self._player.choose(for_user(game, to_choose=True)))

    def restart_at(self, state: Any) -> None:
        """OpenSpiel's default refuses."""
