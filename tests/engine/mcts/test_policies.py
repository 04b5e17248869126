"""Each policy's statistics and choices, against values worked out on paper."""

import collections
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import outplay
from outplay import prepare
from outplay.engine.line import Line
from outplay.engine.mcts.policies import POLICIES
from outplay.engine.mcts.policies.base import Policy, Tuning
from outplay.engine.mcts.rollout import HERE, Rollout
from outplay.native.intrinsics import exp_of_negative
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, Struct, native

DRAWS = 200_000


class Doors:
    """Player 0 opens a door, then player 1 says who has won."""

    def __init__(self):
        self.player = 0
        self.door = ""
        self.winner = ""

    def legal_moves(self):
        return ["P", "Q", "R"] if self.player == 0 else ["first", "second"]

    def play(self, move):
        if self.player == 0:
            self.door = move
        else:
            self.door, self.winner = "", move
        self.player = 1 - self.player

    def is_over(self):
        return self.winner != ""

    def payoff(self, player):
        return int((self.winner == "first") == (player == 0))

    def predicates(self):
        return [self.door] if self.door else []


class Tutor(Struct):
    """Leads a policy through given games, and counts its choices."""

    walk: Rollout
    policy: Policy
    script: Ints
    length: int
    counts: Ints
    number: Floats

    @native
    def _follow(self) -> None:
        self.walk.restart()
        self.policy.begin()
        for ply in range(self.length):
            self.walk.play(self.script[ply])
            self.policy.note()

    @native
    def teach(self) -> None:
        self._follow()
        self.walk.score(HERE)
        self.policy.learn()

    @native
    def sample(self) -> int:
        self._follow()
        count = self.walk.list_moves()
        for _ in range(DRAWS):
            self.counts[self.policy.pick(count)] += 1
        return count

    @native
    def fade(self) -> None:
        self.policy.fade()

    @native
    def exp(self) -> None:
        self.number[0] = exp_of_negative(self.number[0])


KERNEL = Kernel("a tutor", Tutor.teach, Tutor.sample, Tutor.fade, Tutor.exp)


class Pupil:
    def __init__(self, policy, game=Doors, compile=True, **tuning):
        KERNEL.load()
        self.rules = prepare.rules_for(game(), compile=compile)
        self.line = Line(self.rules)
        self.line.start(game())
        walk = Rollout(self.line, by_points=False, seed=1)
        self.policy = POLICIES[policy].make(walk, Tuning(**tuning), 1 << 24)
        arrays = {"script": Ints.array(2), "counts": Ints.array(3), "number": Floats.array(1)}
        self.tutor = Tutor(walk=walk, policy=self.policy, **arrays)

    def call(self, step, *moves):
        self.tutor.length = len(moves)
        for ply, move in enumerate(moves):
            self.tutor.script[ply] = self.rules.move_code(move)
        return self.line.context.call(KERNEL[step], self.tutor.address)

    def teach(self, door, wins, games):
        for number in range(games):
            self.call(Tutor.teach, door, "first" if number < wins else "second")
        return self

    def chances(self, *moves):
        self.tutor.counts.clear(3)
        count = self.call(Tutor.sample, *moves)
        return pytest.approx([n / DRAWS for n in self.tutor.counts.read(count)], abs=0.004)

    def moves(self):
        lessons = self.policy.learner.lessons().moves
        return {(player, self.rules.move_value(code)): v for (player, code), v in lessons.items()}

    def predicates(self):
        lessons, name = self.policy.learner.lessons().predicates, self.rules.facts().name
        return {(player, name(index)): value for (player, index), value in lessons.items()}


def schooled(policy, **options):
    return Pupil(policy, **options).teach("P", 20, 31).teach("Q", 25, 52).teach("R", 1, 4)


def gibbs(temperature, *values):
    weights = [math.exp(value / temperature) for value in values]
    return [weight / sum(weights) for weight in weights]


def test_random_is_uniform():
    assert schooled("random").chances() == [1 / 3] * 3


def test_mast_keeps_a_mean_for_each_players_own_moves():
    assert schooled("mast").moves() == {
        (0, "P"): (20, 31),
        (0, "Q"): (25, 52),
        (0, "R"): (1, 4),
        (1, "first"): (0, 46),
        (1, "second"): (41, 41),
    }


