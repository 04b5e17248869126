"""Kuhn poker: three cards, one each, an ante of 1 and at most one bet of 1. The higher wins."""

import random

from outplay import mix
from outplay.game import Game

CARDS = ("J", "Q", "K")
CHECK, BET, FOLD, CALL = "check", "bet", "fold", "call"


class KuhnPoker(Game[str]):
    def __init__(self) -> None:
        deck = random.sample(CARDS, 3)
        self.hands = [[deck.pop()], [deck.pop()]]
        self.deck = deck
        self.actions: list[str] = []
        self.player = 0

    def legal_moves(self) -> list[str]:
        return [FOLD, CALL] if BET in self.actions else [CHECK, BET]

    def play(self, move: str) -> None:
        self.actions.append(move)
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return len(self.actions) >= 2 and self.actions[-1] != BET

    def payoff(self, player: int) -> int:
        if self.actions[-1] == FOLD:
            return 1 if player == self.player else -1
        stake = 2 if self.actions[-1] == CALL else 1
        own, other = (CARDS.index(self.hands[seat][0]) for seat in (player, 1 - player))
        return stake if own > other else -stake

    # Hidden information

    def observation(self, player: int) -> dict[str, object]:
        return {"card": self.hands[player][0], "actions": tuple(self.actions)}

    def redeal(self, player: int) -> None:
        mix(self.deck, self.hands[1 - player])
