"""The primitives for data in the order of a set. `constructs/set_order/` compiles them."""

from collections.abc import Callable, Iterator
from typing import Any

SMALLEST_TABLE = 8
"""Of a set in CPython, where such an int is its own hash and so has its own slot."""


def in_any_order(items: Any) -> Iterator[Any]:
    """The items of a list or a tuple, for a loop that CPython may run in another order."""
    yield from items


def loops_over_sets() -> bool:
    """Whether the rules have such a loop anywhere."""
    return False


def is_unordered() -> bool:
    """Whether this code is the body of such a loop."""
    return False


def is_scrambled(items: Any) -> bool:
    """Whether such a loop may have filled this list or dict."""
    return False


def keeps_sorted(mapping: Any) -> bool:
    """Whether this dict files new entries by their keys, so that equal dicts have equal bytes."""
    return False


def inherit_order(copy: Any, original: Any) -> None:
    """The copy is scrambled if the original is."""


def regardless_of_order(items: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(items, *arguments)`, which may use positions even if the list is scrambled."""
    return function(items, *arguments)


def is_ascending(members: Any) -> bool:
    """Whether it is a set that CPython too goes through from the lowest member up.

    A set of ints below `SMALLEST_TABLE` starts so, and stays so while it only loses members.
    """
    return False


def gains_members(members: Any) -> None:
    """Of a set."""


def takes_any(members: Any) -> bool:
    """Whether the set is the worklist of a loop whose order has been shown not to matter."""
    return False


def stop_unless(order_is_harmless: bool) -> None:
    """Leave the game to CPython."""


def are_interchangeable(first: Any, second: Any) -> bool:
    """False if anything might tell them apart."""
    return first is second


def require_order(items: Any) -> None:
    if is_scrambled(items):
        stop_unless(len(items) <= 1)
