"""Complex numbers, which some games use as coordinates."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import Any, ClassVar

from outplay.compiler.prelude.library import library_hypot
from outplay.compiler.prelude.primitives import assume, each_class
from outplay.compiler.prelude.registry import models, replaces

_KEEPS_REALS = sys.version_info >= (3, 14)
"""Whether a real operand has no imaginary part, rather than one of zero. Zeros' signs can tell."""


@models(complex)
@dataclass(frozen=True, eq=False)
class Complex:
    _real: float
    _imag: float
    is_scalar: ClassVar[bool] = True

    @classmethod
    def from_python(cls, number: complex) -> Complex:
        return cls(number.real, number.imag)

    def to_python(self) -> complex:
        return complex(self._real, self._imag)

    def real(self) -> float:
        return self._real

    def imag(self) -> float:
        return self._imag

    def conjugate(self) -> Complex:
        return Complex(self._real, -self._imag)

    def __neg__(self) -> Complex:
        return Complex(-self._real, -self._imag)

    def __bool__(self) -> bool:
        return self._real != 0 or self._imag != 0

    def __abs__(self) -> float:
        return library_hypot(self._real, self._imag)


@replaces(complex)
def _complex(real: Any = 0, imag: Any = 0) -> Complex:
    assume(not isinstance(real, str), "complex() of text")
    return Complex(float(real), float(imag))


def _sum(a: Any, b: Any, sign: float) -> Complex:
    if _KEEPS_REALS and not (isinstance(a, complex) and isinstance(b, complex)):
        return Complex(a.real + sign * b.real, a.imag if isinstance(a, complex) else sign * b.imag)
    return Complex(a.real + sign * b.real, a.imag + sign * b.imag)


def _product(a: Any, b: Any) -> Complex:
    if _KEEPS_REALS and not (isinstance(a, complex) and isinstance(b, complex)):
        return Complex(a.real * b.real, a.imag * b if isinstance(a, complex) else a * b.imag)
    p, q, r, s = float(a.real), float(a.imag), float(b.real), float(b.imag)
    # CPython's compiler may fuse these steps, which can't matter if nothing is rounded.
    is_exact = all(abs(x) < 2**16 and x * 256 == math.floor(x * 256) for x in [p, q, r, s])
    assume(is_exact, "a product of complex numbers that rounds")
    return Complex(p * r - q * s, p * s + q * r)


@replaces(complex.__truediv__)
def _quotient(number: Any, divisor: Any) -> Complex:
    assume(isinstance(divisor, int | float) and divisor > 0, "dividing a complex number by this")
    if _KEEPS_REALS:
        return Complex(number.real / divisor, number.imag / divisor)
    return Complex(
        (number.real + number.imag * 0.0) / divisor, (number.imag - number.real * 0.0) / divisor
    )


def _register(name: str, function: Any) -> None:
    def with_one(other: Any, number: Any) -> Any:
        assume(not hasattr(other, "dtype"), "mixing complex numbers with NumPy's")
        return (
            function(number, other) if isinstance(other, int | float | complex) else NotImplemented
        )

    replaces(vars(complex)[name])(lambda number, other: each_class(with_one, other, number))


_register("__add__", lambda a, b: _sum(a, b, 1.0))
_register("__radd__", lambda a, b: _sum(b, a, 1.0))
_register("__sub__", lambda a, b: _sum(a, b, -1.0))
_register("__rsub__", lambda a, b: _sum(b, a, -1.0))
_register("__mul__", _product)
_register("__rmul__", lambda a, b: _product(b, a))
_register("__eq__", lambda a, b: a.real == b.real and a.imag == b.imag)
