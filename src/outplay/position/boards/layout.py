"""How the cells that a reader sees are arranged on the screen."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from outplay.position.boards.contents import has_fluents, is_blank
from outplay.position.boards.pieces import Pieces
from outplay.position.boards.watching import Watch
from outplay.position.display import Cell

_SQUARE_NAME = re.compile(r"(?:([a-z])|\b([a-z]) )(\d{1,2})")
_FEWEST_ENDINGS = 3


@dataclass(frozen=True)
class Layout:
    style: str
    places: dict[Cell, Cell]
    """Where each of the reader's cells is drawn."""
    row_labels: list[str] = field(default_factory=list)
    column_labels: list[str] = field(default_factory=list)
    block: int = 0

    @property
    def size(self) -> tuple[int, int]:
        rows, columns = zip(*self.places.values(), strict=True)
        return max(rows) + 1, max(columns) + 1

    def transposed(self) -> "Layout":
        places = {cell: (column, row) for cell, (row, column) in self.places.items()}
        return Layout(self.style, places, self.column_labels, self.row_labels, self.block)

    def upside_down(self) -> "Layout":
        last = self.size[0] - 1
        places = {cell: (last - row, column) for cell, (row, column) in self.places.items()}
        return replace(self, places=places, row_labels=self.row_labels[::-1])


def arrange(watch: Watch, pieces: Pieces) -> Layout:
    form, layout = watch.reader.form, _as_read(watch)
    if form == "line" and pieces.are_counts and (pits := _pits(watch)):
        return pits
    if form in ("triangle", "heaps", "line"):
        return Layout("squares" if form == "line" else form, layout.places)
    if form == "blocks":
        return Layout("squares", layout.places, block=math.isqrt(layout.size[0]))
    if has_fluents(watch.trials.start):
        layout = layout.upside_down()  # a rule sheet counts its rows upwards
    if falling := _falling(watch, pieces, layout):
        return falling
    layout = _named_as_in_moves(watch, pieces, layout)
    if rhombus := _rhombus(watch, pieces, layout):
        return rhombus
    return _facing_the_first_player(watch, pieces, layout)


def _as_read(watch: Watch) -> Layout:
    cells, form = watch.cells, watch.reader.form
    if form == "text":
        in_play = {c for c, text in watch.start.items() if text.strip() and text in watch.active}
        rows = {row for row, _ in watch.touched}
        cells = {cell for cell in {*watch.touched, *in_play} - watch.ignored if cell[0] in rows}
    elif form != "heaps" and any(board.keys() != cells for board in watch.boards[::10]):
        high, wide = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
        cells = {(row, column) for row in high for column in wide}
    elif any(map(is_blank, watch.active)):  # then another kind of blank is no part of the board
        cells = {cell for cell in cells if not _is_wall(watch.start.get(cell, ""), watch)}
    down, across = (sorted(set(axis)) for axis in zip(*cells, strict=True))
    places = {cell: (down.index(cell[0]), across.index(cell[1])) for cell in cells}
    has_numbers = form in ("rows", "places") and _moves_give_numbers(watch)
    labels = [list(map(str, axis)) if has_numbers else [] for axis in (down, across)]
    return Layout("squares", places, *labels)  # type: ignore[arg-type]


def _is_wall(text: str, watch: Watch) -> bool:
    return (
        text not in watch.active
        and (is_blank(text) or text == "#")
        and watch.reader.form != "heaps"
    )


def _moves_give_numbers(watch: Watch) -> bool:
    """Whether moves are named by a cell's two numbers, so that those are worth showing."""
    named = [
        any({*cell} <= {*map(int, re.findall(r"\d+", e.name))} for cell in e.changes)
        for e in watch.effects
        if e.changes
    ]
    return sum(named) > 0.9 * len(named)


def _landings(watch: Watch, pieces: Pieces) -> Iterable[tuple[str, Cell]]:
    """Each move's name, with the one empty cell that it filled."""
    for effect in watch.effects:
        filled = [cell for cell, (old, _) in effect.changes.items() if old in pieces.empty]
        yield from [(effect.name, filled[0])] if len(filled) == 1 else ()


def _falling(watch: Watch, pieces: Pieces, layout: Layout) -> Layout | None:
    """If each move names a line, which fills from one end."""
    if any(len(effect.changes) > 1 for effect in watch.effects):
        return None
    landings = [(name, cell) for name, cell in _landings(watch, pieces) if cell in layout.places]
    for turned in layout, layout.transposed():
        places: dict[str, set[Cell]] = defaultdict(set)
        for name, cell in landings:
            places[name].add(turned.places[cell])
        in_line = all(len({column for _, column in own}) == 1 for own in places.values())
        if places and in_line and 2 * sum(len(own) > 1 for own in places.values()) > len(places):
            first_row = turned.places[landings[0][1]][0]
            turned = turned.upside_down() if 2 * first_row < turned.size[0] else turned
            names = {
                min(own)[1]: re.findall(r"\d+|\b[a-zA-Z]\b", name)[-1:]
                for name, own in places.items()
            }
            labels = ["".join(names.get(column, []))[:3] for column in range(turned.size[1])]
            return Layout(
                "columns", turned.places, [], labels if len(set(labels)) == len(labels) else []
            )
    return None


