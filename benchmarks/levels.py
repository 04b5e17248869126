"""Each level of `auto` against the one below it.

    python benchmarks/levels.py [GAME ...] [--games N] [--top-games N] [--jobs N]

A cell is the higher level's share of the points, with its 95% error. The top level has one thread
and its usual second a move, so it plays fewer games.
"""

import argparse

from strength import score_text

import outplay

GAMES = ["connect4", "hex:size=7", "kalah"]
LEVELS = range(2, 11)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=GAMES)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--top-games", type=int, default=16)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print(f"| Game | {' | '.join(map(str, LEVELS))} |\n| --- |{' --: |' * len(LEVELS)}")
    for name in arguments.names:
        cells = []
        for level in LEVELS:
            players = f"auto:level={level}", f"auto:level={level - 1}"
            games = arguments.top_games if level == LEVELS[-1] else arguments.games
            result = outplay.match(name, *players, games=games, jobs=arguments.jobs)
            cells.append(score_text(result.players[0]))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
