import itertools
import math

from hypothesis import given
from hypothesis import strategies as st

from outplay.engine import scores
from outplay.values import Value, margin_of


def assert_ascending(*values):
    for worse, better in itertools.combinations(values, 2):
        assert worse < better
        assert better >= worse != better


def test_the_order_between_two_players():
    assert_ascending(
        Value.result(-2, 9),
        Value.result(-1, 1),
        Value.result(-1, 9),
        Value.guess(-math.inf),
        Value.guess(-1),
        Value.result(0, 5),
        Value.guess(1e-300),
        Value.guess(math.inf),
        Value.result(1e-300, None),
        Value.result(1e-300, 9),
        Value.result(1e-300, 1),
        Value.result(2, 9),
    )


def test_the_order_alone():
    assert_ascending(
        Value.result(-1, 9, alone=True),
        Value.result(-1, 1, alone=True),
        Value.guess(0, alone=True),
        Value.result(0, 9, alone=True),
        Value.result(0, 1, alone=True),
        Value.guess(0.5, alone=True),
    )


def test_a_draw_ranks_as_a_guess_of_0_but_is_proven():
    draw = Value.result(0, 7)
    assert len({draw, Value.guess(0)}) == 1
    assert (draw.kind, draw.plies, Value.guess(0).kind) == ("margin", None, "guess")


def test_margins():
    assert [margin_of([3, 5, 4], player) for player in range(3)] == [-2, 1, -1]
    assert margin_of([-7], 0) == -7


def test_values_read_well():
    values = Value.result(2.0, 1), Value.result(-0.5, 4), Value.result(0, 3), Value.guess(1 / 3)
    assert list(map(str, values)) == [
        "win by 2 in 1 ply",
        "loss by 0.5 in 4 plies",
        "draw",
        "about +0.333333",
    ]


descriptions = st.tuples(
    st.sampled_from([-1.0, -0.0, 0.0, 1.0]) | st.floats(allow_nan=False),
    st.none() | st.integers(0, 10_000),
)


@given(descriptions, descriptions, st.booleans())
def test_native_scores_mirror_values(first, second, alone):
    def both(number, plies):
        if plies is None:
            return Value.guess(number, alone=alone), scores.guess(number, alone)
        return Value.result(number, plies, alone=alone), scores.result(number, plies, alone)

    (a, score_a), (b, score_b) = both(*first), both(*second)
    assert (a < b, a == b) == (score_a < score_b, score_a == score_b)
    assert -scores.INFINITY < score_a < scores.INFINITY
    assert scores.value_of(scores.delayed(score_a, 3, alone), a.proven, alone) == a.delayed(3)
    if not alone:
        assert scores.value_of(-score_a, a.proven, alone) == -a
