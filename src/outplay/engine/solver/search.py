"""The solver's search: a fail-soft test of whether the true value is at least beta.

It has no depth limit and no guesses. A score of beta or more is a lower bound on the value, and
any other is an upper bound; both hold whatever path led to the position.
"""

from outplay.engine.line import Line, Stop
from outplay.engine.ordering import Claim, Node, Ordering
from outplay.engine.scores import FAR, INFINITY, Score, result
from outplay.engine.solver.entries import recall, remember
from outplay.engine.transpositions import NO_MOVE, TranspositionTable, move_in, worth_in
from outplay.limits import MAX_PLIES
from outplay.native.intrinsics import bit_length
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, inline, native
from outplay.rules.table import OVER, Selection

# Where searches at a ply tend to take this many nodes, it pays to...
_EFFORT_TO_LOOK_AHEAD = 256  # ...look up every child before searching any
_EFFORT_TO_SHARE = 64  # ...tell the other threads which move is being searched


class Prover(Struct):
    """One thread's search."""

    line: Line
    order: Ordering
    table: TranspositionTable

    mover: int
    beta: Score
    score: Score

    # For `trace_pv`: proven bounds on the root, and its move if that is already chosen.
    lower: Score
    upper: Score
    root_index: int
    pv: Ints
    pv_length: int

    def __init__(self, line: Line, table: TranspositionTable, claims: Claim) -> None:
        order = Ordering(line, claims)
        super().__init__(line=line, order=order, table=table, pv=Ints.array(MAX_PLIES + 1))

    @native
    def test_root(self) -> None:
        self.line.visit(0)
        self.score = self._test(0, self.mover, self.beta)

    @inline
    def _test_move(self, ply: int, move: int, mover: int, beta: Score) -> Score:
        line = self.line
        turn = line.advance(ply, move)
        line.visit(ply + 1)
        if turn == OVER:
            return line.final_score(ply + 1, mover)
        if turn == mover:
            return self._test(ply + 1, turn, beta)
        return -self._test(ply + 1, turn, 1 - beta)

    @native
    def _test(self, ply: int, mover: int, beta: Score) -> Score:
        line, table = self.line, self.table
        low, high = line.bounds(ply)
        if low >= beta:
            return low
        if high < beta:
            return high

        # Listing the moves before the probe wastes a few lists, but hides the wait for memory.
        key, banked = line.unbanked_key(ply)
        table.prefetch(key)
        node = self.order.expand(ply, Selection.WORTH_SEARCHING)
        node.key = key
        # Floyd's trick: a line that goes round and round meets its own midpoint.
        if ply > 0 and self.order.node(ply >> 1).key == key and not self._is_bounded(beta):
            line.stop(Stop.TOO_DEEP)
        if node.count == 1:  # quicker to play than to look up; the next choice has an entry
            return self._test_move(ply, node.moves[0], mover, beta)

        low, high, notes = recall(table, key, banked, ply, line.alone, low, high)
        if low >= beta:
            return low
        if high < beta:
            return high

        before, table_move = line.nodes, move_in(notes)
        score, index = -INFINITY, NO_MOVE
        if node.effort >= _EFFORT_TO_LOOK_AHEAD:
            score, index = self._known_cutoff(node, ply, mover, beta)
        if index == NO_MOVE:
            if not line.has_priorities:
                self.order.break_ties(node, mover, False)
            node.promote(table_move)
            score, index = self._first_cutoff(node, ply, mover, beta)

        spent = line.nodes - before
        node.effort += (spent - node.effort) >> 3
        worth = bit_length(spent)
        if index == NO_MOVE:
            high = score
        else:
            low, table_move = score, index
            if not line.has_priorities:
                self.order.reward(mover, node.moves[index], worth * worth)
        remember(table, key, banked, ply, low, high, table_move, max(worth, worth_in(notes)))
        return score

    @inline
    def _first_cutoff(self, node: Node, ply: int, mover: int, beta: Score) -> tuple[Score, int]:
        """The score and index of the first move to reach beta, else the best score and NO_MOVE."""
        order = self.order
        shared = order.parallel and node.effort >= _EFFORT_TO_SHARE
        best, tried = -INFINITY, 0
        while tried < node.count:
            index = node.pick(tried)
            move = node.moves[index]
            if shared and not order.claim(node, tried, move):
                continue
            score = self._test_move(ply, move, mover, beta)
            if shared:
                order.release(node, move)
            if score >= beta:
                return score, index
            best = max(best, score)
            tried += 1
        return best, NO_MOVE

    @native
    def _known_cutoff(self, node: Node, ply: int, mover: int, beta: Score) -> tuple[Score, int]:
        """Enhanced transposition cutoff: a move that is already known to reach beta."""
        line = self.line
        for index in range(node.count):
            turn = line.advance(ply, node.moves[index])
            if turn == OVER:
                score = line.final_score(ply + 1, mover)
            else:
                key, banked = line.unbanked_key(ply + 1)
                self.table.prefetch(key)
                low, high = line.bounds(ply + 1)
                low, high, _ = recall(self.table, key, banked, ply + 1, line.alone, low, high)
                score = low if turn == mover else -high
            if score >= beta:
                return score, index
        return -INFINITY, NO_MOVE

    @native
    def _is_bounded(self, beta: Score) -> bool:
        """Whether only a quick result can settle the test, so that every line is cut short."""
        line = self.line
        slowest_win = result(1.0 if line.outcomes_only else line.highest_margin, FAR, line.alone)
        return beta > slowest_win or (not line.alone and 1 - beta > slowest_win)

    @native
    def count_root_moves(self) -> int:
        self.line.return_to(0)
        return self.order.expand(0, Selection.WORTH_SEARCHING).count

    @native
    def root_move_keeps_value(self) -> int:
        """After `count_root_moves`: 1 if the move at `root_index` is worth `lower`."""
        move = self.order.node(0).moves[self.root_index]
        return 1 if self._test_move(0, move, self.mover, self.lower) >= self.lower else 0

    @native
    def trace_pv(self) -> int:
        """Play the game out, each side keeping its bound. Returns 0 if one of them can't."""
        line, turn = self.line, self.mover
        for ply in range(MAX_PLIES):
            line.visit(ply)
            beta = self.lower if turn == self.mover else -self.upper
            node = self.order.expand(ply, Selection.WORTH_SEARCHING)
            node.key = line.unbanked_key(ply)[0]
            index = self.root_index if ply == 0 else NO_MOVE
            if index == NO_MOVE:
                index = self._keeping(node, ply, turn, beta)
            if index == NO_MOVE:
                return 0
            self.pv[ply] = node.moves[index]
            self.pv_length = ply + 1
            turn = line.advance(ply, node.moves[index])
            if turn == OVER:
                break
        return 1

    @native
    def _keeping(self, node: Node, ply: int, mover: int, beta: Score) -> int:
        index = self._known_cutoff(node, ply, mover, beta)[1]
        if index != NO_MOVE:
            return index
        node.promote(move_in(self.table.probe(node.key)[2]))
        return self._first_cutoff(node, ply, mover, beta)[1]


KERNEL = Kernel(
    "the solver",
    Prover.test_root,
    Prover.count_root_moves,
    Prover.root_move_keeps_value,
    Prover.trace_pv,
    TranspositionTable.grow,
)
