"""Arithmetic, comparisons and logic, cell by cell. NumPy is asked for each result's dtype."""

import math
import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, indexing
from outplay.compiler.prelude.arrays.kinds import BOOL, FLOAT, KINDS, TEXT, member
from outplay.compiler.prelude.arrays.primitives import at, kind_of, view
from outplay.compiler.prelude.primitives import assume, each_class, unsupported
from outplay.compiler.prelude.registry import pure, replaces


def _divisor(number: Any) -> Any:
    assume(number != 0, "dividing a NumPy number by zero")
    return number


def _shift(count: int) -> int:
    assume(0 <= count < 64, "shifting a NumPy number by 64 bits or more")
    return count & 63


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, float):
        assume(exponent == 2, "a NumPy float to a power other than 2")
        return base * base
    assume(0 <= exponent < 64, cells.OVERFLOW)
    return base**exponent


def _larger(a: Any, b: Any) -> Any:
    return a if a > b or a != a else b


def _smaller(a: Any, b: Any) -> Any:
    return a if a < b or a != a else b


def _sign(a: Any) -> Any:
    return a if isinstance(a, float) and math.isnan(a) else (a > 0) - (a < 0)


def _root(a: Any) -> float:
    assume(a >= 0, "the square root of a negative number")
    return math.sqrt(a)


def _invert(a: Any) -> Any:
    return not a if isinstance(a, bool) else ~a


