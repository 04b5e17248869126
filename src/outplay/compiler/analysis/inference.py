"""What has been learnt about types so far.

There is no separate inference stage. Code is generated with the types known; whatever needs a
wider type records it here and sets `changed`, and generation is repeated until nothing does.
"""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Hashable, Iterable
from types import ModuleType
from typing import Any, TypeVar

from outplay.compiler.analysis import ranges
from outplay.compiler.analysis.payoff_range import Sightings
from outplay.compiler.analysis.readings import Readings
from outplay.compiler.analysis.types import (
    MUTATED,
    NEVER,
    Atom,
    Box,
    Const,
    Float,
    Frozen,
    Int,
    Origin,
    Ref,
    Slot,
    Static,
    Symbol,
    Tuple,
    Type,
    Union,
    is_static,
    kind_of,
    members_of,
    parts_of,
)
from outplay.compiler.problems import Assumptions, Unsupported
from outplay.introspect.closures import holds_position
from outplay.introspect.libraries import is_rules_code

T = TypeVar("T")

_GROWTHS_BEFORE_TEXT = 5


class Inference:
    def __init__(
        self, assumptions: Assumptions, lasting: Iterable[Any], volatile: Iterable[str]
    ) -> None:
        self.assumptions = assumptions
        self.lasting = {id(item): item for item in lasting}
        self.volatile = {name.rpartition(".")[2] for name in volatile}
        """The names of outside data that the fingerprint leaves out."""
        self.draws = False
        """Whether the rules' random numbers are chance. If not, they must be unable to matter."""
        self.quiet_lines: frozenset[tuple[str, int]] = frozenset()
        """In rules that draw, the shuffles that only reorder the legal moves."""
        self.readings, self.sightings = Readings(), Sightings()
        self.changes = 0
        """Counts all that has been learnt."""
        self._changes_before_pass = 0
        self.withdrawn: set[Origin] = set()
        self.unsettled: list[Box] = []
        """Boxes that have gained objects, which their slots and constants may not cover yet."""
        self.observe_constant: Callable[[Const], Type]
        self._symbols: dict[Hashable, Symbol] = {}
        self._memory: dict[Hashable, Any] = {}
        self._boxes = 0
        self.symbol(None)

    @property
    def changed(self) -> bool:
        """Whether the code of this pass is out of date."""
        return self.changes > self._changes_before_pass

    def begin_pass(self) -> None:
        self._changes_before_pass = self.changes

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """The same object in every pass."""
        if key not in self._memory:
            self._memory[key] = make()
        found: T = self._memory[key]
        return found

    def learn(self, fact: Hashable) -> None:
        if fact not in self._memory:
            self._memory[fact] = True
            self.changes += 1

    def knows(self, fact: Hashable) -> bool:
        return fact in self._memory

    def symbol(self, value: Any) -> Symbol:
        key = value if type(value) is str else id(value)
        if key not in self._symbols:
            if holds_position(value):
                stored = f"keeping the closure {value.__name__} in the game"
                raise Unsupported(stored, "make it a method")
            if isinstance(value, type) and is_rules_code(value):
                self.readings.note_code(value)
            self._symbols[key] = Symbol(len(self._symbols), value)
        return self._symbols[key]

    def find_symbol(self, marker: object) -> Symbol | None:
        return self._symbols.get(id(marker))

    def atom(self, *values: Any) -> Atom:
        return Atom(frozenset([self.symbol(value) for value in values]))

    def is_atom(self, value: Any) -> bool:
        return (
            value is None
            or value is NotImplemented
            or value is Ellipsis
            or type(value) in (str, object)
            or isinstance(value, enum.Enum | type | ModuleType)
            or (callable(value) and hasattr(value, "__name__"))
            or id(value) in self.lasting
        )

    def new_box(self, cls: type) -> Box:
        self._boxes += 1
        return Box(self._boxes, cls)

    def slot(self, box: Box, name: str) -> Slot:
        slots = box.find().slots
        if name not in slots:
            slots[name] = Slot()
            self.changes += 1
        return slots[name]

    def note(self, box: Box, fact: str) -> None:
        box = box.find()
        if fact not in box.facts:
            box.facts.add(fact)
            self.changes += 1
        if MUTATED in box.facts:
            self.withdraw(box.origins)

    def withdraw(self, origins: Iterable[Origin]) -> None:
        """These objects are not constant after all. Those outside the game have to be."""
        for origin in origins:
            if origin not in self.withdrawn and not origin.outside:
                self.withdrawn.add(origin)
                self.changes += 1

    def at_run_time(self, type_: Type) -> Type:
        """The type that a value has once it is in memory."""
        if isinstance(type_, Const):
            return self.observe_constant(type_)
        if isinstance(type_, Tuple):
            return Tuple(tuple(map(self.at_run_time, type_.items)), type_.cls)
        if isinstance(type_, Static):
            raise self.not_storable(type_)
        if isinstance(type_, Union) and is_static(type_):
            return self.join_all(list(map(self.at_run_time, type_.members)))
        return type_

    def not_storable(self, type_: Static) -> Unsupported:
        if type_.storable_if:
            self.learn(type_.storable_if)
        return Unsupported(
            "keeping this iterator or closure in a container or a changing variable",
            "wrap an iterator in list(), and call a function where it is defined",
        )

    def one_of(self, types: list[Type]) -> Type:
        """Like `join_all` for a value in registers, which may be one of several iterators."""
        if not any(isinstance(member, Static) for t in types for member in members_of(t)):
            return self.join_all(types)
        members = dict.fromkeys(member for type_ in types for member in members_of(type_))
        chosen = [m for m in members if isinstance(m, Static) and m.is_portable]
        rest = self.join_all(member for member in members if member not in chosen)
        if not chosen or (len(chosen) == 1 and rest is NEVER):
            return chosen[0] if chosen else rest
        return Union((*members_of(self.at_run_time(rest)), *chosen))

    def join_all(self, types: Iterable[Type]) -> Type:
        return functools.reduce(self.join, types, NEVER)

    def join(self, first: Type, second: Type) -> Type:
        """The narrowest type that covers both. Boxes that meet here become one."""
        if first is NEVER or first == second:
            return second
        if second is NEVER:
            return first
        by_kind: dict[Hashable, Type] = {}
        for member in members_of(self.at_run_time(first)) + members_of(self.at_run_time(second)):
            kind = kind_of(member)
            by_kind[kind] = self._join_alike(by_kind[kind], member) if kind in by_kind else member
        if Atom in by_kind and ("value", str) in by_kind:
            self._move_strings(by_kind)
        members = sorted(by_kind.items(), key=lambda pair: str(pair[0]))
        return members[0][1] if len(members) == 1 else Union(tuple(m for _, m in members))

    def _move_strings(self, by_kind: dict[Hashable, Type]) -> None:
        # Two ways to hold one string would make equal states differ.
        atom = by_kind.pop(Atom)
        assert isinstance(atom, Atom)
        others = frozenset(symbol for symbol in atom.symbols if type(symbol.value) is not str)
        text = self.text_type([s.value for s in atom.ordered if s not in others])
        by_kind["value", str] = self._join_alike(by_kind["value", str], text)
        if others:
            by_kind[Atom] = Atom(others)

    def text_type(self, strings: list[str]) -> Frozen:
        letters = sorted(set("".join(strings)))
        longest = max(map(len, strings), default=0)
        return Frozen(str, self.atom(*letters) if letters else NEVER, longest)

    def as_frozen(self, type_: Tuple | Frozen) -> Frozen:
        if isinstance(type_, Frozen):
            return type_
        cls = type_.cls if issubclass(type_.cls, tuple) else tuple
        return Frozen(cls, self.at_run_time(self.join_all(type_.items)), len(type_.items))

    def _join_alike(self, first: Type, second: Type) -> Type:
        match first, second:
            case Int(), Int():
                return first.hull(second)
            case Float(), Float():
                return Float(min(first.low, second.low), max(first.high, second.high))
            case Atom(), Atom():
                return Atom(first.symbols | second.symbols)
            case Tuple(), Tuple() if len(first.items) == len(second.items):
                return Tuple(tuple(map(self.join, first.items, second.items)), first.cls)
            case Tuple() | Frozen(), Tuple() | Frozen():
                a, b = self.as_frozen(first), self.as_frozen(second)
                return Frozen(a.cls, self.join(a.item, b.item), max(a.longest, b.longest))
            case Ref(), Ref():
                self._merge(first.box, second.box)
        return first

    def widen(self, slot: Slot, type_: Type, *, exact: bool = False, far: bool = False) -> Type:
        """Make room in `slot` for `type_`. With `exact`, even a narrow slot takes its range."""
        old = slot.type
        new = self.join(old, type_)
        if slot.narrow and not exact:
            new = ranges.restricted(new, old)
        elif new != old:
            new = ranges.loosened(new, old, skip_small=far and slot.growths > 1)
        if new != old:
            slot.growths += 1
            if slot.growths > _GROWTHS_BEFORE_TEXT and _gained_words(old, new):
                new = self._words_as_text(new)
            # A merge during the join may have widened this very slot.
            slot.type = new if slot.type is old else self.join(new, slot.type)
            self.changes += 1
        return slot.type

    def _words_as_text(self, type_: Type) -> Type:
        if isinstance(type_, Tuple):
            return Tuple(tuple(map(self._words_as_text, type_.items)), type_.cls)
        if isinstance(type_, Frozen) and type_.cls is tuple:
            return Frozen(tuple, self._words_as_text(type_.item), type_.longest)
        has_words = any(isinstance(m, Atom) and _words(m) for m in members_of(type_))
        return self.join(type_, Frozen(str, NEVER)) if has_words else type_

    def _merge(self, kept: Box, gone: Box) -> None:
        if kept is gone:
            return
        if gone.number < kept.number:
            kept, gone = gone, kept
        gone.merged_into = kept
        self.changes += 1
        kept.facts |= gone.facts
        kept.origins |= gone.origins
        if gone.lengths:
            kept.lengths = gone.lengths.hull(kept.lengths or gone.lengths)
        kept.batches += gone.batches
        kept.assigned |= gone.assigned
        kept.constants = gone.constants | kept.constants
        for name, types in gone.unread.items():
            for type_, value in types.items():
                kept.note_assigned(name, type_, value)
        if kept.batches or kept.constants or kept.unread:
            self.unsettled.append(kept)
        for name, other in list(gone.slots.items()):
            self.absorb(self.slot(kept, name), other)
        if MUTATED in kept.find().facts:
            self.withdraw(kept.find().origins)

    def absorb(self, slot: Slot, other: Slot) -> None:
        slot.stored |= other.stored
        slot.seen |= other.seen
        slot.observed = self.join(slot.observed, other.observed)
        old = slot.type
        joined = self.join(old, other.type)
        if slot.narrow != other.narrow:
            joined = ranges.restricted(joined, old if slot.narrow else other.type)
        joined = self.join(joined, slot.observed)
        # A merge during a join may have widened this very slot.
        slot.type = joined if slot.type is old else self.join(joined, slot.type)
        slot.narrow |= other.narrow


def _words(type_: Type) -> int:
    return sum(
        type(symbol.value) is str and len(symbol.value) > 1
        for part in parts_of(type_)
        if isinstance(part, Atom)
        for symbol in part.symbols
    )


def _gained_words(old: Type, new: Type) -> bool:
    return _words(new) > _words(old)
