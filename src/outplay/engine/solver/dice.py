"""The solver for games with dice: a short deepening, then a search to the end, then the graph."""

import contextlib
import itertools
import math
import random
from collections.abc import Iterator

from outplay.engine.alphabeta.deepening import Iteration, Settings
from outplay.engine.alphabeta.expectimax_deepening import ExpectimaxEngine
from outplay.engine.alphabeta.search import MAX_DEPTH, Search
from outplay.engine.line import Stop
from outplay.engine.scores import INFINITY
from outplay.engine.solver import value_iteration
from outplay.engine.solver.bracket import contradiction
from outplay.engine.solver.driver import Finding
from outplay.engine.solver.value_iteration import ValueIteration
from outplay.engine.transpositions import TranspositionTable
from outplay.game import AnyGame
from outplay.limits import MAX_PLIES
from outplay.rules.context import Fault, Left
from outplay.rules.table import Rules
from outplay.values import tidy

PRECISION = 1e-9
"""Value iteration's error at most, as a share of the game's largest margin."""

_AIM = 1e-13  # the same, where rounding allows it
_DIGITS = 12
_BOTTOMLESS = 2 * MAX_PLIES  # at any ply, more depth is left than a guess in the table had
_FIRST_BUDGET = 1 << 14
_FIRST_BRIDGED_BUDGET = 1 << 8
_SLOW = 0.9  # a sweep that leaves this share of the gap may be stuck in a loop
_PATIENCE = 1 << 26  # positions swept, in which the gap must halve
_CALL_COST = 1 << 6  # what calling a sweep costs, in positions
_LEAST_SWEEPS = 8

_REPEATS = "play can repeat or go on for ever"


class DiceSolver(ExpectimaxEngine):
    """Keeps its table from position to position. `finding` and `status` may be read at any time."""

    def __init__(self, rules: Rules, threads: int, memory: int, seed: int) -> None:
        settings = Settings(
            prunes=True,
            scouts=False,
            depth=None,
            nodes=None,
            literal=False,
            quiescence=False,
            threads=threads,
            memory=memory,
            seed=seed,
        )
        super().__init__(rules, settings, dice=True)
        for averager in self._averagers:
            averager.cuts_dice = False  # an exact value serves every transposition; a bound may not
        self.finding, self.status = Finding(), ""
        self._budget_end: int | None = None

    def start(self, game: AnyGame) -> None:
        super().start(game)
        self.finding, self.status = Finding(), "searching to the end"

    def run(self, turn: int) -> None:
        mover = max(turn, 0)
        moves, order = self._list_root_moves()
        with _until(Stop.TOO_DEEP):
            search = self._deepen_briefly(mover, order) or self._search_to_the_end(mover, order)
            self.latest = self._conclude(search, [moves[search.best]])
            if not self.latest.exact:
                raise contradiction()
            self._budget_end = None
            self._write_up(self.latest)
            self._trace_pv(search)
            self._write_up(self.latest)
        if self.finding.outcome == "unknown":
            self._iterate_values(mover)

    def _write_up(self, iteration: Iteration) -> None:
        self.finding = Finding("solved", iteration.value.number, pv=tuple(iteration.pv))

    def _share_nodes(self, threads: int) -> None:
        end = self._budget_end
        self.pool.limit_nodes(None if end is None else end - self.pool.nodes, threads)

    def _deepen_briefly(self, mover: int, order: list[int]) -> Search | None:
        """Finds a short, sure win in a game that is too big to search to the end."""
        self._budget_end = _FIRST_BUDGET if self.pool.rules.compiled else _FIRST_BRIDGED_BUDGET
        with _until(Stop.NODE_LIMIT):
            for depth in range(1, MAX_DEPTH):
                search = self._aspire(mover, depth, order, [])
                if self._conclude(search, []).exact:
                    return search
        return None

    def _search_to_the_end(self, mover: int, order: list[int]) -> Search:
        """In rounds, so that the table can grow. It carries each round's work into the next."""
        self._set_unit(watching=False)
        while True:
            self._budget_end = 2 * self.pool.nodes
            self._grow_table()
            if not self._table.should_grow(1 << 62):
                self._budget_end = None
            with _until(Stop.NODE_LIMIT):
                return self._search_root(mover, _BOTTOMLESS, order, -INFINITY, INFINITY)

    def _iterate_values(self, mover: int) -> None:
        pool, memory = self.pool, self._settings.memory
        self.status = "listing the positions"
        pool.post_and_wait(value_iteration.KERNEL.load)
        self._table = TranspositionTable(memory)  # empty, so that the graph has the room
        for search in self._searches:
            search.table = self._table
        line = pool.lines[0]
        try:
            for banks in (True, False) if line.has_banked_margin else (False,):
                graph = ValueIteration(line, self._searches[0].order, memory, banks)
                if pool.call(value_iteration.KERNEL[ValueIteration.build], graph):
                    break
            graph.rotation = random.Random(self._settings.seed).getrandbits(32)
            self._narrow(graph, mover)
            if graph.gap > PRECISION * graph.widest:
                note = f"{_REPEATS}, and value iteration settles too slowly: {self.status}"
                self.finding = Finding(note=note)
                return
            graph.tolerance = 2 * max(graph.gap, _AIM * graph.widest)
            pool.call(value_iteration.KERNEL[ValueIteration.trace_pv], graph)
        except Fault as fault:
            fault.trail = graph.full_trail(fault.trail)
            raise
        except Left as left:
            if left.code != Stop.OUT_OF_MEMORY:
                raise
            advice = "give the solver more memory, or get an estimate from scout or mcts"
            self.finding = Finding(note=f"{_REPEATS}, through too many positions; {advice}")
            return
        margin = sum(_bounds_for(graph, mover)) / 2
        if graph.widest:
            margin = round(margin, _DIGITS - math.ceil(math.log10(graph.widest)))
        note = f"by value iteration, to within {PRECISION * graph.widest:.2g}"
        self.finding = Finding("solved", tidy(margin), pv=tuple(graph.pv), note=note)

    def _narrow(self, graph: ValueIteration, mover: int) -> None:
        """Sweep until the bounds meet, or stop closing."""
        sweep_cost = value_iteration.PASSES * max(graph.count, _CALL_COST)
        patience = max(_PATIENCE // sweep_cost, _LEAST_SWEEPS)
        milestone, reached = graph.gap, 0
        for number in itertools.count():
            before = graph.gap
            self.pool.call(value_iteration.KERNEL[ValueIteration.sweep], graph)
            low, high = _bounds_for(graph, mover)
            self.status = f"the margin is between {low:.10g} and {high:.10g}"
            if graph.gap <= milestone / 2:
                milestone, reached = graph.gap, number
            rounded_off = before == graph.gap <= PRECISION * graph.widest
            if graph.gap <= _AIM * graph.widest or rounded_off or number > reached + patience:
                return
            if graph.gap > _SLOW * before and not graph.banks:
                self.pool.call(value_iteration.KERNEL[ValueIteration.deflate], graph)


def _bounds_for(graph: ValueIteration, player: int) -> tuple[float, float]:
    lower, upper = graph.root_bounds
    return (-upper, -lower) if player else (lower, upper)


@contextlib.contextmanager
def _until(reason: Stop) -> Iterator[None]:
    try:
        yield
    except Left as left:
        if left.code != reason:
            raise
