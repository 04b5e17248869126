"""Floating-point arithmetic with Python's results and Python's exceptions."""

from __future__ import annotations

import math

from outplay.compiler.analysis.types import FLOAT, INT64, Float, Int
from outplay.compiler.codegen import integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import float_literal
from outplay.compiler.codegen.values import Value, integer
from outplay.compiler.problems import Trap

_LARGE = "mixing a float with a very large integer"
_EXACT = Int(-(2**53), 2**53)
_FINITE = Int(-(2**1023), 2**1023)
_PREDICATES = {"==": "oeq", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}


def operand(c: Emitter, number: Value) -> str:
    if isinstance(number.type, Float):
        return number.ir
    number = integers.from_bool(c, number)
    if number.range.within(INT64) or not c.is_relaxed(_LARGE):
        return c.op(f"sitofp i64 {_within(c, number, INT64, Trap.RANGE).ir} to double")
    top, shift = _top_bits(c, number)
    exponent = c.op(f"shl i64 {c.op(f'add i64 {shift}, 1023')}, 52")
    scale = c.op(f"bitcast i64 {exponent} to double")
    return c.op(f"fmul double {c.op(f'sitofp i64 {top} to double')}, {scale}")


def _within(c: Emitter, number: Value, limit: Int, trap: Trap) -> Value:
    is_integer = isinstance(number.type, Int)
    return integers.assume_within(c, number, limit, trap, _LARGE) if is_integer else number


def _top_bits(c: Emitter, number: Value) -> tuple[str, str]:
    """At most 62 bits, made odd if any are lost so that they round as the whole; and the shift."""
    number = _within(c, number, _FINITE, Trap.FINAL)
    spare = integers.subtract(c, integers.bit_length(c, number), integer(62))
    shift = integers.extreme(c, max, spare, integer(0))
    bits = number.range.bits + 64
    whole, by = integers.resize(c, number, bits), integers.resize(c, shift, bits)
    top = c.op(f"ashr i{bits} {whole}, {by}")
    is_inexact = c.op(f"icmp ne i{bits} {whole}, {c.op(f'shl i{bits} {top}, {by}')}")
    odd = c.op(f"zext i1 {is_inexact} to i64")
    return c.op(f"or i64 {c.op(f'trunc i{bits} {top} to i64')}, {odd}"), shift.ir


def arithmetic(c: Emitter, instruction: str, left: Value, right: Value) -> Value:
    return Value(FLOAT, (c.op(f"{instruction} double {operand(c, left)}, {operand(c, right)}"),))


def divide(c: Emitter, left: Value, right: Value) -> Value:
    # Python rounds the exact quotient of two ints, so neither may be rounded first.
    if not isinstance(left.type, Float) and not isinstance(right.type, Float):
        left, right = (_within(c, number, _EXACT, Trap.FINAL) for number in (left, right))
    x, y = operand(c, left), operand(c, right)
    c.require(c.op(f"fcmp une double {y}, 0.0"), ZeroDivisionError)
    return Value(FLOAT, (c.op(f"fdiv double {x}, {y}"),))


def negative(c: Emitter, value: Value) -> Value:
    assert isinstance(value.type, Float)
    type_ = (
        FLOAT
        if value.type.low <= 0 <= value.type.high
        else Float(-value.type.high, -value.type.low)
    )
    return Value(type_, (c.op(f"fneg double {value.ir}"),))


def compare(c: Emitter, symbol: str, left: Value, right: Value) -> str:
    if not c.is_relaxed(_LARGE):
        x, y = (operand(c, _within(c, number, _EXACT, Trap.RANGE)) for number in (left, right))
        return c.op(f"fcmp {_PREDICATES[symbol]} double {x}, {y}")
    x, y = operand(c, left), operand(c, right)
    holds = c.op(f"fcmp {_PREDICATES[symbol]} double {x}, {y}")
    whole = next((number for number in (left, right) if isinstance(number.type, Int)), None)
    if whole is None:
        return holds
    # Rounding keeps the order but can make a tie, which is settled by the way that it went.
    top = Value(INT64, (_top_bits(c, whole)[0],))
    rounded = Value(
        INT64, (c.op(f"fptosi double {c.op(f'sitofp i64 {top.ir} to double')} to i64"),)
    )
    exact = integers.compare(c, symbol, *((top, rounded) if whole is left else (rounded, top)))
    return c.op(f"select i1 {c.op(f'fcmp oeq double {x}, {y}')}, i1 {exact}, i1 {holds}")


def intrinsic(c: Emitter, name: str, *operands: str) -> str:
    return c.call_native("double", f"llvm.{name}.f64", *[("double", x) for x in operands])


def is_finite(c: Emitter, number: str) -> str:
    return c.op(f"fcmp olt double {intrinsic(c, 'fabs', number)}, {float_literal(math.inf)}")


def library_call(c: Emitter, name: str, *numbers: Value) -> Value:
    """A function of the C library. CPython is left to deal with any result that isn't finite."""
    operands = [operand(c, number) for number in numbers]
    if name == "sqrt":
        result = intrinsic(c, name, *operands)
    else:
        result = c.call_native("double", name, *[("double", x) for x in operands])
    c.assume(is_finite(c, result), Trap.FINAL, f"an infinite or undefined result of {name}")
    return Value(FLOAT, (result,))


def to_integer(c: Emitter, number: str, rounding: str) -> Value:
    """`rounding` is trunc, floor, ceil or roundeven."""
    size = intrinsic(c, "fabs", number)
    fits = c.op(f"fcmp olt double {size}, {float_literal(2.0**62)}")
    c.assume(fits, Trap.FINAL, "turning a huge or undefined float into an integer")
    return Value(INT64, (c.op(f"fptosi double {intrinsic(c, rounding, number)} to i64"),))
