"""Where everything lives, given the types inferred so far.

A list or an object in the state is *flat* if the rules only ever change it in place: code works on
it directly in the state's bytes. Everything else lives in the arena behind a pointer, and is
unpacked from the state at the start of a call and packed again at its end.
"""

from __future__ import annotations

from dataclasses import dataclass

from outplay.compiler.analysis import forms
from outplay.compiler.analysis.types import (
    BOOL,
    CREATED,
    GROWN,
    ITEM,
    MUTATED,
    RESIZED,
    SHARED,
    Atom,
    Box,
    Float,
    Frozen,
    Int,
    Ref,
    Slot,
    Tuple,
    Type,
    boxes_in,
    members_of,
    parts_of,
)
from outplay.compiler.problems import Unsupported

# Every object in the arena starts with a word that marks where it has been packed.
MARK, LENGTH_FIELD, CAPACITY_FIELD, DATA_FIELD, LIST_HEADER = 0, 8, 16, 24, 32
OBJECT_HEADER = 8
CONSTANT_MARK = -1


@dataclass(frozen=True)
class PointerForm(forms.Form):
    target: Ref | Frozen

    @property
    def size(self) -> int:
        return 8

    def accepts(self, value: object) -> bool:
        cls = self.target.cls if isinstance(self.target, Frozen) else self.target.box.cls
        return forms.has_class(value, cls)


def int_width(range_: Int) -> int:
    return next((size for size in (1, 2, 4) if range_.needed_bits <= 8 * size), range_.bits // 8)


def atom_width(atom: Atom) -> int:
    return int_width(Int(0, atom.ordered[-1].number))


def is_plain(type_: Type) -> bool:
    """Whether a value has no pointers in it, so that its bytes can simply be copied."""
    return not any(isinstance(part, Ref | Frozen) for part in parts_of(type_))


class Layout:
    def __init__(self, game: Box, move: Slot, room: int) -> None:
        self._game = game
        self._room = room
        self._forms: dict[Box, forms.Form] = {}
        self._unfinished: set[Box] = set()
        self._flat = self._find_flat(game.find(), move)

    def is_flat(self, box: Box) -> bool:
        return box.find() in self._flat

    def is_unpacked(self, field: str) -> bool:
        """Whether a field of a flat game is worked on in the arena."""
        type_ = self._game.find().slots[field].type
        return not is_plain(type_) and not (isinstance(type_, Ref) and self.is_flat(type_.box))

    @staticmethod
    def _find_flat(game: Box, move: Slot) -> set[Box]:
        inside = {box for slot in game.slots.values() for box in boxes_in(slot.type)}
        if CREATED in game.facts or game in inside:
            return set()
        flat = {box for box in inside if not box.facts & {CREATED, SHARED}}
        flat -= set(boxes_in(move.type))
        size = None
        while size != len(flat):
            size = len(flat)
            for owner in (game, *inside):
                for slot in owner.slots.values():
                    if is_plain(slot.type):
                        continue
                    pinned = isinstance(slot.type, Ref) and not slot.stored
                    if not (pinned and slot.type.box in flat and owner in flat | {game}):  # type: ignore[attr-defined]
                        flat -= {owner, *boxes_in(slot.type)}
        return flat | {game}

    def form(self, type_: Type, packed: bool) -> forms.Form:
        """With `packed`, containers are held in place; without, by pointer."""
        match type_:
            case Int():
                return forms.IntForm(int, type_.low, type_.high, int_width(type_))
            case Float():
                return forms.FloatForm()
            case Atom():
                values = {symbol.number: symbol.value for symbol in type_.ordered}
                return forms.AtomForm(values, atom_width(type_))
            case Tuple():
                items = tuple(self.form(item, packed) for item in type_.items)
                return forms.TupleForm(type_.cls, items)
            case Ref() | Frozen() if not packed:
                return PointerForm(type_)
            case Frozen():
                capacity = max(type_.longest * 3 // 2, 3) * self._room
                return forms.SequenceForm(type_.cls, self.form(type_.item, True), capacity, False)
            case Ref():
                return self._box_form(type_.box)
        if type_ is BOOL:
            return forms.IntForm(bool, 0, 1, 1)
        return forms.UnionForm(tuple(self.form(member, packed) for member in members_of(type_)))

    def size(self, type_: Type, packed: bool) -> int:
        return atom_width(type_) if isinstance(type_, Atom) else self.form(type_, packed).size

    def content(self, box: Box) -> forms.Form:
        """The packed form of a box's objects, without any link."""
        form = self._box_form(box.find())
        return form.content if isinstance(form, forms.MutableForm) else form

    def offset(self, box: Box, field: str) -> int:
        """Of an attribute, from the object's address."""
        flat = self.is_flat(box)
        offset = 0 if flat else OBJECT_HEADER
        for name, slot in self.fields(box):
            if name == field:
                break
            offset += self.size(slot.type, flat)
        return offset

    def object_size(self, box: Box) -> int:
        return OBJECT_HEADER + sum(self.size(slot.type, False) for _, slot in self.fields(box))

    def unpacked_offset(self, field: str) -> int:
        """From the start of the arena."""
        before = [slot for name, slot in self.fields(self._game) if name < field]
        return sum(self.size(slot.type, False) for slot in before)

    @staticmethod
    def fields(box: Box) -> list[tuple[str, Slot]]:
        return sorted(box.find().slots.items())

    def _box_form(self, box: Box) -> forms.Form:
        if box in self._unfinished:
            raise Unsupported(
                f"a state in which a {box.cls.__name__} can hold another like it",
                "refer to it by index",
            )
        if box not in self._forms:
            self._unfinished.add(box)
            try:
                form = self._list_form(box) if box.cls is list else self._object_form(box)
            finally:
                self._unfinished.remove(box)
            changes = any(MUTATED in inner.facts for inner in boxes_in(Ref(box)))
            if changes and box is not self._game.find():
                form = forms.MutableForm(form, SHARED in box.facts)
            self._forms[box] = form
        return self._forms[box]

    def _list_form(self, box: Box) -> forms.Form:
        item = self.form(box.slots[ITEM].type, True)
        lengths = box.lengths or Int(0, 0)
        steady = lengths.low == lengths.high > 0 and RESIZED not in box.facts
        # An append that no sample reaches, as for a new key of a board, is taken never to happen.
        if steady and self.is_flat(box) and (self._room == 1 or GROWN not in box.facts):
            return forms.SequenceForm(list, item, lengths.high, True)
        spare = 0 if lengths.low == lengths.high > 0 else max(lengths.high // 2, 6)
        return forms.SequenceForm(list, item, (lengths.high + spare) * self._room, False)

    def _object_form(self, box: Box) -> forms.Form:
        fields = {name: self.form(slot.type, True) for name, slot in self.fields(box)}
        return forms.ObjectForm(box.cls, fields, open=box is self._game.find())
