"""A match's clock, and its book of openings."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from outplay.errors import IllegalMoveError, OptionError
from outplay.game import AnyGame
from outplay.introspect.code_digest import digest
from outplay.introspect.copying import copy_game
from outplay.loading.files import decode, read_bytes
from outplay.position.notation import play_moves

MAX_OPENINGS_BYTES = 64 << 20

_MOVE_NUMBER = re.compile(r"(?<!\S)\d+\.+(?![\d.])")


class TimeControl(NamedTuple):
    seconds: float
    increment: float


def time_control(given: object) -> TimeControl | None:
    if given is None:
        return None
    try:
        parts: Any = given.split("+") if isinstance(given, str) else given
        numbers = list(map(float, parts if isinstance(parts, Sequence) else [parts]))
        seconds, increment = numbers if len(numbers) > 1 else (numbers[0], 0)
        if 0 < seconds < math.inf and 0 <= increment < math.inf:
            return TimeControl(seconds, increment)
    except (TypeError, ValueError, IndexError):
        pass
    raise OptionError(
        f"clock is seconds, with any increment after a +, as in 60+0.5; not {given!r}"
    )


class Openings(NamedTuple):
    lines: tuple[tuple[str, ...], ...]
    """The moves' names, of as many as the match will use."""
    digest: str
    """Of them all."""


def read_openings(
    given: str | os.PathLike[str] | Sequence[str], start: AnyGame, wanted: int
) -> Openings:
    """From a file's lines, or from a list of such lines."""
    source = "openings"
    if isinstance(given, str | os.PathLike):
        source = os.fspath(given)
        if os.path.isfile(source) and os.path.getsize(source) > MAX_OPENINGS_BYTES:
            raise OptionError(f"{source} is larger than the limit of {MAX_OPENINGS_BYTES >> 20} MB")
        given = decode(read_bytes(given)).splitlines()
    if not all(isinstance(line, str) for line in given):
        raise OptionError('openings is a file, or a list of text such as "e4 e5"')
    texts = ((number, " ".join(line.split())) for number, line in enumerate(given, start=1))
    numbered = [(number, text) for number, text in texts if text and not text.startswith("#")]
    if not numbered:
        raise OptionError(f"{source} has no opening; write the moves of one on each line")
    lines = []
    for number, text in numbered[:wanted]:
        try:
            lines.append(tuple(play_moves(game := copy_game(start), _MOVE_NUMBER.sub("", text))))
        except IllegalMoveError as error:
            raise OptionError(f"{source}, line {number}: {error}") from None
        if game.is_over():
            raise OptionError(f"{source}, line {number}: this opening ends the game")
    return Openings(tuple(lines), digest([text.casefold() for _, text in numbered]))
