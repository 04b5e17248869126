"""The functions that make functions, and the rest of `operator`."""

import dataclasses
import functools
import operator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.prelude.primitives import map_fixed, matches
from outplay.compiler.prelude.registry import pure, replaces


@replaces(functools.partial)
def _partial(function: Any, /, *given: Any, **named: Any) -> Any:
    return lambda *rest, **more: function(*given, *rest, **named, **more)


@replaces(functools.cache)
def _unchanged(function: Any) -> Any:
    return function


@replaces(functools.lru_cache)
def _lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    return maxsize if callable(maxsize) else _unchanged


replaces(functools.wraps)(lambda wrapped: _unchanged)


@dataclass(frozen=True, eq=False)
class _Ranked:
    compare: Any
    value: Any

    def __lt__(self, other: Any) -> Any:
        return self.compare(self.value, other.value) < 0

    def __gt__(self, other: Any) -> Any:
        return self.compare(self.value, other.value) > 0


@replaces(functools.cmp_to_key)
def _cmp_to_key(compare: Any) -> Any:
    return lambda value: _Ranked(compare, value)


def _one_or_all(get: Any, keys: Any) -> Any:
    return get(keys[0]) if len(keys) == 1 else map_fixed(get, keys)


def _follow(value: Any, path: str) -> Any:
    name, dot, rest = path.partition(".")
    return _follow(getattr(value, name), rest) if dot else getattr(value, name)


@replaces(operator.itemgetter)
def _itemgetter(*keys: Any) -> Any:
    return lambda value: _one_or_all(lambda key: value[key], keys)


@replaces(operator.attrgetter)
def _attrgetter(*paths: str) -> Any:
    return lambda value: _one_or_all(lambda path: _follow(value, path), paths)


@replaces(operator.methodcaller)
def _methodcaller(name: str, /, *given: Any, **named: Any) -> Any:
    return lambda value: getattr(value, name)(*given, **named)


@replaces(operator.setitem)
def _setitem(container: Any, key: Any, value: Any) -> None:
    container[key] = value


@replaces(operator.delitem)
def _delitem(container: Any, key: Any) -> None:
    del container[key]


replaces(operator.call)(lambda function, /, *given, **named: function(*given, **named))
replaces(operator.matmul)(lambda a, b: a @ b)
replaces(operator.abs)(lambda a: abs(a))
replaces(operator.pos)(lambda a: +a)
replaces(operator.invert, operator.inv)(lambda a: ~a)
replaces(operator.truth)(lambda a: bool(a))
replaces(operator.pow)(lambda a, b: a**b)
replaces(operator.concat)(lambda a, b: a + b)
replaces(operator.is_)(lambda a, b: a is b)
replaces(operator.is_not)(lambda a, b: a is not b)
replaces(operator.countOf)(lambda a, b: sum(1 for value in a if matches(value, b)))
replaces(operator.indexOf)(lambda a, b: list(a).index(b))


@pure
def _is_dataclass(cls: Any) -> bool:
    return dataclasses.is_dataclass(cls)


@pure
def _fields_of(cls: Any) -> Any:
    return dataclasses.fields(cls)


replaces(dataclasses.fields)(
    lambda thing: _fields_of(thing if isinstance(thing, type) else type(thing))
)
replaces(dataclasses.is_dataclass)(
    lambda thing: _is_dataclass(thing if isinstance(thing, type) else type(thing))
)
