"""How well the searches keep to `time` and `memory`.

python benchmarks/limits.py
"""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import outplay

LIMIT = 0.1
MOVES = 100


def overruns(name: str, threads: int, compile: bool) -> list[float]:
    """Milliseconds past the limit of each move, by the caller's clock, in ascending order."""
    player = outplay.Scout(time=LIMIT, threads=threads, compile=compile)
    game = outplay.load(name)
    player.choose(game)  # compile
    late = []
    while len(late) < MOVES:
        started = time.perf_counter()
        move = player.choose(game)
        late.append(1000 * (time.perf_counter() - started - LIMIT))
        game.play(move)
        if game.is_over():
            game = outplay.load(name)
    return sorted(late)


def peak_megabytes(search: str, memory: int) -> float:
    """Run in a fresh process, for long enough to fill the table."""
    game = outplay.load("connect4")
    if search == "solve":
        outplay.solve(game, time=6, memory=memory, threads=2)
    else:
        outplay.Scout(time=6, memory=memory, threads=2).analyze(game)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    spawn = multiprocessing.get_context("spawn")
    for search in "solve", "Scout":
        for memory in 1, 1, 64, 256:  # the first run may have to compile
            with ProcessPoolExecutor(1, spawn) as pool:
                peak = pool.submit(peak_megabytes, search, memory).result()
            print(
                f"{search}, memory={memory}: peak {peak:.0f} MB, {peak - memory:+.0f}", flush=True
            )

    cases = ("connect4", 1, True), ("othello", 2, True), ("hex", 1, True), ("othello", 1, False)
    for name, threads, compile in cases:
        late = overruns(name, threads, compile)
        print(
            f"{name}, threads={threads}, compile={compile}: overrun of {LIMIT} s, "
            f"median {late[MOVES // 2]:.1f} ms, 99th of 100 {late[-2]:.1f} ms, "
            f"worst {late[-1]:.1f} ms",
            flush=True,
        )


if __name__ == "__main__":
    main()
