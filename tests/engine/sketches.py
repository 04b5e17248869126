"""Small games drawn as graphs."""


class Sketch:
    """Each keyword is a position: (mover, where it may go). For dice, that is {where: weight}.

    A move is the name of the position that it leads to, or a tuple of payoffs.
    """

    def __init__(self, players=2, guess=0, **positions):
        self.players, self.guess, self.positions, self.at = players, guess, positions, "start"

    @property
    def player(self):
        return self.positions[self.at][0]

    def legal_moves(self):
        return list(self.positions[self.at][1])

    def chance_weight(self, move):
        return self.positions[self.at][1][move]

    def play(self, move):
        self.at = move

    def is_over(self):
        return self.at not in self.positions

    def payoff(self, player):
        return self.at[player] if isinstance(self.at, tuple) else 0

    def estimate(self, player):
        return -self.guess if player else self.guess
