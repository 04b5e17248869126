"""The `statistics` module, and `math.fsum`."""

import collections
import math
import statistics
from typing import Any

from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import replaces


@replaces(math.fsum)
def _fsum(values: Any) -> float:
    """Shewchuk's exact partial sums, and then one correct rounding."""
    partials: list[float] = []
    for value in values:
        x, kept = float(value), 0
        assume(abs(x) < 1e290, "math.fsum() of huge or undefined numbers")
        for y in partials:
            high = x + y
            low = y - (high - x) if abs(x) >= abs(y) else x - (high - y)
            if low:
                partials[kept] = low
                kept += 1
            x = high
        del partials[kept:]
        if x:
            partials.append(x)
    total, low = partials.pop() if partials else 0.0, 0.0
    while partials and not low:
        x, y = total, partials.pop()
        total = x + y
        low = y - (total - x)
    if partials and low and (low < 0) == (partials[-1] < 0):
        rounded = total + low * 2
        return rounded if rounded - total == low * 2 else total
    return total


def _some(data: Any) -> list[Any]:
    values = list(data)
    if not values:
        raise statistics.StatisticsError
    return values


@replaces(statistics.fmean)
def _fmean(data: Any) -> float:
    values = _some(data)
    return math.fsum(values) / len(values)


@replaces(statistics.mean)
def _mean(data: Any) -> Any:
    values = _some(data)
    if all(type(value) is int for value in values):
        total = sum(int(value) for value in values)
        return total / len(values) if total % len(values) else total // len(values)
    # The real one adds fractions, so the sum mustn't round.
    is_exact = all(type(x) in (int, float) and abs(x) < 2**20 and x * 4096 % 1 == 0 for x in values)
    assume(is_exact, "statistics.mean() of floats that round (use fmean())")
    return math.fsum(values) / len(values)


@replaces(statistics.median)
def _median(data: Any) -> Any:
    values = sorted(_some(data))
    half = len(values) >> 1
    return values[half] if len(values) & 1 else (values[half - 1] + values[half]) / 2


@replaces(statistics.median_low)
def _median_low(data: Any) -> Any:
    values = sorted(_some(data))
    return values[len(values) - 1 >> 1]


@replaces(statistics.median_high)
def _median_high(data: Any) -> Any:
    values = sorted(_some(data))
    return values[len(values) >> 1]


@replaces(statistics.multimode)
def _multimode(data: Any) -> list[Any]:
    counts = collections.Counter(list(data))
    most = max(counts.values(), default=0)
    return [value for value, count in counts.items() if count == most]


replaces(statistics.mode)(lambda data: _multimode(_some(data))[0])
