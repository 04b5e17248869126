"""Changing a value's representation to that of another type, and constants into values."""

from __future__ import annotations

from typing import Any

from outplay.chance.generators import stand_in_for
from outplay.compiler.analysis.observe import LONGEST_IN_REGISTERS
from outplay.compiler.analysis.records import is_tuple_class, record_fields, record_items, to_model
from outplay.compiler.analysis.types import (
    NEVER,
    Atom,
    Const,
    Frozen,
    Int,
    Origin,
    Ref,
    Tuple,
    Type,
    Union,
    member_like,
    members_of,
)
from outplay.compiler.codegen import constants, flow, integers, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, TRUE, Value, integer, ir_types, real, tuple_of
from outplay.compiler.prelude.registry import is_value_model
from outplay.compiler.problems import Trap

NARROWING = "an integer that outgrows its place in the state"
_ZEROS = {"ptr": "null", "double": "0.0", "i1": "false"}


def constant(c: Emitter, value: Any, origins: frozenset[Origin] = frozenset()) -> Value:
    """A Python object as a value. `origins` say why any mutable part of it won't change."""
    cls = type(value)
    if cls is bool:
        return TRUE if value else FALSE
    if cls is int:
        return integer(value)
    if cls is float:
        return real(value)
    if c.inference.draws and (stand_in := stand_in_for(value)):
        value = vars(stand_in).get("plain") or stand_in
        cls = type(value)
    if is_value_model(cls):
        return constant(c, to_model(value), origins)
    if record_fields(cls) is not None or (
        is_tuple_class(cls) and len(value) <= LONGEST_IN_REGISTERS
    ):
        return tuple_of([constant(c, item, origins) for item in record_items(value)], cls)
    if c.inference.is_atom(value):
        symbol = c.inference.symbol(value)
        return Value(Atom(frozenset([symbol])), (str(symbol.number),))
    return Value(Const(value, origins))


def in_memory(c: Emitter, value: Value) -> Value:
    """A tuple, a string or a constant container, as a pointer to its items or attributes."""
    match type_ := value.type:
        case Const():
            return convert(c, value, c.inference.at_run_time(type_))
        case Tuple():
            return convert(c, value, c.inference.as_frozen(type_))
        case Atom():
            return convert(c, value, c.inference.text_type([s.value for s in type_.ordered]))
    return value


def convert(c: Emitter, value: Value, target: Type) -> Value:
    """`target` must cover the value's type, except that integers are checked if it is narrower."""
    source = value.type
    if source == target:
        return value
    if isinstance(source, Union):
        return flow.split(c, value, lambda member: convert(c, member, target))
    if isinstance(source, Atom) and member_like(target, Frozen(str, NEVER)):
        return flow.split_atom(c, value, lambda v: type(v) is str, lambda v: _wrap(c, v, target))
    return _wrap(c, value, target)


def _wrap(c: Emitter, value: Value, target: Type) -> Value:
    example = value.type
    if isinstance(example, Const):
        example = c.inference.at_run_time(example)
    elif isinstance(example, Atom) and type(example.ordered[0].value) is str:
        example = member_like(target, Frozen(str, NEVER)) or example
    member = member_like(target, example)
    assert member is not None, (value.type, target)
    value = _convert_alike(c, value, member)
    if not isinstance(target, Union):
        return value
    parts = [str(members_of(target).index(member))]
    for other in target.members:
        parts += value.parts if other is member else [_ZEROS.get(t, "0") for t in ir_types(other)]
    return Value(target, tuple(parts))


def _convert_alike(c: Emitter, value: Value, target: Type) -> Value:
    match value.type, target:
        case Int(), Int():
            value = integers.assume_within(c, value, target, Trap.RANGE, NARROWING)
            return integers.retype(c, value, target)
        case Const() as source, Tuple():
            fields = record_items(c.state.observer.model(source.value))
            items = [constant(c, item, source.origins) for item in fields]
            return _convert_alike(c, tuple_of(items), target)
        case Const() as source, Ref() | Frozen():
            return Value(target, (constants.address_of(c, source.value, target),))
        case Atom(), Frozen():
            return constants.text_of(c, value, target)
        case Tuple(), Tuple():
            pairs = zip(value.items, target.items, strict=True)
            return tuple_of([convert(c, item, type_) for item, type_ in pairs], target.cls)
        case Tuple(), Frozen():
            return sequences.frozen_from(c, value.items, target)
        case Frozen() as source, Frozen() if not _same_bytes(c, source.item, target.item):
            return sequences.frozen_copy(c, value, target)
    return Value(target, value.parts)


def _same_bytes(c: Emitter, source: Type, target: Type) -> bool:
    """Whether memory that holds a `source` can be read as a `target`."""
    if source is NEVER or source == target:
        return True
    if type(source) is not type(target) or c.layout.size(source, False) != c.layout.size(
        target, False
    ):
        return False
    match source, target:
        case Int(), Int():
            return source.within(target)
        case Frozen(), Frozen():
            return _same_bytes(c, source.item, target.item)
        case (Tuple(), Tuple()) | (Union(), Union()):
            mine, theirs = _inner(source), _inner(target)
            return len(mine) == len(theirs) and all(
                a is not NEVER and _same_bytes(c, a, b) for a, b in zip(mine, theirs, strict=True)
            )
    return isinstance(source, Atom) or c.layout.size(source, False) == 8


def _inner(type_: Type) -> tuple[Type, ...]:
    return type_.items if isinstance(type_, Tuple) else members_of(type_)
