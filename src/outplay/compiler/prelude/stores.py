"""The rarer containers: `OrderedDict`, mapping proxies, namespaces and `collections.abc`."""

from __future__ import annotations

import collections
import collections.abc
import gc
import operator
import types
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from outplay.compiler.prelude.dicts import Dict
from outplay.compiler.prelude.iterators import by_index
from outplay.compiler.prelude.ordering import require_order
from outplay.compiler.prelude.primitives import map_fixed, matches, unsupported
from outplay.compiler.prelude.registry import models, replaces


@models(collections.OrderedDict)
class OrderedDict(Dict):
    def to_python(self) -> Any:
        return collections.OrderedDict(super().to_python())

    def _empty_like(self) -> Any:
        return OrderedDict()

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, collections.OrderedDict):
            return list(self.items()) == list(other.items())
        return Dict.__eq__(self, other)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        if not self:
            raise KeyError
        require_order(self)
        key = self._keys[-1 if last else 0]
        return key, self.pop(key)

    def move_to_end(self, key: Any, last: bool = True) -> None:
        self[key] = self.pop(key)
        for other in [] if last else self._keys[:-1]:
            self[other] = self.pop(other)


@replaces(collections.OrderedDict)
def _ordered_dict(entries: Any = ()) -> Any:
    made = OrderedDict()
    made.update(entries)
    return made


@models(types.MappingProxyType)
@dataclass(frozen=True, eq=False)
class MappingProxy:
    _mapping: Any
    is_scalar: ClassVar[bool] = True

    @classmethod
    def from_python(cls, proxy: Any) -> MappingProxy:
        return cls(gc.get_referents(proxy)[0])  # the only way to the mapping itself

    def to_python(self) -> Any:
        return types.MappingProxyType(self._mapping)

    def __len__(self) -> int:
        return len(self._mapping)

    def __iter__(self) -> Iterator[Any]:
        yield from self._mapping

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping

    def __getitem__(self, key: Any) -> Any:
        return self._mapping[key]

    def __eq__(self, other: Any) -> Any:
        return self._mapping == other

    def get(self, key: Any, default: Any = None) -> Any:
        return self._mapping.get(key, default)

    def keys(self) -> Any:
        return self._mapping.keys()

    def values(self) -> Any:
        return self._mapping.values()

    def items(self) -> Any:
        return self._mapping.items()

    def copy(self) -> Any:
        return self._mapping.copy()


replaces(types.MappingProxyType)(lambda mapping: MappingProxy(mapping))


class Namespace:
    """Its attributes are those of the `SimpleNamespace`."""

    has_public_attributes: ClassVar[bool] = True

    def __init__(self, entries: Any) -> None:
        map_fixed(lambda entry: setattr(self, entry[0], entry[1]), entries)

    @classmethod
    def from_python(cls, namespace: Any) -> Namespace:
        return cls(tuple(vars(namespace).items()))

    def to_python(self) -> Any:
        return types.SimpleNamespace(**vars(self))


models(types.SimpleNamespace)(Namespace)
replaces(types.SimpleNamespace)(lambda **entries: Namespace(entries.items()))

replaces(collections.Counter.__pos__)(lambda counts: counts + collections.Counter())
replaces(collections.Counter.__neg__)(lambda counts: collections.Counter() - counts)

_Sequence = collections.abc.Sequence
replaces(_Sequence.__iter__)(by_index)
replaces(_Sequence.__contains__)(lambda items, value: any(matches(x, value) for x in items))
replaces(_Sequence.__reversed__)(lambda items: (items[n] for n in reversed(range(len(items)))))
replaces(_Sequence.count)(lambda items, value: list(items).count(value))
replaces(_Sequence.index)(lambda items, value: list(items).index(value))


_Mapping = collections.abc.Mapping


@replaces(_Mapping.get)
def _get(mapping: Any, key: Any, default: Any = None) -> Any:
    try:
        return mapping[key]
    except KeyError:
        return default


@replaces(_Mapping.__contains__)
def _has(mapping: Any, key: Any) -> bool:
    try:
        mapping[key]
    except KeyError:
        return False
    return True


@dataclass(frozen=True, eq=False)
class _MappingView:
    mapping: Any
    entry: Any

    def __len__(self) -> int:
        return len(self.mapping)

    def __iter__(self) -> Iterator[Any]:
        for key in self.mapping:
            yield self.entry(self.mapping, key)

    def __eq__(self, other: Any) -> Any:
        unsupported("comparing a view of a Mapping", "make a set of it")


replaces(_Mapping.keys)(lambda mapping: _MappingView(mapping, lambda _, key: key))
replaces(_Mapping.values)(lambda mapping: _MappingView(mapping, operator.getitem))
replaces(_Mapping.items)(lambda mapping: _MappingView(mapping, lambda own, key: (key, own[key])))

_Mutable = collections.abc.MutableSequence
replaces(_Mutable.append)(lambda items, value: items.insert(len(items), value))
replaces(_Mutable.remove)(lambda items, value: operator.delitem(items, items.index(value)))


@replaces(_Mutable.extend)
def _extend(items: Any, values: Any) -> None:
    for value in list(values) if type(values) is type(items) else values:
        items.append(value)


@replaces(_Mutable.pop)
def _pop(items: Any, index: int = -1) -> Any:
    value = items[index]
    del items[index]
    return value
