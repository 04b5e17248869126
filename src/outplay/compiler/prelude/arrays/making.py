"""Making arrays and scalars."""

import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import FLOAT, INT, SCALARS, TEXT, member
from outplay.compiler.prelude.arrays.primitives import indexes, kind_of, nesting, view
from outplay.compiler.prelude.primitives import each_class, unsupported
from outplay.compiler.prelude.registry import replaces


def _filled(shape: Any, value: Any, kind: Any) -> Any:
    lengths, cell = cells.as_shape(shape), cells.cast(kind, cells.plain(value))
    for length in lengths:
        if length < 0:
            raise ValueError
    return cells.build(kind, lengths, (cell for _ in indexes(lengths)))


@replaces(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    if nesting(fill_value)[0] > 0:
        unsupported("np.full() with a sequence", "make the array, then assign to [:]")
    return _filled(shape, fill_value, cells.chosen_kind(dtype, nesting(fill_value)[1]))


@replaces(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    array = cells.as_view(a)
    return _filled(array._shape, fill_value, cells.chosen_kind(dtype, kind_of(array)))


replaces(np.zeros, np.empty)(
    lambda shape, dtype=None: _filled(shape, 0, cells.chosen_kind(dtype, FLOAT))
)
replaces(np.ones)(lambda shape, dtype=None: _filled(shape, 1, cells.chosen_kind(dtype, FLOAT)))
replaces(np.zeros_like, np.empty_like)(lambda a, dtype=None: _full_like(a, 0, dtype))
replaces(np.ones_like)(lambda a, dtype=None: _full_like(a, 1, dtype))


@replaces(np.eye, np.identity)
def _eye(n: int, *, dtype: Any = None) -> Any:
    kind, shape = cells.chosen_kind(dtype, FLOAT), cells.as_shape((n, n))
    return cells.result(kind, shape, lambda index: cells.cast(kind, index[0] == index[1]))


@replaces(np.arange)
def _arange(*bounds: Any, dtype: Any = None) -> Any:
    for bound in bounds:
        if isinstance(bound, float):
            unsupported("np.arange() of floats", "scale a range of ints")
    kind, numbers = cells.chosen_kind(dtype, INT), range(*bounds)
    return cells.build(kind, (len(numbers),), (cells.cast(kind, number) for number in numbers))


def _array_of_one(value: Any, dtype: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return cells.converted(value, None if dtype is None else cells.chosen_kind(dtype, None))
    array = view(value)
    kind = cells.chosen_kind(dtype, kind_of(array))
    if kind is kind_of(array):
        return cells.copied(array)
    return cells.build(kind, array._shape, (cells.cast(kind, c) for c in cells.values(array)))


@replaces(np.array, np.copy)
@member("astype", "copy", "__copy__", of=[np.ndarray])
def _array(value: Any, dtype: Any = None) -> Any:
    return each_class(_array_of_one, value, dtype)


@replaces(np.asarray)
def _asarray(a: Any, dtype: Any = None) -> Any:
    if isinstance(a, np.ndarray) and cells.chosen_kind(dtype, kind_of(a)) is kind_of(a):
        return a
    return _array(a, dtype)


def _scalar(value: Any, kind: Any) -> Any:
    if isinstance(value, np.ndarray | list | tuple) or kind is TEXT:
        return _array(value, kind.dtype)
    return kind(cells.cast(kind, cells.plain(value)))


def _register_scalar(cls: type, kind: Any) -> None:
    replaces(cls)(lambda value=0: each_class(_scalar, value, kind))


for _cls, _kind in SCALARS.items():
    _register_scalar(_cls, _kind)

member("astype", of=SCALARS)(lambda self, dtype: _scalar(self, cells.chosen_kind(dtype, None)))
member("copy", "__copy__", of=SCALARS)(lambda self: self)
member("__index__", of=SCALARS)(lambda self: operator.index(self._value))
