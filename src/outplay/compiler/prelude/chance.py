"""Compiled versions of what `outplay.chance` does in CPython only."""

import random
from typing import Any

from outplay.chance import generators, mixing, primitives, running
from outplay.compiler.prelude.fingerprints import fingerprint
from outplay.compiler.prelude.primitives import unsupported
from outplay.compiler.prelude.registry import replaces


@replaces(running.run)
def _run(proxy: Any, method: Any, argument: Any) -> None:
    method(argument)


@replaces(mixing.mix)
def _mix(*lists: Any) -> None:
    pool = [item for items in lists for item in items]
    if primitives.is_canonical():
        pool.sort(key=fingerprint)
    mixing.deal_back(pool, lists)


@replaces(primitives.fresh_seed)
def _fresh_seed() -> Any:
    unsupported("this kind of random draw", "use randint(), choice(), shuffle() or random()")


@replaces(random.Random)
def _new_generator(seed: Any = None) -> Any:
    if seed is not None:
        unsupported("a generator with a seed of its own", "call the functions of `random`")
    return generators.Random
