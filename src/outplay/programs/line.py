"""A program that speaks Outplay's line protocol, which docs/programs.md defines."""

from collections.abc import Iterator, Mapping
from typing import Any

from outplay.game import AnyGame, has_secrets
from outplay.position.history import History, TimeLeft
from outplay.position.notation import named_moves
from outplay.position.views import text_for
from outplay.programs.base import DEFAULT_SECONDS, Program
from outplay.programs.conversation import Conversation
from outplay.rules import checked

VERSION = "1"


def field(text: object) -> str:
    """With no tab or line break in it."""
    return " ".join(str(text).split())


def _line(*fields: object) -> str:
    return "\t".join(map(field, fields))


class LineProgram(Program):
    """time: the seconds that it is told to take over a move, where there is no clock."""

    protocol = "program"

    def __init__(self, command: str, *, time: float | None = None) -> None:
        super().__init__(command, time)

    def _greet(self, conversation: Conversation) -> None:
        conversation.say(_line("outplay", VERSION))
        if (reply := next(_answers(self._hear(conversation)))).lower() != "ready":
            raise conversation.fault(
                f"answered {reply[:60]!r} to the line protocol's greeting, and not 'ready'. "
                "For another protocol, name it as gtp:COMMAND or uci:COMMAND"
            )

    def _ask(
        self, conversation: Conversation, game: AnyGame, history: History, clock: TimeLeft | None
    ) -> tuple[str, Mapping[str, Any]]:
        legal, seat = {field(name): move for name, move in named_moves(game)}, checked.seat(game)
        lines = [_line("player", seat)]
        lines += [_line("position", history.position)] if history.position is not None else []
        lines += [_line("moves", *(ply.name for ply in history)), _line("legal", *legal)]
        lines += [_line("view", *text_for(game, seat).splitlines())] if has_secrets(game) else []
        if clock:
            lines.append(_line("clock", *(f"{seconds:.3f}" for seconds in clock)))
        else:
            lines.append(_line("time", f"{self.time or DEFAULT_SECONDS:g}"))
        conversation.say(*lines, "go")
        answers = (line for line in self._hear(conversation, clock) if line.strip())
        return next(field(a) for a in answers if field(a) in legal or a[0] != "#"), legal


def _answers(lines: Iterator[str]) -> Iterator[str]:
    return (line.strip() for line in lines if line.strip() and not line.startswith("#"))
