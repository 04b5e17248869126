"""Making instances, and the methods that dataclasses and named tuples get without source."""

from __future__ import annotations

import dataclasses
import inspect
import types
from collections.abc import Sequence
from typing import Any

from outplay.compiler.analysis.records import record_fields
from outplay.compiler.analysis.types import UNSET, Ref, Tuple
from outplay.compiler.codegen import conversion, flow, instances
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, known, python_class, tuple_of
from outplay.compiler.constructs import attributes, calls, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import primitives, records
from outplay.compiler.problems import Unsupported
from outplay.rules.objects import is_plain_class

Keywords = dict[str, Value]

_THAW = "work the value out before making the object, or make it a @property"
_OF_NAMED_TUPLES = {
    "_replace": dataclasses.replace,
    "_make": records.make,
    "_asdict": records.as_dict,
    "__repr__": records.Dataclass.__repr__,
}


def _is_generated(function: Any) -> bool:
    function = inspect.unwrap(function)  # a __repr__ is wrapped, against recursion
    return isinstance(function, types.FunctionType) and function.__code__.co_filename == "<string>"


def generated_method(function: types.FunctionType, arguments: Sequence[Value]) -> Any:
    """The prelude's version of a method that Python wrote for a class, if it is one."""
    if not arguments:
        return None
    cls, name = python_class(arguments[0].type), function.__name__
    if function.__globals__.get("__name__") == "collections":
        return _OF_NAMED_TUPLES.get(name)
    if dataclasses.is_dataclass(cls) and _is_generated(function):
        return getattr(records.Dataclass, name, None) if name in vars(records.Dataclass) else None
    return None


def construct(c: Emitter, cls: type, arguments: Sequence[Value], keywords: Keywords) -> Value:
    if (fields := record_fields(cls)) is not None:
        return _construct_record(c, cls, fields, arguments, keywords)
    if (
        not is_plain_class(cls)
        or attributes.class_member(cls.__mro__[:-1], "__new__") is not UNSET
        or type(cls).__call__ is not type.__call__
    ):
        raise Unsupported(
            f"making a {cls.__name__}, with its special base class or __new__,",
            "use a plain class that keeps the data in an attribute",
        )
    made, progress = instances.begin(c, cls)
    with c.within(constructing=(*c.scope.constructing, (made, progress))):
        initialiser = attributes.class_member(cls.__mro__, "__init__")
        if dataclasses.is_dataclass(cls) and _is_generated(initialiser):
            values, passed_on = _field_values(c, cls, arguments, keywords)
            for name, value in values.items():
                instances.put(c, made, name, value)
            _post_init(c, made, passed_on)
        else:
            calls.call_builtin(c, initialiser, made, *arguments, **keywords)
    instances.finish(c, made, progress)
    return made


def _construct_record(
    c: Emitter, cls: Any, fields: tuple[str, ...], arguments: Sequence[Value], keywords: Keywords
) -> Value:
    passed_on: list[Value] = []
    if issubclass(cls, tuple):
        if "__new__" in vars(cls) and "_fields" not in vars(cls):
            raise Unsupported(
                f"{cls.__name__}.__new__", "do its work in a function or class method"
            )
        defaults = {name: names.outside(c, v, name) for name, v in cls._field_defaults.items()}
        values = defaults | _given(c, fields, fields, arguments, keywords)
    elif _is_generated(cls.__init__):
        values, passed_on = _field_values(c, cls, arguments, keywords)
    else:
        raise Unsupported(f"the hand-written __init__ of the frozen {cls.__name__}", _THAW)
    if values.keys() != set(fields):
        if not issubclass(cls, tuple):
            raise Unsupported(f"a field that the frozen {cls.__name__} sets later", _THAW)
        c.fail(TypeError)
    made = tuple_of([values[name] for name in fields], cls)
    _post_init(c, made, passed_on)
    return made


def _post_init(c: Emitter, made: Value, passed_on: list[Value]) -> None:
    if hasattr(python_class(made.type), "__post_init__"):
        calls.call_special(c, made, "__post_init__", *passed_on)


