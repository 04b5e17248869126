"""Rules so slow that time runs out within one playout."""

import threading
import time

import pytest

import outplay
from outplay import MCTS, Auto, prepare
from outplay.engine.threads import stopped_by

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowRulesWarning")


class Trudge:
    players = 3

    def __init__(self, width, length):
        self.player, self.width, self.left = 0, width, length

    def legal_moves(self):
        return range(self.width)

    def play(self, move):
        eval("time.sleep(0.02)")  # keeps the rules in CPython, where it takes effect
        self.player, self.left = (self.player + 1) % self.players, self.left - 1

    def is_over(self):
        return self.left == 0

    def payoff(self, player):
        return int(player == self.player)


@pytest.fixture
def trudge(monkeypatch):
    """Makes games whose rules are ready, for searches whose patience never runs out."""
    monkeypatch.setattr("outplay.engine.threads._PATIENCE", 600)

    def make(width, length):
        with monkeypatch.context() as quickly:
            quickly.setattr(time, "sleep", lambda seconds: None)
            prepare.rules_for(game := Trudge(width, length))
        return game

    return make


@pytest.mark.parametrize("kind", [MCTS, Auto])
def test_a_search_does_not_wait_for_its_first_playout(kind, trudge):
    analysis = kind(time=0.01, memory=8).analyze(trudge(width=2, length=900))
    assert analysis.best in (0, 1)
    assert (analysis.playouts, analysis.value_kind, analysis.value) == (0, "reward", 1 / 3)


def test_a_search_does_not_wait_until_it_has_tried_every_move_for_a_win(trudge, monkeypatch):
    game, tried, sleep = trudge(width=900, length=2), [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: tried.append(sleep(seconds)))
    assert MCTS(time=0.01, memory=8).choose(game) in game.legal_moves()
    assert len(tried) < game.width


def test_moves_that_no_playout_reached_are_listed_and_say_so(trudge):
    values = outplay.value_moves(trudge(width=5, length=900), time=0.01, memory=8)
    assert [(m.move, m.value_kind, m.text) for m in values.moves] == [
        (move, "guess", "not searched") for move in range(5)
    ]
    assert (values.playouts, values.exact) == (0, False)


def test_moves_are_valued_by_playouts_that_outlast_a_round(trudge, monkeypatch):
    monkeypatch.setattr("outplay.players.move_values._FIRST_ROUND", 0.01)
    monkeypatch.setattr("outplay.players.move_values._LONGEST_ROUND", 0.01)
    game, enough = trudge(width=2, length=15), threading.Event()
    with stopped_by(enough):
        values = outplay.value_moves(
            game, time=60, memory=8, progress=lambda so_far: so_far.playouts and enough.set()
        )
    assert "reward" in {move.value_kind for move in values.moves}
