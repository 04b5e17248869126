"""The types that the compiler gives to values.

Immutable values have structural types. A mutable value is a `Ref` to a `Box`, which stands for all
the objects that could ever flow to the same place, and so must share one layout.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from outplay.compiler.problems import Place


class Type:
    """The base of all types."""


@dataclass(frozen=True)
class Simple(Type):
    name: str


NEVER: Type = Simple("never")
BOOL = Simple("bool")
ADDRESS = Simple("address")


@dataclass(frozen=True)
class Int(Type):
    """An integer within a proven range, held in just enough 64-bit words to be exact."""

    low: int
    high: int

    @property
    def signed(self) -> bool:
        return self.low < 0

    @cached_property
    def needed_bits(self) -> int:
        if not self.signed:
            return self.high.bit_length()
        return 1 + max((~self.low).bit_length(), max(self.high, 0).bit_length())

    @property
    def bits(self) -> int:
        return max(1, -(-self.needed_bits // 64)) * 64

    def within(self, other: Int) -> bool:
        return other.low <= self.low and self.high <= other.high

    def hull(self, other: Int) -> Int:
        return Int(min(self.low, other.low), max(self.high, other.high))


def int_of_width(bits: int, signed: bool) -> Int:
    return Int(-(1 << bits - 1), (1 << bits - 1) - 1) if signed else Int(0, (1 << bits) - 1)


INT64 = int_of_width(64, True)
UINT64 = int_of_width(64, False)
LENGTH = Int(0, 2**31 - 1)


@dataclass(frozen=True)
class Float(Type):
    """Only constants have finite bounds. They let the solver know the range of payoffs."""

    low: float = -math.inf
    high: float = math.inf


FLOAT = Float()


@dataclass(frozen=True, eq=False)
class Symbol:
    number: int
    value: Any


@dataclass(frozen=True)
class Atom(Type):
    """One of a few constants, such as None, strings, enum members or functions, by number."""

    symbols: frozenset[Symbol]

    @cached_property
    def ordered(self) -> list[Symbol]:
        return sorted(self.symbols, key=lambda symbol: symbol.number)


@dataclass(frozen=True)
class Tuple(Type):
    """A fixed run of values in registers: a tuple, a frozen dataclass, a range or a slice."""

    items: tuple[Type, ...]
    cls: type = tuple


@dataclass(frozen=True)
class Frozen(Type):
    """A tuple or a string whose length varies. `longest` sizes its room in the state."""

    cls: type
    item: Type
    longest: int = 0


@dataclass(frozen=True)
class Union(Type):
    """At most one member of each `kind_of`."""

    members: tuple[Type, ...]


@dataclass(frozen=True)
class Origin:
    """Why a mutable object is taken to be constant. If code changes it, that is withdrawn."""

    field: str | None = None
    expression: Hashable = None
    outside: str | None = None


@dataclass(frozen=True, eq=False)
class Const(Type):
    """One particular container or instance, known while compiling."""

    value: Any
    origins: frozenset[Origin]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class Static(Type):
    """A closure or an iterator. It exists only while compiling, and is expanded where used."""

    thing: Any


@dataclass(eq=False)
class Slot:
    """An attribute, or all the items of a list."""

    type: Type = NEVER
    observed: Type = NEVER
    """What existing Python objects hold here, so what `type` must always cover."""
    narrow: bool = False
    """Part of the state: stores check that integers stay in range, rather than widen it."""
    stored: bool = False
    growths: int = 0


ITEM = "[]"


@dataclass(eq=False)
class Box:
    number: int
    cls: type
    slots: dict[str, Slot] = field(default_factory=dict)
    origins: frozenset[Origin] = frozenset()
    facts: set[str] = field(default_factory=set)
    lengths: Int | None = None
    """Of lists in sample states and moves."""
    merged_into: Box | None = None
    changed_at: Place | None = None

    def find(self) -> Box:
        box = self
        while box.merged_into is not None:
            box = box.merged_into
        return box


# The facts that a box can gain.
CREATED = "created"  # by compiled code, or as a constant
MUTATED = "mutated"  # or compared by identity: either way, a copy won't do
GROWN = "grown"
RESIZED = "resized"  # in any other way
SHARED = "shared"  # one object is in two places of the state


@dataclass(frozen=True, eq=False)
class Ref(Type):
    _box: Box

    @property
    def box(self) -> Box:
        return self._box.find()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ref) and other.box is self.box

    def __hash__(self) -> int:
        return hash(self._box.cls)


UNSET: Any = object()
"""The value of a variable or an attribute that doesn't exist yet."""


def members_of(type_: Type) -> tuple[Type, ...]:
    if isinstance(type_, Union):
        return type_.members
    return () if type_ is NEVER else (type_,)


def kind_of(type_: Type) -> Any:
    """Types of one kind join into one type; others become members of a union."""
    if isinstance(type_, Tuple | Frozen):
        return "value", type_.cls
    if isinstance(type_, Ref):
        return "reference", type_.box.cls
    return type_ if isinstance(type_, Simple) else type(type_)


def member_like(type_: Type, example: Type) -> Type | None:
    kind = kind_of(example)
    return next((member for member in members_of(type_) if kind_of(member) == kind), None)


def parts_of(type_: Type) -> Iterator[Type]:
    """The type and everything in it, without following references."""
    yield type_
    if isinstance(type_, Tuple | Union):
        for inner in type_.items if isinstance(type_, Tuple) else type_.members:
            yield from parts_of(inner)
    elif isinstance(type_, Frozen):
        yield from parts_of(type_.item)


def boxes_in(type_: Type) -> list[Box]:
    """Every box that can be reached from a type."""
    found: dict[Box, None] = {}
    pending = [type_]
    while pending:
        for part in parts_of(pending.pop()):
            if isinstance(part, Ref) and part.box not in found:
                found[part.box] = None
                pending += [slot.type for slot in part.box.slots.values()]
    return list(found)


def is_static(type_: Type) -> bool:
    return any(isinstance(part, Static) for part in parts_of(type_))
