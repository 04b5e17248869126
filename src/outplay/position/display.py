"""A position as a person sees it: as text, or as the grid that the game's drawing hooks give."""

import pprint
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from outplay.game import AnyGame, Teams, has_method
from outplay.introspect.objects import attributes
from outplay.rules.checked import broken
from outplay.rules.sampling import copy_move

STYLES = ("squares", "marks", "chequered", "discs", "columns", "hexagons", "pits", "race")
MAX_SIDE = 64

_TEXT_WIDTH, _DEEPEST_SHOWN = 90, 5
_SIDES = "XOZVWY"

Cell = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    owner: int | None
    label: str
    """What sets it apart from its owner's other pieces, if anything does."""


@dataclass(frozen=True)
class Board:
    style: str
    rows: list[list[str | None]]
    """An empty cell is "", and None is a gap in the board."""
    pieces: dict[str, Piece] | None = None
    """In a board that was found in the state, how each mark looks. It also has the fields below."""
    row_labels: list[str] = field(default_factory=list)
    column_labels: list[str] = field(default_factory=list)
    block: int = 0
    """The side of the small boards that it is made of."""


def text_of(game: AnyGame) -> str:
    """The game's own drawing, or else its attributes, with a row of a table to each line."""
    cls: Any = type(game)
    if cls.__str__ is not object.__str__ or cls.__repr__ is not object.__repr__:
        return str(game)
    lines = []
    for name, value in attributes(game).items():
        value = _opened(value, _DEEPEST_SHOWN)
        is_table = isinstance(value, list) and all(isinstance(row, list | dict) for row in value)
        rows = value if is_table and value else [value]
        parts = [
            pprint.pformat(row, width=_TEXT_WIDTH, compact=True, sort_dicts=False) for row in rows
        ]
        lines.append(f"{name} = " + "\n".join(parts).replace("\n", "\n" + " " * (len(name) + 3)))
    return "\n".join(lines)


def board_text(board: Board) -> str:
    """For a terminal. The first two players' pieces are X and O."""

    def shown(mark: str | None) -> str:
        if not mark or not board.pieces:
            return " " if mark is None else mark or "."
        owner, label = board.pieces[mark].owner, board.pieces[mark].label
        if owner is None:
            return label or ("|" if board.style == "heaps" else "#")
        side = _SIDES[owner % len(_SIDES)]
        return label if label.isalpha() and mark.upper() == label else side + label

    rows = [list(map(shown, row)) for row in board.rows]
    wide = max(len(text) for row in [*rows, board.column_labels] for text in row)
    margin = max(map(len, board.row_labels), default=0)
    gaps = ["  " if board.block and n % board.block == 0 else " " for n in range(len(rows[0]))]

    def line(label: str, indent: int, cells: Sequence[str]) -> str:
        joined = "".join(gap + cell.rjust(wide) for gap, cell in zip(gaps, cells, strict=False))
        return f"{' ' * indent}{label:>{margin}}{joined}".rstrip()

    lines = [line("", 0, board.column_labels)] if board.column_labels else []
    for number, row in enumerate(rows):
        lines += [""] if board.block and number and number % board.block == 0 else []
        indent = {"hexagons": number, "triangle": len(rows) - 1 - number}.get(board.style, 0)
        lines.append(line(board.row_labels[number] if margin else "", indent, row))
    return "\n".join(lines)


def team_name(team: Sequence[int]) -> str:
    return f"player {team[0]}" if len(team) == 1 else f"team {'+'.join(map(str, team))}"


def winners(payoffs: Sequence[float], teams: Teams) -> list[tuple[int, ...]]:
    """The teams whose mean payoff is the highest."""
    means = [sum(payoffs[seat] for seat in team) / len(team) for team in teams]
    return [team for team, mean in zip(teams, means, strict=True) if mean == max(means)]


def ending(payoffs: Sequence[float], teams: Teams | None = None) -> str:
    """`payoffs` are by seat."""
    teams = teams or tuple((seat,) for seat in range(len(payoffs)))
    points, best = ", ".join(f"{payoff:.10g}" for payoff in payoffs), winners(payoffs, teams)
    if len(teams) == 1:
        return f"Game over, with a payoff of {sum(payoffs) / len(payoffs):.10g}."
    if len(best) == len(teams):
        return f"Game over: a draw. Payoffs: {points}."
    if len(best) == 1:
        return f"Game over: {team_name(best[0])} wins. Payoffs: {points}."
    named = " and ".join(map(team_name, best))
    if all(len(team) == 1 for team in best):
        named = f"players {' and '.join(str(seat) for (seat,) in best)}"
    return f"Game over: {named} tie. Payoffs: {points}."


def _opened(value: Any, depth: int) -> Any:
    """With the attributes of each object that would show only its address."""
    cls: Any = type(value)
    if depth and cls is list:
        return [_opened(item, depth - 1) for item in value]
    if depth and cls.__repr__ is object.__repr__ and attributes(value):
        return {name: _opened(item, depth - 1) for name, item in attributes(value).items()}
    return value


def board_of(game: AnyGame) -> Board | None:
    """None for a game without `board_rows`."""
    if not has_method(game, "board_rows"):
        return None
    style = getattr(game, "board_style", STYLES[0])
    if style not in STYLES:
        raise broken(game, "board_rows", f"needs a board_style of {', '.join(STYLES)}: {style!r}")
    given = game.board_rows()
    given = given.splitlines() if isinstance(given, str) else given
    rows = list(given) if isinstance(given, Iterable) else []
    if not rows or not all(isinstance(row, Iterable) for row in rows):
        raise broken(game, "board_rows", f"must return rows of cells, not {given!r:.80}")
    marks = [[_mark(cell) for cell in row] for row in rows]
    if max(len(marks), *map(len, marks)) > MAX_SIDE:
        raise broken(game, "board_rows", f"may have at most {MAX_SIDE} rows and columns")
    return Board(style, marks)


def _mark(cell: object) -> str | None:
    if cell is None:
        return None
    return "" if str(cell).strip() == "." else str(cell).strip()


def cells_of(game: AnyGame, board: Board | None, move: Any) -> list[Cell]:
    """The row and column of each cell that is clicked to make `move`, in order."""
    if board is None or not has_method(game, "move_cells"):
        return []
    given = game.move_cells(copy_move(move))
    try:
        cells = [(row, column) for row, column in given or ()]
        if all(min(cell) >= 0 and board.rows[cell[0]][cell[1]] is not None for cell in cells):
            return [(int(row), int(column)) for row, column in cells]
    except (TypeError, ValueError, IndexError):
        pass
    complaint = f"must return a list of (row, column) on the board, but for {move!r} gave {given!r}"
    raise broken(game, "move_cells", complaint)
