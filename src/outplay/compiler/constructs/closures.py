"""Lambdas and nested functions.

A closure is expanded where it is called, and reads the variables of its parent directly. One that
is stored becomes a record of their values instead.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from outplay.compiler.analysis.source import outline
from outplay.compiler.analysis.types import Static
from outplay.compiler.codegen import conversion
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, layout_class, tuple_of
from outplay.compiler.constructs import calls, functions, names
from outplay.compiler.constructs.dispatch import evaluate, syntax
from outplay.compiler.problems import Unsupported
from outplay.introspect.syntax import FunctionNode


class Stored:
    """Each subclass is that of one closure's records: the captured values, then the defaults."""

    target: ClassVar[functions.Target]
    captured: ClassVar[list[str]]

    def __call__(self) -> None:
        """Never run. It makes `callable` true."""


@syntax(ast.Lambda)
def _lambda(c: Emitter, node: ast.Lambda) -> Value:
    """One that captures nothing is a constant."""
    frame, target = c.frame, _target(c, node)
    captures = any(
        names.variable(frame, name) or name in frame.cells for name in outline(node).names_used
    )
    if captures or frame.is_prelude or target.defaults or "._" in ast.unparse(node):
        return _closure(c, target)

    def make() -> Any:
        made = eval(compile(ast.Expression(node), frame.file, "eval"), frame.globals)
        c.inference.remember(("target", made), lambda: replace(target, parent=None, function=made))
        return made

    return conversion.constant(c, c.inference.remember(("lambda", node, id(frame.globals)), make))


@syntax(ast.FunctionDef)
def _define(c: Emitter, node: ast.FunctionDef) -> None:
    decorators = [evaluate(c, decorator) for decorator in node.decorator_list]
    function = _closure(c, _target(c, node))
    for decorator in reversed(decorators):
        function = calls.call(c, decorator, [function], {})
    names.store(c, node.name, function)


def _target(c: Emitter, node: FunctionNode) -> functions.Target:
    arguments, frame = node.args, c.frame
    in_order = functions.positional(node)
    given = list(zip(reversed(in_order), reversed(arguments.defaults), strict=False))
    given += [
        (a.arg, d) for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if d
    ]
    defaults = {name: evaluate(c, default) for name, default in given}
    scope = frame.file, frame.globals, frame.cells, frame.owner, frame.is_prelude
    return functions.Target(node, *scope, defaults, frame)


def _closure(c: Emitter, target: functions.Target) -> Value:
    key = ("stored closure", c.site)
    if not c.inference.knows(key):
        return Value(Static(target, key, is_portable=not target.defaults))
    if outline(target.node).nonlocals:
        raise Unsupported("storing a closure that uses `nonlocal`", "use an object with a method")
    variables = [v for n in outline(target.node).names_used if (v := names.variable(c.frame, n))]
    for variable in variables:
        names.pin(c, variable)

    def make() -> type:
        members = {"target": target, "captured": [name for _, name in variables]}
        return type(f"Closure{c.path_to(key)}", (Stored,), {"__module__": __name__, **members})

    values = [*(names.read(c, variable) for variable in variables), *target.defaults.values()]
    return tuple_of(values, c.inference.remember(("closure class", c.site), make))


def call_stored(
    c: Emitter, record: Value, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    cls, values = layout_class(record.type), record.items
    assert issubclass(cls, Stored) and cls.target.parent
    path = c.path_to(c.site, cls.__name__)
    parent = replace(cls.target.parent, path=path, variables=cls.captured, parent=None)
    names.open_frame(c, parent, dict(zip(cls.captured, values, strict=False)))
    defaults = dict(zip(cls.target.defaults, values[len(cls.captured) :], strict=True))
    target = replace(cls.target, parent=parent, defaults=defaults)
    return functions.call(c, target, arguments, keywords)
