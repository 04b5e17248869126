"""How containers compare their items: `a is b or a == b`.

Asking for identity stops an object from being copied, and numbers and records have none. But it
changes the answer only for a value that doesn't equal itself, so it is left out until one turns up.
"""

from __future__ import annotations

import itertools

from outplay.compiler.analysis.types import (
    ITEM,
    Atom,
    Const,
    Frozen,
    Ref,
    Tuple,
    Type,
    boxes_in,
    members_of,
    parts_of,
)
from outplay.compiler.codegen import flow, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import FALSE, TRUE, Value, boolean, python_class
from outplay.compiler.constructs import comparisons, iteration
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import hashing, keys, primitives
from outplay.compiler.problems import Trap

_IRREFLEXIVE = "an object that doesn't equal itself"
_NAN = "looking for NaN in a container", "use None for a missing number"


def _classes(type_: Type) -> set[type]:
    """Of the value, and of the items of any tuple or record."""
    found: set[type] = set()
    for part in parts_of(type_):
        is_atom = isinstance(part, Atom)
        found |= {type(s.value) for s in part.symbols} if is_atom else {python_class(part)}  # type: ignore[attr-defined]
    return found


def is_plain(type_: Type) -> bool:
    """Whether `==` on it surely runs none of the user's code, and can't fail."""
    is_flat = not any(isinstance(part, Ref | Const) for part in parts_of(type_))
    return is_flat and not any(map(_has_unusual_eq, _classes(type_)))


def _has_unusual_eq(cls: type) -> bool:
    return hashing.has_own_eq(cls) or cls.__name__ == "ndarray"


def _may_be_nan(cls: type) -> bool:
    return issubclass(cls, float | complex) or cls.__name__ == "float32"


@intrinsic(primitives.matches)
def matches(c: Emitter, first: Value, second: Value) -> Value:
    shared = _classes(first.type) & _classes(second.type)
    if not any(_has_unusual_eq(cls) or _may_be_nan(cls) for cls in shared):
        return _equal(c, first, second)
    return flow.by_class(c, first, lambda a: flow.by_class(c, second, lambda b: _alike(c, a, b)))


def _equal(c: Emitter, first: Value, second: Value) -> Value:
    return boolean(comparisons.truth(c, comparisons.compare(c, "==", first, second)))


def _alike(c: Emitter, first: Value, second: Value) -> Value:
    cls = python_class(first.type)
    if cls is not python_class(second.type):
        return _equal(c, first, second)
    if _may_be_nan(cls) and not isinstance(first.type, Atom):
        either = c.op(f"or i1 {_equal(c, first, first).ir}, {_equal(c, second, second).ir}")
        c.assume(either, Trap.FINAL, *_NAN)
    if not _has_unusual_eq(cls):
        return _equal(c, first, second)

    def by_identity() -> Value:
        same = comparisons.identical(c, first, second)
        return flow.branch(c, same, lambda: TRUE, lambda: _equal(c, first, second))

    has_effects = ("__eq__ has effects", c.site)
    if isinstance(first.type, Atom) or c.inference.knows(has_effects):
        return by_identity()
    trial = Function("")
    with iteration.watching(c, trial), c.within(handlers=()):
        is_reflexive = _equal(c, second, second).ir

    def check() -> None:
        if iteration.touched(trial, "changes") & set(boxes_in(second.type)):
            c.inference.learn(has_effects)

    c.deferred_checks.append(check)
    if c.is_relaxed(_IRREFLEXIVE):
        return flow.branch(c, is_reflexive, lambda: _equal(c, first, second), by_identity)
    c.assume(is_reflexive, Trap.RANGE, _IRREFLEXIVE)
    return _equal(c, first, second)


@intrinsic(primitives.may_be_incomparable)
def _may_be_incomparable(c: Emitter, value: Value) -> Value:
    type_ = c.inference.at_run_time(value.type)
    lists = [box for box in boxes_in(type_) if box.cls is list]
    inside = [type_, *(box.slots[ITEM].type for box in lists)]
    classes = set().union(*map(_classes, inside))
    is_partial = any(_may_be_nan(cls) or issubclass(cls, set | frozenset) for cls in classes)
    return TRUE if is_partial else FALSE


@intrinsic(keys.runs_own_eq)
def _runs_own_eq(c: Emitter, value: Value) -> Value:
    return TRUE if any(map(hashing.has_own_eq, _classes(value.type))) else FALSE


@intrinsic(keys.may_cross)
def _may_cross(c: Emitter, items: Value, key: Value) -> Value:
    stored = c.inference.at_run_time(items.type)
    is_list = isinstance(stored, Ref)
    types = [sequences.item_type(stored)] if is_list else _items(stored)
    return TRUE if any(_cross(type_, key.type) for type_ in types) else FALSE


def _items(type_: Type) -> tuple[Type, ...]:
    return (type_.item,) if isinstance(type_, Frozen) else getattr(type_, "items", ())


def _cross(first: Type, second: Type) -> bool:
    both = _classes(first) | _classes(second)
    if not any(map(hashing.has_own_eq, both)):
        return False
    for a, b in itertools.product(members_of(first), members_of(second)):
        mine, theirs = (_classes(t) if isinstance(t, Atom) else {python_class(t)} for t in (a, b))
        own = {hashing.has_own_eq(cls) for cls in (mine | theirs) - {type(None)}}
        is_paired = isinstance(a, Tuple) and isinstance(b, Tuple)
        pairs = (
            zip(_items(a), _items(b), strict=False)
            if is_paired
            else itertools.product(_items(a), _items(b))
        )
        if len(own) > 1 or (own == {False} and any(_cross(*pair) for pair in pairs)):
            return True
    return False
