"""Sets and frozen sets. They iterate in the order of their members' codes.

That isn't CPython's order, so `constructs/set_order/` sees to it that the rules can't tell.
The members with small codes come first, and are indexed by `small_keys.py`. The others have a
list of codes, and a summary: a word with a bit for each, which settles most tests that fail.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.prelude import small_keys
from outplay.compiler.prelude.hashing import first_place
from outplay.compiler.prelude.keys import is_same_key, may_cross, require_no_crossing
from outplay.compiler.prelude.lists import delete_range, insert_at
from outplay.compiler.prelude.ordering import gains_members, in_any_order, stop_unless, takes_any
from outplay.compiler.prelude.primitives import is_known, item, numbered, successor
from outplay.compiler.prelude.registry import models, replaces
from outplay.compiler.prelude.small_keys import (
    SMALL_CODES,
    is_small,
    key_code,
    may_have_any,
    small_code,
)

_PAST_EVERY_CODE = 1 << 31
_SUMMARY_BITS = 61  # a prime, which spreads the cells of a board
_EMPTY = 1 << _SUMMARY_BITS  # always set, so that a state has room for the whole word


def _bit(code: int) -> int:
    return 1 << code % _SUMMARY_BITS


def _summary_of(codes: Any) -> int:
    summary = _EMPTY
    for code in codes:
        summary |= _bit(code)
    return summary


def _is_set(value: Any) -> bool:
    return isinstance(value, set | frozenset)


def _as_set(values: Any) -> Any:
    return values if _is_set(values) else set(values)


def each_of(values: Any) -> Any:
    """For the prelude's own loops, which don't depend on the order and needn't be checked."""
    is_plain = type(values) is set or type(values) is frozenset
    return values._items if is_plain else values


def _small_count(members: Any) -> Any:
    return max(len(members._items) - len(members._codes), 0)


def _code_at(members: Any, place: int) -> Any:
    if may_have_any(members._codes) and place >= _small_count(members):
        return item(members._codes, place - _small_count(members))
    return small_code(item(members._items, place))


def _find_large(members: Any, value: Any, code: int) -> tuple[int, bool]:
    """Where its code is, or would go; and whether it is there."""
    codes, first = members._codes, _small_count(members)
    place = first_place(codes, code)
    while place < len(codes) and item(codes, place) == code:
        if is_same_key(item(members._items, first + place), value):
            return place, True
        place += 1
    return place, False


def _holds(members: Any, value: Any, code: int) -> bool:
    require_no_crossing(members._items, value)
    if not may_have_any(members._codes) or code < SMALL_CODES:
        return small_keys.has(members._rows, code)
    return _may_hold(members, code) and _find_large(members, value, code)[1]


def _may_hold(members: Any, code: int) -> bool:
    return may_have_any(members._codes) and members._summary & _bit(code) != 0


def _has(members: Any, value: Any, code: int) -> bool:
    return value in members if is_known(members) else _holds(members, value, code)


def _require_no_crossing(first: Any, second: Any) -> None:
    """Before comparing two sets by their codes alone."""
    if len(second._items) > 0 and may_cross(first._items, item(second._items, 0)):
        for value in second._items:
            require_no_crossing(first._items, value)


def _append(members: Any, value: Any, code: int) -> None:
    """A member whose code is as high as any."""
    members._items.append(value)
    if is_small(code, members._codes):
        small_keys.insert(members._rows, code)
    else:
        members._codes.append(code)
        members._summary |= _bit(code)


def _those(members: Any, others: Any, *, inside: bool) -> Any:
    """The members that are in another set, or that aren't. They are in order already."""
    made = Set([], [], [])
    for place, value in numbered(members._items):
        code = _code_at(members, place)
        if _has(others, value, code) == inside:
            _append(made, value, code)
    return made


def _merged(first: Any, second: Any) -> Any:
    _require_no_crossing(first, second)
    made = Set([], [], [])
    mine = theirs = 0
    while mine < len(first) or theirs < len(second):
        left = _code_at(first, mine) if mine < len(first) else _PAST_EVERY_CODE
        right = _code_at(second, theirs) if theirs < len(second) else _PAST_EVERY_CODE
        value = item(first._items, mine) if left <= right else item(second._items, theirs)
        if left <= right or not _holds(made, value, right):
            _append(made, value, min(left, right))
        mine = successor(mine) if left <= right else mine
        theirs = theirs if left <= right else successor(theirs)
    return made


