"""Attributes, properties, methods and `super()`."""

from __future__ import annotations

import ast
import dataclasses
import functools
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from outplay.compiler.analysis.records import BASE, container_base, record_fields
from outplay.compiler.analysis.types import UNSET, Atom, Const, Ref, Static, Tuple
from outplay.compiler.codegen import conversion, flow, instances, integers, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import UNKNOWN, Value, known, python_class, tuple_of
from outplay.compiler.constructs import calls, iteration, names
from outplay.compiler.constructs.dispatch import evaluate, intrinsic, syntax
from outplay.compiler.prelude import namespaces
from outplay.compiler.prelude.registry import MODELS, REPLACEMENTS
from outplay.compiler.problems import Unsupported
from outplay.introspect.libraries import is_library, is_machinery
from outplay.introspect.objects import attributes, is_generated
from outplay.introspect.references import BOOKKEEPING

_METHOD_TYPES = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
Fallback = Callable[[], Value]


@dataclass(frozen=True, eq=False)
class _Super:
    after: type
    instance: Value


def mangled(c: Emitter, name: str) -> str:
    is_private = name.startswith("__") and not name.endswith("__") and c.frame.owner
    return f"_{c.frame.owner.lstrip('_')}{name}" if is_private else name


def class_member(classes: Sequence[type], name: str) -> Any:
    return next((vars(cls)[name] for cls in classes if name in vars(cls)), UNSET)


def has_special(cls: type, name: str) -> bool:
    """For its instances. `hasattr` would also find the methods of a metaclass, such as Enum's."""
    return class_member(cls.__mro__, name) is not UNSET


def has_own_method(value: Value, name: str) -> bool:
    """Whether the user, or a model in the prelude, wrote this method."""
    cls = python_class(value.type)
    return isinstance(class_member(MODELS.get(cls, cls).__mro__, name), types.FunctionType)


def bound(c: Emitter, function: Any, owner: Value) -> Value:
    return tuple_of([conversion.constant(c, function), owner], types.MethodType)


@syntax(ast.Attribute)
def _attribute(c: Emitter, node: ast.Attribute) -> Value:
    return get(c, evaluate(c, node.value), mangled(c, node.attr))


def get(c: Emitter, owner: Value, name: str, fallback: Fallback | None = None) -> Value:
    missing = fallback or (lambda: c.fail(AttributeError))
    return flow.by_class(c, owner, lambda one: _get_alike(c, one, name, missing))


def _get_alike(c: Emitter, owner: Value, name: str, missing: Fallback) -> Value:
    type_, cls = owner.type, python_class(owner.type)
    if name in BOOKKEEPING and not c.frame.is_prelude:
        raise Unsupported(f"reading {name}", "keep what you need of it in a constant")
    if isinstance(type_, Static) and isinstance(type_.thing, _Super):
        return _inherited(c, type_.thing, name, missing)
    if iteration.is_iterator(type_) and name in ("__iter__", "__next__"):
        return bound(c, iter if name == "__iter__" else next, owner)
    if isinstance(type_, Atom) and issubclass(cls, type | types.ModuleType):
        return flow.split_atom(c, owner, id, lambda one: _of_namespace(c, one, name, missing))
    is_internal = c.frame.is_prelude and cls in MODELS and name[0] == "_" and name[-1] != "_"
    member = class_member((MODELS[cls] if is_internal else cls).__mro__, name)
    if name == "__class__":
        return conversion.constant(c, cls)
    if name == "__dict__":
        return calls.call_builtin(c, vars, owner)
    if c.frame.is_prelude and name[0] == "_" and name[-1] != "_" and container_base(cls):
        return get(c, get(c, owner, BASE), name)  # the prelude takes it for a plain container

    def from_class() -> Value:
        return _bind(c, member, owner, name, missing)

    is_hidden = cls in MODELS and not hasattr(MODELS[cls], "has_public_attributes")
    overrides = _is_users_descriptor(member) and hasattr(type(member), "__set__")
    if isinstance(member, property) or overrides or (is_hidden and not is_internal):
        return from_class()
    if isinstance(type_, Tuple) and name in (fields := record_fields(type_.cls) or ()):
        return owner.items[fields.index(name)]
    if isinstance(type_, Const) and is_machinery(cls) and name not in attributes(type_.value):
        return from_class()  # such as a logger's `info`, which reads nothing of it
    if isinstance(type_, Const):
        own = c.state.observer.attributes(type_.value)
        return conversion.constant(c, own[name], type_.origins) if name in own else from_class()
    if isinstance(type_, Atom) and any(name in attributes(s.value) for s in type_.symbols):
        return _of_constants(c, owner, name, from_class)
    if isinstance(type_, Ref) and cls is not list:
        return _or_else(c, names.unless_missing(c, instances.get(c, owner, name)), from_class)
    return from_class()


