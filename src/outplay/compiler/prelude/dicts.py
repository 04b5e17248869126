"""Dicts, in insertion order; `defaultdict`; and their views."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.prelude import small_keys
from outplay.compiler.prelude.hashing import first_place
from outplay.compiler.prelude.keys import is_same_key, require_no_crossing
from outplay.compiler.prelude.lists import backwards, delete_range, insert_at
from outplay.compiler.prelude.ordering import (
    in_any_order,
    inherit_order,
    is_scrambled,
    keeps_sorted,
    require_order,
)
from outplay.compiler.prelude.primitives import MISSING, assume, item, matches, numbered, put
from outplay.compiler.prelude.registry import models, replaces
from outplay.compiler.prelude.small_keys import SMALL_CODES, is_small, key_code, may_have_any


@dataclass(frozen=True, eq=False)
class _Values:
    mapping: Any

    def _entry(self, position: int) -> Any:
        return item(self.mapping._values, position)

    def _entry_of(self, key: Any) -> Any:
        return self.mapping[key]

    def __len__(self) -> int:
        return len(self.mapping)

    def __iter__(self) -> Iterator[Any]:
        keys = self.mapping._keys
        if is_scrambled(self.mapping):
            for key in in_any_order(keys):
                yield self._entry_of(key)
            return
        count = len(keys)
        for position in range(count):
            last = item(keys, count - 1)
            yield self._entry(position)
            if len(keys) != count:
                raise RuntimeError
            # What CPython does then depends on the dict's history.
            assume(matches(item(keys, count - 1), last), "replacing a key in a loop over the dict")

    def __reversed__(self) -> Any:
        require_order(self.mapping)
        return backwards(self.mapping._keys, self._entry)


@dataclass(frozen=True, eq=False)
class _Keys(_Values):
    def _entry(self, position: int) -> Any:
        return item(self.mapping._keys, position)

    def _entry_of(self, key: Any) -> Any:
        return key

    def __contains__(self, key: Any) -> bool:
        return key in self.mapping

    def __eq__(self, other: Any) -> Any:
        return set(self) == _members(other)

    def __or__(self, other: Any) -> Any:
        return set(self).union(other)

    def __and__(self, other: Any) -> Any:
        return set(self).intersection(other)

    def __sub__(self, other: Any) -> Any:
        return set(self).difference(other)

    def __rsub__(self, other: Any) -> Any:
        return set(other).difference(self)

    def __xor__(self, other: Any) -> Any:
        return set(self).symmetric_difference(other)

    def __le__(self, other: Any) -> Any:
        return set(self) <= _members(other)

    def __lt__(self, other: Any) -> Any:
        return set(self) < _members(other)

    def __ge__(self, other: Any) -> Any:
        return set(self) >= _members(other)

    def __gt__(self, other: Any) -> Any:
        return set(self) > _members(other)

    def isdisjoint(self, other: Any) -> bool:
        return not any(value in self for value in other)

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__


def _members(other: Any) -> Any:
    return set(other) if isinstance(other, _Keys) else other


@dataclass(frozen=True, eq=False)
class _Items(_Keys):
    def _entry(self, position: int) -> Any:
        return item(self.mapping._keys, position), item(self.mapping._values, position)

    def _entry_of(self, key: Any) -> Any:
        return key, self.mapping[key]

    def __contains__(self, pair: Any) -> bool:
        if not (isinstance(pair, tuple) and len(pair) == 2):
            return False
        return pair[0] in self.mapping and matches(self.mapping[pair[0]], pair[1])


def _entries(source: Any) -> Any:
    if isinstance(source, dict):
        return source.items()
    return ((key, source[key]) for key in source.keys()) if hasattr(source, "keys") else source  # noqa: SIM118


@models(dict)
class Dict:
    def __init__(self) -> None:
        self._keys: list[Any] = []
        self._values: list[Any] = []
        self._rows: list[int] = []  # of the small codes
        self._codes: list[int] = []  # the others, in order
        self._positions: list[int] = []  # of each code's entry, the small codes first

    @classmethod
    def from_python(cls, mapping: Any) -> Any:
        made = object.__new__(cls)
        codes = [key_code(key) for key in mapping]
        made._keys, made._values = list(mapping), list(mapping.values())
        made._rows = small_keys.rows_of(sorted(codes))
        made._codes = sorted(code for code in codes if code >= SMALL_CODES)
        made._positions = sorted(range(len(codes)), key=codes.__getitem__)
        return made

    def to_python(self) -> Any:
        return dict(zip(self._keys, self._values, strict=True))

    def sorted_fields(self) -> dict[str, Any]:
        """Its attributes, with the entries in the order of their codes."""
        return vars(self) | {
            "_keys": [self._keys[position] for position in self._positions],
            "_values": [self._values[position] for position in self._positions],
            "_positions": list(range(len(self._keys))),
        }

    def _small_count(self) -> Any:
        return max(len(self._keys) - len(self._codes), 0)

    def _find(self, key: Any, code: int) -> tuple[int, int]:
        """Its place in `_positions`, and what is there; or where a large key would go, and -1."""
        require_no_crossing(self._keys, key)
        if not may_have_any(self._codes) or code < SMALL_CODES:
            if not small_keys.has(self._rows, code):
                return len(self._keys), -1
            place = small_keys.place_of(self._rows, code)
            return place, item(self._positions, place)
        codes, first = self._codes, self._small_count()
        place = first_place(codes, code)
        while place < len(codes) and item(codes, place) == code:
            position = item(self._positions, first + place)
            if is_same_key(item(self._keys, position), key):
                return first + place, position
            place += 1
        return first + place, -1

    def _position_of(self, key: Any) -> int:
        return self._find(key, small_keys.sought_code(key, self._codes))[1]

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def _empty_like(self) -> Any:
        return Dict()

    def _insert(self, key: Any, value: Any, code: int, place: int) -> None:
        if is_small(code, self._codes):
            place = small_keys.insert(self._rows, code)
        else:
            insert_at(self._codes, place - self._small_count(), code)
        if keeps_sorted(self):
            for index, other in numbered(self._positions):
                put(self._positions, index, other + (other >= place))
            insert_at(self._positions, place, place)
            insert_at(self._keys, place, key)
            insert_at(self._values, place, value)
        else:
            insert_at(self._positions, place, len(self._keys))
            self._keys.append(key)
            self._values.append(value)

    def _remove(self, code: int, place: int, position: int) -> Any:
        value = item(self._values, position)
        if code < SMALL_CODES or not may_have_any(self._codes):
            small_keys.remove(self._rows, code & SMALL_CODES - 1)
        else:
            among_large = place - self._small_count()
            delete_range(self._codes, among_large, among_large + 1)
        delete_range(self._keys, position, position + 1)
        delete_range(self._values, position, position + 1)
        delete_range(self._positions, place, place + 1)
        for index, other in numbered(self._positions):
            put(self._positions, index, max(other - (other > position), 0))
        return value

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return _Keys(self).__iter__()

    def __reversed__(self) -> Any:
        return _Keys(self).__reversed__()

    def __contains__(self, key: Any) -> bool:
        code = small_keys.sought_code(key, self._codes)
        if may_have_any(self._codes):
            return self._find(key, code)[1] >= 0
        require_no_crossing(self._keys, key)
        return small_keys.has(self._rows, code)

    def __getitem__(self, key: Any) -> Any:
        position = self._position_of(key)
        return item(self._values, position) if position >= 0 else self._missing(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        code = key_code(key)
        place, position = self._find(key, code)
        if position >= 0:
            put(self._values, position, value)
        else:
            self._insert(key, value, code, place)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return len(self) == len(other) and all(
            k in other and matches(v, other[k]) for k, v in self.items()
        )

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        made = self.copy()
        made.update(other)
        return made

    def __ror__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        made = self._empty_like()
        made.update(other)
        made.update(self)
        return made

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def keys(self) -> _Keys:
        return _Keys(self)

    def values(self) -> _Values:
        return _Values(self)

    def items(self) -> _Items:
        return _Items(self)

    def get(self, key: Any, default: Any = None) -> Any:
        position = self._position_of(key)
        return item(self._values, position) if position >= 0 else default

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = MISSING) -> Any:
        code = key_code(key)
        place, position = self._find(key, code)
        if position >= 0:
            return self._remove(code, place, position)
        if default is MISSING:
            raise KeyError
        return default

    def popitem(self) -> tuple[Any, Any]:
        if not self._keys:
            raise KeyError
        require_order(self)
        key = self._keys[-1]
        return key, self.pop(key)

    def clear(self) -> None:
        self._keys.clear()
        self._values.clear()
        self._rows.clear()
        self._codes.clear()
        self._positions.clear()

    def update(self, other: Any = ()) -> None:
        for key, value in _entries(other):
            self[key] = value

    def copy(self) -> Any:
        made = self._empty_like()
        inherit_order(made, self)
        made._keys.extend(self._keys)
        made._values.extend(self._values)
        made._rows.extend(self._rows)
        made._codes.extend(self._codes)
        made._positions.extend(self._positions)
        return made


@replaces(dict)
def _dict(entries: Any = ()) -> Any:
    made = Dict()
    made.update(entries)
    return made


@replaces(vars(dict)["fromkeys"])
def _fromkeys(cls: Any, keys: Any, value: Any = None) -> Any:
    made = cls()
    for key in keys:
        made[key] = value
    return made


@replaces(dict.__repr__)
def _dict_repr(mapping: Any) -> str:
    return "{" + ", ".join(f"{key!r}: {value!r}" for key, value in mapping.items()) + "}"


@models(collections.defaultdict)
class DefaultDict(Dict):
    def __init__(self, factory: Any) -> None:
        Dict.__init__(self)
        self._factory = factory

    @classmethod
    def from_python(cls, mapping: Any) -> Any:
        made = super().from_python(mapping)
        made._factory = mapping.default_factory
        return made

    def to_python(self) -> Any:
        return collections.defaultdict(self._factory, super().to_python())

    def _missing(self, key: Any) -> Any:
        if self._factory is None:
            raise KeyError
        value = self[key] = self._factory()
        return value

    def default_factory(self) -> Any:
        return self._factory

    def _empty_like(self) -> Any:
        return DefaultDict(self._factory)


@replaces(collections.defaultdict)
def _defaultdict(factory: Any = None, entries: Any = ()) -> Any:
    made = DefaultDict(factory)
    made.update(entries)
    return made
