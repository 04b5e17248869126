"""Answering in the line protocol."""

from collections.abc import Callable, Iterable

from outplay.errors import OptionError
from outplay.position.history import TimeLeft
from outplay.position.notation import parse_move
from outplay.position.views import HIDDEN
from outplay.programs.line import VERSION, field
from outplay.programs.serving.seat import Seat


def serve_lines(seat: Seat, lines: Iterable[str], say: Callable[[str], object]) -> None:
    told: dict[str, list[str]] = {}
    for line in lines:
        word, *fields = line.split("\t") if "\t" in line else line.split()
        if word == "outplay":
            if fields != [VERSION]:
                raise OptionError(f"this Outplay speaks version {VERSION} of the line protocol")
            seat.warm_up()
            say("ready")
        elif word == "go":
            say(field(_answer(seat, told)))
            told = {}
        else:
            told[word] = fields


def _answer(seat: Seat, told: dict[str, list[str]]) -> str:
    seat.set_up(" ".join(told["position"]) if "position" in told else None)
    for name in told.get("moves", ()):
        if name != HIDDEN:  # another's choice in the step that is being made
            seat.record.play(parse_move(seat.record.game, name))
    try:
        clock = TimeLeft(*map(float, told["clock"])) if "clock" in told else None
        limits = {"time": float(told["time"][0])} if "time" in told else {}
        player = int(told["player"][0]) if "player" in told else None
    except (ValueError, TypeError, IndexError):
        raise OptionError("player and time take one number each, and clock three") from None
    return seat.move(clock, player, **limits)
