"""`fractions.Fraction`, as a pair of ints in lowest terms."""

from __future__ import annotations

import fractions
import math
import operator
from dataclasses import dataclass
from typing import Any, ClassVar

from outplay.compiler.prelude.primitives import each_class, unsupported
from outplay.compiler.prelude.registry import models, replaces

_RATIONAL = (int, fractions.Fraction)


@models(fractions.Fraction)
@dataclass(frozen=True, eq=False)
class Fraction:
    _top: int
    _bottom: int
    is_scalar: ClassVar[bool] = True

    @classmethod
    def from_python(cls, number: fractions.Fraction) -> Fraction:
        return cls(number.numerator, number.denominator)

    def to_python(self) -> fractions.Fraction:
        return fractions.Fraction(self._top, self._bottom)

    def __bool__(self) -> bool:
        return self._top != 0

    def __int__(self) -> int:
        return self._top // self._bottom if self._top >= 0 else -(-self._top // self._bottom)

    __trunc__ = __int__

    def __neg__(self) -> Fraction:
        return Fraction(-self._top, self._bottom)

    def __abs__(self) -> Fraction:
        return Fraction(abs(self._top), self._bottom)

    def __str__(self) -> str:
        return str(self._top) if self._bottom == 1 else f"{self._top}/{self._bottom}"

    def __copy__(self) -> Fraction:
        return self


replaces(fractions.Fraction.numerator)(lambda number: number._top)
replaces(fractions.Fraction.denominator)(lambda number: number._bottom)
replaces(fractions.Fraction.__float__)(lambda number: number.numerator / number.denominator)


def _reduced(top: int, bottom: int) -> Fraction:
    if bottom == 0:
        raise ZeroDivisionError
    common = math.gcd(top, bottom) * (1 if bottom > 0 else -1)
    return Fraction(top // common, bottom // common)


@replaces(fractions.Fraction)
def _fraction(numerator: Any = 0, denominator: Any = 1) -> Any:
    if not isinstance(numerator, _RATIONAL) or not isinstance(denominator, _RATIONAL):
        unsupported("a Fraction of anything but ints and fractions", "pass two ints")
    return _reduced(*_crossed(numerator, denominator))


def _crossed(a: Any, b: Any) -> tuple[int, int]:
    """The numerators, over the product of the denominators."""
    return a.numerator * b.denominator, b.numerator * a.denominator


def _arithmetic(function: Any, a: Any, b: Any) -> Any:
    if isinstance(a, float) or isinstance(b, float):
        return function(float(a), float(b))
    if function is operator.mul:
        return _reduced(a.numerator * b.numerator, a.denominator * b.denominator)
    if function is operator.truediv:
        return _reduced(*_crossed(a, b))
    if function is operator.floordiv:
        return function(*_crossed(a, b))
    return _reduced(function(*_crossed(a, b)), a.denominator * b.denominator)


def _comparison(function: Any, a: Any, b: Any) -> Any:
    if isinstance(b, float):
        unsupported("comparing a Fraction with a float", "convert one of them")
    return function(*_crossed(a, b))


def _register(name: str, function: Any, apply: Any, is_reflected: bool) -> None:
    def with_one(other: Any, number: Any) -> Any:
        if hasattr(other, "dtype") or isinstance(other, complex):
            unsupported("mixing a Fraction with this kind of number", "convert it with int()")
        if not isinstance(other, (*_RATIONAL, float)):
            return NotImplemented
        return apply(function, other, number) if is_reflected else apply(function, number, other)

    replaces(getattr(fractions.Fraction, name))(lambda a, b: each_class(with_one, b, a))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod"):
    _register(f"__{_name}__", getattr(operator, _name), _arithmetic, False)
    _register(f"__r{_name}__", getattr(operator, _name), _arithmetic, True)
for _name in ("eq", "lt", "le", "gt", "ge"):
    _register(f"__{_name}__", getattr(operator, _name), _comparison, False)
