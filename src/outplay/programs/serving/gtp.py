"""Answering in GTP, version 2."""

import importlib.metadata
from collections.abc import Callable, Iterable

from outplay.errors import OutplayError
from outplay.position.history import TimeLeft
from outplay.position.notation import move_named
from outplay.position.presenting import Presenter
from outplay.programs.notation import Vertices, require_two_open_sides, texts_by_name
from outplay.programs.serving.seat import Seat
from outplay.rules import checked
from outplay.support.tracebacks import describe

_COLOURS = {"b": 0, "black": 0, "w": 1, "white": 1}
_SHARE_OF_A_PERIOD = 0.85


class _Failure(Exception):
    """With the protocol's own words for it."""


def serve_gtp(seat: Seat, lines: Iterable[str], say: Callable[[str], object]) -> None:
    require_two_open_sides(seat.game, "GTP")
    engine = _Engine(seat)
    for line in lines:
        words = line.partition("#")[0].split()
        number = words.pop(0) if words and words[0].isdecimal() else ""
        if not words:
            continue
        try:
            say(f"={number} {engine.obey(*words)}\n")
        except _Failure as failure:
            say(f"?{number} {failure}\n")
        except Exception as error:
            say(f"?{number} {' '.join(describe(error).split())}\n")
        if words[0] == "quit":
            return


class _Engine:
    def __init__(self, seat: Seat) -> None:
        self._seat, self._vertices = seat, Vertices(seat.game)
        self._clocks: dict[int, tuple[float, int]] = {}
        """Each side's seconds, and the moves to make in them; 0 for the rest of the game."""
        self._period: tuple[float, int] = 0, 0
        seat.warm_up()
        # Each with the kinds of its arguments.
        self._commands: dict[str, tuple[Callable[..., object], list[Callable[[str], object]]]] = {
            "protocol_version": (lambda: 2, []),
            "name": (lambda: "Outplay", []),
            "version": (lambda: importlib.metadata.version("outplay"), []),
            "known_command": (lambda name: str(name in self._commands).lower(), [str]),
            "list_commands": (lambda: "\n".join(self._commands), []),
            "quit": (lambda: None, []),
            "boardsize": (self._boardsize, [int]),
            "clear_board": (lambda: seat.set_up(None), []),
            "komi": (self._komi, [float]),
            "play": (self._play, [_colour, str.lower]),
            "genmove": (self._genmove, [_colour]),
            "undo": (self._undo, []),
            "showboard": (self._showboard, []),
            "final_score": (self._final_score, []),
            "time_settings": (self._time_settings, [float, float, int]),
            "time_left": (
                lambda side, *left: self._clocks.update({side: left}),
                [_colour, float, int],
            ),
        }

    def obey(self, name: str, *words: str) -> object:
        if name not in self._commands:
            raise _Failure("unknown command")
        action, kinds = self._commands[name]
        try:
            arguments = [kind(word) for kind, word in zip(kinds, words, strict=True)]
        except (ValueError, KeyError):
            raise _Failure("syntax error") from None
        return "" if (reply := action(*arguments)) is None else reply

    def _boardsize(self, size: int) -> None:
        if size != self._vertices.size:
            try:
                is_set = self._seat.set_option(("size", "board_size", "n"), size)
            except (OutplayError, ValueError):
                is_set = False
            if not is_set:
                raise _Failure("unacceptable size")
            self._vertices = Vertices(self._seat.game)
        self._seat.set_up(None)
        self._seat.warm_up()

    def _komi(self, komi: float) -> None:
        """A game with no such option keeps its own."""
        names = self._seat.record.names[:]
        if self._seat.set_option(("komi",), komi):
            self._seat.warm_up()
            for name in names:
                self._seat.record._play(move_named(self._seat.game, name))

    def _has_turn(self, side: int) -> bool:
        """GTP lets either side move. Here the other must be able to pass."""
        record = self._seat.record
        if record.turn == 1 - side and "pass" in (legal := self._vertices.of(self._seat.game)):
            record._play(legal["pass"])
        return record.turn == side

    def _play(self, side: int, vertex: str) -> None:
        record, before = self._seat.record, len(self._seat.record.names)
        if vertex == "pass" and record.turn != side:
            return  # the rules have passed for it, or the game is over
        if not (self._has_turn(side) and vertex in (legal := self._vertices.of(self._seat.game))):
            if len(record.names) > before:
                record.undo((0, 1))
            raise _Failure("illegal move")
        record._play(legal[vertex])

    def _genmove(self, side: int) -> str:
        if not self._has_turn(side):
            return "pass"
        texts = texts_by_name(self._seat.game, self._vertices.of(self._seat.game))
        seconds, moves = self._clocks.get(side, (0, 0))
        seconds, moves = (seconds, moves) if seconds else self._period
        if moves:
            return texts[self._seat.move(time=_SHARE_OF_A_PERIOD * seconds / moves)]
        # Times are rounded down, so a clock at 0 may still have some.
        clock = TimeLeft(seconds or 0.1, 0, seconds) if side in self._clocks else None
        return texts[self._seat.move(clock)]

    def _undo(self) -> None:
        if not self._seat.record.undo((0, 1)):
            raise _Failure("cannot undo")

    def _showboard(self) -> str:
        lines = Presenter(self._seat.game).text(self._seat.game, None).splitlines()
        return "\n" + "\n".join(line for line in lines if line.strip())

    def _final_score(self) -> str:
        if not self._seat.game.is_over():
            raise _Failure("cannot score")
        black, white = checked.payoffs(self._seat.game)
        return "0" if black == white else f"{'BW'[white > black]}+{abs(black - white):g}"

    def _time_settings(self, main: float, period: float, moves: int) -> None:
        is_unlimited = (period and not moves) or not (main or period)
        self._period = (period, moves) if period and moves else (0, 0)
        self._clocks = {} if is_unlimited else dict.fromkeys((0, 1), (main, 0))


def _colour(word: str) -> int:
    return _COLOURS[word.lower()]
