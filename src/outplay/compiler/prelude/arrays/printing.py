"""Arrays and scalars as text, which some games use as keys."""

from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.kinds import BOOL, SCALARS, SINGLE, member
from outplay.compiler.prelude.arrays.primitives import at, kind_of, size_of, view
from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import pure, replaces

_LINE_WIDTH = 75
_MOST_SHOWN = 1000
_USUAL = {"linewidth": _LINE_WIDTH, "threshold": _MOST_SHOWN, "sign": "-", "floatmode": "maxprec"}


@member("__str__", of=SCALARS)
def _scalar_text(self: Any) -> str:
    number = self._value
    if kind_of(self) is SINGLE:
        assume(number * 4 % 1 == 0 and abs(number) < 1e4, "a float32 as text")
    return str(number)


member("__format__", of=SCALARS)(
    lambda self, spec: format(self._value, spec) if spec else str(self)
)


@member("__repr__", of=SCALARS)
def _scalar_repr(self: Any) -> str:
    return f"np.{self}_" if kind_of(self) is BOOL else f"np.{kind_of(self).__name__}({self})"


@pure
def _has_usual_options(_kind: Any) -> bool:
    options = np.get_printoptions()
    return _USUAL.items() <= options.items() and not options["formatter"] and not options["legacy"]


def _word(kind: Any, cell: Any) -> str:
    if kind.letter == "f":
        is_whole = cell % 1 == 0 and abs(cell) < 1000
        assume(is_whole, "an array of fractions or large floats as text")
        return f"{cell:.0f}."
    return repr(cell) if kind.letter == "U" else str(cell)


def _bracketed(array: Any, index: Any, width: int) -> str:
    depth, left = len(index), len(array._shape) - len(index)
    if left == 0:
        return _word(kind_of(array), at(array, index)).rjust(width)
    gap = " " if left == 1 else "\n" * (left - 1) + " " * (depth + 1)
    text = gap.join(_bracketed(array, (*index, n), width) for n in range(array._shape[depth]))
    assume(left > 1 or len(text) + 2 * len(array._shape) <= _LINE_WIDTH, "a wide array as text")
    return "[" + text + "]"


@replaces(np.array2string, np.array_str)
@member("__str__", of=[np.ndarray])
def _text(a: Any) -> str:
    array, kind = view(a), kind_of(a)
    is_usual = _has_usual_options(kind) and kind.letter != "O" and len(array._shape) > 0
    assume(is_usual and 0 < size_of(array._shape) <= _MOST_SHOWN, "such an array as text")
    if kind.letter in "bU":
        return _bracketed(array, (), 5 if kind is BOOL else 0)
    return _bracketed(array, (), max(len(_word(kind, cell)) for cell in cells.values(array)))
