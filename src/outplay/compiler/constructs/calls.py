"""Calls: deciding what a callee is, and so how it is compiled.

A builtin is tried in this order: run now, if it is pure and its arguments are known; an intrinsic;
a table of its results; its replacement in the prelude.
"""

from __future__ import annotations

import ast
import collections
import enum
import functools
import inspect
import operator
import types
from collections.abc import Callable, Sequence
from typing import Any

from outplay.compiler.analysis.types import (
    PICKED_FROM,
    UNSET,
    Atom,
    Const,
    Ref,
    Static,
    Tuple,
    Union,
)
from outplay.compiler.codegen import conversion, flow, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, known, python_class
from outplay.compiler.constructs import (
    advice,
    aliases,
    attributes,
    bit_sets,
    classes,
    closures,
    comparisons,
    comprehensions,
    contexts,
    expressions,
    functions,
    names,
    numbers,
    output,
    serial,
    subclasses,
)
from outplay.compiler.constructs import arguments as starred
from outplay.compiler.constructs.dispatch import INTRINSICS, SPLIT_FIRST, evaluate, syntax
from outplay.compiler.constructs.set_order import ordering
from outplay.compiler.prelude import enums, iterators
from outplay.compiler.prelude.registry import PURE, REPLACEMENTS
from outplay.compiler.problems import Unsupported
from outplay.introspect.libraries import is_library, is_library_class

Keywords = dict[str, Value]

