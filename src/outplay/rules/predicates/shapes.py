"""Predicates derived from a state: a tree of shapes that mirrors its attributes.

A leaf stands for many places, such as all the cells of a grid, and owns one run of indexes. A
place's `position` counts through the lists and dicts above it, outermost first.
"""

from __future__ import annotations

import bisect
import collections
import enum
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from outplay.introspect.objects import SCALARS, attributes
from outplay.limits import MAX_PREDICATES
from outplay.rules.predicates.base import UNUSED, words_for

_ROWS = (list, tuple, str, bytes, bytearray, collections.deque)


def is_scalar(value: Any) -> bool:
    return type(value) in SCALARS or isinstance(value, enum.Enum)


def row_of(value: Any) -> Any:
    """The items, if the value is a sequence or an array; otherwise None."""
    if isinstance(value, _ROWS):
        return value
    items = value.tolist() if hasattr(type(value), "tolist") else None
    return items if isinstance(items, list) else None


def unwrapped(value: Any) -> Any:
    """A NumPy scalar as Python's."""
    return value.item() if getattr(type(value), "shape", None) and value.shape == () else value


def parts_of(value: Any) -> Mapping[Any, Any]:
    """The attributes of an object, or the items of a tuple."""
    if isinstance(value, tuple):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    return attributes(value)


def shown(value: Any) -> str:
    return f"{type(value).__name__}.{value.name}" if isinstance(value, enum.Enum) else repr(value)


class Shape:
    def mask(self, value: Any, position: int) -> int:
        """A bit for each predicate that holds. A value of another kind makes none hold."""
        raise NotImplementedError

    def leaves(self, labels: list[str]) -> Iterator[tuple[Leaf, list[str]]]:
        """Each leaf below, with what its places are called, given what this shape's are."""
        raise NotImplementedError


@dataclass(eq=False)
class Leaf(Shape):
    start: int = field(default=0, init=False)
    places: int = field(default=0, init=False)
    """Zero for a leaf that there was no room for."""

    def names(self, labels: list[str]) -> list[str]:
        """Of all its predicates, in order."""
        raise NotImplementedError

    def leaves(self, labels: list[str]) -> Iterator[tuple[Leaf, list[str]]]:
        yield self, labels

    def index(self, which: int, position: int) -> int:
        # One value's places are adjacent, so that a vector comparison gives their bits at once.
        return self.start + which * self.places + position


@dataclass(eq=False)
class Choice(Leaf):
    values: Sequence[Any]

    def __post_init__(self) -> None:
        self._numbers = {value: number for number, value in enumerate(self.values)}

    def names(self, labels: list[str]) -> list[str]:
        return [f"{label} == {shown(value)}" for value in self.values for label in labels]

    def mask(self, value: Any, position: int) -> int:
        try:
            which = self._numbers.get(value)
        except TypeError:
            return 0
        if which is None or not self.places:
            return 0
        return 1 << self.start + which * self.places + position


@dataclass(eq=False)
class Buckets(Leaf):
    edges: Sequence[float]
    """Each is the lowest number of a bucket. One more bucket lies below the first."""
    seen: Sequence[float] = field(default=(), repr=False)
    """In the samples, in order."""

    def names(self, labels: list[str]) -> list[str]:
        def name(label: str, low: float | None, high: float | None) -> str:
            if low is None or high is None:
                return f"{label} < {high}" if low is None else f"{label} >= {low}"
            is_single = isinstance(low, int) and high == low + 1
            return f"{label} == {low}" if is_single else f"{low} <= {label} < {high}"

        ranges = zip([None, *self.edges], [*self.edges, None], strict=True)
        return [name(label, low, high) for low, high in ranges for label in labels]

    def mask(self, value: Any, position: int) -> int:
        value = unwrapped(value)
        if type(value) not in (int, float) or value != value or not self.places:
            return 0
        return 1 << self.index(bisect.bisect_right(self.edges, value), position)


