import pytest

from outplay import textbook
from outplay.errors import OptionError, moves_before
from outplay.games.kalah import Kalah
from outplay.games.tictactoe import TicTacToe
from outplay.values import Value

each_search = pytest.mark.parametrize(
    "search", [textbook.minimax, textbook.alphabeta, textbook.scout]
)


class Rollout:
    """A game drawn as a tree: (player, {move: subtree}), or a list of payoffs."""

    def __init__(self, tree, players=2):
        self.tree, self.players = tree, players

    player = property(lambda self: self.tree[0])

    def legal_moves(self):
        return list(self.tree[1])

    def play(self, move):
        self.tree = self.tree[1][move]

    def is_over(self):
        return isinstance(self.tree, list)

    def payoff(self, player):
        return self.tree[player]


def after(tree, player=0):
    return (player, {"on": tree})


@each_search
def test_an_extra_turn_stays_with_the_mover(search):
    result = search(Rollout((1, {"stop": [0, 1], "again": (1, {"bad": [5, 0], "good": [0, 3]})})))
    assert (result.value, result.best) == (Value.result(3, 2), "again")


@each_search
def test_the_winner_hurries_and_the_loser_delays(search):
    assert search(Rollout((0, {"slow": after([1, 0]), "fast": [1, 0]}))).best == "fast"
    assert search(Rollout((0, {"fast": [0, 1], "slow": after([0, 1])}))).best == "slow"


@each_search
def test_no_estimate_outranks_a_win(search):
    game = Rollout((0, {"hope": after([0, 1]), "win": [1, 0]}))
    assert search(game, 1, estimate=lambda game, player: float("inf")).best == "win"


@each_search
def test_a_draw_beside_an_unsearched_line_is_not_proven(search):
    game = Rollout((0, {"draw": [0, 0], "on": after([0, 0])}))
    assert not search(game, 1).value.proven
    assert search(game, 2).value.proven


@each_search
def test_alone_a_guess_can_beat_a_finished_line(search):
    game = Rollout((0, {"stop": [3], "on": after([9])}), players=1)
    assert search(game, 1, estimate=lambda game, player: 5).best == "on"
    assert search(game).value == Value.result(9, 2, alone=True)


@each_search
def test_small_kalah_and_the_game_is_left_alone(search):
    game = Kalah(2, 2)
    assert search(game).value.number == -2
    assert vars(game) == vars(Kalah(2, 2))


def test_tic_tac_toe_is_a_draw():
    value = textbook.scout(TicTacToe()).value
    assert (value.proven, value.number, value.plies) == (True, 0, None)


def test_an_exception_in_the_rules_carries_the_moves():
    with pytest.raises(IndexError) as caught:
        textbook.minimax(Rollout(after(after([1]))))
    assert moves_before(caught.value) == ["on", "on"]


def test_endless_games_are_refused():
    endless = Rollout((0, {"on": None}))
    endless.play = lambda move: None
    with pytest.raises(OptionError):
        textbook.alphabeta(endless)


@each_search
def test_dice_are_averaged(search):
    gamble = (-1, {1: [6, 0], 2: [0, 1], 3: (1, {"a": [1, 0], "b": [4, 0]})})
    found = search(Rollout((0, {"safe": [1, 0], "gamble": gamble})))
    assert (found.value, found.best) == (Value.result(2, None), "gamble")
    assert search(Rollout(gamble)).value == Value.result(2, None)


@each_search
def test_the_rest_gang_up_on_the_mover(search):
    trust = (2, {"selfish": [0, 3, 2], "spiteful": [5, 0, 0]})
    found = search(Rollout((1, {"trust": trust, "safe": [1, 2, 0]}), players=3))
    assert (found.value, found.best) == (Value.result(1, 1), "safe")
