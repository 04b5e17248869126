"""The methods that Python writes for dataclasses and named tuples, and copying."""

import collections
import copy
import enum
from typing import Any

from outplay.compiler.prelude.primitives import (
    assume,
    clone,
    compared_fields,
    each_class,
    holds_mutables,
    is_tree,
    unsupported,
)
from outplay.compiler.prelude.registry import replaces


def _compare(first: Any, second: Any, test: Any) -> Any:
    if type(first) is not type(second):
        return NotImplemented
    return test(compared_fields(first), compared_fields(second))


class Dataclass:
    def __eq__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a == b)

    def __lt__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a < b)

    def __le__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a <= b)

    def __gt__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a > b)

    def __ge__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a >= b)


def make(cls: Any, values: Any) -> Any:
    return cls(*values)


def _is_immutable(value: Any) -> bool:
    return value is None or isinstance(value, int | float | str | enum.Enum | range | frozenset)


@replaces(copy.copy)
def _copy(value: Any) -> Any:
    return each_class(_copy_one, value)


def _copy_one(value: Any) -> Any:
    if _is_immutable(value) or isinstance(value, tuple):
        return value
    if isinstance(value, list | set | dict | collections.deque):
        return value.copy()
    return value.__copy__() if hasattr(value, "__copy__") else clone(value, lambda field: field)


@replaces(copy.deepcopy)
def _deepcopy(value: Any) -> Any:
    assume(is_tree(value), "deepcopy() of data that holds one object twice")
    return _deep(value)


def _deep(value: Any) -> Any:
    return each_class(_deep_one, value)


def _deep_one(value: Any) -> Any:
    if _is_immutable(value) or not holds_mutables(value):
        return value
    if isinstance(value, list):
        return [_deep(part) for part in value]
    if type(value) is tuple:
        return tuple([_deep(part) for part in value])
    if hasattr(value, "__deepcopy__") and not hasattr(value, "__array_interface__"):
        unsupported("a __deepcopy__ method", "call a copy method of your own")
    return clone(value, _deep)
