"""Functions that work along one axis, such as sorting, and windows over any."""

import bisect
import itertools
import math
import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import BOOL, INT, OBJECT, member
from outplay.compiler.prelude.arrays.primitives import (
    at,
    fresh,
    indexes,
    kind_of,
    packed_strides,
    per_axis,
    place,
    read_only,
    reorder,
    strided,
    view,
)
from outplay.compiler.prelude.primitives import assume, unsupported
from outplay.compiler.prelude.registry import replaces


def line_of(a: Any) -> Any:
    array = cells.as_view(a)
    if len(array._shape) != 1:
        unsupported("this function of an array that isn't 1-D", "apply it to each row")
    return array


def _ordered(array: Any) -> list[Any]:
    _require_order(array)
    return sorted(cells.values(array))


def _require_order(array: Any) -> None:
    assume(kind_of(array) is not OBJECT, "sorting an array of objects")
    if kind_of(array).letter == "f":
        is_plain = all(x == x and (x != 0 or math.copysign(1, x) > 0) for x in cells.values(array))
        assume(is_plain, "sorting an array with NaN or -0.0")


def _line_by_line(array: Any, axis: int, kind: Any, function: Any) -> Any:
    """`function` gives as many cells as each line along the axis has."""
    if len(array._shape) == 1:
        return cells.build(kind, array._shape, function(array))
    length, step = array._shape[axis], array._strides[axis]
    others, steps = cells.without(array._shape, axis), cells.without(array._strides, axis)
    found = [
        cell
        for index in indexes(others)
        for cell in function(
            cells.restrided(array, place(array._offset, index, steps), (length,), (step,))
        )
    ]
    strides = cells.inserted(packed_strides((*others, length))[:-1], axis, 1)
    return cells.copied(strided(kind, found, 0, array._shape, strides))


@replaces(np.sort)
def _sort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    array, axis = cells.along(a, axis)
    return _line_by_line(array, axis, kind_of(array), _ordered)


@member("sort", of=[np.ndarray])
def _sort_in_place(self: Any, axis: int = -1, kind: Any = None) -> None:
    self[...] = _sort(self, operator.index(axis))


@replaces(np.argsort)
@member("argsort", of=[np.ndarray])
def _argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: bool = False) -> Any:
    array, axis = cells.along(a, axis)

    def ranked(line: Any) -> list[int]:
        _require_order(line)
        order = sorted(range(len(line)), key=lambda n: at(line, (n,)))
        if not stable and kind not in ("stable", "mergesort"):
            # How NumPy's default breaks a tie depends on the processor.
            pairs = itertools.pairwise(order)
            is_strict = all(at(line, (m,)) != at(line, (n,)) for m, n in pairs)
            assume(is_strict, 'argsort() with ties (pass kind="stable")')
        return order

    return _line_by_line(array, axis, INT, ranked)


@replaces(np.unique)
def _unique(ar: Any, *, return_counts: bool = False, axis: Any = None) -> Any:
    array = cells.as_view(ar)
    if axis is not None and (axis != 0 or len(array._shape) != 2):
        unsupported("np.unique() of anything but cells or the rows of a matrix", "use a set")
    _require_order(array)
    ordered = sorted(cells.values(array) if axis is None else array.tolist())
    starts = [n for n, cell in enumerate(ordered) if n == 0 or cell != ordered[n - 1]]
    found = [cell for n in starts for cell in ((ordered[n],) if axis is None else ordered[n])]
    kept = fresh(kind_of(array), found, (len(starts), *(() if axis is None else array._shape[1:])))
    if not return_counts:
        return kept
    counts = [end - start for start, end in itertools.pairwise([*starts, len(ordered)])]
    return kept, fresh(INT, counts, (len(starts),))


replaces(np.union1d)(lambda ar1, ar2: np.unique(np.concatenate((ar1, ar2), None)))


@replaces(np.setdiff1d)
def _setdiff1d(ar1: Any, ar2: Any) -> Any:
    members = np.unique(ar1)
    return members[np.isin(members, ar2, invert=True)]


@replaces(np.intersect1d)
def _intersect1d(ar1: Any, ar2: Any) -> Any:
    members = np.union1d(ar1, ar2)
    return members[np.isin(members, ar1) & np.isin(members, ar2)]


@replaces(np.median)
def _median(a: Any) -> Any:
    line = np.sort(a, None)
    assume(len(line) > 0, "the median of an empty array")
    return line[len(line) - 1 >> 1 : (len(line) >> 1) + 1].mean()


@replaces(np.searchsorted)
@member("searchsorted", of=[np.ndarray])
def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    line, wanted = line_of(a), cells.as_view(v)
    ordered = _ordered(line)
    _require_order(wanted)
    assume(ordered == line.tolist() and side in ("left", "right"), "searchsorted() out of order")
    find = bisect.bisect_left if side == "left" else bisect.bisect_right
    return cells.result(INT, wanted._shape, lambda index: find(ordered, at(wanted, index)))


@replaces(np.diff)
def _diff(a: Any, *, axis: int = -1) -> Any:
    array = cells.as_view(a)
    before = (slice(None),) * cells.axis_of(array, axis)
    later, earlier = array[(*before, slice(1, None))], array[(*before, slice(-1))]
    return later != earlier if kind_of(array) is BOOL else later - earlier


@replaces(np.apply_along_axis)
def _apply_along_axis(func1d: Any, axis: int, arr: Any, *given: Any) -> Any:
    array = cells.as_view(arr)
    axis = cells.axis_of(array, axis)
    others, steps = cells.without(array._shape, axis), cells.without(array._strides, axis)
    shape, strides = (array._shape[axis],), (array._strides[axis],)
    lines = (
        cells.restrided(array, place(array._offset, n, steps), shape, strides)
        for n in indexes(others)
    )
    results = [np.array(func1d(line, *given)) for line in lines]
    if len(results) == 0:
        raise ValueError
    made = view(np.array(results, results[0].dtype))
    if len(made._shape) == 1:
        return made.reshape(others)
    if len(made._shape) > 2:
        unsupported("apply_along_axis() of a function that gives a matrix", "use a loop")
    return np.moveaxis(made.reshape((*others, made._shape[1])), -1, axis)


@replaces(np.bincount)
def _bincount(x: Any, *, minlength: int = 0) -> Any:
    line = line_of(x)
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
    return read_only(cells.restrided(array, array._offset, outer + window, strides + inner))


@replaces(np.trim_zeros)
def _trim_zeros(filt: Any, trim: str = "fb") -> Any:
    kept = np.flatnonzero(line_of(filt)).tolist()
    assume(trim in ("f", "b", "fb"), "trim_zeros() with this option")
    if not kept:
        return filt[:0]
    return filt[kept[0] if "f" in trim else 0 : kept[-1] + 1 if "b" in trim else len(filt)]


@replaces(np.unpackbits)
def _unpackbits(a: Any) -> Any:
    line = cells.flat(cells.as_view(a))
    if line.dtype != np.uint8:
        raise TypeError
    bits = (byte >> 7 - n & 1 for byte in cells.values(line) for (n,) in indexes((8,)))
    return cells.build(kind_of(line), (8 * len(line),), bits)


@replaces(np.packbits)
def _packbits(a: Any) -> Any:
    line = cells.flat(cells.as_view(a))
    if kind_of(line).letter not in "biu":
        raise TypeError
    made = np.zeros(len(line) + 7 >> 3, np.uint8)
    for n, cell in enumerate(cells.values(line)):
        made[n >> 3] |= bool(cell) << 7 - (n & 7)
    return made
