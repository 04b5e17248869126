"""Functions compiled apart, once for each mix of argument types: large ones and recursive ones."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from outplay.compiler.analysis.source import outline
from outplay.compiler.analysis.types import (
    NEVER,
    Atom,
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
from outplay.compiler.codegen import conversion, flow, sequences
from outplay.compiler.codegen.emitter import Dead, Emitter, Scope, Variable
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import Value, ir_types, tuple_of
from outplay.compiler.constructs import functions, iteration, names
from outplay.compiler.problems import Trap, Unsupported

_DEEPEST_RECURSION = 900  # CPython allows a little more, so whatever happens next is left to it


@dataclass
class _Signature:
    parameters: Slot = field(default_factory=Slot)
    result: Slot = field(default_factory=Slot)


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


def _shape(type_: Type, with_constants: bool) -> object:
    """What tells specialisations apart. Ranges don't: they are joined over the callers."""
    match type_:
        case Ref() | Const():
            return type_ if with_constants or isinstance(type_, Ref) else Const
        case Int() if with_constants and type_.low == type_.high:
            return type_
        case Atom() if with_constants and len(type_.symbols) == 1:
            return type_
        case Tuple():
            return type_.cls, *(_shape(item, with_constants) for item in type_.items)
        case Union():
            return tuple(_shape(member, False) for member in type_.members)
    return kind_of(type_)


def _gather(c: Emitter, target: functions.Target, bound: dict[str, Value]) -> _Call:
    made = _Call(target, {}, {}, [], [])
    pending = [target]

    def is_closure(value: Value) -> bool:
        if isinstance(value.type, Static) and isinstance(value.type.thing, functions.Target):
            if value.type.thing not in pending:
                pending.append(value.type.thing)
            return True
        if is_static(value.type):
            raise Unsupported("an iterator in a recursive function's reach", "wrap it in list()")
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
    compiled = c.specialisations.get(("running", target.identity)) or _compile(c, made, given)
    c.function.callees.append(compiled.function)
    if (
        c.inference.widen(compiled.signature.parameters, given.type, far=True)
        == compiled.parameters
    ):
        given = conversion.convert(c, given, compiled.parameters)
    # Otherwise this pass is already out of date, and only the types matter.
    operands = "".join(f", {t} {x}" for t, x in zip(ir_types(given.type), given.parts, strict=True))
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
    c.variables.update(zip(made.reassigned, updates, strict=True))
    return result


def _struct(type_: Type) -> str:
    return f"{{{', '.join(ir_types(type_))}}}"


def _compile(c: Emitter, made: _Call, given: Value) -> _Compiled:
    target = made.target
    is_recursive = c.inference.knows(("recursive", target.node))
    closures = tuple(value.type.thing.identity for value in made.closures.values())  # type: ignore[attr-defined]
    key = ("subroutine", target.identity, closures, _shape(given.type, not is_recursive))
    if key not in c.specialisations:
        signature = c.inference.remember(key, _Signature)
        parameters = c.inference.widen(signature.parameters, given.type, far=True)
        name = f'"{getattr(target.node, "name", "lambda")}.{len(c.module.functions)}"'
        compiled = _Compiled(Function(name), signature, parameters, signature.result.type)
        c.specialisations[key] = compiled
        if is_recursive:
            c.specialisations["running", target.identity] = compiled
        try:
            _generate(c, made, compiled, c.path_to(key), is_recursive)
        finally:
            c.specialisations.pop(("running", target.identity), None)
    found: _Compiled = c.specialisations[key]
    return found


def _generate(c: Emitter, made: _Call, compiled: _Compiled, path: int, is_recursive: bool) -> None:
    function, types = compiled.function, ir_types(compiled.parameters)
    parameters = Value(compiled.parameters, tuple(f"%p{n}" for n in range(len(types)))).items
    statics: dict[Variable, flow.Binding] = {
        key: names.read(c, key) for key in _closure_variables(c, made)
    }
    with c.in_function(function), c.within(Scope(c.frame)), contextlib.suppress(Dead):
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
        result = _run_body(c, made.target, bound, path)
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
        f"(ptr %context, i64 %depth{declared}) nounwind inlinehint"
    )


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


def run_recursive_generator(
    c: Emitter, target: functions.Target, bound: dict[str, Value], body: Callable[[Value], None]
) -> None:
    captured = [names.read(c, key) for key in _gather(c, target, bound).captured]
    shared = {box for value in (*bound.values(), *captured) for box in boxes_in(value.type)}
    iteration.run_ahead(
        c, lambda: call(c, target, bound), lambda items: iteration.iterate(c, items, body), shared
    )
