"""An array's attributes, iterating over it, and turning it into Python's own values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise, indexing
from outplay.compiler.prelude.arrays.kinds import FLOAT, SCALARS, member
from outplay.compiler.prelude.arrays.primitives import at, indexes, kind_of, size_of, view
from outplay.compiler.prelude.primitives import as_tuple, assume, collect, unsupported
from outplay.compiler.prelude.registry import REPLACEMENTS, replaces

_ARRAYS = [np.ndarray]

member("shape")(elementwise.shape_of)
member("size")(lambda self: size_of(elementwise.shape_of(self)))
member("ndim")(lambda self: len(elementwise.shape_of(self)))
member("dtype")(lambda self: kind_of(self).dtype)
replaces(np.shape)(lambda a: cells.as_view(a)._shape)
replaces(np.size)(lambda a: size_of(cells.as_view(a)._shape))

member("item", "tolist", of=SCALARS)(lambda self: self._value)
member("__bool__", of=SCALARS)(lambda self: bool(self._value))
member("__int__", of=SCALARS)(lambda self: int(self._value))
member("__float__", of=SCALARS)(lambda self: float(self._value))
member("__str__", of=SCALARS)(lambda self: str(self._value))
member("__format__", of=SCALARS)(lambda self, spec: format(self._value, spec))


def _accept_scalars(function: Any) -> None:
    def call(x: Any) -> Any:
        if not isinstance(x, np.generic):
            unsupported("a math function of this", "convert it with float() first")
        return function(float(x))

    REPLACEMENTS.setdefault(function, call)


for _function in (math.sqrt, math.exp, math.tanh, math.log2, math.fabs, math.floor, math.ceil):
    _accept_scalars(_function)


@member("__len__", of=_ARRAYS)
def _len(self: Any) -> Any:
    shape = view(self)._shape
    if len(shape) == 0:
        raise TypeError
    return shape[0]


@member("__iter__", of=_ARRAYS)
def _iter(self: Any) -> Iterator[Any]:
    array = view(self)
    for (number,) in indexes((len(array),)):
        yield indexing.row(array, number)


@member("flat", of=_ARRAYS)
def _flat(self: Any) -> Any:
    return _Flat(view(self))


@dataclass(frozen=True, eq=False)
class _Flat:
    array: Any

    def __len__(self) -> int:
        return size_of(self.array._shape)

    def __iter__(self) -> Iterator[Any]:
        for cell in cells.values(self.array):
            yield cells.boxed(kind_of(self.array), cell)

    def __eq__(self, other: Any) -> Any:
        return self.array.flatten() == other

    def __ne__(self, other: Any) -> Any:
        return self.array.flatten() != other

    def __getitem__(self, key: Any) -> Any:
        return self.array.ravel()[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        assume(cells.is_packed(self.array), "assigning through .flat of a slice")
        self.array.ravel()[key] = value


@replaces(np.ndindex)
def _ndindex(*shape: Any) -> Iterator[Any]:
    yield from indexes(cells.as_shape(shape[0] if len(shape) == 1 else shape))


@replaces(np.ndenumerate)
def _ndenumerate(arr: Any) -> Iterator[Any]:
    array = cells.as_view(arr)
    for index in indexes(array._shape):
        yield index, cells.boxed(kind_of(array), at(array, index))


@member("tolist", of=_ARRAYS)
def _tolist(self: Any) -> Any:
    array = view(self)
    if len(array._shape) == 0:
        return at(array, ())
    if len(array._shape) == 1:
        return collect(cells.values(array), len(array))
    return [_tolist(row) for row in array]


def _only_cell(self: Any) -> Any:
    array = view(self)
    if size_of(array._shape) != 1:
        raise ValueError
    return array._cells[array._offset]


@member("item", of=_ARRAYS)
def _item(self: Any, *index: Any) -> Any:
    if len(index) == 0:
        return _only_cell(self)
    key = index[0] if len(index) == 1 else index
    return cells.plain(self[key] if isinstance(key, tuple) else self.ravel()[key])


@member("__bool__", of=_ARRAYS)
def _bool(self: Any) -> bool:
    assume(self.size > 0, "the truth of an empty array")
    return bool(_only_cell(self))


@member("__int__", "__float__", "__index__", of=_ARRAYS)
def _number(self: Any) -> Any:
    unsupported("an array used as one number", "use .item()")


@dataclass(frozen=True)
class _Bytes:
    """Stands for `tobytes()` where it is only a key."""

    cells: tuple[Any, ...]

    def tolist(self) -> Any:
        return self.cells

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, _Bytes):
            unsupported("comparing tobytes() with other data", "use tuple(array.flat)")
        return self.cells == other.cells


@member("tobytes", of=_ARRAYS)
def _tobytes(self: Any) -> _Bytes:
    array = view(self)
    if kind_of(array) is FLOAT:
        assume(all(cell == cell for cell in cells.values(array)), "NaN in an array")
    return _Bytes(as_tuple(collect(cells.values(array), size_of(array._shape))))
