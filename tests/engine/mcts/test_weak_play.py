"""Positions in which the mean of the playouts is a poor guide."""

import copy
import random

import pytest

import outplay
from outplay import CHANCE, MCTS


def lost_positions():
    solver, chooser, found = outplay.Solver(), random.Random(0), {}
    while len(found) < 40:
        game = outplay.load("tictactoe")
        while not game.is_over():
            if (truth := solver.solve(game)).outcome == "loss" and truth.plies > 2:
                found[str(game)] = copy.deepcopy(game), truth.plies
            game.play(chooser.choice(list(game.legal_moves())))
    return found.values()


@pytest.mark.parametrize("options", [{}, {"threads": 2}, {"policy": "mast"}])
def test_a_lost_position_is_defended_for_as_long_as_it_can_be(options):
    for game, plies in lost_positions():
        game.play(MCTS(playouts=20_000, **options).choose(game))
        assert outplay.solve(game).plies == plies - 1


class Lottery:
    """A sure 1, or a ticket that is worth 10 on average."""

    players = 1

    def __init__(self, odds):
        self.odds, self.prize, self.player = odds, -1, 0

    def legal_moves(self):
        return ["sure", "gamble"] if self.player == 0 else ["hit", "miss"]

    def chance_weight(self, move):
        return 1 if move == "hit" else self.odds - 1

    def play(self, move):
        if move == "gamble":
            self.player = CHANCE
        else:
            self.prize = {"sure": 1, "hit": 10 * self.odds, "miss": 0}[move]

    def is_over(self):
        return self.prize >= 0

    def payoff(self, player):
        return self.prize


class DrawnLottery(Lottery):
    def play(self, move):
        hit = random.randrange(self.odds) == 0
        self.prize = 1 if move == "sure" else 10 * self.odds * hit


@pytest.mark.parametrize("cls", [Lottery, DrawnLottery])
@pytest.mark.parametrize(("odds", "playouts"), [(10, 10_000), (200, 300_000)])
def test_a_rare_prize_is_found(cls, odds, playouts):
    chosen = [MCTS(playouts=playouts, seed=seed).choose(cls(odds)) for seed in range(10)]
    assert chosen == ["gamble"] * 10


class Offer:
    """Either way, player 0 wins a little more often than not. But one lets player 1 draw."""

    def __init__(self):
        self.player, self.step, self.is_careless, self.winner = 0, 0, False, -1

    def legal_moves(self):
        if self.step == 0:
            return ["careless", "careful"]
        if self.step == 1:
            return ["a", "b", "c"] + ["draw"] * self.is_careless
        return range(32)

    def play(self, move):
        self.is_careless |= move == "careless"
        if move == "draw":
            self.step = 9
        elif self.step == 8:
            self.winner = 0 if move == 0 else -1
        self.step += 1
        self.player = 1 if self.step == 1 else CHANCE

    def is_over(self):
        return self.step > 8

    def payoff(self, player):
        return int(player == self.winner)


def test_a_draw_that_the_opponent_can_take_counts():
    players = [MCTS(playouts=3_000, proofs=True, seed=seed) for seed in range(10)]
    assert [player.choose(Offer()) for player in players] == ["careful"] * 10
