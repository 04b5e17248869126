"""Taking, putting, inserting, deleting and repeating cells."""

import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, shaping
from outplay.compiler.prelude.arrays.kinds import BOOL, INT, OBJECT, member
from outplay.compiler.prelude.arrays.primitives import (
    at,
    kind_of,
    nesting,
    per_axis,
    position,
    reorder,
    size_of,
    view,
)
from outplay.compiler.prelude.arrays.shaping import writable_diagonal
from outplay.compiler.prelude.primitives import assume, item, unsupported
from outplay.compiler.prelude.registry import replaces


def _rearranged(array: Any, axis: int, length: int, source_of: Any) -> Any:
    """A new array whose `n`th layer along the axis is the old one's `source_of(n)`th."""
    return cells.result(
        kind_of(array),
        cells.replaced(array._shape, axis, length),
        lambda index: at(array, cells.replaced(index, axis, source_of(index[axis]))),
    )


def _integers(numbers: Any) -> Any:
    assume(nesting(numbers)[1].letter in "iu", "indices or counts that aren't ints")
    return view(np.asarray(numbers, INT.dtype))


@replaces(np.take)
@member("take", of=[np.ndarray])
def _take(a: Any, indices: Any, axis: Any = None) -> Any:
    array, axis = cells.along(a, axis)
    return array[(*(slice(None),) * axis, _integers(indices))]


@replaces(np.put)
@member("put", of=[np.ndarray])
def _put(a: Any, ind: Any, v: Any) -> None:
    array, new = view(a), cells.flat(view(np.array(v, a.dtype)))
    assume(len(new) > 0, "put() of nothing")
    for number, where in enumerate(cells.values(_integers(ind))):
        index = np.unravel_index(position(where, size_of(array._shape)), array._shape)
        array[index] = at(new, (number % len(new),))


@replaces(np.putmask, np.place)
def _putmask(a: Any, mask: Any, values: Any, /) -> None:
    if not cells.is_single(values):
        unsupported("putmask() or place() of several values", "assign to array[mask]")
    a[np.asarray(mask, bool)] = values


@replaces(np.copyto)
def _copyto(dst: Any, src: Any) -> None:
    assume(kind_of(src) is kind_of(dst), "copyto() from another dtype")
    dst[...] = src


@replaces(np.fill_diagonal)
def _fill_diagonal(a: Any, val: Any) -> None:
    if view(a).ndim != 2 or not cells.is_single(val):
        unsupported("fill_diagonal() with anything but a matrix and one value", "use a loop")
    writable_diagonal(a)[:] = val


@replaces(np.delete)
def _delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    array, axis = cells.along(arr, axis)
    length = array._shape[axis]
    if isinstance(obj, int | np.integer) and not isinstance(obj, bool):
        gone = position(obj, length)
        return _rearranged(array, axis, max(length - 1, 0), lambda n: n + (n >= gone))
    is_kept = np.ones(length, bool)
    if not isinstance(obj, slice):
        is_mask = nesting(obj)[1] is BOOL
        assume(not is_mask or np.shape(obj) == (length,), "delete() with such a mask")
        obj = np.asarray(obj) if is_mask else _integers(obj)
    is_kept[obj] = False
    if len(array._shape) > 1:
        reorder()
    kept = np.flatnonzero(is_kept).tolist()
    return _rearranged(array, axis, len(kept), lambda n: item(kept, n))


