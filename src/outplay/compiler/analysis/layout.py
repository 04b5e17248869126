"""Where everything lives, given the types inferred so far.

A list or an object in the state is *flat* if the rules only ever change it in place: code works on
it directly in the state's bytes. Everything else lives in the arena behind a pointer, and is
unpacked from the state at the start of a call and packed again at its end. If objects refer
to each other, or room for every container would be too much, the whole state is a *stream*.
"""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from functools import cached_property

from outplay.compiler.analysis import forms, streams
from outplay.compiler.analysis.state import GameState
from outplay.compiler.analysis.types import (
    ASCENDING,
    BOOL,
    CREATED,
    GAINS_MEMBERS,
    GROWN,
    ITEM,
    KEPT_SORTED,
    MUTATED,
    RESIZED,
    SHARED,
    WHOLE,
    Atom,
    Box,
    Float,
    Frozen,
    Int,
    Missing,
    Ref,
    Slot,
    Tuple,
    Type,
    Union,
    boxes_in,
    boxes_on_cycles,
    members_of,
    parts_of,
)
from outplay.compiler.prelude.registry import MODELLED
from outplay.compiler.problems import Assumptions, Unsupported
from outplay.game import HoldsLuck, Proxy
from outplay.limits import MAX_STATE_BYTES

# Every object in the arena starts with a word that marks where it has been packed.
MARK, LENGTH_FIELD, CAPACITY_FIELD, DATA_FIELD, LIST_HEADER = 0, 8, 16, 24, 32
OBJECT_HEADER = 8
CONSTANT_MARK = -1

_MOST_UNPACKED = 6_000
"""Bytes of room. Beyond it, clearing and hashing what is unused costs more than a stream."""
_STREAMS_MEASURED = 4
_INNER = "game"  # of a proxy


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


def _roots(game: Box, move: Slot) -> list[Box]:
    """Each is the only object of its box, and is never replaced."""
    if CREATED in game.facts or any(game in boxes_in(slot.type) for slot in game.slots.values()):
        return []
    roots, elsewhere = [game], set(boxes_in(move.type))
    while issubclass(roots[-1].cls, Proxy) and (slot := roots[-1].slots.get(_INNER)):
        others = (other for name, other in roots[-1].slots.items() if name != _INNER)
        elsewhere.update(box for other in others for box in boxes_in(other.type))
        if not isinstance(slot.type, Ref) or slot.stored:
            break
        if slot.type.box in elsewhere or slot.type.box.facts & {CREATED, SHARED}:
            break
        roots.append(slot.type.box)
    return roots


