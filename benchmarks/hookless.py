"""Solving games that have no expert hooks, against another checkout of Outplay.

    python benchmarks/hookless.py GAMES OTHER/src

Each position follows some seeded random moves. The two take turns, each in a process of its own,
and must agree. Times leave out compilation.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

import outplay

# The game, the random moves that are played first, and their seed.
POSITIONS = [
    ("breakthrough_5x5.py", 5, 0),
    ("domineering.py:height=6,width=6", 0, 0),
    ("hex_5x5.py", 5, 0),
    ("kalah_small.py:pits=5,seeds=3", 0, 0),
    ("othello_bitboard.py", 42, 1),
    ("reversi_6x6.py", 14, 1),
    ("ultimate_tictactoe.py", 40, 0),
]
LONGEST = 60


def solve_here(folder: Path, number: int) -> None:
    name, plies, seed = POSITIONS[number]
    game, chooser = outplay.load(str(folder / name)), random.Random(seed)
    for _ in range(plies):
        game.play(chooser.choice(sorted(game.legal_moves(), key=repr)))
    found = outplay.solve(game, time=LONGEST)
    print(json.dumps([found.seconds, found.outcome, found.margin, found.plies]))


def solve_apart(folder: Path, number: int, source: str) -> list:
    command = [sys.executable, __file__, str(folder), source, "--only", str(number)]
    settings = os.environ | {"PYTHONPATH": source}
    return json.loads(subprocess.check_output(command, env=settings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("other")
    parser.add_argument("--only", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.only is not None:
        return solve_here(arguments.folder, arguments.only)
    print("| Game | Random moves | Outplay | The other | Ratio |\n| --- | --: | --: | --: | --: |")
    ratios = []
    for number, (name, plies, _) in enumerate(POSITIONS):
        ours, *answer = solve_apart(arguments.folder, number, "")
        theirs, *other = solve_apart(arguments.folder, number, arguments.other)
        if max(ours, theirs) < LONGEST and answer != other:
            raise SystemExit(f"{name}: the answers differ: {answer} and {other}")
        ratios.append(theirs / ours)
        cells = f"`{name.replace('.py', '')}`", plies, f"{ours:.1f} s", f"{theirs:.1f} s"
        print(f"| {' | '.join(map(str, cells))} | {ratios[-1]:.1f} |", flush=True)
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
