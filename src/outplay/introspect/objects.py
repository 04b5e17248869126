"""Looking inside arbitrary Python objects."""

import enum
import functools
import inspect
import sysconfig
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})

CODE_LIKE = (
    type,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.ModuleType,
    types.CodeType,
    enum.Enum,
    range,
)
"""Things that a copy of a game shares with the original."""

_IMMUTABLE_TYPE = 1 << 8
_HEAP_TYPE = 1 << 9
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class SelfDescribing:
    """An object of Outplay's whose stored digest must not follow its private attributes."""

    def _description(self) -> tuple[Any, ...]:
        raise NotImplementedError


def per_class(function: Callable[[Any], T]) -> Callable[[type], T]:
    """Remember the answer for each class."""
    cached: Callable[[Any], T] = functools.lru_cache(maxsize=4096)(function)
    return cached


@per_class
def _slot_names(cls: type) -> tuple[str, ...]:
    return tuple(
        name
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    )


def attributes(instance: Any) -> dict[str, Any]:
    """An instance's own attributes, whether in its dict or in slots. Don't change the result."""
    try:  # not getattr, which a class's own __getattr__ may answer with anything
        own: dict[str, Any] = object.__getattribute__(instance, "__dict__")
    except AttributeError:
        own = {}
    if slots := _slot_names(type(instance)):
        return {name: getattr(instance, name) for name in slots if hasattr(instance, name)} | own
    return own


@per_class
def is_plain_class(cls: type) -> bool:
    """Whether an instance is nothing more than its attributes."""
    return all(
        base.__flags__ & _HEAP_TYPE
        and not base.__flags__ & _IMMUTABLE_TYPE
        and type(base).__module__.partition("_")[0] not in ("pybind11", "nanobind")
        and not {"__reduce__", "__reduce_ex__"} & vars(base).keys()
        for base in cls.__mro__[:-1]
    )


def builtin_base(cls: type) -> type:
    """The nearest ancestor that isn't written in Python."""
    return next(
        base
        for base in cls.__mro__
        if not base.__flags__ & _HEAP_TYPE or base.__flags__ & _IMMUTABLE_TYPE
    )


@functools.lru_cache(maxsize=4096)
def is_standard_file(filename: str) -> bool:
    path = Path(filename)
    return filename.startswith("<frozen") or (
        path.is_relative_to(_STANDARD_LIBRARY) and "site-packages" not in path.parts
    )


def bit_lengths(value: Any, depth: int = 0) -> Iterator[int]:
    """Of the ints near the top of some data."""
    if type(value) is int:
        yield value.bit_length()
    elif isinstance(value, list | tuple | dict) and depth < 4 and len(value) < 1000:
        for item in value.values() if isinstance(value, dict) else value:
            yield from bit_lengths(item, depth + 1)


def is_generated(function: Any) -> bool:
    """Whether Python wrote this method of a dataclass or a named tuple."""
    function = inspect.unwrap(function)  # a __repr__ is wrapped, against recursion
    return isinstance(function, types.FunctionType) and function.__code__.co_filename == "<string>"


def has_plain_access(cls: type) -> bool:
    """Whether the class leaves the reading and assigning of attributes to `object`."""
    hooks = "__setattr__", "__getattribute__"
    return all(getattr(cls, name) is getattr(object, name) for name in hooks)
