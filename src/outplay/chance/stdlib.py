"""The functions of `random`, with the same odds, in Python that compiles.

Stored games replay through these, so none may change the draws that it makes.
"""

import math
import operator
import random as library
from typing import Any

from outplay.chance.draws import LARGEST_RANGE
from outplay.chance.primitives import below, fraction, fresh_seed, weighted_index

_LONGEST_COPIED = 10_000


def real() -> Any:
    return library.Random(fresh_seed())


def random() -> float:
    return fraction()


def uniform(a: float, b: float) -> float:
    return a + (b - a) * fraction()


def gauss(mu: float = 0.0, sigma: float = 1.0) -> float:
    radius = math.sqrt(-2.0 * math.log(1.0 - fraction()))
    return mu + sigma * radius * math.cos(2.0 * math.pi * fraction())


def _below(count: int) -> Any:
    if count <= 0:
        raise ValueError("empty range for a random draw")
    if count > LARGEST_RANGE:
        return real().randrange(count)
    return below(count)


def randrange(start: int, stop: int | None = None, step: int = 1) -> Any:
    if stop is None:
        return _below(operator.index(start))
    first, stride = operator.index(start), operator.index(step)
    if stride == 0:
        raise ValueError("zero step for randrange()")
    return first + stride * _below(-((first - operator.index(stop)) // stride))


def randint(a: int, b: int) -> Any:
    return operator.index(a) + _below(operator.index(b) - operator.index(a) + 1)


def getrandbits(k: int) -> Any:
    return _below(1 << k)


def choice(seq: Any) -> Any:
    if len(seq) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    return seq[below(len(seq))]


def choices(
    population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
) -> list[Any]:
    if weights is None and cum_weights is None:
        return [choice(population) for _ in range(k)]
    if weights is None:
        totals = [float(total) for total in cum_weights]
        odds = [totals[n] - (totals[n - 1] if n else 0.0) for n in range(len(totals))]
    elif cum_weights is None:
        odds = [float(weight) for weight in weights]
    else:
        raise TypeError("Cannot specify both weights and cumulative weights")
    if len(odds) != len(population):
        raise ValueError("The number of weights does not match the population")
    return [population[weighted_index(odds)] for _ in range(k)]


def sample(population: Any, k: int, *, counts: Any = None) -> Any:
    if isinstance(population, set | frozenset | dict):
        raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
    if counts is not None:
        repeated = zip(population, counts, strict=True)
        return _take([item for item, count in repeated for _ in range(count)], k)
    if len(population) > _LONGEST_COPIED:
        return real().sample(population, k)
    return _take(list(population), k)


def _take(pool: list[Any], k: int) -> list[Any]:
    if not 0 <= k <= len(pool):
        raise ValueError("Sample larger than population or is negative")
    for index in range(k):
        other = index + below(len(pool) - index)
        pool[index], pool[other] = pool[other], pool[index]
    return pool[:k]


def shuffle(x: Any) -> None:
    for index in range(len(x) - 1):
        other = index + below(len(x) - index)
        x[index], x[other] = x[other], x[index]


STAND_INS: dict[str, Any] = {
    function.__name__: function
    for function in (random, uniform, gauss, randrange, randint, getrandbits)
} | {"normalvariate": gauss, "choice": choice, "choices": choices}
STAND_INS |= {"sample": sample, "shuffle": shuffle}
