import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import outplay
from outplay import OptionError, Store

ENGINE = Path(__file__).with_name("engine.py")
PILE = Path(__file__).parent.parent / "arena" / "data" / "pile.py"


class Last:
    def choose(self, game):
        return list(game.legal_moves())[-1]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "what it heard.log"


def program(fault, log, more=""):
    return f'program:"{sys.executable}" -I -S "{ENGINE}" {fault} "{log}" {more}'


def heard(log, word):
    lines = (line.split("\t") for line in log.read_text(encoding="utf-8").splitlines())
    return [fields for first, *fields in lines if first == word]


def survivors(log):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids, deadline = [int(pid) for (pid,) in heard(log, "pid")], time.monotonic() + 20
    assert pids
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(is_running, pids))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_program_plays_as_the_same_bot_in_python_does(jobs, log, tmp_path):
    for name, player in (("program", program("none", log)), ("bot", Last())):
        outplay.match("connect4", player, "random", games=4, jobs=jobs, store=tmp_path / name)
    by_program, by_bot = ([g.moves for g in Store(tmp_path / n)] for n in ("program", "bot"))
    assert by_program == by_bot
    assert len(by_bot) == 4
    assert not survivors(log)


def test_it_is_told_its_seat_the_moves_so_far_and_its_time(log):
    player = program("none", log, ",time=0.25")
    outplay.match(PILE, player, Last(), games=2, jobs=1, moves="one", opening_plies=0)
    assert heard(log, "outplay") == [["1"]] * 2
    assert sorted(zip(heard(log, "player"), heard(log, "moves"), strict=True)) == [
        (["0"], ["one", "two"]),
        (["0"], ["one", "two", "two", "two"]),
        (["1"], ["one"]),
        (["1"], ["one", "two", "two"]),
    ]
    assert heard(log, "time") == [["0.25"]] * 4


def test_it_is_told_no_secret(log):
    result = outplay.match("kuhn", program("none", log), "random", games=4, jobs=1, opening_plies=0)
    assert result.players[0].forfeits == 0
    cards = [re.findall(r"\b[JQK]\b", " ".join(view)) for view in heard(log, "view")]
    assert [len(seen) for seen in cards] == [1] * len(heard(log, "go"))
    assert cards


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "ended (exit status 1) after writing 'out of cheese'"),
        ("hang", "hung: no answer in 3 s"),
        ("lines", "flooded its output"),
        ("line", "flooded its output"),
        ("errors", "flooded its output"),
        ("illegal", "played 'z9', but the legal moves are 1, 2, 3"),
        ("bytes", "played '\ufffd\ufffd'"),
    ],
)
def test_a_program_at_fault_forfeits_and_leaves_nothing_running(fault, reason, log):
    patience = 3 if fault == "hang" else 60
    result = outplay.match(
        "connect4", program(fault, log), Last(), games=2, jobs=2, hang_seconds=patience
    )
    (culprit,) = (player for player in result.players if player.forfeits)
    assert (culprit.name.startswith("program:"), culprit.forfeits) == (True, 2)
    assert reason in culprit.first_forfeit.reason
    assert not survivors(log)


def test_resigning_is_a_loss_and_no_forfeit(log, tmp_path):
    store = tmp_path / "a.db"
    result = outplay.match("connect4", program("resign", log), "random", games=2, store=store)
    assert sorted((p.wins, p.losses, p.forfeits) for p in result.players) == [(0, 2, 0), (2, 0, 0)]
    assert [game.ending for game in Store(store)] == ["resigned"] * 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_killed_match_leaves_nothing_running(jobs, log):
    words = ["match", "connect4", program("hang", log), "random", "--jobs", str(jobs)]
    with subprocess.Popen([sys.executable, "-m", "outplay", *words]) as match:
        try:
            while not (log.exists() and heard(log, "hanging")):
                assert match.poll() is None
                time.sleep(0.05)
        finally:
            match.kill()
    assert not survivors(log)


def test_no_shell_reads_the_command(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["$HOME", "%PATH%", "*", ";", "|", "&&", ">made", "`pwd`", r"C:\new", "a:b=c"]
    player = program("none", log, " ".join(words) + ' "a, time=c",time=2')
    outplay.match(PILE, player, "random", games=2, jobs=1)
    assert heard(log, "arguments") == [[*words, "a, time=c"]] * 2
    assert list(tmp_path.iterdir()) == [log]


@pytest.mark.posix
def test_a_path_is_a_program(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (engine := tmp_path / "engine").write_text(f"#!{sys.executable}\n{ENGINE.read_text()}")
    with pytest.raises(OptionError, match="isn't executable"):
        outplay.match(PILE, "./engine", "random")
    engine.chmod(0o755)
    player, store = f'./engine none "{log.name}"', tmp_path / "a.db"
    result = outplay.match(PILE, player, "random", games=2, jobs=1, store=store)
    assert [player.forfeits for player in result.players] == [0, 0]
    outplay.match(PILE, player, "random", games=4, jobs=1, store=store)
    engine.write_text(engine.read_text() + "# a new version\n")
    with pytest.raises(outplay.OutplayError, match="another version of"):
        outplay.match(PILE, player, "random", games=6, store=store)


@pytest.mark.parametrize(
    ("game", "player", "message"),
    [
        ("connect4", "./no-such-engine", "neither a file nor on the PATH"),
        ("connect4", "uci:", "name the program"),
        ("connect4", 'program:"never closed', "never closed"),
        ("connect4", "python", "there is no player 'python'"),
        ("connect4", f"uci:{sys.executable}", "UCI spells a move like e2e4"),
        ("pig", f"gtp:{sys.executable}", "two players, with no secrets and no luck"),
    ],
)
def test_refusals(game, player, message):
    with pytest.raises(OptionError, match=message):
        outplay.match(game, player, "random", games=2)
