"""The solver on two threads against one, by the clock.

python benchmarks/threads.py DATA/connect4/Test_L1_R3 [COUNT]
"""

import argparse
from pathlib import Path

import outplay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    parser.add_argument("count", type=int, nargs="?", default=10)
    arguments = parser.parse_args()
    solvers = [outplay.Solver(threads=threads) for threads in (1, 2)]
    seconds, nodes = [0.0, 0.0], [0, 0]
    for line in outplay.load_batch("connect4", arguments.positions)[: arguments.count]:
        solutions = [solver.solve(line.game) for solver in solvers]
        if len({(solution.margin, solution.plies) for solution in solutions}) > 1:
            raise SystemExit(f"{line.position}: the answers differ: {solutions}")
        for index, solution in enumerate(solutions):
            seconds[index] += solution.seconds
            nodes[index] += solution.nodes
    print(f"One thread {seconds[0]:.1f} s ({nodes[0]:,} nodes), two {seconds[1]:.1f} s ", end="")
    print(f"({nodes[1]:,} nodes): {seconds[0] / seconds[1]:.2f} times as fast")


if __name__ == "__main__":
    main()
