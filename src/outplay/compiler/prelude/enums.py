"""An enum's class as a container, and lookups that have too many possibilities for a table."""

import enum
import operator
import sys
from typing import Any

from outplay.compiler.prelude.primitives import assume, each_class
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
    if not _has_only_listed_values(cls):
        assume(not issubclass(cls, enum.Flag), "looking up a value that an enum doesn't list")
        found = cls._missing_(wanted)
        if found is not None:
            assume(isinstance(found, cls), "a _missing_() that gives no member")
            return found
    raise ValueError


@replaces(enum.EnumType.__getitem__)
def _member_named(cls: Any, name: str) -> Any:
    return _by_name(cls)[name]


@pure
def _members(cls: Any) -> list[Any]:
    return list(cls)


@pure
def _is_member(cls: Any, member: Any) -> bool:
    return member in cls


def _is_in(value: Any, cls: Any) -> bool:
    if isinstance(value, enum.Enum):
        return _is_member(cls, value)
    if sys.version_info < (3, 12):
        raise TypeError
    assume(_has_only_listed_values(cls), "looking up a value that an enum doesn't list")
    return any(listed == value for listed, _ in _by_value(cls))


replaces(enum.EnumType.__contains__)(lambda cls, value: each_class(_is_in, value, cls))
replaces(enum.EnumType.__iter__)(lambda cls: iter(_members(cls)))
replaces(enum.EnumType.__reversed__)(lambda cls: reversed(_members(cls)))


def _register_on_flags(name: str, function: Any) -> None:
    """A table of every pair of flags may be too large, where one of every result is not."""

    def with_one(other: Any, flag: Any) -> Any:
        cls = type(flag)
        if isinstance(other, cls):
            return cls(function(flag._value_, other._value_))
        if issubclass(cls, int) and isinstance(other, int):
            return cls(function(flag._value_, operator.index(other)))
        return NotImplemented

    replaces(getattr(enum.Flag, name))(lambda flag, other: each_class(with_one, other, flag))


for _name in ("__or__", "__and__", "__xor__"):
    _register_on_flags(_name, getattr(operator, _name))


@replaces(enum.Flag.__contains__)
def _has_flag(flag: Any, other: Any) -> Any:
    if not isinstance(other, type(flag)):
        raise TypeError
    return other._value_ & flag._value_ == other._value_
