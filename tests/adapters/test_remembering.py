"""What the bridge remembers must never change an answer."""

import pytest

import outplay
from outplay.games.kalah import Kalah
from outplay.rules.bridge import callbacks


@pytest.mark.parametrize("player", ["scout:depth=4", "mcts:playouts=60"])
def test_answers_are_the_same_however_little_is_remembered(monkeypatch, player):
    answers = []
    for most in 0, 7, 10_000:
        monkeypatch.setattr(callbacks, "_MOST_REMEMBERED", most)

        class Fresh(Kalah):
            """A new class gets a new bridge."""

        analysis = outplay.load_player(player, compile=False).analyze(Fresh(pits=3, seeds=3))
        answers.append((analysis.value, analysis.pv, analysis.nodes))
    assert answers[0] == answers[1] == answers[2]
