"""A position as a request names it, and as a page is told of it."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from outplay.errors import IllegalMoveError, moves_before
from outplay.game import CHANCE, AnyGame, move_name, player_count
from outplay.introspect.copying import copy_game
from outplay.limits import MAX_PLIES
from outplay.position.display import board_of, cells_of, ending, text_of
from outplay.position.notation import after_moves, named_moves, parse_move
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER
from outplay.web.catalogue import Catalogue

_Text = Annotated[str, Field(max_length=1000)]


class Position(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: _Text
    options: dict[_Text, _Text] = {}
    moves: list[_Text] = Field([], max_length=MAX_PLIES)


class Replay:
    """The game after the first `ply` moves of a position; by default, all of them."""

    def __init__(self, catalogue: Catalogue, position: Position, ply: int | None = None) -> None:
        game = catalogue.offer(position.game).start(position.options)
        self.ply = len(position.moves) if ply is None else min(ply, len(position.moves))
        self.game = game
        self._names: list[str] = []
        self._turns: list[int] = []
        self._last_cells: list[tuple[int, int]] = []
        with after_moves(self._names):
            for index, name in enumerate(position.moves):
                if index == self.ply:
                    game = copy_game(game)
                self._turns.append(checked.turn(game))
                move = _named(game, name, index)
                if index + 1 == self.ply:
                    self._last_cells = cells_of(game, board_of(game), move)
                self._names.append(move_name(game, move))
                game.play(copy_move(move))

    @contextlib.contextmanager
    def searching(self) -> Iterator[AnyGame]:
        """A search counts an error's moves from here, so add how play got here."""
        try:
            yield self.game
        except Exception as error:
            if self.ply and moves_before(error) is not None:
                error.add_note(f"Play started from the moves: {' '.join(self._names[: self.ply])}")
            raise

    def view(self) -> dict[str, Any]:
        game = self.game
        with after_moves(self._names[: self.ply]):
            turn, board = checked.turn(game), board_of(game)
            payoffs = checked.payoffs(game) if turn == OVER else None
            return {
                "moves": self._names,
                "movers": [_mover(mover) for mover in self._turns],
                "ply": self.ply,
                "players": player_count(game),
                "turn": _mover(turn),
                "text": text_of(game),
                "board": board and asdict(board),
                "last": self._last_cells,
                "legal": [
                    {"name": name, "cells": cells_of(game, board, move)}
                    for name, move in named_moves(game)
                ],
                "payoffs": payoffs,
                "ending": payoffs and ending(payoffs),
            }


def _mover(turn: int) -> int | str:
    return {CHANCE: "chance", OVER: "over"}.get(turn, turn)


def _named(game: AnyGame, name: str, index: int) -> Any:
    exact = [move for spelt, move in named_moves(game) if spelt == name]
    try:
        return exact[0] if len(exact) == 1 else parse_move(game, name)
    except IllegalMoveError as error:
        raise IllegalMoveError(f"move {index + 1}: {error}") from None
