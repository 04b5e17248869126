"""A solver keeps its graph of positions from one position to the next."""

import copy
import random

import pytest

import outplay


class Hunt:
    """Hounds corner a hare on a grid. Positions repeat."""

    def __init__(self, size=5, hounds=(0, 1)):
        self.size, self.player = size, 0
        self.hounds, self.hare = list(hounds), size * size - 1

    def steps(self, cell):
        row, column = divmod(cell, self.size)
        near = (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)
        return [y * self.size + x for y, x in near if 0 <= y < self.size and 0 <= x < self.size]

    def legal_moves(self):
        if self.player == 1:
            return [(0, cell) for cell in self.steps(self.hare)]
        return [
            (which, cell)
            for which in range(len(self.hounds))
            for cell in self.steps(self.hounds[which])
        ]

    def play(self, move):
        if self.player == 0:
            self.hounds[move[0]] = move[1]
        else:
            self.hare = move[1]
        self.player = 1 - self.player

    def is_over(self):
        return self.hare in self.hounds

    def payoff(self, player):
        return int(player == 0)


def wander(game, seed):
    chooser = random.Random(seed)
    while not game.is_over():
        yield copy.deepcopy(game)
        game.play(chooser.choice(game.legal_moves()))


def assert_is_right(found, game):
    truth = outplay.solve(game)
    assert (found.outcome, found.margin, found.plies) == (truth.outcome, truth.margin, truth.plies)
    for move in found.pv:
        game.play(move)
    assert truth.plies is None or (game.is_over() and len(found.pv) == truth.plies)


def test_later_positions_are_looked_up():
    solver, positions = outplay.Solver(), list(wander(Hunt(8, hounds=[0]), 1))[:12]
    first = solver.solve(positions[0]).nodes
    for game in positions[1:]:
        found = solver.solve(game)
        assert found.nodes < first / 10
        assert_is_right(found, game)


def test_work_that_is_cut_short_adds_up_and_stays_right():
    solver, game = outplay.Solver(time=0.002), Hunt(7)
    solver._expects_repeats, attempts = True, 0
    while not (found := solver.solve(game))._is_whole():
        attempts += 1
        assert attempts < 5_000
    assert attempts > 0
    assert_is_right(found, Hunt(7))
    solver._time = 60
    for later in list(wander(game, 2))[:6]:
        assert_is_right(solver.solve(later), later)


@pytest.mark.parametrize("threads", [1, 2])
def test_auto_wins_a_won_ending_that_it_cannot_solve_in_one_move(threads):
    game, defender = Hunt(7), outplay.Solver()
    assert defender.solve(game).outcome == "win"
    player = outplay.Auto(time=0.02, threads=threads)
    for _ in range(1_000):
        if not game.is_over():
            analysis = (player.analyze if game.player == 0 else defender.solve)(game)
            game.play(analysis.best)
    assert game.is_over()