def _is_users_descriptor(member: Any) -> bool:
    getter = getattr(type(member), "__get__", None)
    return isinstance(getter, types.FunctionType) and not is_library(getter.__module__)


def _is_slot(member: Any) -> bool:
    return isinstance(member, types.MemberDescriptorType)


def _or_else(c: Emitter, value: Value, otherwise: Fallback) -> Value:
    if not instances.may_be_unset(c, value.type):
        return value
    return flow.branch(
        c, names.is_unset(c, value), otherwise, lambda: names.without_unset(c, value)
    )


def _of_constants(c: Emitter, owner: Value, name: str, from_class: Fallback) -> Value:
    assert isinstance(owner.type, Atom)
    if known(owner) is not UNKNOWN:
        own = attributes(known(owner))
        label = f"{python_class(owner.type).__name__}.{name}"
        return names.outside(c, own[name], label) if name in own else from_class()
    if all(name in attributes(symbol.value) for symbol in owner.type.symbols) and (
        looked_up := tables.tabulate(c, lambda value: getattr(value, name), name, [owner])
    ):
        return looked_up
    return flow.split_atom(c, owner, id, lambda one: _of_constants(c, one, name, from_class))


def _of_namespace(c: Emitter, owner: Value, name: str, missing: Fallback) -> Value:
    space = known(owner)
    member = class_member(space.__mro__, name) if isinstance(space, type) else UNSET
    if isinstance(member, classmethod):
        return bound(c, member.__func__, owner)
    if isinstance(member, types.ClassMethodDescriptorType):
        return bound(c, member, owner)
    if isinstance(space, types.ModuleType) and not c.frame.is_prelude:
        c.inference.readings.note_attribute(space, name)
    if not hasattr(space, name):
        return missing()
    return names.outside(c, getattr(space, name), f"{space.__name__}.{name}")


def _bind(c: Emitter, member: Any, owner: Value, name: str, missing: Fallback) -> Value:
    """What a class's member gives when it is read through an instance."""
    cls = python_class(owner.type)
    if member is UNSET and has_special(cls, "__getattr__"):
        return calls.call_special(c, owner, "__getattr__", conversion.constant(c, name))
    if member is UNSET or (isinstance(member, types.MemberDescriptorType) and cls not in MODELS):
        return missing()
    if isinstance(member, functools.cached_property):
        value = calls.call_builtin(c, member.func, owner)
        if isinstance(owner.type, Ref):  # others can't change, so would give the same again
            instances.put(c, owner, name, value)
        return value
    if isinstance(member, staticmethod):
        return conversion.constant(c, member.__func__)
    if isinstance(member, classmethod):
        return bound(c, member.__func__, conversion.constant(c, cls))
    if isinstance(member, _METHOD_TYPES) or hasattr(member, "cache_info"):
        return bound(c, member, owner)
    if not hasattr(type(member), "__get__"):
        return names.outside(c, member, f"{cls.__name__}.{name}")
    if _is_users_descriptor(member):
        descriptor = names.outside(c, member, name)
        return calls.call_special(c, descriptor, "__get__", owner, conversion.constant(c, cls))
    if isinstance(member, property) and member.fget and not is_library(member.fget.__module__):
        return calls.call_builtin(c, member.fget, owner)
    if member in REPLACEMENTS:
        return calls.call_builtin(c, REPLACEMENTS[member], owner)

    def read(value: Any) -> Any:
        return getattr(value, name)

    found = tables.fold(c, read, name, [owner]) or tables.tabulate(c, read, name, [owner])
    if found is None:
        raise Unsupported(f"{cls.__name__}.{name}", "use a plain attribute, method or @property")
    return found


