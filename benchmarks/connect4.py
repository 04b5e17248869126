"""The solver against BitBully on Pascal Pons's Connect Four positions, checking both.

    python benchmarks/connect4.py DATA/connect4 [SET[:COUNT] ...] [--rules GAME]

`--rules` names other rules than the built-in ones. Their moves must be the columns, from 0.
Each program keeps its table through a set. They take turns position by position, so that a noisy
machine slows both alike. Times are CPU seconds and leave out compilation.
"""

import argparse
import time
from pathlib import Path
from typing import Any

from bitbully import BitBully, Board

import outplay
from outplay.analyses.solving import Solution, Solver, solve


def score_of(moves: str, solution: Solution) -> int:
    """22 less the number of stones that the winner has played."""
    if solution.plies is None:
        return 0
    score = 22 - (len(moves) + solution.plies + 1) // 2
    return score if solution.outcome == "win" else -score


def read_set(path: Path, count: int | None) -> list[tuple[str, int]]:
    lines = path.read_text().splitlines()[:count]
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


def position_after(rules: str, moves: str) -> Any:
    game = outplay.load(rules)
    for digit in moves:
        game.play(int(digit) - 1)
    return game


def compare(rules: str, positions: list[tuple[str, int]]) -> str:
    solver, peer = Solver(), BitBully(opening_book=None)
    ours = theirs = 0.0
    nodes = 0
    for moves, expected in positions:
        game, board = position_after(rules, moves), Board([int(digit) - 1 for digit in moves])
        started = time.process_time()
        solution = solver.solve(game)
        between = time.process_time()
        peer_score = peer.mtdf(board)
        ours += between - started
        theirs += time.process_time() - between
        nodes += solution.nodes
        if not score_of(moves, solution) == peer_score == expected:
            raise SystemExit(f"{moves}: expected {expected}; BitBully {peer_score}; {solution}")
    return (
        f"{len(positions)} right; Outplay {ours:.2f} s ({nodes:,} nodes), "
        f"BitBully {theirs:.2f} s, ratio {ours / theirs:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", default=["Test_L2_R2", "Test_L1_R2:100"])
    parser.add_argument("--rules", default="connect4")
    arguments = parser.parse_args()
    solve(position_after(arguments.rules, "121212"))
    for choice in arguments.sets:
        name, _, count = choice.partition(":")
        positions = read_set(arguments.folder / name, int(count) if count else None)
        print(f"{name}: {compare(arguments.rules, positions)}", flush=True)


if __name__ == "__main__":
    main()
