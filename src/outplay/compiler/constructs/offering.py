"""Writing out legal moves, without a branch where a move is offered under a condition.

Whether a cell is empty can't be predicted, and LLVM won't make a store unconditional. So in
`if condition: yield move`, the branch only picks where the move goes, the list or a spare word,
and the store follows it. LLVM then has nothing left to branch around.
"""

from __future__ import annotations

import ast
import contextlib
import types
from collections.abc import Iterator
from dataclasses import dataclass, replace

from outplay.compiler.analysis.appending import as_generator
from outplay.compiler.analysis.types import Int, Static, Tuple, boxes_in
from outplay.compiler.codegen import integers, moves
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, known, tuple_of
from outplay.compiler.constructs import functions, iteration, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import table
from outplay.limits import MAX_MOVES
from outplay.rules.context import Fields


@dataclass(frozen=True)
class _Pending:
    """Stack slots for the one store that an open condition may lead to."""

    index: str
    place: str
    code: str


@intrinsic(table.moves_from)
def _moves_from(c: Emitter, method: Value) -> Value:
    def run(body: iteration.Body) -> None:
        c.move_writers.append(iteration.unscoped(body))
        functions.stream(c, _yielding(c, method) or method, body)

    return iteration.iterator(c, run)


def _yielding(c: Emitter, method: Value) -> Value | None:
    """A method that appends moves to a list and returns it, as one that yields them."""
    if not (isinstance(method.type, Tuple) and method.type.cls is types.MethodType):
        return None
    if boxes_in(c.state.move.type):
        return None  # a mutable move could still change after it is in the list
    function, owner = known(method.items[0]), method.items[1]
    if not isinstance(function, types.FunctionType):
        return None
    target = functions.target_of(c, function)
    if (node := as_generator(target.node)) is None:
        return None
    generator = Value(Static(replace(target, node=node, function=None)))
    return tuple_of([generator, owner], types.MethodType)


@intrinsic(table.write_move)
def _write_move(c: Emitter, array: Value, index: Value, move: Value) -> Value:
    pending, c.pending_move = c.pending_move, None
    code = moves.encode(c, move)
    place = c.op(f"getelementptr i64, ptr {array.ir}, i64 {index.ir}")
    if isinstance(pending, _Pending):
        c.store("i64", index.ir, pending.index)
        c.store("ptr", place, pending.place)
        c.store("i64", code, pending.code)
    else:
        _store(c, index.ir, place, code)
    return names.none(c)


@intrinsic(table.opaque)
def _opaque(c: Emitter, count: Value) -> Value:
    hidden = c.op(f'call i64 asm "", "=r,0"(i64 {integers.resize(c, count, 64)})')
    return Value(Int(0, MAX_MOVES), (hidden,))


def _store(c: Emitter, index: str, place: str, code: str) -> None:
    with c.within(handlers=()):
        c.require(c.op(f"icmp ult i64 {index}, {MAX_MOVES}"), ValueError)
    c.store("i64", code, place, "results")


def only_yields(node: ast.If) -> bool:
    match node:
        case ast.If(
            body=[ast.Expr(ast.Yield())]
            | [ast.Expr(ast.Yield()), ast.Assign([ast.Name()], ast.Constant())],
            orelse=[],
        ):
            return sum(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(node)) == 1
    return False


@contextlib.contextmanager
def at_most_one(c: Emitter, consumer: iteration.Body | None) -> Iterator[None]:
    """Around code that ends by giving `consumer` one item or none, and has no other way out."""
    if consumer is None or c.scope.handlers or iteration.unscoped(consumer) not in c.move_writers:
        yield
        return
    pending = c.pending_move = _Pending(*(c.stack_bytes(8) for _ in range(3)))
    c.store("i64", "0", pending.index)
    c.store("ptr", c.at("%context", Fields.spare.offset), pending.place)
    try:
        yield
    finally:
        c.pending_move = None
    index, place = c.load("i64", pending.index), c.load("ptr", pending.place)
    _store(c, index, place, c.load("i64", pending.code))
