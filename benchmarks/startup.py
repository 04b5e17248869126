"""How long the command line takes to answer, beside an empty Python process.

python benchmarks/startup.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHOMP = str(Path(__file__).parent.parent / "examples" / "chomp.py")
ANALYZE = ["-m", "outplay", "analyze", "connect4", "--player", "scout:depth=1"]

RUNS = {
    "Python alone": ["-c", "pass"],
    "outplay --help": ["-m", "outplay", "--help"],
    "first search after installing": ANALYZE,
    "the same search again": ANALYZE,
    "first solve after installing": ["-m", "outplay", "solve", "tictactoe"],
    "solving a new game": ["-m", "outplay", "solve", CHOMP],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"OUTPLAY_CACHE_DIR": cache}
        for label, arguments in RUNS.items():
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, *arguments], env=environment, check=True, capture_output=True
            )
            print(f"{label}: {time.perf_counter() - started:.2f} s", flush=True)


if __name__ == "__main__":
    main()