def _inherited(c: Emitter, proxy: _Super, name: str, missing: Fallback) -> Value:
    def one(instance: Value) -> Value:
        classes = python_class(instance.type).__mro__
        if is_class := proxy.after not in classes:
            classes = getattr(known(instance), "__mro__", ())
        if proxy.after not in classes:
            raise Unsupported("super() for a class that varies", "name the base class")
        member = class_member(classes[classes.index(proxy.after) + 1 :], name)
        if is_class and isinstance(member, classmethod):
            return bound(c, member.__func__, instance)
        if is_class:
            return names.outside(c, getattr(super(proxy.after, known(instance)), name), name)
        return _bind(c, member, instance, name, missing)

    return flow.by_class(c, proxy.instance, one)


@intrinsic(super)
def _super(c: Emitter, cls: Value | None = None, instance: Value | None = None) -> Value:
    frame = c.frame
    after = known(cls) if cls else frame.cells.get("__class__")
    if not isinstance(after, type):
        raise Unsupported("super() outside a method")
    return Value(Static(_Super(after, instance or names.read(c, (frame, frame.variables[0])))))


def put(c: Emitter, owner: Value, name: str, value: Value) -> None:
    """`UNSET` deletes the attribute."""
    is_deleted = known(value) is UNSET

    def through_class(one: Value) -> None:
        hook = "__delattr__" if is_deleted else "__setattr__"
        cls = python_class(one.type)
        method = class_member(cls.__mro__, hook)
        if not isinstance(method, types.FunctionType) or (cls in MODELS and c.frame.is_prelude):
            put_plainly(c, one, name, value)
        elif is_generated(method):
            c.fail(dataclasses.FrozenInstanceError)
        else:
            given = [one, conversion.constant(c, name), value]
            calls.call_builtin(c, method, *given[: 2 if is_deleted else 3])

    flow.by_class(c, owner, through_class)


def put_plainly(c: Emitter, owner: Value, name: str, value: Value) -> None:
    """As `object.__setattr__` does."""
    cls = python_class(owner.type)
    member = class_member(cls.__mro__, name)
    if isinstance(owner.type, Atom) and cls not in (type(None), str):
        raise Unsupported(
            f"changing .{name} of a {cls.__name__} that is outside the game object",
            "keep the object in an attribute of self, made in __init__",
        )
    if name == "__dict__":
        calls.call_builtin(c, namespaces.replace_all, owner, value)
    elif known(value) is UNSET and hasattr(type(member), "__delete__") and not _is_slot(member):
        raise Unsupported("deleting a property", "call a method")
    elif known(value) is UNSET and isinstance(owner.type, Ref):
        old = instances.get(c, owner, name)
        if instances.may_be_unset(c, old.type):
            c.require(integers.negate(c, names.is_unset(c, old)), AttributeError)
        instances.put(c, owner, name, value)
    elif isinstance(member, property) and member.fset:
        calls.call_builtin(c, member.fset, owner, value)
    elif not isinstance(owner.type, Ref | Const) or cls is list or isinstance(member, property):
        c.fail(AttributeError)
    elif cls in MODELS and c.frame.is_prelude:
        instances.put(c, owner, name, value)
    elif isinstance(getattr(type(member), "__set__", None), types.FunctionType):
        calls.call_special(c, names.outside(c, member, name), "__set__", owner, value)
    elif cls.__dictoffset__ or isinstance(member, types.MemberDescriptorType):
        instances.put(c, owner, name, value)
    else:
        c.fail(AttributeError)
