import copy
import itertools
import math
import pickle
import random
import traceback

import pytest
from engine.mcts.small_games import Coin, Combination, Corridor, Kingmaker, Loop, Patience, Race
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay import CHANCE, MCTS, OptionError, RulesError, prepare
from outplay.engine.line import Line
from outplay.engine.mcts.policies import POLICIES
from outplay.engine.mcts.rollout import Rollout
from outplay.rules.table import Feature

SWITCHES = [{}, {"rave": True}, {"proofs": True}, {"take_wins": True}]
VARIANTS = [*SWITCHES, *({"policy": name} for name in POLICIES if name != "random")]
each_variant = pytest.mark.parametrize("options", VARIANTS, ids=str)


@each_variant
@pytest.mark.parametrize("players", [3, 4])
def test_every_seat_takes_a_win_in_one(options, players):
    for seat in range(players):
        analysis = MCTS(playouts=5, **options).analyze(Race(players, seat, left=3))
        assert (analysis.player, analysis.best) == (seat, 3)


@each_variant
@pytest.mark.parametrize(("moves", "block"), [("a1 b2 a2", "a3"), ("a1 b2 c3 b1", "b3")])
def test_both_seats_block_a_threat(options, moves, block):
    game = outplay.load("tictactoe", moves=moves)
    assert game.move_name(MCTS(playouts=2000, **options).choose(game)) == block


def test_every_seat_backs_up_its_own_reward():
    # Whoever leaves a multiple of 4 wins.
    for seat in range(2):
        analysis = MCTS(playouts=3000).analyze(Race(2, seat, left=9))
        assert analysis.best == 1
        assert analysis.value > 0.8


def test_an_extra_turn_is_the_same_players():
    game = outplay.load("kalah:pits=3,seeds=2")
    assert outplay.solve(game).outcome == "win"
    for seed in range(3):
        after = copy.deepcopy(game)
        after.play(MCTS(playouts=20_000, seed=seed).choose(game))
        assert outplay.solve(after).outcome == ("win" if after.player == 0 else "loss")


@pytest.mark.parametrize("compile", [True, False])
def test_a_loaded_coin_gives_its_exact_expectation(compile):
    for game in Coin(), Coin(player=CHANCE):
        analysis = MCTS(playouts=10_000, proofs=True, compile=compile).analyze(game)
        assert (analysis.value_kind, analysis.exact, analysis.plies) == ("margin", True, None)
        assert analysis.value == pytest.approx(0.8, abs=1e-12)
        assert analysis.playouts < 200


def test_dice_are_sampled_by_their_weights():
    analysis = MCTS(playouts=50_000).analyze(Coin())
    assert (analysis.best, analysis.value_kind) == ("toss", "reward")
    assert analysis.value == pytest.approx(0.9, abs=0.005)
    assert MCTS(playouts=1000).choose(Coin(1, 3)) == "draw"
    assert MCTS(playouts=50, proofs=True).analyze(Coin(0, 2, CHANCE)).value == -1


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(("weights", "complaint"), [((0, 0), "is 0"), ((2, -1), "-1")])
def test_impossible_weights_are_refused(weights, complaint, compile):
    with pytest.raises(RulesError, match=f"chance_weight.*{complaint}"):
        MCTS(playouts=100, compile=compile).analyze(Coin(*weights))


@each_variant
def test_a_two_state_loop_ends_as_a_draw(options):
    analysis = MCTS(playouts=300, cutoff=50, **options).analyze(Loop())
    assert (analysis.value, analysis.stats["unfinished_playouts"]) == (0.5, 300)


@each_variant
def test_a_puzzle_is_played_for_points(options):
    game, player, promised = Combination(), MCTS(playouts=1500, **options), 0
    while not game.is_over():
        analysis = player.analyze(game)
        assert analysis.value >= promised  # the best line found is never forgotten
        promised = analysis.value if analysis.value_kind == "margin" else promised
        game.play(analysis.best)
    assert game.payoff(0) >= max(promised, 1110)  # 20,000 random games get about 9 digits


