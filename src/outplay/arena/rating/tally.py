"""Adding up games as they finish. None is kept, so a long match takes little memory."""

import collections
import itertools
from dataclasses import dataclass, field

from outplay.arena.playing.asking import RESIGNED
from outplay.arena.playing.plan import Plan
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.rating.bradley_terry import Fit, Rating
from outplay.arena.rating.distinct import DistinctGames
from outplay.arena.rating.elo import elo, elo_error
from outplay.arena.rating.results import Forfeit, MatchResult, Pairing, Standing
from outplay.arena.rating.sprt import Sprt
from outplay.support.statistics import Sample


def shares(played: PlayedGame) -> list[float]:
    return shares_of(len(played.seating), played.payoffs, played.forfeited_by)


def shares_of(seats: int, payoffs: list[float] | None, forfeited_by: int | None) -> list[float]:
    """Each seat's share of the win. Alone, a payoff above 0 is a win, and 0 is half of one."""
    if seats == 1 and forfeited_by is None:
        payoff = payoffs[0] if payoffs else 0
        return [0.5 if payoff == 0 else float(payoff > 0)]
    merits = payoffs or _unfinished(seats, forfeited_by)
    best = max(merits) if payoffs else 1
    return [1 / merits.count(best) if merit == best else 0.0 for merit in merits]


def _unfinished(seats: int, forfeited_by: int | None) -> list[float]:
    """What stands for the payoffs of a game that was forfeited or cut off."""
    return [seat != forfeited_by for seat in range(seats)]


@dataclass
class _Record:
    wins: int = 0
    draws: int = 0
    losses: int = 0
    points: float = 0.0
    rotations: Sample = field(default_factory=lambda: Sample(shares=True))
    this_rotation: list[float] = field(default_factory=list)
    """At all of its tables, since they share the opening."""

    def add(self, share: float) -> None:
        self.wins += share == 1
        self.draws += 0 < share < 1
        self.losses += share == 0
        self.points += share
        self.this_rotation.append(share)

    def end_rotation(self) -> None:
        self.rotations.add(sum(self.this_rotation) / len(self.this_rotation))
        self.this_rotation.clear()

    def pairing(self, seats: int = 2) -> Pairing:
        score = self.points / max(self.wins + self.draws + self.losses, 1)
        rated = elo(score, seats), elo_error(self.rotations, seats)
        return Pairing(self.wins, self.draws, self.losses, score, *rated)


@dataclass
class _Account:
    name: str
    record: _Record = field(default_factory=_Record)
    forfeits: int = 0
    first_forfeit: Forfeit | None = None
    payoffs: Sample = field(default_factory=lambda: Sample(shares=False))

    def add(self, played: PlayedGame, seat: int, share: float) -> None:
        self.record.add(share)
        if played.payoffs is not None:
            self.payoffs.add(played.payoffs[seat])
        if played.forfeited_by == seat and played.reason != RESIGNED:
            self.forfeits += 1
            self.first_forfeit = self.first_forfeit or Forfeit(played.reason, played.moves)

    def standing(self, seats: int, rating: Rating) -> Standing:
        return Standing(
            name=self.name,
            **vars(self.record.pairing(seats)),
            rating=rating[0],
            rating_error=rating[1],
            mean_payoff=round(self.payoffs.mean, 12) if self.payoffs.count else None,
            forfeits=self.forfeits,
            first_forfeit=self.first_forfeit,
        )


class Tally:
    """Takes the games in the order of their tickets."""

    def __init__(self, plan: Plan, sprt: Sprt | None = None) -> None:
        self.sprt = sprt
        self._plan = plan
        self._accounts = [_Account(entrant.name) for entrant in plan.entrants]
        self._pairs: dict[tuple[int, int], _Record] = collections.defaultdict(_Record)
        self._fit = Fit(len(plan.entrants), plan.tables)
        self._this_rotation: dict[tuple[int, ...], list[float]] = {}
        self._games = 0
        self._cut_off = 0
        self._distinct = DistinctGames()

    def add(self, played: PlayedGame) -> None:
        seats, table, seating = self._plan.seats, played.ticket.table, played.seating
        self._games += 1
        self._cut_off += played.payoffs is None and played.forfeited_by is None
        self._distinct.add(self._plan.story(played.ticket, played.moves))
        points = self._this_rotation.setdefault(table, [0.0] * seats)
        for seat, share in enumerate(shares(played)):
            self._accounts[seating[seat]].add(played, seat, share)
            points[table.index(seating[seat])] += share
        merits = played.payoffs or _unfinished(seats, played.forfeited_by)
        for one, other in itertools.permutations(range(seats), 2):
            outcome = 0.5 if merits[one] == merits[other] else float(merits[one] > merits[other])
            self._pairs[seating[one], seating[other]].add(outcome)
        if self._games % (len(self._plan.tables) * seats) == 0:
            self._end_rotation()

    def _end_rotation(self) -> None:
        for record in (*(account.record for account in self._accounts), *self._pairs.values()):
            record.end_rotation()
        self._fit.add(self._this_rotation)
        if self.sprt:
            self.sprt = self.sprt.after(self._this_rotation[0, 1][0])
        self._this_rotation.clear()

    def result(self, seconds: float) -> MatchResult:
        rated = zip(self._accounts, self._fit.ratings(), strict=True)
        met = {pair: record.pairing() for pair, record in self._pairs.items()}
        everyone = range(len(self._accounts))
        return MatchResult(
            players=[account.standing(self._plan.seats, rating) for account, rating in rated],
            cross_table=[[met.get((one, other)) for other in everyone] for one in everyone],
            sprt=self.sprt,
            games=self._games,
            planned_games=self._plan.total,
            distinct_games=self._distinct.count,
            cut_off=self._cut_off,
            seats=self._plan.seats,
            seconds=seconds,
            cautions=list(self._plan.cautions),
        )
