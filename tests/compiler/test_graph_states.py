"""States whose objects refer to each other, and the parts of objects that take no room."""

import copy
import decimal
import warnings
from dataclasses import dataclass, field

import pytest
from compiler.test_state import python_perft

import outplay
from outplay import prepare
from outplay.errors import SlowRulesWarning


class Pit:
    def __init__(self, game, seeds):
        self.game, self.seeds, self.next = game, seeds, None

    def sow(self):
        pit, seeds, self.seeds = self, self.seeds, 0
        for _ in range(seeds):
            pit = pit.next
            pit.seeds += 1
        if pit.seeds == 2:
            self.game.scores[self.game.player] += 2
            pit.seeds = 0


class Sowing:
    """A ring of pits, each of which knows the game."""

    def __init__(self):
        self.pits = [Pit(self, seeds) for seeds in (1, 2, 1, 3, 1)]
        for pit, following in zip(self.pits, self.pits[1:] + self.pits[:1], strict=True):
            pit.next = following
        self.scores, self.player, self.plies = [0, 0], 0, 0

    def legal_moves(self):
        return [n for n, pit in enumerate(self.pits) if pit.seeds]

    def play(self, move):
        self.pits[move].sow()
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.plies == 7 or not self.legal_moves()

    def payoff(self, player):
        return self.scores[player]


class Dispatching(Sowing):
    def __init__(self):
        super().__init__()
        self.actions = {n: pit.sow for n, pit in enumerate(self.pits)}

    def play(self, move):
        self.actions[move]()
        self.player, self.plies = 1 - self.player, self.plies + 1


class Copying:
    def __init__(self):
        self.inner = Sowing()

    player = property(lambda self: self.inner.player)

    def legal_moves(self):
        return self.inner.legal_moves()

    def play(self, move):
        self.inner = copy.deepcopy(self.inner)
        self.inner.play(move)

    def is_over(self):
        return self.inner.is_over()

    def payoff(self, player):
        return self.inner.payoff(player)


class Town:
    def __init__(self, toll):
        self.toll, self.roads = toll, []


class Touring:
    """The map never changes, but the state points into it."""

    def __init__(self):
        self.towns = [Town(toll) for toll in (3, 1, 4, 2)]
        for n, town in enumerate(self.towns):
            town.roads += [self.towns[n - 1], self.towns[n - 2]]
        self.at, self.paid, self.player = self.towns[0], 0, 0

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move):
        self.at = self.towns[1] if move == 2 else self.at.roads[move]
        self.paid, self.player = self.paid + self.at.toll, 1 - self.player

    def is_over(self):
        return self.paid > 11

    def payoff(self, player):
        return self.paid * (player == self.player)


class Step:
    def __init__(self, before, taken):
        self.before, self.taken = before, taken


class Remembering:
    """A move may not repeat the one made `memory` plies ago."""

    def __init__(self, memory):
        self.memory, self.last, self.left, self.player = memory, Step(None, 0), 30, 0

    def legal_moves(self):
        step = self.last
        for _ in range(self.memory - 1):
            step = step.before or step
        return [n for n in (1, 2, 3) if n != step.taken]

    def play(self, move):
        self.last, self.left, self.player = Step(self.last, move), self.left - move, 1 - self.player

    def is_over(self):
        return self.left <= 0

    def payoff(self, player):
        return int(player != self.player)


def compiled_only(function, *arguments):
    with warnings.catch_warnings(action="error", category=SlowRulesWarning):
        return function(*arguments)


@pytest.mark.parametrize(
    "game",
    [Sowing(), Dispatching(), Copying(), Touring(), *map(Remembering, (2, 5, 11))],
    ids=lambda game: type(game).__name__,
)
def test_counts_and_values_are_cpythons(game):
    assert list(compiled_only(outplay.perft, game, 6).counts) == python_perft(game, 6)
    native, slow = compiled_only(outplay.solve, game), outplay.Solver(compile=False).solve(game)
    assert (native.margin, native.plies) == (slow.margin, slow.plies)


def test_a_chain_longer_than_any_state_could_hold():
    game = Remembering(2)
    for move in (1, 2, 3, 3) * 10_000:
        game.play(move)
    game.left = 12
    assert list(compiled_only(outplay.perft, game, 3).counts) == [2, 4, 8]


def test_past_has_predicates_of_a_stream():
    found = outplay.MCTS(playouts=200, policy="past", seed=1).analyze(Sowing())
    assert any("pits[" in fact.name for fact in found.learnt.best_predicates)


class Engine:
    def __init__(self, size):
        self.size, self.table = size, [[a * b % 3 + 1 for a in range(300)] for b in range(300)]
        self.total, self.log, self.clock = 0, [], decimal.Decimal(0)

    def add(self, move):
        self.total += self.table[self.total][move]
        self.log.append((move, self.total))


class Wrapping:
    def __init__(self, size=9):
        self.engine, self.player = Engine(size), 0

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        self.engine.add(move)
        self.player = 1 - self.player

    def is_over(self):
        return self.engine.total >= self.engine.size

    def payoff(self, player):
        return int(player != self.player)


def test_tables_logs_and_what_is_never_read_take_no_room_in_any_object():
    assert compiled_only(prepare.rules_for, Wrapping()).table.state_size == 8


def test_a_constant_of_an_inner_object_is_checked():
    changed = Wrapping()
    changed.engine.table[0][1] = 9
    for game in (Wrapping(), Wrapping(4), changed):
        assert list(compiled_only(outplay.perft, game, 5).counts) == python_perft(game, 5)


class Aliasing(Wrapping):
    """No sample game changes `cells`, which the engine also knows as `table[0]`."""

    def __init__(self):
        super().__init__(40)
        self.engine.table = [[1, 1, 1] for _ in range(50)]
        self.cells, self.ones = self.engine.table[12], 0

    def play(self, move):
        self.ones = self.ones + 1 if move == 1 else -50
        if self.ones == 12:
            self.cells[2] = 40
        super().play(move)


def test_a_table_that_changes_under_another_name_is_not_constant():
    game = Aliasing()
    rules = compiled_only(prepare.rules_for, game)
    outplay.play_moves(game, "1 " * 11)
    assert prepare.rules_for(game) is rules
    assert list(outplay.perft(game, 4).counts) == python_perft(game, 4)


@dataclass
class Take:
    count: int
    notes: list = field(default_factory=lambda: [0], compare=False)


class Annotating(Remembering):
    def legal_moves(self):
        return [Take(n) for n in super().legal_moves()]

    def play(self, move):
        move.notes[0] += 1
        super().play(move.count * move.notes[0])


@pytest.mark.parametrize("compile", [True, False])
def test_play_may_change_the_move_that_it_is_given(compile):
    counted = outplay.perft(Annotating(1), 5, compile=compile)
    assert (list(counted.counts), counted.compiled) == ([3, 6, 12, 24, 48], compile)
