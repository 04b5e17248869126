"""Types for existing Python values: sample states, their moves, and constants."""

import dataclasses
import itertools
import math
import sys
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from outplay.compiler.analysis import ranges
from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.records import (
    container_base,
    is_record,
    own_attributes,
    record_fields,
    record_items,
    to_model,
)
from outplay.compiler.analysis.types import (
    BOOL,
    CREATED,
    FLOAT,
    ITEM,
    SHARED,
    UNSET,
    Batch,
    Box,
    Const,
    Float,
    Frozen,
    Int,
    Origin,
    Ref,
    Slot,
    Source,
    Tuple,
    Type,
)
from outplay.compiler.prelude.registry import MODELLED, MODELS
from outplay.compiler.problems import Unsupported
from outplay.introspect.digests import is_container_method
from outplay.introspect.libraries import is_library_class
from outplay.introspect.objects import attributes, is_plain_class

LONGEST_IN_REGISTERS = 8
REORDERED = "some array may not be in row order"
GIVEN_BY_COLUMNS = "an array in the state, or a constant, is held by columns"
_MOST_WORDS = 48
_MOST_SHAPES = 8
_DEEPEST = 24


class Observer:
    """Looks at many values at once, which keeps the loops over cells out of Python."""

    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._models: dict[int, tuple[Any, Any]] = {}
        self._boxes: dict[Source, dict[int, Box]] = {source: {} for source in Source}
        self._state_arrays: dict[int, dict[int, Any]] = defaultdict(dict)
        self._batch = Batch([], Source.STATE)
        """Says where the values in hand come from."""
        inference.observe_constant = self.constant

    def model(self, value: Any) -> Any:
        """`to_model`, giving the same stand-in each time."""
        if id(value) not in self._models:
            self._models[id(value)] = value, to_model(value)
            if type(value).__name__ == "ndarray" and not value.flags.c_contiguous:
                self._inference.learn(REORDERED)
                if value.ndim > 1 and abs(value.strides[-1]) > min(map(abs, value.strides)):
                    self._inference.learn(GIVEN_BY_COLUMNS)
        return self._models[id(value)][1]

    def attributes(self, instance: Any) -> dict[str, Any]:
        """`own_attributes`, giving the same objects each time."""
        self._inference.readings.note_code(type(instance))
        if container_base(type(instance)) is None:
            return attributes(self.model(instance) if type(instance) in MODELS else instance)
        key = ("attributes", id(instance))
        return self._inference.remember(key, lambda: (own_attributes(instance), instance))[0]

    def constant(self, const: Const) -> Type:
        key = ("constant", const, const.origins)
        return self._inference.remember(key, lambda: self.constants([const.value], const.origins))

    def constants(self, values: list[Any], origins: frozenset[Origin]) -> Type:
        return self.slot(Batch(values, Source.CONSTANT, origins)).type

    def instances(self, values: list[Any], origins: frozenset[Origin]) -> Type:
        """Module-level objects of one class, as objects like any other and not as atoms."""
        outer, self._batch = self._batch, Batch(values, Source.CONSTANT, origins)
        try:
            return self._of_class(type(values[0]), values, 0)
        finally:
            self._batch = outer

    def slot(self, values: Batch) -> Slot:
        """One with room for each of the values, which needn't be of one class."""
        outer, self._batch = self._batch, values
        try:
            return self._slot(values.objects, 0)
        finally:
            self._batch = outer

    def add_states(self, box: Box, games: list[Any]) -> None:
        self._boxes[Source.STATE].update(dict.fromkeys(map(id, games), box))
        box.batches.append(Batch(games, Source.STATE))
        self._inference.unsettled.append(box)

    def _slot(self, values: list[Any], depth: int) -> Slot:
        observed = self._type(values, depth)
        if self._batch.source is Source.CONSTANT:
            return Slot(observed, observed)
        return Slot(ranges.for_storage(observed), observed, narrow=True)

    def _type(self, values: list[Any], depth: int) -> Type:
        if depth > _DEEPEST:
            raise Unsupported(
                f"containers that are nested over {_DEEPEST} deep", "keep them in a flat list"
            )
        is_state = self._batch.source is Source.STATE
        classes = dict.fromkeys(map(type, values))
        if len(classes) == 1 and next(iter(classes)) in (int, bool, float, str):
            return self._of_class(next(iter(classes)), values, depth)
        groups: dict[type | None, list[Any]] = defaultdict(list)
        for value in values:
            cls = type(value)
            if cls in (int, str, list) or is_record(cls):
                groups[cls].append(value)
            elif self._inference.is_atom(value):
                if is_state and is_container_method(value):  # each copy has another
                    kept = f"keeping `{value.__name__}` of a container that changes"
                    raise Unsupported(kept, "keep the container, and call its method")
                groups[None].append(value)
            else:
                if is_state and cls.__name__ == "ndarray":
                    self._refuse_shared_cells(value)
                value = value if cls in (bool, float) else self.model(value)
                groups[type(value)].append(value)
        if is_state and sum(hasattr(cls, "dimensions") for cls in groups) > _MOST_SHAPES:
            for shaped in [cls for cls in groups if hasattr(cls, "dimensions")]:
                for owner in groups.pop(shaped):
                    elastic = self._models.setdefault(id(owner), (owner, owner.elastic()))[1]
                    groups[type(elastic)].append(elastic)
        found = [self._of_class(cls, group, depth) for cls, group in groups.items()]
        return self._inference.join_all(found)

    def _refuse_shared_cells(self, array: Any) -> None:
        others = self._state_arrays[id(array if array.base is None else array.base)]
        shares_memory = sys.modules["numpy"].shares_memory
        if any(other is not array and shares_memory(array, other) for other in others.values()):
            raise Unsupported(
                "two arrays in the state that share cells", "make one a property, or a copy()"
            )
        others[id(array)] = array

    def _of_class(self, cls: type | None, values: list[Any], depth: int) -> Type:
        if cls is None:
            return self._inference.atom(*{id(value): value for value in values}.values())
        if cls is bool:
            return BOOL
        if cls is int:
            return Int(min(values), max(values))
        if cls is float:
            return Float(min(values), max(values)) if all(map(math.isfinite, values)) else FLOAT
        if cls is str:
            words = sorted(set(values))
            if self._batch.source is not Source.CONSTANT and self._looks_like_text(words):
                return self._inference.text_type(words)
            return self._inference.atom(*words)
        if is_record(cls):
            return self._of_records(cls, values, depth)
        if cls is list or (
            (is_plain_class(cls) or container_base(cls)) and not is_library_class(cls)
        ):
            return self._of_mutables(cls, values, depth)
        raise Unsupported(
            f"a value of type {cls.__name__}", "use numbers, strings, tuples, lists, sets or dicts"
        )

    @staticmethod
    def _looks_like_text(words: list[str]) -> bool:
        """Whether strings are built from letters, like a board, rather than picked from a few."""
        return sum(len(word) > 1 for word in words) > _MOST_WORDS

    def _of_records(self, cls: type, values: list[Any], depth: int) -> Type:
        lengths = set(map(len, values)) if record_fields(cls) is None else {0}
        if len(lengths) > 1 or max(lengths) > LONGEST_IN_REGISTERS:
            items = list(itertools.chain.from_iterable(values))
            return Frozen(cls, self._type(items, depth + 1), max(lengths))
        columns = zip(*map(record_items, values), strict=True)
        return Tuple(tuple(self._type(list(column), depth + 1) for column in columns), cls)

    def _of_mutables(self, cls: type, values: list[Any], depth: int) -> Type:
        box, source = self._inference.new_box(cls), self._batch.source
        is_instance = cls is not list and cls not in MODELLED
        distinct = {id(value): value for value in values}
        # Meeting an object again ends a cycle. Outside the state, only instances need that.
        met = self._boxes[source] if is_instance or source is Source.STATE else {}
        elsewhere = {met[key] for key in distinct.keys() & met.keys()}
        fresh = [value for key, value in distinct.items() if key not in met]
        met.update(dict.fromkeys(map(id, fresh), box))
        if cls is list:
            box.slots[ITEM] = self._slot(list(itertools.chain.from_iterable(fresh)), depth + 1)
            box.lengths = Int(min(map(len, values)), max(map(len, values)))
        elif not is_instance:
            fields = list(map(attributes, fresh))
            for name in dict.fromkeys(itertools.chain.from_iterable(fields)):
                box.slots[name] = self._slot([own.get(name, UNSET) for own in fields], depth + 1)
        elif fresh:
            box.batches.append(dataclasses.replace(self._batch, objects=fresh))
        if source is Source.CONSTANT:
            box.origins = self._batch.origins
            box.facts.add(CREATED)
        elif source is Source.STATE and len(fresh) < len(values):
            box.facts.add(SHARED)
        for other in sorted(elsewhere, key=lambda other: other.number):
            self._inference.join(Ref(other), Ref(box))
        return Ref(box)

    def is_in(self, boxes: Collection[Box], value: Any) -> bool:
        """Whether this object of a sample state belongs to one of the boxes."""
        box = self._boxes[Source.STATE].get(id(self._models.get(id(value), (None, value))[1]))
        return box is not None and box.find() in boxes
