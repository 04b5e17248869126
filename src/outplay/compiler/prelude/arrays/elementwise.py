"""Arithmetic, comparisons and logic, cell by cell. NumPy is asked for each result's dtype."""

import math
import operator
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import cells, indexing
from outplay.compiler.prelude.arrays.kinds import (
    BOOL,
    FLOAT,
    INT,
    OBJECT,
    SCALARS,
    SINGLE,
    kind_for,
    member,
)
from outplay.compiler.prelude.arrays.primitives import at, indexes, kind_of, view
from outplay.compiler.prelude.library import usually
from outplay.compiler.prelude.primitives import MISSING, assume, each_class, unsupported
from outplay.compiler.prelude.registry import pure, replaces

_BY_ZERO = "dividing a NumPy number by zero"


def _divide(a: Any, b: Any) -> Any:
    return a / b if usually(b != 0, _BY_ZERO) else a * math.copysign(1.0, b) * math.inf


def _dividing(function: Any) -> Any:
    def divide(a: Any, b: Any) -> Any:
        if usually(b != 0, _BY_ZERO):
            return function(a, b)
        assume(not isinstance(a, float), _BY_ZERO)
        return 0

    return divide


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


def _log2(a: Any) -> float:
    """Elsewhere NumPy's last bit depends on the processor."""
    whole = int(a)
    assume(
        whole == a and whole > 0 and whole.bit_count() == 1,
        "np.log2() of a number that isn't a power of 2",
    )
    return float(whole.bit_length() - 1)


def _rounding(function: Any) -> Any:
    def rounded(a: Any) -> Any:
        is_small = isinstance(a, float) and abs(a) < 2**52
        return math.copysign(function(a), a) if is_small else a

    return rounded


def _invert(a: Any) -> Any:
    return not a if isinstance(a, bool) else ~a


_ARITHMETIC: dict[str, Any] = {
    "add": (np.add, operator.add),
    "sub": (np.subtract, operator.sub),
    "mul": (np.multiply, operator.mul),
    "truediv": (np.true_divide, _divide),
    "floordiv": (np.floor_divide, _dividing(operator.floordiv)),
    "mod": (np.remainder, _dividing(operator.mod)),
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
    np.gcd: math.gcd,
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
    np.log2: ("", _log2),
    np.fabs: ("", abs),
    np.floor: ("", _rounding(math.floor)),
    np.ceil: ("", _rounding(math.ceil)),
    np.trunc: ("", _rounding(math.trunc)),
    np.rint: ("", _rounding(round)),
    np.isnan: ("", math.isnan),
    np.isinf: ("", math.isinf),
    np.isfinite: ("", math.isfinite),
    np.bitwise_count: ("", lambda a: int(a).bit_count()),
}


OPERATIONS: dict[Any, tuple[Any, Any, bool]] = {}
"""For each replacement: its ufunc, its function of two cells, and whether they are swapped."""

_ON_OBJECTS = {np.add, np.subtract, np.multiply, np.negative, np.absolute} | {
    ufunc for ufunc, _ in _COMPARISONS.values()
}


def _example(kind: Any) -> Any:
    """Python's own numbers adapt to the other operand's dtype."""
    return kind(1) if kind in (bool, int, float, str) else np.ones(1, kind.dtype)


@pure
def result_kind(ufunc: Any, *kinds: Any) -> Any:
    if OBJECT in kinds and ufunc not in _ON_OBJECTS:
        return None
    try:
        dtype = ufunc(*map(_example, kinds)).dtype
    except TypeError:
        return None
    return None if dtype.kind == "U" else kind_for(dtype)


@pure
def common_kind(*kinds: Any) -> Any:
    if len({kind is str or getattr(kind, "letter", "") == "U" for kind in kinds}) > 1:
        return OBJECT if OBJECT in kinds else None
    return kind_for(np.result_type(*[np.str_ if kind is str else _example(kind) for kind in kinds]))


