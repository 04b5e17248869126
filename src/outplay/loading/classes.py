"""Finding the game, the bot or the function that `file.py[:Name]` means."""

import inspect
import re
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

from outplay.errors import OptionError, RulesError, suggestion
from outplay.kinds import kinds
from outplay.loading.scaffold import no_game_in

_FILE_SPEC = re.compile(r"([^=]*?\.py|[^:]*?\.py)(?::([^\W\d]\w*)(?=:|$))?(?::(.*))?", re.I | re.S)


class FileSpec(NamedTuple):
    path: str
    name: str | None
    options: str


def split_file_spec(text: str) -> FileSpec | None:
    match = _FILE_SPEC.fullmatch(text)
    return FileSpec(match[1], match[2], match[3] or "") if match else None


def member_named(module: ModuleType, path: str, name: str) -> Any:
    if not callable(getattr(module, name, None)):
        known = [key for key, value in vars(module).items() if callable(value)]
        raise OptionError(f"{path} has no class or function {name!r}{suggestion(name, known)}")
    return getattr(module, name)


def game_in(module: ModuleType, path: str) -> Any:
    """The one game in a module. What it only imports is a last resort, unless it is Outplay's."""
    offers = [(kind, found) for kind in kinds() if (found := kind.find(module))]
    for kind, found in offers:
        own = [item for item in found if item is module or item.__module__ == module.__name__]
        if own or not kind.spellings:
            return _only_leaf(own or found, path, "game")
    if offers:
        return _only_leaf(offers[0][1], path, "game")
    raise no_game_in(module, path)


def _only_leaf(fit: list[Any], path: str, role: str) -> Any:
    leaves = [a for a in fit if not any(a in getattr(b, "__mro__", ())[1:] for b in fit)]
    if len(leaves) == 1:
        return leaves[0]
    names = ", ".join(cls.__name__ for cls in (*leaves, *(a for a in fit if a not in leaves)))
    raise OptionError(
        f"{path} has more than one {role}: {names}. Name one, as in {path}:{leaves[0].__name__}"
    )


def most_derived(module: ModuleType, path: str, methods: Sequence[str], role: str) -> type:
    """The one class that has `methods` and isn't merely a base of another that does."""

    def missing(cls: type) -> list[str]:
        abstract = getattr(cls, "__abstractmethods__", ())
        return [m for m in methods if m in abstract or not callable(getattr(cls, m, None))]

    classes = list(dict.fromkeys(item for item in vars(module).values() if inspect.isclass(item)))
    own = [cls for cls in classes if cls.__module__ == module.__name__]
    fit = [cls for cls in own if not missing(cls)] or [cls for cls in classes if not missing(cls)]
    if fit:
        found: type = _only_leaf(fit, path, role)
        return found
    nearest = min(own, key=lambda cls: len(missing(cls)), default=None)
    if nearest is None:
        raise RulesError(f"{path} has no {role}: a class with {_calls(methods)}")
    raise RulesError(f"{path} has no {role}: {nearest.__name__} lacks {_calls(missing(nearest))}")


def _calls(methods: Sequence[str]) -> str:
    return ", ".join(f"{method}()" for method in methods)
