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
from outplay.game import CHANCE, Game

if TYPE_CHECKING:
    from outplay.analysis import Analysis
    from outplay.arena.matches import match
    from outplay.arena.results import MatchResult
    from outplay.arena.store import Store
    from outplay.auto import Auto, best_move
    from outplay.checking import check
    from outplay.counting import bench, perft
    from outplay.explaining.api import compare, explain
    from outplay.explaining.comparison import Comparison
    from outplay.explaining.explanation import Explanation
    from outplay.gdl.game import GdlGame
    from outplay.loading.batch import load_batch
    from outplay.loading.games import load
    from outplay.loading.players import load_player
    from outplay.mcts.player import MCTS
    from outplay.move_values import value_moves
    from outplay.notation import line_names, parse_move, play_moves
    from outplay.players import AlphaBeta, Minimax, Random, Scout
    from outplay.record import Record
    from outplay.solving import Solution, Solver, solve
    from outplay.studying.api import study
    from outplay.studying.study import Study
    from outplay.values import Value

__all__ = [
    "CHANCE",
    "MCTS",
    "AlphaBeta",
    "Analysis",
    "Auto",
    "Comparison",
    "Explanation",
    "Game",
    "GdlGame",
    "IllegalMoveError",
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
    "bench",
    "best_move",
    "check",
    "compare",
    "explain",
    "line_names",
    "load",
    "load_batch",
    "load_player",
    "match",
    "parse_move",
    "perft",
    "play_moves",
    "solve",
    "study",
    "value_moves",
]

# Imported on first use: a rules file that only wants CHANCE shouldn't wait for LLVM.
_HOMES = {
    "arena.matches": ("match",),
    "arena.results": ("MatchResult",),
    "arena.store": ("Store",),
    "analysis": ("Analysis",),
    "auto": ("Auto", "best_move"),
    "checking": ("check",),
    "counting": ("bench", "perft"),
    "explaining.api": ("compare", "explain"),
    "explaining.comparison": ("Comparison",),
    "explaining.explanation": ("Explanation",),
    "gdl.game": ("GdlGame",),
    "loading.batch": ("load_batch",),
    "loading.games": ("load",),
    "loading.players": ("load_player",),
    "mcts.player": ("MCTS",),
    "move_values": ("value_moves",),
    "notation": ("line_names", "parse_move", "play_moves"),
    "players": ("AlphaBeta", "Minimax", "Random", "Scout"),
    "record": ("Record",),
    "solving": ("Solution", "Solver", "solve"),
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
