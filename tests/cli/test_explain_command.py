import os
import subprocess
import sys

import pytest

TREE = "((3 12 8) (2 4 6) (14 5 2))"


def test_a_tree_from_anywhere(run_json, tmp_path):
    file = tmp_path / "my tree (1).txt"
    file.write_text(TREE, encoding="utf-16")
    (result,) = run_json(f"explain '{TREE}'")
    assert [result[key] for key in ("value", "best", "leaves")] == [3, 0, 9]
    assert result["evaluated"] == [0, 1, 2, 3, 6, 7, 8]
    assert run_json(f"explain '{file}'") == run_json("explain -", typed=TREE) == [result]
    assert run_json("explain '3 12 8 2 4 6 14 5 2' --branching 3") == [result]
    assert run_json("explain '-3 1/2 8 2' --branching 2")[0]["value"] == 2
    assert run_json(f"explain '{TREE}' --root min")[0]["value"] == 6


def test_a_game_side_by_side(run_json, run, tmp_path):
    command = "explain tictactoe --moves 'a1 b1 a2 b2' --depth 2 --compare"
    assert [result["proven"] for result in run_json(command)] == [True] * 3
    assert run(f"{command} --out {tmp_path}/table.txt").stdout.count("a3") == 3
    assert (tmp_path / "table.txt").read_text().count("a3") == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'((1 2) (3'", "line 1, column 8"),
        ("missing.json", "no file missing.json"),
        ("'missing tree.txt'", "no file missing tree.txt"),
        ("conect4", "connect4"),
        ("tree.txt --out tree.txt", "overwrite"),
        ("tree.txt --out tree.bmp", ".svg"),
        ("tree.txt --moves a1", "for games"),
        ("tree.txt --stirct", "--strict"),
    ],
)
def test_mistakes(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.txt").write_text(TREE)
    assert message in run(f"explain {arguments}", status=2).stderr
    assert (tmp_path / "tree.txt").read_text() == TREE


def test_an_ascii_terminal_and_no_compiler():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "outplay", "explain", TREE],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "2 <= alpha = 3, so MAX will never allow this: skip 2 children." in done.stdout
    assert "llvmlite" not in done.stderr
    assert " numba" not in done.stderr


def test_options_imply_their_algorithm(run_json):
    (found,) = run_json("explain '((2,3,4) (5,1,2))' --players 3")
    assert (found["algorithm"], found["value"]) == ("maxn", [5, 1, 2])
    (found,) = run_json("explain tictactoe --rounds 3 --policy mast")
    assert [each["number"] for each in found["rounds"]] == [1, 2, 3]


def test_questions_and_worksheets(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not run(f"explain '{TREE}' --question --out q.png").stdout
    assert "--out" in run(f"explain '{TREE}' --question", status=2).stderr
    run("worksheet --count 1 --out week3.pdf")
    starts = {file.name: file.read_bytes()[:4] for file in tmp_path.iterdir()}
    assert starts == {"q.png": b"\x89PNG", "week3.pdf": b"%PDF", "week3-key.pdf": b"%PDF"}
