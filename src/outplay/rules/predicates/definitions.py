"""Derived predicates as JSON, so that another process can have the very same ones.

This is part of the format of a learnt estimate. Reading it runs no code of the file's choosing: a
class is only ever one that the game's own rules use.
"""

import contextlib
import enum
from collections.abc import Iterable
from typing import Any

from outplay.introspect.objects import attributes, is_plain_class
from outplay.limits import MAX_PREDICATES
from outplay.rules.predicates import shapes
from outplay.rules.predicates.shapes import Shape


def written(shape: Shape) -> Any:
    match shape:
        case shapes.Choice():
            return ["choice", _values(shape.values)]
        case shapes.Members():
            return ["members", _values(shape.members)]
        case shapes.Buckets():
            return ["buckets", list(shape.edges)]
        case shapes.Bits():
            return ["bits", shape.count]
        case shapes.Row():
            return ["row", shape.length, written(shape.item)]
        case shapes.Entries():
            return ["entries", _values(shape.keys), written(shape.item)]
        case shapes.Parts():
            parts = [[name, written(part)] for name, part in shape.parts.items()]
            return ["parts", shape.cls.__qualname__, parts]
    assert isinstance(shape, shapes.Either)
    return ["either", [written(kind) for kind in shape.kinds]]


def _values(values: Iterable[Any]) -> list[Any]:
    """Without those that can't be written, which then have no predicate."""
    kept = []
    for value in values:
        with contextlib.suppress(TypeError):
            kept.append(_value(value))
    return kept


def _value(value: Any) -> Any:
    value = shapes.unwrapped(value)
    cls = type(value)
    if value is None or cls in (bool, int, float, str):
        return value
    if isinstance(value, enum.Enum):
        return ["enum", cls.__qualname__, _value(value.value)]
    if cls is bytes:
        return ["bytes", value.hex()]
    if cls is complex:
        return ["complex", value.real, value.imag]
    if cls is frozenset:
        return ["frozenset", sorted(map(_value, value), key=repr)]
    if isinstance(value, tuple):
        return ["tuple", cls.__qualname__, [_value(item) for item in value]]
    if is_plain_class(cls):
        own = {name: _value(part) for name, part in attributes(value).items()}
        return ["object", cls.__qualname__, own]
    raise TypeError(cls)


class Reader:
    """Raises `ValueError` for JSON that `written` can't have made for these classes."""

    def __init__(self, classes: Iterable[type]) -> None:
        self._classes: dict[str, Any] = {cls.__qualname__: cls for cls in (*classes, tuple)}

    def shape(self, data: Any, places: int = 1) -> Shape:
        match data:
            case _ if places > MAX_PREDICATES:
                raise ValueError("its predicates are too many")
            case ["choice", list(values)]:
                return shapes.Choice([self._value(value) for value in values])
            case ["members", list(values)]:
                return shapes.Members([self._value(value) for value in values])
            case ["buckets", [_, *_] as edges] if all(type(e) in (int, float) for e in edges):
                return shapes.Buckets(edges)
            case ["bits", int(count)] if 0 < count <= 1 << 16:
                return shapes.Bits(count)
            case ["row", int(length), item] if length > 0:
                return shapes.Row(self.shape(item, places * length), length)
            case ["entries", list(keys), item]:
                inner = self.shape(item, places * len(keys))
                return shapes.Entries(inner, [self._value(key) for key in keys])
            case ["parts", str(name), list(parts)]:
                own = {key: self.shape(part, places) for key, part in parts}
                return shapes.Parts(self._class(name), own)
            case ["either", list(kinds)]:
                return shapes.Either([self.shape(kind, places) for kind in kinds])
        raise ValueError("the definition of a predicate makes no sense")

    def _value(self, data: Any) -> Any:
        match data:
            case None | bool() | int() | float() | str():
                return data
            case ["enum", str(name), value] if issubclass(self._class(name), enum.Enum):
                return self._class(name)(self._value(value))
            case ["bytes", str(digits)]:
                return bytes.fromhex(digits)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["frozenset", list(items)]:
                return frozenset(map(self._value, items))
            case ["tuple", str(name), list(items)]:
                return tuple.__new__(self._class(name), map(self._value, items))
            case ["object", str(name), dict(parts)]:
                made = object.__new__(self._class(name))
                for key, part in parts.items():
                    object.__setattr__(made, key, self._value(part))
                return made
        raise ValueError("a value in the definition of a predicate makes no sense")

    def _class(self, name: str) -> Any:
        if name not in self._classes:
            raise ValueError(f"its predicates speak of a class {name}, which these rules lack")
        return self._classes[name]
