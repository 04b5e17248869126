"""The index for the keys of most boards: small ints, and pairs of them. It is a bit set.

Such a key has a *small code*, which no unequal key has, and which names a bit in a list of rows.
Each row also counts the bits in the rows before it, so a key's place among the others takes no
search. Equal sets have equal rows. All of this also runs in CPython, to lay out a state.
"""

import fractions
from typing import Any

from outplay.compiler.prelude.hashing import code_of, has_own_eq
from outplay.compiler.prelude.primitives import each_class, item, numbered, put, truncate
from outplay.compiler.prelude.registry import pure

SMALL_CODES = 2048
"""Other keys have their hash code, plus this."""

# A row, from the lowest bit: the pairs (row, 0) to (row, 31); 16 ints; the count.
_SIDE = 32
_INTS = 16 * _SIDE
_COUNT_SHIFT, _COUNT_MASK = 48, 0xFFF
_BITS = (1 << _COUNT_SHIFT) - 1
_BLANK = 1 << 62  # always set, so that a state has room for the whole word
_WORD = (1 << 63) - 1
_ROWS_AT_ONCE = 4


@pure
def key_code(key: Any) -> Any:
    """Equal for equal keys, and in order for small ones of one kind."""
    small = each_class(_small_code, key)
    return small & (SMALL_CODES - 1) if small >= 0 else SMALL_CODES + code_of(key)


def sought_code(key: Any, large_codes: Any) -> Any:
    """Like `key_code`, but where there are no large codes, any will do for a large key."""
    if may_have_any(large_codes) or not is_made_of_ints(key):
        return key_code(key)
    return _small_code(key) & (2 * SMALL_CODES - 1)


def is_made_of_ints(key: Any) -> bool:
    """True only if the type is that of an int, or of a tuple of ints."""
    return False


@pure
def small_code(key: Any) -> Any:
    """Of a key that is known to have one."""
    return each_class(_small_code, key) & (SMALL_CODES - 1)


def _small_code(key: Any) -> Any:
    if has_own_eq(type(key)) or type(key).__hash__ is None:
        return -1
    if not isinstance(key, tuple):
        number = _natural(key)
        return (number >> 4 & 31) << 6 | 32 | number & 15 if 0 <= number < _INTS else -1
    if len(key) != 2:
        return -1
    row, column = each_class(_natural, item(key, 0)), each_class(_natural, item(key, 1))
    return (row & 31) << 6 | column & 31 if 0 <= row | column < _SIDE else -1


def _natural(value: Any) -> Any:
    """The int that it equals, if that is small and not negative. Else anything outside that."""
    if has_own_eq(type(value)) or type(value).__hash__ is None:
        return -1
    if isinstance(value, int):
        return value + 0
    if isinstance(value, float | fractions.Fraction):
        return int(value) if 0 <= value < _INTS and value == int(value) else -1
    if isinstance(value, complex):
        return _natural(value.real) if value.imag == 0 else -1
    if hasattr(value, "dtype") and hasattr(value, "item") and not isinstance(value, str):
        return _natural(value.item())
    return -1


def is_small(code: int, large_codes: Any) -> bool:
    """For a new key. Where keys have always been small, others get code only once one comes."""
    return code < SMALL_CODES


def may_have_any(large_codes: Any) -> bool:
    """False if no code could have been put in such a list."""
    return True


def has(rows: Any, code: int) -> bool:
    row = code >> 6
    return row < len(rows) and item(rows, row) >> (code & 63) & 1 != 0


def place_of(rows: Any, code: int) -> Any:
    """How many smaller codes there are. The code's row must exist."""
    word = item(rows, code >> 6)
    return (word >> _COUNT_SHIFT & _COUNT_MASK) + (word & (1 << (code & 63)) - 1).bit_count()


def _total(word: int) -> Any:
    """The count for the row after this one."""
    return (word >> _COUNT_SHIFT) + (word & _BITS).bit_count() & _COUNT_MASK


def _make_room(rows: list[int], code: int) -> None:
    if len(rows) <= code >> 6:
        blank = _BLANK | (_total(item(rows, len(rows) - 1)) if rows else 0) << _COUNT_SHIFT
        for _ in range(len(rows), (code >> 6 | _ROWS_AT_ONCE - 1) + 1):
            rows.append(blank)


def insert(rows: list[int], code: int) -> Any:
    """A code that isn't there. Returns its place."""
    _make_room(rows, code)
    place = place_of(rows, code)
    _change(rows, code, 1)
    return place


def remove(rows: list[int], code: int) -> None:
    _change(rows, code, -1)
    count = len(rows)
    # A count that equals the whole says that the rows from there on are blank.
    while count and _total(item(rows, count - 1)) == _count_in(rows, count - _ROWS_AT_ONCE):
        count = max(count - _ROWS_AT_ONCE, 0)
    if count < len(rows):
        truncate(rows, count)


def _count_in(rows: Any, row: int) -> Any:
    return item(rows, row) >> _COUNT_SHIFT & _COUNT_MASK


def _change(rows: list[int], code: int, sign: int) -> None:
    row, bit = code >> 6, 1 << (code & 63) & _BITS
    for index, word in numbered(rows):  # all of them, so that the loop's length is predictable
        step = (index > row) << _COUNT_SHIFT | bit & -(index == row)
        put(rows, index, word + sign * step & _WORD)


def are_within(first: Any, second: Any) -> bool:
    return len(first) <= len(second) and all(
        word & ~item(second, row) & _BITS == 0 for row, word in numbered(first)
    )


def overlap(first: Any, second: Any) -> bool:
    shared = range(min(len(first), len(second)))
    return any(item(first, row) & item(second, row) & _BITS for row in shared)


def rows_of(codes: list[int]) -> list[int]:
    """Of the small ones among some codes in ascending order."""
    rows: list[int] = []
    for code in codes:
        if code < SMALL_CODES:
            insert(rows, code)
    return rows
