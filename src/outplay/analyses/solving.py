"""Exact solutions of one- and two-player games."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from outplay import prepare
from outplay.analyses.equilibria import Strategy, find_equilibrium
from outplay.engine import root
from outplay.engine.scores import result
from outplay.engine.solver.bracket import LEVELS, Bracket, Level, Outcome
from outplay.engine.solver.dice import DiceSolver
from outplay.engine.solver.driver import Finding, SolverResources, SolverRun
from outplay.engine.solver.puzzles import PuzzleRun
from outplay.engine.threads import Clock
from outplay.errors import OptionError, UnsuitedSearch
from outplay.game import AnyGame, player_count, team_of, teams_of, unwrapped
from outplay.kinds import takes_any_game
from outplay.rules.table import OVER, Feature, Rules
from outplay.support import options
from outplay.values import margin_of

_DEFAULT_MEGABYTES = 1024
_OPTIONS = "prove", "time", "threads", "memory", "seed", "compile", "exploitability"


@dataclass(frozen=True)
class Solution:
    """What wasn't asked for, or wasn't proven in time, is None."""

    player: int
    """Whose result this is: the mover's, or player 0's at a roll or in a finished game."""
    outcome: Outcome
    margin: float | None
    plies: int | None
    """Moves left under best play; None in a draw, or with dice."""
    best: Any
    """A move that keeps all that is reported."""
    pv: list[Any]
    nodes: int
    seconds: float
    compiled: bool
    note: str | None = None
    """How precise the margin is, or why it is unknown."""
    exploitability: float | None = None
    """Of an equilibrium: the mean of what the players could gain, each by a best response."""
    strategy: Strategy | None = field(default=None, repr=False)
    """Of an equilibrium: the odds of each move by name, under what the mover knows."""
    payoffs: list[float] | None = None
    """Of an equilibrium: each seat's expected payoff, which is that of its team."""
    line_payoff: float | None = None
    """Of a one-player game that wasn't solved: what `pv`, the best line found, pays."""
    _has_lengths: bool = field(default=False, repr=False, compare=False)

    def _is_whole(self) -> bool:
        """Whether nothing is left to prove. With dice, and in a draw, there are no plies."""
        is_timeless = self.outcome == "draw" or (self.outcome == "solved" and not self._has_lengths)
        return self.plies is not None or is_timeless


@dataclass(frozen=True)
class Progress:
    nodes: int
    seconds: float
    description: str
    """What is known so far, such as "win by 2 in 9 to 17 plies"."""