_PURE_BUILTINS = frozenset(
    {abs, all, any, ascii, bin, bool, chr, dict, divmod, float, format, frozenset, hex, int, len}
    | {list, max, min, ord, pow, range, repr, round, set, slice, sorted, str, sum, tuple}
    | {issubclass, oct, str.maketrans, collections.namedtuple}
)
_PURE_OWNERS = (str, int, float, bool, tuple, frozenset, range, slice, list, dict, set)
_MUTATORS = frozenset(
    {"append", "extend", "insert", "pop", "popitem", "remove", "clear", "sort", "reverse", "add"}
    | {"discard", "setdefault", "update", "difference_update", "intersection_update"}
    | {"symmetric_difference_update", "__setitem__", "__delitem__", "__init__", "__hash__"}
    | {"__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "__ixor__"}
)
_MAKE_TEXT = (chr, str, repr, format, str.format)
_BY_POSITION = (list.__getitem__, list.pop, list.index, next, iter, zip, enumerate)
_SPELLING = ("__repr__", "__str__", "__format__", "__mod__")
_LOOKUPS = frozenset({"__getitem__", "__contains__", "get"})


@syntax(ast.Call)
def _call(c: Emitter, node: ast.Call) -> Value:
    is_users = not c.frame.is_prelude
    if is_users and output.writes_to_console(c, node):
        return output.skip(c, node)
    if length := bit_sets.lowest_bit_length(c, node):
        return length
    callee = evaluate(c, node.func)
    if is_users:
        is_bound = isinstance(callee.type, Tuple) and callee.type.cls is types.MethodType
        function = known(callee.items[0] if is_bound else callee)
        is_written = isinstance(function, types.FunctionType)
        c.inference.sightings.callees[node].add((function if is_written else None, is_bound))
    if copied := serial.round_trip(c, callee, node):
        return copied
    if is_users and output.is_output(c, callee, node):
        return output.skip(c, node)
    match node:
        case ast.Call(_, [ast.GeneratorExp() as tests], []) if _is_any_or_all(callee):
            return comprehensions.any_or_all(c, known(callee), tests)
    star = next((n for n, a in enumerate(node.args) if isinstance(a, ast.Starred)), len(node.args))
    first = [evaluate(c, argument) for argument in node.args[:star]]
    rest = expressions.spread(c, node.args[star:])

    def with_keywords(keywords: Keywords) -> Value:
        if isinstance(rest, Value):
            return flow.by_class(
                c, callee, lambda one: starred.call_with_list(c, one, first, rest, keywords)
            )
        return call(c, callee, first + rest, keywords)

    return starred.with_named(c, node.keywords, callee, with_keywords)


def _is_any_or_all(callee: Value) -> bool:
    return isinstance(callee.type, Atom) and (known(callee) is any or known(callee) is all)


def call(c: Emitter, callee: Value, arguments: Sequence[Value], keywords: Keywords) -> Value:
    match type_ := callee.type:
        case Union():
            return flow.split(c, callee, lambda one: call(c, one, arguments, keywords))
        case Atom() if len(type_.symbols) > 1:
            return flow.split_atom(c, callee, id, lambda one: call(c, one, arguments, keywords))
        case Atom():
            return _call_object(c, known(callee), arguments, keywords)
        case Tuple(cls=types.MethodType):
            function, owner = callee.items
            return call(c, function, [owner, *arguments], keywords)
        case Tuple() if issubclass(type_.cls, closures.Stored):
            return closures.call_stored(c, callee, arguments, keywords)
        case Static(thing=functions.Target() as target):
            return functions.call(c, target, arguments, keywords)
        case Const(value=functools.partial() as partial):
            given = [conversion.constant(c, item, type_.origins) for item in partial.args]
            named = {
                k: conversion.constant(c, v, type_.origins) for k, v in partial.keywords.items()
            }
            return _call_object(c, partial.func, [*given, *arguments], named | keywords)
        case Const(value=operator.itemgetter() | operator.attrgetter() | operator.methodcaller()):
            maker, details = type_.value.__reduce__()
            parts = [conversion.constant(c, item, type_.origins) for item in details]
            return call(c, call(c, conversion.constant(c, maker), parts, {}), arguments, keywords)
    return call(c, attributes.get(c, callee, "__call__"), arguments, keywords)


def call_builtin(c: Emitter, function: Any, /, *arguments: Value, **keywords: Value) -> Value:
    """Call a function, of any kind, that the compiler itself has chosen."""
    return _call_object(c, function, arguments, keywords)


def call_special(c: Emitter, owner: Value, name: str, *arguments: Value) -> Value:
    """Call a method as an operator does: from the class, with TypeError if there is none."""

    def on_class(one: Value) -> Value:
        method = attributes.class_member(python_class(one.type).__mro__, name)
        if method is UNSET and name == "__iter__" and attributes.has_own_method(one, "__getitem__"):
            method = iterators.by_index
        if method is UNSET or method is None:
            if isinstance(one.type, Static):
                raise Unsupported(f"{name} on an iterator", "wrap it in list()")
            c.fail(TypeError)
        return _call_object(c, method, [one, *arguments], {})

    return flow.by_class(c, owner, on_class)


def first_implemented(
    c: Emitter, attempts: Sequence[tuple[Value, str, Value]], otherwise: Callable[[], Value]
) -> Value:
    """Try an operator's methods in turn until one doesn't return NotImplemented."""
    if not attempts:
        return otherwise()
    owner, name, other = attempts[0]
    method = attributes.class_member(python_class(owner.type).__mro__, name)
    negates = name == "__ne__" and not attributes.has_own_method(owner, name)
    if negates:
        base = getattr(method, "__objclass__", object)
        heir = python_class(owner.type) if base is object else base
        method = attributes.class_member(heir.__mro__, "__eq__")
    is_default = getattr(method, "__objclass__", None) in (object, type(None))
    if (
        method is UNSET
        or (is_default and hasattr(method, "__objclass__"))
        or numbers.is_number(owner.type)
    ):
        return first_implemented(c, attempts[1:], otherwise)

    def settle(result: Value) -> Value:
        if known(result) is NotImplemented:
            return first_implemented(c, attempts[1:], otherwise)
        return call_builtin(c, operator.not_, result) if negates else result

    result = _call_object(c, method, [owner, other], {})
    return flow.by_class(c, result, settle) if _may_decline(c, result) else settle(result)


def is_of_subclass(value: Value, other: Value) -> bool:
    """If so, an operator asks `value` first, even on the right."""
    return python_class(other.type) in python_class(value.type).__mro__[1:]


def _may_decline(c: Emitter, result: Value) -> bool:
    members = result.type.members if isinstance(result.type, Union) else (result.type,)
    declined = c.inference.symbol(NotImplemented)
    return any(isinstance(member, Atom) and declined in member.symbols for member in members)


def _is_pure(function: Any, arguments: Sequence[Value]) -> bool:
    if any(python_class(argument.type) is collections.defaultdict for argument in arguments):
        return False  # even reading one can change it
    if getattr(function, "__objclass__", None) in _PURE_OWNERS:
        return function.__name__ not in _MUTATORS
    if isinstance(function, enum.EnumType):
        return True
    in_pure_module = getattr(function, "__module__", None) in ("math", "enum")
    return function in _PURE_BUILTINS or function in PURE or in_pure_module


def has_arbitrary_order(value: Value) -> bool:
    """A constant set's order depends on its history, and on the process if it holds strings."""
    return isinstance(members := known(value), set | frozenset) and len(members) > 1


def holds_set(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(holds_set, value.items() if isinstance(value, dict) else value))
    return isinstance(value, set | frozenset) and len(value) > 1


def _shows_order(function: Any, operands: Sequence[Value]) -> bool:
    """If so, it isn't folded, so that no code depends on how this process has laid out a set."""
    if function in (*_MAKE_TEXT, ascii) or getattr(function, "__name__", "") in _SPELLING:
        return any(holds_set(known(operand)) for operand in operands)
    sets = [known(operand) for operand in operands if has_arbitrary_order(operand)]
    if not sets or function in PURE or getattr(function, "__objclass__", None) in (set, frozenset):
        return False
    if function in (sorted, min, max, sum) and len(operands) == 1:
        return set(map(type, sets[0])) not in ({int}, {str})
    return function not in (len, bool, set, frozenset, any, all) and (
        getattr(function, "__name__", "") not in _LOOKUPS
    )


def _is_bound_builtin(function: Any) -> bool:
    """Such as `lookup = TABLE.get`, at the top of a module."""
    return isinstance(function, types.BuiltinMethodType | types.MethodWrapperType) and not (
        function.__self__ is None or isinstance(function.__self__, type | types.ModuleType)
    )


def _call_object(
    c: Emitter, function: Any, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    if isinstance(function, types.MethodType):
        owner = conversion.constant(c, function.__self__)
        return _call_object(c, function.__func__, [owner, *arguments], keywords)
    if _is_bound_builtin(function):
        owner = names.outside(c, function.__self__, f"the object behind {function.__name__}")
        return call(c, attributes.get(c, owner, function.__name__), arguments, keywords)
    if arguments and (inherited := subclasses.call_inherited(c, function, arguments, keywords)):
        return inherited
    if c.keeps_journal and len(arguments) > 1:
        return ordering.as_operation(
            c, function, arguments, lambda: _call_unbound(c, function, arguments, keywords)
        )
    return _call_unbound(c, function, arguments, keywords)


def _call_unbound(
    c: Emitter, function: Any, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    if function in _BY_POSITION and arguments and isinstance(arguments[0].type, Ref):
        arguments[0].type.box.facts.add(PICKED_FROM)
    operands = [*arguments, *keywords.values()]
    is_pure = _is_pure(function, arguments) and not _shows_order(function, operands)
    key = (function, *keywords)

    def run(*values: Any) -> Any:
        named = dict(zip(keywords, values[len(arguments) :], strict=True))
        return function(*values[: len(arguments)], **named)

    may_quote_cell = function in (repr, str, format) and c.inference.knows(comparisons.TEXT_CELLS)
    if (
        is_pure
        and operands
        and not may_quote_cell
        and (folded := tables.fold(c, run, key, operands))
    ):
        return folded
    is_lookup = is_pure and function.__name__ in _LOOKUPS and isinstance(arguments[0].type, Const)
    if function in SPLIT_FIRST or (is_lookup and len(arguments) == 2):
        for position, argument in enumerate(arguments):
            if isinstance(argument.type, Union):
                return flow.split(
                    c,
                    argument,
                    functools.partial(_retry, c, function, arguments, keywords, position),
                )
    if function in INTRINSICS and (result := _intrinsic(c, function, arguments, keywords)):
        return result
    has_code = function in REPLACEMENTS or function in PURE
    prefers_table = tables.has_open_atom(operands) or function in _MAKE_TEXT or not has_code
    is_keyed = is_lookup and not isinstance(known(arguments[0]), list | tuple)
    if (
        is_pure
        and operands
        and (prefers_table or is_keyed)
        and (looked_up := tables.tabulate(c, run, key, operands))
    ):
        return looked_up
    return _call_python(c, REPLACEMENTS.get(function, function), arguments, keywords)


def _retry(
    c: Emitter,
    function: Any,
    arguments: Sequence[Value],
    keywords: Keywords,
    position: int,
    member: Value,
) -> Value:
    narrowed = [member if n == position else argument for n, argument in enumerate(arguments)]
    return _call_object(c, function, narrowed, keywords)


@functools.cache
def _signature(handler: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(handler)


def _intrinsic(
    c: Emitter, function: Any, arguments: Sequence[Value], keywords: Keywords
) -> Value | None:
    handler = INTRINSICS[function]
    try:
        _signature(handler).bind(c, *arguments, **keywords)
    except TypeError:
        return None
    return handler(c, *arguments, **keywords)


def _call_python(
    c: Emitter, function: Any, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    if hasattr(function, "cache_info") or isinstance(function, staticmethod):
        return _call_object(c, function.__wrapped__, arguments, keywords)
    if made := aliases.call(c, function, arguments, keywords):
        return made
    if contexts.is_manager_function(function):
        return contexts.call_manager_function(c, function, arguments, keywords)
    if isinstance(function, enum.EnumType):
        return call_builtin(c, enums.member_with, conversion.constant(c, function), *arguments)
    if isinstance(function, type) and not is_library_class(function):
        return classes.construct(c, function, arguments, keywords)
    if isinstance(function, types.FunctionType):
        if made := classes.call_generated(c, function, arguments, keywords):
            return made
        if written_out := classes.generated_method(function, arguments):
            return _call_object(c, written_out, arguments, keywords)
        is_ordering = "_from_" in function.__code__.co_name and function.__module__ == "functools"
        if is_ordering or not is_library(function.__globals__.get("__name__")):
            return functions.call(c, functions.target_of(c, function), arguments, keywords)
    if not callable(function):
        c.fail(TypeError)
    if not hasattr(function, "__name__"):
        return call_special(c, conversion.constant(c, function), "__call__", *arguments)
    raise advice.no_version_of(function, function in INTRINSICS)
