"""The primitives of `prelude/library.py`, and enum members that are also strings or tuples."""

from __future__ import annotations

import enum
import inspect
import types
from collections.abc import Callable
from typing import Any

from outplay.compiler.analysis.types import FLOAT, UINT64, Atom, Int, members_of
from outplay.compiler.codegen import conversion, floats, flow, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, TRUE, UNKNOWN, Value, boolean, known
from outplay.compiler.constructs import calls, comparisons, containers, functions  # noqa: F401
from outplay.compiler.constructs.dispatch import INTRINSICS, intrinsic
from outplay.compiler.prelude import library
from outplay.compiler.problems import Trap, Unsupported

Narrowing = Callable[[Emitter, list[Value], Callable[[list[Value]], Value]], Value | None]


@intrinsic(library.is_listed)
def _is_listed(c: Emitter, value: Value) -> Value:
    is_few = isinstance(value.type, Int) and value.type.high - value.type.low < 64
    return TRUE if is_few or isinstance(value.type, Atom) or known(value) is not UNKNOWN else FALSE


@intrinsic(library.usually)
def _usually(c: Emitter, condition: Value, construct: Value) -> Value:
    holds = comparisons.truth(c, condition)
    if holds == "false" or c.is_relaxed(known(construct)):
        return boolean(holds)
    c.assume(holds, Trap.RANGE, known(construct))
    return TRUE


@intrinsic(library.guessed)
def _guessed(c: Emitter, condition: Value, construct: Value) -> Value:
    return FALSE if c.is_relaxed(known(construct)) else _usually(c, condition, construct)


@intrinsic(library.seldom)
def _seldom(c: Emitter, construct: Value) -> Value:
    if not c.is_relaxed(known(construct)):
        c.assume("false", Trap.RANGE, known(construct))
    return conversion.constant(c, None)


@intrinsic(library.is_inside)
def _is_inside(c: Emitter, name: Value) -> Value:
    return TRUE if functions.is_inside(c, known(name)) else FALSE


@intrinsic(library.to_single)
def _to_single(c: Emitter, number: Value) -> Value:
    narrow = c.op(f"fptrunc double {floats.operand(c, number)} to float")
    return Value(FLOAT, (c.op(f"fpext float {narrow} to double"),))


@intrinsic(library.bits_of)
def _bits_of(c: Emitter, number: Value, is_double: Value) -> Value:
    if known(is_double):
        return Value(UINT64, (c.op(f"bitcast double {number.ir} to i64"),))
    word = c.op(f"bitcast float {c.op(f'fptrunc double {number.ir} to float')} to i32")
    return Value(UINT64, (c.op(f"zext i32 {word} to i64"),))


intrinsic(library.library_hypot)(lambda c, x, y: floats.library_call(c, "hypot", x, y))


def narrow_first(function: Any, narrow: Narrowing) -> None:
    """Let `narrow` simplify a builtin's arguments and call it again, or return None."""
    inner = INTRINSICS.get(function)
    signature = inner and inspect.signature(inner)

    @intrinsic(function)
    def narrowed(c: Emitter, /, *given: Value, **named: Value) -> Value | None:
        def again(values: list[Value]) -> Value:
            keywords = dict(zip(named, values[len(given) :], strict=True))
            return calls.call_builtin(c, function, *values[: len(given)], **keywords)

        made = narrow(c, [*given, *named.values()], again)
        if made or not inner or not signature:
            return made
        try:
            signature.bind(c, *given, **named)
        except TypeError:
            return None
        return inner(c, *given, **named)


def _base_value(value: Any, base: type) -> Any:
    if isinstance(value, enum.Enum) and isinstance(value, base):
        return str.__str__(value) if base is str else tuple(tuple.__iter__(value))  # type: ignore[arg-type]
    return value


def _holds_members(value: Value, base: type) -> bool:
    atoms = [member for member in members_of(value.type) if isinstance(member, Atom)]
    symbols = [symbol for atom in atoms for symbol in atom.symbols]
    return any(isinstance(s.value, enum.Enum) and isinstance(s.value, base) for s in symbols)


def _as_base(c: Emitter, value: Value, base: type) -> Value:
    def convert(one: Value) -> Value:
        if not isinstance(one.type, Atom):
            return one
        if known(one) is not UNKNOWN:
            return conversion.constant(c, _base_value(known(one), base))
        found = tables.tabulate(c, lambda member: _base_value(member, base), base, [one])
        if found is None:
            raise Unsupported("an enum of so many members", "use .value")
        return found

    return flow.split(c, value, convert) if _holds_members(value, base) else value


def _using_base_values(base: type, count: int | None) -> Narrowing:
    def narrow(c: Emitter, values: list[Value], again: Callable[[list[Value]], Value]) -> Any:
        first = values[:count]
        if not any(_holds_members(value, base) for value in first):
            return None
        return again([_as_base(c, value, base) for value in first] + values[len(first) :])

    return narrow


# These can tell a member from its value among their other arguments, or hand it back.
_ON_SELF_ONLY = ("format", "format_map", "__mod__", "count", "index", "__contains__")
_NOT_AT_ALL = ("partition", "rpartition", "__getattribute__", "__hash__", "__rmod__")

for _base in (str, tuple):
    for _name, _method in vars(_base).items():
        _is_method = isinstance(_method, types.MethodDescriptorType | types.WrapperDescriptorType)
        if _is_method and _name not in _NOT_AT_ALL:
            _is_alone = _name in (_ON_SELF_ONLY[:3] if _base is str else _ON_SELF_ONLY)
            narrow_first(_method, _using_base_values(_base, 1 if _is_alone else None))
