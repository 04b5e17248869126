"""Iterative deepening with aspiration windows: the loop around the native search."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from outplay.engine.alphabeta.search import AT_LEAST, EXACTLY, KERNEL, MAX_DEPTH, Search, Stats
from outplay.engine.line import Stop
from outplay.engine.ordering import new_claims
from outplay.engine.root import DiceMet
from outplay.engine.scores import INFINITY, Score, guess, has_distance, result, value_of
from outplay.engine.threads import ThreadPool
from outplay.engine.transpositions import TranspositionTable
from outplay.game import CHANCE, AnyGame
from outplay.limits import MAX_MOVES
from outplay.native.language import Ints, Struct
from outplay.rules.context import Left
from outplay.rules.table import Feature, Rules, Selection
from outplay.values import Value

_FIRST_ASPIRATION_DEPTH = 4
_NODES_BEFORE_THREADS = 2_000  # less work than this isn't worth waking a thread for


@dataclass(frozen=True)
class Settings:
    prunes: bool
    scouts: bool
    depth: int | None
    nodes: int | None
    literal: bool
    """Give exactly the textbook's value at `depth`."""
    quiescence: bool
    threads: int
    memory: int
    seed: int


@dataclass(frozen=True)
class Iteration:
    """What the search knew after one depth."""

    mover: int
    depth: int
    value: Value
    exact: bool
    pv: list[int]
    nodes: int = 0
    stats: dict[str, int] = field(default_factory=dict)


