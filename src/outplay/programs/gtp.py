"""An engine for Go, Hex or Othello, by the Go Text Protocol, version 2."""

import math
from collections.abc import Mapping
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame, unwrapped
from outplay.kinds import adapted
from outplay.position.history import History, TimeLeft
from outplay.programs.base import DEFAULT_SECONDS, Program, Speller
from outplay.programs.conversation import Conversation
from outplay.programs.notation import Vertices, require_two_open_sides
from outplay.rules import checked
from outplay.support.options import whole_number

COLOURS = ("black", "white")


class GtpProgram(Program):
    """time: seconds for a move, where there is no clock. GTP counts only whole ones.

    size, komi: if the game doesn't show them. setup: commands to send first, with `;` between.
    """

    protocol = "gtp"
    _farewell = ("quit",)

    def __init__(
        self,
        command: str,
        *,
        time: float | None = None,
        size: int | None = None,
        komi: float | None = None,
        setup: str = "",
    ) -> None:
        self._size, self._komi = size and whole_number("size", size, 1, 26), komi
        self._setup = [" ".join(c.split()) for c in setup.strip("\"'").split(";") if c.strip()]
        super().__init__(command, time, size=size, komi=komi, setup=self._setup)
        self._notation: tuple[Vertices, Speller] | None = None
        self._on_its_board: list[str] | None = None

    def require_suited(self, game: AnyGame, position: str | None) -> None:
        require_two_open_sides(game, "GTP")
        if position is not None:
            raise OptionError("GTP starts from an empty board; give moves, and not a position")
        Vertices(game)

    def _greet(self, conversation: Conversation) -> None:
        self._command_it(conversation, "protocol_version")
        self._notation = self._on_its_board = None

    def _ask(
        self, conversation: Conversation, game: AnyGame, history: History, clock: TimeLeft | None
    ) -> tuple[str, Mapping[str, Any]]:
        if self._notation is None:
            vertices = Vertices(start := adapted(history.start))
            self._notation = vertices, Speller(start, vertices.of)
        vertices, speller = self._notation
        texts, colour = speller.texts(history), COLOURS[checked.turn(game)]
        plays = [f"{COLOURS[ply.player]} {text}" for ply, text in zip(history, texts, strict=True)]
        known = self._on_its_board
        if known is None or plays[: len(known)] != known:
            self._new_game(conversation, game, vertices.size, clock)
            known = []
        for play in plays[len(known) :]:
            self._command_it(conversation, f"play {play}")
        if clock:
            self._command_it(conversation, f"time_left {colour} {int(clock.remaining)} 0", False)
        answer = self._command_it(conversation, f"genmove {colour}", clock=clock).lower()
        self._on_its_board = [*plays, f"{colour} {answer}"]
        return answer, vertices.of(game)

    def _new_game(
        self, conversation: Conversation, game: AnyGame, size: int, clock: TimeLeft | None
    ) -> None:
        komi = _komi_of(unwrapped(game)) if self._komi is None else self._komi
        commands = [f"boardsize {self._size or size}", "clear_board"]
        for command in (*commands, *([] if komi is None else [f"komi {komi:g}"]), *self._setup):
            self._command_it(conversation, command)
        each = math.ceil(self.time or DEFAULT_SECONDS)
        times = f"{math.ceil(clock.remaining)} 0 0" if clock else f"0 {each} 1"
        self._command_it(conversation, f"time_settings {times}", False)

    def _command_it(
        self,
        conversation: Conversation,
        command: str,
        must_succeed: bool = True,
        clock: TimeLeft | None = None,
    ) -> str:
        conversation.say(command)
        lines = self._hear(conversation, clock)
        first = next(line for line in lines if line[:1] in ("=", "?"))
        next(line for line in lines if not line)  # an empty line ends the reply
        if first[0] == "?" and must_succeed:
            raise conversation.fault(f"refused {command!r}: {first[1:].strip()[:100]!r}")
        return first[1:].strip()


def _komi_of(rules: Any) -> float | None:
    library = getattr(getattr(rules, "state", None), "get_game", None)  # OpenSpiel's
    komi = library().get_parameters().get("komi") if library else getattr(rules, "komi", None)
    return komi if isinstance(komi, int | float) else None
