"""The mutable objects inside a value, and telling cheaply whether any of them has changed."""

import array
import collections
import functools
import gc
import operator
import re
import types
from collections.abc import Container, Iterable, Iterator
from typing import Any

from outplay.introspect import bytecode
from outplay.introspect.closures import OF_POSITIONS, OF_RULES, captured
from outplay.introspect.digests import UnreadableState, freeze, is_container_method, is_numpy_array
from outplay.introspect.libraries import is_machinery
from outplay.introspect.objects import (
    CODE_LIKE,
    SCALARS,
    attributes,
    builtin_base,
    is_plain_class,
    per_class,
)

_IMMUTABLE = (tuple, frozenset, types.MethodType, types.BuiltinMethodType, re.Pattern, slice)
_SEEN_BY_COLLECTOR = frozenset(
    {object, list, dict, set, collections.deque, collections.defaultdict, collections.OrderedDict}
    | {types.SimpleNamespace, types.MappingProxyType, functools.partial}
    | {types.MemberDescriptorType, types.GetSetDescriptorType, *_IMMUTABLE, *SCALARS}
)
_BUFFERS = (bytearray, array.array, memoryview)
_MARK = [object()]


def mutable_parts(
    *values: Any, without: Container[int] = (), with_closures: bool = True
) -> list[Any]:
    """By the collector's view, which misses no way for one object to hold another.

    Code is not looked into, and nor are the objects whose ids are in `without`.
    """
    found: dict[int, Any] = {}
    level: Iterable[Any] = values
    while level := [item for item in level if type(item) not in SCALARS]:
        new = {id(item): item for item in level if id(item) not in found and _is_data(item)}
        new = {key: item for key, item in new.items() if key not in without}
        found |= new
        level = gc.get_referents(*(i for i in new.values() if type(i) is not types.FunctionType))
        for item in new.values():
            if type(item) is types.FunctionType and with_closures:
                level += [value for _, value in captured(item)]
            elif is_numpy_array(type(item)):
                level += [item.base, *(item.flat if item.dtype.hasobject else ())]
    return [item for item in found.values() if not _is_immutable(type(item))]


@per_class
def _is_immutable(cls: type) -> bool:
    return issubclass(cls, (*_IMMUTABLE, types.FunctionType)) and not (
        issubclass(cls, tuple | frozenset) and cls.__dictoffset__
    )


def _is_data(value: Any) -> bool:
    if isinstance(value, CODE_LIKE):
        return is_container_method(value) or (
            type(value) is types.FunctionType and value not in OF_RULES
        )
    return not is_machinery(type(value))


def is_part_of(game: Any, function: types.FunctionType) -> bool:
    """Whether the function refers to a part of the position, or keeps one of its own."""
    if function in OF_RULES or function in OF_POSITIONS:
        return function in OF_POSITIONS
    reading = bytecode.read(function.__code__)
    held = mutable_parts(*(value for _, value in captured(function)))
    if (function.__closure__ and reading.rebinds_cells) or (
        held and (reading.may_change_data or _any_within(game, held))
    ):
        OF_POSITIONS.add(function)
    return function in OF_POSITIONS


def _any_within(game: Any, parts: list[Any]) -> bool:
    return not set(map(id, parts)).isdisjoint(map(id, mutable_parts(game, with_closures=False)))


class Seal:
    """Holds for as long as each of these objects has the very same contents, in the same order."""

    def __init__(self, objects: Iterable[Any]) -> None:
        objects = list(objects)
        objects += [own for item in objects if (own := _own_dict(item)) is not None]
        objects = list({id(item): item for item in objects}.values())
        # Without marks between them, an item could pass from one list to the next unseen.
        self._marked = [entry for item in objects for entry in (item, _MARK)]
        self._dicts = [item for item in objects if isinstance(item, dict)]
        self._others = [item for item in objects if _hides_data(type(item))]
        self._contents, self._bytes = self._read_contents(), list(map(_bytes_of, self._others))

    def __len__(self) -> int:
        """A measure of what `holds` costs."""
        return len(self._contents) + sum(len(data or b"") for data in self._bytes) // 256

    def holds(self) -> bool:
        now = self._read_contents()
        return (
            len(now) == len(self._contents)
            and all(map(operator.is_, now, self._contents))
            and list(map(_bytes_of, self._others)) == self._bytes
        )

    def _read_contents(self) -> list[Any]:
        contents = gc.get_referents(*self._marked)
        for keyed in self._dicts:  # the collector skips keys that are strings
            contents += dict.keys(keyed) if type(keyed) is not collections.OrderedDict else keyed
        return contents


def _own_dict(value: Any) -> dict[str, Any] | None:
    return object.__getattribute__(value, "__dict__") if _has_dict(type(value)) else None


@per_class
def _has_dict(cls: type) -> bool:
    return any("__dict__" in vars(base) for base in cls.__mro__)


@per_class
def _hides_data(cls: type) -> bool:
    return builtin_base(cls) not in _SEEN_BY_COLLECTOR


def _bytes_of(value: Any) -> bytes | None:
    if isinstance(value, _BUFFERS):
        return bytes(value)
    if is_numpy_array(type(value)) and not value.dtype.hasobject:
        return repr((value.shape, value.dtype.str)).encode() + bytes(value.tobytes())
    try:
        return freeze(value)
    except (UnreadableState, RecursionError):
        return None


_DEEPEST_LISTED = 4


def containers_in(value: Any, path: str = "self", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The lists, sets and the like near the top of a position, each with the way to it."""
    parts: Any = ()
    if isinstance(value, list | collections.deque | tuple | set):
        yield path, value
        parts = () if isinstance(value, set) else enumerate(value)
    elif isinstance(value, dict):
        parts = value.items()
    elif is_plain_class(type(value)) and depth < _DEEPEST_LISTED:
        for name, part in attributes(value).items():
            yield from containers_in(part, f"{path}.{name}", depth + 1)
    for key, part in parts if depth < _DEEPEST_LISTED else ():
        yield from containers_in(part, f"{path}[{key!r}]", depth + 1)
