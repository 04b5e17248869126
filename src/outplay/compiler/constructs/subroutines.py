"""Functions compiled apart, once for each mix of argument types: large ones and recursive ones."""

from __future__ import annotations

import enum
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from outplay.compiler.analysis.source import outline
from outplay.compiler.analysis.types import (
    NEVER,
    Atom,
    Box,
    Const,
    Int,
    Ref,
    Slot,
    Static,
    Tuple,
    Type,
    Union,
    boxes_in,
    is_static,
    kind_of,
)
from outplay.compiler.codegen import conversion, flow, journal, sequences
from outplay.compiler.codegen.emitter import Dead, Emitter, Scope, Variable
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import Value, ir_types, layout_class, tuple_of
from outplay.compiler.constructs import exceptions, functions, iteration, names
from outplay.compiler.prelude.registry import APART, MODELLED
from outplay.compiler.problems import Place, Trap, Unsupported

_DEEPEST_RECURSION = 900  # CPython allows a little more, so whatever happens next is left to it

_MOST_VARIANTS = 2


@dataclass
class _Signature:
    parameters: Slot = field(default_factory=Slot)
    result: Slot = field(default_factory=Slot)
    settled: _Settled | None = None


@dataclass
class _Settled:
    """A version in whose code nothing new was learnt, and the types that it was made from.

    A draft pass skips it while they hold. Anything that this misses shows in the last pass.
    """

    compiled: _Compiled
    boxes: list[tuple[Box, object]]


@dataclass
class _Repeat:
    made: _Call
    given: Type
    place: Place | None
    result: Type


@dataclass
class _Compiled:
    function: Function
    signature: _Signature
    parameters: Type
    result: Type


@dataclass
class _Call:
    """Everything that passes into a call. A closure's variables go in, and come back out."""

    target: functions.Target
    arguments: dict[str, Value]
    closures: dict[str, Value]
    captured: list[Variable]
    reassigned: list[Variable]
    caught: frozenset[type]
    """The exceptions that the caller catches, and so the function returns."""


class _Raised:
    """The class of a record that holds the class of an exception."""


def _shape(type_: Type, keeps: Callable[[Type], bool]) -> object:
    """What tells specialisations apart: the constants and boxes that it `keeps`, never ranges."""
    match type_:
        case Ref() | Const() if keeps(type_):
            return type_
        case Int() if type_.low == type_.high and keeps(type_):
            return type_
        case Atom() if len(type_.symbols) == 1 and keeps(type_):
            return type_
        case Tuple():
            return type_.cls, *(_shape(item, keeps) for item in type_.items)
        case Union():
            return tuple(_shape(m, lambda t: _is_box(t) and keeps(t)) for m in type_.members)
    return kind_of(type_)


def _is_box(type_: Type) -> bool:
    return isinstance(type_, Ref)


def _is_more_than_data(type_: Type) -> bool:
    if isinstance(type_, Atom):
        return not isinstance(type_.ordered[0].value, str | enum.Enum)
    return isinstance(type_, Const | Ref)


def _is_container_or_code(type_: Type) -> bool:
    """Objects of one of the user's classes lose little by sharing a layout."""
    if isinstance(type_, Ref):
        return type_.box.cls is list or type_.box.cls in MODELLED
    return _is_more_than_data(type_)


def _specialisation(
    c: Emitter, target: functions.Target, given: Type, is_recursive: bool
) -> object:
    """In large rules, a function with many variants falls back on ever more general ones."""
    if is_recursive:
        return _shape(given, _is_box)
    shape = _shape(given, _is_more_than_data if target.is_container_method else lambda _: True)
    for keeps in () if target.is_prelude or not c.is_large else _MORE_GENERAL:
        general = _shape(given, keeps)
        variants: set[object] = c.inference.remember(
            ("variants", target.identity, keeps, general), set
        )
        if len(variants) <= _MOST_VARIANTS and shape not in variants:
            variants.add(shape)
            c.inference.changes += len(variants) > _MOST_VARIANTS
        shape = general if len(variants) > _MOST_VARIANTS else shape
    return shape


_MORE_GENERAL = (_is_more_than_data, _is_container_or_code)


def _gather(c: Emitter, target: functions.Target, bound: dict[str, Value]) -> _Call:
    caught = frozenset(cls for classes, _ in c.scope.handlers for cls in classes)
    made = _Call(target, {}, {}, [], [], caught)
    pending = [target]

    def is_closure(value: Value) -> bool:
        if isinstance(value.type, Static) and isinstance(value.type.thing, functions.Target):
            if value.type.thing not in pending:
                pending.append(value.type.thing)
            return True
        if is_static(value.type):
            c.inference.at_run_time(value.type)
        return False

    for name, value in bound.items():
        (made.closures if is_closure(value) else made.arguments)[name] = value
    for closure in pending:
        for name in outline(closure.node).names_used:
            key = names.variable(closure.parent, name)
            if key and key not in made.captured and not is_closure(names.read(c, key)):
                made.captured.append(key)
            if key and name in outline(closure.node).nonlocals and key not in made.reassigned:
                made.reassigned.append(key)
    return made


