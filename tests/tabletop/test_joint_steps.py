"""Choices made at once."""

import collections

import pytest
from click.testing import CliRunner
from tabletop import small_games
from tabletop.small_games import Hands, Penalty, Relay

import outplay
from outplay import MCTS
from outplay.cli import main

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowRulesWarning")


@pytest.mark.parametrize("seat", [0, 1])
def test_each_seat_plays_the_mixed_strategy(seat):
    game = outplay.seen_by(Hands(), seat)
    players = (MCTS(playouts=4000, reward="points", seed=seed) for seed in range(600))
    counts = collections.Counter(player.choose(game) for player in players)
    shares = [counts[move] / 600 for move in ("rock", "paper", "scissors")]
    assert shares == pytest.approx([0.25, 0.5, 0.25], abs=0.07)


@pytest.mark.parametrize("compile", [True, False])
def test_the_analysis_has_the_odds(compile):
    analysis = MCTS(playouts=20_000, reward="points", compile=compile).analyze(Hands())
    odds = {move.name: move.odds for move in analysis.learnt.root_moves}
    assert odds == pytest.approx({"rock": 0.25, "paper": 0.5, "scissors": 0.25}, abs=0.08)


def test_a_choice_already_made_changes_nothing():
    answers = {
        (analysis.player, analysis.best, analysis.value)
        for move in ("rock", "paper", "scissors")
        for analysis in [MCTS(playouts=300).analyze(outplay.load(Hands, moves=move))]
    }
    assert len(answers) == 1
    assert answers.pop()[0] == 1


class Cheat:
    def choose(self, game):
        assert game.shown is None
        game.play(game.legal_moves()[0])
        assert not game.is_over()
        return "rock" if game.player else "paper"  # the other seat is now to move


def test_a_bot_knows_its_seat_and_not_the_others_choice():
    result = outplay.study(Hands, player=Cheat, games=4, jobs=1)
    assert (result.forfeits, result.seats[1].win_rate) == (0, 1)


@pytest.mark.parametrize("compile", [True, False])
def test_steps_mix_with_turns_and_draws(compile):
    assert MCTS(playouts=3000, compile=compile).choose(Penalty()) == 2
    assert outplay.perft(Penalty(), 1, compile).counts == [2]
    record = outplay.Record(Penalty())
    record.play(2)
    assert (record.turn, record.game.player) == (0, outplay.SIMULTANEOUS)
    record.play("left")
    assert record.turn == 2
    assert record.undo([0])
    assert record.turn == 0


def test_perft_counts_steps():
    game = outplay.load("goofspiel", cards=4, shuffled=False)
    assert outplay.perft(game, 4).counts == [16, 144, 576, 576]


def test_the_two_methods_alone_mean_nothing():
    class Older(Relay):
        players = 2
        moves_of = play_joint = Relay.play

        def play(self, take):
            self.stones, self.player = self.stones - take, 1 - self.player

    assert outplay.solve(Older()).outcome == "win"


def test_a_step_without_the_methods_names_them():
    game = Relay()
    game.player = outplay.SIMULTANEOUS
    assert "define moves_of(player)" in outplay.check(game).problems[0]


def test_the_terminal_keeps_a_choice_until_all_have_chosen():
    command = ["play", f"{small_games.__file__}:Hands", "random", "human"]
    before, _, after = (
        CliRunner().invoke(main, command, "history\nrock\n").stdout.partition("> rock")
    )
    assert "plays" not in before
    assert "(hidden)" in before
    assert "Player 0 (random) plays" in after


def test_openspiels_simultaneous_games_load():
    solution = outplay.solve(outplay.load("openspiel:matrix_rps"))
    for odds in solution.strategy.values():
        assert list(odds.values()) == pytest.approx([1 / 3] * 3, abs=1e-3)
    game = "openspiel:goofspiel:num_cards=4"
    result = outplay.match(game, "mcts:playouts=200", "random", games=20, opening_plies=0, jobs=1)
    assert result.players[0].wins > result.players[0].losses
    assert not any(player.forfeits for player in result.players)
