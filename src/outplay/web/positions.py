"""A position as a request names it, and as a page is told of it."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from outplay.errors import IllegalMoveError, OptionError, after_moves, moves_before
from outplay.game import (
    CHANCE,
    AnyGame,
    SharedSteps,
    has_method,
    has_secrets,
    layer,
    move_name,
    player_count,
    teams_of,
    unseen_moves,
)
from outplay.introspect.copying import copy_game
from outplay.limits import MAX_PLAYERS, MAX_PLIES
from outplay.position.display import Cell, ending, winners
from outplay.position.history import Transcript
from outplay.position.notation import named_moves, parse_move
from outplay.position.panel import Card, Entry
from outplay.position.presenting import HOOKS
from outplay.position.views import HIDDEN, is_visible, text_for
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER
from outplay.web.catalogue import Catalogue
from outplay.web.sealing import is_sealed

_Text = Annotated[str, Field(max_length=1000)]


class BadMove(IllegalMoveError):
    def __init__(self, message: str, ply: int) -> None:
        super().__init__(message)
        self.ply = ply
        """How many of the moves can be played."""


class Position(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: _Text
    options: dict[_Text, _Text] = {}
    moves: list[_Text] = Field([], max_length=MAX_PLIES)
    deal: _Text | None = None
    people: list[Annotated[int, Field(ge=0)]] = Field([0], max_length=MAX_PLAYERS)
    """The seats whose views the page may show. With none, it sees all."""


class Replay:
    """The game after the first `ply` moves of a position; by default, all of them."""

    def __init__(
        self,
        catalogue: Catalogue,
        position: Position,
        ply: int | None = None,
        *,
        keeps_all: bool = False,
    ) -> None:
        self._seals, self._given = catalogue.seals, position.moves
        game, self.deal = catalogue.start(position.game, position.options, position.deal)
        self._catalogue, self._asked = catalogue, position
        self._presenter = catalogue.presenter(position.game, position.options)
        self.ply = len(position.moves) if ply is None else min(ply, len(position.moves))
        self.game = game
        self._people = [seat for seat in position.people if seat < player_count(game)]
        self._hides = bool(self._people and (has_secrets(game) or layer(game, SharedSteps)))
        self._names: list[str] = []
        self._turns: list[int] = []
        self._moves: list[Any] = []
        self._positions: list[AnyGame] = []
        """Before each move, if some may be hidden or all are wanted."""
        self._before_last: AnyGame = None
        with after_moves(self._names):
            for index, name in enumerate(position.moves):
                if index == self.ply:
                    game = copy_game(game)
                self._turns.append(checked.turn(game))
                self._moves.append(move := self._named(game, name, index))
                if self._hides or keeps_all:
                    self._positions.append(copy_game(game))
                if index + 1 == self.ply:
                    self._before_last = copy_game(game)
                self._names.append(move_name(game, move))
                game.play(copy_move(move))
            self._is_finished = bool(game.is_over())
            """At the end of all the moves."""

    @property
    def _viewer(self) -> int | None:
        """The person to move, or else the last one who did."""
        if not self._hides:
            return None
        turns = [checked.turn(self.game), *reversed(self._turns[: self.ply]), self._people[0]]
        return next(turn for turn in turns if turn in self._people)

    @contextlib.contextmanager
    def searching(self) -> Iterator[AnyGame]:
        """A search counts an error's moves from here, so add how play got here."""
        try:
            yield self.game
        except Exception as error:
            if self.ply and moves_before(error) is not None:
                error.add_note(f"Play started from the moves: {' '.join(self._names[: self.ply])}")
            raise

    def require_own_turn(self) -> None:
        """The values of another player's moves would show its cards."""
        if self._hides and has_secrets(self.game) and checked.turn(self.game) not in self._people:
            raise OptionError("in a game with secrets, only a person's own turns are analysed")

    def told(self, name: str) -> str:
        """The next move as the page may have it. `view` opens it, if its player has seen it."""
        return self._seals.seal_move(name) if self._hides and self._may_hide(name) else name

    def _may_hide(self, name: str) -> bool:
        move = self._named(self.game, name, self.ply)
        return not all(is_visible(self.game, [move], seat) for seat in self._people)

    def view(self) -> dict[str, Any]:
        game = self.game
        with after_moves(self._names[: self.ply]):
            viewer, turn = self._viewer, checked.turn(game)
            payoffs = checked.payoffs(game) if turn == OVER else None
            seen_by_all, shown = self._seen(viewer)
            is_private = self._hides and has_secrets(game) and turn != viewer
            return {
                "moves": [self._held(ply, seen) for ply, seen in enumerate(seen_by_all)],
                "names": [
                    name if seen else HIDDEN for name, seen in zip(self._names, shown, strict=True)
                ],
                "movers": [_mover(mover) for mover in self._turns],
                "ply": self.ply,
                "players": player_count(game),
                "teams": teams_of(game),
                "turn": _mover(turn),
                "deal": self.deal,
                "viewer": viewer if has_secrets(game) or unseen_moves(game) else None,
                "secrets": has_secrets(game),
                "text": text_for(game, viewer),
                "last": self._last_cells(viewer) if self.ply and shown[self.ply - 1] else [],
                "payoffs": payoffs,
                "ending": payoffs and ending(payoffs, teams_of(game)),
                "winners": payoffs and winners(payoffs, teams_of(game)),
                "finished": self._is_finished,
                "offered": self._catalogue.players_for(game, self._presenter),
            } | self._picture(viewer, [] if is_private else named_moves(game))

    def _picture(self, viewer: int | None, moves: list[tuple[str, Any]]) -> dict[str, Any]:
        game, presenter = self.game, self._presenter
        board = presenter.board(game, viewer)
        entries, clicks = presenter.panel(game, viewer, board), presenter.clicks(game, board, moves)
        is_pass = board and board.pieces is not None and clicks == [[]] and moves[0][0].isdecimal()
        return {
            "roles": presenter.seat_names,
            "colours": presenter.colours,
            "board": board and asdict(board),
            "panel": [self._entry(entry, moves) for entry in entries],
            "hint": None if board or has_secrets(game) or any(e.cards for e in entries) else HOOKS,
            "legal": [
                {"name": name, "cells": cells} | ({"label": f"pass ({name})"} if is_pass else {})
                for (name, _), cells in zip(moves, clicks, strict=True)
            ],
        }

    def _entry(self, entry: Entry, moves: list[tuple[str, Any]]) -> dict[str, Any]:
        """A card in the mover's hand plays the move that is just that card."""

        def move_of(card: Card) -> str | None:
            if "hand" not in entry.name or entry.seat not in (None, checked.turn(self.game)):
                return None
            alike = [n for n, move in moves if n == card.text or repr(move) == repr(card.value)]
            return alike[0] if len(alike) == 1 else None

        cards = [{"text": card.text, "move": move_of(card)} for card in entry.cards]
        return {"name": entry.name, "text": entry.text, "seat": entry.seat, "cards": cards}

    def transcript(self) -> Transcript:
        name, options = self._asked.game, self._asked.options
        start, _ = self._catalogue.start(name, options, self.deal)
        transcript = Transcript(start, self._catalogue.offer(name).position)
        transcript.follow(start, self._names[: self.ply])
        return transcript

    def choices(self) -> Iterator[tuple[int, AnyGame, str]]:
        """From the last: each ply, position and move that a person may see analysed."""
        for ply in reversed(range(self.ply)):
            is_own = self._turns[ply] in self._people or not self._people
            if self._turns[ply] != CHANCE and (is_own or not has_secrets(self.game)):
                yield ply, self._positions[ply], self._names[ply]

    def _seen(self, viewer: int | None) -> tuple[list[bool], list[bool]]:
        """For each move, whether all the people have seen it, and whether the viewer has."""
        if viewer is None:
            return [True] * len(self._names), [True] * len(self._names)
        seen = {
            seat: [
                is_visible(game, self._moves[ply:], seat)
                for ply, game in enumerate(self._positions)
            ]
            for seat in self._people
        }
        return [all(each) for each in zip(*seen.values(), strict=True)], seen[viewer]

    def _held(self, ply: int, is_open: bool) -> str:
        if is_open:
            return self._names[ply]
        return (
            self._given[ply]
            if is_sealed(self._given[ply])
            else self._seals.seal_move(self._names[ply])
        )

    def _last_cells(self, viewer: int | None) -> list[Cell]:
        if self._turns[self.ply - 1] == CHANCE and not has_method(self.game, "move_cells"):
            return []
        name, move = self._names[self.ply - 1], self._moves[self.ply - 1]
        return self._presenter.touched(self._before_last, viewer, name, move)

    def _named(self, game: AnyGame, name: str, index: int) -> Any:
        offered = named_moves(game)
        if is_sealed(name):
            name = self._seals.open_move(name, (spelt for spelt, _ in offered))
        exact = [move for spelt, move in offered if spelt == name]
        try:
            return exact[0] if len(exact) == 1 else parse_move(game, name)
        except IllegalMoveError as error:
            is_private = (
                self._hides and has_secrets(game) and checked.turn(game) not in self._people
            )
            cause = f"{name!r} is not legal" if is_private else error
            raise BadMove(f"move {index + 1}: {cause}", index) from None


def _mover(turn: int) -> int | str:
    return {CHANCE: "chance", OVER: "over"}.get(turn, turn)
