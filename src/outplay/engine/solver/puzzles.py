"""Solving a game for one player, from both sides of its value.

From above, IDA*: each test asks for the best result that hasn't been ruled out, and its failure
gives the next to ask for. From below, each line that is found is kept, in case time runs out.
"""

import math
from dataclasses import replace

from outplay.engine.scores import INFINITY, Score, margin_in, result
from outplay.engine.solver.driver import Finding, SolverResources, SolverRun
from outplay.engine.solver.search import KERNEL, Prover
from outplay.engine.transpositions import NO_MOVE
from outplay.limits import MAX_PLIES
from outplay.values import tidy

_SHARE_BESIDE_BOUNDS = 8


class PuzzleRun(SolverRun):
    def __init__(self, resources: SolverResources, levels: int, seed: int, timed: bool) -> None:
        super().__init__(resources, levels, seed, timed)
        self._line = self._pool.lines[0]
        self._best: Score = -INFINITY
        """The result of the line in `finding`."""

    def _is_guided(self) -> bool:
        return self._line.uses_bounds and math.isfinite(margin_in(self.bracket.upper))

    def _seeks_short_wins(self) -> bool:
        if self._horizon >= MAX_PLIES or self._levels_found >= self._levels:
            return False
        if self._is_guided():
            return True
        is_capped = math.isfinite(self._line.highest_margin)
        return is_capped and (self._repeats or self.bracket.outcome == "unknown")

    def _shares(self, budget: int) -> tuple[int, int]:
        if self._is_guided() and self._seeks_short_wins():
            return budget // _SHARE_BESIDE_BOUNDS if self._repeats else budget, budget
        return super()._shares(budget)

    def _seek(self) -> None:
        bracket = self.bracket
        while self._horizon < MAX_PLIES and bracket.levels_proven < self._levels:
            # Without bounds, a ply more may add few nodes, so the steps grow.
            capped = result(self._line.highest_margin, self._horizon, True)
            beta = bracket.upper if self._is_guided() else max(capped, bracket.lower + 1)
            if beta <= bracket.upper:
                self._record(beta, self._test(beta))
            if bracket.lower >= beta:
                break
            self._horizon += 0 if self._is_guided() else 1 + self._horizon // 8
        if bracket.levels_proven:
            self._repeats = False  # only shorter lines are left to try, and such tests end
            self._narrow()

    def _record(self, beta: Score, score: Score) -> None:
        super()._record(beta, score)
        if self._timed and score >= beta and self.bracket.levels_proven < self._levels:
            self._trace_line()

    def _trace_line(self) -> None:
        prover = self._resources.provers[0]
        prover.lower, prover.root_index = self.bracket.lower, NO_MOVE
        self._pool.limit_nodes(None, 1)
        if self._pool.call(KERNEL[Prover.trace_pv], prover):
            self._keep(prover.score, prover.pv.read(prover.pv_length))

    def _work_backwards(self) -> None:
        try:
            super()._work_backwards()
        finally:
            graph = self._graph
            if graph and self._levels_found < self._levels and graph.best_ending > self._best:
                self._keep(graph.best_ending, graph.line_to_best_ending())
                if self.bracket.levels_proven >= self._levels:
                    self._levels_found = self._levels

    def _keep(self, score: Score, line: list[int]) -> None:
        if score > self._best:
            self.bracket.record(score, score)
            self._best = score
            bracket, payoff = self.bracket, tidy(margin_in(score))
            self.finding = Finding(bracket.outcome, bracket.margin, bracket.plies, tuple(line))
            if bracket.outcome == "unknown":
                note = f"the best line found pays {payoff}"
                self.finding = replace(self.finding, note=note, line_payoff=payoff)

    def _write_up(self, lower: Score, upper: Score, *, outcomes_only: bool = False) -> None:
        """A line from the graph may be out of the depth-first search's reach."""
        bracket = self.bracket
        if self._best < lower:
            super()._write_up(lower, upper)
            self._best = lower
        else:
            self.finding = Finding(bracket.outcome, bracket.margin, bracket.plies, self.finding.pv)
            self._levels_found = bracket.levels_proven
