"""Minimax, alpha-beta and Scout to a given depth: one fail-soft negamax with two switches.

A search returns a score for the mover. At or below alpha, the depth-limited value is at most that;
at or above beta, at least that; between them, exactly that. It also returns what is *sure*:
whether the game's true value is known to be `AT_LEAST` the score, `AT_MOST` the score, or both,
however deep one looked. A guess is sure of neither.
"""

from outplay.engine.line import Line
from outplay.engine.lookahead import Lookahead
from outplay.engine.ordering import Claim, Node, Ordering
from outplay.engine.scores import FAR, INFINITY, Score, delayed, distance_in, has_distance
from outplay.engine.transpositions import NO_MOVE, TranspositionTable, details_in, move_in
from outplay.limits import MAX_MOVES, MAX_PLIES
from outplay.native.intrinsics import high_word, join, low_word
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, inline, native
from outplay.rules.table import OVER, Selection

AT_LEAST, AT_MOST, EXACTLY = 1, 2, 3

QUIESCENCE_PLIES = 16
MAX_DEPTH = MAX_PLIES - QUIESCENCE_PLIES

LONGEST_GUESSED_LINE = 64
SHARED_DEPTH = 3  # shallower searches are over before another thread could join them
_LOOKAHEAD_DEPTH = 3  # from here it pays to play every move before searching any
_BITS_OF_A_SHORT_SEARCH = 4
_ESTIMATED_DEPTH = 4  # from here it pays to order unfamiliar moves by their estimates

# An entry's details, from the lowest bit: its bound (2 bits), what is sure (2), its depth.
SURE_SHIFT, DEPTH_SHIFT = 2, 4


class Stats(Struct):
    table_hits: int
    table_cutoffs: int
    cutoffs: int
    first_move_cutoffs: int
    re_searches: int
    quiescence_nodes: int
    chance_cutoffs: int


class RootMoves(Struct):
    """The loop over the root's moves, for this search and for expectimax."""

    efforts: Ints  # nodes spent on each move
    tried: int
    best: Score
    best_index: int
    sure: int
    _line: Line
    _order: Ints
    _count: int
    _alpha: Score
    _beta: Score
    _nodes_before: int

    @inline
    def start(self, count: int, order: Ints, alpha: Score, beta: Score) -> None:
        self._count, self._order, self._alpha, self._beta = count, order, alpha, beta
        self.tried, self.best, self.best_index, self.sure = 0, -INFINITY, 0, AT_MOST
        self._nodes_before = self._line.nodes

    @inline
    def has_next(self) -> bool:
        return self.tried < self._count and self.best < self._beta

    @inline
    def index(self) -> int:
        return self._order[self.tried]

    @inline
    def alpha(self) -> Score:
        return max(self._alpha, self._to_beat())

    @inline
    def _to_beat(self) -> Score:
        """An earlier move wins a tie."""
        return self.best - 1 if self.index() < self.best_index else self.best

    @native
    def record(self, score: Score, sure: int) -> None:
        index, is_best = self.index(), score > self._to_beat()
        self.efforts[index] = self._line.nodes - self._nodes_before
        self.sure = combined(self.sure, sure, is_best)
        if is_best:
            self.best, self.best_index = score, index
        self.tried, self._nodes_before = self.tried + 1, self._line.nodes


