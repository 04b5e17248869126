import json
import math
from pathlib import Path

import pytest

import outplay


def ucbs(found, level=0):
    return [round(arm.ucb, 3) for arm in found.selection[level].children]


def test_six_rounds_worked_on_paper():
    """With c = 1. Every playout through B gives MAX 1, and every one through C gives it 0.5."""
    search = outplay.explain("A(B(D(x=1 y=1)) C(u=0.5 v=0.5))", "mcts", rounds=6, exploration=1)
    paths = [[search.nodes[each.node].called for each in found.backup] for found in search.rounds]
    assert list(map("".join, paths)) == ["AB", "AC", "ABD", "ABDx", "ABDy", "ACu"]
    assert ucbs(search.rounds[1]) == [1, math.inf]
    assert ucbs(search.rounds[2]) == [1.833, 1.333]  # 1 + √(ln 2 / 1), 0.5 + √(ln 2 / 1)
    assert ucbs(search.rounds[3]) == [1.741, 1.548]  # 1 + √(ln 3 / 2), 0.5 + √(ln 3 / 1)
    assert ucbs(search.rounds[3], 1) == [0.833]  # MIN has 0 of 1: 0 + √(ln 2 / 1)
    assert ucbs(search.rounds[4]) == [1.680, 1.677]  # 1 + √(ln 4 / 3), 0.5 + √(ln 4 / 1)
    assert ucbs(search.rounds[5]) == [1.634, 1.769]  # 1 + √(ln 5 / 4), 0.5 + √(ln 5 / 1)
    assert (search.best, search.value, search.nodes[1].visits) == (0, 1, 4)


def test_mast_worked_on_paper():
    search = outplay.explain("(a(b(c=1)) c(b(a=0)))", "mcts", rounds=2, policy="mast")
    table = {(search.sides[row.player], row.name): (row.wins, row.samples) for row in search.learnt}
    assert table == {("MAX", "a"): (1, 2), ("MAX", "c"): (1, 2), ("MIN", "b"): (1, 2)}
    assert [[row.samples for row in found.learnt] for found in search.rounds] == [[1] * 3, [2] * 3]


def test_past_favours_20_of_31_over_25_of_52():
    tree, prior = "(@Q: (1 0) @P: (0 1))", "P=20/31, Q=25/52"
    search = outplay.explain(tree, "mcts", rounds=1, policy="past", prior=prior, epsilon=0)
    choice = search.rounds[0].choices[0]
    assert [each.value for each in choice.candidates] == pytest.approx(
        [25 / 52 - 45 / 83, 20 / 31 - 45 / 83]
    )
    assert [each.odds for each in choice.candidates] == [0, 1]
    assert "C, which makes P true (20/31 = 0.65), over B, which makes Q true (25/52" in str(search)
    assert search.rounds[0].learnt[0].samples == 32


@pytest.mark.parametrize("policy", ["random", "mast", "past"])
@pytest.mark.parametrize("spec", ["tictactoe", "pig:target=10", "kalah:pits=3,seeds=2"])
def test_every_round_follows_from_those_before(spec, policy):
    search = outplay.explain(outplay.load(spec), "mcts", rounds=40, policy=policy, seed=1)
    told = json.loads(json.dumps(search.to_json(), allow_nan=False))
    visits, totals = {}, {}
    for found in told["rounds"]:
        for selection in (each for each in found["selection"] if each["children"]):
            mover, sums = told["nodes"][selection["node"]]["player"], {}
            for arm in selection["children"]:
                n = visits.get(arm["node"], 0)
                bonus = n and 0.6 * math.sqrt(math.log(visits[selection["node"]]) / n)
                sums[arm["node"]] = totals[arm["node"]][mover] / n + bonus if n else math.inf
                assert float(arm["ucb"]) == pytest.approx(sums[arm["node"]])
            assert sums[selection["chosen"]] == pytest.approx(max(sums.values()))
        game, path = outplay.load(spec), [each["node"] for each in found["backup"]]
        for name in [told["nodes"][at]["label"] for at in path[1:]] + found["playout"]:
            game.play(outplay.parse_move(game, name))
        lead = game.payoff(0) - game.payoff(1)
        assert game.is_over()
        assert found["rewards"] == ([0.5, 0.5] if lead == 0 else [lead > 0, lead < 0])
        for each in found["backup"]:
            at = each["node"]
            visits[at] = visits.get(at, 0) + 1
            totals[at] = list(map(sum, zip(totals.get(at, [0, 0]), found["rewards"], strict=True)))
            assert (each["visits"], each["totals"]) == (visits[at], totals[at])


