"""Each run is a new process, as the cache is only of use between processes."""

import json
import os
import subprocess
import sys

import pytest

import outplay

RULES = """
import enum
import settings

class Side(enum.Enum):
    LEFT, RIGHT = 0, 1

class Count:
    def __init__(self):
        self.total, self.side = 0, Side.LEFT
    @property
    def player(self):
        return self.side.value
    def legal_moves(self):
        return range(1, settings.most() + 1)
    def play(self, move):
        self.total += move
        self.side = Side(1 - self.player)
    def is_over(self):
        return self.total > 20
    def payoff(self, player):
        return int(player == self.player)
"""


@pytest.fixture
def show(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "settings.py").write_text("def most():\n    return 2\n")
    script = (
        "import json, outplay\n"
        "from outplay import prepare\n"
        "from outplay.support import activity\n"
        "from outplay.native.memory import Block\n"
        "from outplay.rules.context import Context\n"
        "game = outplay.load('rules.py')\n"
        "rules, state, out = prepare.rules_for(game), Block(64), Block(64)\n"
        "rules.write_state(game, state.address)\n"
        "count = Context().call(rules.table.moves, state.address, out.address)\n"
        "print(json.dumps([count, rules.compiled, activity.compile_meter().seconds > 0]))"
    )

    def run(cache=tmp_path / "cache"):
        environment = os.environ | {"OUTPLAY_CACHE_DIR": str(cache)}
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_a_second_run_compiles_nothing_until_an_imported_module_is_edited(show, tmp_path):
    assert show() == [2, True, True]
    assert show() == [2, True, False]
    settings = tmp_path / "settings.py"
    before = settings.stat()
    settings.write_text("def most():\n    return 3\n")
    os.utime(settings, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert show() == [3, True, True]


def test_a_damaged_cache_only_costs_time(show, tmp_path):
    show()
    for number, path in enumerate(sorted((tmp_path / "cache").iterdir())):
        data = path.read_bytes()
        path.write_bytes(data[:40] if number % 2 else data[:-9] + b"damaged!!")
    assert show() == [2, True, True]
    assert show() == [2, True, False]


def test_an_unwritable_cache_only_costs_time(show, tmp_path):
    assert show(cache=tmp_path / "rules.py" / "cache") == [2, True, True]


def test_classes_made_by_a_call_are_not_mistaken_for_each_other():
    # Such a class names the module that built it, here abc, as its own.
    base = type(outplay.load("tictactoe"))
    for payoff, margin in (lambda self, player: player, -1), (lambda self, player: -player, 1):
        assert outplay.solve(type("Variant", (base,), {"payoff": payoff})()).margin == margin
