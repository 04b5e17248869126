"""Rearranging arrays. What NumPy gives as a view is a view here too."""

import itertools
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
    read_only,
    reorder,
    size_of,
    view,
)
from outplay.compiler.prelude.library import usually
from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import pure, replaces


def _permuted(array: Any, source_of: Any) -> Any:
    reorder()
    count = len(array._shape)
    shape = per_axis(lambda n: array._shape[source_of(n)], count)
    strides = per_axis(lambda n: array._strides[source_of(n)], count)
    return cells.restrided(array, array._offset, shape, strides)


@replaces(np.transpose)
@member("T", "transpose", of=[np.ndarray])
def _transpose(a: Any, *given: Any, axes: Any = None) -> Any:
    array, axes = cells.as_view(a), given if axes is None else (axes,)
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


@replaces(np.moveaxis)
def _moveaxis(a: Any, source: int, destination: int) -> Any:
    array = cells.as_view(a)
    old, new = cells.axis_of(array, source), cells.axis_of(array, destination)
    others = cells.without(per_axis(lambda n: n, len(array._shape)), old)
    return _permuted(array, lambda n: cells.inserted(others, new, old)[n])


@pure
def _with_new_axes(count: int, axis: Any) -> Any:
    """For each axis of the result, the old one that it is, or None."""
    old = iter(range(count))
    return tuple(
        None if n == 1 else next(old) for n in np.expand_dims(np.zeros((0,) * count), axis).shape
    )


@replaces(np.expand_dims)
def _expand_dims(a: Any, axis: Any) -> Any:
    array = cells.as_view(a)
    sources = _with_new_axes(len(array._shape), axis)
    return array[
        (*per_axis(lambda n: None if sources[n] is None else slice(None), len(sources)), ...)
    ]


def _squeezed(array: Any, axis: int) -> Any:
    if array._shape[axis] != 1:
        raise ValueError
    shape, strides = cells.without(array._shape, axis), cells.without(array._strides, axis)
    return cells.restrided(array, array._offset, shape, strides)


def _squeezed_before(array: Any, end: int) -> Any:
    if end == 0:
        return array
    if usually(array._shape[end - 1] != 1, "squeeze() of a shape that varies"):
        return _squeezed_before(array, end - 1)
    return _squeezed_before(_squeezed(array, end - 1), end - 1)


@replaces(np.squeeze)
@member("squeeze", of=[np.ndarray])
def _squeeze(a: Any, axis: Any = None) -> Any:
    array = cells.as_view(a)
    if axis is None:
        return _squeezed_before(array, len(array._shape))
    return _squeezed(array, cells.axis_of(array, axis))


def at_least(a: Any, count: int) -> Any:
    """With axes of one cell in front."""
    array = cells.as_view(a)
    extra = max(count - len(array._shape), 0)
    return cells.restrided(
        array, array._offset, (1,) * extra + array._shape, (0,) * extra + array._strides
    )


replaces(np.atleast_1d)(lambda a: at_least(a, 1))
replaces(np.atleast_2d)(lambda a: at_least(a, 2))
member("view", of=[np.ndarray])(lambda self: view(self))


@replaces(np.broadcast_to)
def _broadcast_to(array: Any, shape: Any) -> Any:
    source, lengths = cells.as_view(array), cells.as_shape(shape)
    if len(lengths) < len(source._shape) or min(lengths) < 0:
        raise ValueError
    reorder()
    return read_only(cells.stretched(source, lengths))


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
    if isinstance(axis, tuple):
        assume(len(axis) == 2 and (axis[0] - axis[1]) % len(array._shape), "flip() of such axes")
        return _flip(_flip(array, axis[0]), axis[1])
    return _flipped_from(array, 0) if axis is None else _flipped(array, cells.axis_of(array, axis))


replaces(np.flipud)(lambda m: _flip(m, 0))
replaces(np.fliplr)(lambda m: _flip(m, 1))


@replaces(np.rot90)
def _rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> Any:
    array, turns = cells.as_view(m), operator.index(k) % 4
    if len(array._shape) < 2:
        raise ValueError
    one, other = cells.axis_of(array, axes[0]), cells.axis_of(array, axes[1])
    if len(axes) != 2 or one == other:
        raise ValueError
    if turns == 0:
        return array
    if turns == 2:
        return _flipped(_flipped(array, one), other)
    return _swapaxes(_flipped(array, other if turns == 1 else one), one, other)


@replaces(np.diagonal)
@member("diagonal")
def _diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return read_only(writable_diagonal(a, offset, axis1, axis2))


def writable_diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    array, offset = cells.as_view(a), operator.index(offset)
    if len(array._shape) < 2:
        raise ValueError
    one, other = cells.axis_of(array, axis1), cells.axis_of(array, axis2)
    if one == other:
        raise ValueError
    rows, columns = array._shape[one], array._shape[other]
    down, across = array._strides[one], array._strides[other]
    row, column = min(max(-offset, 0), rows), min(max(offset, 0), columns)
    if len(array._shape) > 2:
        reorder()
    low, high = min(one, other), max(one, other)
    return cells.restrided(
        array,
        place(array._offset, (row, column), (down, across)),
        (*cells.without(cells.without(array._shape, high), low), min(rows - row, columns - column)),
        (*cells.without(cells.without(array._strides, high), low), down + across),
    )


