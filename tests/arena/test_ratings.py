import math
import random
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outplay.arena.rating.elo import elo, elo_error
from outplay.support.statistics import Sample


def pairs(*counts):
    mean = Sample(shares=True)
    for quarters, count in enumerate(counts):
        for _ in range(count):
            mean.add(quarters / 4)
    return mean


@pytest.mark.parametrize(
    ("counts", "rating", "error"),
    [((34, 54, 63, 64, 75), 55.58, 27.65), ((332, 433, 498, 333, 334), -8.64, 10.33)],
)
def test_the_figures_published_by_fastchess(counts, rating, error):
    mean = pairs(*counts)
    assert elo(mean.mean) == pytest.approx(rating, abs=0.01)
    assert elo_error(mean) == pytest.approx(error, abs=0.01)


def test_what_is_infinite_is_none():
    assert elo(0) is elo(1) is elo_error(pairs(0, 0, 0, 0, 9)) is None
    assert elo_error(pairs(0, 0, 1, 0, 0)) is None
    lopsided = pairs(0, 0, 1, 0, 9)
    assert elo(lopsided.mean) > 0
    assert elo_error(lopsided) is None


def test_more_seats():
    assert elo(1 / 3, seats=3) == elo(1 / 4, seats=4) == 0
    assert elo(10 / 12, seats=3) == pytest.approx(400)  # strengths 10, 1 and 1


@given(st.lists(st.floats(0, 1), min_size=1))
def test_the_running_mean_is_the_mean(samples):
    mean = Sample(shares=True)
    for sample in samples:
        mean.add(sample)
    assert mean.mean == pytest.approx(statistics.fmean(samples), abs=1e-9)
    expected = 1.96 * statistics.pstdev(samples) / math.sqrt(len(samples))
    assert mean.normal_error == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("rotations", [2, 10, 100, 5000])
@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_rotations_that_score_alike_leave_room_for_other_results(quarters, rotations):
    mean = pairs(*[0] * quarters, rotations)
    rare = 1 - 0.025 ** (1 / rotations)  # the chance that it never comes up is then 2.5%
    low, high = (elo((1 - rare) * mean.mean + rare * unseen) for unseen in (0, 1))
    assert elo_error(mean) == pytest.approx((high - low) / 2)


@pytest.mark.parametrize("rotations", [2, 3, 5, 10, 30])
@pytest.mark.parametrize(
    "odds", [(1, 0, 2, 0, 1), (1, 4, 6, 4, 1), (0, 0, 9, 0, 1), (0, 0, 9, 1, 0)]
)
def test_small_samples_are_covered(odds, rotations):
    chooser, missed = random.Random(0), 0
    truth = elo(statistics.fmean(range(5), odds) / 4)
    for _ in range(1000):
        drawn = chooser.choices(range(5), odds, k=rotations)
        mean = pairs(*map(drawn.count, range(5)))
        missed += (error := elo_error(mean)) is not None and abs(elo(mean.mean) - truth) > error
    assert missed < 80
