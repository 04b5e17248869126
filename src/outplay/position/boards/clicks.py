"""Which cells a person would click to make a move, going by what the move changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from outplay.position.boards.pieces import Pieces
from outplay.position.boards.readers import Cells
from outplay.position.boards.watching import Changes, Watch
from outplay.position.display import Cell

_MOST_TOGGLED = 9


class Clicks:
    def __init__(self, watch: Watch, pieces: Pieces) -> None:
        self._pieces = pieces
        self._sources: dict[tuple[int, str], set[Cell]] = {}
        """Among counts: the cells that a move has always taken from."""
        for key, seen in watch.by_move.items() if pieces.are_counts else ():
            if seen:
                self._sources[key] = set.intersection(*(set(_reduced(each)) for each in seen))

    def of(self, board: Cells, mover: int, moves: Mapping[str, Changes]) -> dict[str, list[Cell]]:
        """By name. A move that no click suits has none."""
        shared = Counter(cell for changes in moves.values() for cell in changes)
        numbers = Counter(board.values())
        clicks = {
            name: self._among_counts(mover, name, changes)
            if self._pieces.are_counts
            else self._among_pieces(mover, changes, shared, numbers)
            for name, changes in moves.items()
        }
        alike = defaultdict(list)
        for name, cells in clicks.items():
            alike[tuple(cells)].append(name)
        for begun, names in alike.items():
            if begun and len(names) > 1:  # one more click may tell them apart
                common = set.intersection(*(set(moves[name]) for name in names))
                for name in names:
                    clicks[name] = [*begun, *[c for c in moves[name] if c not in common][:1]]
        return clicks

    def _among_counts(self, mover: int, name: str, changes: Changes) -> list[Cell]:
        if len(changes) == 1:
            return list(changes)
        reduced = _reduced(changes)
        sources = [cell for cell in reduced if cell in self._sources.get((mover, name), reduced)]
        return sources[:1]

    def _among_pieces(
        self, mover: int, changes: Changes, shared: Counter[Cell], numbers: Counter[str]
    ) -> list[Cell]:
        pieces = self._pieces

        def is_own(text: str) -> bool:
            return pieces.owner(text) == mover if pieces.owners else text not in pieces.empty

        left = [cell for cell, (old, new) in changes.items() if is_own(old) and not is_own(new)]
        reached = [cell for cell, (old, new) in changes.items() if is_own(new) and not is_own(old)]
        if left and reached and (pieces.owners or len(reached) == 1):

            def likeness(pair: tuple[Cell, Cell]) -> tuple[bool, int, float]:
                """A king leads its rook, and a peg starts beyond the one that it jumps."""
                piece = changes[pair[0]][0]
                return piece == changes[pair[1]][1], -numbers[piece], math.dist(*pair)

            return list(max(((one, other) for one in left for other in reached), key=likeness))
        if reached and not left:
            return [next((c for c in reached if changes[c][0] in pieces.empty), reached[0])]
        if changes and all(new in pieces.empty for _, new in changes.values()):
            return [min(changes, key=shared.__getitem__)]  # what only larger bites take too
        if 0 < len(changes) <= _MOST_TOGGLED:
            return [min(changes, key=lambda cell: sum(math.dist(cell, c) for c in changes))]
        return []


def _reduced(changes: Changes) -> list[Cell]:
    def count(text: str) -> int:
        return int(text) if text.isdecimal() else 0

    return [cell for cell, (old, new) in changes.items() if count(new) < count(old)]
