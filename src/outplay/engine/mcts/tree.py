"""The tree: nodes laid end to end in one block, each after its parent.

A node is followed by its edges, then a reward and a margin for each player, which count only once
it is proven, then with RAVE a `RaveStats` for each edge, and then with an estimate a guess for each
edge and player.
"""

import struct
from collections.abc import Iterator

from outplay.engine.mcts.moves import MoveRecord
from outplay.native.intrinsics import address_of, prefetch
from outplay.native.language import Floats, Ints, Struct, native, primitive

UNKNOWN_LENGTH = -1

_CAST = "%pointer = inttoptr i64 %address to ptr\nret ptr %pointer"


class Node(Struct):
    turn: int
    count: int
    tried: int  # edges before this one have been taken
    visits: int
    unproven: int  # edges
    proven: bool
    sure: int  # two bits for each player; see `proofs.sure_of`
    plies: int  # to the end of its proof; `UNKNOWN_LENGTH` if that has dice in it
    _link: int  # while the tree is compacted: the address of the word that points here


class Edge(Struct):
    move: int
    visits: int
    mean: float  # the mover's reward; at a chance node, the move's probability
    doubt: float  # 1 / sqrt(visits); 0 once proven
    child: Node  # null until the second visit, unless the game ends here


class RaveStats(Struct):
    """How playouts went in which an edge's move was played at any later point."""

    record: MoveRecord
    samples: float
    total: float


_NODE_BYTES, _EDGE_BYTES, _ECHO_BYTES = Node.item_size(), Edge.item_size(), RaveStats.item_size()
_CHILD_OFFSET = Edge.fields["child"].offset


@primitive(_CAST)
def node_at(address: int) -> Node:
    return Node.view(address)


@primitive(_CAST)
def _edge_at(address: int) -> Edge:
    return Edge.view(address)


@primitive(_CAST)
def _echo_at(address: int) -> RaveStats:
    return RaveStats.view(address)


@primitive(_CAST)
def _words_at(address: int) -> Ints:
    return Ints.view(address)


@native
def exists(node: Node) -> bool:
    return address_of(node) != 0


@native
def edges_of(node: Node) -> Edge:
    return _edge_at(address_of(node) + _NODE_BYTES)


def read_edges(node: Node) -> Iterator[tuple[int, int, float, float, int]]:
    """The fields of each, in order. For Python, which is slow to read them one by one."""
    return struct.iter_unpack("qqddq", edges_of(node).bytes(node.count))


@native
def fetch(node: Node) -> None:
    """Start loading a node and its first few edges. It may be null."""
    for cache_line in range(5):
        prefetch(_words_at(address_of(node) + 64 * cache_line))


@native
def results_of(node: Node) -> Floats:
    """The players' rewards, then their margins."""
    return _words_at(address_of(edges_of(node).at(node.count))).as_floats()


@native
def edge_for(node: Node, move: int) -> Edge:
    """Null if there is none."""
    for index in range(node.count):
        if edges_of(node).at(index).move == move:
            return edges_of(node).at(index)
    return _edge_at(0)


@native
def child_of(node: Node, move: int) -> Node:
    """Null if either node is missing."""
    edge = edge_for(node, move) if exists(node) else _edge_at(0)
    return edge.child if address_of(edge) else node_at(0)


class Tree(Struct):
    root: Node
    players: int
    _edge_bytes: int
    _echo_bytes: int
    _start: Ints
    _top: int
    _end: int
    _thinned_top: int

    def __init__(self, size: int, players: int, echoes: bool, guesses: bool = False) -> None:
        start = Ints.array(size // 8, huge_pages=True)
        super().__init__(
            players=players,
            _edge_bytes=_EDGE_BYTES + echoes * _ECHO_BYTES + guesses * 8 * players,
            _echo_bytes=echoes * _ECHO_BYTES,
            _start=start,
            _top=start.address,
            _end=start.address + size // 8 * 8,
        )

    @property
    def used_bytes(self) -> int:
        return self._top - self._start.address

    @native
    def clear(self) -> None:
        self.root, self._top, self._thinned_top = node_at(0), address_of(self._start), 0

    @native
    def echoes_of(self, node: Node) -> RaveStats:
        return _echo_at(address_of(results_of(node).at(2 * self.players)))

    @native
    def guesses_of(self, node: Node) -> Floats:
        after_echoes = address_of(self.echoes_of(node)) + node.count * self._echo_bytes
        return _words_at(after_echoes).as_floats()

    @native
    def _bytes_for(self, count: int) -> int:
        return _NODE_BYTES + count * self._edge_bytes + 16 * self.players

    @native
    def has_room(self, count: int) -> bool:
        return self._top + self._bytes_for(count) <= self._end

    @native
    def add(self, turn: int, moves: Ints, count: int) -> Node:
        """There must be room."""
        node = node_at(self._top)
        self._top += self._bytes_for(count)
        node.turn = turn
        node.count = node.unproven = count
        node.tried = node.visits = node.sure = node.plies = node._link = 0
        node.proven = False
        for index in range(count):
            edge = edges_of(node).at(index)
            edge.move, edge.visits, edge.child = moves[index], 0, node_at(0)
            edge.mean, edge.doubt = 0.0, 1.0
        return node

    @native
    def is_worth_thinning(self) -> bool:
        """Not if the last time left it nearly full, as proofs can."""
        return 4 * (self._end - self._thinned_top) > self._end - address_of(self._start)

    @native
    def thin(self) -> None:
        """Free half of the block, by dropping the least visited nodes. Their edges stay."""
        least, half = 2, (self._end - address_of(self._start)) // 2
        while self._top - address_of(self._start) > half and least <= 2 * self.root.visits:
            address = address_of(self._start)
            while address < self._top:
                node = node_at(address)
                address += self._bytes_for(node.count)
                for index in range(0 if node.proven else node.count):
                    edge = edges_of(node).at(index)
                    if edge.visits < least and exists(edge.child) and not edge.child.proven:
                        edge.child = node_at(0)
            self.keep_only(self.root)
            least *= 4
        self._thinned_top = self._top

    @native
    def keep_only(self, root: Node) -> None:
        """Slide `root` and all below it to the start, in one pass and with no second block."""
        source, target = address_of(root), address_of(self._start)
        self.root, pending = node_at(target), 1
        while pending:
            node = node_at(source)
            size = self._bytes_for(node.count)
            if node._link or source == address_of(root):
                if node._link:
                    _words_at(node._link)[0] = target
                node._link = 0
                pending += self._move(source, target, size) - 1
                target += size
            source += size
        self._top, self._thinned_top = target, 0

    @native
    def _move(self, source: int, target: int, size: int) -> int:
        """Move a node, and tell its children where it is. Returns how many it has."""
        for word in range(size >> 3):
            _words_at(target)[word] = _words_at(source)[word]
        node, children = node_at(target), 0
        for index in range(node.count):
            edge = edges_of(node).at(index)
            if exists(edge.child):
                edge.child._link = address_of(edge) + _CHILD_OFFSET
                children += 1
        return children
