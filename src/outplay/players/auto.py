"""The default player, which picks its search from what it can see of the game."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from outplay import prepare
from outplay.analyses.solving import Solution, Solver
from outplay.engine.mcts.traits import Observer, Traits
from outplay.engine.threads import Clock, limited_by, stopped_by
from outplay.errors import OptionError, UnsuitedSearch
from outplay.game import AnyGame
from outplay.kinds import adapted_estimate, takes_any_game
from outplay.native.workers import Task
from outplay.players import estimates
from outplay.players.analysis import DEFAULT_SECONDS, Analysis, Progress, Searcher
from outplay.players.candidates import Candidates, Wishes, candidates_for
from outplay.players.depth_first import Scout
from outplay.players.estimates import EstimateOption
from outplay.players.levels import TOP_LEVEL, Level
from outplay.players.mcts import MCTS
from outplay.players.trial_match import TrialMatch
from outplay.position.views import as_known_to_mover
from outplay.rules.table import Feature, Rules, WrappedRules
from outplay.support import options

_DEFAULT_MEGABYTES = 1024
_MEGABYTE = 1 << 20

# A solver visits about the square root of the positions that random play suggests, and far fewer
# where lines transpose or end early. These say how far past that it is still worth trying.
_LIKELY_DOUBLINGS, _POSSIBLE_DOUBLINGS = 6, 14
_LIKELY_SHARE, _POSSIBLE_SHARE, _TOKEN_SHARE = 0.7, 0.25, 0.03
_NODES_A_SECOND, _BRIDGED_NODES_A_SECOND = 4e6, 3e4
_CIRCLING = 0.005
_OBSERVING_SHARE = 0.1
# With less time than this, merely starting a solver that is out of reach costs too much of it.
_HURRIED_SECONDS = 0.08
_MOST_MOVES_UNOBSERVED = 8

_TRIAL_SHARE, _TRIAL_MEGABYTES = 0.25, 4
_QUICKER, _SHORTEST_MOVE, _LONGEST_MOVE = 100, 0.001, 0.005  # its moves, against a real one


@dataclass
class _Team:
    """The searches for one game, which keep their tables from move to move."""

    rules: Rules
    observer: Observer
    first_traits: Traits
    traits: Traits
    threads: int
    solver: Solver | None
    candidates: Candidates
    playing: tuple[str, Searcher] | None = None
    greatest_share: float = _LIKELY_SHARE
    """Of the time, for the solver."""
    moves_unobserved: int = 0
    """How many more may pass before the solver could be of use."""


class Auto(Searcher):
    """Plays perfectly where it can solve the position, and otherwise uses the search that suits.

    time: seconds a move; 1 if no limit is given. Without it, the solver isn't tried.
    level: from 1, a beginner, to 10, full strength. Below 10 it plays the same on every machine,
        unless `time` cuts it short, and has no use for `threads`, `memory` or `estimate`.
    nodes: positions visited.
    depth: plies. It calls for Scout.
    playouts, policy: as for `MCTS`, which they call for.
    threads: by default every core with `time`. With several, the solver may get its own.
    memory: in megabytes or as in "2GB".
    seed: for every random choice. With `time`, the clock still varies the result.
    estimate: `f(game, player)`, or a learnt estimate or its file, in place of the game's own; or
        False to use none.
    compile: False runs the rules in CPython, as for a debugger.
    """

    def __init__(
        self,
        *,
        time: float | None = None,
        level: int = TOP_LEVEL,
        depth: int | None = None,
        nodes: int | None = None,
        playouts: int | None = None,
        policy: str | None = None,
        threads: int | None = None,
        memory: float | str | None = None,
        seed: int | None = 0,
        estimate: EstimateOption = None,
        compile: bool = True,
        **unknown: object,
    ) -> None:
        options.refuse_unknown("Auto", unknown, Auto._option_names())
        for_scout, for_mcts = _given(depth=depth), _given(playouts=playouts, policy=policy)
        self._level = None
        if (level := options.whole_number("level", level, 1, TOP_LEVEL)) < TOP_LEVEL:
            if others := for_scout | for_mcts | _given(nodes=nodes):
                raise OptionError(f"a level sets its own search, so leave out {min(others)}")
            self._level = Level(level=level, time=time, seed=seed, compile=compile)
        elif time is None and depth is None and nodes is None and playouts is None:
            time = DEFAULT_SECONDS
        if for_scout and for_mcts:
            raise OptionError("depth is for scout, and playouts and policy for mcts; give one kind")
        estimate = self._read_estimate(estimate)
        # These check their own options.
        Scout(time=time, nodes=nodes, estimate=estimate if for_scout else None, **for_scout)
        MCTS(**for_mcts)
        self._wishes = Wishes(for_scout, for_mcts, estimates.stand_in(estimate), estimate is False)
        self._time, self._nodes = time, nodes
        self._threads = None if threads is None and time else options.threads(threads)
        self._megabytes = options.memory_bytes(memory, _DEFAULT_MEGABYTES) / _MEGABYTE
        self._seed = options.seed(seed)
        self._compile = options.switch("compile", compile)
        self._team: _Team | None = None

    @takes_any_game
    def _run(self, game: AnyGame, progress: Progress | None, only_to_choose: bool) -> Analysis:
        if self._level:
            return self._level._run(game, progress, only_to_choose)
        clock, game = Clock(self._time), as_known_to_mover(game)
        team = prepare.run(
            game,
            lambda rules: self._team_for(rules, game),
            estimate=adapted_estimate(game, self._wishes.estimate),
            compile=self._compile,
        )

        def search() -> Analysis:
            with limited_by(clock.remaining):
                return self._searcher(team)._run(game, progress, only_to_choose)

        solution = analysis = None
        at_once = False
        if team.solver and self._time and not team.moves_unobserved:
            share = _solvers_share(team, self._time)
            team.solver._expects_repeats = _circles(team)
            at_once = team.threads > 1 and share > _TOKEN_SHARE
            with limited_by(Clock(self._time * (_TOKEN_SHARE if at_once else share)).remaining):
                solution = _solved(team, game)
            if share == _LIKELY_SHARE and not _is_whole(solution):
                team.greatest_share = _POSSIBLE_SHARE  # the game is harder than it looks
        if not _is_whole(solution):
            self._hold_trial(team, game, clock)
            if team.solver and at_once:
                solution, analysis = _side_by_side(team, game, clock, search)
        if solution and _is_whole(solution):
            analysis = _as_analysis(solution)
        else:
            analysis = _combined(solution, analysis or search())
        return replace(analysis, seconds=clock.elapsed())

    def _team_for(self, rules: Rules, game: AnyGame) -> _Team:
        team, plain = self._team, rules.inner if isinstance(rules, WrappedRules) else rules
        if team and (team.rules is not rules or team.observer.pool.broken):
            team = None
        if team and team.moves_unobserved > 1:
            team.moves_unobserved -= 1
            return team
        observer = team.observer if team else Observer(plain)
        traits = observer.observe(game, Clock(self._time and self._time * _OBSERVING_SHARE))
        if team is None or _outdates(traits, team.first_traits):
            threads = (self._threads or options.all_threads()) if rules.compiled else 1
            solver = Solver(**self._common_options()) if _is_solvable(rules, traits) else None
            candidates = candidates_for(plain.table, traits, self._wishes)
            team = self._team = _Team(rules, observer, traits, traits, threads, solver, candidates)
        team.traits, team.moves_unobserved = traits, 0
        if self._time and self._time < _HURRIED_SECONDS:
            team.moves_unobserved = _moves_until_solvable(team, self._time)
        return team

    def _common_options(self) -> dict[str, Any]:
        memory = self._megabytes / 2
        return {"time": self._time, "memory": memory, "seed": self._seed, "compile": self._compile}

    def _hold_trial(self, team: _Team, game: AnyGame, clock: Clock) -> None:
        if len(team.candidates) == 1 or not self._time:
            return
        seconds = min(max(self._time / _QUICKER, _SHORTEST_MOVE), _LONGEST_MOVE)
        share = min(self._time * _TRIAL_SHARE, clock.remaining() / 2)

        def make(name: str, seed: int) -> Searcher:
            quick = {"time": seconds, "threads": 1, "memory": _TRIAL_MEGABYTES}
            return team.candidates[name](seed=seed, compile=self._compile, **quick)

        if share >= 2 * seconds:
            TrialMatch.of(team.rules).go_on(game, list(team.candidates), make, Clock(share))

    def _searcher(self, team: _Team) -> Searcher:
        name = next(iter(team.candidates))
        if self._time:
            name = TrialMatch.of(team.rules).leader(list(team.candidates))
        if team.playing is None or team.playing[0] != name:
            make, common = team.candidates[name], self._common_options()
            team.playing = name, make(threads=team.threads, nodes=self._nodes, **common)
        return team.playing[1]


def best_move(game: AnyGame, time: float | None = None, **options: Any) -> Any:
    """The best move found in `time` seconds, by default 1. The options are those of `Auto`."""
    return Auto(time=time, **options).choose(game)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _outdates(traits: Traits, first: Traits) -> bool:
    """An ending says little about the opening of the next game, and so does a part of a game."""
    return traits.bits > 2 * first.bits or (traits.is_whole and not first.is_whole)


def _is_solvable(rules: Rules, traits: Traits) -> bool:
    players, features = rules.table.players, Feature(rules.table.features)
    # The solver plays for the margin, which may cost a player points that it wants.
    is_duel = players == 2 and (Feature.POINTS not in features or traits.constant_sum)
    return (players == 1 or is_duel) and not features & (Feature.SIMULTANEOUS | Feature.SECRETS)


def _solved(team: _Team, game: AnyGame) -> Solution | None:
    try:
        return team.solver.solve(game) if team.solver else None
    except UnsuitedSearch:  # its draws can't be listed
        team.solver = None
        return None


def _doublings_short(team: _Team, seconds: float) -> float:
    nodes = seconds * (_NODES_A_SECOND if team.rules.compiled else _BRIDGED_NODES_A_SECOND)
    doublings = team.traits.bits / 2 - math.log2(nodes)
    # Where play goes round in circles, there are far fewer positions than lines.
    return min(doublings, _POSSIBLE_DOUBLINGS) if _circles(team) else doublings


def _circles(team: _Team) -> bool:
    return team.traits.circling > _CIRCLING and not team.rules.has_chance


def _solvers_share(team: _Team, seconds: float) -> float:
    if team.solver and team.solver._is_closing_in:
        return _LIKELY_SHARE
    if not team.traits.is_whole:
        return _TOKEN_SHARE
    if (doublings := _doublings_short(team, seconds)) <= _LIKELY_DOUBLINGS:
        return team.greatest_share
    return _POSSIBLE_SHARE if doublings <= _POSSIBLE_DOUBLINGS else _TOKEN_SHARE


def _moves_until_solvable(team: _Team, seconds: float) -> int:
    """A move and its reply divide the solver's work by about the branching factor."""
    if not team.solver:
        return _MOST_MOVES_UNOBSERVED
    if team.solver._is_closing_in:
        return 0
    if not team.traits.is_whole:
        return 1
    excess = _doublings_short(team, seconds) - _POSSIBLE_DOUBLINGS
    moves = math.ceil(excess / math.log2(max(team.traits.branching, 2)))
    return min(max(moves, 0), _MOST_MOVES_UNOBSERVED)


