import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

from outplay.cli import main


def refusal(*arguments):
    result = CliRunner().invoke(main, ["serve", *arguments])
    assert result.exit_code == 2
    return result.stderr


@pytest.mark.posix
def test_it_serves_the_position_given_and_ctrl_c_ends_it_in_mid_search():
    command = [sys.executable, "-m", "outplay", "serve", "connect4", "--port", "0"]
    with subprocess.Popen(
        [*command, "--position", "44", "--moves", "3"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                first = client.get("/api/catalogue").json()["games"][0]
                position = {"game": first["name"], "moves": first["moves"]}
                rows = client.post("/api/position", json=position).json()["board"]["rows"]
                assert [row[2:4] for row in rows[-2:]] == [["", "O"], ["X", "X"]]
                with client.stream("POST", "/api/move", json=position | {"time": 30}):
                    process.send_signal(signal.SIGINT)
                    assert process.wait(20) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        assert f"port {port} is in use" in refusal("--port", str(port))


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[web]"' in refusal()


def test_mistakes_are_found_before_it_listens():
    assert "did you mean othello" in refusal("otello")
    assert "need a GAME" in refusal("--moves", "a1")
    assert "not legal" in refusal("tictactoe", "--moves", "z9")
