"""Which of the game's attributes are state, which are constants, and which don't matter."""

from collections.abc import Collection, Sequence
from typing import Any

from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.observe import Observer
from outplay.compiler.analysis.types import MUTATED, UNSET, Origin, Slot, boxes_in
from outplay.game import AnyGame
from outplay.rules.objects import CODE_LIKE, SCALARS, attributes, is_plain_class
from outplay.rules.sampling import table_digest

_SAMPLES_COMPARED = 6


class GameState:
    """An attribute is looked at only when code reads it, and is constant until code changes it."""

    def __init__(
        self,
        inference: Inference,
        games: Sequence[AnyGame],
        moves: list[Any],
        changing: Collection[str],
    ) -> None:
        self.observer = Observer(inference)
        self.root = games[0]
        self.box = inference.new_box(type(self.root))
        self.box.facts.add(MUTATED)
        self.move = self.observer.slot(moves, is_state=False)
        self.constants: set[str] = set()
        self.changing = set(changing)
        self._inference = inference
        self._fields = [attributes(game) for game in games]

    def read(self, name: str) -> Slot | None:
        """The attribute's slot, or None if it is constant."""
        if name not in self.box.slots and name not in self.constants:
            values = [own.get(name, UNSET) for own in self._fields]
            if name in self.changing or self._varies(values):
                self._add_slot(name, values)
            else:
                self.constants.add(name)
        return self.box.slots.get(name)

    def assign(self, name: str) -> Slot | None:
        """The attribute's slot, or None if nothing reads it."""
        self.changing.add(name)
        if name in self.constants:
            self._inference.withdraw([Origin(field=name)])
        return self.box.slots.get(name)

    def constant(self, name: str) -> Any:
        return self._fields[0].get(name, UNSET)

    def mistaken_constants(self) -> set[str]:
        """Attributes taken as constant that change, if only through another attribute."""
        mistaken = {origin.field for origin in self._inference.withdrawn if origin.field}
        changing: set[int] = set()
        for name, slot in self.box.slots.items():
            if any(MUTATED in box.facts for box in boxes_in(slot.type)):
                changing |= _mutable_parts(self.constant(name))
        return mistaken | {
            name
            for name in self.constants
            if changing and changing & self._inference.remember(("parts", name), self._parts(name))
        }

    def _parts(self, name: str) -> Any:
        return lambda: _mutable_parts(self.constant(name))

    def _add_slot(self, name: str, values: list[Any]) -> None:
        self.changing.add(name)
        distinct = list({id(value): value for value in values}.values())
        self.box.slots[name] = self.observer.slot(distinct, is_state=True)
        self._inference.changed = True

    @staticmethod
    def _varies(values: list[Any]) -> bool:
        spread = values[:: max(1, len(values) // _SAMPLES_COMPARED)]
        others = [value for value in (*spread, values[-1]) if value is not values[0]]
        return bool(others) and len({table_digest(value) for value in (values[0], *others)}) > 1


def _mutable_parts(value: Any) -> set[int]:
    found: set[int] = set()
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) in SCALARS or isinstance(item, CODE_LIKE) or id(item) in found:
            continue
        if not isinstance(item, tuple | frozenset) and item is not UNSET:
            found.add(id(item))
        if isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list | tuple):
            pending += () if SCALARS.issuperset(map(type, item)) else item
        elif is_plain_class(type(item)):
            pending += attributes(item).values()
    return found
