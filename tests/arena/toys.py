"""Small games and bots whose results are plain to see."""

import random

import numpy as np

import outplay


class Highest:
    """Each seat in turn names a number, which is its payoff."""

    def __init__(self, players=2, numbers=(0, 1, 2)):
        self.players = players
        self.numbers = numbers
        self.named = []
        self.player = 0

    def legal_moves(self):
        return list(self.numbers)

    def play(self, move):
        self.named.append(move)
        self.player += 1

    def is_over(self):
        return len(self.named) == self.players

    def payoff(self, player):
        return self.named[player]


class Luck:
    """Two idle moves, a roll before each and one after. The last roll's parity decides."""

    def __init__(self):
        self.ply = 0
        self.last = 0

    @property
    def player(self):
        return self.ply // 2 if self.ply % 2 else outplay.CHANCE

    def legal_moves(self):
        return range(100)

    def play(self, move):
        self.ply += 1
        self.last = move

    def is_over(self):
        return self.ply == 5

    def payoff(self, player):
        return int(self.last % 2 == player)


class Endless(Highest):
    def play(self, move):
        self.player = 1 - self.player


class Fragile:
    """Counts to 6 by ones, and breaks on reaching 4."""

    def __init__(self):
        self.count = 0
        self.player = 0

    def legal_moves(self):
        return [self.count + 1]

    def play(self, move):
        self.count = move + 0 // (4 - move)
        self.player = 1 - self.player

    def is_over(self):
        return self.count == 6

    def payoff(self, player):
        return 0


class Says:
    def __init__(self, move):
        self.move = move
        self.name = f"says {move}"

    def choose(self, game):
        return self.move


class Whim:
    """Uses both global generators and a memory, and spoils the game it is given."""

    def __init__(self):
        self.calls = 0

    def choose(self, game):
        self.calls += 1
        moves = list(game.legal_moves())
        move = moves[(random.randrange(99) + np.random.randint(99) + self.calls) % len(moves)]
        game.play(moves[0])
        return move
