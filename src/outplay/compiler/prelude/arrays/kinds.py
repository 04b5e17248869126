"""What holds NumPy's values in compiled code.

A *kind* is the class that stands for the scalars of one dtype. An array is an `Owner`, whose class
fixes its shape, or a `View`, which is held in registers. Both keep plain numbers in a flat list.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np

from outplay.compiler.prelude.registry import MODELLED, MODELS, REPLACEMENTS, pure
from outplay.compiler.problems import Unsupported

T = TypeVar("T")

_record = dataclasses.dataclass(frozen=True, eq=False, repr=False)


class _Model:
    def __ne__(self, other: Any) -> Any:
        """Never run. Having it tells the compiler that `!=` is more than `not ==`."""
        raise NotImplementedError


@_record
class Scalar(_Model):
    _value: Any
    is_scalar: ClassVar[bool] = True
    dtype: ClassVar[Any]

    @classmethod
    def from_python(cls: Any, value: Any) -> Any:
        return cls(value.item())

    def to_python(self) -> Any:
        return self.dtype.type(self._value)


def _subclass(base: type, name: str, stands_for: type, **members: Any) -> Any:
    made = type(name, (base,), {"__module__": __name__, **members})
    MODELLED[made] = stands_for
    return _record(made) if dataclasses.is_dataclass(base) else made


@functools.cache
def _kind(dtype: Any) -> Any:
    limits = np.iinfo(dtype if dtype.kind in "iu" else np.int8)
    details = {"letter": dtype.kind, "low": limits.min, "high": limits.max, "bits": limits.bits}
    details |= {"width": dtype.itemsize // 4, "is_boxed": dtype.kind not in "UO"}
    return _subclass(Scalar, dtype.name, dtype.type, dtype=dtype, **details)


_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_NUMBERS = [np.dtype(name) for name in ("bool", *_INTEGERS, "float32", "float64")]
BOOL, INT, UINT, SINGLE, FLOAT, TEXT, OBJECT = (
    _kind(np.dtype(name)) for name in ("?", "i8", "u8", "f4", "f8", "U1", "O")
)
SCALARS = {dtype.type: _kind(dtype) for dtype in _NUMBERS}
DTYPE_ADVICE = "use an int dtype, bool, float, str or object"


@pure
def kind_for(dtype: Any) -> Any:
    """None if arrays of this dtype don't compile. Without a width, `str` means one letter."""
    dtype = np.dtype(dtype)
    if not dtype.isnative or not (dtype in _NUMBERS or dtype.kind in "UO"):
        return None
    return _kind(dtype) if dtype.itemsize else TEXT


class Array(_Model):
    kind: ClassVar[Any]

    @staticmethod
    def from_python(array: Any) -> Owner:
        if (kind := kind_for(array.dtype)) is None:
            raise Unsupported(f"an array of {array.dtype}", DTYPE_ADVICE)
        cls = owner_class(kind, array.shape)
        made: Owner = cls(array.ravel().tolist())
        return made


class Owner(Array):
    dimensions: ClassVar[tuple[int, ...]]

    def __init__(self, cells: list[Any]) -> None:
        self._cells = cells

    def to_python(self) -> Any:
        return np.fromiter(self._cells, self.kind.dtype).reshape(self.dimensions)

    def elastic(self) -> Any:
        return elastic_class(self.kind, len(self.dimensions))(self._cells, self.dimensions)


class Elastic(Array):
    """An array in the state whose shape keeps changing."""

    axes: ClassVar[int]

    def __init__(self, cells: list[Any], shape: tuple[int, ...]) -> None:
        self._cells = cells
        self._shape = shape

    @classmethod
    def adopted(cls, array: Any) -> Elastic | None:
        """In place of the `Owner` that `from_python` would give."""
        fits = array.dtype == cls.kind.dtype and array.ndim == cls.axes
        return cls(array.ravel().tolist(), array.shape) if fits else None

    def to_python(self) -> Any:
        return np.fromiter(self._cells, self.kind.dtype).reshape(self._shape)


@_record
class View(Array):
    _cells: list[Any]
    _offset: int
    _shape: tuple[int, ...]
    _strides: tuple[int, ...]
    _is_writable: bool

    def to_python(self) -> Any:
        steps = [[n * s for n in range(d)] for d, s in zip(self._shape, self._strides, strict=True)]
        cells = [self._cells[self._offset + sum(place)] for place in itertools.product(*steps)]
        return np.fromiter(cells, self.kind.dtype).reshape(self._shape)


@functools.cache
def owner_class(kind: Any, shape: tuple[int, ...]) -> Any:
    name = "_".join(["Owner", kind.__name__, *map(str, shape)])
    return _subclass(Owner, name, np.ndarray, kind=kind, dimensions=shape)


@functools.cache
def view_class(kind: Any, axes: int) -> Any:
    return _subclass(View, f"View_{kind.__name__}_{axes}", np.ndarray, kind=kind, axes=axes)


@functools.cache
def elastic_class(kind: Any, axes: int) -> Any:
    """A union is sorted by name, so an array that also fits an `Owner` is packed as this."""
    return _subclass(Elastic, f"Elastic_{kind.__name__}_{axes}", np.ndarray, kind=kind, axes=axes)


def __getattr__(name: str) -> Any:
    """The classes made above, by name, which is how the cache refers to them."""
    match name.split("_"):
        case ["Owner", kind, *shape]:
            return owner_class(__getattr__(kind), tuple(map(int, shape)))
        case ["Elastic", kind, axes]:
            return elastic_class(__getattr__(kind), int(axes))
        case ["View", kind, axes]:
            return view_class(__getattr__(kind), int(axes))
        case [kind] if kind.startswith("str") and kind[3:].isdigit():
            return kind_for(f"U{int(kind[3:]) // 32}")
        case [kind] if kind in (*(dtype.name for dtype in _NUMBERS), "object"):
            return kind_for(kind)
    raise AttributeError(name)


def member(*names: str, of: Any = (np.ndarray, *SCALARS)) -> Callable[[T], T]:
    """The function replaces these methods or attributes, of arrays and of scalars."""

    def register(function: T) -> T:
        for cls, name in itertools.product(of, names):
            owner = next((base for base in cls.__mro__ if name in vars(base)), object)
            if owner.__module__ == "numpy" and vars(owner)[name] is not None:
                REPLACEMENTS[vars(owner)[name]] = function
        return function

    return register


class _Letter:
    """A cell of an array of text is a plain `str`."""

    is_scalar = True
    from_python = str


MODELS.update(SCALARS)
MODELS[np.str_] = _Letter
MODELS[np.ndarray] = Array
