"""Looking inside a state: its named parts, and what a cell holds, as text."""

import enum
import re
import sys
from collections import deque
from collections.abc import Mapping
from typing import Any, TypeAlias

from outplay.game import AnyGame, has_method, unwrapped
from outplay.introspect.objects import CODE_LIKE, SCALARS, attributes, is_plain_class

Path: TypeAlias = tuple[Any, ...]

_PLACES = re.compile(r"_*(?:[xyrc]|row|col|column|rank|file|pos|position|loc|square|id|index)")
_BLANK = re.compile(r"[\s._·-]*|none|empty|blank|e|false|0(?:, 0)*", re.I)
_MOST_FIELDS, _MOST_NAMED_PARTS = 6, 64


def has_fluents(game: AnyGame) -> bool:
    """A rule sheet's state is no Python object, so it gives one that stands for it."""
    return has_method(unwrapped(game), "_shown_state")


def state_of(game: AnyGame) -> Any:
    return unwrapped(game)._shown_state() if has_fluents(game) else unwrapped(game)


def constants_of(game: AnyGame) -> dict[str, Any]:
    """What the game's class and its module define."""
    cls = getattr(game, "original_class", type(game))
    return {**getattr(sys.modules.get(cls.__module__), "__dict__", {}), **vars(cls)}


def plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's."""
    return value.tolist() if hasattr(type(value), "tolist") else value


def is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | deque | bytes | bytearray) and not fields_of(value)


def fields_of(value: Any) -> dict[str, Any]:
    """An object's attributes, or a named tuple's fields."""
    if type(value) in SCALARS or isinstance(value, CODE_LIKE):
        return {}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return attributes(value) if is_plain_class(type(value)) else {}


def parts_of(value: Any) -> Mapping[Any, Any]:
    """By attribute, key or index."""
    if isinstance(value, Mapping):
        return value if len(value) <= _MOST_NAMED_PARTS else {}
    return dict(enumerate(value)) if is_row(value) else fields_of(value)


def at_path(state: Any, path: Path) -> Any:
    """A part that isn't there now, such as a relation with no true fluent, is an empty tuple."""
    for key in path:
        state = parts_of(state).get(key, ())
    return plain(state)


def token(value: Any, depth: int = 2) -> str:
    """Equal for pieces of one kind, wherever they stand."""
    if type(value) is str:
        return value
    if isinstance(value, enum.Enum):
        return value.name
    if (value := plain(value)) is None:
        return ""
    if type(value) in SCALARS:
        return str(int(value) if type(value) is float and value.is_integer() else value)
    if is_row(value) or isinstance(value, set | frozenset):
        inside = [token(item, depth - 1) for item in value] if depth else []
        return ", ".join(inside if is_row(value) else sorted(inside))
    cls: Any = type(value)
    if cls.__str__ is not object.__str__ and len(text := str(value)) <= 3:
        return text
    fields = value if isinstance(value, Mapping) else fields_of(value)
    kept = {k: v for k, v in fields.items() if not _PLACES.fullmatch(str(k))} if depth else {}
    shown = {name: token(item, depth - 1) for name, item in kept.items() if not is_row(item)}
    if len(shown) == 1 and not cls.__subclasses__() and cls.__mro__[1] in (object, tuple):
        return shown.popitem()[1]
    words = [f"{name}={text}" for name, text in shown.items() if len(text) < 40][:_MOST_FIELDS]
    is_a_kind = cls.__mro__[1] not in (object, tuple)  # such as `Knight(Piece)`
    return ", ".join([cls.__name__] * is_a_kind + words)


def is_blank(text: str) -> bool:
    """Whether it looks like an empty cell."""
    return _BLANK.fullmatch(text) is not None


def is_count(text: str) -> bool:
    return text.isascii() and text.isdecimal()
