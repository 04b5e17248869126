"""Whether nothing could tell two values apart, so that it doesn't matter which came first."""

from __future__ import annotations

from outplay.compiler.analysis.types import (
    BOOL,
    Atom,
    Float,
    Frozen,
    Int,
    Ref,
    Tuple,
    parts_of,
)
from outplay.compiler.codegen import flow, integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, TRUE, Value, boolean, python_class
from outplay.compiler.constructs import comparisons, matching
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import ordering


@intrinsic(ordering.are_interchangeable)
def are_interchangeable(c: Emitter, first: Value, second: Value) -> Value:
    return flow.by_class(c, first, lambda a: flow.by_class(c, second, lambda b: _alike(c, a, b)))


def _alike(c: Emitter, first: Value, second: Value) -> Value:
    a, b = first.type, second.type
    if python_class(a) is not python_class(b):
        return FALSE
    if isinstance(a, Tuple) and isinstance(b, Tuple) and len(a.items) == len(b.items):
        same = "true"
        for mine, theirs in zip(first.items, second.items, strict=True):
            same = integers.both(c, same, are_interchangeable(c, mine, theirs).ir)
        return boolean(same)
    if isinstance(a, Float):
        words = [c.op(f"bitcast double {value.ir} to i64") for value in (first, second)]
        return boolean(c.op(f"icmp eq i64 {', '.join(words)}"))
    if a == b and isinstance(a, Ref):
        return boolean(c.op(f"icmp eq ptr {first.ir}, {second.ir}"))
    if isinstance(a, Atom) and isinstance(b, Atom):
        return boolean(comparisons.identical(c, first, second))
    parts = [*parts_of(a), *parts_of(b)]
    has_one_spelling = a is BOOL or all(isinstance(p, Int | Atom | Tuple | Frozen) for p in parts)
    if has_one_spelling and matching.is_plain(a) and matching.is_plain(b):
        return matching.matches(c, first, second)
    return TRUE if a == b and not first.parts else FALSE
