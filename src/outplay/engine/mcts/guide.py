"""An estimate in the tree: implicit minimax backups (Lanctot and others, 2014).

Every move of a new node gets a guess, which stands for its first visit. From then on the guess is
backed up by minimax, beside the mean of the rewards, and selection goes by a blend of the two.
"""

import math

from outplay.engine.mcts.guessing import Guesser
from outplay.engine.mcts.rave import Rave
from outplay.engine.mcts.rollout import AHEAD, NO_WIN, Rollout
from outplay.engine.mcts.tree import Edge, Node, Tree, edges_of, exists, results_of
from outplay.game import CHANCE
from outplay.limits import MAX_MOVES, MAX_PLAYERS
from outplay.native.intrinsics import address_of
from outplay.native.language import Floats, Struct, inline, native
from outplay.rules.table import OVER

_EDGE_BYTES = Edge.item_size()


class Guide(Struct):
    value: Floats  # for each player, of the node that was last appraised
    _tree: Tree
    _walk: Rollout
    _guesser: Guesser
    _rave: Rave
    _uses_rave: bool
    _minimax_share: float
    _looked: Floats  # for each listed move and player

    def __init__(
        self, tree: Tree, walk: Rollout, guesser: Guesser, rave: Rave | None, minimax_share: float
    ) -> None:
        super().__init__(
            value=Floats.array(MAX_PLAYERS),
            _tree=tree,
            _walk=walk,
            _guesser=guesser,
            _uses_rave=rave is not None,
            _minimax_share=minimax_share,
            _looked=Floats.array(MAX_MOVES * walk.players),
        )
        if rave:
            self._rave = rave

    @inline
    def look(self, count: int) -> int:
        """Guess at each listed move. Returns what `Rollout.winning_index` would."""
        walk, winner, widest = self._walk, NO_WIN, -math.inf
        for index in range(count):
            walk.line.poll()
            turn, out = walk.look_ahead(walk.moves[index]), self._looked.at(index * walk.players)
            if turn != OVER:
                self._guesser.guess(AHEAD, turn, out)
                continue
            walk.score(AHEAD)
            for player in range(walk.players):
                out[player] = walk.rewards[player]
            if walk.turn != CHANCE and walk.wins_by_more(widest):
                winner, widest = index, walk.margins[walk.turn]
        walk.line.nodes += count
        walk.line.return_to(walk.length)
        return winner

    @inline
    def open(self, node: Node, first: int) -> None:
        """A new node, whose moves are those from `first` on that were looked at."""
        guesses, players = self._tree.guesses_of(node), self._walk.players
        for item in range(node.count * players):
            guesses[item] = self._looked[first * players + item]
        for index in range(0 if node.turn == CHANCE else node.count):
            edges_of(node).at(index).mean = guesses[index * players + node.turn]

    @inline
    def select(self, node: Node, reach: float, only_unproven: bool) -> Edge:
        edges, guesses = edges_of(node), self._tree.guesses_of(node).at(node.turn)
        best, highest, players, share = 0, -math.inf, self._walk.players, self._minimax_share
        for index in range(node.count):
            edge = edges.at(index)
            mean = edge.mean
            if self._uses_rave and edge.doubt:
                mean = self._rave.blend(node, index)
            score = mean + share * (guesses[index * players] - mean) + reach * edge.doubt
            score = -math.inf if only_unproven and not edge.doubt else score
            best = index if score > highest else best
            highest = score if score > highest else highest
        return edges.at(best)

    @inline
    def back_up(self, node: Node, edge: Edge) -> bool:
        """Whether the guesses further up may have to change too."""
        if not exists(edge.child):
            return True
        self.appraise(edge.child)
        index = (address_of(edge) - address_of(edges_of(node))) // _EDGE_BYTES
        guesses, has_changed = self._tree.guesses_of(node).at(index * self._walk.players), False
        for player in range(self._walk.players):
            has_changed |= guesses[player] != self.value[player]
            guesses[player] = self.value[player]
        return has_changed or edge.visits == 1  # the node above may be as new

    @inline
    def appraise(self, node: Node) -> None:
        """Set `value` to the node's proven rewards, its best guess, or the mean over its dice."""
        guesses, players, best = self._tree.guesses_of(node), self._walk.players, 0
        if node.turn == CHANCE and not node.proven:
            self._average(node, guesses)
            return
        highest = -math.inf
        for index in range(0 if node.proven else node.count):
            guess = guesses[index * players + node.turn]
            best = index if guess > highest else best
            highest = guess if guess > highest else highest
        source = results_of(node) if node.proven else guesses.at(best * players)
        for player in range(players):
            self.value[player] = source[player]

    @native
    def _average(self, node: Node, guesses: Floats) -> None:
        players = self._walk.players
        for player in range(players):
            total = 0.0
            for index in range(node.count):
                total += edges_of(node).at(index).mean * guesses[index * players + player]
            self.value[player] = total