class Layout:
    def __init__(self, state: GameState, assumptions: Assumptions) -> None:
        self._state, self._game = state, state.box
        self._room, self._history = assumptions.room, assumptions.history
        self._forms: dict[Box, forms.Form] = {}
        self._streams: dict[Box, forms.Form] = {}
        self._unfinished: set[Box] = set()
        self._cyclic = set(boxes_on_cycles(Ref(state.box)))
        self._flat: set[Box] = set()
        self.roots: list[Box] = []
        """The game, if it is flat, then those inside its proxies. Only these can be partly flat."""
        self.is_streamed = bool(self._cyclic) or any(
            self.is_history(box, name) for box in boxes_in(Ref(state.box)) for name in box.slots
        )
        if not self.is_streamed:
            self.roots = _roots(state.box, state.move)
            self._flat = self._find_flat(self.roots, state.move)
            self.is_streamed = self._is_too_roomy()
        if self.is_streamed:
            self._flat, self._forms, self.roots = set(), {}, []

    def _is_too_roomy(self) -> bool:
        whole = self.content(self._game)
        assert isinstance(whole, forms.ObjectForm)
        sizes = (self.size(box.slots[name].type, True) for box, name in self.unpacked_fields())
        unpacked = sum(sizes) if self.roots else whole.size
        return unpacked > _MOST_UNPACKED or whole.size > MAX_STATE_BYTES

    @cached_property
    def state_form(self) -> forms.ObjectForm | streams.StreamForm:
        form = self.stream_form(Ref(self._game)) if self.is_streamed else self.content(self._game)
        if isinstance(form, streams.Shared):
            return streams.StreamForm(form)
        assert isinstance(form, forms.ObjectForm)
        return form

    @cached_property
    def state_size(self) -> int:
        form, games = self.state_form, self._state.games
        if isinstance(form, forms.ObjectForm):
            return max(form.size + 7 & -8, 8)
        longest = 0
        for game in games[:: -max(len(games) // _STREAMS_MEASURED, 1)]:
            with contextlib.suppress(forms.DoesNotFit):  # which the comparison will report
                longest = max(longest, len(form.encode(game, trusts_tables=True)))
        # Only the part in use is ever copied or hashed, so room is cheap.
        return min((4 * longest + 2048) * self._room, MAX_STATE_BYTES)

    def is_flat(self, box: Box) -> bool:
        return box.find() in self._flat

    def depth_of(self, box: Box) -> int | None:
        """Its place among the roots."""
        return next((n for n, root in enumerate(self.roots) if root.find() is box.find()), None)

    def is_unpacked(self, box: Box, field: str) -> bool:
        """Whether it is a field of a root that is worked on in the arena."""
        type_ = box.find().slots[field].type
        is_in_place = is_plain(type_) or (isinstance(type_, Ref) and self.is_flat(type_.box))
        return not is_in_place and self.depth_of(box) is not None

    def unpacked_fields(self) -> list[tuple[Box, str]]:
        every = ((root.find(), name) for root in self.roots for name, _ in self.fields(root))
        return [(root, name) for root, name in every if self.is_unpacked(root, name)]

    @staticmethod
    def _find_flat(roots: list[Box], move: Slot) -> set[Box]:
        if not roots:
            return set()
        game = roots[0]
        inside = {box for slot in game.slots.values() for box in boxes_in(slot.type)}
        flat = {box for box in inside if not box.facts & {CREATED, SHARED}}
        flat -= set(boxes_in(move.type))
        size = None
        while size != len(flat):
            size = len(flat)
            for owner in (game, *inside):
                for slot in () if owner.is_log else owner.slots.values():
                    if is_plain(slot.type):
                        continue
                    pinned = isinstance(slot.type, Ref) and not slot.stored
                    if not (pinned and slot.type.box in flat and owner in flat | {game}):  # type: ignore[attr-defined]
                        flat -= {owner, *boxes_in(slot.type)}.difference(roots)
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

    def unpacked_offset(self, root: Box, field: str) -> int:
        """From the start of the arena."""
        outer = sum(map(self.object_size, self.roots[: self.depth_of(root)]))
        before = [slot for name, slot in self.fields(root) if name < field]
        return outer + sum(self.size(slot.type, False) for slot in before)

    def packed_offset(self, root: Box, field: str) -> int:
        """From the start of the state."""
        outer = sum(self.offset(proxy, _INNER) for proxy in self.roots[: self.depth_of(root)])
        return outer + self.offset(root, field)

    @staticmethod
    def fields(box: Box) -> list[tuple[str, Slot]]:
        return sorted(box.find().slots.items())

    def _box_form(self, box: Box) -> forms.Form:
        if box in self._unfinished:
            raise Unsupported(
                f"a move in which a {box.cls.__name__} can hold another like it",
                "use a number or a tuple as the move",
            )
        if box not in self._forms:
            self._unfinished.add(box)
            try:
                form = self._list_form(box) if box.cls is list else self._object_form(box)
            finally:
                self._unfinished.remove(box)
            if _can_change(box) and box is not self._game and not box.is_log:
                form = forms.MutableForm(form, SHARED in box.facts)
            self._forms[box] = form
        return self._forms[box]

    def _list_form(self, box: Box) -> forms.Form:
        if box.is_log:
            return forms.LogForm()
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
        return self._with_fields(box, fields)

    def _with_fields(self, box: Box, fields: dict[str, forms.Form]) -> forms.ObjectForm:
        is_outer = box is self._game or issubclass(box.cls, HoldsLuck)
        is_open = is_outer or (box.cls not in MODELLED and WHOLE not in box.facts)
        # The cache's key vouches for the game's own constants.
        is_vouched = box is self._game and box not in self._cyclic
        constants = {} if is_vouched else dict(box.constants)
        is_ascending = box.facts & {ASCENDING, CREATED, GAINS_MEMBERS} == {ASCENDING}
        return forms.ObjectForm(
            *(box.cls, fields, is_open, constants, self._state.sentinels),
            is_ascending=is_ascending,
            is_sorted=KEPT_SORTED in box.facts,
        )

    def is_history(self, box: Box, name: str) -> bool:
        atoms = (m for m in members_of(box.slots[name].type) if isinstance(m, Atom))
        is_cut = any(symbol.value is Missing.FORGOTTEN for atom in atoms for symbol in atom.symbols)
        return is_cut and self._state.is_history(box.cls, name)

    def has_identity(self, box: Box) -> bool:
        """Whether a stream tells one of its objects from an equal one."""
        return not box.is_log and (box in self._cyclic or _can_change(box))

    def stream_form(self, type_: Type) -> forms.Form:
        if is_plain(type_):
            return streams.Fixed(self.form(type_, True))
        match type_:
            case Tuple():
                return forms.TupleForm(type_.cls, tuple(map(self.stream_form, type_.items)))
            case Union():
                return forms.UnionForm(tuple(map(self.stream_form, type_.members)))
            case Frozen():
                return streams.Items(type_.cls, self.stream_form(type_.item))
        assert isinstance(type_, Ref)
        if (box := type_.box) not in self._streams and self.has_identity(box):
            shared = self._streams[box] = streams.Shared(box.cls)
            shared.content = self._stream_content(box)
        elif box not in self._streams:
            self._streams[box] = self._stream_content(box)
        return self._streams[box]

    def _stream_content(self, box: Box) -> forms.Form:
        if box.is_log:
            return forms.LogForm()
        if box.cls is list:
            return streams.Items(list, self.stream_form(box.slots[ITEM].type))
        fields = {name: self.stream_form(slot.type) for name, slot in self.fields(box)}
        for name, form in fields.items():
            if self.is_history(box, name):
                fields[name] = streams.History(box.cls, form, self._history)
        return self._with_fields(box, fields)


def _can_change(box: Box) -> bool:
    return any(MUTATED in inner.facts for inner in boxes_in(Ref(box)))
