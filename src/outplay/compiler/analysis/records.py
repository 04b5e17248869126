"""Which Python classes are held as plain runs of values, and which are stood in for by models."""

import dataclasses
import enum
import types
from collections.abc import Sequence
from typing import Any

from outplay.compiler.prelude.registry import MODELLED, MODELS
from outplay.rules.objects import per_class

_BUILTIN_FIELDS = {
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
    types.MethodType: ("__func__", "__self__"),
}


@per_class
def record_fields(cls: Any) -> tuple[str, ...] | None:
    """The fields of an immutable class whose identity doesn't matter; None for other classes."""
    if cls in _BUILTIN_FIELDS:
        return _BUILTIN_FIELDS[cls]
    if issubclass(cls, tuple) and not issubclass(cls, enum.Enum):
        return getattr(cls, "_fields", None)
    options = vars(cls).get("__dataclass_params__")
    if options and options.frozen and (options.eq or cls.__module__.startswith("outplay.")):
        return tuple(field.name for field in dataclasses.fields(cls))
    return None


def record_items(value: Any) -> Sequence[Any]:
    if isinstance(value, tuple):
        return value
    return [getattr(value, name) for name in record_fields(type(value)) or ()]


def make_record(cls: type, items: Sequence[Any]) -> Any:
    if issubclass(cls, tuple):
        return tuple.__new__(cls, items)
    if cls in _BUILTIN_FIELDS:
        return cls(*items)
    return from_model(make_instance(cls, dict(zip(record_fields(cls) or (), items, strict=True))))


def make_instance(cls: type, fields: dict[str, Any]) -> Any:
    instance: Any = object.__new__(cls)
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
    return instance


def to_model(value: Any) -> Any:
    """A dict, a set or the like as an instance of the prelude's class for it."""
    model: Any = MODELS.get(type(value))
    return model.from_python(value) if hasattr(model, "from_python") else value


def from_model(value: Any) -> Any:
    return value.to_python() if type(value) in MODELLED else value
