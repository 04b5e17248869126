"""Hidden information: nobody peeks, and the search makes use of what it does know."""

import copy
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from tabletop import small_games
from tabletop.small_games import Discards, HigherOrLower, OpenTricks, Tricks

import outplay
from outplay import MCTS, Auto, RulesError
from outplay.cli import main

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowRulesWarning")


class Reading:
    """A bot that says all that it was shown."""

    def choose(self, game):
        self.shown = repr(vars(game))
        return game.legal_moves()[0]


def lookalikes(spec, deal, plies):
    """A position, and another that differs only in what its mover can't see."""
    game, chooser = outplay.load(spec, deal=deal), random.Random(deal)
    for _ in range(plies):
        following = copy.deepcopy(game)
        following.play(chooser.choice(following.legal_moves()))
        game = game if following.is_over() else following
    other = copy.deepcopy(game)
    random.seed(deal)
    other.redeal(game.player)
    return game, other


PLAYERS = [
    lambda: MCTS(playouts=150),
    lambda: MCTS(playouts=150, policy="mast", threads=2, take_wins=True, proofs=True),
    lambda: MCTS(playouts=60, policy="past"),
    lambda: MCTS(playouts=15, compile=False),
    lambda: Auto(playouts=150),
]


@pytest.mark.parametrize("spec", [Discards, HigherOrLower, "leduc", "oh_hell:tricks=4"])
@settings(max_examples=12)
@given(deal=st.integers(0, 10**6), plies=st.integers(0, 9))
def test_no_search_and_no_bot_can_peek(spec, deal, plies):
    games = lookalikes(spec, deal, plies)
    for make in PLAYERS:
        first, second = (make().analyze(game) for game in games)
        assert (first.best, first.value, first.nodes) == (second.best, second.value, second.nodes)
        assert (first.value_kind, first.exact, len(first.pv)) == ("reward", False, 1)
    bots = Reading(), Reading()
    for game, bot in zip(games, bots, strict=True):
        outplay.Record(game, seed=deal).ask(bot)
    assert bots[0].shown == bots[1].shown


class Peeking:
    def choose(self, game):
        return "higher" if game.deck[-1] > game.shown else "lower"


class Counting:
    def choose(self, game):
        return (
            "higher"
            if 2 * sum(card > game.shown for card in game.deck) > len(game.deck)
            else "lower"
        )


def test_in_a_match_peeking_is_worse_than_counting():
    result = outplay.match(
        HigherOrLower, Peeking, Counting, "mcts:playouts=200", games=200, opening_plies=0, jobs=1
    )
    peeking, counting, searching = (player.mean_payoff for player in result.players)
    assert peeking < counting < 2.8
    assert searching == pytest.approx(counting, abs=0.1)


@pytest.mark.parametrize("policy", ["random", "mast", "past"])
def test_the_search_beats_random_play(policy):
    player = f"mcts:playouts=200,policy={policy}"
    result = outplay.match(
        f"{small_games.__file__}:Tricks:size=5", player, "random", games=80, jobs=1
    )
    assert result.players[0].elo > result.players[0].elo_error


@pytest.mark.parametrize(("card", "move"), [("J", "fold"), ("K", "call")])
def test_it_folds_a_hand_that_cant_win(card, move):
    games = (outplay.load("kuhn", deal=deal, moves="bet") for deal in range(30))
    assert MCTS(playouts=2000).choose(next(g for g in games if g.hands[1] == [card])) == move


class Bluff:
    """Player 0 hides a coin, or settles for 0.2. Player 1 then guesses where it is."""

    def __init__(self):
        self.places, self.guess, self.player = [], None, 0

    def legal_moves(self):
        return ["left", "right"] if self.player else ["settle", "left", "right"]

    def play(self, move):
        if self.player:
            self.guess = move
        else:
            self.places = (
                [move] if move == "settle" else [move, "left" if move == "right" else "right"]
            )
        self.player = 1

    def is_over(self):
        return self.guess is not None or self.places == ["settle"]

    def payoff(self, player):
        points = 0.2 if self.guess is None else float(self.guess != self.places[0])
        return 1 - points if player else points

    def observation(self, player):
        return len(self.places) if player else tuple(self.places)

    def redeal(self, player):
        if player:
            outplay.mix(self.places)


def test_the_search_doesnt_expect_a_hidden_move_to_be_seen():
    moves = [MCTS(playouts=3000, reward="points", seed=seed).choose(Bluff()) for seed in range(8)]
    assert "settle" not in moves


@pytest.mark.parametrize(
    "search", [outplay.Scout(depth=2).choose, outplay.explain, outplay.textbook.alphabeta]
)
def test_depth_first_searches_refuse(search):
    with pytest.raises(outplay.OutplayError, match=r"hidden information.*Use mcts or auto"):
        search(Tricks())


