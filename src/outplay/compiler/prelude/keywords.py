"""A `**` parameter that is only read, so that each argument can keep its own type."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.prelude.primitives import MISSING, map_fixed


def _find(pairs: Any, name: Any, default: Any) -> Any:
    if len(pairs) > 0:
        return pairs[0][1] if pairs[0][0] == name else _find(pairs[1:], name, default)
    if default is MISSING:
        raise KeyError
    return default


@dataclass(frozen=True, eq=False)
class Keywords:
    pairs: Any

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[str]:
        yield from self.keys()

    def __contains__(self, name: Any) -> bool:
        return any(mine == name for mine in self)

    def __getitem__(self, name: Any) -> Any:
        return _find(self.pairs, name, MISSING)

    def get(self, name: Any, default: Any = None) -> Any:
        return _find(self.pairs, name, default)

    def keys(self) -> Any:
        return map_fixed(lambda pair: pair[0], self.pairs)

    def values(self) -> Any:
        return map_fixed(lambda pair: pair[1], self.pairs)

    def items(self) -> Any:
        return self.pairs
