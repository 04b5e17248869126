"""Sums, tests, extremes and searches, over a whole array or along one axis."""

import functools
import math
import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import BOOL, FLOAT, INT, OBJECT, SINGLE, UINT, member
from outplay.compiler.prelude.arrays.primitives import (
    all_in_row_order,
    at,
    fresh,
    indexes,
    kind_of,
    packed_strides,
    per_axis,
    place,
    reorder,
    size_of,
    view,
)
from outplay.compiler.prelude.primitives import assume, each_class, item, successor, unsupported
from outplay.compiler.prelude.registry import pure, replaces

_BLOCK = 128


def reduced(a: Any, axis: Any, kind_from: Any, reduce: Any, keepdims: bool = False) -> Any:
    source = a if isinstance(a, np.ndarray | np.generic) else cells.converted(a, None)
    made = each_class(_reduced_one, source, axis, kind_from, reduce)
    if not keepdims:
        return made
    asked, count = axis if isinstance(axis, tuple) else (axis,), source.ndim
    gone = per_axis(lambda n: axis is None or n in asked or n - count in asked, count)
    return np.reshape(made, per_axis(lambda n: 1 if gone[n] else source.shape[n], count))


def _reduced_one(a: Any, axis: Any, kind_from: Any, reduce: Any) -> Any:
    array = cells.as_view(a)
    kind = kind_from(kind_of(array))
    if axis is None:
        return cells.boxed(kind, cells.cast(kind, reduce(array)))
    asked = axis if isinstance(axis, tuple) else (axis,)
    axes = per_axis(lambda n: cells.axis_of(array, asked[n]), len(asked))
    every = per_axis(lambda n: n, len(array._shape))
    others = cells.without(every, axes[0]) if len(axes) == 1 else _others(len(every), axes)
    shape, strides = _taken(array._shape, axes), _taken(array._strides, axes)
    steps = _taken(array._strides, others)

    def along(index: Any) -> Any:
        line = cells.restrided(array, place(array._offset, index, steps), shape, strides)
        return cells.cast(kind, reduce(line))

    return cells.result(kind, _taken(array._shape, others), along)


@pure
def _others(count: int, axes: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(axes)) < len(axes):
        raise ValueError
    return tuple([axis for axis in range(count) if axis not in axes])


def _taken(items: Any, axes: Any) -> Any:
    return per_axis(lambda n: items[axes[n]], len(axes))


def _widest(kind: Any) -> Any:
    if kind.letter == "U":
        unsupported("adding up an array of text", "use a loop")
    return kind if kind.letter in "fO" else UINT if kind.letter == "u" else INT


def total_of(kind: Any, terms: Any) -> Any:
    """NumPy adds floats in an order of its own, which can't matter if nothing is rounded."""
    if kind.letter != "f":
        total = 0
        for term in terms:
            total += term
        return total
    whole, size, scale = 0.0, 0.0, 4096 if kind is FLOAT else 16
    for term in terms:
        if abs(term) < math.inf:
            size += abs(term)
            is_exact = size < 2 ** (36 if kind is FLOAT else 19) and term * scale == int(
                term * scale
            )
            assume(is_exact, "a NumPy sum of floats that rounds (use sum(array.flat))")
        whole += term
    return whole


def _total(array: Any) -> Any:
    if kind_of(array) is OBJECT and size_of(array._shape) > 0:
        assume(len(array._shape) == 1 or all_in_row_order(), "a sum of objects out of order")
        return functools.reduce(operator.add, cells.values(array))
    return total_of(kind_of(array), cells.values(array))


def _pairwise(numbers: Any, start: int, step: int, count: int, splits: int) -> Any:
    """In NumPy's order: eight running sums within a block, and longer runs by halves."""
    if count > _BLOCK and splits > 0:
        half = count // 16 * 8
        first = _pairwise(numbers, start, step, half, splits - 1)
        return first + _pairwise(numbers, start + half * step, step, count - half, splits - 1)
    assume(count <= _BLOCK, "a NumPy sum of so many floats")
    whole, total = count // 8 * 8, 0.0
    if whole:
        lanes = [0.0 for _ in indexes((8,))]
        for (n,) in indexes((whole,)):
            lanes[n & 7] += item(numbers, place(start, (n,), (step,)))
        a, b, c, d, e, f, g, h = lanes
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for (n,) in indexes((count - whole,)):
        total += item(numbers, place(start, (whole + n,), (step,)))
    return total


