"""Finding an enum's member from a value or a name that has too many possibilities for a table."""

import enum
from typing import Any

from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import pure, replaces

_MOST_FLAGS = 4096


@pure
def _by_value(cls: Any) -> Any:
    if issubclass(cls, enum.Flag):
        every = sum(flag.value for flag in cls)
        return [(n, cls(n)) for n in range(min(every + 1, _MOST_FLAGS)) if n & every == n]
    return [(member.value, member) for member in cls]


@pure
def _has_only_listed_values(cls: Any) -> bool:
    return bool(cls._missing_.__func__ is vars(enum.Enum)["_missing_"].__func__)


@pure
def _by_name(cls: Any) -> Any:
    return dict(cls.__members__)


def member_with(cls: Any, wanted: Any) -> Any:
    if isinstance(wanted, cls):
        return wanted
    for value, member in _by_value(cls):
        if value == wanted:
            return member
    assume(_has_only_listed_values(cls), "looking up a value that an enum doesn't list")
    raise ValueError


@replaces(enum.EnumType.__getitem__)
def _member_named(cls: Any, name: str) -> Any:
    return _by_name(cls)[name]
