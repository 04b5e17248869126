"""The storage of lists, and of tuples and strings whose length varies."""

from __future__ import annotations

from collections.abc import Hashable

from outplay.compiler.analysis.forms import SequenceForm
from outplay.compiler.analysis.layout import (
    CAPACITY_FIELD,
    DATA_FIELD,
    LENGTH_FIELD,
    LIST_HEADER,
    MARK,
)
from outplay.compiler.analysis.types import (
    CREATED,
    GROWN,
    INSPECTED,
    ITEM,
    LENGTH,
    LOGGED,
    RESIZED,
    WHOLE,
    Atom,
    Const,
    Frozen,
    Int,
    Ref,
    Slot,
    Tuple,
    Type,
)
from outplay.compiler.codegen import conversion, flow, integers, journal, memory
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import UNKNOWN, Value, integer, known, layout_class
from outplay.compiler.problems import Trap

OUT_OF_ROOM = "a container in the state that keeps growing"
_FIRST_BYTES = 128
_FIRST_ITEMS = 16


def item_type(type_: Type) -> Type:
    if isinstance(type_, Frozen):
        return type_.item
    return _slot(type_).type


def _slot(type_: Type) -> Slot:
    assert isinstance(type_, Ref)
    return type_.box.slots[ITEM]


def _flat_form(c: Emitter, type_: Type) -> SequenceForm | None:
    if isinstance(type_, Ref) and c.layout.is_flat(type_.box):
        form = c.layout.content(type_.box)
        return form if isinstance(form, SequenceForm) else None  # a log, until the next pass
    return None


def inspect(c: Emitter, type_: Type) -> None:
    """Record that the items of a list matter."""
    if isinstance(type_, Ref) and INSPECTED not in (facts := type_.box.facts):
        c.inference.changes += type_.box.is_log
        facts.add(INSPECTED)


def _alias(type_: Type, part: str) -> Hashable:
    # A frozen sequence was written as some list, so its reads may alias anything.
    return (type_.box.number, part) if isinstance(type_, Ref) else None


def _require_sequence(c: Emitter, type_: Type) -> None:
    """The prelude tests a union once, and then compiles what follows for each of its members."""
    if not issubclass(layout_class(type_), list | tuple | str):
        c.fail(TypeError)


def length(c: Emitter, sequence: Value) -> Value:
    type_ = sequence.type
    _require_sequence(c, type_)
    if isinstance(type_, Tuple):
        return integer(len(type_.items))
    if (whole := known(sequence)) is not UNKNOWN:
        return integer(len(whole))
    if isinstance(type_, Atom) and len(lengths := {len(s.value) for s in type_.symbols}) == 1:
        return integer(lengths.pop())
    sequence = conversion.in_memory(c, sequence)
    type_ = sequence.type
    if isinstance(type_, Ref):
        c.function.effects.add(("reads", type_.box))
        journal.access(c, sequence, "length")
    inspect(c, type_)
    if form := _flat_form(c, type_):
        if form.fixed:
            return integer(form.capacity)
        return memory.read(c, Int(0, form.capacity), sequence.ir, _alias(type_, "length"))
    count = c.load("i64", c.at(sequence.ir, LENGTH_FIELD), _alias(type_, "length"))
    c.block.lines[-1] += f", !range !{{i64 0, i64 {LENGTH.high + 1}}}"
    return Value(LENGTH, (count,))


def _set_length(c: Emitter, sequence: Value, count: str) -> None:
    alias = _alias(sequence.type, "length")
    journal.access(c, sequence, "length", Value(LENGTH, (count,)))
    if form := _flat_form(c, sequence.type):
        if not form.fixed:
            memory.write(c, Value(Int(0, form.capacity), (count,)), sequence.ir, alias)
    else:
        c.store("i64", count, c.at(sequence.ir, LENGTH_FIELD), alias)


def data(c: Emitter, sequence: Value) -> tuple[str, int]:
    """Where the items start, and the size of each."""
    inspect(c, sequence.type)
    if form := _flat_form(c, sequence.type):
        return c.at(sequence.ir, form.header), form.item.size
    start = c.load("ptr", c.at(sequence.ir, DATA_FIELD), _alias(sequence.type, "data"))
    return start, c.layout.size(item_type(sequence.type), False)


