"""Shortest solutions of shuffled 15-puzzles, by their length.

python benchmarks/puzzles.py [COUNT]
"""

import argparse
import collections
import statistics
from pathlib import Path

import outplay

RULES = Path(__file__).parents[1] / "examples" / "fifteen.py"
SHUFFLES = 56


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=40)
    times = collections.defaultdict(list)
    for seed in range(parser.parse_args().count):
        solution = outplay.solve(outplay.load(f"{RULES}:shuffles={SHUFFLES},seed={seed}"))
        times[solution.plies].append(solution.seconds)
    print("| Moves | Puzzles | Median | Longest |\n| --: | --: | --: | --: |")
    for plies, seconds in sorted(times.items()):
        middle = statistics.median(seconds)
        print(f"| {plies} | {len(seconds)} | {middle:.2f} s | {max(seconds):.2f} s |")


if __name__ == "__main__":
    main()
