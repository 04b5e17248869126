"""The rarer containers: `bytearray`, `OrderedDict`, and classes built on `abc.Sequence`."""

from __future__ import annotations

import collections
import collections.abc
import operator
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.dicts import Dict
from outplay.compiler.prelude.iterators import by_index
from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import models, replaces


def _byte(value: Any) -> int:
    if not 0 <= operator.index(value) < 256:
        raise ValueError
    return operator.index(value) & 255


@models(bytearray)
class ByteArray:
    def __init__(self, items: list[int]) -> None:
        self._items = items

    @classmethod
    def from_python(cls, values: bytearray) -> ByteArray:
        return cls(list(values))

    def to_python(self) -> bytearray:
        return bytearray(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[int]:
        yield from self._items

    def __contains__(self, value: int) -> bool:
        return _byte(value) in self._items

    def __getitem__(self, key: Any) -> Any:
        return ByteArray(self._items[key]) if isinstance(key, slice) else self._items[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            new = [_byte(part) for part in value]
            assume(len(new) > 0, "assigning nothing to a slice of a bytearray")
            self._items[key] = new
        else:
            self._items[key] = _byte(value)

    def __eq__(self, other: Any) -> Any:
        is_bytes = isinstance(other, bytes | bytearray)
        return self._items == list(other) if is_bytes else NotImplemented

    def append(self, value: int) -> None:
        self._items.append(_byte(value))

    def pop(self, index: int = -1) -> int:
        return self._items.pop(index)

    def count(self, value: int) -> int:
        return self._items.count(_byte(value))

    def index(self, value: int) -> int:
        return self._items.index(_byte(value))

    def find(self, value: int) -> int:
        return self.index(value) if value in self else -1

    def copy(self) -> ByteArray:
        return ByteArray(list(self._items))


@replaces(bytearray)
def _bytearray(source: Any = 0) -> ByteArray:
    if not isinstance(source, int):
        return ByteArray([_byte(value) for value in source])
    if source < 0:
        raise ValueError
    return ByteArray([0] * source)


@models(collections.OrderedDict)
class OrderedDict(Dict):
    def to_python(self) -> Any:
        return collections.OrderedDict(super().to_python())

    def _empty_like(self) -> Any:
        return OrderedDict()

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, collections.OrderedDict):
            return list(self.items()) == list(other.items())
        return Dict.__eq__(self, other)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        if not self:
            raise KeyError
        key = self._keys[-1 if last else 0]
        return key, self.pop(key)

    def move_to_end(self, key: Any, last: bool = True) -> None:
        self[key] = self.pop(key)
        for other in [] if last else self._keys[:-1]:
            self[other] = self.pop(other)


@replaces(collections.OrderedDict)
def _ordered_dict(entries: Any = ()) -> Any:
    made = OrderedDict()
    made.update(entries)
    return made


replaces(collections.Counter.__pos__)(lambda counts: counts + collections.Counter())
replaces(collections.Counter.__neg__)(lambda counts: collections.Counter() - counts)

_Sequence = collections.abc.Sequence
replaces(_Sequence.__iter__)(by_index)
replaces(_Sequence.__contains__)(lambda items, value: any(mine == value for mine in items))
replaces(_Sequence.__reversed__)(lambda items: (items[n] for n in reversed(range(len(items)))))
replaces(_Sequence.count)(lambda items, value: list(items).count(value))
replaces(_Sequence.index)(lambda items, value: list(items).index(value))
