"""Adding up games as they finish. None is kept, so a long match takes little memory."""

import hashlib
import math
from dataclasses import dataclass, field

from outplay.arena.plan import Plan
from outplay.arena.ratings import Mean, elo, elo_error
from outplay.arena.referee import PlayedGame
from outplay.arena.results import Forfeit, MatchResult, Standing


def shares(played: PlayedGame) -> list[float]:
    """Each seat's share of the win. Alone, a payoff above 0 is a win, and 0 is half of one."""
    seats = range(len(played.seating))
    if played.forfeited_by is not None:
        winners = [seat for seat in seats if seat != played.forfeited_by]
    elif len(seats) == 1:
        payoff = played.payoffs[0] if played.payoffs else 0
        return [0.5 if payoff == 0 else float(payoff > 0)]
    elif played.payoffs is None:
        winners = list(seats)
    else:
        winners = [seat for seat in seats if played.payoffs[seat] == max(played.payoffs)]
    return [1 / len(winners) if seat in winners else 0.0 for seat in seats]


@dataclass
class _Account:
    name: str
    games_a_rotation: int
    """At all of its tables, since they share the opening."""
    wins: int = 0
    draws: int = 0
    losses: int = 0
    points: float = 0.0
    forfeits: int = 0
    first_forfeit: Forfeit | None = None
    payoffs: Mean = field(default_factory=Mean)
    rotations: Mean = field(default_factory=Mean)
    this_rotation: list[float] = field(default_factory=list)

    def add(self, played: PlayedGame, seat: int, share: float) -> None:
        self.wins += share == 1
        self.draws += 0 < share < 1
        self.losses += share == 0
        self.points += share
        if played.payoffs is not None:
            self.payoffs.add(played.payoffs[seat])
        if played.forfeited_by == seat:
            self.forfeits += 1
            self.first_forfeit = self.first_forfeit or Forfeit(played.reason, played.moves)
        self.this_rotation.append(share)
        if len(self.this_rotation) == self.games_a_rotation:
            self.rotations.add(sum(self.this_rotation) / self.games_a_rotation)
            self.this_rotation.clear()

    def standing(self, seats: int) -> Standing:
        score = self.points / max(self.wins + self.draws + self.losses, 1)
        return Standing(
            name=self.name,
            wins=self.wins,
            draws=self.draws,
            losses=self.losses,
            score=score,
            elo=elo(score, seats),
            elo_error=elo_error(self.rotations, seats),
            mean_payoff=round(self.payoffs.value, 12) if self.payoffs.count else None,
            forfeits=self.forfeits,
            first_forfeit=self.first_forfeit,
        )


class Tally:
    """Takes the games in the order of their tickets."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        tables = math.comb(len(plan.entrants) - 1, plan.seats - 1)
        self._accounts = [_Account(entrant.name, tables * plan.seats) for entrant in plan.entrants]
        self._games = 0
        self._cut_off = 0
        self._lines: set[bytes] = set()

    def add(self, played: PlayedGame) -> None:
        self._games += 1
        self._cut_off += played.payoffs is None and played.forfeited_by is None
        self._lines.add(hashlib.blake2b(ascii(played.moves).encode(), digest_size=12).digest())
        for seat, share in enumerate(shares(played)):
            self._accounts[played.seating[seat]].add(played, seat, share)

    def result(self, seconds: float) -> MatchResult:
        return MatchResult(
            players=[account.standing(self._plan.seats) for account in self._accounts],
            games=self._games,
            planned_games=self._plan.total,
            distinct_games=len(self._lines),
            cut_off=self._cut_off,
            seats=self._plan.seats,
            seconds=seconds,
        )
