"""Writing out legal moves, without a branch where a move is offered under a condition.

Whether a cell is empty can't be predicted, and LLVM won't make a store unconditional. So after
`if condition: yield move`, the move is stored at the list's end in any case, and the branch only
says whether it counts. LLVM then has nothing left to branch around.
"""

from __future__ import annotations

import ast
import contextlib
import types
from collections.abc import Iterator
from dataclasses import dataclass, replace

from outplay.compiler.analysis.appending import as_generator
from outplay.compiler.analysis.layout import is_plain
from outplay.compiler.analysis.types import Int, Static, Tuple, boxes_in, is_static
from outplay.compiler.codegen import flow, moves
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, integer, known, tuple_of
from outplay.compiler.constructs import calls, functions, iteration, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import table
from outplay.compiler.problems import Trap
from outplay.limits import MAX_MOVES

OUT = "%out"
"""The parameter by which a function of the table is given room for its moves."""
_FULL = "as many moves as there can be"


def _count_slot(c: Emitter) -> str:
    """Of the moves that this function has written."""
    if (key := (_count_slot, c.function)) not in c.specialisations:
        c.specialisations[key] = c.stack_bytes(8)
        c.function.stack.append(f"store i64 0, ptr {c.specialisations[key]}")
    return str(c.specialisations[key])


def _write(c: Emitter, code: str, is_wanted: str) -> None:
    """`is_wanted` is 1 or 0. An unwanted move is left past the end."""
    index = c.load("i64", _count_slot(c))
    has_room = c.op(f"icmp ult i64 {index}, {MAX_MOVES}")
    if is_wanted == "1":
        with c.within(handlers=()):
            c.require(has_room, ValueError)
    else:
        c.assume(has_room, Trap.RANGE, _FULL)
    c.store("i64", code, c.op(f"getelementptr i64, ptr {OUT}, i64 {index}"), "results")
    c.store("i64", c.op(f"add i64 {index}, {is_wanted}"), _count_slot(c))


@dataclass(frozen=True)
class _Pending:
    """Stack slots for the one move that an open condition may lead to."""

    code: str
    is_wanted: str
    trap: str
    """0, or the code of a check that failed as the move was encoded."""


@intrinsic(table.moves_from)
def _moves_from(c: Emitter, method: Value) -> Value:
    def run(body: iteration.Body) -> None:
        if table.write_all in c.scope.calls:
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
def _write_move(c: Emitter, move: Value) -> Value:
    pending, c.pending_move = c.pending_move, None
    is_word = is_plain(move.type) and are_words(c)  # so its checks needn't be branches
    c.deferred_trap = pending.trap if isinstance(pending, _Pending) and is_word else ""
    try:
        code = moves.encode(c, move)
    finally:
        c.deferred_trap = ""
    if isinstance(pending, _Pending):
        c.store("i64", code, pending.code)
        c.store("i64", "1", pending.is_wanted)
    else:
        _write(c, code, "1")
    return names.none(c)


def list_again(c: Emitter, method: Value) -> str:
    """Write the moves over any that this function has written, and say whether there are some."""
    c.store("i64", "0", _count_slot(c))
    count = calls.call_builtin(c, table.write_all, method, integer(0))
    return c.op(f"icmp ne i64 {count.ir}, 0")


@intrinsic(table.moves_written)
def _moves_written(c: Emitter) -> Value:
    return Value(Int(0, MAX_MOVES), (c.load("i64", _count_slot(c)),))


def only_yields(node: ast.If) -> bool:
    match node:
        case ast.If(
            body=[ast.Expr(ast.Yield())]
            | [ast.Expr(ast.Yield()), ast.Assign([ast.Name()], ast.Constant())],
            orelse=[],
        ):
            return sum(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(node)) == 1
    return False


def can_offer(c: Emitter, consumer: iteration.Body | None) -> bool:
    writes_moves = consumer is not None and iteration.unscoped(consumer) in c.move_writers
    return writes_moves and c.function.is_entry and not (c.scope.handlers or c.is_relaxed(_FULL))


def are_words(c: Emitter) -> bool:
    """Whether a move is just a few numbers, so that encoding any other numbers does no harm."""
    return is_plain(c.state.move.type) and moves.packed_size(c) == 8


@contextlib.contextmanager
def at_most_one(
    c: Emitter, consumer: iteration.Body | None, only_if: str = "true"
) -> Iterator[None]:
    """Around code that ends by giving `consumer` one item or none, and has no other way out.

    `only_if` takes the place of a branch, if the moves `are_words`.
    """
    if not can_offer(c, consumer):
        yield
        return
    pending = c.pending_move = _Pending(*(c.stack_bytes(8) for _ in range(3)))
    c.store("i64", "undef", pending.code)
    c.store("i64", "0", pending.trap)
    c.store("i64", "0", pending.is_wanted)
    try:
        yield
    finally:
        c.pending_move = None
    trap, is_wanted = (
        c.op(f"select i1 {only_if}, i64 {c.load('i64', slot)}, i64 0")
        for slot in (pending.trap, pending.is_wanted)
    )
    c.block, onward = c.fork(c.op(f"icmp ne i64 {trap}, 0"))
    c.do(f"call void @leave(ptr %context, i64 {trap})")
    c.do("unreachable")
    c.block = onward
    # Without the empty assembly, LLVM would bring the branch back by tracing the number's origin.
    _write(c, c.load("i64", pending.code), c.op(f'call i64 asm "", "=r,0"(i64 {is_wanted})'))


def offer_if(c: Emitter, holds: str, consumer: iteration.Body, move: Value) -> None:
    if holds not in ("true", "false") and is_plain(move.type) and not is_static(move.type):
        with at_most_one(c, consumer, holds):
            consumer(move)
    else:
        flow.when(c, holds, lambda: consumer(move))
