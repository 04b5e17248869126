"""`copy.copy` and `copy.deepcopy`.

Most data is a tree, which is copied in one walk. Where an object may be reached twice, or copies
itself, a memo maps each address to that of the copy. `constructs/copying.py` has the primitives.
"""

import collections
import copy
import enum
from collections.abc import Callable
from typing import Any

from outplay.compiler.prelude.namespaces import Copied, Identity, Namespace
from outplay.compiler.prelude.primitives import assume, each_class, item, put, unsupported
from outplay.compiler.prelude.registry import apart, pure, replaces
from outplay.introspect.objects import is_generated

_FIRST_ROOM = 32


def clone(instance: Any, copy_field: Callable[[Any], Any], made: Any = None) -> Any:
    """Of an object or a record. `made(copy)` is called before any attribute is copied."""
    raise NotImplementedError


def holds_mutables(value: Any) -> bool:
    """False only if a copy could never be told from the value."""
    raise NotImplementedError


def is_tree(value: Any) -> bool:
    """A constant. If it is true, compiled code checks that no object can be reached in two ways."""
    raise NotImplementedError


def in_memory(value: Any) -> Any:
    """A constant container, or a module-level object, as an object like any other."""
    raise NotImplementedError


def address_of(value: Any) -> int:
    raise NotImplementedError


def object_at(address: int, example: Any) -> Any:
    raise NotImplementedError


def alike(value: Any, example: Any) -> Any:
    """The value, made to share a layout with the example."""
    raise NotImplementedError


def has_address(value: Any) -> bool:
    raise NotImplementedError


@pure
def _defines(cls: Any, name: str) -> bool:
    return hasattr(getattr(cls, name, None), "__code__") and cls.__module__ != "collections"


@pure
def remakes_itself(cls: Any) -> bool:
    """Whether it is a tuple whose copies go through a `__new__` that the user wrote."""
    return issubclass(cls, tuple) and _defines(cls, "__new__") and not is_generated(cls.__new__)


def _remade(cls: Any, items: Any) -> Any:
    if not remakes_itself(cls):
        return tuple.__new__(cls, items)
    return cls.__new__(cls, *items) if hasattr(cls, "_fields") else cls.__new__(cls, tuple(items))


def _require_plain(value: Any) -> None:
    if _defines(type(value), "__getstate__") or _defines(type(value), "__setstate__"):
        unsupported("copying an object that has __getstate__", "give it __deepcopy__")


def _is_array(value: Any) -> bool:
    return hasattr(type(value), "__array_ufunc__") and hasattr(type(value), "__len__")


@replaces(copy.copy)
def _copy(value: Any) -> Any:
    return each_class(_copy_one, value)


def _copy_one(value: Any) -> Any:
    cls = type(value)
    if _defines(cls, "__copy__"):
        return value.__copy__()
    if remakes_itself(cls):
        return _remade(cls, value)
    if value is None or isinstance(
        value, int | float | str | enum.Enum | range | frozenset | tuple
    ):
        return value
    if _is_builtin_container(cls) or _is_array(value) or isinstance(value, Namespace):
        return value.copy()
    if callable(value) and not has_address(value):
        return value
    _require_plain(value)
    return clone(value, lambda field: field)


@pure
def _is_builtin_container(cls: Any) -> bool:
    kinds = list, set, dict, collections.deque, bytearray
    return issubclass(cls, kinds) and cls.__module__ in ("builtins", "collections")


@replaces(copy.deepcopy)
def _deepcopy(value: Any, memo: Any = None) -> Any:
    if isinstance(value, Namespace):
        return Copied(_with_copied_fields(value.owner, memo if isinstance(memo, Memo) else Memo()))
    if isinstance(memo, Memo):
        return _linked(value, memo)
    if memo is not None:
        assume(len(memo) == 0, "deepcopy() with a memo of your own")
    return _deep(value) if is_tree(value) else _linked(value, Memo())


def _with_copied_fields(owner: Any, memo: Any) -> Any:
    return clone(owner, lambda field: _linked(field, memo))


def _deep(value: Any) -> Any:
    return each_class(_deep_one, value)


def _deep_one(value: Any) -> Any:
    if not holds_mutables(value):
        return value
    if type(value) is list:
        return [_deep(part) for part in value]
    return _copy_parts(value, _deep)


def _copy_parts(value: Any, copy_part: Any) -> Any:
    if _is_array(value) and not has_address(value):
        return value.copy()
    if isinstance(value, tuple) and not has_fields(value):
        return _remade(type(value), [copy_part(part) for part in value])
    if remakes_itself(type(value)):
        return _remade(type(value), clone(value, copy_part))
    _require_plain(value)
    return clone(value, copy_part)


def has_fields(value: Any) -> bool:
    """Whether a tuple's length is known, and its items are held in registers."""
    raise NotImplementedError


class Memo:
    """A hash table of addresses: each original's, followed by its copy's."""

    def __init__(self) -> None:
        self._cells = [0] * (2 * _FIRST_ROOM)
        self._count = 0

    def _place(self, address: int) -> Any:
        cells = self._cells
        mask = len(cells) - 2 & 0xFFFFFFF
        place = (address >> 3 & 0xFFFFFFF) * 40503 >> 7 & mask
        while item(cells, place) != 0 and item(cells, place) != address:
            place = place + 2 & mask
        return place

    def _find(self, address: int) -> Any:
        return item(self._cells, self._place(address) + 1)

    def _enter(self, address: int, copied: int) -> None:
        place = self._place(address)
        put(self._cells, place, address)
        put(self._cells, place + 1, copied)

    def __setitem__(self, key: Identity, copied: Any) -> None:
        if has_address(key.of):
            _remember(self, address_of(key.of), address_of(alike(copied, key.of)))

    def __contains__(self, key: Identity) -> bool:
        return has_address(key.of) and self._find(address_of(key.of)) != 0

    def __getitem__(self, key: Identity) -> Any:
        if key not in self:
            raise KeyError
        return object_at(self._find(address_of(key.of)), key.of)

    def get(self, key: Identity, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


@apart
def _remember(memo: Memo, address: int, copied: int) -> None:
    memo._enter(address, copied)
    memo._count = memo._count + 1 & 0xFFFFFFF
    if 4 * memo._count > len(memo._cells):
        old, memo._cells = memo._cells, [0] * (4 * len(memo._cells))
        for place in range(0, len(old), 2):
            if item(old, place) != 0:
                memo._enter(item(old, place), item(old, place + 1))


def _linked(value: Any, memo: Memo) -> Any:
    return each_class(_linked_one, value, memo)


def _linked_one(value: Any, memo: Memo) -> Any:
    if not holds_mutables(value):
        return value
    if not has_address(value) and _defines(type(value), "__deepcopy__"):
        return value.__deepcopy__(memo)
    value = in_memory(value)
    if has_address(value):
        _copy_once(value, memo)
        return object_at(memo._find(address_of(value)), value)
    return _copy_parts(value, lambda part: _linked(part, memo))


@apart
def _copy_once(value: Any, memo: Memo) -> None:
    key = Identity(value)
    if key in memo:
        return
    if _defines(type(value), "__deepcopy__"):
        memo[key] = value.__deepcopy__(memo)
    elif type(value) is list:
        made = memo[key] = alike([], value)
        for part in value:
            made.append(_linked(part, memo))
    else:
        _require_plain(value)
        clone(value, lambda field: _linked(field, memo), lambda made: memo.__setitem__(key, made))
