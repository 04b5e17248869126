"""Sets and frozen sets. They iterate in the order of their members' hash codes.

That isn't CPython's order, so `constructs/set_order/` sees to it that the rules can't tell.
Each set also has a summary, a word with a bit for each member's code, which settles most tests
that fail without a search.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.prelude.hashing import code_of, first_place
from outplay.compiler.prelude.keys import is_same_key, may_cross, require_no_crossing
from outplay.compiler.prelude.lists import delete_range, insert_at
from outplay.compiler.prelude.ordering import gains_members, in_any_order, stop_unless, takes_any
from outplay.compiler.prelude.primitives import is_known, item, numbered, successor
from outplay.compiler.prelude.registry import models, replaces

_PAST_EVERY_CODE = 1 << 30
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


def _find(members: Any, value: Any, code: int) -> tuple[int, bool]:
    """Where `value` is, or would go; and whether it is there."""
    require_no_crossing(members._items, value)
    codes = members._codes
    place = first_place(codes, code)
    while place < len(codes) and item(codes, place) == code:
        if is_same_key(item(members._items, place), value):
            return place, True
        place += 1
    return place, False


def _has(members: Any, value: Any, code: int) -> bool:
    if is_known(members):
        return value in members
    return _may_have(members, value, code) and _find(members, value, code)[1]


def _may_have(members: Any, value: Any, code: int) -> bool:
    return may_cross(members._items, value) or members._summary & _bit(code) != 0


def _require_no_crossing(first: Any, second: Any) -> None:
    """Before comparing two sets by their codes alone."""
    if len(second._items) > 0 and may_cross(first._items, item(second._items, 0)):
        for value in second._items:
            require_no_crossing(first._items, value)


def _those(members: Any, others: Any, *, inside: bool) -> Any:
    """The members that are in another set, or that aren't. They are in order already."""
    made = Set([], [])
    for place, value in numbered(members._items):
        code = item(members._codes, place)
        if _has(others, value, code) == inside:
            made._codes.append(code)
            made._items.append(value)
            made._summary |= _bit(code)
    return made


def _merged(first: Any, second: Any) -> Any:
    _require_no_crossing(first, second)
    made = Set([], [], first._summary | second._summary)
    mine = theirs = 0
    while mine < len(first) or theirs < len(second):
        left = item(first._codes, mine) if mine < len(first) else _PAST_EVERY_CODE
        right = item(second._codes, theirs) if theirs < len(second) else _PAST_EVERY_CODE
        if left <= right:
            made._codes.append(item(first._codes, mine))
            made._items.append(item(first._items, mine))
            mine = successor(mine)
        else:
            value = item(second._items, theirs)
            is_tied = len(made) > 0 and item(made._codes, len(made) - 1) == right
            if not (is_tied and _find(made, value, right)[1]):
                made._codes.append(item(second._codes, theirs))
                made._items.append(value)
            theirs = successor(theirs)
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


def _in_order(values: Any) -> tuple[list[int], list[Any], int]:
    items = sorted(values, key=code_of)
    codes = [code_of(value) for value in items]
    return codes, items, _summary_of(codes)


class _Members:
    """What doesn't change a set."""

    def __len__(self: Any) -> int:
        return len(self._items)

    def __iter__(self: Any) -> Iterator[Any]:
        yield from in_any_order(self._items)

    def __contains__(self: Any, value: Any) -> bool:
        code = code_of(frozenset(value) if isinstance(value, set) else value)
        return _may_have(self, value, code) and _find(self, value, code)[1]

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
        return self._summary & ~others._summary == 0 and all(
            _has(others, value, item(self._codes, place)) for place, value in numbered(self._items)
        )

    def issuperset(self: Any, other: Any) -> bool:
        return all(value in self for value in each_of(other))

    def isdisjoint(self: Any, other: Any) -> bool:
        if _is_set(other) and self._summary & other._summary == _EMPTY:
            _require_no_crossing(self, other)
            return True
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
    def __init__(self, codes: list[int], items: list[Any], summary: int = _EMPTY) -> None:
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
        code = code_of(value)
        place, found = _find(self, value, code)
        if not found:
            insert_at(self._codes, place, code)
            insert_at(self._items, place, value)
            self._summary |= _bit(code)

    def _take(self, value: Any) -> bool:
        place, found = _find(self, value, code_of(value))
        if found:
            delete_range(self._codes, place, place + 1)
            delete_range(self._items, place, place + 1)
            self._summary = _summary_of(self._codes)
        return found

    def discard(self, value: Any) -> None:
        self._take(value)

    def remove(self, value: Any) -> None:
        if not self._take(value):
            raise KeyError

    def pop(self) -> Any:
        if not self._items:
            raise KeyError
        stop_unless(takes_any(self) or len(self._items) == 1)
        self._codes.pop(0)
        self._summary = _summary_of(self._codes)
        return self._items.pop(0)

    def clear(self) -> None:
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
    _codes: tuple[int, ...]
    _items: tuple[Any, ...]
    _summary: int

    @classmethod
    def from_python(cls, values: frozenset[Any]) -> FrozenSet:
        codes, items, summary = _in_order(values)
        return cls(tuple(codes), tuple(items), summary)

    def to_python(self) -> frozenset[Any]:
        return frozenset(self._items)


def _freeze(members: Any) -> FrozenSet:
    return FrozenSet(tuple(members._codes), tuple(members._items), members._summary)


@replaces(set)
def _set(values: Any = ()) -> Any:
    if _is_set(values):
        return Set(list(values._codes), list(values._items), values._summary)
    made = Set([], [])
    for value in values:
        made.add(value)
    return made


@replaces(frozenset)
def _frozenset(values: Any = ()) -> Any:
    return values if isinstance(values, frozenset) else _freeze(_as_set(values))
