"""The conversation behind `outplay play`."""

import textwrap
from typing import Any

from outplay.cli.analyze import think, worth
from outplay.cli.common import listed
from outplay.cli.output import Output
from outplay.errors import IllegalMoveError
from outplay.game import CHANCE
from outplay.kinds import adapted
from outplay.loading.players import load_player
from outplay.position.display import ending, text_of
from outplay.position.notation import after_moves, line_names, named_moves, parse_move
from outplay.position.record import Record
from outplay.rules import checked
from outplay.rules.table import OVER

_HELP = "Type a move, or: hint, undo, moves, history, board, help, quit."


class PlaySession:
    """One game at the terminal. A seat of None is a human's."""

    def __init__(self, out: Output, record: Record, names: list[str], seats: list[Any]) -> None:
        self._out = out
        self._record = record
        self._names = names
        self._seats = seats
        self._humans = [seat for seat, player in enumerate(seats) if player is None]

    def run(self) -> None:

        out, record = self._out, self._record
        out.line(", ".join(f"Player {seat}: {name}" for seat, name in enumerate(self._names)))
        if self._humans:
            out.line(_HELP, dim=True)
        while (turn := record.turn) != OVER:
            if turn == CHANCE:
                out.line(f"Chance: {record.roll()}")
            elif turn not in self._humans:
                if not self._humans:
                    self._draw()
                name = record.ask(self._seats[turn])
                out.line(f"Player {turn} ({self._names[turn]}) plays {name}", bold=True)
            elif not self._human_moves(turn):
                return
        self._draw()
        with after_moves(self._record.names):
            out.line(ending(checked.payoffs(record.game)), bold=True)

    def _human_moves(self, turn: int) -> bool:
        """Ask until the position changes. False if the human leaves."""

        self._draw()
        self._list_moves(most=30)
        while (typed := self._out.ask(f"Player {turn}> ")) is not None:
            try:  # a move comes first, since a game may have one named like a command
                self._record.play(parse_move(self._record.game, typed))
                return True
            except IllegalMoveError as error:
                complaint = str(error)
            match typed.lower().removeprefix("/"):
                case "quit" | "q" | "exit":
                    return False
                case "undo" | "u":
                    if self._record.undo(self._humans):
                        return True
                    self._out.line("There is no move of yours to take back.")
                case "hint":
                    self._hint()
                case "moves":
                    self._list_moves()
                case "history":
                    self._out.line(listed(self._record.names) or "No moves yet.")
                case "board":
                    self._draw()
                case "help" | "?" | "":
                    self._out.line(_HELP)
                case _:
                    self._out.line(textwrap.fill(complaint, 100), fg="red")
        self._out.line()
        return False

    def _hint(self) -> None:
        game = self._record.game
        analysis = think(self._out, load_player(), game)
        self._out.line(f"Try {line_names(game, [analysis.best])[0]}: {worth(analysis)}")

    def _draw(self) -> None:
        with after_moves(self._record.names):
            self._out.line(f"\n{text_of(self._record.game)}\n")

    def _list_moves(self, most: int | None = None) -> None:

        with after_moves(self._record.names):
            names = [name for name, _ in named_moves(adapted(self._record.game))]
        more = f" ... (moves lists all {len(names)})" if names[:most] != names else ""
        self._out.line(textwrap.fill(f"Moves: {listed(names[:most])}{more}", 100), dim=True)
