import collections
import enum
import math
import random
import runpy
from dataclasses import dataclass

import pytest

import outplay
from outplay import prepare
from outplay.errors import SlowRulesWarning
from outplay.introspect.copying import copy_game
from outplay.native.memory import Block
from outplay.rules.context import Context

both_ways = pytest.mark.parametrize("compile", [True, False])


def along_games(start, compile, games=4):
    """Each position of some random games, with the names of the predicates that hold."""

    def job(rules):
        assert rules.compiled == compile
        facts, context, chooser, found = rules.facts(), Context(), random.Random(7), []
        state, out = Block(rules.table.state_size), Block(8 * facts.words)
        for _ in range(games):
            game = copy_game(start)
            rules.write_state(game, state.address)
            context.fields.trail_length = 0
            while True:
                out.bytes[:] = b"\xff" * out.size
                context.call(facts.function, state.address, out.address)
                mask = int.from_bytes(out.bytes, "little")
                names = {facts.name(i) for i in range(64 * facts.words) if mask >> i & 1}
                found.append((copy_game(game), names))
                if game.is_over():
                    break
                move = chooser.choice(list(game.legal_moves()))
                context.trail[context.fields.trail_length] = code = rules.move_code(move)
                context.fields.trail_length += 1
                context.call(rules.table.play, state.address, code)
                game.play(move)
        return found, [facts.name(i) for i in range(64 * facts.words)]

    return prepare.run(start, job, compile=compile)


class Colour(enum.Enum):
    RED = 0
    BLUE = 1


@dataclass
class Piece:
    colour: Colour


class Rollout:
    def __init__(self):
        self.player = self.steps = self.total = 0

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move):
        self.steps, self.total = self.steps + 1, self.total + move
        self.player = 1 - self.player

    def is_over(self):
        return self.steps == 6

    def payoff(self, player):
        return self.total * player


class Everything(Rollout):
    def __init__(self):
        super().__init__()
        self.cells, self.history, self.last = [None] * 3, [], None
        self.seen, self.owner, self.recent = set(), {}, collections.deque(maxlen=2)
        self.wide, self.score, self.share = 0, 0, 0.5

    def play(self, move):
        self.cells[move] = Piece(Colour(self.player))
        self.history.append(move)
        self.recent.append(move)
        self.last = (move, self.player)
        self.seen.add(self.last)
        self.owner["abc"[move]] = self.player
        self.wide |= 1 << 30 * move + self.steps
        self.score += 7 * move + self.steps
        self.share = self.share / 2 + move
        super().play(move)

    def estimate(self, player):
        colours = sum(cell.colour.value for cell in self.cells if cell)
        return len(self.history) + colours + self.score


@both_ways
def test_each_derived_predicate_holds_just_when_its_name_is_true(compile):
    positions, names = along_games(Everything(), compile)

    def is_true(name, game):
        if name.startswith("bit "):
            name = "{3} >> {1} & 1".format(*name.split())
        try:
            return bool(eval(name, {"Colour": Colour, **vars(game)}))
        except (LookupError, TypeError, AttributeError, NameError):
            return False

    for game, found in positions:
        assert found == {name for name in names if is_true(name, game)}
    assert {
        "cells[1] == None",
        "cells[2].colour == Colour.BLUE",
        "history[3] == 2",
        "recent[1] == 0",
        "last[0] == 2",
        "(2, 1) in seen",
        "owner['b'] == 0",
        "bit 65 of wide",
    } <= set(names)
    assert any("<= score <" in name for name in names)
    assert any("<= share <" in name for name in names)


class Values(Rollout):
    def predicates(self):
        yield f"total {self.total}"
        yield ("turn", Colour(self.player), None)
        yield -self.steps
        yield "always"


class Rare(Rollout):
    def is_over(self):
        return self.steps == 30

    def predicates(self):
        return [(self.steps, self.total)]


class BuiltDict(Rollout):
    def predicates(self):
        if self.player:
            return {"odd": self.total}
        return {"even": 1 << self.steps}


@both_ways
@pytest.mark.parametrize("cls", [Values, Rare])
def test_own_values(cls, compile):
    for game, found in along_games(cls(), compile, games=20)[0]:
        assert found == set(map(str, game.predicates()))


@both_ways
def test_own_bit_sets(compile):
    for game, found in along_games(BuiltDict(), compile)[0]:
        ((name, bits),) = game.predicates().items()
        assert found == {f"bit {n} of {name}" for n in range(8) if bits >> n & 1}


@both_ways
def test_connect_fours_predicates_are_its_picture(compile):
    for game, found in along_games(outplay.load("connect4"), compile)[0]:
        rows = enumerate(reversed(str(game).splitlines()[:-1]), 1)
        cells = [(mark, x, y) for y, row in rows for x, mark in enumerate(row.split(), 1)]
        assert found == {f"{mark} on column {x}, row {y}" for mark, x, y in cells if mark != "."}


class Slow(Rollout):
    def predicates(self):
        return [math.gamma(self.total + 0.5)]


def test_a_hook_that_doesnt_compile_leaves_the_rules_compiled():
    assert prepare.rules_for(Slow()).compiled
    with pytest.warns(SlowRulesWarning, match=r"test_predicates.py, line \d+"):
        assert "player == 0" in along_games(Slow(), True)[1]
    assert "predicates()" in outplay.check(Slow(), games=1).slow_reason


class Failing(Rollout):
    def predicates(self):
        return [12 // (6 - self.steps)]


@both_ways
def test_an_exception_in_the_hook_is_the_users(compile):
    with pytest.raises(ZeroDivisionError) as caught:
        along_games(Failing(), compile)
    assert caught.traceback[-1].name == "predicates"


@pytest.mark.parametrize("result", [None, "text", [[1]], {"X": -1}, {1: 1}])
def test_check_audits_the_hook(result):
    class Wrong(Rollout):
        def predicates(self):
            return result

    assert "Wrong.predicates" in outplay.check(Wrong(), games=1).problems[0]


def test_hooks_can_be_switched_off():
    class Plain(Values):
        predicates = margin_bounds = soonest_result = banked_margin = estimate = None

    rules = prepare.rules_for(Plain())
    assert rules.compiled
    assert not rules.facts().own


def test_a_refusal_names_its_place():
    class Loose(Rollout):
        def play(self, move):
            super().play(eval("move"))

    with pytest.warns(SlowRulesWarning, match=r"test_predicates.py, line \d+: eval\(\)"):
        prepare.rules_for(Loose())


def test_rules_too_deep_to_survey_use_the_bridge(tmp_path):
    chain = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(1500))
    (tmp_path / "deep.py").write_text(chain)

    class Deep(Rollout):
        helper = staticmethod(runpy.run_path(str(tmp_path / "deep.py"))["f0"])

    with pytest.warns(SlowRulesWarning, match="too deep"):
        assert along_games(Deep(), False, games=1) and not prepare.rules_for(Deep()).compiled
