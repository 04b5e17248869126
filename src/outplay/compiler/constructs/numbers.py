"""Arithmetic operators, and the builtins and `math` functions on numbers."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from outplay.compiler.analysis.types import BOOL, FLOAT, Atom, Float, Int, Tuple, Type
from outplay.compiler.codegen import floats, flow, integers, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import UNKNOWN, Value, boolean, integer, known, python_class
from outplay.compiler.constructs import calls, control
from outplay.compiler.constructs.dispatch import SPLIT_FIRST, evaluate, intrinsic, syntax
from outplay.compiler.constructs.set_order import ordering
from outplay.compiler.prelude import arithmetic
from outplay.compiler.problems import Trap

_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_ON_INTEGERS = {
    "add": integers.add,
    "sub": integers.subtract,
    "mul": integers.multiply,
    "floordiv": integers.floor_divide,
    "mod": integers.modulo,
    "lshift": integers.shift_left,
    "rshift": integers.shift_right,
    "and": integers.bit_and,
    "or": integers.bit_or,
    "xor": integers.bit_xor,
}
_UNARY = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}
_NEGATIVE_POWER = "an int to a negative power"
_LARGEST_FOLDED_POWER = 10_000
_FEW_TIMES = Int(2, 8)


def is_number(type_: Type) -> bool:
    return type_ is BOOL or isinstance(type_, Int | Float)


def plain_number(c: Emitter, value: Value, method: str = "__index__") -> Value:
    """An IntEnum member as an int, if its class leaves `method` to int."""
    if isinstance(value.type, Atom):
        cls = python_class(value.type)
        if issubclass(cls, int) and getattr(cls, method, None) is getattr(int, method, None):
            return calls.call_builtin(c, int.__index__, value)
    return value


def as_index(c: Emitter, value: Value) -> Value:
    """An int, from anything that Python accepts as an index."""

    def convert(one: Value) -> Value:
        one = integers.from_bool(c, plain_number(c, one))
        if isinstance(one.type, Float):
            c.fail(TypeError)
        return one if isinstance(one.type, Int) else calls.call_special(c, one, "__index__")

    return flow.by_class(c, value, convert)


@syntax(ast.BinOp)
def _binary(c: Emitter, node: ast.BinOp) -> Value:
    left = evaluate(c, node.left)
    return binary(c, node.op, left, evaluate(c, node.right))


def binary(
    c: Emitter, op: ast.operator, left: Value, right: Value, *, in_place: bool = False
) -> Value:
    name = _OPERATORS[type(op)]
    return flow.by_class(
        c, left, lambda a: flow.by_class(c, right, lambda b: _binary_alike(c, name, a, b, in_place))
    )


def _binary_alike(c: Emitter, name: str, left: Value, right: Value, in_place: bool) -> Value:
    function = getattr(operator, f"__{name}__")
    changes_left = in_place and hasattr(python_class(left.type), f"__i{name}__")
    if (
        not changes_left
        and _is_cheap(name, left, right)
        and (folded := tables.fold(c, function, function, [left, right]))
    ):
        return folded
    a, b = plain_number(c, left, f"__{name}__"), plain_number(c, right, f"__r{name}__")
    if is_number(a.type) and is_number(b.type):
        return _on_numbers(c, name, a, b)
    if (
        not changes_left
        and tables.has_open_atom([left, right])
        and (
            name != "mul"
            or any(isinstance(v.type, Int) and v.type.within(_FEW_TIMES) for v in (a, b))
        )
        and (looked_up := tables.tabulate(c, function, function, [left, right]))
    ):
        return looked_up
    attempts = [(left, f"__i{name}__", right)] if changes_left else []
    attempts += _in_order_of_asking(left, f"__{name}__", right, f"__r{name}__")
    return calls.first_implemented(c, attempts, lambda: c.fail(TypeError))


def _in_order_of_asking(
    left: Value, method: str, right: Value, reflected: str
) -> list[tuple[Value, str, Value]]:
    mine, theirs = python_class(left.type), python_class(right.type)
    attempts = [(left, method, right), (right, reflected, left)]
    if mine is theirs:
        return attempts[:1]
    overrides = getattr(mine, reflected, None) is not getattr(theirs, reflected, None)
    return attempts[::-1] if overrides and calls.is_of_subclass(right, left) else attempts


def _register_in_place(op: ast.operator, *functions: Any) -> None:
    intrinsic(*functions)(lambda c, left, right: binary(c, op, left, right, in_place=True))


for _op, _name in _OPERATORS.items():
    _register_in_place(_op(), getattr(operator, f"__i{_name}__"))
_register_in_place(ast.Add(), operator.iconcat)


def _is_cheap(name: str, left: Value, right: Value) -> bool:
    a, b = known(left), known(right)
    if name == "mod" and calls.holds_set(b):
        return False  # as text, it would show its order
    if name in ("pow", "lshift") or (name == "mul" and not is_number(left.type)):
        return a is not UNKNOWN and not (isinstance(b, int) and b > _LARGEST_FOLDED_POWER)
    return a is not UNKNOWN and b is not UNKNOWN


def _on_numbers(c: Emitter, name: str, left: Value, right: Value) -> Value:
    if name == "truediv":
        return floats.divide(c, left, right)
    if left.type is right.type is BOOL and name in ("and", "or", "xor"):
        return boolean(c.op(f"{name} i1 {left.ir}, {right.ir}"))
    left, right = integers.from_bool(c, left), integers.from_bool(c, right)
    if isinstance(left.type, Int) and isinstance(right.type, Int):
        if name in _ON_INTEGERS:
            return _ON_INTEGERS[name](c, left, right)
        if name == "pow":
            return _integer_power(c, left, right)
    elif name in ("add", "sub", "mul"):
        ordering.require_exact(c, left, right)
        return floats.arithmetic(c, f"f{name}", left, right)
    elif name == "pow":
        return floats.library_call(c, "pow", left, right)
    elif name in ("floordiv", "mod"):
        operands = [Value(FLOAT, (floats.operand(c, number),)) for number in (left, right)]
        return calls.call_builtin(c, arithmetic.float_divmod, *operands).items[name == "mod"]
    c.fail(TypeError)


def _integer_power(c: Emitter, base: Value, exponent: Value) -> Value:
    if exponent.range.low < 0:
        is_zero = integers.compare(c, "==", base, integer(0))
        divides = integers.both(c, is_zero, integers.compare(c, "<", exponent, integer(0)))
        c.require(integers.negate(c, divides), ZeroDivisionError)
    if exponent.range.high < 0:
        return floats.library_call(c, "pow", base, exponent)
    natural = Int(0, exponent.range.high)
    if exponent.range.low < 0 and c.is_relaxed(_NEGATIVE_POWER):
        return flow.branch(
            c,
            integers.compare(c, "<", exponent, integer(0)),
            lambda: floats.library_call(c, "pow", base, exponent),
            lambda: _integer_power(c, base, integers.retype(c, exponent, natural)),
        )
    exponent = integers.assume_within(c, exponent, natural, Trap.RANGE, _NEGATIVE_POWER)
    if known(base) == 2:
        return integers.shift_left(c, integer(1), exponent)
    if known(exponent) in (1, 2, 3):
        result = base
        for _ in range(known(exponent) - 1):
            result = integers.multiply(c, result, base)
        return result
    return calls.call_builtin(c, arithmetic.integer_power, base, exponent)


@syntax(ast.UnaryOp)
def _unary(c: Emitter, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return boolean(control.test(c, node))
    name = _UNARY[type(node.op)]
    return flow.by_class(c, evaluate(c, node.operand), lambda value: _unary_alike(c, name, value))


def _unary_alike(c: Emitter, name: str, value: Value) -> Value:
    if not is_number(value.type):
        return calls.call_special(c, value, f"__{name}__")
    function = getattr(operator, name)
    value = integers.from_bool(c, value)
    if folded := tables.fold(c, function, function, [value]):
        return folded
    if name == "pos":
        return value
    if isinstance(value.type, Float):
        return floats.negative(c, value) if name == "neg" else c.fail(TypeError)
    return integers.subtract(c, integer(0), value) if name == "neg" else integers.invert(c, value)


def _numeric(*functions: Any) -> Callable[[Callable[..., Value | None]], None]:
    """An intrinsic for ints and floats; other arguments go to the prelude."""

    def register(generate: Callable[..., Value | None]) -> None:
        @intrinsic(*functions)
        def on_numbers(c: Emitter, *arguments: Value, **options: Value) -> Value | None:
            if options or not arguments or not all(is_number(a.type) for a in arguments):
                return None
            return generate(c, *[integers.from_bool(c, argument) for argument in arguments])

        SPLIT_FIRST.update(functions)

    return register


@_numeric(abs)
def _abs(c: Emitter, number: Value) -> Value:
    if isinstance(number.type, Int):
        return integers.absolute(c, number)
    return Value(FLOAT, (floats.intrinsic(c, "fabs", number.ir),))


@_numeric(float)
def _float(c: Emitter, number: Value) -> Value:
    if isinstance(number.type, Float):
        return number
    operand, range_ = floats.operand(c, number), number.range
    is_small = range_.low < range_.high and range_.needed_bits < 53
    return Value(Float(range_.low, range_.high) if is_small else FLOAT, (operand,))


def _rounding(mode: str) -> Callable[..., Value | None]:
    def generate(c: Emitter, number: Value, *digits: Value) -> Value | None:
        if digits:
            return None
        return number if isinstance(number.type, Int) else floats.to_integer(c, number.ir, mode)

    return generate


_numeric(int, math.trunc)(_rounding("trunc"))
_numeric(math.floor)(_rounding("floor"))
_numeric(math.ceil)(_rounding("ceil"))
_numeric(round)(_rounding("roundeven"))
_numeric(int.bit_count)(integers.bit_count)
_numeric(int.bit_length)(integers.bit_length)
intrinsic(operator.index)(as_index)


@intrinsic(int.__index__, float.__float__)
def _itself(c: Emitter, number: Value) -> Value | None:
    if isinstance(number.type, Tuple):  # NumPy's float64, which is a float
        return number.items[0]
    return integers.from_bool(c, number) if is_number(number.type) else None


def _library_function(name: str, count: int) -> Callable[..., Value | None]:
    return lambda c, *xs: floats.library_call(c, name, *xs) if len(xs) == count else None


for _name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "atan", "tanh", "fabs"):
    _numeric(getattr(math, _name))(_library_function(_name, 1))
for _name in ("acos", "asin", "sinh", "cosh", "expm1", "log1p", "exp2", "cbrt"):
    _numeric(getattr(math, _name))(_library_function(_name, 1))
for _name in ("pow", "fmod", "atan2", "copysign"):
    _numeric(getattr(math, _name))(_library_function(_name, 2))


def _extreme(choose: Any) -> Callable[..., Value | None]:
    def generate(c: Emitter, *arguments: Value, **options: Value) -> Value | None:
        if options or len(arguments) < 2 or not all(isinstance(a.type, Int) for a in arguments):
            return None
        best = arguments[0]
        for other in arguments[1:]:
            best = integers.extreme(c, choose, best, other)
        return best

    return generate


intrinsic(min)(_extreme(min))
intrinsic(max)(_extreme(max))
