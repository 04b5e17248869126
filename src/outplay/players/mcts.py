"""The Monte Carlo player: its options, and one search from start to answer."""

from dataclasses import replace
from typing import Any, NamedTuple

from outplay import prepare
from outplay.engine import root
from outplay.engine.mcts.forest import Forest, Searches
from outplay.engine.mcts.information_sets.forest import InformationSetForest
from outplay.engine.mcts.learnt import Learnt
from outplay.engine.mcts.policies import POLICIES
from outplay.engine.mcts.policies.base import Tuning
from outplay.engine.mcts.results import Verdict
from outplay.engine.mcts.settings import Settings
from outplay.engine.threads import Clock
from outplay.errors import OptionError, OutplayError
from outplay.game import AnyGame
from outplay.kinds import adapted_estimate, takes_any_game
from outplay.limits import MAX_MOVES, MAX_PLIES
from outplay.network.estimate import LearntEstimate
from outplay.players import estimates
from outplay.players.analysis import DEFAULT_SECONDS, Analysis, Progress, Searcher
from outplay.players.estimates import EstimateOption
from outplay.position.views import as_known_to_mover
from outplay.rules.table import OVER, Feature, Rules
from outplay.support import options
from outplay.values import margin_of, tidy

_DEFAULT_MEGABYTES = 1024
_COLDEST = 0.005  # colder, and every move's weight could round to zero
_EXPLORATION_WITH_RAVE = 0.1
_FIRST_PLAYOUT_SECONDS = 0.02  # however short the time; one playout isn't worth a longer wait


class _Defaults(NamedTuple):
    exploration: float
    mix: float
    minimax_share: float


_PLAIN = _Defaults(exploration=0.6, mix=1.0, minimax_share=0.0)
_HAND_WRITTEN = _Defaults(exploration=0.25, mix=0.5, minimax_share=0.3)
_LEARNT = _Defaults(exploration=0.1, mix=0.0, minimax_share=0.3)
_LEARNT_WITH_DICE = _Defaults(exploration=0.1, mix=0.0, minimax_share=1.0)
# The network sees every card, so it overrates lines that a player couldn't find.
_LEARNT_WITH_SECRETS = _Defaults(exploration=0.4, mix=0.5, minimax_share=0.0)
_LEARNT_WITH_LUCK = _Defaults(exploration=0.4, mix=0.0, minimax_share=0.0)


