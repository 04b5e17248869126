"""Random numbers and the clock.

In a game that is known to draw, generators are replaced by the stand-ins of `outplay.chance`, whose
primitives are here. In any other game a random number must be unable to matter.

A statement that draws one is skipped, and whatever it assigns is a fault to use. A shuffle does
nothing, as long as no code picks from the list by position.
"""

from __future__ import annotations

import ast
import builtins
import datetime
import random
import time
import types
import uuid
from collections.abc import Iterator
from typing import Any

from outplay.chance import primitives
from outplay.chance.draws import BELOW, BITS, CANONICAL, CERTAIN, LARGEST_RANGE, Draws
from outplay.compiler.analysis.types import PICKED_FROM, SHUFFLED, Box, Int, Missing, boxes_in
from outplay.compiler.codegen import conversion, flow, instances, integers, memory
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import callback_name
from outplay.compiler.codegen.values import Value, boolean, known
from outplay.compiler.constructs import advice, attributes, names
from outplay.compiler.constructs.dispatch import SPECIAL_STATEMENTS, evaluate, intrinsic
from outplay.compiler.problems import Unsupported
from outplay.introspect.randomness import is_random_source
from outplay.rules.context import Fields

_CLOCKS = (time.time, time.perf_counter, time.monotonic, time.process_time, time.time_ns)
_CLOCKS += (datetime.datetime.now, uuid.uuid4, uuid.uuid1)  # type: ignore[assignment]
_HARMLESS = (int, float, str, len, range, abs, min, max, round, bool)
_SKIPPABLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.If, ast.Pass)
_CONTROL = (ast.stmt, ast.Yield, ast.YieldFrom, ast.comprehension)


def _global_value(c: Emitter, node: ast.expr) -> Any:
    """What a name such as `np.random.randint` stands for; None if that depends on a variable."""
    if isinstance(node, ast.Attribute):
        owner = _global_value(c, node.value)
        is_namespace = isinstance(owner, types.ModuleType | type | random.Random)
        return getattr(owner, node.attr, None) if is_namespace else None
    if isinstance(node, ast.Name) and not names.variable(c.frame, node.id):
        return (vars(builtins) | c.frame.globals | c.frame.cells).get(node.id)
    return None


@intrinsic(primitives.draw)
def _draw(c: Emitter, kind: Value, argument: Value) -> Value:
    if not c.inference.draws:
        raise Unsupported("a random number", advice.DICE)
    if c.unordered_loops:
        raise Unsupported("drawing in a loop over a set", "loop over sorted() of it")
    size = integers.resize(c, argument, 64)
    function = c.load("ptr", f"@{callback_name('draw')}")
    number = c.op(f"call i64 {function}(ptr %context, i64 {kind.ir}, i64 {size})")
    if known(kind) == BELOW:
        return Value(Int(0, max(min(argument.range.high, LARGEST_RANGE) - 1, 1)), (number,))
    return Value(Int(0, CERTAIN - 1 if known(kind) == BITS else 1), (number,))


@intrinsic(primitives.is_canonical)
def _is_canonical(c: Emitter) -> Value:
    draws = c.load("ptr", c.at("%context", Fields.draws.offset))
    mode = c.load("i64", c.at(draws, Draws.fields["mode"].offset))
    return boolean(c.op(f"icmp eq i64 {mode}, {CANONICAL}"))


def _is_unpredictable(c: Emitter, function: Any) -> bool:
    if not callable(function):
        return False
    is_skipped = is_random_source(function) and not c.inference.draws
    return is_skipped or any(function == clock for clock in _CLOCKS)


