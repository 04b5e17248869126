"""What the bridge remembers must never change an answer."""

import numpy as np
import pytest

import outplay
from outplay.games.kalah import Kalah
from outplay.rules import bridge
from outplay.rules.positions import quick_copy


class Holder:
    pass


def test_a_quick_copy_is_deep_and_keeps_aliases():
    original, constant = Holder(), [0]
    original.row, original.cells, original.constant = [1], np.zeros(2), constant
    original.again = [original.row, {"cells": original.cells}, original]
    twin = quick_copy(original, {id(constant): constant})
    twin.row[0] = twin.cells[0] = 5
    assert (original.row[0], original.cells[0]) == (1, 0)
    assert twin.again[0] is twin.row
    assert twin.again[1]["cells"] is twin.cells
    assert twin.again[2] is twin
    assert twin.constant is constant


@pytest.mark.parametrize("player", ["scout:depth=4", "mcts:playouts=60"])
def test_answers_are_the_same_however_little_is_remembered(monkeypatch, player):
    answers = []
    for most in 0, 7, 10_000:
        monkeypatch.setattr(bridge, "_MOST_REMEMBERED", most)

        class Fresh(Kalah):
            """A new class gets a new bridge."""

        analysis = outplay.load_player(player, compile=False).analyze(Fresh(pits=3, seeds=3))
        answers.append((analysis.value, analysis.pv, analysis.nodes))
    assert answers[0] == answers[1] == answers[2]
