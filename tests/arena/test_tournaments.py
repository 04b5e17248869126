import itertools
import json
import math
import random

import numpy as np
import pytest
from arena.toys import Highest, Says
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import outplay
from outplay.arena.rating.bradley_terry import Fit
from outplay.arena.rating.elo import elo, elo_error
from outplay.arena.rating.sprt import log_likelihood_ratio, start_test
from outplay.cli import main
from outplay.support.statistics import Sample


def match(game, *players, **options):
    return outplay.match(game, *players, jobs=1, hang_seconds=math.inf, opening_plies=0, **options)


def pair_points(chooser, lead):
    """An opening favours one seat, and a fifth of the games are drawn."""
    score, bias = 1 / (1 + 10 ** (-lead / 400)), chooser.uniform(-0.15, 0.15)
    rolls = [(chooser.random(), score + edge - 0.1) for edge in (bias, -bias)]
    return sum(1 if roll < wins else 0.5 * (roll < wins + 0.2) for roll, wins in rolls)


def test_the_ratio_published_by_fastchess():
    ratio = log_likelihood_ratio((223, 9863, 21279, 10037, 246), 0.5, 2.5)
    assert ratio == pytest.approx(-3.07, rel=0.01)


def test_a_lopsided_match_has_the_binomial_ratio():
    assert log_likelihood_ratio((0, 0, 0, 0, 500), 0, 400) == pytest.approx(
        500 * math.log((10 / 11) / 0.5), rel=1e-3
    )


@given(st.lists(st.integers(0, 10**6), min_size=5, max_size=5), st.integers(1, 1000))
def test_the_ratio_is_the_same_from_the_other_side(pairs, lead):
    mirrored = log_likelihood_ratio(pairs[::-1], 0, -lead)
    assert log_likelihood_ratio(pairs, 0, lead) == pytest.approx(mirrored, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(("lead", "wrong", "rate"), [(0, "H1", 0.05), (60, "H0", 0.15)])
def test_the_error_rates(lead, wrong, rate):
    chooser, runs, errors = random.Random(1), 600, 0
    for _ in range(runs):
        test = start_test((0, 60), 0.05, 0.15)
        while not test.accepted:
            test = test.after(pair_points(chooser, lead))
        errors += test.accepted == wrong
    assert rate / 2 < errors / runs < rate + 2 * math.sqrt(rate / runs)


def test_the_interval_of_a_lead_covers_it():
    chooser, covered = random.Random(2), 0
    for _ in range(1000):
        pairs = Sample(shares=True)
        for _ in range(100):
            pairs.add(pair_points(chooser, 100) / 2)
        covered += abs(elo(pairs.mean) - 100) < elo_error(pairs)
    assert 930 < covered < 970


@pytest.mark.parametrize(("seats", "gauntlet"), [(2, False), (2, True), (3, False)])
def test_the_intervals_of_fitted_ratings_cover_them(seats, gauntlet):
    chooser, truth, covered = np.random.default_rng(3), np.array([120, 30, -50, -100]), []
    tables = [t for t in itertools.combinations(range(4), seats) if 0 in t or not gauntlet]
    strengths = 10 ** (truth[np.array(tables)] / 400)
    odds = strengths / strengths.sum(axis=1, keepdims=True)
    for _ in range(300):
        fit = Fit(4, tables)
        for points in chooser.multinomial(1, odds, (80, len(tables))):
            # The opening decides, so each rotation repeats one result.
            fit.add(dict(zip(tables, points * seats, strict=True)))
        rated = zip(fit.ratings(), truth, strict=True)
        covered += [abs(rating - true) < error for (rating, error), true in rated]
    assert 0.92 < np.mean(covered) < 0.975


def test_two_players_share_their_lead():
    first, second = match(Highest(), Says(2), "random", games=200).players
    assert first.rating == -second.rating == pytest.approx(first.elo / 2)
    assert first.rating_error == pytest.approx(first.elo_error / 2, rel=0.05)


@pytest.mark.parametrize(("seats", "players"), [(2, 2), (2, 4), (3, 3), (3, 4)])
def test_a_match_of_draws_has_errors_that_shrink_with_its_length(seats, players):
    def errors(rotations):
        result = match(Highest(seats), *[Says(1)] * players, games=seats * rotations)
        figures = [(player.elo_error, player.rating_error) for player in result.players]
        return np.array([*itertools.chain(*figures), result.cross_table[0][1].elo_error])

    few, many = errors(2), errors(20)
    assert all(few > 200) and all(many > 25) and all(many < 70)


@pytest.mark.parametrize(("lead", "wrong"), [(0, "H1"), (35, "H0")])
def test_a_run_of_draws_does_not_hurry_the_test(lead, wrong):
    """Only one pair in ten is decisive, so most runs begin with no spread at all."""
    chooser, errors = random.Random(4), 0
    wins = min(0.1, 1 / (1 + 10 ** (-lead / 400)) - 0.45)
    for _ in range(200):
        test = start_test((0, 35), 0.05, 0.05)
        while not test.accepted:
            test = test.after(chooser.choices([2, 1, 0], [wins, 0.9, 0.1 - wins])[0])
        errors += test.accepted == wrong
    assert errors <= 16


def test_a_player_that_loses_all_leaves_the_others_rated():
    result = match(Highest(), Says(9), Says(2), "random", games=40)
    assert result.players[0].rating is None
    assert result.players[1].rating == pytest.approx(result.cross_table[1][2].elo / 2)
    assert str(result).splitlines()[3].startswith("says 9")


def test_a_gauntlet_and_its_cross_table():
    result = match(Highest(), Says(1), Says(0), Says(2), Says("<b>"), games=4, gauntlet=True)
    assert result.games == 12
    assert [cell and cell.score for cell in result.cross_table[0]] == [None, 1, 0, 1]
    assert [cell and cell.losses for cell in result.cross_table[1]] == [4, None, None, None]
    assert result._repr_html_().count("<table>") == 2
    assert "<b>" not in result._repr_html_()


def test_with_three_seats_the_cross_table_says_who_finished_above():
    result = match(Highest(3), Says(0), Says(1), Says(2), games=3)
    assert [cell and cell.wins for cell in result.cross_table[1]] == [3, None, 0]


def test_sprt_stops_at_the_same_pair_when_resumed(tmp_path):
    setup, options = (Highest(), Says(2), "random"), {"sprt": (0, 20), "store": tmp_path / "a.db"}
    assert "ran out" in match(*setup, games=10, **options).warnings[-1]
    result = match(*setup, **options)
    assert result == match(*setup, **options) == match(*setup, sprt="0, 20")
    assert result.sprt.accepted == "H1"
    assert result.games == 2 * sum(result.sprt.pairs) == len(outplay.Store(options["store"]))
    assert match(Highest(), Says(0), "random", sprt=(0, 20)).sprt.accepted == "H0"


@pytest.mark.parametrize(
    "options",
    [*({"sprt": bad} for bad in ("5", "5,0", "0,inf", "a,b", 3)), {"sprt": "0,5", "beta": 0}],
)
def test_bad_tests_are_refused(options):
    with pytest.raises(outplay.OptionError, match="must be"):
        match(Highest(), "random", "random", **options)


def test_the_command():
    def run(words):
        return CliRunner().invoke(main, f"match tictactoe random random {words} --json".split())

    found = json.loads(run("random --gauntlet --games 4").stdout)
    assert found["cross_table"][1][2] is found["sprt"] is None
    assert json.loads(run("--sprt -200,200 --alpha 0.1").stdout)["sprt"]["accepted"]
    assert "two players" in run("random --sprt 0,5").stderr
