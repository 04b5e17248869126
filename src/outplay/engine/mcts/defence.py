"""Holding out in a lost position.

Once every move loses nearly every playout, their visits differ only by noise. But the tree then
knows how soon each one loses.
"""

from outplay.engine.mcts.tree import (
    UNKNOWN_LENGTH,
    Node,
    Tree,
    child_of,
    edges_of,
    exists,
    results_of,
)
from outplay.game import CHANCE
from outplay.native.language import native

FURTHEST = 16  # plies
NOT_LOST = FURTHEST + 1


@native
def plies_to_lose(tree: Tree, move: int) -> int:
    """After a move at the root of a game for two. `NOT_LOST` if the tree shows no forced loss."""
    return _plies_to_lose(child_of(tree.root, move), tree.root.turn, FURTHEST)


@native
def _plies_to_lose(node: Node, loser: int, most: int) -> int:
    if not exists(node) or most < 0:
        return NOT_LOST
    if node.proven:
        is_lost = results_of(node)[loser] == 0 and node.plies != UNKNOWN_LENGTH
        return node.plies if is_lost and node.plies <= most else NOT_LOST
    if node.turn in (loser, CHANCE):
        longest = 0
        for index in range(node.count):
            plies = _plies_to_lose(edges_of(node).at(index).child, loser, most - 1)
            if plies == NOT_LOST:
                return NOT_LOST
            longest = max(longest, plies + 1)
        return longest
    shortest = NOT_LOST
    for index in range(node.count):
        edge = edges_of(node).at(index)
        if edge.mean > 0.5:
            plies = _plies_to_lose(edge.child, loser, min(most, shortest - 1) - 1)
            shortest = min(shortest, plies + 1)
    return shortest
