"""What a bot may ask for besides the position: the moves so far, and its clock."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from outplay.game import AnyGame, SharedSteps, for_user, has_secrets, layer, luck_of, move_name
from outplay.introspect.copying import copy_game
from outplay.kinds import own_moves
from outplay.position.notation import move_named, play_moves
from outplay.position.views import HIDDEN, is_visible
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.support import signatures

_EXTRAS = ("history", "clock")


class Ply(NamedTuple):
    player: int
    """Or `CHANCE`."""
    name: str
    move: Any
    """None, with the name `(hidden)`, if the asker hasn't seen it."""


class History(list[Ply]):
    start: AnyGame = None
    """A copy of the position before the first move; None if it holds secrets or luck."""
    position: str | None = None
    """The text that the game was set up from, if any."""


class TimeLeft(NamedTuple):
    """In seconds."""

    remaining: float
    increment: float
    """Added after each move."""
    opponent: float
    """The least that another player has."""


def asked_for(player: Any) -> tuple[str, ...]:
    """A parameter with a default is the bot's own, as for a recursion."""
    if isinstance(declared := getattr(type(player), "_asks_for", None), tuple):
        return declared
    try:
        later = list(signatures.signature(player.choose).parameters.values())[1:]
    except (TypeError, ValueError):
        return ()
    return tuple(p.name for p in later if p.name in _EXTRAS and p.default is p.empty)


class Transcript:
    """The moves of one game, from which each seat's `History` is made."""

    def __init__(self, start: AnyGame, position: str | None = None) -> None:
        self._hides = bool(has_secrets(start) or layer(start, SharedSteps))
        self._start = None if has_secrets(start) or luck_of(start) is not None else copy_game(start)
        self._position = position
        self._plies: list[Ply] = []
        self._moves: list[Any] = []
        self._before: list[AnyGame] = []

    @classmethod
    def of_moves(cls, start: AnyGame, position: str | None, moves: str | None) -> "Transcript":
        transcript = cls(start, position)
        transcript.follow(copy_game(start), play_moves(copy_game(start), moves or ""))
        return transcript

    def continued(self) -> "Transcript":
        """A copy, to add to."""
        other: Transcript = object.__new__(Transcript)
        vars(other).update({k: v[:] if type(v) is list else v for k, v in vars(self).items()})
        return other

    def add(self, before: AnyGame, move: Any) -> None:
        (own,) = own_moves(None, before, [move])
        self._plies.append(Ply(checked.seat(before), move_name(before, move), own))
        self._moves.append(move)
        self._before += [copy_game(before)] if self._hides else []

    def follow(self, game: AnyGame, names: Sequence[str]) -> None:
        """Add these moves, and play them on `game`."""
        for name in names:
            self.add(game, move := move_named(game, name))
            game.play(copy_move(move))

    def seen_by(self, seat: int) -> History:
        history = History(self._plies)
        for ply, before in enumerate(self._before):
            if not is_visible(before, self._moves[ply:], seat):
                history[ply] = Ply(history[ply].player, HIDDEN, None)
        history.start = None if self._start is None else for_user(copy_game(self._start))
        history.position = self._position
        return history
