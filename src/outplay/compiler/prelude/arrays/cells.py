"""Reading and converting the cells of arrays, which all the other operations build on."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays.kinds import BOOL, FLOAT, TEXT, kind_for
from outplay.compiler.prelude.arrays.primitives import (
    at,
    fresh,
    indexes,
    kind_of,
    nesting,
    packed_strides,
    per_axis,
    size_of,
    strided,
    view,
)
from outplay.compiler.prelude.primitives import assume, collect, each_class, is_known, unsupported

OVERFLOW = "a number that doesn't fit its NumPy dtype"


def plain(value: Any) -> Any:
    """Python's number for a scalar of one class."""
    return value._value if isinstance(value, np.generic) else value  # type: ignore[attr-defined]


def boxed(kind: Any, cell: Any) -> Any:
    return cell if kind is TEXT else kind(cell)


def cast(kind: Any, cell: Any) -> Any:
    if kind is TEXT or isinstance(cell, str):
        if kind is not TEXT or not isinstance(cell, str):
            unsupported("mixing text and numbers in an array", "use numbers throughout")
        assume(len(cell) <= 1, "more than one letter in a cell of an array")
        return cell
    if kind is BOOL:
        return bool(cell)
    if kind is FLOAT:
        return float(cell)
    number = int(cell)
    assume(kind.low <= number <= kind.high, OVERFLOW)
    return number


def chosen_kind(dtype: Any, default: Any) -> Any:
    kind = default if dtype is None else kind_for(dtype)
    if kind is None:
        unsupported("an array of this dtype", "use an int dtype, bool or float")
    return kind


def values(array: Any) -> Iterator[Any]:
    for index in indexes(array._shape):
        yield at(array, index)


def build(kind: Any, shape: Any, cells: Any) -> Any:
    """A new array, from exactly as many cells as the shape has."""
    return fresh(kind, collect(cells, size_of(shape)), shape)


def result(kind: Any, shape: Any, compute: Any) -> Any:
    """An array of `compute(index)`, or a scalar if there are no axes."""
    if len(shape) == 0:
        return boxed(kind, compute(()))
    return build(kind, shape, (compute(index) for index in indexes(shape)))


def restrided(array: Any, offset: int, shape: Any, strides: Any) -> Any:
    return strided(kind_of(array), array._cells, offset, shape, strides)


def replaced(items: Any, axis: int, value: Any) -> Any:
    return per_axis(lambda n: value if n == axis else items[n], len(items))


def without(items: Any, axis: int) -> Any:
    return per_axis(lambda n: items[n] if n < axis else items[n + 1], len(items) - 1)


def axis_of(array: Any, axis: Any) -> int:
    if not isinstance(axis, int):
        unsupported("an axis that isn't an int", "take one axis at a time")
    if not -len(array._shape) <= axis < len(array._shape):
        raise np.exceptions.AxisError(axis, len(array._shape))
    return axis % len(array._shape)


def as_shape(shape: Any) -> Any:
    if isinstance(shape, tuple | list):
        return per_axis(lambda n: operator.index(shape[n]), len(shape))
    return (operator.index(shape),)


def _shape_of(value: Any, axes: int) -> Any:
    if isinstance(value, np.ndarray):
        return view(value)._shape
    if axes <= 1:
        return () if axes == 0 else (len(value),)
    assume(len(value) > 0, "an array made from an empty list")
    return (len(value), *_shape_of(value[0], axes - 1))


def _gather(value: Any, kind: Any, shape: Any, cells: list[Any]) -> bool:
    """Append the cells. True if some item is of this very kind."""
    if len(shape) == 0 and not isinstance(value, np.ndarray):
        cells.append(cast(kind, plain(value)))
        return nesting(value)[1] is kind
    if isinstance(value, np.ndarray):
        if view(value)._shape != shape:
            raise ValueError
        for cell in values(view(value)):
            cells.append(cast(kind, cell))
        return kind_of(value) is kind
    if len(value) != shape[0]:
        raise ValueError
    found = False
    for part in value:
        found |= each_class(_gather, part, kind, shape[1:], cells)
    return found


def converted(value: Any, kind: Any) -> Any:
    """A new array from nested sequences. If `kind` is None, the items choose it."""
    axes, own = nesting(value)
    shape = _shape_of(value, axes)
    cells: list[Any] = []
    found = _gather(value, own if kind is None else kind, shape, cells)
    if kind is None:
        assume(found, "an array whose dtype depends on its items (give it a dtype)")
    return fresh(own if kind is None else kind, cells, shape)


def as_view(value: Any) -> Any:
    """Anything that NumPy takes for an array."""
    if isinstance(value, np.ndarray):
        return view(value)
    if kind_of(value) is None:
        return view(converted(value, None))
    return strided(nesting(value)[1], collect((plain(value),), 1), 0, (), ())


def _joint_length(first: int, second: int) -> int:
    if is_known(first) and first != 1:
        return first
    return second if (is_known(second) and second != 1) or first == 1 else first


def joint_shape(first: Any, second: Any) -> Any:
    """What both broadcast to, if they do: `stretched` checks that."""
    if len(first) < len(second):
        return joint_shape(second, first)
    extra = len(first) - len(second)
    return per_axis(
        lambda n: first[n] if n < extra else _joint_length(first[n], second[n - extra]), len(first)
    )


def _stretched_stride(array: Any, axis: int, length: int) -> int:
    if axis < 0 or array._shape[axis] == 1:
        return 0
    if array._shape[axis] != length:
        raise ValueError
    stride: int = array._strides[axis]
    return stride


def stretched(array: Any, shape: Any) -> Any:
    extra = len(shape) - len(array._shape)
    if extra < 0:
        unsupported("assigning an array to one with fewer axes", "reshape it first")
    strides = per_axis(lambda n: _stretched_stride(array, n - extra, shape[n]), len(shape))
    return restrided(array, array._offset, shape, strides)


def copied(array: Any) -> Any:
    return build(kind_of(array), array._shape, values(array))


def is_packed(array: Any) -> Any:
    return array._strides == packed_strides(array._shape)