def call(c: Emitter, target: functions.Target, bound: dict[str, Value]) -> Value:
    made = _gather(c, target, bound)
    given = tuple_of([*made.arguments.values(), *(names.read(c, key) for key in made.captured)])
    running = c.specialisations.get(("running", target.identity, made.caught))
    compiled = running or _compile(c, made, given.type)
    if not running:
        c.function.calls.append(_Repeat(made, given.type, c.place, compiled.result))
    c.function.callees.append(compiled.function)
    if (
        c.inference.widen(compiled.signature.parameters, given.type, far=True)
        == compiled.parameters
    ):
        given = conversion.convert(c, given, compiled.parameters)
    # Otherwise this pass is already out of date, and only the types matter.
    operands = "".join(f", {t} {x}" for t, x in zip(ir_types(given.type), given.parts, strict=True))
    journal.record(c, journal.Call(compiled.function, given.parts))
    depth = "0" if c.function.is_entry else c.op("add i64 %depth, 1")
    returned = c.op(
        f"call fastcc {_struct(compiled.result)} @{compiled.function.name}"
        f"(ptr %context, i64 {depth}{operands})"
    )
    if compiled.result is NEVER:
        c.fail(SystemError)
    count = len(ir_types(compiled.result))
    parts = [c.op(f"extractvalue {_struct(compiled.result)} {returned}, {n}") for n in range(count)]
    result, *updates = Value(compiled.result, tuple(parts)).items
    for variable, update in zip(made.reassigned, updates, strict=True):
        journal.record(c, journal.Store(variable, update, None))
        c.variables[variable] = update
    return flow.split(c, result, lambda one: _unless_raised(c, one)) if made.caught else result


def _unless_raised(c: Emitter, result: Value) -> Value:
    if layout_class(result.type) is _Raised:
        exceptions.raise_again(c, result.items[0])
    return result


def _struct(type_: Type) -> str:
    return f"{{{', '.join(ir_types(type_))}}}"


def _compile(c: Emitter, made: _Call, given: Type) -> _Compiled:
    target = made.target
    is_recursive = c.inference.knows(("recursive", target.node))
    closures = tuple(value.type.thing.identity for value in made.closures.values())  # type: ignore[attr-defined]
    shape = _specialisation(c, target, given, is_recursive)
    key = ("subroutine", target.identity, closures, made.caught, shape)
    if key in c.specialisations:
        found: _Compiled = c.specialisations[key]
        return found
    signature = c.inference.remember(key, _Signature)
    parameters = c.inference.widen(signature.parameters, given, far=True)
    if (settled := signature.settled) and c.is_draft:
        c.specialisations[key] = settled.compiled
        if settled.compiled.parameters == parameters and _still_holds(c, settled):
            c.has_skipped = True
            return settled.compiled
    if target.function in APART:  # so that a call to itself needn't wait a pass for the type
        c.inference.widen(signature.result, tuple_of([names.none(c)]).type)
    name = f'"{getattr(target.node, "name", "lambda")}.{len(c.module.functions)}"'
    compiled = _Compiled(Function(name), signature, parameters, signature.result.type)
    c.specialisations[key] = compiled
    if is_recursive:
        c.specialisations["running", target.identity, made.caught] = compiled
    before, by_others = c.inference.changes, c.changes_in_subroutines
    try:
        _generate(c, made, compiled, c.path_to(key), is_recursive)
    finally:
        c.specialisations.pop(("running", target.identity, made.caught), None)
    own = c.inference.changes - before - (c.changes_in_subroutines - by_others)
    c.changes_in_subroutines += own
    has_closures = any(_has_closures(call.made) for call in _repeats(compiled)) or _has_closures(
        made
    )
    is_settled = c.is_large and not (own or has_closures or is_recursive)
    signature.settled = _Settled(compiled, _boxes_used(compiled.function)) if is_settled else None
    return compiled


def _has_closures(made: _Call) -> bool:
    return bool(made.closures or made.target.parent)


def _repeats(compiled: _Compiled) -> list[_Repeat]:
    return [call for call in compiled.function.calls if isinstance(call, _Repeat)]


def _boxes_used(function: Function) -> list[tuple[Box, object]]:
    boxes = {part for effect in function.effects if isinstance(effect, tuple) for part in effect}
    return [(box, _summary(box)) for box in boxes if isinstance(box, Box)]


