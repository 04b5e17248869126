"""`*` and `**`, in calls and in parameters."""

from __future__ import annotations

import ast
import collections
import functools
from collections.abc import Callable, Iterable, Sequence

from outplay.compiler.analysis.state import every_name
from outplay.compiler.analysis.types import NEVER, WHOLE, Atom, Tuple
from outplay.compiler.codegen import conversion, flow, instances, integers, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import (
    UNKNOWN,
    Value,
    integer,
    known,
    layout_class,
    python_class,
    tuple_of,
)
from outplay.compiler.constructs import calls, classes, functions
from outplay.compiler.constructs.dispatch import evaluate, intrinsic
from outplay.compiler.prelude import iterators, keywords, namespaces
from outplay.compiler.problems import Trap, Unsupported
from outplay.introspect.syntax import FunctionNode

Keywords = dict[str, Value]

_READERS = ("get", "items", "keys", "values")
_MOST_GUESSED = 4
_MOST_OPTIONAL_NAMES = 4


def with_named(
    c: Emitter,
    nodes: list[ast.keyword],
    callee: Value,
    use: Callable[[Keywords], Value],
    found: Keywords | None = None,
) -> Value:
    """Use a call's keyword arguments, once for each set of names that they may have."""
    found = found or {}
    if not nodes:
        return use(found)

    def go_on(more: Keywords) -> Value:
        if more.keys() & found.keys() and not c.frame.is_prelude:  # partial() lets later ones win
            c.fail(TypeError)
        return with_named(c, nodes[1:], callee, use, found | more)

    if nodes[0].arg:
        return go_on({nodes[0].arg: evaluate(c, nodes[0].value)})
    if isinstance(display := nodes[0].value, ast.Dict):
        return _with_display(
            c, list(zip(display.keys, display.values, strict=True)), callee, go_on, {}
        )
    return _with_entries(c, evaluate(c, display), callee, go_on)


def _with_display(
    c: Emitter,
    entries: list[tuple[ast.expr | None, ast.expr]],
    callee: Value,
    use: Callable[[Keywords], Value],
    found: Keywords,
) -> Value:
    if not entries:
        return use(found)

    def go_on(more: Keywords) -> Value:
        return _with_display(c, entries[1:], callee, use, found | more)

    key, value = entries[0]
    if key:
        return go_on({_name(evaluate(c, key)): evaluate(c, value)})
    return _with_entries(c, evaluate(c, value), callee, go_on)


def _with_entries(
    c: Emitter, mapping: Value, callee: Value, use: Callable[[Keywords], Value]
) -> Value:
    if isinstance(mapping.type, Tuple) and mapping.type.cls is keywords.Keywords:
        return use({known(pair.items[0]): pair.items[1] for pair in mapping.items[0].items})

    def using(names: Iterable[str]) -> Value:
        keys = {name: conversion.constant(c, name) for name in names}
        return use(
            {n: calls.call_special(c, mapping, "__getitem__", key) for n, key in keys.items()}
        )

    def choosing(present: list[str], undecided: list[str]) -> Value:
        if not undecided:
            return using(present)
        has = calls.call_special(c, mapping, "__contains__", conversion.constant(c, undecided[0]))
        return flow.branch(
            c,
            has.ir,
            lambda: choosing([*present, undecided[0]], undecided[1:]),
            lambda: choosing(present, undecided[1:]),
        )

    if known(mapping) is not UNKNOWN:
        return using(known(mapping))
    names, count = _keys(c, mapping, callee)
    if c.is_relaxed(_varying_names().construct) and len(names) <= _MOST_OPTIONAL_NAMES:
        return choosing([], names)
    is_full = integers.compare(c, "==", count, integer(len(names)))
    c.assume(is_full, Trap.RANGE, _varying_names().construct)
    return using(names)


def _varying_names() -> Unsupported:
    return Unsupported("`**` with keys that vary", "pass the arguments by name")


def _name(key: Value) -> str:
    if not isinstance(name := known(key), str):
        raise _varying_names()
    return name


