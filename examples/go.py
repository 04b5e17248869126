"""Go with area scoring, in which every stone on the board counts as alive. Try it against GNU Go:

outplay match examples/go.py:size=7 mcts:time=0.1 "gtp:gnugo --mode gtp --capture-all-dead"
"""

COLUMNS = "ABCDEFGHJKLMNOPQRST"  # Go leaves out I
EMPTY, PASS = 2, -1


class Go:
    """Suicide and retaking a ko at once are illegal. A game ends at two passes, or at a length."""

    def __init__(self, size=9, komi=7.5):
        self.size, self.komi = size, komi
        self.board = [EMPTY] * (size * size)
        self.player, self.passes, self.plies, self.ko = 0, 0, 0, PASS

    def neighbours(self, point):
        row, column = divmod(point, self.size)
        steps = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        return [r * self.size + c for r, c in steps if 0 <= r < self.size and 0 <= c < self.size]

    def region(self, point):
        """The points joined to this one that hold the same, and those that border them."""
        inside, border, done = [point], [], 0
        while done < len(inside):
            for near in self.neighbours(inside[done]):
                side = inside if self.board[near] == self.board[point] else border
                if near not in side:
                    side.append(near)
            done += 1
        return inside, border

    def liberties(self, point):
        return sum(self.board[near] == EMPTY for near in self.region(point)[1])

    def gives_breath(self, near):
        """Whether a new stone beside this point would have a liberty by way of it."""
        if self.board[near] == EMPTY:
            return True
        return (self.liberties(near) == 1) != (self.board[near] == self.player)

    def legal_moves(self):
        for point, held in enumerate(self.board):
            is_free = held == EMPTY and point != self.ko
            if is_free and any(self.gives_breath(near) for near in self.neighbours(point)):
                yield point
        yield PASS

    def play(self, move):
        self.passes, self.ko = self.passes + 1 if move == PASS else 0, PASS
        if move != PASS:
            self.board[move], taken = self.player, []
            for near in self.neighbours(move):
                if self.board[near] == 1 - self.player and self.liberties(near) == 0:
                    for stone in self.region(near)[0]:
                        self.board[stone] = EMPTY
                        taken.append(stone)
            if len(taken) == 1 and len(self.region(move)[0]) == 1 and self.liberties(move) == 1:
                self.ko = taken[0]
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.passes == 2 or self.plies == 3 * len(self.board)

    def payoff(self, player):
        points = self.komi * player
        for point, held in enumerate(self.board):
            border = self.region(point)[1] if held == EMPTY else [point]
            points += len(border) > 0 and all(self.board[near] == player for near in border)
        return points

    def move_name(self, move):
        return "pass" if move == PASS else f"{COLUMNS[move % self.size]}{move // self.size + 1}"
