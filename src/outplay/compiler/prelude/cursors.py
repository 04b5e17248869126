"""Iterators that are ordinary objects: the user's, and any that is stored or used twice."""

from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.primitives import assume, item, poll, successor


def edits() -> int:
    """Changes whenever anything does that the items of some cursor were made from."""
    raise NotImplementedError


class Cursor:
    def __init__(self, items: list[Any]) -> None:
        self._items = items
        self._taken = 0
        self._edits = edits()

    def __iter__(self) -> Iterator[Any]:
        while True:
            assume(edits() == self._edits, "changing data under an iterator that is kept for later")
            if self._taken >= len(self._items):
                return
            value = item(self._items, self._taken)
            self._taken = successor(self._taken)
            yield value

    def __next__(self) -> Any:
        return next(self)


def steps_of(iterator: Any) -> Iterator[Any]:
    """Of an object that has `__next__`."""
    while True:
        poll()
        try:
            value = iterator.__next__()
        except StopIteration:
            return
        yield value


def step_of(iterator: Any, *default: Any) -> Any:
    if not default:
        return iterator.__next__()
    try:
        return iterator.__next__()
    except StopIteration:
        return default[0]
