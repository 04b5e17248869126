"""Whether a function belongs to the rules, which every copy shares, or to one position.

`self.total = lambda: sum(self.row)` is part of its position, and is copied along with it.
"""

import types
import weakref
from collections.abc import Iterator
from typing import Any

ABSENT = Ellipsis, "absent"
"""Stands for the value of a name that has none."""

OF_RULES: "weakref.WeakSet[types.FunctionType]" = weakref.WeakSet()
OF_POSITIONS: "weakref.WeakSet[types.FunctionType]" = weakref.WeakSet()


def captured(function: types.FunctionType) -> Iterator[tuple[str, Any]]:
    """The closure and the defaults: what two functions with the same code can differ in."""
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:
            yield name, ABSENT
    if function.__defaults__ or function.__kwdefaults__:
        last_first = reversed(code.co_varnames[: code.co_argcount])
        yield from zip(last_first, reversed(function.__defaults__ or ()), strict=False)
        yield from (function.__kwdefaults__ or {}).items()


def holds_position(value: Any) -> bool:
    return type(value) is types.FunctionType and value in OF_POSITIONS
