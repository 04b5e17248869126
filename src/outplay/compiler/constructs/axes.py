"""The primitives of `prelude/arrays/`. Shapes are tuples of ints, so constant ones cost nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from outplay.compiler.analysis.observe import REORDERED
from outplay.compiler.analysis.types import (
    Atom,
    Const,
    Frozen,
    Int,
    Ref,
    Symbol,
    Tuple,
    Type,
    members_of,
)
from outplay.compiler.codegen import conversion, flow, instances, integers, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import (
    TRUE,
    UNKNOWN,
    Value,
    integer,
    known,
    layout_class,
    python_class,
    tuple_of,
)
from outplay.compiler.constructs import array_guards, calls, iteration, numbers
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude.arrays import kinds, primitives
from outplay.compiler.problems import Trap, Unsupported

_REACH = 2**30
_MOST_SHAPES = 4
_ARRAY_LIKE = {"__getitem__", "__array__", "__array_ufunc__", "__array_priority__", "imag"}
_SUBCLASSES_ADAPT = (np.ones(1, np.int8) + type("Own", (int,), {})(1)).dtype == np.int8  # in 2.0
_PLAIN: dict[Any, Any] = {bool: kinds.BOOL, int: kinds.INT, float: kinds.FLOAT, str: kinds.TEXT}


def _clipped(c: Emitter, number: Value, low: int = -_REACH, high: int = _REACH) -> Value:
    """The same number, with what is known of its range from elsewhere."""
    low, high = max(number.range.low, low), min(number.range.high, high)
    return integers.retype(c, number, Int(low, high)) if low <= high else number


def _model(c: Emitter, type_: Type) -> Any:
    if isinstance(type_, Const) and type(type_.value) is np.ndarray:
        return type(c.state.observer.model(type_.value))
    return layout_class(type_)


@intrinsic(primitives.strided)
def strided(
    c: Emitter,
    kind: Value,
    cells: Value,
    offset: Value,
    shape: Value,
    strides: Value,
    writable: Value = TRUE,
) -> Value:
    shape = tuple_of(_clipped(c, length, 0) for length in shape.items)
    strides = tuple_of(_clipped(c, stride) for stride in strides.items)
    cls = kinds.view_class(_one_kind(kind), len(shape.items))
    return tuple_of([cells, _clipped(c, offset), shape, strides, writable], cls)


def restrided(
    c: Emitter,
    array: Value,
    offset: Value,
    shape: Value,
    strides: Value,
    writable: Value | None = None,
) -> Value:
    kind = conversion.constant(c, _kind(c, array.type))
    return strided(c, kind, array.items[0], offset, shape, strides, writable or array.items[4])


def _one_kind(kind: Value) -> Any:
    if known(kind) is UNKNOWN:
        raise Unsupported("an array whose dtype varies", "give it one dtype")
    return known(kind)


@intrinsic(primitives.view)
def view(c: Emitter, array: Value) -> Value:
    def convert(one: Value) -> Value:
        if issubclass(layout_class(one.type), kinds.View):
            return one
        cls = _model(c, one.type)
        if issubclass(cls, kinds.Elastic):
            cells, shape = (instances.get(c, one, name) for name in ("_cells", "_shape"))
            kind = conversion.constant(c, cls.kind)
            return strided(c, kind, cells, integer(0), shape, packed_strides(c, shape))
        if not issubclass(cls, kinds.Owner):
            c.fail(TypeError)
        kind, shape = conversion.constant(c, cls.kind), tuple_of(map(integer, cls.dimensions))
        if isinstance(one.type, Const):
            own = c.state.observer.model(one.type.value)._cells
            cells = conversion.constant(c, own, one.type.origins)
        else:
            cells = instances.get(c, one, "_cells")
            if one.ir in c.function.new_objects:
                c.function.new_objects.add(cells.ir)
        return strided(c, kind, cells, integer(0), shape, packed_strides(c, shape))

    made = flow.by_class(c, array, convert)
    if not isinstance(made.type, Tuple):
        raise Unsupported("an array whose dtype or number of axes varies", "give it one of each")
    array_guards.note_operand(c, made)
    return made


@intrinsic(primitives.fresh)
def fresh(c: Emitter, kind: Value, cells: Value, shape: Value) -> Value:
    array_guards.note_result(c, cells, shape)
    if known(shape) is not UNKNOWN:
        # An array that grows in a loop would otherwise have a new class in every pass.
        shapes: set[Any] = c.inference.remember(("shapes", c.site), set)
        shapes.add(known(shape))
        if len(shapes) > _MOST_SHAPES and shape.items:
            shape = tuple_of(integers.retype(c, length, Int(0, _REACH)) for length in shape.items)
    if known(shape) is UNKNOWN:
        return strided(c, kind, cells, integer(0), shape, packed_strides(c, shape))
    return calls.call_builtin(c, kinds.owner_class(_one_kind(kind), known(shape)), cells)


def _kind(c: Emitter, type_: Type) -> Any:
    cls = _model(c, type_)
    if issubclass(cls, kinds.Array):
        return cls.kind
    if issubclass(cls, kinds.Scalar):
        return cls
    if cls in _PLAIN:
        return cls
    if issubclass(cls, str):
        # NumPy reads a member by str(), which for most enums isn't its value.
        return str if isinstance(type_, Atom) and all(map(_is_own_text, type_.symbols)) else None
    base = next((plain for plain in (int, float) if issubclass(cls, plain)), None)
    return base if _SUBCLASSES_ADAPT else _PLAIN.get(base)


def _is_own_text(symbol: Symbol) -> bool:
    return bool(str(symbol.value) == symbol.value)


def sameness(c: Emitter, type_: Type) -> Any:
    """Members of a union that are the same in this can share the prelude's code."""
    cls = _model(c, type_)
    return (cls.kind, _axes(cls)) if issubclass(cls, kinds.Array) else type_


