"""Stored matches: the cost of a game at two sizes, fresh and resumed, and two jobs against one.

python benchmarks/matches.py [--games 100000] [--only size|jobs]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SHORT = ["tictactoe", "random", "random", "--jobs", "1"]
LONG = ["connect4", "mcts:playouts=5000", "mcts:playouts=2500"]


def run(*words: object) -> tuple[float, float]:
    """Seconds a game, and the command's peak memory in megabytes."""
    command = [sys.executable, "-m", "outplay", "match", *map(str, words), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        result = json.loads(process.stdout.read())
        peak = os.wait4(process.pid, 0)[2].ru_maxrss
    return result["seconds"] / result["games"], peak / (1e6 if sys.platform == "darwin" else 1e3)


def sizes(folder: Path, games: int) -> None:
    for stage in ("played", "resumed"):
        found = []
        for size in (games // 10, games):
            found.append(run(*SHORT, "--games", size, "--store", folder / f"{size}.db"))
            print(f"{size:>9,} {stage}: {found[-1][0] * 1e6:.0f} µs a game, {found[-1][1]:.1f} MB")
        time, memory = (large / small for small, large in zip(*found, strict=True))
        print(f"Ten times the games, {stage}: time a game x{time:.2f}, memory x{memory:.2f}")


def jobs(folder: Path, games: int) -> None:
    run(*LONG, "--games", 2)  # compiles
    one, two = (
        run(*LONG, "--games", games, "--jobs", count, "--store", folder / f"jobs{count}.db")[0]
        for count in (1, 2)
    )
    print(f"Games a second: {1 / one:.1f} with one job, {1 / two:.1f} with two, x{one / two:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000, help="short games, at most")
    parser.add_argument("--long-games", type=int, default=400, help="for comparing jobs")
    parser.add_argument("--only", choices=["size", "jobs"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "jobs":
            sizes(Path(folder), arguments.games)
        if arguments.only != "size":
            jobs(Path(folder), arguments.long_games)


if __name__ == "__main__":
    main()
