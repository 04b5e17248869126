"""Write a game's rules in plain Python; search and solve it at native speed."""

import importlib
from typing import TYPE_CHECKING, Any

from outplay.errors import (
    IllegalMoveError,
    OptionError,
    OutplayError,
    RulesError,
    SlowRulesWarning,
)
from outplay.game import CHANCE, SIMULTANEOUS, Game

if TYPE_CHECKING:
    from outplay.analyses.checking import check
    from outplay.analyses.perft import bench, perft
    from outplay.analyses.solving import Solution, Solver, solve
    from outplay.arena.matches import match
    from outplay.arena.rating.results import MatchResult
    from outplay.arena.storing.reading import Store
    from outplay.chance.mixing import mix
    from outplay.explaining.api import compare, explain
    from outplay.explaining.comparison import Comparison
    from outplay.explaining.explanation import Explanation
    from outplay.explaining.worksheets import Worksheet, worksheet
    from outplay.gdl.game import GdlGame
    from outplay.learning.api import learn
    from outplay.learning.result import Learning
    from outplay.loading.batch import load_batch
    from outplay.loading.games import load
    from outplay.loading.players import load_player
    from outplay.players.analysis import Analysis
    from outplay.players.auto import Auto, best_move
    from outplay.players.depth_first import AlphaBeta, Minimax, Scout
    from outplay.players.mcts import MCTS
    from outplay.players.move_values import value_moves
    from outplay.players.random_player import Random
    from outplay.players.review import review
    from outplay.position.notation import line_names, parse_move, play_moves
    from outplay.position.record import Record
    from outplay.position.views import seen_by
    from outplay.studying.api import study
    from outplay.studying.study import Study
    from outplay.values import Value

__all__ = [
    "CHANCE",
    "MCTS",
    "SIMULTANEOUS",
    "AlphaBeta",
    "Analysis",
    "Auto",
    "Comparison",
    "Explanation",
    "Game",
    "GdlGame",
    "IllegalMoveError",
    "Learning",
    "MatchResult",
    "Minimax",
    "OptionError",
    "OutplayError",
    "Random",
    "Record",
    "RulesError",
    "Scout",
    "SlowRulesWarning",
    "Solution",
    "Solver",
    "Store",
    "Study",
    "Value",
    "Worksheet",
    "bench",
    "best_move",
    "check",
    "compare",
    "explain",
    "learn",
    "line_names",
    "load",
    "load_batch",
    "load_player",
    "match",
    "mix",
    "parse_move",
    "perft",
    "play_moves",
    "review",
    "seen_by",
    "solve",
    "study",
    "value_moves",
    "worksheet",
]

# Imported on first use: a rules file that only wants CHANCE shouldn't wait for LLVM.
_HOMES = {
    "arena.matches": ("match",),
    "arena.rating.results": ("MatchResult",),
    "arena.storing.reading": ("Store",),
    "chance.mixing": ("mix",),
    "position.views": ("seen_by",),
    "players.analysis": ("Analysis",),
    "players.auto": ("Auto", "best_move"),
    "analyses.checking": ("check",),
    "analyses.perft": ("bench", "perft"),
    "explaining.api": ("compare", "explain"),
    "explaining.comparison": ("Comparison",),
    "explaining.explanation": ("Explanation",),
    "explaining.worksheets": ("Worksheet", "worksheet"),
    "gdl.game": ("GdlGame",),
    "learning.api": ("learn",),
    "learning.result": ("Learning",),
    "loading.batch": ("load_batch",),
    "loading.games": ("load",),
    "loading.players": ("load_player",),
    "players.mcts": ("MCTS",),
    "players.move_values": ("value_moves",),
    "position.notation": ("line_names", "parse_move", "play_moves"),
    "players.depth_first": ("AlphaBeta", "Minimax", "Scout"),
    "players.random_player": ("Random",),
    "players.review": ("review",),
    "position.record": ("Record",),
    "analyses.solving": ("Solution", "Solver", "solve"),
    "studying.api": ("study",),
    "studying.study": ("Study",),
    "values": ("Value",),
}

if not TYPE_CHECKING:  # type checkers should still report a misspelt name

    def __getattr__(name: str) -> Any:
        if name == "textbook":
            return importlib.import_module("outplay.textbook")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"outplay.{home}"), name)
        raise AttributeError(f"module 'outplay' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
