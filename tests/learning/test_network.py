"""The native network and its training, against the same in NumPy."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay import prepare
from outplay.engine.line import Line
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, native
from outplay.network.evaluator import CEILING, Evaluator
from outplay.network.rules import LearntRules
from outplay.network.training import ReplayBuffer, Trainer, Weights


class Marks:
    """Its predicates are plain to see."""

    def __init__(self, players=2):
        self.players, self.player, self.cells = players, 0, [-1] * 9

    def legal_moves(self):
        return [place for place in range(9) if self.cells[place] < 0]

    def play(self, move):
        self.cells[move] = self.player
        self.player = (self.player + 1) % self.players

    def is_over(self):
        return -1 not in self.cells

    def payoff(self, player):
        return sum(place for place in range(9) if self.cells[place] == player)


def rows_of(estimate, game):
    """By the names in the file."""
    facts = [f"cells[{place}] == {owner}" for place, owner in enumerate(game.cells)]
    facts.append(f"player == {game.player}")
    return [0, *(row for row, name in enumerate(estimate._inputs.names, 1) if name in facts)]


def outputs(weights, rows, count):
    hidden = np.clip(weights[rows].sum(axis=0), 0, CEILING) ** 2
    return 1 / (1 + np.exp(-weights[-count:] @ hidden))


@native
def evaluate(evaluator: Evaluator, line: Line, turn: int, out: Floats) -> None:
    line.expect(0, turn, out)


@native
def remember(buffer: ReplayBuffer, evaluator: Evaluator, line: Line, targets: Floats) -> None:
    record, network = buffer.add(), evaluator.network
    record[0] = 1
    network.describe(line.context_address(), line.state(0), record.at(1))
    for output in range(network.outputs):
        record.at(1 + network.words).as_floats()[output] = targets[output]


@native
def add_one_gradient(trainer: Trainer, record: Ints) -> None:
    trainer._add_gradient(record)


KERNEL = Kernel("the tests of the network", evaluate, remember, add_one_gradient)


@pytest.fixture(scope="module", params=[2, 3])
def prepared(request):
    KERNEL.load()
    game = Marks(request.param)
    learnt = outplay.learn(game, games=1, match=False).estimate
    weights = np.random.default_rng(0).normal(0, 0.2, learnt._weights.shape).astype(np.float32)
    learnt = replace(learnt, _weights=weights)
    return learnt, Line(LearntRules(prepare.rules_for(game), learnt, game))


def after(players, moves):
    game = Marks(players)
    for move in moves:
        game.play(move)
    return game


def native_values(line, game):
    out = Floats.array(game.players)
    line.start(game)
    addresses = line.equipment.address, line.address, game.player, out.address
    line.context.call(KERNEL[evaluate], *addresses)
    return out.read(game.players)


@settings(max_examples=60)
@given(order=st.permutations(range(9)), plies=st.integers(0, 8))
def test_values_are_numpys_whatever_position_came_before(prepared, order, plies):
    learnt, line = prepared
    game, count = after(learnt._outputs.players, order[:plies]), learnt._outputs.count
    rows = rows_of(learnt, game)
    assert len(rows) > plies
    expected = list(outputs(learnt._weights[game.player], rows, count))
    expected += [1 - expected[0]] * (count < game.players)
    found = native_values(line, game)
    assert found == pytest.approx(expected, abs=0.01)
    assert native_values(Line(line.rules), game) == found


def test_the_gradient_is_that_of_the_cross_entropy(prepared):
    learnt, line = prepared
    players, count = learnt._outputs.players, learnt._outputs.count
    game = after(players, [4, 0, 7, 2][: players + 1])
    rows, targets = rows_of(learnt, game), np.array([0.9, 0.1, 0.3][:count])

    def loss(weights):
        chances = outputs(weights, rows, count)
        return -np.sum(targets * np.log(chances) + (1 - targets) * np.log(1 - chances))

    network, given_targets = line.rules.network, Floats.array(count)
    for output, target in enumerate(targets):
        given_targets[output] = target
    buffer = ReplayBuffer(network)
    trainer = Trainer(network, Weights(learnt._weights), buffer, 0)
    line.start(game)
    addresses = buffer.address, line.equipment.address, line.address, given_targets.address
    line.context.call(KERNEL[remember], *addresses)
    line.context.call(KERNEL[add_one_gradient], trainer.address, buffer._records.address)
    found = np.frombuffer(trainer._gradients.bytes((players + 1) * network.stride), np.float32)
    found, weights = found.reshape(learnt._weights.shape)[1], learnt._weights[1].astype(float)

    chooser = random.Random(0)
    for row in range(network.stride):
        for unit in chooser.sample(range(weights.shape[1]), 6):
            step = np.zeros_like(weights)
            step[row, unit] = 1e-6
            slope = (loss(weights + step) - loss(weights - step)) / 2e-6
            assert found[row, unit] == pytest.approx(slope, abs=1e-4)
    assert np.abs(found).max() > 0.01
