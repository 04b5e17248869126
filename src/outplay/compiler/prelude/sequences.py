"""What lists, tuples and strings have in common; and tuples and ranges themselves."""

import operator
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.hashing import has_own_eq
from outplay.compiler.prelude.ordering import is_scrambled
from outplay.compiler.prelude.primitives import (
    as_text,
    as_tuple,
    collect,
    is_quick_to_scan,
    item,
    matches,
    numbered,
    successor,
)
from outplay.compiler.prelude.registry import methods_of, replaces


def _clamped(index: Any, default: int, length: int, low: int, high: int) -> int:
    if index is None:
        return default
    index = operator.index(index)
    return max(index + length, low) if index < 0 else min(index, high)


def slice_range(key: Any, length: int) -> range:
    """The indexes that a slice selects."""
    step = 1 if key.step is None else operator.index(key.step)
    if step > 0:
        start = _clamped(key.start, 0, length, 0, length)
        stop = _clamped(key.stop, length, length, 0, length)
        return range(min(max(start, 0), length), min(max(stop, 0), length), step)
    last = length - 1
    return range(
        _clamped(key.start, last, length, -1, last), _clamped(key.stop, -1, length, -1, last), step
    )


def like(example: Any, items: list[Any]) -> Any:
    """A new list as a sequence of the same kind as `example`."""
    if isinstance(example, str):
        return as_text(items)
    return as_tuple(items) if isinstance(example, tuple) else items


def _alike(first: Any, second: Any) -> bool:
    if isinstance(first, str):
        return isinstance(second, str)
    return isinstance(second, tuple) if isinstance(first, tuple) else isinstance(second, list)


def _both(first: Any, second: Any) -> Iterator[Any]:
    yield from first
    yield from second


def _ordered(first: Any, second: Any, compare: Any) -> Any:
    if not _alike(first, second):
        return NotImplemented
    for index, mine in numbered(first):
        if index >= len(second):
            break
        theirs = item(second, index)
        if not matches(mine, theirs):
            return compare(mine, theirs)
    return compare(len(first), len(second))


class Sequence:
    def __getitem__(self: Any, key: Any) -> Any:
        """Only for slices: an index is an intrinsic."""
        if is_scrambled(self) and key.start is None and key.stop is None and key.step is None:
            return list(self)
        indexes = slice_range(key, len(self))
        return like(self, collect((item(self, index) for index in indexes), len(indexes)))

    def __iter__(self: Any) -> Iterator[Any]:
        for _, value in numbered(self):
            yield value

    def __add__(self: Any, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        return like(self, collect(_both(self, other), len(self) + len(other)))

    def __mul__(self: Any, times: Any) -> Any:
        times = max(operator.index(times), 0)
        return like(self, collect((x for _ in range(times) for x in self), len(self) * times))

    __rmul__ = __mul__

    def __eq__(self: Any, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        if len(self) != len(other):
            return False
        return all(matches(mine, item(other, index)) for index, mine in numbered(self))

    def __lt__(self: Any, other: Any) -> Any:
        return _ordered(self, other, operator.lt)

    def __le__(self: Any, other: Any) -> Any:
        return _ordered(self, other, operator.le)

    def __gt__(self: Any, other: Any) -> Any:
        return _ordered(self, other, operator.gt)

    def __ge__(self: Any, other: Any) -> Any:
        return _ordered(self, other, operator.ge)

    def __contains__(self: Any, value: Any) -> bool:
        if is_quick_to_scan(self, value):
            found = False
            for mine in self:
                found |= matches(mine, value)
            return found
        return any(matches(mine, value) for mine in self)

    def count(self: Any, value: Any) -> int:
        count = 0
        for mine in self:
            if matches(mine, value):
                count = successor(count)
        return count

    def index(self: Any, value: Any, start: Any = None, stop: Any = None) -> int:
        for index in slice_range(slice(start, stop), len(self)):
            if matches(item(self, index), value):
                return index
        raise ValueError


methods_of(tuple)(Sequence)


@replaces(tuple)
def _tuple(items: Any) -> Any:
    return as_tuple(list(items))


@methods_of(slice)
class _Slice:
    def indices(self: Any, length: int) -> tuple[int, int, int]:
        indexes = slice_range(self, length)
        return indexes.start, indexes.stop, indexes.step


def _is_plain_int(value: Any) -> bool:
    return isinstance(value, int) and not has_own_eq(type(value))


@methods_of(range)
class _Range:
    def __len__(self: Any) -> Any:
        if self.step > 0:
            return max((self.stop - self.start + (self.step - 1)) // self.step, 0)
        return max((self.start - self.stop - (self.step + 1)) // -self.step, 0)

    def __contains__(self: Any, value: Any) -> Any:
        if not _is_plain_int(value):
            return any(number == value for number in self)
        inside = (
            self.start <= value < self.stop if self.step > 0 else self.stop < value <= self.start
        )
        return inside and (value - self.start) % self.step == 0

    def __getitem__(self: Any, key: Any) -> Any:
        if isinstance(key, slice):
            part, step = slice_range(key, len(self)), self.step
            return range(
                self.start + part.start * step, self.start + part.stop * step, part.step * step
            )
        index = operator.index(key)
        if not -len(self) <= index < len(self):
            raise IndexError
        return self.start + (index + len(self) if index < 0 else index) * self.step

    def __reversed__(self: Any) -> range:
        if self.step == 1:
            return range(self.stop - 1, self.start - 1, -1)
        return range(self.start + (len(self) - 1) * self.step, self.start - self.step, -self.step)

    def __eq__(self: Any, other: Any) -> Any:
        return list(self) == list(other) if isinstance(other, range) else NotImplemented

    def count(self: Any, value: Any) -> int:
        return int(value in self) if _is_plain_int(value) else list(self).count(value)

    def index(self: Any, value: Any) -> Any:
        if not _is_plain_int(value):
            return list(self).index(value)
        if value not in self:
            raise ValueError
        return (value - self.start) // self.step
