"""`bisect`, the parts of `heapq` that rank and merge, and distances."""

import bisect
import heapq
import itertools
import math
from typing import Any

from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import replaces

_LONGEST_CHECKED_SIDE = 1000


def _bisect(items: Any, goes_after: Any, low: int, hi: Any, key: Any) -> int:
    if low < 0:
        raise ValueError
    high = len(items) if hi is None or hi == -1 else hi
    while low < high:
        middle = (low + high) >> 1
        is_after = goes_after(items[middle] if key is None else key(items[middle]))
        low, high = (middle + 1, high) if is_after else (low, middle)
    return low


@replaces(bisect.bisect_left)
def _bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, lambda other: other < x, lo, hi, key)


@replaces(bisect.bisect_right)
def _bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, lambda other: not x < other, lo, hi, key)


@replaces(bisect.insort_left)
def _insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


@replaces(bisect.insort_right)
def _insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


@replaces(heapq.nsmallest)
def _nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


@replaces(heapq.nlargest)
def _nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


@replaces(heapq.heapreplace)
def _heapreplace(heap: list[Any], value: Any) -> Any:
    if not heap:
        raise IndexError
    heap.append(value)  # a pop moves the last item to the top, and settles it from there
    return heapq.heappop(heap)


@replaces(heapq.heappushpop)
def _heappushpop(heap: list[Any], value: Any) -> Any:
    return _heapreplace(heap, value) if heap and heap[0] < value else value


@replaces(heapq.merge)
def _merge(*iterables: Any, key: Any = None, reverse: bool = False) -> Any:
    def ranked(values: list[Any]) -> Any:
        ordered = sorted(values, key=key, reverse=reverse)
        assume(ordered == values, "heapq.merge() of unsorted items")
        return ordered

    runs = [ranked(list(values)) for values in iterables]
    return iter(sorted(itertools.chain.from_iterable(runs), key=key, reverse=reverse))


@replaces(math.hypot)
def _hypot(x: Any, y: Any) -> float:
    # Elsewhere CPython's careful rounding may differ from a plain square root in the last bit.
    scale = 1 if x == int(x) and y == int(y) else 4  # which changes no digit of the result
    a, b = x * scale, y * scale
    assume(
        a == int(a) and b == int(b) and max(abs(a), abs(b)) <= _LONGEST_CHECKED_SIDE,
        "math.hypot() or math.dist() of anything but small whole numbers and quarters",
    )
    return math.sqrt(a * a + b * b) / scale


@replaces(math.dist)
def _dist(p: Any, q: Any) -> float:
    assume(len(p) == 2 and len(q) == 2, "math.dist() in other than two dimensions")
    return _hypot(p[0] - q[0], p[1] - q[1])
