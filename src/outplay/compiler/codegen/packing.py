"""Between the arena, where containers are held by pointer, and the bytes of a state or move."""

from __future__ import annotations

from dataclasses import dataclass

from outplay.compiler.analysis import forms
from outplay.compiler.analysis.layout import CONSTANT_MARK, MARK, is_plain
from outplay.compiler.analysis.types import NEVER, Frozen, Int, Ref, Tuple, Type, Union
from outplay.compiler.codegen import conversion, flow, instances, integers, memory, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, integer, tuple_of
from outplay.compiler.prelude.registry import SETTLERS
from outplay.compiler.problems import Trap

_LINK = Int(0, 2 ** (8 * forms.LINK_SIZE) - 1)
_SHARING = "one object in two places of the state"


@dataclass(frozen=True)
class Links:
    """What it takes to keep the identity of objects in a state. Moves do without."""

    state: str
    homes: str
    """An array with room for a pointer for each byte of the state."""


def _offset(c: Emitter, pointer: str, links: Links) -> str:
    start = c.op(f"ptrtoint ptr {links.state} to i64")
    return c.op(f"sub i64 {c.op(f'ptrtoint ptr {pointer} to i64')}, {start}")


def _home(c: Emitter, offset: str, links: Links) -> str:
    return c.op(f"getelementptr ptr, ptr {links.homes}, i64 {offset}")


def _sequence_form(c: Emitter, type_: Type) -> forms.SequenceForm:
    form = c.layout.content(type_.box) if isinstance(type_, Ref) else c.layout.form(type_, True)
    assert isinstance(form, forms.SequenceForm)
    return form


def pack(c: Emitter, value: Value, pointer: str, links: Links | None) -> None:
    """Write a value and all that it holds into zeroed bytes."""
    type_ = value.type
    if is_plain(type_):
        memory.write(c, value, pointer)
    elif isinstance(type_, Tuple):
        offset = 0
        for item in value.items:
            pack(c, item, c.at(pointer, offset), links)
            offset += c.layout.size(item.type, True)
    elif isinstance(type_, Union):
        for settle in SETTLERS:
            value = settle(c, value, links is not None)
        c.store("i8", value.ir, pointer)
        flow.split(c, value, lambda member: pack(c, member, c.at(pointer, 1), links))
    elif isinstance(type_, Ref) and type_.box.is_log:
        return
    elif isinstance(form := c.layout.form(type_, True), forms.MutableForm):
        _pack_mutable(c, value, pointer, links, form.linked)
    else:
        _pack_content(c, value, pointer, links)


def _pack_mutable(
    c: Emitter, value: Value, pointer: str, links: Links | None, linked: bool
) -> None:
    content = c.at(pointer, linked * forms.LINK_SIZE)
    if links is None:
        _pack_content(c, value, content, links)
        return
    place = c.at(value.ir, MARK)
    mark = c.load("i64", place, "mark")

    def first_time() -> None:
        here = c.op(f"add i64 {_offset(c, pointer, links)}, 1")
        writable = c.op(f"icmp ne i64 {mark}, {CONSTANT_MARK}")
        flow.when(c, writable, lambda: c.store("i64", here, place, "mark"))
        _pack_content(c, value, content, links)

    is_first = c.op(f"icmp sle i64 {mark}, 0")
    if linked:
        flow.branch(
            c, is_first, first_time, lambda: memory.write(c, Value(_LINK, (mark,)), pointer)
        )
    else:
        c.assume(is_first, Trap.FINAL, _SHARING)
        first_time()


def _pack_content(c: Emitter, value: Value, pointer: str, links: Links | None) -> None:
    type_ = value.type
    if isinstance(type_, Ref) and type_.box.cls is not list:
        offset = 0
        for name, slot in c.layout.fields(type_.box):
            address = c.at(value.ir, c.layout.offset(type_.box, name))
            pack(c, memory.read(c, slot.type, address), c.at(pointer, offset), links)
            offset += c.layout.size(slot.type, True)
        return
    form, room = _sequence_form(c, type_), Int(0, _sequence_form(c, type_).capacity)
    count = sequences.length(c, value)
    count = integers.assume_within(c, count, room, Trap.CAPACITY, sequences.OUT_OF_ROOM)
    memory.write(c, integers.retype(c, count, room), pointer)
    start, size = c.at(pointer, form.header), form.item.size
    if is_plain(sequences.item_type(type_)):
        source = sequences.data(c, value)[0]
        _copy_items(c, source, start, count, form)
        return

    def pack_item(index: str) -> None:
        target = c.at(start, c.op(f"mul i64 {index}, {size}"))
        pack(c, sequences.get(c, value, index), target, links)

    flow.count_to(c, count.ir, pack_item)