def _draws(c: Emitter, node: ast.AST) -> bool:
    calls = (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(_is_unpredictable(c, _global_value(c, call.func)) for call in calls)


def _is_shuffle(c: Emitter, node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Call(func=function, args=[_], keywords=[])):
            if c.inference.draws:
                return (c.frame.file, node.lineno) in c.inference.quiet_lines
            found = _global_value(c, function)
            return _is_unpredictable(c, found) and getattr(found, "__name__", "") == "shuffle"
    return False


def _shuffle(c: Emitter, node: Any) -> None:
    key, items = ("order matters", c.site), evaluate(c, node.value.args[0])

    def check(box: Box) -> None:
        box.find().facts.add(SHUFFLED)
        if PICKED_FROM in box.find().facts or box.find() in boxes_in(c.state.move.type):
            c.inference.learn(key)

    def one(member: Value) -> None:
        if not c.inference.knows(key):
            member = memory.about_to_change(c, member)
        if c.inference.knows(key) or instances.box_of(member).cls is not list:
            raise Unsupported("a shuffle whose order the rules may depend on", advice.DICE)
        c.deferred_checks.append(lambda: check(instances.box_of(member)))

    flow.by_class(c, items, one)


def _is_draw(c: Emitter, node: ast.stmt) -> bool:
    """Whether the statement draws a number, and does nothing with it but assign."""
    if not isinstance(node, _SKIPPABLE) or not _draws(c, getattr(node, "test", node)):
        return False
    for inner in ast.walk(node):
        if isinstance(inner, ast.Call):
            function = _global_value(c, inner.func)
            is_read_only = getattr(function, "__name__", "") not in ("shuffle", "seed")
            if not any(function is harmless for harmless in _HARMLESS) and not (
                _is_unpredictable(c, function) and is_read_only
            ):
                return False
        elif isinstance(inner, _CONTROL) and not isinstance(inner, _SKIPPABLE):
            return False
    return True


def _skip_draw(c: Emitter, node: ast.stmt) -> None:
    unpredictable = conversion.constant(c, Missing.UNPREDICTABLE)
    done: set[str] = set()
    for target, in_place in _targets(node):
        if ast.unparse(target) in done:
            continue
        done.add(ast.unparse(target))
        match target:
            case ast.Name() if not in_place or not _may_be_mutable(c, target):
                names.store(c, target.id, unpredictable)
            case ast.Attribute(value=ast.Name(id=owner)) if key := names.variable(c.frame, owner):
                name = attributes.mangled(c, target.attr)
                if in_place:
                    _require_unshared(c, names.read(c, key), name)
                attributes.put(c, names.read(c, key), name, unpredictable)
            case _:
                raise Unsupported("a random number, or the time, that is kept", advice.DICE)


def _targets(node: ast.stmt) -> Iterator[tuple[ast.expr, bool]]:
    """What is assigned, and whether the object there may be changed in place. Those come first."""
    changed = [inner.target for inner in ast.walk(node) if isinstance(inner, ast.AugAssign)]
    stores = [n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store)]
    for target in (*changed, *(store for store in stores if isinstance(store, ast.Subscript))):
        root: ast.expr = target
        while isinstance(root, ast.Subscript):
            root = root.value
        yield root, True
    yield from ((s, False) for s in stores if isinstance(s, ast.Name | ast.Attribute))


def _may_be_mutable(c: Emitter, node: ast.Name) -> bool:
    key = names.variable(c.frame, node.id)
    return key is None or bool(boxes_in(c.inference.at_run_time(names.read(c, key).type)))


def _require_unshared(c: Emitter, owner: Value, name: str) -> None:
    """Only a part that a new object has just made can be written off without affecting others."""
    is_new = any(made.parts == owner.parts for made, _ in c.scope.constructing)
    if not is_new or not _is_made_here(c, name):
        raise Unsupported("a random number, or the time, that is kept", advice.DICE)


def _is_made_here(c: Emitter, name: str) -> bool:
    """Whether the function has only numbers to go on, and hands the attribute to nothing else."""
    function = c.frame.node
    assert isinstance(function, ast.FunctionDef)
    for parameter in (*function.args.args[1:], *function.args.kwonlyargs):
        if _may_be_mutable(c, ast.Name(parameter.arg)):
            return False
    indexed = {id(n.value) for n in ast.walk(function) if isinstance(n, ast.Subscript)}
    uses = (n for n in ast.walk(function) if isinstance(n, ast.Attribute))
    return all(
        isinstance(use.ctx, ast.Store) or id(use) in indexed
        for use in uses
        if attributes.mangled(c, use.attr) == name
    )


SPECIAL_STATEMENTS.extend([(_is_shuffle, _shuffle), (_is_draw, _skip_draw)])
