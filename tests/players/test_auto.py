import copy
import random

import pytest
from engine.mcts.small_games import Coin, Combination, Loop, Race

import outplay
from outplay import Auto
from outplay.engine.mcts.traits import Observer
from outplay.engine.threads import Clock
from outplay.players.trial_match import TrialMatch


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("spec", ["tictactoe", "kalah:pits=3,seeds=3", "hex:size=3"])
def test_it_plays_perfectly_where_it_can_solve(spec, threads):
    game, chooser, player = outplay.load(spec), random.Random(1), Auto(time=60, threads=threads)
    while not game.is_over():
        truth, after = outplay.solve(game), copy.deepcopy(game)
        after.play(player.choose(game))
        rest = outplay.solve(after)
        assert truth.margin == rest.margin * (1 if rest.player == truth.player else -1)
        assert truth.plies == (None if rest.plies is None else rest.plies + 1)
        game.play(chooser.choice(list(game.legal_moves())))


def test_the_solver_ends_a_search_that_runs_beside_it():
    game = outplay.load("connect4", position="4444433333")
    analysis, truth = Auto(time=3, threads=2).analyze(game), outplay.solve(game)
    assert not analysis.exact or (analysis.value, analysis.plies) == (truth.margin, truth.plies)
    assert Auto(time=600, threads=2).analyze(game).exact


def test_dice_puzzles_loops_and_crowds():
    assert Auto(time=60).analyze(Coin()).value == pytest.approx(0.8)
    assert Auto(time=60).analyze(Combination()).value == 1140
    assert Auto(time=0.05).choose(Loop()) in Loop().legal_moves()
    assert [Auto(time=60).choose(Race(4, seat, left=2)) for seat in range(4)] == [2] * 4


def renamed(cls, **members):
    return type("Mystery", (cls,), members)


def test_it_chooses_by_what_it_sees():
    def uses_playouts(game):
        return Auto(nodes=3000).analyze(game).playouts > 0

    connect4, hex_ = type(outplay.load("connect4")), type(outplay.load("hex"))
    assert not uses_playouts(renamed(connect4)())
    assert uses_playouts(renamed(connect4, estimate=None)())
    assert uses_playouts(renamed(hex_)(11))
    assert uses_playouts(Race(3, left=40))


def test_limits_other_than_time_are_reproducible():
    game = outplay.load("othello")
    assert Auto(depth=3).analyze(game).value == outplay.Scout(depth=3).analyze(game).value
    runs = [Auto(playouts=200, policy="mast", seed=4).analyze(game) for _ in range(2)]
    assert (runs[0].value, runs[0].playouts) == (runs[1].value, 200)
    with pytest.raises(outplay.OptionError, match="give one kind"):
        Auto(depth=2, playouts=10)


class Perverse(type(outplay.load("breakthrough"))):
    def estimate(self, player):
        return -super().estimate(player)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("cls", "is_misled"), [(Perverse, True), (Perverse.__base__, False)])
def test_an_trial_finds_out_an_estimate_that_misleads(cls, is_misled, order, monkeypatch):
    def make(name, seed):
        if name == "guided":
            return outplay.MCTS(playouts=1, estimate=True, seed=seed)
        if name == "scout":
            return outplay.Scout(nodes=1000, seed=seed)
        return outplay.MCTS(playouts=1000, seed=seed)

    trial, names = TrialMatch(), ["scout", "playouts", "guided"][::order]
    while not trial.is_decided(names):
        trial.go_on(cls(6, 6), names, make, Clock(0.01))
    assert trial.leader(names) == ("playouts" if is_misled else "scout")

    # The winner plays, whichever search the position's width would favour.
    monkeypatch.setattr(TrialMatch, "of", lambda rules: trial)
    for widest in -1, 1000:
        monkeypatch.setattr("outplay.players.candidates.WIDEST_FOR_SCOUT", widest)
        analysis = Auto(time=0.01, threads=1, memory=8).analyze(cls(6, 6))
        assert (analysis.learnt is not None) == is_misled


@pytest.mark.parametrize(
    ("game", "good", "bad"),
    [
        ("pig:target=20", "scout:depth=3", "random"),
        (Race(3, left=9), "mcts:playouts=300", "random"),
    ],
    ids=["dice", "three players"],
)
def test_a_trial_serves_other_kinds_of_game(game, good, bad):
    game = outplay.load(game) if isinstance(game, str) else game
    trial, names = TrialMatch(), [bad, good]
    while not trial.is_decided(names):
        trial.go_on(game, names, lambda name, seed: outplay.load_player(name, seed=seed), Clock(1))
    assert trial.leader(names) == good


def test_it_can_be_told_to_use_no_estimate():
    assert Auto(nodes=3000, estimate=False).analyze(outplay.load("connect4")).playouts > 0


@pytest.fixture
def late_observer(monkeypatch):
    """As on a busy machine, the thread that plays the random games starts when time is up."""
    observe = Observer.observe

    def observe_too_late(self, game, clock):
        with monkeypatch.context() as patch:
            patch.setattr(self.pool, "supervise", lambda work, clock: None)
            return observe(self, game, clock)

    monkeypatch.setattr(Observer, "observe", observe_too_late)


def test_a_game_that_it_had_no_time_to_observe_is_not_taken_for_a_small_one(
    monkeypatch, late_observer
):
    calls = []
    monkeypatch.setattr(outplay.Solver, "solve", lambda self, game: calls.append(game))
    game = outplay.load("hex")
    assert Auto(time=0.02, threads=1).choose(game) in game.legal_moves()
    assert not calls


def test_it_observes_again_after_it_had_no_time(monkeypatch, late_observer):
    player, game = Auto(time=0.05, threads=1), outplay.load("tictactoe")
    player.choose(game)
    assert not player._team.first_traits.is_whole
    monkeypatch.undo()
    assert any(player.analyze(game).exact for _ in range(50))
    assert player._team.first_traits.is_whole


def test_in_a_hurry_it_leaves_a_hopeless_solver_alone(monkeypatch):
    calls = []
    monkeypatch.setattr(outplay.Solver, "solve", lambda self, game: calls.append(game))
    game = outplay.load("hex")
    Auto(time=0.02, threads=1).choose(game)
    assert not calls
    Auto(time=0.2, threads=1).choose(game)
    assert calls
