"""Functions on numbers that are loops or cases rather than single instructions."""

import math
import operator
from typing import Any

from outplay.compiler.prelude.primitives import assume, each_class
from outplay.compiler.prelude.registry import methods_of, replaces


def integer_power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def float_divmod(x: float, y: float) -> tuple[float, float]:
    if y == 0:
        raise ZeroDivisionError
    remainder = math.fmod(x, y)
    quotient = (x - remainder) / y
    if remainder == 0:
        remainder = math.copysign(0.0, y)
    elif (y < 0) != (remainder < 0):
        remainder += y
        quotient -= 1.0
    if quotient == 0:
        return math.copysign(0.0, x / y), remainder
    floor = float(math.floor(quotient)) if abs(quotient) < 2**52 else quotient
    return (floor + 1.0 if quotient - floor > 0.5 else floor), remainder


@replaces(divmod)
def _divmod(x: Any, y: Any) -> Any:
    return x // y, x % y


@replaces(pow)
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if mod == 0:
        raise ValueError
    assume(exp >= 0, "a modular inverse")
    result = 1 % mod
    base %= mod
    while exp > 0:
        if exp & 1:
            result = result * base % mod
        base = base * base % mod
        exp >>= 1
    return result


@replaces(abs)
def _abs(number: Any) -> Any:
    return abs(number + 0) if isinstance(number, int) else number.__abs__()


@replaces(int)
def _int(value: Any = 0, base: int = 10) -> Any:
    return each_class(_to_int, value, base)


def _to_int(value: Any, base: int) -> Any:
    if not isinstance(value, str):
        return value + 0 if isinstance(value, int) else value.__int__()
    assume(2 <= base <= 36, "int() with such a base")
    text = value.strip()
    number, digits = 0, text[1:] if text[:1] in ("-", "+") else text
    if base in (2, 8, 16) and digits[:2].lower() == (
        "0b" if base == 2 else "0o" if base == 8 else "0x"
    ):
        digits = digits[2:]
    if len(digits) == 0:
        raise ValueError
    for digit in digits:
        assume(digit != "_", "int() with underscores")
        number = number * base + int(digit, base)
    assume(len(digits) < 600, "int() of so many digits")
    return -number if text[0] == "-" else number


def _parsed_float(value: str) -> float:
    """Up to 15 digits make an exact int, so one division rounds correctly."""
    text = value.strip()
    whole, _, fraction = (text[1:] if text[:1] in ("-", "+") else text).partition(".")
    digits = whole + fraction
    assume(digits.isdecimal() and len(digits) <= 15, "float() of anything but a short decimal")
    size: float = int(digits) / 10 ** len(fraction)
    return -size if text[0] == "-" else size


@replaces(float)
def _float(value: Any = 0.0) -> Any:
    if isinstance(value, str):
        return _parsed_float(value)
    is_plain = isinstance(value, int) or type(value) is float
    return float(value + 0) if is_plain else value.__float__()


@replaces(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None and hasattr(number, "dtype"):
        return round(number.item())
    if isinstance(number, int) and ndigits is not None and ndigits >= 0:
        return number + 0
    if isinstance(number, int) and ndigits is not None:
        unit = 10 ** abs(ndigits)
        count, rest = divmod(number, unit)
        return (count + (2 * rest + (count & 1) > unit)) * unit
    if not isinstance(number, float) or ndigits is None or hasattr(number, "dtype"):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    assume(0 <= ndigits <= 12, "round() to so many digits")
    if not abs(number) < 2**52:
        return number
    scale = 10**ndigits
    scaled = number * scale
    # CPython rounds the exact decimal value. Away from a tie, the scaled float agrees with that.
    assume(abs(scaled) < 1e11, "round() of a large number")
    if abs(scaled - math.floor(scaled) - 0.5) < 1e-4:
        assume(number * 4096 == math.floor(number * 4096), "round() of a near tie")
    return math.copysign(round(scaled) / scale, number)


@replaces(math.gcd)
def _gcd(*integers: int) -> int:
    result = 0
    for integer in integers:
        other = abs(operator.index(integer))
        while other:
            result, other = other, result % other
    return result


@replaces(math.lcm)
def _lcm(*integers: int) -> int:
    result = 1
    for integer in integers:
        result = abs(result // math.gcd(result, integer) * integer) if result and integer else 0
    return result


@replaces(math.isqrt)
def _isqrt(n: int) -> int:
    if operator.index(n) < 0:
        raise ValueError
    root, better = n, (n >> 1) + (n & 1)
    while better < root:
        root, better = better, (better + n // better) >> 1
    return root


@replaces(math.perm)
def _perm(n: int, k: Any = None) -> int:
    count = n if k is None else k
    if n < 0 or count < 0:
        raise ValueError
    return math.prod(range(n - count + 1, n + 1)) if count <= n else 0


@replaces(math.factorial)
def _factorial(n: int) -> int:
    return _perm(n)


@replaces(math.comb)
def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError
    result = 1 if k <= n else 0
    for taken in range(min(k, n - k)):
        result = result * (n - taken) // (taken + 1)
    return result


@replaces(math.log)
def _log(x: Any, base: Any = None) -> float:
    return math.log(float(x)) if base is None else math.log(float(x)) / math.log(float(base))


@replaces(math.isinf)
def _isinf(x: float) -> bool:
    return abs(float(x)) == math.inf


@replaces(math.isnan)
def _isnan(x: float) -> bool:
    return float(x) != float(x)


@replaces(math.isfinite)
def _isfinite(x: float) -> bool:
    return abs(float(x)) < math.inf


@replaces(math.isclose)
def _isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    a, b = float(a), float(b)
    if a == b or math.isinf(a) or math.isinf(b):
        return a == b
    gap = abs(b - a)
    return gap <= abs(rel_tol * b) or gap <= abs(rel_tol * a) or gap <= abs_tol


@replaces(math.modf)
def _modf(x: float) -> tuple[float, float]:
    fraction = math.fmod(x, 1.0)
    return fraction, math.copysign(x - fraction, x)


replaces(math.radians)(lambda x: x * (math.pi / 180))
replaces(math.degrees)(lambda x: x * (180 / math.pi))


@methods_of(float)
class _Float:
    def is_integer(self: Any) -> bool:
        return math.isfinite(self) and math.fmod(self, 1.0) == 0


replaces(operator.add)(lambda a, b: a + b)
replaces(operator.sub)(lambda a, b: a - b)
replaces(operator.mul)(lambda a, b: a * b)
replaces(operator.truediv)(lambda a, b: a / b)
replaces(operator.floordiv)(lambda a, b: a // b)
replaces(operator.mod)(lambda a, b: a % b)
replaces(operator.and_)(lambda a, b: a & b)
replaces(operator.or_)(lambda a, b: a | b)
replaces(operator.xor)(lambda a, b: a ^ b)
replaces(operator.lshift)(lambda a, b: a << b)
replaces(operator.rshift)(lambda a, b: a >> b)
replaces(operator.neg)(lambda a: -a)
replaces(operator.not_)(lambda a: not a)
replaces(operator.eq)(lambda a, b: a == b)
replaces(operator.ne)(lambda a, b: a != b)
replaces(operator.lt)(lambda a, b: a < b)
replaces(operator.le)(lambda a, b: a <= b)
replaces(operator.gt)(lambda a, b: a > b)
replaces(operator.ge)(lambda a, b: a >= b)
replaces(operator.getitem)(lambda a, b: a[b])
replaces(operator.contains)(lambda a, b: b in a)
