"""Solve the published positions that take too long for the tests, and check every answer.

python benchmarks/known_values.py DATA [connect4] [boards] [othello] [kalah] [hard]
                                       [--threads N]
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from outplay.analyses.solving import Solution, Solver
from outplay.games.connect4 import ConnectFour
from outplay.games.kalah import Kalah
from outplay.games.othello import Othello

Case = tuple[object, Callable[[Solution], object], object]
"""A position, what to read from its solution, and what that must be."""

Suites = Iterator[tuple[str, str, list[Case]]]
"""Each suite's name, what to prove, and its cases."""

CONNECT_FOUR_SETS = {"L3_R1": 1000, "L2_R1": 1000, "L2_R2": 1000, "L1_R1": 1000, "L1_R2": 1000}


def connect4(data: Path) -> Suites:
    def case(moves: str, score: str) -> Case:
        def score_of(solution: Solution) -> int:
            stones = (len(moves) + (solution.plies or 0) + 1) // 2
            return {"win": 22 - stones, "draw": 0, "loss": stones - 22}[solution.outcome]

        return ConnectFour.from_text(moves), score_of, int(score)

    for name, count in (CONNECT_FOUR_SETS | {"L1_R3": 10}).items():
        lines = (data / "connect4" / f"Test_{name}").read_text().splitlines()[:count]
        yield f"Connect Four {name}", "plies", [case(*line.split()) for line in lines]


def boards(data: Path) -> Suites:
    known = json.loads((data / "connect4/board_sizes.json").read_text())
    cases: list[Case] = []
    for size in "4x4", "5x4", "6x4", "4x5", "5x5":
        outcome = ("draw", "win", "loss")[known["value"][size]]
        expected = outcome, known["last_move_of_decided_games"].get(size)
        game = ConnectFour(*map(int, size.split("x")))
        cases.append((game, lambda solution: (solution.outcome, solution.plies), expected))
    yield "Connect Four boards to 6x4 and 5x5", "plies", cases


def othello(data: Path) -> Suites:
    lines = (data / "othello/fforum-1-19.obf").read_text().splitlines()
    yield "Othello fforum 1 to 19", "margin", list(map(_othello_case, lines))


def kalah(data: Path) -> Suites:
    known = json.loads((data / "solved/kalah.json").read_text())
    sizes = [(pits, seeds) for pits in range(1, 5) for seeds in range(1, 7)]
    sizes += [(5, 1), (5, 2), (6, 1), (6, 2)]
    for capture, name in (True, "margin"), (False, "margin_without_empty_capture"):
        cases: list[Case] = [
            (Kalah(pits, seeds, capture), _margin, known[name][f"{pits},{seeds}"])
            for pits, seeds in sizes
        ]
        yield f"Kalah to (4,6) and (6,2), empty_capture={capture}", "plies", cases


def hard(data: Path) -> Suites:
    lines = (data / "othello/fforum-40-59.obf").read_text().splitlines()
    for number, line in enumerate(lines[:5], 40):
        yield f"Othello fforum {number}", "margin", [_othello_case(line)]
    known = json.loads((data / "solved/kalah.json").read_text())
    yield "Kalah (6,4)", "margin", [(Kalah(), _margin, known["margin"]["6,4"])]


def _othello_case(line: str) -> Case:
    return Othello.from_text(line), _margin, max(map(int, re.findall(r":([+-]\d+)", line)))


def _margin(solution: Solution) -> object:
    return solution.margin


def main() -> None:
    groups = {group.__name__: group for group in (connect4, boards, othello, kalah, hard)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("groups", nargs="*", default=list(groups))
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    for group in arguments.groups:
        for name, prove, cases in groups[group](arguments.data):
            solver = Solver(prove=prove, threads=arguments.threads, memory=1800)
            nodes, seconds, started = 0, 0.0, time.process_time()
            for game, read, expected in cases:
                solution = solver.solve(game)
                if read(solution) != expected:
                    raise SystemExit(f"{name}: expected {expected}, not {solution}, in\n{game}")
                nodes += solution.nodes
                seconds += solution.seconds
            print(
                f"{name}: {len(cases)} right, {nodes:,} nodes, {seconds:.1f} s "
                f"({time.process_time() - started:.1f} s of CPU, with compilation)",
                flush=True,
            )


if __name__ == "__main__":
    main()
