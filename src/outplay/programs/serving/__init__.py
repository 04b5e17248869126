"""The other end of the protocols: a player as an engine, for a GUI or another referee."""

import itertools
from collections.abc import Callable, Iterable

from outplay.errors import OptionError
from outplay.programs.serving.gtp import serve_gtp
from outplay.programs.serving.line import serve_lines
from outplay.programs.serving.seat import Seat
from outplay.programs.serving.uci import serve_uci

PROTOCOLS = {"line": serve_lines, "gtp": serve_gtp, "uci": serve_uci}


def serve_engine(
    game: str,
    player: str | None,
    lines: Iterable[str],
    say: Callable[[str], object],
    protocol: str | None = None,
) -> None:
    """Answer `lines` until they end, or say to quit. By default the first tells the protocol."""
    if protocol is not None and protocol not in PROTOCOLS:
        raise OptionError(f"protocol must be one of {', '.join(PROTOCOLS)}, not {protocol!r}")
    seat = Seat(game, player)
    heard = (text for line in lines if (text := line.strip(" \r\n\ufeff")))
    if (first := next(heard, None)) is not None:
        guess = {"outplay": "line", "uci": "uci"}.get(" ".join(first.split()[:1]).lower(), "gtp")
        PROTOCOLS[protocol or guess](seat, itertools.chain([first], heard), say)
