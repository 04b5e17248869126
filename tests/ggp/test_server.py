"""A manager on loopback plays whole matches, in each server's dialect."""

import contextlib
import itertools
import random
import re
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from outplay.gdl.game import GdlGame
from outplay.ggp import protocol
from outplay.ggp.protocol import GgpPlayer
from outplay.ggp.server import GgpServer

EXAMPLES = Path(__file__).parents[2] / "examples"
CLOCK = 2


@pytest.fixture(scope="module")
def port():
    command = [sys.executable, "-m", "outplay", "ggp", "--port", "0", "--name", "tester"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r"127\.0\.0\.1, port (\d+)", process.stdout.readline())[1])
        finally:
            process.kill()


def exchange(port, request, encoding="utf-8"):
    """Reads to the end of the stream, as Dresden does."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(request)
        head, _, body = connection.makefile("rb").read().decode(encoding).partition("\r\n\r\n")
    return int(head.split()[1]), head, body


class Manager:
    def __init__(self, port, dresden=False):
        self.port, self.spell = port, str.upper if dresden else str
        self.headers = "Content-type: text/acl\r\nContent-length" if dresden else (
            "Host: 127.0.0.1\r\nContent-Type: text/acl\r\nContent-Length"
        )  # fmt: skip

    def post(self, message):
        body = self.spell(message).encode()
        return exchange(
            self.port, f"POST / HTTP/1.0\r\n{self.headers}: {len(body)}\r\n\r\n".encode() + body
        )

    def ask(self, message, clock=60):
        sent = time.monotonic()
        status, head, body = self.post(message)
        assert (status, "text/acl" in head, f"Content-Length: {len(body)}" in head) == (
            200,
            True,
            True,
        ), body
        assert time.monotonic() - sent < clock, "late"
        return body

    def play_match(self, text, role, between=lambda: None):
        """The manager's own rules come from the other reasoner."""
        rules, chooser = re.sub(r";.*", "", text), random.Random(0)
        game, last = GdlGame(self.spell(rules.replace(UNGROUNDABLE, "")), ground=False), "NIL"
        assert (
            self.ask(f"(START m.1 {game.roles[role]} ({rules}) {CLOCK} {CLOCK})", CLOCK) == "ready"
        )
        while not game.is_over():
            between()
            joint = [chooser.choice(game.moves_of(seat)) for seat in range(game.players)]
            joint[role] = self.ask(f"(PLAY m.1 {last})", CLOCK)
            assert joint[role] in game.moves_of(role)
            game.play_joint(joint)
            last = f"({' '.join(joint)})"
        assert self.ask(f"(STOP m.1 {last})") == "done"
        return game.payoff(role)


def sheet(name):
    return (EXAMPLES / f"{name}.kif").read_text()


@pytest.mark.parametrize("dresden", [False, True])
def test_whole_matches_with_one_two_and_three_roles(port, dresden, shared):
    manager = Manager(port, dresden)
    assert manager.play_match(sheet("bridges"), 0) == 100
    assert manager.play_match(sheet("stones"), 0) == 100
    assert manager.play_match(sheet("pennies"), 1) != 20
    manager.play_match((shared / "data/gdl/tictactoe_3player.kif").read_text(), 2)


def test_bad_requests_do_not_disturb_a_match(port):
    manager = Manager(port)
    stalled = socket.create_connection(("127.0.0.1", port))
    stalled.sendall(b"POST / HTTP/1.0\r\nContent-Length: 50\r\n\r\n(PLAY m.1")

    def meddle():
        for message in "", "(", "INFO", "(DANCE)", "(PLAY m.1)", "(PLAY m.1 (a b))", "(PLAY m.1 x)":
            assert manager.post(message)[0] == 400
        for message in (
            "(PLAY other NIL)",
            "(STOP other NIL)",
            "(ABORT other)",
            "(START b r () 1 1)",
        ):
            assert manager.ask(message) == "busy"
        assert exchange(port, b"POST / HTTP/1.0\r\nContent-Length: 99999999\r\n\r\n")[0] == 413
        assert exchange(port, b"POST / HTTP/1.0\r\n\r\n")[0] == 411
        assert manager.ask("(INFO)") == "((name tester) (status busy))"

    with stalled:
        assert manager.play_match(sheet("stones"), 0, meddle) == 100


def test_the_small_requests(port):
    manager = Manager(port)
    assert manager.ask("(info)") == "((name tester) (status available))"
    assert manager.ask("(PING)") == manager.ask("(PREVIEW ((role r)) 5)") == "ready"
    assert "Access-Control-Allow-Origin: *" in exchange(port, b"OPTIONS / HTTP/1.1\r\n\r\n")[1]
    assert "line 2: the variable ?x" in manager.post("(START a r ((role r) (goal r ?x)) 1 1)")[2]
    assert "there is no role s" in manager.post("(START a s ((role r)) 1 1)")[2]
    assert "a clock must be" in manager.post("(START a r ((role r)) nan 1)")[2]
    assert manager.ask(f"(START a first ({bare('stones')}) 2 2)") == "ready"
    assert (manager.ask("(ABORT A)"), manager.ask("(ABORT a)")) == ("aborted", "busy")


def bare(name):
    return re.sub(";.*", "", sheet(name))


