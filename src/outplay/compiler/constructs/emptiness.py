"""Asking whether there is a move, without listing them all.

`is_over` often tests a list that it has no other use for. Such a list is built only as far as its
first item, provided that building it changes nothing that outlasts the test.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Hashable
from dataclasses import replace

from outplay.compiler.analysis.first_item import Question, Test, as_test
from outplay.compiler.analysis.source import outline
from outplay.compiler.analysis.types import Ref, Tuple, boxes_in, is_static
from outplay.compiler.codegen import flow, integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import FALSE, TRUE, Value, boolean, known
from outplay.compiler.constructs import calls, comprehensions, functions, iteration, names, offering
from outplay.compiler.constructs.dispatch import evaluate, located
from outplay.compiler.constructs.set_order import loops
from outplay.compiler.prelude import table
from outplay.introspect.libraries import is_rules_code

_COLLECTORS = (list, tuple, sorted)
_LISTS_APART = "is_over changes the position"


def answer(c: Emitter, node: ast.expr, question: Question = Question.IS_TRUE) -> str | None:
    """None if the expression has to be evaluated as usual."""
    is_in_place = isinstance(c.frame.node, Test) or functions.is_inside(c, "is_over")
    if not is_in_place or c.frame.is_prelude or c.scope.handlers:
        return None
    key = ("must be built", c.frame.path, node)
    if c.inference.knows(key) or any(isinstance(n, ast.NamedExpr) for n in ast.walk(node)):
        return None
    if (ask := _way_to_ask(c, node, question, key)) is None:
        return None
    watched = Function("")

    def check() -> None:
        held = Tuple((Ref(c.state.box), *(value.type for _, value in inputs)))
        is_harmless = iteration.touched(watched, "changes").isdisjoint(boxes_in(held))
        if is_static(held) or not is_harmless or loops.STOPS in watched.all_effects():
            c.inference.learn(key)

    with names.reading(c) as inputs, iteration.watching(c, watched):
        c.deferred_checks.append(check)
        found: Value = located(c, node, lambda *_: _unless_listed(c, node, ask))
    return found.ir


def _unless_listed(c: Emitter, node: ast.expr, ask: Callable[[], Value]) -> Value:
    """A playout needs the legal moves next, so for it the test lists them."""
    if not _is_own_listing(c, node) or c.inference.knows(_LISTS_APART):
        return ask()
    after = Junction(c)

    def list_first() -> Value:
        listed = flow.branch(
            c,
            c.op(f"icmp ne ptr {offering.OUT}, null"),
            lambda: boolean(offering.list_again(c, evaluate(c, node.func))),  # type: ignore[attr-defined]
            lambda: FALSE,
        )
        flow.leave_unless(c, integers.negate(c, listed.ir), after, TRUE)
        return ask()

    def check() -> None:
        (turn,) = (function for function in c.module.functions if function.name == "turn")
        if not iteration.touched(turn, "changes").isdisjoint(boxes_in(Ref(c.state.box))):
            c.inference.learn(_LISTS_APART)  # the moves may be those of another position

    c.deferred_checks.append(check)
    after.add_path(list_first)
    return after.enter()


def _is_own_listing(c: Emitter, node: ast.expr) -> bool:
    if c.scope.calls[:2] != (table.play_and_list, table.turn) or c.is_large:
        return False
    match node:
        case ast.Call(ast.Attribute(ast.Name() as owner, "legal_moves"), [], []):
            type_ = evaluate(c, owner).type
            return isinstance(type_, Ref) and c.layout.depth_of(type_.box) == 0 and not c.loop_depth
    return False


def compared_with_nothing(c: Emitter, node: ast.Compare) -> str | None:
    """`len(x) == 0` and the like."""
    match node:
        case ast.Compare(measure, [ast.Eq() | ast.NotEq() | ast.Gt() as how], [ast.Constant(0)]):
            if (sized := _measured(c, measure)) and (full := answer(c, sized, Question.HAS_LENGTH)):
                return integers.negate(c, full) if isinstance(how, ast.Eq) else full
    return None


def _measured(c: Emitter, node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("len") as name, [sized], []) if _global(c, name) is len:
            return sized
        case ast.Call(ast.Attribute(sized, "__len__"), [], []):
            return sized
    return None


def _global(c: Emitter, name: ast.Name) -> object:
    return None if names.variable(c.frame, name.id) else known(evaluate(c, name))


def _way_to_ask(
    c: Emitter, node: ast.expr, question: Question, key: Hashable
) -> Callable[[], Value] | None:
    match node:
        case ast.ListComp(ast.Constant(), [ast.comprehension(ast.Name(), items, [])]):
            return lambda: _has_any(c, items)
        case ast.ListComp():
            return lambda: _yields_any(c, comprehensions.generator(c, node))
        case ast.Call(_, arguments, []) if not any(isinstance(a, ast.Starred) for a in arguments):
            if isinstance(node.func, ast.Name):
                function = _global(c, node.func)
                if len(arguments) == 1 and any(function is other for other in _COLLECTORS):
                    return lambda: _has_any(c, arguments[0])
                if not (inspect.isfunction(function) and is_rules_code(function)):
                    return None
            return lambda: _call_as_test(c, node, question, key)
    return None


def _has_any(c: Emitter, items: ast.expr) -> Value:
    found = answer(c, items, Question.YIELDS)
    return boolean(found) if found else _yields_any(c, evaluate(c, items))


def _call_as_test(c: Emitter, node: ast.Call, question: Question, key: Hashable) -> Value:
    callee = evaluate(c, node.func)
    target, given = functions.target_and_self(c, callee) or (None, [])
    test = as_test(target.node, question) if target and not target.is_prelude else None
    if target and outline(target.node).is_generator and question is Question.YIELDS:
        arguments = [evaluate(c, argument) for argument in node.args]
        return _yields_any(c, calls.call(c, callee, arguments, {}))
    if target is None or test is None or target.parent:
        c.inference.learn(key)  # so the next pass makes the usual call
        return boolean(c.op("icmp eq i1 true, true"))
    given += [evaluate(c, argument) for argument in node.args]
    return functions.call(c, replace(target, node=test, function=None), given, {})


def _yields_any(c: Emitter, items: Value) -> Value:
    found = Junction(c)

    def leave(_: Value) -> None:
        # The code for later items is still generated, as its effects have to be known.
        flow.leave_unless(c, c.op("icmp ne i1 true, true"), found, TRUE)

    def search() -> Value:
        iteration.iterate(c, items, leave)
        return FALSE

    found.add_path(search)
    return found.enter()
