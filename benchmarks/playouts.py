"""Random playouts of compiled rules against the same rules in CPython, with compile times.

    python benchmarks/playouts.py GAME ...

Rates are per second of CPU time, on one thread. Each game is compiled in a fresh process with an
empty cache, then loaded from that cache in another.
"""

import argparse
import contextlib
import copy
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import outplay
from outplay import prepare
from outplay.limits import MAX_PLIES

SECONDS = 1.0


def cpython_states_per_second(start: Any) -> float:
    """The plainest loop over the user's own object. Copying the start is left out of the time."""
    chooser, states, spent = random.Random(0), 0, 0.0
    while spent < SECONDS:
        game, length = copy.deepcopy(start), 0
        started = time.process_time()
        while not game.is_over() and length < MAX_PLIES:
            moves = list(game.legal_moves())
            if game.player == outplay.CHANCE and hasattr(game, "chance_weight"):
                game.play(chooser.choices(moves, [game.chance_weight(m) for m in moves])[0])
            else:
                game.play(chooser.choice(moves))
            length += 1
        spent += time.process_time() - started
        states += length
    return states / spent


def seconds_to_prepare(name: str, cache: str) -> float:
    os.environ["OUTPLAY_CACHE_DIR"] = cache
    game = outplay.load(name)
    started = time.perf_counter()
    prepare.rules_for(game)
    return time.perf_counter() - started


def rates(name: str, cache: str) -> tuple[float, float, bool]:
    os.environ["OUTPLAY_CACHE_DIR"] = cache
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        ours = outplay.bench(game := outplay.load(name), SECONDS)
        ratio = ours.states_per_second / cpython_states_per_second(game)
    return ours.playouts_per_second, ratio, ours.compiled


def in_fresh_process(measure: Callable[[str, str], Any], name: str, cache: str) -> Any:
    """Two games may also have modules of the same name."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, name, cache).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+")
    ratios = []
    print("| Game | Playouts a second | Times CPython | Compiles in | Loads in |")
    print("| --- | --: | --: | --: | --: |")
    for name in parser.parse_args().games:
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (in_fresh_process(seconds_to_prepare, name, cache) for _ in range(2))
            playouts, ratio, compiled = in_fresh_process(rates, name, cache)
        ratios += [ratio] if compiled else []
        label = f"`{Path(name).stem}`" + ("" if compiled else " (not compiled)")
        row = f"| {label} | {playouts:,.0f} | {ratio:.0f} | {cold:.1f} s | {warm:.2f} s |"
        print(row, flush=True)
    print(
        f"\n{len(ratios)} compiled; geometric mean {statistics.geometric_mean(ratios):.0f}, "
        f"median {statistics.median(ratios):.0f}"
    )


if __name__ == "__main__":
    main()