class Engine:
    """A player's threads and table, which it keeps from move to move."""

    dice = False
    """Whether it can search chance nodes. If not, meeting one raises `DiceMet`."""
    _kernel = KERNEL
    _root_entry: ClassVar[Any] = staticmethod(Search.search_root)
    _pv_entry: ClassVar[Any] = staticmethod(Search.trace_pv)

    def __init__(self, rules: Rules, settings: Settings) -> None:
        self._kernel.load()
        self.pool = ThreadPool(rules, settings.threads)
        self.latest: Iteration | None = None
        self._settings = settings
        self._table = TranspositionTable(settings.memory)
        self._root_moves, self._root_order = Ints.array(MAX_MOVES), Ints.array(MAX_MOVES)
        self._widenings = 0
        claims = new_claims()
        self._searches = [Search(line, self._table, claims) for line in self.pool.lines]
        self._runners: Sequence[Struct] = self._searches  # what the entries are called on
        tactical = Feature.TACTICAL in Feature(rules.table.features)
        for search in self._searches:
            search.prunes, search.scouts = settings.prunes, settings.scouts
            search.quiescent = settings.quiescence and tactical
            search.literal = settings.literal
            search.selection = Selection.LEGAL if settings.literal else Selection.WORTH_SEARCHING
            search.line.uses_bounds &= not settings.literal
            search.order.parallel = len(self._searches) > 1
            search.root_moves, search.root_order = self._root_moves, self._root_order

    def start(self, game: AnyGame) -> None:
        self.pool.start(game)
        self.latest = None
        self._widenings = 0
        self._table.age()
        for search in self._searches:
            search.stats = Stats()

    def tally(self, iteration: Iteration) -> Iteration:
        """The iteration with the work done so far."""
        stats = {n: sum(getattr(s.stats, n) for s in self._searches) for n in Stats.fields}
        stats["aspiration_re_searches"] = self._widenings
        return replace(iteration, nodes=self.pool.nodes, stats=stats)

    def deepen(
        self, mover: int, report: Callable[[Iteration], object] | None, only_to_choose: bool
    ) -> None:
        """Keep `latest` up to date until a limit is reached or the value is exact."""
        if mover == CHANCE:
            raise DiceMet
        moves, order = self._list_root_moves()
        alone = self.pool.lines[0].alone
        self.latest = Iteration(mover, 0, Value.guess(0, alone=alone), False, [moves[order[0]]])
        if only_to_choose and len(moves) == 1:
            return
        history: list[Value] = []
        last_depth = self._settings.depth or MAX_DEPTH
        try:
            for depth in range(1, last_depth + 1):
                self._grow_table()
                search = self._aspire(mover, depth, order, history)
                self.latest = latest = self._conclude(search, [moves[search.best]])
                may_be_last = not self._settings.literal or latest.exact or depth == last_depth
                try:
                    if report or (may_be_last and not only_to_choose):
                        self._trace_pv(search)
                finally:
                    if report:
                        report(self.tally(self.latest))
                if latest.exact:
                    return
                history.append(latest.value)
                efforts, best = search.root.efforts.read(len(moves)), search.best
                order.sort(key=lambda index: -math.inf if index == best else -efforts[index])
        except Left as left:
            if left.code == Stop.DICE:
                raise DiceMet from None
            if left.code not in (Stop.NODE_LIMIT, Stop.TOO_DEEP):
                raise

    def _grow_table(self) -> None:
        while self._table.should_grow(self.pool.nodes):
            self.pool.call(self._kernel[TranspositionTable.grow], self._table, self.pool.lines[0])

    def _list_root_moves(self) -> tuple[list[int], list[int]]:
        """The moves in their seeded shuffle, and the order in which to search them first."""
        count = self.pool.call(self._kernel[Search.list_root_moves], self._searches[0])
        listed = self._root_moves.read(count)
        shuffle = random.Random(self._settings.seed).sample(range(count), count)
        place = {index: position for position, index in enumerate(shuffle)}
        for position, index in enumerate(shuffle):
            self._root_moves[position] = listed[index]
        for search in self._searches:
            search.root_count = count
        order = [place[index] for index in self._root_order.read(count)]
        if not self.pool.lines[0].has_priorities:
            order.sort()
        return self._root_moves.read(count), order

    def _aspire(self, mover: int, depth: int, order: list[int], history: list[Value]) -> Search:
        """Search in a window round the last value, and widen the side on which it fails."""
        alone = self.pool.lines[0].alone
        lows: list[Score] = [-INFINITY]
        highs: list[Score] = [INFINITY]
        recent = history[-3:]
        if self._settings.prunes and depth >= _FIRST_ASPIRATION_DEPTH and _are_guesses(recent):
            # An estimate may have any scale, so the recent swings are the only measure.
            numbers = [value.number for value in recent]
            swing = max(numbers) - min(numbers)
            for width in (4 * swing, swing) if swing else (0,):
                lows.append(guess(numbers[-1] - width, alone) - 1)
                highs.append(guess(numbers[-1] + width, alone) + 1)
        while True:
            search = self._search_root(mover, depth, order, lows[-1], highs[-1])
            if search.score <= lows[-1]:
                lows = [low for low in lows if low < search.score]
            elif search.score >= highs[-1]:
                highs = [high for high in highs if high > search.score]
                order.insert(0, order.pop(order.index(search.best)))
            else:
                return search
            self._widenings += 1

    def _search_root(
        self, mover: int, depth: int, order: list[int], alpha: Score, beta: Score
    ) -> Search:
        for position, index in enumerate(order):
            self._root_order[position] = index
        busy = self.pool.nodes >= _NODES_BEFORE_THREADS
        searches = self._searches if busy else self._searches[:1]
        for search in searches:
            search.mover, search.depth, search.alpha, search.beta = mover, depth, alpha, beta
        self._share_nodes(len(searches))
        runners = self._runners[: len(searches)]
        return searches[self.pool.race(self._kernel[self._root_entry], runners)]

    def _share_nodes(self, threads: int) -> None:
        limit = self._settings.nodes
        self.pool.limit_nodes(None if limit is None else limit - self.pool.nodes, threads)

    def _conclude(self, search: Search, pv: list[int]) -> Iteration:
        line, score, sure = search.line, search.score, search.sure
        alone = line.alone
        decided = has_distance(score, alone) and (not alone or bool(sure & AT_LEAST))
        # No margin is larger, and a faster way to it would have been within this depth.
        unbeatable = result(line.highest_margin, search.depth, alone)
        settled = decided and (score if alone else abs(score)) >= unbeatable
        if alone and self._settings.literal and search.depth != self._settings.depth:
            settled = False  # to the textbook, a deeper guess may outrank even this
        exact = sure == EXACTLY or settled
        return Iteration(
            search.mover, search.depth, value_of(score, decided or exact, alone), exact, pv
        )

    def _trace_pv(self, answer: Search) -> None:
        search = self._searches[0]
        search.score, search.sure, search.best = answer.score, answer.sure, answer.best
        search.pv_length = 0
        self._share_nodes(1)
        try:
            self.pool.call(self._kernel[self._pv_entry], self._runners[0])
        finally:
            if self.latest and search.pv_length:
                self.latest = replace(self.latest, pv=search.pv.read(search.pv_length))


def _are_guesses(values: list[Value]) -> bool:
    return all(not value.proven and abs(value.number) < 1e300 for value in values)
