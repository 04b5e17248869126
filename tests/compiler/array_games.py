"""Small games in the styles in which people use NumPy."""

import numpy as np


class Noughts:
    def __init__(self):
        self.board = np.zeros((3, 3))
        self.player = 0

    def legal_moves(self):
        return [tuple(cell) for cell in np.argwhere(self.board == 0)]

    def play(self, move):
        self.board[move] = 1 - 2 * self.player
        self.player ^= 1

    def winner(self):
        b = self.board
        sums = np.concatenate([b.sum(axis=0), b.sum(axis=1), [np.trace(b), np.trace(b[::-1])]])
        return 1 if (sums == 3).any() else -1 if -3 in sums else 0

    def is_over(self):
        return self.winner() != 0 or np.all(self.board != 0)

    def payoff(self, player):
        return self.winner() * (1 - 2 * player)


class Drop:
    def __init__(self):
        self.grid = np.zeros((5, 6), dtype=int)
        self.player = 0
        self.won = False

    def legal_moves(self):
        return np.flatnonzero(self.grid[0] == 0)

    def play(self, column):
        row = np.where(self.grid[:, column] == 0)[0][-1]
        self.grid[row, column] = self.player + 1
        mine = self.grid == self.player + 1
        lines = mine[row], mine[:, column], mine.diagonal(column - row)
        self.won = any(line[n : n + 4].all() for line in lines for n in range(len(line) - 3))
        self.player = 1 - self.player

    def is_over(self):
        return self.won or self.grid.all()

    def payoff(self, player):
        return 0 if not self.won else -1 if player == self.player else 1

    def position_key(self):
        return self.grid.tobytes(), self.player


class Sowing:
    def __init__(self):
        self.pits = np.full((2, 4), 3, dtype=np.uint8)
        self.stores = np.zeros(2, dtype=np.int32)
        self.player = 0

    def legal_moves(self):
        return self.pits[self.player].nonzero()[0].tolist()

    def play(self, pit):
        ring = self.pits.reshape(-1)
        at = 4 * self.player + pit
        seeds, ring[at] = int(ring[at]), 0
        for step in range(1, seeds):
            ring[(at + step) % 8] += 1
        self.stores[self.player] += 1
        self.player = 1 - self.player

    def is_over(self):
        return not self.pits.any(axis=1).all()

    def payoff(self, player):
        return self.stores[player] + self.pits[player].sum()


class Sliding:
    players = 1
    player = 0

    def __init__(self):
        self.board = np.array([[2, 0, 2], [0, 4, 0], [2, 0, 0]])
        self.left = 12

    def legal_moves(self):
        return range(4)

    def play(self, direction):
        board = np.rot90(self.board, direction).copy()
        for row in board:
            tiles = row[row != 0]
            if len(tiles) > 1 and tiles[0] == tiles[1]:
                tiles[1] *= 2
                tiles = tiles[1:]
            row[:] = 0
            row[: len(tiles)] = tiles
        self.board = np.rot90(board, -direction).copy()
        empty = np.argwhere(self.board == 0)
        if len(empty):
            r, c = empty[0]
            self.board[r, c] = 2
        self.left -= 1

    def is_over(self):
        return self.left == 0

    def payoff(self, player):
        return self.board.max()


class Turning(Sliding):
    """The state is left holding a view."""

    def play(self, direction):
        self.board = np.rot90(self.board, direction)
        self.board[0, 0] = (self.board[0, 1] + 1) % 3
        self.left -= 1


class Rebuilding(Sliding):
    """The state is left holding an array that was made from lists."""

    def play(self, direction):
        rows = [sorted(row, reverse=direction < 2) for row in self.board.tolist()]
        self.board = np.array(rows).T if direction % 2 else np.array(rows)
        self.left -= 1


class Letters:
    def __init__(self):
        self.board = np.full((3, 3), " ")
        self.player = 0
        self.winner = None

    def legal_moves(self):
        return list(zip(*np.where(self.board == " "), strict=True))

    def play(self, move):
        r, c = move
        self.board[r, c] = "XO"[self.player]
        for line in (self.board[r], self.board[:, c], np.diag(self.board)):
            if line[0] != " " and np.all(line == line[0]):
                self.winner = line[0]
        self.player = 1 - self.player

    def is_over(self):
        return self.winner is not None or " " not in self.board

    def payoff(self, player):
        return 0 if self.winner is None else 1 if self.winner == "XO"[player] else -1
