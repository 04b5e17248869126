"""The built-in games against OpenSpiel's rules, move for move."""

import importlib
import os
import random

import pytest

import outplay


@pytest.fixture(scope="module")
def pyspiel():
    if os.environ.get("CI"):
        return importlib.import_module("pyspiel")
    return pytest.importorskip("pyspiel")


def same_name(name):
    return name


def column(name):
    return str(int(name[1:]) + 1)


def upside_down(name):
    """OpenSpiel's first player starts at the top, and marks a capture with a star."""
    return f"{name[0]}{9 - int(name[1])}{name[2]}{9 - int(name[3])}"


def pit(name):
    return str(int(name) % 7)


@pytest.mark.parametrize(
    ("ours", "theirs", "our_name", "games"),
    [
        ("connect4", "connect_four", column, 300),
        ("connect4:width=5,height=4", "connect_four(columns=5,rows=4)", column, 100),
        ("othello", "othello", same_name, 60),
        ("breakthrough", "breakthrough", upside_down, 60),
        ("hex", "hex", same_name, 20),
        ("hex:size=4", "hex(board_size=4)", same_name, 200),
        ("kalah:empty_capture=false", "mancala", pit, 300),
    ],
)
def test_random_games_agree(pyspiel, ours, theirs, our_name, games):
    chooser, peer, results = random.Random(0), pyspiel.load_game(theirs), set()
    for _ in range(games):
        game, state, line = outplay.load(ours), peer.new_initial_state(), []
        while not state.is_terminal():
            assert not game.is_over(), line
            assert game.player == state.current_player(), line
            actions = {our_name(state.action_to_string(a)): a for a in state.legal_actions()}
            moves = [(game.move_name(move), move) for move in game.legal_moves()]
            assert sorted(name for name, _ in moves) == sorted(actions), line
            name, move = chooser.choice(moves)
            line.append(name)
            game.play(move)
            state.apply_action(actions[name])
        assert game.is_over(), line
        margin = game.payoff(0) - game.payoff(1)
        assert (margin > 0) - (margin < 0) == state.returns()[0], line
        results.add(state.returns()[0])
    assert {-1, 1} <= results
