import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay import textbook
from outplay.engine.threads import stopped_by
from outplay.games.tictactoe import TicTacToe
from outplay.position.record import Record

LONG = 600  # seconds; each of these searches ends long before, by proof


class Unguessed(TicTacToe):
    estimate = None


def after(game, move):
    record = Record(game)
    record.play(move)
    return record.game


def textbook_value(game, move):
    child = after(game, move)
    value = textbook.alphabeta(child).value
    whose = 0 if child.is_over() else child.player
    return (value if whose == game.player else -value).delayed()


@pytest.mark.parametrize(
    "make", [TicTacToe, Unguessed, lambda: outplay.load("kalah:pits=2,seeds=2")]
)
@settings(max_examples=6)
@given(choices=st.lists(st.integers(0, 8), min_size=2, max_size=6))
def test_every_move_gets_the_textbooks_value(make, choices):
    game = make()
    for choice in choices:
        moves = list(game.legal_moves())
        following = after(game, moves[choice % len(moves)])
        game = game if following.is_over() else following

    values = outplay.value_moves(game, time=LONG)
    expected = [textbook_value(game, found.move) for found in values.moves]
    assert values.exact and values.player == game.player
    assert sorted(found.move for found in values.moves) == sorted(game.legal_moves())
    assert [(m.value, m.plies) for m in values.moves] == [(v.number, v.plies) for v in expected]
    assert expected == sorted(expected, reverse=True)


def test_with_dice_the_best_move_has_the_solvers_value():
    game = outplay.load("pig:target=2", moves="roll 1")
    reports, stop = [], threading.Event()

    def until_deep(values):
        reports.append(values)
        if values.depth == 20:
            stop.set()

    with stopped_by(stop):
        values = outplay.value_moves(game, time=LONG, progress=until_deep)
    assert [report.depth for report in reports] == list(range(2, 21))
    assert values.player == 1
    assert values.moves[0].value == pytest.approx(2 * (6 / 7 - 1 / 7), abs=1e-4)


def test_three_players_get_shares_of_the_win(shared):
    game = outplay.load(shared / "games/tictactoe_three_players.py")
    values = outplay.value_moves(game, time=0.2)
    assert {move.value_kind for move in values.moves} == {"reward"}
    assert values.playouts and not values.exact


def test_a_finished_game_has_no_moves_to_value():
    with pytest.raises(outplay.OutplayError, match="no player is to move"):
        outplay.value_moves(outplay.load("tictactoe", moves="a1 b1 a2 b2 a3"))
