"""Getting a game its table of functions, and keeping a search right when native code gives up."""

import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from outplay.errors import SlowRulesWarning, note_moves
from outplay.game import AnyGame, Estimate, require_game
from outplay.rules.bridge import Bridge
from outplay.rules.context import Fault
from outplay.rules.randomness import vetted_sample
from outplay.rules.replay import names_of
from outplay.rules.snapshot import remember_lasting
from outplay.rules.survey import Survey
from outplay.rules.table import Misfit, Rules

Result = TypeVar("Result")

_bridges: dict = {}

def rules_for(game: AnyGame, *, estimate: Estimate | None = None, compile: bool = True) -> Rules:
    require_game(game)
    key = (type(game), estimate, getattr(game, "players", 2))
    if key not in _bridges:
        _bridges[key] = Bridge(game, estimate, vetted_sample(game)[0], "no compiler")
    return _bridges[key]


def run(game: AnyGame, job: Callable[[Rules], Result], *, estimate: Estimate | None = None, compile: bool = True) -> Result:
    rules = rules_for(game, estimate=estimate, compile=compile)
    try:
        return job(rules)
    except Fault as fault:
        error = rules.failure
        note_moves(error, names_of(game, [rules.move_value(code) for code in fault.trail]))
    raise error