class Solver:
    """Solves one position after another, keeping its table.

    prove: "outcome", "margin" or "plies". Each includes those before it.
    time: seconds for each position, after which what has been proven is reported.
    threads: how many share the table. Rules that don't compile use one.
    memory: the most that the table may grow to, in megabytes or as in "2GB".
    seed: chooses among equal moves, where their equality is cheap to prove.
    compile: False runs the rules in CPython, as for a debugger.
    exploitability: with secrets or joint steps, stop below this. By default it is a
        ten-thousandth of the range of the payoffs.
    """

    def __init__(
        self,
        *,
        prove: Level = "plies",
        time: float | None = None,
        threads: int = 1,
        memory: float | str | None = None,
        seed: int | None = 0,
        compile: bool = True,
        exploitability: float | None = None,
        **unknown: object,
    ) -> None:
        options.refuse_unknown("the solver", unknown, _OPTIONS)
        if prove not in LEVELS:
            raise OptionError(f"prove must be one of {', '.join(LEVELS)}, not {prove!r}")
        self._levels = LEVELS.index(prove) + 1
        self._time = None if time is None else options.positive_number("time", time)
        self._threads = options.threads(threads)
        self._memory = options.memory_bytes(memory, _DEFAULT_MEGABYTES)
        self._seed = options.seed(seed) or 0
        self._compile = options.switch("compile", compile)
        self._target = (
            None
            if exploitability is None
            else options.positive_number("exploitability", exploitability)
        )
        self._resources: SolverResources | DiceSolver | None = None
        self._expects_repeats = False
        """Saves the time that it takes to find that out."""

    @takes_any_game
    def solve(
        self, game: AnyGame, progress: Callable[[Progress], object] | None = None
    ) -> Solution:
        """Solve `game`, which is left unchanged. `progress` is called five times a second."""
        clock = Clock(self._time)

        def job(rules: Rules) -> Solution:
            is_blind = rules.table.features & (Feature.SECRETS | Feature.SIMULTANEOUS)
            if (players := rules.table.players) > 2:
                scout = "scout, for the margin that a player can force against all the others, or "
                raise UnsuitedSearch(
                    f"this game has {players} players, and with more than two best play has no "
                    f"single value. Analyze it with {f'{scout}with ' * (not is_blind)}mcts"
                )
            if is_blind:
                return self._find_equilibrium(rules, game, clock, progress)
            # Taken out while in use, so that two callers at once don't share it.
            resources, self._resources = self._resources, None
            if resources is None or resources.pool.rules is not rules:
                del resources  # free the old table first
                resources = self._new_resources(rules, rules.has_chance)
            try:
                with contextlib.suppress(root.DiceMet):
                    return self._solve(resources, game, clock, progress)
                resources = self._new_resources(rules, dice=True)
                return self._solve(resources, game, clock, progress)
            finally:
                self._resources = None if resources.pool.broken else resources

        return prepare.run(game, job, compile=self._compile, lists_draws=True)

    @property
    def _is_closing_in(self) -> bool:
        """Whether more time, on this position or a later one, is likely to list them all."""
        graph = self._resources.graph if isinstance(self._resources, SolverResources) else None
        return bool(graph and graph.is_closing)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_resources": None}

    def _new_resources(self, rules: Rules, dice: bool) -> SolverResources | DiceSolver:
        if dice:
            return DiceSolver(rules, self._threads, self._memory, self._seed)
        return SolverResources(rules, self._threads, self._memory)

    def _find_equilibrium(
        self,
        rules: Rules,
        game: AnyGame,
        clock: Clock,
        progress: Callable[[Progress], object] | None,
    ) -> Solution:
        def report(nodes: int, status: str) -> None:
            if progress:
                progress(Progress(nodes, clock.elapsed(), status))

        found, nodes = find_equilibrium(game, rules, clock, self._memory, self._target, report)
        cost = nodes, clock.elapsed(), rules.compiled
        if found is None:
            note = "time ran out before the game's tree was listed"
            return Solution(0, "unknown", None, None, None, [], *cost, note)
        pv, teams = root.own_moves(game, rules, found.likeliest), teams_of(own := unwrapped(game))
        return Solution(
            *(0, "solved", margin_of(found.payoffs, 0), None, pv[0] if pv else None, pv, *cost),
            note=found.note,
            exploitability=found.exploitability,
            strategy=found.strategy,
            payoffs=[found.payoffs[team_of(teams, seat)] for seat in range(player_count(own))],
        )

    def _solve(
        self,
        resources: SolverResources | DiceSolver,
        game: AnyGame,
        clock: Clock,
        progress: Callable[[Progress], object] | None,
    ) -> Solution:
        pool, line = resources.pool, resources.pool.lines[0]
        resources.start(game)
        solver_run: SolverRun | DiceSolver
        if isinstance(resources, DiceSolver):
            solver_run = resources
        else:
            resources.expects_repeats = self._expects_repeats and not line.alone
            kind = PuzzleRun if line.alone else SolverRun
            solver_run = kind(resources, self._levels, self._seed, timed=self._time is not None)
        turn: int | None = None

        def work() -> None:
            nonlocal turn
            mover = line.root_turn()
            if mover == OVER and isinstance(solver_run, DiceSolver):
                solver_run.finding = Finding("solved", root.margin_at(line))
            elif mover == OVER:
                score = result(root.margin_at(line), 0, line.alone)
                final = Bracket(line.alone, score, score)
                solver_run.finding = Finding(final.outcome, final.margin, final.plies)
            turn = mover
            if mover != OVER:
                solver_run.run(mover)

        def tick() -> None:
            if progress:
                progress(Progress(pool.nodes, clock.elapsed(), solver_run.status))

        pool.supervise(work, clock, tick=tick, ready=lambda: turn is not None)
        finding, seconds = solver_run.finding, clock.elapsed()
        wants_margin = self._levels > 1 or finding.outcome in ("draw", "solved")
        pv = root.own_moves(game, pool.rules, finding.pv)
        return Solution(
            player=max(turn or 0, 0),
            outcome=finding.outcome,
            margin=finding.margin if wants_margin else None,
            plies=finding.plies if self._levels == len(LEVELS) else None,
            best=pv[0] if pv else None,
            pv=pv,
            nodes=pool.nodes,
            seconds=seconds,
            compiled=pool.rules.compiled,
            note=finding.note,
            line_payoff=finding.line_payoff,
            _has_lengths=isinstance(solver_run, SolverRun),
        )


def solve(
    game: AnyGame,
    *,
    prove: Level = "plies",
    time: float | None = None,
    threads: int = 1,
    memory: float | str | None = None,
    seed: int | None = 0,
    progress: Callable[[Progress], object] | None = None,
    **more: Any,
) -> Solution:
    """The result of `game` under best play; with dice, its expectation. See `Solver`."""
    solver = Solver(prove=prove, time=time, threads=threads, memory=memory, seed=seed, **more)
    return solver.solve(game, progress)