_ARITHMETIC: dict[str, Any] = {
    "add": (np.add, operator.add),
    "sub": (np.subtract, operator.sub),
    "mul": (np.multiply, operator.mul),
    "truediv": (np.true_divide, lambda a, b: a / _divisor(b)),
    "floordiv": (np.floor_divide, lambda a, b: a // _divisor(b)),
    "mod": (np.remainder, lambda a, b: a % _divisor(b)),
    "pow": (np.power, _power),
    "lshift": (np.left_shift, lambda a, b: a << _shift(b)),
    "rshift": (np.right_shift, lambda a, b: a >> _shift(b)),
    "and": (np.bitwise_and, operator.and_),
    "or": (np.bitwise_or, operator.or_),
    "xor": (np.bitwise_xor, operator.xor),
}
_COMPARISONS: dict[str, Any] = {
    "eq": (np.equal, operator.eq),
    "ne": (np.not_equal, operator.ne),
    "lt": (np.less, operator.lt),
    "le": (np.less_equal, operator.le),
    "gt": (np.greater, operator.gt),
    "ge": (np.greater_equal, operator.ge),
}
_OTHER_BINARY: dict[Any, Any] = {
    np.logical_and: lambda a, b: bool(a) & bool(b),
    np.logical_or: lambda a, b: bool(a) | bool(b),
    np.logical_xor: lambda a, b: bool(a) ^ bool(b),
    np.maximum: _larger,
    np.minimum: _smaller,
}
_UNARY: dict[Any, Any] = {
    np.negative: ("__neg__", operator.neg),
    np.positive: ("__pos__", lambda a: a),
    np.absolute: ("__abs__", abs),
    np.invert: ("__invert__", _invert),
    np.logical_not: ("", operator.not_),
    np.sign: ("", _sign),
    np.sqrt: ("", _root),
    np.square: ("", lambda a: a * a),
}


def _example(kind: Any) -> Any:
    """Python's own numbers adapt to the other operand's dtype."""
    return kind(1) if kind in (bool, int, float, str) else np.ones(1, kind.dtype)


@pure
def _result_kind(ufunc: Any, *kinds: Any) -> Any:
    try:
        return KINDS.get(ufunc(*map(_example, kinds)).dtype)
    except TypeError:
        return None


@pure
def common_kind(*kinds: Any) -> Any:
    if TEXT in kinds or str in kinds:
        return TEXT
    return KINDS.get(np.result_type(*map(_example, kinds)))


def _kind_from(kind: Any) -> Any:
    if kind is None:
        unsupported("this operation on these dtypes", "convert with astype() first")
    return kind


def fitted(kind: Any, cell: Any) -> Any:
    """Unsigned results wrap, as bitboards expect. A signed one that would is left to NumPy."""
    return cell & kind.high if kind.letter == "u" else cells.cast(kind, cell)


def _combined(function: Any, kind: Any, in_floats: bool, a: Any, b: Any) -> Any:
    return fitted(kind, function(float(a), float(b)) if in_floats else function(a, b))


def _binary(ufunc: Any, function: Any, a: Any, b: Any) -> Any:
    if kind_of(a) is None or kind_of(b) is None:
        a, b = cells.as_view(a), cells.as_view(b)
    kind = _kind_from(_result_kind(ufunc, kind_of(a), kind_of(b)))
    in_floats = kind is FLOAT or (kind is BOOL and _is_float(a, b))
    if kind is not BOOL and kind is not FLOAT:
        _check_fit(kind, a)
        _check_fit(kind, b)
    if not isinstance(a, np.ndarray) and not isinstance(b, np.ndarray):
        return kind(_combined(function, kind, in_floats, cells.plain(a), cells.plain(b)))
    if not isinstance(b, np.ndarray):
        array, number = view(a), cells.plain(b)
        return cells.result(
            kind, array._shape, lambda n: _combined(function, kind, in_floats, at(array, n), number)
        )
    shape = cells.joint_shape(shape_of(a), shape_of(b))
    left, right = spread(a, shape), spread(b, shape)
    return cells.result(
        kind,
        shape,
        lambda at: _combined(function, kind, in_floats, cell_of(left, at), cell_of(right, at)),
    )


def _is_float(a: Any, b: Any) -> bool:
    return kind_of(a) in (FLOAT, float) or kind_of(b) in (FLOAT, float)


def _check_fit(kind: Any, value: Any) -> None:
    if isinstance(value, int):
        assume(kind.low <= value <= kind.high, cells.OVERFLOW)


def shape_of(value: Any) -> Any:
    return view(value)._shape if isinstance(value, np.ndarray) else ()


def spread(value: Any, shape: Any) -> Any:
    """What `cell_of` reads from."""
    if isinstance(value, np.ndarray):
        return cells.stretched(view(value), shape)
    return cells.plain(value)


def cell_of(source: Any, index: Any) -> Any:
    return at(source, index) if isinstance(source, np.ndarray) else source


def _register_binary(ufunc: Any, function: Any) -> None:
    def with_second(b: Any, a: Any) -> Any:
        return _binary(ufunc, function, a, b)

    def with_first(a: Any, b: Any) -> Any:
        return each_class(with_second, b, a)

    @replaces(ufunc)
    def call(a: Any, b: Any) -> Any:
        return each_class(with_first, a, b)


def _register_operator(name: str, ufunc: Any, function: Any) -> None:
    @member(f"__{name}__")
    def forward(self: Any, other: Any) -> Any:
        if isinstance(self, np.generic) and isinstance(other, list | tuple | str) and name == "mul":
            return other * self.__index__()  # type: ignore[attr-defined]
        return _binary(ufunc, function, self, other)

    @member(f"__r{name}__")
    def reflected(self: Any, other: Any) -> Any:
        return _binary(ufunc, function, other, self)

    @member(f"__i{name}__", of=[np.ndarray])
    def in_place(self: Any, other: Any) -> Any:
        made = _binary(ufunc, function, self, other)
        if not _may_store(kind_of(made), kind_of(self)):
            raise TypeError
        indexing.assign(self, made)
        return self


@pure
def _may_store(source: Any, target: Any) -> bool:
    return bool(np.can_cast(source.dtype, target.dtype, "same_kind"))


def _register_comparison(name: str, ufunc: Any, function: Any) -> None:
    @member(f"__{name}__")
    def compare(self: Any, other: Any) -> Any:
        if isinstance(self, np.generic):
            if isinstance(other, int | np.integer) and not isinstance(self, float):
                return BOOL(function(self._value, cells.plain(other)))  # type: ignore[attr-defined]
            if not isinstance(other, int | float | list | tuple | np.generic | np.ndarray):
                return NotImplemented
        return _binary(ufunc, function, self, other)


def _register_unary(ufunc: Any, name: str, function: Any) -> None:
    def apply(value: Any) -> Any:
        if kind_of(value) is None:
            value = cells.as_view(value)
        kind, shape = _kind_from(_result_kind(ufunc, kind_of(value))), shape_of(value)
        source = spread(value, shape)
        return cells.result(kind, shape, lambda at: fitted(kind, function(cell_of(source, at))))

    member(name)(apply)
    replaces(ufunc)(lambda value: each_class(apply, value))


for _name, (_ufunc, _function) in (_ARITHMETIC | _COMPARISONS).items():
    (_register_operator if _name in _ARITHMETIC else _register_comparison)(_name, _ufunc, _function)
    _register_binary(_ufunc, _function)
for _ufunc, _function in _OTHER_BINARY.items():
    _register_binary(_ufunc, _function)
for _ufunc, (_name, _function) in _UNARY.items():
    _register_unary(_ufunc, _name, _function)


@member("__divmod__")
def _divmod(self: Any, other: Any) -> Any:
    return self // other, self % other


def _operand(value: Any) -> Any:
    return cells.as_view(value) if kind_of(value) is None else value


@replaces(np.where)
def _where(condition: Any, x: Any = None, y: Any = None) -> Any:
    if x is None and y is None:
        return indexing.nonzero(condition)
    condition, x, y = _operand(condition), _operand(x), _operand(y)
    kind = _kind_from(common_kind(kind_of(x), kind_of(y)))
    shape = cells.joint_shape(shape_of(condition), cells.joint_shape(shape_of(x), shape_of(y)))
    if len(shape) == 0:
        unsupported("np.where() of single numbers", "write `x if condition else y`")
    test, yes, no = spread(condition, shape), spread(x, shape), spread(y, shape)
    return cells.result(
        kind,
        shape,
        lambda at: cells.cast(kind, cell_of(yes, at) if cell_of(test, at) else cell_of(no, at)),
    )


@replaces(np.clip)
@member("clip")
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


@replaces(np.isin)
def _isin(element: Any, test_elements: Any) -> Any:
    array, wanted = cells.as_view(element), cells.as_view(test_elements)
    return cells.result(BOOL, array._shape, lambda index: at(array, index) in cells.values(wanted))
