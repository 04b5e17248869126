"""Retrograde analysis, for a game whose positions repeat: list them all, then work backwards.

Results spread from the finished positions, largest margin first and then shortest distance. So the
first win to reach a mover is its best, and the last loss is its least bad. A position that nothing
settles is a draw by endless play. A player alone takes the first ending that reaches it.

Positions are listed nearest first. For a player alone with an estimate they are listed best first,
so that some ending is found early even if there are too many to list.
"""

from outplay.engine.line import Line, Stop
from outplay.engine.ordering import Ordering
from outplay.engine.scores import INFINITY, Score, delayed, result
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import address_of, scale
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, WideConstant, native
from outplay.rules.table import OVER, Selection

NO_ENDING: Score = WideConstant(-INFINITY)
"""The score of a player alone who can never finish."""

_HERE, _CHILD = 1, 2  # the plies of the line that serve as scratch states
# Of the positions found. In a graph that still grows exponentially, most are yet to be expanded.
_CLOSING_SHARE = 0.5


class _Vertex(Struct):
    score: Score  # for player 0, with its distance counted from here
    key: int
    turn: int
    unsettled: int  # moves whose result isn't known; 0 once this position's is
    last_edge: int  # into here; 0 for none
    parent: int  # with `move`, how it was first reached
    move: int
    depth: int


class _Edge(Struct):
    parent: int
    previous: int


class _Queue(Struct):
    """Vertices by number, in a heap with the most urgent score on top."""

    size: int
    _heap: Ints
    _vertices: _Vertex
    _alone: bool

    @native
    def _urgency(self, number: int) -> Score:
        score = self._vertices.at(number).score
        return score if self._alone else max(score, -score)

    @native
    def push(self, number: int) -> None:
        heap, place = self._heap, self.size
        self.size += 1
        while place and self._urgency(heap[(place - 1) >> 1]) < self._urgency(number):
            heap[place] = heap[(place - 1) >> 1]
            place = (place - 1) >> 1
        heap[place] = number

    @native
    def pop(self) -> int:
        heap = self._heap
        self.size = size = self.size - 1
        top, last, place = heap[0], heap[size], 0
        while 2 * place + 1 < size:
            below = 2 * place + 1
            if below + 1 < size and self._urgency(heap[below + 1]) > self._urgency(heap[below]):
                below += 1
            if self._urgency(heap[below]) <= self._urgency(last):
                break
            heap[place], place = heap[below], below
        heap[place] = last
        return top


