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

from outplay.compiler.analysis.source import outline, syntax_of
from outplay.compiler.analysis.types import (
    BOOL,
    Atom,
    Frozen,
    Ref,
    Static,
    Tuple,
    boxes_in,
    is_static,
    parts_of,
)
from outplay.compiler.codegen import instances
from outplay.compiler.codegen.emitter import Emitter, Frame
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import UNKNOWN, Value, known, tuple_of
from outplay.compiler.constructs import arguments as starred
from outplay.compiler.constructs import calls, control, iteration, names, subroutines
from outplay.compiler.constructs.dispatch import evaluate, execute, syntax
from outplay.compiler.prelude import table
from outplay.compiler.prelude.keys import have_equal_hashes
from outplay.compiler.prelude.registry import APART, REPLACEMENTS
from outplay.compiler.problems import Unsupported
from outplay.introspect.libraries import is_library, is_rules_code
from outplay.introspect.syntax import FunctionNode

Consumer = Callable[[Value], None]

_LARGEST_EXPANDED = 110
_MOST_LINES_COPIED = 600
_MOST_LINES_COPIED_IF_LARGE = 80
_CONTAINERS = ("dicts", "counters", "sets", "lists", "sequences", "deques", "hashing", "small_keys")
_MOST_YIELDS_EXPANDED = 2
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

    @property
    def is_container_method(self) -> bool:
        """Such code gains little from knowing the numbers and strings that it is given."""
        return self.is_prelude and self.globals["__name__"].rpartition(".")[2] in _CONTAINERS

    def frame(self, path: int) -> Frame:
        variables = outline(self.node).variables
        details = self.file, self.globals, self.cells, self.parent, self.owner, self.is_prelude
        return Frame(path, variables, *details, self.node)


def positional(node: FunctionNode) -> list[str]:
    return [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]


def target_of(c: Emitter, function: types.FunctionType) -> Target:
    return c.inference.remember(("target", function), lambda: _read_function(c, function))


