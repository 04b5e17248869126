"""Games whose `play` returns a new game, or whose moves are objects, against a plain twin."""

import copy
import json
from typing import Protocol, cast

import pytest
from adapters import object_games as games
from click.testing import CliRunner

import outplay
from outplay import textbook
from outplay.cli import main
from outplay.introspect.copying import freeze
from outplay.kinds import adapted
from outplay.web.catalogue import Catalogue
from outplay.web.positions import Position, Replay

IMMUTABLE = [games.Frozen, games.Named, games.FrozenValues]
COMPILED = [*IMMUTABLE, games.Values, games.Pieces, games.Tuples, games.Lists]
ALL = [*COMPILED, games.Unordered]

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowRulesWarning")


def after(game, move):
    return game.play(move) or game


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("cls", ALL)
def test_counts_and_values_are_those_of_the_plain_game(cls, compile):
    game, plain = cls(), outplay.solve(games.Plain())
    before = freeze(game)
    counted = outplay.perft(game, 8, compile=compile)
    assert counted.counts == outplay.perft(games.Plain(), 8).counts
    assert counted.compiled == compile or cls not in COMPILED
    solution = outplay.solve(game, compile=compile)
    assert (solution.outcome, solution.plies) == (plain.outcome, plain.plies)
    assert freeze(game) == before

    names = outplay.line_names(game, solution.pv)
    assert len(names) == plain.plies and "0x" not in "".join(names)
    assert outplay.load(game, moves="; ".join(names)).is_over()
    for move in solution.pv:
        game = after(game, move)
    assert game.is_over() and game.payoff(0) == (plain.outcome == "win")


@pytest.mark.parametrize("cls", [games.Frozen, games.Pieces])
def test_every_call_gives_moves_that_the_callers_game_takes(cls):
    askers = [
        outplay.Random(1).choose,
        outplay.MCTS(playouts=50).choose,
        lambda game: outplay.best_move(game, depth=3),
        lambda game: textbook.alphabeta(game, 2).best,
        lambda game: outplay.value_moves(game, time=0.05).moves[0].move,
        lambda game: outplay.parse_move(game, outplay.line_names(game, game.legal_moves()[-1:])[0]),
    ]
    for ask in askers:
        game = after(game := cls(), ask(game))
        own = game.places[0] if cls is games.Frozen else [runner.at for runner in game.teams[0]]
        assert game.player == 1 and sum(own) in (2, 3)
    assert outplay.explain(cls(), depth=2).game == cls.__name__


@pytest.mark.parametrize("cls", ALL)
def test_check_finds_nothing_wrong(cls):
    report = outplay.check(cls(), games=3)
    assert (report.problems, report.warnings) == ([], [])


@pytest.mark.parametrize(("cls", "jobs"), [(games.Named, 1), (games.Unordered, 2)])
def test_bots_see_the_games_own_class_and_stored_games_replay(cls, jobs, tmp_path):
    store = tmp_path / "games.db"
    outplay.match(cls(), games.Trusting(), "random", games=6, jobs=jobs, store=store)
    kept = outplay.Store(store)
    assert [game.forfeited_by for game in kept.games()] == [None] * 6
    assert type(kept.replay(1, cls()).positions[-1]) is cls


def test_an_estimate_sees_the_games_own_class():
    def lead(game, player):
        return 10 * sum(game.places[player]) if isinstance(game, games.Frozen) else 0

    analysis = outplay.Scout(depth=1, estimate=lead).analyze(games.Frozen())
    assert (analysis.value, analysis.compiled) == (-10, True)
    assert outplay.Scout(depth=1).analyze(games.Frozen()).value == 2


