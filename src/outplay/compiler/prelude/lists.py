"""Lists, and sorting."""

import operator
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.library import guessed
from outplay.compiler.prelude.ordering import (
    are_interchangeable,
    is_scrambled,
    loops_over_sets,
    regardless_of_order,
    stop_unless,
)
from outplay.compiler.prelude.primitives import (
    assume,
    collect,
    is_sequence,
    item,
    matches,
    may_be_incomparable,
    numbered,
    put,
    truncate,
)
from outplay.compiler.prelude.registry import methods_of, replaces
from outplay.compiler.prelude.sequences import Sequence, slice_range

_SORTED_BY_INSERTION = 48


@replaces(list)
def _list(items: Any = ()) -> list[Any]:
    if is_sequence(items) and len(items) > 0:
        return collect(items, len(items))
    return collect(items)


def _position(items: list[Any], index: Any) -> Any:
    index = operator.index(index)
    if not -len(items) <= index < len(items):
        raise IndexError
    return index + len(items) if index < 0 else index


def backwards(items: list[Any], entry: Any) -> Iterator[Any]:
    """`entry(index)` from the last index down, for a container that mustn't change meanwhile."""
    count = len(items)
    for index in range(count - 1, -1, -1):
        yield entry(index)
        if len(items) != count:
            raise RuntimeError


def insert_at(items: list[Any], position: int, value: Any) -> None:
    items.append(value)
    for index in range(len(items) - 1, position, -1):
        put(items, index, item(items, index - 1))
    put(items, position, value)


def delete_range(items: list[Any], start: int, stop: int) -> None:
    gap = stop - start
    for index in range(stop, len(items)):
        put(items, index - gap, item(items, index))
    truncate(items, len(items) - gap)


@methods_of(list)
class _List(Sequence):
    def __setitem__(self: Any, key: Any, values: Any) -> None:
        """Only for slices: an index is an intrinsic."""
        new, indexes = list(values), slice_range(key, len(self))
        if len(new) != len(indexes):
            if indexes.step != 1:
                raise ValueError
            delete_range(self, indexes.start, max(indexes.stop, indexes.start))
            for offset, value in numbered(new):
                insert_at(self, indexes.start + offset, value)
        else:
            for offset, value in numbered(new):
                put(self, indexes.start + offset * indexes.step, value)

    def __delitem__(self: Any, key: Any) -> None:
        if not isinstance(key, slice):
            position = _position(self, key)
            delete_range(self, position, position + 1)
            return
        indexes = slice_range(key, len(self))
        if indexes.step == 1:
            delete_range(self, indexes.start, max(indexes.stop, indexes.start))
        else:
            self[:] = [value for index, value in numbered(self) if index not in indexes]

    def __iadd__(self: Any, values: Any) -> Any:
        self.extend(values)
        return self

    def __imul__(self: Any, times: Any) -> Any:
        self[:] = self * times
        return self

    def extend(self: Any, values: Any) -> None:
        if is_scrambled(values):
            for value in list(values):
                self.append(value)
        elif isinstance(values, list):  # which may be this very list
            for index in range(len(values)):
                self.append(item(values, index))
        else:
            for value in values:
                self.append(value)

    def insert(self: Any, index: int, value: Any) -> None:
        insert_at(self, slice_range(slice(index, None), len(self)).start, value)

    def pop(self: Any, index: Any = None) -> Any:
        position = _position(self, -1 if index is None else index)
        value = item(self, position)
        if index is None:
            truncate(self, position)
        else:
            delete_range(self, position, position + 1)
        return value

    def remove(self: Any, value: Any) -> None:
        regardless_of_order(self, _remove, value)

    def clear(self: Any) -> None:
        truncate(self, 0)

    def copy(self: Any) -> list[Any]:
        return list(self)

    def reverse(self: Any) -> None:
        last = len(self) - 1
        for index in range(len(self) >> 1):
            front = item(self, index)
            put(self, index, item(self, last - index))
            put(self, last - index, front)

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        try:
            regardless_of_order(self, _sort_by, key, reverse)
        except Exception:
            assume(False, "going on with a list that failed to sort")  # its order is CPython's own


