"""Which games a match has: who sits where, and with what seeds."""

import contextlib
import functools
import itertools
import math
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from outplay.arena.playing import hangs
from outplay.arena.playing.entrants import Entrant, enter
from outplay.arena.playing.terms import Openings, TimeControl, read_openings, time_control
from outplay.arena.playing.trace import RULES, Trace
from outplay.chance.deals import constructor_draw, other_deals
from outplay.errors import OptionError
from outplay.game import AnyGame, HoldsLuck, Teams, layer, luck_of, teams_of, with_luck
from outplay.introspect.copying import copy_game
from outplay.limits import MAX_PLIES
from outplay.loading.games import MAX_DEAL, GameMaker, find_game
from outplay.position.history import Transcript
from outplay.rules.cautions import cautions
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
    """A rotation's games share their deal, their opening and their dice."""
    maker: GameMaker | None = None
    """If the games start from different positions, what makes them. `game` is then deal 0."""
    cautions: tuple[str, ...] = ()
    clock: TimeControl | None = None
    openings: Openings | None = None
    lead_in: Transcript | None = None
    """The moves that led to `game`, if any player asks for the history."""

    @functools.cached_property
    def teams(self) -> Teams:
        return teams_of(self.game)

    @functools.cached_property
    def seats(self) -> int:
        """An entrant plays a whole team, so here a seat is a team."""
        return len(self.teams)

    def deal(self, ticket: Ticket) -> int | None:
        """The number that a game's deal and draws follow from, if it has any."""
        is_random = self.maker or layer(self.game, HoldsLuck)
        return self.luck("deal", ticket).randint(0, MAX_DEAL) if is_random else None

    def story(self, ticket: Ticket, moves: list[str]) -> list[str]:
        """Equal for games that are the same. Games with different deals are taken to differ."""
        return moves if (deal := self.deal(ticket)) is None else [*moves, str(deal)]

    def start(self, ticket: Ticket) -> AnyGame:
        """Don't change it."""
        if (deal := self.deal(ticket)) is None:
            return self.game
        if self.maker:
            return self.maker.at(self.origin.position, self.origin.moves, deal)
        return with_luck(copy_game(self.game), deal)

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

    def opening(self, ticket: Ticket) -> tuple[str, ...]:
        """The book's lines are taken in order, and again from the first when they run out."""
        lines = self.openings.lines if self.openings else ((),)
        return lines[ticket.rotation % len(lines)]

    def luck(self, purpose: str, ticket: Ticket) -> random.Random:
        """The generator of a game's "deal", "dice" or "opening"."""
        return self.generator(purpose, ticket.rotation if self.paired else ticket.number)

    def generator(self, purpose: str, number: int) -> random.Random:
        return random.Random(f"{self.seed} {purpose} {number}")


def first_position(
    game: AnyGame, position: str | None, moves: str | None, hang: float | None
) -> tuple[AnyGame, GameMaker | None, list[str]]:
    """A plan's `game`, `maker` and `cautions`. These try the rules out, and they may hang."""
    maker = find_game(game) if isinstance(game, str | os.PathLike | type) else game
    is_made = isinstance(maker, GameMaker) and not maker.is_live
    made, is_dealt = maker.dealer.first_deal() if is_made else (None, False)
    allowed = max(hang or hangs.DEFAULT_SECONDS, _SECONDS_TO_ADAPT)
    with hangs.interrupting_hangs(trace := Trace()):
        try:
            trace.enter(RULES, allowed)
            maker = maker if isinstance(maker, GameMaker) else find_game(game)
            start = (
                maker.set_up(made, position, moves, 0) if is_made else maker.at(position, moves, 0)
            )
        except hangs.Hung:
            raise hangs.rules_failure(RULES, hangs.complaint(trace.step), []) from None
        found = []
        with contextlib.suppress(hangs.Hung):  # a game will meet it too, and know its moves
            trace.enter(RULES, allowed)
            found = [*_one_deal(start, maker, is_dealt), *cautions(start)]
    varies = is_dealt or (is_made and (position or moves) and luck_of(start))
    return start, maker if varies else None, found


def _one_deal(start: AnyGame, maker: GameMaker, is_dealt: bool) -> Iterator[str]:
    name = type(start).__name__
    if maker.is_live and other_deals(start):
        yield (
            f"Every game has the one deal that this {name} was given. For fresh deals, pass its "
            'class, or its name as text, as in "rules.py:players=3".'
        )
    elif not (is_dealt or maker.is_live) and (draw := constructor_draw(start)) and draw.shuffles:
        yield (
            f"Every game has the same deal, as {name} shuffles with a seed or a generator of its "
            f"own ({draw}). For fresh deals, use `random` or NumPy, and give no seed."
        )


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
    clock: object = None,
    openings: str | os.PathLike[str] | Sequence[str] | None = None,
) -> Plan:
    """Check what the user gave. `game` is a live game, its class, a GAME or a `GameMaker`."""
    spec = os.fspath(game).strip() if isinstance(game, str | os.PathLike) else None
    if hang_seconds not in (None, math.inf):
        options.positive_number("hang_seconds", hang_seconds)
    given, control = game, time_control(clock)
    game, maker, found = first_position(game, position, moves, hang_seconds)
    seats = len(teams_of(game))
    if options.switch("gauntlet", gauntlet) and seats == 1:
        raise OptionError("a gauntlet needs opponents, and this game has one seat")
    if math.comb(max(len(players) - gauntlet, 0), seats - gauntlet) > MAX_TABLES:
        raise OptionError(
            f"{len(players)} players make more than {MAX_TABLES:,} tables of {seats}, which is the "
            "limit. Name fewer"
        )
    max_plies = options.whole_number("max_plies", max_plies, 1)
    rotations = -(-options.whole_number("games", games, 1) // seats)
    if openings is not None and (maker or luck_of(game) is not None):
        raise OptionError("openings are lists of moves, which can't fit every deal and draw")
    entrants, lead_in = enter(game, players, position), None
    if any("history" in entrant.asks_for for entrant in entrants):
        source = given if isinstance(given, GameMaker) else find_game(given)
        root = source.at(position, None, 0) if moves else game
        lead_in = Transcript.of_moves(root, position, moves)
    return Plan(
        game=copy_game(game),
        rotations=rotations,
        seed=options.seed(seed) or 0,
        opening_plies=options.whole_number("opening_plies", opening_plies, 0, max_plies - 1),
        max_plies=max_plies,
        hang_seconds=hang_seconds,
        origin=Origin(spec, position, moves),
        gauntlet=bool(gauntlet),
        paired=paired,
        maker=maker,
        cautions=tuple(found),
        entrants=entrants,
        clock=control,
        openings=None if openings is None else read_openings(openings, game, rotations),
        lead_in=lead_in,
    )
