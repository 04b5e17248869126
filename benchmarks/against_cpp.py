"""Random playouts of two rules files against their line-for-line twins in C++.

    python benchmarks/against_cpp.py GAMES

The two take turns, and each figure is the median of the rounds, in states a second of CPU time.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

import outplay

ROUNDS, SECONDS = 7, 0.5


def compare(source: Path, rules: Path, folder: str) -> str:
    program, game = Path(folder) / source.stem, outplay.load(rules)
    subprocess.run(["c++", "-std=c++17", "-O3", "-march=native", "-o", program, source], check=True)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        result = outplay.bench(game, SECONDS)
        rate, length, _ = map(float, subprocess.check_output([program, str(SECONDS)]).split())
        if abs(result.states_per_second / result.playouts_per_second / length - 1) > 0.01:
            raise SystemExit(f"{source.name} plays another game: its games last {length} plies")
        ours.append(result.states_per_second)
        theirs.append(rate)
    one, other = statistics.median(ours), statistics.median(theirs)
    return f"Outplay {one:,.0f}, C++ {other:,.0f}, ratio {one / other:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted((Path(__file__).parent / "twins").glob("*.cpp")):
            print(f"{source.stem}: {compare(source, games / f'{source.stem}.py', folder)}")


if __name__ == "__main__":
    main()