def _remove(items: list[Any], value: Any) -> None:
    position = items.index(value)
    delete_range(items, position, position + 1)


def _sort_by(items: list[Any], key: Any, reverse: bool) -> None:
    if key is None:
        _sort(items, reverse, False)
    else:
        keyed = [(key(value), value) for value in items]
        _sort(keyed, reverse, True)
        for index, pair in numbered(keyed):
            put(items, index, pair[1])


def _precedes(first: Any, second: Any, reverse: bool, is_keyed: bool) -> Any:
    if is_keyed:
        return second[0] < first[0] if reverse else first[0] < second[0]
    return second < first if reverse else first < second


def _sort(items: list[Any], reverse: bool, is_keyed: bool) -> None:
    """A stable merge sort, over short runs sorted by insertion."""
    count, width = len(items), _SORTED_BY_INSERTION
    for index, value in numbered(items):
        place, first = index, index - index % width
        while place > first and _precedes(value, item(items, place - 1), reverse, is_keyed):
            put(items, place, item(items, place - 1))
            place -= 1
        put(items, place, value)
    while width < count:
        runs, left, right, middle, end = list(items), 0, 0, 0, 0
        for index in range(count):
            if index == end:
                left, middle, end = end, min(end + width, count), min(end + 2 * width, count)
                right = middle
            if left == middle or (
                right < end and _precedes(item(runs, right), item(runs, left), reverse, is_keyed)
            ):
                put(items, index, item(runs, right))
                right += 1
            else:
                put(items, index, item(runs, left))
                left += 1
        width *= 2
    if count > 1 and may_be_incomparable(_rank(item(items, 0), is_keyed)):
        for index in range(1, count):
            before, after = item(items, index - 1), item(items, index)
            # Only a total order comes out the same from every stable sort.
            assume(
                _precedes(before, after, reverse, is_keyed)
                or matches(_rank(before, is_keyed), _rank(after, is_keyed)),
                "sorting NaN, or sets of which neither holds the other,",
            )


def _rank(entry: Any, is_keyed: bool) -> Any:
    return entry[0] if is_keyed else entry


@replaces(sorted)
def _sorted(values: Any, *, key: Any = None, reverse: bool = False) -> Any:
    if key is None and (type(values) is set or type(values) is frozenset):
        return _sorted_members(values._items, reverse)  # type: ignore[union-attr]
    if is_scrambled(values) or (loops_over_sets() and not is_sequence(values)):
        given = list(values)  # kept apart from the result, as a later pass may find it scrambled
        return regardless_of_order(given, _unscrambled, key, reverse, is_scrambled(given))
    items = list(values)
    _sort_by(items, key, reverse)
    return items


def _sorted_members(members: Any, reverse: bool) -> list[Any]:
    """They all differ, so they have no ties unless their order is partial or the user's."""
    items = list(members)
    _sort(items, reverse, False)
    for n in range(1, len(items)):
        before = item(items, n - 1)
        is_simple = type(before) is int or type(before) is str
        stop_unless(is_simple or _precedes(before, item(items, n), reverse, False))
    return items


def _unscrambled(items: list[Any], key: Any, reverse: bool, minds_ties: bool) -> list[Any]:
    """Sorted, and in a new list. Ties keep the order of the set, so then it stays scrambled."""
    is_keyed = key is not None
    entries = [(key(value), value) for value in items] if is_keyed else list(items)
    _sort(entries, reverse, is_keyed)
    ordered = [entry[1] for entry in entries] if is_keyed else entries
    if not minds_ties:
        return ordered
    has_no_ties = all(
        _precedes(item(entries, n - 1), item(entries, n), reverse, is_keyed)
        or are_interchangeable(item(ordered, n - 1), item(ordered, n))
        for n in range(1, len(entries))
    )
    if guessed(has_no_ties, "ties in sorting a set"):
        return ordered
    items[:] = ordered
    return items
