"""Rearranging arrays. What NumPy gives as a view is a view here too."""

import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import INT, member
from outplay.compiler.prelude.arrays.primitives import (
    at,
    kind_of,
    packed_strides,
    per_axis,
    place,
    reorder,
    size_of,
    view,
)
from outplay.compiler.prelude.primitives import assume, unsupported
from outplay.compiler.prelude.registry import replaces


def _permuted(array: Any, source_of: Any) -> Any:
    reorder()
    count = len(array._shape)
    shape = per_axis(lambda n: array._shape[source_of(n)], count)
    strides = per_axis(lambda n: array._strides[source_of(n)], count)
    return cells.restrided(array, array._offset, shape, strides)


@replaces(np.transpose)
@member("T", "transpose", of=[np.ndarray])
def _transpose(a: Any, *axes: Any) -> Any:
    array = cells.as_view(a)
    if len(axes) == 0:
        return _permuted(array, lambda n: -1 - n)
    order = cells.as_shape(axes[0] if len(axes) == 1 else axes)
    assume(sorted(order) == list(range(len(array._shape))), "transpose() with these axes")
    return _permuted(array, lambda n: order[n])


@replaces(np.swapaxes)
@member("swapaxes")
def _swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    array = cells.as_view(a)
    one, other = cells.axis_of(array, axis1), cells.axis_of(array, axis2)
    return _permuted(array, lambda n: other if n == one else one if n == other else n)


def _flipped(array: Any, axis: int) -> Any:
    stride = array._strides[axis]
    offset = place(array._offset, (array._shape[axis] - 1,), (stride,))
    strides = cells.replaced(array._strides, axis, -stride)
    return cells.restrided(array, offset, array._shape, strides)


def _flipped_from(array: Any, axis: int) -> Any:
    return array if axis == len(array._shape) else _flipped_from(_flipped(array, axis), axis + 1)


@replaces(np.flip)
def _flip(m: Any, axis: Any = None) -> Any:
    array = cells.as_view(m)
    return _flipped_from(array, 0) if axis is None else _flipped(array, cells.axis_of(array, axis))


replaces(np.flipud)(lambda m: _flip(m, 0))
replaces(np.fliplr)(lambda m: _flip(m, 1))


@replaces(np.rot90)
def _rot90(m: Any, k: int = 1) -> Any:
    array, turns = cells.as_view(m), operator.index(k) % 4
    if len(array._shape) < 2:
        raise ValueError
    if turns == 0:
        return array
    if turns == 2:
        return _flipped(_flipped(array, 0), 1)
    return _swapaxes(_flipped(array, 1 if turns == 1 else 0), 0, 1)


@replaces(np.diagonal)
@member("diagonal")
def _diagonal(a: Any, offset: int = 0) -> Any:
    array, offset = cells.as_view(a), operator.index(offset)
    if len(array._shape) != 2:
        unsupported("the diagonal of an array that isn't 2-D", "index it down to two axes first")
    (rows, columns), (down, across) = array._shape, array._strides
    row, column = min(max(-offset, 0), rows), min(max(offset, 0), columns)
    start = place(array._offset, (row, column), array._strides)
    return cells.restrided(array, start, (min(rows - row, columns - column),), (down + across,))


replaces(np.diag)(lambda v, k=0: _diagonal(v, k))


@member("flatten")
def _flatten(self: Any) -> Any:
    array = cells.as_view(self)
    return cells.build(kind_of(array), (size_of(array._shape),), cells.values(array))


@replaces(np.ravel)
@member("ravel")
def _ravel(a: Any) -> Any:
    array = cells.as_view(a)
    shape = (size_of(array._shape),)
    if cells.is_packed(array):
        return cells.restrided(array, array._offset, shape, (1,))
    assume(1 not in array._shape, "ravel() of a slice that is one cell wide (use flatten())")
    return view(_flatten(array))


@replaces(np.reshape)
@member("reshape")
def _reshape(a: Any, *shape: Any) -> Any:
    array, asked = cells.as_view(a), cells.as_shape(shape[0] if len(shape) == 1 else shape)
    size, given = size_of(array._shape), size_of(per_axis(lambda n: abs(asked[n]), len(asked)))
    wanted = per_axis(lambda n: size // max(given, 1) if asked[n] == -1 else asked[n], len(asked))
    if size_of(wanted) != size or asked.count(-1) > 1:
        raise ValueError
    if len(array._shape) == 1:
        packed = packed_strides(wanted)
        strides = per_axis(lambda n: packed[n] * array._strides[0], len(wanted))
        return cells.restrided(array, array._offset, wanted, strides)
    assume(cells.is_packed(array), "reshape() of a slice (copy() it first)")
    return cells.restrided(array, array._offset, wanted, packed_strides(wanted))


@replaces(np.roll)
def _roll(a: Any, shift: Any, axis: Any = None) -> Any:
    array = cells.as_view(a)
    if axis is None:
        flat = view(_roll(_flatten(array), shift, 0))
        return cells.build(kind_of(array), array._shape, cells.values(flat))
    if isinstance(axis, tuple):
        rolled = _roll(array, shift[0] if isinstance(shift, tuple) else shift, axis[0])
        rest = shift[1:] if isinstance(shift, tuple) else shift
        return _roll(rolled, rest, axis[1:]) if len(axis) > 1 else rolled
    axis, steps = cells.axis_of(array, axis), operator.index(shift)

    def source(index: Any) -> Any:
        return at(array, cells.replaced(index, axis, (index[axis] - steps) % array._shape[axis]))

    return cells.result(kind_of(array), array._shape, source)


@replaces(np.unravel_index)
def _unravel_index(indices: Any, shape: Any) -> Any:
    number, lengths = operator.index(indices), cells.as_shape(shape)
    if not 0 <= number < size_of(lengths):
        raise ValueError
    strides = packed_strides(lengths)
    return per_axis(lambda n: INT(number // strides[n] % lengths[n]), len(lengths))