def _is_mixed(c: Emitter, type_: Type) -> bool:
    if isinstance(type_, Tuple) and type_.cls is tuple:
        return any(_is_mixed(c, item) for item in type_.items)
    members = members_of(type_)
    has_array = any(python_class(member) is np.ndarray for member in members)
    return has_array and len({sameness(c, member) for member in members}) > 1


def one_kind_at_a_time(
    c: Emitter, values: list[Value], again: Callable[[list[Value]], Value]
) -> Value | None:
    """Split an argument that may be arrays of several dtypes or ranks, or an array or a list."""
    at = next((n for n, value in enumerate(values) if _is_mixed(c, value.type)), None)
    if at is None:
        return None
    return _split(c, values[at], lambda one: again([*values[:at], one, *values[at + 1 :]]))


def _split(c: Emitter, value: Value, use: Callable[[Value], Value]) -> Value:
    if not isinstance(value.type, Tuple):
        return flow.split(c, value, use)
    made = one_kind_at_a_time(c, value.items, lambda items: use(tuple_of(items)))
    assert made
    return made


@intrinsic(primitives.kind_of)
def _kind_of(c: Emitter, value: Value) -> Value:
    return flow.by_class(c, value, lambda one: conversion.constant(c, _kind(c, one.type)))


def _axes(cls: Any) -> int:
    return len(cls.dimensions) if issubclass(cls, kinds.Owner) else getattr(cls, "axes", 0)


def _leaves(c: Emitter, type_: Type, depth: int) -> Iterator[tuple[int, Any]]:
    for one in members_of(type_):
        cls, kind = _model(c, one), _kind(c, one)
        if isinstance(one, Atom) and flow.is_mixed(one):
            for symbol in one.ordered:
                yield from _leaves(c, Atom(frozenset([symbol])), depth)
        elif kind is str and isinstance(one, Atom):
            yield depth, kinds.kind_for(f"U{max(len(symbol.value) for symbol in one.symbols)}")
        elif kind is not None:
            yield depth + _axes(cls), _PLAIN.get(kind, kind)
        elif cls is range:
            yield depth + 1, kinds.INT
        elif issubclass(python_class(one), list | tuple):
            one = c.inference.at_run_time(one)
            items = one.items if isinstance(one, Tuple) else ()
            items = (sequences.item_type(one),) if isinstance(one, Ref | Frozen) else items
            found = [leaf for item in items for leaf in _leaves(c, item, depth + 1)]
            yield from found or [(depth + 1, kinds.INT)]
        elif _ARRAY_LIKE.isdisjoint(
            name for base in python_class(one).__mro__ for name in vars(base)
        ):
            yield depth, kinds.OBJECT
        else:
            raise Unsupported(f"a {cls.__name__} in an array", "use numbers, or a list of them")


