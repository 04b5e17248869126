# ruff: noqa: RUF001 (pasted text holds such characters)
import contextlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.explaining.limits import MAX_DEPTH, MAX_NODES
from outplay.explaining.trees import Branch, TreeError, one_line, read_tree


@pytest.mark.parametrize(
    "tree",
    [
        "((3 -1.5) (2 inf))",
        "\ufeff[[3,-1.5],\r\n [2, Infinity,],] // done",
        "# slide 4\n{{3; − 1.5}, {+2, ∞}}",
        '{"source": "a # b, (c", "tree": [[3, -15e-1], [2, "inf"]], "value": 2}',
        "[[3, –3/2], /* why\n not */ [2.0, float('inf')]]",
        "''\n  '': 3 -1.5\n  (2, math.inf)",
        ((3, -1.5), [2, math.inf]),
        np.array([[3, -1.5], [2, np.inf]]),
    ],
)
def test_spellings_of_one_tree(tree):
    assert one_line(tree) == "((3 -1.5) (2 inf))"


@pytest.mark.parametrize(
    "tree",
    [
        "A(B(x=3 -1) C(2))",
        "(A (B x: 3 -1) (C 2))",
        "A = [B = [x = 3, -1],\n  C = [2]]",
        "A\n\tB\n\t\tx: 3\n\t\t-1\n\n\tC: (2)\n",
        "A\n- B:\n  - x = 3\n  - -1\n- C\n  - 2  # last",
        "A\n├── B\n│   ├── x: 3\n│   └── −1\n└── C\n    └── 2",
        "A\n  B(x=3 -1)\n  C (2)",
        '{"A": {"B": [{"x": 3}, -1], "C": [2]}}',
        {
            "name": "A",
            "children": [
                {"name": "B", "children": [{"name": "x", "value": 3}, {"value": -1}]},
                {"name": "C", "value": None, "children": [2]},
            ],
        },
    ],
)
def test_spellings_of_names(tree):
    assert one_line(tree) == "A(B(x=3 -1) C(2))"


@pytest.mark.parametrize(
    "tree",
    [
        "MAX(CHANCE(0.9: 10, 0.1: MAX(0 1)) b: MIN(4 6))",
        "\ufeffmax( Chance(90%: 10\r\n 1/10: max(0, 1)),\r\n\r\n b = Min [4; 6] )",
        "(MAX (CHANCE .9: 10 .1: (MAX 0 1)) b: (MIN 4 6))",
        "MAX\n  CHANCE\n    0.9: 10\n    0.1: MAX\n      0\n      1\n  b: MIN\n    4\n    6",
        "MAX\n- CHANCE\n  - 90%: 10\n  - 10%: MAX(0 1)\n- b (MIN): 4 6",
        "MAX\n  CHANCE(0.9: 10, 0.1: MAX(0 1))\n  MIN b\n    4 6",
        '{"MAX": [{"CHANCE": {"0.9": 10, "0.1": {"MAX": [0, 1]}}}, {"b (min)": [4, 6]}]}',
        {
            "type": "max",
            "children": [
                {
                    "Kind": "CHANCE",
                    "children": [
                        {"p": 0.9, "value": 10, "type": "leaf"},
                        {"probability": "1/10", "type": "max", "children": [0, 1]},
                    ],
                },
                {"name": "b", "type": "min", "children": [4, 6]},
            ],
        },
    ],
)
def test_spellings_of_kinds_and_odds(tree):
    assert one_line(tree) == "MAX(CHANCE(0.9: 10, 0.1: MAX(0 1)) b: MIN(4 6))"


@pytest.mark.parametrize(
    ("tree", "branching"),
    [
        ("(((1,2,3) (4,5,6)) ((7,8,9) (0,1/3,2)))", None),
        ("(1 2 3) (4 5 6) (7 8 9) (0 1/3 2)", 2),
        ("''\n  ''\n    1 2 3\n    4,5,6\n  ''\n    (7, 8, 9)\n    0, 1/3, 2", None),
        ([[(1, 2, 3), {"value": [4, 5, 6]}], [{"payoffs": [7, 8, 9]}, (0, 1 / 3, 2)]], None),
    ],
)
def test_spellings_of_payoffs(tree, branching):
    assert one_line(tree, branching, players=3) == "(((1, 2, 3) (4, 5, 6)) ((7, 8, 9) (0, 1/3, 2)))"


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ("((1 2 3) (4 5))", "column 10: a leaf needs 3 payoffs"),
        ("((1 2 3) 4)", "column 10: a leaf needs 3 payoffs"),
        ("MIN((1 2 3) (4 5 6))", "there is no MIN"),
        ("P3((1 2 3) (4 5 6))", "no P3"),
        ("P1(P2((1 2 3)) (4 5 6))", "count from 0"),
    ],
)
def test_faults_in_payoffs(tree, cause):
    with pytest.raises(TreeError, match=cause):
        read_tree(tree, players=3)


