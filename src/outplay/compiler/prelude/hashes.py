"""`hash`, where CPython's result is the same in every process: on ints, and records of them."""

import dataclasses
from typing import Any

from outplay.compiler.prelude.hashing import code_of, is_hashed_by_fields, parts_of_set
from outplay.compiler.prelude.library import is_inside
from outplay.compiler.prelude.primitives import compared_fields, each_class, unsupported
from outplay.compiler.prelude.registry import pure, replaces

_MODULUS = 2**61 - 1
_WORD = 2**64 - 1
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791, 14029467366897019727, 2870177450012600261
_LENGTH_SALT, _INSTEAD_OF_MINUS_ONE = 3527539, 1546275796


@replaces(hash)
def _hash(value: Any) -> Any:
    return each_class(_hash_one, value)


@pure
def _hashes_like(cls: Any, builtin: Any) -> bool:
    return bool(cls.__hash__ is builtin.__hash__)


@pure
def _has_own_hash(cls: Any) -> bool:
    return hasattr(cls.__hash__, "__code__") and cls.__hash__.__code__.co_filename != "<string>"


@pure
def _hashes_all_fields(cls: Any) -> bool:
    by_default = all(field.hash is None for field in dataclasses.fields(cls))
    return by_default and cls.__hash__ is not None and not _has_own_hash(cls)


def _hash_one(value: Any) -> Any:
    if _hashes_like(type(value), int):
        code = value % _MODULUS if value >= 0 else -(-value % _MODULUS)
        return -2 if code == -1 else code
    if _hashes_like(type(value), tuple):
        return _of_tuple(value)
    if _hashes_like(type(value), frozenset):
        return _of_frozen_set(value)
    if is_hashed_by_fields(type(value)) and _hashes_all_fields(type(value)):
        return _of_tuple(compared_fields(value))
    if _has_own_hash(type(value)):
        code = value.__hash__()
        return code if -(2**63) <= code < 2**63 and code != -1 else hash(code)
    if type(value).__hash__ is None:
        raise TypeError
    if is_inside("have_equal_hashes"):
        return code_of(value)
    unsupported("hash() of anything but ints and tuples", "use the value itself, as a tuple")


def _of_tuple(values: Any) -> Any:
    """The xxHash round, as CPython has it."""
    total = _PRIME_5
    for value in values:
        total = total + (hash(value) & _WORD) * _PRIME_2 & _WORD
        total = ((total << 31 | total >> 33) & _WORD) * _PRIME_1 & _WORD
    total = total + (len(values) ^ _PRIME_5 ^ _LENGTH_SALT) & _WORD
    return _INSTEAD_OF_MINUS_ONE if total == _WORD else _signed(total)


def _of_frozen_set(members: Any) -> Any:
    total = 0
    for member in parts_of_set(members):
        code = hash(member) & _WORD
        total ^= ((code ^ 89869747 ^ code << 16) & _WORD) * 3644798167 & _WORD
    total ^= (len(members) + 1) * 1927868237 & _WORD
    total ^= total >> 11 ^ total >> 25
    total = total * 69069 + 907133923 & _WORD
    return 590923713 if total == _WORD else _signed(total)


def _signed(word: Any) -> Any:
    return word - (word >> 63 << 64)