def _keys(c: Emitter, mapping: Value, callee: Value) -> tuple[list[str], Value]:
    """Every key that a dict built at run time can have, and how many it has."""
    if issubclass(layout_class(mapping.type), namespaces.Namespace):
        owner = conversion.in_memory(c, mapping.items[0])
        c.state.note(instances.box_of(owner), WHOLE)
        return every_name(instances.box_of(owner)), calls.call_builtin(c, len, mapping)
    keys = calls.call_builtin(c, list, mapping)
    type_ = sequences.item_type(keys.type)
    found = None if classes.is_evolve(known(callee)) else functions.target_and_self(c, callee)
    if (found and found[0].node.args.kwarg) or python_class(mapping.type) is not dict:
        raise _varying_names()  # it could tell their order
    if type_ is not NEVER and not isinstance(type_, Atom):
        raise _varying_names()
    names = [symbol.value for symbol in type_.ordered] if isinstance(type_, Atom) else []
    return names, sequences.length(c, keys)


def _pairs(c: Emitter, given: Keywords) -> Value:
    return tuple_of(tuple_of([conversion.constant(c, name), v]) for name, v in given.items())


def gathered(c: Emitter, target: functions.Target, spare: Keywords) -> Value:
    """The value of a `**` parameter. If it is only read and passed on, no dict is built."""
    if target.is_prelude or _is_only_read(target.node):
        return tuple_of([_pairs(c, spare)], keywords.Keywords)
    return calls.call_builtin(c, dict, _pairs(c, spare))


@functools.lru_cache(maxsize=1024)
def _is_only_read(function: FunctionNode) -> bool:
    assert function.args.kwarg
    name, reading = function.args.kwarg.arg, []
    for node in ast.walk(function):
        match node:
            case ast.keyword(arg=None) | ast.Subscript(ctx=ast.Load()):
                reading.append(node.value)
            case ast.Attribute() if node.attr in _READERS:
                reading.append(node.value)
            case ast.For() | ast.comprehension():
                reading.append(node.iter)
            case ast.If() | ast.IfExp():
                reading.append(node.test)
            case ast.Compare(ops=[ast.In() | ast.NotIn()]):
                reading += node.comparators
    uses = (node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
    return all(use in reading for use in uses)


def _taking_entries(function: object, is_method: bool) -> None:
    @intrinsic(function)
    def with_entries(c: Emitter, /, *given: Value, **entries: Value) -> Value | None:
        if not entries:
            return None
        result = calls.call_builtin(c, function, *given)
        more = calls.call_builtin(c, dict, _pairs(c, entries))
        calls.call_special(c, given[0] if is_method else result, "update", more)
        return result


for _class in (dict, collections.defaultdict, collections.Counter, collections.OrderedDict):
    _taking_entries(_class, is_method=False)
for _method in (dict.update, collections.Counter.update):
    _taking_entries(_method, is_method=True)


def call_with_list(
    c: Emitter, callee: Value, first: Sequence[Value], rest: Value, given: Keywords
) -> Value:
    """`f(*first, *rest)`, where the length of `rest` isn't known."""
    function, length = known(callee), sequences.length(c, rest)
    if function is zip and not first and not given:
        return calls.call_builtin(c, iterators.transpose, rest)

    def taking(count: int) -> list[Value]:
        return [*first, *(sequences.get(c, rest, str(n)) for n in range(count))]

    if isinstance(function, type) and hasattr(function, "__match_args__"):
        counts = [len(set(function.__match_args__) - given.keys()) - len(first)]
    elif found := functions.target_and_self(c, callee):
        target, bound = found
        wanted = [name for name in functions.positional(target.node) if name not in given]
        wanted = wanted[len(bound) + len(first) :]
        if target.node.args.vararg:
            c.require(integers.compare(c, ">=", length, integer(len(wanted))), TypeError)
            after = conversion.constant(c, slice(len(wanted), None))
            spare = calls.call_builtin(c, tuple, calls.call_special(c, rest, "__getitem__", after))
            return functions.call(c, target, [*bound, *taking(len(wanted))], given, spare)
        counts = list(range(sum(name not in target.defaults for name in wanted), len(wanted) + 1))
    else:
        counts = list(range(1, _MOST_GUESSED + 1))
    tests = [integers.compare(c, "==", length, integer(count)) for count in counts]

    def otherwise() -> Value:
        construct = "`*` on a sequence of this length"
        c.assume("false", Trap.FINAL, construct, "unpack it into names first")
        raise AssertionError

    def with_count(count: int) -> Value:
        return calls.call(c, callee, taking(count), given)

    options = [(t, functools.partial(with_count, n)) for t, n in zip(tests, counts, strict=True)]
    return flow.cases(c, [*options, ("true", otherwise)])
