"""Pig: roll as often as you dare, then hold to bank the total. A 1 wipes out the turn's total."""

from outplay.errors import OptionError
from outplay.game import CHANCE, Game

ROLL, HOLD = "roll", "hold"
FACES = (1, 2, 3, 4, 5, 6)


class Pig(Game[int | str]):
    def __init__(self, target: int = 100) -> None:
        if not 1 <= target <= 10_000:
            raise OptionError(f"target must be from 1 to 10,000, not {target}")
        self.target = target
        self.banked = [0, 0]
        self.at_stake = 0
        self.roller = 0  # whose turn it is, even while the die is in the air
        self.player = 0

    def legal_moves(self) -> list[int | str]:
        if self.player == CHANCE:
            return list(FACES)
        return [ROLL, HOLD] if self.at_stake else [ROLL]

    def play(self, move: int | str) -> None:
        if move == ROLL:
            self.player = CHANCE
            return
        if isinstance(move, int):
            self.at_stake = 0 if move == 1 else self.at_stake + move
        if move == HOLD or move == 1 or self.banked[self.roller] + self.at_stake >= self.target:
            self.banked[self.roller] += self.at_stake
            self.at_stake = 0
            self.roller = 1 - self.roller
        self.player = self.roller

    def is_over(self) -> bool:
        return max(self.banked) >= self.target

    def payoff(self, player: int) -> int:
        return 1 if self.banked[player] >= self.target else -1

    def estimate(self, player: int) -> float:
        """The roller's lead, which counts for more as the race gets shorter."""
        # A turn is worth about 8 points, and less the more there is to lose. The opponent's turn
        # comes next, so being on roll is worth half of that.
        to_come = max(8 - 0.4 * self.at_stake, 0)
        own = self.target - self.banked[self.roller] - self.at_stake
        other = self.target - self.banked[1 - self.roller]
        lead: float = (other - own + to_come - 4) / (own + other + 16) ** 0.5
        return lead if player == self.roller else -lead

    # Notation

    def __str__(self) -> str:
        doing = "is rolling" if self.player == CHANCE else "has the die"
        return (
            f"Banked: {self.banked[0]} to {self.banked[1]}, of {self.target}\n"
            f"Player {self.roller} {doing}, with {self.at_stake} at stake"
        )

    # Drawing

    board_style = "race"

    def board_rows(self) -> list[tuple[int, int, int]]:
        stakes = (0, self.at_stake) if self.roller else (self.at_stake, 0)
        return [(self.banked[player], stakes[player], self.target) for player in (0, 1)]
