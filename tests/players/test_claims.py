"""Whatever MCTS, `auto` and `value_moves` call proven or exact, against retrograde analysis."""

import contextlib
import functools
import itertools
import random
from collections import Counter

import numpy
import pytest
from engine import mazes
from engine.mazes import after, expected_margin, final_value, move_values, value_in

from outplay import CHANCE, MCTS, Auto, value_moves
from outplay.engine.threads import limited_by
from outplay.values import Value

SEEDS = 30
LONG = 600  # seconds; each search that gets them ends long before, by proof
DUELS = [mazes.Maze, mazes.PlainMaze, mazes.LoopMaze, mazes.PlainLoopMaze]
PUZZLES = [mazes.LoneMaze, mazes.LoneLoopMaze]
DICE = [mazes.DiceMaze, mazes.PlainDiceMaze, mazes.LoopDiceMaze]
LONE_DICE = [mazes.LoneDiceMaze, mazes.LoneLoopDiceMaze]
CROWDS = [mazes.CrowdedMaze, mazes.CrowdedDiceMaze]
SOLVABLE = DUELS + PUZZLES + DICE + LONE_DICE


class Oracle:
    """The true values in one kind of maze. With dice or a crowd they have no length."""

    def __init__(self, kind):
        self.players = getattr(kind, "players", 2)
        self.knows_plies = kind in DUELS + PUZZLES
        self._known = {}

    def move_values(self, game, worth=float):
        if (key := (game.room, game.player, worth)) not in self._known:
            self._known[key] = self._work_out(game, worth)
        return self._known[key]

    def _work_out(self, game, worth):
        if self.knows_plies:
            return move_values(game)
        player, alone = max(game.player, 0), self.players == 1
        return {
            move: Value.result(expected_margin(after(game, move), player, worth), None, alone=alone)
            for move in game.legal_moves()
        }

    def value(self, game):
        values = self.move_values(game)
        if game.player != CHANCE:
            return max(values.values())
        weights = [game.chance_weight(move) for move in values]
        mean = numpy.average([value.number for value in values.values()], weights=weights)
        return Value.result(mean, None, alone=self.players == 1)

    def share_of_the_win(self, game, move):
        value = self.move_values(game, numpy.sign)[move].number
        return (1 + (numpy.sign(value) if self.knows_plies else value)) / 2

    def check(self, claim, truth, exact):
        """Short of exact, a margin is one that the winner can force."""
        if not truth.proven:  # alone, with no way to finish
            assert (claim.number, claim.plies, exact) == (0, None, True)
        elif not self.knows_plies:
            winner = 1 if claim.alone else numpy.sign(claim.number)
            is_modest = not exact and (truth.number - claim.number) * winner > 0
            assert is_modest or claim.number == pytest.approx(truth.number, abs=1e-8)
        elif exact:
            assert (claim.number, claim.plies) == (truth.number, truth.plies)
        elif claim.alone or claim.number > 0:
            assert claim <= truth
        else:
            assert claim.number < 0 and claim >= truth


oracle_for = functools.cache(Oracle)


def check_analysis(oracle, game, analysis):
    assert analysis.player == max(game.player, 0)
    assert analysis.best in game.legal_moves()
    if analysis.value_kind != "margin":
        assert (analysis.exact, analysis.plies) == (False, None)
        assert analysis.value_kind == "guess" or 0 <= analysis.value <= 1
        return
    claim = value_in(game, analysis)
    oracle.check(claim, oracle.value(game), analysis.exact)
    if game.player != CHANCE and (analysis.exact or claim.alone or claim.number > 0):
        oracle.check(claim, oracle.move_values(game)[analysis.best], analysis.exact)
    if analysis.plies is not None and analysis.learnt:
        end = after(game, *analysis.pv)
        assert end.is_over()
        assert final_value(end, analysis.player, len(analysis.pv)) == claim


def check_root_moves(oracle, game, analysis):
    for root in analysis.learnt.root_moves:
        if root.proven and root.reward is not None:
            assert root.reward == pytest.approx(oracle.share_of_the_win(game, root.move), abs=1e-8)


def positions_met(kind, player, seed):
    """Each with its analysis. The player is kept, and its advice is mostly taken."""
    game, chooser = kind(seed), random.Random(seed)
    for _ in range(8):
        if game.is_over():
            return
        analysis = player.analyze(game)
        yield game, analysis
        game = after(game, chooser.choice([analysis.best] * 4 + [*game.legal_moves()]))


