"""`auto` against plain UCT and against Scout, all on one thread.

    python benchmarks/auto.py GAME ... [--games N] [--time S] [--jobs N]

A cell is auto's share of the points, with its 95% error. With more than two seats, the other
player takes all but one, so a fair share is smaller. Alone, it is the two mean payoffs.
"""

import argparse
from pathlib import Path

from strength import score_text

import outplay
from outplay.game import player_count


def cell(name: str, other: str, arguments: argparse.Namespace) -> str:
    game, options = outplay.load(name), f":time={arguments.time},threads=1"
    players = ["auto", *[other] * max(player_count(game) - 1, 1)]
    result = outplay.match(
        game, *(player + options for player in players), games=arguments.games, jobs=arguments.jobs
    )
    if player_count(game) == 1:
        return " against ".join(f"{player.mean_payoff:.3g}" for player in result.players)
    return score_text(result.players[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--time", type=float, default=0.1)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print("| Game | Against UCT | Against Scout |\n| --- | --: | --: |")
    for name in arguments.names:
        cells = [cell(name, other, arguments) for other in ("mcts", "scout")]
        print(f"| `{Path(name).stem}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