def _given(
    c: Emitter,
    positional: Sequence[str],
    every: Sequence[str],
    arguments: Sequence[Value],
    keywords: Keywords,
) -> Keywords:
    given = dict(zip(positional, arguments, strict=False))
    if len(arguments) > len(positional) or not keywords.keys() <= set(every) - given.keys():
        c.fail(TypeError)
    return given | keywords


def _field_values(
    c: Emitter, cls: Any, arguments: Sequence[Value], keywords: Keywords
) -> tuple[Keywords, list[Value]]:
    """Those of the fields, and those of the InitVars."""
    stored = dataclasses.fields(cls)
    parameters = inspect.signature(cls.__init__).parameters
    fields = [f for f in cls.__dataclass_fields__.values() if f in stored or f.name in parameters]
    settable = [field.name for field in fields if field.init]
    positional = [field.name for field in fields if field.init and not field.kw_only]
    values = _given(c, positional, settable, arguments, keywords)
    for field in fields:
        if field.name in values:
            continue
        if field.default is not dataclasses.MISSING:
            values[field.name] = names.outside(c, field.default, field.name)
        elif field.default_factory is not dataclasses.MISSING:
            with c.within(frame=dataclasses.replace(c.frame, path=c.path_to(c.site, field.name))):
                values[field.name] = calls.call_builtin(c, field.default_factory)
        elif field.init:
            c.fail(TypeError)
    passed_on = [values.pop(field.name) for field in fields if field not in stored]
    return values, passed_on


@intrinsic(object.__init__)
def _initialise_nothing(c: Emitter, made: Value) -> Value:
    return names.none(c)


@intrinsic(object.__setattr__)
def _set_directly(c: Emitter, owner: Value, name: Value, value: Value) -> Value:
    if not isinstance(owner.type, Ref) or not isinstance(known(name), str):
        raise Unsupported("object.__setattr__() on a frozen object", _THAW)
    instances.put(c, owner, known(name), value)
    return names.none(c)


@intrinsic(object.__new__)
def _blank(c: Emitter, cls: Value) -> Value | None:
    if not isinstance(known(cls), type) or record_fields(known(cls)) is not None:
        return None
    made, progress = instances.begin(c, known(cls))
    instances.finish(c, made, progress)
    return made


@intrinsic(dataclasses.replace)
def _replace(c: Emitter, original: Value, /, **changes: Value) -> Value:
    def replace(one: Value) -> Value:
        cls: Any = python_class(one.type)
        is_dataclass = dataclasses.is_dataclass(cls)
        fields = (
            [f.name for f in dataclasses.fields(cls) if f.init] if is_dataclass else cls._fields
        )
        return construct(
            c, cls, [], {name: attributes.get(c, one, name) for name in fields} | changes
        )

    return flow.by_class(c, original, replace)


@intrinsic(primitives.compared_fields)
def _compared_fields(c: Emitter, instance: Value) -> Value:
    def fields(one: Value) -> Value:
        compared = [f.name for f in dataclasses.fields(python_class(one.type)) if f.compare]
        return tuple_of([attributes.get(c, one, name) for name in compared])

    return flow.by_class(c, instance, fields)


@intrinsic(primitives.clone)
def _clone(c: Emitter, original: Value, copy_field: Value) -> Value:
    def clone(one: Value) -> Value:
        if isinstance(one.type, Tuple):
            items = [calls.call(c, copy_field, [item], {}) for item in one.items]
            return tuple_of(items, one.type.cls)
        one = conversion.in_memory(c, one)
        box = instances.box_of(one)
        made, progress = instances.begin(c, box.cls)
        c.inference.join(made.type, one.type)
        with c.within(constructing=(*c.scope.constructing, (made, progress))):
            for name, _ in c.layout.fields(box):
                with c.within(constructing=c.scope.constructing[:-1]):
                    field_frame = dataclasses.replace(c.frame, path=c.path_to(c.site, name))
                    with c.within(frame=field_frame):
                        value = calls.call(c, copy_field, [instances.get(c, one, name)], {})
                instances.put(c, made, name, value)
        instances.finish(c, made, progress)
        return made

    return flow.by_class(c, original, clone)
