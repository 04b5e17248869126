"""The closing match: as many quick games as fit in a share of the time spent on learning."""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from outplay.arena.game_source import GameSource
from outplay.arena.playing.entrants import enter
from outplay.arena.playing.plan import Plan
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.rating.tally import shares
from outplay.arena.storing.writing import MATCH
from outplay.engine.threads import Clock
from outplay.errors import OutplayError
from outplay.learning.result import Measurement
from outplay.network.estimate import LearntEstimate, Trial
from outplay.players.auto import Auto
from outplay.support.statistics import Sample

MOST_GAMES = 200

_LEAST_GAMES, _WANTED_GAMES = 16, 80
_OVERRUN = 3  # of its time, to reach the least games and a verdict
_MOVE_SECONDS = 0.005, 0.01, 0.02
_BRIDGED_MOVE_SECONDS = 0.02


@dataclass(frozen=True)
class ClosingMatch:
    plan: Plan
    """Without its entrants."""
    seconds: float
    jobs: int
    plies: float
    """In a usual game."""
    compiled: bool
    compile: bool

    @property
    def _move_seconds(self) -> float:
        if not self.compiled:
            return _BRIDGED_MOVE_SECONDS
        affordable = self.seconds * self.jobs / (_WANTED_GAMES * self.plies)
        return max((each for each in _MOVE_SECONDS if each <= affordable), default=_MOVE_SECONDS[0])

    def play(
        self,
        new: LearntEstimate,
        old: LearntEstimate | None,
        show: Callable[[Measurement], object],
    ) -> Measurement:
        trusted = replace(new, _trial=Trial(games=1))  # or auto might choose to play without it
        seats, against = self.plan.seats, "auto without a learnt estimate"
        if old:
            against = "auto with the earlier estimate"
        players = [
            Auto(time=self._move_seconds, threads=1, estimate=estimate, compile=self.compile)
            for estimate in (trusted, *[old] * max(seats - 1, 1))
        ]
        plan = replace(
            self.plan, entrants=enter(self.plan.game, players), rotations=MOST_GAMES // len(players)
        )
        scores, clock = Sample(shares=True), None
        source = GameSource(jobs=self.jobs)
        with source, contextlib.closing(source.games(plan, MATCH)) as games:
            while rotation := list(itertools.islice(games, len(players))):
                clock = clock or Clock(None)  # the first games wait for compiled code
                scores.add(_score(rotation))
                found, played = scores.estimate(), int(scores.count) * len(players)
                interval = found.value, *found.interval
                result = Measurement(
                    against, played, self._move_seconds, *interval, even=1 / len(players)
                )
                show(result)
                is_enough = played >= _LEAST_GAMES and result.verdict != "unclear"
                if clock.elapsed() > self.seconds * (1 if is_enough else _OVERRUN):
                    break
        return result


def _score(rotation: Sequence[PlayedGame]) -> float:
    """The first entrant's."""
    for game in rotation:
        if game.forfeited_by is not None:
            raise OutplayError(f"the closing match could not be played: {game.reason}")
    if len(rotation[0].seating) > 1:
        return sum(shares(game)[game.seating.index(0)] for game in rotation) / len(rotation)
    new, old = (game.payoffs or [] for game in rotation)  # any ending is better than none
    return 0.5 if new == old else float(new > old)
