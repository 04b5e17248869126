"""Exercising the rules alone: counting move sequences, and timing random games."""

import time
from dataclasses import dataclass

from outplay import prepare
from outplay.engine.perft import KERNEL, Counter, RandomPlayouts
from outplay.engine.threads import Clock, ThreadPool
from outplay.game import AnyGame
from outplay.kinds import adapted, between_teams
from outplay.limits import MAX_PLIES
from outplay.rules.table import OVER, Rules
from outplay.support import options


@dataclass(frozen=True)
class Perft:
    counts: list[int]
    """The number of move sequences of length exactly 1, 2, ..."""
    compiled: bool


@dataclass(frozen=True)
class Bench:
    playouts_per_second: float
    states_per_second: float
    compiled: bool


def perft(game: AnyGame, depth: int, compile: bool = True) -> Perft:
    """Count the sequences of legal moves, dice included, of each length up to `depth`."""
    options.whole_number("depth", depth, 0, MAX_PLIES)
    game = between_teams(adapted(game))

    def job(rules: Rules) -> Perft:
        pool = _pool(rules, game)
        counter = Counter(pool.lines[0], depth)

        def count() -> None:
            if depth and pool.lines[0].root_turn() != OVER:
                pool.call(KERNEL[Counter.count], counter)

        pool.supervise(count, Clock(None))
        return Perft(counter.counts.read(depth), rules.compiled)

    return prepare.run(game, job, compile=compile, lists_draws=True)


def bench(game: AnyGame, seconds: float = 1.0, seed: int = 0, compile: bool = True) -> Bench:
    """Play random games from `game` on one thread. Rates are per second of that thread's time."""
    options.positive_number("seconds", seconds)
    options.seed(seed)
    game = between_teams(adapted(game))

    def job(rules: Rules) -> Bench:
        pool = _pool(rules, game)
        sampler = RandomPlayouts(pool.lines[0], seed)
        spent = seconds

        def ramble() -> None:
            nonlocal spent
            sampler.root_turn = pool.lines[0].root_turn()
            started = time.thread_time()
            try:
                pool.call(KERNEL[RandomPlayouts.play_for_ever], sampler)
            finally:
                spent = time.thread_time() - started or seconds

        pool.supervise(ramble, Clock(seconds), ready=lambda: sampler.playouts + sampler.steps > 0)
        return Bench(sampler.playouts / spent, sampler.steps / spent, rules.compiled)

    return prepare.run(game, job, compile=compile)


def _pool(rules: Rules, game: AnyGame) -> ThreadPool:
    KERNEL.load()
    rules.expect_no_revisits()
    pool = ThreadPool(rules, threads=1)
    pool.start(game)
    return pool
