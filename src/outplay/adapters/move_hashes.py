"""Writing the function that hashes a game's move objects, as source that the compiler can read."""

import enum
import hashlib
import linecache
import numbers
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

from outplay.adapters.move_objects import is_instance, members

_PRIME, _FACTOR = 2_147_483_647, 1_000_003
_DEEPEST, _WIDEST, _MOST_FIELDS = 4, 8, 24
_CLASS = "__class__"

_Step = tuple[str, Any]
"""How a part is reached, by "attribute", "item" or "entry", and its name, index or key."""
_Path = tuple[_Step, ...]


def mixed(code: int, value: Any) -> int:
    """The same in every process. Anything but text, an enum or a whole number is left out."""
    if type(value) is int:  # the usual case, which the tests below are slow to reach
        return (code * _FACTOR + (value + 2) % _PRIME) % _PRIME
    if isinstance(value, enum.Enum):
        return _mixed_text(code, value.name or "")
    if isinstance(value, str):
        return _mixed_text(code, value)
    if isinstance(value, (int, numbers.Integral)):
        return (code * _FACTOR + (int(value) + 2) % _PRIME) % _PRIME
    return code * _FACTOR % _PRIME


def _mixed_text(code: int, text: str) -> int:
    for letter in text:
        code = (code * _FACTOR + ord(letter)) % _PRIME
    return code


def item(value: Any, index: int) -> Any:
    return value[index] if isinstance(value, (tuple, list)) and index < len(value) else None


def entry(value: Any, key: Any) -> Any:
    return value.get(key) if isinstance(value, dict) else None


class FieldSurvey:
    """Finds the fields that tell a position's moves apart, and are the same in a copy of it."""

    def __init__(self) -> None:
        self._telling: set[_Path] = set()
        self._unsteady: set[_Path] = set()
        self._classes: dict[_Path, set[type]] = {}

    def add(self, moves: list[Any], in_a_copy: list[Any]) -> None:
        fields, again = ([self._fields(move) for move in some] for some in (moves, in_a_copy))
        for path in {path for found in fields for path in found}:
            values = Counter(found.get(path) for found in fields)
            if values != Counter(found.get(path) for found in again):
                self._unsteady.add(path)  # as with a serial number
            elif len(values) > 1 or (len(path) <= 1 and path[-1:] != (("attribute", _CLASS),)):
                self._telling.add(path)

    def _fields(self, move: Any) -> dict[_Path, Any]:
        fields: dict[_Path, Any] = {}
        waiting: deque[tuple[_Path, Any]] = deque([((), move)])
        while waiting and len(fields) < 4 * _MOST_FIELDS:
            path, value = waiting.popleft()
            if value is None or isinstance(value, enum.Enum | str | numbers.Integral):
                fields[path] = value
                continue
            if is_instance(value):
                fields[place := (*path, ("attribute", _CLASS))] = type(value)
                self._classes.setdefault(place, set()).add(type(value))
            inside = members(value) if len(path) < _DEEPEST else []
            if is_instance(value):
                waiting += [((*path, ("attribute", name)), part) for name, part in inside]
            elif isinstance(value, tuple | list) and len(inside) <= _WIDEST:
                waiting += [((*path, ("item", index)), part) for index, part in inside]
            elif isinstance(value, dict) and len(inside) <= _WIDEST:
                plain = [(key, part) for key, part in inside if type(key) in (str, int)]
                waiting += [((*path, ("entry", key)), part) for key, part in plain]
        return fields

    def hash_function(self) -> Callable[[Any], int]:
        paths = sorted(self._telling - self._unsteady, key=lambda path: (len(path), repr(path)))
        scope: dict[str, Any] = {"mixed": mixed, "item": item, "entry": entry}
        lines = ["def hash_of(move):", "    code = 0"]
        for path in paths[:_MOST_FIELDS]:
            if path not in self._classes:
                lines.append(f"    code = mixed(code, {_expression(path)})")
                continue
            for cls in sorted(self._classes[path], key=lambda cls: cls.__qualname__):
                scope[name := f"class_{len(scope)}"] = cls
                lines.append(f"    code = mixed(code, type({_expression(path[:-1])}) is {name})")
        text = "\n".join([*lines, "    return code", ""])
        file = f"<move hash {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        scope["__name__"] = __name__
        exec(compile(text, file, "exec", dont_inherit=True), scope)
        function: Callable[[Any], int] = scope["hash_of"]
        return function


def _expression(path: Iterable[_Step]) -> str:
    text = "move"
    for way, key in path:
        text = (
            f"getattr({text}, {key!r}, None)" if way == "attribute" else f"{way}({text}, {key!r})"
        )
    return text
