"""An array's attributes, iterating over it, and turning it into Python's own values."""

import math
import numbers
import operator
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise
from outplay.compiler.prelude.arrays.kinds import FLOAT, OBJECT, SCALARS, member
from outplay.compiler.prelude.arrays.primitives import (
    all_in_row_order,
    at,
    indexes,
    kind_of,
    lock,
    per_axis,
    read_only,
    size_of,
    view,
)
from outplay.compiler.prelude.library import bits_of, is_inside
from outplay.compiler.prelude.primitives import as_tuple, assume, collect, unsupported
from outplay.compiler.prelude.registry import REPLACEMENTS, replaces

_ARRAYS = [np.ndarray]
_LETTER = SCALARS[np.uint32]

member("shape")(elementwise.shape_of)
member("size")(lambda self: size_of(elementwise.shape_of(self)))
member("ndim")(lambda self: len(elementwise.shape_of(self)))
member("dtype")(lambda self: kind_of(self).dtype)
replaces(np.shape)(lambda a: cells.as_view(a)._shape)
replaces(np.ndim)(lambda a: len(cells.as_view(a)._shape))
replaces(np.isscalar)(lambda element: isinstance(element, (np.generic, numbers.Number, str, bytes)))
replaces(np.size)(lambda a: size_of(cells.as_view(a)._shape))

member("item", "tolist", of=SCALARS)(lambda self: self._value)
member("__bool__", of=SCALARS)(lambda self: bool(self._value))
member("__int__", of=SCALARS)(lambda self: int(self._value))
member("__float__", of=SCALARS)(lambda self: float(self._value))


def _accept_scalars(function: Any) -> None:
    def call(x: Any) -> Any:
        if not isinstance(x, np.generic):
            unsupported("a math function of this", "convert it with float() first")
        return function(float(x))

    REPLACEMENTS.setdefault(function, call)


for _name in ("sqrt", "exp", "tanh", "log2", "log10", "sin", "cos", "fabs", "floor", "ceil"):
    _accept_scalars(getattr(math, _name))


@member("__iter__", of=_ARRAYS)
def _iter(self: Any) -> Iterator[Any]:
    array = view(self)
    for (number,) in indexes((len(array),)):
        yield array[number]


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


def _register_number(name: str, convert: Any) -> None:
    @member(name, of=_ARRAYS)
    def number(self: Any) -> Any:
        assume(len(view(self)._shape) == 0, "an array used as one number (use .item())")
        return convert(_only_cell(self))


_register_number("__int__", int)
_register_number("__float__", float)
_register_number("__index__", operator.index)


class _Cursor:
    """An `np.nditer` over one array that lies row by row."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.iterindex = 0

    @property
    def finished(self) -> bool:
        return self.iterindex >= size_of(self.array._shape)

    @property
    def multi_index(self) -> Any:
        if self.finished:
            raise ValueError
        index = np.unravel_index(self.iterindex, self.array._shape)
        return per_axis(lambda n: int(index[n]), len(index))

    def iternext(self) -> bool:
        self.iterindex += not self.finished
        return not self.finished

    def __getitem__(self, operand: int) -> Any:
        assume(operand == 0 and not self.finished, "this use of np.nditer()")
        return cells.restrided(self.array, self.array._offset + self.iterindex, (), ())

    def __iter__(self) -> Iterator[Any]:
        assume(self.iterindex == 0, "looping over an np.nditer() twice")
        while not self.finished:
            yield self[0]
            self.iternext()


@replaces(np.nditer)
def _nditer(op: Any, flags: Any = (), op_flags: Any = ()) -> Any:
    array = view(op)
    is_plain = all(flag in ("multi_index", "refs_ok") for flag in flags)
    is_in_order = all_in_row_order() and cells.is_packed(array) and array.size > 0
    assume(is_plain and is_in_order, "this use of np.nditer()")
    assume(
        all(flag in ("readonly", "readwrite", "writeonly") for flag in op_flags),
        "this use of np.nditer()",
    )
    return _Cursor(
        array if "readwrite" in op_flags or "writeonly" in op_flags else read_only(array)
    )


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


@member("tobytes", "tostring", of=_ARRAYS)
def _tobytes(self: Any) -> Any:
    array, kind = view(self), kind_of(self)
    assume(kind is not OBJECT, "tobytes() of an array of objects")
    if kind.letter == "f":
        assume(all(cell == cell for cell in cells.values(array)), "NaN in an array")
    if is_inside("position_key"):
        return _Bytes(as_tuple(collect(cells.values(array), size_of(array._shape))))
    return bytes([byte for cell in cells.values(array) for byte in _bytes_of(kind, cell)])


def _bytes_of(kind: Any, cell: Any) -> Iterator[int]:
    assume(sys.byteorder == "little", "tobytes() on this machine")
    if kind.letter == "U":
        for letter in cell.ljust(kind.width, "\0"):
            yield from _bytes_of(_LETTER, ord(letter))
    else:
        word = bits_of(cell, kind is FLOAT) if kind.letter == "f" else int(cell)
        for (n,) in indexes((kind.dtype.itemsize,)):
            yield word >> 8 * n & 255


member("itemsize")(lambda self: kind_of(self).dtype.itemsize)
member("flags", of=_ARRAYS)(lambda self: _Flags(view(self)))
member("data", of=_ARRAYS)(lambda self: _Memory(view(self)))


@member("setflags", of=_ARRAYS)
def _setflags(self: Any, write: Any = None) -> None:
    if write is not None and not write:
        lock(self)


class _Flags:
    """They can be set but not read."""

    def __init__(self, array: Any) -> None:
        self._array = array

    @property
    def writeable(self) -> bool:
        unsupported("reading an array's flags")

    @writeable.setter
    def writeable(self, value: bool) -> None:
        _setflags(self._array, bool(value))


@dataclass(frozen=True, eq=False)
class _Memory:
    array: Any

    def tobytes(self) -> Any:
        return self.array.tobytes()

    def __eq__(self, other: Any) -> Any:
        unsupported("comparing an array's .data", "use array_equal()")
