"""Whole playouts in CPython must be the very games that a search would play move by move."""

import dataclasses
import enum
import itertools
import time
from typing import NamedTuple

import numpy as np
import pytest

import outplay
from outplay import CHANCE, MCTS, RulesError, prepare
from outplay.engine import threads
from outplay.errors import moves_before
from outplay.rules.bridge.move_codes import MoveCodes


class Pair(NamedTuple):
    heap: int
    count: int


@dataclasses.dataclass(frozen=True, slots=True)
class Slotted:
    heap: int
    count: int


class Side(enum.Enum):
    LEFT, RIGHT = 0, 1


class Bare:
    def __init__(self, *parts):
        self.parts = parts


FORMS = {
    "int": (lambda h, n: 4 * h + n, lambda m: divmod(m, 4)),
    "str": (lambda h, n: f"{h}{n}", lambda m: map(int, m)),
    "tuple": (lambda h, n: (h, n), tuple),
    "consumed list": (lambda h, n: [n, h], lambda m: (m.pop(), m.pop())),
    "nested list": (lambda h, n: [[h], [n]], lambda m: (m[0].pop(), m[1].pop())),
    "named tuple": (Pair, tuple),
    "slots": (Slotted, lambda m: (m.heap, m.count)),
    "object": (lambda h, n: Bare(Side(h), Pair(h, n)), lambda m: m.parts[1]),
    "numpy": (lambda h, n: (np.int64(h), np.int64(n)), lambda m: map(int, m)),
    "mixed": (lambda h, n: (h, n) if h else n, lambda m: (0, m) if type(m) is int else m),
}


class Heaps:
    """After each move a loaded die may put a stone back. Games are often over 64 plies long."""

    def __init__(self, form="tuple", players=2):
        self.form, self.players = form, players
        self.heaps, self.player, self.last, self.plies = [40, 12], 0, 0, 0

    def legal_moves(self):
        if self.player == CHANCE:
            return ["never", "back", "stay"]
        write = FORMS[self.form][0]
        return [write(h, n) for h in (0, 1) for n in (1, 2, 3) if n <= self.heaps[h]]

    def chance_weight(self, move):
        return {"never": 0, "back": 1, "stay": 2.5}[move]

    def play(self, move):
        self.plies += 1
        if self.player == CHANCE:
            self.heaps[0] += move == "back"
            self.player = (self.last + 1) % self.players
        else:
            heap, count = FORMS[self.form][1](move)
            self.heaps[heap] -= count
            self.last, self.player = self.player, CHANCE if self.players > 1 else 0

    def is_over(self):
        return not any(self.heaps)

    def payoff(self, player):
        return -self.plies if self.players == 1 else int(player == self.last)


def outcome(game, whole_playouts, **options):
    table = prepare.rules_for(game, compile=False).table
    function, table.playout = table.playout, table.playout if whole_playouts else None
    try:
        found = MCTS(playouts=40, seed=3, memory=8, compile=False, **options).analyze(game)
    finally:
        table.playout = function
    moves = [(move.visits, move.reward) for move in found.learnt.root_moves]
    learnt = [(move.reward, move.samples) for move in found.learnt.best_moves]
    return found.nodes, found.value, len(found.pv), found.stats, moves, learnt


@pytest.mark.parametrize("options", [{}, {"rave": True}, {"policy": "mast"}], ids=str)
def test_every_form_of_move_gives_the_same_search(options):
    expected = outcome(Heaps(), False, **options)
    assert expected[0] > 40 * 60
    for form in FORMS:  # each in its own class, which decides whether moves are numbered
        assert outcome(type(form, (Heaps,), {})(form), True, **options) == expected, form


@pytest.mark.parametrize(
    ("players", "options"),
    [
        *((2, {"cutoff": plies}) for plies in (0, 1, 64, 65)),
        (2, {"policy": "mast", "epsilon": 0.3, "proofs": True}),
        (1, {}),
        (3, {"rave": True}),
    ],
    ids=str,
)
def test_limits_and_options_are_kept(players, options):
    game = Heaps(players=players)
    assert outcome(game, True, **options) == outcome(game, False, **options)


@pytest.mark.parametrize("options", [{}, {"rave": True}, {"policy": "mast"}], ids=str)
def test_fair_dice_fall_as_they_do_in_compiled_rules(options):
    game = outplay.load("pig:target=30")
    one, other = (MCTS(playouts=100, compile=c, **options).analyze(game) for c in (True, False))
    assert (one.compiled, other.compiled) == (True, False)
    assert (one.nodes, one.learnt.root_moves) == (other.nodes, other.learnt.root_moves)


class LateFault:
    """Fails beyond the sample games' reach, and says which moves it was given."""

    def __init__(self, member):
        self.member, self.player, self.history = member, 0, []

    def check(self, member):
        if member == self.member and len(self.history) >= 330:
            raise ValueError(*self.history)

    def legal_moves(self):
        self.check("legal_moves")
        return [] if self.member == "no moves" and len(self.history) == 330 else [[0], [1], [2]]

    def play(self, move):
        self.history.append(str(move))
        move.clear()
        self.player = 1 - self.player
        self.check("play")

    def is_over(self):
        self.check("is_over")
        return len(self.history) == 340

    def payoff(self, player):
        self.check("payoff")
        return 0


