"""The loop around the solver's tests.

Work goes in rounds, each with twice the nodes of the last; the table carries what a round proved
into the next. A round narrows the root's bracket, and then looks briefly for a short win, which
depth-first search could miss for ages in a huge game. If a line repeats, the graph takes over.
`puzzles.py` adapts this to one player.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from outplay.engine.line import NO_LIMIT, Stop
from outplay.engine.ordering import new_claims
from outplay.engine.root import DiceMet
from outplay.engine.scores import INFINITY, Score, distance_in, result
from outplay.engine.solver import retrograde
from outplay.engine.solver.bracket import ANY_WIN, Bracket, Outcome, contradiction
from outplay.engine.solver.search import KERNEL, Prover
from outplay.engine.threads import ThreadPool
from outplay.engine.transpositions import NO_MOVE, TranspositionTable
from outplay.game import CHANCE, AnyGame
from outplay.limits import MAX_PLIES
from outplay.rules.context import Fault, Left
from outplay.rules.table import Rules

_FIRST_BUDGET = 1 << 14
_FIRST_BRIDGED_BUDGET = 1 << 8
_SHORT_WIN_SHARE = 32
_SHORT_LINE = 64
_BUDGET_FOR_SHORT_LINES = 1 << 24
_SHORTENINGS = 8
_TIE_SHARE = 64
_LEAST_TIE_BUDGET = 256
_TABLE_SHARE_BESIDE_GRAPH = 8
_POSITIONS_TO_CLOSE = 8  # a graph that shows no sign of it by then is started afresh
_NODES_PER_ENTRY = 4  # a larger table saves fewer nodes than its cache misses cost


@dataclass(frozen=True)
class Finding:
    """What has been proven, and a line of play that bears it out."""

    outcome: Outcome = "unknown"
    margin: float | None = None
    plies: int | None = None
    pv: tuple[int, ...] = ()
    note: str | None = None
    line_payoff: float | None = None


class SolverResources:
    """A solver's threads and table, which it keeps from position to position."""

    def __init__(self, rules: Rules, threads: int, memory: int) -> None:
        KERNEL.load()
        self.pool = ThreadPool(rules, threads)
        self.memory = memory
        self.table = TranspositionTable(memory)
        claims = new_claims()
        self.provers = [Prover(line, self.table, claims) for line in self.pool.lines]
        for prover in self.provers:
            prover.order.parallel = len(self.provers) > 1
        self.graph: retrograde.Graph | None = None
        """From an earlier position. It holds the result of every position in it."""
        self._graph_age = 0
        self.expects_repeats = False

    def start(self, game: AnyGame) -> None:
        self.pool.start(game)
        if self.graph is None:
            self.drop_graph()
        self.table.age()

    def inherit_graph(self, timed: bool) -> retrograde.Graph | None:
        """If it has this position. With a clock, the work of several moves can then add up."""
        if graph := self.graph:
            self._graph_age += 1
            is_promising = graph.is_closing or self._graph_age <= _POSITIONS_TO_CLOSE
            is_wanted = graph.is_listed or (timed and is_promising)
            if not (
                is_wanted and self.pool.call(retrograde.KERNEL[retrograde.Graph.move_root], graph)
            ):
                self.drop_graph()
        return self.graph

    def drop_graph(self) -> None:
        self.graph, self._graph_age = None, 0
        if self.table.size != self.memory:
            self.resize_table(self.memory)

    def grow_table(self) -> None:
        while self.table.should_grow(self.pool.nodes // _NODES_PER_ENTRY):
            self.pool.call(KERNEL[TranspositionTable.grow], self.table, self.pool.lines[0])

    def resize_table(self, size: int) -> None:
        self.table = TranspositionTable(size)
        for prover in self.provers:
            prover.table = self.table


class SolverRun:
    """The solving of one position. `finding` may be read at any time."""

    def __init__(self, resources: SolverResources, levels: int, seed: int, timed: bool) -> None:
        self._resources, self._pool = resources, resources.pool
        self._levels, self._seed, self._timed = levels, seed, timed
        self._alone = self._pool.lines[0].alone
        # A proof's own length is mostly near the truth. But bounds make short tests far cheaper.
        shortenings = 0 if self._pool.lines[0].uses_bounds else _SHORTENINGS
        self.bracket = Bracket(self._alone, shortenings=shortenings)
        self.finding = Finding()
        self._levels_found = 0
        self._horizon = 1  # no result in fewer plies has been found
        self._repeats = False
        self._rambles = False  # the main search last stopped at a long line
        self._graph: retrograde.Graph | None = None
        self._graph_failed = self._graph_is_inherited = False
        self._budget_end = 0
        self._threads = 1

    @property
    def status(self) -> str:
        return self.bracket.describe()

    def run(self, mover: int) -> None:
        if mover == CHANCE:
            raise DiceMet
        try:
            self._run(mover)
        except Left as left:
            if left.code == Stop.DICE:
                raise DiceMet from None
            raise

    def _run(self, mover: int) -> None:
        for prover in self._resources.provers:
            prover.mover = mover
        self._graph = self._resources.inherit_graph(self._timed)
        self._graph_is_inherited = self._graph is not None
        self._repeats = self._graph_is_inherited or self._resources.expects_repeats
        self.bracket.record(-INFINITY, self._test(-INFINITY, limited=False))
        self.bracket.record(INFINITY, self._test(INFINITY, limited=False))
        budget = _FIRST_BUDGET if self._pool.rules.compiled else _FIRST_BRIDGED_BUDGET
        while self._levels_found < self._levels:
            if not self._repeats:
                self._spend(self._shares(budget)[0], self._narrow)
            elif not self._graph_failed:
                self._spend(self._shares(budget)[0], self._work_backwards)
            if self._seeks_short_wins():
                self._spend(self._shares(budget)[1], self._seek)
            elif self._repeats and self._graph_failed:
                self._spend(budget, self._settle_for_less)
                return
            budget *= 2
            self._threads = len(self._resources.provers)

    def _shares(self, budget: int) -> tuple[int, int]:
        """The nodes for the main search, and for the search for short wins."""
        return budget, budget if self._repeats or self._rambles else budget // _SHORT_WIN_SHARE

    def _longest_line(self, budget: int) -> int:
        """Where states grow, as with a count of repetitions, a long line makes every node dear."""
        is_early = budget <= _BUDGET_FOR_SHORT_LINES and self._seeks_short_wins()
        return _SHORT_LINE if self._pool.rules.has_growing_state and is_early else NO_LIMIT

    def _spend(self, nodes: int, step: Callable[[], None]) -> None:
        self._resources.grow_table()
        self._budget_end = self._pool.nodes + nodes
        for prover in self._resources.provers:
            prover.longest_line = self._longest_line(nodes)
        self._rambles &= step != self._narrow
        try:
            step()
        except Left as left:
            if left.code == Stop.LONG_LINE:
                self._rambles = True
            elif left.code == Stop.TOO_DEEP:
                self._repeats = True
                if step == self._seek:
                    self._horizon = MAX_PLIES
                self._graph_failed |= step == self._work_backwards
            elif left.code == Stop.OUT_OF_MEMORY:
                self._graph_failed = not self._graph_is_inherited  # a new one may be smaller
                self._drop_graph()
            elif left.code != Stop.NODE_LIMIT:
                raise

    def _drop_graph(self) -> None:
        self._graph, self._graph_is_inherited = None, False
        self._resources.drop_graph()

    def _test(self, beta: Score, *, outcomes_only: bool = False, limited: bool = True) -> Score:
        provers = self._resources.provers[: self._threads]
        for prover in provers:
            prover.beta, prover.line.outcomes_only = beta, outcomes_only
        nodes = self._budget_end - self._pool.nodes if limited else None
        self._pool.limit_nodes(nodes, len(provers))
        return provers[self._pool.race(KERNEL[Prover.test_root], provers)].score

    def _narrow(self) -> None:
        bracket = self.bracket
        while True:
            proven = bracket.levels_proven
            # With a clock running, each level is written up at once, in case it is the last.
            if proven > self._levels_found and (proven >= self._levels or self._timed):
                self._write_up(bracket.lower, bracket.upper)
            if proven >= self._levels:
                return
            beta = bracket.next_test()
            self._record(beta, self._test(beta))

    def _record(self, beta: Score, score: Score) -> None:
        self.bracket.record(beta, score)

    def _settle_for_less(self) -> None:
        if self.bracket.levels_proven > self._levels_found:
            self._write_up(self.bracket.lower, self.bracket.upper)

    def _seeks_short_wins(self) -> bool:
        wanted = self._levels_found == 0 and (self._repeats or self.bracket.outcome == "unknown")
        return wanted and self._horizon < MAX_PLIES

    def _seek(self) -> None:
        """Deepen in search of a win for either side. Such tests end even if the game doesn't."""
        while self._horizon < MAX_PLIES:
            if self._finds_win():
                self._repeats = False  # a short result may be provable after all
                return
            self._horizon += 1 + self._horizon // 8

    def _finds_win(self) -> bool:
        bracket, win = self.bracket, result(1.0, self._horizon, False)
        if bracket.upper > 0 and (score := self._test_outcome(win)) >= win:
            bracket.record(ANY_WIN, ANY_WIN)
            bounds = score, INFINITY
        elif bracket.lower < 0 and (score := self._test_outcome(1 - win)) <= -win:
            bracket.record(1 - ANY_WIN, -ANY_WIN)
            bounds = -INFINITY, score
        else:
            return False
        bracket.hint = distance_in(score)
        self._write_up(*bounds, outcomes_only=True)
        return True

    def _test_outcome(self, beta: Score) -> Score:
        """If no win is that quick, nor is the largest, which the bracket needn't prove again."""
        score = self._test(beta, outcomes_only=True)
        if (score >= beta) == (beta < 0):
            sign = 1 if beta > 0 else -1
            widest = self._pool.lines[0].highest_margin
            limit = result(widest, distance_in(score), False) if sign * score > 0 else 0
            self.bracket.record(sign * INFINITY, sign * limit)
        return score

    def _work_backwards(self) -> None:
        resources, pool = self._resources, self._pool
        prover = resources.provers[0]
        if self._graph is None:
            pool.post_and_wait(retrograde.KERNEL.load)
            resources.resize_table(resources.memory // _TABLE_SHARE_BESIDE_GRAPH)
            memory = resources.memory - resources.table.size
            self._graph = retrograde.Graph(prover.line, prover.order, memory, prover.mover)
            self._graph.rotation = random.Random(self._seed).getrandbits(32)
            if pool.rules.compiled and not self._alone:
                resources.graph = self._graph
        prover.line.outcomes_only = False
        pool.limit_nodes(self._budget_end - pool.nodes, 1)
        try:
            pool.call(retrograde.KERNEL[retrograde.Graph.solve], self._graph)
        except Fault as fault:
            resources.graph = None
            if self._graph_is_inherited:  # this position may not lead there
                self._drop_graph()
                return
            fault.trail = self._graph.full_trail(fault.trail)
            raise
        score, pv = self._graph.root_score, tuple(self._graph.pv)
        if score == retrograde.NO_ENDING:
            self.finding = Finding("draw", pv=pv)
        else:
            self.bracket = Bracket(self._alone, score, score)
            plies = distance_in(score) if self._alone or score else None
            self.finding = Finding(self.bracket.outcome, self.bracket.margin, plies, pv)
        self._levels_found = self._levels

    def _write_up(self, lower: Score, upper: Score, *, outcomes_only: bool = False) -> None:
        """Find a line that keeps within these bounds, and make it the finding."""
        prover, bracket = self._resources.provers[0], self.bracket
        prover.lower, prover.upper, prover.line.outcomes_only = lower, upper, outcomes_only
        prover.pv_length = 0
        finding = Finding(bracket.outcome, bracket.margin, bracket.plies)
        if outcomes_only:
            finding = Finding(bracket.outcome)
        try:
            prover.root_index = self._seeded_root_move()
            self._pool.limit_nodes(None, 1)
            if not self._pool.call(KERNEL[Prover.trace_pv], prover):
                raise contradiction()
            self._levels_found = 1 if outcomes_only else bracket.levels_proven
        finally:
            if prover.pv_length:
                self.finding = replace(finding, pv=tuple(prover.pv.read(prover.pv_length)))

    def _seeded_root_move(self) -> int:
        """The first good move in a seeded shuffle, unless proving that would take real time."""
        pool, prover = self._pool, self._resources.provers[0]
        count = pool.call(KERNEL[Prover.count_root_moves], prover)
        pool.limit_nodes(_LEAST_TIE_BUDGET + pool.nodes // _TIE_SHARE, 1)
        try:
            for index in random.Random(self._seed).sample(range(count), count):
                prover.root_index = index
                if pool.call(KERNEL[Prover.root_move_keeps_value], prover):
                    return index
        except Left as left:
            if left.code not in (Stop.NODE_LIMIT, Stop.TOO_DEEP):
                raise
        return NO_MOVE