@pytest.mark.parametrize("compile", [True, False])  # only compiled payoffs have a known range
@pytest.mark.parametrize("prize", [1, 0.1, -1])
@pytest.mark.parametrize(
    ("kind", "options"),
    [(MCTS, {}), (MCTS, {"threads": 2, "rave": True}), (MCTS, {"cutoff": 14}), (outplay.Auto, {})],
)
def test_a_kept_player_nears_the_end_of_a_puzzle_with_cycles(kind, options, prize, compile):
    for seed, length in itertools.product(range(4), [3, 6]):
        game, promised = Corridor(length, prize), math.inf
        player = kind(playouts=60, memory=2, seed=seed, compile=compile, **options)
        while not game.is_over():
            analysis = player.analyze(game)
            assert (analysis.value_kind, analysis.value) == ("margin", prize)
            assert analysis.plies < promised
            promised = analysis.plies
            game.play(analysis.best)


def test_a_win_that_could_be_wider_is_not_exact():
    analysis = MCTS(playouts=1000, proofs=True).analyze(Patience())
    assert (analysis.value, analysis.value_kind, analysis.exact) == (1, "margin", False)


@pytest.mark.parametrize("end", ["lowest_payoff", "highest_payoff"])
def test_a_range_with_one_end_is_not_used(end, monkeypatch):
    rules = prepare.run(Combination(), lambda rules: rules, compile=False)
    monkeypatch.setattr(rules.table, "features", Feature.POINTS)
    monkeypatch.setattr(rules.table, end, 1000)
    walk = Rollout(Line(rules), by_points=True, seed=0)
    assert (walk.lowest, walk.highest, walk.best_possible) == (math.inf, -math.inf, math.inf)


def test_nothing_is_proven_on_a_kingmakers_whim():
    analysis = MCTS(playouts=4000, proofs=True).analyze(Kingmaker())
    assert (analysis.value_kind, analysis.playouts, analysis.best) == ("reward", 4000, "ask")
    assert analysis.value == pytest.approx(0.5, abs=0.05)


@settings(max_examples=60)
@given(
    st.sampled_from(
        ["tictactoe", "connect4:width=4,height=4", "kalah:pits=3,seeds=2", "hex:size=3"]
    ),
    st.sampled_from(SWITCHES),
    st.integers(1, 2),
    st.integers(0, 10**6),
)
def test_proofs_agree_with_the_solver(spec, options, threads, seed):
    game, chooser = outplay.load(spec), random.Random(seed)
    player = MCTS(playouts=10**7, threads=threads, seed=seed, **options | {"proofs": True})
    for _ in range(6 if "connect4" in spec else 2):
        game.play(chooser.choice(list(game.legal_moves())))
    while not game.is_over():
        analysis, truth = player.analyze(game), outplay.solve(game)
        assert analysis.value_kind == "margin"
        assert analysis.value * truth.margin > 0 or analysis.value == truth.margin == 0
        assert abs(analysis.value) <= abs(truth.margin)
        if analysis.exact:
            assert (analysis.value, analysis.plies) == (truth.margin, truth.plies)
        end = copy.deepcopy(game)
        for move in analysis.pv:
            end.play(move)
        assert end.is_over()
        if threads == 1:
            assert end.payoff(analysis.player) - end.payoff(1 - analysis.player) == analysis.value
        game.play(chooser.choice([analysis.best, *game.legal_moves()]))


@each_variant
@pytest.mark.parametrize("threads", [1, 2])
def test_one_seed_gives_one_game(options, threads):
    def played(seed):
        game, seen = outplay.load("connect4"), []
        player = MCTS(playouts=301, threads=threads, seed=seed, **options)
        for _ in range(6):
            analysis = player.analyze(game)
            seen.append((analysis.best, analysis.value, analysis.nodes, analysis.playouts))
            game.play(analysis.best)
        return seen

    assert played(1) == played(1) != played(2)
    assert played(1)[0][3] == 301


