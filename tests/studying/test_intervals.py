import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outplay.support.statistics import Sample

TRIALS = 2000


def shares(generator, count, win, draw):
    values = generator.choices([1, 0.5, 0], [win, draw, 1 - win - draw], k=count)
    return Sample.of(values, shares=True)


def covers(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


@pytest.mark.parametrize(
    ("count", "win", "draw"), [(400, 0.5, 0), (40, 0.3, 0), (200, 0.1, 0.6), (100, 0.9, 0.05)]
)
def test_a_score_is_covered_95_times_in_100(count, win, draw):
    generator = random.Random(0)
    estimates = (shares(generator, count, win, draw).estimate() for _ in range(TRIALS))
    assert 0.935 < sum(covers(e, win + draw / 2) for e in estimates) / TRIALS < 0.975


def test_a_difference_is_covered_95_times_in_100():
    generator = random.Random(1)
    estimates = (
        shares(generator, 100, 0.6, 0.2).minus(shares(generator, 50, 0.4, 0)) for _ in range(TRIALS)
    )
    assert 0.935 < sum(covers(e, 0.3) for e in estimates) / TRIALS < 0.97


@pytest.mark.parametrize("count", [3, 10, 60])
def test_a_mean_payoff_is_covered_95_times_in_100(count):
    generator = random.Random(2)
    samples = (
        Sample.of((generator.gauss(7, 3) for _ in range(count)), shares=False)
        for _ in range(TRIALS)
    )
    assert 0.935 < sum(covers(sample.estimate(), 7) for sample in samples) / TRIALS < 0.965


@pytest.mark.parametrize(
    ("freedom", "among", "published"), [(1, 1, 12.706), (4, 1, 2.776), (9, 5, 3.25), (30, 1, 2.042)]
)
def test_students_t_agrees_with_the_tables(freedom, among, published):
    with_error_one = Sample(False, freedom + 1, 0, freedom * (freedom + 1))
    assert with_error_one.estimate(among).interval[1] == pytest.approx(published, abs=1e-3)


def test_one_payoff_says_nothing_of_the_mean():
    assert Sample.of([3], shares=False).estimate().interval == (-math.inf, math.inf)


@given(st.lists(st.sampled_from([0, 1 / 3, 0.5, 1]), min_size=1), st.integers(1, 1000))
def test_an_interval_holds_its_mean_and_has_width(values, among):
    estimate = Sample.of(values, shares=True).estimate(among)
    low, high = estimate.interval
    assert 0 <= low <= estimate.value <= high <= 1
    assert low < high


@given(st.sampled_from([0, 0.1, -3, 1e9]), st.integers(2, 500), st.integers(1, 1000))
def test_payoffs_that_agree_still_give_an_interval(value, count, among):
    sample = Sample.of([value] * count, shares=False)
    for estimate in sample.estimate(among), sample.minus(sample, among):
        low, high = estimate.interval
        assert high - low > abs(value) / count


@pytest.mark.parametrize("count", [2, 5, 20, 100])
@pytest.mark.parametrize("values", [(0, 100), (100, 0), (7, 9)])
def test_a_rare_payoff_is_covered(values, count):
    generator = random.Random(3)
    samples = [
        Sample.of(generator.choices(values, [19, 1], k=count), shares=False) for _ in range(TRIALS)
    ]
    truth = (19 * values[0] + values[1]) / 20
    assert sum(covers(sample.estimate(), truth) for sample in samples) / TRIALS > 0.935
    differences = map(Sample.minus, samples[::2], samples[1::2])
    assert 2 * sum(covers(difference, 0) for difference in differences) / TRIALS > 0.935


def test_fixed_lengths_differ_once_there_are_enough_games():
    def side(count):
        longer, shorter = (Sample.of([plies] * count, shares=False) for plies in (16, 9))
        return longer.minus(shorter).side_of(0)

    assert (side(2), side(10)) == (0, 1)
