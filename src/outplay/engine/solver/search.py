"""The solver's search: a fail-soft test of whether the true value is at least beta.

It has no depth limit and no guesses. A score of beta or more is a lower bound on the value, and
any other is an upper bound; both hold whatever path led to the position.
"""

import math

from outplay.engine.line import NO_LIMIT, Line, Stop
from outplay.engine.lookahead import Lookahead
from outplay.engine.ordering import Claim, Node, Ordering
from outplay.engine.scores import FAR, INFINITY, Score, margin_in, result
from outplay.engine.solver.entries import recall, remember
from outplay.engine.solver.tactics import NO_TRIAL, PLAIN, REPLIES, Tactics
from outplay.engine.transpositions import NO_MOVE, TranspositionTable, move_in, worth_in
from outplay.limits import MAX_PLIES
from outplay.native.intrinsics import bit_length, high_word, join
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, WideConstant, inline, native
from outplay.rules.table import OVER, Selection

# Where searches at a ply tend to take this many nodes, it pays to...
_EFFORT_TO_LOOK_UP = 256  # ...look up every child before searching any
_EFFORT_TO_SHARE = 64  # ...tell the other threads which move is being searched
_EFFORT_TO_LOOK_BACK = 1024  # ...ask after each move whether they have settled any earlier ply

_MOVES_LISTED_PER_NODE = 8  # about as much work
_NO_WINNER = -1 << 62
_NOT_ASKED: Score = WideConstant(-INFINITY - 1)


