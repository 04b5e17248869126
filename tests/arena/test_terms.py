"""Histories, clocks and files of openings."""

import contextlib
import math
import random
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

import outplay
from outplay import OptionError, OutplayError, Store
from outplay.arena.storing.database import upgrade

DATA = Path(__file__).parent / "data"
PILE = DATA / "pile.py"
HERE = {"jobs": 1, "hang_seconds": math.inf}


class Replayer:
    """Forfeits unless its history leads to the position that it is given."""

    def choose(self, game, history):
        replayed = history.start
        for ply in history:
            assert ply.player == replayed.player
            replayed.play(ply.move)
        assert str(replayed) == str(game)
        return next(iter(game.legal_moves()))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("game", "moves"), [("kalah", "3"), ("othello", None), (PILE, "one")])
def test_a_history_leads_from_the_start_to_the_position(game, moves, jobs):
    result = outplay.match(game, Replayer(), "random", games=4, jobs=jobs, moves=moves)
    assert [player.first_forfeit for player in result.players] == [None, None]


def test_a_history_hides_what_its_reader_has_not_seen():
    class Dealt:
        def __init__(self):
            self.player, self.cards, self.bets = outplay.CHANCE, [], []

        def legal_moves(self):
            return [1, 2, 3] if self.player == outplay.CHANCE else [0]

        def play(self, move):
            (self.cards if self.player == outplay.CHANCE else self.bets).append(move)
            self.player = len(self.bets) % 2 if len(self.cards) == 2 else outplay.CHANCE

        def observation(self, player):
            return self.cards[player : player + 1], len(self.cards), self.bets

        def redeal(self, player):
            if len(self.cards) > 1 - player:
                self.cards[1 - player] = random.choice([1, 2, 3])

        def is_over(self):
            return len(self.bets) == 2

        def payoff(self, player):
            return self.cards[player]

    class Nosy:
        def choose(self, game, history):
            own, other = history[game.player], history[1 - game.player]
            assert (own.move, other.move) == (game.cards[game.player], None)
            assert (other.name, history.start) == ("(hidden)", None)
            return 0

    result = outplay.match(Dealt(), Nosy(), Nosy(), games=4, opening_plies=0, **HERE)
    assert [player.first_forfeit for player in result.players] == [None, None]


def test_a_parameter_with_a_default_is_the_bots_own():
    class Recursive:
        def choose(self, game, history=(), clock=None):
            assert (history, clock) == ((), None)
            return next(iter(game.legal_moves()))

    result = outplay.match(PILE, Recursive(), "random", games=2, clock=60, **HERE)
    assert [player.first_forfeit for player in result.players] == [None, None]


def test_a_clock_loses_the_time_taken_and_gains_the_increment(tmp_path):
    class Sleepy:
        def choose(self, game, clock):
            with open(tmp_path / "clocks", "a") as file:
                print(*clock, file=file)
            time.sleep(0.05)
            return "one"

    outplay.match(PILE, Sleepy(), Sleepy(), games=2, opening_plies=0, clock="500+100", **HERE)
    lines = (tmp_path / "clocks").read_text().splitlines()[:9]
    for ply, (remaining, increment, opponent) in enumerate(map(float, n.split()) for n in lines):
        for left, made in ((remaining, ply // 2), (opponent, (ply + 1) // 2)):
            assert 500 + 90 * made <= left <= 500 + 99.96 * made
        assert increment == 100


@pytest.mark.parametrize("seconds", [0.4, 1000])
def test_a_fallen_flag_is_a_forfeit(seconds):
    class Slow:
        def choose(self, game):
            time.sleep(seconds)
            return next(iter(game.legal_moves()))

    result = outplay.match("connect4", Slow(), "random", games=2, clock=0.6, jobs=2)
    (slow,) = (player for player in result.players if player.forfeits)
    assert (slow.name, slow.forfeits) == ("Slow", 2)
    assert "ran out of time" in slow.first_forfeit.reason


def test_a_built_in_search_keeps_to_the_clock_whatever_its_own_time():
    result = outplay.match("connect4", "scout:time=900", "random", games=2, clock=4, jobs=1)
    assert [(p.wins, p.forfeits) for p in result.players] == [(2, 0), (0, 0)]


@pytest.mark.parametrize("clock", ["", "soon", "0", "-1+2", "5+-1", "1+2+3", "inf", "nan", ()])
def test_a_bad_clock(clock):
    with pytest.raises(OptionError, match="as in 60"):
        outplay.match(PILE, "random", "random", clock=clock)


@pytest.mark.parametrize(
    "text",
    [
        "d3 c5\nf5 d6 c3\n",
        "\ufeff# a book\r\n\r\n 1. D3  C5 \r\n1. f5 d6 2. c3",
        "d3, c5\nf5\td6 c3",
    ],
)
def test_each_opening_is_played_from_both_sides(text, tmp_path):
    (book := tmp_path / "book.txt").write_bytes(text.encode())
    store = tmp_path / "a.db"
    outplay.match("othello", "random", "random:seed=1", games=6, openings=book, store=store, **HERE)
    games = list(Store(store))
    wanted = [["d3", "c5"]] * 2 + [["f5", "d6", "c3"]] * 2 + [["d3", "c5"]] * 2
    assert [list(g.moves[: len(line)]) for g, line in zip(games, wanted, strict=True)] == wanted
    assert games[0].players == games[1].players[::-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one\n\none four\n", r"book.txt, line 3: .*'four'"),
        ("three three three", "line 1: this opening ends the game"),
        ("# none\n", "has no opening"),
    ],
)
def test_a_bad_book(text, message, tmp_path):
    (book := tmp_path / "book.txt").write_text(text)
    with pytest.raises(OptionError, match=message):
        outplay.match(PILE, "random", "random", openings=book)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"clock": "60+2"}, r"the clock 60\+1"),
        ({"clock": None}, r"the clock 60\+1"),
        ({"openings": ["two"]}, "other openings"),
    ],
)
def test_a_store_resumes_only_on_the_same_terms(change, message, tmp_path):
    terms = {"clock": "60+1", "openings": ["one"], "store": tmp_path / "a.db", **HERE}
    outplay.match(PILE, "random", "random", games=2, **terms)
    with pytest.raises(OutplayError, match=message):
        outplay.match(PILE, "random", "random", games=4, **terms | change)
    outplay.match(PILE, "random", "random", games=4, **terms | {"clock": (60, 1)})
    assert len(Store(terms["store"])) == 4


def test_a_store_of_format_1_is_upgraded_whole(tmp_path):
    shutil.copy(DATA / "format-1.db", path := tmp_path / "old.db")
    before = list(Store(path))
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        for column, version in (("deal", 2), ("clock", 3), ("deal", 3)):
            upgrade(connection, column)
            assert connection.execute("PRAGMA user_version").fetchone() == (version,)
            assert list(Store(path)) == before
    assert before
