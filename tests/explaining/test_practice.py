# ruff: noqa: RUF001 (the Greek letters are meant)
import pytest

import outplay
from outplay.explaining.practice import check_marks, exercise

# Ids: A 0, B 1, C 5 with the leaves 6 to 8, D 9.
SEARCH = outplay.explain([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
VALUES, CUTS = {0: 3, 1: "=3", 5: "<= 2", 9: "≤2"}, [7, 8]


@pytest.mark.parametrize(
    ("values", "cuts", "kind", "node", "why"),
    [
        ({1: 12}, CUTS, "wrong value", 1, "lowest"),
        ({5: "=2"}, CUTS, "wrong value", 5, "only a bound"),
        ({5: ">=2"}, CUTS, "wrong value", 5, "Not at least"),
        ({7: 4}, CUTS, "wrong value", 7, "never searched"),
        ({0: "three"}, CUTS, "wrong value", 0, "isn't a value"),
        ({9: " "}, CUTS, "missing value", 9, "needs a value"),
        ({}, [7], "missed cut", 8, "2 ≤ α = 3"),
        ({}, [*CUTS, 12], "wrong cut", 12, "α = 3 and β = 5"),
        ({}, [*CUTS, 6], "wrong cut", 6, "first child"),
        ({9: None}, [*CUTS, 9, 10, 11], "wrong cut", 9, "still open"),
    ],
)
def test_each_mistake_is_reported_once(values, cuts, kind, node, why):
    assert check_marks(SEARCH, VALUES, CUTS) == []
    (mistake,) = check_marks(SEARCH, VALUES | values, cuts)
    assert (mistake.kind, mistake.node) == (kind, node)
    assert why in mistake.reason


@pytest.mark.parametrize("seed", range(10))
def test_exercises_have_cuts_and_can_be_answered(seed):
    assert exercise(seed) == exercise(seed) != exercise(seed + 1)
    for each in outplay.compare(exercise(seed), strict=seed % 2, fail_hard=seed > 4).explanations:
        values = {node.id: node.relation + node.result for node in each.nodes if node.visited}
        cuts = [node.id for node in each.nodes if node.cut]
        assert cuts or each.algorithm != "alphabeta"
        assert check_marks(each, values, cuts) == []
        assert check_marks(each, values, [n.id for n in each.nodes if not n.visited]) == []
        assert [mistake.node for mistake in check_marks(each, values, [])] == cuts


@pytest.mark.parametrize("typed", ["< 3", "> 3", "<= 3", ">= 3"])
def test_the_root_s_value_is_no_bound(typed):
    (mistake,) = check_marks(SEARCH, VALUES | {0: typed}, CUTS)
    assert (mistake.kind, mistake.node) == ("wrong value", 0)


def test_a_strict_sign_is_right_only_just_outside_a_window():
    assert check_marks(SEARCH, VALUES | {5: "< 2"}, CUTS)
    search = outplay.explain("(3 (2 4))", strict=True, fail_hard=True)
    assert search.nodes[2].result == "3-ε"
    assert not check_marks(search, {0: 3, 2: "< 3"}, [4])


def test_means_and_payoffs():
    search = outplay.explain("CHANCE(1 2 7)")
    for typed, is_right in ("10/3", True), ("3.33", True), ("3.3", False), ("3.34", False):
        assert (not check_marks(search, {0: typed}, [])) == is_right
    search = outplay.explain("((1 2 3) (4 5 0))", "maxn")
    for typed, is_right in ("(4, 5, 0)", True), ("4 5 0", True), ("4,5", False), ("1,2,3", False):
        assert (not check_marks(search, {0: typed}, [])) == is_right
