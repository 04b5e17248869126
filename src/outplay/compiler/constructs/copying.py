"""The primitives behind `prelude/copying.py`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from outplay.compiler.analysis.layout import CONSTANT_MARK, MARK
from outplay.compiler.analysis.records import BASE
from outplay.compiler.analysis.types import (
    CREATED,
    SHARED,
    UNSET,
    Atom,
    Const,
    Frozen,
    Int,
    Ref,
    Tuple,
    Type,
    Union,
    boxes_in,
    boxes_on_cycles,
    parts_of,
)
from outplay.compiler.codegen import conversion, flow, instances, sequences, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, TRUE, Value, layout_class, tuple_of
from outplay.compiler.constructs import calls, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import copying, namespaces
from outplay.compiler.problems import Trap, Unsupported

_MOST_BOXES_EXPANDED = 8
_NOT_A_TREE = "deepcopy() of data that holds one object twice"


@intrinsic(copying.clone)
def _clone(c: Emitter, original: Value, copy_field: Value, when_made: Value | None = None) -> Value:
    def copied(label: object, field: Value) -> Value:
        if instances.may_be_unset(c, field.type):
            return flow.branch(
                c,
                names.is_unset(c, field),
                lambda: conversion.constant(c, UNSET),
                lambda: copied(label, names.without_unset(c, field)),
            )
        with c.within(frame=dataclasses.replace(c.frame, path=c.path_to(c.site, label))):
            return calls.call(c, copy_field, [field], {})

    def clone(one: Value) -> Value:
        one = _in_memory(c, one)
        if isinstance(one.type, Tuple):
            return tuple_of([copied(*pair) for pair in enumerate(one.items)], one.type.cls)
        box = instances.box_of(one)
        made, progress = instances.begin(c, box.cls, box)
        if when_made:
            calls.call(c, when_made, [made], {})
        for name, _ in c.layout.fields(box):
            field = instances.get(c, one, name)
            if (value := copied(name, field)).parts == field.parts and name == BASE:
                value = calls.call_special(c, field, "copy")
            with c.within(constructing=(*c.scope.constructing, (made, progress))):
                instances.put(c, made, name, value)
        instances.finish(c, made, progress, is_copy=True)
        return made

    return flow.by_class(c, original, clone)


@intrinsic(namespaces.shallow_clone)
def _shallow_clone(c: Emitter, original: Value) -> Value:
    return _clone(c, original, conversion.constant(c, _same))


def _same(value: object) -> object:
    return value


@intrinsic(copying.in_memory)
def _in_memory(c: Emitter, value: Value) -> Value:
    if isinstance(value.type, Atom):
        return tables.as_instance(c, value)
    return conversion.in_memory(c, value) if isinstance(value.type, Const) else value


def _has_lasting(c: Emitter, type_: Type) -> bool:
    """Whether it may be a module-level object, which is not its own copy as other atoms are."""
    atoms = (part for part in parts_of(type_) if isinstance(part, Atom))
    return any(id(symbol.value) in c.inference.lasting for atom in atoms for symbol in atom.symbols)


@intrinsic(copying.has_address)
def _has_address(c: Emitter, value: Value) -> Value:
    return TRUE if isinstance(c.inference.at_run_time(value.type), Ref) else FALSE


@intrinsic(copying.has_fields)
def _has_fields(c: Emitter, value: Value) -> Value:
    return TRUE if isinstance(c.inference.at_run_time(value.type), Tuple) else FALSE


@intrinsic(copying.address_of)
def _address_of(c: Emitter, value: Value) -> Value:
    value = _in_memory(c, value)
    c.inference.note(instances.box_of(value), CREATED)  # a flat part may share its owner's address
    return Value(Int(0, 2**63 - 1), (c.op(f"ptrtoint ptr {value.ir} to i64"),))


@intrinsic(copying.object_at)
def _object_at(c: Emitter, address: Value, example: Value) -> Value:
    return Value(_in_memory(c, example).type, (c.op(f"inttoptr i64 {address.ir} to ptr"),))


@intrinsic(copying.alike)
def _alike(c: Emitter, value: Value, example: Value) -> Value:
    type_ = _in_memory(c, example).type

    def join(one: Value) -> Value:
        one = _in_memory(c, one)
        if not isinstance(one.type, Ref) or layout_class(one.type) is not layout_class(type_):
            raise Unsupported("a __deepcopy__ that returns another kind of object")
        return Value(c.inference.join(one.type, type_), one.parts)

    return flow.split(c, value, join)


def _copies_itself(type_: Type) -> bool:
    return isinstance(type_, Ref | Tuple) and hasattr(
        getattr(layout_class(type_), "__deepcopy__", None), "__code__"
    )


@intrinsic(copying.holds_mutables)
def _holds_mutables(c: Emitter, value: Value) -> Value:
    type_ = c.inference.at_run_time(value.type)
    is_log = isinstance(type_, Ref) and type_.box.is_log
    is_remade = any(copying.remakes_itself(layout_class(part)) for part in parts_of(type_))
    return (
        TRUE if is_remade or _has_lasting(c, type_) or (boxes_in(type_) and not is_log) else FALSE
    )


@intrinsic(copying.is_tree)
def _is_tree(c: Emitter, value: Value) -> Value:
    type_ = c.inference.at_run_time(value.type)
    boxes = boxes_in(type_)
    held = [type_, *(slot.type for box in boxes for slot in box.slots.values())]
    if (
        c.is_relaxed(_NOT_A_TREE)
        or len(boxes) > _MOST_BOXES_EXPANDED
        or any(SHARED in box.facts for box in boxes if box is not getattr(type_, "box", None))
        or any(_copies_itself(part) for inner in held for part in parts_of(inner))
        or any(_has_lasting(c, inner) for inner in held)
        or boxes_on_cycles(type_)
    ):
        return FALSE
    c.assume(_check_tree(c, value).ir, Trap.RANGE, _NOT_A_TREE)
    return TRUE


def _check_tree(c: Emitter, value: Value) -> Value:
    answer = flow.Junction(c)

    def mark(place: str) -> None:
        old = c.load("i64", place, "mark")
        flow.leave_unless(c, c.op(f"icmp sle i64 {old}, 0"), answer, FALSE)
        flow.when(c, c.op(f"icmp eq i64 {old}, 0"), lambda: c.store("i64", "1", place, "mark"))

    def unmark(place: str) -> None:
        writable = c.op(f"icmp ne i64 {c.load('i64', place, 'mark')}, {CONSTANT_MARK}")
        flow.when(c, writable, lambda: c.store("i64", "0", place, "mark"))

    def walk_twice() -> Value:
        for visit in (mark, unmark):
            _walk(c, conversion.convert(c, value, c.inference.at_run_time(value.type)), visit)
        return TRUE

    answer.add_path(walk_twice)
    return answer.enter()


def _walk(c: Emitter, value: Value, visit: Callable[[str], None]) -> None:
    type_ = value.type
    if not boxes_in(type_) or (isinstance(type_, Ref) and type_.box.is_log):
        return
    if isinstance(type_, Union):
        flow.split(c, value, lambda member: _walk(c, member, visit))
    elif isinstance(type_, Tuple):
        for item in value.items:
            _walk(c, item, visit)
    elif isinstance(type_, Ref | Frozen):
        if isinstance(type_, Ref) and not c.layout.is_flat(type_.box):
            visit(c.at(value.ir, MARK))
        if isinstance(type_, Ref) and type_.box.cls is not list:
            for name, _ in c.layout.fields(type_.box):
                _walk(c, instances.get(c, value, name), visit)
        else:
            count = sequences.length(c, value).ir
            flow.count_to(c, count, lambda n: _walk(c, sequences.get(c, value, n), visit))
