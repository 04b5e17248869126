"""Python functions: binding arguments, then expanding the body in place or compiling it apart."""

from __future__ import annotations

import ast
import contextlib
import copy
import functools
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from outplay.compiler.analysis.source import FunctionNode, outline, syntax_of
from outplay.compiler.analysis.types import Static, Tuple, is_static
from outplay.compiler.codegen import integers, sequences
from outplay.compiler.codegen.emitter import Emitter, Frame
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import Value, integer, known, tuple_of
from outplay.compiler.constructs import calls, control, iteration, names, subroutines
from outplay.compiler.constructs.dispatch import evaluate, execute, syntax
from outplay.compiler.prelude.registry import SEPARATE
from outplay.compiler.problems import Place, Unsupported

Consumer = Callable[[Value], None]

_LARGEST_EXPANDED = 110
_DEEPEST = 80


@dataclass(frozen=True, eq=False)
class Target:
    """A function to compile. A closure has the frame that it was defined in."""

    node: FunctionNode
    file: str
    globals: dict[str, Any]
    cells: dict[str, Any]
    owner: str
    is_prelude: bool
    defaults: dict[str, Value]
    parent: Frame | None = None
    function: types.FunctionType | None = None

    @property
    def identity(self) -> Any:
        return self.function or (self.node, self.parent and self.parent.path)

    def frame(self, path: int) -> Frame:
        variables = outline(self.node).variables
        details = self.file, self.globals, self.cells, self.parent, self.owner, self.is_prelude
        return Frame(path, variables, *details)


def _positional(node: FunctionNode) -> list[str]:
    return [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]


def target_of(c: Emitter, function: types.FunctionType) -> Target:
    return c.inference.remember(("target", function), lambda: _read_function(c, function))