@pure
def working_kind(kind: Any, *kinds: Any) -> Any:
    """The kind of float that the operands become first, if any."""
    common = common_kind(*kinds)
    if kind is BOOL and any(one in (float, FLOAT, SINGLE) for one in kinds):
        kind = common
    return kind if kind in (FLOAT, SINGLE) else None


def checked(kind: Any) -> Any:
    if kind is None:
        unsupported("this operation on these dtypes", "convert with astype() first")
    return kind


def _combined(function: Any, kind: Any, working: Any, a: Any, b: Any) -> Any:
    if working is None:
        return cells.wrapped(kind, function(a, b))
    return cells.cast(kind, function(cells.cast(working, a), cells.cast(working, b)))


def _binary(ufunc: Any, function: Any, a: Any, b: Any) -> Any:
    if kind_of(a) is not None and kind_of(b) is not None:
        return _on_arrays(ufunc, function, a, b)
    first, second = _operand(a), _operand(b)
    return each_class(
        lambda x: each_class(lambda y: _on_arrays(ufunc, function, x, y), second), first
    )


def _on_arrays(ufunc: Any, function: Any, a: Any, b: Any) -> Any:
    kind = checked(result_kind(ufunc, kind_of(a), kind_of(b)))
    working = working_kind(kind, kind_of(a), kind_of(b))
    if kind is SINGLE and ufunc is np.floor_divide:
        unsupported("// on float32", "convert with astype() first")
    if kind.letter in "iu":
        _check_fit(kind, a)
        _check_fit(kind, b)
    if not isinstance(a, np.ndarray) and not isinstance(b, np.ndarray):
        return kind(_combined(function, kind, working, cells.plain(a), cells.plain(b)))
    if not isinstance(b, np.ndarray):
        array, number = view(a), cells.plain(b)
        return cells.result(
            kind, array._shape, lambda n: _combined(function, kind, working, at(array, n), number)
        )
    shape = cells.joint_shape(shape_of(a), shape_of(b))
    left, right = spread(a, shape), spread(b, shape)
    return cells.result(
        kind,
        shape,
        lambda at: _combined(function, kind, working, cell_of(left, at), cell_of(right, at)),
    )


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
    def call(a: Any, b: Any, out: Any = None) -> Any:
        made = each_class(with_first, a, b)
        return made if out is None else _stored(made, out)


def _register_operator(name: str, ufunc: Any, function: Any) -> None:
    @member(f"__{name}__")
    def forward(self: Any, other: Any) -> Any:
        if isinstance(self, np.generic) and isinstance(other, list | tuple | str) and name == "mul":
            return other * self.__index__()  # type: ignore[attr-defined]
        return _binary(ufunc, function, self, other)

    @member(f"__r{name}__")
    def reflected(self: Any, other: Any) -> Any:
        return _binary(ufunc, function, other, self)

    OPERATIONS[forward], OPERATIONS[reflected] = (ufunc, function, False), (ufunc, function, True)

    @member(f"__i{name}__", of=[np.ndarray])
    def in_place(self: Any, other: Any) -> Any:
        return each_class(_stored, _binary(ufunc, function, self, other), self)


def _stored(made: Any, target: Any) -> Any:
    if not _may_store(kind_of(made), kind_of(target)):
        raise TypeError
    if len(shape_of(made)) > len(shape_of(target)):
        raise ValueError
    indexing.assign(target, made if kind_of(made) is kind_of(target) else made.astype(target.dtype))
    return target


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

    OPERATIONS[compare] = ufunc, function, False


def _register_unary(ufunc: Any, name: str, function: Any) -> None:
    def apply(value: Any) -> Any:
        return each_class(on_one, _operand(value))

    def on_one(value: Any) -> Any:
        kind, shape = checked(result_kind(ufunc, kind_of(value))), shape_of(value)
        source = spread(value, shape)
        return cells.result(
            kind, shape, lambda at: cells.wrapped(kind, function(cell_of(source, at)))
        )

    member(name)(apply)
    replaces(ufunc)(apply)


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
    return cells.converted(value, None) if kind_of(value) is None else value


