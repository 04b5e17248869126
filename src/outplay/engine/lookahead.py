"""Playing all of a node's moves before any is searched, to order them by what they do.

The positions are kept, so a move that is then searched isn't played twice.
"""

from outplay.engine.change_history import ChangeHistory
from outplay.engine.line import Line
from outplay.engine.ordering import Node
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import BYTES_COMPARED, address_of, rank_of
from outplay.native.language import Ints, Struct, inline, native

_POOL_BYTES = 8 << 20
_MOST_KEPT = 1 << 16

# Merit's units. Twice the replies cost as much as 128 lessons at a node of 2^8 nodes' work.
_LESSON = 16
_REPLIES_SHIFT = 35


class Lookahead(Struct):
    _line: Line
    _history: ChangeHistory
    _capacity: int
    _state_size: int
    _states: Ints
    _turns: Ints
    _replies: Ints

    def __init__(self, line: Line) -> None:
        size = line.rules.table.state_size
        capacity = min(_POOL_BYTES // max(size, line.rules.bytes_per_state), _MOST_KEPT)
        super().__init__(
            _line=line,
            _history=ChangeHistory(line),
            _capacity=capacity,
            _state_size=size,
            _states=Ints.array((capacity * size + BYTES_COMPARED) // 8),
            _turns=Ints.array(capacity),
            _replies=Ints.array(MAX_MOVES),
        )

    @native
    def has_room(self, node: Node) -> bool:
        return node.start + node.count <= self._capacity

    @inline
    def begin(self, node: Node, ply: int) -> None:
        line = self._line
        node.last_change = self._history.signature(line.state(max(ply - 1, 0)), line.state(ply))

    @inline
    def look(self, node: Node, ply: int, index: int) -> int:
        """Like `Line.advance`, and counted as a node."""
        self._line.nodes += 1
        return self._line.advance(ply, node.moves[index])

    @inline
    def keep(self, node: Node, ply: int, index: int, mover: int, turn: int) -> int:
        """After `look`: keep the position, and give the move's merit."""
        line, move = self._line, node.moves[index]
        line.copy(line.state(ply + 1), self._kept(node, index))
        self._turns[node.start + index] = turn
        parent, child = line.state(ply), line.state(ply + 1)
        return self._history.merit(parent, child, mover, move, node.last_change)

    @inline
    def cost_of_replies(self, ply: int) -> int:
        """After `look`, in merit. A float's bits are close to its logarithm."""
        line = self._line
        count = line.count_moves(ply + 1) if line.can_count_moves else 0
        count = count or line.moves(ply + 1, self._replies)
        return (rank_of(float(count)) - rank_of(1.0)) >> _REPLIES_SHIFT

    @inline
    def advance(self, node: Node, ply: int, index: int) -> int:
        """Like `Line.advance`, for a move that was kept."""
        line = self._line
        line.record(ply, node.moves[index])
        line.copy(self._kept(node, index), line.state(ply + 1))
        return self._turns[node.start + index]

    @native
    def learn(self, node: Node, ply: int, mover: int, index: int, importance: int) -> None:
        """The move at `index` has cut, after the node's `failures` didn't."""
        bonus = _LESSON * importance * importance // node.failures
        self._reward(node, ply, mover, index, bonus * node.failures)
        for failure in range(node.failures):
            self._reward(node, ply, mover, node.failure(failure), -bonus)

    @inline
    def _reward(self, node: Node, ply: int, mover: int, index: int, bonus: int) -> None:
        parent, child = self._line.state(ply), self._kept(node, index)
        self._history.reward(parent, child, mover, node.moves[index], node.last_change, bonus)

    @native
    def _kept(self, node: Node, index: int) -> int:
        return address_of(self._states) + (node.start + index) * self._state_size
