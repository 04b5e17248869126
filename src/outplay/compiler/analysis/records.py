"""Which Python classes are held as plain runs of values, and which are stood in for by models."""

import collections
import dataclasses
import enum
import types
from collections.abc import Iterable, Sequence
from typing import Any

from outplay.compiler.prelude.registry import MODELLED, MODELS
from outplay.introspect.objects import SCALARS, attributes, is_generated, per_class
from outplay.rules.sampling import table_digest

BASE = "<items>"

CONTAINERS = {list, dict, set, collections.deque}
CONTAINERS |= {collections.defaultdict, collections.Counter, collections.OrderedDict}
_BUILTIN = types.BuiltinFunctionType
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
    if not (options and options.frozen and (options.eq or cls.__module__.startswith("outplay."))):
        return None
    setters = [getattr(cls, name, None) for name in ("__init__", "__post_init__")]
    written = [f.__code__ for f in setters if f and hasattr(f, "__code__") and not is_generated(f)]
    if any({"__setattr__", "__dict__"} & set(code.co_names) for code in written):
        return None  # it sets its own fields, so it is built like any other object
    return tuple(field.name for field in dataclasses.fields(cls))


@per_class
def is_tuple_class(cls: type) -> bool:
    """Whether it is `tuple` or a subclass, other than an enum or one of CPython's own."""
    is_special = hasattr(cls, "n_sequence_fields") or issubclass(cls, enum.Enum)
    return issubclass(cls, tuple) and not is_special


def is_record(cls: type) -> bool:
    return is_tuple_class(cls) or record_fields(cls) is not None


@per_class
def container_base(cls: type) -> type | None:
    """The builtin container that a user's class extends. Its items are kept in attribute `BASE`."""
    base = next((base for base in cls.__mro__ if base in CONTAINERS), cls)
    return None if base is cls else base


def own_attributes(instance: Any) -> dict[str, Any]:
    base: Any = container_base(type(instance))
    if base is None:
        return attributes(instance)
    items = dict(base.items(instance)) if issubclass(base, dict) else base.__iter__(instance)
    first = [instance.default_factory] if base is collections.defaultdict else []
    last = [instance.maxlen] if base is collections.deque else []
    return attributes(instance) | {BASE: base(*first, items, *last)}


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


def make_sequence(cls: type, items: list[Any]) -> Any:
    return "".join(items) if cls is str else items if cls is list else make_record(cls, items)


def blank(cls: Any) -> Any:
    """An empty instance, made without the class's own `__new__` and `__init__`."""
    builtin = next(b for b in cls.__mro__ if isinstance(vars(b).get("__new__"), _BUILTIN))
    return builtin.__new__(cls)


def fill(instance: Any, fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        if name == BASE:
            refill(instance, value)
        else:
            object.__setattr__(instance, name, value)
    return instance


def refill(container: Any, items: Any) -> None:
    """Make an empty container like `items`, which is of its class or of its builtin base."""
    first = [items.default_factory] if type(items) is collections.defaultdict else []
    last = [items.maxlen] if type(items) is collections.deque else []
    type(items).__init__(container, *first, items, *last)


def make_instance(cls: type, fields: dict[str, Any]) -> Any:
    return fill(blank(cls), fields)


def to_model(value: Any) -> Any:
    """A dict, a set or the like as an instance of the prelude's class for it."""
    model: Any = MODELS.get(type(value))
    return model.from_python(value) if hasattr(model, "from_python") else value


def from_model(value: Any) -> Any:
    return value.to_python() if type(value) in MODELLED else value


def same_value(first: Any, second: Any, sentinels: Iterable[Any] = ()) -> bool:
    """Whether compiled code could take one constant for the other. Sentinels may look alike."""
    if first is second or type(first) is not type(second):
        return first is second
    if type(first) in SCALARS:
        return repr(first) == repr(second) if type(first) is float else bool(first == second)
    stand_ins = {id(sentinel): b"%d" % id(sentinel) for sentinel in sentinels}
    return table_digest(first, stand_ins) == table_digest(second, stand_ins)
