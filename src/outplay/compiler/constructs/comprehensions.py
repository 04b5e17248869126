"""Comprehensions and generator expressions."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

from outplay.compiler.analysis.types import Ref, Union
from outplay.compiler.codegen import journal, sequences
from outplay.compiler.codegen.emitter import Emitter, Frame
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import Value, boolean, python_class, tuple_of
from outplay.compiler.constructs import (
    assignment,
    calls,
    control,
    iteration,
    names,
    offering,
    speculation,
)
from outplay.compiler.constructs.dispatch import evaluate, located, syntax

_Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


@syntax(ast.GeneratorExp)
def generator(c: Emitter, node: _Comprehension) -> Value:
    return _over(c, node, iteration.evaluate_iterable(c, node.generators[0].iter))


def _over(c: Emitter, node: _Comprehension, outermost: Value) -> Value:
    defined_in, place = c.frame, c.place

    def run(body: iteration.Body, captured: list[Value]) -> None:
        with _own_frame(c, node, defined_in):
            c.place = place
            _clause(c, node, 0, captured[0], body)

    return iteration.generator(c, run, [outermost])


@contextlib.contextmanager
def _own_frame(c: Emitter, node: _Comprehension, defined_in: Frame) -> Iterator[None]:
    targets = [part for clause in node.generators for part in ast.walk(clause.target)]
    variables = [target.id for target in targets if isinstance(target, ast.Name)]
    path = c.path_to(c.site, defined_in.path, node)
    frame = dataclasses.replace(defined_in, path=path, variables=variables, parent=defined_in)
    names.open_frame(c, frame, {})
    with c.within(frame=frame):
        yield
    names.close_frame(c, frame)


def _each_at_once(c: Emitter, node: _Comprehension, items: Value, body: Callable[[], None]) -> None:
    """For a comprehension of one clause, whose conditions are left to `body`."""
    target = node.generators[0].target

    def one_item(item: Value) -> None:
        assignment.assign(c, target, item)
        body()

    with _own_frame(c, node, c.frame):
        located(c, target, lambda c, _: iteration.iterate(c, items, one_item))


def any_or_all(c: Emitter, function: Any, node: ast.GeneratorExp) -> Value:
    """Over a few items, it is quicker to test them all than to stop at an unforeseeable one."""
    items, clause = iteration.evaluate_iterable(c, node.generators[0].iter), node.generators[0]
    is_simple = len(node.generators) == 1 and isinstance(clause.target, ast.Name) and not clause.ifs
    is_simple = is_simple and speculation.is_short(node.elt)
    if not (is_simple and speculation.is_allowed(c, node) and _are_few(c, items)):
        return calls.call_builtin(c, function, _over(c, node, items))
    so_far, join = c.stack_bytes(1), speculation.both if function is all else speculation.either
    c.store("i1", "true" if function is all else "false", so_far)

    def test_item() -> None:
        holds = join(c, c.load("i1", so_far), node, lambda: control.test(c, node.elt))
        c.store("i1", holds, so_far)

    _each_at_once(c, node, items, test_item)
    return boolean(c.load("i1", so_far))


def _are_few(c: Emitter, items: Value) -> bool:
    if isinstance(items.type, Union) or journal.is_scrambled(c, items):
        return False
    if python_class(items.type) not in (list, tuple):
        return False
    if isinstance(items.type, Ref) and (usual := items.type.box.lengths):
        return usual.high <= speculation.MOST_ITEMS_TESTED
    return sequences.length(c, items).range.high <= speculation.MOST_ITEMS_TESTED


def _clause(
    c: Emitter, node: _Comprehension, depth: int, items: Value, body: iteration.Body
) -> None:
    clause = node.generators[depth]

    def one_item(item: Value) -> None:
        skipped = Junction(c)

        def if_wanted() -> None:
            assignment.assign(c, clause.target, item)
            for condition in clause.ifs:
                control.go_on_if(c, condition, skipped)
            if depth + 1 < len(node.generators):
                inner = iteration.evaluate_iterable(c, node.generators[depth + 1].iter)
                _clause(c, node, depth + 1, inner, body)
            elif isinstance(node, ast.DictComp):
                body(tuple_of([evaluate(c, node.key), evaluate(c, node.value)]))
            else:
                body(evaluate(c, node.elt))

        is_filter = clause.ifs and depth + 1 == len(node.generators)
        if _is_plain_filter(node) and offering.can_offer(c, body) and offering.are_words(c):
            assignment.assign(c, clause.target, item)
            holds, move = control.test(c, clause.ifs[0]), evaluate(c, node.elt)  # type: ignore[union-attr]
            offering.offer_if(c, holds, body, move)
            return
        with offering.at_most_one(c, body if is_filter else None):
            skipped.add_path(if_wanted)
            skipped.enter()

    located(c, clause.target, lambda c, _: iteration.iterate(c, items, one_item))


@syntax(ast.ListComp)
def _list(c: Emitter, node: ast.ListComp) -> Value:
    items, clause = iteration.evaluate_iterable(c, node.generators[0].iter), node.generators[0]
    if not (_is_plain_filter(node) and speculation.is_allowed(c, node)):
        items, made = _over(c, node, items), sequences.new_list(c)
        iteration.iterate(c, items, lambda item: sequences.append(c, made, item))
        return made
    made = sequences.new_list(c)

    def filter_item() -> None:
        holds = control.test(c, clause.ifs[0])
        speculation.append_if(c, holds, made, evaluate(c, node.elt))

    _each_at_once(c, node, items, filter_item)
    return made


@functools.lru_cache(maxsize=4096)
def _is_plain_filter(node: _Comprehension) -> bool:
    """Whether the element only repeats what one loop has assigned, under a short condition."""
    clause = node.generators[0]
    if isinstance(node, ast.DictComp) or not len(node.generators) == len(clause.ifs) == 1:
        return False
    assigned = {name.id for name in ast.walk(clause.target) if isinstance(name, ast.Name)}
    return speculation.is_short(clause.ifs[0]) and all(
        inner.id in assigned
        if isinstance(inner, ast.Name)
        else isinstance(inner, ast.Tuple | ast.Load)
        for inner in ast.walk(node.elt)
    )


@syntax(ast.SetComp, ast.DictComp)
def _set_or_dict(c: Emitter, node: ast.SetComp | ast.DictComp) -> Value:
    return calls.call_builtin(c, set if isinstance(node, ast.SetComp) else dict, generator(c, node))