def _read_function(c: Emitter, function: types.FunctionType) -> Target:
    node, code = syntax_of(function), function.__code__
    cells = {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # an empty cell
            cells[name] = cell.cell_contents
    given = dict(
        zip(reversed(_positional(node)), reversed(function.__defaults__ or ()), strict=False)
    )
    given |= function.__kwdefaults__ or {}
    defaults = {
        name: names.outside(c, value, f"the default of {name}") for name, value in given.items()
    }
    owner = ["", *code.co_qualname.split(".")][-2]
    is_prelude = function.__globals__.get("__name__", "").startswith("outplay.compiler.")
    scope = code.co_filename, function.__globals__, cells, owner, is_prelude
    return Target(node, *scope, defaults, function=function)


@syntax(ast.Lambda)
def _closure(c: Emitter, node: FunctionNode) -> Value:
    arguments, frame = node.args, c.frame
    given = list(zip(reversed(_positional(node)), reversed(arguments.defaults), strict=False))
    given += [
        (a.arg, d) for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if d
    ]
    defaults = {name: evaluate(c, default) for name, default in given}
    scope = frame.file, frame.globals, frame.cells, frame.owner, frame.is_prelude
    return Value(Static(Target(node, *scope, defaults, frame)))


@syntax(ast.FunctionDef)
def _define(c: Emitter, node: ast.FunctionDef) -> None:
    if node.decorator_list:
        raise Unsupported("a decorator on a nested function", "move the function to the top level")
    names.store(c, node.name, _closure(c, node))


def _bind(
    c: Emitter, target: Target, arguments: Sequence[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    spec, positional = target.node.args, _positional(target.node)
    if spec.kwarg:
        place = None if target.is_prelude else Place(target.file, spec.kwarg.lineno)
        raise Unsupported(f"`**{spec.kwarg.arg}`", "name the parameters", place)
    wanted = positional + [argument.arg for argument in spec.kwonlyargs]
    given = dict(zip(positional, arguments, strict=False))
    spare = arguments[len(positional) :]
    bound = target.defaults | given | keywords
    if (spare and not spec.vararg) or given.keys() & keywords.keys() or bound.keys() != set(wanted):
        if target.is_prelude:
            raise Unsupported(
                f"{getattr(target.node, 'name', '').strip('_')}() with these arguments"
            )
        c.fail(TypeError)
    bound = {name: bound[name] for name in wanted}
    return bound | {spec.vararg.arg: tuple_of(spare)} if spec.vararg else bound


def call(
    c: Emitter, target: Target, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    bound = _bind(c, target, arguments, keywords)
    if outline(target.node).is_generator:
        site = c.site
        return iteration.iterator(c, lambda body: _run_generator(c, target, bound, body, site))
    if _is_recursive(c, target) or not _should_expand(c, target, bound):
        return subroutines.call(c, target, bound)
    return expand(c, target, bound, c.path_to(c.site, target.node))


def _is_recursive(c: Emitter, target: Target) -> bool:
    if target.identity in c.scope.calls and not target.is_prelude:
        c.inference.learn(("recursive", target.node))
    return c.inference.knows(("recursive", target.node))


def _should_expand(c: Emitter, target: Target, bound: dict[str, Value]) -> bool:
    if c.scope.handlers or c.scope.constructing or target.parent:
        return True
    if any(is_static(value.type) for value in bound.values()):
        return True
    if c.inference.knows(("returns an iterator", target.node)):
        return True
    if target.is_prelude:
        return target.function not in SEPARATE
    return outline(target.node).size <= _LARGEST_EXPANDED


def _run_generator(
    c: Emitter, target: Target, bound: dict[str, Value], body: Consumer, made_at: Any
) -> None:
    if _is_recursive(c, target):
        subroutines.run_recursive_generator(c, target, bound, body)
    else:
        expand(c, target, bound, c.path_to(c.site, made_at, target.node), body)


def expand(
    c: Emitter, target: Target, bound: dict[str, Value], path: int, consumer: Consumer | None = None
) -> Value:
    """Generate the body here. What it yields, or else each item it returns, goes to `consumer`."""
    if len(c.scope.calls) > _DEEPEST:
        raise Unsupported("data or calls nested this deeply")
    node, frame = target.node, target.frame(path)
    frame.returns, frame.consumer = Junction(c), consumer
    frame.streams = not outline(node).is_generator

    def body() -> None:
        if isinstance(node, ast.FunctionDef):
            execute(c, node.body)
        control.give_back(c, node.body if isinstance(node, ast.Lambda) else None)

    names.open_frame(c, frame, bound)
    with c.within(frame=frame, calls=(*c.scope.calls, target.identity)):
        frame.returns.add_path(body)
    result = frame.returns.enter()
    if not is_static(result.type):
        names.close_frame(c, frame)
    return result


def _target_and_self(c: Emitter, callee: Value) -> tuple[Target, list[Value]] | None:
    given = []
    if isinstance(callee.type, Tuple) and callee.type.cls is types.MethodType:
        callee, *given = callee.items
    if isinstance(callee.type, Static) and isinstance(callee.type.thing, Target):
        return callee.type.thing, given
    function = known(callee)
    return (target_of(c, function), given) if isinstance(function, types.FunctionType) else None


def stream(c: Emitter, callee: Value, consumer: Consumer) -> None:
    """Call with no arguments and use each item, without building the list if that can be helped."""
    found = _target_and_self(c, callee)
    if found is None or outline(found[0].node).is_generator:
        iteration.iterate(c, calls.call(c, callee, [], {}), consumer)
    else:
        bound = _bind(c, found[0], found[1], {})
        expand(
            c, found[0], bound, c.path_to(c.site, found[0].node), iteration.in_scope(c, consumer)
        )


def stream_entries(c: Emitter, callee: Value, consumer: Consumer) -> None:
    """Call with no arguments and use each item of the dict, without building a plain display."""
    found = _target_and_self(c, callee)
    if found and (pairs := _returning_pairs(found[0].node)):
        target = replace(found[0], node=pairs)
        bound = _bind(c, target, found[1], {})
        expand(c, target, bound, c.path_to(c.site, pairs), iteration.in_scope(c, consumer))
    else:
        entries = calls.call_builtin(c, dict.items, calls.call(c, callee, [], {}))
        iteration.iterate(c, entries, consumer)


@functools.lru_cache(maxsize=256)
def _returning_pairs(node: FunctionNode) -> FunctionNode | None:
    """A function whose one `return` is of a dict display, changed to yield its entries."""
    if not isinstance(node, ast.FunctionDef) or outline(node).is_generator:
        return None
    *before, last = node.body
    returns = sum(isinstance(inner, ast.Return) for inner in ast.walk(node))
    if returns != 1 or not isinstance(last, ast.Return) or not isinstance(last.value, ast.Dict):
        return None
    changed = copy.copy(node)
    changed.body = before
    for key, value in zip(last.value.keys, last.value.values, strict=True):
        if key is None:
            return None
        statement = ast.Expr(ast.Yield(ast.Tuple([key, value], ast.Load())))
        changed.body.append(ast.fix_missing_locations(ast.copy_location(statement, value)))
    return changed if last.value.keys else None


def call_with_list(
    c: Emitter, callee: Value, arguments: Value, keywords: dict[str, Value]
) -> Value:
    """`f(*items)` where only `f` can tell how many items there must be."""
    cls = known(callee)
    if isinstance(cls, type) and hasattr(cls, "__match_args__"):
        count = len(cls.__match_args__)
    elif (found := _target_and_self(c, callee)) and not found[0].node.args.vararg:
        count = len(_positional(found[0].node)) - len(found[1])
    else:
        raise Unsupported("`*` on a sequence of varying length", "unpack it into names first")
    count -= len(keywords)
    c.require(integers.compare(c, "==", sequences.length(c, arguments), integer(count)), TypeError)
    return calls.call(
        c, callee, [sequences.get(c, arguments, str(n)) for n in range(count)], keywords
    )


@syntax(ast.Yield)
def _yield(c: Emitter, node: ast.Yield) -> Value:
    assert c.frame.consumer is not None
    c.frame.consumer(evaluate(c, node.value) if node.value else names.none(c))
    return names.none(c)


@syntax(ast.YieldFrom)
def _yield_from(c: Emitter, node: ast.YieldFrom) -> Value:
    assert c.frame.consumer is not None
    iteration.iterate(c, iteration.evaluate_iterable(c, node.value), c.frame.consumer)
    return names.none(c)
