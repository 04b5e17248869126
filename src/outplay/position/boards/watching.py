"""What moves do to the cells that one reader sees."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from outplay.position.boards.readers import Cells, Reader
from outplay.position.boards.trials import Trials
from outplay.position.display import Cell

Changes: TypeAlias = dict[Cell, tuple[str, str]]
"""What each cell held before and after."""

_RESTLESS = 0.6  # a cell that changes in more of the moves says whose turn it is


def changes(before: Cells, afters: Sequence[Cells]) -> Changes:
    """Those that all the outcomes share."""
    cells = {cell for cell, _ in before.items() ^ afters[0].items()}
    found = {cell: (before.get(cell, ""), afters[0].get(cell, "")) for cell in sorted(cells)}
    return {
        cell: (old, new)
        for cell, (old, new) in found.items()
        if old != new and all(other.get(cell, "") == new for other in afters[1:])
    }


@dataclass(frozen=True)
class Effect:
    probe: int
    mover: int
    name: str
    changes: Changes


class Watch:
    def __init__(self, reader: Reader, trials: Trials) -> None:
        self.reader, self.trials = reader, trials
        self.start = reader.read(trials.start)
        self.boards, self.effects = [self.start], list[Effect]()
        for number, probe in enumerate(trials.probes):
            before = reader.read(probe.before)
            for name, games in probe.moves.items():
                afters = list(map(reader.read, games))
                self.boards.append(afters[0])
                self.effects.append(Effect(number, probe.mover, name, changes(before, afters)))
        self.ignored: set[Cell] = set()
        if reader.form == "text":
            self.ignored = {c for c, n in self.touched.items() if n > _RESTLESS * len(self.effects)}
            for cell in self.ignored:
                del self.touched[cell]
                for effect in self.effects:
                    effect.changes.pop(cell, None)

    @functools.cached_property
    def touched(self) -> Counter[Cell]:
        return Counter(cell for effect in self.effects for cell in effect.changes)

    @functools.cached_property
    def active(self) -> Counter[str]:
        """For each token, the moves that put it on the board or take it off."""
        return Counter(
            text
            for effect in self.effects
            for text in dict.fromkeys(t for pair in effect.changes.values() for t in pair)
        )

    @functools.cached_property
    def cells(self) -> set[Cell]:
        return {cell for board in self.boards for cell in board}

    @functools.cached_property
    def by_move(self) -> dict[tuple[int, str], list[Changes]]:
        found = defaultdict[tuple[int, str], list[Changes]](list)
        for effect in self.effects:
            found[effect.mover, effect.name] += [effect.changes] if effect.changes else []
        return found

    @property
    def coverage(self) -> float:
        """The share of moves that change a cell."""
        return sum(bool(effect.changes) for effect in self.effects) / len(self.effects)

    @property
    def distinctness(self) -> float:
        """The share of a position's moves that can be told apart by what they change."""
        forks = defaultdict(list)
        for effect in self.effects:
            forks[effect.probe].append(frozenset(effect.changes.items()))
        shares = [(len(set(own)) - 1) / (len(own) - 1) for own in forks.values() if len(own) > 1]
        return sum(shares) / len(shares) if shares else 0
