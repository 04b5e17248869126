import math

import pytest

import outplay
from outplay import prepare

PRIZE, WORTH = 10, (2, -4)
ANY = -math.inf, math.inf


def sign(number):
    return (number > 0) - (number < 0)


class Game:
    def __init__(self):
        self.player, self.score, self.lead, self.winner, self.lost = 0, 0, 0, None, False
        self.pegs, self.board = [1, 2, 3], [0, 1]

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        self.score, self.lead, self.lost = self.score + move, self.lead - move, move == 2
        self.winner = None if move == 1 else self.player
        self.board[0] = self.pegs.pop()

    def is_over(self):
        return not self.pegs

    def by_seat(self, player):
        return 1 - player if self.lost else WORTH[player]

    def by_flag(self, player):
        return int(self.lost and player == 0)

    def by_cases(self, player):
        if self.winner is None:
            return 0.5
        return PRIZE if self.winner == player else -1

    def by_variable(self, player):
        result = 1
        if self.lost:
            result = -2
        return result * (1, -1)[player]

    def by_helpers(self, player):
        return sign(self.lead) + self.by_cases(player) / 2

    def clamped(self, player):
        return max(-3, min(self.score, 4))

    def counted(self, player):
        return -len(self.pegs)

    def from_state(self, player):
        return self.score // 100

    def in_a_loop(self, player):
        total = 0
        for cell in self.board:
            total = total + (cell == player)
        return total

    def in_a_rare_case(self, player):
        return 5 if self.score > 10**9 else 0


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (Game.by_seat, (-4, 2)),
        (Game.by_flag, (0, 1)),
        (Game.by_cases, (-1, 10)),
        (Game.by_variable, (-2, 2)),
        (Game.by_helpers, (-1.5, 6)),
        (Game.clamped, (-3, 4)),
        (Game.counted, (-math.inf, 0)),
        (Game.from_state, ANY),
        (Game.in_a_loop, ANY),
        (Game.in_a_rare_case, (0, 5)),
    ],
)
def test_the_range_holds_whatever_the_state(method, expected):
    table = prepare.rules_for(type("Paying", (Game,), {"payoff": method})()).table
    assert (table.lowest_payoff, table.highest_payoff) == expected


class Bonus:
    """One line runs up a score that no random game comes near."""

    players, player = 1, 0

    def __init__(self):
        self.ply, self.score, self.stopped = 0, 0, False

    def legal_moves(self):
        return range(8)

    def play(self, move):
        self.ply, self.stopped = self.ply + 1, move != 7
        self.score = 2 * self.score + 1 if move == 7 else self.score

    def is_over(self):
        return self.stopped or self.ply == 20

    def payoff(self, player):
        return 2 if self.score > 10**6 else 1


def test_a_better_payoff_that_needs_a_state_unlike_any_sample_is_found():
    assert outplay.solve(Bonus(), prove="margin").margin == 2
