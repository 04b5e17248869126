import os
import random

import numpy as np
import pytest

import outplay
from outplay.compiler.budget import Budget
from outplay.compiler.build import Builder
from outplay.errors import RulesError, SlowRulesWarning
from outplay.introspect.survey import Survey
from outplay.native.memory import Block
from outplay.rules.sampling import sample_games

MEMO = {}


class Race:
    def __init__(self):
        self.total = 0
        self.player = 0

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        self.total += self.step(move)
        self.player = 1 - self.player

    def step(self, move):
        return move

    def is_over(self):
        return self.total >= 10

    def payoff(self, player):
        return int(player != self.player)


class Rolls(Race):
    def step(self, move):
        return move + random.randint(0, 1)


class RollsRarely(Race):
    def step(self, move):
        return move + (random.randint(0, 1) if self.total == 1000 else 0)


class RollsWithNumpy(Race):
    def step(self, move):
        return move + int(np.random.randint(2))


class RollsItsOwn(Race):
    def __init__(self):
        super().__init__()
        self.dice = random.Random(1)

    def step(self, move):
        return move + self.dice.randrange(2)


class MakesDice(Race):
    def step(self, move):
        return move + random.Random().randrange(100) % 2


@pytest.mark.parametrize("cls", [Rolls, RollsRarely, RollsWithNumpy, RollsItsOwn, MakesDice])
def test_random_numbers_in_play_are_chance(cls):
    def margin(total):
        if total >= 10:
            return -1
        extras = [0] if cls is RollsRarely else [0, 1]
        return max(-sum(margin(total + n + x) for x in extras) / len(extras) for n in (1, 2))

    assert outplay.solve(cls()).margin == pytest.approx(margin(0))


def test_random_numbers_that_cant_be_followed_are_refused():
    class RollsSecretly(Race):
        def step(self, move):
            return move + os.urandom(1)[0] % 2

    with pytest.raises(RulesError, match="CHANCE"):
        outplay.solve(RollsSecretly())


class Shuffled(Race):
    def __init__(self):
        super().__init__()
        self.steps = [1, 2]
        random.shuffle(self.steps)

    def step(self, move):
        return self.steps[move - 1]


@pytest.mark.parametrize("steps", [[2, 1], [1, 2]])
def test_a_shuffle_at_the_start_is_allowed_and_compiles(steps):
    game = Shuffled()
    game.steps = steps
    solution = outplay.solve(game)
    assert (solution.margin, solution.compiled) == (outplay.solve(Race()).margin, True)


class Settings:
    def __init__(self, steps):
        self.steps, self.moves_made = steps, 0


class WithTables(Race):
    def __init__(self, steps=None, inner_steps=None):
        super().__init__()
        self.steps = steps or {1: 1, 2: 2}
        self.settings = Settings(inner_steps or [0, 0, 0, 0, 0, 0])

    def step(self, move):
        self.settings.moves_made += 1
        return self.steps[move] + self.settings.steps[move]


@pytest.mark.parametrize("odd_one", [1, 2, 3])
@pytest.mark.parametrize("odd", [{"steps": {1: 2, 2: 1}}, {"inner_steps": [0, 1, 1, 0, 0, 0]}])
def test_a_container_that_differs_in_one_sample_game_is_no_constant(odd, odd_one):
    sample = sample_games(WithTables())
    sample.lines[odd_one] = sample_games(WithTables(**odd)).lines[0]
    rules = Builder(sample, None, Survey(WithTables), None).build(Budget())
    game = WithTables(**odd)
    state = Block(rules.table.state_size)
    rules.write_state(game, state.address)
    read = rules.read_state(bytes(state.bytes))
    if "steps" in odd:
        assert read.steps == game.steps
    else:
        assert read.settings.steps == game.settings.steps


class BoardOnTheClass(Race):
    taken = [0] * 12

    def legal_moves(self):
        return [1, 2] if self.taken[self.total] < 2 else [1]

    def step(self, move):
        self.taken[self.total] += 1
        return move


def test_state_outside_the_object_is_refused():
    with pytest.raises(RulesError, match=r"outside the game object, in BoardOnTheClass\.taken"):
        outplay.solve(BoardOnTheClass())


class Memoised(Race):
    def step(self, move):
        return MEMO.setdefault((self.total, move), move)


def test_a_module_level_cache_is_allowed_but_not_compiled():
    with pytest.warns(SlowRulesWarning, match="MEMO"):
        assert outplay.solve(Memoised()).plies == outplay.solve(Race()).plies


class HistoryOnTheClass(Race):
    history = []  # noqa: RUF012

    def step(self, move):
        self.history.append(move)
        return move if len(self.history) < 10**9 else 1


def test_a_list_on_the_class_that_grows_and_is_read_is_refused():
    with pytest.raises(RulesError, match=r"in HistoryOnTheClass\.history"):
        outplay.solve(HistoryOnTheClass())


class CountsOnTheClass(Race):
    visits = {}  # noqa: RUF012

    def step(self, move):
        self.visits[self.total] = self.visits.get(self.total, 0) + 1
        return move if self.visits[self.total] < 10**9 else 1


def test_a_tally_on_the_class_that_is_read_is_refused():
    with pytest.raises(RulesError, match=r"in CountsOnTheClass\.visits"):
        outplay.solve(CountsOnTheClass())


class Logged(Race):
    log = []  # noqa: RUF012

    def step(self, move):
        self.log.append(move)
        return move

    def report(self):
        return len(self.log)


def test_a_log_that_only_people_read_is_allowed():
    with pytest.warns(SlowRulesWarning, match="Logged.log"):
        assert outplay.solve(Logged()).plies == outplay.solve(Race()).plies


class PopsASet(Race):
    def __init__(self):
        super().__init__()
        self.left, self.popped = {3, 8, 12, 17, 21, 40, 64}, []

    def step(self, move):
        self.left.discard((12, 64)[move - 1])
        self.popped += [self.left.pop()] if self.left else []
        return move

    def payoff(self, player):
        return player * sum(place * number for place, number in enumerate(self.popped))


def test_the_order_of_a_set_is_not_taken_for_dice():
    with pytest.raises(RulesError, match="the order of a set"):
        outplay.solve(PopsASet())