def _read_function(c: Emitter, function: types.FunctionType) -> Target:
    node, code = syntax_of(function), function.__code__
    if is_rules_code(function):
        c.inference.readings.note_code(function)
    cells = {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # an empty cell
            cells[name] = cell.cell_contents
    given = dict(
        zip(reversed(positional(node)), reversed(function.__defaults__ or ()), strict=False)
    )
    given |= function.__kwdefaults__ or {}
    defaults = {
        name: names.outside(c, value, f"the default of {name}") for name, value in given.items()
    }
    owner = ["", *code.co_qualname.split(".")][-2]
    module = function.__globals__.get("__name__", "")
    is_prelude = module.startswith(("outplay.compiler.", "outplay.chance.")) or is_library(module)
    scope = code.co_filename, function.__globals__, cells, owner, is_prelude
    return Target(node, *scope, defaults, function=function)


def _bind(
    c: Emitter, target: Target, arguments: Sequence[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    spec, in_order = target.node.args, positional(target.node)
    wanted = in_order + [argument.arg for argument in spec.kwonlyargs]
    given = dict(zip(in_order, arguments, strict=False))
    spare = arguments[len(in_order) :]
    by_name = wanted[len(spec.posonlyargs) :]
    unknown = {name: value for name, value in keywords.items() if name not in by_name}
    matched = {name: value for name, value in keywords.items() if name in by_name}
    bound = target.defaults | given | matched
    if (
        (spare and not spec.vararg)
        or (unknown and not spec.kwarg)
        or given.keys() & matched.keys()
        or bound.keys() != set(wanted)
    ):
        if target.is_prelude:
            name = getattr(target.node, "name", "a builtin").strip("_")
            raise Unsupported(f"{name}() with these arguments", "leave out the optional ones")
        c.fail(TypeError)
    bound = {name: bound[name] for name in wanted}
    if spec.vararg:
        bound[spec.vararg.arg] = tuple_of(spare)
    if spec.kwarg:
        bound[spec.kwarg.arg] = starred.gathered(c, target, unknown)
    return bound


def call(
    c: Emitter,
    target: Target,
    arguments: Sequence[Value],
    keywords: dict[str, Value],
    spare: Value | None = None,
) -> Value:
    """`spare` is a tuple of varying length, for the end of the `*` parameter."""
    bound = _bind(c, target, arguments, keywords)
    if c.speculation and not target.is_prelude:
        c.function.effects.add("runs the user's code")  # which may draw, or never return
    if spare and (vararg := target.node.args.vararg):
        bound[vararg.arg] = calls.call_special(c, bound[vararg.arg], "__add__", spare)
    if outline(target.node).is_generator:
        site = c.site

        def run(body: Consumer, captured: list[Value]) -> None:
            _run_generator(c, target, dict(zip(bound, captured, strict=True)), body, site)

        return iteration.generator(c, run, list(bound.values()))
    if _is_recursive(c, target) or not _should_expand(c, target, bound):
        return subroutines.call(c, target, bound)
    start = c.module.size if not target.is_prelude else c.function.size
    result = expand(c, target, bound, c.path_to(c.site, target.node))
    lines = (c.module.size if not target.is_prelude else c.function.size) - start
    if lines > _MOST_LINES_COPIED_IF_LARGE and _can_share(c, target, bound):
        is_repeated = ("expanded", target.node) in c.specialisations and not target.is_prelude
        if c.is_large or (is_repeated and lines > _MOST_LINES_COPIED):
            c.inference.learn(("too large to copy", target.node))
        if lines > _MOST_LINES_COPIED:
            c.specialisations["expanded", target.node] = True
    return result


def _can_share(c: Emitter, target: Target, bound: dict[str, Value]) -> bool:
    """Much of the prelude depends on what is known while compiling, which a call can lose."""
    if target.parent or any(is_static(value.type) for value in bound.values()):
        return False
    if not target.is_prelude:
        return True
    parts = (part for value in bound.values() for part in parts_of(value.type))
    return (
        (target.is_container_method or not c.frame.is_prelude)
        and any(isinstance(part, Ref | Frozen) for part in parts)
        and not any(value.type is BOOL and known(value) is not UNKNOWN for value in bound.values())
    )


def is_inside(c: Emitter, name: str) -> bool:
    """Whether the code is being expanded within a function of this name."""
    return name in (getattr(function, "__name__", None) for function in c.scope.calls)


def _is_recursive(c: Emitter, target: Target) -> bool:
    if target.identity in c.scope.calls and not target.is_prelude:
        c.inference.learn(("recursive", target.node))
    return c.inference.knows(("recursive", target.node))


def _should_expand(c: Emitter, target: Target, bound: dict[str, Value]) -> bool:
    if target.function in APART:
        return False
    if (c.scope.any_order and target.is_prelude) or have_equal_hashes in c.scope.calls:
        return True
    if not _can_share(c, target, bound) or _reaches_unfinished(c, bound):
        return True
    if c.scope.calls[-1:] == (table.turn,) and not c.is_large:
        return True  # so that `is_over` can list the moves
    if c.inference.knows(("returns an iterator", target.node)):
        return True
    if c.inference.knows(("too large to copy", target.node)):
        return False
    return target.is_prelude or outline(target.node).size <= _LARGEST_EXPANDED


def _reaches_unfinished(c: Emitter, bound: dict[str, Value]) -> bool:
    """Only code in the same function can tell which attributes such an object has so far."""
    if not c.scope.constructing:
        return False
    reached = boxes_in(Tuple(tuple(value.type for value in bound.values())))
    return any(instances.box_of(made) in reached for made, _ in c.scope.constructing)


def _run_generator(
    c: Emitter, target: Target, bound: dict[str, Value], body: Consumer, made_at: Any
) -> None:
    if _is_recursive(c, target) or _should_run_ahead(c, target, bound):
        subroutines.run_generator(c, target, bound, body)
    else:
        expand(c, target, bound, c.path_to(c.site, made_at, target.node), body)


def _should_run_ahead(c: Emitter, target: Target, bound: dict[str, Value]) -> bool:
    """Each `yield` repeats the loop's body, which multiplies where such generators are nested."""
    return (
        not (target.is_prelude or c.scope.handlers or c.scope.constructing)
        and outline(target.node).yields > _MOST_YIELDS_EXPANDED
        and c.is_large
        and _can_share(c, target, bound)
        and iteration.can_run_ahead(c)
        and not _may_be_endless(target.node)
    )


@functools.lru_cache(maxsize=256)
def _may_be_endless(node: FunctionNode) -> bool:
    return any(
        (isinstance(inner, ast.While) and isinstance(inner.test, ast.Constant))
        or getattr(inner, "attr", getattr(inner, "id", None)) in ("count", "cycle", "repeat")
        for inner in ast.walk(node)
    )


def leave_with(c: Emitter, result: Value) -> None:
    """`return`, with a value that has been worked out already."""
    frame = c.frame
    assert frame.returns is not None
    if frame.cleanups:
        raise Unsupported("this `return` inside `try` with `finally`", "return after the `try`")
    frame.returns.jump(result)


def expand(
    c: Emitter,
    target: Target,
    bound: dict[str, Value],
    path: int,
    consumer: Consumer | None = None,
) -> Value:
    """Generate the body here. What it yields, or else each item it returns, goes to `consumer`."""
    if len(c.scope.calls) > _DEEPEST:
        raise Unsupported("data or calls nested this deeply", "use a loop and a flat list")
    if not target.is_prelude:
        c.budget.require_room(c.module.size)
    node, frame = target.node, target.frame(path)
    frame.returns, frame.consumer = Junction(c), consumer
    frame.streams = not outline(node).is_generator

    def body() -> None:
        if isinstance(node, ast.FunctionDef):
            execute(c, node.body, is_body=True)
        control.give_back(c, node.body if isinstance(node, ast.Lambda) else None)

    names.open_frame(c, frame, bound)
    with c.within(frame=frame, calls=(*c.scope.calls, target.identity)):
        frame.returns.add_path(body)
    result = frame.returns.enter()
    if not is_static(result.type):
        names.close_frame(c, frame)
    return result


def target_and_self(c: Emitter, callee: Value) -> tuple[Target, list[Value]] | None:
    given = []
    if isinstance(callee.type, Tuple) and callee.type.cls is types.MethodType:
        callee, *given = callee.items
    if isinstance(callee.type, Static) and isinstance(callee.type.thing, Target):
        return callee.type.thing, given
    function = known(callee)
    if isinstance(callee.type, Atom):
        function = REPLACEMENTS.get(function, function)
    if not isinstance(function, types.FunctionType):
        return None
    return (
        None
        if is_library(function.__globals__.get("__name__"))
        else (target_of(c, function), given)
    )


def stream(c: Emitter, callee: Value, consumer: Consumer) -> None:
    """Call with no arguments and use each item, without building the list if that can be helped."""
    found = target_and_self(c, callee)
    if found is None or outline(found[0].node).is_generator:
        iteration.iterate(c, calls.call(c, callee, [], {}), consumer)
    else:
        bound = _bind(c, found[0], found[1], {})
        expand(
            c, found[0], bound, c.path_to(c.site, found[0].node), iteration.in_scope(c, consumer)
        )


def stream_entries(c: Emitter, callee: Value, consumer: Consumer) -> None:
    """Call with no arguments and use each item of the dict, without building a plain display."""
    found = target_and_self(c, callee)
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


@syntax(ast.Yield)
def _yield(c: Emitter, node: ast.Yield) -> Value:
    assert c.frame.consumer is not None
    c.frame.consumer(evaluate(c, node.value) if node.value else names.none(c))
    return names.none(c)


def yield_from(c: Emitter, node: ast.YieldFrom) -> None:
    assert c.frame.consumer is not None
    iteration.iterate(c, iteration.evaluate_iterable(c, node.value), c.frame.consumer)


@syntax(ast.YieldFrom)
def _result_of_yield_from(c: Emitter, node: ast.YieldFrom) -> Value:
    raise Unsupported("using the result of `yield from`", "yield it as one more item")
