"""Functions of arrays with one axis, and windows over any."""

import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise
from outplay.compiler.prelude.arrays.kinds import BOOL, INT
from outplay.compiler.prelude.arrays.primitives import (
    at,
    fresh,
    kind_of,
    per_axis,
    position,
    reorder,
)
from outplay.compiler.prelude.primitives import assume, unsupported
from outplay.compiler.prelude.registry import replaces


def _line(a: Any) -> Any:
    array = cells.as_view(a)
    if len(array._shape) != 1:
        unsupported("this function of an array that isn't 1-D", "apply it to each row")
    return array


def _ordered(array: Any) -> list[Any]:
    assume(all(cell == cell for cell in cells.values(array)), "NaN in an array")
    return sorted(cells.values(array))


@replaces(np.sort)
def _sort(a: Any) -> Any:
    line = _line(a)
    return cells.build(kind_of(line), line._shape, _ordered(line))


@replaces(np.unique)
def _unique(ar: Any) -> Any:
    array = cells.as_view(ar)
    ordered = _ordered(array)
    kept = [cell for n, cell in enumerate(ordered) if n == 0 or cell != ordered[n - 1]]
    return fresh(kind_of(array), kept, (len(kept),))


@replaces(np.diff)
def _diff(a: Any) -> Any:
    array = cells.as_view(a)
    later, earlier = array[..., 1:], array[..., :-1]
    return later != earlier if kind_of(array) is BOOL else later - earlier


@replaces(np.delete)
def _delete(arr: Any, obj: Any) -> Any:
    line = _line(arr)
    if isinstance(obj, bool) or not isinstance(obj, int | np.integer):
        unsupported("np.delete() of several cells", "select the others with a mask")
    gone = position(obj, len(line))
    kept = [cell for n, cell in enumerate(cells.values(line)) if n != gone]
    return fresh(kind_of(line), kept, (len(kept),))


@replaces(np.bincount)
def _bincount(x: Any, *, minlength: int = 0) -> Any:
    line = _line(x)
    if minlength < 0 or any(operator.index(cell) < 0 for cell in cells.values(line)):
        raise ValueError
    counts = [0] * max(minlength, max(cells.values(line), default=-1) + 1)
    for cell in cells.values(line):
        counts[cell] += 1
    return fresh(INT, counts, (len(counts),))


@replaces(np.lib.stride_tricks.sliding_window_view)
def _windows(x: Any, window_shape: Any, axis: Any = None) -> Any:
    array, window = cells.as_view(x), cells.as_shape(window_shape)
    if len(window) != (len(array._shape) if axis is None else 1):
        raise ValueError
    reorder()
    shape, strides = array._shape, array._strides
    if axis is None:
        outer, inner = per_axis(lambda n: shape[n] - window[n] + 1, len(shape)), strides
    else:
        axis = cells.axis_of(array, axis)
        outer, inner = cells.replaced(shape, axis, shape[axis] - window[0] + 1), (strides[axis],)
    if min(outer) < 1 or min(window) < 0:
        raise ValueError
    return cells.restrided(array, array._offset, outer + window, strides + inner)


@replaces(np.convolve)
def _convolve(a: Any, v: Any, mode: str = "full") -> Any:
    first, second = _line(a), _line(v)
    kind = elementwise.common_kind(kind_of(first), kind_of(second))
    short, long = min(len(first), len(second)), max(len(first), len(second))
    if short == 0 or mode not in ("full", "same", "valid"):
        raise ValueError
    start = 0 if mode == "full" else short - 1 if mode == "valid" else (short - 1) // 2
    count = long + short - 1 if mode == "full" else long - short + 1 if mode == "valid" else long

    def total(index: Any) -> Any:
        end, found = start + index[0], 0
        for n in range(max(end - len(second) + 1, 0), min(end + 1, len(first))):
            term = at(first, (n,)) * at(second, (end - n,))
            assume(term == int(term), "np.convolve() of fractions")
            found = cells.cast(INT, found + int(term))
        return cells.cast(kind, found)

    return cells.result(kind, (count,), total)
