"""What the referee keeps for the players of one game: their clocks, and the moves so far."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from outplay.arena.playing.plan import Plan
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.players.pacing import seconds_for_a_move, with_limits, within
from outplay.position.history import History, TimeLeft
from outplay.support import activity

_GRACE = 1.0  # after a flag falls, before a player that is still thinking is stopped


class Clocks:
    """By team. Compiling costs no time."""

    def __init__(self, plan: Plan) -> None:
        self._control = plan.clock
        self._left = [plan.clock.seconds] * plan.seats if plan.clock else []

    def of(self, team: int) -> TimeLeft | None:
        if not self._control:
            return None
        others = [left for other, left in enumerate(self._left) if other != team]
        return TimeLeft(self._left[team], self._control.increment, min(others or self._left))

    def paced(self, player: Any, team: int) -> Any:
        clock = self.of(team)
        return with_limits(player, time=seconds_for_a_move(clock)) if clock else player

    def allowance(self, team: int) -> float:
        return self._left[team] + _GRACE

    def has_fallen(self, team: int) -> bool:
        return self._left[team] < 0

    @contextlib.contextmanager
    def running(self, team: int, is_built_in: bool) -> Iterator[None]:
        clock = self.of(team)
        assert clock
        meter = activity.compile_meter()
        with within(seconds_for_a_move(clock) if is_built_in else None):
            started = time.perf_counter() - meter.seconds_with_loading
            yield
        self._left[team] -= time.perf_counter() - meter.seconds_with_loading - started
        self._left[team] += clock.increment * (self._left[team] >= 0)


class Historian:
    """It follows the game on a copy of its own, and only when it is asked."""

    def __init__(self, plan: Plan, start: AnyGame) -> None:
        self._plan, self._start, self._followed = plan, start, 0
        self._game: AnyGame = None

    def history(self, names: list[str], seat: int) -> History:
        if self._game is None:
            assert self._plan.lead_in
            self._game, self._transcript = copy_game(self._start), self._plan.lead_in.continued()
        self._transcript.follow(self._game, names[self._followed :])
        self._followed = len(names)
        history = self._transcript.seen_by(seat)
        history.start = None if self._plan.maker else history.start  # it is of another deal
        return history
