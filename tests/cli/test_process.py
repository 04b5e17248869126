"""What only a real process shows: imports, signals, pipes and terminals."""

import os
import signal
import subprocess
import sys
import time

import pytest

OUTPLAY = [sys.executable, "-m", "outplay"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "outplay", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "llvmlite", "numba", "rich"}


@pytest.mark.posix
def test_progress_shows_on_a_terminal_and_ctrl_c_is_quiet():
    reader, terminal = os.openpty()
    with subprocess.Popen(
        [*OUTPLAY, "solve", "othello", "--time", "100"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "200"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b" nodes in " not in shown and (more := read(reader)):
            shown += more
        process.send_signal(signal.SIGINT)
        while more := read(reader):
            shown += more
        assert (process.wait(), process.stdout.read()) == (130, b"")
    os.close(reader)
    assert b"Traceback" not in shown


def read(terminal):
    try:
        return os.read(terminal, 4096)
    except OSError:  # how Linux says that the other side has closed
        return b""


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*OUTPLAY, "show", "hex"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_compiling_is_announced_even_without_a_terminal(chomp_with):
    command = [*OUTPLAY, "perft", chomp_with("width=7", f"width=7, unique={time.time_ns()}"), "1"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "ompiling" in result.stderr
    assert result.stdout.split() == ["1", "28"]
