"""The table of functions for an OpenSpiel game: always the bridge, as its rules are C++."""

import threading

from outplay.game import AnyGame, Estimate, unwrapped
from outplay.rules.bridge.callbacks import Bridge
from outplay.rules.sampling import Sample

_MOST_KEPT = 64
_REASON = "OpenSpiel's own rules are called through Python"

_lock = threading.Lock()
_tables: dict[tuple[object, ...], Bridge] = {}


def table_for(game: AnyGame, estimate: Estimate | None) -> Bridge:
    """The same object for the same game and parameters, so that players keep what they know."""
    theirs = (state := unwrapped(game).state).get_game()
    key = type(game), type(state), str(theirs), id(estimate)  # the table keeps it alive
    with _lock:
        table = _tables.pop(key, None) or Bridge(game, estimate, Sample([], {}), _REASON)
        table.has_chance = theirs.get_type().chance_mode.name != "DETERMINISTIC"
        _tables[key] = table
        if len(_tables) > _MOST_KEPT:
            del _tables[next(iter(_tables))]
    return table
