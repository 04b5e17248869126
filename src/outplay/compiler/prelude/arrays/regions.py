"""`scipy.ndimage.label`, which finds a board's groups. Imported only where it already is."""

import sys
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells
from outplay.compiler.prelude.arrays.primitives import at, indexes, kind_of
from outplay.compiler.prelude.primitives import assume, unsupported
from outplay.compiler.prelude.registry import PURE, replaces

_ndimage = sys.modules["scipy.ndimage"]
_CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)


@replaces(_ndimage.label)
def _label(input: Any, structure: Any = None) -> Any:
    board, near = cells.as_view(input), cells.as_view(_CROSS if structure is None else structure)
    if len(board._shape) != 2 or len(near._shape) != 2 or not kind_of(board).is_boxed:
        unsupported("label() of anything but a matrix of numbers", "write a flood fill")
    steps = [(y - 1, x - 1) for y, x in indexes(near._shape) if at(near, (y, x))]
    is_even = near._shape == (3, 3) and all((-y, -x) in steps for y, x in steps)
    assume(is_even, "label() with such a structure")
    labels, count, (rows, columns) = np.zeros(board._shape, np.int32), 0, board._shape
    for start in indexes(board._shape):
        if at(board, start) and not labels[start]:
            count += 1
            labels[start], waiting = count, [start]
            while waiting:
                row, column = waiting.pop()
                for down, across in steps:
                    y, x = row + down, column + across
                    if (
                        0 <= y < rows
                        and 0 <= x < columns
                        and at(board, (y, x))
                        and not labels[y, x]
                    ):
                        labels[y, x] = count
                        waiting.append((y, x))
    return labels, count


PURE.add(_ndimage.generate_binary_structure)
