"""Making instances, and the methods that dataclasses and named tuples get without source."""

from __future__ import annotations

import dataclasses
import sys
import types
from collections.abc import Sequence
from typing import Any

from outplay.compiler.analysis.records import BASE, container_base, record_fields
from outplay.compiler.analysis.types import Atom, Const, Frozen, Tuple
from outplay.compiler.codegen import conversion, flow, instances
from outplay.compiler.codegen.emitter import Emitter, Frame
from outplay.compiler.codegen.values import Value, known, layout_class, python_class, tuple_of
from outplay.compiler.constructs import assignment, attributes, calls, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import primitives, records
from outplay.compiler.problems import Unsupported
from outplay.introspect.objects import is_generated, is_plain_class
from outplay.support import signatures

Keywords = dict[str, Value]

_THAW = "work the value out before making the object, or make it a @property"
_OF_NAMED_TUPLES = {
    "_replace": dataclasses.replace,
    "_make": records.make,
    "_asdict": records.as_dict,
    "__repr__": records.Dataclass.__repr__,
}


def is_evolve(function: Any) -> bool:
    """The `replace` of the attrs library."""
    home = getattr(function, "__module__", None) or ""
    return home.partition(".")[0] == "attr" and function.__name__ == "evolve"


def generated_method(function: types.FunctionType, arguments: Sequence[Value]) -> Any:
    """The prelude's version of a method that Python wrote for a class, if it is one."""
    if not arguments:
        return None
    cls, name = python_class(arguments[0].type), function.__name__
    if is_evolve(function):
        return dataclasses.replace
    if function.__globals__.get("__name__") == "collections":
        return _OF_NAMED_TUPLES.get(name)
    if dataclasses.is_dataclass(cls) and is_generated(function):
        return getattr(records.Dataclass, name, None) if name in vars(records.Dataclass) else None
    return None


def construct(c: Emitter, cls: type, arguments: Sequence[Value], keywords: Keywords) -> Value:
    if type(cls).__call__ is not type.__call__:
        raise Unsupported(
            f"making a {cls.__name__}, whose metaclass has __call__,", "use a function to make it"
        )
    maker = attributes.class_member(cls.__mro__, "__new__")
    if isinstance(maker, staticmethod) or issubclass(cls, tuple):
        its_class = conversion.constant(c, cls)
        made = calls.call_builtin(c, cls.__new__, its_class, *arguments, **keywords)

        def initialise(one: Value) -> Value:
            if issubclass(python_class(one.type), cls):
                _initialise(c, one, arguments, keywords)
            return one

        return flow.by_class(c, made, initialise)
    if (fields := record_fields(cls)) is not None:
        return _construct_record(c, cls, fields, arguments, keywords)
    made, progress = _begin(c, cls)
    with c.within(constructing=(*c.scope.constructing, (made, progress))):
        _initialise(c, made, arguments, keywords)
    instances.finish(c, made, progress)
    return made


def _begin(c: Emitter, cls: type) -> tuple[Value, Frame]:
    base = container_base(cls)
    if not (base or is_plain_class(cls)) or record_fields(cls) is not None:
        raise Unsupported(
            f"making a {cls.__name__}, with its special base class,",
            "use a plain class that keeps the data in an attribute",
        )
    made, progress = instances.begin(c, cls)
    if base:
        with c.within(constructing=(*c.scope.constructing, (made, progress))):
            instances.put(c, made, BASE, calls.call_builtin(c, base))
    return made, progress


def _initialise(c: Emitter, made: Value, arguments: Sequence[Value], keywords: Keywords) -> None:
    cls: Any = layout_class(made.type)
    initialiser = attributes.class_member(cls.__mro__, "__init__")
    if dataclasses.is_dataclass(cls) and is_generated(initialiser):
        _initialise_fields(c, made, arguments, keywords, cls)
    elif initialiser is not object.__init__ or cls.__new__ is object.__new__:
        calls.call_builtin(c, initialiser, made, *arguments, **keywords)


def _initialise_fields(
    c: Emitter, made: Value, arguments: Sequence[Value], keywords: Keywords, cls: Any
) -> None:
    values, passed_on = _field_values(c, cls, arguments, keywords)
    put = attributes.put_plainly if cls.__dataclass_params__.frozen else attributes.put
    for name, value in values.items():
        put(c, made, name, value)
    if hasattr(cls, "__post_init__"):
        _post_init(c, made, passed_on)


