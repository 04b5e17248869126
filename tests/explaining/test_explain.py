# ruff: noqa: RUF001 (the Greek letters are meant)
import itertools
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay import textbook

ALGORITHMS = ["minimax", "alphabeta", "scout"]
SWITCHES = [
    dict(zip(["strict", "fail_hard", "right_to_left"], values, strict=True))
    for values in itertools.product([False, True], repeat=3)
]
LEAVES = st.integers(-4, 4)
TREES = st.one_of(
    st.recursive(leaves, lambda below: st.lists(below, min_size=1, max_size=4), max_leaves=40)
    for leaves in (LEAVES, LEAVES | st.sampled_from([0.5, -2.25, math.inf, -math.inf]))
)


def true_values(nodes):
    values = {}
    for node in reversed(nodes):
        pick = max if node.kind == "max" else min
        values[node.id] = pick([values[child] for child in node.children], default=node.number)
    return values


def list_value(tree, maximising):
    if not isinstance(tree, list):
        return tree
    return (max if maximising else min)(list_value(child, not maximising) for child in tree)


@pytest.mark.parametrize("name", ["aima", "knuth_moore_pi", "wikipedia", "winston"])
def test_published_trees(shared, name):
    file = shared / "data" / "trees" / f"{name}.json"
    known = json.loads(file.read_text())
    usual, strict = outplay.explain(file), outplay.explain(known["tree"], strict=True)
    assert usual.value == strict.value == known["value"]
    assert list(usual.evaluated) == known["alphabeta_evaluates"]
    assert list(strict.evaluated) == known["alphabeta_strict_evaluates"]
    assert name != "winston" or usual.summary == "evaluated 16 of 27 leaves"


@settings(max_examples=80, deadline=None, derandomize=True)
@given(TREES, st.sampled_from(["max", "min"]))
def test_all_that_a_search_claims_is_true(tree, root):
    for algorithm, switches in itertools.product(ALGORITHMS, SWITCHES):
        result = outplay.explain(tree, algorithm, root=root, **switches)
        nodes, truth = result.nodes, true_values(result.nodes)
        assert result.value == list_value(tree, root == "max")
        assert {truth[node] for node in result.line} == {result.value}
        assert nodes[result.line[-1]].leaf in result.evaluated
        if nodes[0].children:
            order = nodes[0].children[:: -1 if switches["right_to_left"] else 1]
            first = next(child for child in order if truth[child] == result.value)
            assert nodes[0].children[result.best] == result.line[1] == first
        for step in result.steps:
            assert step.relation or step.kind not in ("return", "cut", "evaluate")
            assert step.relation not in ("=", "≥") or truth[step.node] >= step.number
            assert step.relation not in ("=", "≤") or truth[step.node] <= step.number
            if step.kind == "cut":
                ancestor = nodes[step.node].parent
                while ancestor != step.cause:
                    ancestor = nodes[ancestor].parent
                if "will never allow" in step.reason:
                    assert nodes[ancestor].kind != nodes[step.node].kind
        assert {n.leaf for n in nodes if n.visited and not n.children} == set(result.evaluated)
        json.dumps(result.to_json(), allow_nan=False)


