"""Teams, and cooperative games."""

import pytest
from tabletop.small_games import Relay, Safe, TeamRelay

import outplay
from outplay import MCTS, Auto, Scout, textbook

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowRulesWarning")


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("seat", range(4))
def test_two_teams_are_solved_as_two_players(seat, compile):
    for stones in range(1, 8):
        game = TeamRelay(stones)
        game.player = seat
        solution = outplay.solve(game, compile=compile)
        assert (solution.player, solution.margin) == (seat, 1 if stones % 3 else -1)
        assert solution.best == stones % 3 or not stones % 3


@pytest.mark.parametrize(
    "player", [Scout(depth=9), MCTS(playouts=3000, proofs=True), Auto(time=5)], ids=str
)
def test_a_partner_is_no_enemy(player):
    analysis = player.analyze(outplay.load(TeamRelay, stones=10, moves="2 1"))
    assert (analysis.player, analysis.best, analysis.value) == (2, 1, 1)
    analysis = player.analyze(outplay.load(Safe, moves="1"))
    assert (analysis.player, analysis.best, analysis.value) == (1, 0, 3)  # the mean of 2 and 4


def test_the_other_searches_agree():
    game = outplay.load(TeamRelay, stones=8, moves="1")
    assert textbook.alphabeta(game).value == outplay.Value.result(1, 5)
    values = outplay.value_moves(game, time=60)
    assert (values.player, [move.value for move in values.moves]) == (1, [1, -1])


def test_an_estimate_is_asked_about_a_seat():
    def only_seat_1_is_ahead(game, player):
        return 5 if player in (1, 3) else -5

    game = outplay.load(TeamRelay, stones=30, moves="1")
    assert Scout(depth=2, estimate=only_seat_1_is_ahead).analyze(game).value == 5


def test_a_player_of_a_match_takes_a_whole_team():
    result = outplay.match(
        TeamRelay(20), "scout:depth=20", "random", games=20, opening_plies=0, jobs=1
    )
    assert result.seats == 2
    assert result.players[0].wins >= 19
    assert result.players[0].draws == 0
    with pytest.raises(outplay.OptionError, match=r"has 2 teams.*one for each team"):
        outplay.match(TeamRelay(), "random")


def test_a_study_is_between_teams():
    result = outplay.study(TeamRelay, games=40, jobs=1)
    assert [seat.win_rate for seat in result.seats] == [1, 0, 1, 0]
    assert (result.draw_rate, result.teams) == (0, [[0, 2], [1, 3]])
    assert result.answers["Is it fair?"].startswith("No: team 0+2 has an edge.")
    together = outplay.study(Safe, games=20, jobs=1)
    assert (together.fairness, together.seats[1].score.value) == ("one player", 3)


def test_missing_teams_are_suggested():
    class Rivals(Safe):
        teams = None

        def payoff(self, player):
            return super().payoff(0)

    assert "teams = [(0, 2), (1, 3)]" in outplay.check(Relay()).warnings[0]
    assert "teams = [(0, 1)]" in " ".join(outplay.check(Rivals()).warnings)
    assert outplay.check(TeamRelay()).warnings == []


@pytest.mark.parametrize(
    ("teams", "flaw"),
    [
        ([(0, 2), (1, 2)], "seat 2 is in 2 teams, and seat 3 is in no team"),
        ([(0, 2), (1, 3, 4)], "there is no seat 4"),
        (2, "isn't a list"),
        (["red", "blue"], "seat 0 is in no team"),
    ],
)
def test_teams_that_dont_divide_the_seats_are_ignored(teams, flaw):
    game = Relay()
    game.teams = teams
    report = outplay.check(game, games=2)
    assert (report.problems, flaw in report.warnings[0]) == ([], True)
    with pytest.raises(outplay.OutplayError, match="has 4 players"):
        outplay.solve(game)
