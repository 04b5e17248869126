"""Keys that have their own `__eq__`. CPython asks it only where the hashes are equal."""

from typing import Any

from outplay.compiler.prelude.hashing import code_of
from outplay.compiler.prelude.primitives import assume, matches

_OTHER_KIND = "a key that equals one of another kind"


def runs_own_eq(value: Any) -> bool:
    """Whether the type holds a class whose `__eq__` the user wrote."""
    raise NotImplementedError


def may_cross(keys: Any, key: Any) -> bool:
    """Whether such a class may meet, in an item of `keys`, a class that is filed by its value."""
    raise NotImplementedError


def is_same_key(mine: Any, theirs: Any) -> bool:
    if runs_own_eq(mine) or runs_own_eq(theirs):
        return have_equal_hashes(mine, theirs) and matches(mine, theirs)
    return matches(mine, theirs)


def have_equal_hashes(first: Any, second: Any) -> bool:
    """In here, `hash` has a stand-in for what differs between processes."""
    cls: Any = type(first)
    if cls.__hash__ is object.__hash__:
        return first is second
    return hash(first) == hash(second)


def require_no_crossing(keys: Any, key: Any) -> None:
    """A search by code would miss an equal key that has another code."""
    if may_cross(keys, key):
        for mine in keys:
            assume(code_of(mine) == code_of(key) or not is_same_key(key, mine), _OTHER_KIND)
