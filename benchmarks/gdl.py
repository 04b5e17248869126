"""Rule sheets: how soon they are ready, and their speed against Sancho's published figures.

    python benchmarks/gdl.py DATA/gdl [NAME ...]

Each sheet is loaded in a fresh process with only the engine in the cache, and then in another.
"""

import argparse
import multiprocessing
import os
import statistics
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import outplay

# States a second in random playouts, from the gdl-perf comparison, on its own machine.
SANCHO = {
    "ticTacToe": 773_722,
    "connectFour": 975_782,
    "breakthrough": 840_430,
    "checkers": 239_832,
    "reversi": 76_783,
}


def measure(path: Path, seconds: float) -> tuple[float, float, bool]:
    warnings.simplefilter("ignore", outplay.SlowRulesWarning)
    started = time.perf_counter()
    game = outplay.load(path)
    ready = time.perf_counter() - started
    result = outplay.bench(game, seconds)
    return ready, result.states_per_second, result.compiled


def in_fresh_process(path: Path, seconds: float) -> tuple[float, float, bool]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, path, seconds).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    names = arguments.names or sorted(path.stem for path in arguments.folder.glob("*.kif"))
    first, again, native = [], [], 0
    with tempfile.TemporaryDirectory() as os.environ["OUTPLAY_CACHE_DIR"]:
        in_fresh_process(Path(__file__).parents[1] / "examples" / "stones.kif", 0.001)
        for name in names:
            path = arguments.folder / f"{name}.kif"
            first.append(in_fresh_process(path, 0.001)[0])
            ready, rate, compiled = in_fresh_process(path, 1 if name in SANCHO else 0.1)
            again.append(ready)
            native += compiled
            peer = f", {rate / SANCHO[name]:.1f} times Sancho's" if name in SANCHO else ""
            print(
                f"{name}: {first[-1]:.1f} s, then {ready:.2f} s; {rate:,.0f} states/s{peer}",
                flush=True,
            )
    ninth = sorted(first)[(9 * len(first) - 1) // 10]
    print(f"{native} of {len(names)} native. Ready in {statistics.median(first):.1f} s (median),")
    print(f"nine in ten within {ninth:.1f} s; from the cache, all within {max(again):.2f} s")


if __name__ == "__main__":
    main()
