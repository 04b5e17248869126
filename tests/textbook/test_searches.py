import itertools
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outplay.textbook import searches
from outplay.textbook.steps import Conventions, Kind, finish
from outplay.textbook.tree import ListNode, Score

SEARCHES = [searches.minimax, searches.alphabeta, searches.scout]
CONVENTIONS = [Conventions(*switches) for switches in itertools.product([False, True], repeat=3)]


def trees(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, min_size=1, max_size=4), max_leaves=60
    )


WHOLE = st.integers(-3, 3) | st.sampled_from([math.inf, -math.inf])
TREES = trees(WHOLE) | trees(WHOLE | st.sampled_from([0.25, 0.5, -1.5]))


def worth(tree, maximising=True):
    if not isinstance(tree, list):
        return tree
    return (max if maximising else min)(worth(child, not maximising) for child in tree)


def leaf_paths(tree, path=()):
    if not isinstance(tree, list):
        return [path]
    return [leaf for i, child in enumerate(tree) for leaf in leaf_paths(child, (*path, i))]


def evaluated(search, tree, **switches):
    numbers = {path: number for number, path in enumerate(leaf_paths(tree))}
    steps = search(ListNode(tree), Conventions(**switches))
    return [numbers[step.path] for step in steps if step.kind is Kind.EVALUATE]


@pytest.mark.parametrize("fail_hard", [False, True])
@pytest.mark.parametrize("name", ["aima", "winston", "wikipedia", "knuth_moore_pi"])
def test_published_trees(shared, name, fail_hard):
    case = json.loads((shared / "data" / "trees" / f"{name}.json").read_text())
    tree = case["tree"]
    for search in SEARCHES:
        assert finish(search(ListNode(tree))).score == Score(0, case["value"])
    assert evaluated(searches.alphabeta, tree, fail_hard=fail_hard) == case["alphabeta_evaluates"]
    strict = evaluated(searches.alphabeta, tree, fail_hard=fail_hard, strict=True)
    assert strict == case["alphabeta_strict_evaluates"]


@given(TREES, st.booleans())
def test_every_search_and_switch_gives_the_value_and_the_first_best_child(tree, maximising):
    value = worth(tree, maximising)
    children = tree if isinstance(tree, list) else []
    best = [i for i, child in enumerate(children) if worth(child, not maximising) == value] or [
        None
    ]
    for search, how in itertools.product(SEARCHES, CONVENTIONS):
        answer = finish(search(ListNode(tree, maximising), how))
        assert answer == (Score(0, value), best[-1 if how.right_to_left else 0]), (search, how)


@given(trees(st.integers(-9, 9)), st.integers(-5, 5), st.integers(1, 5))
def test_an_answer_outside_the_window_is_a_true_bound(tree, low, width):
    alpha, beta, value = Score(0, low), Score(0, low + width), Score(0, worth([tree]))
    for search, how in itertools.product(SEARCHES[1:], CONVENTIONS):
        score = finish(search(ListNode([tree]), how, (), alpha, beta)).score
        assert score == value or value <= score <= alpha or beta <= score <= value
        if how.fail_hard:
            assert low <= score.value <= low + width


@pytest.mark.parametrize(("branching", "depth"), [(2, 5), (3, 4), (4, 3)])
def test_a_perfectly_ordered_tree_is_searched_minimally(branching, depth):
    def ordered(level, value):
        if level == depth:
            return value
        worse = (1 if level % 2 else -1) * 10 ** (depth - level)
        return [ordered(level + 1, value + i * worse) for i in range(branching)]

    minimal = branching ** math.ceil(depth / 2) + branching ** (depth // 2) - 1
    assert len(evaluated(searches.alphabeta, ordered(0, 0))) == minimal
    assert len(evaluated(searches.scout, ordered(0, 0))) == minimal
    assert len(evaluated(searches.minimax, ordered(0, 0))) == branching**depth


def test_scout_probes_with_a_null_window_and_searches_again():
    steps = searches.scout(ListNode([[3, 4], [8, 6]]))
    at_root = [s for s in steps if s.kind in (Kind.PROBE, Kind.RESEARCH) and not s.path]
    assert [(s.kind, s.alpha.value, s.beta.value) for s in at_root] == [
        (Kind.PROBE, 3, 4),
        (Kind.RESEARCH, 6, None),
    ]


def test_a_cut_names_the_children_skipped():
    steps = searches.alphabeta(ListNode([[9, 9, 1], [5]]), Conventions(right_to_left=True))
    assert [(s.path, s.children) for s in steps if s.kind is Kind.CUT] == [((0,), (1, 0))]
