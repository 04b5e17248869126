"""Large attributes that all copies of a position share, for as long as nothing changes them."""

from collections.abc import Collection, Iterable
from typing import Any

from outplay.game import AnyGame
from outplay.introspect.copying import lasting_objects
from outplay.introspect.digests import Freezer, UnreadableState
from outplay.introspect.objects import SCALARS, attributes
from outplay.introspect.parts import Seal, mutable_parts

_LARGE = 256


def large_attributes(game: AnyGame) -> list[str]:
    return [name for name, value in attributes(game).items() if _is_large(value)]


def _is_large(value: Any) -> bool:
    count, pending = 0, [value]
    while pending and count < _LARGE:
        item = pending.pop()
        if isinstance(item, list | tuple | set | frozenset | dict):
            count += len(item)
            if count < _LARGE:
                pending.extend(item.values() if isinstance(item, dict) else item)
        elif type(item) not in SCALARS and hasattr(item, "__array_interface__"):
            count += item.size
    return count >= _LARGE


class SharedTables:
    """Those of one game's attributes `names` that don't lead back to the game."""

    def __init__(self, game: AnyGame, names: Iterable[str]) -> None:
        own, lasting = attributes(game), lasting_objects(game)
        self.tables: dict[str, Any] = {}
        self.objects: dict[int, Any] = {}
        """The tables and all their parts, which a position may also refer to directly."""
        self._seals: dict[str, Seal] = {}
        self._parts: dict[str, set[int]] = {}
        for name in names:
            parts = mutable_parts(own[name], without=lasting) if name in own else [game]
            if id(game) not in (ids := set(map(id, parts))):
                self.tables[name], self._seals[name], self._parts[name] = (
                    own[name],
                    Seal(parts),
                    ids,
                )
                self.objects |= {id(part): part for part in (own[name], *parts)}
        others = [value for name, value in own.items() if name not in self.tables]
        self._others = others, {*lasting, id(game)}

    def changed(self) -> list[str]:
        return [name for name, seal in self._seals.items() if not seal.holds()]

    def size(self) -> int:
        return sum(map(len, self._seals.values()))

    def seals_at_risk(self, only_read: Collection[str]) -> list[Seal]:
        """Of the tables that code may change, under their own names or through other attributes."""
        others, without = self._others
        reached = set(map(id, mutable_parts(*others, without=without))) if only_read else set()
        return [
            seal
            for name, seal in self._seals.items()
            if name not in only_read or not reached.isdisjoint(self._parts[name])
        ]

    def stand_ins(self, known: dict[int, bytes]) -> dict[int, bytes]:
        """For a position's key: a short name for each table, and for each object in one."""
        found = {}
        for table in self.tables.values():
            freezer = Freezer(known)
            try:
                freezer.add_table(table)
            except (UnreadableState, RecursionError):
                continue
            found[id(table)] = digest = freezer.digest()
            numbers = freezer.numbers().items()
            found |= {key: b"%b %d" % (digest, n) for key, n in numbers if key in self.objects}
        return found
