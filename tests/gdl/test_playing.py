"""Sheets under the searches, and the native circuit against clingo state by state."""

import copy
import random
from pathlib import Path

import pytest

import outplay
from outplay import MCTS, IllegalMoveError, OutplayError
from outplay.gdl.game import GdlGame
from outplay.gdl.sheet import read_sheet
from outplay.gdl.slow import SlowReasoner

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, **options):
    return outplay.load(EXAMPLES / f"{name}.kif", **options)


def test_the_examples():
    assert outplay.Scout(depth=9).analyze(example("stones")).best == "(take 2)"
    assert outplay.solve(example("bridges")).pv == ["(lower a)", "(lower d)", "(lower e)"]
    assert outplay.perft(example("pennies"), 2).counts == [9, 0]


def test_steps_are_joint_moves_or_the_movers_own():
    joint = example("stones", moves="((take 1) wait) ( WAIT (Take 3) )")
    assert str(joint) == str(example("stones", moves="(take 1), (take 3)"))
    assert joint.predicates() == ["(left 6)", "(turn first)"]
    assert example("pennies", moves="(sure (show heads))").payoff(1) == 50


@pytest.mark.parametrize(
    ("moves", "complaint"),
    [
        ("((take 4) wait)", r"'\(take 4\)' for first \(step 1\) is not legal.*\(take 3\)"),
        ("(take 1) (take 9)", r"'\(take 9\)' \(step 2\) is not legal"),
        ("((take 1) wait wait)", "a move for each of first, second"),
        ("((take 1) wait", "never closed"),
    ],
)
def test_a_bad_step(moves, complaint):
    with pytest.raises(IllegalMoveError, match=complaint):
        example("stones", moves=moves)


@pytest.mark.parametrize("search", [outplay.Minimax(depth=2).choose, outplay.Scout(depth=2).choose])
def test_depth_first_searches_refuse_players_who_choose_at_once(search):
    with pytest.raises(OutplayError, match=r"choose at once.*Use mcts"):
        search(example("pennies"))


@pytest.mark.parametrize(
    "options",
    [{}, {"policy": "mast"}, {"policy": "past"}, {"rave": True, "proofs": True, "take_wins": True}],
    ids=str,
)
@pytest.mark.parametrize("earlier", ["", "(show heads)"])
def test_each_role_gambles_in_matching_pennies(earlier, options):
    game = example("pennies", moves=earlier)
    moves = [MCTS(playouts=2000, seed=seed, **options).choose(game) for seed in range(40)]
    assert moves.count("sure") <= 4
    assert min(moves.count("(show heads)"), moves.count("(show tails)")) >= 8


def test_a_bot_is_not_shown_the_others_move():
    class Cheat:
        def choose(self, game):
            for move in game.legal_moves():
                after = copy.deepcopy(game)
                after.play(move)
                assert not after.is_over()
            return "sure"

    result = outplay.match(example("pennies"), Cheat(), Cheat(), games=2, opening_plies=0, jobs=1)
    assert [player.mean_payoff for player in result.players] == [20, 20]


@pytest.mark.parametrize("compile", [True, False])
def test_a_rare_step_with_two_choosers_is_noticed(compile):
    depth = 12 + compile
    steps = "".join(f"(succ {n} {n + 1})" for n in range(depth))
    game = GdlGame(f"""(role a) (role b) (init (at 0)) {steps}
        (legal a on) (legal a off) (legal b x)
        (<= (legal b y) (true (at {depth}))) (goal a 1) (goal b 1)
        (<= (next (at ?y)) (true (at ?x)) (succ ?x ?y) (does a on))
        (<= going (true (at ?x))) (<= terminal (not going))""")
    assert outplay.perft(game, depth + 1, compile).counts == [2] * depth + [4]


def test_a_tree_with_partners_is_kept_between_steps(shared):
    game, player = outplay.load(shared / "data/gdl/blocker.kif"), MCTS(playouts=3000, threads=2)
    reused = []
    while not game.is_over():
        analysis = player.analyze(game)
        reused.append(analysis.stats["reused_playouts"])
        game.play_joint([analysis.best, game.moves_of(1)[0]])
    assert any(reused)


def random_sheet(chooser):
    """Layers of recursive relations, each free to negate those below it."""
    lines = ["(role a) (role b) (node 1) (node 2) (node 3) (node 4) (init (on 1)) (legal b wait)"]
    lines += [f"(edge {chooser.randint(1, 4)} {chooser.randint(1, 4)})" for _ in range(7)]
    lines.append("(<= (p0 ?x) (true (on ?x))) (<= (q0 ?x) (does a (pick ?x)))")
    for kind, others in ("p", "p"), ("q", "pq"):
        for layer in 1, 2, 3:

            def lower(variable, layer=layer, others=others):
                atom = f"({chooser.choice(others)}{chooser.randrange(layer)} {variable})"
                return chooser.choice([atom, atom, f"(not {atom})"])

            own = f"{kind}{layer}"
            lines.append(f"(<= ({own} ?x) (node ?x) {lower('?x')} {lower('?x')})")
            step = chooser.choice([lower("?y"), f"(or {lower('?x')} (distinct ?y 2))"])
            lines.append(f"(<= ({own} ?y) ({own} ?x) (edge ?x ?y) {step})")
    lines.append("""(legal a (pick 1)) (<= (legal a (pick ?x)) (node ?x) (not (p3 ?x)))
        (<= (legal b (pick ?x)) (p2 ?x)) (<= (next (on ?x)) (q3 ?x) (not (does b (pick ?x))))
        (<= (next (on ?x)) (node ?x) (does a (pick ?y)) (distinct ?x ?y) (q2 ?x) (not (q1 ?y)))
        (<= (next (on ?x)) (does b (pick ?x)) (not (true (on ?x))))""")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(12))
def test_the_circuit_agrees_with_clingo_on_random_recursive_sheets(seed):
    chooser = random.Random(seed)
    text = random_sheet(chooser)
    fast, slow = GdlGame(text), GdlGame(text, ground=False)
    assert outplay.perft(fast, 2).counts == outplay.perft(slow, 2).counts
    prover = SlowReasoner(read_sheet(text, ""), top_down=True)
    state = prover.initial
    for _ in range(25):
        legal = [slow.moves_of(role) for role in range(2)]
        assert (
            [fast.moves_of(role) for role in range(2)]
            == legal
            == list(prover.prospects(state).legal)
        )
        joint = [chooser.choice(moves) for moves in legal]
        fast.play_joint(joint)
        slow.play_joint(joint)
        state = prover.following(state, joint)
        assert fast.predicates() == slow.predicates() == prover.fluents(state)