def _common(members: Any, values: Any) -> Any:
    """Of two equal members, such as 1 and True, CPython keeps the one from the smaller set."""
    if not _is_set(values):
        return {value for value in values if value in members}
    if len(values) > len(members):
        return _those(members, values, inside=True)
    return _those(values, members, inside=True)


def _like(example: Any, made: Any) -> Any:
    return _freeze(made) if isinstance(example, frozenset) else made


def _in_order(values: Any) -> tuple[list[int], list[int], list[Any], int]:
    items = sorted(values, key=key_code)
    codes = [key_code(value) for value in items]
    large = [code for code in codes if code >= SMALL_CODES]
    return small_keys.rows_of(codes), large, items, _summary_of(large)


class _Members:
    """What doesn't change a set."""

    def __len__(self: Any) -> int:
        return len(self._items)

    def __iter__(self: Any) -> Iterator[Any]:
        yield from in_any_order(self._items)

    def __contains__(self: Any, value: Any) -> bool:
        key = frozenset(value) if isinstance(value, set) else value
        return _holds(self, value, small_keys.sought_code(key, self._codes))

    def __eq__(self: Any, other: Any) -> Any:
        return (
            len(self) == len(other) and self.issubset(other) if _is_set(other) else NotImplemented
        )

    def __le__(self: Any, other: Any) -> Any:
        return self.issubset(other) if _is_set(other) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return len(self) < len(other) and self.issubset(other) if _is_set(other) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return other <= self if _is_set(other) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return other < self if _is_set(other) else NotImplemented

    def __or__(self: Any, other: Any) -> Any:
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self: Any, other: Any) -> Any:
        return self.intersection(other) if _is_set(other) else NotImplemented

    def __sub__(self: Any, other: Any) -> Any:
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self: Any, other: Any) -> Any:
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def issubset(self: Any, other: Any) -> bool:
        others = _as_set(other)
        _require_no_crossing(self, others)
        if self._summary & ~others._summary or not small_keys.are_within(self._rows, others._rows):
            return False
        first = _small_count(self)
        return all(
            _has(others, item(self._items, first + place), code)
            for place, code in numbered(self._codes)
        )

    def issuperset(self: Any, other: Any) -> bool:
        return all(value in self for value in each_of(other))

    def isdisjoint(self: Any, other: Any) -> bool:
        if _is_set(other) and self._summary & other._summary == _EMPTY:
            _require_no_crossing(self, other)
            return not small_keys.overlap(self._rows, other._rows)
        return not any(value in self for value in each_of(other))

    def copy(self: Any) -> Any:
        return self if isinstance(self, frozenset) else set(self)

    def union(self: Any, *others: Any) -> Any:
        if len(others) == 1 and _is_set(others[0]):
            return _like(self, _merged(self, others[0]))
        made = set(self)
        made.update(*others)
        return _like(self, made)

    def intersection(self: Any, *others: Any) -> Any:
        if len(others) == 0:
            return self.copy()
        made = _common(self, others[0])
        made.intersection_update(*others[1:])
        return _like(self, made)

    def difference(self: Any, *others: Any) -> Any:
        if len(others) == 1 and _is_set(others[0]):
            return _like(self, _those(self, others[0], inside=False))
        made = set(self)
        made.difference_update(*others)
        return _like(self, made)

    def symmetric_difference(self: Any, other: Any) -> Any:
        made = set(self)
        made.symmetric_difference_update(other)
        return _like(self, made)


