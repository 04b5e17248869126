"""The solver's tactics change its work, and never its answers."""

import random

import pytest
from engine.mazes import BankedMaze, LoneMaze, Maze, PlainMaze, value_in

import outplay
from outplay import textbook
from outplay.analyses.solving import Solver
from outplay.engine.solver import search, tactics


@pytest.mark.parametrize("first", [tactics.PLAIN, tactics.CHILDREN, tactics.REPLIES])
@pytest.mark.parametrize("kind", [Maze, PlainMaze, LoneMaze, BankedMaze])
def test_each_tactic_agrees_with_the_textbook(kind, first, monkeypatch):
    monkeypatch.setattr(search, "Tactics", lambda _: tactics.Tactics(first))
    for seed in range(20):
        game = kind(seed)
        assert value_in(game, Solver(memory=1).solve(game)) == textbook.minimax(game).value


@pytest.mark.parametrize(
    ("costs", "winner"), [((10, 30, 20), 0), ((30, 10, 20), 1), ((9, 9, 9), 2)]
)
def test_a_tactic_takes_over_only_if_it_is_cheaper(costs, winner):
    chooser, every = random.Random(0), tactics.Tactics(tactics.REPLIES)
    group, trials = every._groups, 0
    for _ in range(20_000):
        if (tactic := group.trial(20)) != tactics.NO_TRIAL:
            group.record(tactic, costs[tactic] + chooser.randrange(2) * (winner != 2), 20)
            trials += 1
    assert group.tactic == winner
    assert trials < 20_000 / 8


class Drop:
    """Four in a line on 7 by 6, in which a move's code is its column."""

    def __init__(self):
        self.cells, self.player, self.won = [0] * 49, 0, False

    def legal_moves(self):
        return [x for x in range(7) if not self.cells[7 * x + 5]]

    def play(self, move):
        cell = self.cells.index(0, 7 * move)
        self.cells[cell] = mark = self.player + 1
        for step in (1, 6, 7, 8):
            run = 1
            for way in (step, -step):
                other = cell + way
                while 0 <= other < 49 and self.cells[other] == mark:
                    run, other = run + 1, other + way
            self.won |= run >= 4
        self.player = 1 - self.player

    def is_over(self):
        return self.won or not self.legal_moves()

    def payoff(self, player):
        return -1 if self.won and player == self.player else 0


def test_looking_ahead_saves_work_where_games_end_suddenly(monkeypatch):
    game, moves = Drop(), "274552224131661"
    for digit in moves:
        game.play(int(digit) - 1)
    usual = outplay.solve(game)
    monkeypatch.setattr(search.Lookahead, "__init__", _without_room(search.Lookahead.__init__))
    plain = outplay.solve(game)
    expert = outplay.solve(outplay.load("connect4", position=moves))
    assert len({(found.outcome, found.plies) for found in (usual, plain, expert)}) == 1
    assert usual.nodes < plain.nodes / 2, (usual, plain)


def _without_room(initialise):
    def cramped(self, line):
        initialise(self, line)
        self._capacity = 0

    return cramped


class Chase:
    """A token moves round a ring, and the third time at one place draws."""

    def __init__(self):
        self.place, self.pile, self.player, self.seen = 0, 7, 0, {(0, 7, 0): 1}

    def legal_moves(self):
        return [("walk", 1), ("walk", 7), ("walk", -1), ("take", 1), ("take", 2)][
            : 5 - 3 * self.player
        ]

    def play(self, move):
        if move[0] == "walk":
            self.place = (self.place + move[1]) % 500
        else:
            self.pile -= move[1]
        self.player = 1 - self.player
        key = self.place, self.pile, self.player
        self.seen[key] = self.seen.get(key, 0) + 1

    def is_over(self):
        return self.pile <= 0 or self.seen[self.place, self.pile, self.player] == 3

    def payoff(self, player):
        return int(self.pile <= 0 and player == 0)


def test_a_short_win_is_found_without_following_long_lines_of_repetitions():
    solution = outplay.solve(Chase(), memory=64)
    assert (solution.outcome, solution.plies, solution.compiled) == ("win", 7, True)
    assert solution.nodes < 200_000
