import itertools
import json
import pickle
import random
import sys
import threading

import numpy as np
import pytest
from arena.toys import Endless, Fragile, Highest, Luck, Says, Whim
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.arena.playing import referee
from outplay.arena.playing.entrants import enter
from outplay.arena.playing.plan import Plan
from outplay.arena.rating.elo import least_elo_error
from outplay.cli import main
from outplay.errors import moves_before


def match(game, *players, **options):
    return outplay.match(game, *players, **{"jobs": 1, "opening_plies": 0} | options)


def plan_for(game, *players, rotations=5, seed=0, opening_plies=2):
    return Plan(game, enter(game, players), rotations, seed, opening_plies, 1000)


def games_of(plan):
    return [referee.play(plan, ticket) for ticket in plan.tickets()]


def records(result):
    return [(player.wins, player.draws, player.losses) for player in result.players]


def test_a_round_robin_rounds_each_table_up_to_whole_rotations():
    result = match(Highest(), Says(0), Says(1), Says(2), games=3)
    assert result.games == 12
    assert records(result) == [(0, 0, 8), (4, 0, 4), (8, 0, 0)]
    assert [(p.score, p.elo) for p in result.players] == [(0, None), (0.5, 0), (1, None)]
    # Unequal opponents are no source of doubt, so only the floor for two rotations is left.
    assert result.players[1].elo_error == least_elo_error(0.5, 2)
    assert str(result).splitlines()[1].split() == [
        "says",
        "2",
        "8",
        "0",
        "0",
        "100.0%",
        "+inf",
        "-",
    ]


def test_a_tie_shares_the_win():
    result = match(Highest(players=3), Says(2), Says(2), Says(1), games=4)
    assert records(result) == [(0, 6, 0), (0, 6, 0), (0, 0, 6)]
    assert [p.score for p in result.players] == [0.5, 0.5, 0]
    assert [p.name for p in result.players] == ["says 2 #1", "says 2 #2", "says 1"]


def test_alone_the_payoff_decides():
    result = match(Highest(1, (-5, 0, 7)), Says(-5), Says(0), Says(7), games=2)
    found = [(p.score, p.mean_payoff, p.elo) for p in result.players]
    assert found == [(0, -5, None), (0.5, 0, None), (1, 7, None)]


@settings(max_examples=25)
@given(seats=st.integers(1, 4), extra=st.integers(0, 2), seed=st.integers())
def test_in_each_rotation_everyone_has_every_seat(seats, extra, seed):
    plan = plan_for(Highest(seats), *[Says(0)] * (seats + extra), rotations=3, seed=seed)
    tickets = list(plan.tickets())
    assert len(set(tickets)) == len(tickets) == plan.total
    for (table, _), rotation in itertools.groupby(tickets, lambda t: (t.table, t.rotation)):
        for sitters in zip(*map(plan.seating, rotation), strict=True):
            assert sorted(sitters) == list(table)


def test_three_players_sit_in_every_order():
    plan = plan_for(Highest(3), *[Says(0)] * 3, rotations=2)
    assert set(map(plan.seating, plan.tickets())) == set(itertools.permutations(range(3)))


def test_a_pair_shares_its_opening_and_nothing_more():
    games = games_of(plan_for(outplay.load("hex:size=5"), "random", "random", opening_plies=3))
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert first.moves[:3] == second.moves[:3]
        assert first.moves[3:7] != second.moves[3:7]
    assert len({tuple(game.moves[:3]) for game in games}) == 5


def test_luck_cancels_within_a_pair():
    result = match(Luck(), "random", "random", games=40)
    assert records(result) == [(20, 0, 20)] * 2
    assert result.players[0].elo_error == least_elo_error(0.5, 20)
    assert len({game.moves[-1] for game in games_of(plan_for(Luck(), "random", "random"))}) > 2


@pytest.mark.parametrize(("asked", "made"), [(6, 6), (8, 8), (50, 8)])
def test_an_opening_leaves_a_move_to_make(asked, made):
    plan = plan_for(outplay.load("tictactoe"), Says(None), Says(None), opening_plies=asked)
    for game in games_of(plan):
        assert game.forfeited_by is not None
        assert len(game.moves) == made


def test_a_game_depends_only_on_the_seed_and_its_ticket():
    bot = Whim()
    plan = plan_for(outplay.load("connect4"), bot, "random", outplay.Scout(depth=2), rotations=2)
    forwards = games_of(plan)
    assert [referee.play(plan, game.ticket) for game in forwards[::-1]] == forwards[::-1]
    assert bot.calls == 0
    assert all(game.payoffs for game in forwards)
    other = games_of(plan_for(plan.game, bot, "random", outplay.Scout(depth=2), seed=1))
    assert all(a.moves != b.moves for a, b in zip(forwards, other, strict=False))


