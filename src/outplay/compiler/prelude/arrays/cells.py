"""Reading and converting the cells of arrays, which all the other operations build on."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays.kinds import BOOL, DTYPE_ADVICE, FLOAT, INT, OBJECT, kind_for
from outplay.compiler.prelude.arrays.primitives import (
    at,
    fresh,
    holds_bools,
    indexes,
    kind_of,
    nesting,
    packed_strides,
    per_axis,
    size_of,
    strided,
    view,
)
from outplay.compiler.prelude.library import guessed, to_single, usually
from outplay.compiler.prelude.primitives import assume, collect, each_class, is_known, unsupported
from outplay.compiler.prelude.registry import pure

OVERFLOW = "a number that doesn't fit its NumPy dtype"
GUESSED_DTYPE = "an array whose dtype depends on its items (give it a dtype)"


def plain(value: Any) -> Any:
    """Python's number for a scalar of one class."""
    return value._value if isinstance(value, np.generic) else value  # type: ignore[attr-defined]


def boxed(kind: Any, cell: Any) -> Any:
    return kind(cell) if kind.is_boxed else cell


def is_single(value: Any) -> bool:
    """Whether it is one number or string."""
    return kind_of(value) is not None and not isinstance(value, np.ndarray)


@pure
def _fitted_text(text: str, width: int) -> str:
    return text[:width].rstrip("\0")


def cast(kind: Any, cell: Any) -> Any:
    if kind is OBJECT:
        return cell
    if kind.letter == "U":
        return _fitted_text(str(cell), kind.width)
    if kind is BOOL:
        assume(not isinstance(cell, str), "text in an array of numbers")
        return bool(cell)
    if kind.letter == "f":
        assume(cell is not None, "None in an array of floats")
        if kind is FLOAT:
            return float(cell)
        assume(not isinstance(cell, int) or abs(cell) < 2**53, OVERFLOW)
        return to_single(float(cell))
    number = int(cell)
    assume(kind.low <= number <= kind.high, OVERFLOW)
    return number


def wrapped(kind: Any, cell: Any) -> Any:
    """Like `cast`, where NumPy lets an int wrap."""
    if kind.letter not in "iu" or not isinstance(cell, int):
        return cast(kind, cell)
    if kind.letter == "u":
        return cell + 0 & kind.high
    if usually(kind.low <= cell <= kind.high, OVERFLOW):
        return cell + 0
    return (cell - kind.low & kind.high - kind.low) + kind.low


def chosen_kind(dtype: Any, default: Any) -> Any:
    kind = default if dtype is None else kind_for(dtype)
    if kind is None:
        unsupported("an array of this dtype", DTYPE_ADVICE)
    return kind


def require_row_order(order: Any) -> None:
    if order is not None and order != "C":
        unsupported("an array in another order than by rows", "leave out `order`")


def values(array: Any) -> Iterator[Any]:
    for index in indexes(array._shape):
        yield at(array, index)


def build(kind: Any, shape: Any, cells: Any) -> Any:
    """A new array, from exactly as many cells as the shape has."""
    return fresh(kind, collect(cells, size_of(shape)), shape)


def result(kind: Any, shape: Any, compute: Any) -> Any:
    """An array of `compute(index)`, or a scalar if there are no axes."""
    if len(shape) == 0:
        return boxed(kind, compute(()))
    return build(kind, shape, (compute(index) for index in indexes(shape)))


def restrided(array: Any, offset: int, shape: Any, strides: Any) -> Any:
    return strided(kind_of(array), array._cells, offset, shape, strides, array._is_writable)


def replaced(items: Any, axis: int, value: Any) -> Any:
    return per_axis(lambda n: value if n == axis else items[n], len(items))


def without(items: Any, axis: int) -> Any:
    return per_axis(lambda n: items[n] if n < axis else items[n + 1], len(items) - 1)


def axis_of(array: Any, axis: Any) -> int:
    if not isinstance(axis, int | np.integer):
        unsupported("an axis that isn't an int", "take one axis at a time")
    axis = operator.index(axis)
    if not -len(array._shape) <= axis < len(array._shape):
        raise np.exceptions.AxisError(axis, len(array._shape))
    return axis % len(array._shape)  # type: ignore[no-any-return]


def _count_of(lengths: Any) -> int:
    """The length of a list isn't known while compiling, so the likely ones are tried in turn."""
    if is_known(len(lengths)):
        return len(lengths)
    if guessed(len(lengths) == 2, "a shape that hasn't two axes"):
        return 2
    if guessed(len(lengths) == 3, "a shape that hasn't three axes"):
        return 3
    if guessed(len(lengths) == 1, "a shape that hasn't one axis"):
        return 1
    assume(len(lengths) == 4, "an array whose axes vary in number")
    return 4


def as_shape(shape: Any) -> Any:
    if isinstance(shape, tuple | list | np.ndarray):
        return per_axis(lambda n: operator.index(shape[n]), _count_of(shape))
    return (operator.index(shape),)


