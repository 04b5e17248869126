"""The manager's requests and our replies, as text."""

import math
import re
import threading
import time
from collections.abc import Callable
from typing import Any

from outplay.errors import OptionError
from outplay.gdl import kif
from outplay.gdl.kif import Term
from outplay.ggp.match import Match, log
from outplay.ggp.pool import Pool
from outplay.players.auto import Auto

_LONGEST_CLOCK = 86_400
_SILENT_CLOCKS, _SILENT_SECONDS = 3, 60  # after this much silence, a match gives way to a new one


class GgpPlayer:
    """Plays one match at a time. `options` are those of `Auto`, apart from its limits."""

    def __init__(self, name: str = "outplay", **options: Any) -> None:
        if not re.fullmatch(r"[\w.-]+", name):
            raise OptionError(f"a name may have only letters, digits, . _ and -, unlike {name!r}")
        self._name, self._options = name, options
        self._lock, self._moving = threading.Lock(), threading.Lock()
        self._match: tuple[str, Match] | None = None
        self._expires = 0.0
        Auto(time=1, **options)  # checks them
        self._pool = Pool()

    def close(self) -> None:
        with self._lock:
            if self._match:
                self._match[1].end()
            self._pool.close()

    def answer(self, request: str, received: float | None = None) -> str:
        """`received` is when the request arrived, by `time.monotonic`. Raises `OutplayError`."""
        received = time.monotonic() if received is None else received
        forms = kif.read(request, "the request")
        if len(forms) != 1 or not isinstance(term := forms[0].term, tuple) or not term:
            raise OptionError("a request must be one bracketed message, such as (INFO)")
        handlers: dict[Term, tuple[str, Callable[..., str]]] = {
            "info": ("", self._info),
            "ping": ("", lambda _: "ready"),
            "preview": ("rules clock", lambda *_: "ready"),
            "start": ("id role rules startclock playclock", self._start),
            "play": ("id moves", self._play),
            "stop": ("id moves", lambda _, match_id, moves: self._end(match_id, "done")),
            "abort": ("id", lambda _, match_id: self._end(match_id, "aborted")),
        }
        keyword, *arguments = term
        if kif.folded(keyword) not in handlers:
            known = ", ".join(str(name).upper() for name in handlers)
            raise OptionError(f"there is no request {kif.written(keyword)[:40]}; there are {known}")
        form, handler = handlers[kif.folded(keyword)]
        if len(arguments) != len(form.split()):
            raise OptionError(f"the request must have the form ({f'{keyword} {form}'.strip()})")
        return handler(received, *arguments)

    def _current(self, match_id: Term) -> Match | None:
        return self._match[1] if self._match and self._match[0] == _id(match_id) else None

    def _is_busy(self) -> bool:
        """Silence doesn't end a match, as a person may think for any time."""
        return self._match is not None and time.monotonic() <= self._expires

    def _info(self, received: float) -> str:
        with self._lock:
            return f"((name {self._name}) (status {'busy' if self._is_busy() else 'available'}))"

    def _start(
        self, received: float, match_id: Term, role: Term, rules: Term, *clocks: Term
    ) -> str:
        start_clock, play_clock = map(_seconds, clocks)
        if isinstance(rules, str):
            raise OptionError("the rules must be a bracketed list")
        with self._lock:
            if self._is_busy():
                return "busy"
            text = "\n".join(map(kif.written, rules))  # so an error's line is its rule's number
            match = Match(text, kif.written(role), play_clock, self._options, self._pool)
            if self._match:
                log.info("Match %s was abandoned", self._match[0])
                self._match[1].end()
            self._match = _id(match_id), match
            self._expect_word(match, start_clock)
        log.info("Match %s starts, as %s", _id(match_id), kif.written(role))
        try:
            with self._moving:
                match.prepare(received, start_clock)
        except Exception:
            self._end(match_id, "refused")
            raise
        return "ready"

    def _play(self, received: float, match_id: Term, moves: Term) -> str:
        with self._lock:
            if (match := self._current(match_id)) is None:
                return "busy"
            self._expect_word(match, 0)
        if isinstance(moves, str) and moves.lower() != "nil":
            raise OptionError("the moves must be NIL, or a bracketed list with one for each role")
        with self._moving:
            joint = None if isinstance(moves, str) else list(map(kif.written, moves))
            move = match.play(received, joint)
        log.info("Played %s after %.1f s", move, time.monotonic() - received)
        return move

    def _end(self, match_id: Term, reply: str) -> str:
        with self._lock:
            if (match := self._current(match_id)) is None:
                return "busy"
            match.end()
            self._match = None
        log.info("Match %s: %s", _id(match_id), reply)
        return reply

    def _expect_word(self, match: Match, seconds: float) -> None:
        patience = _SILENT_CLOCKS * match.play_clock + _SILENT_SECONDS
        self._expires = time.monotonic() + seconds + patience


def _id(term: Term) -> str:
    return kif.written(term).lower()


def _seconds(clock: Term) -> float:
    try:
        seconds = float(kif.written(clock))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _LONGEST_CLOCK:
        shown = kif.written(clock)[:40]
        raise OptionError(
            f"a clock must be seconds, above 0 and up to {_LONGEST_CLOCK}, not {shown}"
        )
    return seconds
