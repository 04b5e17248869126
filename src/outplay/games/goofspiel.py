"""Goofspiel: a prize is turned up, and both players bid one of their cards for it at once.

The higher bid takes the prize's points, and a tie throws it away. Each card is bid once.
"""

import random
from collections.abc import Sequence

from outplay.errors import OptionError
from outplay.game import SIMULTANEOUS


class Goofspiel:
    player = SIMULTANEOUS

    def __init__(self, cards: int = 13, shuffled: bool = True) -> None:
        """Unless they are `shuffled`, the prizes come from the highest down."""
        if not 1 <= cards <= 50:
            raise OptionError(f"cards must be from 1 to 50, not {cards}")
        self.cards, self.shuffled = cards, shuffled
        self.hands = [list(range(1, cards + 1)) for _ in range(2)]
        self.prizes = list(range(1, cards + 1))
        self.scores = [0, 0]
        self.prize = self._turn_up()

    def _turn_up(self) -> int:
        return self.prizes.pop(random.randrange(len(self.prizes)) if self.shuffled else -1)

    def moves_of(self, player: int) -> list[int]:
        return list(self.hands[player])

    def play_joint(self, moves: Sequence[int]) -> None:
        for hand, bid in zip(self.hands, moves, strict=True):
            hand.remove(bid)
        if moves[0] != moves[1]:
            self.scores[moves[0] < moves[1]] += self.prize
        if self.prizes:
            self.prize = self._turn_up()

    def is_over(self) -> bool:
        return not self.hands[0]

    def payoff(self, player: int) -> int:
        return self.scores[player]

    def __str__(self) -> str:
        lines = [] if self.is_over() else [f"The prize is {self.prize}; to come: {self.prizes}"]
        for seat, hand in enumerate(self.hands):
            lines.append(f"Player {seat} has {self.scores[seat]} points, and holds {hand}")
        return "\n".join(lines)
