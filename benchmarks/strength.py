"""Each policy and switch against plain UCT, at equal playouts and at equal time.

    python benchmarks/strength.py [GAME ...] [--games N] [--playouts N] [--time S]
                                  [--jobs N] [--only NAME] [--equal playouts|time]

A cell is the share of the points won, with its 95% error over pairs of games.
"""

import argparse
import math
from typing import Any

import outplay

GAMES = ["connect4", "kalah", "othello", "breakthrough", "hex:size=7"]
VARIANTS = {
    "mast": "policy=mast",
    "past": "policy=past",
    "past-move": "policy=past-move",
    "rave": "rave=true",
}


def cell(game: str, variant: str, limit: str, games: int, jobs: int) -> str:
    result = outplay.match(
        outplay.load(game), f"mcts:{limit},{variant}", f"mcts:{limit}", games=games, jobs=jobs
    )
    return score_text(result.players[0])


def score_text(player: Any) -> str:
    if player.elo_error is None:
        return f"{player.score:.0%}"
    slope = player.score * (1 - player.score) * math.log(10) / 400  # of the score, by Elo
    return f"{player.score:.0%} ± {100 * slope * player.elo_error:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=GAMES)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--playouts", type=int, default=1000)
    parser.add_argument("--time", type=float, default=0.005)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", action="append", choices=VARIANTS)
    parser.add_argument("--equal", action="append", choices=["playouts", "time"])
    arguments = parser.parse_args()
    names = arguments.only or list(VARIANTS)
    print(f"| Game | Equal | {' | '.join(names)} |")
    print("| --- | --- |" + " --: |" * len(names))
    for game in arguments.names:
        for limit in arguments.equal or ("playouts", "time"):
            written = f"{limit}={getattr(arguments, limit)}"
            cells = [
                cell(game, VARIANTS[name], written, arguments.games, arguments.jobs)
                for name in names
            ]
            print(f"| `{game}` | {limit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
