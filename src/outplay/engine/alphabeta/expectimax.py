"""The depth-first search for dice and for three or more players.

It is `Search`'s negamax, with the same meaning of scores and of what is sure, between two sides:
the root's player, and everyone else (paranoid search). Chance nodes are scored for the root's side.

With dice every score is a `result` on the scale of margins. Its distance is that of its longest
line, so a sure win is never put off, and is `FAR` or more if the score rests on a guess.
"""

import math

from outplay.engine.alphabeta.search import (
    AT_LEAST,
    AT_MOST,
    DEPTH_SHIFT,
    EXACTLY,
    LONGEST_GUESSED_LINE,
    MAX_DEPTH,
    QUIESCENCE_PLIES,
    SHARED_DEPTH,
    SURE_SHIFT,
    Search,
    combined,
    within,
)
from outplay.engine.line import Stop
from outplay.engine.ordering import Node
from outplay.engine.scores import (
    FAR,
    INFINITY,
    Score,
    delayed,
    distance_in,
    guess,
    margin_in,
    result,
)
from outplay.engine.transpositions import NO_MOVE, TranspositionTable, details_in, move_in
from outplay.game import CHANCE
from outplay.native.intrinsics import bit_length, high_word, join, low_word, mix, rank_of
from outplay.native.kernel import Kernel
from outplay.native.language import Struct, inline, native
from outplay.rules.table import OVER, Selection
from outplay.values import ALMOST_ONE, LEAST_GUESS, squash

_ROUNDING = 1e-9  # a chance node cuts only with this much to spare, relative to the bounds


