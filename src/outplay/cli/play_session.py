"""The conversation behind `outplay play`."""

import textwrap
from typing import Any

from outplay.cli.analyze import think, worth
from outplay.cli.common import listed
from outplay.cli.output import Output
from outplay.errors import IllegalMoveError, after_moves
from outplay.game import CHANCE, has_secrets, teams_of, unseen_moves
from outplay.kinds import adapted
from outplay.loading.players import load_player
from outplay.position.display import ending
from outplay.position.notation import line_names, named_moves, parse_move
from outplay.position.presenting import Presenter
from outplay.position.record import Record
from outplay.rules import checked
from outplay.rules.table import OVER

_HELP = "Type a move, or: hint, undo, moves, history, board, help, quit."


class PlaySession:
    """One game at the terminal. A seat of None is a human's."""

    def __init__(self, out: Output, record: Record, names: list[str], seats: list[Any]) -> None:
        self._out = out
        self._record = record
        self._presenter = Presenter(adapted(record.game))
        self._names = names
        self._seats = seats
        self._humans = [seat for seat, player in enumerate(seats) if player is None]
        self._viewer = self._humans[0] if self._humans else None
        """Whose view is shown: that of the last person to have a turn."""
        self._told = 0
        """How many of the moves have been announced."""
        self._movers: list[int] = []

    def run(self) -> None:
        out, record = self._out, self._record
        out.line(", ".join(f"Player {seat}: {name}" for seat, name in enumerate(self._names)))
        if roles := self._presenter.roles:
            out.line(", ".join(f"Player {seat} is {role}" for seat, role in enumerate(roles)))
        if self._humans:
            out.line(_HELP, dim=True)
        while (turn := record.turn) != OVER:
            self._movers[len(record.names) :] = [turn]
            if turn == CHANCE:
                record.roll()
            elif turn not in self._humans:
                if not self._humans and not unseen_moves(record.game):
                    self._draw()
                record.ask(self._seats[turn])
            elif not self._human_moves(turn):
                return
            self._announce()
        self._draw()
        with after_moves(self._record.names):
            out.line(ending(checked.payoffs(record.game), teams_of(record.game)), bold=True)

    def _announce(self) -> None:
        """Choices made at once are told together, when the last has been made."""
        self._told = min(self._told, len(self._record.names))
        if unseen_moves(self._record.game):
            return
        names = self._record.names_for(self._viewer, self._told)
        for ply, name in enumerate(names, self._told):
            if (mover := self._movers[ply]) == CHANCE:
                self._out.line(f"Chance: {name}")
            elif mover not in self._humans or (len(names) > 1 and len(self._humans) > 1):
                self._out.line(f"Player {mover} ({self._names[mover]}) plays {name}", bold=True)
        self._told += len(names)

    def _human_moves(self, turn: int) -> bool:
        """Ask until the position changes. False if the human leaves."""
        game = adapted(self._record.game)
        if turn != self._viewer and (has_secrets(game) or unseen_moves(game)):
            self._out.wipe()
            if self._out.ask(f"Player {turn}, press Enter when nobody else can see. ") is None:
                return False
        self._viewer = turn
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
                    self._out.line(listed(self._record.names_for(turn)) or "No moves yet.")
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
            self._out.line(f"\n{self._presenter.text(adapted(self._record.game), self._viewer)}\n")

    def _list_moves(self, most: int | None = None) -> None:
        with after_moves(self._record.names):
            names = [name for name, _ in named_moves(adapted(self._record.game))]
        more = f" ... (moves lists all {len(names)})" if names[:most] != names else ""
        self._out.line(textwrap.fill(f"Moves: {listed(names[:most])}{more}", 100), dim=True)