@replaces(np.diag)
def _diag(v: Any, k: int = 0) -> Any:
    array = cells.as_view(v)
    if len(array._shape) == 2:
        return _diagonal(array, k)
    if len(array._shape) != 1:
        raise ValueError
    made = np.zeros((len(array) + abs(k), len(array) + abs(k)), array.dtype)
    writable_diagonal(made, k)[:] = array
    return made


@member("flatten")
def _flatten(self: Any, order: str = "C") -> Any:
    array = cells.as_view(self)
    if order == "F":
        return _flatten(array.T)
    cells.require_row_order(order)
    return cells.build(kind_of(array), (size_of(array._shape),), cells.values(array))


@replaces(np.ravel)
@member("ravel")
def _ravel(a: Any) -> Any:
    array = cells.as_view(a)
    if cells.is_packed(array):
        return cells.restrided(array, array._offset, (size_of(array._shape),), (1,))
    return view(_flatten(array))


def _steps_to(array: Any, number: int) -> int:
    """How far a cell is from the first, given its place in row order."""
    packed = packed_strides(array._shape)
    index = per_axis(lambda n: number // packed[n] % array._shape[n], len(packed))
    return place(0, index, array._strides)


def _keeps_breaks(array: Any, new_packed: Any) -> bool:
    """Whether each break in the cells' even spacing falls between two of the new axes."""
    packed = packed_strides(array._shape)
    step = _steps_to(array, 1)
    inner = 1
    for axis in range(len(packed) - 1, -1, -1):
        if array._shape[axis] > 1:
            if array._strides[axis] != step * inner and packed[axis] not in new_packed:
                return False
            step, inner = array._strides[axis], array._shape[axis]
    return True


@replaces(np.reshape)
@member("reshape")
def _reshape(a: Any, *given: Any, shape: Any = None) -> Any:
    array = cells.as_view(a)
    asked = cells.as_shape(shape if shape is not None else given[0] if len(given) == 1 else given)
    size, fixed = size_of(array._shape), size_of(per_axis(lambda n: abs(asked[n]), len(asked)))
    wanted = per_axis(lambda n: size // max(fixed, 1) if asked[n] == -1 else asked[n], len(asked))
    if size_of(wanted) != size or asked.count(-1) > (fixed > 0):
        raise ValueError
    packed = packed_strides(wanted)
    if len(array._shape) == 1:
        strides = per_axis(lambda n: packed[n] * array._strides[0], len(wanted))
        return cells.restrided(array, array._offset, wanted, strides)
    if usually(cells.is_packed(array), "reshape() of a slice") or size == 0:
        return cells.restrided(array, array._offset, wanted, packed)
    if not _keeps_breaks(array, packed):
        return view(cells.build(kind_of(array), wanted, cells.values(array)))
    strides = per_axis(lambda n: _steps_to(array, packed[n]), len(wanted))
    return cells.restrided(array, array._offset, wanted, strides)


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
    lengths = cells.as_shape(shape)
    if not cells.is_single(indices):
        numbers, steps = np.asarray(indices).astype(int), packed_strides(lengths)
        assume(kind_of(np.asarray(indices)).letter in "iu", "indices that aren't ints")
        if ((numbers < 0) | (numbers >= size_of(lengths))).any():
            raise ValueError
        return per_axis(lambda n: numbers // steps[n] % lengths[n], len(lengths))
    number = operator.index(indices)
    if not 0 <= number < size_of(lengths):
        raise ValueError
    strides = packed_strides(lengths)
    return per_axis(lambda n: INT(number // strides[n] % lengths[n]), len(lengths))


@replaces(np.ravel_multi_index)
def _ravel_multi_index(multi_index: Any, dims: Any) -> Any:
    lengths = cells.as_shape(dims)
    if len(multi_index) != len(lengths):
        raise ValueError
    strides = packed_strides(lengths)

    def term(axis: int) -> Any:
        index = cells.as_view(multi_index[axis])
        assume(kind_of(index).letter in "iu", "indices that aren't ints")
        if not all(0 <= number < lengths[axis] for number in cells.values(index)):
            raise ValueError
        return cells.result(INT, index._shape, lambda n: at(index, n) * strides[axis])

    return sum(per_axis(term, len(lengths)))


def _split(ary: Any, cuts: Any, axis: int, must_be_even: bool) -> Any:
    array = cells.as_view(ary)
    axis = cells.axis_of(array, axis)
    length = array._shape[axis]
    if cells.is_single(cuts):
        assume(cuts > 0, "splitting into no parts")
        size, spare = divmod(length, operator.index(cuts))
        if must_be_even and spare:
            raise ValueError
        bounds = [n * size + min(n, spare) for n in range(cuts + 1)]
    else:
        bounds = [0, *map(operator.index, cuts), length]
    before = (slice(None),) * axis
    return [array[(*before, slice(*pair))] for pair in itertools.pairwise(bounds)]


replaces(np.split)(
    lambda ary, indices_or_sections, axis=0: _split(ary, indices_or_sections, axis, True)
)
replaces(np.array_split)(
    lambda ary, indices_or_sections, axis=0: _split(ary, indices_or_sections, axis, False)
)
replaces(np.vsplit)(lambda ary, cuts: _split(ary, cuts, 0 if np.ndim(ary) > 1 else 2, True))
replaces(np.hsplit)(lambda ary, cuts: _split(ary, cuts, 1 if np.ndim(ary) > 1 else 0, True))
