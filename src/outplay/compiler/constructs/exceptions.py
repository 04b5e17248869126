"""`raise`, `assert` and `try`.

An exception is only its class. The message is never built: if it gets out, CPython replays it.
"""

from __future__ import annotations

import ast
import functools
from typing import NoReturn

from outplay.compiler.analysis.types import Atom, Missing
from outplay.compiler.codegen import conversion, flow
from outplay.compiler.codegen.emitter import Dead, Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import Value, known
from outplay.compiler.constructs import control, names
from outplay.compiler.constructs.dispatch import evaluate, execute, syntax
from outplay.compiler.problems import Unsupported


def _exception_classes(c: Emitter, node: ast.expr | None) -> tuple[type[BaseException], ...]:
    found = known(evaluate(c, node)) if node else BaseException
    classes = found if isinstance(found, tuple) else (found,)
    if not all(isinstance(cls, type) and issubclass(cls, BaseException) for cls in classes):
        raise Unsupported("an exception that isn't named by its class", "write raise Class(...)")
    return classes


def raise_again(c: Emitter, raised: Value) -> NoReturn:
    """`raised` is what a handler's junction was given."""
    assert isinstance(raised.type, Atom)
    flow.split_atom(c, raised, id, lambda one: c.fail(known(one)))
    raise Dead


@syntax(ast.Raise)
def _raise(c: Emitter, node: ast.Raise) -> None:
    if not c.scope.handlers:
        c.fail(Exception)
    if node.exc is None:
        if c.scope.handling is None:
            raise Unsupported("`raise` outside its `except`", "name the exception's class")
        raise_again(c, c.scope.handling)
    if (
        isinstance(node.exc, ast.Name)
        and (key := (c.frame, f"class of {node.exc.id}")) in c.variables
    ):
        raise_again(c, names.read(c, key))
    c.fail(_exception_classes(c, node.exc.func if isinstance(node.exc, ast.Call) else node.exc)[0])


@syntax(ast.Assert)
def _assert(c: Emitter, node: ast.Assert) -> None:
    if __debug__:
        c.require(control.test(c, node.test), AssertionError)


@syntax(ast.Try)
def _try(c: Emitter, node: ast.Try) -> None:
    if not node.finalbody:
        _try_except(c, node)
        return
    if any(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(node)):
        raise Unsupported("`finally` around `yield`", "undo in plain code")
    after, detour = Junction(c), Junction(c)
    caught = tuple(cls for classes, _ in c.scope.handlers for cls in classes)

    def attempt() -> None:
        c.frame.cleanups.append((node.finalbody, c.scope))
        try:
            with c.within(handlers=((caught, detour),) if caught else ()):
                _try_except(c, node)
        finally:
            c.frame.cleanups.pop()
        execute(c, node.finalbody)

    def pass_on() -> None:
        raised = detour.enter()
        execute(c, node.finalbody)
        raise_again(c, raised)

    after.add_path(attempt)
    after.add_path(pass_on)
    after.enter()


def _try_except(c: Emitter, node: ast.Try) -> None:
    after = Junction(c)
    caught = [(_exception_classes(c, handler.type), Junction(c)) for handler in node.handlers]

    def attempt() -> None:
        with c.within(handlers=(*c.scope.handlers, *reversed(caught))):
            execute(c, node.body)
        execute(c, node.orelse)

    def recover(handler: ast.ExceptHandler, start: Junction) -> None:
        raised, key = start.enter(), (c.frame, f"class of {handler.name}")
        if handler.name:
            names.store(c, handler.name, conversion.constant(c, Missing.EXCEPTION))
            c.variables[key] = raised
        with c.within(handling=raised):
            execute(c, handler.body)
        c.variables.pop(key, None)

    after.add_path(attempt)
    for handler, (_, start) in zip(node.handlers, caught, strict=True):
        after.add_path(functools.partial(recover, handler, start))
    after.enter()
