"""The types that the compiler gives to values.

Immutable values have structural types. A mutable value is a `Ref` to a `Box`, which stands for all
the objects that could ever flow to the same place, and so must share one layout.
"""

from __future__ import annotations

import enum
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

    attribute: tuple[type, str] | None = None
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
    storable_if: Hashable = None
    """The fact that, once learnt, has the next pass make an ordinary value of it instead."""
    is_portable: bool = False
    """Whether it holds no operand, so that it can outlive the branch that made it."""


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
    seen: set[Batch] = field(default_factory=set)
    """Those that `observed` covers."""


ITEM = "[]"


class Source(enum.Enum):
    """Where an existing Python object was found."""

    STATE = enum.auto()
    MOVE = enum.auto()
    CONSTANT = enum.auto()


@dataclass(frozen=True, eq=False)
class Batch:
    """Existing objects of one class. An attribute of theirs is looked at once code reads it."""

    objects: list[Any]
    source: Source
    origins: frozenset[Origin] = frozenset()
    age: int = 0
    """How many links back they are, in a chain of earlier states."""


@dataclass(eq=False)
class Box:
    number: int
    cls: type
    slots: dict[str, Slot] = field(default_factory=dict)
    """The attributes that take room: those that code reads, and that aren't constant."""
    constants: dict[str, Any] = field(default_factory=dict)
    unread: dict[str, dict[Type, Any]] = field(default_factory=dict)
    """What code assigns to attributes that have no slot: each type, with its one value or UNSET."""
    assigned: dict[str, None] = field(default_factory=dict)
    """Every attribute that code assigns, in the order of the code."""
    batches: list[Batch] = field(default_factory=list)
    origins: frozenset[Origin] = frozenset()
    facts: set[str] = field(default_factory=set)
    lengths: Int | None = None
    """Of lists in sample states and moves."""
    merged_into: Box | None = None
    changed_at: Place | None = None

    @property
    def is_log(self) -> bool:
        """A list that code only appends to. It takes no room."""
        return LOGGED in self.facts and not self.facts & {INSPECTED, WHOLE}

    def note_assigned(self, name: str, type_: Type, value: Any) -> None:
        types = self.unread.setdefault(name, {})
        if types.setdefault(type_, value) is not value and (type_ is BOOL or value is UNSET):
            types[type_] = UNSET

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
WHOLE = "whole"  # CPython gets it back, so every attribute counts as read
LOGGED = "logged"  # an append was left out, as nothing had looked into the list
INSPECTED = "inspected"
READ_AHEAD = "read ahead"  # by a stored iterator, which is a fault to use after any change
MOVED_IN_LOOP = "moved in a loop"  # a deque's items, by the body of a loop over such a deque
SHUFFLED = "shuffled"
SCRAMBLED = "scrambled"  # filled in the order of a set, which may not be CPython's
KEPT_SORTED = "kept sorted"  # a dict of the state, which is scrambled on purpose
GAINS_MEMBERS = "gains members"  # a set
ASCENDING = "ascending"  # a set whose order in CPython is relied on
PICKED_FROM = "picked from"  # by position, so that its order matters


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


class Missing(enum.Enum):
    """Stands in for a value that CPython has and compiled code doesn't. Using it is a fault."""

    FORGOTTEN = "a chain of earlier states"
    UNPREDICTABLE = "a value that is random, or depends on the clock,"
    EXCEPTION = "looking into an exception that was caught"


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
    return type_ if isinstance(type_, Simple | Static) else type(type_)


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
                pending += _held_by(part.box)
    return list(found)


def _held_by(box: Box) -> list[Type]:
    return [] if box.is_log else [slot.type for slot in box.slots.values()]


def boxes_on_cycles(type_: Type) -> list[Box]:
    """Those that can be reached from a type, and whose objects can hold others of their kind."""
    return [box for box in boxes_in(type_) if box in boxes_in(Tuple(tuple(_held_by(box))))]


def is_static(type_: Type) -> bool:
    return any(isinstance(part, Static) for part in parts_of(type_))