@models(set)
class Set(_Members):
    def __init__(
        self, rows: list[int], codes: list[int], items: list[Any], summary: int = _EMPTY
    ) -> None:
        self._rows = rows
        self._codes = codes
        self._items = items
        self._summary = summary

    @classmethod
    def from_python(cls, values: set[Any]) -> Set:
        return cls(*_in_order(values))

    def to_python(self) -> set[Any]:
        return set(self._items)

    def add(self, value: Any) -> None:
        gains_members(self)
        require_no_crossing(self._items, value)
        code = key_code(value)
        if is_small(code, self._codes):
            if small_keys.has(self._rows, code):
                return
            place = small_keys.insert(self._rows, code)
        else:
            among_large, found = _find_large(self, value, code)
            if found:
                return
            place = _small_count(self) + among_large
            insert_at(self._codes, among_large, code)
            self._summary |= _bit(code)
        insert_at(self._items, place, value)

    def _take(self, value: Any) -> bool:
        require_no_crossing(self._items, value)
        code = key_code(value)
        if code < SMALL_CODES:
            if not small_keys.has(self._rows, code):
                return False
            place = small_keys.place_of(self._rows, code)
            small_keys.remove(self._rows, code)
        elif not _may_hold(self, code):
            return False
        else:
            among_large, found = _find_large(self, value, code)
            if not found:
                return False
            place = _small_count(self) + among_large
            self._drop_code(among_large)
        delete_range(self._items, place, place + 1)
        return True

    def _drop_code(self, place: int) -> None:
        delete_range(self._codes, place, place + 1)
        self._summary = _summary_of(self._codes)

    def discard(self, value: Any) -> None:
        self._take(value)

    def remove(self, value: Any) -> None:
        if not self._take(value):
            raise KeyError

    def pop(self) -> Any:
        if not self._items:
            raise KeyError
        stop_unless(takes_any(self) or len(self._items) == 1)
        if self._rows or not may_have_any(self._codes):
            small_keys.remove(self._rows, _code_at(self, 0))
        else:
            self._drop_code(0)
        return self._items.pop(0)

    def clear(self) -> None:
        self._rows.clear()
        self._codes.clear()
        self._items.clear()
        self._summary = _EMPTY

    def update(self, *others: Any) -> None:
        for values in others:
            for value in each_of(values):
                self.add(value)

    def intersection_update(self, *others: Any) -> None:
        for values in others:
            kept = _common(self, values)
            gains_members(self)
            self.clear()
            self._rows.extend(kept._rows)
            self._codes.extend(kept._codes)
            self._items.extend(kept._items)
            self._summary = kept._summary

    def difference_update(self, *others: Any) -> None:
        for values in others:
            for value in list(each_of(values)):  # a copy, as it may be this very set
                self._take(value)

    def symmetric_difference_update(self, other: Any) -> None:
        for value in each_of(set(other)):
            if not self._take(value):
                self.add(value)

    def __ior__(self, other: Any) -> Any:
        return _updated(self, other, Set.update)

    def __iand__(self, other: Any) -> Any:
        return _updated(self, other, Set.intersection_update)

    def __isub__(self, other: Any) -> Any:
        return _updated(self, other, Set.difference_update)

    def __ixor__(self, other: Any) -> Any:
        return _updated(self, other, Set.symmetric_difference_update)


def _updated(members: Any, other: Any, update: Any) -> Any:
    if not _is_set(other):
        return NotImplemented
    update(members, other)
    return members


@models(frozenset)
@dataclass(frozen=True, eq=False)
class FrozenSet(_Members):
    _rows: tuple[int, ...]
    _codes: tuple[int, ...]
    _items: tuple[Any, ...]
    _summary: int

    @classmethod
    def from_python(cls, values: frozenset[Any]) -> FrozenSet:
        rows, codes, items, summary = _in_order(values)
        return cls(tuple(rows), tuple(codes), tuple(items), summary)

    def to_python(self) -> frozenset[Any]:
        return frozenset(self._items)


def _freeze(members: Any) -> FrozenSet:
    parts = tuple(members._rows), tuple(members._codes), tuple(members._items)
    return FrozenSet(*parts, members._summary)


@replaces(set)
def _set(values: Any = ()) -> Any:
    if _is_set(values):
        return Set(list(values._rows), list(values._codes), list(values._items), values._summary)
    made = Set([], [], [])
    for value in values:
        made.add(value)
    return made


@replaces(frozenset)
def _frozenset(values: Any = ()) -> Any:
    return values if isinstance(values, frozenset) else _freeze(_as_set(values))
