"""Rounding integer ranges up, so that inference ends and states stay small."""

from outplay.compiler.analysis.types import (
    FLOAT,
    INT64,
    Float,
    Frozen,
    Int,
    Tuple,
    Type,
    Union,
    int_of_width,
    member_like,
)


def rounded(range_: Int, *, skip_small: bool = False) -> Int:
    """The next rung of a short ladder."""
    byte = int_of_width(8, range_.signed)
    if range_.within(byte) and not skip_small:
        return byte
    if range_.within(INT64):
        return INT64 if range_.signed else Int(0, INT64.high)
    return int_of_width(range_.bits, range_.signed)


def with_headroom(observed: Int) -> Int:
    """The storage for a part of the state that has shown this range so far."""
    for bits in (8, 16, 32):
        if observed.needed_bits < bits:
            return int_of_width(bits, observed.signed)
    return rounded(observed)


def loosened(new: Type, old: Type | None, *, skip_small: bool) -> Type:
    """`new`, with each range that has grown since `old` rounded up."""
    return _map_ranges(new, old, "loosen_far" if skip_small else "loosen")


def restricted(new: Type, old: Type | None) -> Type:
    """`new`, but keeping the integer ranges of `old`."""
    return _map_ranges(new, old, "keep")


def for_storage(observed: Type) -> Type:
    return _map_ranges(observed, None, "keep")


def _map_ranges(new: Type, old: Type | None, policy: str) -> Type:
    if isinstance(new, Union):
        return Union(tuple(_map_ranges(member, old, policy) for member in new.members))
    old = old and member_like(old, new)
    if isinstance(new, Int):
        if policy == "keep":
            return old or with_headroom(new)
        return new if old in (None, new) else rounded(new, skip_small=policy == "loosen_far")
    if isinstance(new, Float):
        return new if old in (None, new) and policy != "keep" else FLOAT
    if isinstance(new, Tuple):
        olds = old.items if isinstance(old, Tuple) else (None,) * len(new.items)
        pairs = zip(new.items, olds, strict=True)
        return Tuple(tuple(_map_ranges(item, was, policy) for item, was in pairs), new.cls)
    if isinstance(new, Frozen):
        item = _map_ranges(new.item, old.item if isinstance(old, Frozen) else None, policy)
        return Frozen(new.cls, item, new.longest)
    return new