@pytest.mark.parametrize("compile", [True, False])
def test_past_keeps_wins_over_transits(compile):
    assert schooled("past", compile=compile).predicates() == {
        (0, "P"): (20, 31),
        (0, "Q"): (25, 52),
        (0, "R"): (1, 4),
        (1, "P"): (11, 31),
        (1, "Q"): (27, 52),
        (1, "R"): (3, 4),
    }


@pytest.mark.parametrize("policy", ["mast", "past", "past-move"])
def test_gibbs_choice(policy):
    # e^6.452 = 633.7, e^4.808 = 122.4 and e^2.5 = 12.2
    assert schooled(policy, temperature=0.1).chances() == [0.825, 0.159, 0.016]
    assert schooled(policy, temperature=1).chances() == gibbs(1, 20 / 31, 25 / 52, 1 / 4)


@pytest.mark.parametrize("policy", ["mast", "past", "past-move"])
def test_greedy_choice_prefers_20_of_31_to_25_of_52(policy):
    assert schooled(policy, epsilon=0.3).chances() == [0.8, 0.1, 0.1]


@pytest.mark.parametrize("policy", ["mast", "past"])
def test_what_has_not_been_seen_starts_as_the_best(policy):
    assert Pupil(policy, epsilon=0).teach("P", 9, 10).chances() == [0, 0.5, 0.5]
    assert Pupil(policy, temperature=0.5).teach("P", 1, 2).chances() == gibbs(0.5, 0.5, 1, 1)


def test_decay_lets_new_games_count_for_more():
    mast, past = (Pupil(name, decay=0.5).teach("P", 6, 8) for name in ("mast", "past"))
    for pupil in mast, past:
        pupil.call(Tutor.fade)
        pupil.teach("P", 0, 2)
    assert mast.moves()[0, "P"] == past.predicates()[0, "P"] == (3, 6)


class Echoes(Doors):
    """Player 1 wins by naming the door, so its moves are good only in context."""

    def legal_moves(self):
        return ["P", "Q"]

    def play(self, move):
        if self.player == 0:
            self.door = move
        else:
            self.winner = "second" if move == self.door else "first"
        self.player = 1 - self.player


@pytest.mark.parametrize(("games", "after_p"), [(10, [0.5, 0.5]), (11, [1, 0])])
def test_past_by_pairs_trusts_a_pair_after_ten_samples(games, after_p):
    pupil = Pupil("past-move", Echoes, epsilon=0)
    for _ in range(games):
        for door, reply in "PP", "PQ", "QP", "QQ":
            pupil.call(Tutor.teach, door, reply)
    assert pupil.chances("P") == after_p


@given(st.lists(st.sampled_from(["PP", "PQ", "QP", "QQ"]), min_size=1, max_size=12))
def test_past_counts_every_state_in_which_a_predicate_holds(games):
    pupil = Pupil("past", Echoes)
    pupil.call(Tutor.sample, "P")  # a walk that is dropped half way must leave no trace
    expected = collections.defaultdict(lambda: (0, 0))
    for door, reply in games:
        pupil.call(Tutor.teach, door, reply)
        for player in 0, 1:
            wins, transits = expected[player, door]
            expected[player, door] = wins + 2 * ((door == reply) == player), transits + 2
    assert pupil.predicates() == expected


@given(st.floats(-600, 0))
def test_the_quick_exponential(number):
    KERNEL.load()
    tutor, context = Tutor(number=Floats.array(1)), Line(prepare.rules_for(Doors())).context
    tutor.number[0] = number
    context.call(KERNEL[Tutor.exp], tutor.address)
    assert tutor.number[0] == pytest.approx(math.exp(number), rel=1e-5, abs=0)


def test_past_with_one_candidate_is_random_play():
    def score(**options):
        player = outplay.MCTS(playouts=150, policy="past", **options)
        result = outplay.match("kalah", player, "mcts:playouts=150", games=200, jobs=1)
        return result.players[0].score

    everything = score()
    assert score(candidates=6) == everything  # there are never more moves
    assert everything > 0.6 > score(candidates=1) > 0.4
