"""Chomp. Take a square of a chocolate bar, and with it all below it and to its right.
Whoever takes the poisoned top left square loses."""


class Chomp:
    def __init__(self, width=7, height=4):
        self.rows = [width] * height  # the squares left in each row
        self.player = 0

    def legal_moves(self):
        return [(x, y) for y, length in enumerate(self.rows) for x in range(length)]

    def play(self, move):
        x, y = move
        for row in range(y, len(self.rows)):
            self.rows[row] = min(self.rows[row], x)
        self.player = 1 - self.player

    def is_over(self):
        return self.rows[0] == 0

    def payoff(self, player):
        return 1 if player == self.player else 0

    def move_name(self, move):
        x, y = move
        return f"{chr(ord('a') + x)}{y + 1}"

    def __str__(self):
        letters = " ".join(chr(ord("a") + x) for x in range(self.rows[0]))
        rows = [f"{y + 1}{' #' * length}" for y, length in enumerate(self.rows)]
        return "\n".join([f"  {letters}", *rows])