def _address(c: Emitter, sequence: Value, index: str) -> str:
    start, size = data(c, sequence)
    return c.op(f"getelementptr inbounds [{size} x i8], ptr {start}, i64 {index}")


def get(c: Emitter, sequence: Value, index: str) -> Value:
    """An item, at an index known to be in range."""
    if isinstance(sequence.type, Const) and index.isdigit():
        items = sequence.type.value
        if int(index) < len(items):
            return conversion.constant(c, items[int(index)], sequence.type.origins)
    _require_sequence(c, sequence.type)
    sequence = conversion.in_memory(c, sequence)
    require_order(c, sequence)
    journal.access(c, sequence, ITEM)
    type_, address = item_type(sequence.type), _address(c, sequence, index)
    if isinstance(sequence.type, Ref):
        c.function.effects.add(("reads", sequence.type.box))
    if isinstance(type_, Ref) and _flat_form(c, sequence.type):
        return Value(type_, (address,))
    return memory.read(c, type_, address, _alias(sequence.type, ITEM))


def require_order(c: Emitter, sequence: Value) -> None:
    """Positions in a scrambled list aren't CPython's."""
    if journal.is_scrambled(c, sequence):
        journal.stop_unless(c, journal.is_single(c, length(c, sequence)))


def put(c: Emitter, sequence: Value, index: str, item: Value) -> None:
    require_order(c, sequence)
    _put(c, sequence, index, item)


def _put(c: Emitter, sequence: Value, index: str, item: Value) -> None:
    journal.access(c, sequence, ITEM, item)
    slot = _slot(sequence.type)
    if not slot.stored:
        slot.stored = True
        c.inference.changes += 1
    item = memory.fitted(c, slot, item)
    memory.write(c, item, _address(c, sequence, index), _alias(sequence.type, ITEM))


def checked_index(c: Emitter, index: Value, count: Value) -> str:
    """Python's indexing: from the end if negative, and IndexError if outside."""
    index = integers.require_within(c, index, Int(-(2**63), 2**63 - 1), IndexError)
    if index.range.low >= 0 and index.range.high < count.range.low:
        return index.ir

    def from_the_end() -> Value:
        wrapped = c.op(f"add i64 {index.ir}, {count.ir}")
        c.require(c.op(f"icmp ult i64 {wrapped}, {count.ir}"), IndexError)
        return Value(LENGTH, (wrapped,))

    if index.range.high < 0:
        return from_the_end().ir
    inside = c.op(f"icmp ult i64 {index.ir}, {count.ir}")
    if index.range.low >= 0:
        c.require(inside, IndexError)
        return index.ir
    likely = c.call_native("i1", "llvm.expect.i1", ("i1", inside), ("i1", "true"))
    return flow.branch(c, likely, lambda: Value(LENGTH, index.parts), from_the_end).ir


def create(c: Emitter, type_: Type, count: Value, capacity: Value | None = None) -> Value:
    """A sequence of `count` items that are still to be written."""
    size = c.layout.size(item_type(type_), False)
    capacity = integers.assume_within(c, capacity or count, LENGTH, Trap.FINAL, "a huge list")
    most = _rounded(capacity.range.high * size)
    header = memory.allocate(c, LIST_HEADER)
    if capacity.range.low == capacity.range.high or most <= _FIRST_BYTES:
        start = memory.allocate(c, most, header)
    else:
        start = _allocate_items(c, capacity.ir, size)
    sequence = Value(type_, (header,))
    c.function.new_objects.add(header)
    c.store("i64", "0", c.at(header, MARK), "mark")
    c.store("i64", count.ir, c.at(header, LENGTH_FIELD), _alias(type_, "length"))
    c.store("i64", capacity.ir, c.at(header, CAPACITY_FIELD), _alias(type_, "capacity"))
    c.store("ptr", start, c.at(header, DATA_FIELD), _alias(type_, "data"))
    return sequence


def _rounded(size: int) -> int:
    return size + 7 & -8


def _allocate_items(c: Emitter, count: str, size: int) -> str:
    padded = c.op(f"add i64 {c.op(f'mul i64 {count}, {size}')}, 7")
    return memory.allocate(c, c.op(f"and i64 {padded}, -8"))


