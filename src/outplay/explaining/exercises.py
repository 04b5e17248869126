"""Random trees that are worth working through by hand."""

import itertools
import random
from collections.abc import Iterator

from outplay.errors import OptionError
from outplay.explaining.api import explain
from outplay.explaining.trees import Branch, one_line, written
from outplay.limits import MAX_PLAYERS
from outplay.support.options import whole_number

_MOST_LEAVES = 1_000


def exercise(
    seed: int,
    depth: int = 3,
    branching: int = 3,
    *,
    dice: bool = False,
    players: int | None = None,
    wins: bool = False,
) -> str:
    """A uniform tree, as text. With no option, alpha-beta cuts in it, whatever its switches.

    With `dice`, the root's children are chance nodes. With `players`, a leaf has a payoff for each.
    With `wins`, payoffs are 0 or 1, whose sums are easy to follow in a Monte Carlo search.
    """
    whole = type(depth) is int and type(branching) is int
    if not whole or not 2 <= depth <= 10 or branching < 2 or branching**depth > _MOST_LEAVES:
        raise OptionError(
            f"an exercise needs a depth and a branching of 2 or more, and at most "
            f"{_MOST_LEAVES:,} leaves; not depth {depth!r} and branching {branching!r}"
        )
    chooser = random.Random(seed)
    if players is not None:
        whole_number("players", players, 2, MAX_PLAYERS)
    if not (dice or players or wins):
        return _with_cuts(chooser, depth, branching)
    if dice and branching > 10:
        raise OptionError("odds come in tenths, so an exercise with dice has a branching up to 10")
    return written(_random_tree(chooser, depth, branching, dice, players, wins))


def _with_cuts(chooser: random.Random, depth: int, branching: int) -> str:
    # With four leaves, no tree is cut from both sides.
    directions = (False, True) if branching**depth > 4 else (False,)
    while True:
        leaves = [chooser.randint(-9, 20) for _ in range(branching**depth)]
        searches = (
            explain(leaves, branching=branching, strict=True, right_to_left=backwards)
            for backwards in directions
        )
        if all(len(search.evaluated) < search.leaves for search in searches):
            return one_line(leaves, branching)


def _random_tree(
    chooser: random.Random, depth: int, branching: int, dice: bool, players: int | None, wins: bool
) -> Branch:
    def branch(level: int, odds: float | None) -> Branch:
        if level == depth and wins:
            winner = chooser.randrange(players or 2)
            shares = tuple(int(player == winner) for player in range(players or 0))
            return Branch("", shares or winner, odds=odds)
        if level == depth:
            payoffs = tuple(chooser.randint(0, 9) for _ in range(players or 0))
            return Branch("", payoffs or chooser.randint(0, 20), odds=odds)
        rolls = dice and level == 1
        each = _tenths(chooser, branching) if rolls else itertools.repeat(None, branching)
        children = tuple(branch(level + 1, share) for share in each)
        return Branch("", None, children, "chance" * rolls, odds)

    return branch(0, None)


def _tenths(chooser: random.Random, count: int) -> Iterator[float]:
    cuts = [0, *sorted(chooser.sample(range(1, 10), count - 1)), 10]
    return ((high - low) / 10 for low, high in itertools.pairwise(cuts))
