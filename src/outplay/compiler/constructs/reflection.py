"""Builtins that ask about an object's class or attributes, and the prelude's ways to give up."""

from __future__ import annotations

import typing
from typing import Any

from outplay.compiler.analysis.types import Atom, Static
from outplay.compiler.codegen import conversion, flow
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, TRUE, UNKNOWN, Value, known, python_class
from outplay.compiler.constructs import attributes, calls, comparisons, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import primitives
from outplay.compiler.problems import Trap, Unsupported


def _known(value: Value, what: str) -> Any:
    if known(value) is UNKNOWN:
        raise Unsupported(
            f"{what} that isn't a constant", "name the class, or compare type(x) with it"
        )
    return known(value)


@intrinsic(isinstance)
def is_instance(c: Emitter, value: Value, classes: Value) -> Value:
    wanted = _known(classes, "isinstance() with a class")
    return flow.by_class(
        c, value, lambda one: TRUE if issubclass(python_class(one.type), wanted) else FALSE
    )


@intrinsic(type)
def _type(c: Emitter, value: Value) -> Value:
    return flow.by_class(c, value, lambda one: conversion.constant(c, python_class(one.type)))


@intrinsic(callable)
def _callable(c: Emitter, value: Value) -> Value:
    def test(one: Value) -> Value:
        is_closure = isinstance(one.type, Static) and hasattr(one.type.thing, "node")
        return TRUE if is_closure or "__call__" in dir(python_class(one.type)) else FALSE

    return flow.by_class(c, value, test)


def _for_each_name(c: Emitter, name: Value, use: typing.Callable[[str], Value | None]) -> Value:
    if not isinstance(name.type, Atom):
        raise Unsupported("an attribute whose name is built at run time", "use a dict or a list")
    return flow.split_atom(c, name, id, lambda one: use(known(one)))


@intrinsic(getattr)
def _getattr(c: Emitter, owner: Value, name: Value, default: Value | None = None) -> Value:
    fallback = (lambda: default) if default else None
    return _for_each_name(c, name, lambda text: attributes.get(c, owner, text, fallback))


@intrinsic(setattr)
def _setattr(c: Emitter, owner: Value, name: Value, value: Value) -> Value:
    _for_each_name(c, name, lambda text: attributes.put(c, owner, text, value))
    return names.none(c)


@intrinsic(hasattr)
def _hasattr(c: Emitter, owner: Value, name: Value) -> Value:
    answer = flow.Junction(c)

    def look(text: str) -> None:
        flow.by_class(
            c, owner, lambda one: attributes.get(c, one, text, lambda: answer.jump(FALSE)) and None
        )

    answer.add_path(lambda: _for_each_name(c, name, look) and TRUE)
    return answer.enter()


@intrinsic(typing.cast)
def _cast(c: Emitter, annotation: Value, value: Value) -> Value:
    return value


@intrinsic(primitives.unsupported)
def _unsupported(c: Emitter, construct: Value, advice: Value | None = None) -> Value:
    raise Unsupported(known(construct), known(advice) if advice else "")


@intrinsic(primitives.assume)
def _assume(c: Emitter, condition: Value, construct: Value) -> Value:
    c.assume(comparisons.truth(c, condition), Trap.FINAL, known(construct))
    return names.none(c)


@intrinsic(primitives.each_class)
def _each_class(c: Emitter, function: Value, value: Value, *others: Value) -> Value:
    return flow.by_class(c, value, lambda one: calls.call(c, function, [one, *others], {}))


@intrinsic(primitives.is_known)
def _is_known(c: Emitter, value: Value) -> Value:
    return FALSE if known(value) is UNKNOWN else TRUE
