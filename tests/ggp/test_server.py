"""A manager on loopback plays whole matches, in each server's dialect."""

import random
import re
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from outplay.gdl.game import GdlGame
from outplay.ggp import contest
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


def exchange(port, request):
    """Reads to the end of the stream, as Dresden does."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(request)
        head, _, body = connection.makefile("rb").read().decode().partition("\r\n\r\n")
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
        game, last = GdlGame(self.spell(rules), ground=False), "NIL"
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
    assert manager.ask(f"(START a first ({re.sub(';.*', '', sheet('stones'))}) 2 2)") == "ready"
    assert (manager.ask("(ABORT A)"), manager.ask("(ABORT a)")) == ("aborted", "busy")


def test_it_answers_while_grounding_is_still_going_on(monkeypatch):
    turns, release = [], threading.Event()

    def slow_to_ground(text, source, ground=True):
        if ground:
            release.wait()
        return GdlGame(text, source, ground=ground)

    def between():
        turns.append(None)
        if len(turns) == 3:
            release.set()

    with GgpServer(GgpPlayer(), port=0) as server:
        monkeypatch.setattr(contest, "GdlGame", slow_to_ground)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            Manager(server.server_address[1]).play_match(sheet("stones"), 0, between)
        finally:
            server.shutdown()
    assert len(turns) > 3