@intrinsic(primitives.nesting)
def _nesting(c: Emitter, value: Value) -> Value:
    depths, kind = _depths_and_kind(c, value)
    if len(depths) > 1:
        raise Unsupported("an array of unlike items", "use a list")
    return tuple_of([integer(max(depths)), kind])


@intrinsic(primitives.deepest)
def _deepest(c: Emitter, value: Value) -> Value:
    depths, kind = _depths_and_kind(c, value)
    return tuple_of([integer(max(depths)), kind])


@intrinsic(primitives.holds_bools)
def _holds_bools(c: Emitter, value: Value) -> Value:
    return conversion.constant(c, any(kind is kinds.BOOL for _, kind in _leaves(c, value.type, 0)))


def _depths_and_kind(c: Emitter, value: Value) -> tuple[set[int], Value]:
    depths, found = zip(*_leaves(c, value.type, 0), strict=True)
    kind = kinds.kind_for(np.result_type(*[kind.dtype for kind in found]))
    if kind is None or (kind.letter == "U" and any(other.letter != "U" for other in found)):
        raise Unsupported("mixing text and numbers in an array", "use numbers throughout")
    return set(depths), conversion.constant(c, kind)


@intrinsic(primitives.per_axis)
def _per_axis(c: Emitter, function: Value, count: Value) -> Value:
    if known(count) is UNKNOWN:
        raise Unsupported("an array whose axes vary in number", "write the shape as (a, b)")
    return tuple_of([calls.call(c, function, [integer(n)], {}) for n in range(known(count))])


def for_each_index(c: Emitter, lengths: list[Value], body: iteration.Body, *outer: Value) -> None:
    if not lengths:
        body(tuple_of(outer))
        return
    range_ = Int(0, max(lengths[0].range.high - 1, 0))
    flow.count_to(
        c,
        lengths[0].ir,
        lambda n: for_each_index(c, lengths[1:], body, *outer, Value(range_, (n,))),
    )


@intrinsic(primitives.indexes)
def _indexes(c: Emitter, shape: Value) -> Value:
    lengths = [_clipped(c, length, 0) for length in shape.items]
    return iteration.iterator(c, lambda body: for_each_index(c, lengths, body))


@intrinsic(primitives.place)
def place(c: Emitter, offset: Value, index: Value, strides: Value) -> Value:
    for number, stride in zip(index.items, strides.items, strict=True):
        step = integers.multiply(c, _clipped(c, number), _clipped(c, stride))
        offset = _clipped(c, integers.add(c, _clipped(c, offset), step))
    return offset


@intrinsic(primitives.at)
def cell_at(c: Emitter, array: Value, index: Value) -> Value:
    cells, offset, _, strides, _ = array.items
    return sequences.get(c, cells, place(c, offset, index, strides).ir)


@intrinsic(primitives.size_of)
def size_of(c: Emitter, shape: Value) -> Value:
    size = integer(1)
    for length in shape.items:
        size = integers.multiply(c, size, length)
        size = integers.assume_within(c, size, Int(0, _REACH), Trap.FINAL, "a huge array")
    return integer(known(size)) if known(size) is not UNKNOWN else size


@intrinsic(primitives.packed_strides)
def packed_strides(c: Emitter, shape: Value) -> Value:
    lengths = shape.items
    return tuple_of(size_of(c, tuple_of(lengths[n + 1 :])) for n in range(len(lengths)))


