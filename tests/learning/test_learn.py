import copy
import random
from pathlib import Path

import numpy as np
import pytest
from engine.mcts.small_games import Coin, Race
from tabletop.small_games import DicePig, HigherOrLower, Penalty, TeamRelay, Tricks

import outplay
from outplay.learning import measuring
from outplay.learning.result import Measurement
from outplay.network.estimate import read_estimate

EXAMPLES = Path(__file__).parents[2] / "examples"


def learnt(game, games, **options):
    return outplay.learn(game, games=games, match=False, **options).estimate


def test_one_ply_with_the_estimate_plays_tictactoe_almost_perfectly(tictactoe_estimate):
    chooser, solver, errors, positions = random.Random(0), outplay.Solver(prove="outcome"), 0, 0
    player = outplay.Scout(depth=1, estimate=tictactoe_estimate)
    for _ in range(40):
        game = outplay.load("tictactoe")
        while not game.is_over():
            after = copy.deepcopy(game)
            after.play(player.choose(game))
            before, rest = solver.solve(game), solver.solve(after)
            worth = {"win": 1, "draw": 0, "loss": -1}
            sign = 1 if rest.player == before.player else -1
            errors += worth[before.outcome] != sign * worth[rest.outcome]
            positions += 1
            game.play(chooser.choice(list(game.legal_moves())))
    assert errors < 0.03 * positions


def test_a_learnt_value_is_a_guess_and_a_proof_is_not_changed_by_it(tictactoe_estimate):
    game = outplay.load("tictactoe", moves="b2 b1")
    guess = outplay.Scout(depth=1, estimate=tictactoe_estimate).analyze(game)
    assert (guess.value_kind, guess.exact, guess.value > 0.5) == ("guess", False, True)
    reward = outplay.MCTS(playouts=3, estimate=tictactoe_estimate).analyze(game)
    assert (reward.value_kind, reward.exact) == ("reward", False)
    proof, truth = (
        outplay.Scout(depth=9, estimate=tictactoe_estimate).analyze(game),
        outplay.solve(game),
    )
    assert (proof.value, proof.plies, proof.exact) == (truth.margin, truth.plies, True)


@pytest.mark.parametrize("compile", [True, False])
def test_it_finds_the_strategy_of_a_take_away_game(compile):
    estimate = learnt(Race(2, left=14), 12_000, compile=compile)
    for uses_compiled_rules in True, False:
        player = outplay.Scout(depth=1, estimate=estimate, compile=uses_compiled_rules)
        wins = [left for left in range(5, 14) if left % 4]
        assert [player.choose(Race(2, 1, left)) for left in wins] == [left % 4 for left in wins]


def test_the_value_of_a_roll_is_its_expectation():
    estimate = learnt(Coin(), 200_000)
    analysis = outplay.MCTS(playouts=1, estimate=estimate).analyze(Coin())
    assert (analysis.best, analysis.value) == ("toss", pytest.approx(0.9, abs=0.02))
    assert outplay.Scout(depth=1, estimate=estimate).choose(Coin()) == "toss"


@pytest.mark.parametrize(
    ("game", "games"),
    [
        ("kalah:pits=4,seeds=3", 10_000),
        ("pig:target=20", 5_000),
        (DicePig, 5_000),
        (TeamRelay, 20_000),
        (Race(3, left=12), 20_000),
        (EXAMPLES / "stones.kif", 20_000),
    ],
    ids=["extra turns", "dice", "draws", "teams", "three players", "a rule sheet"],
)
def test_a_shallow_search_with_it_beats_random_play(game, games):
    player = outplay.MCTS(playouts=8, estimate=learnt(game, games))
    seats = 3 if isinstance(game, Race) else 2
    result = outplay.match(game, player, *["random"] * (seats - 1), games=120, jobs=1)
    assert result.players[0].score > 1 / seats + 0.12


@pytest.mark.parametrize("cls", [Tricks, Penalty, HigherOrLower])
def test_secrets_joint_steps_and_a_player_alone_get_a_closing_match(cls, monkeypatch):
    monkeypatch.setattr("outplay.learning.api._LEAST_MATCH_SECONDS", 0.2)
    result = outplay.learn(cls, games=500)
    (match,) = result.matches
    assert match.low <= match.score <= match.high
    assert result.estimate._trial.games == match.games > 0


def test_one_seed_gives_one_estimate():
    one, again, other = (learnt("tictactoe", 3_000, seed=seed)._weights for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)