class Expectimax(Struct):
    """One thread's search. `search` holds its parts, its question and its answer."""

    search: Search
    dice: bool  # if False, guesses keep their own scale and a chance node stops the search
    rolls_first: bool  # the root is a chance node
    cuts_dice: bool
    unit: float  # the narrowest win, inside which guesses are squashed
    narrowest: float  # a win narrower than this stops the search, and is left here
    lowest: float  # with `highest`, bounds on every margin and guess
    highest: float

    @native
    def search_root(self) -> None:
        search = self.search
        if self.rolls_first:
            score, sure = self._average(0, search.depth, -INFINITY, INFINITY)
            search.score, search.sure, search.best = score, sure, 0
            return
        root = search.start_root()
        while root.has_next():
            move, alpha = search.root_moves[root.index()], root.alpha()
            score, sure = self._try(
                0, move, True, search.depth, alpha, search.beta, root.tried == 0
            )
            root.record(score, sure)
        search.finish_root()

    @native
    def _try(
        self, ply: int, move: int, ours: bool, depth: int, alpha: Score, beta: Score, first: bool
    ) -> tuple[Score, int]:
        """Search one move, for the root's side if `ours`, and else for the rest."""
        search = self.search
        turn = self._advance(ply, move)
        if not search.prunes:
            alpha, beta = -INFINITY, INFINITY
        elif search.scouts and not first and alpha + 1 < beta and depth > 1:
            score, sure = self._score_for(ours, ply + 1, turn, depth - 1, alpha, alpha + 1)
            if score <= alpha or score >= beta or sure == EXACTLY:
                return score, sure
            search.stats.re_searches += 1
        return self._score_for(ours, ply + 1, turn, depth - 1, alpha, beta)

    @inline
    def _advance(self, ply: int, move: int) -> int:
        line = self.search.line
        return line.advance_with_dice(ply, move) if self.dice else line.advance(ply, move)

    @inline
    def _score_for(
        self, ours: bool, ply: int, turn: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int]:
        self.search.line.visit(ply)
        if turn == OVER:
            score = self._final_score(ply)
            return score if ours else -score, EXACTLY
        if self._is_ours(turn) == ours:
            return self._search(ply, turn, depth, alpha, beta)
        score, sure = self._search(ply, turn, depth, -beta, -alpha)
        return -score, (sure & AT_LEAST) << 1 | sure >> 1

    @native
    def _is_ours(self, turn: int) -> bool:
        return turn == CHANCE or turn == self.search.mover

    @native
    def _final_score(self, ply: int) -> Score:
        line = self.search.line
        margin = line.margin_over_all(ply, self.search.mover)
        if 0 < abs(margin) < self.narrowest:
            self.narrowest = abs(margin)
            line.stop(Stop.NARROWER_WIN)
        return result(margin, ply, line.alone)

    @native
    def _guessed_score(self, ply: int, turn: int) -> Score:
        """For the side to move. Among three or more, only the root's own lead matters."""
        line = self.search.line
        player = self.search.mover if turn == CHANCE or line.players > 2 else turn
        number = line.estimate(ply, player)
        if not self.dice:
            return guess(number if player == turn else -number, False)
        if line.alone:
            return result(max(self.lowest, min(number, self.highest)), ply + FAR, True)
        ours = self._is_ours(player)
        score = self._unfinished(self.unit * squash(number if ours else -number), ply)
        return score if self._is_ours(turn) else -score

    @native
    def _unfinished(self, margin: float, ply: int) -> Score:
        if self.search.line.alone:
            return result(margin, ply + FAR, True)
        most = self.unit * ALMOST_ONE
        # A margin of 0 has no distance, and so would pass for a draw.
        return result(max(-most, min(margin, most)) if margin else LEAST_GUESS, ply + FAR, False)

    @native
    def _key(self, ply: int) -> int:
        """Scores depend on whose search this is, and on the unit."""
        return self.search.line.key(ply) ^ mix(rank_of(self.unit), self.search.mover)

    @native
    def _search(
        self, ply: int, turn: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int]:
        search, line = self.search, self.search.line
        key, table_move = 0, NO_MOVE
        if depth > 0:
            key = self._key(ply)
            if depth > MAX_DEPTH:
                self._refuse_repeat(ply, key)
            first, second, notes = search.table.probe(key)
            if notes:
                search.stats.table_hits += 1
                score = delayed(join(first, second), ply, line.alone)
                details, table_move = details_in(notes), move_in(notes)
                if search.settles(details, score, depth, alpha, beta):
                    search.stats.table_cutoffs += 1
                    return score, (details >> SURE_SHIFT) & EXACTLY

        low, high = -INFINITY, INFINITY
        if search.prunes and not line.alone and turn != CHANCE:
            low, high = line.bounds(ply)
        if low >= beta or low >= high:
            return within(low, 0, low, high)
        if high <= alpha:
            return within(high, 0, low, high)

        before, floor, ceiling = line.nodes, max(alpha, low), min(beta, high)
        if depth <= 0:
            score, sure = self._quiesce(ply, turn, depth, floor, ceiling)
            return within(score, sure, low, high)
        if turn == CHANCE:
            score, sure = self._average(ply, depth, alpha, beta)
        else:
            node = self._expand(ply, turn, table_move)
            node.key = key
            score, sure, index = self._best_of(node, ply, turn, depth, floor, ceiling)
            table_move = index if score > floor else table_move
            score, sure = within(score, sure, low, high)

        bound = AT_MOST if score <= alpha else AT_LEAST if score >= beta else EXACTLY
        details = bound | sure << SURE_SHIFT | depth << DEPTH_SHIFT
        stored, work = delayed(score, -ply, line.alone), bit_length(line.nodes - before)
        search.table.store(key, high_word(stored), low_word(stored), table_move, work, details)
        return score, sure

    @native
    def _refuse_repeat(self, ply: int, key: int) -> None:
        """A search with no depth limit would go round a loop for ever (Brent's cycle test)."""
        order = self.search.order
        order.node(ply).key = key
        if ply > 1 and order.node(1 << (bit_length(ply - 1) - 1)).key == key:
            self.search.line.stop(Stop.TOO_DEEP)

    @native
    def _expand(self, ply: int, turn: int, table_move: int) -> Node:
        order = self.search.order
        node = order.expand(ply, self.search.selection)
        order.break_ties(node, turn, True)
        node.promote(table_move)
        return node

    @inline
    def _best_of(
        self, node: Node, ply: int, turn: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int, int]:
        search, ours = self.search, self._is_ours(turn)
        shared = search.order.parallel and depth >= SHARED_DEPTH
        best, best_index, sure, tried = -INFINITY, 0, AT_MOST, 0
        while tried < node.count and (best < beta or not search.prunes):
            index = node.pick(tried)
            move = node.moves[index]
            if shared and not search.order.claim(node, tried, move):
                continue
            score, known = self._try(ply, move, ours, depth, max(alpha, best), beta, tried == 0)
            if shared:
                search.order.release(node, move)
            tried += 1
            sure = combined(sure, known, score > best)
            if score > best:
                best, best_index = score, index
        if best >= beta and search.prunes:
            search.stats.cutoffs += 1
            search.stats.first_move_cutoffs += 1 if tried == 1 else 0
            node.add_killer(node.moves[best_index])
            search.order.reward(turn, node.moves[best_index], depth * depth)
        return best, sure if tried == node.count else sure & AT_LEAST, best_index

    @native
    def _average(self, ply: int, depth: int, alpha: Score, beta: Score) -> tuple[Score, int]:
        """A chance node: the mean margin, or if any roll rests on a guess, the mean capped at
        the unit. It cuts when the rolls left can't bring either mean into the window (Star1).
        """
        search, alone = self.search, self.search.line.alone
        node = search.order.expand_dice(ply)
        weights, total = node.ranks.as_floats(), node.total_weight()
        floor = self.lowest if alone else -self.unit
        cap = self.highest if alone else self.unit
        slack = _ROUNDING * max(abs(floor), abs(cap))
        too_low, too_high = (margin_in(alpha) - slack) * total, (margin_in(beta) + slack) * total
        full, capped, rest = 0.0, 0.0, total
        least, most, longest, sure = math.inf, -math.inf, ply + 1, EXACTLY
        for index in range(node.count):
            weight = weights[index]
            rest = max(rest - weight, weights[index + 1]) if index + 1 < node.count else 0.0
            low, high = -math.inf, math.inf  # this roll's margin matters only between these
            if self.cuts_dice:
                low = _too_little(too_low, capped, rest, cap) / weight
                high = -_too_little(-too_high, -capped, rest, -floor) / weight
                low, high = low if low > floor else -math.inf, high if high < cap else math.inf
                if longest < FAR:
                    low = min(low, _too_little(too_low, full, rest, self.highest) / weight)
                    high = max(high, -_too_little(-too_high, -full, rest, -self.lowest) / weight)
            below, above = join(rank_of(low), 0), join(rank_of(high), 0)
            below = -INFINITY if low == -math.inf else below
            above = INFINITY if high == math.inf else max(above, below + 1)
            score, known = self._try(ply, node.moves[index], True, depth, below, above, True)
            sure &= known if longest < FAR else 0
            if score <= below or score >= above:
                search.stats.chance_cutoffs += 1
                return (alpha, sure & AT_MOST) if score <= below else (beta, sure & AT_LEAST)
            margin = margin_in(score)
            full += weight * margin
            capped += weight * (margin if alone else max(floor, min(margin, cap)))
            least, most = min(least, margin), max(most, margin)
            longest = max(longest, distance_in(score))
        if longest >= FAR:
            return self._unfinished(capped / total, ply), 0
        # Rounding mustn't move the mean of equal margins.
        return result(max(least, min(full / total, most)), longest, alone), sure

    @native
    def _quiesce(
        self, ply: int, turn: int, depth: int, alpha: Score, beta: Score
    ) -> tuple[Score, int]:
        search = self.search
        best, sure = self._guessed_score(ply, turn), 0
        if turn == CHANCE or not search.quiescent or depth <= -QUIESCENCE_PLIES or best >= beta:
            return best, sure
        node, ours = search.order.expand(ply, Selection.TACTICAL), self._is_ours(turn)
        for tried in range(node.count):
            search.stats.quiescence_nodes += 1
            move = node.moves[node.pick(tried)]
            score, known = self._try(ply, move, ours, depth, max(alpha, best), beta, True)
            if score > best:
                best, sure = score, known & AT_LEAST
            if best >= beta:
                break
        return best, sure

    @native
    def likeliest_roll(self) -> int:
        self.search.line.return_to(0)
        node = self.search.order.expand_dice(0)
        weights, best = node.ranks.as_floats(), 0
        for index in range(node.count):
            best = index if weights[index] > weights[best] else best
        return node.moves[best]

    @native
    def trace_pv(self) -> None:
        """Follow moves that keep the score, and typical rolls, as far as the search saw."""
        search = self.search
        score, turn = search.score, CHANCE if self.rolls_first else search.mover
        ends = search.sure == EXACTLY or (high_word(score) != 0 and distance_in(score) < FAR)
        for ply in range(MAX_DEPTH if ends else min(search.depth, LONGEST_GUESSED_LINE)):
            depth, move = max(search.depth - ply, 1), search.root_moves[search.best]
            search.line.visit(ply)
            search.order.node(ply).key = self._key(ply)
            if turn == CHANCE:
                move, score = self._typical_roll(ply, depth, score)
            elif ply:
                index = self._keeping(ply, turn, depth, score)
                while index == NO_MOVE and self._may_look_deeper(ply, depth):
                    depth += 1
                    index = self._keeping(ply, turn, depth, score)
                if index == NO_MOVE:
                    return
                move = search.order.node(ply).moves[index]
            search.pv[ply], search.pv_length = move, ply + 1
            turn = self._advance(ply, move)
            if turn == OVER:
                return

    @native
    def _may_look_deeper(self, ply: int, depth: int) -> bool:
        """An exact answer may have come from a deeper search, which the table has lost."""
        return self.search.sure == EXACTLY and ply + depth < MAX_DEPTH

    @native
    def _typical_roll(self, ply: int, depth: int, mean: Score) -> tuple[int, Score]:
        """Of the likeliest rolls, the one whose score is nearest to the mean, and that score."""
        node = self.search.order.expand_dice(ply)
        weights, move, kept = node.ranks.as_floats(), 0, mean
        heaviest, nearest = 0.0, math.inf
        for index in range(node.count):
            if weights[index] >= heaviest:
                roll = node.moves[index]
                score, sure = self._try(ply, roll, True, depth, -INFINITY, INFINITY, True)
                while sure != EXACTLY and self._may_look_deeper(ply, depth):
                    depth += 1
                    score, sure = self._try(ply, roll, True, depth, -INFINITY, INFINITY, True)
                gap = abs(margin_in(score) - margin_in(mean))
                if weights[index] > heaviest or gap < nearest:
                    move, kept, heaviest, nearest = roll, score, weights[index], gap
        return move, kept

    @native
    def _keeping(self, ply: int, turn: int, depth: int, score: Score) -> int:
        """The index of a move that is worth `score` to the root's side, or `NO_MOVE`."""
        _, _, notes = self.search.table.probe(self._key(ply))
        node, ours = self._expand(ply, turn, move_in(notes)), self._is_ours(turn)
        wanted = score if ours else -score
        for tried in range(node.count):
            index = node.pick(tried)
            found, sure = self._try(ply, node.moves[index], ours, depth, wanted - 1, wanted, True)
            if found >= wanted and (sure & AT_LEAST or self.search.sure != EXACTLY):
                return index
        return NO_MOVE


@native
def _too_little(target: float, gathered: float, rest: float, bound: float) -> float:
    """A roll that adds no more than this misses `target`, even if the `rest` score `bound`."""
    hoped = rest * bound if rest > 0 else 0.0
    return target - gathered - hoped - _ROUNDING * (abs(target) + abs(gathered) + abs(hoped))


KERNEL = Kernel(
    "the search for dice and many players",
    Search.list_root_moves,
    Expectimax.likeliest_roll,
    Expectimax.search_root,
    Expectimax.trace_pv,
    TranspositionTable.grow,
)