class Prover(Struct):
    """One thread's search."""

    line: Line
    order: Ordering
    table: TranspositionTable

    mover: int
    beta: Score
    longest_line: int
    score: Score

    # For `trace_pv`: proven bounds on the root, and its move if that is already chosen.
    lower: Score
    upper: Score
    root_index: int
    pv: Ints
    pv_length: int

    _lookahead: Lookahead
    _tactics: Tactics
    _extra_work: int  # that isn't counted in nodes
    _is_racing: bool
    _settled_ply: int  # to which the search is returning, or `NO_LIMIT`
    _settled_score: Score

    def __init__(self, line: Line, table: TranspositionTable, claims: Claim) -> None:
        super().__init__(
            line=line,
            order=Ordering(line, claims),
            table=table,
            pv=Ints.array(MAX_PLIES + 1),
            _lookahead=Lookahead(line),
            _tactics=Tactics(PLAIN if line.has_priorities else REPLIES),
        )

    @native
    def test_root(self) -> None:
        self._is_racing, self._settled_ply = True, NO_LIMIT
        self.line.visit(0)
        self.score = self._test(0, self.mover, self.beta)

    @inline
    def _test_move(self, ply: int, move: int, mover: int, beta: Score) -> Score:
        return self._test_child(ply, self.line.advance(ply, move), mover, beta)

    @inline
    def _test_child(self, ply: int, turn: int, mover: int, beta: Score) -> Score:
        line = self.line
        line.visit(ply + 1)
        if turn == OVER:
            return line.final_score(ply + 1, mover)
        if turn == mover:
            return self._test(ply + 1, turn, beta)
        return -self._test(ply + 1, turn, 1 - beta)

    @native
    def _test(self, ply: int, mover: int, beta: Score) -> Score:
        line, table = self.line, self.table
        # The bounds and the moves come before the probe, to hide the wait for memory.
        key, banked = line.unbanked_key(ply)
        table.prefetch(key)
        low, high = line.bounds(ply)
        if low >= beta:
            return low
        if high < beta:
            return high

        node = self.order.expand(ply, Selection.WORTH_SEARCHING)
        node.key, node.banked, node.beta = key, banked, beta
        self._extra_work += 1
        node.ceiling = high_word(high)
        # Floyd's trick: a line that goes round and round meets its own midpoint.
        if ply > 0 and self.order.node(ply >> 1).key == key and not self._will_end(ply, beta):
            line.stop(Stop.TOO_DEEP)
        if ply > self.longest_line and not self._will_end(ply, beta):
            line.stop(Stop.LONG_LINE)
        if node.count == 1:  # quicker to play than to look up; the next choice has an entry
            node.beta = _NOT_ASKED
            return self._test_move(ply, node.moves[0], mover, beta)

        if node.winner != _NO_WINNER:
            score = self._repeated_win(node, ply, mover, beta)
            if score >= beta:
                return score
        low, high, notes = recall(table, key, banked, ply, line.alone, low, high)
        if low >= beta:
            return low
        if high < beta:
            return high

        before, table_move = line.nodes, move_in(notes)
        score, index = self._search_moves(node, ply, mover, beta, table_move)
        if self._settled_ply <= ply:
            self._settled_ply = NO_LIMIT if self._settled_ply == ply else self._settled_ply
            return self._settled_score
        spent = line.nodes - before
        node.effort += (spent - node.effort) >> 3
        if index == NO_MOVE:
            high = score
        elif node.moves[index] == node.winner:
            return score  # it is quicker to find again than to look up
        else:
            low, table_move = score, index
        worth = max(bit_length(spent), worth_in(notes))
        remember(table, key, banked, ply, low, high, table_move, worth)
        return score

    @inline
    def _search_moves(
        self, node: Node, ply: int, mover: int, beta: Score, table_move: int
    ) -> tuple[Score, int]:
        """The score and index of the first move to reach beta, else the best score and NO_MOVE."""
        effort, before = node.effort, self._work()
        group = self._tactics.group(effort)
        trial = group.trial(effort)
        tactic = group.tactic if trial == NO_TRIAL else trial
        if tactic == PLAIN or not self._lookahead.has_room(node):
            score, index = self._search_plainly(node, ply, mover, beta, table_move)
        else:
            score, index = self._search_ahead(node, ply, mover, beta, table_move, tactic)
        if trial != NO_TRIAL:
            group.record(trial, self._work() - before, effort)
        return score, index

    @inline
    def _work(self) -> int:
        return self.line.nodes + self._extra_work

    @inline
    def _search_plainly(
        self, node: Node, ply: int, mover: int, beta: Score, table_move: int
    ) -> tuple[Score, int]:
        line, before = self.line, self.line.nodes
        score, index = -INFINITY, NO_MOVE
        if node.effort >= _EFFORT_TO_LOOK_UP:
            score, index = self._known_cutoff(node, ply, mover, beta)
        if index == NO_MOVE:
            if not line.has_priorities:
                self.order.break_ties(node, mover, False)
            node.promote(table_move)
            score, index = self._first_cutoff(node, ply, mover, beta, -INFINITY, False)
        if index != NO_MOVE and not line.has_priorities:
            worth = bit_length(line.nodes - before)
            self.order.reward(mover, node.moves[index], worth * worth)
        return score, index

    @native
    def _search_ahead(
        self, node: Node, ply: int, mover: int, beta: Score, table_move: int, tactic: int
    ) -> tuple[Score, int]:
        score, index = self._rank_children(node, ply, mover, beta, table_move, tactic)
        if index != NO_MOVE:
            return score, index
        score, index = self._first_cutoff(node, ply, mover, beta, score, True)
        if index != NO_MOVE and node.failures:
            self._lookahead.learn(node, ply, mover, index, bit_length(node.effort))
        return score, index

    @inline
    def _repeated_win(self, node: Node, ply: int, mover: int, beta: Score) -> Score:
        """A threat that one move ignored, its siblings mostly ignore too."""
        for index in range(node.count):
            if node.moves[index] == node.winner and self._lookahead.look(node, ply, index) == OVER:
                score = self.line.final_score(ply + 1, mover)
                if score >= beta:
                    self._note_win(node, ply, index)
                    return score
        node.winner = _NO_WINNER
        return -INFINITY

    @inline
    def _note_win(self, node: Node, ply: int, index: int) -> None:
        node.winner = node.moves[index]
        self.order.node(max(ply - 1, 0)).is_refuted = True

    @inline
    def _rank_children(
        self, node: Node, ply: int, mover: int, beta: Score, table_move: int, tactic: int
    ) -> tuple[Score, int]:
        """Stops at a move known to reach beta. Else drops those known not to, giving their best."""
        line, lookahead = self.line, self._lookahead
        looks_up = node.effort >= _EFFORT_TO_LOOK_UP
        may_know = looks_up or line.uses_bounds or self._is_at_horizon(ply + 1, beta)
        best, left = -INFINITY, 0
        lookahead.begin(node, ply)
        for index in range(node.count):
            turn = lookahead.look(node, ply, index)
            if turn == OVER or may_know:
                low, high = self._known_bounds(ply + 1, turn, mover, looks_up)
                if low >= beta:
                    if turn == OVER:
                        self._note_win(node, ply, index)
                    return low, index
                if high < beta:
                    best = max(best, high)
                    continue
            if not looks_up:
                self.table.prefetch(line.unbanked_key(ply + 1)[0])
            merit = lookahead.keep(node, ply, index, mover, turn)
            if tactic == REPLIES and turn != mover:
                merit -= lookahead.cost_of_replies(ply)
                self._extra_work += 1 + node.count // _MOVES_LISTED_PER_NODE
            node.rank(left, index, merit, index == table_move)
            left += 1
            line.poll()
        node.count = left
        return best, NO_MOVE

    @inline
    def _is_at_horizon(self, ply: int, beta: Score) -> bool:
        """With no hooks, whether a game that goes on to this ply is too long to matter."""
        high = self.line.bounds(ply)[1]
        return high < beta or (high < 1 - beta and not self.line.alone)

    @inline
    def _first_cutoff(
        self, node: Node, ply: int, mover: int, beta: Score, best: Score, has_looked: bool
    ) -> tuple[Score, int]:
        order = self.order
        shared = order.parallel and node.effort >= _EFFORT_TO_SHARE
        tried = 0
        while tried < node.count:
            index = node.pick(tried)
            move = node.moves[index]
            if shared and not order.claim(node, tried, move):
                continue
            if has_looked:
                turn, node.is_refuted = self._lookahead.advance(node, ply, index), False
            else:
                turn = self.line.advance(ply, move)
            score = self._test_child(ply, turn, mover, beta)
            if shared:
                order.release(node, move)
                if score < beta and self._settled_ply == NO_LIMIT:
                    self._look_for_settled(0 if node.effort >= _EFFORT_TO_LOOK_BACK else ply, ply)
            if self._settled_ply <= ply:
                return best, NO_MOVE
            if score >= beta:
                return score, index
            best = max(best, score)
            tried += 1
            if has_looked and node.is_refuted:
                # A threat teaches nothing about the move. Playing it oneself often parries it.
                node.hasten(tried, node.at(1).winner)
            elif has_looked:
                node.add_failure(index)
        return best, NO_MOVE

    @native
    def _look_for_settled(self, first: int, last: int) -> None:
        """Another thread may have answered a test on this line. The search then returns to it."""
        for ply in range(first, last + 1 if self._is_racing else 0):
            node, alone = self.order.node(ply), self.line.alone
            if node.beta != _NOT_ASKED:
                low, high, _ = recall(
                    self.table, node.key, node.banked, ply, alone, -INFINITY, INFINITY
                )
                if low >= node.beta or high < node.beta:
                    self._settled_ply, self._settled_score = ply, low if low >= node.beta else high
                    return

    @native
    def _known_cutoff(self, node: Node, ply: int, mover: int, beta: Score) -> tuple[Score, int]:
        """Enhanced transposition cutoff: a move that is already known to reach beta."""
        for index in range(node.count):  # so that the waits for memory overlap
            if self.line.advance(ply, node.moves[index]) != OVER:
                self.table.prefetch(self.line.unbanked_key(ply + 1)[0])
        for index in range(node.count):
            turn = self.line.advance(ply, node.moves[index])
            score = self._known_bounds(ply + 1, turn, mover, True)[0]
            if score >= beta:
                return score, index
        return -INFINITY, NO_MOVE

    @inline
    def _known_bounds(
        self, ply: int, turn: int, player: int, looks_up: bool
    ) -> tuple[Score, Score]:
        line = self.line
        if turn == OVER:
            score = line.final_score(ply, player)
            return score, score
        low, high = line.bounds(ply)
        if looks_up:
            key, banked = line.unbanked_key(ply)
            low, high, _ = recall(self.table, key, banked, ply, line.alone, low, high)
        return (low, high) if turn == player else (-high, -low)

    @native
    def _will_end(self, ply: int, beta: Score) -> bool:
        """Whether the bounds will cut this line short, as when only a quick result would do."""
        line, ceiling = self.line, self.order.node(ply).ceiling
        if line.alone:
            is_falling = ceiling < self.order.node(ply >> 1).ceiling
            return (is_falling and margin_in(beta) > -math.inf) or beta > join(ceiling, -FAR)
        slowest_win = result(1.0 if line.outcomes_only else line.highest_margin, FAR, False)
        return beta > slowest_win or 1 - beta > slowest_win

    @native
    def count_root_moves(self) -> int:
        self._is_racing, self._settled_ply = False, NO_LIMIT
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
        self._is_racing, self._settled_ply = False, NO_LIMIT
        for ply in range(MAX_PLIES):
            line.visit(ply)
            beta = self.lower if turn == self.mover else -self.upper
            node = self.order.expand(ply, Selection.WORTH_SEARCHING)
            node.key, node.ceiling = line.unbanked_key(ply)[0], high_word(line.bounds(ply)[1])
            index = self.root_index if ply == 0 else NO_MOVE
            if index == NO_MOVE:
                index = self._keeping(node, ply, turn, beta)
            if index == NO_MOVE:
                return 0
            self.pv[ply] = node.moves[index]
            self.pv_length = ply + 1
            turn = line.advance(ply, node.moves[index])
            if turn == OVER:
                self.score = line.final_score(ply + 1, self.mover)
                break
        return 1

    @native
    def _keeping(self, node: Node, ply: int, mover: int, beta: Score) -> int:
        index = self._known_cutoff(node, ply, mover, beta)[1]
        if index != NO_MOVE:
            return index
        node.promote(move_in(self.table.probe(node.key)[2]))
        return self._first_cutoff(node, ply, mover, beta, -INFINITY, False)[1]


KERNEL = Kernel(
    "the solver",
    Prover.test_root,
    Prover.count_root_moves,
    Prover.root_move_keeps_value,
    Prover.trace_pv,
    TranspositionTable.grow,
)