def test_threads_share_the_games():
    result = outplay.learn(Race(2, left=14), games=20_001, threads=2, match=False)
    assert result.games == 20_001
    assert outplay.Scout(depth=1, estimate=result.estimate).choose(Race(2, 1, 10)) == 2


def test_it_goes_on_from_its_file_unless_told_not_to(tictactoe_file, tmp_path):
    before = read_estimate(tictactoe_file)._weights
    more = outplay.learn("tictactoe", None, tictactoe_file, games=500, match=False)
    assert (more.earlier_games, read_estimate(tictactoe_file)._experience.games) == (
        150_000,
        150_500,
    )
    assert 0 < np.abs(more.estimate._weights - before).max() < 0.05
    copied = outplay.learn("tictactoe", games=1, resume=tictactoe_file, match=False)
    assert copied.earlier_games == 150_500
    outplay.learn("tictactoe", None, tictactoe_file, games=7, resume=False, match=False)
    assert read_estimate(tictactoe_file)._experience.games == 7


def interrupt_once_started(learning):
    if learning.games:
        raise KeyboardInterrupt


def test_ctrl_c_keeps_the_work(tmp_path):
    file = tmp_path / "kept.npz"
    with pytest.raises(KeyboardInterrupt) as caught:
        outplay.learn("tictactoe", 600, file, progress=interrupt_once_started)
    assert str(file) in caught.value.__notes__[0]
    assert read_estimate(file)._experience.games > 0
    result = outplay.learn("tictactoe", 600, progress=interrupt_once_started)
    assert (result.games > 0, result.helped) == (True, None)


def scoring(monkeypatch, *scores):
    left = list(scores)

    def play(self, new, old, show):
        score = left.pop(0)
        return Measurement("another", 100, 0.01, score, score - 0.1, score + 0.1, 0.5)

    monkeypatch.setattr(measuring.ClosingMatch, "play", play)


@pytest.mark.parametrize(
    ("score", "words", "is_used"),
    [(0.8, "Learning helped", True), (0.55, "not clearly help", True), (0.3, "not help.", False)],
)
def test_the_match_is_reported_plainly_and_auto_goes_by_it(
    score, words, is_used, monkeypatch, tmp_path
):
    scoring(monkeypatch, score)
    result = outplay.learn("connect4", None, tmp_path / "e.npz", games=10)
    assert words in str(result)
    assert result.helped == (score > 0.6)
    analysis = outplay.Auto(nodes=500, estimate=tmp_path / "e.npz").analyze(
        outplay.load("connect4")
    )
    assert (analysis.playouts > 0) == is_used  # or else Scout, with the game's own estimate


def test_an_earlier_estimate_that_was_better_is_kept(tictactoe_file, monkeypatch):
    before = read_estimate(tictactoe_file)._weights
    scoring(monkeypatch, 0.2)
    result = outplay.learn("tictactoe", None, tictactoe_file, games=2_000)
    assert "the earlier estimate is kept" in str(result)
    assert np.array_equal(read_estimate(tictactoe_file)._weights, before)


def test_the_closing_match_finds_out_an_estimate_that_knows_nothing(monkeypatch):
    monkeypatch.setattr("outplay.learning.api._LEAST_MATCH_SECONDS", 3)
    result = outplay.learn("connect4", games=1)
    assert result.matches[0].score < 0.5
    assert "did not help" in str(result)


class Fails(Race):
    def play(self, move):
        super().play(move)
        assert self.left != 1, "one is left"


@pytest.mark.filterwarnings("ignore::outplay.SlowRulesWarning")  # pytest rewrites the assert
def test_a_fault_in_the_rules_is_the_users_own_exception():
    with pytest.raises(AssertionError, match="one is left"):
        outplay.learn(Fails(2), games=1_000)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"time": 0}, "time must be"),
        ({"games": 0}, "games must be"),
        ({"out": "nowhere/e.npz"}, "can't write nowhere/e.npz"),
        ({"out": "."}, "it is a folder"),
        ({"out": "rules.py", "resume": False}, "rules.py exists and is no estimate"),
        ({"out": "other.npz"}, "other.npz is damaged"),
        ({"resume": "missing.npz"}, "can't read the estimate missing.npz"),
        ({"moves": "a1 b1 a2 b2 a3"}, "already over"),
    ],
)
def test_mistakes_are_found_before_the_work(options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "rules.py", "other.npz":
        Path(name).write_text("precious")
    with pytest.raises(outplay.OptionError, match=words):
        outplay.learn("tictactoe", **{"time": 600} | options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"] * 2
