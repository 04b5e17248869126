"""Between the arena and a state that is a stream. `analysis/streams.py` describes the bytes.

Each box has a function for either way, so that objects can refer to each other.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from outplay.compiler.analysis.layout import CONSTANT_MARK, MARK, is_plain
from outplay.compiler.analysis.streams import HEADER, NUMBER_SIZE
from outplay.compiler.analysis.types import Box, Frozen, Int, Missing, Ref, Tuple, Type, Union
from outplay.compiler.codegen import conversion, flow, instances, integers, memory, sequences
from outplay.compiler.codegen.emitter import Dead, Emitter
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import Value, integer, tuple_of
from outplay.compiler.prelude.registry import SETTLERS
from outplay.compiler.problems import Trap
from outplay.limits import MAX_STATE_BYTES

_NUMBER = Int(0, 2 ** (8 * NUMBER_SIZE) - 1)
_SPARE_ITEMS = 2

# What the functions share, at `%stream`: the next byte, the count of objects with an identity,
# and either where the room ends or the array of those objects.
_CURSOR, _COUNT, _LIMIT, _OBJECTS = 0, 8, 16, 16


def used_size(c: Emitter, state: str) -> str:
    return c.load("i64", state)


def objects_size(c: Emitter) -> int:
    """The room that `unpack` needs for its array of objects."""
    return 8 * c.layout.state_size // NUMBER_SIZE


def _open(c: Emitter, state: str, third: str) -> str:
    stream = c.stack_bytes(24)
    c.store("ptr", c.at(state, HEADER), stream, "stream")
    c.store("i64", "0", c.at(stream, _COUNT), "stream")
    c.store("ptr", third, c.at(stream, _LIMIT), "stream")
    return stream


def pack(c: Emitter, game: Value, state: str) -> None:
    stream = _open(c, state, c.at(state, c.layout.state_size - 8))
    _call_packer(c, game, stream, "0")
    end = c.load("ptr", stream, "stream")
    c.store("i64", "0", end)
    used = c.op(
        f"sub i64 {c.op(f'ptrtoint ptr {end} to i64')}, {c.op(f'ptrtoint ptr {state} to i64')}"
    )
    c.store("i64", c.op(f"and i64 {c.op(f'add i64 {used}, 7')}, -8"), state)


def unpack(c: Emitter, state: str, objects: str) -> Value:
    return _call_unpacker(c, c.state.box, _open(c, state, objects))


def _function(c: Emitter, way: str, box: Box, parameters: str, body: Callable[[], str]) -> str:
    if (way, box) not in c.specialisations:
        function = c.specialisations[way, box] = Function(f"{way}.{box.number}")
        function.header = (
            f"define internal fastcc ptr @{function.name}"
            f"(ptr %context, ptr noalias %stream{parameters}) nounwind"
        )
        with c.in_function(function), contextlib.suppress(Dead):
            c.do(f"ret ptr {body()}")
    return f"call fastcc ptr @{c.specialisations[way, box].name}"


def _advance(c: Emitter, size: int | str, *, is_writing: bool = False) -> str:
    start = c.load("ptr", "%stream", "stream")
    end = c.at(start, size)
    if is_writing:
        limit = c.load("ptr", c.at("%stream", _LIMIT), "stream")
        _assume_room(c, c.op(f"icmp ule ptr {end}, {limit}"))
    c.store("ptr", end, "%stream", "stream")
    return start


def _assume_room(c: Emitter, fits: str) -> None:
    if c.layout.state_size < MAX_STATE_BYTES:
        c.assume(fits, Trap.CAPACITY, sequences.OUT_OF_ROOM)
    else:
        c.assume(fits, Trap.FINAL, f"a state of over {MAX_STATE_BYTES:,} changing bytes")


def _next_number(c: Emitter) -> str:
    place = c.at("%stream", _COUNT)
    number = c.op(f"add i64 {c.load('i64', place, 'stream')}, 1")
    c.store("i64", number, place, "stream")
    return number


def _write_number(c: Emitter, number: str) -> None:
    memory.write(c, Value(_NUMBER, (number,)), _advance(c, NUMBER_SIZE, is_writing=True))


def _call_packer(c: Emitter, value: Value, stream: str, age: str) -> None:
    box = instances.box_of(value)
    if not box.is_log:
        call = _function(c, "pack", box, ", ptr %object, i64 %age", lambda: _pack_object(c, box))
        c.op(f"{call}(ptr %context, ptr {stream}, ptr {value.ir}, i64 {age})")


def _pack_object(c: Emitter, box: Box) -> str:
    value = Value(Ref(box), ("%object",))
    if not c.layout.has_identity(box):
        _pack_content(c, value)
        return "null"
    place = c.at(value.ir, MARK)
    mark = c.load("i64", place, "mark")
    is_first = c.op(f"icmp sle i64 {mark}, 0")
    _write_number(c, c.op(f"select i1 {is_first}, i64 0, i64 {mark}"))

    def first_time() -> None:
        number, writable = _next_number(c), c.op(f"icmp ne i64 {mark}, {CONSTANT_MARK}")
        flow.when(c, writable, lambda: c.store("i64", number, place, "mark"))
        _pack_content(c, value)

    flow.when(c, is_first, first_time)
    return "null"


def _pack_content(c: Emitter, value: Value) -> None:
    box = instances.box_of(value)
    if box.cls is list:
        _pack_items(c, value, "%age")
        return
    for name, slot in c.layout.fields(box):
        field = memory.read(c, slot.type, c.at(value.ir, c.layout.offset(box, name)))
        if c.layout.is_history(box, name):
            _pack(c, _unless_old(c, field, box.cls), c.op("add i64 %age, 1"))
        else:
            _pack(c, field, "%age")


def _unless_old(c: Emitter, link: Value, cls: type) -> Value:
    def cut(member: Value) -> Value:
        kept = conversion.convert(c, member, link.type)
        if not (isinstance(member.type, Ref) and member.type.box.cls is cls):
            return kept
        is_old = c.op(f"icmp sge i64 %age, {c.inference.assumptions.history}")
        forgotten = conversion.convert(c, conversion.constant(c, Missing.FORGOTTEN), link.type)
        return flow.branch(c, is_old, lambda: forgotten, lambda: kept)

    return flow.split(c, link, cut)


def _pack(c: Emitter, value: Value, age: str) -> None:
    type_ = value.type
    if is_plain(type_):
        memory.write(c, value, _advance(c, c.layout.size(type_, True), is_writing=True))
    elif isinstance(type_, Tuple):
        for item in value.items:
            _pack(c, item, age)
    elif isinstance(type_, Union):
        for settle in SETTLERS:
            value = settle(c, value, True)
        c.store("i8", value.ir, _advance(c, 1, is_writing=True))
        flow.split(c, value, lambda member: _pack(c, member, age))
    elif isinstance(type_, Frozen):
        _pack_items(c, value, age)
    else:
        _call_packer(c, value, "%stream", age)


def _pack_items(c: Emitter, sequence: Value, age: str) -> None:
    count = sequences.length(c, sequence)
    _assume_room(c, integers.is_within(c, count, _NUMBER))
    _write_number(c, count.ir)
    if is_plain(sequences.item_type(sequence.type)):
        source, size = sequences.data(c, sequence)
        total = c.op(f"mul i64 {count.ir}, {size}")
        memory.copy(c, source, _advance(c, total, is_writing=True), total)
    else:
        flow.count_to(c, count.ir, lambda n: _pack(c, sequences.get(c, sequence, n), age))


def _call_unpacker(c: Emitter, box: Box, stream: str) -> Value:
    if box.is_log:
        return sequences.create(c, Ref(box), integer(0))
    call = _function(c, "unpack", box, "", lambda: _unpack_object(c, box).ir)
    return Value(Ref(box), (c.op(f"{call}(ptr %context, ptr {stream})"),))


def _read_number(c: Emitter) -> Value:
    return memory.read(c, _NUMBER, _advance(c, NUMBER_SIZE))


def _unpack_object(c: Emitter, box: Box) -> Value:
    if not c.layout.has_identity(box):
        return _unpack_content(c, box, lambda made: None)
    number = _read_number(c).ir
    objects = c.load("ptr", c.at("%stream", _OBJECTS), "stream")

    def home(number: str) -> str:
        return c.op(f"getelementptr ptr, ptr {objects}, i64 {number}")

    def register(made: Value) -> None:
        c.store("ptr", made.ir, home(_next_number(c)), "objects")

    return flow.branch(
        c,
        c.op(f"icmp eq i64 {number}, 0"),
        lambda: _unpack_content(c, box, register),
        lambda: memory.read(c, Ref(box), home(number), "objects"),
    )


def _unpack_content(c: Emitter, box: Box, register: Callable[[Value], None]) -> Value:
    if box.cls is list:
        return _unpack_items(c, Ref(box), register)
    made = instances.create(c, box)
    register(made)
    for name, slot in c.layout.fields(box):
        memory.write(c, _unpack(c, slot.type), c.at(made.ir, c.layout.offset(box, name)))
    return made


def _unpack(c: Emitter, type_: Type) -> Value:
    if is_plain(type_):
        return memory.read(c, type_, _advance(c, c.layout.size(type_, True)))
    if isinstance(type_, Tuple):
        return tuple_of([_unpack(c, item) for item in type_.items], type_.cls)
    if isinstance(type_, Union):
        tag = c.load("i8", _advance(c, 1))

        def member(of: Type) -> Callable[[], Value]:
            return lambda: conversion.convert(c, _unpack(c, of), type_)

        tests = [c.op(f"icmp eq i8 {tag}, {number}") for number in range(len(type_.members))]
        return flow.cases(c, list(zip(tests, map(member, type_.members), strict=True)))
    if isinstance(type_, Frozen):
        return _unpack_items(c, type_, lambda made: None)
    assert isinstance(type_, Ref)
    return _call_unpacker(c, type_.box, "%stream")


def _unpack_items(c: Emitter, type_: Type, register: Callable[[Value], None]) -> Value:
    count, item = _read_number(c), sequences.item_type(type_)
    spare = integer(_SPARE_ITEMS if isinstance(type_, Ref) else 0)
    made = sequences.create(c, type_, count, integers.add(c, count, spare))
    register(made)
    if is_plain(item):
        target, size = sequences.data(c, made)
        total = c.op(f"mul i64 {count.ir}, {size}")
        memory.copy(c, _advance(c, total), target, total)
    else:
        flow.count_to(c, count.ir, lambda n: sequences.initialise(c, made, n, _unpack(c, item)))
    return made
