"""`outplay.mix`."""

from collections.abc import MutableSequence
from typing import Any

from outplay.chance import stdlib
from outplay.chance.primitives import is_canonical
from outplay.introspect.digests import repeatable_digest


def mix(*lists: MutableSequence[Any]) -> None:
    """Pool the lists' items, and deal them back at random. Each list keeps its length.

    The result doesn't depend on how the items lay before, so a `redeal` that is written with it
    gives nothing away.
    """
    for items in lists:
        if not isinstance(items, MutableSequence):
            raise TypeError(
                f"outplay.mix changes lists in place, but was given a {type(items).__name__}. Put "
                "the items in a list, mix that, and assign them back"
            )
    if len(set(map(id, lists))) < len(lists):
        raise ValueError("outplay.mix was given the same list twice")
    pool = [item for items in lists for item in items]
    if is_canonical():
        pool.sort(key=repeatable_digest)
    deal_back(pool, lists)


def deal_back(pool: list[Any], lists: Any) -> None:
    stdlib.shuffle(pool)
    for items in lists:
        for index in range(len(items)):
            items[index] = pool.pop()
