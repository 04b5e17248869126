"""The methods that Python writes for dataclasses and named tuples."""

import dataclasses
import enum
import sys
from typing import Any

from outplay.compiler.prelude.primitives import (
    assume,
    compared_fields,
    each_class,
    map_fixed,
    unsupported,
)
from outplay.compiler.prelude.registry import pure, replaces

_COMPARES_FIELD_BY_FIELD = sys.version_info >= (3, 13)  # and so without trying `is` on each


def _compare(first: Any, second: Any, test: Any) -> Any:
    if type(first) is not type(second):
        return NotImplemented
    return test(compared_fields(first), compared_fields(second))


def _equal_fields(first: Any, second: Any) -> bool:
    if first != second:
        return False
    if _COMPARES_FIELD_BY_FIELD:
        assume(_each_equal(first, second), "comparing a field that doesn't equal itself")
    return True


def _each_equal(first: Any, second: Any) -> Any:
    return len(first) == 0 or (first[0] == second[0] and _each_equal(first[1:], second[1:]))


@pure
def _field_names(cls: Any, only_shown: bool) -> Any:
    if issubclass(cls, tuple):
        return cls._fields
    return tuple(f.name for f in dataclasses.fields(cls) if f.repr or not only_shown)


class Dataclass:
    def __repr__(self) -> str:
        cls = type(self)
        shown = map_fixed(lambda name: f"{name}={getattr(self, name)!r}", _field_names(cls, True))
        return (
            f"{cls.__name__ if isinstance(self, tuple) else cls.__qualname__}({', '.join(shown)})"
        )

    def __eq__(self, other: Any) -> Any:
        return _compare(self, other, _equal_fields)

    def __lt__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a < b)

    def __le__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a <= b)

    def __gt__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a > b)

    def __ge__(self, other: Any) -> Any:
        return _compare(self, other, lambda a, b: a >= b)


def make(cls: Any, values: Any) -> Any:
    return tuple.__new__(cls, values)


def as_dict(record: Any) -> Any:
    return dict(map_fixed(lambda n: (n, getattr(record, n)), _field_names(type(record), False)))


def _plain(value: Any, convert: Any) -> Any:
    if hasattr(value, "__dataclass_fields__"):
        return convert(value)
    if type(value) is list or type(value) is tuple:
        return type(value)([each_class(_plain, part, convert) for part in value])
    if not _is_immutable(value):
        unsupported("astuple() or asdict() of such a field", "name the fields")
    return value


@replaces(dataclasses.astuple)
def _astuple(record: Any) -> Any:
    names = _field_names(type(record), False)
    return map_fixed(lambda name: each_class(_plain, getattr(record, name), _astuple), names)


@replaces(dataclasses.asdict)
def _asdict(record: Any) -> Any:
    return {name: each_class(_plain, value, _asdict) for name, value in as_dict(record).items()}


def _is_immutable(value: Any) -> bool:
    return value is None or isinstance(value, int | float | str | enum.Enum | range | frozenset)
