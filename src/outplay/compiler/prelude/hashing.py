"""The index for those keys of sets and dicts that aren't small: a sorted list of hash codes.

Unlike a hash table, it is the same whatever the order of insertion, so equal states stay equal.
"""

import dataclasses
import enum
import fractions
import math
import zlib
from typing import Any

from outplay.compiler.prelude.primitives import compared_fields, each_class, item, unsupported
from outplay.compiler.prelude.registry import pure
from outplay.introspect.libraries import is_library

_MASK = 0x3FFFFFFF
_PRIME = 0x3FFFFFDD
_NOT_A_NUMBER = 0x2AAAAAAA


@pure
def code_of(value: Any) -> Any:
    """Equal for equal values, the same in every process, and in order for small tuples of ints."""
    return each_class(_code_of_one, value) & _MASK


@pure
def _code_of_name(member: enum.Enum) -> int:
    return zlib.crc32(str(member.name).encode())


@pure
def is_hashed_by_fields(cls: Any) -> bool:
    if not (dataclasses.is_dataclass(cls) and cls.__dataclass_params__.eq):  # type: ignore[union-attr]
        return False
    return bool(cls.__eq__.__code__.co_filename == "<string>")


@pure
def has_own_eq(cls: Any) -> bool:
    """Whether the user wrote it, so that it may mean anything."""
    code = getattr(cls.__eq__, "__code__", None)
    if code is None or code.co_filename == "<string>":
        return False
    module = cls.__eq__.__module__ or ""
    return not (is_library(module) or module.startswith("outplay.compiler."))


def parts_of_set(members: Any) -> Any:
    """Without the checks on a loop over a set, for code that also runs in CPython."""
    return getattr(members, "_items", members)


def _code_of_one(value: Any) -> Any:
    if has_own_eq(type(value)) and type(value).__hash__ is not None:
        return _NOT_A_NUMBER
    if isinstance(value, int):
        return value + 0 if -_MASK <= value <= _MASK else value % _PRIME
    if isinstance(value, float):
        if not math.isfinite(value):
            return _NOT_A_NUMBER
        return _code_of_one(int(value)) if abs(value) < 1e18 else int(value % _PRIME)
    if type(value).__hash__ is None:
        raise TypeError
    if isinstance(value, frozenset):
        return sum(code_of(part) for part in parts_of_set(value))
    if isinstance(value, str | tuple):
        code = 0
        for part in value:
            code = (code * 257 + (ord(part) if isinstance(value, str) else code_of(part))) & _MASK
        return code
    if isinstance(value, enum.Enum):
        return _code_of_name(value)
    if is_hashed_by_fields(type(value)):
        return code_of(compared_fields(value))
    if isinstance(value, bytes):
        return code_of(tuple(value))
    if isinstance(value, complex):
        return code_of(value.real) + 257 * code_of(value.imag)
    if isinstance(value, fractions.Fraction):
        return code_of(int(value))
    if hasattr(value, "dtype") and hasattr(value, "item"):
        return code_of(value.item())
    if hasattr(value, "__index__"):
        return _code_of_one(value.__index__())
    if hasattr(value, "__float__"):
        unsupported("this kind of number in a set or as a key")
    return _NOT_A_NUMBER  # such objects are told apart by == alone


def first_place(codes: Any, code: int) -> Any:
    """Where `code` starts, or would go. The search has no unpredictable branch."""
    low, size = 0, len(codes)
    while size > 1:
        half = size >> 1
        low = (low + (half & -(item(codes, low + half - 1) < code))) & _MASK
        size = (size - half) & _MASK
    return low + (size == 1 and item(codes, low) < code)
