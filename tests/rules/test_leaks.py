"""What one line of a search changes is never seen by another, even if no sample game shows it."""

import collections
import dataclasses
import functools
import textwrap
import warnings

import pytest

import outplay
from outplay import prepare
from outplay.errors import RulesError, SlowRulesWarning
from outplay.introspect.uses import Use, uses_of
from outplay.introspect.watching import survey_game
from outplay.rules.outside import OutsideData

GAME = """
import collections, functools, operator
import numpy
{top}
class Unit:
    def __init__(self): self.health = 1
    def strength(self): return self.health

class Game:
    players = 1
    player = 0
    {member}
    def __init__(self):
        self.ply, self.lost, self.score = 0, False, 0
{start}
    def legal_moves(self): return list(range(12))
    def play(self, move):
        self.lost = move not in ((7, 8) if self.ply == 3 else (7,))
        self.ply += 1
        if self.ply == 4 and not self.lost:
            self.score = self.rare()
    def is_over(self): return self.lost or self.ply == 4
    def payoff(self, player): return self.score
    def rare(self):
{rare}
"""
FLIP = "was = {0}\n{0} = not was\nreturn 9 if was else 1"


@pytest.fixture
def make(tmp_path):
    """A game in which two lines of some 20,000 reach `rare`."""

    def load(rare, start="", top="", member=""):
        body = {"start": textwrap.indent(start, " " * 8), "rare": textwrap.indent(rare, " " * 8)}
        (tmp_path / "rare.py").write_text(GAME.format(top=top, member=member, **body))
        return outplay.load(f"{tmp_path / 'rare.py'}:Game")

    with warnings.catch_warnings(action="ignore", category=SlowRulesWarning):
        yield load


def best(game, compile=True):
    return outplay.solve(game, prove="margin", compile=compile).margin


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(
    ("holder", "reading"),
    [
        ("collections.deque([hero])", "self.other[0].health"),
        ("{hero: 0}", "max(unit.health for unit in self.other)"),
        ("frozenset([hero])", "max(unit.health for unit in self.other)"),
        ("hero.strength", "self.other()"),
        ("functools.partial(getattr, hero)", "self.other('health')"),
        ("{0: hero}.get", "self.other(0).health"),
        ("lambda: hero.health", "self.other()"),
        ("lambda: self.hero.health", "self.other()"),
        ("lambda unit=hero: unit.health", "self.other()"),
        ("[hero] * 300", "self.other[299].health"),
        ("[[Unit() for _ in range(300)], hero]", "self.other[1].health"),
    ],
)
def test_an_alias_sees_a_change(make, holder, reading, compile):
    start = f"hero = self.hero = Unit()\nself.other = {holder}"
    assert best(make(f"self.hero.health += 4\nreturn {reading}", start), compile) == 5


@pytest.mark.parametrize("compile", [True, False])
def test_a_closure_keeps_its_own_count_in_each_line(make, compile):
    top = "def counter():\n    n = 0\n    def count():\n        nonlocal n\n        n += 1\n"
    top += "        return n\n    return count"
    assert best(make("return self.count()", "self.count = counter()", top), compile) == 1


def test_a_closure_over_constants_compiles(make):
    top = "def scorer(weights):\n    return lambda n: weights[n]"
    solution = outplay.solve(make("return self.worth(1)", "self.worth = scorer([2, 3])", top))
    assert (solution.margin, solution.compiled) == (3, True)


