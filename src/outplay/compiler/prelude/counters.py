"""`collections.Counter`."""

from __future__ import annotations

import collections
import collections.abc
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.dicts import Dict
from outplay.compiler.prelude.registry import models, replaces


@models(collections.Counter)
class Counter(Dict):
    def to_python(self) -> Any:
        return collections.Counter(super().to_python())

    def _missing(self, key: Any) -> Any:
        return 0

    def _empty_like(self) -> Any:
        return Counter()

    def _count(self, things: Any, sign: int) -> None:
        is_mapping = isinstance(things, collections.abc.Mapping)
        for key, count in things.items() if is_mapping else ((x, 1) for x in things):
            self[key] += sign * count

    def _combined(self, other: Any, combine: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return NotImplemented
        made = Counter()
        for key in [*self, *(key for key in other if key not in self)]:
            if (count := combine(self[key], other[key])) > 0:
                made[key] = count
        return made

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return Dict.__eq__(self, other)
        return all(self[key] == other[key] for key in [*self, *other])

    def __le__(self, other: Any) -> bool:
        return all(self[key] <= other[key] for key in [*self, *other])

    def __ge__(self, other: Any) -> bool:
        return all(self[key] >= other[key] for key in [*self, *other])

    def __lt__(self, other: Any) -> Any:
        return self <= other and self != other

    def __gt__(self, other: Any) -> Any:
        return self >= other and self != other

    def __add__(self, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine + theirs)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine - theirs)

    def __or__(self, other: Any) -> Any:
        if isinstance(other, collections.Counter):
            return self._combined(other, max)
        is_special = isinstance(other, collections.defaultdict | collections.OrderedDict)
        return NotImplemented if is_special else dict(self) | other

    def __and__(self, other: Any) -> Any:
        return self._combined(other, min)

    def _keep_positive(self) -> Any:
        for key in [key for key, count in self.items() if not count > 0]:
            self.pop(key)
        return self

    def __iadd__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] += count
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] -= count
        return self._keep_positive()

    def __ior__(self, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self._keep_positive()

    def __iand__(self, other: Any) -> Any:
        for key, count in self.items():
            self[key] = min(count, other[key])
        return self._keep_positive()

    def update(self, other: Any = ()) -> None:
        self._count(other, 1)

    def subtract(self, other: Any = ()) -> None:
        self._count(other, -1)

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Iterator[Any]:
        return (key for key, count in self.items() for _ in range(count))

    def most_common(self, n: Any = None) -> list[tuple[Any, Any]]:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]


@replaces(collections.Counter)
def _counter(things: Any = ()) -> Any:
    made = Counter()
    made.update(things)
    return made