def test_moves_are_valued_without_proof():
    values = outplay.value_moves(outplay.load("kuhn", moves="bet"), time=0.2)
    assert {move.value_kind for move in values.moves} == {"reward"}


class MixesItsOwnHand(Tricks):
    def redeal(self, player):
        outplay.mix(self.deck, *self.hands)


class ShowsTheOtherHand(Tricks):
    def observation(self, player):
        return self.hands


class ChangesItsMoves(MixesItsOwnHand):
    observation = None


class View:
    pass


class ObservesAnObject(Tricks):
    def observation(self, player):
        return View()


class ObservesAnArray(Tricks):
    def observation(self, player):
        return np.array(self.tricks)


@pytest.mark.parametrize(
    ("cls", "message"),
    [
        (MixesItsOwnHand, r"line \d+: MixesItsOwnHand.redeal changes the observation of player 0"),
        (ShowsTheOtherHand, "keep out of observation"),
        (ChangesItsMoves, "changes the legal moves of player 0"),
        (ObservesAnObject, r"line \d+: ObservesAnObject.observation can't be compared"),
        (ObservesAnArray, r"use tolist\(\) on an array"),
    ],
)
def test_a_broken_hook_is_named(cls, message):
    game = outplay.load(cls, deal=1)
    with pytest.raises(RulesError, match=message):
        outplay.best_move(game, playouts=10)
    with pytest.raises(RulesError, match=message):
        raise RulesError(*outplay.check(game, games=2).problems)


class Mulligan(OpenTricks):
    def play(self, card):
        self.redeal(self.player)
        super().play(card)

    def redeal(self, player):
        self.hands[player].sort()


class RedealsAll(OpenTricks):
    def redeal(self):
        raise AssertionError


class OnlyObserves(OpenTricks):
    def observation(self, player):
        raise AssertionError


@pytest.mark.parametrize(
    ("cls", "reason"),
    [(Mulligan, "play calls its redeal"), (RedealsAll, "just a player"), (OnlyObserves, "ignored")],
)
def test_a_namesake_of_a_hook_is_no_hook(cls, reason):
    game = outplay.load(cls, deal=3)
    assert outplay.solve(game).margin == outplay.solve(outplay.load(OpenTricks, deal=3)).margin
    assert reason in " ".join(outplay.check(game, games=2).warnings)


def test_a_redeal_that_remembers_is_pointed_out():
    class Shuffles(HigherOrLower):
        def redeal(self, player):
            random.shuffle(self.deck)

    assert "outplay.mix" in " ".join(outplay.check(Shuffles(), games=3).warnings)
    assert outplay.check(HigherOrLower(), games=3).warnings == []


class Wordy(Tricks):
    def observation(self, player):
        return eval("sorted(self.hands[player]), self.played")


class WordyPartners(Wordy):
    teams = ((0, 1),)


@pytest.mark.parametrize("rules", [Wordy, WordyPartners])
def test_an_observation_that_doesnt_compile_costs_only_itself(rules):
    game = outplay.load(rules, size=2, deal=0)
    with pytest.warns(outplay.SlowRulesWarning, match="Only observation"):
        assert MCTS(playouts=500).analyze(game).compiled


def test_the_terminal_shows_no_hidden_card():
    spec = f"{small_games.__file__}:Discards"
    game = outplay.load(spec, deal=random.Random(4).randint(0, 2**53 - 1))
    typed = "".join(f"history\nhint\n{card}\n" for card in game.hands[0])
    shown = CliRunner().invoke(main, ["play", spec, "human", "random", "--seed=4"], typed).stdout
    assert "Game over" in shown
    assert "plays (hidden)" in shown
    assert sum(card in shown for card in game.hands[1]) == 2
    assert not any(card in shown for card in game.deck)


def test_a_seed_gives_the_same_choices_in_every_process(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import dataclasses, outplay\n"
        "Card = dataclasses.make_dataclass('Card', ['rank'], frozen=True)\n"
        "class Deck:\n"
        "    player, cards = 0, None\n"
        "    def legal_moves(self): return [0]\n"
        "    def play(self, move): self.cards.pop()\n"
        "    def is_over(self): return not self.cards\n"
        "    def payoff(self, player): return 0\n"
        "    def redeal(self, player): outplay.mix(self.cards)\n"
        "game = Deck()\n"
        "game.cards = [Card(n) for n in range(12)]\n"
        "print(outplay.seen_by(game, 0).cards)\n"
        "game = outplay.load('goofspiel', cards=5, deal=0)\n"
        "print([outplay.MCTS(playouts=50, seed=n).choose(game) for n in range(12)])\n"
    )
    runs = [
        subprocess.check_output([sys.executable, script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    ]
    assert runs[0] == runs[1]
