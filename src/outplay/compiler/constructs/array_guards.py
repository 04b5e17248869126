"""Stops where rules could see what compiled arrays don't keep.

That is their order in memory, their read-only flag, and the class of a cell of text.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from outplay.compiler.analysis.observe import GIVEN_BY_COLUMNS, REORDERED
from outplay.compiler.analysis.types import MUTATED, Atom, Box, Ref, Tuple, Type, parts_of
from outplay.compiler.codegen import flow
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, UNKNOWN, Value, known, layout_class, python_class
from outplay.compiler.constructs import axes, library, names
from outplay.compiler.constructs.comparisons import TEXT_CELLS
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude.arrays import kinds, primitives
from outplay.compiler.problems import Trap, Unsupported

_BY_COLUMNS = "by columns"  # NumPy may hold it so, where compiled code holds it by rows
_LOCKED = "locked"
_READ_ONLY = "writing to an array that may be read-only", "write to a copy()"

Again = Callable[[list[Value]], Value]


def _cells_of(view: Value) -> Box | None:
    type_ = view.items[0].type
    return type_.box if isinstance(type_, Ref) else None


def _is_suspect(c: Emitter, view: Value) -> bool:
    """Whether NumPy may have laid out the cells in another way."""
    box = _cells_of(view)
    return c.inference.knows(GIVEN_BY_COLUMNS) or (box is not None and _BY_COLUMNS in box.facts)


def note_operand(c: Emitter, view: Value) -> None:
    """What an expression makes from an array that is out of row order may inherit that order."""
    if layout_class(view.type).kind.letter == "U":  # type: ignore[attr-defined]
        c.inference.learn(TEXT_CELLS)
    if _may_be_out_of_order(c, view):
        note_reordering(c)


def note_settled(c: Emitter, view: Value, cells: Value) -> None:
    """A view in the state has become an array of its own."""
    assert isinstance(cells.type, Ref)
    if _may_be_out_of_order(c, view):
        c.inference.note(cells.type.box, _BY_COLUMNS)
    if view.items[4].ir == "false":
        c.inference.note(cells.type.box, _LOCKED)


def _may_be_out_of_order(c: Emitter, view: Value) -> bool:
    strides = [stride.range for stride in view.items[3].items]
    if len(strides) < 2 or not c.inference.knows(REORDERED):
        return False
    sizes = [(max(s.low, -s.high, 0), max(s.high, -s.low)) for s in strides]
    is_by_rows = all(a[0] >= b[1] for a, b in itertools.pairwise(sizes)) or (
        len(sizes) == 2 and sizes[1] == (1, 1)
    )
    return not is_by_rows or _is_suspect(c, view)


def note_reordering(c: Emitter) -> None:
    c.specialisations[_BY_COLUMNS, c.place] = True


def note_result(c: Emitter, cells: Value, shape: Value) -> None:
    is_by_rows = len(shape.items) < 2 or primitives.by_rows in c.scope.calls
    if (
        not is_by_rows
        and isinstance(cells.type, Ref)
        and (_BY_COLUMNS, c.place) in c.specialisations
    ):
        c.inference.note(cells.type.box, _BY_COLUMNS)


def _checking_aliases(c: Emitter, values: list[Value], again: Again) -> Value | None:
    """The layout decides whether `ravel` and `reshape` copy, which shows if either side changes."""
    is_array = bool(values) and python_class(values[0].type) is np.ndarray
    if c.frame.is_prelude or not is_array or (key := ("checking", c.site)) in c.specialisations:
        return None
    c.specialisations[key] = True
    try:
        result, source = again(values), axes.view(c, values[0])
    finally:
        del c.specialisations[key]
    if len(source.items[2].items) > 1 and _is_suspect(c, source):
        boxes = [
            _cells_of(source),
            *(part.box for part in parts_of(result.type) if isinstance(part, Ref)),
        ]
        is_changed = ("changed through", c.site)
        c.deferred_checks.append(
            lambda: (
                c.inference.learn(is_changed)
                if any(box and MUTATED in box.find().facts for box in boxes)
                else None
            )
        )
        if c.inference.knows(is_changed):
            raise Unsupported(
                "ravel() or reshape() of a changing array that NumPy may hold by columns",
                "use flatten(), or make the array with .copy()",
            )
    return result


@intrinsic(primitives.read_only)
def _read_only(c: Emitter, view: Value) -> Value:
    _, offset, shape, strides, _ = view.items
    return axes.restrided(c, view, offset, shape, strides, FALSE)


@intrinsic(primitives.lock)
def _lock(c: Emitter, array: Value) -> Value:
    if box := _cells_of(axes.view(c, array)):
        c.inference.note(box, _LOCKED)
        c.function.new_objects.clear()
    return names.none(c)


@intrinsic(primitives.require_writable)
def require_writable(c: Emitter, view: Value) -> Value:
    """Of arrays that the rules ever lock, only a new one is known not to be locked yet."""
    cells, box = view.items[0], _cells_of(view)
    is_unsure = box is not None and _LOCKED in box.facts and cells.ir not in c.function.new_objects
    c.assume("false" if is_unsure else view.items[4].ir, Trap.FINAL, *_READ_ONLY)
    return names.none(c)


def _may_be_cell(type_: Type) -> bool:
    if isinstance(type_, Atom):
        return any(type(symbol.value) is str for symbol in type_.symbols)
    return python_class(type_) is str


def _refusing_text(what: str, shows: Callable[[Emitter, list[Value]], bool]) -> library.Narrowing:
    def narrow(c: Emitter, values: list[Value], again: Again) -> Value | None:
        if not (values and c.inference.knows(TEXT_CELLS) and shows(c, values)):
            return None
        if flow.is_mixed(values[0].type):
            return flow.by_class(c, values[0], lambda one: again([one, *values[1:]]))
        if any(map(_may_be_cell, parts_of(values[0].type))):
            raise Unsupported(f"{what} of text that may be a numpy.str_", "use an array of ints")
        return None

    return narrow


def _is_asked_of_text(c: Emitter, values: list[Value]) -> bool:
    return not c.frame.is_prelude and not isinstance(values[0].type, Tuple)


def _asks_for_numpy(c: Emitter, values: list[Value]) -> bool:
    classes: Any = known(values[-1])
    tells = classes is not UNKNOWN and isinstance(np.str_(), classes) != isinstance("", classes)
    return _is_asked_of_text(c, values) and tells


def _quotes(c: Emitter, values: list[Value]) -> bool:
    return c.frame.globals.get("__name__") != f"{kinds.__package__}.printing"


def _quotes_items(c: Emitter, values: list[Value]) -> bool:
    return python_class(values[0].type) is tuple


def register() -> None:
    for function in (np.ravel, np.reshape, np.ndarray.ravel, np.ndarray.reshape):
        library.narrow_first(function, _checking_aliases)
    library.narrow_first(type, _refusing_text("type()", _is_asked_of_text))
    library.narrow_first(isinstance, _refusing_text("isinstance()", _asks_for_numpy))
    library.narrow_first(repr, _refusing_text("repr()", _quotes))
    for to_text in (str, format):
        library.narrow_first(to_text, _refusing_text("repr()", _quotes_items))
