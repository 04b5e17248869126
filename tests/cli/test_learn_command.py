import signal
import subprocess
import sys

import pytest

from outplay.network.estimate import read_estimate


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("outplay.learning.api._LEAST_MATCH_SECONDS", 0.2)


def test_it_learns_measures_and_goes_on(run, run_json):
    text = run("learn tictactoe --games 3000 --out e.npz").stdout
    assert "Played 3,000 games" in text
    assert "Against auto without a learnt estimate, it scored" in text
    (more,) = run_json("learn tictactoe --games 10 --out e.npz")
    assert (more["games"], more["earlier_games"], more["file"]) == (10, 3000, "e.npz")
    assert more["matches"][0]["verdict"] in ("better", "worse", "unclear")
    (copied,) = run_json("learn tictactoe --games 10 --from e.npz --out f.npz --no-match")
    assert (copied["earlier_games"] >= 3000, copied["matches"], copied["helped"]) == (
        True,
        [],
        None,
    )
    for player in "scout:depth=2", "mcts:playouts=9", "auto:time=0.05":
        assert "Best move" in run(f"analyze tictactoe --player {player},estimate=e.npz").stdout


def test_another_games_file_is_replaced_only_on_request(run):
    run("learn tictactoe --games 10 --out e.npz --no-match")
    error = run("learn connect4 --games 10 --out e.npz", status=2).stderr
    assert "other rules" in error
    assert "--fresh" in error
    run("learn connect4 --games 10 --out e.npz --no-match --fresh")
    assert "other rules" in run("match tictactoe scout:estimate=e.npz random", status=2).stderr


@pytest.mark.posix
def test_ctrl_c_keeps_the_work():
    script = (
        "import outplay.arena.running.progress_bar as bar; bar._LOG_SECONDS = 0.5\n"
        "from outplay.cli import main; main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, "learn", "tictactoe", "--time", "600", "--out", "e.npz"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any("games of self-play" in line and "; 0 " not in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "is kept in e.npz" in process.stderr.read()
        assert process.wait() == 130
    assert read_estimate("e.npz")._experience.games > 0
