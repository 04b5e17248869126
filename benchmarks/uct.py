"""Plain UCT against OpenSpiel's C++ bot, then two threads and each policy against plain UCT.

    python benchmarks/uct.py [--seconds S] [--rounds N]

Every search starts from the opening position with an empty tree. The contestants take turns, and
each figure is the median of the rounds, so that a noisy machine slows all alike.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import pyspiel

import outplay

GAMES = {
    "connect4": "connect_four",
    "othello": "othello",
    "breakthrough": "breakthrough",
    "hex": "hex",
    "kalah:empty_capture=false": "mancala",
}
POLICIES = "mast", "past", "past-move"


def peers_playouts(name: str, seconds: float, seed: int) -> float:
    game = pyspiel.load_game(name)
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(
        game, evaluator, 2.0, 10**9, 1000, False, seed, False, max_wall_clock_time=seconds
    )
    started = time.perf_counter()
    root = bot.mcts_search(game.new_initial_state())
    return root.explore_count / (time.perf_counter() - started)


def our_rate(name: str, counted: str, seconds: float, seed: int, **options: object) -> float:
    player = outplay.MCTS(time=seconds, seed=seed, **{"threads": 1} | options)
    analysis = player.analyze(outplay.load(name))
    return getattr(analysis, counted) / analysis.seconds


def medians(rounds: int, *contestants: Callable[[int], float]) -> list[float]:
    results = [[contestant(seed) for contestant in contestants] for seed in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def row(name: str, seconds: float, rounds: int) -> tuple[str, float]:
    peer, one, two, states, *policies = medians(
        rounds,
        lambda seed: peers_playouts(GAMES[name], seconds, seed),
        lambda seed: our_rate(name, "playouts", seconds, seed),
        lambda seed: our_rate(name, "playouts", seconds, seed, threads=2),
        *(
            lambda seed, policy=policy: our_rate(name, "nodes", seconds, seed, policy=policy)
            for policy in ("random", *POLICIES)
        ),
    )
    cells = [f"`{name.partition(':')[0]}`", f"{one:,.0f}", f"{peer:,.0f}", f"{one / peer:.1f}"]
    cells += [f"{two / one:.2f}", *(f"{rate / states:.2f}" for rate in policies)]
    return f"| {' | '.join(cells)} |", one / peer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.0)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(f"| Game | Outplay | OpenSpiel | Ratio | Two threads | {' | '.join(POLICIES)} |")
    print("| --- |" + " --: |" * 7)
    ratios = []
    for name in GAMES:
        text, ratio = row(name, arguments.seconds, arguments.rounds)
        ratios.append(ratio)
        print(text, flush=True)
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
