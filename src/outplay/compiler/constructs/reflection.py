"""Builtins that ask about an object's class or attributes, and the prelude's ways to give up."""

from __future__ import annotations

import typing
from typing import Any

from outplay.compiler.analysis.records import BASE
from outplay.compiler.analysis.state import every_name
from outplay.compiler.analysis.types import UNSET, WHOLE, Atom, Const, Ref, Static, Tuple
from outplay.compiler.codegen import conversion, flow, instances
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import (
    FALSE,
    TRUE,
    UNKNOWN,
    Value,
    known,
    python_class,
    tuple_of,
)
from outplay.compiler.constructs import attributes, calls, comparisons, iteration, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import namespaces, primitives
from outplay.compiler.problems import Trap, Unsupported


def _known(value: Value, what: str) -> Any:
    if known(value) is UNKNOWN:
        raise Unsupported(
            f"{what} that isn't a constant", "name the class, or compare type(x) with it"
        )
    return known(value)


@intrinsic(isinstance)
def is_instance(c: Emitter, value: Value, classes: Value) -> Value:
    if isinstance(classes.type, Atom) and known(classes) is UNKNOWN:
        return flow.split_atom(c, classes, id, lambda one: is_instance(c, value, one))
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


@intrinsic(delattr)
def _delattr(c: Emitter, owner: Value, name: Value) -> Value:
    return _setattr(c, owner, name, conversion.constant(c, UNSET))


@intrinsic(object.__setattr__)
def _set_plainly(c: Emitter, owner: Value, name: Value, value: Value) -> Value:
    def put(one: Value) -> Value:
        if isinstance(one.type, Tuple):
            raise Unsupported("object.__setattr__() on a frozen object", "make a new one")
        return _for_each_name(c, name, lambda text: attributes.put_plainly(c, one, text, value))

    flow.by_class(c, owner, put)
    return names.none(c)


@intrinsic(object.__delattr__)
def _delete_plainly(c: Emitter, owner: Value, name: Value) -> Value:
    return _set_plainly(c, owner, name, conversion.constant(c, UNSET))


def _with_dict(c: Emitter, owner: Value) -> Value:
    cls = python_class(owner.type)
    owner = conversion.in_memory(c, owner) if isinstance(owner.type, Const) else owner
    has_slots = any(vars(base).get("__slots__") for base in cls.__mro__)
    if not isinstance(owner.type, Ref) or owner.type.box.cls is not cls or cls is list or has_slots:
        raise Unsupported(f"the `__dict__` of a {cls.__name__}", "name the attributes")
    return owner


def _own(c: Emitter, owner: Value, name: str, missing: typing.Callable[[], Value | None]) -> Value:
    value = instances.get(c, owner, name)
    if not instances.may_be_unset(c, value.type):
        return names.unless_missing(c, value)
    return flow.branch(
        c,
        names.is_unset(c, value),
        missing,
        lambda: names.unless_missing(c, names.without_unset(c, value)),
    )


@intrinsic(namespaces.get_own)
def _get_own(c: Emitter, owner: Value, name: Value, default: Value) -> Value:
    def get(one: Value) -> Value:
        return _for_each_name(c, name, lambda n: _own(c, _with_dict(c, one), n, lambda: default))

    return flow.by_class(c, owner, get)


@intrinsic(namespaces.put_own)
def _put_own(c: Emitter, owner: Value, name: Value, value: Value) -> Value:
    def put(one: Value) -> Value:
        return _for_each_name(c, name, lambda n: instances.put(c, _with_dict(c, one), n, value))

    flow.by_class(c, owner, put)
    return names.none(c)


@intrinsic(namespaces.own_items)
def _own_items(c: Emitter, owner: Value) -> Value:
    def run(one: Value, body: iteration.Body) -> None:
        box = instances.box_of(one)
        c.state.note(box, WHOLE)
        for name in every_name(box):
            after = flow.Junction(c)

            def give(name: str = name, after: flow.Junction = after) -> None:
                value = _own(c, one, name, after.jump)
                with c.apart_from_other_rounds(name):
                    body(tuple_of([conversion.constant(c, name), value]))

            if name != BASE:
                after.add_path(give)
                after.enter()

    def run_each(body: iteration.Body, captured: list[Value]) -> None:
        flow.by_class(c, captured[0], lambda one: run(_with_dict(c, one), body))

    return iteration.generator(c, run_each, [owner])
