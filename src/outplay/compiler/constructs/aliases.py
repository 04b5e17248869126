"""What `typing` does at run time: subscripted classes, `NewType` and `TypedDict`."""

from __future__ import annotations

import operator
import types
import typing
from collections.abc import Sequence
from typing import Any

from outplay.compiler.analysis.types import Ref
from outplay.compiler.codegen import conversion, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, known
from outplay.compiler.constructs import attributes, calls
from outplay.compiler.problems import Unsupported
from outplay.introspect.libraries import is_library_class


def subscripted(c: Emitter, owner: Value, key: Value) -> Value | None:
    """`list[int]`, `Optional[int]` or `Box[int]`; None for any other subscript."""
    generic = known(owner)
    if isinstance(generic, type):
        method = getattr(generic, "__class_getitem__", None)
        is_own = getattr(method, "__module__", None) not in (None, "typing", "types")
        if method is None or is_own or hasattr(type(generic), "__getitem__"):
            return None
    elif type(generic).__module__ != "typing" and type(generic) is not types.GenericAlias:
        return None
    if not (alias := tables.fold(c, operator.getitem, "alias", [owner, key])):
        raise Unsupported("a type with a computed argument", "leave the argument out")
    c.inference.remember(("alias", id(known(alias))), lambda: alias)
    return alias


def call(
    c: Emitter, callee: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value | None:
    """None unless the callee is one of `typing`'s."""
    if isinstance(callee, typing.NewType):
        return arguments[0] if len(arguments) == 1 and not keywords else c.fail(TypeError)
    if typing.is_typeddict(callee):
        return calls.call_builtin(c, dict, *arguments, **keywords)
    cls = typing.get_origin(callee)
    if not isinstance(cls, type) or isinstance(callee, type):
        return None
    if not getattr(callee, "_inst", True):  # as typing.List
        c.fail(TypeError)
    if not is_library_class(cls) and not c.inference.knows(("alias", id(callee))):
        # The survey doesn't look behind an alias, so the cache would miss an edit to the class.
        raise Unsupported("calling an alias of a generic class", "call the class itself")
    made = calls.call_builtin(c, cls, *arguments, **keywords)
    if isinstance(made.type, Ref) and not is_library_class(cls) and cls.__dictoffset__:
        attributes.put(c, made, "__orig_class__", conversion.constant(c, callee))
    return made
