"""Stand-ins for NumPy's generators."""

from typing import Any

import numpy as np

from outplay.chance import arrays
from outplay.chance.generators import SHARED, Library, is_stand_in
from outplay.chance.primitives import local

LEGACY = Library(np.random.RandomState, arrays.OF_LEGACY, arrays.real_legacy, __name__, np.random)
MODERN = Library(np.random.Generator, arrays.OF_GENERATOR, arrays.real_generator, __name__)

_real_default_rng = np.random.default_rng


class _FromGlobalSeed:
    """A `Generator` that follows `np.random.seed`, so that a bot's own playouts can be repeated."""

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **named: getattr(
            _real_default_rng(np.random.randint(1 << 31)), name
        )(*arguments, **named)


def default_rng(seed: Any = None) -> Any:
    is_ours = (seed is None and local.drawing) or is_stand_in(seed)
    return Generator if is_ours else _real_default_rng(seed)


RandomState = SHARED[np.random.RandomState] = LEGACY.in_place_of(np.random.mtrand._rand)
Generator = SHARED[np.random.Generator] = MODERN.in_place_of(_FromGlobalSeed())

FUNCTIONS = LEGACY.functions() | {"default_rng": default_rng}
"""In place of those of `numpy.random`."""
