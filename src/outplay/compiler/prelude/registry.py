"""How the prelude says which builtin each of its functions and classes stands for."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

REPLACEMENTS: dict[Any, Any] = {}
"""From a builtin function, class or method to the Python function compiled in its place."""

MODELS: dict[type, Any] = {}
"""From a builtin class to the class that holds its instances' data in compiled code."""

MODELLED: dict[type, type] = {}
"""The reverse of `MODELS`."""

SETTLERS: list[Callable[..., Any]] = []
"""Each rewrites a union before it is packed, where two of its members can spell one value."""

PURE: set[Any] = set()
"""Functions that the compiler may run in CPython, to fold them or to make a table."""


APART: set[Any] = set()
"""Functions that are compiled once for each mix of types, and never expanded."""


def apart(function: T) -> T:
    """It may call itself with other types, and must return None."""
    APART.add(function)
    return function


ORDER_AWARE: set[tuple[str, str]] = set()
"""The files and names of functions whose variables are safe in a loop over a set."""


def order_aware(function: T) -> T:
    code = function.__code__  # type: ignore[attr-defined]
    ORDER_AWARE.add((code.co_filename, code.co_name))
    return function


def pure(function: T) -> T:
    PURE.add(function)
    return function


def replaces(*builtins: Any) -> Callable[[T], T]:
    def register(function: T) -> T:
        REPLACEMENTS.update(dict.fromkeys(builtins, function))
        return function

    return register


def methods_of(*builtins: type) -> Callable[[type[T]], type[T]]:
    """Each method of the class, inherited ones too, replaces the builtin's of the same name."""

    def register(cls: type[T]) -> type[T]:
        for builtin in builtins:
            for name, original in vars(builtin).items():
                if name not in ("__init__", "__new__", "__doc__", "__hash__") and any(
                    name in vars(base) for base in cls.__mro__[:-1]
                ):
                    REPLACEMENTS[original] = getattr(cls, name)
        return cls

    return register


def models(builtin: type) -> Callable[[type[T]], type[T]]:
    """Like `methods_of`, and the class holds the data. It needs `from_python` and `to_python`."""

    def register(cls: type[T]) -> type[T]:
        MODELS[builtin], MODELLED[cls] = cls, builtin
        return methods_of(builtin)(cls)

    return register


def is_value_model(cls: type) -> bool:
    """Whether instances of a builtin class are small enough to be held in registers at once."""
    return getattr(MODELS.get(cls), "is_scalar", False)
