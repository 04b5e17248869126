"""Rules whose annotations name what only a type checker imports."""

import sys

import pytest
from click.testing import CliRunner

import outplay
from outplay.cli import main

# From Python 3.14 annotations are lazy without it.
HEAD = "from __future__ import annotations\n" * (sys.version_info < (3, 14))
RULES = """
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from numbers import Real

class Take(NamedTuple):
    count: Real

@dataclass
class Pile:
    left: Real

class Heap:
    player: Real = 0

    def __init__(self, stones: int = 6, *, most: Real = 2):
        self.pile, self.most, self.player = Pile(stones), most, 0

    def legal_moves(self) -> list[Real]:
        return [Take(n) for n in [1, 2, 3][: self.most] if n <= self.pile.left]

    def play(self, move: Real, *, times: Real = 1):
        self.pile = Pile(self.pile.left - times * move.count)
        self.player = 1 - self.player

    def is_over(self) -> Real:
        return self.pile.left == 0

    def payoff(self, player: Real) -> Real:
        return int(player != self.player)
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "heap.py").write_text(HEAD + RULES)
    return path


def test_they_load_with_options_and_compile(file):
    solution = outplay.solve(outplay.load(f"{file}:stones=7,most=3"))
    assert (solution.best, solution.compiled) == ((3,), True)


@pytest.mark.filterwarnings("error:the games are played one at a time")
def test_they_travel_to_workers_and_are_stored(file, tmp_path):
    store = tmp_path / "games.db"
    result = outplay.match(
        outplay.load(file), "scout:depth=9", "scout:depth=9", games=4, jobs=2, store=store
    )
    assert [player.wins for player in result.players] == [2, 2]


def test_a_wrapper_finds_an_attribute_that_is_only_declared(file):
    rules = RULES.replace("legal_moves", "get_valid_moves").replace("is_over", "game_over")
    rules = rules.replace("player: Real = 0", "current_player: Real").replace("self.player", "n")
    file.write_text(HEAD + rules)
    assert ".current_player" in CliRunner().invoke(main, ["check", str(file)]).stdout
