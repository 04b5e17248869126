"""One spell of learning: rounds of self-play and of training, on every thread."""

import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from outplay.chance.deals import other_deals
from outplay.engine.line import NO_LIMIT
from outplay.engine.threads import Clock, ThreadPool
from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.native.kernel import Kernel
from outplay.network.estimate import Experience, LearntEstimate, Outputs, Trial
from outplay.network.evaluator import Evaluator
from outplay.network.identity import identity_of
from outplay.network.inputs import choose_inputs
from outplay.network.rules import LearntRules
from outplay.network.self_play import SelfPlay
from outplay.network.training import BATCH, Trainer, Weights, first_weights
from outplay.rules.context import Fault
from outplay.rules.sampling import Sample, sample_games
from outplay.rules.table import Feature, Rules, Table, plays_for_points
from outplay.support import activity
from outplay.support.seeds import mix_seed

_RATE = 0.005
_SAMPLE_SCALE = 16
_EVALUATIONS_A_ROUND, _BRIDGED_EVALUATIONS_A_ROUND = 30_000, 500
# Training gets this much time for each second of play, within limits on how often it meets each
# position. Without a clock, it meets each a fixed number of times.
_TRAINING_SHARE = 0.6
_LEAST_REPLAYS, _MOST_REPLAYS, _UNTIMED_REPLAYS = 1.0, 8.0, 2.0

_KERNEL = Kernel("self-play", SelfPlay.run, Trainer.run, Trainer.publish)


def untrained(game: AnyGame, rules: Rules, twins: Sequence[AnyGame], seed: int) -> LearntEstimate:
    """`twins` are other starts of the same game."""
    with activity.compiling(f"Finding the predicates of {type(game).__name__}"):
        sample = sample_games(game, _SAMPLE_SCALE, [*twins, *other_deals(game)])
        inputs, outputs = choose_inputs(game, rules, sample), _outputs(rules.table, sample)
        identity = identity_of(game, [*twins, *(step.game for step in sample.steps)])
    weights = first_weights(outputs.players + 1, len(inputs.names), outputs.count, seed)
    return LearntEstimate(identity, inputs, outputs, Experience(), weights)


def _outputs(table: Table, sample: Sample) -> Outputs:
    players, span = table.players, table.highest_payoff - table.lowest_payoff
    if not plays_for_points(table):
        return Outputs(players, 1 if players == 2 else players, True, 0.0, 1.0)
    if table.features & Feature.POINTS and 0 < span < float("inf"):
        return Outputs(players, players, True, table.lowest_payoff, span)
    payoffs = [payoff for step in sample.steps for payoff in step.payoffs or ()] or [0.0]
    return Outputs(
        players, players, False, statistics.fmean(payoffs), 4 * statistics.pstdev(payoffs) or 1.0
    )


class Session:
    """It outlives any one `Rules`, since a fault may call for wider ones."""

    def __init__(
        self, start: LearntEstimate, seconds: float | None, games: int | None, seed: int
    ) -> None:
        _KERNEL.load()
        self._start, self._weights = start, Weights(start._weights)
        self._most_seconds, self._most_games = seconds, games
        self._seed = mix_seed(seed, start._experience.games)
        self.clock = Clock(seconds)
        self.games = self.positions = self.plies = 0
        self._playing = self._training = 0.0
        self._trained = self._fresh = 0
        self._owed = 0.0

    @property
    def share_done(self) -> float:
        by_time = self.clock.elapsed() / self._most_seconds if self._most_seconds else 0.0
        return min(max(by_time, self.games / (self._most_games or NO_LIMIT)), 1.0)

    def estimate(self) -> LearntEstimate:
        before = self._start._experience
        experience = Experience(
            before.games + self.games,
            before.positions + self.positions,
            before.seconds + self.clock.elapsed(),
        )
        weights = self._weights.numbers.copy()
        return replace(self._start, _experience=experience, _weights=weights, _trial=Trial())

    def run(
        self,
        inner: Rules,
        deal: Callable[[random.Random], AnyGame],
        threads: int,
        tick: Callable[[], object],
    ) -> None:
        """Until a limit is reached. `deal` gives a starting position."""
        dealer = random.Random(self._seed)
        with activity.compiling("Preparing the network"):
            rules = LearntRules(inner, self.estimate(), deal(dealer))
        pool, players, trainers = ThreadPool(rules, threads), [], []
        for index, line in enumerate(pool.lines):
            assert isinstance(line.equipment, Evaluator)
            players.append(SelfPlay(line, line.equipment, mix_seed(self._seed, self.games, index)))
            seed = mix_seed(self._seed, "training", index)
            trainers.append(Trainer(rules.network, self._weights, players[-1].buffer, seed))

        def work() -> None:
            while self.games < (self._most_games or NO_LIMIT):
                start, done_before = deal(dealer), self.share_done
                try:
                    self._play(pool, players, start)
                except Fault as fault:
                    fault.root = start
                    raise
                self._weights.rate = self._rate(done_before)
                self._train(pool, trainers)

        pool.supervise(work, self.clock, tick=tick)
        if not self.games:
            raise OptionError("time ran out before one game had been played; give it more")

    def _play(self, pool: ThreadPool, players: list[SelfPlay], start: AnyGame) -> None:
        began, left = time.perf_counter(), (self._most_games or NO_LIMIT) - self.games
        pool.start(start)
        turn = pool.lines[0].root_turn()
        budget = _EVALUATIONS_A_ROUND if pool.rules.compiled else _BRIDGED_EVALUATIONS_A_ROUND
        for index, player in enumerate(players):
            player.walk.start(turn)
            player.games = player.plies = player.evaluations = 0
            player.most_games, player.most_evaluations = (left + index) // len(players), budget
        before = sum(player.buffer.count for player in players)
        try:
            pool.race(_KERNEL[SelfPlay.run], players)
        finally:
            self.games += sum(player.games for player in players)
            self.plies += sum(player.plies for player in players)
            self._fresh = sum(player.buffer.count for player in players) - before
            self.positions += self._fresh
        self._playing += time.perf_counter() - began

    def _train(self, pool: ThreadPool, trainers: list[Trainer]) -> None:
        replays = _UNTIMED_REPLAYS
        if self._most_seconds and self._trained:
            affordable = _TRAINING_SHARE * self._playing * self._trained / self._training
            replays = min(max(affordable / self.positions, _LEAST_REPLAYS), _MOST_REPLAYS)
        self._owed += replays * self._fresh
        if not (batches := int(self._owed / BATCH / len(trainers))):
            return
        began = time.perf_counter()
        for trainer in trainers:
            trainer.batches = batches
        pool.race(_KERNEL[Trainer.run], trainers)
        pool.call(_KERNEL[Trainer.publish], trainers[0])
        self._owed -= batches * BATCH * len(trainers)
        self._trained += batches * BATCH * len(trainers)
        self._training += time.perf_counter() - began

    def _rate(self, done_before: float) -> float:
        """It falls evenly to 0, as if any earlier learning had been planned as a part of this."""
        done, earlier = self.share_done, self._start._experience.games
        planned = self.games / max(done, 1e-9)
        return _RATE * (1 - (done_before + done) / 2) * planned / (earlier + planned)
