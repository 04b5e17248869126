"""What the players that are programs share."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from outplay.errors import Resignation
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, own_moves
from outplay.position.history import History, TimeLeft
from outplay.position.notation import move_named
from outplay.programs.conversation import Conversation, command_from
from outplay.rules.sampling import copy_move
from outplay.support import options

DEFAULT_SECONDS = 1.0
_PATIENCE = 60.0  # beyond twice its time


class Program:
    """It is started for its first move, and plays one game at a time."""

    protocol: ClassVar[str]
    _asks_for = ("history", "clock")
    _farewell: ClassVar[tuple[str, ...]] = ()

    def __init__(self, command: str, time: float | None, **settings: object) -> None:
        self.name = f"{self.protocol}:{command}"
        self.time = None if time is None else options.positive_number("time", time)
        self.patience = _PATIENCE
        """A referee that watches for hangs itself makes this infinite."""
        self.is_vetted = False
        """A referee has called `require_suited` already."""
        self._command, self._settings = command_from(command), settings
        self._conversation: Conversation | None = None

    @property
    def title(self) -> str:
        return Path(self._command[0]).stem

    def require_suited(self, game: AnyGame, position: str | None) -> None:
        """Raises `OptionError` if the protocol can't carry this game."""

    def start(self) -> Conversation:
        """A referee calls it first, so that starting costs no time on the clock."""
        if self._conversation is None:
            self._conversation = Conversation(self._command)
            self._greet(self._conversation)
        return self._conversation

    def choose(
        self, game: AnyGame, history: History | None = None, clock: TimeLeft | None = None
    ) -> Any:
        """Without a `history`, `game` is taken for the starting position."""
        position = adapted(game)
        if history is None:
            history = History()
            history.start = game
        if not self.is_vetted:
            self.require_suited(position, history.position)
            self.is_vetted = True
        try:
            answer, legal = self._ask(self.start(), position, history, clock)
            if answer not in legal:
                if answer.lower() == "resign":
                    raise Resignation
                some = ", ".join(list(legal)[:12]) + ", ..." * (len(legal) > 12)
                raise self.start().fault(f"played {answer[:60]!r}, but the legal moves are {some}")
        except BaseException:
            self.close()
            raise
        return own_moves(game, position, [legal[answer]])[0]

    def close(self) -> None:
        conversation, self._conversation = self._conversation, None
        if conversation:
            conversation.close(*self._farewell)

    def identity(self) -> list[Any]:
        """For a store. A file in the command counts by its content, and not by its path."""
        return [self.protocol, list(map(_content, self._command)), self.time, self._settings]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_conversation": None}

    def __repr__(self) -> str:
        return self.name

    def _greet(self, conversation: Conversation) -> None:
        raise NotImplementedError

    def _ask(
        self, conversation: Conversation, game: AnyGame, history: History, clock: TimeLeft | None
    ) -> tuple[str, Mapping[str, Any]]:
        """Its answer, and the legal moves as the protocol spells them."""
        raise NotImplementedError

    def _hear(self, conversation: Conversation, clock: TimeLeft | None = None) -> Iterator[str]:
        allowed = clock.remaining if clock else 2 * (self.time or DEFAULT_SECONDS)
        return conversation.lines(allowed + self.patience)


class Speller:
    """Follows a history, and keeps its moves as a protocol spells them."""

    def __init__(self, start: AnyGame, spell: Callable[[AnyGame], Mapping[str, Any]]) -> None:
        self._start, self._spell = adapted(start), spell
        self._game, self._names, self._texts = copy_game(self._start), list[str](), list[str]()

    def texts(self, history: History) -> list[str]:
        names = [ply.name for ply in history]
        if names[: len(self._names)] != self._names:  # moves were taken back
            self._game, self._names, self._texts = copy_game(self._start), [], []
        for name in names[len(self._names) :]:
            move = move_named(self._game, name)
            self._texts.append(next(t for t, m in self._spell(self._game).items() if m == move))
            self._names.append(name)
            self._game.play(copy_move(move))
        return self._texts[:]


def _content(word: str) -> str:
    if not os.path.isfile(word) or word.lower().endswith(".log"):  # it writes that one itself
        return word
    with open(word, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
