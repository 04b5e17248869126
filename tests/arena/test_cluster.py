"""Matches on a real Dask scheduler and worker processes, all on loopback."""

import contextlib
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from arena.toys import Fragile, Highest, Says, Whim
from distributed import Client

import outplay
from outplay.arena.playing.plan import make_plan
from outplay.arena.running import cluster as dispatching
from outplay.arena.running import connecting, roster
from outplay.arena.running.dispatch import play_all
from outplay.errors import moves_before

QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
FILES = {
    "sizes.py": "STONES = 21\n",
    "take.py": """
from sizes import STONES

class Take:
    def __init__(self):
        self.stones, self.player = STONES, 0

    def legal_moves(self):
        return range(1, min(self.stones, 3) + 1)

    def play(self, move):
        self.stones -= move
        self.player = 1 - self.player

    def is_over(self):
        return self.stones == 0

    def payoff(self, player):
        return int(player != self.player)
""",
    "bot.py": """
import time

class Bot:
    def choose(self, game):
        from tricks.picking import pick

        time.sleep(0.001)  # so that games on two threads would overlap
        return pick(game.legal_moves())
""",
    "tricks/__init__.py": "",
    "tricks/picking.py": "from . import luck\npick = lambda moves: luck.random.choice(moves)\n",
    "tricks/luck.py": "import random\n",
}


