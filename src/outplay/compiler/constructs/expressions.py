"""Literals, conditional expressions and formatted strings."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from outplay.compiler.codegen import conversion, flow, integers, sequences, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import Value, tuple_of
from outplay.compiler.constructs import (
    aliases,
    calls,
    comparisons,
    containers,
    control,
    iteration,
    names,
)
from outplay.compiler.constructs.dispatch import evaluate, syntax
from outplay.compiler.prelude import primitives


@syntax(ast.Constant)
def _constant(c: Emitter, node: ast.Constant) -> Value:
    return conversion.constant(c, node.value)


@syntax(ast.IfExp)
def _conditional(c: Emitter, node: ast.IfExp) -> Value:
    return control.choose(
        c, node.test, lambda: evaluate(c, node.body), lambda: evaluate(c, node.orelse)
    )


@syntax(ast.BoolOp)
def _and_or(c: Emitter, node: ast.BoolOp) -> Value:
    after = Junction(c)

    def settle(value: Value) -> None:
        # Class by class, so that `maybe_none or 0` is known not to be None.
        holds = comparisons.truth(c, value)
        goes_on = holds if isinstance(node.op, ast.And) else integers.negate(c, holds)
        flow.leave_unless(c, goes_on, after, value)

    def chain() -> Value:
        for operand in node.values[:-1]:
            flow.by_class(c, evaluate(c, operand), settle)
        return evaluate(c, node.values[-1])

    after.add_path(chain)
    return after.enter()


def spread(c: Emitter, nodes: list[ast.expr]) -> list[Value] | Value:
    """The items of a display, or a list of them if a `*` makes their number vary."""
    items: list[Value] = []
    made: Value | None = None
    for node in nodes:
        if isinstance(node, ast.Starred):
            value = evaluate(c, node.value)
            more = containers.fixed_items(c, value)
        else:
            more = [evaluate(c, node)]
        if made is None and more is not None:
            items += more
            continue
        made = made or sequences.list_from(c, items)
        source = value if more is None else tuple_of(more)
        iteration.iterate(c, source, lambda item, made=made: sequences.append(c, made, item))  # type: ignore[misc]
    return made or items


@syntax(ast.Tuple)
def _tuple(c: Emitter, node: ast.Tuple | ast.List | ast.Set) -> Value:
    items = spread(c, node.elts)
    if isinstance(items, Value):
        return calls.call_builtin(c, primitives.as_tuple, items)
    return tuple_of(items)


def _folded(c: Emitter, build: Callable[[Any], Any], items: list[Value]) -> Value | None:
    """A literal that nothing changes is built once, while compiling."""
    return tables.fold(c, build, build, [tuple_of(items)]) if items else None


@syntax(ast.List)
def _list(c: Emitter, node: ast.List) -> Value:
    items = spread(c, node.elts)
    if isinstance(items, Value):
        return items
    return _folded(c, list, items) or sequences.list_from(c, items)


@syntax(ast.Set)
def _set(c: Emitter, node: ast.Set) -> Value:
    return calls.call_builtin(c, set, _tuple(c, node))


@syntax(ast.Dict)
def _dict(c: Emitter, node: ast.Dict) -> Value:
    entries = [
        (evaluate(c, key) if key else None, evaluate(c, value))
        for key, value in zip(node.keys, node.values, strict=True)
    ]
    pairs = [tuple_of([key, value]) for key, value in entries if key is not None]
    if len(pairs) == len(entries) and (table := _folded(c, dict, pairs)):
        return table
    made = calls.call_builtin(c, dict)
    for key, value in entries:
        if key is None:
            calls.call_special(c, made, "update", value)
        else:
            calls.call_special(c, made, "__setitem__", key, value)
    return made


@syntax(ast.Slice)
def _slice(c: Emitter, node: ast.Slice) -> Value:
    parts = (node.lower, node.upper, node.step)
    return tuple_of([evaluate(c, part) if part else names.none(c) for part in parts], slice)


@syntax(ast.Subscript)
def _subscript(c: Emitter, node: ast.Subscript) -> Value:
    owner = evaluate(c, node.value)
    key = evaluate(c, node.slice)
    return aliases.subscripted(c, owner, key) or calls.call_special(c, owner, "__getitem__", key)


@syntax(ast.JoinedStr)
def _formatted_string(c: Emitter, node: ast.JoinedStr) -> Value:
    pieces = tuple_of([evaluate(c, value) for value in node.values])
    return calls.call_builtin(c, str.join, conversion.constant(c, ""), pieces)


@syntax(ast.FormattedValue)
def _formatted_value(c: Emitter, node: ast.FormattedValue) -> Value:
    value = evaluate(c, node.value)
    if node.conversion != -1:
        value = calls.call_builtin(
            c, {"s": str, "r": repr, "a": ascii}[chr(node.conversion)], value
        )
    spec = evaluate(c, node.format_spec) if node.format_spec else conversion.constant(c, "")
    return calls.call_builtin(c, format, value, spec)
