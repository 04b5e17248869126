"""Random numbers in the constructor."""

import collections
import enum
import itertools
import json
import random
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabletop import small_games
from tabletop.small_games import OpenTricks, Tricks

import outplay
from outplay import prepare
from outplay.kinds import adapted
from outplay.loading.games import find_game

GAMES = small_games.__file__


class WithOwnGenerator(OpenTricks):
    def __init__(self, seed=None):
        super().__init__()
        self.generator = random.Random(seed)
        cards = self.generator.sample(sorted(sum(self.hands, self.deck)), 10)
        self.deck, self.hands = cards[6:], [cards[:3], cards[3:6]]


class WithNumpy(OpenTricks):
    def __init__(self):
        super().__init__()
        cards = sorted(sum(self.hands, self.deck))
        np.random.default_rng().shuffle(cards)
        self.deck, self.hands = cards[6:], [cards[:3], cards[3:6]]


@pytest.mark.parametrize("cls", [OpenTricks, WithOwnGenerator, WithNumpy])
def test_a_number_fixes_the_deal(cls):
    deals = [outplay.load(cls, deal=number).hands for number in (1, 2, 1)]
    assert deals[0] == deals[2] != deals[1]


def test_an_option_named_deal_is_the_games(tmp_path):
    file = tmp_path / "own.py"
    file.write_text(
        "from tabletop.small_games import Relay\n"
        "class Own(Relay):\n    def __init__(self, deal=1): super().__init__(deal)\n"
    )
    assert outplay.load(file, deal=5).stones == 5


class Noting:
    def __init__(self, file):
        self.file = file

    def choose(self, game):
        if not game.played:
            with open(self.file, "a") as notes:
                print(game.hands, file=notes)
        return game.legal_moves()[0]


def test_each_rotation_has_its_own_deal(tmp_path):
    file = tmp_path / "hands.txt"
    outplay.match(OpenTricks, Noting(file), Noting(file), games=12, opening_plies=0, jobs=1)
    hands = file.read_text().splitlines()
    assert hands[::2] == hands[1::2]
    assert len(set(hands)) == 6


def test_one_deal_for_every_game_is_pointed_out():
    def warnings(game, **options):
        return " ".join(outplay.match(game, "random", "random", games=2, jobs=1).warnings)

    assert "the one deal" in warnings(Tricks())
    assert warnings(Tricks) == ""
    assert "self.hands" in warnings(OpenTricks)
    assert "redeal(player)" in warnings(OpenTricks)
    assert "same deal" in warnings(find_game(WithOwnGenerator, seed=3))


def test_a_deal_is_never_compiled_in():
    class Trumps(Tricks):
        def __init__(self):
            super().__init__()
            self.bonus = random.randrange(1000)

        def payoff(self, player):
            return self.tricks[player] * self.bonus

    first, *others = (prepare.rules_for(adapted(Trumps())) for _ in range(6))
    assert first.compiled
    assert all(other is first for other in others)


@pytest.mark.parametrize("name", ["Discards", "DicePig", "Penalty", "TeamRelay", "Safe"])
def test_stored_games_resume_and_replay(name, tmp_path):
    spec = f"{GAMES}:{name}"
    players = ["mcts:playouts=20", "random", "random"][: {"Penalty": 3}.get(name, 2)]
    whole, split = tmp_path / "whole.db", tmp_path / "split.db"
    outplay.match(spec, *players, games=12, store=whole, jobs=2, opening_plies=1)
    for games in 6, 12:
        outplay.match(spec, *players, games=games, store=split, jobs=1, opening_plies=1)
    store = outplay.Store(split)
    assert list(store) == list(outplay.Store(whole))
    for stored in store:
        assert store.replay(stored.number).positions[-1].is_over()
        assert (stored.deal is None) == (name in ("TeamRelay", "Safe"))
        assert len(stored.players) == getattr(getattr(small_games, name), "players", 2)


def test_an_export_has_the_deal_to_load(tmp_path):
    store = tmp_path / "run.db"
    outplay.match(f"{GAMES}:DicePig", "random", "random", games=4, store=store, jobs=1)
    outplay.Store(store).export(tmp_path / "run.jsonl")
    outplay.Store(store).export(tmp_path / "run.csv")
    assert (tmp_path / "run.csv").read_text().splitlines()[0].endswith(",deal")
    for row in map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines()):
        end = outplay.load(row["game"], deal=row["deal"], moves=" ".join(row["moves"]))
        assert [end.payoff(0), end.payoff(1)] == row["payoffs"]


def test_a_store_of_format_1_gains_the_new_columns_when_it_needs_them(tmp_path):
    store = shutil.copy(Path(__file__).parents[1] / "arena/data/format-1.db", tmp_path)
    with sqlite3.connect(store) as connection:
        connection.execute("UPDATE series SET label = 'earlier'")
    connection.close()
    before = list(outplay.Store(store))
    outplay.study(f"{GAMES}:DicePig", games=4, player="mcts:playouts=2", store=store, jobs=1)
    after = list(outplay.Store(store))
    assert after[: len(before)] == before
    assert outplay.Store(store).replay(after[-1].number).positions[-1].is_over()


@given(st.lists(st.lists(st.integers(0, 9) | st.text(max_size=1))), st.randoms())
def test_mix_keeps_the_items_and_lengths_and_forgets_how_they_lay(piles, chooser):
    pool = [item for pile in piles for item in pile]
    chooser.shuffle(pool)
    others = [[pool.pop() for _ in pile] for pile in piles]
    items, lengths = sorted(map(repr, sum(piles, []))), list(map(len, piles))  # noqa: RUF017
    for lists in piles, others:
        random.seed(0)
        outplay.mix(*lists)
    assert piles == others
    assert (sorted(map(repr, sum(piles, []))), list(map(len, piles))) == (items, lengths)  # noqa: RUF017


Rank = enum.IntEnum("Rank", "ACE TWO THREE")
Suit = enum.Flag("Suit", "RED BLACK")
Card = collections.namedtuple("Card", "rank effect")


def adding(points):
    return lambda score: score + points


@pytest.mark.parametrize(
    "cards",
    [
        list(Rank),
        [Suit(0), Suit.RED, Suit.RED | Suit.BLACK],
        [Card(rank, None) for rank in Rank],
        [Card(1, adding(points)) for points in range(3)],
        [lambda x: x + 1, lambda x: x + 2, lambda x: x * 2],
    ],
)
def test_mix_forgets_how_enums_and_functions_lay(cards):
    results = set()
    for pile in map(list, itertools.permutations(cards)):
        random.seed(0)
        outplay.mix(pile)
        results.add(tuple(pile))
    assert len(results) == 1


def test_mix_takes_only_separate_lists():
    with pytest.raises(TypeError, match="given a tuple"):
        outplay.mix([1], (2,))
    with pytest.raises(ValueError, match="twice"):
        outplay.mix(*[[1, 2]] * 2)
