"""The role `random` as the GGP player sees it."""

import pytest

import outplay
from outplay.gdl.game import GdlGame
from outplay.gdl.rulebook import open_rulebook

# Guessing the die pays 100 one time in three. The die is first in role order, and has no goal.
GUESS = """(role random) (role me) (init new) (face 1) (face 2) (face 3)
    (<= (legal ?role (say ?n)) (role ?role) (face ?n)) (legal me fold)
    (<= (next (paid 100)) (does random ?move) (does me ?move)) (<= terminal (not (true new)))
    (<= (next (paid 20)) (does me fold)) (<= paid (true (paid ?n)))
    (<= (goal me ?n) (true (paid ?n))) (<= (goal me 0) (not paid))"""

routes = pytest.mark.parametrize("route", [(True, False), (False, False), (False, True)])


def with_dice(text, route):
    return GdlGame._of(open_rulebook(text, "", *route, dice=0))


@routes
def test_dice_fall_after_the_player_has_chosen(route):
    game = with_dice(GUESS, route)
    assert outplay.solve(game).margin == pytest.approx(100 / 3)
    game.play("(say 2)")
    assert (game.player, len(game.legal_moves())) == (outplay.CHANCE, 3)
    game.play("(say 2)")
    assert [game.payoff(0), game.payoff(1)] == [0, 100]


@routes
def test_dice_beside_players_who_choose_at_once(route):
    text = GUESS.replace("(role me)", "(role me) (role you) (goal you 0)")
    for sure, folds in (5, False), (70, True):
        game = with_dice(text.replace("paid 20", f"paid {sure}"), route)
        assert (outplay.MCTS(playouts=1000, proofs=True).choose(game) == "fold") == folds


def test_elsewhere_it_is_a_player_and_a_warning_says_so():
    with pytest.warns(UserWarning, match="the role random is taken for a player"):
        assert GdlGame(GUESS).player == 0
