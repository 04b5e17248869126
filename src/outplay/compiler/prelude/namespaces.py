"""An object's `__dict__`, and the builtins on an object's identity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.prelude.primitives import MISSING, assume, matches, unsupported
from outplay.compiler.prelude.registry import replaces


def get_own(instance: Any, name: str, default: Any) -> Any:
    raise NotImplementedError


def put_own(instance: Any, name: str, value: Any) -> None:
    raise NotImplementedError


def own_items(instance: Any) -> Iterator[tuple[str, Any]]:
    """The loop's body is compiled once for each attribute."""
    raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Namespace:
    owner: Any

    def __getitem__(self, name: str) -> Any:
        value = get_own(self.owner, name, MISSING)
        if value is MISSING:
            raise KeyError
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        put_own(self.owner, name, value)

    def __contains__(self, name: str) -> bool:
        return get_own(self.owner, name, MISSING) is not MISSING

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in own_items(self.owner))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, Namespace | dict):
            return NotImplemented
        return len(self) == len(other) and all(
            name in other and matches(value, other[name]) for name, value in self.items()
        )

    def get(self, name: str, default: Any = None) -> Any:
        return get_own(self.owner, name, default)

    def keys(self) -> Iterator[str]:
        return self.__iter__()

    def values(self) -> Iterator[Any]:
        return (value for _, value in own_items(self.owner))

    def items(self) -> Iterator[tuple[str, Any]]:
        return own_items(self.owner)

    def update(self, other: Any = (), **more: Any) -> None:
        for name, value in other.items() if hasattr(other, "items") else other:
            put_own(self.owner, name, value)
        for name in more:
            put_own(self.owner, name, more[name])

    def copy(self) -> Any:
        return Copied(shallow_clone(self.owner))


@dataclass(frozen=True, eq=False)
class Copied(Namespace):
    """That of a copy of the object, which keeps each attribute's type apart as a dict wouldn't."""


def shallow_clone(instance: Any) -> Any:
    raise NotImplementedError


@replaces(vars)
def _vars(instance: Any) -> Namespace:
    return Namespace(instance)


def replace_all(instance: Any, namespace: Any) -> None:
    if not isinstance(namespace, Copied):
        unsupported("giving an object a `__dict__` that something else holds", "assign a copy()")
    for name, _ in own_items(instance):
        assume(name in namespace, "replacing a `__dict__` with one that lacks some attribute")
    Namespace(instance).update(namespace)


@dataclass(frozen=True, eq=False)
class Identity:
    """What `id` gives. It only tells objects apart."""

    of: Any

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, int):
            unsupported("comparing an id() with a number", "compare objects with `is`")
        return isinstance(other, Identity) and self.of is other.of

    def __hash__(self) -> int:
        """Never run. Having it lets an id be a key."""
        return 0


@replaces(id)
def _id(instance: Any) -> Identity:
    return Identity(instance)
