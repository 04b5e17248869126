"""The engine with dice and with three or more players, against the textbook."""

import pytest
from engine.mazes import (
    CrowdedDiceMaze,
    CrowdedMaze,
    DiceMaze,
    LoneDiceMaze,
    PlainDiceMaze,
    after,
    value_in,
)
from engine.sketches import Sketch
from hypothesis import given
from hypothesis import strategies as st

import outplay
from outplay import CHANCE, AlphaBeta, Minimax, RulesError, Scout, textbook
from outplay.engine.alphabeta import deepening
from outplay.games.pig import Pig
from outplay.values import squash

every_algorithm = pytest.mark.parametrize("algorithm", [Minimax, AlphaBeta, Scout])
PLENTY = 10**12


@pytest.fixture(autouse=True)
def eager_threads(monkeypatch):
    monkeypatch.setattr(deepening, "_NODES_BEFORE_THREADS", 0)


def near(number):
    return pytest.approx(number, abs=1e-12)


@pytest.mark.parametrize("kind", [DiceMaze, LoneDiceMaze, CrowdedMaze])
def test_to_the_end_it_agrees_with_the_textbook(kind):
    players = [
        algorithm(**options)
        for algorithm in (Minimax, AlphaBeta, Scout)
        for options in (
            {"nodes": PLENTY},
            {"depth": 40},
            {"nodes": PLENTY, "memory": 0.0002},
            {"nodes": PLENTY, "memory": 0.001, "threads": 2},
        )
    ] + [Scout(nodes=PLENTY, compile=False)]
    for seed in range(20):
        # The second position meets what the first left in the table, perhaps for another player.
        for game in kind(seed), after(kind(seed), 0):
            expected = textbook.minimax(game).value
            assert textbook.scout(game).value == textbook.alphabeta(game).value == expected
            for player in players:
                analysis = player.analyze(game)
                assert (analysis.exact, analysis.value_kind) == (True, "margin")
                assert analysis.value == near(expected.number)
                assert after(game, *analysis.pv).is_over()
                if kind is CrowdedMaze:
                    assert value_in(game, analysis) == expected


@pytest.mark.parametrize("kind", [PlainDiceMaze, LoneDiceMaze, CrowdedDiceMaze, CrowdedMaze])
def test_at_a_depth_it_agrees_with_the_textbook(kind):
    cuts = 0
    for depth in range(1, 7):
        players = [
            algorithm(depth=depth, **options)
            for algorithm in (Minimax, AlphaBeta, Scout)
            for options in ({}, {"memory": 0.0002, "threads": 2})
        ]
        for seed in range(25):
            game = kind(seed)
            game.player = game.player if kind is CrowdedMaze else CHANCE
            expected = textbook.minimax(game, depth).value
            for player in players:
                analysis = player.analyze(game)
                assert analysis.value == near(expected.number)
                cuts += analysis.stats["chance_cutoffs"]
    assert cuts or kind in (CrowdedMaze, LoneDiceMaze)  # no dice, or no bounds on the guesses


class BoundedSketch(Sketch):
    def margin_bounds(self):
        return (-3, -2) if self.at == "fog" else (-9, 9)

    def tactical_moves(self):
        return ["toss"] if self.at == "calm" else []


def test_margin_bounds_rule_out_a_hopeful_guess():
    game = BoundedSketch(
        guess=1e9, start=(0, [(0, 0), "die"]), die=(CHANCE, {"fog": 1, (0, 0): 1}), fog=(0, ["fog"])
    )
    analysis = Scout(nodes=500, compile=False).analyze(game)
    assert (analysis.best, analysis.value) == ((0, 0), 0)


def test_quiescence_stops_at_dice():
    game = BoundedSketch(guess=3, start=(0, ["calm"]), calm=(1, ["toss"]), toss=(CHANCE, {0: 1}))
    analysis = Scout(depth=1, compile=False).analyze(game)
    assert (analysis.value, analysis.stats["quiescence_nodes"]) == (squash(3), 1)


def test_pruning_leaves_the_value_of_pig_as_it_is():
    game = after(Pig(20), "roll", 6, "roll", 5)
    assert Scout(depth=6).analyze(game).value == near(textbook.minimax(game, 6).value.number)
    full, pruned = (kind(depth=14).analyze(game) for kind in (Minimax, AlphaBeta))
    assert (pruned.value, pruned.best) == (near(full.value), full.best)
    assert pruned.nodes < full.nodes