@pytest.mark.parametrize("kind", SOLVABLE + CROWDS)
def test_mcts(kind):
    oracle, seen = oracle_for(kind), Counter()
    variants = [
        {"playouts": 12},
        {"playouts": 400, "threads": 2, "policy": "mast"},
        {"playouts": 400, "rave": True},
        {"playouts": 400, "reward": "points"},
        {"playouts": 20, "compile": False},  # so that payoffs have no known range
        {"playouts": 30, "proofs": False, "take_wins": True},
    ]
    for seed, options in itertools.product(range(SEEDS), variants):
        player = MCTS(**{"proofs": True, "cutoff": 30, "memory": 1, "seed": seed} | options)
        for game, analysis in positions_met(kind, player, seed):
            check_analysis(oracle, game, analysis)
            if oracle.players == 2 and "reward" not in options:
                check_root_moves(oracle, game, analysis)
            seen[analysis.exact] += 1
    assert min(seen[True], seen[False]) >= 10


@pytest.mark.parametrize("kind", [mazes.LoopMaze, mazes.PlainLoopMaze, mazes.LoneLoopMaze])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_kept_player_makes_good_its_claim_though_positions_recur(kind, threads):
    promises = 0
    for seed in range(6 * SEEDS):
        game, chooser = kind(seed), random.Random(seed)
        player = MCTS(playouts=200, proofs=True, cutoff=30, threads=threads, memory=1, seed=seed)
        seat, promise = game.player, value_in(game, player.analyze(game))
        if not (promise.proven and (promise.alone or promise.number > 0)):
            continue
        promises, plies = promises + 1, 0
        while not game.is_over() and plies < 100:
            is_ours = game.player == seat
            game.play(player.choose(game) if is_ours else chooser.choice(game.legal_moves()))
            plies += 1
        assert game.is_over()
        assert final_value(game, seat, plies) >= promise
    assert promises >= 10


@pytest.mark.parametrize("kind", SOLVABLE + CROWDS)
def test_auto(kind):
    oracle = oracle_for(kind)
    variants = [{"playouts": 100}, {"nodes": 60}]
    if kind in SOLVABLE:
        variants += [{"time": LONG, "threads": 1}]
    for seed, options in itertools.product(range(SEEDS // 2), variants):
        player = Auto(memory=8, seed=seed, **options)
        for game, analysis in positions_met(kind, player, seed):
            check_analysis(oracle, game, analysis)
            assert analysis.exact or "time" not in options


@pytest.mark.parametrize("kind", SOLVABLE)
def test_auto_when_time_runs_out_at_any_point(kind):
    oracle = oracle_for(kind)
    for seed in range(SEEDS // 2):
        looks = iter([1.0] * seed)
        player = Auto(time=LONG, threads=1 + seed % 2, memory=8, seed=seed)
        with limited_by(lambda looks=looks: next(looks, 0.0)):
            for game, analysis in itertools.islice(positions_met(kind, player, seed), 2):
                check_analysis(oracle, game, analysis)


class Enough(Exception):
    pass


@pytest.mark.parametrize("estimate", [True, False])
@pytest.mark.parametrize("kind", SOLVABLE)
def test_value_moves(kind, estimate, monkeypatch):
    monkeypatch.setattr("outplay.players.move_values._FIRST_ROUND", 0.002)
    monkeypatch.setattr("outplay.players.move_values.WIDEST_FOR_SCOUT", 40 if estimate else 0)
    oracle = oracle_for(kind)
    for game in map(kind, range(SEEDS // 2)):
        if game.player == CHANCE:
            continue
        reports, truths = [], oracle.move_values(game)

        def collect(values, reports=reports):
            reports.append(values)
            if values.depth > 12:  # Scout never proves that play is endless
                raise Enough

        with contextlib.suppress(Enough):
            assert value_moves(game, time=LONG, memory=8, progress=collect).exact
        for values in reports:
            assert sorted(found.move for found in values.moves) == sorted(truths)
            for found in values.moves:
                assert found.value_kind == "margin" or not found.exact
                if found.value_kind == "margin":
                    claim = Value.result(found.value, found.plies, alone=oracle.players == 1)
                    oracle.check(claim, truths[found.move], found.exact)
        if reports[-1].exact:
            ranked = [truths[found.move] for found in reports[-1].moves]
            for first, second in itertools.pairwise(ranked):
                assert first >= second or (not oracle.knows_plies and is_close(first, second))


def is_close(first, second):
    return first.number == pytest.approx(second.number, abs=1e-8)
