"""Outplay as a user gets it: installed outside the checkout, or in a notebook."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CHOMP = ROOT / "examples" / "chomp.py"
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]

FIRST_MOVE = """
import gc, importlib, pathlib, sys
import outplay
from outplay.native import kernel, prebuilt

game = outplay.load("rules.py:width=4,height=4")
print(game.move_name(outplay.solve(game).best))
outplay.best_move(game, time=0.1)
used_numba = "numba" in sys.modules
site = pathlib.Path(outplay.__file__).parent.parent
for file in (site / "outplay").rglob("*.py"):
    if b"Kernel(" in (text := file.read_bytes()) or b"kernel_for(" in text:
        importlib.import_module(".".join(file.relative_to(site).with_suffix("").parts))
kernels = [item for item in gc.get_objects() if type(item) is kernel.Kernel]
assert len(kernels) > 10
print([k._description for k in kernels if not prebuilt.read(k._source_key())], used_numba)
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    shutil.copytree(ROOT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def wheel_from_git(source):
    """pip builds one in the same way to install from a git URL."""
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *step, cwd=source)
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", source.parent / "dist", f"git+{source.as_uri()}")
    (wheel,) = (source.parent / "dist").glob("*.whl")
    return wheel


def test_an_installed_copy_solves_a_users_file(tmp_path, source):
    site, home = tmp_path / "site", tmp_path / "home"
    run(*PIP, "install", *OFFLINE, "--target", site, wheel_from_git(source))
    shutil.rmtree(source)
    home.mkdir()
    shutil.copy(CHOMP, home / "rules.py")
    there = {"cwd": home, "env": os.environ | {"PYTHONPATH": str(site)}}
    there["env"]["OUTPLAY_CACHE_DIR"] = str(home / "cache")

    found = run(sys.executable, "-c", "import outplay; print(outplay.__file__)", **there)
    assert Path(found.strip()).is_relative_to(site)
    script = site / "bin" / "outplay"
    result = json.loads(run(script, "solve", "rules.py:width=4,height=4", "--json", **there))
    assert (result["outcome"], result["best"], result["compiled"]) == ("win", "b2", True)
    assert run(sys.executable, "-c", FIRST_MOVE, **there).split() == ["b2", "[]", "False"]


def test_a_game_defined_in_a_notebook_cell_compiles_and_can_be_redefined(tmp_path):
    solve = "import outplay; s = outplay.solve(Chomp(3, 3)); print(s.compiled, s.margin)"
    cells = [
        CHOMP.read_text(),
        solve,
        CHOMP.read_text().replace("return 1 if", "return 5 if"),
        solve,
    ]
    notebook = (
        "from IPython.core.interactiveshell import InteractiveShell\n"
        f"for cell in {cells!r}:\n"
        "    InteractiveShell.instance().run_cell(cell, store_history=True).raise_error()\n"
    )
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    output = run(sys.executable, "-c", notebook, cwd=tmp_path, env=environment)
    results = [line.split() for line in output.splitlines() if line.startswith(("True", "False"))]
    assert [(compiled, float(margin)) for compiled, margin in results] == [("True", 1), ("True", 5)]