@dataclass(eq=False)
class Bits(Leaf):
    count: int

    def names(self, labels: list[str]) -> list[str]:
        return [f"bit {bit} of {label}" for label in labels for bit in range(self.count)]

    def mask(self, value: Any, position: int) -> int:
        value = unwrapped(value)
        if type(value) is not int or not self.places:
            return 0
        return (value & (1 << self.count) - 1) << self.start + position * self.count


@dataclass(eq=False)
class Members(Leaf):
    members: Sequence[Any]

    def __post_init__(self) -> None:
        self._numbers = {member: number for number, member in enumerate(self.members)}

    def names(self, labels: list[str]) -> list[str]:
        return [f"{shown(member)} in {label}" for label in labels for member in self.members]

    def mask(self, value: Any, position: int) -> int:
        if not isinstance(value, set | frozenset) or not self.places:
            return 0
        bits = sum(1 << self._numbers[member] for member in self._numbers.keys() & value)
        return bits << self.start + position * len(self.members)


@dataclass(eq=False)
class Row(Shape):
    item: Shape
    length: int

    def leaves(self, labels: list[str]) -> Iterator[tuple[Leaf, list[str]]]:
        return self.item.leaves([f"{row}[{n}]" for row in labels for n in range(self.length)])

    def mask(self, value: Any, position: int) -> int:
        first = position * self.length
        return sum(map(self.item.mask, row_of(value) or (), range(first, first + self.length)))


@dataclass(eq=False)
class Entries(Shape):
    item: Shape
    keys: Sequence[Any]

    def leaves(self, labels: list[str]) -> Iterator[tuple[Leaf, list[str]]]:
        return self.item.leaves([f"{row}[{shown(key)}]" for row in labels for key in self.keys])

    def mask(self, value: Any, position: int) -> int:
        if not isinstance(value, dict):
            return 0
        numbered = enumerate(self.keys, position * len(self.keys))
        return sum(self.item.mask(value[key], place) for place, key in numbered if key in value)


@dataclass(eq=False)
class Parts(Shape):
    cls: type
    parts: dict[Any, Shape]

    def leaves(self, labels: list[str]) -> Iterator[tuple[Leaf, list[str]]]:
        for name, shape in self.parts.items():
            step = f"[{name}]" if isinstance(name, int) else f".{name}"
            yield from shape.leaves([(label + step).removeprefix(".") for label in labels])

    def mask(self, value: Any, position: int) -> int:
        if type(value) is not self.cls:
            return 0
        own = parts_of(value)
        return sum(part.mask(own[n], position) for n, part in self.parts.items() if n in own)


@dataclass(eq=False)
class Either(Shape):
    """A place that holds values of several kinds, such as None or a piece."""

    kinds: Sequence[Shape]

    def leaves(self, labels: list[str]) -> Iterator[tuple[Leaf, list[str]]]:
        for kind in self.kinds:
            yield from kind.leaves(labels)

    def mask(self, value: Any, position: int) -> int:
        return sum(kind.mask(value, position) for kind in self.kinds)


class Derived:
    """Gives each predicate of a shape its index. If there are too many, the largest leaves go."""

    def __init__(self, root: Shape) -> None:
        self.root, self.names = root, list[str]()
        leaves = [(leaf, len(labels), leaf.names(labels)) for leaf, labels in root.leaves([""])]
        room, kept = MAX_PREDICATES, set()
        for leaf, _, own in sorted(leaves, key=lambda entry: len(entry[2])):
            if (room := room - len(own)) >= 0:
                kept.add(leaf)
        for leaf, places, own in leaves:
            if leaf in kept:
                leaf.start, leaf.places = len(self.names), places
                self.names += own

    @property
    def words(self) -> int:
        return words_for(len(self.names))

    def name(self, index: int) -> str:
        return self.names[index] if index < len(self.names) else UNUSED
