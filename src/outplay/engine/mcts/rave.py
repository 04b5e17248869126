"""RAVE: until a move has visits of its own, judge it by playouts in which it came later."""

import math

from outplay.engine.mcts.moves import MoveRecords
from outplay.engine.mcts.rollout import Rollout
from outplay.engine.mcts.tree import Edge, Node, Tree, edges_of
from outplay.native.language import Struct, inline, native

_TRUST = 1000.0  # however many such playouts there are, they weigh no more than this many visits


class Rave(Struct):
    _tree: Tree
    _walk: Rollout
    _records: MoveRecords  # each note is the time at which that move was last played
    _root_time: int

    def __init__(self, tree: Tree, walk: Rollout) -> None:
        super().__init__(_tree=tree, _walk=walk, _records=MoveRecords())

    @native
    def open(self, node: Node) -> None:
        """Every move starts with one good playout, so that it gets a try."""
        best = self._walk.highest if self._walk.highest > -math.inf else 0.0
        for index in range(node.count):
            echo = self._tree.echoes_of(node).at(index)
            echo.record = self._records.find(node.turn, edges_of(node).at(index).move)
            echo.samples, echo.total = 1.0, best

    @native
    def select(self, node: Node, reach: float) -> Edge:
        edges, best, highest = edges_of(node), 0, -math.inf
        index = self._walk.random.below(node.count)  # so that ties don't go to the first move
        for _ in range(node.count):
            edge = edges.at(index)
            score = self.blend(node, index) + reach * edge.doubt if edge.doubt else edge.mean
            if score > highest:
                best, highest = index, score
            index = index + 1 if index + 1 < node.count else 0
        return edges.at(best)

    @inline
    def blend(self, node: Node, index: int) -> float:
        edge, echo = edges_of(node).at(index), self._tree.echoes_of(node).at(index)
        own = edge.visits * (echo.samples + _TRUST)
        return (own * edge.mean + _TRUST * echo.total) / (own + _TRUST * echo.samples)

    @native
    def note_moves(self) -> None:
        """After each playout, before `update`."""
        walk = self._walk
        self._root_time += 1 << 20
        for ply in range(walk.length):
            if walk.movers[ply] >= 0:
                self._records.find(walk.movers[ply], walk.played[ply]).note = self._root_time + ply

    @native
    def update(self, node: Node, ply: int) -> None:
        echoes, now = self._tree.echoes_of(node), self._root_time + ply
        reward = self._walk.rewards[node.turn]
        for index in range(node.count):
            echo = echoes.at(index)
            came_later = 1.0 if echo.record.note >= now else 0.0
            echo.samples += came_later
            echo.total += came_later * reward
