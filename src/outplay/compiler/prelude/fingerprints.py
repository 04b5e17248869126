"""64 bits that stand for one of a game's own predicates, alike in CPython and when compiled."""

import enum
from typing import Any

from outplay.compiler.prelude.hashing import is_hashed_by_fields, parts_of_set
from outplay.compiler.prelude.primitives import compared_fields, each_class, unsupported
from outplay.compiler.prelude.registry import pure

_WORD = 0xFFFFFFFFFFFFFFFF
_LARGE = 1 << 62
_PRIME = (1 << 61) - 1


def _mixed(code: int, word: int) -> int:
    code = ((code ^ word) + 0x9E3779B97F4A7C15 & _WORD) * 0xBF58476D1CE4E5B9 & _WORD
    return code ^ code >> 29


@pure
def fingerprint(value: Any) -> Any:
    return each_class(_of_one, value) & _WORD


@pure
def _of_constant(value: Any) -> int:
    name = value.__qualname__ if isinstance(value, type) else repr(value)
    return _mixed(fingerprint(name), 1)


def _of_one(value: Any) -> Any:
    if isinstance(value, int):
        if -_LARGE <= value <= _LARGE:
            return _mixed(2, value & _WORD)
        return _mixed(_mixed(3, value & _WORD), value % _PRIME)
    if isinstance(value, str):
        code = 4
        for letter in value:
            code = _mixed(code, ord(letter))
        return code
    if isinstance(value, tuple):
        code = 5
        for part in value:
            code = _mixed(code, fingerprint(part))
        return code
    if isinstance(value, frozenset):
        code = 6
        for part in parts_of_set(value):
            code = code + fingerprint(part) & _WORD
        return _mixed(code, 7)
    if value is None or isinstance(value, enum.Enum):
        return _of_constant(value)
    if is_hashed_by_fields(type(value)):
        return _mixed(_of_constant(type(value)), fingerprint(compared_fields(value)))
    unsupported("this kind of value as a predicate", "use strings, ints, enums or tuples of them")
