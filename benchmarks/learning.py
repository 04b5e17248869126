"""What learning is worth: `auto` with and without a learnt estimate, all on one thread.

    python benchmarks/learning.py GAME ... [--learn S] [--games N] [--time S] [--jobs N]

A cell is the first player's share of the points, with its 95% error. With more than two seats, the
other player takes all but one. UCT has its proofs on. Each job takes one game at a time.
"""

import argparse
import functools
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from strength import score_text

import outplay
from outplay.game import teams_of

COLUMNS = "Learnt against UCT", "Learnt against unlearnt", "Unlearnt against UCT"


def row(arguments: argparse.Namespace, name: str) -> str:
    learning = outplay.learn(name, arguments.learn, threads=1)
    limits = {"time": arguments.time, "threads": 1}
    learnt, unlearnt = outplay.Auto(estimate=learning.estimate, **limits), outplay.Auto(**limits)
    uct, others = outplay.MCTS(proofs=True, **limits), len(teams_of(outplay.load(name))) - 1
    pairs = (learnt, uct), (learnt, unlearnt), (unlearnt, uct)
    cells = [f"`{Path(name).name}`", f"{learning.games:,}", learning.matches[0].verdict]
    for number, (one, other) in enumerate(pairs, 1):
        if number not in arguments.columns:
            cells.append("")
            continue
        result = outplay.match(name, one, *[other] * others, games=arguments.games, jobs=1)
        cells.append(score_text(result.players[0]))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--learn", type=float, default=120)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--time", type=float, default=0.02)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--columns", type=int, nargs="+", default=[1, 2, 3], choices=[1, 2, 3])
    arguments = parser.parse_args()
    print(f"| Game | Games of self-play | Closing match | {' | '.join(COLUMNS)} |")
    print("| --- | --: | --- | --: | --: | --: |", flush=True)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for line in pool.map(functools.partial(row, arguments), arguments.names):
            print(line, flush=True)


if __name__ == "__main__":
    main()
