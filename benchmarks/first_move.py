"""CPU time of a whole process that makes its first move with an empty cache.

    python benchmarks/first_move.py [--source wheel|git] GAME ...

Outplay is installed in a fresh virtual environment, from a wheel of this checkout or from its git
URL, which gives the last commit.
"""

import argparse
import os
import subprocess
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOVE = "import outplay, sys; outplay.best_move(outplay.load(sys.argv[1]), time=0.1)"


def install(source: str, folder: Path) -> Path:
    venv.create(folder / "venv", with_pip=True)
    python = folder / "venv" / "bin" / "python"
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        package = str(next(folder.glob("*.whl")))
    subprocess.run([*pip, "install", package], check=True)
    return python


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", choices=["wheel", "git"], default="wheel")
    parser.add_argument("games", nargs="+")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as folder:
        python = install(arguments.source, Path(folder))
        print("| Game | Empty cache | Again |\n| --- | --: | --: |")
        for number, game in enumerate(arguments.games):
            environment = os.environ | {"OUTPLAY_CACHE_DIR": f"{folder}/cache{number}"}
            cells = []
            for _ in range(2):
                before = children_seconds()
                subprocess.run([python, "-I", "-c", MOVE, game], env=environment, check=True)
                cells.append(f"{children_seconds() - before:.1f} s")
            print(f"| `{Path(game).stem}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
