"""Letting CPython do an operation while compiling.

If the operands are known, the result is a constant. If they range over a few constants, the
results form a table. This gives strings, enums and constant dicts all their methods, exactly.
"""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Callable, Iterator, MappingView, Sequence
from dataclasses import dataclass
from typing import Any

from outplay.compiler.analysis.records import make_record
from outplay.compiler.analysis.types import BOOL, Atom, Const, Int, Origin, Tuple, Type, parts_of
from outplay.compiler.codegen import constants, conversion, integers, memory
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import UNKNOWN, Value, known
from outplay.compiler.problems import Unsupported
from outplay.introspect.objects import SCALARS

_MOST_ROWS = 4096
_MOST_STRINGS = 600
_LONGEST_FOLDED = 100_000
_LONGEST_CHAIN = 4


@dataclass(frozen=True)
class _Table:
    result: Type | None
    rows: list[Any]
    failures: dict[type[Exception], list[bool]]
    """For each exception, which rows are free of it."""


def _outcome(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    if any(isinstance(a, range) and a[_LONGEST_FOLDED:] for a in arguments):
        return UNKNOWN
    try:
        with warnings.catch_warnings(action="error"):
            result = function(*arguments)
    except (Warning, MemoryError, RecursionError):
        return UNKNOWN
    except Exception as error:
        return error
    return UNKNOWN if isinstance(result, Iterator | MappingView | complex) else result


def _key(value: Value) -> Any:
    if isinstance(value.type, Tuple):
        return value.type.cls, *map(_key, value.items)
    return value.type, type(known(value)) in (bool, float) and value.ir


def fold(
    c: Emitter, function: Callable[..., Any], key: Any, operands: Sequence[Value]
) -> Value | None:
    """The result, if every operand is known. `key` identifies `function` between passes."""
    arguments = []
    for operand in operands:
        if (argument := known(operand)) is UNKNOWN:
            return None
        arguments.append(argument)
    _note_constants(c, operands)
    memo = ("folded", c.site, key, *map(_key, operands))
    result = c.inference.remember(memo, lambda: _outcome(function, arguments))
    if isinstance(result, Exception):
        c.fail(type(result))
    origin = Origin(expression=(c.site, key))
    if result is UNKNOWN or (type(result) not in SCALARS and origin in c.inference.withdrawn):
        return None
    return conversion.constant(c, result, frozenset([origin]))


def _note_constants(c: Emitter, operands: Sequence[Value]) -> None:
    for operand in operands:
        if isinstance(operand.type, Const):
            c.inference.readings.note_code(type(operand.type.value))


def has_open_atom(operands: Sequence[Value]) -> bool:
    parts = (part for operand in operands for part in parts_of(operand.type))
    return any(isinstance(part, Atom) and len(part.symbols) > 1 for part in parts)


def _leaves(value: Value) -> Iterator[Value]:
    if known(value) is UNKNOWN:
        if isinstance(value.type, Tuple):
            for item in value.items:
                yield from _leaves(item)
        else:
            yield value


def _domain(type_: Type) -> Sequence[Any] | None:
    if isinstance(type_, Int):
        return range(type_.low, type_.high + 1) if type_.high - type_.low < _MOST_ROWS else None
    if isinstance(type_, Atom):
        return [symbol.value for symbol in type_.ordered]
    return (False, True) if type_ is BOOL else None


def _filled(value: Value, choices: Iterator[Any]) -> Any:
    if (whole := known(value)) is not UNKNOWN:
        return whole
    if isinstance(value.type, Tuple):
        return make_record(value.type.cls, [_filled(item, choices) for item in value.items])
    return next(choices)


def tabulate(
    c: Emitter, function: Callable[..., Any], key: Any, operands: Sequence[Value]
) -> Value | None:
    """The result looked up in a table, if the operands have few enough combinations."""
    leaves = [leaf for operand in operands for leaf in _leaves(operand)]
    domains = [domain for leaf in leaves if (domain := _domain(leaf.type))]
    origin = Origin(expression=(c.site, key))
    if len(domains) < len(leaves) or math.prod(map(len, domains)) > _MOST_ROWS:
        return None
    if origin in c.inference.withdrawn:
        return None
    _note_constants(c, operands)
    memo = ("table", c.site, key, *map(_key, operands))
    table = c.inference.remember(memo, lambda: _build(c, function, operands, domains, origin))
    if table.result is None:
        return None
    row = "0"
    for leaf, domain in zip(leaves, domains, strict=True):
        row = c.op(f"add nsw i64 {c.op(f'mul nsw i64 {row}, {len(domain)}')}, {_position(c, leaf)}")
    for exception, fine in table.failures.items():
        c.require(_look_up(c, fine, BOOL, row).ir if any(fine) else "false", exception)
    return _look_up(c, table.rows, table.result, row)


def _build(
    c: Emitter,
    function: Callable[..., Any],
    operands: Sequence[Value],
    domains: list[Sequence[Any]],
    origin: Origin,
) -> _Table:
    def row(choices: Iterator[Any]) -> Any:
        return _outcome(lambda: function(*[_filled(o, choices) for o in operands]), ())

    rows = [row(iter(combination)) for combination in itertools.product(*domains)]
    results = [result for result in rows if not isinstance(result, Exception)]
    widest = 3 * c.inference.assumptions.word_bits
    if (
        any(r is UNKNOWN or (type(r) is int and r.bit_length() > widest) for r in results)
        or len({result for result in results if type(result) is str}) > _MOST_STRINGS
    ):
        return _Table(None, [], {})
    try:
        type_ = c.state.observer.constants(results, frozenset([origin]))
    except Unsupported:
        return _Table(None, [], {})
    exceptions = dict.fromkeys(type(result) for result in rows if isinstance(result, Exception))
    failures = {kind: [type(result) is not kind for result in rows] for kind in exceptions}
    filler = results[0] if results else None
    return _Table(type_, [filler if isinstance(r, Exception) else r for r in rows], failures)


def as_instance(c: Emitter, atom: Value) -> Value:
    """One of a few module-level objects, as a pointer to its attributes."""
    assert isinstance(atom.type, Atom)
    rows = [symbol.value for symbol in atom.type.ordered]
    origins = frozenset([Origin(outside=f"a module-level {type(rows[0]).__name__}")])
    key = ("instances", atom.type)
    type_ = c.inference.remember(key, lambda: c.state.observer.instances(rows, origins))
    return _look_up(c, rows, type_, _position(c, atom))


def _position(c: Emitter, leaf: Value) -> str:
    type_ = leaf.type
    if isinstance(type_, Atom):
        numbers = [symbol.number for symbol in type_.ordered]
        offset = c.op(f"sub nsw i64 {leaf.ir}, {numbers[0]}")
        span = range(numbers[0], numbers[-1] + 1)
        if len(span) == len(numbers):
            return offset
        positions = {number: position for position, number in enumerate(numbers)}
        return _look_up(c, [positions.get(n, 0) for n in span], Int(0, len(numbers) - 1), offset).ir
    leaf = integers.from_bool(c, leaf)
    return c.op(f"sub i64 {integers.resize(c, leaf, 64)}, {leaf.range.low % 2**64}")


def _look_up(c: Emitter, rows: list[Any], type_: Type, row: str) -> Value:
    if type(rows[0]) in SCALARS and all(repr(other) == repr(rows[0]) for other in rows):
        return conversion.constant(c, rows[0])
    is_word = (
        isinstance(type_, Atom) or type_ is BOOL or (isinstance(type_, Int) and type_.bits == 64)
    )
    if is_word and len(rows) <= _LONGEST_CHAIN:
        t = "i1" if type_ is BOOL else "i64"
        chosen = conversion.constant(c, rows[0]).ir
        for position, other in enumerate(rows[1:], 1):
            test = c.op(f"icmp eq i64 {row}, {position}")
            chosen = c.op(f"select i1 {test}, {t} {conversion.constant(c, other).ir}, {t} {chosen}")
        return Value(type_, (chosen,))
    table = constants.address_of(c, rows, constants.Rows(type_))
    size = c.layout.size(type_, False)
    return memory.read(c, type_, c.op(f"getelementptr [{size} x i8], ptr {table}, i64 {row}"))