def new_list(c: Emitter, capacity: Value | None = None) -> Value:
    """An empty list. All the lists made at one site share a box."""
    box = c.inference.remember(("list", c.site), lambda: c.inference.new_box(list))
    slot = c.inference.slot(box, ITEM)
    c.inference.note(box, CREATED)
    if capacity is None:
        size = max(c.layout.size(slot.type, False), 1)
        capacity = integer(max(_FIRST_BYTES // size, _FIRST_ITEMS))
    return create(c, Ref(box), integer(0), capacity)


def list_from(c: Emitter, items: list[Value]) -> Value:
    made = new_list(c, integer(len(items) + _FIRST_ITEMS // 4) if items else None)
    for index, item in enumerate(items):
        _put(c, made, str(index), item)
    _set_length(c, made, str(len(items)))
    return made


def _note(c: Emitter, sequence: Value, fact: str) -> None:
    assert isinstance(sequence.type, Ref)
    c.inference.note(sequence.type.box, fact)


def append(
    c: Emitter, sequence: Value, item: Value, *, has_room: bool = False, only_if: str = "true"
) -> None:
    """With `has_room`, for a new list that was made with its final size.

    With `only_if`, an unwanted item is left past the end, so the list mustn't be in the state.
    """
    assert isinstance(sequence.type, Ref)
    box, slot = sequence.type.box, _slot(sequence.type)
    if slot.narrow and not box.facts & {INSPECTED, WHOLE}:
        c.inference.note(box, LOGGED)
        c.inference.widen(slot, c.inference.at_run_time(item.type))  # in case that changes
        return
    path = c.function.paths.get(sequence.parts, ())
    manner = journal.Manner.APPEND
    with journal.within(
        c, journal.Operation(sequence, manner, path, item.parts, None, c.node, None)
    ):
        count = length(c, sequence)
        if not has_room:
            _note(c, sequence, GROWN)
            _make_room(c, sequence, count)
        _put(c, sequence, count.ir, item)
        _set_length(
            c, sequence, c.op(f"add nsw i64 {count.ir}, {c.op(f'zext i1 {only_if} to i64')}")
        )


def _make_room(c: Emitter, sequence: Value, count: Value) -> None:
    if form := _flat_form(c, sequence.type):
        c.assume(c.op(f"icmp ult i64 {count.ir}, {form.capacity}"), Trap.CAPACITY, OUT_OF_ROOM)
        return
    type_, place = sequence.type, c.at(sequence.ir, CAPACITY_FIELD)
    full = c.op(f"icmp eq i64 {count.ir}, {c.load('i64', place, _alias(type_, 'capacity'))}")

    def grow() -> None:
        old, size = data(c, sequence)
        capacity = c.op(f"add i64 {c.op(f'shl i64 {count.ir}, 1')}, {_FIRST_ITEMS}")
        new = _allocate_items(c, capacity, max(size, 1))
        memory.copy(c, old, new, c.op(f"mul i64 {count.ir}, {size}"))
        c.store("i64", capacity, place, _alias(type_, "capacity"))
        c.store("ptr", new, c.at(sequence.ir, DATA_FIELD), _alias(type_, "data"))

    flow.when(c, c.call_native("i1", "llvm.expect.i1", ("i1", full), ("i1", "false")), grow)


def truncate(c: Emitter, sequence: Value, count: Value) -> None:
    _note(c, sequence, RESIZED)
    count = integers.retype(c, count, LENGTH)
    if form := _flat_form(c, sequence.type):
        dropped = c.op(f"sub i64 {length(c, sequence).ir}, {count.ir}")
        memory.clear(
            c, _address(c, sequence, count.ir), c.op(f"mul i64 {dropped}, {form.item.size}")
        )
    _set_length(c, sequence, count.ir)


def frozen_from(c: Emitter, items: list[Value], target: Frozen) -> Value:
    made = create(c, target, integer(len(items)))
    for index, item in enumerate(items):
        initialise(c, made, str(index), conversion.convert(c, item, target.item))
    return made


def frozen_copy(c: Emitter, source: Value, target: Frozen) -> Value:
    count = length(c, source)
    made = create(c, target, count)

    def copy_item(index: str) -> None:
        initialise(c, made, index, conversion.convert(c, get(c, source, index), target.item))

    flow.count_to(c, count.ir, copy_item)
    return made


def initialise(c: Emitter, sequence: Value, index: str, item: Value) -> None:
    """Write an item that already has the sequence's item type."""
    memory.write(c, item, _address(c, sequence, index), _alias(sequence.type, ITEM))
