"""What a position is worth: a proven result or a guess, and the order among them."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from outplay.native.language import native

ALMOST_ONE = 1 - 1e-12
LARGEST_GUESS = 1e200
"""With dice, larger guesses count as this, so that their sums stay finite."""
LEAST_GUESS = 1e-300
"""With dice, a guess of 0 is held as this, to tell it from a draw."""


def margin_of(payoffs: Sequence[float], player: int) -> float:
    """That player's payoff less the best among the others; alone, its payoff."""
    others = [payoff for seat, payoff in enumerate(payoffs) if seat != player]
    return payoffs[player] - max(others, default=0)


@native
def squash(guess: float) -> float:
    """A guess brought strictly inside (-1, 1). The logarithm keeps large ones apart."""
    size = math.log1p(min(abs(guess), LARGEST_GUESS))
    return size / (1 + size) if guess >= 0 else -size / (1 + size)


def tidy(number: float) -> float:
    """A whole number as an int, so that it prints as one."""
    return int(number) if abs(number) < 2**53 and number == int(number) else number


@functools.total_ordering
@dataclass(frozen=True, eq=False)
class Value:
    """A position's worth to one player. Values compare by how much that player likes them.

    Proven win > every guess > proven loss, and a proven draw equals a guess of 0. Among proven
    results the larger margin is better; at equal margin the winner hurries and the loser delays.

    A player who is `alone` guesses its final payoff, so there the larger number is always better.
    At equal numbers a finished line beats a guess, and a short line beats a long one.
    """

    number: float
    proven: bool
    plies: int | None = None
    """Moves left until the end. None in a guess, a draw, or a result of unknown length."""
    alone: bool = field(default=False, repr=False)

    @classmethod
    def guess(cls, number: float, *, alone: bool = False) -> "Value":
        return cls(number, False, None, alone)

    @classmethod
    def result(cls, margin: float, plies: int | None, *, alone: bool = False) -> "Value":
        return cls(margin, True, plies if margin or alone else None, alone)

    @property
    def kind(self) -> Literal["margin", "guess"]:
        return "margin" if self.proven else "guess"

    def delayed(self, plies: int = 1) -> "Value":
        """The same value, seen from `plies` moves earlier."""
        return self if self.plies is None else replace(self, plies=self.plies + plies)

    def __neg__(self) -> "Value":
        """The same value, seen by the other of two players."""
        return replace(self, number=0 - self.number)

    def _rank(self) -> tuple[float, float, float]:
        plies = float("inf") if self.plies is None else self.plies
        if self.alone:
            return (self.number, 1, -plies) if self.proven else (self.number, 0, 0)
        if not self.proven or self.number == 0:
            return (0, self.number, 0)
        return (1, self.number, -plies) if self.number > 0 else (-1, self.number, plies)

    def __eq__(self, other: object) -> bool:
        return self._rank() == other._rank() if isinstance(other, Value) else NotImplemented

    def __lt__(self, other: "Value") -> bool:
        return self._rank() < other._rank() if isinstance(other, Value) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._rank())

    def __str__(self) -> str:
        if not self.proven:
            return f"about {self.number:+.6g}"
        if self.alone:
            result = f"payoff {tidy(self.number)}"
        elif self.number == 0:
            return "draw"
        else:
            result = f"{'win' if self.number > 0 else 'loss'} by {tidy(abs(self.number))}"
        if self.plies is None:
            return result
        return f"{result} in {self.plies} {'ply' if self.plies == 1 else 'plies'}"


class Average(Value):
    """The result of a whole search with dice. No one game need end so, so it is never a win."""

    def __str__(self) -> str:
        return f"{self.number:+.6g} on average" if self.proven else super().__str__()


class Expectation(Value):
    """A value in a search with dice, where guesses are on the scale of margins.

    The larger number is better. At equal numbers the winner prefers a finished line, and the one
    whose longest branch, `plies`, is shortest; the loser the opposite.
    """

    def _rank(self) -> tuple[float, float, float]:
        plies = math.inf if self.plies is None else self.plies
        if self.alone or self.number > 0:
            return (self.number, -plies, 0)
        return (self.number, plies, 0) if self.number < 0 else (0, 0 if self.proven else 1, 0)
