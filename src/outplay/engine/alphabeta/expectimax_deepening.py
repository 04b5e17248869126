"""Iterative deepening for dice and for three or more players."""

import math
from collections.abc import Callable

from outplay.engine.alphabeta.deepening import Engine, Iteration, Settings
from outplay.engine.alphabeta.expectimax import KERNEL, Expectimax
from outplay.engine.alphabeta.search import AT_LEAST, AT_MOST, EXACTLY, Search
from outplay.engine.line import Stop
from outplay.engine.scores import FAR, INFINITY, Score, distance_in, margin_in, result
from outplay.game import CHANCE, AnyGame
from outplay.rules.context import Left
from outplay.rules.table import Rules, Selection
from outplay.values import LARGEST_GUESS, LEAST_GUESS, Value, tidy


def engine_for(rules: Rules, settings: Settings, *, dice: bool) -> Engine:
    if dice or rules.table.players > 2:
        return ExpectimaxEngine(rules, settings, dice)
    return Engine(rules, settings)


class ExpectimaxEngine(Engine):
    _kernel = KERNEL
    _root_entry = staticmethod(Expectimax.search_root)
    _pv_entry = staticmethod(Expectimax.trace_pv)

    def __init__(self, rules: Rules, settings: Settings, dice: bool) -> None:
        super().__init__(rules, settings)
        self.dice = dice
        table, line = rules.table, self.pool.lines[0]
        lowest, highest = line.lowest_margin, line.highest_margin
        if line.alone:
            lowest, highest = -LARGEST_GUESS, LARGEST_GUESS
            if not settings.literal:  # the textbook knows no range
                lowest = max(lowest, table.lowest_payoff)
                highest = min(highest, table.highest_payoff)
        cuts = settings.prunes and not (line.alone and LARGEST_GUESS in (-lowest, highest))
        self._runners = self._averagers = [
            Expectimax(search=search, dice=dice, cuts_dice=cuts, lowest=lowest, highest=highest)
            for search in self._searches
        ]
        if table.players > 2:  # these hooks speak of best play, which paranoid play is not
            for search in self._searches:
                search.selection, search.line.uses_bounds = Selection.LEGAL, False
        self._narrowest = math.inf

    def start(self, game: AnyGame) -> None:
        super().start(game)
        if self._settings.literal:
            self._narrowest = math.inf

    def deepen(
        self, mover: int, report: Callable[[Iteration], object] | None, only_to_choose: bool
    ) -> None:
        if mover == CHANCE and self.dice:
            mover = 0
        super().deepen(mover, report, only_to_choose)

    def _list_root_moves(self) -> tuple[list[int], list[int]]:
        rolls_first = self.pool.lines[0].root_turn() == CHANCE
        for averager in self._averagers:
            averager.rolls_first = rolls_first
        if not rolls_first:
            return super()._list_root_moves()
        return [self.pool.call(KERNEL[Expectimax.likeliest_roll], self._averagers[0])], [0]

    def _aspire(self, mover: int, depth: int, order: list[int], history: list[Value]) -> Search:
        """With dice, search again whenever a narrower win changes the unit."""
        if not self.dice:
            return super()._aspire(mover, depth, order, history)
        while True:
            self._set_unit(watching=not self.pool.lines[0].alone)
            try:
                search = self._search_root(mover, depth, order, -INFINITY, INFINITY)
            except Left as left:
                if left.code != Stop.NARROWER_WIN:
                    raise
            narrowest = min(averager.narrowest for averager in self._averagers)
            if narrowest in (0, self._narrowest):
                self._set_unit(watching=False)
                return search
            self._narrowest = narrowest

    def _set_unit(self, *, watching: bool) -> None:
        line = self.pool.lines[0]
        until_one_is_met = 1.0 if line.alone else min(1.0, line.highest_margin)
        for averager in self._averagers:
            averager.unit = self._narrowest if self._narrowest < math.inf else until_one_is_met
            averager.narrowest = self._narrowest if watching else 0.0

    def _conclude(self, search: Search, pv: list[int]) -> Iteration:
        if not self.dice:
            return super()._conclude(search, pv)
        line, score, sure = search.line, search.score, search.sure
        margin, alone = margin_in(score), line.alone
        if alone:
            decided = bool(sure & AT_LEAST) and distance_in(score) < FAR
        else:
            wide = abs(margin) >= self._averagers[0].unit
            decided = wide and bool(sure & (AT_LEAST if margin > 0 else AT_MOST))
        unbeatable: Score = result(line.highest_margin, search.depth, alone)
        settled = decided and (score if alone else abs(score)) >= unbeatable
        exact = sure == EXACTLY or (settled and not (alone and self._settings.literal))
        if decided or exact:
            value = Value.result(tidy(margin), None, alone=alone)
        else:
            value = Value.guess(0 if abs(margin) <= LEAST_GUESS else tidy(margin), alone=alone)
        return Iteration(search.mover, search.depth, value, exact, pv)
