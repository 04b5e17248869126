"""Games with draws, deals, secrets, joint steps and teams, small enough to work out by hand."""

import random

import outplay
from outplay import SIMULTANEOUS


class DicePig:
    """The built-in `pig`, with the die rolled in play."""

    def __init__(self, target=10):
        self.target, self.banked, self.stake, self.player = target, [0, 0], 0, 0

    def legal_moves(self):
        return ["roll", "hold"] if self.stake else ["roll"]

    def roll(self):
        return random.randint(1, 6)

    def play(self, move):
        if move == "roll":
            face = self.roll()
            self.stake = 0 if face == 1 else self.stake + face
            if face != 1 and self.banked[self.player] + self.stake < self.target:
                return
        self.banked[self.player] += self.stake
        self.stake, self.player = 0, 1 - self.player

    def is_over(self):
        return max(self.banked) >= self.target

    def payoff(self, player):
        return 1 if self.banked[player] >= self.target else -1


class OpenTricks:
    """Each trick goes to the higher card."""

    def __init__(self, size=3):
        self.size = size
        self.deck = [f"c{number:02}" for number in range(10, 10 + 2 * size + 4)]
        random.shuffle(self.deck)
        self.hands = [[self.deck.pop() for _ in range(size)] for _ in range(2)]
        self.played, self.tricks, self.player = [], [0, 0], 0

    def legal_moves(self):
        return list(self.hands[self.player])

    def play(self, card):
        self.hands[self.player].remove(card)
        self.played.append(card)
        if self.player == 1:
            self.tricks[card > self.played[-2]] += 1
        self.player = 1 - self.player

    def is_over(self):
        return not self.hands[1]

    def payoff(self, player):
        return self.tricks[player]


class Tricks(OpenTricks):
    def observation(self, player):
        return {"hand": sorted(self.hands[player]), "played": tuple(self.played)}

    def redeal(self, player):
        outplay.mix(self.deck, self.hands[1 - player])


class Discards(Tricks):
    """Each player first puts a card away, face down."""

    def __init__(self, size=3):
        super().__init__(size)
        self.away = [[], []]

    def play(self, card):
        if self.away[self.player]:
            super().play(card)
        else:
            self.hands[self.player].remove(card)
            self.away[self.player].append(card)
            self.player = 1 - self.player

    def observation(self, player):
        return super().observation(player) | {"away": list(self.away[player])}

    def redeal(self, player):
        outplay.mix(self.deck, self.hands[1 - player], self.away[1 - player])


class HigherOrLower:
    """Alone, with a deck that is face down."""

    players, player = 1, 0

    def __init__(self):
        self.deck = [1, 2, 3, 4]
        random.shuffle(self.deck)
        self.shown, self.right = self.deck.pop(), 0

    def legal_moves(self):
        return ["higher", "lower"]

    def play(self, guess):
        card = self.deck.pop()
        self.right += (card > self.shown) == (guess == "higher")
        self.shown = card

    def is_over(self):
        return not self.deck

    def payoff(self, player):
        return self.right

    def redeal(self, player):
        outplay.mix(self.deck)


class Hands:
    """Rock, paper, scissors. A win with rock counts twice, so paper is played half the time."""

    player = SIMULTANEOUS

    def __init__(self):
        self.shown = None

    def moves_of(self, player):
        return ["rock", "paper", "scissors"]

    def play_joint(self, moves):
        self.shown = tuple(moves)

    def is_over(self):
        return self.shown is not None

    def payoff(self, player):
        wins = {("rock", "scissors"): 2, ("paper", "rock"): 1, ("scissors", "paper"): 1}
        own, other = self.shown[player], self.shown[1 - player]
        return wins.get((own, other), 0) - wins.get((other, own), 0)


class Penalty:
    """A turn, a joint step in which player 1 only watches, and then a die."""

    players = 3

    def __init__(self):
        self.player, self.power, self.scored = 0, 0, None

    def legal_moves(self):
        return [1, 2]

    def play(self, power):
        self.power, self.player = power, SIMULTANEOUS

    def moves_of(self, player):
        return [None] if player == 1 else ["left", "right"]

    def play_joint(self, moves):
        assert moves[1] is None
        self.scored = moves[0] != moves[2] and random.randrange(3) < self.power

    def is_over(self):
        return self.scored is not None

    def payoff(self, player):
        return int(self.scored == (player != 2))


class Relay:
    """Seats 0 and 2 against 1 and 3. The side that takes the last stone wins."""

    players = 4

    def __init__(self, stones=7):
        self.stones, self.player = stones, 0

    def legal_moves(self):
        return [take for take in (1, 2) if take <= self.stones]

    def play(self, take):
        self.stones -= take
        self.player = (self.player + 1) % 4

    def is_over(self):
        return not self.stones

    def payoff(self, player):
        return int((player + self.player) % 2)


class TeamRelay(Relay):
    teams = ((1, 3), (2, 0))


class Safe:
    """Both win if they dial 1, 0, 2 between them."""

    teams = ((0, 1),)

    def __init__(self):
        self.dialled, self.player = [], 0

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, digit):
        self.dialled.append(digit)
        self.player = 1 - self.player

    def is_over(self):
        return len(self.dialled) == 3

    def payoff(self, player):
        return (2 + 2 * player) * (self.dialled == [1, 0, 2])