def _copy_items(
    c: Emitter, source: str, target: str, count: Value, form: forms.SequenceForm
) -> None:
    # A full container is the usual case for a board, and a constant size is copied inline.
    flow.branch(
        c,
        integers.compare(c, "==", count, integer(form.capacity)),
        lambda: memory.copy(c, source, target, form.capacity * form.item.size),
        lambda: memory.copy(c, source, target, c.op(f"mul i64 {count.ir}, {form.item.size}")),
    )


def unpack(c: Emitter, type_: Type, pointer: str, links: Links | None) -> Value:
    if is_plain(type_):
        return memory.read(c, type_, pointer)
    if isinstance(type_, Tuple):
        items, offset = [], 0
        for item in type_.items:
            items.append(unpack(c, item, c.at(pointer, offset), links))
            offset += c.layout.size(item, True)
        return tuple_of(items, type_.cls)
    if isinstance(type_, Union):
        tag, payload = c.load("i8", pointer), c.at(pointer, 1)

        def member(of: Type) -> Value:
            return conversion.convert(c, unpack(c, of, payload, links), type_)

        if all(_is_always_readable(c, of) for of in type_.members):
            # A board's cells can't be predicted, so an empty one gets an object too.
            parts = [part for of in type_.members for part in unpack(c, of, payload, links).parts]
            return Value(type_, (tag, *parts))
        tests = [c.op(f"icmp eq i8 {tag}, {number}") for number in range(len(type_.members))]
        options = zip(tests, type_.members, strict=True)
        return flow.cases(c, [(test, lambda of=of: member(of)) for test, of in options])
    if isinstance(type_, Ref) and type_.box.is_log:
        return sequences.create(c, type_, integer(0))
    form = c.layout.form(type_, True)
    if not (isinstance(form, forms.MutableForm) and form.linked):
        return _unpack_content(c, type_, pointer, links)
    if links is None:
        return _unpack_content(c, type_, c.at(pointer, forms.LINK_SIZE), links)
    return _unpack_linked(c, type_, pointer, links)


def _is_always_readable(c: Emitter, type_: Type) -> bool:
    """Whether unpacking it from any bytes is harmless and quick."""
    if not isinstance(type_, Ref):
        return is_plain(type_)
    form, box = c.layout.form(type_, True), type_.box
    is_linked = isinstance(form, forms.MutableForm) and form.linked
    is_simple = all(is_plain(s.type) and s.type is not NEVER for s in box.slots.values())
    return box.cls is not list and is_simple and not is_linked and form.size <= 8


def _unpack_linked(c: Emitter, type_: Type, pointer: str, links: Links) -> Value:
    link = memory.read(c, _LINK, pointer).ir

    def here() -> Value:
        made = _unpack_content(c, type_, c.at(pointer, forms.LINK_SIZE), links)
        c.store("ptr", made.ir, _home(c, _offset(c, pointer, links), links))
        return made

    def earlier() -> Value:
        return memory.read(c, type_, _home(c, c.op(f"sub i64 {link}, 1"), links))

    return flow.branch(c, c.op(f"icmp eq i64 {link}, 0"), here, earlier)


def _unpack_content(c: Emitter, type_: Type, pointer: str, links: Links | None) -> Value:
    if isinstance(type_, Ref) and type_.box.cls is not list:
        made, offset = instances.create(c, type_.box), 0
        for name, slot in c.layout.fields(type_.box):
            field = unpack(c, slot.type, c.at(pointer, offset), links)
            memory.write(c, field, c.at(made.ir, c.layout.offset(type_.box, name)))
            offset += c.layout.size(slot.type, True)
        return made
    assert isinstance(type_, Ref | Frozen)
    form, item = _sequence_form(c, type_), sequences.item_type(type_)
    count = memory.read(c, Int(0, form.capacity), pointer)
    made = sequences.create(c, type_, count, integer(form.capacity))
    start, size = c.at(pointer, form.header), form.item.size
    if is_plain(item):
        memory.copy(c, start, sequences.data(c, made)[0], form.capacity * size)
        return made

    def unpack_item(index: str) -> None:
        source = c.at(start, c.op(f"mul i64 {index}, {size}"))
        sequences.initialise(c, made, index, unpack(c, item, source, links))

    flow.count_to(c, count.ir, unpack_item)
    return made