def test_rows_of_leaves():
    assert one_line("1,2\n3,4", 2) == one_line([1, 2, 3, 4], 2) == "((1 2) (3 4))"
    assert one_line("1 2 3 4 5 6", "2,3") == "((1 2 3) (4 5 6))"
    with pytest.raises(TreeError, match="3 or 9 leaves, not 4"):
        read_tree("1 2 3 4", 3)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("((1 2)\n (3 4)", 2, 6, "line 1, column 1 is never closed"),
        ("[[3,12,8,\n [2,4,6],\n [14,5,2]]", 1, 2, "never closed"),
        ("[[3,12,8],\n [2,4,6,\n [14,5,2]]", 2, 2, "never closed"),
        ("[[3,12,8],\n[2,4,\n[14,5,2]]", 2, 1, "never closed"),
        ("[\n  [3,12],\n  [2,4,6,\n  [14,5]\n]", 3, 3, "never closed"),
        ("[[3,12,8],\n [2,4,6],\n [14,5,2]", 3, 9, "missing by here"),
        ("[[3,12,8],[2,4,6,[14,5,2]]", 1, 11, "never closed"),
        ("CHANCE(0.5: 1, 0.4: 2)", 1, 7, "add up to 0.9, not 1"),
        ("CHANCE(0.33: 1, 0.33: 2, 0.33: 3)", 1, 7, "1/3 is exact"),
        ("CHANCE(1.5: 1, -0.5: 2)", 1, 22, "negative"),
        ("CHANCE(1: 1, 2)", 1, 14, "no odds"),
        ("CHANCE(0.9 10, 0.1 0)", 1, 7, "colon after the odds"),
        ("CHANCE((0.9, 10), (0.1, 0))", 1, 7, "colon after the odds"),
        ("MAX(0.9: 10, 0.1: 0)", 1, 4, "make this a chance node"),
        ("MAX: MIN(1 2)", 1, 9, "both MAX and MIN"),
        ("(a: b: 1)", 1, 8, "two names"),
        ('{"children": [1], "colour": "red"}', 1, 29, "no key 'colour'"),
        ('{"children": [{"vaule": 1, "value": 2}]}', 1, 25, "did you mean value"),
        ('{"children": [1], "type": "dive"}', 1, 27, "max, min or chance"),
        ('{"children": [{"p": 1, "value": 2}]}', 1, 21, "isn't below a chance node"),
        ('{"type": "chance", "children": [{"p": 1, "val": 2}]}', 1, 33, 'needs "value"'),
        ('{"tree": [1, 2], "root": "min"}', 1, 26, "an option of the search"),
        ("(1 2))", 1, 6, "closes nothing"),
        ("[1 2)", 1, 5, "expected ']'"),
        ("(1 ())", 1, 4, "empty"),
        ("[1,\n  NaN]", 2, 3, "NaN"),
        ("(nan 1)", 1, 2, "NaN"),
        ("[l2, 4]", 1, 2, "expected a number"),
        ('["none yet", 4]', 1, 2, "expected a number"),
        ("[1,,2]", 1, 4, "missing"),
        ("(2,5 3,5)", 1, 2, "one number or two"),
        ("[1,000, 2]", 1, 2, "one number or two"),
        ("(1e999)", 1, 2, "too large"),
        ("(1 2) (3 4)", 1, 7, "one root"),
        ("1 2 3 4", 1, 1, "branching"),
        ("  # nothing", 1, 1, "no tree"),
        ("A\n    b: 1\n  c: 2", 3, 3, "indentation"),
        ("A\n  b: 1\n    c: 2", 3, 5, "already has a value"),
        ("A\n  b: 1\n  c", 3, 3, "'c' is empty"),
        ("A\n  b: 2,5", 2, 6, "one number or two"),
        ("A\n  b: five", 2, 6, "expected a number"),
    ],
)
def test_faults_are_placed(text, line, column, cause):
    with pytest.raises(TreeError, match=cause) as caught:
        read_tree(text)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_limits():
    def chain(depth):
        return "(1 " * depth + "2" + ")" * depth

    assert outplay.explain(chain(MAX_DEPTH), "scout").value == 1
    endless = []
    endless.append(endless)
    stairs = "\n".join(" " * level + "a" for level in range(500))
    for tree in (
        chain(MAX_DEPTH + 1),
        "[" * 100_000,
        endless,
        stairs,
        [0] * MAX_NODES,
        "0" * 10**7,
    ):
        with pytest.raises(TreeError, match="limit"):
            read_tree(tree)
    for leaf in (math.nan, None, "x", True, [], 10**5000):
        with pytest.raises(TreeError, match=r"tree\[0\]\[1\]"):
            read_tree([[1, leaf]])


def test_control_characters_never_reach_the_terminal():
    assert "\x1b" not in outplay.explain('{"a\\u001b[2J": [1, 2]}').trace()
    with pytest.raises(TreeError) as caught:
        read_tree("(1 \x1bc)")
    assert "\x1b" not in str(caught.value)


NAMES = st.sampled_from(["", "", "B", "inf", "7", "a b", "x=(1)", '"', "é#", "Nancy", "tree"])
BRANCHES = st.recursive(
    st.builds(Branch, NAMES, st.integers(-9, 9) | st.floats(allow_nan=False)),
    lambda below: st.builds(Branch, NAMES, st.none(), st.lists(below, min_size=1).map(tuple)),
    max_leaves=12,
)


def as_objects(branch):
    if branch.children:
        return {"name": branch.name, "children": [as_objects(c) for c in branch.children]}
    return {"name": branch.name, "value": branch.value}


@settings(deadline=None, derandomize=True)
@given(BRANCHES)
def test_the_one_line_form_reads_back(branch):
    assert read_tree(one_line(as_objects(branch))) == branch


@settings(max_examples=500, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            [
                *"()[]{},:=-#'\"a1.",
                " ",
                "\n",
                "\n  ",
                "tree",
                '""',
                "inf",
                "CHANCE",
                "MIN",
                "@P",
                "0.5",
            ]
        )
    )
)
def test_any_text_is_read_or_refused(pieces):
    with contextlib.suppress(TreeError):
        outplay.explain("".join(pieces))
