"""Conditions, loops and `return`."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable

from outplay.compiler.analysis.types import PICKED_FROM, Ref
from outplay.compiler.codegen import flow, integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import FALSE, TRUE, Value, boolean
from outplay.compiler.constructs import (
    assignment,
    bit_sets,
    comparisons,
    comprehensions,
    emptiness,
    functions,
    iteration,
    names,
    offering,
    speculation,
)
from outplay.compiler.constructs.dispatch import evaluate, execute, located, syntax
from outplay.compiler.constructs.set_order import loops as unordered_loops
from outplay.compiler.constructs.set_order import ordering


def test(c: Emitter, node: ast.expr) -> str:
    """An expression's truth. Unlike its value, that never needs the operands' types joined."""
    if isinstance(node, ast.BoolOp):
        return _test_chain(c, node.values, isinstance(node.op, ast.And))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return integers.negate(c, test(c, node.operand))
    is_chain = isinstance(node, ast.Compare) and len(node.ops) > 1
    if is_chain and speculation.reads_cell(node) and speculation.is_allowed(c, node):
        holds: str = located(c, node, comparisons.test_chain_at_once)
        return holds
    if found := emptiness.answer(c, node):
        return found
    value = evaluate(c, node)
    truth: str = located(c, node, lambda c, _: comparisons.truth(c, value))
    return truth


def _runs(c: Emitter, operands: list[ast.expr]) -> list[list[ast.expr]]:
    """The operands of an `and` or an `or`, in groups that are tested with no branch between."""
    runs = [operands[:1]]
    for operand in operands[1:]:
        if speculation.may_follow(operand, runs[-1]) and speculation.is_allowed(c, operand):
            runs[-1].append(operand)
        else:
            runs.append([operand])
    return runs


def _test_run(c: Emitter, run: list[ast.expr], is_and: bool) -> str:
    holds, join = test(c, run[0]), speculation.both if is_and else speculation.either
    for operand in run[1:]:
        holds = join(c, holds, operand, functools.partial(test, c, operand))
    return holds


def _test_chain(c: Emitter, operands: list[ast.expr], is_and: bool) -> str:
    after = Junction(c)

    def chain() -> Value:
        *runs, last = _runs(c, operands)
        for run in runs:
            holds = _test_run(c, run, is_and)
            flow.leave_unless(c, holds if is_and else integers.negate(c, holds), after, settled)
        return boolean(_test_run(c, last, is_and))

    settled = FALSE if is_and else TRUE
    after.add_path(chain)
    return after.enter().ir


def go_on_if(c: Emitter, node: ast.expr, otherwise: Junction) -> None:
    """Jumping out of each `and` keeps what its operands bind, as in `a and (b := f())`."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for run in _runs(c, node.values):
            if len(run) == 1:
                go_on_if(c, run[0], otherwise)
            else:
                flow.leave_unless(c, _test_run(c, run, True), otherwise)
    else:
        flow.leave_unless(c, test(c, node), otherwise)


def choose(
    c: Emitter, condition: ast.expr, yes: Callable[[], Value | None], no: Callable[[], Value | None]
) -> Value:
    after, otherwise = Junction(c), Junction(c)

    def if_true() -> Value | None:
        go_on_if(c, condition, otherwise)
        return yes()

    def if_false() -> Value | None:
        otherwise.enter()
        return no()

    after.add_path(if_true)
    after.add_path(if_false)
    return after.enter()


@syntax(ast.If)
def _if(c: Emitter, node: ast.If) -> None:
    with offering.at_most_one(c, c.frame.consumer if offering.only_yields(node) else None):
        choose(c, node.test, lambda: execute(c, node.body), lambda: execute(c, node.orelse))


@syntax(ast.Expr)
def _expression_statement(c: Emitter, node: ast.Expr) -> None:
    if isinstance(node.value, ast.YieldFrom):
        located(c, node.value, functions.yield_from)
    elif not isinstance(node.value, ast.Constant):
        evaluate(c, node.value)


def _loop_body(c: Emitter, body: list[ast.stmt], after: Junction) -> None:
    next_round, loops = Junction(c), c.frame.loops
    loops.append((after, next_round, len(c.frame.cleanups)))
    next_round.add_path(lambda: execute(c, body, is_body=True))
    loops.pop()
    next_round.enter()


@syntax(ast.While)
def _while(c: Emitter, node: ast.While) -> None:
    after, finished = Junction(c), Junction(c)
    worklist = ordering.worklist_of(c, node)
    unordered = worklist and unordered_loops.UnorderedLoop(c, worklist[1], worklist[0])

    def one_round() -> None:
        go_on_if(c, node.test, finished)
        if worklist and unordered:
            ordering.work_round(
                c, unordered, worklist[0], lambda: _loop_body(c, node.body[1:], after)
            )
        else:
            _loop_body(c, node.body, after)
        if not c.frame.is_prelude and not bit_sets.runs_out(c, node):
            c.poll_interrupt()

    def finish() -> None:
        finished.enter()
        if unordered:
            unordered.finish()
        execute(c, node.orelse)

    flow.Loop(c).run(one_round)
    after.add_path(finish)
    after.enter()


@syntax(ast.For)
def _for(c: Emitter, node: ast.For) -> None:
    after = Junction(c)

    def one_round(item: Value) -> None:
        assignment.assign(c, node.target, item)
        _loop_body(c, node.body, after)

    def whole_loop() -> None:
        items = iteration.evaluate_iterable(c, node.iter)
        if isinstance(items.type, Ref) and not c.frame.is_prelude and _stops_at_an_item(node):
            items.type.box.facts.add(PICKED_FROM)
        iteration.iterate(c, items, one_round)
        execute(c, node.orelse)

    after.add_path(whole_loop)
    after.enter()


@functools.lru_cache(maxsize=4096)
def _stops_at_an_item(loop: ast.For) -> bool:
    """Whether it could matter which item comes first."""
    return any(
        isinstance(inner, ast.Break)
        or (isinstance(inner, ast.Return) and not isinstance(inner.value, ast.Constant | None))
        for inner in ast.walk(loop)
    )


def _clean_up(c: Emitter, down_to: int) -> None:
    frame, pending = c.frame, c.frame.cleanups
    try:
        for depth in reversed(range(down_to, len(pending))):
            frame.cleanups = pending[:depth]
            statements, scope = pending[depth]
            with c.within(scope):
                execute(c, statements)
    finally:
        frame.cleanups = pending


@syntax(ast.Break, ast.Continue)
def _break(c: Emitter, node: ast.Break | ast.Continue) -> None:
    after, next_round, cleanups = c.frame.loops[-1]
    _clean_up(c, cleanups)
    (after if isinstance(node, ast.Break) else next_round).jump()


@syntax(ast.Return)
def _return(c: Emitter, node: ast.Return) -> None:
    give_back(c, node.value)


def give_back(c: Emitter, node: ast.expr | None) -> None:
    frame = c.frame
    assert frame.returns is not None
    if frame.streams and frame.consumer is not None:
        if isinstance(node, ast.ListComp):
            items = located(c, node, comprehensions.generator)
        else:
            items = iteration.evaluate_iterable(c, node) if node else names.none(c)
        iteration.iterate(c, items, frame.consumer)
        node = None
    result = evaluate(c, node) if node else names.none(c)
    _clean_up(c, 0)
    frame.returns.jump(result)
