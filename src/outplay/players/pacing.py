"""Having a built-in search keep to a clock that someone else holds."""

import contextlib
from typing import Any

from outplay.players.base import BuiltInPlayer
from outplay.position.history import TimeLeft

_MOVES_TO_COME, _INCREMENTS_SHARE, _MOST_OF_THE_REST = 30, 0.8, 0.4
_SHORTEST = 0.001
_LIMITS = ("time", "depth", "nodes", "playouts", "level")


def seconds_for_a_move(clock: TimeLeft) -> float:
    wanted = clock.remaining / _MOVES_TO_COME + _INCREMENTS_SHARE * clock.increment
    return max(min(wanted, _MOST_OF_THE_REST * clock.remaining), _SHORTEST)


def with_limits(player: Any, **limits: float) -> Any:
    """A built-in player that was given no limit of its own takes those of these that it has."""
    if not isinstance(player, BuiltInPlayer) or player._arguments:
        return player
    taken = {name: limit for name, limit in limits.items() if name in player._option_names()}
    if not taken or any(name in player._given for name in _LIMITS):
        return player
    return type(player)(**player._given | taken)


def within(seconds: float | None) -> contextlib.AbstractContextManager[None]:
    """Outplay's searches that start inside take no longer."""
    if seconds is None:
        return contextlib.nullcontext()
    from outplay.engine.threads import Clock, limited_by  # slow to import

    return limited_by(Clock(seconds).remaining)
