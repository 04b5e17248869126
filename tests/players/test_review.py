import random

import pytest

import outplay
from outplay import textbook


@pytest.mark.parametrize("seed", range(6))
def test_a_mistake_is_a_move_that_changes_the_result_under_best_play(seed):
    def result(names):
        game = outplay.load("tictactoe", moves=" ".join(["b1", *names]))
        if game.is_over():
            return game.payoff(0)
        number = textbook.alphabeta(game).value.number
        return ((number > 0) - (number < 0)) * (1 - 2 * game.player)

    start, dice = outplay.load("tictactoe", moves="b1"), random.Random(seed)
    record = outplay.Record(start)
    while not record.game.is_over():
        record.play(dice.choice(list(record.game.legal_moves())))
    names = record.names
    for move in outplay.review(start, names):
        before, after = result(names[: move.ply]), result(names[: move.ply + 1])
        assert move.proven
        assert move.standing == (1 + before * (1 - 2 * move.player)) / 2
        if before != after:
            assert move.certain
            assert result([*names[: move.ply], move.better]) == before
        else:
            assert not move.is_mistake or "lost already" in move.reason


def test_proofs_are_carried_back_through_a_game_of_connect_four():
    """By the solver, the game is a draw after four moves, and lost for player 0 after five."""
    start = outplay.load("connect4", moves="4 3 4 4 3 7")
    seventh, eighth, ninth, *_ = outplay.review(start, ["5", "4", "5", "4", "3", "4"], time=0.5)
    assert (seventh.is_mistake, eighth.is_mistake, ninth.is_mistake) == (True, False, False)
    assert (eighth.proven, eighth.standing) == (True, 1)


def test_dice_are_not_judged_and_a_bad_move_is_named():
    found = outplay.review(outplay.load("pig:target=10"), ["roll", "6", "roll", "3"], time=0.05)
    assert [move.ply for move in found] == [0, 2]
    with pytest.raises(outplay.IllegalMoveError, match="move 2"):
        outplay.review(outplay.load("tictactoe"), ["a1", "a1"])
