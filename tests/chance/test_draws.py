"""Random numbers in `play`: the library's own odds, listed or sampled, compiled or not."""

import collections
import itertools
import random
import threading
from random import randint

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from tabletop.small_games import DicePig

import outplay
from outplay import MCTS, RulesError
from outplay.game import with_luck
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowRulesWarning")

GENERATOR, NUMPY_GENERATOR = random.Random(), np.random.default_rng()


class OneDraw:
    players, player = 1, 0

    def __init__(self):
        self.dice, self.numpy, self.drawn = random.Random(), np.random.default_rng(), -1

    def legal_moves(self):
        return ["draw"]

    def play(self, move):
        self.drawn = int(self.draw())

    def is_over(self):
        return self.drawn >= 0

    def payoff(self, player):
        return self.drawn**2


def shuffled(self):
    cards = [1, 2, 3, 4]
    random.shuffle(cards)
    return 2 * cards[0] + cards[3]


def shuffled_by_numpy(self):
    cards = np.array([1, 2, 3, 4])
    self.numpy.shuffle(cards)
    return 2 * cards[0] + cards[3]


def until_low(self):
    face = random.randrange(4)
    for _ in range(3):
        if face == 3:
            face = random.randrange(4)
    return face


PAIRS = [2 * a + b for a, b in itertools.permutations([1, 2, 3, 4], 2)]
LISTED = {
    "randint": (lambda self: random.randint(2, 5), [2, 3, 4, 5]),
    "by name": (lambda self: randint(1, 2) + randint(1, 2), [2, 3, 3, 4]),
    "randrange": (lambda self: random.randrange(9, 1, -3), [9, 6, 3]),
    "choice": (lambda self: ord(random.choice("aab")) - 96, [1, 1, 2]),
    "choices": (lambda self: random.choices([1, 5, 2, 3], [3, 0, 1, 2])[0], [1, 1, 1, 2, 3, 3]),
    "cumulative": (lambda self: random.choices([1, 2], cum_weights=[1, 3])[0], [1, 2, 2]),
    "sample": (lambda self: sum(random.sample([1, 2, 4], 2)), [3, 5, 6]),
    "shuffle": (shuffled, PAIRS),
    "loop": (until_low, [0, 1, 2] * 85 + [3]),
    "held": (lambda self: self.dice.randint(0, 2), [0, 1, 2]),
    "global": (lambda self: GENERATOR.choice([1, 4]), [1, 4]),
    "new": (lambda self: random.Random().randrange(3), [0, 1, 2]),
    "legacy": (lambda self: np.random.randint(1, 4), [1, 2, 3]),
    "integers": (lambda self: self.numpy.integers(1, 3, size=2).sum(), [2, 3, 3, 4]),
    "p": (lambda self: NUMPY_GENERATOR.choice([2, 7], p=[0.25, 0.75]), [2, 7, 7, 7]),
    "array": (shuffled_by_numpy, PAIRS),
}
CONTINUOUS = {
    "random": lambda self: random.random() < 0.3,
    "uniform": lambda self: random.uniform(1, 4),
    "gauss": lambda self: min(abs(random.gauss(1, 1.5)), 3),
    "numpy": lambda self: 3 * self.numpy.random() ** 2,
}


def drawing(draw):
    return type("Drawing", (OneDraw,), {"draw": draw})()


def outcomes(game, count):
    for luck in range(count):
        played = with_luck(copy_game(game), luck * 1_000_003)
        played.play("draw")
        yield played.game.drawn


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("name", LISTED)
def test_the_solver_lists_each_outcome_with_its_odds(name, compile):
    draw, equally_likely = LISTED[name]
    solution = outplay.solve(drawing(draw), compile=compile)
    assert solution.margin == pytest.approx(np.mean(np.square(equally_likely)))
    assert (solution.pv, solution.compiled) == (["draw"], compile)


@pytest.mark.parametrize(
    "draw",
    [
        *(draw for draw, _ in LISTED.values()),
        *CONTINUOUS.values(),
        lambda self: random.triangular(0, 4),
        lambda self: np.random.binomial(3, 0.3),
    ],
)
def test_sampling_has_the_odds_of_the_real_generators(draw):
    random.seed(0), np.random.seed(0), GENERATOR.seed(0)
    NUMPY_GENERATOR.bit_generator.state = np.random.PCG64(0).state
    game = drawing(draw)
    game.dice, game.numpy = random.Random(0), np.random.default_rng(0)
    real = collections.Counter(int(game.draw()) for _ in range(600))
    ours = collections.Counter(outcomes(adapted(game), 600))
    table = [[counts[value] for value in real | ours] for counts in (real, ours)]
    assert chi2_contingency(table).pvalue > 1e-5


