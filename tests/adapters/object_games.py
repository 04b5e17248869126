"""One small race, written with plain moves and then in each way that needs a proxy."""

import dataclasses
import random
from typing import NamedTuple

GOAL = 4


class Plain:
    """Each player has two runners, who step 1 or 2. Whoever gets both home first wins."""

    def __init__(self):
        self.places = [[0, 1], [0, 1]]
        self.player = 0

    def legal_moves(self):
        own = self.places[self.player]
        return [(n, at + step) for n, at in enumerate(own) for step in (1, 2) if at + step <= GOAL]

    def play(self, move):
        self.places[self.player][move[0]] = move[1]
        self.player = 1 - self.player

    def is_over(self):
        return self.places[1 - self.player] == [GOAL, GOAL]

    def payoff(self, player):
        return int(player != self.player)


class _Immutable:
    def legal_moves(self):
        own = self.places[self.player]
        return [(n, at + step) for n, at in enumerate(own) for step in (1, 2) if at + step <= GOAL]

    def play(self, move):
        first, second = self.places[self.player]
        own = (move[1], second) if move[0] == 0 else (first, move[1])
        places = (own, self.places[1]) if self.player == 0 else (self.places[0], own)
        return type(self)(places, 1 - self.player)

    def is_over(self):
        return self.places[1 - self.player] == (GOAL, GOAL)

    def payoff(self, player):
        return int(player != self.player)


@dataclasses.dataclass(frozen=True)
class Frozen(_Immutable):
    places: tuple = ((0, 1), (0, 1))
    player: int = 0

    def estimate(self, player):
        return sum(self.places[player]) - sum(self.places[1 - player])

    def move_name(self, move):
        return "ab"[move[0]] + str(move[1])

    @classmethod
    def from_text(cls, text):
        a, b, c, d = map(int, text)
        return cls(((a, b), (c, d)))


class Named(NamedTuple):
    places: tuple = ((0, 1), (0, 1))
    player: int = 0

    legal_moves, play = _Immutable.legal_moves, _Immutable.play
    is_over, payoff = _Immutable.is_over, _Immutable.payoff


class Step:
    def __init__(self, runner, to):
        self.runner, self.to = runner, to


class Values(Plain):
    """Moves without `__eq__`."""

    def legal_moves(self):
        return [Step(runner, to) for runner, to in super().legal_moves()]

    def play(self, move):
        super().play((move.runner, move.to))


class FrozenValues(Named):
    def legal_moves(self):
        return [Step(runner, to) for runner, to in Named.legal_moves(self)]

    def play(self, move):
        return Named.play(self, (move.runner, move.to))


class Runner:
    def __init__(self, at):
        self.at = at


class Pieces:
    """Moves hold a runner. Two runners on one square are alike in every field."""

    def __init__(self):
        self.teams = [[Runner(0), Runner(1)], [Runner(0), Runner(1)]]
        self.player = 0

    def legal_moves(self):
        team = self.teams[self.player]
        return [
            Step(one, one.at + step) for one in team for step in (1, 2) if one.at + step <= GOAL
        ]

    def play(self, move):
        move.runner.at = move.to
        self.player = 1 - self.player

    def is_over(self):
        return all(runner.at == GOAL for runner in self.teams[1 - self.player])

    def payoff(self, player):
        return int(player != self.player)


class Unordered(Pieces):
    """Runners are in sets, know their game, and are removed when they get home."""

    def __init__(self):
        super().__init__()
        self.teams = [set(team) for team in self.teams]
        for team in self.teams:
            for runner in team:
                runner.game = self

    def play(self, move):
        if move.to == GOAL:
            move.runner.game.teams[self.player].remove(move.runner)
        super().play(move)


@dataclasses.dataclass
class Counter:
    at: int


class Tuples(Pieces):
    """The pieces compare by value, but `play` changes the very one that it is given."""

    def __init__(self):
        self.teams = [[Counter(0), Counter(1)], [Counter(0), Counter(1)]]
        self.player = 0

    def legal_moves(self):
        team = self.teams[self.player]
        return [(one, one.at + step) for one in team for step in (1, 2) if one.at + step <= GOAL]

    def play(self, move):
        counter, to = move
        counter.at = to
        self.player = 1 - self.player


class Lists(Plain):
    """A piece is a list."""

    def __init__(self):
        self.places = [[[0], [1]], [[0], [1]]]
        self.player = 0

    def legal_moves(self):
        own = self.places[self.player]
        return [(one, one[0] + step) for one in own for step in (1, 2) if one[0] + step <= GOAL]

    def play(self, move):
        piece, to = move
        piece[0] = to
        self.player = 1 - self.player

    def is_over(self):
        return self.places[1 - self.player] == [[GOAL], [GOAL]]


class Late:
    """Only one line in a million gets to choose a chest, and only the second holds the prize."""

    players, player = 1, 0

    def __init__(self):
        self.depth, self.lost = 0, False
        self.chests = [Runner(0), Runner(0), Runner(0)]

    def legal_moves(self):
        return list(range(10)) if self.depth < 6 else [Step(chest, 1) for chest in self.chests]

    def play(self, move):
        if self.depth == 6:
            move.runner.at = move.to
        else:
            self.lost = move != 7
        self.depth += 1

    def is_over(self):
        return self.lost or self.depth == 7

    def payoff(self, player):
        return self.chests[1].at


class LateCompared(Late):
    """The late move is the chest itself, and `play` only compares it."""

    def legal_moves(self):
        return list(range(10)) if self.depth < 6 else [chest for chest in self.chests]

    def play(self, move):
        self.chests[1].at = int(move == self.chests[1])
        self.lost = self.depth < 6 and move != 7
        self.depth += 1


class Trusting:
    """A bot that fails unless it is shown the game's own class."""

    def choose(self, game):
        assert type(game).__module__ == __name__ and not hasattr(game, "game")
        return random.choice(list(game.legal_moves()))