def _named_as_in_moves(watch: Watch, pieces: Pieces, layout: Layout) -> Layout:
    """If moves end in a name such as `c3`, letters run across and numbers down."""
    seen = [
        (ord(found[-1][0] or found[-1][1]), int(found[-1][2]), cell)
        for name, cell in _landings(watch, pieces)
        if (found := _SQUARE_NAME.findall(name.lower())) and cell in layout.places
    ]
    for turned in (layout, layout.transposed()) if len(seen) > 8 else ():
        letters = {letter - turned.places[cell][1] for letter, _, cell in seen}
        for step in 1, -1:
            numbers = {number - step * turned.places[cell][0] for _, number, cell in seen}
            if len(letters) == len(numbers) == 1:
                high, wide = turned.size
                rows = [str(min(numbers) + step * row) for row in range(high)]
                columns = [chr(min(letters) + column) for column in range(wide)]
                return replace(turned, row_labels=rows, column_labels=columns)
    return layout


def _rhombus(watch: Watch, pieces: Pieces, layout: Layout) -> Layout | None:
    """If every winner has joined its own two sides, by way of six neighbours to a cell."""
    endings = [(watch.reader.read(game), payoffs) for game, payoffs in watch.trials.endings]
    if len(endings) < _FEWEST_ENDINGS or min(layout.size) < 4 or len(endings[0][1]) != 2:
        return None
    if any(old not in pieces.empty for e in watch.effects for old, _ in e.changes.values()):
        return None

    def winner_joins(turned: Layout, board: dict[Cell, str], payoffs: list[float]) -> bool:
        winner = int(payoffs[1] > payoffs[0])
        own = {turned.places.get(c) for c, text in board.items() if pieces.owner(text) == winner}
        reached = [cell for cell in own if cell and cell[winner] == 0]
        for row, column in reached:
            steps = (0, 1), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, 1)
            reached += {(row + r, column + c) for r, c in steps} & own - {*reached}
        return any(cell[winner] == turned.size[winner] - 1 for cell in reached)

    for turned in layout, layout.transposed():
        for option in turned, turned.upside_down():
            if all(winner_joins(option, *ending) for ending in endings):
                return replace(option, style="hexagons")
    return None


def _facing_the_first_player(watch: Watch, pieces: Pieces, layout: Layout) -> Layout:
    """If pieces move, the board is chequered, and the first player's start at the bottom."""
    leaving = [
        any(old not in pieces.empty and new in pieces.empty for old, new in e.changes.values())
        for e in watch.effects
    ]
    if pieces.are_counts or 2 * sum(leaving) < len(leaving) or not pieces.owners:
        return layout

    def middle(turned: Layout, is_own: Callable[[int], bool]) -> float:
        rows = [
            turned.places[cell][0]
            for cell, text in watch.start.items()
            if cell in turned.places and (owner := pieces.owner(text)) is not None and is_own(owner)
        ]
        return sum(rows) / len(rows) if rows else (turned.size[0] - 1) / 2

    def lead(turned: Layout) -> float:
        return middle(turned, lambda owner: owner == 0) - middle(turned, lambda owner: owner != 0)

    if abs(lead(layout)) < 1 <= abs(lead(layout.transposed())):
        layout = layout.transposed()
    return replace(layout.upside_down() if lead(layout) <= -1 else layout, style="chequered")


def _pits(watch: Watch) -> Layout | None:
    """A ring of counts: a run of pits for each of two players, and perhaps a store after it."""
    length = len(watch.start)
    emptied = {c[1] for e in watch.effects for c, (old, new) in e.changes.items() if new == "0"}
    stores = [at for at in range(length) if at not in emptied]
    first = [c[1] for c, (_, new) in watch.effects[0].changes.items() if new == "0"]
    if length % 2 or not first or not conserves(watch):
        return None
    half = length // 2
    has_stores = len(stores) == 2 and stores[1] - stores[0] == half
    start = (stores[0] + 1) % half if has_stores else 0
    start += half * (((first[0] - start) % length >= half) != (watch.effects[0].mover == 1))
    ring = [(0, (start + at) % length) for at in range(length)]
    places = {cell: (1, at + has_stores) for at, cell in enumerate(ring[:half])}
    places |= {cell: (0, half - 1 - at) for at, cell in enumerate(ring[half:])}
    return Layout("pits" if has_stores else "squares", places)


def conserves(watch: Watch) -> bool:
    """Whether most moves only shift counts from cell to cell, as sowing does."""
    kept = [
        sum(int(new or 0) - int(old or 0) for old, new in e.changes.values()) == 0
        for e in watch.effects
    ]
    return 2 * sum(kept) > len(kept)