def call_generated(
    c: Emitter, function: types.FunctionType, arguments: Sequence[Value], keywords: Keywords
) -> Value | None:
    """None unless this is the `__new__` of a named tuple, or the `__init__` of a dataclass."""
    if function.__name__ not in ("__new__", "__init__") or not is_generated(function):
        return None
    first, *rest = arguments
    if function.__name__ == "__init__":
        classes = python_class(first.type).__mro__
        owner = next(base for base in classes if vars(base).get("__init__") is function)
        _initialise_fields(c, first, rest, keywords, owner)
        return names.none(c)

    def make(one: Value) -> Value:
        fields = known(one)._fields
        given = zip(reversed(fields), reversed(function.__defaults__ or ()), strict=False)
        values = {name: names.outside(c, value, name) for name, value in given}
        values |= _given(c, fields, fields, rest, keywords)
        c.require("true" if len(values) == len(fields) else "false", TypeError)
        return tuple_of([values[name] for name in fields], known(one))

    return flow.split_atom(c, first, id, make)


def _construct_record(
    c: Emitter, cls: Any, fields: tuple[str, ...], arguments: Sequence[Value], keywords: Keywords
) -> Value:
    if not is_generated(cls.__init__):
        raise Unsupported(f"the hand-written __init__ of the frozen {cls.__name__}", _THAW)
    values, passed_on = _field_values(c, cls, arguments, keywords)
    if values.keys() != set(fields):
        raise Unsupported(f"a field that the frozen {cls.__name__} sets later", _THAW)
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
    parameters = signatures.signature(cls.__init__).parameters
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


@intrinsic(object.__new__, list.__new__, dict.__new__, set.__new__)
def _blank(c: Emitter, cls: Value, *ignored: Value) -> Value | None:
    def make(one: Value) -> Value:
        made, progress = _begin(c, known(one))
        instances.finish(c, made, progress)
        return made

    return flow.split_atom(c, cls, id, make) if isinstance(cls.type, Atom) else None


@intrinsic(tuple.__new__)
def _new_tuple(c: Emitter, cls: Value, items: Value | None = None) -> Value:
    items = calls.call_builtin(c, tuple, *filter(None, [items]))

    def make(one: Value, items: Value) -> Value:
        if (fields := record_fields(known(one))) is not None:
            return tuple_of(assignment.unpack(c, items, len(fields), None).items, known(one))
        items = conversion.in_memory(c, items) if isinstance(items.type, Const) else items
        assert isinstance(items.type, Tuple | Frozen)
        return Value(dataclasses.replace(items.type, cls=known(one)), items.parts)

    return flow.split_atom(c, cls, id, lambda one: make(one, items))


@intrinsic(dataclasses.replace)
def _replace(c: Emitter, original: Value, /, **changes: Value) -> Value:
    def replace(one: Value) -> Value:
        cls: Any = python_class(one.type)
        if issubclass(cls, tuple) and hasattr(
            cls, "_fields"
        ):  # which doesn't go through its own __new__
            values = dict(zip(cls._fields, one.items, strict=True)) | changes
            error = ValueError if sys.version_info < (3, 13) else TypeError
            c.require("true" if len(values) == len(one.items) else "false", error)
            return tuple_of(values.values(), cls)
        if hasattr(cls, "__attrs_attrs__"):
            fields = {field.alias: field.name for field in cls.__attrs_attrs__ if field.init}
        elif not dataclasses.is_dataclass(cls):
            c.fail(TypeError)
        else:
            fields = {field.name: field.name for field in dataclasses.fields(cls) if field.init}
        return construct(
            c,
            cls,
            [],
            {key: attributes.get(c, one, name) for key, name in fields.items()} | changes,
        )

    return flow.by_class(c, original, replace)


@intrinsic(primitives.compared_fields)
def _compared_fields(c: Emitter, instance: Value) -> Value:
    def fields(one: Value) -> Value:
        compared = [f.name for f in dataclasses.fields(python_class(one.type)) if f.compare]
        return tuple_of([attributes.get(c, one, name) for name in compared])

    return flow.by_class(c, instance, fields)


@intrinsic(types.WrapperDescriptorType.__get__, types.FunctionType.__get__)
def _bind_method(c: Emitter, function: Value, owner: Value, cls: Value | None = None) -> Value:
    return function if known(owner) is None else tuple_of([function, owner], types.MethodType)
