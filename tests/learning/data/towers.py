"""The rules that `towers.npz` was learnt for. An edit here would make it another game's."""

import enum
from dataclasses import dataclass


class Colour(enum.Enum):
    RED = 0
    BLUE = 1


@dataclass
class Tower:
    height: int = 0
    top: Colour | None = None


class Towers:
    """Add a floor to a tower. Whoever tops more of them wins."""

    def __init__(self, count=3, limit=3):
        self.limit = limit
        self.towers = [Tower() for _ in range(count)]
        self.finished = set()
        self.last = None
        self.player = 0

    def legal_moves(self):
        return [place for place in range(len(self.towers)) if place not in self.finished]

    def play(self, move):
        tower = self.towers[move]
        tower.height += 1
        tower.top = Colour(self.player)
        if tower.height == self.limit:
            self.finished.add(move)
        self.last = move
        self.player = 1 - self.player

    def is_over(self):
        return len(self.finished) == len(self.towers)

    def payoff(self, player):
        return sum(1 for tower in self.towers if tower.top == Colour(player))
