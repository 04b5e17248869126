"""Which games a match has: who sits where, and with what seeds."""

import functools
import itertools
import math
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from outplay.arena.playing import hangs
from outplay.arena.playing.entrants import Entrant, enter
from outplay.arena.playing.trace import RULES, Trace
from outplay.errors import OptionError
from outplay.game import AnyGame, player_count
from outplay.introspect.copying import copy_game
from outplay.limits import MAX_PLIES
from outplay.loading.games import find_game
from outplay.support import options

MAX_TABLES = 100_000
_SECONDS_TO_ADAPT = 2.0


class Ticket(NamedTuple):
    """Names one game. It means the same game however many more are played."""

    table: tuple[int, ...]
    """The entrants who meet, in rising order."""
    number: int
    """Counts that table's games from 0."""

    @property
    def rotation(self) -> int:
        return self.number // len(self.table)


class Origin(NamedTuple):
    """How the game was named, if by text, so that a stored game can be replayed."""

    game: str | None = None
    position: str | None = None
    moves: str | None = None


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
    origin: Origin = field(default_factory=Origin)
    gauntlet: bool = False
    """Only the tables at which the first entrant sits are played."""
    paired: bool = True
    """A rotation's games share their opening and their dice."""

    @functools.cached_property
    def seats(self) -> int:
        return player_count(self.game)

    @functools.cached_property
    def tables(self) -> list[tuple[int, ...]]:
        fixed = (0,) if self.gauntlet else ()
        others = range(len(fixed), len(self.entrants))
        return [(*fixed, *rest) for rest in itertools.combinations(others, self.seats - len(fixed))]

    @property
    def total(self) -> int:
        return len(self.tables) * self.rotations * self.seats

    def tickets(self) -> Iterator[Ticket]:
        """A rotation's games come together, and the tables advance in step."""
        for rotation in range(self.rotations):
            for table in self.tables:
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

    def luck(self, purpose: str, ticket: Ticket) -> random.Random:
        """The generator of a game's "dice" or "opening"."""
        return self.generator(purpose, ticket.rotation if self.paired else ticket.number)

    def generator(self, purpose: str, number: int) -> random.Random:
        return random.Random(f"{self.seed} {purpose} {number}")


def _start(game: AnyGame, position: str | None, moves: str | None, hang: float | None) -> AnyGame:
    """Adapting a game may try its rules out, and they may hang."""
    maker = find_game(game) if isinstance(game, str | os.PathLike) else None
    if maker:
        made = maker.make(**maker.arguments)
        maker = replace(maker, make=lambda **options: made)
    with hangs.interrupting_hangs(trace := Trace()):
        try:
            trace.enter(RULES, max(hang or hangs.DEFAULT_SECONDS, _SECONDS_TO_ADAPT))
            return (maker or find_game(game)).at(position, moves)
        except hangs.Hung:
            raise hangs.rules_failure(RULES, hangs.complaint(trace.step), []) from None


def make_plan(
    game: AnyGame,
    players: Sequence[Any],
    *,
    games: int,
    seed: int = 0,
    opening_plies: int = 0,
    max_plies: int = MAX_PLIES,
    hang_seconds: float | None = None,
    position: str | None = None,
    moves: str | None = None,
    gauntlet: bool = False,
    paired: bool = True,
) -> Plan:
    """Check what the user gave. `game` is a live game or a GAME."""
    spec = os.fspath(game).strip() if isinstance(game, str | os.PathLike) else None
    if hang_seconds not in (None, math.inf):
        options.positive_number("hang_seconds", hang_seconds)
    game = _start(game, position, moves, hang_seconds)
    seats = player_count(game)
    if options.switch("gauntlet", gauntlet) and seats == 1:
        raise OptionError("a gauntlet needs opponents, and this game has one seat")
    if math.comb(max(len(players) - gauntlet, 0), seats - gauntlet) > MAX_TABLES:
        raise OptionError(
            f"{len(players)} players make more than {MAX_TABLES:,} tables of {seats}, which is the "
            "limit. Name fewer"
        )
    max_plies = options.whole_number("max_plies", max_plies, 1)
    return Plan(
        game=copy_game(game),
        rotations=-(-options.whole_number("games", games, 1) // seats),
        seed=options.seed(seed) or 0,
        opening_plies=options.whole_number("opening_plies", opening_plies, 0, max_plies - 1),
        max_plies=max_plies,
        hang_seconds=hang_seconds,
        origin=Origin(spec, position, moves),
        gauntlet=bool(gauntlet),
        paired=paired,
        entrants=enter(game, players),
    )