def test_a_record_tells_alike_pieces_apart_and_refuses_other_moves():
    record = outplay.Record(games.Pieces())
    for _ in range(2):
        record.play(record.game.legal_moves()[0])
    assert record.play(record.game.legal_moves()[3]) == "Step(Runner(1), 3) #2"
    assert [runner.at for runner in record.game.teams[0]] == [1, 3]
    with pytest.raises(outplay.IllegalMoveError, match=r"Step\(Runner\(1\), 4\) is not one of"):
        record.play(games.Step(record.game.teams[1][0], 4))


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("cls", [games.Late, games.LateCompared])
def test_moves_that_no_sample_game_shows_still_find_their_piece(cls, compile):
    game = cls()
    solution = outplay.solve(game, compile=compile)
    assert solution.margin == 1
    assert getattr(solution.pv[-1], "runner", solution.pv[-1]) is game.chests[1]


@pytest.mark.parametrize("returned", [lambda game: game, copy.deepcopy, lambda game: "done"])
def test_a_play_that_changes_self_may_return_anything(returned):
    class Chained(games.Plain):
        def play(self, move):
            super().play(move)
            return returned(self)

    game = Chained()
    assert adapted(game) is game


def test_a_play_that_returns_the_earlier_position_still_changes_self():
    class Undoable(games.Plain):
        def play(self, move):
            earlier = copy.deepcopy(self)
            super().play(move)
            return earlier

    game = Undoable()
    assert adapted(game) is game


def test_helper_objects_and_sentinels_need_no_proxy():
    resign = games.Step(None, None)

    class Helped(games.Pieces):
        def legal_moves(self):
            team = self.teams[self.player]
            return [resign, *((n, 1) for n, one in enumerate(team) if one.at < games.GOAL)]

        def play(self, move):
            if move is not resign:
                self.teams[self.player][move[0]].at += move[1]
            self.player = 1 - self.player

    game = Helped()
    assert adapted(game) is game


def test_a_play_that_builds_an_object_from_a_plain_move_needs_no_proxy():
    class Building(games.Plain):
        def play(self, move):
            move = games.Step(*move)
            super().play((move.runner, move.to))

    game = Building()
    assert adapted(game) is game


def test_play_moves_refuses_a_game_that_it_cannot_change():
    with pytest.raises(outplay.OptionError, match=r"outplay\.load\(game, moves"):
        outplay.play_moves(games.Frozen(), "a1")
    game = games.Pieces()
    outplay.play_moves(game, "Step(Runner(0), 2)")
    assert game.teams[0][0].at == 2


@pytest.mark.parametrize("name", ["Frozen", "Pieces"])
def test_commands(name):
    def run(command, *more, typed=None):
        arguments = [command, f"{games.__file__}:{name}", *more]
        result = CliRunner().invoke(main, arguments, typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    first = json.loads(run("show", "--json"))["moves"][0]
    assert json.loads(run("show", "--json", "--moves", first))["player"] == 1
    assert "Best move" in run("solve", "--moves", first)
    assert "Best move" in run("analyze", "--player", "scout:depth=2")
    assert "Player 1 (random) plays" in run("play", "human", "random", typed=f"{first}\nquit\n")


@pytest.mark.parametrize("name", ["Named", "Pieces"])
def test_the_page_is_told_of_positions_and_moves(name):
    catalogue = Catalogue([f"{games.__file__}:{name}"])
    start = Replay(catalogue, Position(game=name.lower())).view()
    later = Replay(catalogue, Position(game=name.lower(), moves=[start["legal"][0]["name"]])).view()
    assert (len(start["legal"]), later["turn"]) == (4, 1)
    assert start["text"] != later["text"]


def test_a_position_is_read_by_the_games_own_class():
    game = outplay.load(f"{games.__file__}:Frozen", position="1203", moves="a3")
    assert tuple(vars(game).values()) == (((3, 2), (0, 3)), 1)


class Scored(Protocol):
    def payoff(self, player): ...


class Annotated(games.Plain):
    def legal_moves(self):
        return cast(Scored, super()).legal_moves()


def test_rules_may_mention_a_protocol():
    assert outplay.perft(Annotated(), 4).counts == outplay.perft(games.Plain(), 4).counts