@pytest.mark.parametrize("name", CONTINUOUS)
def test_continuous_draws_compile_and_exact_searches_name_their_line(name):
    game = drawing(draw := CONTINUOUS[name])
    assert outplay.best_move(game, time=0.05) == "draw"
    line = draw.__code__.co_firstlineno
    with pytest.raises(outplay.OutplayError, match=f"test_draws.py, line {line}: .*continuous"):
        outplay.solve(game)


@pytest.mark.parametrize("size", [8, 52])
def test_too_many_outcomes_are_refused(size):
    game = drawing(lambda self: random.sample(range(size), size)[0])
    with pytest.raises(outplay.OutplayError, match=r"test_draws.py, line \d+: .*over 4,096"):
        outplay.Scout(depth=2).analyze(game)


def test_a_roll_in_play_is_worth_what_a_chance_move_is():
    ours, theirs = DicePig(), outplay.load("pig", target=10)
    assert outplay.solve(ours).margin == pytest.approx(outplay.solve(theirs).margin, abs=1e-8)
    assert outplay.perft(ours, 6).counts == outplay.perft(theirs, 6).counts


@pytest.mark.parametrize("compile", [True, False])
def test_sampling_finds_the_solvers_moves(compile):
    for banked, stake in ([0, 19], 12), ([0, 0], 2), ([17, 0], 2):
        game = DicePig(20)
        game.banked, game.stake = banked, stake
        assert MCTS(playouts=3000, compile=compile).choose(game) == outplay.solve(game).best


class Call:
    """Player 0 calls a coin, which comes from a generator that the game holds."""

    player = 0

    def __init__(self):
        self.coin, self.won = random.Random(7), None

    def legal_moves(self):
        return [0, 1]

    def play(self, call):
        self.won = call == self.coin.randrange(2)

    def is_over(self):
        return self.won is not None

    def payoff(self, player):
        return int(self.won != player)


class TriesItFirst:
    def choose(self, game):
        game.play(0)
        return 0 if game.won else 1


@pytest.mark.parametrize("player", [TriesItFirst, "mcts:playouts=50", "scout:depth=2"])
def test_nobody_can_learn_the_next_draw(player):
    result = outplay.study(Call, games=200, player=player, jobs=1)
    assert 0.4 < result.seats[0].win_rate < 0.6


def test_an_error_after_a_draw_is_the_users_own():
    class Fragile(DicePig):
        def roll(self):
            face = random.randint(1, 6)
            return face + 0 // (self.stake + face != 23)

    for search in MCTS(playouts=50_000).choose, outplay.solve:
        game = Fragile(40)
        game.stake = 2
        with pytest.raises(ZeroDivisionError):
            search(game)


def test_a_draw_outside_play_is_refused():
    class Moody(DicePig):
        def is_over(self):
            return random.random() < 0.1

    with pytest.raises(RulesError, match=r"test_draws.py, line \d+: .*only in play"):
        outplay.best_move(Moody())


class Checking(DicePig):
    def legal_moves(self):
        moves = super().legal_moves()
        random.shuffle(moves)
        return moves

    def play(self, move):
        if move not in self.legal_moves():
            raise ValueError(move)
        super().play(move)


def test_shuffling_the_moves_is_no_draw():
    assert outplay.perft(Checking(), 5).counts == outplay.perft(DicePig(), 5).counts


def test_other_code_keeps_the_real_generators():
    before, seen = (random.randint, randint, GENERATOR, np.random.randint), []

    def elsewhere():
        random.seed(5)
        seen.append(random.randint(0, 10**9))

    def draw(self):
        (thread := threading.Thread(target=elsewhere)).start()
        thread.join()
        return GENERATOR.randrange(2) + randint(0, 1) + np.random.randint(2)

    next(outcomes(adapted(drawing(draw)), 1))
    assert seen[-1] == random.Random(5).randint(0, 10**9)
    assert before == (random.randint, randint, GENERATOR, np.random.randint)


def test_the_draws_of_a_deal_never_change():
    """Stored games replay by them."""
    game = adapted(drawing(lambda self: shuffled(self) * 10 + random.choices([1, 2], [1, 3])[0]))
    assert list(outcomes(game, 5)) == [92, 82, 112, 102, 42]
    assert outplay.load("leduc", deal=1).hands == [["Jh"], ["Qh"]]
