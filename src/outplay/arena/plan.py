"""Which games a match has: who sits where, and with what seeds."""

import functools
import itertools
import math
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from outplay.arena.entrants import Entrant, enter
from outplay.engine import options
from outplay.game import AnyGame, player_count, require_game
from outplay.limits import MAX_PLIES
from outplay.loading.games import load
from outplay.rules.snapshot import copy_game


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
    hang_seconds: float | None = None
    """A player that takes longer over a move forfeits."""
    spec: str | None = None
    """The GAME as it was written, if it was, from which a stored game can be replayed."""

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


def make_plan(
    game: AnyGame,
    players: Sequence[Any],
    *,
    games: int,
    seed: int = 0,
    opening_plies: int = 0,
    max_plies: int = MAX_PLIES,
    hang_seconds: float | None = None,
) -> Plan:
    """Check what the user gave. `game` is a live game or a GAME."""
    spec = os.fspath(game).strip() if isinstance(game, str | os.PathLike) else None
    game = game if spec is None else load(spec)
    require_game(game)
    max_plies = options.whole_number("max_plies", max_plies, 1)
    if hang_seconds is not None:
        options.positive_number("hang_seconds", hang_seconds)
    return Plan(
        game=copy_game(game),
        rotations=-(-options.whole_number("games", games, 1) // player_count(game)),
        seed=options.seed(seed) or 0,
        opening_plies=options.whole_number("opening_plies", opening_plies, 0, max_plies - 1),
        max_plies=max_plies,
        hang_seconds=hang_seconds,
        spec=spec,
        entrants=enter(game, players),
    )
