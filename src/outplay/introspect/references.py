"""What a function, a class or the like refers to: the one answer to what the rules can reach.

Everything is a reference unless it is listed in `BOOKKEEPING`, which compiled code may not read.
"""

import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Iterator
from typing import Any, cast

from outplay.introspect import bytecode
from outplay.introspect.closures import ABSENT, captured
from outplay.introspect.imports import imported_by
from outplay.introspect.libraries import is_library_class, is_outplay, is_rules_code
from outplay.introspect.objects import attributes, is_plain_class, per_class

Reference = tuple[str, Any]
"""The name by which a message would call a value, and the value."""

BOOKKEEPING = frozenset(
    {"__slotnames__", "_abc_impl", "__weakref__", "__firstlineno__", "__static_attributes__"}
    | {"__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"}
    | {"__orig_bases__", "__parameters__", "__type_params__", "__classdictcell__"}
    | {"__module__", "cache_parameters", "__attrs_props__"}
)
"""Members that Python fills in lazily, or that differ from one process to the next."""
_DESCRIBED_BY_PARTS = frozenset(
    {"__dict__", "__dataclass_fields__", "__dataclass_params__", "__attrs_attrs__"}
    | {"_value2member_map_", "_hashable_values_", "_unhashable_values_", "_inverted_"}
    | {"_unhashable_values_map_", "__objclass__"}
)
_SKIPPED = BOOKKEEPING | _DESCRIBED_BY_PARTS
_FIELD_PARTS = ("name", "default", "default_factory", "init", "repr", "hash", "compare", "kw_only")
_WRAPPERS = (property, classmethod, staticmethod, functools.cached_property)
_WRAPPED = ("fget", "fset", "fdel", "__func__", "func", "attrname")
_BOUND = (types.BuiltinFunctionType, types.MethodWrapperType)


def is_code(value: Any) -> bool:
    """Whether `references` describes it. Anything else is data."""
    cls = type(value)
    return _is_code_class(cls) or (_is_builtin_callable(cls) and hasattr(value, "__name__"))


@per_class
def _is_code_class(cls: type) -> bool:
    kinds = type, types.FunctionType, types.ModuleType, enum.Enum, *_BOUND, *_WRAPPERS
    return issubclass(cls, kinds) or cls is typing.NewType


@per_class
def _is_builtin_callable(cls: type) -> bool:
    """Such as a NumPy function, or what `functools.cache` returns."""
    is_callable = any("__call__" in vars(base) for base in cls.__mro__)
    holds_data = issubclass(cls, types.MethodType | functools.partial | types.GenericAlias)
    return is_callable and not (holds_data or is_plain_class(cls)) and is_library_class(cls)


def references(thing: Any) -> list[Reference]:
    """Asked again, it gives the very same objects unless one has been replaced.

    A module refers to nothing here, as only the names that code mentions matter.
    """
    if isinstance(thing, types.FunctionType) and is_rules_code(thing):
        return [*variables(thing), *_own(thing, thing.__name__), ("", thing.__code__)]
    if isinstance(thing, types.FunctionType) and is_outplay(thing.__globals__.get("__name__")):
        return [("", value) for _, value in captured(thing)]  # such as a user's estimate
    if isinstance(thing, type):
        return _of_class(thing) if is_rules_code(thing) else []
    if isinstance(thing, types.ModuleType):
        return []
    if isinstance(thing, enum.Enum):
        return [("", type(thing)), *_own(thing, f"{type(thing).__name__}.{thing._name_}")]
    if isinstance(thing, _BOUND):
        return [(f"the object behind {thing.__name__}", thing.__self__)]
    if isinstance(thing, _WRAPPERS):
        wrapped = [("", getattr(thing, name, None)) for name in _WRAPPED]
        own = _own(thing, type(thing).__name__) if is_rules_code(type(thing)) else []
        return [("", type(thing)), *wrapped, *own]
    if hasattr(thing, "cache_info") and hasattr(thing, "__dict__"):
        return _own(thing, thing.__name__)
    return [("", getattr(thing, "__wrapped__", None))]


def variables(function: types.FunctionType) -> Iterator[Reference]:
    """All that a call can read by name, other than what it is given."""
    scope, builtins = function.__globals__, cast(Any, function).__builtins__
    for name in bytecode.read(function.__code__).globals:
        yield name, scope[name] if name in scope else builtins.get(name, ABSENT)
    yield from captured(function)
    for module in imported_by(function):
        yield "", module


def _own(thing: Any, label: str) -> list[Reference]:
    own = vars(thing)
    return [(f"{label}.{name}", own[name]) for name in sorted(own.keys() - _SKIPPED, key=str)]


def _of_class(cls: type) -> list[Reference]:
    found: list[Reference] = [("", base) for base in (*cls.__bases__, type(cls))]
    found += _own(cls, cls.__name__)
    own = vars(cls)
    if "__dataclass_params__" in own:
        found += attributes(own["__dataclass_params__"]).items()
    for field in own.get("__dataclass_fields__", {}).values():
        parts = [field._field_type.name, *(getattr(field, name) for name in _FIELD_PARTS)]
        label = f"{cls.__name__}.{field.name}"
        found += [(label, ABSENT if part is dataclasses.MISSING else part) for part in parts]
    for field in own.get("__attrs_attrs__", ()):
        found += [("", field.name), ("", field.alias), ("", field.init)]
    return found


def name_of(thing: Any) -> tuple[str, ...]:
    """With `references`, all that there is to know of it."""
    if isinstance(thing, (enum.Enum, *_WRAPPERS)):
        return ()
    if isinstance(thing, types.ModuleType):
        return (thing.__name__,)
    # The same file has another module's name as a script, and in a worker.
    is_users = is_rules_code(thing) or is_rules_code(getattr(thing, "__wrapped__", None))
    about = "__name__", "__qualname__", "__doc__" if is_users else "__module__"
    return type(thing).__name__, *(str(getattr(thing, name, "")) for name in about)
