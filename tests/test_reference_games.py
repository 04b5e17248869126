"""Sixteen games written without Outplay in mind, against what plain CPython found for them."""

import json

import pytest

import outplay
from outplay.rules.table import OVER

SOLVED = ["domineering", "hexapawn", "kalah_small", "nim_misere", "tictactoe_strings"]
GAMES = [
    *SOLVED,
    "breakthrough_5x5",
    "checkers_6x6",
    "connect_four_lists",
    "hex_5x5",
    "othello_bitboard",
    "peg_solitaire_triangle",
    "pig",
    "reversi_6x6",
    "royal_ur_short",
    "tictactoe_three_players",
    "ultimate_tictactoe",
]

pytestmark = pytest.mark.filterwarnings("ignore::outplay.errors.SlowRulesWarning")


@pytest.fixture
def expected(shared):
    return json.loads((shared / "games" / "expected.json").read_text())


def test_no_game_is_left_out(expected):
    assert set(GAMES) == set(expected)
    assert set(SOLVED) == {name for name, facts in expected.items() if "margin" in facts}


@pytest.mark.parametrize("name", GAMES)
def test_perft(shared, expected, name):
    game, facts = outplay.load(shared / "games" / f"{name}.py"), expected[name]
    assert type(game).__name__ == facts["class"]
    assert list(outplay.perft(game, len(facts["perft"])).counts) == facts["perft"]


@pytest.mark.parametrize("name", SOLVED)
def test_margin_and_plies(shared, expected, name):
    solution = outplay.solve(outplay.load(shared / "games" / f"{name}.py"))
    assert (solution.margin, solution.plies) == (expected[name]["margin"], expected[name]["plies"])


@pytest.mark.parametrize("name", GAMES)
def test_check_raises_no_false_alarm(shared, name):
    assert outplay.check(outplay.load(shared / "games" / f"{name}.py"), games=3).problems == []


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("policy", ["random", "mast", "past", "past-move"])
def test_whole_games_under_every_policy(shared, name, policy):
    record = outplay.Record(outplay.load(shared / "games" / f"{name}.py"), seed=1)
    compiled = outplay.perft(record.game, 0).compiled
    player = outplay.MCTS(policy=policy, playouts=30 if compiled else 1)
    while record.turn != OVER:
        record.roll() if record.turn == outplay.CHANCE else record.ask(player)
    assert len(record.names) >= 3
