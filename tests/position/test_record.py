import pytest

from outplay import CHANCE, IllegalMoveError, Record, load


class Coin:
    players, player = 1, CHANCE

    def legal_moves(self):
        return ["heads", "tails", "edge"]

    def chance_weight(self, move):
        return {"heads": 9, "tails": 1, "edge": 0}[move]

    def play(self, move):
        pass

    def is_over(self):
        return False

    def payoff(self, player):
        return 0


def test_dice_follow_their_weights_and_the_seed():
    first, second = Record(Coin(), seed=1), Record(Coin(), seed=1)
    rolls = [first.roll() for _ in range(1000)]
    assert rolls == [second.roll() for _ in range(1000)]
    assert 860 < rolls.count("heads") < 940
    assert "edge" not in rolls


def test_undo_goes_back_to_that_seats_last_choice():
    game = load("kalah")
    record = Record(game)
    assert not record.undo([0])
    for move in (2, 0, 0):  # the first earns another turn
        record.play(move)
    assert record.undo([0])
    assert (record.names, record.turn) == (["3"], 0)
    assert vars(record.game) == vars(load("kalah", moves="3"))
    assert vars(game) == vars(load("kalah"))


def test_a_bot_can_neither_change_the_game_nor_play_an_illegal_move():
    class Careless:
        def choose(self, game):
            game.play(0)
            return "4"

    record = Record(load("connect4"))
    with pytest.raises(IllegalMoveError, match=r"Careless\.choose"):
        record.ask(Careless())
    assert record.game.filled == 0
