"""A user's subclasses of `list`, `dict` and the other containers.

An instance is an ordinary object with a plain container in a hidden attribute. The inherited
methods get that container, so that, as in CPython, they never call the subclass's own.
"""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any

from outplay.compiler.analysis.records import BASE, container_base
from outplay.compiler.codegen import flow, instances
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, python_class
from outplay.compiler.constructs import attributes, calls, names
from outplay.compiler.problems import Unsupported


def plain(c: Emitter, value: Value) -> Value:
    """The container that a subclass's instance holds, and any other value as it is."""
    if container_base(python_class(value.type)) is None:
        return value
    return attributes.get(c, value, BASE)


def call_inherited(
    c: Emitter, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value | None:
    """None unless this is a container's method, and one of the arguments is such an instance."""
    if not any(container_base(python_class(argument.type)) for argument in arguments):
        return None
    owner, name = arguments[0], getattr(function, "__name__", "")
    cls = python_class(owner.type)
    base = container_base(cls) or cls
    if not issubclass(base, list | dict | set | frozenset | collections.deque) or (
        attributes.class_member(base.__mro__[:-1], name) is not function
    ):
        return None
    if name == "__init__":
        if not any(made.parts == owner.parts for made, _ in c.scope.constructing):
            raise Unsupported(f"calling {base.__name__}.__init__() again", "use clear()")
        instances.put(c, owner, BASE, calls.call_builtin(c, base, *arguments[1:], **keywords))
        return names.none(c)
    if name == "__getitem__" and attributes.has_own_method(owner, "__missing__"):
        return calls.call_builtin(c, _item_or_missing, owner, plain(c, owner), *arguments[1:])
    if name == "copy" and base is not cls and base not in (list, dict, set):
        raise Unsupported(f"copy() of a subclass of {base.__name__}", "call its constructor")
    result = calls.call_builtin(c, function, *(plain(c, one) for one in arguments), **keywords)
    if name not in ("__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "__ixor__"):
        return result
    return flow.by_class(c, result, lambda one: owner if python_class(one.type) is base else one)


def _item_or_missing(instance: Any, entries: Any, key: Any) -> Any:
    return entries[key] if key in entries else instance.__missing__(key)
