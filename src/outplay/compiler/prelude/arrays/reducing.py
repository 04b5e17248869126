"""Sums, tests, extremes and searches, over a whole array or along one axis."""

from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise
from outplay.compiler.prelude.arrays.kinds import BOOL, FLOAT, INT, UINT, member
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


def _reduced(a: Any, axis: Any, kind_from: Any, reduce: Any) -> Any:
    return each_class(_reduced_one, a, axis, kind_from, reduce)


def _reduced_one(a: Any, axis: Any, kind_from: Any, reduce: Any) -> Any:
    array = cells.as_view(a)
    kind = kind_from(kind_of(array))
    if axis is None:
        return kind(cells.cast(kind, reduce(array)))
    asked = axis if isinstance(axis, tuple) else (axis,)
    axes = per_axis(lambda n: cells.axis_of(array, asked[n]), len(asked))
    others = _others(len(array._shape), axes)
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
    return kind if kind is FLOAT else UINT if kind.letter == "u" else INT


def _total(array: Any) -> Any:
    total = 0.0 if kind_of(array) is FLOAT else 0
    for cell in cells.values(array):
        if isinstance(cell, float):
            # NumPy adds in an order of its own, which can't matter if nothing is rounded.
            is_exact = abs(cell) < 2**20 and cell * 4096 == int(cell * 4096)
            assume(is_exact, "a NumPy sum of floats that rounds (use sum(array.flat))")
        total += cell
    return total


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
    if kind_of(array) is not FLOAT or axis is not None:
        return _total(array)
    if len(array._shape) == 1 or (all_in_row_order() and cells.is_packed(array)):
        step = array._strides[0] if len(array._shape) == 1 else 1
        return _pairwise(array._cells, array._offset, step, size_of(array._shape), 2)
    return _total(array)


@replaces(np.sum)
@member("sum")
def _sum(a: Any, axis: Any = None) -> Any:
    return _reduced(a, axis, _widest, lambda array: _sum_of(array, axis))


def _average(array: Any, axis: Any) -> Any:
    assume(size_of(array._shape) > 0, "the mean of an empty array")
    return _sum_of(array, axis) / size_of(array._shape)


@replaces(np.mean)
@member("mean")
def _mean(a: Any, axis: Any = None) -> Any:
    return _reduced(a, axis, lambda _: FLOAT, lambda array: _average(array, axis))


def _product(array: Any) -> Any:
    product = 1
    for cell in cells.values(array):
        product = cells.cast(INT, product * cell)
        assume(cell == int(cell), "a NumPy product of fractions")
    return product


@replaces(np.prod)
@member("prod")
def _prod(a: Any, axis: Any = None) -> Any:
    return _reduced(a, axis, _widest, _product)


def _as_truths(a: Any) -> Any:
    """A list's own dtype makes no difference to its truth, so it may be empty or mixed."""
    return cells.converted(a, BOOL) if isinstance(a, list | tuple) else a


@replaces(np.any)
@member("any")
def _any(a: Any, axis: Any = None) -> Any:
    return _reduced(_as_truths(a), axis, lambda _: BOOL, lambda array: any(cells.values(array)))


@replaces(np.all)
@member("all")
def _all(a: Any, axis: Any = None) -> Any:
    return _reduced(_as_truths(a), axis, lambda _: BOOL, lambda array: all(cells.values(array)))


def _count(array: Any) -> int:
    count = 0
    for cell in cells.values(array):
        count = (count + bool(cell)) & 0x3FFFFFFF
    return count


_COUNTS_ARE_PLAIN = not hasattr(np.count_nonzero([1]), "dtype")  # until NumPy 2.3


@replaces(np.count_nonzero)
def _count_nonzero(a: Any, axis: Any = None) -> Any:
    count = _reduced(_as_truths(a), axis, lambda _: INT, _count)
    return int(count) if axis is None and _COUNTS_ARE_PLAIN else count


def _best(array: Any, is_max: bool) -> tuple[int, Any]:
    if size_of(array._shape) == 0:
        raise ValueError
    best, where, count = array._cells[array._offset], 0, 0
    for cell in cells.values(array):
        assume(cell == cell, "NaN in an array")
        if cell > best if is_max else cell < best:
            best, where = cell, count
        count = successor(count)
    return where, best


def _register_extreme(name: str, is_max: bool) -> None:
    @replaces(getattr(np, name), getattr(np, f"a{name}"))
    @member(name)
    def extreme(a: Any, axis: Any = None) -> Any:
        return _reduced(a, axis, lambda kind: kind, lambda array: _best(array, is_max)[1])

    @replaces(getattr(np, f"arg{name}"))
    @member(f"arg{name}")
    def where(a: Any, axis: Any = None) -> Any:
        if isinstance(axis, tuple):
            raise TypeError
        return _reduced(a, axis, lambda _: INT, lambda array: _best(array, is_max)[0])


_register_extreme("max", True)
_register_extreme("min", False)


@replaces(np.trace)
@member("trace")
def _trace(a: Any, offset: int = 0) -> Any:
    return np.diagonal(a, offset).sum()


@replaces(np.cumsum)
@member("cumsum")
def _cumsum(a: Any) -> Any:
    array = cells.as_view(a)
    kind, total, made = _widest(kind_of(array)), 0, []
    for cell in cells.values(array):
        total = cells.cast(kind, total + cell)
        made.append(total)
    return fresh(kind, made, (size_of(array._shape),))


@replaces(np.dot)
@member("dot", "__matmul__", of=[np.ndarray])
def _dot(a: Any, b: Any) -> Any:
    first, second = cells.as_view(a), cells.as_view(b)
    if len(second._shape) != 1 or len(first._shape) == 0:
        unsupported("a product of matrices", "write (a * b).sum(axis=...)")
    if first._shape[-1] != second._shape[0]:
        raise ValueError
    kind = elementwise.common_kind(kind_of(first), kind_of(second))
    return _reduced(first * second, -1, lambda _: kind, _total)


@replaces(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> bool:
    first, second = cells.as_view(a1), cells.as_view(a2)
    if len(first._shape) != len(second._shape) or first._shape != second._shape:
        return False
    return all(at(first, index) == at(second, index) for index in indexes(first._shape))


@member("__contains__", of=[np.ndarray])
def _contains(self: Any, value: Any) -> bool:
    if isinstance(value, int | str):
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