def test_the_bridge_searches_exactly_as_compiled_rules_do():
    game = outplay.load("kalah:pits=4")
    one, other = (MCTS(playouts=200, compile=c).analyze(game) for c in (True, False))
    assert (one.compiled, other.compiled) == (True, False)
    assert one.learnt.root_moves == other.learnt.root_moves


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("rave", [False, True])
def test_the_tree_is_kept_between_moves(compile, rave):
    game, player = outplay.load("connect4"), MCTS(playouts=600, rave=rave, compile=compile)
    for _ in range(3):
        analysis = player.analyze(game)
        visits = sum(move.visits for move in analysis.learnt.root_moves)
        assert visits == 600 + analysis.stats["reused_playouts"]
        game.play(analysis.best)
        assert visits > 600 or game.filled.bit_count() == 1
        game.play(analysis.pv[1])


def test_a_mirror_image_does_not_inherit_the_tree():
    player = MCTS(playouts=2000)
    player.analyze(outplay.load("connect4", position="112"))
    assert player.analyze(outplay.load("connect4", position="776")).stats["reused_playouts"] == 0
    assert player.analyze(outplay.load("connect4", position="776")).stats["reused_playouts"] == 2000
    player = MCTS(playouts=50, reuse=False)
    assert not any(player.analyze(Race()).stats["reused_playouts"] for _ in range(2))


@each_variant
def test_a_full_tree_does_not_stop_the_search(options):
    game = outplay.load("connect4", position="4455")
    player = MCTS(playouts=20_000, memory=0.5, **options)
    analysis = player.analyze(outplay.load("connect4", position="4"))
    assert analysis.playouts == 20_000
    assert 380_000 < analysis.stats["tree_bytes"] <= 1 << 19
    assert game.move_name(player.choose(game)) in "36"


def test_a_node_limit_stops_after_the_playout_that_reaches_it():
    assert 5000 <= MCTS(nodes=5000).analyze(outplay.load("connect4")).nodes <= 5042


def test_what_was_learnt_has_names():
    game = outplay.load("breakthrough:width=5,height=5")
    learnt = MCTS(playouts=3000, policy="mast").analyze(game).learnt
    assert {m.name for m in learnt.root_moves} == set(map(game.move_name, game.legal_moves()))
    for lesson in learnt.best_moves:  # a move onto the last row always wins
        assert (lesson.name[-1], lesson.reward) == ("51"[lesson.player], 1)
    learnt = MCTS(playouts=3000, policy="past").analyze(Race(2, left=4)).learnt
    assert learnt.best_predicates[0].rate > learnt.worst_predicates[0].rate


class Fragile(Race):
    def play(self, move):
        [0][self.left == 11 and move == 3]
        super().play(move)


@pytest.mark.parametrize("options", [{}, {"policy": "past"}, {"take_wins": True}], ids=str)
def test_an_error_in_the_rules_comes_with_moves_that_reproduce_it(options):
    with pytest.raises(IndexError) as caught:
        MCTS(playouts=1000, threads=2, **options).analyze(Fragile())
    assert "self.left == 11" in traceback.extract_tb(caught.tb)[-1].line
    moves = [int(name) for name in outplay.errors.moves_before(caught.value)]
    assert (sum(moves), moves[-1]) == (12, 3)


def test_a_finished_game_has_a_value_but_no_move():
    game = Race(left=1)
    game.play(1)
    assert (MCTS().analyze(game).value, MCTS().analyze(game).best) == (1, None)
    with pytest.raises(outplay.OutplayError, match="over"):
        MCTS().choose(game)


def test_the_game_is_left_unchanged_and_the_player_can_be_pickled():
    game, player = outplay.load("othello"), MCTS(playouts=50, policy="past")
    before = copy.deepcopy(vars(game))
    assert player.choose(game) == pickle.loads(pickle.dumps(player)).choose(game)
    assert vars(game) == before


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"policy": "fast"}, "one of random, mast, past, past-move"),
        ({"playout": 5}, "Did you mean 'playouts'"),
        ({"temperature": 1, "epsilon": 0.1}, "not both"),
        ({"epsilon": 2}, "from 0 to 1"),
        ({"exploration": float("nan")}, "exploration"),
        ({"depth": 3}, "no option 'depth'"),
        ({"reward": "win"}, "reward=points"),
    ],
)
def test_bad_options(options, complaint):
    with pytest.raises(OptionError, match=complaint):
        MCTS(**options).choose(Combination())