class MCTS(Searcher):
    """Monte Carlo tree search, for any number of players, with or without dice.

    With `policy="random"` and no switch on, it is plain UCT. In a game with secrets, joint steps or
    random numbers in `play` it is information-set MCTS, which ignores `rave` and `proofs`.

    time: seconds a move; 1 if no limit is given.
    playouts, nodes: limits for each move. Nodes are the positions that playouts go through.
    policy: how playouts choose: "random", "mast", "past" or "past-move".
    temperature: the policy chooses with P ∝ exp(value / temperature).
    epsilon: the policy takes its best move, except for this share of random ones.
    candidates: "past" looks at this many random moves, where there are more, to save time.
    decay: what is left of the policy's samples from one move to the next.
    exploration: UCT's constant, for rewards from 0 to 1.
    reward: "win", a share of the win; or "points", the player's payoff, as in a one-player game.
    cutoff: plies after which a playout counts as a draw, or as what the estimate says.
    estimate: `f(game, player)`, a learnt estimate or its file, or True for the game's own.
    mix: with an estimate, the playout's share of a leaf's value. At 0 there are no playouts.
    rave: also judge a move by the playouts in which it came later.
    proofs: prove wins, losses and draws in the tree, and stop once the root is proven.
    take_wins: always take a win in one, in playouts too.
    reuse: keep the tree between moves.
    threads: by default every core with `time`, and otherwise one. Each grows its own tree.
    memory: for the trees, in megabytes or as in "2GB". When it is full the playouts go on.
    seed: with the same `playouts` or `nodes` and `threads`, one seed gives one result.
    compile: False runs the rules in CPython, as for a debugger.
    """

    def __init__(
        self,
        *,
        time: float | None = None,
        playouts: int | None = None,
        nodes: int | None = None,
        policy: str = "random",
        temperature: float | None = None,
        epsilon: float | None = None,
        candidates: int | None = None,
        decay: float = 0.6,
        exploration: float | None = None,
        reward: str | None = None,
        cutoff: int = 1000,
        estimate: EstimateOption = None,
        mix: float | None = None,
        rave: bool = False,
        proofs: bool = False,
        take_wins: bool = False,
        reuse: bool = True,
        threads: int | None = None,
        memory: float | str | None = None,
        seed: int | None = 0,
        compile: bool = True,
        **unknown: object,
    ) -> None:
        options.refuse_unknown("MCTS", unknown, MCTS._option_names())
        if time is None and playouts is None and nodes is None:
            time = DEFAULT_SECONDS
        self._estimate = estimates.stand_in(self._read_estimate(estimate))
        estimated = estimate is True or self._estimate is not None
        if mix is not None and not estimated:
            raise OptionError("mix needs an estimate to mix the playouts with")
        self._chosen: dict[str, Any] = {}
        """The settings whose defaults depend on the game."""
        if exploration is not None or rave:
            exploration = _EXPLORATION_WITH_RAVE if exploration is None else exploration
            self._chosen["exploration"] = options.number_between("exploration", exploration, 0, 100)
        if mix is not None:
            self._chosen["mix"] = options.number_between("mix", mix, 0, 1)
        self._time = None if time is None else options.positive_number("time", time)
        self._playouts = None if playouts is None else options.whole_number("playouts", playouts, 1)
        self._nodes = None if nodes is None else options.whole_number("nodes", nodes, 1)
        self._threads = None if threads is None and time else options.threads(threads)
        self._compile = options.switch("compile", compile)
        kind = POLICIES[options.one_of("policy", policy, POLICIES)]
        tuning = _choice(temperature, epsilon) or kind.tuning
        if candidates is not None:
            if kind is not POLICIES["past"]:
                raise OptionError("candidates is for policy=past, which plays each one to see it")
            tuning = replace(
                tuning, candidates=options.whole_number("candidates", candidates, 1, MAX_MOVES)
            )
        self._settings = Settings(
            policy=kind,
            tuning=replace(tuning, decay=options.number_between("decay", decay, 0, 1)),
            reward=None if reward is None else options.one_of("reward", reward, ("win", "points")),
            cutoff=options.whole_number("cutoff", cutoff, 0, MAX_PLIES),
            rave=options.switch("rave", rave),
            proofs=options.switch("proofs", proofs),
            take_wins=options.switch("take_wins", take_wins),
            reuse=options.switch("reuse", reuse),
            memory=options.memory_bytes(memory, _DEFAULT_MEGABYTES),
            seed=options.seed(seed) or 0,
            estimated=estimated,
            **_PLAIN._asdict(),
        )
        self._forest: Searches[Any] | None = None

    @takes_any_game
    def _run(self, game: AnyGame, progress: Progress | None, only_to_choose: bool) -> Analysis:
        clock = Clock(self._time)
        game = as_known_to_mover(game)

        def job(rules: Rules) -> Analysis:
            if self._settings.estimated and not rules.table.features & Feature.ESTIMATE:
                raise OptionError(
                    f"estimate=true asks for the game's own, but {type(game).__name__} has no "
                    "estimate(player). Write one, or learn one with `outplay learn`"
                )
            # Taken out while in use, so that two callers at once don't share it. An error leaves
            # it out, as its trees may then be half way to another position.
            forest, self._forest = self._forest, None
            if forest is None or forest.pool.rules is not rules:
                del forest  # free the old trees first
                kind = InformationSetForest if rules.table.features & Feature.UNCERTAIN else Forest
                settings = self._settings_for(rules)
                forest = kind(rules, settings, self._threads or options.all_threads())
            analysis = self._search(forest, game, clock, progress, only_to_choose)
            self._forest = None if forest.pool.broken else forest
            return analysis

        estimate = adapted_estimate(game, self._estimate)
        return prepare.run(game, job, estimate=estimate, compile=self._compile)

    def _settings_for(self, rules: Rules) -> Settings:
        features = rules.table.features
        usual = _HAND_WRITTEN if self._settings.estimated else _PLAIN
        if isinstance(self._estimate, LearntEstimate):
            usual = _LEARNT_WITH_DICE if rules.has_chance else _LEARNT
            usual = _LEARNT_WITH_LUCK if features & Feature.UNCERTAIN else usual
            usual = _LEARNT_WITH_SECRETS if features & Feature.SECRETS else usual
        return replace(self._settings, **usual._asdict() | self._chosen)

    def _most_playouts(self, moves: int) -> int | None:
        return self._playouts

    def _search(
        self,
        forest: Searches[Any],
        game: AnyGame,
        clock: Clock,
        progress: Progress | None,
        only_to_choose: bool,
    ) -> Analysis:
        line = forest.pool.lines[0]
        payoffs: list[float] = []

        def work() -> None:
            if (turn := line.root_turn()) == OVER:
                payoffs.extend(line.root_payoffs())
                return
            forest.open(turn)
            if not only_to_choose or forest.root_moves > 1:
                forest.grow(self._most_playouts(forest.root_moves), self._nodes)

        def tick() -> None:
            if progress and forest.playouts:  # until then a root may be replaced
                verdict = forest.judge()
                progress(_analysis(game, forest, verdict, [verdict.best.move], clock, True))

        def ready() -> bool:
            return forest.is_open and (forest.playouts > 0 or grace.remaining() <= 0)

        forest.start(game)
        grace = Clock(_FIRST_PLAYOUT_SECONDS, stoppable=False)
        forest.pool.supervise(work, clock, tick=tick, ready=ready)
        if payoffs:
            margin, compiled = tidy(margin_of(payoffs, 0)), forest.pool.rules.compiled
            return Analysis._of_ending(margin, len(payoffs), clock.elapsed(), compiled)
        if not forest.is_open:
            raise OutplayError("time ran out before the rules had even listed the legal moves")
        verdict = forest.judge_at_last()
        pv = forest.conclude(verdict, with_line=not only_to_choose)
        return _analysis(game, forest, verdict, pv, clock, not only_to_choose)


