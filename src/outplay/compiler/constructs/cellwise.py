"""The commonest cases of the arrays' prelude, compiled directly, in a fraction of the time."""

from __future__ import annotations

import numpy as np

from outplay.compiler.analysis.types import BOOL, Float, Int, Tuple
from outplay.compiler.codegen import conversion, integers, memory, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import (
    UNKNOWN,
    Value,
    integer,
    known,
    layout_class,
    python_class,
    tuple_of,
)
from outplay.compiler.constructs import axes, calls, iteration, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude.arrays import cells, indexing, kinds
from outplay.compiler.problems import Trap


def _is_view(value: Value) -> bool:
    return isinstance(value.type, Tuple) and issubclass(value.type.cls, kinds.View)


def _is_scalar(value: Value) -> bool:
    return isinstance(value.type, Tuple) and issubclass(value.type.cls, kinds.Scalar)


@intrinsic(cells.plain)
def _plain(c: Emitter, value: Value) -> Value | None:
    if _is_scalar(value):
        return value.items[0]
    return value if layout_class(value.type) in (int, float, bool) else None


def _fitting(c: Emitter, kind: Value, cell: Value, trap: Trap) -> Value | None:
    target = known(kind)
    if target is UNKNOWN:
        return None
    if target.letter in "iu" and (isinstance(cell.type, Int) or cell.type is BOOL):
        limits = Int(target.low, target.high)
        return integers.assume_within(c, integers.from_bool(c, cell), limits, trap, cells.OVERFLOW)
    if target is kinds.FLOAT and layout_class(cell.type) in (int, float, bool):
        return cell if isinstance(cell.type, Float) else calls.call_builtin(c, float, cell)
    return cell if target is kinds.BOOL and cell.type is BOOL else None


intrinsic(cells.cast)(lambda c, kind, cell: _fitting(c, kind, cell, Trap.FINAL))


@intrinsic(cells.wrapped)
def _wrapped(c: Emitter, kind: Value, cell: Value) -> Value | None:
    may_wrap = getattr(known(kind), "letter", "u") == "u" or c.is_relaxed(cells.OVERFLOW)
    return None if may_wrap else _fitting(c, kind, cell, Trap.RANGE)


@intrinsic(cells.as_view)
def _as_view(c: Emitter, value: Value) -> Value | None:
    return axes.view(c, value) if python_class(value.type) is np.ndarray else None


@intrinsic(cells.values)
def _values(c: Emitter, array: Value) -> Value | None:
    if not _is_view(array):
        return None
    lengths = array.items[2].items
    return iteration.iterator(
        c, lambda body: axes.for_each_index(c, lengths, lambda n: body(axes.cell_at(c, array, n)))
    )


@intrinsic(cells.result)
def _result(c: Emitter, kind: Value, shape: Value, compute: Value) -> Value | None:
    if not isinstance(shape.type, Tuple) or not shape.items:
        return None
    made = sequences.new_list(c, axes.size_of(c, shape))

    def add(index: Value) -> None:
        sequences.append(c, made, calls.call(c, compute, [index], {}), has_room=True)

    axes.for_each_index(c, shape.items, add)
    return axes.fresh(c, kind, made, shape)


@intrinsic(cells.restrided)
def _restrided(
    c: Emitter, array: Value, offset: Value, shape: Value, strides: Value
) -> Value | None:
    if not _is_view(array):
        return None
    kind = conversion.constant(c, layout_class(array.type).kind)  # type: ignore[attr-defined]
    return axes.strided(c, kind, array.items[0], offset, shape, strides)


@intrinsic(cells.replaced)
def _replaced(c: Emitter, items: Value, axis: Value, value: Value) -> Value | None:
    if known(axis) is UNKNOWN or not isinstance(items.type, Tuple):
        return None
    return tuple_of(value if n == known(axis) else item for n, item in enumerate(items.items))


@intrinsic(cells.without)
def _without(c: Emitter, items: Value, axis: Value) -> Value | None:
    if known(axis) is UNKNOWN or not isinstance(items.type, Tuple):
        return None
    return tuple_of(item for n, item in enumerate(items.items) if n != known(axis))


@intrinsic(cells.axis_of)
def _axis_of(c: Emitter, array: Value, axis: Value) -> Value | None:
    count = len(array.items[2].items) if _is_view(array) else 0
    is_valid = type(known(axis)) is int and -count <= known(axis) < count
    return integer(known(axis) % count) if is_valid else None


@intrinsic(cells.stretched)
def _stretched(c: Emitter, array: Value, shape: Value) -> Value | None:
    if not _is_view(array) or known(shape) is UNKNOWN or known(array.items[2]) != known(shape):
        return None
    return array


@intrinsic(np.ndarray.__len__)
def _len(c: Emitter, array: Value) -> Value:
    lengths = axes.view(c, array).items[2].items
    return lengths[0] if lengths else c.fail(TypeError)


@intrinsic(np.ndarray.__setitem__)
def _set_simply(c: Emitter, array: Value, key: Value, value: Value) -> Value | None:
    number = _plain(c, value)
    if number is None and python_class(value.type) not in (np.ndarray, list):
        return None
    kind = layout_class(axes.view(c, array).type).kind  # type: ignore[attr-defined]
    if not kind.is_boxed or not (part := axes.get_simply(c, array, key, as_view=True)):
        return None
    items, offset, shape, _ = part.items
    if shape.items:
        return calls.call_builtin(c, indexing.assign, part, value)
    if number is None:
        return None
    cell = calls.call_builtin(c, cells.cast, conversion.constant(c, kind), number)
    sequences.put(c, memory.about_to_change(c, items), offset.ir, cell)
    return names.none(c)
