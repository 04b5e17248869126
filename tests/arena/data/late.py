"""Rules that a proxy stands in for, although all their moves are plain."""


class Token:
    owner = None


class Race:
    def __init__(self):
        self.left, self.player, self.token = 5, 0, Token()

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        if isinstance(move, Token):
            move.owner = self.player
        self.left, self.player = self.left - move, 1 - self.player

    def is_over(self):
        return self.left <= 0

    def payoff(self, player):
        return int(player != self.player)
