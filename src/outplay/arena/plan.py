"""Which games a match has: who sits where, and with what seeds."""

import functools
import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from outplay.arena.entrants import Entrant
from outplay.game import AnyGame, player_count


class Ticket(NamedTuple):
    """Names one game. It means the same game however many more are played."""

    table: tuple[int, ...]
    """The entrants who meet, in rising order."""
    number: int
    """Counts that table's games from 0."""

    @property
    def rotation(self) -> int:
        return self.number // len(self.table)


@dataclass(frozen=True)
class Plan:
    game: AnyGame
    entrants: list[Entrant]
    rotations: int
    seed: int
    opening_plies: int
    max_plies: int

    @functools.cached_property
    def seats(self) -> int:
        return player_count(self.game)

    @property
    def total(self) -> int:
        return math.comb(len(self.entrants), self.seats) * self.rotations * self.seats

    def tickets(self) -> Iterator[Ticket]:
        """A rotation's games come together, and the tables advance in step."""
        for rotation in range(self.rotations):
            for table in itertools.combinations(range(len(self.entrants)), self.seats):
                for shift in range(self.seats):
                    yield Ticket(table, rotation * self.seats + shift)

    def seating(self, ticket: Ticket) -> tuple[int, ...]:
        """The entrant in each seat."""
        circle = list(ticket.table)
        if self.seats > 2:
            # Rotating alone would have each player follow the same neighbour in every game.
            self.generator("circle", ticket.rotation // 2).shuffle(circle)
            if ticket.rotation % 2:
                circle.reverse()
        shift = ticket.number % self.seats
        return (*circle[shift:], *circle[:shift])

    def generator(self, purpose: str, number: int) -> random.Random:
        return random.Random(f"{self.seed} {purpose} {number}")
