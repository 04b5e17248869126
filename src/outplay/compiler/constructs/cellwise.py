"""The commonest cases of the arrays' prelude, compiled directly, in a fraction of the time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from outplay.compiler.analysis.types import BOOL, Float, Int, Tuple
from outplay.compiler.codegen import conversion, integers, memory, sequences, tables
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
from outplay.compiler.constructs import array_guards, axes, calls, iteration, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude.arrays import cells, elementwise, indexing, kinds
from outplay.compiler.prelude.registry import REPLACEMENTS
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
    letter = getattr(known(kind), "letter", "u")
    may_wrap = letter == "u" or (letter == "i" and c.is_relaxed(cells.OVERFLOW))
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
    return _filled(c, kind, shape, lambda index: calls.call(c, compute, [index], {}))


def _filled(c: Emitter, kind: Value, shape: Value, compute: Callable[[Value], Value]) -> Value:
    made = sequences.new_list(c, axes.size_of(c, shape))
    axes.for_each_index(
        c, shape.items, lambda n: sequences.append(c, made, compute(n), has_room=True)
    )
    return axes.fresh(c, kind, made, shape)


@intrinsic(cells.copied)
def _copied(c: Emitter, array: Value) -> Value | None:
    if not _is_view(array):
        return None
    kind = conversion.constant(c, layout_class(array.type).kind)  # type: ignore[attr-defined]
    return _filled(c, kind, array.items[2], lambda index: axes.cell_at(c, array, index))


@intrinsic(cells.restrided)
def _restrided(
    c: Emitter, array: Value, offset: Value, shape: Value, strides: Value
) -> Value | None:
    if not _is_view(array):
        return None
    return axes.restrided(c, array, offset, shape, strides)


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
    items, offset, shape, *_ = part.items
    if shape.items:
        return calls.call_builtin(c, indexing.assign, part, value)
    if number is None:
        return None
    cell = calls.call_builtin(c, cells.cast, conversion.constant(c, kind), number)
    array_guards.require_writable(c, part)
    sequences.put(c, memory.about_to_change(c, items), offset.ir, cell)
    return names.none(c)


@intrinsic(cells.converted)
def _converted(c: Emitter, value: Value, kind: Value) -> Value | None:
    """NumPy itself converts a constant, which leaves only a copy to make."""
    if known(value) is UNKNOWN or known(kind) is UNKNOWN:
        return None
    constant = tables.fold(c, _as_numbers, _as_numbers, [value, kind])
    return constant and calls.call_builtin(c, cells.copied, axes.view(c, constant))


def _as_numbers(value: Any, kind: Any) -> Any:
    try:
        array = np.array(value, kind and kind.dtype, order="C")
    except Exception:
        return UNKNOWN
    return array if array.dtype.type in kinds.SCALARS else UNKNOWN


def _operand(c: Emitter, value: Value) -> tuple[Any, Value] | None:
    """The kind of a number or of an array of numbers, and the plain number or the view."""
    if python_class(value.type) is np.ndarray:
        array = axes.view(c, value)
        kind = layout_class(array.type).kind  # type: ignore[attr-defined]
        return (kind, array) if kind.is_boxed else None
    number = _plain(c, value)
    return (layout_class(value.type), number) if number else None


def _register_operation(original: Any, ufunc: Any, function: Any, is_swapped: bool) -> None:
    @intrinsic(original)
    def operate(c: Emitter, own: Value, other: Value) -> Value | None:
        first, second = (_operand(c, one) for one in ((other, own) if is_swapped else (own, other)))
        if not first or not second:
            return None
        kind, working = c.inference.remember(
            ("kinds", ufunc, first[0], second[0]), lambda: _kinds_for(ufunc, first[0], second[0])
        )
        shapes = [one.items[2] for _, one in (first, second) if _is_view(one)]
        is_alike = len(shapes) < 2 or known(shapes[0]) == known(shapes[1]) is not UNKNOWN
        if kind in (None, kinds.SINGLE) or not is_alike or (shapes and not shapes[0].items):
            return None
        target = conversion.constant(c, kind)
        for given, number in (first, second):
            if given is int and kind.letter in "iu":
                calls.call_builtin(c, cells.cast, target, number)

        def cell(index: Value | None) -> Value:
            pair = [
                axes.cell_at(c, x, index) if index and _is_view(x) else x
                for _, x in (first, second)
            ]
            if working:
                pair = [
                    calls.call_builtin(c, cells.cast, conversion.constant(c, working), x)
                    for x in pair
                ]
            return calls.call_builtin(
                c, cells.wrapped, target, calls.call_builtin(c, function, *pair)
            )

        return _filled(c, target, shapes[0], cell) if shapes else tuple_of([cell(None)], kind)


def _kinds_for(ufunc: Any, *given: Any) -> tuple[Any, Any]:
    kind = elementwise.result_kind(ufunc, *given)
    return kind, elementwise.working_kind(kind, *given)


for _original, _replacement in REPLACEMENTS.items():
    if callable(_replacement) and _replacement in elementwise.OPERATIONS:
        _register_operation(_original, *elementwise.OPERATIONS[_replacement])
