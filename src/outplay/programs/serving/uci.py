"""Answering in UCI. A search runs on a thread of its own, so that `stop` can end it."""

import threading
from collections.abc import Callable, Iterable

from outplay.engine.threads import stopped_by
from outplay.errors import IllegalMoveError, OptionError
from outplay.position.history import TimeLeft
from outplay.programs.notation import fen_of, require_two_open_sides, texts_by_name, uci_moves
from outplay.programs.serving.seat import Seat
from outplay.support.tracebacks import describe

_A_DAY = 86_400.0
_WAKE_SECONDS = 0.1


def serve_uci(seat: Seat, lines: Iterable[str], say: Callable[[str], object]) -> None:
    require_two_open_sides(seat.game, "UCI")
    engine = _Engine(seat, say)
    for line in lines:
        word, *rest = line.split() or [""]
        if word == "quit":
            engine.finish(at_once=True)
            return
        try:
            engine.obey(word, rest)
        except Exception as error:  # UCI has no way to refuse
            engine.complain(error)
    engine.finish(at_once=engine.is_endless)


class _Engine:
    def __init__(self, seat: Seat, say: Callable[[str], object]) -> None:
        self._seat, self._say, self._start = seat, say, fen_of(seat.game)
        self._search: threading.Thread | None = None
        self._stop, self._position = threading.Event(), ["startpos"]
        self.is_endless = False

    def obey(self, word: str, rest: list[str]) -> None:
        if word == "uci":
            self._say("id name Outplay\nid author The Outplay project\nuciok")
        elif word == "isready":
            if self._search is None:
                self._seat.warm_up()
            self._say("readyok")
        elif word in ("stop", "ponderhit"):
            self.finish(at_once=True)
        elif word == "position":
            self.finish(at_once=self.is_endless)
            self._position = rest
            self._set_up()
        elif word == "go":
            self.finish(at_once=self.is_endless)
            self._stop, self.is_endless = threading.Event(), bool({"infinite", "ponder"} & {*rest})
            self._search = threading.Thread(target=self._go, args=(rest,), daemon=True)
            self._search.start()

    def finish(self, at_once: bool) -> None:
        if at_once:
            self._stop.set()
        while self._search and self._search.is_alive():
            self._search.join(_WAKE_SECONDS)

    def complain(self, error: Exception) -> None:
        self._say(f"info string {' '.join(describe(error).split())}")

    def _set_up(self) -> None:
        words, seat = self._position, self._seat
        split = words.index("moves") if "moves" in words else len(words)
        fen = " ".join(words[1:split]) if words[:1] == ["fen"] else None
        seat.set_up(None if fen == self._start else fen)
        for text in words[split + 1 :]:
            if text not in (legal := uci_moves(seat.game)):
                raise IllegalMoveError(f"{text[:40]!r} is not legal")
            seat.record._play(legal[text])

    def _go(self, words: list[str]) -> None:
        best = "0000"
        try:
            self._set_up()
            game = self._seat.game
            if texts := texts_by_name(game, uci_moves(game)):
                with stopped_by(self._stop):
                    clock, limits = self._limits(words)
                    best = texts[self._seat.move(clock, None, **limits)]
        except Exception as error:
            self.complain(error)
        if self.is_endless:
            self._stop.wait()
        self._say(f"bestmove {best}")

    def _limits(self, words: list[str]) -> tuple[TimeLeft | None, dict[str, float]]:
        def number(name: str) -> int | None:
            try:
                return int(words[words.index(name) + 1]) if name in words else None
            except (ValueError, IndexError):
                raise OptionError(f"go {name} needs a whole number") from None

        if self.is_endless:
            return None, {"time": _A_DAY}
        limits: dict[str, float] = {n: v for n in ("depth", "nodes") if (v := number(n))}
        if milliseconds := number("movetime"):
            return None, limits | {"time": milliseconds / 1000}
        own, other = ("w", "b") if self._seat.record.turn == 0 else ("b", "w")
        if (left := number(f"{own}time")) is None:
            return None, limits
        times = left, number(f"{own}inc") or 0, number(f"{other}time") or left
        return TimeLeft(*(max(each, 0) / 1000 for each in times)), limits
