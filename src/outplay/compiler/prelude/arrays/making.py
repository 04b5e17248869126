"""Making arrays and scalars."""

import copy
import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import (
    FLOAT,
    INT,
    OBJECT,
    SCALARS,
    SINGLE,
    kind_for,
    member,
)
from outplay.compiler.prelude.arrays.primitives import (
    at,
    by_rows,
    fresh,
    indexes,
    kind_of,
    nesting,
    view,
)
from outplay.compiler.prelude.primitives import assume, each_class, unsupported
from outplay.compiler.prelude.registry import PURE, pure, replaces


def _filled(shape: Any, value: Any, kind: Any) -> Any:
    lengths, cell = cells.as_shape(shape), cells.cast(kind, value)
    for length in lengths:
        if length < 0:
            raise ValueError
    return cells.build(kind, lengths, (cell for _ in indexes(lengths)))


@replaces(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return each_class(_full_of_one, fill_value, shape, dtype)


def _full_of_one(value: Any, shape: Any, dtype: Any) -> Any:
    if cells.is_single(value) and not isinstance(value, str):
        own = nesting(value)[1]
        return _filled(shape, cells.cast(own, cells.plain(value)), cells.chosen_kind(dtype, own))
    source = cells.as_view(value)
    kind, lengths = cells.chosen_kind(dtype, kind_of(source)), cells.as_shape(shape)
    if len(source._shape) == 0:
        return _filled(shape, at(source, ()), kind)
    return _array_of_one(cells.stretched(source, lengths), kind.dtype)


def _register_blank(function: Any, like: Any, number: int, text: str, thing: Any) -> None:
    @replaces(function)
    def blank(shape: Any, dtype: Any = None, order: Any = None) -> Any:
        cells.require_row_order(order)
        kind = cells.chosen_kind(dtype, FLOAT)
        return _filled(
            shape, text if kind.letter == "U" else thing if kind is OBJECT else number, kind
        )

    @replaces(like)
    def blank_like(a: Any, dtype: Any = None) -> Any:
        array = cells.as_view(a)
        return blank(array._shape, array.dtype if dtype is None else dtype)


_register_blank(np.zeros, np.zeros_like, 0, "", 0)
_register_blank(np.ones, np.ones_like, 1, "1", 1)
_register_blank(np.empty, np.empty_like, 0, "", None)


@replaces(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    array = cells.as_view(a)
    return _full(array._shape, fill_value, array.dtype if dtype is None else dtype)


def _register_pattern(function: Any, test: Any) -> None:
    @replaces(function)
    def pattern(N: int, M: Any = None, k: int = 0, dtype: Any = None) -> Any:
        kind, shape = cells.chosen_kind(dtype, FLOAT), cells.as_shape((N, N if M is None else M))
        if min(shape) < 0 or kind.letter in "UO":
            assume(False, "a matrix of such a size or dtype")
        return cells.result(kind, shape, lambda n: cells.cast(kind, test(n[1], n[0] + k)))


_register_pattern(np.eye, operator.eq)
_register_pattern(np.tri, operator.le)
replaces(np.identity)(lambda n, dtype=None: np.eye(n, dtype=dtype))


@replaces(np.arange)
def _arange(*bounds: Any, dtype: Any = None) -> Any:
    for bound in bounds:
        if isinstance(bound, float | np.floating):
            unsupported("np.arange() of floats", "scale a range of ints")
    kind, numbers = cells.chosen_kind(dtype, INT), range(*bounds)
    return cells.build(kind, (len(numbers),), (cells.cast(kind, number) for number in numbers))


@replaces(np.indices)
def _indices(dimensions: Any, dtype: Any = None) -> Any:
    kind, shape = cells.chosen_kind(dtype, INT), cells.as_shape(dimensions)
    return cells.result(kind, (len(shape), *shape), lambda n: cells.cast(kind, n[1:][n[0]]))


@replaces(np.meshgrid)
def _meshgrid(x: Any, y: Any, *, indexing: str = "xy") -> Any:
    first, second = np.ravel(x), np.ravel(y)
    if indexing == "xy":
        return np.tile(first, (len(second), 1)), np.tile(second[:, None], (1, len(first)))
    if indexing != "ij":
        raise ValueError
    return np.tile(first[:, None], (1, len(second))), np.tile(second, (len(first), 1))


@replaces(np.fromiter)
def _fromiter(iter: Any, dtype: Any) -> Any:
    kind = cells.chosen_kind(dtype, None)
    items = [value if kind is OBJECT else cells.cast(kind, cells.plain(value)) for value in iter]
    return fresh(kind, items, (len(items),))


@pure
def _converted_kind(source: Any, dtype: Any) -> Any:
    """`str` is as wide as the source needs."""
    if dtype is None or not np.dtype(dtype).itemsize:
        is_sized = dtype is None or source is not OBJECT
        return (
            kind_for(np.ones(1, source.dtype).astype(dtype or source.dtype).dtype)
            if is_sized
            else None
        )
    return kind_for(dtype)


@pure
def _is_unsized(dtype: Any) -> bool:
    return dtype is not None and not np.dtype(dtype).itemsize


def _array_of_one(value: Any, dtype: Any) -> Any:
    if not isinstance(value, np.ndarray):
        if _is_unsized(dtype):
            assume(nesting(value)[1].letter == "U" and len(value) > 0, cells.GUESSED_DTYPE)
        is_open = dtype is None or _is_unsized(dtype)
        return cells.converted(value, None if is_open else cells.chosen_kind(dtype, None))
    array = view(value)
    kind = cells.chosen_kind(None, _converted_kind(kind_of(array), dtype))
    if kind is kind_of(array):
        return cells.copied(array)
    assume(kind_of(array) is not SINGLE or kind.letter != "U", "a float32 as text")
    convert = cells.cast if kind_of(array) is OBJECT else cells.wrapped
    return cells.build(kind, array._shape, (convert(kind, c) for c in cells.values(array)))


@replaces(np.array)
def _array(object: Any, dtype: Any = None, *, copy: Any = True) -> Any:
    if not copy:
        assume(copy is None, "np.array() with copy=False")
        return _asarray(object, dtype)
    return each_class(_array_of_one, object, dtype)


@member("astype", of=[np.ndarray])
def _astype(self: Any, dtype: Any, *, copy: bool = True) -> Any:
    wanted = float if dtype is None else dtype
    return _array(self, wanted) if copy else _asarray(self, wanted)


@member("copy", of=[np.ndarray])
def _copy_by_rows(a: Any, order: Any = None) -> Any:
    return by_rows(lambda: _copy(a, order))


@replaces(np.copy)
@member("__copy__", of=[np.ndarray])
def _copy(a: Any, order: Any = None) -> Any:
    cells.require_row_order(order)
    return each_class(_array_of_one, a, None)


@member("__deepcopy__", of=[np.ndarray])
def _deepcopy(self: Any, memo: Any) -> Any:
    array = view(self)
    if kind_of(array) is not OBJECT:
        return cells.copied(array)
    return fresh(OBJECT, copy.deepcopy(list(cells.values(array))), array._shape)


@replaces(np.asarray, np.asanyarray)
def _asarray(a: Any, dtype: Any = None) -> Any:
    if isinstance(a, np.ndarray) and _converted_kind(kind_of(a), dtype) is kind_of(a):
        return a
    return each_class(_array_of_one, a, dtype)


@replaces(np.ascontiguousarray)
def _ascontiguousarray(a: Any, dtype: Any = None) -> Any:
    array = np.atleast_1d(_asarray(a, dtype))
    return array if cells.is_packed(view(array)) else array.copy()


def _scalar(value: Any, kind: Any) -> Any:
    if isinstance(value, np.ndarray | list | tuple) or not kind.is_boxed:
        return _array(value, kind.dtype)
    convert = cells.wrapped if isinstance(value, np.generic) else cells.cast
    return kind(convert(kind, cells.plain(value)))


def _register_scalar(cls: type, kind: Any) -> None:
    replaces(cls)(lambda value=0: each_class(_scalar, value, kind))


for _cls, _kind in SCALARS.items():
    _register_scalar(_cls, _kind)

member("astype", of=SCALARS)(lambda self, dtype: _scalar(self, cells.chosen_kind(dtype, None)))
member("copy", "__copy__", "__deepcopy__", of=SCALARS)(lambda self, memo=None: self)
member("__index__", of=SCALARS)(lambda self: operator.index(self._value))


# These compile only with constant arguments, and for a result that is only read.
PURE.update([np.dtype, np.iinfo, np.finfo, np.issubdtype, np.result_type, np.linspace, np.block])
PURE.update([np.triu_indices, np.tril_indices, np.diag_indices, np.cross, np.einsum])
PURE.update([np.exp, np.log, np.log10, np.sin, np.cos, np.tanh, np.binary_repr, np.base_repr])