def _summary(box: Box) -> object:
    box = box.find()
    return box, len(box.facts), [slot.type for slot in box.slots.values()]


def _still_holds(c: Emitter, settled: _Settled) -> bool:
    """The functions that it calls are brought up to date meanwhile."""
    if any(_summary(box) != summary for box, summary in settled.boxes):
        return False
    with c.within():
        for call in _repeats(settled.compiled):
            c.place = call.place
            callee = _compile(c, call.made, call.given)
            c.inference.widen(callee.signature.parameters, call.given, far=True)
            if callee.result != call.result:
                return False
    return True


def _generate(c: Emitter, made: _Call, compiled: _Compiled, path: int, is_recursive: bool) -> None:
    function, types = compiled.function, ir_types(compiled.parameters)
    parameters = Value(compiled.parameters, tuple(f"%p{n}" for n in range(len(types)))).items
    function.parameters = compiled.parameters
    statics: dict[Variable, flow.Binding] = {
        key: names.read(c, key) for key in _closure_variables(c, made)
    }
    with c.in_function(function), c.within(Scope(c.frame)), suppress(Dead), flow.trapping(c):
        c.variables = statics | dict(
            zip(made.captured, parameters[len(made.arguments) :], strict=True)
        )
        if is_recursive:
            shallow = c.op(f"icmp ult i64 %depth, {_DEEPEST_RECURSION}")
            c.assume(
                shallow, Trap.FINAL, f"recursion {_DEEPEST_RECURSION} calls deep", "use a stack"
            )
            c.poll_interrupt()
        bound = dict(zip(made.arguments, parameters, strict=False)) | made.closures
        result = _returning_exceptions(c, made, lambda: _run_body(c, made.target, bound, path))
        if is_static(result.type):
            c.inference.learn(("returns an iterator", made.target.node))
            construct = "returning an iterator or a closure from a recursive function"
            c.give_up(Unsupported(construct, "return a list"))
        result = tuple_of([result, *(names.read(c, key) for key in made.reassigned)])
        compiled.result = c.inference.widen(compiled.signature.result, result.type, far=True)
        result, packed = conversion.convert(c, result, compiled.result), "poison"
        for n, (t, x) in enumerate(zip(ir_types(result.type), result.parts, strict=True)):
            packed = c.op(f"insertvalue {_struct(result.type)} {packed}, {t} {x}, {n}")
        c.do(f"ret {_struct(result.type)} {packed}")
    declared = "".join(f", {t} %p{n}" for n, t in enumerate(types))
    function.header = (
        f"define internal fastcc {_struct(compiled.result)} @{function.name}"
        f"(ptr %context, i64 %depth{declared}) nounwind{'' if c.is_large else ' inlinehint'}"
    )


def _returning_exceptions(c: Emitter, made: _Call, run: Callable[[], Value]) -> Value:
    if not made.caught:
        return run()
    after, raised = flow.Junction(c), flow.Junction(c)
    with c.within(handlers=((tuple(made.caught), raised),)):
        after.add_path(run)
    after.add_path(lambda: tuple_of([raised.enter()], _Raised))
    return after.enter()


def _closure_variables(c: Emitter, made: _Call) -> list[Variable]:
    """The variables through which closures find each other."""
    found: list[Variable] = []
    pending = [made.target, *(value.type.thing for value in made.closures.values())]  # type: ignore[attr-defined]
    for closure in pending:
        for name in outline(closure.node).names_used:
            key = names.variable(closure.parent, name)
            if key and key not in made.captured and key not in found:
                found.append(key)
                pending.append(names.read(c, key).type.thing)  # type: ignore[attr-defined]
    return found


def _run_body(c: Emitter, target: functions.Target, bound: dict[str, Value], path: int) -> Value:
    if not outline(target.node).is_generator:
        return functions.expand(c, target, bound, path)
    c.node = target.node
    with c.within(frame=target.frame(path)):
        collected = sequences.new_list(c)
    functions.expand(c, target, bound, path, lambda item: sequences.append(c, collected, item))
    return collected


def run_generator(
    c: Emitter, target: functions.Target, bound: dict[str, Value], body: Callable[[Value], None]
) -> None:
    captured = [names.read(c, key) for key in _gather(c, target, bound).captured]
    shared = {box for value in (*bound.values(), *captured) for box in boxes_in(value.type)}

    def produce() -> Value:
        with c.within(handlers=()):  # the items before an exception would be lost, so it is a fault
            return call(c, target, bound)

    must_only_read = not c.inference.knows(("recursive", target.node))  # as there is a choice
    iteration.run_ahead(
        c,
        produce,
        lambda items: iteration.iterate(c, items, body),
        shared,
        must_only_read,
    )