def _sum_of(array: Any, axis: Any) -> Any:
    """Floats may round only where the order in which NumPy adds them is known."""
    if kind_of(array) is not FLOAT:
        return _total(array)
    if axis is not None:
        is_short = len(array._shape) == 1 and array._shape[0] < 8  # so added one by one
        return (
            functools.reduce(operator.add, cells.values(array), 0.0) if is_short else _total(array)
        )
    if len(array._shape) == 1 or (all_in_row_order() and cells.is_packed(array)):
        step = array._strides[0] if len(array._shape) == 1 else 1
        return _pairwise(array._cells, array._offset, step, size_of(array._shape), 2)
    return _total(array)


def _of_dtype(a: Any, dtype: Any, kind_from: Any) -> Any:
    if dtype is None:
        return a, kind_from
    return np.asarray(a, dtype), lambda kind: kind


@replaces(np.sum)
@member("sum")
def _sum(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    source, kind_from = _of_dtype(a, dtype, _widest)
    return reduced(source, axis, kind_from, lambda array: _sum_of(array, axis), keepdims)


def _average(array: Any, axis: Any) -> Any:
    assume(size_of(array._shape) > 0 and kind_of(array) is not OBJECT, "the mean of an empty array")
    return _sum_of(array, axis) / size_of(array._shape)


@replaces(np.mean)
@member("mean")
def _mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return reduced(a, axis, _fractional, lambda array: _average(array, axis), keepdims)


replaces(np.average)(lambda a, axis=None: _mean(a, axis))


def _fractional(kind: Any) -> Any:
    return kind if kind is SINGLE else FLOAT


def _product(array: Any) -> Any:
    product, sign = 1, 1.0
    for cell in cells.values(array):
        product = cells.cast(INT, product * cell)
        if isinstance(cell, float):
            assume(cell == int(cell) and abs(product) < 2**24, "a NumPy product that may round")
            sign *= math.copysign(1.0, cell)
    return math.copysign(product, sign) if kind_of(array).letter == "f" else product


@replaces(np.prod)
@member("prod")
def _prod(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    assume(kind_of(a) is not OBJECT, "a product of objects")
    return reduced(a, axis, _widest, _product, keepdims)


def _as_truths(a: Any) -> Any:
    """A list's own dtype makes no difference to its truth, so it may be empty or mixed."""
    if not hasattr(a, "__len__") and not hasattr(a, "__bool__"):
        return True  # NumPy takes a generator for one object
    return cells.converted(a, BOOL) if isinstance(a, list | tuple) else a


def _register_test(name: str, test: Any) -> None:
    @replaces(getattr(np, name))
    @member(name)
    def holds(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        return reduced(
            _as_truths(a), axis, lambda _: BOOL, lambda x: test(cells.values(x)), keepdims
        )


_register_test("any", any)
_register_test("all", all)


def _count(array: Any) -> int:
    count = 0
    for cell in cells.values(array):
        count = (count + bool(cell)) & 0x3FFFFFFF
    return count


_COUNTS_ARE_PLAIN = not hasattr(np.count_nonzero([1]), "dtype")  # until NumPy 2.3


@replaces(np.count_nonzero)
def _count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    count = reduced(_as_truths(a), axis, lambda _: INT, _count, keepdims)
    return int(count) if axis is None and not keepdims and _COUNTS_ARE_PLAIN else count


def _best(array: Any, is_max: bool) -> tuple[int, Any]:
    if size_of(array._shape) == 0:
        raise ValueError
    assume(kind_of(array).letter != "U", "the extremes of an array of text")
    best, where, count = array._cells[array._offset], 0, 0
    for cell in cells.values(array):
        if kind_of(array).letter == "f" and cell != cell:
            return count, cell
        if cell > best if is_max else cell < best:
            best, where = cell, count
        count = successor(count)
    return where, best


def _register_extreme(name: str, is_max: bool) -> None:
    @replaces(getattr(np, name), getattr(np, f"a{name}"))
    @member(name)
    def extreme(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        return reduced(a, axis, lambda kind: kind, lambda array: _best(array, is_max)[1], keepdims)

    @replaces(getattr(np, f"arg{name}"))
    @member(f"arg{name}")
    def where(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        if isinstance(axis, tuple):
            raise TypeError
        return reduced(a, axis, lambda _: INT, lambda array: _best(array, is_max)[0], keepdims)

    def without_nans(a: Any, axis: Any) -> Any:
        assume(not np.isnan(a).all(axis).any(), "nothing but NaN in an array")
        return _nans_as(a, -math.inf if is_max else math.inf)

    replaces(getattr(np, f"nan{name}"))(lambda a, axis=None: extreme(without_nans(a, axis), axis))
    replaces(getattr(np, f"nanarg{name}"))(lambda a, axis=None: where(without_nans(a, axis), axis))


def _nans_as(a: Any, number: float) -> Any:
    array = cells.as_view(a)
    return np.where(np.isnan(array), number, array) if kind_of(array).letter == "f" else array


replaces(np.nansum)(lambda a, axis=None: _sum(_nans_as(a, 0.0), axis))
replaces(np.ptp)(lambda a, axis=None: np.max(a, axis) - np.min(a, axis))
_register_extreme("max", True)
_register_extreme("min", False)


@replaces(np.trace)
@member("trace")
def _trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    line = np.diagonal(a, offset, axis1, axis2)
    return line.sum() if line.ndim == 1 else line.sum(-1)


@replaces(np.cumsum)
@member("cumsum")
def _cumsum(a: Any, axis: Any = None) -> Any:
    array, axis = cells.along(a, axis)
    kind, step = _widest(kind_of(array)), packed_strides(array._shape)[axis]
    made: list[Any] = []
    for index in indexes(array._shape):
        cell = at(array, index)
        made.append(cells.cast(kind, item(made, len(made) - step) + cell if index[axis] else cell))
    return fresh(kind, made, array._shape)


@replaces(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> bool:
    first, second = cells.as_view(a1), cells.as_view(a2)
    if len(first._shape) != len(second._shape) or first._shape != second._shape:
        return False
    return all(at(first, index) == at(second, index) for index in indexes(first._shape))


@member("__contains__", of=[np.ndarray])
def _contains(self: Any, value: Any) -> bool:
    if isinstance(value, int | str) and kind_of(self) is not SINGLE:
        return value in cells.values(view(self))
    return bool((self == value).any())


@replaces(np.flatnonzero)
def _flatnonzero(a: Any) -> Any:
    array = cells.as_view(a)
    strides = packed_strides(array._shape)
    found = [place(0, index, strides) for index in indexes(array._shape) if at(array, index)]
    return fresh(INT, found, (len(found),))


@replaces(np.argwhere)
def _argwhere(a: Any) -> Any:
    array = cells.as_view(a)
    reorder()
    found = [n for index in indexes(array._shape) if at(array, index) for n in index]
    return fresh(INT, found, (len(found) // len(array._shape), len(array._shape)))


_REDUCTIONS: Any = (
    (np.add, np.sum),
    (np.multiply, np.prod),
    (np.logical_and, np.all),
    (np.logical_or, np.any),
    (np.maximum, np.max),
    (np.minimum, np.min),
)


@pure
def _reduction_for(ufunc: Any) -> Any:
    return dict(_REDUCTIONS).get(ufunc)


@replaces(np.ufunc.reduce)
def _reduce(ufunc: Any, array: Any, axis: Any = 0) -> Any:
    source = cells.as_view(array)
    if _reduction_for(ufunc) is not None and source.dtype != object:
        return _reduction_for(ufunc)(source, axis)
    if ufunc not in (np.bitwise_and, np.bitwise_or, np.bitwise_xor):
        unsupported("reduce() of this function", "use a loop")
    kind = kind_of(source)
    start = ~kind(cells.cast(kind, 0)) if ufunc is np.bitwise_and else kind(cells.cast(kind, 0))

    def fold(line: Any) -> Any:
        return cells.plain(functools.reduce(ufunc, line.flat, start))

    return reduced(source, axis, lambda own: own, fold)


@replaces(np.var)
@member("var")
def _var(a: Any) -> Any:
    array = cells.as_view(a)
    assume(kind_of(array) is not SINGLE, "the variance of float32")
    return _mean(np.square(array - _mean(array)))


replaces(np.std)(member("std")(lambda a: np.sqrt(_var(a))))
