"""`explain` and `compare`."""

from typing import Any, Unpack

from outplay.explaining.comparison import Comparison
from outplay.explaining.explanation import Explanation
from outplay.explaining.options import Options
from outplay.explaining.searching import search_each_way, search_one


def explain(subject: Any, algorithm: str = "alphabeta", **options: Unpack[Options]) -> Explanation:
    """Search a tree or a game step by step with `minimax`, `alphabeta`, `scout`, `maxn` or `mcts`.

    A tree is nested lists, text, or a file given as a `Path`; a string is never a file's name.
    Options for both: `strict`, `fail_hard`, `right_to_left`. For a tree: `root="min"`, and
    `branching` for a row of leaves. For a game: `depth`, `estimate`, `table`, `deepening`.
    For max^n and MCTS: `players`. For MCTS: `rounds`, `policy`, `exploration`, `seed`,
    `temperature` or `epsilon`, and `prior`.
    """
    return Explanation(**vars(search_one(subject, algorithm, options)))


def compare(subject: Any, **options: Unpack[Options]) -> Comparison:
    """Minimax, alpha-beta and Scout on the same tree, with the options of `explain`."""
    searches = search_each_way(subject, options)
    return Comparison(tuple(Explanation(**vars(search)) for search in searches))