class Graph(Struct):
    rotation: int  # chooses among equal moves at the root
    best_ending: Score  # for a player alone, by the way that it was first reached

    _line: Line
    _order: Ordering
    _vertices: _Vertex
    _root: int
    _count: int
    _expanded: int
    _children: Ints  # of the vertex being expanded
    _states: Ints
    _state_size: int
    _edges: _Edge
    _edge_count: int
    _slots: Ints  # a hash table of vertex numbers, plus one
    _slot_count: int
    _settled: _Queue  # whose parents have yet to hear
    _frontier: _Queue  # by their estimates
    _is_greedy: bool
    _current: int  # being expanded
    _ending: int  # the vertex of `best_ending`
    _pv: Ints
    _pv_length: int
    _on_pv: int  # marks a vertex's `unsettled`; negative, and new for each line
    _bytes_left: int
    _vertex_bytes: int
    _edge_bytes: int

    def __init__(self, line: Line, order: Ordering, memory: int, mover: int) -> None:
        state_size = line.rules.table.state_size
        vertex_bytes = _Vertex.item_size() + max(line.rules.bytes_per_state, state_size) + 24
        most = memory // (vertex_bytes + _Edge.item_size() + 16) + 2
        vertices = _Vertex.array(most)
        super().__init__(
            best_ending=NO_ENDING,
            _line=line,
            _order=order,
            _vertices=vertices,
            _children=Ints.array(MAX_MOVES),
            _states=Ints.array(most * state_size // 8 + 1),
            _state_size=state_size,
            _edges=_Edge.array(memory // _Edge.item_size() + 2),
            _slots=Ints.array(2 * most),
            _slot_count=2 * most,
            _settled=_Queue(_heap=Ints.array(most), _vertices=vertices, _alone=line.alone),
            _frontier=_Queue(_heap=Ints.array(most), _vertices=vertices, _alone=True),
            _is_greedy=line.alone and line.has_estimate,
            _pv=Ints.array(most),
            _bytes_left=memory - 16 * most,
            _vertex_bytes=vertex_bytes,
            _edge_bytes=_Edge.item_size(),
        )
        self._vertices.turn = mover

    @property
    def root_score(self) -> Score:
        """For the root's mover."""
        root = self._vertices.at(self._root)
        return -root.score if root.turn else root.score

    @property
    def is_closing(self) -> bool:
        """Whether it looks as if the positions will run out."""
        return self._expanded > _CLOSING_SHARE * self._count

    @property
    def is_listed(self) -> bool:
        return 0 < self._count == self._expanded

    @native
    def move_root(self) -> int:
        """To the line's position. Returns 0 if that isn't in the graph."""
        self._line.return_to(0)
        found = self._slots[self._slot_for(self._line.key(0))]
        self._root = found - 1
        return found

    @property
    def pv(self) -> list[int]:
        return self._pv.read(self._pv_length)

    def full_trail(self, trail: list[int]) -> list[int]:
        """The moves from the root to a fault, given the line's own trail."""
        if self.is_listed:
            return self.pv + trail[_HERE:]
        return self._line_to(self._current) + trail[_HERE:]

    def line_to_best_ending(self) -> list[int]:
        return self._line_to(self._ending)

    def _line_to(self, number: int) -> list[int]:
        moves = []
        while number:
            vertex = self._vertices.at(number)
            moves.append(vertex.move)
            number = vertex.parent
        return moves[::-1]

    @native
    def solve(self) -> None:
        """Stopped by a node limit, or with two players by anything, it can be called to go on."""
        line = self._line
        if self._count == 0:
            line.return_to(0)
            self._vertex_for(0, self._vertices.turn, 0)
        while self._expanded < self._count:
            line.visit(_HERE)
            self._current = self._frontier.pop() if self._is_greedy else self._expanded
            if self._vertices.at(self._current).turn != OVER:
                self._expand(self._current)
            self._expanded += 1
        while self._settled.size:
            line.poll()
            self._tell_parents(self._vertices.at(self._settled.pop()))
        self._trace_pv()

    @native
    def _expand(self, number: int) -> None:
        line = self._line
        line.copy(self._state(number), line.state(_HERE))
        node = self._order.expand(_HERE, Selection.WORTH_SEARCHING)
        vertex = self._vertices.at(number)
        vertex.score, vertex.unsettled = NO_ENDING if line.alone else 0, node.count
        for index in range(node.count):
            line.poll()
            turn = line.advance(_HERE, node.moves[index])
            self._children[index] = self._vertex_for(_CHILD, turn, node.moves[index])
        self._spend(node.count * self._edge_bytes)
        for index in range(node.count):  # only now, so that a stop leaves no edge to be added twice
            child = self._vertices.at(self._children[index])
            self._edge_count += 1
            edge = self._edges.at(self._edge_count)
            edge.parent, edge.previous = number, child.last_edge
            child.last_edge = self._edge_count

    @native
    def _vertex_for(self, ply: int, turn: int, move: int) -> int:
        """Find or add the position at `ply`. A finished one has no key, and is always added."""
        line, number = self._line, self._count
        key = slot = 0
        if turn != OVER:
            key = line.key(ply)
            slot = self._slot_for(key)
            if self._slots[slot]:
                return self._slots[slot] - 1
        self._spend(self._vertex_bytes)
        vertex = self._vertices.at(number)
        vertex.key, vertex.turn, vertex.parent, vertex.move = key, turn, self._current, move
        vertex.depth = self._vertices.at(self._current).depth + 1 if number else 0
        if turn == OVER:
            vertex.score = result(line.final_margin(ply, 0), 0, line.alone)
            if line.alone or vertex.score != 0:
                self._settled.push(number)
            if line.alone and delayed(vertex.score, vertex.depth, True) > self.best_ending:
                self._ending, self.best_ending = number, delayed(vertex.score, vertex.depth, True)
        else:
            vertex.score = line.guessed_score(ply, 0) - vertex.depth if self._is_greedy else 0
            line.copy(line.state(ply), self._state(number))
            self._slots[slot] = number + 1
        self._count += 1
        if self._is_greedy:
            self._frontier.push(number)
        return number

    @native
    def _slot_for(self, key: int) -> int:
        slot = scale(key, self._slot_count)
        while self._slots[slot] and self._vertices.at(self._slots[slot] - 1).key != key:
            slot = slot + 1 if slot + 1 < self._slot_count else 0
        return slot

    @native
    def _state(self, number: int) -> int:
        return address_of(self._states) + number * self._state_size

    @native
    def _spend(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            self._line.stop(Stop.OUT_OF_MEMORY)

    @native
    def _tell_parents(self, child: _Vertex) -> None:
        alone, number = self._line.alone, child.last_edge
        while number:
            edge = self._edges.at(number)
            parent = self._vertices.at(edge.parent)
            if parent.unsettled:
                welcome = alone or (child.score > 0) == (parent.turn == 0)
                parent.unsettled = 0 if welcome else parent.unsettled - 1
                if not parent.unsettled:
                    parent.score = delayed(child.score, 1, alone)
                    self._settled.push(edge.parent)
            number = edge.previous

    @native
    def _trace_pv(self) -> None:
        """Play on from the root itself, as a vertex may hold a mirror image. Stop at a repeat."""
        line, vertex = self._line, self._vertices.at(self._root)
        self._pv_length, self._on_pv = 0, self._on_pv - 1
        line.copy(line.state(0), line.state(_HERE))
        while vertex.unsettled != self._on_pv:
            vertex.unsettled = self._on_pv
            line.poll()
            line.return_to(_HERE)
            node = self._order.expand(_HERE, Selection.WORTH_SEARCHING)
            chosen, following = -1, vertex
            for step in range(node.count):
                index = (step + self.rotation) % node.count
                if line.advance(_HERE, node.moves[index]) == OVER:
                    if result(line.final_margin(_CHILD, 0), 1, line.alone) == vertex.score:
                        self._extend_pv(node.moves[index])
                        return
                elif following.unsettled == self._on_pv:
                    number = self._slots[self._slot_for(line.key(_CHILD))] - 1
                    if number >= 0 and self._leads_to(vertex, self._vertices.at(number)):
                        chosen, following = index, self._vertices.at(number)
            if chosen < 0:
                return
            line.advance(_HERE, node.moves[chosen])
            line.copy(line.state(_CHILD), line.state(_HERE))
            self._extend_pv(node.moves[chosen])
            vertex = following

    @native
    def _leads_to(self, vertex: _Vertex, child: _Vertex) -> bool:
        if child.score == NO_ENDING:
            return vertex.score == NO_ENDING
        return delayed(child.score, 1, self._line.alone) == vertex.score

    @native
    def _extend_pv(self, move: int) -> None:
        self._pv[self._pv_length] = move
        self._pv_length += 1


KERNEL = Kernel("the solver for games that repeat", Graph.solve, Graph.move_root)