@intrinsic(primitives.position)
def position(c: Emitter, index: Value, length: Value) -> Value:
    index = numbers.as_index(c, index)
    if known(index) is not UNKNOWN and known(length) is not UNKNOWN:
        c.require("true" if -known(length) <= known(index) < known(length) else "false", IndexError)
        return integer(known(index) % known(length))
    checked = sequences.checked_index(c, index, length)
    return Value(Int(0, max(length.range.high - 1, 0)), (checked,))


def unboxed(c: Emitter, part: Value) -> Value:
    """NumPy's integer as Python's, also where it may be either, and in a slice."""
    if isinstance(part.type, Tuple) and part.type.cls is slice:
        return tuple_of([unboxed(c, bound) for bound in part.items], slice)
    if not all(isinstance(one, Int) or _is_integer(one) for one in members_of(part.type)):
        return part
    return flow.split(c, part, lambda one: one.items[0] if _is_integer(one.type) else one)


def _is_integer(type_: Type) -> bool:
    return isinstance(type_, Tuple) and issubclass(python_class(type_), np.integer)


def _is_simple(part: Value) -> bool:
    """An int, a slice with no step, or a slice with nothing but a constant step."""
    if layout_class(part.type) is not slice or not isinstance(part.type, Tuple):
        return isinstance(part.type, Int)
    *bounds, step = part.items
    if known(step) is None:
        return all(known(bound) is None or isinstance(bound.type, Int) for bound in bounds)
    return type(known(step)) is int and known(step) and all(known(b) is None for b in bounds)


def _bound(c: Emitter, bound: Value, default: Value, length: Value) -> Value:
    def from_start() -> Value:
        return _clipped(c, integers.extreme(c, min, bound, length), 0)

    def from_end() -> Value:
        return _clipped(c, integers.extreme(c, max, integers.add(c, bound, length), integer(0)))

    if known(bound) is None:
        return default
    return flow.branch(c, integers.compare(c, ">=", bound, integer(0)), from_start, from_end)


def _span(c: Emitter, part: Value, length: Value, stride: Value) -> tuple[Value, Value, Value]:
    """Where a simple slice starts, and its length and stride."""
    low, high, step = part.items
    if known(step) is None:
        start = _bound(c, low, integer(0), length)
        span = integers.subtract(c, _bound(c, high, length, length), start)
        return start, integers.extreme(c, max, span, integer(0)), stride
    last, size = integers.subtract(c, length, integer(1)), integer(abs(known(step)))
    count = integers.floor_divide(c, integers.add(c, last, size), size)
    return last if known(step) < 0 else integer(0), count, integers.multiply(c, stride, step)


@intrinsic(np.ndarray.__getitem__)
def get_simply(c: Emitter, array: Value, key: Value, *, as_view: bool = False) -> Value | None:
    """What the prelude would do for the commonest indexes, in a fraction of the compile time."""
    parts = key.items if isinstance(key.type, Tuple) and key.type.cls is tuple else [key]
    parts, whole = [unboxed(c, part) for part in parts], view(c, array)
    cells, offset, shape, strides, _ = whole.items
    if len(parts) > len(shape.items) or not all(map(_is_simple, parts)):
        return None
    kept, kind = [], _kind(c, whole.type)
    for part, length, stride in zip(parts, shape.items, strides.items, strict=False):
        if isinstance(part.type, Int):
            start = position(c, part, length)
        else:
            start, *axis = _span(c, part, length, stride)
            kept.append(axis)
        offset = place(c, offset, tuple_of([start]), tuple_of([stride]))
    kept += [list(axis) for axis in zip(shape.items, strides.items, strict=True)][len(parts) :]
    if kept or as_view:
        shape, strides = (tuple_of(axis[n] for axis in kept) for n in (0, 1))
        return restrided(c, whole, offset, shape, strides)
    cell = sequences.get(c, cells, offset.ir)
    return tuple_of([cell], kind) if kind.is_boxed else cell


@intrinsic(primitives.reorder)
def _reorder(c: Emitter) -> Value:
    c.inference.learn(REORDERED)
    array_guards.note_reordering(c)
    return conversion.constant(c, None)


@intrinsic(primitives.all_in_row_order)
def _all_in_row_order(c: Emitter) -> Value:
    return conversion.constant(c, not c.inference.knows(REORDERED))
