import pytest

from outplay.analyses.perft import bench, perft
from outplay.errors import OptionError, RulesError, moves_before
from outplay.game import CHANCE
from outplay.games.connect4 import ConnectFour
from outplay.games.tictactoe import TicTacToe
from outplay.limits import MAX_PLIES

either_way = pytest.mark.parametrize("compile", [True, False])


@either_way
def test_perft_drops_finished_games(compile):
    result = perft(TicTacToe(), 6, compile)
    assert (result.counts, result.compiled) == ([9, 72, 504, 3024, 15120, 54720], compile)


def test_perft_of_nothing():
    assert perft(TicTacToe(), 0).counts == []
    assert perft(ConnectFour.from_text("1212121"), 2).counts == [0, 0]
    with pytest.raises(OptionError, match="depth"):
        perft(TicTacToe(), -1)


class Coin:
    """Three players watch a coin being tossed until it shows heads."""

    players = 3

    def __init__(self, odds=(1, 0, 3)):
        self.player, self.odds, self.heads = CHANCE, odds, False

    def legal_moves(self):
        return [0, 1, 2]  # heads, edge, tails

    def chance_weight(self, move):
        return self.odds[move]

    def play(self, move):
        self.heads = move == 0

    def is_over(self):
        return self.heads

    def payoff(self, player):
        return 0


@either_way
def test_dice_are_counted_by_perft_and_weighed_by_bench(compile):
    assert perft(Coin(), 3, compile).counts == [3, 6, 12]
    result = bench(Coin(), 0.5, compile=compile)
    assert result.states_per_second / result.playouts_per_second == pytest.approx(4, rel=0.2)


def test_an_endless_playout_is_cut_off():
    result = bench(Coin((0, 1, 1)), 0.3)
    length = result.states_per_second / result.playouts_per_second
    assert MAX_PLIES <= length + 1e-6 < 2 * MAX_PLIES


def test_dice_that_cannot_fall_are_refused():
    with pytest.raises(RulesError, match="chance_weight"):
        bench(Coin((0, 0, 0)), 5)


class Fuse:
    def __init__(self):
        self.player, self.run, self.plies = 0, 0, 0

    def legal_moves(self):
        return range(4)

    def play(self, move):
        self.run, self.plies = self.run + (move == 3), self.plies + 1
        if self.run == 9:
            raise ValueError("bang")

    def is_over(self):
        return self.plies == 9

    def payoff(self, player):
        return 0


@pytest.mark.parametrize("walk", [lambda game: perft(game, 10), lambda game: bench(game, 600)])
def test_a_rare_fault_comes_back_with_its_moves(walk):
    with pytest.raises(ValueError, match="bang") as caught:
        walk(Fuse())
    assert moves_before(caught.value) == ["3"] * 9
