"""The order in which a node tries its moves.

First the table's move, then by the game's priorities, and among equals killers and then history.
With several threads, a move that another is searching is put off until last (ABDADA).
"""

from outplay.engine.line import Line, Stop
from outplay.engine.scores import Score
from outplay.limits import MAX_MOVES, MAX_PLIES
from outplay.native.intrinsics import mix, rank_of, scale
from outplay.native.language import Ints, Struct, inline, native

_STACK_MOVES = 1 << 21  # in all the positions of one line
_HISTORY_SLOTS = 1 << 12
_CLAIM_SLOTS = 1 << 12
_EXTREME_WEIGHT = 1e30  # beyond it, odds are rescaled so that their sums stay in range

# A move's rank, from the lowest bit: its index, reversed (12 bits), history or killer (20),
# priority (32). One comparison orders two moves, and the moves themselves stay where they are.
_INDEX_BITS = 12
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_PRIORITY_MASK = -1 << 32
_KILLER = (1 << 20) - 1
_MAX_HISTORY = 1 << 19
_FIRST = 0x7FFF << 48
_PUT_OFF = -0x7FFF << 48
assert MAX_MOVES <= 1 << _INDEX_BITS


class Claim(Struct, shared=True):
    """A hint that some thread is searching a move. A wrong hint only changes the order."""

    token: int


def new_claims() -> Claim:
    return Claim.array(_CLAIM_SLOTS)


class Node(Struct):
    """The moves at one ply, and what earlier nodes at that ply have taught."""

    count: int
    moves: Ints
    ranks: Ints
    key: int
    banked: float
    beta: Score
    ceiling: int  # the rank of the highest margin that the position's bounds allow
    effort: int  # a running mean of the nodes searched below
    start: int  # on the stack of all the line's moves
    # These four are for nodes that look ahead.
    last_change: int
    failures: int
    winner: int  # the move that last ended the game with a cutoff here
    is_refuted: bool  # whether such a move answers the one that was just searched
    _put_off: int
    _killer: int
    _older_killer: int

    @inline
    def pick(self, tried: int) -> int:
        """The index of the best move left. Most nodes cut early, so nothing is sorted."""
        ranks = self.ranks
        best = ranks[tried]
        for other in range(tried + 1, self.count):
            rank = ranks[other]
            ranks[other] = min(rank, best)
            best = max(rank, best)
        ranks[tried] = best
        return _INDEX_MASK - (best & _INDEX_MASK)

    @native
    def promote(self, index: int) -> None:
        """Before any `pick`: put this move first, if there is such a move."""
        if 0 <= index < self.count:
            self.ranks[index] = _FIRST | (_INDEX_MASK - index)

    @native
    def prioritise(self, index: int, priority: int) -> None:
        """Before any `pick`: give a move the priority that has this `rank_of`."""
        self.ranks[index] = (priority & _PRIORITY_MASK) | (self.ranks[index] & ~_PRIORITY_MASK)

    @native
    def rank(self, place: int, index: int, merit: int, is_first: bool) -> None:
        """In place of the first `place` ranks, for a node that leaves some of its moves out."""
        self.ranks[place] = (_FIRST if is_first else merit << _INDEX_BITS) | (_INDEX_MASK - index)

    @native
    def hasten(self, tried: int, move: int) -> None:
        """Have the next `pick` take this move, if it is still to be tried."""
        for place in range(tried, self.count):
            rank = self.ranks[place] & _INDEX_MASK
            if self.moves[_INDEX_MASK - rank] == move:
                self.ranks[place] = _FIRST | rank

    @native
    def add_failure(self, index: int) -> None:
        """Of a move that has been picked, whose rank is no longer needed."""
        self.ranks[self.failures] = index
        self.failures += 1

    @native
    def failure(self, number: int) -> int:
        return self.ranks[number]

    @native
    def put_off(self, tried: int) -> bool:
        """Send the move just picked to the back, unless it has been there already."""
        rank = self.ranks[tried]
        if rank <= _PUT_OFF or tried == self.count - 1:
            return False
        self._put_off += 1
        self.ranks[tried] = (_PUT_OFF - (self._put_off << _INDEX_BITS)) | (rank & _INDEX_MASK)
        return True

    @native
    def total_weight(self) -> float:
        """Of a node from `expand_dice`."""
        total = 0.0
        for index in range(self.count):
            total += self.ranks.as_floats()[index]
        return total

    @native
    def add_killer(self, move: int) -> None:
        if move != self._killer:
            self._older_killer = self._killer
            self._killer = move