class Search(Struct):
    """One thread's search."""

    line: Line
    order: Ordering
    table: TranspositionTable
    stats: Stats
    root: RootMoves

    prunes: bool  # False for minimax
    scouts: bool
    quiescent: bool
    literal: bool  # give the textbook's value at this depth, even if something better is known
    selection: int

    # The question. An earlier move in `root_moves` wins a tie.
    mover: int
    depth: int
    alpha: Score
    beta: Score
    root_count: int
    root_moves: Ints
    root_order: Ints

    # The answer.
    score: Score
    sure: int
    best: int
    pv: Ints
    pv_length: int

    _lookahead: Lookahead
    _looks_ahead: bool

    def __init__(self, line: Line, table: TranspositionTable, claims: Claim) -> None:
        super().__init__(
            line=line,
            order=Ordering(line, claims),
            table=table,
            root=RootMoves(efforts=Ints.array(MAX_MOVES), _line=line),
            pv=Ints.array(MAX_PLIES),
            _lookahead=Lookahead(line),
            _looks_ahead=line.rules.compiled and not line.has_priorities,
        )

    @native
    def list_root_moves(self) -> int:
        """Fill `root_moves` in the game's order, and `root_order` by priority."""
        self.line.return_to(0)
        node = self.order.expand(0, self.selection)
        for index in range(node.count):
            self.root_moves[index] = node.moves[index]
            self.root_order[index] = node.pick(index)
        return node.count

    @native
    def search_root(self) -> None:
        root = self.start_root()
        while root.has_next():
            move, alpha = self.root_moves[root.index()], root.alpha()
            score, sure = self._try(
                0, move, self.mover, self.depth, alpha, self.beta, root.tried == 0
            )
            root.record(score, sure)
        self.finish_root()

    @inline
    def start_root(self) -> RootMoves:
        self.root.start(self.root_count, self.root_order, self.alpha, self.beta)
        return self.root

    @inline
    def finish_root(self) -> None:
        self.score, self.sure, self.best = self.root.best, self.root.sure, self.root.best_index

    @inline
    def _try(
        self, ply: int, move: int, mover: int, depth: int, alpha: Score, beta: Score, first: bool
    ) -> tuple[Score, int]:
        """Search one move. Scout first asks of a later move only whether it beats alpha."""
        turn = self.line.advance(ply, move)
        if not self.prunes:
            alpha, beta = -INFINITY, INFINITY
        elif self.scouts and not first and alpha + 1 < beta and depth > 1:
            score, sure = self._score_for(mover, ply + 1, turn, depth - 1, alpha, alpha + 1)
            if score <= alpha or score >= beta or sure == EXACTLY:
                return score, sure
            self.stats.re_searches += 1
        return self._score_for(mover, ply + 1, turn, depth - 1, alpha, beta)

    @inline
    def _score_for(
        self, player: int, ply: int, turn: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int]:
        """The position at `ply` as `player` sees it. Sides need not alternate."""
        self.line.visit(ply)
        if turn == OVER:
            return self.line.final_score(ply, player), EXACTLY
        if turn == player:
            return self._search(ply, turn, depth, alpha, beta)
        score, sure = self._search(ply, turn, depth, -beta, -alpha)
        return -score, (sure & AT_LEAST) << 1 | sure >> 1

    @native
    def _search(
        self, ply: int, mover: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int]:
        line = self.line
        key, table_move = 0, NO_MOVE
        if depth > 0:
            key = line.key(ply)
            self.table.prefetch(key)

        # The true value lies between low and high. Alone, a guess may lie outside any such range.
        low, high = -INFINITY, INFINITY
        if self.prunes and not line.alone:
            low, high = line.bounds(ply)

        if depth > 0:
            first, second, notes = self.table.probe(key)
            if notes:
                self.stats.table_hits += 1
                score = delayed(join(first, second), ply, line.alone)
                details, table_move = details_in(notes), move_in(notes)
                sure = (details >> SURE_SHIFT) & EXACTLY
                if self.settles(details, score, depth, alpha, beta):
                    self.stats.table_cutoffs += 1
                    return score, sure
                if not self.literal and sure & AT_LEAST:
                    low = max(low, score)
                if not self.literal and sure & AT_MOST and not line.alone:
                    high = min(high, score)

        if low >= beta or low >= high:
            return within(low, 0, low, high)
        if high <= alpha:
            return within(high, 0, low, high)
        if depth <= 0:
            score, sure = self._quiesce(ply, mover, depth, max(alpha, low), min(beta, high))
            return within(score, sure, low, high)

        node = self._expand(ply, mover, depth, table_move)
        node.key = key
        score, sure, index = self._best_of(
            node, ply, mover, depth, max(alpha, low), min(beta, high)
        )
        if score > max(alpha, low):
            table_move = index
        score, sure = within(score, sure, low, high)

        bound = AT_MOST if score <= alpha else AT_LEAST if score >= beta else EXACTLY
        details = bound | sure << SURE_SHIFT | depth << DEPTH_SHIFT
        stored = delayed(score, -ply, line.alone)
        self.table.store(key, high_word(stored), low_word(stored), table_move, depth, details)
        return score, sure

    @inline
    def settles(self, details: int, score: Score, depth: int, alpha: Score, beta: Score) -> bool:
        """Whether a table entry answers the question."""
        bound, sure = details & EXACTLY, (details >> SURE_SHIFT) & EXACTLY
        searched = details >> DEPTH_SHIFT
        if self.literal:
            known = bound if searched == depth else 0
        elif searched < depth:
            known = sure
        else:
            known = bound if sure != EXACTLY else EXACTLY
        return (
            known == EXACTLY
            or (known == AT_LEAST and score >= beta)
            or (known == AT_MOST and score <= alpha)
        )

    @inline
    def _expand(self, ply: int, mover: int, depth: int, table_move: int) -> Node:
        line = self.line
        node = self.order.expand(ply, self.selection)
        if not self.prunes:
            return node
        if self._has_looked(node, depth):
            self._rank_by_changes(node, ply, mover, table_move)
            return node
        self.order.break_ties(node, mover, True)
        unguided = table_move == NO_MOVE and not line.has_priorities
        if unguided and line.has_estimate and depth >= _ESTIMATED_DEPTH:
            for index in range(node.count):
                turn = line.advance(ply, node.moves[index])
                node.prioritise(index, self._first_impression(ply + 1, turn, mover))
        node.promote(table_move)
        return node

    @inline
    def _has_looked(self, node: Node, depth: int) -> bool:
        is_worth_it = self._looks_ahead and self.prunes and depth >= _LOOKAHEAD_DEPTH
        return is_worth_it and self._lookahead.has_room(node)

    @native
    def _rank_by_changes(self, node: Node, ply: int, mover: int, table_move: int) -> None:
        self._lookahead.begin(node, ply)
        for index in range(node.count):
            self.line.poll()
            turn = self.line.advance(ply, node.moves[index])
            merit = self._lookahead.keep(node, ply, index, mover, turn)
            wins = (
                turn == OVER and not self.line.alone and self.line.final_score(ply + 1, mover) > 0
            )
            node.rank(index, index, merit, wins or index == table_move)

    @native
    def _first_impression(self, ply: int, turn: int, player: int) -> int:
        """The rank of the estimate, or one beyond all estimates for a win or a loss."""
        line = self.line
        score = line.final_score(ply, player) if turn == OVER else line.guessed_score(ply, turn)
        if turn != OVER and turn != player:
            score = -score
        if line.alone:
            return high_word(score)
        if high_word(score) != 0:
            return high_word(INFINITY if score > 0 else -INFINITY)
        return low_word(score)

    @inline
    def _best_of(
        self, node: Node, ply: int, mover: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int, int]:
        """The best score among a node's moves, what is sure of it, and the move's index."""
        order = self.order
        shared = order.parallel and depth >= SHARED_DEPTH
        best, best_index, sure = -INFINITY, 0, AT_MOST
        tried = 0
        while tried < node.count:
            index = node.pick(tried) if self.prunes or shared else tried
            move = node.moves[index]
            if shared and not order.claim(node, tried, move):
                continue
            score, known = self._try(ply, move, mover, depth, max(alpha, best), beta, tried == 0)
            if shared:
                order.release(node, move)
            tried += 1
            sure = combined(sure, known, score > best)
            if score > best:
                best, best_index = score, index
            if best >= beta and self.prunes:
                self.stats.cutoffs += 1
                self.stats.first_move_cutoffs += 1 if tried == 1 else 0
                if node.failures:
                    self._lookahead.learn(node, ply, mover, index, depth + _BITS_OF_A_SHORT_SEARCH)
                node.add_killer(move)
                order.reward(mover, move, depth * depth)
                return best, sure if tried == node.count else sure & AT_LEAST, index
            if self._has_looked(node, depth):
                node.add_failure(index)
        return best, sure, best_index

    @native
    def _quiesce(
        self, ply: int, mover: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int]:
        """Past the depth limit the mover may stand on the estimate, or play a tactical move."""
        best, sure = self.line.guessed_score(ply, mover), 0
        if not self.quiescent or best >= beta or depth <= -QUIESCENCE_PLIES:
            return best, sure
        node = self.order.expand(ply, Selection.TACTICAL)
        for tried in range(node.count):
            self.stats.quiescence_nodes += 1
            turn = self.line.advance(ply, node.moves[node.pick(tried)])
            score, known = self._score_for(mover, ply + 1, turn, depth - 1, max(alpha, best), beta)
            if score > best:
                best, sure = score, known & AT_LEAST
                if best >= beta:
                    break
        return best, sure

    @native
    def trace_pv(self) -> None:
        """Follow the answer down by asking at each step which move keeps the score.

        The table makes these searches nearly free, but isn't trusted to have kept the line.
        """
        line = self.line
        mover, score, depth = self.mover, self.score, self.depth
        certain = self.sure == EXACTLY
        ends = certain or (has_distance(score, line.alone) and distance_in(score) < FAR)
        move = self.root_moves[self.best]
        for ply in range(1, (MAX_DEPTH if ends else min(depth, LONGEST_GUESSED_LINE)) + 1):
            self.pv[ply - 1] = move
            self.pv_length = ply
            turn = line.advance(ply - 1, move)
            if turn == OVER or (ply == self.depth and not ends):
                return
            if turn != mover:
                mover, score = turn, -score
            depth = max(depth - 1, 1)
            index = self._keeping(ply, mover, depth, score, certain)
            while index == NO_MOVE and certain and ply + depth < MAX_DEPTH:
                depth += 1  # the proof came from a deeper search, which the table has lost
                index = self._keeping(ply, mover, depth, score, certain)
            if index == NO_MOVE:
                return
            move = self.order.node(ply).moves[index]

    @native
    def _keeping(self, ply: int, mover: int, depth: int, score: Score, certain: bool) -> int:
        """The index of a move that is worth `score`, or `NO_MOVE`."""
        self.line.visit(ply)
        _, _, notes = self.table.probe(self.line.key(ply))
        node = self.order.expand(ply, self.selection)
        node.promote(move_in(notes))
        for tried in range(node.count):
            index = node.pick(tried)
            found, sure = self._try(ply, node.moves[index], mover, depth, score - 1, score, True)
            if found >= score and (sure & AT_LEAST != 0 or not certain):
                return index
        return NO_MOVE


@native
def combined(sure: int, child: int, is_best: bool) -> int:
    """A node is worth at least its best move, and at most the score only if every move is."""
    return ((child if is_best else sure) & AT_LEAST) | (sure & child & AT_MOST)


@native
def within(score: Score, sure: int, low: Score, high: Score) -> tuple[Score, int]:
    """Bring a score inside what is proven."""
    score = max(low, min(score, high))
    return score, sure | (AT_LEAST if score == low else 0) | (AT_MOST if score >= high else 0)


KERNEL = Kernel(
    "the search engine",
    Search.list_root_moves,
    Search.search_root,
    Search.trace_pv,
    TranspositionTable.grow,
)