def _sized(value: Any) -> Any:
    """A string's length decides the dtype of what is made from it."""
    return cells.as_view(value) if kind_of(value) in (None, str) else value


@replaces(np.where)
def _where(condition: Any, x: Any = MISSING, y: Any = MISSING) -> Any:
    if x is MISSING and y is MISSING:
        return indexing.nonzero(condition)
    condition, x, y = _sized(condition), _sized(x), _sized(y)
    kind = checked(common_kind(kind_of(x), kind_of(y)))
    shape = cells.joint_shape(shape_of(condition), cells.joint_shape(shape_of(x), shape_of(y)))
    test, yes, no = spread(condition, shape), spread(x, shape), spread(y, shape)
    chosen = (cell_of(yes, at) if cell_of(test, at) else cell_of(no, at) for at in indexes(shape))
    return cells.build(kind, shape, (cells.cast(kind, cell) for cell in chosen))


@replaces(np.clip)
@member("clip")
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


@replaces(np.isin)
def _isin(element: Any, test_elements: Any, *, invert: bool = False) -> Any:
    array, wanted = cells.as_view(element), cells.as_view(test_elements)
    checked(common_kind(kind_of(array), kind_of(wanted)))
    found = ((cell in cells.values(wanted)) != bool(invert) for cell in cells.values(array))
    return cells.build(BOOL, array._shape, found)


if hasattr(np, "in1d"):  # until NumPy 2.4
    replaces(np.in1d)(lambda ar1, ar2, invert=False: np.isin(ar1, ar2, invert=invert).ravel())


@replaces(np.isclose)
def _isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    x, y = _operand(a), np.multiply(b, 1.0) if type(b) not in (int, float) else float(b)
    assume(
        not np.isnan(y).any() and not np.isinf(y).any(), "isclose() to a number that isn't finite"
    )
    return np.less_equal(abs(x - y), atol + rtol * abs(y)) | np.equal(x, y)


replaces(np.allclose)(lambda a, b, rtol=1e-5, atol=1e-8: bool(np.isclose(a, b, rtol, atol).all()))


@replaces(np.round, np.around)
@member("round")
def _round(a: Any, decimals: int = 0) -> Any:
    array = _operand(a) if not isinstance(a, int | float) else cells.as_view(a)[()]
    assume(0 <= decimals <= 9 and kind_of(array) is not BOOL, "round() to so many digits")
    if kind_of(array).letter != "f":
        return array.copy()
    scale = float(10**decimals)
    return np.rint(array * scale) / scale


member("__round__", of=SCALARS)(lambda self, ndigits: _round(self, ndigits))


@replaces(np.nan_to_num)
def _nan_to_num(x: Any, *, nan: float = 0.0) -> Any:
    array = cells.as_view(x)
    assume(not np.isinf(array).any(), "nan_to_num() of an infinite number")
    kind = kind_of(array)
    return cells.result(
        kind,
        array._shape,
        lambda n: at(array, n) if at(array, n) == at(array, n) else cells.cast(kind, nan),
    )


@replaces(np.select)
def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    conditions, choices = np.array(condlist), np.array(choicelist)
    is_plain = kind_of(conditions) is BOOL and kind_of(choices) in (INT, FLOAT)
    assume(is_plain and len(conditions) == len(choices), "np.select() of such choices")
    made = np.where(conditions[-1], choices[-1], default)
    for n in range(len(choices) - 2, -1, -1):
        made[...] = np.where(conditions[n], choices[n], made)
    return made


@replaces(np.vectorize)
def _vectorize(pyfunc: Any) -> Any:
    def on_each(a: Any) -> Any:
        array = cells.as_view(a)
        assume(array.size > 0, "np.vectorize() of nothing")
        kind = kind_of(cells.as_view(pyfunc(array.flat[0])))
        if kind.letter == "U":
            unsupported("np.vectorize() of a function that gives text", "use a comprehension")
        found = (cells.cast(kind, cells.plain(pyfunc(cell))) for cell in cells.values(array))
        return cells.build(kind, array._shape, found)

    return on_each
