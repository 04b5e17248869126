"""Matches in several processes: the same games, from anywhere, and nothing left behind."""

import dataclasses
import math
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from arena.toys import Fragile, Highest, Says, Whim

import outplay
from outplay.arena.playing.entrants import enter
from outplay.arena.playing.plan import Plan
from outplay.arena.running import dispatch
from outplay.arena.running.shipping import pack
from outplay.errors import moves_before
from outplay.introspect.watching import survey_game

RULES = """
import dataclasses, enum, functools
import outplay

class Side(enum.Enum):
    FIRST, SECOND = 0, 1

@functools.cache
def takes(stones):
    return tuple(range(1, min(stones, 3) + 1))

@dataclasses.dataclass
class Take:
    stones: int = 17
    side: Side = Side.FIRST

    @property
    def player(self):
        return self.side.value

    def legal_moves(self):
        return takes(self.stones)

    def play(self, move):
        self.stones -= move
        self.side = Side.SECOND if self.side is Side.FIRST else Side.FIRST

    def is_over(self):
        return self.stones == 0

    def payoff(self, player):
        return int(player != self.player)

def fours(game, player):
    return 1 if (game.stones % 4 == 0) != (game.player == player) else -1

class Spy:
    "Forfeits unless the rules come compiled from the cache, and the source is there too."

    def choose(self, game):
        from outplay import prepare
        from outplay.support import activity
        assert prepare.rules_for(game, estimate=fours).compiled
        assert activity.compile_meter().seconds == 0, "compiled again"
        assert prepare.rules_for(game, estimate=lambda game, player: 1).compiled
        activity.compile_meter().seconds = 0
        return 1
"""
MATCH = """
result = outplay.match(Take(), outplay.Scout(depth=1, estimate=fours), Spy(), games=4, jobs=2)
print("RESULT", result.games, [player.forfeits for player in result.players], result.warnings)
"""
CELLS = """
import sys
from IPython.core.interactiveshell import InteractiveShell
for cell in sys.argv[1:]:
    InteractiveShell.instance().run_cell(cell, store_history=True).raise_error()
"""
FROM_FILE = """
import outplay, os
from outplay.loading.modules import load_module
globals().update({k: v for k, v in vars(load_module("in/rules.py")).items() if k[0] != "_"})
os.remove("in/rules.py")
"""


@pytest.mark.parametrize("home", ["script", "notebook", "loaded file"])
def test_code_from_anywhere_runs_compiled_in_the_workers(home, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "rules.py").write_text(RULES)
    (tmp_path / "script.py").write_text(RULES + MATCH)
    arguments = {
        "script": ["script.py"],
        "notebook": ["-c", CELLS, RULES, MATCH],
        "loaded file": ["-c", FROM_FILE + MATCH],
    }[home]
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    ran = subprocess.run(
        [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ran.stdout.count("RESULT") == ran.stdout.count("RESULT 4 [0, 0]") == 1, ran


def test_every_kind_of_rules_keeps_its_fingerprint_on_the_way(shared):
    games = [outplay.load(file) for file in sorted((shared / "games").glob("*.py"))]
    script = (
        "import sys; from outplay.arena.running.shipping import unpack\n"
        "from outplay.introspect.watching import survey_game\n"
        "for game in unpack(sys.stdin.buffer.read()):\n"
        "    print(type(game).__name__, survey_game(game, None, ()).digest().hex())"
    )
    ran = subprocess.run([sys.executable, "-c", script], input=pack(games), capture_output=True)
    here = [f"{type(g).__name__} {survey_game(g, None, ()).digest().hex()}" for g in games]
    assert ran.stdout.decode().splitlines() == here, ran.stderr.decode()


def test_the_games_are_the_same_for_any_number_of_jobs(monkeypatch):
    game = outplay.load("connect4")
    plan = Plan(game, enter(game, [Whim(), "mcts:playouts=30", "scout:nodes=300"]), 6, 7, 2, 1000)
    alone = list(dispatch.play_all(plan, 1))
    assert list(dispatch.play_all(plan, 3)) == alone
    some = alone[1::3]
    assert list(dispatch.play_all(plan, 2, (played.ticket for played in some))) == some
    plan = dataclasses.replace(plan, hang_seconds=math.inf)
    assert list(dispatch.play_all(plan, 1)) == alone  # in this process

    asked = []

    def time_passes():
        asked.append(None)
        return 0 if len(asked) < 100 else 100

    # Left to choose, it starts here and then hands over in the middle of a game.
    monkeypatch.setattr(dispatch, "all_threads", lambda: 2)
    monkeypatch.setattr(dispatch, "perf_counter", time_passes)
    assert list(dispatch.play_all(plan, None)) == alone
    assert len(asked) == 100


def test_an_error_in_the_rules_comes_back_with_its_moves():
    with pytest.raises(outplay.RulesError, match=r"(?s)ZeroDivisionError.*toys\.py") as caught:
        outplay.match(Fragile(), Says(3), Says(4), jobs=2)
    assert moves_before(caught.value) == ["1", "2", "3", "4"]


LOCK = threading.Lock()


class Rooted:
    def choose(self, game):
        with LOCK:
            return 2


def test_a_bot_that_cannot_travel_plays_here():
    with pytest.warns(RuntimeWarning, match="one at a time.*lock"):
        result = outplay.match(Highest(), Rooted(), Says(0), games=4, jobs=2, opening_plies=0)
    assert result.players[0].wins == 4


STUCK = """
import os
class Stuck:
    def choose(self, game):
        os.write(2, b"%d\\n" % os.getpid())
        while True:
            pass
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.posix
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (9, -9)])
def test_workers_end_with_the_match(sent, status, tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK)
    command = ["-m", "outplay", "match", "tictactoe", "stuck.py", "stuck.py", "--jobs", "2"]
    with subprocess.Popen(
        [sys.executable, *command],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            workers = [parent.stderr.readline().strip() for _ in range(2)]
            assert all(map(is_running, workers))
            parent.send_signal(sent)
            assert parent.wait(30) == status
        finally:
            parent.kill()
    for _ in range(300):
        if not any(map(is_running, workers)):
            return
        time.sleep(0.1)
    pytest.fail("a worker outlived the match")


def test_derived_predicates_give_the_same_games_in_every_process():
    game, players = outplay.load("kalah:pits=5"), ["mcts:policy=past,playouts=40", "auto:nodes=500"]
    one, two = (outplay.match(game, *players, games=12, jobs=jobs) for jobs in (1, 2))
    assert one == two


def test_a_subclass_of_a_built_in_player_travels_by_value():
    class Shallow(outplay.Scout):
        def __init__(self, plies=2):
            super().__init__(depth=plies)

    here, there = (outplay.match("tictactoe", Shallow(), "random", games=6, jobs=n) for n in (1, 2))
    assert here == there


def test_workers_serve_a_python_that_lacks_memfd_create(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    one, two = (outplay.match("tictactoe", "random", "random", games=8, jobs=n) for n in (1, 2))
    assert [player.wins for player in two.players] == [player.wins for player in one.players]
