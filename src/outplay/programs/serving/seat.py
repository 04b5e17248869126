"""A player, and a game that is set up afresh by whoever is asking."""

import contextlib
import threading
from typing import Any

from outplay.engine.threads import stopped_by
from outplay.errors import OptionError
from outplay.game import AnyGame, has_secrets, luck_of
from outplay.kinds import adapted
from outplay.loading.games import GameMaker, find_game
from outplay.loading.players import load_player
from outplay.players.base import BuiltInPlayer
from outplay.players.pacing import seconds_for_a_move, with_limits, within
from outplay.position.history import TimeLeft, Transcript
from outplay.position.record import Record
from outplay.position.views import as_known_to
from outplay.support import signatures


class Seat:
    def __init__(self, game: str, player: str | None) -> None:
        self._maker, self._player = find_game(game), load_player(player)
        self._limited: tuple[dict[str, float], Any] = {}, self._player
        self.set_up(None)
        if has_secrets(self.game) or luck_of(self.game) is not None or self._maker.dealer.draws():
            raise OptionError(
                "an engine is told only the moves, which don't give this game's deal or its draws"
            )

    @property
    def game(self) -> AnyGame:
        return adapted(self.record.game)

    def set_up(self, position: str | None) -> None:
        self.record = Record(start := self._maker.at(position))
        self.record._lead_in = Transcript(start, position)

    def set_option(self, names: tuple[str, ...], value: float) -> bool:
        """Set the first of these options that the game has, and start again."""
        taken = signatures.signature(self._maker.make).parameters
        if (name := next((name for name in names if name in taken), None)) is None:
            return False
        maker = GameMaker(self._maker.make, self._maker.arguments | {name: value})
        maker.at()
        self._maker = maker
        self.set_up(None)
        return True

    def warm_up(self) -> None:
        """Compile now, before any clock runs."""
        player: Any = self._player
        if isinstance(self._player, BuiltInPlayer) and self.record.turn >= 0:
            (at_once := threading.Event()).set()
            with stopped_by(at_once), contextlib.suppress(OptionError):
                Record(self.game).ask(player)

    def move(self, clock: TimeLeft | None = None, seat: int | None = None, **limits: float) -> str:
        """Choose a move, play it, and return its name. `seat` is for a joint step."""
        seconds = seconds_for_a_move(clock) if clock else limits.get("time")
        limits |= {} if seconds is None else {"time": seconds}
        earlier = self._limited[0]
        is_enough = (
            earlier.keys() == limits.keys() == {"time"} and earlier["time"] >= limits["time"]
        )
        if not is_enough and limits != earlier:  # a new player has to start its search afresh
            self._limited = limits, with_limits(self._player, **limits)
        if seat is not None and seat != self.record.turn:
            self.record = Record(as_known_to(self.game, seat))
        with within(seconds):
            return self.record.ask(self._limited[1], clock)
