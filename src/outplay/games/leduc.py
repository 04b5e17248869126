"""Leduc poker: six cards, one each and then one shared, with a round of betting before and after.

The ante is 1. A raise is 2 in the first round and 4 in the second, and a round has at most two.
A pair with the shared card wins, and otherwise the higher rank.
"""

import random

from outplay import mix
from outplay.game import Game

RANKS = "JQK"
CARDS = tuple(rank + suit for rank in RANKS for suit in "sh")
FOLD, CALL, RAISE = "fold", "call", "raise"
MOST_RAISES = 2


class LeducPoker(Game[str]):
    def __init__(self) -> None:
        dealt = random.sample(CARDS, 3)
        self.hands = [[dealt[0]], [dealt[1]]]
        self.shared = [dealt[2]]  # face down during the first round
        self.deck = [card for card in CARDS if card not in dealt]
        self.stakes = [1, 1]
        self.actions: list[str] = []
        self.round = self.turns = self.raises = 0  # the last two count within the round
        self.player = 0

    def legal_moves(self) -> list[str]:
        if self.stakes[0] == self.stakes[1]:
            return [CALL, RAISE]
        return [FOLD, CALL, RAISE] if self.raises < MOST_RAISES else [FOLD, CALL]

    def play(self, move: str) -> None:
        self.actions.append(move)
        self.turns += 1
        if move != FOLD:
            self.stakes[self.player] = max(self.stakes)
        if move == RAISE:
            self.stakes[self.player] += 4 if self.round else 2
            self.raises += 1
        self.player = 1 - self.player
        if move == CALL and self.turns > 1:
            self.round += 1
            self.player = self.turns = self.raises = 0

    def is_over(self) -> bool:
        return self.round == 2 or FOLD in self.actions

    def payoff(self, player: int) -> int:
        if FOLD in self.actions:
            return min(self.stakes) if player == self.player else -min(self.stakes)
        own, other = self._strength(player), self._strength(1 - player)
        return self.stakes[0] * ((own > other) - (own < other))

    def _strength(self, player: int) -> int:
        rank = self.hands[player][0][0]
        return len(RANKS) if rank == self.shared[0][0] else RANKS.index(rank)

    # Hidden information

    def observation(self, player: int) -> dict[str, object]:
        return {
            "card": self.hands[player][0],
            "shared": self.shared[0] if self.round else "face down",
            "actions": tuple(self.actions),
        }

    def redeal(self, player: int) -> None:
        if self.round:
            mix(self.deck, self.hands[1 - player])
        else:
            mix(self.deck, self.hands[1 - player], self.shared)
