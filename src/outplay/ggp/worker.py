"""The program of a process that follows one match and searches for our moves."""

import contextlib
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from outplay.engine.threads import limited_by
from outplay.errors import IllegalMoveError, OptionError, OutplayError
from outplay.gdl.game import GdlGame
from outplay.gdl.rulebook import open_rulebook
from outplay.ggp.warm_up import warm_up
from outplay.introspect.copying import copy_game
from outplay.players.auto import Auto
from outplay.position.views import seen_by
from outplay.support.systems import system

SOURCE = "the rule sheet"

_WIND_DOWN = 0.1  # seconds that a search may take to stop


class Setup(NamedTuple):
    """The first message to a worker. Each later one is a `Turn`."""

    rules: str
    role: int
    dice: int | None
    """The role whose moves the manager draws at random."""
    options: dict[str, Any]
    """For `Auto`."""
    ground: bool = True
    """If not, the prover is used, which needs no preparation."""


class Turn(NamedTuple):
    number: int
    """0 for the start clock."""
    joint: list[str] | None
    deadline: float
    """By `time.monotonic`, which all processes share."""


class Report(NamedTuple):
    """One comes as soon as the position is known, and then one for each better move."""

    turn: int
    move: str | None = None
    final: bool = False
    refusal: OutplayError | None = None
    """What is wrong with the manager's moves, which have changed nothing."""


Message = Report | Warning | OutplayError
"""After an error, the worker can't go on."""


def serve(descriptor: int, parent: int) -> None:
    system.end_with(parent)
    connection = system.inherited_connection(descriptor)
    warnings.showwarning = lambda message, *_, **__: connection.send(Warning(str(message)))
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            warm_up()
            connection.send(Report(turn=-1))  # it is ready for a match
            follower = _Follower(connection.recv(), connection.send)
            while True:
                follower.take(connection.recv())
        except OutplayError as error:
            connection.send(error)


class _Follower:
    def __init__(self, setup: Setup, send: Callable[[Message], None]) -> None:
        book = open_rulebook(setup.rules, SOURCE, setup.ground, not setup.ground, setup.dice)
        self._game, self._player = GdlGame._of(book), Auto(**setup.options)
        self._role, self._send = setup.role, send

    def take(self, turn: Turn) -> None:
        def seconds_left() -> float:
            return turn.deadline - _WIND_DOWN - time.monotonic()

        try:
            legal = self._advance(turn.joint) if turn.number else ()
        except (IllegalMoveError, OptionError) as error:
            self._send(Report(turn.number, refusal=error))
            return
        best = legal[0] if legal else None
        self._send(Report(turn.number, best))
        try:
            with limited_by(seconds_left):
                if not turn.number:
                    while seconds_left() > 0 and not self._player.analyze(self._game).exact:
                        pass
                elif len(legal) > 1 and seconds_left() > 0:
                    best = self._player.analyze(
                        seen_by(self._game, self._role),
                        lambda so_far: self._send(Report(turn.number, so_far.best)),
                    ).best
        except OutplayError as error:  # a flaw further on in the rules needn't lose this move
            self._send(Warning(str(error)))
            best = None
        self._send(Report(turn.number, best, final=True))

    def _advance(self, joint: list[str] | None) -> tuple[str, ...]:
        game: GdlGame = copy_game(self._game)
        if joint is not None:
            game.play_joint(joint)
        if game.is_over():
            raise OptionError("the game is over, so there is no move to make")
        self._game = game
        return game.moves_of(self._role)