# Listing `many` takes 60^6 steps, but proving one case of it takes six.
UNGROUNDABLE = f"""{" ".join(f"(n {number})" for number in range(60))}
    (<= (many ?a ?b ?c ?d ?e ?f) (n ?a) (n ?b) (n ?c) (n ?d) (n ?e) (n ?f))
    (<= (legal first wait) (many 1 2 3 4 5 6) (true (turn second)))"""


@pytest.fixture
def server():
    """One in this process, whose workers and patience a test can reach.

    It is new for each test: on a busy machine, a spare worker takes longer to start than a clock.
    """
    with contextlib.closing(GgpPlayer(threads=1)) as player, GgpServer(player, port=0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def match_processes(server):
    workers = server.player._match[1]._workers()
    parents = [psutil.Process(worker._process.pid) for worker in workers]
    return parents + [child for parent in parents for child in parent.children()]


def test_a_sheet_that_does_not_ground_is_played_and_leaves_nothing_running(server):
    manager, seen = Manager(server.server_address[1]), set()
    manager.play_match(
        sheet("stones") + UNGROUNDABLE, 0, lambda: seen.update(match_processes(server))
    )
    assert len(seen) >= 3  # two workers, and clingo
    assert manager.play_match(sheet("stones"), 0) == 100
    _, alive = psutil.wait_procs(seen, timeout=3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.parametrize("fate", ["kill", "suspend"])
def test_a_match_goes_on_without_its_first_worker(server, fate):
    turns = itertools.count()

    def between():
        if next(turns) == 2:
            getattr(match_processes(server)[0], fate)()

    Manager(server.server_address[1]).play_match(sheet("stones"), 0, between)


def test_the_first_worker_takes_over_once_it_has_caught_up(server):
    turns, counts, first = itertools.count(), [], []

    def between():
        counts.append(len(server.player._match[1]._workers()))
        if (turn := next(turns)) == 0:
            first.append(match_processes(server)[0])
            first[0].suspend()
        elif turn == 1:
            first[0].resume()

    Manager(server.server_address[1]).play_match(sheet("stones"), 0, between)
    assert (counts[1], counts[-1]) == (2, 1)


def test_silence_only_makes_room_for_another_match(server, monkeypatch):
    manager = Manager(server.server_address[1])
    monkeypatch.setattr(protocol, "_SILENT_CLOCKS", 0)
    monkeypatch.setattr(protocol, "_SILENT_SECONDS", -100)

    def between():
        assert "available" in manager.ask("(INFO)")
        assert manager.post("(START bad s ((role r)) 1 1)")[0] == 400

    manager.play_match(sheet("stones"), 0, between)
    for name in "old", "new":
        assert manager.ask(f"(START {name} first ({bare('stones')}) 2 2)") == "ready"
    assert (manager.ask("(PLAY old NIL)"), manager.ask("(ABORT new)")) == ("busy", "aborted")


def one_move(good):
    return f"""(role X) (init new) (legal X bad) (legal X {good}) (<= (next won) (does X {good}))
        (<= terminal (not (true new))) (<= (goal X 100) (true won))
        (<= (goal X 0) (not (true won)))"""


@pytest.mark.parametrize("move", ["(put x)", "(go)"])
def test_a_move_goes_back_as_legal_has_it(port, move):
    manager = Manager(port)
    assert manager.ask(f"(START m X ({one_move(move)}) 5 5)") == "ready"
    assert (manager.ask("(PLAY m NIL)"), manager.ask("(ABORT m)")) == (move, "aborted")


@pytest.mark.parametrize(
    ("move", "encoding", "unit"),
    [
        ("züge", "utf-8", "utf-8"),
        ("züge", "utf-8", "utf-16-le"),
        ("(棋 🎲)", "utf-8", "utf-16-le"),
        ("züge", "cp1252", "cp1252"),
    ],
)
def test_lengths_are_counted_as_the_manager_counts_them(port, move, encoding, unit):
    def length(text):
        return len(text.encode(unit)) // len(" ".encode(unit))

    def ask(message):
        head = f"POST / HTTP/1.0\r\nContent-Length: {length(message)}\r\n\r\n"
        _, head, body = exchange(port, (head + message).encode(encoding), encoding)
        assert f"Content-Length: {length(body)}\r" in head
        return body

    assert ask(f"(START m X ({one_move(move)}) 5 5)") == "ready"
    assert (ask("(PLAY m NIL)"), ask(f"(STOP m ({move}))")) == (move, "done")


def test_the_role_random_is_taken_for_dice(port):
    """An opponent would always show 1."""
    rules = """(role random) (role me) (init new) (face 1) (face 2) (face 3) (face 4)
        (legal me bet) (legal me fold) (<= (legal random (show ?n)) (face ?n))
        (<= (next (paid 40)) (does me fold)) (<= terminal (true (paid ?n)))
        (<= (next (paid 0)) (does me bet) (does random (show 1)))
        (<= (next (paid 100)) (does me bet) (not (does random (show 1))))
        (<= (goal me ?n) (true (paid ?n))) (<= (goal random 100) (true (paid 0)))
        (<= (goal random 0) (not (true (paid 0))))"""
    manager = Manager(port)
    for name, move in ("random", "bet"), ("rival", "fold"):
        assert manager.ask(f"(START m me ({rules.replace('random', name)}) 3 2)") == "ready"
        assert (manager.ask("(PLAY m NIL)"), manager.ask("(ABORT m)")) == (move, "aborted")