def test_the_callers_generators_are_left_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    match(outplay.load("tictactoe"), Whim, Whim, games=2)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_an_endless_game_is_a_draw_and_repeats_are_pointed_out():
    result = match(Endless(), Says(0), Says(0), games=4, max_plies=30)
    assert (records(result), result.cut_off, result.distinct_games) == ([(0, 4, 0)] * 2, 4, 1)
    assert "Only 1 of the 4 games is distinct" in str(result)
    assert not match(outplay.load("connect4"), "random", "random", games=4).warnings


class Raises:
    def choose(self, game):
        return {}["plan"]


class Quits:
    def choose(self, game):
        sys.exit(3)


def bad_estimate(game, player):
    raise LookupError("no idea")


@pytest.mark.parametrize(
    ("bot", "reason"),
    [
        (Raises(), "KeyError: 'plan'"),
        (Quits(), "SystemExit"),
        (Says("b2"), "returned 'b2', which is not one of legal_moves()"),
        (Says(np.arange(2)), "not one of legal_moves()"),
        (outplay.Scout(depth=1, estimate=bad_estimate, compile=False), "no idea"),
    ],
)
def test_a_faulty_player_loses_and_the_match_goes_on(bot, reason):
    result = match(outplay.load("tictactoe"), bot, "random", games=4)
    assert records(result) == [(0, 0, 4), (4, 0, 0)]
    assert [player.forfeits for player in result.players] == [4, 0]
    assert reason in str(result)


@pytest.mark.parametrize("player", ["random", "scout:depth=2,compile=false"])
def test_an_error_in_the_rules_stops_the_match_with_its_moves(player):
    with pytest.raises(outplay.RulesError, match="ZeroDivisionError") as caught:
        match(Fragile(), player, player)
    assert moves_before(caught.value) == ["1", "2", "3", "4"]
    assert "".join(outplay.support.tracebacks.describe(caught.value)).count("This happened") == 1


def test_a_search_that_cannot_serve_the_game_is_refused_before_any_game(monkeypatch):
    def refuse(self, *_, **__):
        raise outplay.OutplayError("too many players")

    monkeypatch.setattr(outplay.Scout, "_run", refuse)
    monkeypatch.delattr(referee, "play")
    with pytest.raises(outplay.OptionError, match="scout:depth=1 can't play: too many players"):
        match(Highest(), "random", outplay.Scout(depth=1))


class Locked(Says):
    def __init__(self):
        super().__init__(0)
        self.lock = threading.Lock()


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        (["random"], {}, "seats 2, but 1 player was named"),
        (["random", "scout:dpeth=2"], {}, "depth"),
        (["random", "human"], {}, "human"),
        (["random", 7], {}, "7 is not a player"),
        (["random", Locked()], {}, "Pass the class Locked itself"),
        (["random"] * 2, {"games": 0}, "games must be"),
        (["random"] * 2, {"jobs": 0}, "jobs must be"),
        (["random"] * 2, {"opening_plies": -1}, "opening_plies must be"),
        (["random"] * 2, {"seed": "x"}, "seed must be"),
    ],
)
def test_mistakes_are_refused(players, options, message):
    with pytest.raises(outplay.OptionError, match=message):
        match(Highest(), *players, **options)


def test_a_finished_game_is_refused():
    with pytest.raises(outplay.OptionError, match="already over"):
        match(outplay.load("connect4", position="1212121"), "random", "random")


def test_progress_follows_each_game():
    seen = []
    result = match(Highest(), Locked, "random", games=4, progress=seen.append)
    assert [(so_far.games, so_far.planned_games) for so_far in seen] == [
        (n, 4) for n in range(1, 5)
    ]
    assert seen[-1] == result


def test_names_stay_text_in_a_notebook():
    page = match(Highest(), Says("<script>"), "random", games=2)._repr_html_()
    assert "<script>" not in page
    assert page.count("&lt;script&gt;") == 3


def test_built_in_players_name_and_renew_themselves():
    scout = outplay.Scout(depth=4, quiescence=False)
    assert repr(pickle.loads(pickle.dumps(scout))) == "scout:depth=4,quiescence=false"
    assert repr(outplay.load_player(repr(scout))) == repr(scout)
    assert repr(outplay.Random(3)) == "random:seed=3"
    renewed = {repr(outplay.Random(own)._for_game(game)) for own in (1, 2) for game in (1, 2, 2)}
    assert len(renewed) == 4


def test_the_command_gives_what_the_function_does():
    arguments = ["match", "connect4", "random", "random", "--moves", "4 4", "--games", "9"]
    ran = CliRunner().invoke(main, [*arguments, "--seed", "5", "--opening-plies", "0", "--json"])
    found = json.loads(ran.stdout)
    result = match(outplay.load("connect4", moves="4 4"), "random", "random", games=9, seed=5)
    assert (found["games"], found["distinct_games"]) == (10, result.distinct_games)
    for written, player in zip(found["players"], result.players, strict=True):
        for key in ("name", "wins", "draws", "losses", "score", "elo", "elo_error"):
            assert written[key] == getattr(player, key)
    assert CliRunner().invoke(main, ["match", "connect4", "random"]).exit_code == 2
