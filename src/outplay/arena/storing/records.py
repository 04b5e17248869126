"""What a store holds, as plain data."""

from dataclasses import dataclass, field
from typing import Any

from outplay.arena.playing.asking import RESIGNED
from outplay.arena.rating.tally import shares_of
from outplay.game import Teams, team_of

EXPORT_FORMAT = 1


@dataclass(frozen=True)
class StoredSeries:
    """Games with the same rules, players and seed."""

    players: list[str]
    seed: int
    label: str
    title: str
    """The GAME as written, or else the name of its class."""
    game: str | None
    position: str | None
    moves: str | None
    rules: str
    """The fingerprint of the rules, their options and the starting position."""
    seats: int
    opening_plies: int
    max_plies: int
    games: int = field(compare=False)
    teams: Teams | None = None


@dataclass(frozen=True)
class StoredGame:
    number: int
    series: StoredSeries = field(repr=False)
    rotation: int
    players: list[str]
    """By seat, as `payoffs` and `scores` are. A seat's payoff is that of its team."""
    moves: list[str]
    payoffs: list[float] | None
    forfeited_by: int | None
    """A seat."""
    reason: str
    deal: int | None = None
    """The number that its deal and its draws follow from, as in `load(game, deal=...)`."""

    @property
    def scores(self) -> list[float]:
        """Each seat's share of the win, which is that of its team."""
        if not (teams := self.series.teams):
            return shares_of(len(self.players), self.payoffs, self.forfeited_by)
        payoffs = self.payoffs and [self.payoffs[team[0]] for team in teams]
        forfeited = None if self.forfeited_by is None else team_of(teams, self.forfeited_by)
        shares = shares_of(len(teams), payoffs, forfeited)
        return [shares[team_of(teams, seat)] for seat in range(len(self.players))]

    @property
    def ending(self) -> str:
        if self.forfeited_by is not None:
            return RESIGNED if self.reason == RESIGNED else "forfeit"
        return "cut off" if self.payoffs is None else "finished"

    @property
    def summary(self) -> str:
        """The result in a few words."""
        if self.forfeited_by is not None:
            if self.reason == RESIGNED:
                return f"{self.players[self.forfeited_by]} resigned"
            cause = self.reason.partition("\n")[0]
            return f"{self.players[self.forfeited_by]} forfeited: {cause}"
        if self.payoffs is None:
            return "cut off"
        if len(self.series.teams or self.players) == 1:
            return f"payoff {self.payoffs[0]:.10g}"
        return f"{self.players[self.scores.index(1)]} won" if 1 in self.scores else "draw"

    def to_json(self) -> dict[str, Any]:
        return {
            "format": EXPORT_FORMAT,
            "number": self.number,
            "series": self.series.label,
            "game": self.series.title,
            "rules": self.series.rules,
            "seed": self.series.seed,
            "rotation": self.rotation,
            "players": self.players,
            "scores": self.scores,
            "payoffs": self.payoffs,
            "ending": self.ending,
            "forfeited_by": self.forfeited_by,
            "reason": self.reason,
            "plies": len(self.moves),
            "moves": self.moves,
        } | ({} if self.deal is None else {"deal": self.deal})
