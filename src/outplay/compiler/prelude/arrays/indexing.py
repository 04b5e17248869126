"""Indexing arrays: by ints, by slices, which give views, and by masks and arrays, which copy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import BOOL, INT, OBJECT, member
from outplay.compiler.prelude.arrays.primitives import (
    at,
    fresh,
    indexes,
    kind_of,
    nesting,
    per_axis,
    place,
    position,
    reorder,
    require_writable,
    size_of,
    view,
)
from outplay.compiler.prelude.library import seldom
from outplay.compiler.prelude.primitives import (
    assume,
    collect,
    each_class,
    is_known,
    item,
    put,
    unsupported,
)
from outplay.compiler.prelude.registry import pure, replaces
from outplay.compiler.prelude.sequences import slice_range

_WHOLE = slice(None)
_INTEGERS = (int, np.integer)


def _along(array: Any, axis: int) -> Any:
    found = [index[axis] for index in indexes(array._shape) if at(array, index)]
    return fresh(INT, found, (len(found),))


@replaces(np.nonzero)
@member("nonzero")
def nonzero(a: Any) -> Any:
    array = cells.as_view(a)
    if len(array._shape) == 0:
        raise ValueError
    return per_axis(lambda axis: _along(array, axis), len(array._shape))


def _parts(key: Any, axes: int) -> Any:
    if key is None:  # a move that may be None is usually tested first
        seldom("None as an array's whole index")
    if not isinstance(key, tuple):
        return (key,)
    if is_known(len(key)):
        return per_axis(lambda n: key[n], len(key))
    assume(len(key) == axes, "an index whose length varies")
    return per_axis(lambda n: item(key, n), axes)


def _are_integers(key: Any) -> bool:
    if len(key) == 0:
        return True
    assume(not isinstance(key[0], bool | np.bool_), "True or False as an array's index")
    return _are_integers(key[1:]) and isinstance(key[0], _INTEGERS)


def _spelled_out(key: Any, shape: Any) -> Any:
    """One part for each axis, besides Nones, with each mask as arrays of indexes."""
    if len(key) == 0:
        return per_axis(lambda _: _WHOLE, len(shape))
    part, rest = key[0], key[1:]
    if part is None:
        return (None, *_spelled_out(rest, shape))
    if part is Ellipsis:
        if not _are_integers(tuple(per_axis(lambda n: _as_integer(rest[n]), len(rest)))):
            unsupported("`...` before an array or None in an index", "write each `:` out")
        skipped = max(len(shape) - len(rest), 0)
        return (*_spelled_out((), shape[:skipped]), *_spelled_out(rest, shape[skipped:]))
    if len(shape) == 0 or isinstance(part, float | str):
        raise IndexError
    if isinstance(part, (slice, *_INTEGERS)):
        return (part, *_spelled_out(rest, shape[1:]))
    array = view(part if isinstance(part, np.ndarray) else cells.converted(part, nesting(part)[1]))
    if kind_of(array).letter not in "biu":
        raise IndexError
    if kind_of(array) is not BOOL:
        return (array, *_spelled_out(rest, shape[1:]))
    assume(array._shape == shape[: len(array._shape)], "a mask of another shape than its array")
    return (*nonzero(array), *_spelled_out(rest, shape[len(array._shape) :]))


def _as_integer(part: Any) -> Any:
    return 0 if isinstance(part, slice) else part


def _sliced(key: Any, offset: int, shape: Any, strides: Any) -> Any:
    """The offset, shape and strides that ints and slices leave, and what the arrays pick from."""
    if len(key) == 0:
        return offset, (), (), ()
    part = key[0]
    if part is None:
        offset, lengths, steps, picks = _sliced(key[1:], offset, shape, strides)
        return offset, (1, *lengths), (0, *steps), picks
    offset, lengths, steps, picks = _sliced(key[1:], offset, shape[1:], strides[1:])
    if isinstance(part, np.ndarray):
        return offset, lengths, steps, ((view(part), shape[0], strides[0]), *picks)
    if not isinstance(part, slice):
        return place(offset, (position(part, shape[0]),), strides[:1]), lengths, steps, picks
    if part.start is None and part.stop is None and part.step is None:
        return offset, (shape[0], *lengths), (strides[0], *steps), picks
    span = slice_range(part, shape[0])
    offset = place(offset, (span.start,), strides[:1])
    return offset, (len(span), *lengths), (span.step * strides[0], *steps), picks


@pure
def _first_picked_axis(picked: tuple[bool, ...]) -> int:
    """Picked axes stay in place if they are adjacent, and otherwise come first."""
    first, count = picked.index(True), picked.count(True)
    return first if all(picked[first : first + count]) else 0


def _picked_shape(picks: Any) -> Any:
    return cells.joint_shape(picks[0][0]._shape, _picked_shape(picks[1:])) if picks else ()


def _picked_places(key: Any, offset: int, shape: Any, strides: Any, picks: Any) -> Any:
    """The shape of the selection, and where each of its cells is."""
    picked = per_axis(lambda n: not (key[n] is None or isinstance(key[n], slice)), len(key))
    start, joint = _first_picked_axis(picked), _picked_shape(picks)
    end, count = start + len(joint), len(picks)
    try:
        arrays = per_axis(lambda n: cells.stretched(picks[n][0], joint), count)
    except ValueError:
        raise IndexError from None

    def locate(index: Any) -> int:
        chosen = per_axis(lambda n: position(at(arrays[n], index[start:end]), picks[n][1]), count)
        base = place(offset, index[:start] + index[end:], strides)
        return place(base, chosen, per_axis(lambda n: picks[n][2], count))

    if len(shape) > 0:
        reorder()
    whole = shape[:start] + joint + shape[start:]
    return whole, collect((locate(index) for index in indexes(whole)), size_of(whole))


def _cell_place(array: Any, key: Any) -> int:
    index = per_axis(lambda n: position(key[n], array._shape[n]), len(key))
    return place(array._offset, index, array._strides)


@member("__getitem__", of=[np.ndarray])
def _get(self: Any, key: Any) -> Any:
    return each_class(_get_one, key, view(self))


def _get_one(key: Any, array: Any) -> Any:
    key, kind = _parts(key, len(array._shape)), kind_of(array)
    if _are_integers(key) and len(key) == len(array._shape):
        return cells.boxed(kind, item(array._cells, _cell_place(array, key)))
    key = _spelled_out(key, array._shape)
    offset, shape, strides, picks = _sliced(key, array._offset, array._shape, array._strides)
    if len(picks) == 0:
        return cells.restrided(array, offset, shape, strides)
    shape, places = _picked_places(key, offset, shape, strides, picks)
    if len(shape) == 0:
        return cells.boxed(kind, item(array._cells, item(places, 0)))
    return cells.build(kind, shape, (item(array._cells, one) for one in places))


@member("__setitem__", of=[np.ndarray])
def _set(self: Any, key: Any, value: Any) -> None:
    each_class(_set_one, key, view(self), value)


def _set_one(key: Any, array: Any, value: Any) -> None:
    key = _parts(key, len(array._shape))
    if _are_integers(key) and len(key) == len(array._shape):
        each_class(_set_cell, value, array, _cell_place(array, key))
        return
    key = _spelled_out(key, array._shape)
    offset, shape, strides, picks = _sliced(key, array._offset, array._shape, array._strides)
    if len(picks) == 0:
        assign(cells.restrided(array, offset, shape, strides), value)
    else:
        shape, places = _picked_places(key, offset, shape, strides, picks)
        each_class(_store, value, array, shape, lambda: places)


def _set_cell(value: Any, array: Any, where: int) -> None:
    require_writable(array)
    kind = kind_of(array)
    assume(
        kind is OBJECT or cells.is_single(value),
        "storing anything but a number in a cell of an array",
    )
    put(array._cells, where, value if kind is OBJECT else cells.cast(kind, cells.plain(value)))


def _places(array: Any) -> Iterator[int]:
    for index in indexes(array._shape):
        yield place(array._offset, index, array._strides)


@member("fill", of=[np.ndarray])
def _fill(self: Any, value: Any) -> None:
    assume(cells.is_single(value) or not hasattr(value, "__len__"), "fill() with a sequence")
    assign(self, value)


def assign(self: Any, value: Any) -> None:
    array = view(self)
    each_class(_store, value, array, array._shape, lambda: _places(array))


def _store(value: Any, array: Any, shape: Any, places: Any) -> None:
    require_writable(array)
    kind = kind_of(array)
    if cells.is_single(value) or (kind is OBJECT and not hasattr(value, "__len__")):
        assume(
            kind is not OBJECT or not isinstance(value, np.generic), "NumPy's scalars as objects"
        )
        cell = cells.cast(kind, cells.plain(value))
        for where in places():
            put(array._cells, where, cell)
        return
    # All is read before any is written, as the two may overlap.
    source = cells.stretched(view(cells.converted(value, kind)), shape)
    targets, count = collect(places(), size_of(shape)), 0
    for cell in cells.values(source):
        put(array._cells, item(targets, count), cell)
        count = (count + 1) & 0x3FFFFFFF


@replaces(np.ix_)
def _ix(*lines: Any) -> Any:
    def crossed(axis: int) -> Any:
        line = np.asarray(lines[axis])
        assume(line.ndim == 1 and kind_of(line).letter in "iu", "np.ix_() of anything but ints")
        return line.reshape(per_axis(lambda n: len(line) if n == axis else 1, len(lines)))

    return per_axis(crossed, len(lines))
