"""The special methods of numbers, for when they are called by name, and their attributes."""

import math
import operator
from typing import Any

from outplay.compiler.prelude.primitives import each_class
from outplay.compiler.prelude.registry import replaces

_BINARY = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "floordiv")},
    **{name: getattr(operator, name) for name in ("mod", "pow", "lshift", "rshift", "xor")},
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "and": operator.and_,
    "or": operator.or_,
    "divmod": divmod,
}
_UNARY = {
    "__neg__": operator.neg,
    "__pos__": operator.pos,
    "__invert__": operator.invert,
    "__abs__": abs,
    "__bool__": bool,
    "__round__": round,
    "__trunc__": math.trunc,
    "__floor__": math.floor,
    "__ceil__": math.ceil,
    "conjugate": operator.pos,
    "real": operator.pos,
}


def _plain(number: Any, cls: type) -> Any:
    """Without what a subclass, such as an enum, does differently."""
    if cls is bool and isinstance(number, bool):
        return number
    return float.__float__(number) if isinstance(number, float) else operator.index(number)


def _register_binary(cls: type, name: str, function: Any, is_reflected: bool) -> None:
    accepted = (int, float) if cls is float else int

    def with_one(other: Any, number: Any) -> Any:
        if not isinstance(other, accepted):
            return NotImplemented
        mine, theirs = _plain(number, cls), _plain(other, cls)
        return function(theirs, mine) if is_reflected else function(mine, theirs)

    if name in vars(cls):
        replaces(vars(cls)[name])(lambda number, other: each_class(with_one, other, number))


def _register_unary(cls: type, name: str, function: Any) -> None:
    if name in vars(cls):
        replaces(vars(cls)[name])(lambda number, *rest: function(_plain(number, cls), *rest))


for _cls in (int, bool, float):
    for _name, _function in _BINARY.items():
        _register_binary(_cls, f"__{_name}__", _function, False)
        _register_binary(_cls, f"__r{_name}__", _function, True)
for _cls in (int, float):
    for _name, _function in _UNARY.items():
        _register_unary(_cls, _name, _function)
_register_unary(int, "__int__", operator.pos)
_register_unary(int, "__float__", float)
_register_unary(int, "numerator", operator.pos)
_register_unary(int, "denominator", lambda _: 1)
_register_unary(int, "imag", lambda _: 0)
_register_unary(int, "is_integer", lambda _: True)
_register_unary(float, "__int__", int)
_register_unary(float, "imag", lambda _: 0.0)
