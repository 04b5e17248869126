"""An iterator as an ordinary object, for one that is stored or used more than once."""

from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.primitives import item, successor


class Cursor:
    def __init__(self, items: list[Any]) -> None:
        self._items = items
        self._taken = 0

    def __iter__(self) -> Iterator[Any]:
        while self._taken < len(self._items):
            value = item(self._items, self._taken)
            self._taken = successor(self._taken)
            yield value

    def __next__(self) -> Any:
        return next(self)