@pytest.mark.parametrize(
    ("start", "rare"),
    [
        ("self.grid = [[False] * 19 for _ in range(19)]", FLIP.format("self.grid[0][0]")),
        ("self.grid = numpy.zeros((99, 99), bool)", FLIP.format("self.grid[3, 4]")),
        ("self.grid = dict.fromkeys(range(9000), False)", FLIP.format("self.grid[5]")),
        (
            "self.grid = [[0] * 19 for _ in range(19)]",
            "row = self.grid[2]\n" + FLIP.format("row[1]"),
        ),
        (
            "self.grid = [[0] * 19 for _ in range(19)]\nself.row = self.grid[2]",
            "self.row[0] += 1\nreturn self.grid[2][0]",
        ),
        (
            "self.grid = [0] * 300",
            "operator.setitem(self.grid, 0, self.grid[0] ^ 1)\nreturn 9 - 8 * self.grid[0]",
        ),
        ("self.grid = list(range(300))", "self.grid.remove(5)\nreturn 1"),
    ],
)
def test_a_large_table_is_shared_only_while_nothing_changes_it(make, start, rare):
    assert best(make(rare, start), compile=False) == 1


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(
    ("name", "parts"),
    [
        (
            "Game.taken",
            {"member": "taken = []", "rare": "self.taken.append(1)\nreturn len(self.taken)"},
        ),
        ("Game.flag", {"member": "flag = False", "rare": FLIP.format("Game.flag")}),
        ("Game.flag", {"member": "flag = 1", "rare": "was, Game.flag = Game.flag, 0\nreturn was"}),
        ("count", {"top": "count = 0", "rare": "global count\ncount += 1\nreturn count"}),
        ("GRID", {"top": "GRID = [0] * 9000", "rare": FLIP.format("GRID[7]")}),
        ("HERO", {"top": "HERO = type('H', (), {'n': 0})()", "rare": FLIP.format("HERO.n")}),
        (
            "seen",
            {
                "top": "def f(seen=[]):\n    seen.append(1)\n    return len(seen)",
                "rare": "return f()",
            },
        ),
        ("STOCK", {"top": "STOCK = {1: 5}", "rare": "STOCK[1] -= 1\nreturn STOCK[1]"}),
    ],
)
def test_state_outside_the_game_is_refused_every_time(make, name, parts, compile):
    game = make(**parts)
    for _ in range(2):
        with pytest.raises(RulesError, match=f"outside the game object, in {name},"):
            best(game, compile)


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(
    "parts",
    [
        {"top": "calls = 0", "rare": "global calls\ncalls += 1\nreturn 4"},
        {"top": "LOG = []", "rare": "LOG.append(self.ply)\nreturn 4"},
        {"top": "MEMO = {}", "rare": "if 1 not in MEMO:\n    MEMO[1] = 4\nreturn MEMO[1]"},
        {"top": "T = None", "rare": "global T\nif T is None:\n    T = [4]\nreturn T[0]"},
    ],
)
def test_a_count_or_a_cache_outside_the_game_is_allowed(make, parts, compile):
    game = make(**parts)
    assert [best(game, compile), best(game, compile)] == [4, 4]


ESTIMATES = 0


def counting_estimate(game, player):
    global ESTIMATES
    ESTIMATES += 1
    return 0.0


def test_an_estimate_that_counts_its_calls_does_not_recompile_the_game(make):
    game, found = make("return 1"), []
    for _ in range(3):
        outplay.Scout(depth=1, estimate=counting_estimate).choose(game)
        found.append(prepare.rules_for(game, estimate=counting_estimate))
    assert ESTIMATES and found[1] is found[2] and found[2].compiled


def reads_cells(table):
    return sum(cell for row in table for cell in row) + table[0][1] + len(table[1])


def reads_through_a_variable(table):
    for n, row in enumerate(table):
        if n in row:
            return row[0]


def writes_through_a_variable(table):
    for row in reversed(table):
        row.append(1)


def passes_a_row_on(table):
    return functools.partial(collections.deque, table[0])


@pytest.mark.parametrize(
    ("function", "uses"),
    [
        (reads_cells, {Use.READ}),
        (reads_through_a_variable, {Use.READ}),
        (writes_through_a_variable, {Use.READ, Use.WRITE}),
        (passes_a_row_on, {Use.ESCAPE}),
    ],
)
def test_uses_of_a_table(function, uses):
    assert uses_of("table", [[1, 2], [3]], function) == uses


@dataclasses.dataclass
class Heaps:
    heaps: list = dataclasses.field(default_factory=lambda: [1, 2])
    player: int = 0

    def play(self, move):
        self.heaps[move] -= 1
        self.player ^= 1


def test_a_dataclasss_own_fields_are_not_watched_at_every_move():
    survey = survey_game(Heaps(), None, ())
    assert OutsideData(survey, Heaps()).tripwire(survey) is None
