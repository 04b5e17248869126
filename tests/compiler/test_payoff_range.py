import math

import pytest

from outplay.compiler.analysis.payoff_range import payoff_range

PRIZE = 10
ANY = -math.inf, math.inf


def sign(number):
    return (number > 0) - (number < 0)


class Game:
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
    assert payoff_range(type("Paying", (Game,), {"payoff": method})()) == expected
