"""A value while compiling: its type, and the LLVM operands that hold it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from outplay.compiler.analysis.records import make_record
from outplay.compiler.analysis.types import (
    ADDRESS,
    BOOL,
    FLOAT,
    Atom,
    Const,
    Float,
    Frozen,
    Int,
    Origin,
    Ref,
    Static,
    Tuple,
    Type,
    Union,
    parts_of,
)
from outplay.compiler.codegen.ir import float_literal, int_literal
from outplay.compiler.prelude.registry import MODELLED

UNKNOWN = object()


@dataclass(frozen=True, eq=False)
class Value:
    type: Type
    parts: tuple[str, ...] = ()

    @property
    def ir(self) -> str:
        return self.parts[0]

    @property
    def range(self) -> Int:
        assert isinstance(self.type, Int)
        return self.type

    @property
    def items(self) -> list[Value]:
        """The items of a tuple, or each member of a union as if it were the one present."""
        assert isinstance(self.type, Tuple | Union)
        is_tuple = isinstance(self.type, Tuple)
        items, start = [], 0 if is_tuple else 1
        for type_ in self.type.items if isinstance(self.type, Tuple) else self.type.members:
            end = start + len(ir_types(type_))
            items.append(Value(type_, self.parts[start:end]))
            start = end
        return items


def ir_types(type_: Type) -> tuple[str, ...]:
    match type_:
        case Int():
            return (f"i{type_.bits}",)
        case Atom():
            return ("i64",)
        case Ref() | Frozen():
            return ("ptr",)
        case Float():
            return ("double",)
        case Tuple():
            return tuple(part for item in type_.items for part in ir_types(item))
        case Union():
            return ("i8", *(part for member in type_.members for part in ir_types(member)))
    return ("i1",) if type_ is BOOL else ("ptr",) if type_ is ADDRESS else ()


TRUE = Value(BOOL, ("true",))
FALSE = Value(BOOL, ("false",))


def boolean(operand: str) -> Value:
    return Value(BOOL, (operand,))


def integer(number: int) -> Value:
    type_ = Int(number, number)
    return Value(type_, (int_literal(number, type_.bits),))


def real(number: float) -> Value:
    return Value(
        Float(number, number) if math.isfinite(number) else FLOAT, (float_literal(number),)
    )


def tuple_of(items: Iterable[Value], cls: type = tuple) -> Value:
    items = list(items)
    parts = tuple(part for item in items for part in item.parts)
    return Value(Tuple(tuple(item.type for item in items), cls), parts)


def known(value: Value) -> Any:
    """The Python object, if it is known while compiling; otherwise `UNKNOWN`."""
    match type_ := value.type:
        case Int() if type_.low == type_.high:
            return type_.low
        case Float() if type_.low == type_.high and (type_.low or value.ir == float_literal(0.0)):
            return 0.0 + type_.low
        case Atom() if len(type_.symbols) == 1:
            return type_.ordered[0].value
        case Const():
            return type_.value
        case Tuple() if not (type_.cls.__module__.startswith("outplay.") or _is_method(type_)):
            items = [known(item) for item in value.items]
            if not any(item is UNKNOWN for item in items) and (type_.cls is not range or items[2]):
                return make_record(type_.cls, items)
        case _ if type_ is BOOL and value.ir in ("true", "false"):
            return value.ir == "true"
    return UNKNOWN


def _is_method(type_: Tuple) -> bool:
    return type_.cls.__name__ == "method"


def origins_of(values: Iterable[Value]) -> frozenset[Origin]:
    constants = [part for v in values for part in parts_of(v.type) if isinstance(part, Const)]
    return frozenset().union(*(constant.origins for constant in constants))


def layout_class(type_: Type) -> type:
    """The class whose methods serve a value: for a dict, the prelude's model of one."""
    match type_:
        case Int():
            return int
        case Float():
            return float
        case Atom():
            return type(type_.ordered[0].value)
        case Tuple() | Frozen():
            return type_.cls
        case Ref():
            return type_.box.cls
        case Const():
            return type(type_.value)
        case Static():
            return type(type_.thing)
    return bool if type_ is BOOL else object


def python_class(type_: Type) -> type:
    """`type(value)` as CPython would give it, for a type that isn't a mixture of classes."""
    cls = layout_class(type_)
    return MODELLED.get(cls, cls)
