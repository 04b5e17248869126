"""Rules that run in CPython, against a plain loop that doesn't use Outplay.

    python benchmarks/bridge.py [--seconds S] [--rounds N] GAME ...

Each figure is positions per second of CPU time, over those of the plain loop. That loop makes one
`copy.deepcopy` of the start for each playout, and then calls `is_over`, `legal_moves`,
`random.choice` and `play`. Perft is compared with a plain recursion that copies for each move.
Give a dear game enough seconds for several whole playouts.
"""

import argparse
import copy
import random
import statistics
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import outplay
from outplay.limits import MAX_PLIES
from outplay.rules.bridge.object_playouts import numbers_its_moves

SEARCHES = {"UCT": {}, "RAVE": {"rave": True}, "MAST": {"policy": "mast"}}


def plain_playouts(start: Any, seconds: float) -> int:
    def stop() -> None:  # even in the middle of a game, and at no cost to the loop
        nonlocal longest
        longest = 0

    chooser, states, longest = random.Random(0), 0, MAX_PLIES
    threading.Timer(seconds, stop).start()
    choice, weighs = chooser.choice, hasattr(start, "chance_weight")
    while longest:
        game, length = copy.deepcopy(start), 0
        while not game.is_over() and length < longest:
            moves = game.legal_moves()
            if type(moves) is not list:
                moves = list(moves)
            if weighs and game.player == outplay.CHANCE:
                game.play(chooser.choices(moves, [game.chance_weight(m) for m in moves])[0])
            else:
                game.play(choice(moves))
            length += 1
        states += length
    return states


def plain_perft(game: Any, depth: int) -> int:
    moves = list(game.legal_moves())
    count = len(moves)
    for move in moves if depth > 1 else ():
        child = copy.deepcopy(game)
        child.play(move)
        count += 0 if child.is_over() else plain_perft(child, depth - 1)
    return count


def rate(count: Callable[[], int]) -> float:
    started = time.process_time()
    return count() / (time.process_time() - started)


def search_rate(game: Any, seconds: float, options: dict[str, Any]) -> float:
    player = outplay.MCTS(time=seconds, compile=False, **options)
    return rate(lambda: player.analyze(game).nodes)


def ratios(game: Any, seconds: float, rounds: int) -> tuple[float, list[float]]:
    """The plain loop's rate, and each median ratio. Rounds alternate, to even out the noise."""
    if numbers_its_moves(game):
        game = game.game  # a plain loop needs no numbers for its moves
    for options in SEARCHES.values():
        outplay.MCTS(playouts=1, compile=False, **options).analyze(game)
    depth = 1
    outplay.perft(game, depth, compile=False)
    while depth < 20:
        depth, started = depth + 1, time.process_time()
        outplay.perft(game, depth, compile=False)
        if time.process_time() - started > seconds / 5:
            break
    plains, rows = [], []
    for _ in range(rounds):
        plains.append(plain := rate(lambda: plain_playouts(game, seconds)))
        ours = [outplay.bench(game, seconds, compile=False).states_per_second]
        ours += [search_rate(game, seconds, options) for options in SEARCHES.values()]
        perft = rate(lambda: sum(outplay.perft(game, depth, compile=False).counts))
        rows.append([*(r / plain for r in ours), perft / rate(lambda: plain_perft(game, depth))])
    return statistics.median(plains), list(map(statistics.median, zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.2, help="for each measurement")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("games", nargs="+")
    arguments = parser.parse_args()
    columns = ["Bench", *SEARCHES, "Perft"]
    print(f"| Game | Plain positions a second | {' | '.join(columns)} |")
    print("| --- |" + " --: |" * (len(columns) + 1))
    rows = []
    for name in arguments.games:
        try:
            plain, row = ratios(outplay.load(name), arguments.seconds, arguments.rounds)
        except outplay.OutplayError as error:
            print(f"| `{Path(name).name}` | refused: {error} |", flush=True)
            continue
        rows.append(row)
        cells = " | ".join(f"{ratio:.2f}" for ratio in row)
        print(f"| `{Path(name).name}` | {plain:,.0f} | {cells} |", flush=True)
    for label, summary in ("Median", statistics.median), ("Lowest", min):
        cells = " | ".join(f"{summary(column):.2f}" for column in zip(*rows, strict=True))
        print(f"| {label} | | {cells} |")


if __name__ == "__main__":
    main()
