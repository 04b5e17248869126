"""The `with` statement.

`suppress` is a `try`. Any other manager is a generator that yields once, with the statement's body
as its consumer. A `return`, `break` or `continue` in the body waits until the generator has ended.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from outplay.compiler.analysis.types import UNSET, Static
from outplay.compiler.codegen import conversion, flow, integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import UNKNOWN, Value, integer, known
from outplay.compiler.constructs import assignment, calls, functions, iteration, names
from outplay.compiler.constructs.dispatch import evaluate, execute, intrinsic, syntax
from outplay.compiler.problems import Trap, Unsupported
from outplay.introspect.syntax import FunctionNode

_DECORATED = contextlib.contextmanager(lambda: iter(())).__code__
_ADVICE = "call the steps before and after it in plain code"


@dataclass(frozen=True, eq=False)
class _Suppress:
    exceptions: tuple[type, ...]


@dataclass(frozen=True, eq=False)
class _Generated:
    steps: Value


@intrinsic(contextlib.suppress)
def _suppress(c: Emitter, *exceptions: Value) -> Value:
    if any(known(exception) is UNKNOWN for exception in exceptions):
        raise Unsupported("suppress() of a class that isn't a constant", "name the class")
    return Value(Static(_Suppress(tuple(map(known, exceptions)))))


def is_manager_function(function: Any) -> bool:
    """Whether `@contextmanager` made it."""
    return getattr(function, "__code__", None) is _DECORATED


def call_manager_function(
    c: Emitter, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    target = functions.target_of(c, function.__wrapped__)
    target = dataclasses.replace(target, node=_without_finally(target.node))
    return Value(Static(_Generated(functions.call(c, target, arguments, keywords))))


def _contains(node: ast.AST, *kinds: type[ast.AST]) -> bool:
    return any(isinstance(inner, kinds) for inner in ast.walk(node))


@functools.lru_cache(maxsize=256)
def _without_finally(function: FunctionNode) -> FunctionNode:
    """An exception is left to CPython, so a `finally` around the `yield` simply follows it."""
    assert isinstance(function, ast.FunctionDef)
    changed = copy.copy(function)
    changed.body = []
    for statement in function.body:
        if isinstance(statement, ast.Try) and _contains(statement, ast.Yield):
            if statement.handlers or _contains(statement, ast.Return):
                raise Unsupported("a context manager that catches or returns in its `try`", _ADVICE)
            changed.body += statement.body + statement.finalbody
        else:
            changed.body.append(statement)
    return changed


def _enter_and_exit(manager: Any) -> Iterator[Any]:
    yield manager.__enter__()
    manager.__exit__(None, None, None)


@syntax(ast.With)
def _with(c: Emitter, node: ast.With) -> None:
    _manage(c, node, node.items)


def _manage(c: Emitter, node: ast.With, items: list[ast.withitem]) -> None:
    if not items:
        execute(c, node.body)
        return
    manager = evaluate(c, items[0].context_expr)

    def body(entered: Value) -> None:
        if items[0].optional_vars:
            assignment.assign(c, items[0].optional_vars, entered)
        _manage(c, node, items[1:])

    thing = manager.type.thing if isinstance(manager.type, Static) else None
    if isinstance(thing, _Suppress):
        after = Junction(c)
        with c.within(handlers=(*c.scope.handlers, (thing.exceptions, after))):
            after.add_path(lambda: body(names.none(c)))
        after.enter()
    elif _contains(node, ast.Yield, ast.YieldFrom):
        raise Unsupported("`with` around `yield`", "yield after the `with` block")
    else:
        steps = thing.steps if isinstance(thing, _Generated) else None
        steps = steps or calls.call_builtin(c, _enter_and_exit, manager)
        _without_exceptions(c, lambda: _run_between(c, steps, body, items[0]))


def _without_exceptions(c: Emitter, generate: Callable[[], None]) -> None:
    """An outer `except` mustn't be reached without the manager having seen the exception."""
    after, raised = Junction(c), Junction(c)

    def give_up() -> None:
        raised.enter()
        c.assume("false", Trap.FINAL, "an exception that leaves a `with` block", "catch it inside")

    with c.within(handlers=(((BaseException,), raised),) if c.scope.handlers else ()):
        after.add_path(generate)
    after.add_path(give_up)
    after.enter()


def _run_between(
    c: Emitter, steps: Value, body: Callable[[Value], None], item: ast.withitem
) -> None:
    frame = c.frame
    label = f"{item.context_expr.lineno}:{item.context_expr.col_offset}"
    way_out, result = (frame, f"way out at {label}"), (frame, f"result at {label}")
    c.variables[way_out], c.variables[result] = integer(0), conversion.constant(c, UNSET)
    taken: set[int] = set()

    def run_body(entered: Value) -> None:
        outer, after = (frame.returns, frame.loops, frame.cleanups), Junction(c)
        exits = [Junction(c) for _ in range(3)]
        frame.returns, frame.loops, frame.cleanups = exits[0], [(exits[1], exits[2], 0)], []
        try:
            after.add_path(lambda: body(entered))
        finally:
            frame.returns, frame.loops, frame.cleanups = outer

        def note(number: int) -> None:
            value = exits[number - 1].enter()
            taken.add(number)
            c.variables[way_out] = integer(number)
            if number == 1:
                c.variables[result] = value

        for number in (1, 2, 3):
            after.add_path(functools.partial(note, number))
        after.enter()

    def leave(number: int) -> None:
        if number > 1:
            execute(
                c, [ast.copy_location((ast.Break, ast.Continue)[number - 2](), item.context_expr)]
            )
        functions.leave_with(c, names.without_unset(c, names.read(c, result)))

    iteration.iterate(c, steps, run_body)
    for number in sorted(taken):
        is_taken = integers.compare(c, "==", names.read(c, way_out), integer(number))
        flow.when(c, is_taken, functools.partial(leave, number))
    del c.variables[way_out], c.variables[result]
