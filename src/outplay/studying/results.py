"""What a study finds, as plain data. Rates run from 0 to 1, and intervals are 95% ones.

A seat's score is its team's mean share of the win or, if there is only one, its mean payoff.
"""

from dataclasses import dataclass, field
from typing import Literal, Self

from outplay.support.statistics import Estimate

Fairness = Literal["edge", "fair", "no edge found", "unfinished", "one player"]


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float
    lowest: float
    quartiles: tuple[float, float, float]
    highest: float
    counts: list[tuple[float, int]]
    """Each value that came up, and how often."""


@dataclass(frozen=True)
class Seat:
    wins: int
    win_rate: float
    interval: tuple[float, float]
    score: Estimate
    """Its interval holds for all the seats, in all the variants, together."""
    payoffs: Spread | None


@dataclass(frozen=True)
class Branching:
    ply: int
    games: int
    """In which a player, and not the dice, made this ply."""
    mean: float
    fewest: int
    most: int


@dataclass(frozen=True)
class Opening:
    after: list[str]
    """The dice and the forced moves before this first real choice."""
    player: int
    move: str
    games: int
    score: Estimate | None
    stands_out: int
    """1 or -1 if it beats or trails the other choices there, allowing for all that are compared."""


@dataclass(frozen=True)
class MoveScore:
    """A move by its name, over all seats, in the turns that had a choice."""

    move: str
    offered: int
    chosen: int
    rate: Estimate | None
    random_rate: float
    """How often a random player would have taken those offers."""
    score: Estimate | None
    """Of the players who chose it at least once in a game."""
    score_otherwise: Estimate | None
    """Of those who were offered it, and never did."""
    difference: Estimate | None
    """Its interval allows for all the moves that were compared."""


@dataclass(frozen=True)
class Rung:
    """One stronger player at a table of weaker ones, from every seat in turn."""

    stronger: str
    weaker: str
    games: int
    score: Estimate
    """The stronger one's. In a one-player game, how much higher its payoff is."""
    elo: Estimate | None


@dataclass(frozen=True)
class Skill:
    over_random: Rung
    player: str
    """Whose thinking is doubled."""
    ladder: list[Rung]
    per_doubling: Rung
    """The whole ladder's games taken together."""


@dataclass(frozen=True)
class Fact:
    name: str
    ply: int
    player: int
    """The seat that it favours."""
    games: int
    score: float
    score_otherwise: float
    difference: Estimate
    """Its interval allows for all the facts that were compared."""


@dataclass(frozen=True)
class Exact:
    player: int
    outcome: str
    margin: float | None
    exploitability: float | None = None
    """If it is an equilibrium."""


@dataclass(frozen=True)
class Change:
    """A measure under one variant, less that under the first."""

    measure: Literal["score", "draw_rate", "mean_length", "per_doubling"]
    seat: int | None
    difference: Estimate
    """Its interval allows for all the changes that were compared."""
    fairer: int = 0
    """1 or -1 if the seat's score is shown to be nearer to an even share, or farther from it."""


@dataclass(frozen=True, repr=False)
class Findings:
    """`Study` adds the ways to show them."""

    game: str
    variant: str | None
    player: str
    seed: int
    opening_plies: int
    games: int
    distinct_games: int
    cut_off: int
    forfeits: int
    first_forfeit: str | None
    fairness: Fairness
    seats: list[Seat]
    draw_rate: float
    draw_interval: tuple[float, float]
    mean_length: float
    lengths: Spread
    branching: list[Branching]
    openings: list[Opening]
    skill: Skill
    facts: list[Fact]
    exact: Exact | None
    changes: list[Change] = field(default_factory=list)
    variants: list[Self] = field(default_factory=list)
    """With `vary`, a study for each value. The fields above are then those of the first."""
    moves: list[MoveScore] = field(default_factory=list)
    teams: list[list[int]] = field(default_factory=list)
    """The seats of each. Every `player` and `seat` in a study is the first seat of a team."""
    unsolved: str | None = None
    """Why `exact` is None, where the solver might have given it."""
    rule_cautions: list[str] = field(default_factory=list)

    @property
    def sides(self) -> list[Seat]:
        """One of `seats` for each team. Partners have the same figures."""
        return [self.seats[team[0]] for team in self.teams] or self.seats