@replaces(np.insert)
def _insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Any:
    array, axis = cells.along(arr, axis)
    if isinstance(obj, bool) or not isinstance(obj, int | np.integer):
        unsupported("np.insert() at several places", "insert at one at a time")
    length, number = array._shape[axis], operator.index(obj)
    if not -length <= number <= length:
        raise IndexError
    cut = number + length if number < 0 else number
    if cells.is_single(values) and kind_of(array) is not OBJECT:
        cell = cells.cast(kind_of(array), cells.plain(values))
        return cells.result(
            kind_of(array),
            cells.replaced(array._shape, axis, length + 1),
            lambda n: (
                cell
                if n[axis] == cut
                else at(array, cells.replaced(n, axis, n[axis] - (n[axis] > cut)))
            ),
        )
    given = shaping.at_least(np.array(values, array.dtype), len(array._shape))
    count = given._shape[0]
    turned = cells.restrided(
        given,
        given._offset,
        cells.inserted(given._shape[1:], axis, count),
        cells.inserted(given._strides[1:], axis, given._strides[0]),
    )
    new = cells.stretched(turned, cells.replaced(array._shape, axis, count))

    def source(index: Any) -> Any:
        n = index[axis]
        if cut <= n < cut + count:
            return at(new, cells.replaced(index, axis, n - cut))
        return at(array, cells.replaced(index, axis, n if n < cut else n - count))

    return cells.result(kind_of(array), cells.replaced(array._shape, axis, length + count), source)


@replaces(np.repeat)
@member("repeat")
def _repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    array, axis = cells.along(a, axis)
    length = array._shape[axis]
    if cells.is_single(repeats):
        times = operator.index(repeats)
        assume(times >= 0, "a negative count")
        return _rearranged(array, axis, length * times, lambda n: n // times)
    counts = cells.stretched(_integers(repeats), (length,))
    if any(count < 0 for count in cells.values(counts)):
        raise ValueError
    sources = [n for n, count in enumerate(cells.values(counts)) for _ in range(count)]
    return _rearranged(array, axis, len(sources), lambda n: item(sources, n))


@replaces(np.tile)
def _tile(A: Any, reps: Any) -> Any:
    given = cells.as_shape(reps)
    array = shaping.at_least(A, len(given))
    old, axes = array._shape, len(array._shape)
    times = (1,) * (axes - len(given)) + given
    assume(min(times) >= 0, "a negative count")
    return cells.result(
        kind_of(array),
        per_axis(lambda n: old[n] * times[n], axes),
        lambda index: at(array, per_axis(lambda n: index[n] % old[n], axes)),
    )


def _triangle(m: Any, is_kept: Any) -> Any:
    array = cells.as_view(m)
    kind = kind_of(array)
    if len(array._shape) < 2 or not kind.is_boxed:
        unsupported("triu() or tril() of anything but matrices of numbers", "use a loop")
    return cells.result(
        kind,
        array._shape,
        lambda n: at(array, n) if is_kept(n[-1] - n[-2]) else cells.cast(kind, 0),
    )


replaces(np.triu)(lambda m, k=0: _triangle(m, lambda offset: offset >= k))
replaces(np.tril)(lambda m, k=0: _triangle(m, lambda offset: offset <= k))


@replaces(np.take_along_axis)
def _take_along_axis(arr: Any, indices: Any, axis: int = -1) -> Any:
    array, axis = cells.along(arr, axis)
    chosen = _integers(indices)
    assume(
        cells.without(chosen._shape, axis) == cells.without(array._shape, axis),
        "broadcasting in take_along_axis()",
    )
    return cells.result(
        kind_of(array),
        chosen._shape,
        lambda n: at(array, cells.replaced(n, axis, position(at(chosen, n), array._shape[axis]))),
    )


@replaces(np.kron)
def _kron(a: Any, b: Any) -> Any:
    first, second = cells.as_view(a), cells.as_view(b)
    if len(first._shape) != 2 or len(second._shape) != 2:
        unsupported("np.kron() of anything but matrices", "use repeat()")
    return first.repeat(second._shape[0], 0).repeat(second._shape[1], 1) * _tile(
        second, first._shape
    )


@replaces(np.ufunc.at)
def _at(ufunc: Any, a: Any, indices: Any, b: Any) -> None:
    if a.ndim != 1 or not cells.is_single(b):
        unsupported("at() with anything but one axis and one value", "use a loop")
    places = _integers(indices)
    if not all(-len(a) <= n < len(a) for n in cells.values(places)):
        raise IndexError
    for where in cells.values(places):
        made = ufunc(a[where], b)
        assume(kind_of(made) is kind_of(a), "at() with another dtype")
        a[where] = made