def _side_by_side(
    team: _Team, game: AnyGame, clock: Clock, search: Callable[[], Analysis]
) -> tuple[Solution | None, Analysis]:
    """Solve on another thread while this one searches. Either may make the other needless."""
    done, solutions = threading.Event(), []

    def solve() -> None:
        with limited_by(clock.remaining), stopped_by(done):
            solutions.append(_solved(team, game))
        if _is_whole(solutions[0]):
            done.set()

    task = Task(solve)
    try:
        with stopped_by(done):
            analysis = search()
        if not analysis.exact and analysis.playouts + analysis.nodes:  # 0 after a forced move
            task.wait()
    finally:
        done.set()
        task.wait()
    if task.error:
        raise task.error
    return solutions[0], analysis


def _is_whole(solution: Solution | None) -> bool:
    return solution is not None and solution._is_whole()


def _as_analysis(solution: Solution) -> Analysis:
    return Analysis(
        player=solution.player,
        best=solution.best,
        value=solution.margin or 0,
        value_kind="margin",
        plies=solution.plies,
        exact=True,
        pv=solution.pv,
        depth=len(solution.pv),
        nodes=solution.nodes,
        playouts=0,
        seconds=solution.seconds,
        compiled=solution.compiled,
        stats={},
    )


def _combined(solution: Solution | None, analysis: Analysis) -> Analysis:
    """A move that is proven to win goes before one that only looks better."""
    if solution is None:
        return analysis
    nodes = solution.nodes + analysis.nodes
    also_won = analysis.value_kind == "margin" and analysis.value >= (solution.margin or 0)
    if solution.outcome != "win" or not solution.pv or (also_won and analysis.value > 0):
        return replace(analysis, nodes=nodes)
    if solution.margin is not None:
        return replace(_as_analysis(solution), exact=False, nodes=nodes)
    return replace(analysis, best=solution.best, pv=solution.pv, nodes=nodes)
