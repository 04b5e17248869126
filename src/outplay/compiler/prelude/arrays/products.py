"""Sums of products: of matrices, and convolutions."""

import math
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, elementwise, lines, reducing
from outplay.compiler.prelude.arrays.kinds import member
from outplay.compiler.prelude.arrays.primitives import at, indexes, kind_of
from outplay.compiler.prelude.primitives import assume, unsupported
from outplay.compiler.prelude.registry import replaces


def _kind_of_both(first: Any, second: Any) -> Any:
    kind = elementwise.checked(elementwise.common_kind(kind_of(first), kind_of(second)))
    return elementwise.checked(kind if kind.is_boxed else None)


def _added(kind: Any, terms: Any) -> Any:
    return cells.wrapped(kind, reducing.total_of(kind, terms))


def _times(kind: Any, a: Any, b: Any) -> Any:
    if kind.letter != "f":
        return a * b
    # NumPy may fuse the multiplying and the adding, so the product mustn't round either.
    product = reducing.total_of(kind, (float(a),)) * reducing.total_of(kind, (float(b),))
    assume(not 2**28 <= abs(product) < math.inf, "a NumPy product of large floats")
    return product


@replaces(np.dot, np.matmul)
@member("dot", "__matmul__", of=[np.ndarray])
def _dot(a: Any, b: Any) -> Any:
    first, second = cells.as_view(a), cells.as_view(b)
    if len(first._shape) == 0 or not 1 <= len(second._shape) <= 2:
        unsupported("a product of such arrays", "write (a * b).sum(axis=...)")
    length, kind, split = second._shape[0], _kind_of_both(first, second), len(first._shape) - 1
    if first._shape[-1] != length:
        raise ValueError

    if kind.letter == "f" and length == 1:  # NumPy may then multiply without adding
        assume(
            0 not in cells.values(first) and 0 not in cells.values(second),
            "the sign of a zero product",
        )

    def cell(index: Any) -> Any:
        pairs = ((index[:split] + n, n + index[split:]) for n in indexes((length,)))
        return _added(kind, (_times(kind, at(first, m), at(second, n)) for m, n in pairs))

    return cells.result(kind, first._shape[:-1] + second._shape[1:], cell)


member("__rmatmul__", of=[np.ndarray])(lambda self, other: _dot(other, self))
replaces(np.inner)(lambda a, b: _dot(lines.line_of(a), lines.line_of(b)))
replaces(np.outer)(lambda a, b: np.ravel(a)[:, None] * np.ravel(b))


def _span(length: int, width: int, mode: str) -> tuple[int, int]:
    """Which part of a full convolution a mode keeps: its start and its length."""
    if mode == "full":
        return 0, length + width - 1
    return (width - 1, length - width + 1) if mode == "valid" else ((width - 1) // 2, length)


def _overlap(end: int, length: int, width: int) -> range:
    return range(max(end - width + 1, 0), min(end + 1, length))


@replaces(np.convolve)
def _convolve(a: Any, v: Any, mode: str = "full") -> Any:
    first, second = lines.line_of(a), lines.line_of(v)
    kind = _kind_of_both(first, second)
    short, long = min(len(first), len(second)), max(len(first), len(second))
    if short == 0 or mode not in ("full", "same", "valid"):
        raise ValueError
    start, count = _span(long, short, mode)

    def cell(index: Any) -> Any:
        end = start + index[0]
        places = _overlap(end, len(first), len(second))
        return _added(kind, (_times(kind, at(first, (n,)), at(second, (end - n,))) for n in places))

    return cells.result(kind, (count,), cell)


def convolve2d(in1: Any, in2: Any, mode: str = "full") -> Any:
    """SciPy's, which `signals.py` registers."""
    first, second = cells.as_view(in1), cells.as_view(in2)
    if len(first._shape) != 2 or len(second._shape) != 2 or mode not in ("full", "same", "valid"):
        raise ValueError
    kind = _kind_of_both(first, second)
    (rows, columns), (height, width) = first._shape, second._shape
    fits = mode != "valid" or (rows >= height and columns >= width)
    if kind.letter == "b" or not fits or min(rows, columns, height, width) == 0:
        assume(False, "convolve2d() of bools, or with a kernel that doesn't fit")
    (top, tall), (left, wide) = _span(rows, height, mode), _span(columns, width, mode)

    def cell(index: Any) -> Any:
        y, x = top + index[0], left + index[1]
        terms = (
            _times(kind, at(first, (y - r, x - c)), at(second, (r, c)))
            for r in _overlap(y, height, rows)
            for c in _overlap(x, width, columns)
        )
        return _added(kind, terms)

    return cells.result(kind, (tall, wide), cell)


@replaces(np.linalg.norm)
def _norm(x: Any) -> Any:
    line = np.ravel(x)
    numbers = line if kind_of(line).letter == "f" else line.astype(float)
    return np.sqrt(_dot(numbers, numbers))


@replaces(np.correlate)
def _correlate(a: Any, v: Any, mode: str = "valid") -> Any:
    assume(len(a) >= len(v), "np.correlate() with the longer array second")
    return _convolve(a, lines.line_of(v)[::-1], mode)
