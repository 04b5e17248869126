import pytest
from engine.mcts.small_games import Coin, Race

import outplay
from outplay import MCTS


class Knowing(Race):
    """Its estimate is perfect, and playouts say nothing so far from the end."""

    def estimate(self, player):
        return 1 if (self.left % 4 != 0) == (player == self.player) else -1


def misleading(game, player):
    return -game.estimate(player)


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("options", [{}, {"mix": 0}, {"cutoff": 2}, {"rave": True}])
def test_an_estimate_finds_what_playouts_cannot(options, compile):
    player = MCTS(playouts=300, estimate=True, compile=compile, **options)
    lefts = [left for left in range(81, 93) if left % 4]
    assert [player.choose(Knowing(2, 0, left)) for left in lefts] == [left % 4 for left in lefts]


def test_without_the_option_it_is_plain_uct():
    with_one, without = (MCTS(playouts=300).analyze(cls(2, 0, 81)) for cls in (Knowing, Race))
    assert (with_one.value, with_one.nodes) == (without.value, without.nodes)


@pytest.mark.parametrize("left", [5, 6, 7, 8])
def test_a_misleading_estimate_changes_no_proof(left):
    game = Knowing(2, 0, left)
    found = MCTS(playouts=100_000, proofs=True, estimate=misleading).analyze(game)
    assert (found.value_kind, found.value) == ("margin", outplay.solve(game).margin)


@pytest.mark.parametrize(("heads", "best"), [(90, "toss"), (10, "draw")])
def test_dice_keep_their_odds(heads, best):
    player = MCTS(playouts=2_000, estimate=lambda game, player: 0)
    assert player.choose(Coin(heads, 100 - heads)) == best


def test_a_full_tree_is_thinned_and_the_search_goes_deeper():
    game = outplay.load("othello")
    few, many = (
        MCTS(playouts=playouts, estimate=True, mix=0, memory=1).analyze(game)
        for playouts in (3_000, 60_000)
    )
    assert (many.playouts, many.depth > few.depth) == (60_000, True)
    assert many.stats["tree_bytes"] <= 1 << 20


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"estimate": True}, "Race has no estimate"),
        ({"mix": 0.5}, "mix needs an estimate"),
        ({"estimate": 3}, "estimate must be a function"),
        ({"candidates": 4}, "candidates is for policy=past"),
    ],
)
def test_mistakes(options, words):
    with pytest.raises(outplay.OptionError, match=words):
        MCTS(playouts=10, **options).choose(Race(2))