class Corridors:
    """After the first move all are forced, so luck has no part. They win, draw and lose."""

    def __init__(self):
        self.player, self.door, self.steps = 0, 0, 0

    def legal_moves(self):
        return [4] if self.door else [1, 2, 3]

    def play(self, move):
        self.door, self.steps = self.door or move, self.steps + 1
        self.player = 1 - self.player

    def is_over(self):
        return self.steps == 4

    def payoff(self, player):
        return (2 - self.door) * (1 - 2 * player)

    def predicates(self):
        return [f"door {self.door}", f"step {self.steps}"]


@pytest.mark.parametrize("policy", ["random", "mast", "past"])
def test_the_native_search_counts_the_same(policy):
    options = {"policy": policy, "exploration": 1.5}
    ours = outplay.explain(Corridors(), "mcts", rounds=200, **options)
    native = outplay.MCTS(playouts=200, **options).analyze(Corridors()).learnt
    children = [ours.nodes[at] for at in ours.nodes[0].children]
    assert {node.label: node.visits for node in children} == {
        move.name: move.visits for move in native.root_moves
    }
    table = {(row.player, row.name): (row.wins, row.samples) for row in ours.learnt}
    theirs = {(m.player, m.name): (m.reward * m.samples, m.samples) for m in native.best_moves}
    theirs |= {(p.player, p.name): (p.wins, p.transits) for p in native.best_predicates}
    assert bool(theirs) == (policy != "random")
    for key, figures in theirs.items():
        assert table[key] == pytest.approx(figures)


@pytest.mark.parametrize("policy", ["random", "mast", "past"])
def test_the_native_search_agrees_on_a_real_game(policy):
    game = outplay.load("tictactoe", moves="a1 b2 c3 a3")
    ours = outplay.explain(game, "mcts", rounds=400, policy=policy)
    native = outplay.MCTS(playouts=400, policy=policy).analyze(game).learnt.root_moves[0]
    best = ours.nodes[ours.line[1]]
    assert best.label == native.name == "c1"
    assert ours.value == pytest.approx(native.reward, abs=0.08)
    assert best.visits == pytest.approx(native.visits, abs=40)


def test_typed_dice_and_three_players():
    search = outplay.explain("(CHANCE(0.9: 10, 0.1: 0) MIN(4 6))", "mcts", rounds=1000)
    assert (search.best, search.value) == (0, pytest.approx(0.9, abs=0.04))
    tree = "(((2,3,4) (9,1,2)) ((7,2,3) (8,5,0)))"
    search = outplay.explain(tree, "mcts", rounds=500, players=3)
    assert search.nodes[search.line[-1]].payoffs == outplay.explain(tree, "maxn").value


def test_a_seed_gives_the_same_rounds():
    def run(seed):
        return outplay.explain(outplay.load("connect4"), "mcts", policy="past", seed=seed).rounds

    assert run(3) == run(3) != run(4)


@pytest.mark.parametrize(
    ("subject", "options", "cause"),
    [
        ("(1 inf)", {}, "infinite"),
        ("7", {}, "nothing to search"),
        ("(1 2)", {"rounds": 0}, "from 1 to 1,000"),
        ("(1 2)", {"policy": "fast"}, "random, mast, past"),
        ("(1 2)", {"prior": "P=1/2"}, "needs policy past"),
        ("(1 2)", {"policy": "past", "prior": "P=3/2"}, "wins over transits"),
        ("(1 2)", {"policy": "past", "prior": "P"}, "wins over transits"),
        ("(1 2)", {"epsilon": 0.1}, "mast and past"),
        ("(1 2)", {"fail_hard": True}, "not mcts"),
        (outplay.load("hex:size=7"), {"rounds": 1000, "policy": "past"}, "give at most"),
    ],
)
def test_refusals(subject, options, cause):
    with pytest.raises(outplay.OptionError, match=cause):
        outplay.explain(subject, "mcts", **options)


def test_what_was_learnt_prints_and_draws(tmp_path):
    learnt = outplay.MCTS(playouts=500, policy="past").analyze(outplay.load("tictactoe")).learnt
    best = learnt.best_predicates[0]
    for shown in str(learnt), learnt.svg(), learnt._repr_html_():
        assert f"{best.wins:,.0f} / {best.transits:,.0f}" in shown
    learnt.save(tmp_path / "learnt.pdf")
    assert (tmp_path / "learnt.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("algorithm", ["mcts", "alphabeta"])
def test_no_player_is_shown_a_simultaneous_move(algorithm):
    game = outplay.load(str(Path(__file__).parents[2] / "examples/pennies.kif"))
    with pytest.raises(outplay.OutplayError, match=r"simultaneous|at once"):
        outplay.explain(game, algorithm)
