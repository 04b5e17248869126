"""Games and players of other libraries, each of which is imported only on use."""

from typing import Any

from outplay.adapters.libraries import require

__all__ = ["openspiel_bot"]


def openspiel_bot(player: Any = None) -> Any:
    """A `pyspiel.Bot` whose moves `player` chooses: an object, or text such as "mcts:time=0.1"."""
    require("pyspiel")
    from outplay.players.openspiel_bot import OutplayBot

    return OutplayBot(player)
