import dataclasses
import json
import random
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from click.testing import CliRunner

import outplay
from outplay.arena.playing.plan import Ticket
from outplay.arena.playing.referee import PlayedGame
from outplay.cli import main
from outplay.studying.records import FirstChoice
from outplay.studying.summary import Results, openings

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = "mcts:playouts=2"
MARKUP = "<script>$x^$</script>"


class Lottery:
    """Player 0 says a word that changes nothing, and then a die picks the winner."""

    def __init__(self, players=2, extra=0):
        self.players, self.extra = players, extra
        self.player, self.winner = 0, -1

    def legal_moves(self):
        return [0, 1, 2] if self.player == 0 else list(range(self.players + self.extra))

    def play(self, move):
        if self.player == outplay.CHANCE:
            self.winner = move if move < self.players else 0
        self.player = outplay.CHANCE

    def is_over(self):
        return self.winner >= 0

    def payoff(self, player):
        return int(player == self.winner)


class Gift:
    """The first of six moves decides the winner, and the others are noise."""

    def __init__(self):
        self.player, self.made, self.gift, self.noise = 0, 0, -1, 0

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move):
        if self.made == 0:
            self.gift = move
        else:
            self.noise = move
        self.made += 1
        self.player = 1 - self.player

    def is_over(self):
        return self.made == 6

    def payoff(self, player):
        return int((self.gift == 2) == (player == 0))

    def move_name(self, move):
        return MARKUP if move == 2 else str(move)


def study(game, **options):
    return outplay.study(game, **{"player": QUICK, "jobs": 1} | options)


def command(*arguments):
    return CliRunner().invoke(main, ["study", *map(str, arguments)])


@pytest.fixture(scope="module")
def gift():
    return study(Gift, games=90, player="random")


def test_the_first_player_has_an_edge_in_hex():
    result = outplay.study("hex:size=7", games=200, jobs=1)
    assert result.fairness == "edge"
    assert result.seats[0].interval[0] > 0.5
    assert result.answers["Is it fair?"].startswith("No: player 0 has an edge.")
    assert result.skill.per_doubling.elo.interval[0] > 0
    assert [row.mean for row in result.branching[:3]] == [49, 48, 47]


@pytest.mark.parametrize("players", [2, 3])
def test_no_edge_and_no_skill_are_found_in_a_lottery(players):
    result = study(Lottery(players), games=150)
    assert result.fairness == "no edge found"
    assert "doesn't show it to be fair" in result.answers["Is it fair?"]
    assert result.answers["Does skill matter?"].startswith("No effect of skill found.")
    assert not any(opening.stands_out for opening in result.openings)
    assert "distinct" in result.warnings[0]
    assert (result.exact is None) == (players == 3)


def test_no_two_games_between_equals_share_their_dice():
    # If each pair of games did, every count of wins would be even.
    assert any(study(Lottery, games=10, seed=seed).seats[0].wins % 2 for seed in range(6))


def simulated(generator, seats, games, variants=1):
    winners = generator.choices(range(seats), k=games)
    table = tuple(range(seats))
    return Results(
        [PlayedGame(Ticket(table, 0), table, [], [s == won for s in table]) for won in winners],
        variants,
    )


@pytest.mark.parametrize("seats", [2, 4])
def test_an_edge_is_claimed_in_about_one_fair_game_in_twenty(seats):
    generator = random.Random(0)
    verdicts = [simulated(generator, seats, 60).fairness() for _ in range(600)]
    assert 0.02 < verdicts.count("edge") / 600 < 0.075
    assert "fair" not in verdicts
    assert simulated(generator, seats, 3000).fairness() == "fair"


def test_many_fair_variants_seldom_yield_an_edge():
    generator = random.Random(0)
    studies = [[simulated(generator, 2, 40, 8).fairness() for _ in range(8)] for _ in range(150)]
    assert sum("edge" in verdicts for verdicts in studies) <= 13


def test_many_equal_openings_seldom_yield_a_best_one():
    generator, first = random.Random(0), FirstChoice((), 0, ())
    claims = 0
    for _ in range(200):
        moves = {str(move): generator.choices([0, 1], k=15) for move in range(20)}
        claims += any(row.stands_out for row in openings({first: moves}, shares=True))
    assert claims <= 16


