"""Comprehensions and generator expressions."""

from __future__ import annotations

import ast
import dataclasses

from outplay.compiler.codegen import sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import Value, tuple_of
from outplay.compiler.constructs import assignment, calls, control, iteration, names, offering
from outplay.compiler.constructs.dispatch import evaluate, located, syntax

_Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


@syntax(ast.GeneratorExp)
def generator(c: Emitter, node: _Comprehension) -> Value:
    outermost = iteration.evaluate_iterable(c, node.generators[0].iter)
    targets = [part for clause in node.generators for part in ast.walk(clause.target)]
    variables = [target.id for target in targets if isinstance(target, ast.Name)]
    defined_in, place = c.frame, c.place

    def run(body: iteration.Body, captured: list[Value]) -> None:
        path = c.path_to(c.site, defined_in.path, node)
        frame = dataclasses.replace(defined_in, path=path, variables=variables, parent=defined_in)
        names.open_frame(c, frame, {})
        with c.within(frame=frame):
            c.place = place
            _clause(c, node, 0, captured[0], body)
        names.close_frame(c, frame)

    return iteration.generator(c, run, [outermost])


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
        with offering.at_most_one(c, body if is_filter else None):
            skipped.add_path(if_wanted)
            skipped.enter()

    located(c, clause.target, lambda c, _: iteration.iterate(c, items, one_item))


@syntax(ast.ListComp)
def _list(c: Emitter, node: ast.ListComp) -> Value:
    items, made = generator(c, node), sequences.new_list(c)
    iteration.iterate(c, items, lambda item: sequences.append(c, made, item))
    return made


@syntax(ast.SetComp, ast.DictComp)
def _set_or_dict(c: Emitter, node: ast.SetComp | ast.DictComp) -> Value:
    return calls.call_builtin(c, set if isinstance(node, ast.SetComp) else dict, generator(c, node))
