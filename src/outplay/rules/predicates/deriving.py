"""Choosing a game's default predicates from the values that sample games show."""

from __future__ import annotations

import enum
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from outplay.introspect.objects import CODE_LIKE, attributes, is_plain_class
from outplay.limits import MAX_PREDICATES
from outplay.rules.predicates import shapes
from outplay.rules.predicates.shapes import Derived, Shape
from outplay.rules.sampling import Sample, table_digest

Fields = Mapping[type, Collection[str]]
Track = Sequence[Any]
"""The values of one place along one game."""

_MOST_NUMBERS = 16
_MOST_WORDS = 48
_BUCKETS = 6
_FINE_BUCKETS, _FINE_BUCKETS_A_LEAF = 160, 1024
_LONGEST_RECORD = 4
_DEEPEST = 8
_SURELY_BITS = 1 << 24
_LARGE_STEP = 32


def derive(
    sample: Sample, cls: type, fields: Fields | None = None, *, finely: bool = False
) -> Derived:
    """`fields` are the attributes that make up the state; by default, those seen to change.

    PAST needs few predicates that each hold often. A network gains if they are derived `finely`.
    """
    lines = [[attributes(step.game) for step in line] for line in sample.lines]
    parts = {}
    for name, tracks in sorted(_split(lines, dict.items).items()):
        wanted = _changes(tracks) if fields is None else name in fields[cls]
        if wanted and (shape := _shape(tracks, 1, (cls,))):
            parts[name] = shape
    root = shapes.Parts(cls, parts)
    _prune(root, fields or {})
    for leaf, labels in root.leaves([""]) if finely else ():
        if isinstance(leaf, shapes.Buckets):
            leaf.edges = _fine_edges(leaf, _FINE_BUCKETS_A_LEAF // len(labels))
    return Derived(root)


def _prune(shape: Shape, fields: Fields) -> None:
    if isinstance(shape, shapes.Parts):
        kept = fields.get(shape.cls, shape.parts)
        shape.parts = {name: part for name, part in shape.parts.items() if name in kept}
        for part in shape.parts.values():
            _prune(part, fields)
    elif isinstance(shape, shapes.Either):
        for kind in shape.kinds:
            _prune(kind, fields)
    elif isinstance(shape, shapes.Row | shapes.Entries):
        _prune(shape.item, fields)


def _changes(tracks: list[Track]) -> bool:
    values = {id(value): value for track in tracks for value in track}.values()
    digests = map(table_digest, values)
    first = next(digests)
    return first is None or any(digest != first for digest in digests)


def _split(
    tracks: Iterable[Track], items: Callable[[Any], Iterable[tuple[Any, Any]]]
) -> dict[Any, list[Track]]:
    """The tracks of each item, by its key."""
    found: dict[Any, list[Track]] = defaultdict(list)
    for track in tracks:
        inner: dict[Any, list[Any]] = defaultdict(list)
        for value in track:
            for key, item in items(value):
                inner[key].append(item)
        for key, values in inner.items():
            found[key].append(values)
    return found


def _kind(value: Any) -> Any:
    if shapes.is_scalar(value):
        return "scalar"
    if isinstance(value, set | frozenset):
        return "set"
    if isinstance(value, dict):
        return "dict"
    if shapes.row_of(value) is not None:
        return type(value) if hasattr(value, "_fields") else "row"
    return type(value) if is_plain_class(type(value)) and not isinstance(value, CODE_LIKE) else None


def _shape(tracks: list[Track], places: int, outer: tuple[Any, ...]) -> Shape | None:
    if places > MAX_PREDICATES or len(outer) > _DEEPEST:
        return None
    if all(map(shapes.is_scalar, {type(v): v for track in tracks for v in track}.values())):
        return _of_scalars(tracks, places, outer, alone=True)
    found = []
    by_kind = _split(tracks, lambda value: [(_kind(value := shapes.unwrapped(value)), value)])
    for kind, own in sorted(by_kind.items(), key=lambda entry: str(entry[0])):
        if kind == "scalar":
            found.append(_of_scalars(own, places, outer, alone=len(by_kind) == 1))
        elif isinstance(kind, str):
            found.append(_of_containers(kind, own, places, (*outer, kind)))
        elif kind is not None and kind not in outer:  # objects may refer to each other in circles
            found.append(_of_parts(kind, own, places, (*outer, kind)))
    return _either(found)


def _either(found: Iterable[Shape | None]) -> Shape | None:
    kinds = [shape for shape in found if shape]
    return shapes.Either(kinds) if len(kinds) > 1 else next(iter(kinds), None)


def _of_parts(cls: type, tracks: list[Track], places: int, outer: tuple[Any, ...]) -> Shape | None:
    split = _split(tracks, lambda value: shapes.parts_of(value).items())
    parts = {name: shape for name, own in split.items() if (shape := _shape(own, places, outer))}
    return shapes.Parts(cls, parts) if parts else None


def _of_containers(
    kind: str, tracks: list[Track], places: int, outer: tuple[Any, ...]
) -> Shape | None:
    values = [value for track in tracks for value in track]
    if kind == "row":
        is_record = all(type(v) is tuple and len(v) == len(values[0]) for v in values)
        if is_record and len(values[0]) <= _LONGEST_RECORD:
            return _of_parts(tuple, tracks, places, outer)
        split = _split(tracks, lambda value: enumerate(shapes.row_of(value)))
        item = _shape(list(itertools.chain(*split.values())), places * len(split), outer)
        return item and shapes.Row(item, len(split))
    # Objects that are told apart by identity are new in every copy of the game.
    keys = _in_order(key for key in set().union(*values) if _is_value(key))
    if not keys or places * len(keys) > MAX_PREDICATES:
        return None
    if kind == "set":
        return shapes.Members(keys)
    split = _split(tracks, dict.items)
    own = [track for key in keys for track in split[key]]
    item = _shape(own, places * len(keys), outer) or _of_scalars(
        [[value for value in track if shapes.is_scalar(value)] for track in own],
        places,
        outer,
        alone=False,
    )
    return item and shapes.Entries(item, keys)


def _is_value(key: Any) -> bool:
    cls: Any = type(key)
    return shapes.is_scalar(key) or cls.__hash__ is not object.__hash__


def _in_order(values: Iterable[Any]) -> list[Any]:
    """The same in every process, unlike the order of a set."""
    return sorted(values, key=lambda value: (len(repr(value)), repr(value)))


def _of_scalars(
    tracks: list[Track], places: int, outer: tuple[Any, ...], *, alone: bool
) -> Shape | None:
    """If the place holds nothing else, one value that never varies says nothing."""
    seen = set().union(*tracks)
    numbers: set[Any] = {
        v for v in seen if type(v) is int or (type(v) is float and math.isfinite(v))
    }
    words = {value for value in seen if type(value) is str}
    others = {value for value in seen - words if type(value) not in (int, float)}
    found: list[Shape | None] = []
    for cls in {type(value) for value in others}:
        if cls is bool or (issubclass(cls, enum.Enum) and len(cls) <= _MOST_WORDS):
            others.update((False, True) if cls is bool else cls)  # type: ignore[arg-type]
    if len(words) > _MOST_WORDS and max(map(len, words)) > 1:
        texts: list[Track] = [[value for value in track if type(value) is str] for track in tracks]
        found.append(_of_containers("row", texts, places, (*outer, "row")))
        words = set()
    if numbers:
        are_whole = all(type(number) is int for number in numbers)
        own: list[Track] = [
            [v for v in track if type(v) in (int, float) and v in numbers] for track in tracks
        ]
        if are_whole and max(numbers) - min(numbers) < _MOST_NUMBERS:
            numbers = set(range(min(numbers), max(numbers) + 1))
        elif are_whole and min(numbers) >= 0 and _look_like_bits(own, max(numbers)):
            found.append(shapes.Bits(max(numbers).bit_length()))
            numbers = set()
        elif len(numbers) > _MOST_NUMBERS:
            every = sorted(itertools.chain(*own))
            found.append(shapes.Buckets(_edges(every, _BUCKETS), every))
            numbers = set()
    values = [*sorted(numbers), *_in_order((words | others) - numbers)]
    if len(values) > (alone and not found):
        found.append(shapes.Choice(values))
    return _either(found)


def _look_like_bits(tracks: list[Track], highest: int) -> bool:
    """Bit sets gain, lose or move bits, and so leap. Counts move by carrying."""
    if highest >= _SURELY_BITS:
        return True

    def is_set_like(old: int, new: int) -> bool:
        return old & new in (old, new) or old.bit_count() == new.bit_count()

    for lag in (1, 2):  # the sets may swap owners at every ply
        changes = [
            (a, b) for t in tracks for a, b in zip(t, t[lag:], strict=False) if a and b and a != b
        ]
        leaps = any(abs(new - old) >= _LARGE_STEP for old, new in changes)
        if leaps and sum(itertools.starmap(is_set_like, changes)) >= 0.85 * len(changes):
            return True
    return False


def _edges(values: Sequence[float], count: int) -> list[float]:
    """Narrow buckets where values are common, and wide ones over the rest of their range."""
    distinct = sorted(set(values))
    edges = {
        ordered[len(ordered) * step // count]
        for ordered in (values, distinct)
        for step in range(1, count)
    }
    return sorted((edges | {distinct[1]}) - {distinct[0]})


def _fine_edges(leaf: shapes.Buckets, room: int) -> Sequence[float]:
    """A bucket for each whole number, if there is room."""
    room, lowest, highest = min(room, _FINE_BUCKETS), leaf.seen[0], leaf.seen[-1]
    if highest - lowest < room and all(type(number) is int for number in leaf.seen):
        return list(range(int(lowest) + 1, int(highest) + 1))
    return _edges(leaf.seen, max(min(room // 2, 3 * _BUCKETS), _BUCKETS))
