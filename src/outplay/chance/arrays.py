"""The same for NumPy's two kinds of generator. Draws of several dimensions don't compile."""

from typing import Any

import numpy as np

from outplay.chance import stdlib
from outplay.chance.primitives import below, fraction, fresh_seed, weighted_index


def real_generator() -> Any:
    return np.random.Generator(np.random.PCG64(fresh_seed()))


def real_legacy() -> Any:
    return np.random.RandomState(fresh_seed() >> 21)


def _is_flat(size: Any) -> bool:
    return size is None or isinstance(size, int)


def _whole(low: Any, high: Any, extra: int) -> Any:
    if high is None:
        return stdlib.randrange(int(low) + extra)
    return stdlib.randrange(int(low), int(high) + extra)


def _are_numbers(low: Any, high: Any) -> bool:
    return not (hasattr(low, "__len__") or hasattr(high, "__len__"))


def randint(low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
    if not (_is_flat(size) and _are_numbers(low, high)):
        return real_legacy().randint(low, high, size, dtype)
    if size is None:
        return dtype(_whole(low, high, 0))
    return np.array([_whole(low, high, 0) for _ in range(size)], dtype=dtype)


def integers(
    low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
) -> Any:
    if not (_is_flat(size) and _are_numbers(low, high)):
        return real_generator().integers(low, high, size, dtype, endpoint)
    if size is None:
        return dtype(_whole(low, high, int(endpoint)))
    return np.array([_whole(low, high, int(endpoint)) for _ in range(size)], dtype=dtype)


def random(size: Any = None) -> Any:
    if not _is_flat(size):
        return real_generator().random(size)
    return fraction() if size is None else np.array([fraction() for _ in range(size)])


def rand(*shape: int) -> Any:
    if len(shape) == 0:
        return fraction()
    return random(shape[0] if len(shape) == 1 else shape)


def uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    if not _are_numbers(low, high):
        return real_generator().uniform(low, high, size)
    return low + (high - low) * random(size)


def choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    if not _is_flat(size):
        return real_generator().choice(a, size, replace, p)
    if not hasattr(a, "__len__"):
        places = _places(int(a), 1 if size is None else size, replace, p)
        return places[0] if size is None else np.array(places)
    places = _places(len(a), 1 if size is None else size, replace, p)
    return a[places[0]] if size is None else np.array([a[place] for place in places])


def _places(count: int, wanted: int, replace: bool, p: Any) -> Any:
    if count <= 0:
        raise ValueError("a cannot be empty unless no samples are taken")
    if p is None:
        if replace:
            return [below(count) for _ in range(wanted)]
        return stdlib.sample(range(count), wanted)
    odds = [float(weight) for weight in p]
    if len(odds) != count or abs(sum(odds) - 1.0) > 1e-6:
        raise ValueError("p must give each item a probability, and they must sum to 1")
    places = []
    for _ in range(wanted):
        places.append(weighted_index(odds))
        if not replace:
            odds[places[-1]] = 0.0
    return places


def shuffle(x: Any) -> None:
    if getattr(x, "ndim", 1) > 1:
        x[:] = x[permutation(len(x))]  # its rows are views, which can't be swapped
    else:
        stdlib.shuffle(x)


def permutation(x: Any) -> Any:
    if not hasattr(x, "__len__"):
        return np.array(stdlib.sample(range(x), x))
    return np.array([x[place] for place in stdlib.sample(range(len(x)), len(x))])


_OF_BOTH = {f.__name__: f for f in (random, uniform, choice, shuffle, permutation)}
OF_GENERATOR: dict[str, Any] = _OF_BOTH | {"integers": integers}
OF_LEGACY: dict[str, Any] = _OF_BOTH | {"randint": randint, "rand": rand, "random_sample": random}
