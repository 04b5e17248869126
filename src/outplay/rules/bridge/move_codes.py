"""Numbering the moves of a game that runs in CPython, as they are met."""

import enum
import itertools
import marshal
import sys
import threading
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from outplay.introspect.digests import (
    Freezer,
    UnreadableState,
    is_numpy_number,
    is_record_class,
)
from outplay.introspect.objects import SCALARS, attributes, is_plain_class, per_class
from outplay.rules.sampling import copy_move

_DEEPEST = 4
_VERSION = itertools.repeat(2)  # of marshal; later ones mark repeated objects

_BARE = frozenset({int, str, type(None)})  # equal to nothing else in an outline
_MARSHALLED = SCALARS | {tuple, list, dict}

# What there is to an instance of a class.
_VALUE, _IDENTITY, _ITEMS, _ITEMS_AND_DICT, _DICT, _SLOTS = range(6)
_CONTENTS: dict[int | None, Callable[[Any], Any]] = {_ITEMS: tuple, _DICT: vars, _SLOTS: attributes}

_Keys = Callable[[list[Any]], Iterable[Hashable]]


class _NeedsDigest(Exception):
    """A move is too deep or too unusual to be written out as a tuple."""


class MoveCodes:
    """Moves share a code if they are written alike: `play` could tell 1 from 1.0 and True.

    `sentinels` gives, by id, a name to each object that counts by its identity alone.
    """

    def __init__(self, sentinels: Mapping[int, bytes], sentinel_classes: set[type]) -> None:
        self.moves: list[Any] = []
        """By code."""
        self._sentinels, self._sentinel_classes = sentinels, sentinel_classes
        self._codes: dict[Any, int] = {}
        self._shortcuts: dict[type, tuple[_Keys, dict[Hashable, bytes]] | None] = {}
        self._loose: dict[Hashable, bytes] | None = {}
        self._lock = threading.Lock()

    def code(self, move: Any) -> int:
        key = self._key(move)
        code = self._codes.get(key)
        if code is None:
            with self._lock:
                self.moves.append(copy_move(move))
                code = self._codes.setdefault(key, len(self.moves) - 1)
        return code

    def pack(self, moves: list[Any]) -> bytes:
        """The codes as 64-bit words. For most kinds of move, no Python code runs for each."""
        kinds = set(map(type, moves))
        if len(kinds) == 1 or kinds <= _MARSHALLED:
            kind = kinds.pop() if len(kinds) == 1 else tuple  # whose keys suit any of those
            if kind not in self._shortcuts:
                keys_of = self._quick_keys(kind)
                self._shortcuts[kind] = keys_of and (keys_of, {})
            if shortcut := self._shortcuts[kind]:
                keys_of, words = shortcut
                try:
                    try:
                        return b"".join(map(words.__getitem__, keys_of(moves)))
                    except KeyError:
                        keys = list(keys_of(moves))
                except ValueError:  # they hold objects
                    self._shortcuts[kind] = None
                else:
                    for key, move in zip(keys, moves, strict=True):
                        if key not in words:
                            words[key] = self._word(move)
                    return b"".join(map(words.__getitem__, keys))
        return array("q", map(self.code, moves)).tobytes()

    def pack_loosely(self, moves: list[Any]) -> bytes:
        """Quicker, but equal moves may get one code. For a guess at which move is good."""
        if (loose := self._loose) is not None:
            try:
                return b"".join(map(loose.__getitem__, moves))
            except Exception:  # from a missing key, or from a move's own __hash__ or __eq__
                if all(map(_is_hashed_by_value, moves)):
                    loose.update(zip(moves, map(self._word, moves), strict=True))
                else:
                    self._loose = None
        return self.pack(moves)

    def _word(self, move: Any) -> bytes:
        return self.code(move).to_bytes(8, sys.byteorder)

    def _quick_keys(self, kind: type) -> _Keys | None:
        """`marshal` tells parts apart by class and value, and NumPy's numbers by their bytes."""
        form = _form_of(kind)
        if form == _VALUE:
            return iter
        if form == _IDENTITY:
            return lambda moves: map(id, moves)
        if kind in (tuple, list, dict):
            return lambda moves: map(marshal.dumps, moves, _VERSION)
        if kind in self._sentinel_classes or form not in _CONTENTS:
            return None
        return lambda moves: map(marshal.dumps, map(_CONTENTS[form], moves), _VERSION)

    def _key(self, move: Any) -> Any:
        try:
            return move if type(move) in _BARE else self._outline(move, 0)
        except _NeedsDigest:
            freezer = Freezer(self._sentinels)
        try:
            freezer.add(move)
        except UnreadableState:
            return type(move), move
        return freezer.digest()

    def _outline(self, part: Any, depth: int) -> Any:
        """Nested tuples that are equal only for parts that are written alike."""
        kind = type(part)
        form = _form_of(kind)
        if form == _VALUE:
            return kind, part
        if form == _IDENTITY or id(part) in self._sentinels:
            return id(part), kind  # the list of moves keeps it alive
        if depth == _DEEPEST:
            raise _NeedsDigest
        if form == _ITEMS or (form == _ITEMS_AND_DICT and not part.__dict__):
            outline, items = [kind], part
        elif form in (_DICT, _SLOTS):
            own = part.__dict__ if form == _DICT else attributes(part)
            outline, items = [kind, *own], own.values()
        else:
            raise _NeedsDigest
        for item in items:
            outline.append(item if type(item) in _BARE else self._outline(item, depth + 1))
        return tuple(outline)


def _is_hashed_by_value(move: Any) -> bool:
    if isinstance(move, tuple) and type(move).__hash__ is tuple.__hash__:
        return all(map(_is_hashed_by_value, move))
    return _form_of(type(move)) in (_VALUE, _IDENTITY)


@per_class
def _form_of(kind: type) -> int | None:
    if kind in SCALARS or is_numpy_number(kind):
        return _VALUE
    if issubclass(kind, enum.Enum):
        return _IDENTITY
    if kind is list or is_record_class(kind):
        return _ITEMS_AND_DICT if kind.__dictoffset__ else _ITEMS
    if not is_plain_class(kind):
        return None
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    return _SLOTS if has_slots or not kind.__dictoffset__ else _DICT
