"""Teaches Numba the types and calls of `language.py`.

A call to a routine becomes a plain C call to its symbol, so each routine is compiled once, on its
own, and recursion needs nothing special.
"""

import importlib
import operator
import typing
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, imputils
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import models, register_model, typeof_impl

from outplay.native.language import (
    ROUTINES,
    Pointer,
    Routine,
    Vector,
    Wide,
    WideConstant,
    signature_of,
)

types: Any = importlib.import_module("numba.core.types")  # its stubs lack half of its names

_WORD, _WIDE = ir.IntType(64), ir.IntType(128)
_OPERATORS = operator.getitem, operator.setitem, operator.add, operator.sub, operator.mul


class _WideType(types.Type):  # type: ignore[misc]
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) else None


class _ClassType(types.Type):  # type: ignore[misc]
    def __init__(self, cls: Any) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__name__}")


class _VectorType(_ClassType):
    pass


class _PointerType(_ClassType):
    def can_convert_to(self, context: Any, other: Any) -> Any:
        widens = isinstance(other, _PointerType) and other.cls is Pointer
        return Conversion.safe if widens else None


_wide = _WideType("wide")
_SCALARS = {
    int: types.int64,
    float: types.float64,
    bool: types.boolean,
    type(None): types.none,
    Wide: _wide,
}


def numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if typing.get_origin(annotation) is tuple:
        return types.Tuple([numba_type(item) for item in typing.get_args(annotation)])
    return (_VectorType if issubclass(annotation, Vector) else _PointerType)(annotation)


def numba_signature(routine: Routine) -> Any:
    arguments, result = signature_of(routine.function)
    return templates.signature(numba_type(result), *map(numba_type, arguments.values()))


def declare(context: Any, module: Any, routine: Routine) -> Any:
    """The routine's C function in `module`."""
    signature = numba_signature(routine)
    returns = signature.return_type
    result = ir.VoidType() if returns == types.none else context.get_value_type(returns)
    kind = ir.FunctionType(result, [context.get_value_type(arg) for arg in signature.args])
    return cgutils.get_or_insert_function(module, kind, routine.symbol)


_known: set[Routine] = set()


def learn_routines() -> None:
    """Make every routine marked so far callable."""
    for routine in set(ROUTINES.values()) - _known:
        _known.add(routine)
        template = _template(routine, lambda _, routine=routine: numba_signature(routine))
        templates.infer_global(routine.function, types.Function(template))
        imputils.lower_builtin(routine, types.VarArg(types.Any))(_caller(routine))


def _template(key: Any, signature_for: Callable[..., Any]) -> Any:
    def generic(self: Any, arguments: Any, keywords: Any) -> Any:
        signature = signature_for(arguments)
        if signature is None or keywords:
            return None
        fits = len(arguments) == len(signature.args) and all(
            self.context.can_convert(given, wanted) not in (None, Conversion.unsafe)
            for given, wanted in zip(arguments, signature.args, strict=True)
        )
        return signature if fits else None

    return type("Template", (templates.AbstractTemplate,), {"key": key, "generic": generic})


def _caller(routine: Routine) -> Any:
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = builder.call(declare(context, builder.module, routine), arguments)
        return context.get_dummy_value() if signature.return_type == types.none else result

    return call


def _method(pointer: Any, name: str) -> Routine | None:
    return ROUTINES.get(getattr(pointer.cls, name)) if hasattr(pointer.cls, name) else None


def _fields(pointer: Any) -> Any:
    return getattr(pointer.cls, "fields", {})


class _Members(templates.AttributeTemplate):  # type: ignore[misc]
    key = _ClassType

    def generic_resolve(self, pointer: Any, name: str) -> Any:
        if name in _fields(pointer):
            return numba_type(_fields(pointer)[name].kind)
        key: object
        if name == "at":
            key, signature = "pointer.at", templates.signature(pointer, pointer, types.int64)
        elif routine := _method(pointer, name):
            key, signature = routine, numba_signature(routine)
        else:
            return None
        bound = templates.signature(signature.return_type, *signature.args[1:], recvr=pointer)
        return types.BoundFunction(_template(key, lambda _: bound), pointer)


