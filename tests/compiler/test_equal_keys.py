"""What no rule can observe stays out of a position's key, and all else stays in."""

import pytest

import outplay
from outplay import prepare, textbook
from outplay.engine.line import Line
from outplay.players.depth_first import Scout


class Claims:
    def __init__(self):
        self.owner, self.player = {}, 0

    def legal_moves(self):
        return [n for n in range(6) if (n, n % 2) not in self.owner]

    def play(self, move):
        self.owner[move, move % 2] = self.player
        self.player = 1 - self.player

    def is_over(self):
        return len(self.owner) == 6

    def payoff(self, player):
        return sum(n * n for n in range(6) if self.owner[n, n % 2] == player)


class Totalled(Claims):
    def payoff(self, player):
        total = 0
        for (number, _), owner in self.owner.items():
            total += number * number * (owner == player)
        return total


class Rebuilt(Claims):
    def play(self, move):
        self.owner = {**self.owner, (move, move % 2): self.player}
        self.player = 1 - self.player


class Tallied(Claims):
    def __init__(self):
        super().__init__()
        self.effort, self.words, self.trail, self.log = 0, "", (), []

    def play(self, move):
        self.effort += move * len(self.owner)
        self.words += "ab"[move % 2]
        self.trail += (move,)
        self.log = self.log + [move]  # noqa: RUF005
        super().play(move)


class FirstCounts(Claims):
    def payoff(self, player):
        return next(iter(self.owner))[0] * (1 - player) + super().payoff(player)


class LastCounts(Claims):
    def payoff(self, player):
        latest = 0
        for number, _ in self.owner:
            latest = number
        return 9 * latest * player + super().payoff(player)


class CopyCounts(Claims):
    def payoff(self, player):
        return 7 * dict(self.owner.copy()).popitem()[0][0] * player + super().payoff(player)


class EffortCounts(Tallied):
    def payoff(self, player):
        return self.effort * player + super().payoff(player)


def key_after(game, moves):
    for move in moves:
        game.play(move)

    def job(rules):
        assert rules.compiled, rules.slow_reason
        line = Line(rules)
        line.start(game)
        return line.context.call(rules.table.key, line.state(0))

    return prepare.run(game, job)


@pytest.mark.parametrize("kind", [Claims, Totalled, Rebuilt, Tallied])
def test_the_order_of_moves_leaves_no_trace(kind):
    solution = outplay.solve(kind())
    assert solution.margin == textbook.minimax(kind()).value.number
    assert key_after(kind(), [0, 1, 2, 4]) == key_after(kind(), [2, 4, 0, 1])
    assert key_after(kind(), [0, 1, 2, 4]) != key_after(kind(), [1, 0, 2, 4])
    assert solution.nodes == outplay.solve(kind()).nodes < 1957  # the tree, with no merging


@pytest.mark.parametrize("kind", [FirstCounts, LastCounts, CopyCounts, EffortCounts])
def test_an_order_or_a_count_that_is_read_is_kept(kind):
    expected = textbook.minimax(kind()).value.number
    solution = outplay.solve(kind())
    assert solution.compiled and solution.margin == expected
    assert Scout(depth=6).analyze(kind()).value == expected
    assert key_after(kind(), [0, 1, 2, 4]) != key_after(kind(), [2, 4, 0, 1])


def test_a_counter_that_would_raise_still_does():
    class Spoilt(Tallied):
        def play(self, move):
            super().play(move)
            if len(self.owner) == 5 and self.owner.get((0, 0)) == self.owner.get((5, 1)) == 1:
                self.effort = None

    with pytest.raises(TypeError):
        outplay.perft(Spoilt(), 7)
