"""The sliding puzzle. A move is the tile that slides into the gap.

outplay solve examples/fifteen.py:shuffles=60
"""

import random


class Fifteen:
    players = 1
    player = 0

    def __init__(self, side=4, shuffles=30, seed=0):
        self.side = side
        self.tiles = [*range(1, side * side), 0]
        chooser, last = random.Random(seed), None
        for _ in range(shuffles):
            last = chooser.choice([tile for tile in self.legal_moves() if tile != last])
            self.play(last)

    def legal_moves(self):
        row, column = divmod(self.tiles.index(0), self.side)
        for y, x in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if 0 <= y < self.side and 0 <= x < self.side:
                yield self.tiles[y * self.side + x]

    def play(self, move):
        gap, place = self.tiles.index(0), self.tiles.index(move)
        self.tiles[gap], self.tiles[place] = move, 0

    def is_over(self):
        return self.soonest_result() == 0

    def payoff(self, player):
        return 1

    def soonest_result(self):
        """The Manhattan distance: each move takes one tile at most one step nearer home."""
        side = self.side
        return sum(
            abs(place // side - (tile - 1) // side) + abs(place % side - (tile - 1) % side)
            for place, tile in enumerate(self.tiles)
            if tile
        )

    def __str__(self):
        cells = [f"{tile or '.':>3}" for tile in self.tiles]
        starts = range(0, len(cells), self.side)
        return "\n".join("".join(cells[start : start + self.side]) for start in starts)
