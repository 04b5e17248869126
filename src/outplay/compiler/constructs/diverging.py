"""Calls and conditional expressions that give one iterator or another, as overridden methods do.

Iterators exist only while compiling, so two can't meet in one value. Once a pass has found that
they would, what uses the result moves into each branch instead. That is right only where the
result is looped over at once, or returned.
"""

from __future__ import annotations

import ast
import weakref
from collections.abc import Callable

from outplay.compiler.codegen.emitter import Dead, Emitter
from outplay.compiler.codegen.values import Value
from outplay.compiler.constructs import functions, iteration, names
from outplay.compiler.problems import Unsupported

Use = Callable[[Value], None]

_LOOPED_OVER: weakref.WeakSet[ast.AST] = weakref.WeakSet()
_RETURNED: weakref.WeakSet[ast.AST] = weakref.WeakSet()
_CONSUMERS = frozenset(
    {"all", "any", "extend", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple"}
)


def survey(function: ast.AST) -> None:
    """Note how the function uses its expressions. Parents are visited before their children."""
    for node in ast.walk(function):
        match node:
            case ast.Return(value=ast.expr() as value) | ast.Lambda(body=value):
                _RETURNED.add(value)
            case ast.IfExp():
                for uses in (_RETURNED, _LOOPED_OVER):
                    uses.update((node.body, node.orelse) if node in uses else ())
            case _:
                _LOOPED_OVER.update(_looped_over_by(node))


def _looped_over_by(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For(iter=items) | ast.YieldFrom(value=items) | ast.Starred(value=items):
            return [items]
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return node.comparators
        case ast.Assign(targets=[ast.Tuple() | ast.List()]):
            return [node.value]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            waits = isinstance(node, ast.GeneratorExp) and node not in _LOOPED_OVER
            return [clause.iter for clause in node.generators[waits:]]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[items]):
            is_used = name in _CONSUMERS or (name == "enumerate" and node in _LOOPED_OVER)
            return [items] if is_used else []
    return []


def result_of(
    c: Emitter, node: ast.expr, joined: Callable[[], Value], each: Callable[[Use], object]
) -> Value:
    """`joined()`, or else `each(use)`, which calls `use` on the result in every branch."""
    key = ("diverges", c.site)
    if c.inference.knows(key):
        return _branch_by_branch(c, node, each)
    known_before, raised = len(c.problems), []
    try:
        return joined()
    except Unsupported as problem:
        raised.append(problem)
        raise
    finally:
        is_movable = node in _LOOPED_OVER or node in _RETURNED
        if is_movable and any(map(_is_meeting, raised + c.problems[known_before:])):
            c.inference.learn(key)


def _is_meeting(problem: Unsupported) -> bool:
    return "keeping an iterator" in problem.construct


def _branch_by_branch(c: Emitter, node: ast.expr, each: Callable[[Use], object]) -> Value:
    if node in _RETURNED:
        each(iteration.in_scope(c, lambda result: _give_back(c, result)))
        raise Dead
    scope, place = c.scope, c.place

    def run(body: iteration.Body) -> None:
        with c.within(scope):
            c.node, c.place = node, place
            each(iteration.in_scope(c, lambda items: iteration.iterate(c, items, body)))

    return iteration.iterator(c, run)


def _give_back(c: Emitter, result: Value) -> None:
    if c.frame.streams and c.frame.consumer:
        iteration.iterate(c, result, c.frame.consumer)
        result = names.none(c)
    functions.leave_with(c, result)
