"""Floating-point arithmetic with Python's results and Python's exceptions."""

from __future__ import annotations

import math

from outplay.compiler.analysis.types import FLOAT, INT64, Float
from outplay.compiler.codegen import integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import float_literal
from outplay.compiler.codegen.values import Value
from outplay.compiler.problems import Trap

_PREDICATES = {"==": "oeq", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}


def operand(c: Emitter, number: Value, *, exactly: bool = False) -> str:
    if isinstance(number.type, Float):
        return number.ir
    return integers.to_double(c, integers.from_bool(c, number), exactly=exactly)


def arithmetic(c: Emitter, instruction: str, left: Value, right: Value) -> Value:
    return Value(FLOAT, (c.op(f"{instruction} double {operand(c, left)}, {operand(c, right)}"),))


def divide(c: Emitter, left: Value, right: Value) -> Value:
    # Python rounds the exact quotient of two ints, so neither may be rounded first.
    exactly = not isinstance(left.type, Float) and not isinstance(right.type, Float)
    x, y = operand(c, left, exactly=exactly), operand(c, right, exactly=exactly)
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
    x, y = operand(c, left, exactly=True), operand(c, right, exactly=True)
    return c.op(f"fcmp {_PREDICATES[symbol]} double {x}, {y}")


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
