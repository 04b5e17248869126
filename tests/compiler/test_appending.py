"""A list of moves that is only built to be returned is never built."""

import pytest

import outplay
from outplay.compiler.analysis.appending import as_generator
from outplay.compiler.analysis.source import syntax_of


class Taking:
    players = 1
    player = 0

    def __init__(self):
        self.left = 9

    def play(self, move):
        self.left -= 1 + move % 3

    def is_over(self):
        return self.left <= 0

    def payoff(self, player):
        return 0


class Appends(Taking):
    def legal_moves(self):
        if self.left == 5:
            return [1, 2]
        moves = []
        for n in range(self.left):
            if n % 3 == 2:
                moves.append(n)
        moves.extend(range(20, 12 + self.left))
        if not moves:
            return [0, 3]
        moves += [30]
        return moves


class Passes(Taking):
    def legal_moves(self):
        moves: list[int] = []
        moves.extend(n for n in range(self.left) if n > 4)
        return moves or [0, 1]


class Discards(Taking):
    def legal_moves(self):
        moves = []
        moves.append(self.left)
        if self.left % 2:
            return [0, 1]
        return moves


class Counts(Taking):
    def legal_moves(self):
        moves = []
        for _ in range(2):
            moves.append(len(moves))
        return moves


class Shares(Taking):
    def legal_moves(self):
        moves = []
        add = lambda n: moves.append(n)  # noqa: E731
        add(self.left)
        return moves


@pytest.mark.parametrize("game", [Appends, Passes, Discards, Counts, Shares])
def test_the_same_moves_are_offered(game):
    is_streamed = as_generator(syntax_of(game.legal_moves)) is not None
    assert is_streamed == (game in (Appends, Passes))
    native = outplay.perft(game(), 6)
    assert native.compiled
    assert native.counts == outplay.perft(game(), 6, compile=False).counts