def test_the_deciding_move_and_fact_are_found(gift):
    assert {row.move: row.stands_out for row in gift.openings} == {MARKUP: 1, "0": -1, "1": -1}
    fact = gift.facts[0]
    assert (fact.name, fact.player, fact.score, fact.score_otherwise) == ("gift == 2", 0, 1, 0)
    assert not any("noise" in f.name and f.difference.side_of(0) for f in gift.facts)
    assert (gift.exact.outcome, gift.mean_length) == ("win", 6)


def test_a_change_of_rules_is_judged():
    result = study(Lottery, games=200, vary={"extra": [8, 0, 9]})
    assert [each.variant for each in result.variants] == ["extra=8", "extra=0", "extra=9"]
    assert result.answers["Did extra=0 help?"].startswith("It is fairer.")
    assert result.answers["Did extra=9 help?"].startswith("No difference found.")
    low, high = result.variants[1].changes[0].difference.interval
    assert low < 0.5 - 0.9 < high
    assert "Side by side" in result.html()


def test_one_player():
    result = study(Lottery(players=1), games=20)
    assert (result.fairness, result.seats[0].score.value, result.exact.margin) == (
        "one player",
        1,
        1,
    )
    assert "How hard is it?" in result.html()


def test_a_rule_sheet_with_simultaneous_moves():
    pytest.importorskip("clingo")
    result = study(EXAMPLES / "pennies.kif", games=20)
    assert (result.games, result.exact.margin) == (20, pytest.approx(0, abs=1e-3))


def test_games_that_are_cut_off_dont_make_a_game_fair():
    result = study(Gift, games=100, max_plies=3)
    assert (result.fairness, result.cut_off, result.draw_rate) == ("unfinished", 100, 1)
    assert any("max_plies" in warning for warning in result.warnings)


def test_a_seed_fixes_the_study():
    first, again, other = (study(Gift, games=20, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert dataclasses.replace(other, seed=1) != first


def test_progress_counts_every_game():
    calls = []
    study(Gift, games=8, progress=lambda *call: calls.append(call))
    assert calls == [(done, len(calls)) for done in range(1, len(calls) + 1)]


def test_a_store_resumes_and_extends(tmp_path):
    options = {"vary": "extra=0,1", "store": tmp_path / "games.db"}
    study(Lottery, games=8, **options)
    assert options["store"].exists()
    assert study(Lottery, games=16, **options) == study(Lottery, games=16, vary="extra=0,1")


def test_the_report_is_self_contained_and_names_stay_text(gift):
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(page := gift.html())
    assert "svg" in tags
    assert "script" not in tags
    assert texts.count(MARKUP) == 5  # the tables of openings and of moves, and their three plots
    assert all(url.startswith(("#", "data:")) for url in re.findall(r'(?:href|src)="(.*?)"', page))
    assert "<script" not in gift._repr_html_()


def test_the_command_gives_json_and_a_report(tmp_path):
    report = tmp_path / "report.html"
    arguments = ["tictactoe:k=3", "--vary", " k = 2, 3 ", "--games", 8, "--player", QUICK]
    result = command(*arguments, "--moves", "b2", "--json", "--report", report)
    short, usual = map(json.loads, result.stdout.splitlines())
    assert (short["variant"], usual["variant"]) == ("k=2", "k=3")
    assert short["mean_length"] < usual["mean_length"]
    assert usual["draw_rate"] + sum(seat["win_rate"] for seat in usual["seats"]) == 1
    assert all(len(seat["interval"]) == 2 for seat in usual["seats"])
    assert report.read_text(encoding="utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--report", "missing/report.html"], "can't write"),
        (["--report", "rules.py"], "end rules.py in .html"),
        (["--vary", "k"], "2 to 36 values"),
        (["--vary", "k=3,3.0"], "k=3 twice"),
        (["--vary", "k=3,many"], "whole number"),
        (["--vary", "wdth=3,4"], "did you mean width"),
        (["--vary", "k=2,3", "--vary", "k=3,4"], "twice"),
        (["--games", "0"], "games must be"),
        (["--moves", "a1 b1 a2 b2 a3"], "already over"),
    ],
)
def test_mistakes_are_refused_before_any_game(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("tictactoe", "--games", 10**9, *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not any(tmp_path.iterdir())
