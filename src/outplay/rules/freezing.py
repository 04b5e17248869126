"""Turning any state into bytes that are equal only for equal states."""

import hashlib
import io
import marshal
import pickle
import types
from collections.abc import Mapping
from typing import Any

from outplay.rules.objects import CODE_LIKE, SCALARS, attributes, is_plain_class

# Later versions of marshal mark repeated objects, which makes equal values differ.
_MARSHAL_VERSION = 2


class UnreadableState(Exception):
    """Part of a state is hidden inside an extension type."""


class Freezer:
    """Flattens values into one list of tokens. Which mutable parts are shared counts too."""

    def __init__(self, stand_ins: Mapping[int, bytes] | None = None) -> None:
        self.tokens: list[Any] = []
        self._stand_ins = stand_ins or {}
        self._seen: dict[int, tuple[int, Any]] = {}

    def digest(self, size: int = 16) -> bytes:
        data = marshal.dumps(self.tokens, _MARSHAL_VERSION)
        return hashlib.blake2b(data, digest_size=size).digest()

    def add(self, value: Any) -> None:
        kind, tokens = type(value), self.tokens
        if kind in SCALARS:
            tokens.append(value)
        elif id(value) in self._stand_ins:
            tokens.append(("same", self._stand_ins[id(value)]))
        elif kind is tuple:
            self._add_items("tuple", value)
        elif kind is frozenset:
            self._add_set(value)
        elif isinstance(value, CODE_LIKE):
            self.add_code_like(value)
        elif id(value) in self._seen:
            tokens.append(("again", self._seen[id(value)][0]))
        else:
            if not isinstance(value, tuple):
                self._seen[id(value)] = len(self._seen), value
            if kind is list:
                self._add_items("list", value)
            elif kind is dict:
                self._add_items("keys", tuple(value))
                self._add_items("values", tuple(value.values()))
            elif kind is set:
                self._add_set(value)
            else:
                self.add_instance(value)

    def add_table(self, value: Any) -> None:
        """Like `add`, but quick on large data in which sharing doesn't matter."""
        if type(value) in SCALARS or _is_plain_data(value):
            self.tokens.append(("table", value))
        else:
            self.add(value)

    def add_code_like(self, value: Any) -> None:
        self.tokens.append(("range", repr(value)) if type(value) is range else ("id", id(value)))

    def add_instance(self, value: Any) -> None:
        self.add_code_like(type(value))
        if is_plain_class(type(value)):
            own = attributes(value)
            self.tokens.append(("attributes", *own))
            for item in own.values():
                self.add(item)
        elif isinstance(value, types.MethodType):
            self.add((value.__func__, value.__self__))
        else:
            self._add_reduced(value)

    def _add_reduced(self, value: Any) -> None:
        try:
            recipe = value.__reduce_ex__(4)
        except Exception as error:
            raise UnreadableState(type(value).__name__) from error
        if isinstance(recipe, str):
            self.tokens.append(recipe)
            return
        self.add(recipe[1:3])
        for items in recipe[3:5]:
            self.add(tuple(items or ()))

    def _add_items(self, tag: str, items: Any) -> None:
        if SCALARS.issuperset(map(type, items)):
            self.tokens.append((tag, items))
        else:
            self.tokens.append((tag, len(items)))
            for item in items:
                self.add(item)

    def _add_set(self, items: Any) -> None:
        outer, parts = self.tokens, []
        for item in items:
            self.tokens = []
            self.add(item)
            parts.append(marshal.dumps(self.tokens, _MARSHAL_VERSION))
        self.tokens = outer
        outer.append(("set", sorted(parts)))


class _PlainDataPickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        raise TypeError  # only reached for something that isn't a builtin scalar or container


def _is_plain_data(value: Any) -> bool:
    pickler = _PlainDataPickler(io.BytesIO())
    pickler.fast = True
    try:
        pickler.dump(value)
    except (TypeError, ValueError, RecursionError):
        return False
    return True


def freeze(value: Any) -> bytes:
    """A digest of `value`, comparable with others from this process."""
    freezer = Freezer()
    freezer.add(value)
    return freezer.digest()
