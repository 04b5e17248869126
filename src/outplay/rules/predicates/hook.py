"""A game's own `predicates()`: which of its two forms it has, and the index of each predicate."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from outplay.game import AnyGame, has_method
from outplay.introspect.objects import attributes, bit_lengths
from outplay.limits import MAX_PREDICATES
from outplay.rules import checked
from outplay.rules.predicates.base import UNUSED, words_for
from outplay.support import activity


def results(games: Iterable[AnyGame]) -> Iterator[Any]:
    for game in games:
        try:
            with activity.awaiting_rules():
                result = checked.predicates(game)
        except Exception:
            continue  # reported, with its moves, if a search gets there
        yield result


@dataclass(frozen=True)
class BitSets:
    """The layout for a hook that returns a dict: a run of whole words for each name."""

    names: tuple[str, ...]
    words_each: int

    @classmethod
    def of(cls, games: list[AnyGame]) -> BitSets | None:
        """None if the hook has the other form."""
        found = [result for result in results(games) if isinstance(result, dict)]
        if not found:
            return None
        names = tuple(dict.fromkeys(name for result in found for name in result))
        # The game's masks show the size of the board, even if no sample reached its far end.
        widest = max(bit_lengths(attributes(games[0])), default=0)
        widest = max([widest, *(bits.bit_length() for sets in found for bits in sets.values())])
        words_each = words_for(min(widest, MAX_PREDICATES))
        return cls(names[: MAX_PREDICATES // 64 // words_each], words_each)

    @property
    def words(self) -> int:
        return max(len(self.names) * self.words_each, 1)

    def mask(self, game: AnyGame) -> int:
        sets, width = checked.predicates(game), 64 * self.words_each
        if not isinstance(sets, dict):
            raise checked.broken(game, "predicates", "must return a dict always, or never")
        kept = (1 << width) - 1
        return sum((sets.get(name, 0) & kept) << n * width for n, name in enumerate(self.names))

    def name(self, index: int, game: AnyGame) -> str:
        which, bit = divmod(index, 64 * self.words_each)
        if which >= len(self.names):
            return UNUSED
        if has_method(game, "bit_name"):
            with contextlib.suppress(LookupError):  # a bit beyond the board
                return f"{self.names[which]} on {game.bit_name(bit)}"
        return f"bit {bit} of {self.names[which]}"


class Interned:
    """Indexes for a hook that returns values, given out on first sight until they run out."""

    def __init__(self, games: list[AnyGame]) -> None:
        seen = dict.fromkeys(value for result in results(games) for value in result)
        self.words = words_for(min(2 * len(seen) + 32, MAX_PREDICATES))
        self.values: list[Hashable] = sorted(list(seen)[:MAX_PREDICATES], key=str)
        self._indexes = {value: index for index, value in enumerate(self.values)}
        self.watchers: list[Callable[[int], object]] = []
        """Told of each new index, before any position has it."""

    @property
    def is_full(self) -> bool:
        return len(self.values) == 64 * self.words

    def mask(self, game: AnyGame) -> int:
        mask, indexes = 0, self._indexes
        for value in checked.predicates(game):
            if (index := indexes.get(value)) is None:
                if self.is_full:
                    continue
                index = indexes[value] = len(self.values)
                self.values.append(value)
                for watcher in self.watchers:
                    watcher(index)
            mask |= 1 << index
        return mask

    def name(self, index: int, game: AnyGame) -> str:
        return str(self.values[index]) if index < len(self.values) else UNUSED
