"""Builtins that boil an iterable down to one value."""

import functools
import math
import sys
from typing import Any

from outplay.compiler.prelude.ordering import (
    are_interchangeable,
    is_ascending,
    is_unordered,
    stop_unless,
)
from outplay.compiler.prelude.primitives import MISSING, may_be_incomparable
from outplay.compiler.prelude.registry import order_aware, replaces

# What CPython's `sum` adds to a float total with a correction for rounding.
_COMPENSATED: Any = (
    (float, int, bool)
    if sys.version_info >= (3, 14)
    else (float,)
    if sys.version_info >= (3, 12)
    else ()
)


@replaces(any)
def _any(values: Any) -> bool:
    for value in values:  # noqa: SIM110
        if value:
            return True
    return False


@replaces(all)
def _all(values: Any) -> bool:
    for value in values:  # noqa: SIM110
        if not value:
            return False
    return True


@replaces(sum)
def _sum(values: Any, start: Any = 0) -> Any:
    total, lost = start, 0.0
    for value in values:
        if is_unordered():  # floats are then checked to need no rounding
            total = total + value
            continue
        new = total + value
        if _COMPENSATED and type(total) is float and type(value) in _COMPENSATED:
            lost += (total - new) + value if abs(total) >= abs(value) else (value - new) + total
        total = new
    return total + lost if lost and math.isfinite(lost) else total


@replaces(math.prod)
def _prod(values: Any, *, start: Any = 1) -> Any:
    for value in values:
        start = start * value
    return start


@order_aware
def _best(arguments: Any, key: Any, default: Any, is_max: bool) -> Any:
    found = is_tied = False
    values = arguments[0] if len(arguments) == 1 else arguments
    for value in values._items if is_ascending(values) else values:
        rank = value if key is None else key(value)
        if not found or (rank > best_rank if is_max else rank < best_rank):  # type: ignore[has-type]  # noqa: F821
            found, best, best_rank = True, value, rank
            is_tied = False
        elif is_unordered() and not (rank < best_rank if is_max else rank > best_rank):
            stop_unless(not may_be_incomparable(rank) or rank == best_rank)
            is_tied = is_tied or not are_interchangeable(value, best)
    stop_unless(not is_tied)
    if found:
        return best
    if default is MISSING:
        raise ValueError
    return default


@replaces(min)
def _min(*arguments: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _best(arguments, key, default, False)


@replaces(max)
def _max(*arguments: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _best(arguments, key, default, True)


@replaces(next)
def _next(iterator: Any, default: Any = MISSING) -> Any:
    if hasattr(iterator, "__len__"):
        raise TypeError
    for value in iterator:
        return value
    if default is MISSING:
        raise StopIteration
    return default


@replaces(functools.reduce)
def _reduce(function: Any, values: Any, initial: Any = MISSING) -> Any:
    started = initial is not MISSING
    if started:
        total = initial
    for value in values:
        total = function(total, value) if started else value
        started = True
    if not started:
        raise TypeError
    return total
