"""Games small enough to work out on paper."""

from outplay import CHANCE


class Race:
    """Add 1 to 3 to a count. Whoever reaches the target wins."""

    def __init__(self, players=3, player=0, left=20):
        self.players, self.player, self.left = players, player, left

    def legal_moves(self):
        return range(1, min(self.left, 3) + 1)

    def play(self, move):
        self.left -= move
        if self.left:
            self.player = (self.player + 1) % self.players

    def is_over(self):
        return self.left == 0

    def payoff(self, player):
        return int(player == self.player)


class Coin:
    """Player 0 takes a draw or tosses a loaded coin."""

    def __init__(self, heads=90, tails=10, player=0):
        self.weights = (heads, tails)
        self.player, self.result = player, ""

    def legal_moves(self):
        return ["heads", "tails"] if self.player == CHANCE else ["draw", "toss"]

    def chance_weight(self, move):
        return self.weights[move == "tails"]

    def play(self, move):
        if move == "toss":
            self.player = CHANCE
        else:
            self.result = move

    def is_over(self):
        return self.result != ""

    def payoff(self, player):
        return int(self.result == ("heads", "tails")[player])


class Loop:
    def __init__(self):
        self.player = 0

    def legal_moves(self):
        return ["wait", "shuffle"]

    def play(self, move):
        self.player = 1 - self.player

    def is_over(self):
        return False

    def payoff(self, player):
        return 0


class Combination:
    """Alone: a point for each digit that is right."""

    players = 1

    def __init__(self):
        self.player, self.place, self.right = 0, 0, 0

    def legal_moves(self):
        return range(6)

    def play(self, move):
        self.right += move == self.place * 5 % 6
        self.place += 1

    def is_over(self):
        return self.place == 14

    def payoff(self, player):
        return 1000 + 10 * self.right


class Kingmaker:
    """Player 0 shares the win at once, or lets player 1, who can't win, pick the winner."""

    players = 3

    def __init__(self):
        self.player, self.end = 0, ""

    def legal_moves(self):
        return ["share", "ask"] if self.player == 0 else ["first", "third"]

    def play(self, move):
        self.player = 1
        if move != "ask":
            self.end = move

    def is_over(self):
        return self.end != ""

    def payoff(self, player):
        return int(self.end in ("share", ("first", "nobody", "third")[player]))


class Corridor:
    """Alone: walk either way until the far end."""

    players = 1

    def __init__(self, length=3, prize=1):
        self.player, self.at, self.length, self.prize = 0, 0, length, prize

    def legal_moves(self):
        return [1, -1] if self.at else [1]

    def play(self, move):
        self.at += move

    def is_over(self):
        return self.at == self.length

    def payoff(self, player):
        return self.prize


class Patience:
    """Player 0 wins by 1 at once, or by 3 a move later."""

    def __init__(self):
        self.player, self.won = 0, 0

    def legal_moves(self):
        return ["resign"] if self.player else ["grab", "wait"]

    def play(self, move):
        self.player, self.won = 1, {"grab": 1, "wait": 0, "resign": 3}[move]

    def is_over(self):
        return self.won > 0

    def payoff(self, player):
        return 0 if player else self.won