def until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def open(self):
        file = self.folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def _start(self, *arguments):
        own_cache = {"OUTPLAY_CACHE_DIR": str(Path(os.environ["OUTPLAY_CACHE_DIR"], "cluster"))}
        command = [sys.executable, "-m", "dask", *map(str, arguments), *QUIET]
        environment = os.environ | own_cache | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment))

    def staff(self, count):
        for _ in range(count - len(self.workers)):
            self._start("worker", self.address, "--no-nanny", "--nthreads", "2")
        until(lambda: len(self.client.nthreads()) == count)

    @property
    def workers(self):
        return [process for process in self.processes[1:] if process.poll() is None]

    def players(self):
        return [child for w in self.workers for child in psutil.Process(w.pid).children()]

    def tasks(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    def close(self):
        with contextlib.suppress(Exception):
            self.client.close(timeout=1)
        for process in self.processes:
            process.kill()
            process.wait()


@contextlib.contextmanager
def started(folder):
    with contextlib.closing(Cluster(folder)) as cluster:
        cluster.open()
        yield cluster


@pytest.fixture(scope="module")
def lasting(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(lasting):
    lasting.staff(2)
    return lasting


@pytest.fixture
def home(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "home" / name).write_text(text)
    return tmp_path / "home"


def test_the_games_are_those_of_one_job_though_a_worker_is_killed(cluster, home, monkeypatch):
    players = [home / "bot.py", "mcts:playouts=20"]
    plan = make_plan(home / "take.py", players, games=200, seed=5, opening_plies=1)
    alone = list(play_all(plan, 1))
    assert not any(game.reason for game in alone)

    def pack_and_hide(plan, pack=dispatching.pack):
        parcel = pack(plan)
        shutil.rmtree(home)
        return parcel

    monkeypatch.setattr(dispatching, "pack", pack_and_hide)
    games = []
    for game in play_all(plan, None, cluster=cluster.address):
        games.append(game)
        assert len(games) % 20 or cluster.tasks() <= 16
        if len(games) == 10:
            assert all(psutil.Process(worker.pid).children() for worker in cluster.workers)
            cluster.workers[0].kill()
    assert games == alone
    assert len(cluster.workers) == 1
    until(lambda: not cluster.tasks() and not cluster.players())


def test_the_stored_games_are_those_of_one_job_though_a_worker_is_killed(cluster, tmp_path):
    def kill_midway(result):
        if result.games == 20:
            cluster.workers[0].kill()

    match = functools.partial(outplay.match, "connect4", Whim(), "random", games=400, seed=3)
    match(store=tmp_path / "one.db", jobs=1)
    match(store=tmp_path / "many.db", cluster=cluster.address, progress=kill_midway)
    alone = list(outplay.Store(tmp_path / "one.db"))
    assert len(alone) == 400 and list(outplay.Store(tmp_path / "many.db")) == alone
    assert len(cluster.workers) == 1


class Stopper:
    """Stops a worker while that worker is playing one of its games."""

    def __init__(self, pid):
        self.pid = pid

    def choose(self, game):
        if os.getppid() == self.pid:
            os.kill(self.pid, signal.SIGSTOP)
        return min(game.legal_moves())


@pytest.mark.posix
@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_stopped_worker_is_played_around(cluster, monkeypatch, from_the_start):
    monkeypatch.setattr(roster, "SILENT_SECONDS", 2)
    worker = cluster.workers[0]
    plan = make_plan("connect4", [Stopper(worker.pid), "random"], games=200, seed=3)
    if from_the_start:
        worker.send_signal(signal.SIGSTOP)
    try:
        games = list(play_all(plan, None, cluster=cluster.address))
        assert psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED
        assert len(cluster.client.nthreads()) == 2  # Dask hasn't yet given it up
    finally:
        worker.kill()
    assert games == list(play_all(plan, 1))
    until(lambda: len(cluster.client.nthreads()) == 1 and not cluster.tasks())


def test_a_rule_sheet_travels(cluster, tmp_path):
    sheet = next((Path(__file__).parents[2] / "examples").rglob("*.kif"))
    plan = make_plan(shutil.copy(sheet, tmp_path), [Whim(), Whim()], games=4)
    (tmp_path / sheet.name).unlink()
    assert list(play_all(plan, None, cluster=cluster.client)) == list(play_all(plan, 1))
    assert cluster.client.status == "running"


def test_a_learnt_estimate_travels(cluster, tmp_path):
    outplay.learn("tictactoe", None, file := tmp_path / "e.npz", games=5_000, match=False)
    plan = make_plan("tictactoe", ["random", f"mcts:playouts=5,estimate={file}"], games=8)
    file.unlink()
    assert list(play_all(plan, None, cluster=cluster.client)) == list(play_all(plan, 1))


@pytest.mark.parametrize("game", ["leduc", "goofspiel:cards=4"])
def test_the_deals_are_those_of_one_job(cluster, game):
    plan = make_plan(game, ["random", "mcts:playouts=20"], games=8)
    assert list(play_all(plan, None, cluster=cluster.client)) == list(play_all(plan, 1))


def test_faults_are_judged_as_they_are_here(cluster):
    class Fails:
        def choose(self, game):
            return time.sleep(1000) if game.player else os._exit(3)

    options = {"games": 2, "opening_plies": 0, "hang_seconds": 0.5, "cluster": cluster.client}
    assert outplay.match(Highest(), Says(1), Fails(), **options).players[1].forfeits == 2
    with pytest.raises(outplay.RulesError, match="ZeroDivisionError") as caught:
        outplay.match(Fragile(), Says(3), Says(4), cluster=cluster.client)
    assert moves_before(caught.value) == ["1", "2", "3", "4"]
    assert len(cluster.workers) == 2


@pytest.mark.posix
def test_ctrl_c_cancels_the_work(cluster, tmp_path):
    mark = tmp_path / "thinking"
    (tmp_path / "stuck.py").write_text(
        f"class Stuck:\n def choose(self, game):\n  open({str(mark)!r}, 'w')\n  while True: pass"
    )
    command = ["match", "tictactoe", "stuck.py", "stuck.py", "--cluster", cluster.address]
    with subprocess.Popen(
        [sys.executable, "-m", "outplay", *command],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as client:
        try:
            until(mark.exists)
            client.send_signal(signal.SIGINT)
            assert client.wait(30) == 130
        finally:
            client.kill()
    assert not cluster.players()
    until(lambda: not cluster.tasks())


def quick_match(cluster):
    return outplay.match(Highest(), Says(1), Says(2), cluster=cluster)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("import platform as m; m.python_version = lambda: '3.2.1'", "has Python 3.2.1"),
        ("import importlib.metadata as m; m.version = lambda _: '0.0.7'", "has Outplay 0.0.7"),
        (
            "import importlib.metadata as m; m.version = lambda _: m.distribution('absent')",
            "doesn't have Outplay",
        ),
    ],
)
def test_a_worker_with_other_software_is_named(cluster, change, words):
    worker = min(cluster.client.nthreads())
    keep = "import platform as p, importlib.metadata as m; p.kept = p.python_version, m.version\n"
    undo = "import platform as p, importlib.metadata as m; p.python_version, m.version = p.kept"
    cluster.client.run(exec, keep + change, {}, workers=[worker])
    try:
        with pytest.raises(outplay.OutplayError, match=f"worker at {worker} {words}"):
            quick_match(cluster.address)
    finally:
        cluster.client.run(exec, undo, {}, workers=[worker])


def test_a_workers_address_is_not_a_schedulers(cluster):
    with pytest.raises(outplay.OutplayError, match="a worker's address"):
        quick_match(min(cluster.client.nthreads()))


@pytest.mark.posix
def test_a_cluster_without_workers_and_then_without_a_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatching, "FIRST_WORKER_SECONDS", 0.2)
    with started(tmp_path) as cluster:
        with pytest.raises(outplay.OutplayError, match="has no workers"):
            quick_match(cluster.address)
        cluster.staff(1)
        cluster.workers[0].send_signal(signal.SIGSTOP)
        with pytest.raises(outplay.OutplayError, match="has no workers that answer"):
            quick_match(cluster.address)
        cluster.workers[0].send_signal(signal.SIGCONT)
        plan = make_plan(Highest(), [Says(1), Says(2)], games=10**9)
        with pytest.raises(outplay.OutplayError, match="doesn't answer"):
            for _ in play_all(plan, None, cluster=cluster.address):
                cluster.processes[0].kill()


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_with_no_scheduler(listens, monkeypatch):
    monkeypatch.setattr(connecting, "ANSWER_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        with pytest.raises(outplay.OutplayError, match="no Dask scheduler answers"):
            quick_match(f" TCP://127.0.0.1:{ours.getsockname()[1]} ")


@pytest.mark.parametrize("given", ["", "no port", "tcp://", "ftp://:1", "127.0.0.1:99999", 8786])
def test_a_malformed_address(given):
    with pytest.raises(outplay.OptionError, match="cluster must be"):
        quick_match(given)


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(outplay.OptionError, match=r"install.*\[cluster\]"):
        quick_match(object())
