"""What thinking is worth: a player against itself with half the effort, and against chance."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from outplay.arena.playing.referee import PlayedGame
from outplay.arena.rating.elo import elo
from outplay.players.base import BuiltInPlayer
from outplay.studying import records
from outplay.studying.results import Rung
from outplay.support.statistics import Estimate, Sample

_DOUBLINGS = 4
_LIMITS = "playouts", "nodes", "time"


class Level(NamedTuple):
    name: str
    player: Any


def steps(player: Any) -> list[tuple[Level, Level]]:
    """Each (weaker, stronger) pair up to `player`; none if it has no effort that can be halved."""
    given = player._given if isinstance(player, BuiltInPlayer) else {}
    limits = {name: given[name] for name in _LIMITS if given.get(name)}
    if not limits or given.get("depth"):
        return []
    levels = []
    for halvings in range(_DOUBLINGS, -1, -1):
        less = {
            name: limit / 2**halvings if name == "time" else limit >> halvings
            for name, limit in limits.items()
        }
        if all(less.values()):
            label = ", ".join(
                f"{limit:.3g} s" if name == "time" else f"{limit:,} {name}"
                for name, limit in less.items()
            )
            levels.append(Level(label, type(player)(*player._arguments, **given | less)))
    return list(itertools.pairwise(levels))


def rotation_scores(games: Sequence[PlayedGame]) -> list[float]:
    """Entrant 0's result in each rotation: its games share their dice, so they are one sample."""
    seats = len(games[0].seating)
    totals: dict[int, float] = defaultdict(float)
    for played, scores in zip(games, records.scores(games), strict=True):
        if 0 in played.seating:
            totals[played.ticket.rotation] += scores[played.seating.index(0)] / seats
        else:  # alone, the weaker player has a table of its own
            totals[played.ticket.rotation] -= scores[0]
    return list(totals.values())


def rung(stronger: str, weaker: str, sample: Sample, seats: int, among: int = 1) -> Rung:
    score, rating = sample.estimate(among), None
    if seats > 1:
        value, low, high = (_elo(share, seats) for share in (score.value, *score.interval))
        rating = Estimate(value, (low, high))
    return Rung(stronger, weaker, int(sample.count) * max(seats, 2), score, rating)


def _elo(share: float, seats: int) -> float:
    rating = elo(share, seats)
    return math.copysign(math.inf, share - 0.5) if rating is None else rating