@pytest.mark.parametrize("options", [{}, {"rave": True}, {"policy": "mast"}], ids=str)
@pytest.mark.parametrize("member", ["legal_moves", "play", "is_over", "payoff"])
def test_a_fault_in_a_playout_comes_back_with_its_moves(member, options):
    with pytest.raises(ValueError) as caught:
        MCTS(playouts=5, memory=8, compile=False, **options).analyze(LateFault(member))
    assert moves_before(caught.value) == list(caught.value.args)
    assert len(set(caught.value.args)) == 3


class Step:
    def __init__(self, number, detail):
        self.number, self.detail = number, detail

    def __str__(self):
        return f"{self.number}/{self.detail}"


class LateFaultWithObjects(LateFault):
    """Two of the moves differ only in a float, which the numbering of moves doesn't read."""

    def legal_moves(self):
        self.check("legal_moves")
        return [Step(0, 0.5), Step(1, 0.5), Step(0, 1.5)]

    def play(self, move):
        self.history.append(str(move))
        self.player = 1 - self.player
        self.check("play")


@pytest.mark.parametrize("options", [{}, {"policy": "mast"}], ids=str)
@pytest.mark.parametrize("member", ["legal_moves", "play", "payoff"])
def test_a_fault_comes_back_with_moves_that_are_objects(member, options):
    with pytest.raises(ValueError) as caught:
        MCTS(playouts=5, memory=8, compile=False, **options).analyze(LateFaultWithObjects(member))
    assert moves_before(caught.value) == list(caught.value.args)
    assert len(set(caught.value.args)) == 3


def test_a_playout_checks_the_moves_on_offer():
    with pytest.raises(RulesError, match="offers no legal move") as caught:
        outplay.bench(LateFault("no moves"), 600, compile=False)
    assert len(moves_before(caught.value)) == 330


def test_dice_that_cannot_fall_are_refused():
    class Stuck(Heaps):
        def chance_weight(self, move):
            return 0

    with pytest.raises(RulesError, match="is 0 for every move"):
        outplay.bench(Stuck(), 600, compile=False)


def test_the_clock_stops_a_playout_between_plies(monkeypatch):
    class Slow(LateFault):
        def play(self, move):
            super().play(move)
            time.sleep(0.02)

    sleep = time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    rules = prepare.rules_for(Slow(None), compile=False)
    monkeypatch.setattr(time, "sleep", sleep)
    monkeypatch.setattr(rules, "interrupt", lambda thread: None)
    result = outplay.bench(Slow(None), 0.3, compile=False)
    assert result.playouts_per_second == 0 < result.states_per_second  # counted once it returns


def test_rules_too_slow_to_try_every_move_still_give_one(monkeypatch):
    class Slow(Heaps):
        def play(self, move):
            time.sleep(0.05)
            super().play(move)

        def legal_moves(self):
            return [(0, 1)] * 1000 if self.player != CHANCE else ["stay"]

    with monkeypatch.context() as quickly:
        quickly.setattr(time, "sleep", lambda seconds: None)
        MCTS(playouts=1, memory=8, compile=False).choose(Slow())
    monkeypatch.setattr(threads, "_PATIENCE", 1.0)
    assert MCTS(time=0.01, memory=8, compile=False).analyze(Slow()).best == (0, 1)


PASS, RESIGN = Bare(), Bare()


def test_moves_share_a_code_exactly_when_they_are_written_alike():
    def distinct():
        loop = Bare()
        loop.parts = [loop]
        simple = [0, 1, 1.0, True, "1", b"1", None, np.int8(1), Side.LEFT, Side.RIGHT]
        makers = (lambda x: (x, 1), lambda x: [x, 1], lambda x: Pair(x, 1), lambda x: Slotted(x, 1))
        nested = [make(part) for make in (*makers, Bare) for part in simple if part != b"1"]
        return [*simple, *nested, Bare(), PASS, RESIGN, loop, np.ones(2), np.ones((1, 2)), {1: 1}]

    for sentinels in {}, {id(PASS): b"a", id(RESIGN): b"b"}:
        codes = MoveCodes(sentinels, {Bare} if sentinels else set())
        for _ in range(2):
            moves = [m for m in distinct() if sentinels or not (m is PASS or m is RESIGN)]
            runs = [list(run) for _, run in itertools.groupby(moves, type)]
            for packed in b"".join(map(codes.pack, runs)), codes.pack(moves):
                assert list(memoryview(packed).cast("q")) == list(range(len(moves)))


CROSS, NOUGHT = object(), object()


class Marks:
    """Whoever chooses the cross wins, two plies later."""

    def __init__(self):
        self.player, self.mark, self.plies = 0, None, 0

    def legal_moves(self):
        return [NOUGHT, CROSS] if self.mark is None else [0, 1]

    def play(self, move):
        self.mark = self.mark or move
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.plies == 4

    def payoff(self, player):
        return int((self.mark is CROSS) == (player == 0))


def test_sentinels_that_look_alike_are_different_moves_and_positions():
    solution = outplay.solve(Marks(), compile=False)
    assert (solution.outcome, solution.best) == ("win", CROSS)