@pytest.mark.parametrize(("width", "depth"), [(2, 7), (3, 4), (4, 3), (5, 2)])
def test_a_perfectly_ordered_tree_costs_the_minimum(width, depth):
    leaves = [
        sum((-1) ** (level + 1) * i * width ** (depth - level) for level, i in enumerate(path))
        for path in itertools.product(range(width), repeat=depth)
    ]
    least = width ** math.ceil(depth / 2) + width ** (depth // 2) - 1
    assert len(outplay.explain(leaves, branching=width).evaluated) == least


def cuts(*arguments, **options):
    return [step for step in outplay.explain(*arguments, **options).steps if step.kind == "cut"]


def test_reasons_for_cuts():
    (cut,) = cuts([[8, [9, 1, 6]]])
    assert cut.reason == "9 ≥ β = 8, so MIN will never allow this: skip 2 children."
    assert cuts([[8, [9, 1]]], strict=True)[0].reason.startswith("9 > β = 8,")
    assert not cuts([[8, [8, 1]]], strict=True)
    deep = cuts("top(5 (((4 9) 7) 8))")[0]
    assert (deep.cause, deep.deep) == (0, True)
    assert "4 ≤ α = 5, set higher up at top, so MAX" in deep.reason
    assert "null window from A" in cuts([1, [[7, 0], 9]], "scout")[0].reason


def test_scout_shows_its_null_windows_and_second_searches():
    steps = outplay.explain([1.5, [4, 3]], "scout").steps
    probe, again = (next(s for s in steps if s.kind == kind) for kind in ("probe", "research"))
    assert (probe.alpha, probe.beta, again.alpha, again.beta) == ("1.5", "1.5+ε", "3", "+∞")
    reads = [(s.null_window, s.research) for s in steps if s.kind == "evaluate"]
    assert reads == [(False, False), (True, False), (True, False), (False, True), (True, True)]


@pytest.mark.parametrize(
    ("spec", "moves", "depth"),
    [
        ("tictactoe", "a1 b2 c3 a2", None),
        ("tictactoe", "a1 b2 c3", 4),
        ("kalah:pits=3,seeds=2", "", 5),
        ("connect4:width=4,height=4", "1", 4),
        ("pig:target=4", "", 4),
        ("tictactoe", "", 0),
    ],
)
def test_games_get_the_value_of_plain_minimax(spec, moves, depth):
    game = outplay.load(spec, moves=moves)
    expected = textbook.minimax(game, depth).value
    extras = itertools.cycle([(True, False), (True, True), (False, True)])
    for switches, (table, deepening) in zip(SWITCHES, extras, strict=False):
        found = outplay.compare(game, depth=depth, table=table, deepening=deepening, **switches)
        for result in found.explanations:
            assert (result.value, result.proven) == (expected.number, expected.proven)
            assert all(s.relation for s in result.steps if s.kind in ("return", "table"))


def test_the_table_and_deepening_show_and_save_work():
    game = outplay.load("tictactoe", moves="b2 a1")
    plain, tabled = (outplay.explain(game, depth=4, table=table) for table in (False, True))
    assert len(tabled.evaluated) < len(plain.evaluated)
    hits = [step for step in tabled.steps if step.kind == "table"]
    assert hits
    assert all(tabled.nodes[s.node].drawing == tabled.nodes[s.cause].drawing for s in hits)
    steps = outplay.explain(game, depth=3, deepening=True).steps
    assert [step.round for step in steps if step.kind == "round"] == [1, 2, 3]
    best = [step.child for step in steps if step.kind == "return" and step.node == 0]
    assert next(s.node for s in steps if s.round == 3 and s.node) == best[1]


def test_extra_turns_stay_with_max():
    nodes = outplay.explain(outplay.load("kalah"), depth=2).nodes
    assert [nodes[child].label for child in nodes[0].children if nodes[child].kind == "max"] == [
        "3"
    ]


class Three:
    """Each of three players picks a digit, and is paid the next one's."""

    players = 3

    def __init__(self):
        self.player, self.picks = 0, []

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        self.picks.append(move)
        self.player = len(self.picks) % 3

    def is_over(self):
        return len(self.picks) == 3

    def payoff(self, player):
        return self.picks[(player + 1) % 3]


def test_the_other_players_are_all_min():
    result = outplay.explain(Three())
    assert [result.nodes[node].kind for node in result.line[:3]] == ["max", "min", "min"]
    assert (result.value, result.text) == (-1, "loss in 3")


def test_bad_options_are_refused():
    game = outplay.load("othello")
    for subject, options, cause in [
        (game, {"depth": 30}, "at most 6"),
        (game, {"depth": -1}, "whole number"),
        (game, {"root": "min"}, "for typed trees"),
        ([1, 2], {"table": True}, "for games"),
        ([1, 2], {"stirct": True}, "strict"),
        ([1, 2], {"algorithm": "scuot"}, "scout"),
    ]:
        with pytest.raises(outplay.OptionError, match=cause):
            outplay.explain(subject, **options)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    result, file = outplay.explain([1, -math.inf]), tmp_path / "search.json"
    result.save(file)
    saved = file.read_text()
    assert json.loads(saved)["nodes"][2]["number"] == "-inf"

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(outplay.OptionError, match="No space"):
        outplay.explain([5]).save(file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], saved)


@settings(max_examples=150)
@given(TREES, st.sampled_from(ALGORITHMS), st.sampled_from(SWITCHES))
def test_a_bound_is_blamed_on_a_skip_only_if_there_was_one(tree, algorithm, switches):
    steps, entered = outplay.explain(tree, algorithm, **switches).steps, {}
    for index, step in enumerate(steps):
        if step.kind == "enter":
            entered[step.node] = index
        elif "was skipped" in step.reason:
            assert any(inside.cut for inside in steps[entered[step.node] : index])
        assert "fail-hard" not in step.reason or switches["fail_hard"]


def test_a_leaf_s_name_is_in_the_picture():
    search = outplay.explain("top(A(1 2) attack(3 4) A1=5)")
    leaves = [node.called for node in search.nodes if not node.children]
    assert leaves == ["A #1", "A2", "attack #1", "attack #2", "A1"]
    assert all(f">{name.split()[-1]}<" in search.svg() for name in leaves)
