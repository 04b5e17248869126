"""A chess engine, by the Universal Chess Interface."""

from collections.abc import Mapping
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.position.history import History, TimeLeft
from outplay.programs.base import DEFAULT_SECONDS, Program, Speller
from outplay.programs.conversation import Conversation
from outplay.programs.notation import fen_of, require_two_open_sides, require_uci_moves, uci_moves
from outplay.rules import checked
from outplay.support.options import whole_number


class UciProgram(Program):
    """time, depth, nodes: limits for a move. With none and no clock, it takes a second.

    options: the engine's own, as in "Hash=64; Skill Level=3".
    """

    protocol = "uci"
    _farewell = ("quit",)

    def __init__(
        self,
        command: str,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        options: str = "",
    ) -> None:
        limits = {"depth": depth, "nodes": nodes}
        self._limits = {
            name: whole_number(name, n, 1) for name, n in limits.items() if n is not None
        }
        pairs = [item.partition("=") for item in options.strip("\"'").split(";") if item.strip()]
        if not all(name.strip() and equals for name, equals, _ in pairs) or "\n" in options:
            raise OptionError(f'options are written as "Hash=64; Threads=1", not {options!r}')
        self._options = {name.strip(): value.strip() for name, _, value in pairs}
        super().__init__(command, time, options=self._options, **self._limits)
        self._speller: Speller | None = None

    def require_suited(self, game: AnyGame, position: str | None) -> None:
        require_two_open_sides(game, "UCI")
        require_uci_moves(game)

    def _greet(self, conversation: Conversation) -> None:
        conversation.say("uci")
        known = set()
        for line in iter(self._hear(conversation).__next__, "uciok"):
            known.add(line.removeprefix("option name ").partition(" type ")[0].lower())
        for name, value in self._options.items():
            if name.lower() not in known:
                raise conversation.fault(f"has no option {name!r}")
            conversation.say(f"setoption name {name} value {value}")
        conversation.say("ucinewgame", "isready")
        next(line for line in self._hear(conversation) if line == "readyok")
        self._speller = None

    def _ask(
        self, conversation: Conversation, game: AnyGame, history: History, clock: TimeLeft | None
    ) -> tuple[str, Mapping[str, Any]]:
        if not history or self._speller is None:
            self._speller = Speller(history.start, uci_moves)
        fen, played = fen_of(history.start) or history.position, self._speller.texts(history)
        position = ["position", f"fen {fen}" if fen else "startpos", *["moves"][: len(played)]]
        limits = dict(self._limits)
        if clock:
            own, other = ("w", "b") if checked.turn(game) == 0 else ("b", "w")
            seconds = {f"{own}time": clock.remaining, f"{other}time": clock.opponent}
            seconds |= {"winc": clock.increment, "binc": clock.increment}
            limits |= {name: int(1000 * value) for name, value in seconds.items()}
        if self.time or not limits:
            limits["movetime"] = max(1, round(1000 * (self.time or DEFAULT_SECONDS)))
        go = ["go", *(f"{name} {value}" for name, value in limits.items())]
        conversation.say(" ".join([*position, *played]), " ".join(go))
        lines = (line.split() for line in self._hear(conversation, clock))
        words = next(words for words in lines if words[:1] == ["bestmove"])
        return " ".join(words[1:2]), uci_moves(game)