def _choice(temperature: float | None, epsilon: float | None) -> Tuning | None:
    if temperature is not None and epsilon is not None:
        raise OptionError("give either temperature (Gibbs) or epsilon (greedy), not both")
    if temperature is not None:
        return Tuning(temperature=options.number_between("temperature", temperature, _COLDEST, 1e6))
    if epsilon is not None:
        return Tuning(epsilon=options.number_between("epsilon", epsilon, 0, 1))
    return None


def _analysis(
    game: AnyGame,
    forest: Searches[Any],
    verdict: Verdict,
    line: list[int],
    clock: Clock,
    in_full: bool,
) -> Analysis:
    searches, rules = forest.searches, forest.pool.rules
    pv = root.own_moves(game, rules, line)
    return Analysis(
        player=max(forest.turn, 0),
        best=pv[0],
        value=verdict.value,
        value_kind=verdict.kind,
        plies=verdict.plies,
        exact=verdict.exact,
        pv=pv,
        depth=max(search.deepest for search in searches),
        nodes=forest.pool.nodes,
        playouts=forest.playouts,
        seconds=clock.elapsed(),
        compiled=rules.compiled,
        stats={
            "reused_playouts": forest.reused,
            "unfinished_playouts": sum(search.playing.cut_off for search in searches),
            "tree_bytes": forest.used_bytes,
        },
        learnt=Learnt(game, forest, verdict) if in_full else None,
    )
