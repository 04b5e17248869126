"""64 bits for a predicate or an observation, alike in CPython and when compiled."""

import collections
import enum
from typing import Any

from outplay.compiler.prelude.hashing import is_hashed_by_fields, parts_of_set
from outplay.compiler.prelude.library import bits_of
from outplay.compiler.prelude.primitives import compared_fields, each_class, unsupported
from outplay.compiler.prelude.registry import pure
from outplay.introspect.objects import is_plain_class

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
    if isinstance(value, float):
        is_whole = abs(value) < _LARGE and value == int(value)
        return _of_one(int(value)) if is_whole else _mixed(8, bits_of(value, True))
    if isinstance(value, tuple | list | collections.deque | range | bytes):
        code = 5
        for part in value:
            code = _mixed(code, fingerprint(part))
        return code
    if isinstance(value, dict):
        code = 9
        for pair in value.items():
            code = code + fingerprint(pair) & _WORD
        return _mixed(code, 7)
    if isinstance(value, frozenset | set):
        code = 6
        for part in parts_of_set(value):
            code = code + fingerprint(part) & _WORD
        return _mixed(code, 7)
    if value is None or isinstance(value, enum.Enum):
        return _of_constant(value)
    if is_hashed_by_fields(type(value)):
        return _mixed(_of_constant(type(value)), fingerprint(compared_fields(value)))
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return fingerprint(value.tolist())
    if not _is_plain(type(value)):
        unsupported("this kind of value", "use strings, numbers, enums or tuples of them")
    code = _of_constant(type(value))
    for name, part in vars(value).items():
        code = code + _mixed(fingerprint(name), fingerprint(part)) & _WORD
    return _mixed(code, 7)


@pure
def _is_plain(cls: Any) -> bool:
    return is_plain_class(cls) and not issubclass(cls, type) and "__dict__" in dir(cls)
