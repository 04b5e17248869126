"""A survey that is kept must never hide a change that a fresh one would see."""

import sys
import types

import pytest

from outplay.introspect import watching
from outplay.introspect.survey import Survey

RULES = """
TABLE = [[1, 2], [3]]
LIMIT = 3

def make(step):
    def helper(n, extra=1):
        return n + step + extra + LIMIT + len(TABLE) + other.BONUS
    return helper

helper = make(1)

class Base:
    size = 2

class Game(Base):
    @property
    def player(self):
        return helper(self.size)
"""


@pytest.fixture
def module(monkeypatch):
    module, other = types.ModuleType("watched"), types.ModuleType("watched_other")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    module.other, other.BONUS = other, 1
    exec(RULES, vars(module))
    return module


@pytest.mark.parametrize(
    "change",
    [
        "LIMIT = 4",
        "LIMIT = 3.0",
        "del LIMIT",
        "len = max",
        "TABLE[1].append(4)",
        "TABLE[0][0] = Base",
        "other.BONUS = 2",
        "helper = make(2)",
        "helper.__closure__[0].cell_contents = 2",
        "helper.__defaults__ = (2,)",
        "Base.size = 3",
        "Game.size = 2",
        "Game.player = property(lambda self: 0)",
    ],
)
def test_a_change_is_seen(module, change):
    def digest():
        return watching._survey_class(module.Game, None, ()).digest()

    before = digest()
    assert watching._watches[module.Game, id(None), frozenset()].holds()
    exec(change, vars(module))
    assert before != digest() == Survey(module.Game, None).digest()
