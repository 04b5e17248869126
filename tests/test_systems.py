"""What depends on the operating system, in short. CI runs this file under Wine too."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import outplay

PILE = Path(__file__).parent / "arena" / "data" / "pile.py"


class Wide:
    """Its moves come from dividing numbers of 128 bits, for which native code calls a library."""

    def __init__(self):
        self.player, self.plies, self.bits = 0, 0, (1 << 100) + 12345

    def legal_moves(self):
        return list(range(1 + (self.bits // 1009 + -self.bits % 1013) % 5))

    def play(self, move):
        self.bits = (self.bits * 3 + move) % ((1 << 101) - 69)
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.plies == 60

    def payoff(self, player):
        return self.bits >> player & 1


class Faulty:
    """It fails deeper than Outplay's trial games in Python are likely to go."""

    def __init__(self):
        self.player, self.total, self.plies = 0, 0, 0

    def legal_moves(self):
        return list(range(10))

    def play(self, move):
        self.total, self.plies = 10 * self.total + move, self.plies + 1
        self.player = self.plies % 2 + 0 // (self.total - 271828)

    def is_over(self):
        return self.plies == 6

    def payoff(self, player):
        return 0


def command(*words, **environment):
    words = [sys.executable, "-m", "outplay", *map(str, words)]
    done = subprocess.run(words, capture_output=True, env=os.environ | environment, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_compiled_rules_count_as_python_does():
    native, plain = (outplay.perft(Wide(), 7, compile=choice) for choice in (True, False))
    assert (native.compiled, plain.compiled) == (True, False)
    assert native.counts == plain.counts


def test_a_fault_in_compiled_rules_is_reported_and_survived():
    with pytest.raises((ZeroDivisionError, outplay.RulesError)) as caught:
        outplay.perft(Faulty(), 7, compile=True)
    assert "2 7 1 8 2 8" in "\n".join([str(caught.value), *getattr(caught.value, "__notes__", ())])
    assert outplay.perft(Faulty(), 3, compile=True).counts == [10, 100, 1000]


def test_a_timed_search_on_two_threads_ends_by_itself():
    analysis = outplay.Scout(time=0.2, threads=2, memory=16).analyze(Wide())
    assert analysis.compiled
    assert 3 < analysis.depth < 60


def test_ctrl_c_ends_a_native_search():
    outplay.perft(Wide(), 2)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
            outplay.perft(Wide(), 60)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert outplay.perft(Wide(), 3).counts == outplay.perft(Wide(), 3, compile=False).counts


def test_two_jobs_play_as_one_does_from_a_folder_with_an_awkward_name(tmp_path):
    (folder := tmp_path / "My Games (é)").mkdir()
    rules = shutil.copy(PILE, folder / "a pile.py")
    players = f"{rules}:Careful:slip=2", "random"
    words = "match", f"{rules}:Pile:left=11", *players, "--games", 8, "--json"
    results = [
        json.loads(command(*words, "--jobs", jobs, "--store", folder / f"{jobs} jobs.db"))
        for jobs in (1, 2)
    ]
    assert results[0]["players"] == results[1]["players"]
    one, two = (list(outplay.Store(folder / f"{jobs} jobs.db")) for jobs in (1, 2))
    assert one == two
    assert len(two) == 8


def test_a_console_that_is_not_utf_8(tmp_path):
    rules = tmp_path / "stones.py"
    text = PILE.read_text(encoding="utf-8").replace('} left"', '} é ● left"')
    rules.write_text(text, encoding="utf-8")
    assert " 9 é ? left" in command("show", rules, PYTHONIOENCODING="cp437").decode("cp437")
    shown = json.loads(command("show", rules, "--json", PYTHONIOENCODING="cp437"))
    assert "é ● left" in str(shown)