def _field_address(context: Any, builder: Any, address: Any, field: Any) -> tuple[Any, Any]:
    stored = _WORD if field.kind is bool else context.get_value_type(numba_type(field.kind))
    return builder.bitcast(builder.gep(address, [_WORD(field.offset)]), stored.as_pointer()), stored


def _get_field(context: Any, builder: Any, pointer: Any, address: Any, name: str) -> Any:
    field = _fields(pointer)[name]
    place, stored = _field_address(context, builder, address, field)
    if pointer.cls.shared:
        value = builder.load_atomic(place, "monotonic", 8, typ=stored)
    else:
        value = builder.load(place, align=8, typ=stored)
    return builder.trunc(value, ir.IntType(1)) if field.kind is bool else value


def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    pointer, given = signature.args
    field = _fields(pointer)[name]
    place, _ = _field_address(context, builder, arguments[0], field)
    value = context.cast(builder, arguments[1], given, numba_type(field.kind))
    if field.kind is bool:
        value = builder.zext(value, _WORD)
    if pointer.cls.shared:
        builder.store_atomic(value, place, "monotonic", 8)
    else:
        builder.store(value, place, align=8)


def _at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    size = _WORD(signature.args[0].cls.item_size())
    return builder.gep(arguments[0], [builder.mul(arguments[1], size)])


def _define_operator(function: Any) -> None:
    name = f"__{function.__name__}__"

    def signature_for(arguments: Any) -> Any:
        routine = _method(arguments[0], name) if isinstance(arguments[0], _ClassType) else None
        return routine and numba_signature(routine)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        routine = _method(signature.args[0], name)
        assert routine is not None
        return _caller(routine)(context, builder, signature, arguments)

    templates.infer_global(function, types.Function(_template(function, signature_for)))
    imputils.lower_builtin(function, _ClassType, types.VarArg(types.Any))(call)


def _define_wide(function: Any, count: int, result: Any, emit: Callable[..., Any]) -> None:
    def signature_for(arguments: Any) -> Any:
        return templates.signature(result, *[_wide] * count) if _wide in arguments else None

    templates.infer_global(function, types.Function(_template(function, signature_for)))
    imputils.lower_builtin(function, *[_WideType] * count)(
        lambda context, builder, signature, arguments: emit(builder, *arguments)
    )


def _comparison(symbol: str) -> Any:
    return lambda builder, a, b: builder.icmp_signed(symbol, a, b)


def _extreme(symbol: str) -> Any:
    return lambda builder, a, b: builder.select(builder.icmp_signed(symbol, a, b), a, b)


def _register_pointers() -> None:
    register_model(_PointerType)(models.OpaqueModel)
    templates.infer_getattr(_Members)
    imputils.lower_getattr_generic(_PointerType)(_get_field)
    imputils.lower_setattr_generic(_PointerType)(_set_field)
    imputils.lower_builtin("pointer.at", _PointerType, types.Integer)(_at)
    imputils.lower_cast(_PointerType, _PointerType)(lambda c, b, source, target, value: value)
    for function in _OPERATORS:
        _define_operator(function)


def _vector_model(manager: Any, kind: Any) -> Any:
    number = ir.FloatType() if kind.cls.is_float else ir.IntType(16)
    return models.PrimitiveModel(manager, kind, ir.VectorType(number, kind.cls.lanes))


def _register_wide() -> None:
    register_model(_WideType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WIDE))
    typeof_impl.register(WideConstant)(lambda value, context: _wide)
    imputils.lower_constant(_WideType)(lambda c, b, kind, value: _WIDE(int(value)))
    imputils.lower_cast(types.Integer, _WideType)(
        lambda c, builder, source, target, value: builder.sext(value, _WIDE)
    )
    _define_wide(operator.neg, 1, _wide, ir.IRBuilder.neg)
    _define_wide(operator.add, 2, _wide, ir.IRBuilder.add)
    _define_wide(operator.sub, 2, _wide, ir.IRBuilder.sub)
    _define_wide(min, 2, _wide, _extreme("<"))
    _define_wide(max, 2, _wide, _extreme(">"))
    for name, symbol in dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=").items():
        _define_wide(getattr(operator, name), 2, types.boolean, _comparison(symbol))


_register_pointers()
_register_wide()
register_model(_VectorType)(_vector_model)
