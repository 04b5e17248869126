"""How long `outplay explain` takes as a whole command, against starting it for `--version`."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3


def seconds(*arguments: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "outplay", *arguments], check=True, capture_output=True
        )
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    dice = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        leaves = Path(folder, "leaves.txt")
        leaves.write_text(" ".join(str(dice.randrange(1000)) for _ in range(10_000)))
        large = [str(leaves), "--branching", "10"]
        cases = {
            "9 leaves": ["((3 12 8) (2 4 6) (14 5 2))"],
            "10,000 leaves, alpha-beta": large,
            "10,000 leaves, Scout": [*large, "--algorithm", "scout"],
            "10,000 leaves, minimax": [*large, "--algorithm", "minimax"],
            "10,000 leaves, minimax, JSON": [*large, "--algorithm", "minimax", "--json"],
            "10,000 leaves, alpha-beta, HTML": [*large, "--out", str(Path(folder, "page.html"))],
        }
        baseline = seconds("--version")
        print(f"{'--version':32} {baseline:5.2f} s")
        for name, arguments in cases.items():
            taken = seconds("explain", *arguments)
            print(f"{name:32} {taken:5.2f} s  {taken / baseline:4.1f} times --version", flush=True)


if __name__ == "__main__":
    main()
