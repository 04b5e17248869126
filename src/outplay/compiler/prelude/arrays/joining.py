"""Joining arrays, and padding them."""

from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise
from outplay.compiler.prelude.arrays.primitives import (
    at,
    kind_of,
    nesting,
    per_axis,
    view,
)
from outplay.compiler.prelude.primitives import is_known, unsupported
from outplay.compiler.prelude.registry import replaces


def _joined(first: Any, second: Any, axis: int) -> Any:
    if cells.without(first._shape, axis) != cells.without(second._shape, axis):
        raise ValueError
    kind, cut = elementwise.common_kind(kind_of(first), kind_of(second)), first._shape[axis]

    def source(index: Any) -> Any:
        if index[axis] < cut:
            return cells.cast(kind, at(first, index))
        return cells.cast(kind, at(second, cells.replaced(index, axis, index[axis] - cut)))

    shape = cells.replaced(first._shape, axis, cut + second._shape[axis])
    return cells.result(kind, shape, source)


@replaces(np.concatenate)
def _concatenate(arrays: Any, axis: int = 0) -> Any:
    if isinstance(arrays, list) and not is_known(len(arrays)):
        return _concatenate_list(arrays, axis)
    first = cells.as_view(arrays[0])
    if len(arrays) == 1:
        return cells.copied(first)
    rest = cells.as_view(arrays[1] if len(arrays) == 2 else _concatenate(arrays[1:], axis))
    if len(first._shape) != len(rest._shape):
        raise ValueError
    return _joined(first, rest, cells.axis_of(first, axis))


def _concatenate_list(arrays: list[Any], axis: int) -> Any:
    axes = nesting(arrays)[0] - 1
    if axes == 1 and axis in (0, -1):
        return cells.converted([cell for part in arrays for cell in part], None)
    if len(arrays) == 0:
        raise ValueError
    made = view(cells.copied(cells.as_view(arrays[0])))
    for part in arrays[1:]:
        made = view(_joined(made, cells.as_view(part), cells.axis_of(made, axis)))
    return made


@replaces(np.hstack)
def _hstack(tup: Any) -> Any:
    return _concatenate(tup, 0 if nesting(tup)[0] == 2 else 1)


@replaces(np.vstack)
def _vstack(tup: Any) -> Any:
    return _stack(tup) if nesting(tup)[0] == 2 else _concatenate(tup, 0)


@replaces(np.append)
def _append(arr: Any, values: Any) -> Any:
    made = view(
        _joined(view(cells.as_view(arr).flatten()), view(cells.as_view(values).flatten()), 0)
    )
    return cells.restrided(made, 0, (len(made._cells),), (1,))  # in a loop, its length must vary


@replaces(np.stack)
def _stack(arrays: Any) -> Any:
    return cells.converted(arrays, None)


def _margins(width: Any, axis: int) -> Any:
    own = width[axis] if nesting(width)[0] == 2 else width
    before, after = own if nesting(own)[0] == 1 else (own, own)
    if before < 0 or after < 0:
        raise ValueError
    return cells.as_shape((before, after))


@replaces(np.pad)
def _pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    if mode != "constant" or nesting(constant_values)[0] > 0:
        unsupported("np.pad() with anything but one constant", "assign into a larger array")
    source = cells.as_view(array)
    axes, lengths = len(source._shape), source._shape
    margins = per_axis(lambda n: _margins(pad_width, n), axes)
    made = np.full(
        per_axis(lambda n: margins[n][0] + lengths[n] + margins[n][1], axes),
        constant_values,
        source.dtype,
    )
    made[per_axis(lambda n: slice(margins[n][0], margins[n][0] + lengths[n]), axes)] = source
    return made