def _shape_of(value: Any, axes: int) -> Any:
    if isinstance(value, np.ndarray):
        return view(value)._shape
    if axes <= 1:
        return () if axes == 0 else (len(value),)
    assume(len(value) > 0, "an array made from empty lists")
    return (len(value), *each_class(_shape_of, value[0], axes - 1))


def _ragged(kind: Any) -> None:
    assume(kind is not OBJECT, "an array made from rows of unequal length")
    raise ValueError


def _gather(value: Any, kind: Any, shape: Any, cells: list[Any], is_guessed: bool) -> bool:
    """Append the cells. True if some item is of this very kind."""
    if len(shape) == 0 and not isinstance(value, np.ndarray):
        cells.append(value if kind is OBJECT else cast(kind, plain(value)))
        if is_guessed and kind.letter == "U":
            assume(len(value) <= kind.width, GUESSED_DTYPE)
            return max(len(value), 1) == kind.width  # type: ignore[no-any-return]
        return is_guessed and _is_widest(kind, nesting(value)[1])
    if isinstance(value, np.ndarray):
        if view(value)._shape != shape:
            _ragged(kind)
        for cell in values(view(value)):
            cells.append(cast(kind, cell))
        return is_guessed and _is_widest(kind, kind_of(value))
    if len(value) != shape[0]:
        _ragged(kind)
    found = False
    for part in value:
        found |= each_class(_gather, part, kind, shape[1:], cells, is_guessed)
    return found


def converted(value: Any, kind: Any) -> Any:
    """A new array from nested sequences. If `kind` is None, the items choose it."""
    axes, own = nesting(value)
    is_sized = axes > 0 and not isinstance(value, np.ndarray)
    if is_sized and (kind is None or axes > 1) and not usually(len(value) > 0, "an empty array"):
        return fresh(FLOAT if kind is None else kind, [], (0,))
    return _gathered(value, own if kind is None else kind, _shape_of(value, axes), kind is None)


def _gathered(value: Any, kind: Any, shape: Any, is_guessed: bool) -> Any:
    cells: list[Any] = []
    found = _gather(value, kind, shape, cells, is_guessed)
    if is_guessed and kind is FLOAT and not usually(found, "an array of floats that has none"):
        return _gathered(value, INT, shape, True)
    if is_guessed and kind is INT and holds_bools(value) and not found:
        return _gathered(value, BOOL, shape, True)
    assume(found or not is_guessed, GUESSED_DTYPE)
    return fresh(kind, cells, shape)


@pure
def _holds(kind: Any, other: Any) -> bool:
    return bool(np.can_cast(other.dtype, kind.dtype))


def _is_widest(kind: Any, own: Any) -> bool:
    assume(_holds(kind, own), GUESSED_DTYPE)
    return own is kind


def as_view(value: Any) -> Any:
    """Anything that NumPy takes for an array."""
    if isinstance(value, np.ndarray):
        return view(value)
    if kind_of(value) is None or kind_of(value) is str:
        return view(converted(value, None))
    kind = nesting(value)[1]
    return strided(kind, collect((cast(kind, plain(value)),), 1), 0, (), ())


def inserted(items: Any, axis: int, value: Any) -> Any:
    return per_axis(lambda n: value if n == axis else items[n - (n > axis)], len(items) + 1)


def flat(array: Any) -> Any:
    """A view with one axis, of a copy unless the array has one already."""
    if len(array._shape) == 1:
        return array
    return view(build(kind_of(array), (size_of(array._shape),), values(array)))


def along(a: Any, axis: Any) -> tuple[Any, int]:
    """An array and one of its axes, for a function that flattens when given none."""
    array = as_view(a)
    return (flat(array), 0) if axis is None else (array, axis_of(array, axis))


def _joint_length(first: int, second: int) -> int:
    if is_known(first) and first != 1:
        return first
    return second if (is_known(second) and second != 1) or first == 1 else first


def joint_shape(first: Any, second: Any) -> Any:
    """What both broadcast to, if they do: `stretched` checks that."""
    if len(first) < len(second):
        return joint_shape(second, first)
    extra = len(first) - len(second)
    return per_axis(
        lambda n: first[n] if n < extra else _joint_length(first[n], second[n - extra]), len(first)
    )


def _stretched_stride(array: Any, axis: int, length: int) -> int:
    if axis < 0 or array._shape[axis] == 1:
        return 0
    if array._shape[axis] != length:
        raise ValueError
    stride: int = array._strides[axis]
    return stride


def stretched(array: Any, shape: Any) -> Any:
    extra = len(shape) - len(array._shape)
    if extra < 0 and size_of(array._shape[:-extra]) != 1:
        raise ValueError
    strides = per_axis(lambda n: _stretched_stride(array, n - extra, shape[n]), len(shape))
    return restrided(array, array._offset, shape, strides)


def copied(array: Any) -> Any:
    return build(kind_of(array), array._shape, values(array))


def is_packed(array: Any) -> Any:
    """Whether the cells lie row by row with no gaps."""
    packed = packed_strides(array._shape)
    fits = per_axis(lambda n: array._strides[n] == packed[n] or array._shape[n] == 1, len(packed))
    return all(fits)