class Ordering(Struct):
    parallel: bool
    _line: Line
    _nodes: Node
    _moves: Ints
    _ranks: Ints
    _history: Ints
    _claims: Claim

    def __init__(self, line: Line, claims: Claim) -> None:
        super().__init__(
            _line=line,
            _nodes=Node.array(MAX_PLIES + 2),
            _moves=Ints.array(_STACK_MOVES + MAX_MOVES),
            _ranks=Ints.array(_STACK_MOVES + MAX_MOVES),
            _history=Ints.array(_HISTORY_SLOTS),
            _claims=claims,
        )

    @native
    def node(self, ply: int) -> Node:
        return self._nodes.at(ply)

    @inline
    def _open(self, ply: int) -> Node:
        node = self.node(ply)
        if ply >= MAX_PLIES or node.start > _STACK_MOVES:
            self._line.stop(Stop.TOO_DEEP)
        node.moves = self._moves.at(node.start)
        node.ranks = self._ranks.at(node.start)
        node._put_off = node.failures = 0
        return node

    @native
    def expand_dice(self, ply: int) -> Node:
        """List the rolls that can happen at `ply`, with their weights in place of ranks."""
        line, node = self._line, self._open(ply)
        weights, count, heaviest = node.ranks.as_floats(), 0, 0.0
        for index in range(line.moves(ply, node.moves)):
            weight = line.chance_weight(ply, node.moves[index])
            if weight > 0:
                node.moves[count], weights[count] = node.moves[index], weight
                count, heaviest = count + 1, max(heaviest, weight)
        if count == 0:
            line.stop(Stop.NO_ODDS)
        if not 1 / _EXTREME_WEIGHT < heaviest < _EXTREME_WEIGHT:
            for index in range(count):
                weights[index] = weights[index] / heaviest
        node.count = count
        node.at(1).start = node.start + count
        return node

    @inline
    def expand(self, ply: int, selection: int) -> Node:
        """List the moves at `ply`, ranked by the game's priorities alone."""
        line, node = self._line, self._open(ply)
        ranks = node.ranks
        node.count = count = line.ranked_moves(ply, selection, node.moves, ranks.as_floats())
        node.at(1).start = node.start + count
        ranked = line.has_priorities
        index = 0
        while index < count:
            priority = rank_of(ranks.as_floats()[index]) if ranked else 0
            ranks[index] = (priority & _PRIORITY_MASK) | (_INDEX_MASK - index)
            index += 1
        return node

    @native
    def break_ties(self, node: Node, mover: int, killers: bool) -> None:
        """Before any `pick`: among equal priorities, favour moves that have cut elsewhere."""
        for index in range(node.count):
            move = node.moves[index]
            merit = self._history[_history_slot(mover, move)]
            if killers and move == node._killer:
                merit = _KILLER
            elif killers and move == node._older_killer:
                merit = _KILLER - 1
            node.ranks[index] |= merit << _INDEX_BITS

    @native
    def reward(self, mover: int, move: int, bonus: int) -> None:
        slot = _history_slot(mover, move)
        self._history[slot] += min(bonus, _MAX_HISTORY >> 4)
        if self._history[slot] >= _MAX_HISTORY:
            for other in range(_HISTORY_SLOTS):
                self._history[other] >>= 1

    @native
    def claim(self, node: Node, tried: int, move: int) -> bool:
        """Claim the move just picked, or put it off because another thread has it.

        A node's first move is never put off: until it fails, the rest may not be needed.
        """
        token = mix(node.key, move)
        claim = self._claims.at(scale(token, _CLAIM_SLOTS))
        if tried > 0 and claim.token == token and node.put_off(tried):
            return False
        claim.token = token
        return True

    @native
    def release(self, node: Node, move: int) -> None:
        token = mix(node.key, move)
        claim = self._claims.at(scale(token, _CLAIM_SLOTS))
        if claim.token == token:
            claim.token = 0


@native
def _history_slot(mover: int, move: int) -> int:
    return scale(mix(move, mover), _HISTORY_SLOTS)
