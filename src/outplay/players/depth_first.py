"""The depth-limited players: minimax, alpha-beta and Scout."""

import contextlib
from typing import ClassVar

from outplay import prepare
from outplay.engine import root
from outplay.engine.alphabeta.deepening import Engine, Iteration, Settings
from outplay.engine.alphabeta.expectimax_deepening import engine_for
from outplay.engine.alphabeta.search import MAX_DEPTH
from outplay.engine.threads import Clock
from outplay.errors import OptionError, OutplayError
from outplay.game import AnyGame
from outplay.kinds import adapted_estimate, takes_any_game
from outplay.players import estimates
from outplay.players.analysis import DEFAULT_SECONDS, Analysis, Progress, Searcher
from outplay.players.estimates import EstimateOption
from outplay.rules.table import OVER, Rules, require_open_turns
from outplay.support import options
from outplay.values import Value

_DEFAULT_MEGABYTES = 256


class _DepthFirst(Searcher):
    """Deepens until a limit is reached or the value is exact. Keeps its table between moves.

    time: seconds a move; 1 if no limit is given.
    depth: plies. As the only limit, it gives exactly textbook minimax's value at that depth.
    nodes: positions visited.
    threads: how many share the table. Rules that don't compile use one.
    memory: the most that the table may grow to, in megabytes or as in "2GB".
    seed: chooses among moves of equal value.
    estimate: `f(game, player)`, or a learnt estimate or its file, in place of the game's own.
    quiescence: whether to follow the game's `tactical_moves` past the depth limit.
    compile: False runs the rules in CPython, as for a debugger.
    """

    _prunes: ClassVar[bool]
    _scouts: ClassVar[bool]

    def __init__(
        self,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        threads: int = 1,
        memory: float | str | None = None,
        seed: int | None = 0,
        estimate: EstimateOption = None,
        quiescence: bool = True,
        compile: bool = True,
        **unknown: object,
    ) -> None:
        options.refuse_unknown(type(self).__name__, unknown, _DepthFirst._option_names())
        if time is None and depth is None and nodes is None:
            time = DEFAULT_SECONDS
        self._time = None if time is None else options.positive_number("time", time)
        if estimate is False:
            raise OptionError("a depth-limited search always uses the estimate, if there is one")
        self._estimate = estimates.stand_in(self._read_estimate(estimate))
        self._compile = options.switch("compile", compile)
        self._settings = Settings(
            prunes=self._prunes,
            scouts=self._scouts,
            depth=None if depth is None else options.whole_number("depth", depth, 1, MAX_DEPTH),
            nodes=None if nodes is None else options.whole_number("nodes", nodes, 1),
            literal=time is None and nodes is None,
            quiescence=options.switch("quiescence", quiescence),
            threads=options.threads(threads),
            memory=options.memory_bytes(memory, _DEFAULT_MEGABYTES),
            seed=options.seed(seed) or 0,
        )
        self._engine: Engine | None = None

    @takes_any_game
    def _run(self, game: AnyGame, progress: Progress | None, only_to_choose: bool) -> Analysis:
        clock = Clock(self._time)

        def job(rules: Rules) -> Analysis:
            require_open_turns(rules.table.features)
            # Taken out while in use, so that two callers at once don't share it.
            engine, self._engine = self._engine, None
            if engine is None or engine.pool.rules is not rules:
                del engine  # free the old table first
                engine = engine_for(rules, self._settings, dice=rules.has_chance)
            try:
                with contextlib.suppress(root.DiceMet):
                    return _search(engine, game, clock, progress, only_to_choose)
                spent = engine.pool.nodes
                engine = engine_for(rules, self._settings, dice=True)
                return _search(engine, game, clock, progress, only_to_choose, spent)
            finally:
                self._engine = None if engine.pool.broken else engine

        estimate = adapted_estimate(game, self._estimate)
        return prepare.run(game, job, estimate=estimate, compile=self._compile, lists_draws=True)


class Minimax(_DepthFirst):
    """Searches every move. See `Scout` for the options."""

    _prunes, _scouts = False, False


class AlphaBeta(_DepthFirst):
    """Skips the moves that can't change the value. See `Scout` for the options."""

    _prunes, _scouts = True, False


class Scout(_DepthFirst):
    __doc__ = f"""Alpha-beta that asks of a later move only whether it is better.

    {_DepthFirst.__doc__}"""

    _prunes, _scouts = True, True


def _search(
    engine: Engine,
    game: AnyGame,
    clock: Clock,
    progress: Progress | None,
    only_to_choose: bool,
    nodes_spent: int = 0,
) -> Analysis:
    pool = engine.pool
    line = pool.lines[0]

    def report(iteration: Iteration) -> None:
        if progress:
            seconds = clock.elapsed()
            pool.post(lambda: progress(_analysis(game, pool.rules, iteration, seconds)))

    def work() -> None:
        turn = line.root_turn()
        if turn == OVER:
            value = Value.result(root.margin_at(line), 0, alone=line.alone)
            engine.latest = Iteration(0, 0, value, True, [])
        else:
            engine.deepen(turn, report if progress else None, only_to_choose)

    engine.start(game)
    line.nodes = nodes_spent
    pool.supervise(work, clock, ready=lambda: engine.latest is not None)
    if engine.latest is None:
        raise OutplayError("time ran out before the rules had even listed the legal moves")
    return _analysis(game, pool.rules, engine.tally(engine.latest), clock.elapsed())


def _analysis(game: AnyGame, rules: Rules, iteration: Iteration, seconds: float) -> Analysis:
    pv = root.own_moves(game, rules, iteration.pv)
    return Analysis(
        player=iteration.mover,
        best=pv[0] if pv else None,
        value=iteration.value.number,
        value_kind=iteration.value.kind,
        plies=iteration.value.plies,
        exact=iteration.exact,
        pv=pv,
        depth=iteration.depth,
        nodes=iteration.nodes,
        playouts=0,
        seconds=seconds,
        compiled=rules.compiled,
        stats=iteration.stats,
    )
