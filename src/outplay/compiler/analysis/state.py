"""Which attributes are state, which are constants, and which don't matter.

An attribute is looked at only once code reads it, and is constant until code changes it. That goes
for the game and for every object in it.
"""

import dataclasses
import dis
import types
from collections.abc import Collection, Sequence
from typing import Any

from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.observe import Observer
from outplay.compiler.analysis.records import BASE, container_base, same_value
from outplay.compiler.analysis.types import (
    MUTATED,
    UNSET,
    WHOLE,
    Batch,
    Box,
    Missing,
    Origin,
    Ref,
    Slot,
    Source,
    Type,
    boxes_in,
    boxes_on_cycles,
)
from outplay.compiler.prelude.registry import MODELLED
from outplay.compiler.problems import Unsupported
from outplay.game import AnyGame, HoldsLuck
from outplay.introspect.objects import SCALARS, attributes, per_class
from outplay.introspect.parts import mutable_parts

Attribute = tuple[type, str]

_SAMPLES_COMPARED = 6
_SHORTEST_HISTORY = 4


class GameState:
    """`changing` are the attributes that an earlier attempt wrongly took for constants."""

    def __init__(
        self, inference: Inference, root: AnyGame, changing: Collection[Attribute]
    ) -> None:
        self.observer = Observer(inference)
        self.root = root
        self.games: list[AnyGame] = []
        self.box = inference.new_box(type(root))
        self.box.facts.add(MUTATED)
        self.move = Slot()
        self.changing = set(changing)
        self.sentinels = tuple(inference.lasting.values())
        self._inference = inference
        self._unfit: dict[Attribute, Unsupported] = {}
        """Attributes whose values in the samples don't compile."""
        self._varying: dict[tuple[Batch, str], bool] = {}

    def add_samples(self, games: Sequence[AnyGame], moves: list[Any]) -> None:
        self.games += games
        self.observer.add_states(self.box, list(games))
        self._inference.absorb(self.move, self.observer.slot(Batch(moves, Source.MOVE)))
        self._settle()

    def read(self, box: Box, name: str) -> Slot | None:
        """The attribute's slot, or None if it is among the box's constants."""
        self._settle()
        self._classify(box.find(), name)
        self._settle()
        if problem := self._unfit.get((box.cls, name)):
            raise Unsupported(problem.construct, problem.advice)
        return box.find().slots.get(name)

    def _classify(self, box: Box, name: str) -> None:
        if not (name in box.slots or name in box.constants or (box.cls, name) in self._unfit):
            value = next(iter(box.unread.get(name, {}).values()), UNSET)
            value = self._value(box.batches[0].objects[0], name) if box.batches else value
            if self._is_constant(box, name, value):
                box.constants[name] = value
            else:
                self._add_slot(box, name)

    def assign(self, box: Box, name: str, type_: Type, value: Any) -> Slot | None:
        """The attribute's slot, or None if it needs none. `value` is `UNSET` unless constant."""
        self._settle()
        box = box.find()
        if name not in box.assigned:
            box.assigned[name] = None
            self._inference.changes += WHOLE in box.facts
        if (box.cls, name) in self._unfit:
            return None
        if name not in box.slots and box.cls in MODELLED:
            self._add_slot(box, name)
        elif name not in box.slots:
            box.note_assigned(name, type_, value)
            if name in box.constants and not self._is_always_assigned(box, name):
                self._withdraw(box, name)
            elif WHOLE in box.facts:
                self._classify(box, name)
        return box.find().slots.get(name)

    def sampled_classes(self, box: Box, name: str) -> set[type]:
        """Of the attribute's values in the existing objects. It doesn't count as a read."""
        owners = (owner for batch in box.find().batches for owner in batch.objects)
        return {type(self._value(owner, name)) for owner in owners}

    def note(self, box: Box, fact: str) -> None:
        """For a fact that may call for more slots."""
        if fact not in box.find().facts:
            self._inference.note(box, fact)
            self._inference.unsettled.append(box)

    def keep_whole(self, type_: Type) -> None:
        """Keep every attribute within the type, so that CPython can be given the value."""
        while boxes := [box for box in boxes_in(type_) if WHOLE not in box.facts]:
            for box in boxes:
                self.note(box, WHOLE)
            self._settle()
        classes = {box.cls for box in boxes_in(type_)}
        for (cls, _), problem in self._unfit.items():
            if cls in classes:
                raise Unsupported(problem.construct, problem.advice)

    def finish_pass(self) -> None:
        self._settle()
        self.keep_whole(self.move.type)
        for box in boxes_on_cycles(Ref(self.box)):
            if box.origins:  # a constant can't be marked as packed, so its cycles would not end
                self._inference.note(box, MUTATED)

    def mistaken_constants(self) -> set[Attribute]:
        """Containers taken as constant that change, if only through another attribute."""
        mistaken = {origin.attribute for origin in self._inference.withdrawn if origin.attribute}
        boxes = boxes_in(Ref(self.box))
        changed = set(filter(_is_changed, boxes))
        for box in boxes:
            # What CPython gets back mustn't refer to a sample's object in place of the state's.
            banned = set(boxes) if WHOLE in box.facts else changed
            for name, value in box.constants.items():
                parts = self._inference.remember(
                    ("parts", id(value)),
                    lambda value=value: _mutable_parts(value),  # type: ignore[misc]
                )
                if any(self.observer.is_in(banned, part) for part in parts):
                    mistaken.add((box.cls, name))
        return mistaken

    def varying_constants(self) -> set[Attribute]:
        """Those that differ in some sample, as a shuffle of a few things may in only one."""
        return {
            (box.cls, name)
            for box in boxes_in(Ref(self.box))
            for name, value in box.constants.items()
            for batch in box.batches
            if not all(self._same(value, self._value(owner, name)) for owner in batch.objects)
        }

    def _settle(self) -> None:
        """Bring the slots and constants of merged boxes up to date."""
        while self._inference.unsettled:
            box = self._inference.unsettled.pop().find()
            for name, value in list(box.constants.items()):
                if name in box.find().constants and not self._is_constant(box.find(), name, value):
                    self._withdraw(box.find(), name)
            for name in list(box.slots):
                self._fill(box, name)
            for name in every_name(box) if WHOLE in box.facts else ():
                self._classify(box.find(), name)

    def withdraw_unset(self, box: Box, name: str) -> None:
        """Some new object lacks this attribute, so it can't be the same in all."""
        if box.constants.get(name, UNSET) is not UNSET:
            self._withdraw(box, name)

    def _is_always_assigned(self, box: Box, name: str, value: Any = UNSET) -> bool:
        """Whether code assigns nothing to the attribute but the value that it has anyway."""
        if name in box.unread and name in _reassigned(box.cls):
            return False  # which saves finding that out later, after a pass with the wrong types
        value = box.constants.get(name, value)
        return all(
            given is not UNSET and self._same(given, value)
            for given in box.unread.get(name, {}).values()
        )

    def _same(self, first: Any, second: Any) -> bool:
        if type(first) in SCALARS or first is second:
            return same_value(first, second)
        key = ("same", id(first), id(second))
        return self._inference.remember(
            key, lambda: (same_value(first, second, self.sentinels), first, second)
        )[0]

    def _withdraw(self, box: Box, name: str) -> None:
        if _mutable_parts(box.constants.pop(name)):
            self._inference.withdraw([Origin(attribute=(box.cls, name))])
        self._add_slot(box, name)

    def _add_slot(self, box: Box, name: str) -> None:
        self._inference.slot(box, name)
        self._fill(box, name)

    def _fill(self, box: Box, name: str) -> None:
        """Make the slot cover the attribute in every sample, and what code has assigned to it."""
        inference = self._inference
        for batch in list(box.find().batches):
            if batch not in inference.slot(box, name).seen:
                inference.slot(box, name).seen.add(batch)
                inference.changes += 1
                try:
                    observed = self._observe(box.cls, batch, name)
                except Unsupported as problem:
                    self._unfit[box.cls, name] = problem
                    del box.find().slots[name]
                    return
                inference.absorb(inference.slot(box, name), observed)
        for type_ in box.find().unread.pop(name, ()):
            slot = inference.slot(box, name)
            slot.stored = True
            try:
                inference.widen(slot, inference.at_run_time(type_))
            except Unsupported:
                continue  # the assignment itself meets this in the next pass

    def _observe(self, cls: type, batch: Batch, name: str) -> Slot:
        values = [self._value(owner, name) for owner in batch.objects]
        batch, owners = dataclasses.replace(batch, objects=values), batch.objects
        if batch.source is Source.STATE and _is_history(owners, name):
            self._inference.learn(("history", cls, name))
        if batch.source is not Source.STATE or not self.is_history(cls, name):
            return self.observer.slot(batch)
        if batch.age >= self._inference.assumptions.history:
            values = [value for value in values if type(value) is not cls]
        kept = [*values, Missing.FORGOTTEN]
        return self.observer.slot(Batch(kept, Source.STATE, age=batch.age + 1))

    def is_history(self, cls: type, name: str) -> bool:
        """Whether the attribute links each state to the one before. Only the last few are kept."""
        return self._inference.knows(("history", cls, name))

    def _value(self, owner: Any, name: str) -> Any:
        return self.observer.attributes(owner).get(name, UNSET)

    def _is_constant(self, box: Box, name: str, value: Any) -> bool:
        if name in box.slots or (box.cls, name) in self.changing:
            return False
        if value is not UNSET:
            is_state = all(batch.source is Source.STATE for batch in box.batches)
            # An empty container would be of no use if it stayed so.
            is_empty = type(value) in (list, dict, set) and not value and box is not self.box
            if is_empty or not is_state or name == BASE:
                return False
        return self._is_always_assigned(box, name, value) and all(
            not self._varies(batch, name) and self._same(value, self._value(batch.objects[0], name))
            for batch in box.batches
        )

    def _varies(self, batch: Batch, name: str) -> bool:
        if (batch, name) not in self._varying:
            values = [self._value(owner, name) for owner in batch.objects]
            if type(first := values[0]) not in SCALARS and first is not UNSET:
                # A spread is quick, and `varying_constants` finds what it misses.
                in_one = -(-len(values) // len(self.games))
                spread = values[:: max(1, len(values) // _SAMPLES_COMPARED)]
                values = [*values[-in_one:], *spread, *values[:in_one]]
            self._varying[batch, name] = not all(self._same(first, value) for value in values)
        return self._varying[batch, name]


@per_class
def _reassigned(cls: type) -> set[str]:
    """The attributes that the class's methods assign, other than `__init__`."""
    methods = (m for base in cls.__mro__ for n, m in vars(base).items() if n != "__init__")
    codes = [method.__code__ for method in methods if isinstance(method, types.FunctionType)]
    steps = (step for code in codes for step in dis.get_instructions(code))
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}


def _is_changed(box: Box) -> bool:
    """A dict or the like changes through the lists that model it."""
    inner = [slot.type for name, slot in box.slots.items() if box.cls in MODELLED or name == BASE]
    return MUTATED in box.facts or any(isinstance(t, Ref) and _is_changed(t.box) for t in inner)


def every_name(box: Box) -> list[str]:
    present = (name for batch in box.batches for one in batch.objects for name in attributes(one))
    hidden = [BASE] if container_base(box.cls) else []
    outside = HoldsLuck.OUTSIDE_STATE if issubclass(box.cls, HoldsLuck) else ()
    names = dict.fromkeys([*present, *box.assigned, *hidden])
    return [name for name in names if name not in outside]


def _is_history(owners: list[Any], name: str) -> bool:
    """Whether the attribute starts a long chain of objects that are nowhere else."""
    heads, longest = set(map(id, owners)), 0
    for owner in owners:
        chain: set[int] = set()
        link = attributes(owner).get(name)
        while type(link) is type(owner) and len(chain) < _SHORTEST_HISTORY:
            if id(link) in heads or id(link) in chain:
                return False
            chain.add(id(link))
            link = attributes(link).get(name)
        longest = max(longest, len(chain))
    return longest == _SHORTEST_HISTORY


def _mutable_parts(value: Any) -> list[Any]:
    return mutable_parts(value, without=[id(UNSET)])
