"""`collections.deque` and `heapq`. A deque is a plain list, so that equal ones have equal bytes."""

from __future__ import annotations

import collections
import heapq
import operator
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.lists import backwards
from outplay.compiler.prelude.ordering import (
    are_interchangeable,
    is_scrambled,
    regardless_of_order,
    stop_unless,
)
from outplay.compiler.prelude.primitives import (
    each_class,
    item,
    moved,
    put,
    unsupported,
    while_unmoved,
)
from outplay.compiler.prelude.registry import models, pure, replaces


def _forwards(items: list[Any]) -> Iterator[Any]:
    count = len(items)
    for value in items:
        yield value
        if len(items) != count:
            raise RuntimeError


@models(collections.deque)
class Deque:
    def __init__(self, items: list[Any], limit: int | None) -> None:
        self._items = items
        self._limit = limit

    @classmethod
    def from_python(cls, values: collections.deque[Any]) -> Deque:
        return cls(list(values), values.maxlen)

    def to_python(self) -> collections.deque[Any]:
        return collections.deque(self._items, self._limit)

    def _is_overfull(self) -> bool:
        return self._limit is not None and len(self._items) > self._limit

    def maxlen(self) -> int | None:
        return self._limit

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        yield from while_unmoved(self._items, _forwards(self._items))

    def __reversed__(self) -> Any:
        items = self._items
        return while_unmoved(items, backwards(items, lambda index: item(items, index)))

    def __contains__(self, value: Any) -> bool:
        return value in self._items

    def __getitem__(self, index: int) -> Any:
        return self._items[operator.index(index)]

    def __setitem__(self, index: int, value: Any) -> None:
        self._items[operator.index(index)] = value

    def __delitem__(self, index: int) -> None:
        moved(self._items)
        del self._items[operator.index(index)]

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, collections.deque):
            return NotImplemented
        items = list(other)
        for value in self._items:
            each_class(_require_plain_ne, value)
        for value in items:
            each_class(_require_plain_ne, value)
        return self._items == items

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, collections.deque):
            raise TypeError
        made = self.copy()
        made.extend(other)
        return made

    def __mul__(self, times: int) -> Any:
        return collections.deque(self._items * times, self._limit)

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"deque({self._items}{'' if self._limit is None else f', maxlen={self._limit}'})"

    def __iadd__(self, values: Any) -> Deque:
        self.extend(values)
        return self

    def append(self, value: Any) -> None:
        self._items.append(value)
        if self._is_overfull():
            moved(self._items)
            del self._items[0]

    def appendleft(self, value: Any) -> None:
        self._items.insert(0, value)
        if self._is_overfull():
            moved(self._items)
            self._items.pop()

    def extend(self, values: Any) -> None:
        for value in list(values) if isinstance(values, collections.deque) else values:
            self.append(value)

    def extendleft(self, values: Any) -> None:
        for value in list(values) if isinstance(values, collections.deque) else values:
            self.appendleft(value)

    def insert(self, index: int, value: Any) -> None:
        if len(self._items) == self._limit:
            raise IndexError
        self._items.insert(index, value)

    def pop(self) -> Any:
        moved(self._items)
        return self._items.pop()

    def popleft(self) -> Any:
        moved(self._items)
        return self._items.pop(0)

    def remove(self, value: Any) -> None:
        moved(self._items)
        self._items.remove(value)

    def clear(self) -> None:
        moved(self._items)
        self._items.clear()

    def reverse(self) -> None:
        moved(self._items)
        self._items.reverse()

    def rotate(self, steps: int = 1) -> None:
        if self._items:
            moved(self._items)
            cut = -steps % len(self._items)
            self._items[:] = self._items[cut:] + self._items[:cut]

    def count(self, value: Any) -> int:
        return self._items.count(value)

    def index(self, value: Any, start: Any = None, stop: Any = None) -> int:
        return self._items.index(value, start, stop)

    def copy(self) -> Deque:
        return Deque(list(self._items), self._limit)


@replaces(collections.deque)
def _deque(iterable: Any = (), maxlen: int | None = None) -> Deque:
    if maxlen is not None and maxlen < 0:
        raise ValueError
    made = Deque([], maxlen)
    made.extend(iterable)
    return made


def _raise_toward(heap: list[Any], top: int, place: int, value: Any) -> None:
    while place > top and value < item(heap, (place - 1) >> 1):
        put(heap, place, item(heap, (place - 1) >> 1))
        place = (place - 1) >> 1
    put(heap, place, value)


def _settle(heap: list[Any], top: int, value: Any) -> None:
    """As CPython does it, so that the list ends up in the same order: to a leaf, then back up."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not item(heap, child) < item(heap, child + 1):
            child += 1
        put(heap, place, item(heap, child))
        place = child
    _raise_toward(heap, top, place, value)


@replaces(heapq.heappush)
def _heappush(heap: list[Any], value: Any) -> None:
    heap.append(value)
    regardless_of_order(heap, _raise_last, value)


def _raise_last(heap: list[Any], value: Any) -> None:
    _raise_toward(heap, 0, len(heap) - 1, value)


@replaces(heapq.heappop)
def _heappop(heap: list[Any]) -> Any:
    return regardless_of_order(heap, _pop_least, is_scrambled(heap))


def _pop_least(heap: list[Any], minds_ties: bool) -> Any:
    least, last = heap[0], heap.pop()
    if heap:
        _settle(heap, 0, last)
        if minds_ties:
            stop_unless(least < heap[0] or are_interchangeable(least, heap[0]))
    return least


@replaces(heapq.heapify)
def _heapify(heap: list[Any]) -> None:
    regardless_of_order(heap, _settle_all)


def _settle_all(heap: list[Any]) -> None:
    for top in reversed(range(len(heap) >> 1)):
        _settle(heap, top, item(heap, top))


@pure
def _has_own_ne(cls: Any) -> bool:
    return hasattr(cls.__ne__, "__code__") and not cls.__ne__.__module__.startswith("outplay.")


def _require_plain_ne(value: Any) -> None:
    """Unlike a list, a deque leaves `!=` to the first items that differ."""
    if _has_own_ne(type(value)):
        unsupported("comparing deques of objects with their own __ne__", "compare list() of each")
