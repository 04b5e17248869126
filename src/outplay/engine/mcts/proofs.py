"""Proofs in the tree (MCTS-Solver): a node whose result is certain needs no more playouts.

What is proven is the rewards. The margins come from the same line of play, which need not be the
best for the margin, so each node also records whether they are bounds on the true ones.
"""

from outplay.engine.alphabeta.search import AT_LEAST, AT_MOST, EXACTLY
from outplay.engine.mcts.rollout import Rollout
from outplay.engine.mcts.tree import (
    UNKNOWN_LENGTH,
    Edge,
    Node,
    edges_of,
    exists,
    node_at,
    results_of,
)
from outplay.game import CHANCE
from outplay.native.language import inline, native

_ALL_EXACT = -1


@native
def sure_of(node: Node, player: int) -> int:
    """Of a proven node: `AT_LEAST` if the player can force its margin in as many plies, and
    `AT_MOST` if the others together can hold it to that."""
    return (node.sure >> 2 * player) & EXACTLY


@native
def prove_ending(node: Node, walk: Rollout) -> None:
    """`walk` has just scored this finished game."""
    results = results_of(node)
    for player in range(walk.players):
        results[player] = walk.rewards[player]
        results[walk.players + player] = walk.margins[player]
    node.sure, node.proven = _ALL_EXACT, True


@native
def settle(node: Node, edge: Edge, walk: Rollout) -> None:
    """Take in that an edge's child is proven, and prove `node` if that is enough."""
    edge.doubt = 0.0
    node.unproven -= 1
    if node.turn == CHANCE:
        if node.unproven == 0:
            _average(node, walk.players)
        return
    edge.mean = results_of(edge.child)[node.turn]
    if edge.mean >= walk.best_possible or node.unproven == 0:
        best = best_proven(node, walk.players).child
        if edge.mean >= walk.best_possible or not _is_kingmaker(node, best, walk.players):
            _inherit(node, best, walk)


@native
def best_proven(node: Node, players: int) -> Edge:
    """There must be one. At equal reward and margin, a winner hurries and a loser delays."""
    best, found = edges_of(node), False
    for index in range(node.count):
        edge = edges_of(node).at(index)
        if _is_proven(edge) and (not found or _prefers(node.turn, edge.child, best.child, players)):
            best, found = edge, True
    return best


@native
def any_as_good(node: Node, proven: Edge, walk: Rollout) -> Node:
    """One of the proven children that give the mover this reward, as they may differ for others."""
    chosen, equals = proven.child, 0
    for index in range(node.count):
        edge = edges_of(node).at(index)
        if not edge.doubt and edge.mean == proven.mean:
            equals += 1
            chosen = edge.child if walk.random.below(equals) == 0 else chosen
    return chosen


@inline
def proven_above(node: Node, reward: float, walk: Rollout) -> Node:
    """The best proven child, if it gives the mover more than this; else null.

    It has no bonus, so UCT seldom selects it. Yet a draw that is there for the taking must count.
    """
    best = edges_of(node)
    highest = reward
    for index in range(node.count):
        edge = edges_of(node).at(index)
        if not edge.doubt and edge.mean > highest:
            best, highest = edge, edge.mean
    return any_as_good(node, best, walk) if highest > reward else node_at(0)


@native
def _is_proven(edge: Edge) -> bool:
    return exists(edge.child) and edge.child.proven


@native
def _prefers(mover: int, one: Node, other: Node, players: int) -> bool:
    ours, theirs = results_of(one), results_of(other)
    for item in (mover, players + mover):
        if ours[item] != theirs[item]:
            return ours[item] > theirs[item]
    hurries = players == 1 or ours[players + mover] > 0
    return _is_shorter(one, other) if hurries else _is_shorter(other, one)


@native
def _is_shorter(one: Node, other: Node) -> bool:
    """A line with dice counts as the longest."""
    return one.plies != UNKNOWN_LENGTH and (
        other.plies == UNKNOWN_LENGTH or one.plies < other.plies
    )


@native
def _has_higher_value(player: int, one: Node, other: Node, players: int) -> bool:
    """In the order of `Value`, which knows nothing of rewards."""
    ours, theirs = results_of(one)[players + player], results_of(other)[players + player]
    if ours != theirs:
        return ours > theirs
    if players == 1 or ours > 0:
        return _is_shorter(one, other)
    return ours < 0 and _is_shorter(other, one)


@native
def _is_kingmaker(node: Node, best: Node, players: int) -> bool:
    """Whether the mover decides between others' rewards at no cost, which nobody can foresee."""
    chosen = results_of(best)
    for index in range(node.count):
        results = results_of(edges_of(node).at(index).child)
        if results[node.turn] == chosen[node.turn]:
            for player in range(players):
                if abs(results[player] - chosen[player]) > 1e-12:
                    return True
    return False


@native
def _inherit(node: Node, best: Node, walk: Rollout) -> None:
    players = walk.players
    for item in range(2 * players):
        results_of(node)[item] = results_of(best)[item]
    node.plies = UNKNOWN_LENGTH if best.plies == UNKNOWN_LENGTH else best.plies + 1
    unbeatable = node.plies == 1 and results_of(node)[players + node.turn] >= walk.highest_margin
    for player in range(players):
        # One move is enough for the bound in the mover's favour. The other bound takes them all.
        by_one = AT_LEAST if player == node.turn else AT_MOST
        sure = sure_of(best, player) & by_one
        if unbeatable and (player == node.turn or players == 2):
            sure = EXACTLY
        elif _bounds_every_move(node, best, player, players):
            sure |= EXACTLY ^ by_one
        node.sure |= sure << 2 * player
    node.proven = True


@native
def _bounds_every_move(node: Node, best: Node, player: int, players: int) -> bool:
    """Whether no move can be better than `best` for the mover, or worse for another player."""
    if node.unproven:
        return False
    bound = AT_MOST if player == node.turn else AT_LEAST
    for index in range(node.count):
        child = edges_of(node).at(index).child
        lower, higher = (child, best) if player == node.turn else (best, child)
        if not sure_of(child, player) & bound or _has_higher_value(player, lower, higher, players):
            return False
    return True


@native
def _average(node: Node, players: int) -> None:
    results = results_of(node)
    node.sure = _ALL_EXACT
    for item in range(2 * players):
        # Summing the differences keeps a result that every outcome shares free of rounding.
        first = results_of(edges_of(node).child)[item]
        shift = 0.0
        for index in range(node.count):
            edge = edges_of(node).at(index)
            shift += edge.mean * (results_of(edge.child)[item] - first)
            node.sure &= edge.child.sure
        results[item] = first + shift
    node.plies, node.proven = UNKNOWN_LENGTH, True
