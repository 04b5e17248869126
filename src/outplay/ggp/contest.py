"""One match: following the manager's moves, and choosing ours before the clock runs out."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from outplay.auto import Auto
from outplay.engine.crew import limited_by
from outplay.errors import OptionError, OutplayError
from outplay.gdl.game import GdlGame
from outplay.gdl.sheet import read_sheet

log = logging.getLogger("outplay.ggp")

_LEAST_MARGIN, _MARGIN_SHARE, _MOST_MARGIN = 0.35, 0.1, 2.0  # of a clock, left for the network
_WIND_DOWN = 0.1  # seconds that a search may take to stop
_SOURCE = "the rule sheet"


def _usable(clock: float) -> float:
    return max(clock - min(max(clock * _MARGIN_SHARE, _LEAST_MARGIN), _MOST_MARGIN), clock / 2)


def _in_background(work: Callable[[], object]) -> threading.Thread:
    def run() -> None:
        try:
            work()
        except OutplayError as error:
            log.warning("%s", error)

    thread = threading.Thread(target=run, name="outplay-ggp", daemon=True)
    thread.start()
    return thread


class Contest:
    """Anything slow runs on another thread, so that an answer never waits for it.

    Until the sheet is grounded, the match is played by the slow reasoner.
    """

    def __init__(self, rules: str, role: str, play_clock: float, options: dict[str, Any]) -> None:
        sheet = read_sheet(rules, _SOURCE)
        roles = [sheet.spelt(term) for term in sheet.roles]
        if role.lower() not in map(str.lower, roles):
            raise OptionError(f"there is no role {role}; the sheet has {', '.join(roles)}")
        self.play_clock = play_clock
        self._rules, self._role = rules, list(map(str.lower, roles)).index(role.lower())
        self._player = Auto(time=_usable(play_clock), **options)
        self._history: list[list[str]] = []
        self._game: GdlGame | None = None
        self._grounded: GdlGame | None = None
        self._problem: OutplayError | None = None
        self._ended = False
        self._thinker = self._grounder = _in_background(self._ground)

    def _ground(self) -> None:
        try:
            self._grounded = GdlGame(self._rules, _SOURCE)
        except OutplayError as error:
            self._problem = error

    def prepare(self, received: float, start_clock: float) -> None:
        """Use the start clock. Raises if the sheet turns out to be unplayable."""
        deadline = received + _usable(start_clock)
        self._grounder.join(max(deadline - time.monotonic(), 0))
        if self._problem:
            raise self._problem

        def ponder() -> None:
            game = self._position()
            with self._until(deadline):
                while self._seconds_left(deadline) > 0 and not self._player.analyze(game).exact:
                    pass

        self._thinker = _in_background(ponder if self._grounded else lambda: None)
        self._thinker.join(max(deadline - time.monotonic(), 0))

    def play(self, received: float, joint: list[str] | None) -> str:
        """Our move after the manager's. If those aren't legal, nothing changes."""
        deadline = received + _usable(self.play_clock)
        game = self._position()
        if joint is not None:
            game = game._as_seen_by(game.player)
            game.play_joint(joint)
        if game.is_over():
            raise OptionError("the game is over, so there is no move to make")
        legal = game.moves_of(self._role)
        if joint is not None:
            self._game = game
            self._history.append(joint)
        best = [legal[0]]

        def think() -> None:
            with self._until(deadline):
                seen = game._as_seen_by(self._role)
                best.append(
                    self._player.analyze(seen, lambda so_far: best.append(so_far.best)).best
                )

        if len(legal) > 1:
            self._thinker.join(max(deadline - time.monotonic(), 0) / 2)
            if not self._thinker.is_alive():
                self._thinker = _in_background(think)
                self._thinker.join(max(deadline - time.monotonic(), 0))
        return best[-1]

    def end(self) -> None:
        self._ended = True

    def _position(self) -> GdlGame:
        fresh, self._grounded = self._grounded, None
        if fresh or self._game is None:
            game = fresh or GdlGame(self._rules, _SOURCE, ground=False)
            for joint in self._history:
                game.play_joint(joint)
            self._game = game
        return self._game

    def _seconds_left(self, deadline: float) -> float:
        return 0.0 if self._ended else deadline - _WIND_DOWN - time.monotonic()

    def _until(self, deadline: float) -> contextlib.AbstractContextManager[None]:
        return limited_by(lambda: self._seconds_left(deadline))