@every_algorithm
def test_a_bent_coin(algorithm):
    game = Sketch(start=(CHANCE, {(0, 1): 9, (1, 0): 1, "impossible": 0}))
    analysis = algorithm(compile=False).analyze(game)
    assert (analysis.player, analysis.value, analysis.plies) == (0, -0.8, None)
    assert (analysis.value_kind, analysis.exact) == ("margin", True)


@every_algorithm
@pytest.mark.parametrize("guess", [1e18, float("inf")])
@pytest.mark.parametrize("win", [0.001, 1, 50])
def test_no_guess_outranks_a_certain_win(algorithm, guess, win):
    game = Sketch(
        guess=guess,
        start=(0, ["hope", "sure"]),
        sure=(CHANCE, {(win, 0): 1, (2 * win, 0): 1}),
        hope=(CHANCE, {"fog": 1, (1000, 0): 1}),
        fog=(0, ["fog"]),
    )
    analysis = algorithm(depth=4, compile=False).analyze(game)
    assert (analysis.best, analysis.value_kind) == ("sure", "margin")


@every_algorithm
@pytest.mark.parametrize(("guess", "best"), [(100, "fog"), (0, "toss"), (-100, "toss")])
def test_a_slight_edge_competes_with_a_guess(algorithm, guess, best):
    toss = CHANCE, {(1, 0): 1001, (0, 1): 999}
    game = Sketch(guess=guess, start=(0, ["toss", "fog"]), toss=toss, fog=(0, ["fog"]))
    assert algorithm(depth=4, compile=False).choose(game) == best


@every_algorithm
@pytest.mark.parametrize("seed", range(4))
def test_a_sure_win_is_not_put_off(algorithm, seed):
    game = Sketch(
        start=(0, ["dally", "finish"]),
        dally=(CHANCE, {"start": 1}),
        finish=(CHANCE, {(1, 0): 0.1, "last": 0.7}),
        last=(1, [(1, 0)]),
    )
    player = algorithm(nodes=300, seed=seed, compile=False)
    assert [player.choose(game) for _ in range(3)] == ["finish"] * 3


@pytest.mark.parametrize("players", [2, 3])
def test_dice_that_the_sample_games_missed(players):
    rest = (0,) * (players - 1)
    steps = {f"s{n}": (0, [f"s{n + 1}", (-1, *rest), (-2, *rest), (-3, *rest)]) for n in range(20)}
    game = Sketch(players, start=(0, ["s0"]), s20=(CHANCE, {(4, *rest): 1, (1, *rest): 1}), **steps)
    assert not outplay.prepare.rules_for(game, compile=False).has_chance
    assert Scout(nodes=PLENTY, compile=False).analyze(game).value == 2.5
    if players == 2:
        solution = outplay.solve(game, compile=False)
        assert (solution.outcome, solution.margin) == ("solved", 2.5)


@every_algorithm
@pytest.mark.parametrize("players", [3, 4])
def test_every_seat_takes_a_win_in_one(algorithm, players):
    player = algorithm(nodes=200, compile=False)
    for seat in range(players):
        endings = [tuple(int(p == winner) for p in range(players)) for winner in range(players)]
        game = Sketch(players, guess=1e9, start=(seat, ["fog", *endings]), fog=(seat, ["fog"]))
        analysis = player.analyze(game)
        assert (analysis.player, analysis.best, analysis.plies) == (seat, endings[seat], 1)


@pytest.mark.parametrize(("weight", "reason"), [(0, "0 for every move"), (-1, "negative")])
def test_impossible_odds_are_refused(weight, reason):
    game = Sketch(start=(0, ["die"]), die=(CHANCE, {(1, 0): weight, (0, 1): 0}))
    for search in Scout(compile=False).analyze, outplay.Solver(compile=False).solve, textbook.scout:
        with pytest.raises(RulesError, match=reason):
            search(game)


@given(st.floats(allow_nan=False), st.floats(min_value=1e-30, max_value=1e30))
def test_squashing_is_bounded_and_keeps_six_digits(anything, size):
    assert -1 < squash(anything) == -squash(-anything) < 1
    assert squash(size) < squash(size * 1.000001)
