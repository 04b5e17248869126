"""The `match` statement."""

from __future__ import annotations

import ast
import collections

from outplay.compiler.codegen import conversion, flow, integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import Value, integer, known, python_class
from outplay.compiler.constructs import assignment, attributes, calls, comparisons, control, names
from outplay.compiler.constructs.dispatch import evaluate, execute, located, syntax
from outplay.compiler.problems import Unsupported

_MATCH_THEMSELVES = (bool, dict, float, frozenset, int, list, set, str, tuple)


@syntax(ast.Match)
def _match(c: Emitter, node: ast.Match) -> None:
    subject, after = evaluate(c, node.subject), Junction(c)

    def try_cases() -> None:
        for case in node.cases:
            failed = Junction(c)
            after.add_path(lambda case=case, failed=failed: _case(c, case, subject, failed))  # type: ignore[misc]
            failed.enter()

    after.add_path(try_cases)
    after.enter()


def _case(c: Emitter, case: ast.match_case, subject: Value, failed: Junction) -> None:
    _check(c, case.pattern, subject, failed)
    if case.guard:
        control.go_on_if(c, case.guard, failed)
    execute(c, case.body)


def _check(c: Emitter, pattern: ast.pattern, value: Value, failed: Junction) -> None:
    """Go on, with the pattern's names bound, if the value matches; otherwise go to `failed`."""
    located(c, pattern, lambda c, _: _check_here(c, pattern, value, failed))


def _check_here(c: Emitter, pattern: ast.pattern, value: Value, failed: Junction) -> None:
    match pattern:
        case ast.MatchValue():
            same = comparisons.compare(c, "==", value, evaluate(c, pattern.value))
            flow.leave_unless(c, comparisons.truth(c, same), failed)
        case ast.MatchSingleton():
            singleton = conversion.constant(c, pattern.value)
            flow.leave_unless(c, comparisons.identical(c, value, singleton), failed)
        case ast.MatchAs() | ast.MatchStar():
            if inner := getattr(pattern, "pattern", None):
                _check(c, inner, value, failed)
            if pattern.name:
                names.store(c, pattern.name, value)
        case ast.MatchOr():
            _check_alternatives(c, pattern.patterns, value, failed)
        case ast.MatchSequence():
            flow.by_class(c, value, lambda one: _check_sequence(c, pattern.patterns, one, failed))
        case ast.MatchClass():
            flow.by_class(c, value, lambda one: _check_class(c, pattern, one, failed))
        case ast.MatchMapping():
            flow.by_class(c, value, lambda one: _check_mapping(c, pattern, one, failed))


def _check_alternatives(
    c: Emitter, patterns: list[ast.pattern], value: Value, failed: Junction
) -> None:
    matched = Junction(c)

    def in_turn() -> None:
        for pattern in patterns[:-1]:
            next_one = Junction(c)
            matched.add_path(lambda pattern=pattern, to=next_one: _check(c, pattern, value, to))  # type: ignore[misc]
            next_one.enter()
        _check(c, patterns[-1], value, failed)

    matched.add_path(in_turn)
    matched.enter()


def _check_sequence(
    c: Emitter, patterns: list[ast.pattern], value: Value, failed: Junction
) -> None:
    if not issubclass(python_class(value.type), tuple | list | range | collections.deque):
        failed.jump()
    star = next((n for n, p in enumerate(patterns) if isinstance(p, ast.MatchStar)), None)
    length = calls.call_builtin(c, len, value)
    symbol, needed = ("==", len(patterns)) if star is None else (">=", len(patterns) - 1)
    flow.leave_unless(c, integers.compare(c, symbol, length, integer(needed)), failed)
    items = assignment.unpack(c, value, len(patterns), star).items
    for pattern, item in zip(patterns, items, strict=True):
        _check(c, pattern, item, failed)


def _check_class(c: Emitter, pattern: ast.MatchClass, value: Value, failed: Junction) -> None:
    cls = known(evaluate(c, pattern.cls))
    if not isinstance(cls, type):
        raise Unsupported("a class pattern whose class isn't a constant", "name the class")
    if not issubclass(python_class(value.type), cls):
        failed.jump()
    positional = pattern.patterns
    if cls in _MATCH_THEMSELVES and len(positional) == 1:
        _check(c, positional[0], value, failed)
        positional = []
    fields = list(getattr(cls, "__match_args__", ())[: len(positional)])
    if len(fields) < len(positional):
        c.fail(TypeError)
    for name, inner in zip(
        fields + pattern.kwd_attrs, positional + pattern.kwd_patterns, strict=True
    ):
        _check(c, inner, attributes.get(c, value, name, failed.jump), failed)


def _check_mapping(c: Emitter, pattern: ast.MatchMapping, value: Value, failed: Junction) -> None:
    if not issubclass(python_class(value.type), dict):
        failed.jump()
    rest = calls.call_builtin(c, dict, value) if pattern.rest else None
    for key_node, inner in zip(pattern.keys, pattern.patterns, strict=True):
        key = evaluate(c, key_node)
        present = calls.call_special(c, value, "__contains__", key)
        flow.leave_unless(c, comparisons.truth(c, present), failed)
        _check(c, inner, calls.call_special(c, value, "__getitem__", key), failed)
        if rest:
            calls.call_special(c, rest, "__delitem__", key)
    if rest and pattern.rest:
        names.store(c, pattern.rest, rest)
