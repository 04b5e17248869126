"""Minimax, alpha-beta and Scout in plain Python: slow, easy to read, and the engine's oracle.

They ignore the expert hooks and keep no table. At the depth limit they take the estimate of the
player to move there; at a roll, or among three or more, that of the root's player.
Dice are averaged (expectiminimax), and three or more players are one against the rest (paranoid).
`searches` holds the generators, which also run on plain trees.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

from outplay.errors import OptionError
from outplay.game import AnyGame, Estimate, require_game
from outplay.kinds import adapted, adapted_estimate, own_moves
from outplay.textbook import searches
from outplay.textbook.positions import GameTree, StartAgain, searchable
from outplay.textbook.steps import Conventions, Search, finish
from outplay.textbook.tree import Node
from outplay.values import Value

__all__ = ["Result", "alphabeta", "minimax", "scout"]


@dataclass(frozen=True)
class Result:
    value: Value
    """For the mover, or player 0 at a roll. Under a depth limit, a longer line may do better."""
    best: Any
    """The first move searched that has the value; None if no move was searched."""


class _Options(TypedDict, total=False):
    estimate: Estimate | None
    fail_hard: bool
    strict: bool
    right_to_left: bool


def minimax(game: AnyGame, depth: int | None = None, **options: Unpack[_Options]) -> Result:
    return _run(searches.minimax, game, depth, **options)


def alphabeta(game: AnyGame, depth: int | None = None, **options: Unpack[_Options]) -> Result:
    return _run(searches.alphabeta, game, depth, **options)


def scout(game: AnyGame, depth: int | None = None, **options: Unpack[_Options]) -> Result:
    return _run(searches.scout, game, depth, **options)


def _run(
    search: Callable[[Node, Conventions], Search],
    game: AnyGame,
    depth: int | None,
    estimate: Estimate | None = None,
    **conventions: Any,
) -> Result:
    require_game(start := adapted(game))
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise OptionError(f"depth must be a whole number, 0 or more, not {depth!r}")
    searched = searchable(start)
    tree = GameTree(searched, depth, adapted_estimate(searched, estimate))
    answer = None
    try:
        while answer is None:
            with contextlib.suppress(StartAgain):
                root = tree.root()
                answer = finish(search(root, Conventions(**conventions)))
    except RecursionError as error:
        raise OptionError("the game is too long for the textbook searches; give a depth") from error
    value = tree.verdict(answer.score.value)
    line = [] if answer.best is None else own_moves(game, start, [root.moves[answer.best]])
    return Result(value, line[0] if line else None)
