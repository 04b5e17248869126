"""Exercising the rules alone: counting move sequences, and timing random games."""

import time
from dataclasses import dataclass

from outplay import prepare
from outplay.engine import options
from outplay.engine.crew import Clock, Crew
from outplay.engine.walks import KERNEL, Counter, Rambler
from outplay.game import AnyGame
from outplay.limits import MAX_PLIES
from outplay.rules.kinds import adapted
from outplay.rules.table import OVER, Rules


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
    game = adapted(game)

    def job(rules: Rules) -> Perft:
        crew = _crew(rules, game)
        counter = Counter(crew.lines[0], depth)

        def count() -> None:
            if depth and crew.lines[0].root_turn() != OVER:
                crew.call(KERNEL[Counter.count], counter)

        crew.supervise(count, Clock(None))
        return Perft(counter.counts.read(depth), rules.compiled)

    return prepare.run(game, job, compile=compile)


def bench(game: AnyGame, seconds: float = 1.0, seed: int = 0, compile: bool = True) -> Bench:
    """Play random games from `game` on one thread. Rates are per second of that thread's time."""
    options.positive_number("seconds", seconds)
    options.seed(seed)
    game = adapted(game)

    def job(rules: Rules) -> Bench:
        crew = _crew(rules, game)
        rambler = Rambler(crew.lines[0], seed)
        spent = seconds

        def ramble() -> None:
            nonlocal spent
            rambler.root_turn = crew.lines[0].root_turn()
            started = time.thread_time()
            try:
                crew.call(KERNEL[Rambler.play_for_ever], rambler)
            finally:
                spent = time.thread_time() - started or seconds

        crew.supervise(ramble, Clock(seconds))
        return Bench(rambler.playouts / spent, rambler.steps / spent, rules.compiled)

    return prepare.run(game, job, compile=compile)


def _crew(rules: Rules, game: AnyGame) -> Crew:
    KERNEL.load()
    rules.expect_no_revisits()
    crew = Crew(rules, threads=1)
    crew.start(game)
    return crew
