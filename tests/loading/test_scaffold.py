"""The wrapper that `check` prints for an interface that Outplay doesn't know."""

import json

import pytest
from click.testing import CliRunner

import outplay
from outplay.cli import main

IN_PLACE = """
class Painter:
    def play(self, sound): ...

class Heap:
    def __init__(self, size):
        self.size, self.currentPlayer = size, 0
    def getValidMoves(self):
        return [n for n in (1, 2) if n <= self.size]
    def make_move(self, n):
        self.size, self.currentPlayer = self.size - n, 1 - self.currentPlayer
    def game_over(self):
        return self.size == 0
    def get_reward(self, player):
        return int(player != self.currentPlayer)

class Move:
    def is_valid(self): ...
"""
RETURNING = IN_PLACE.replace("size):", "size, mover=0):").replace("size, 0", "size, mover")
RETURNING = RETURNING.replace(
    "self.size, self.currentPlayer = self.size - n, 1 - self.currentPlayer",
    "return Heap(self.size - n, 1 - self.currentPlayer)",
)
FUNCTIONS = """
def new_game(): return 7, 0
def current_player(state): return state[1]
def legal_actions(state): return [n for n in (1, 2) if n <= state[0]]
def next_state(state, action): return state[0] - action, 1 - state[1]
def is_ended(state): return state[0] == 0
def utility(state, player): return int(player != state[1])
"""


@pytest.mark.parametrize("source", [IN_PLACE, RETURNING, FUNCTIONS])
def test_the_wrapper_runs_where_the_rules_need_no_conversion(source, tmp_path):
    (path := tmp_path / "heap.py").write_text(source)
    result = CliRunner().invoke(main, ["check", str(path), "--json"])
    report = json.loads(result.stdout)
    assert result.exit_code == 2
    assert ("Heap lacks" if "class" in source else "its functions") in report["problems"][0]
    assert report["wrapper"] in CliRunner().invoke(main, ["check", str(path)]).stdout

    (wrapper := tmp_path / "wrapper.py").write_text(report["wrapper"])
    game = outplay.load(wrapper, **({"size": 7} if "class" in source else {}))
    solution = outplay.solve(game, compile=False)
    assert (solution.outcome, solution.best) == ("win", 1)


def test_other_commands_point_to_check_and_a_live_object_gets_a_wrapper_too(tmp_path):
    (path := tmp_path / "heap.py").write_text(IN_PLACE)
    assert "outplay check" in CliRunner().invoke(main, ["solve", str(path)]).stderr
    scope = {"__name__": __name__}
    exec(IN_PLACE, scope)
    assert "self.game.currentPlayer" in outplay.check(scope["Heap"](3)).wrapper


def test_a_file_without_any_rules_gets_no_wrapper(tmp_path):
    (path := tmp_path / "notes.py").write_text("class Note:\n    def text(self): ...\n")
    report = json.loads(CliRunner().invoke(main, ["check", str(path), "--json"]).stdout)
    assert (report["wrapper"], "a class with legal_moves()" in report["problems"][0]) == (
        None,
        True,
    )
