"""All that a person is shown of one game, whether or not it has drawing code."""

import contextlib
import functools
import re
from collections.abc import Sequence
from typing import Any

from outplay.game import (
    AnyGame,
    SharedSteps,
    has_method,
    has_secrets,
    layer,
    player_count,
    unwrapped,
)
from outplay.introspect.copying import copy_game
from outplay.position import panel
from outplay.position.boards.contents import (
    Path,
    at_path,
    constants_of,
    fields_of,
    has_fluents,
    parts_of,
    state_of,
)
from outplay.position.boards.finding import FoundBoard, find_board
from outplay.position.boards.pieces import COLOURS
from outplay.position.boards.trials import Trials, play_trials
from outplay.position.display import Board, Cell, board_text, cells_of, text_of
from outplay.position.notation import named_moves
from outplay.position.views import as_known_to, as_known_to_mover, board_for, text_for

HOOKS = "For a board to click, give the game board_rows() and move_cells(move)."

_WORLDS = 4
_DUMP = re.compile(r"\w+ = |\w+\(\w+=|$")
_TOLD_ELSEWHERE = re.compile(
    r"_*(?:players?|utility|to_?move|side|over|control|current_?player|player_?just_?moved)", re.I
)


class Presenter:
    """It learns from games played from `start`, the first time that it needs to."""

    def __init__(self, start: AnyGame) -> None:
        self._start = copy_game(start)
        self._has_hooks = has_method(start, "board_rows")

    @functools.cached_property
    def _learnt(self) -> tuple[FoundBoard | None, list[Path], bool]:
        trials = play_trials(self._start)
        found = None if self._has_hooks else find_board(trials)
        left_out = _never_changing(trials) if found or self._has_hooks else []
        return found, [*left_out, *(found.reader.paths if found else ())], trials.has_joint_steps

    @property
    def _found(self) -> FoundBoard | None:
        return None if self._has_hooks else self._learnt[0]

    @property
    def has_joint_steps(self) -> bool:
        return layer(self._start, SharedSteps) is not None and self._learnt[2]

    @property
    def seat_names(self) -> list[str]:
        return self.roles or [f"Player {seat}" for seat in range(player_count(self._start))]

    @functools.cached_property
    def roles(self) -> list[str] | None:
        """A rule sheet's, or what each seat's pieces are called, if that can be told."""
        own, seats = unwrapped(self._start), range(player_count(self._start))
        if isinstance(own, SharedSteps):
            return own.roles
        constants = {
            name: value
            for name, value in constants_of(own).items()
            if name.lower() in COLOURS and type(value) in (int, str)
        }
        board = self._found
        found = [board.pieces.side_name(seat, constants) if board else None for seat in seats]
        if None in found or len(set(found)) < len(found):
            return None
        return list(map(str, found))

    @property
    def colours(self) -> list[str | None]:
        """For each seat, if all are named after different ones."""
        names = [name.lower() for name in self.seat_names]
        found = [next((colour for colour in COLOURS if colour in name), None) for name in names]
        return found if None not in found and len(set(found)) == len(found) else [None] * len(found)

    def board(self, game: AnyGame, seat: int | None) -> Board | None:
        """None, too, if it would show the seat something hidden."""
        if not (found := self._found):
            return board_for(game, seat)
        with contextlib.suppress(Exception):  # the state has taken a shape that no trial did
            if seat is None or not has_secrets(game):
                return found.board(game)
            first, *others = (found.board(as_known_to(game, seat, n)) for n in range(_WORLDS))
            return first if all(other == first for other in others) else None
        return None

    def clicks(
        self, game: AnyGame, board: Board | None, moves: Sequence[tuple[str, Any]]
    ) -> list[list[Cell]]:
        """For each of the named moves."""
        if board is None or not (found := self._found) or not moves:
            return [cells_of(game, board, move) for _, move in moves]
        cells = found.cells(as_known_to_mover(game), moves)
        return [cells[name] for name, _ in moves]

    def touched(self, before: AnyGame, seat: int | None, name: str, move: Any) -> list[Cell]:
        """The cells by which to mark a move that has been played."""
        board = self.board(before, seat)
        if not self._found or board is None:
            return cells_of(before, board, move)
        moves = named_moves(before)
        cells = self.clicks(before, board, moves)[[each for each, _ in moves].index(name)]
        changes = self._found.changes(as_known_to_mover(before), [(name, move)])[name]
        filled = [cell for cell, (old, _) in changes.items() if old in self._found.pieces.empty]
        more = [] if self._found.pieces.are_counts else filled
        return list(dict.fromkeys([*cells, *(self._found.layout.places[cell] for cell in more)]))

    def panel(self, game: AnyGame, seat: int | None, board: Board | None) -> list[panel.Entry]:
        """The rest of the state. Empty where the game's own drawing or text says it all."""
        players = player_count(game)
        if seat is not None and has_secrets(game):
            seen = game.observation(seat) if has_method(game, "observation") else ""
            return [] if isinstance(seen, str) else panel.entries(seen, players)
        if (self._has_hooks and board) or (board is None and self.draws_itself(game)):
            return []
        state = state_of(game)
        left_out = [*(self._learnt[1] if board else _rules_in(state))]
        left_out += [path for path in _top_paths(state) if _TOLD_ELSEWHERE.fullmatch(str(path[-1]))]
        return panel.entries(state, 0 if has_fluents(game) else players, left_out)

    def draws_itself(self, game: AnyGame) -> bool:
        """A list of attributes or of fluents isn't a drawing."""
        return not has_fluents(game) and not _DUMP.match(text_of(game))

    def text(self, game: AnyGame, seat: int | None) -> str:
        """For a terminal."""
        if (seat is not None and has_secrets(game)) or self.draws_itself(game):
            return text_for(game, seat)
        board = self.board(game, seat)
        lines = panel.as_lines(self.panel(game, seat, board), self.seat_names)
        return "\n".join([board_text(board), *lines] if board else lines or [text_of(game)])


def _top_paths(state: Any) -> list[Path]:
    top = [(key,) for key in parts_of(state)]
    return top + [(*path, key) for path in top for key in fields_of(at_path(state, path))]


def _rules_in(state: Any) -> list[Path]:
    """Where another library keeps its rules apart from the position."""
    return [("rules",)] if hasattr(state, "original_class") else []


def _never_changing(trials: Trials) -> list[Path]:
    positions = trials.positions
    states = list(
        map(
            state_of,
            positions[:: max(1, len(positions) // 30)] + [g for g, _ in trials.endings[:5]],
        )
    )
    return [
        path
        for path in _top_paths(states[0])
        if len({panel.spelt(at_path(state, path)) for state in states}) == 1
    ]
