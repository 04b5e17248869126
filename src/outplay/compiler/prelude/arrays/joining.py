"""Joining arrays, and padding them."""

from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise
from outplay.compiler.prelude.arrays.kinds import FLOAT, INT
from outplay.compiler.prelude.arrays.primitives import (
    at,
    deepest,
    fresh,
    kind_of,
    nesting,
    packed_strides,
    per_axis,
    size_of,
    view,
)
from outplay.compiler.prelude.primitives import assume, each_class, is_known, unsupported
from outplay.compiler.prelude.registry import replaces


def _joined(first: Any, second: Any, axis: int) -> Any:
    if cells.without(first._shape, axis) != cells.without(second._shape, axis):
        raise ValueError
    kind = elementwise.checked(elementwise.common_kind(kind_of(first), kind_of(second)))
    cut = first._shape[axis]

    def source(index: Any) -> Any:
        if index[axis] < cut:
            return cells.cast(kind, at(first, index))
        return cells.cast(kind, at(second, cells.replaced(index, axis, index[axis] - cut)))

    shape = cells.replaced(first._shape, axis, cut + second._shape[axis])
    return cells.result(kind, shape, source)


def _joined_all(arrays: Any, axis: int, prepare: Any) -> Any:
    """`prepare` makes a view of each part."""
    if not is_known(len(arrays)) or isinstance(arrays, np.ndarray):
        return _joined_list(arrays, axis, prepare)
    if len(arrays) == 0:
        raise ValueError
    if len(arrays) == 1:
        return cells.copied(_part(arrays[0], prepare))
    first = _part(arrays[0], prepare)
    is_pair = len(arrays) == 2
    rest = _part(arrays[1], prepare) if is_pair else view(_joined_all(arrays[1:], axis, prepare))
    if len(first._shape) != len(rest._shape) or len(first._shape) == 0:
        raise ValueError
    return _joined(first, rest, cells.axis_of(first, axis))


def _part(value: Any, prepare: Any) -> Any:
    return view(prepare(value))


def _joined_list(arrays: Any, axis: int, prepare: Any) -> Any:
    """The cells are gathered with `axis` first, so that each part's are together."""
    kind = deepest(arrays)[1]
    found: list[Any] = []
    shapes: list[Any] = []

    def add(array: Any) -> bool:
        if len(array._shape) == 0:
            raise ValueError
        own = cells.axis_of(array, axis)
        shape = (array._shape[own], *cells.without(array._shape, own))
        strides = (array._strides[own], *cells.without(array._strides, own))
        assume(elementwise.common_kind(kind_of(array), kind) is kind, cells.GUESSED_DTYPE)
        for cell in cells.values(cells.restrided(array, array._offset, shape, strides)):
            found.append(cells.cast(kind, cell))
        shapes.append(shape)
        return kind_of(array) is kind

    is_right = False
    for part in arrays:
        is_right |= each_class(lambda one: add(_part(one, prepare)), part)
    if len(shapes) == 0 or any(shape[1:] != shapes[0][1:] for shape in shapes):
        raise ValueError
    assume(is_right, cells.GUESSED_DTYPE)
    others = cells.as_shape(shapes[0][1:])
    made = view(fresh(kind, found, (sum(shape[0] for shape in shapes), *others)))
    return _first_axis_at(made, axis)


def _first_axis_at(made: Any, axis: int) -> Any:
    axis = cells.axis_of(made, axis)
    if axis == 0:
        return made
    shape = cells.inserted(made._shape[1:], axis, made._shape[0])
    strides = cells.inserted(made._strides[1:], axis, made._strides[0])
    return cells.copied(cells.restrided(made, 0, shape, strides))


@replaces(np.concatenate)
def _concatenate(arrays: Any, axis: Any = 0) -> Any:
    if axis is None:
        return _joined_all(arrays, 0, np.ravel)
    return _joined_all(arrays, axis, cells.as_view)


@replaces(np.hstack)
def _hstack(tup: Any) -> Any:
    return _joined_all(tup, 0 if deepest(tup)[0] <= 2 else 1, np.atleast_1d)


replaces(np.vstack)(lambda tup: _joined_all(tup, 0, np.atleast_2d))
replaces(np.dstack)(lambda tup: _joined_all(tup, 2, _as_solid))
replaces(np.column_stack)(lambda tup: _joined_all(tup, 1, _as_columns))


def _as_solid(value: Any) -> Any:
    array = np.atleast_2d(value)
    return array[:, :, None] if array.ndim == 2 else array


def _as_columns(value: Any) -> Any:
    array = np.atleast_1d(value)
    return array[:, None] if array.ndim == 1 else array


@replaces(np.append)
def _append(arr: Any, values: Any, axis: Any = None) -> Any:
    return each_class(lambda new: _appended(np.asarray(arr), new, axis), np.asarray(values))


def _appended(old: Any, new: Any, axis: Any) -> Any:
    return each_class(lambda one: _varying(view(np.concatenate((one, new), axis)), axis), old)


def _varying(made: Any, axis: Any) -> Any:
    """In a loop, the length must vary, or each pass would find a new shape."""
    axis = 0 if axis is None else cells.axis_of(made, axis)
    length = len(made._cells) // max(size_of(cells.without(made._shape, axis)), 1)
    shape = cells.replaced(made._shape, axis, max(length, made._shape[axis]))
    return cells.restrided(made, 0, shape, packed_strides(shape))


@replaces(np.stack)
def _stack(arrays: Any, axis: int = 0) -> Any:
    if len(arrays) == 0:
        raise ValueError
    made = cells.converted(arrays, None)
    return made if axis == 0 else _first_axis_at(view(made), axis)


def _margins(width: Any, axis: int) -> Any:
    own = width[axis if len(width) > 1 else 0] if nesting(width)[0] == 2 else width
    assume(nesting(own)[0] == 0 or len(own) <= 2, "np.pad() with such widths")
    before, after = (own[0], own[-1]) if nesting(own)[0] == 1 else (own, own)
    if before < 0 or after < 0:
        raise ValueError
    return cells.as_shape((before, after))


@replaces(np.pad)
def _pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    if mode not in ("constant", "edge", "wrap") or nesting(constant_values)[0] > 0:
        unsupported("np.pad() in this way", "assign into a larger array")
    source = cells.as_view(array)
    axes, lengths = len(source._shape), source._shape
    margins = per_axis(lambda n: _margins(pad_width, n), axes)
    shape = per_axis(lambda n: margins[n][0] + lengths[n] + margins[n][1], axes)
    if mode == "constant":
        made = np.full(shape, constant_values, source.dtype)
        made[per_axis(lambda n: slice(margins[n][0], margins[n][0] + lengths[n]), axes)] = source
        return made
    assume(size_of(lengths) > 0, "padding an empty array")

    def inside(number: int, length: int) -> int:
        return number % length if mode == "wrap" else min(max(number, 0), length - 1)

    def cell(index: Any) -> Any:
        return at(source, per_axis(lambda n: inside(index[n] - margins[n][0], lengths[n]), axes))

    return cells.result(kind_of(source), shape, cell)


@replaces(type(np.r_).__getitem__)
def _by_subscript(joiner: Any, key: Any) -> Any:
    parts = key if isinstance(key, tuple) else (key,)
    assume(deepest(parts)[1] in (INT, FLOAT) and joiner.matrix is False, "np.r_ or np.c_ of these")
    assume(
        all(kind_of(part) in (None, int, float, INT, FLOAT) for part in parts),
        "np.r_ or np.c_ of these",
    )
    return np.column_stack(parts) if joiner.axis == -1 else _joined_all(parts, 0, np.atleast_1d)
