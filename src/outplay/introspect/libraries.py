"""Telling the user's code from that of libraries, which is known by its name alone."""

import functools
import sys
import types
from typing import Any

from outplay.introspect.objects import is_standard_file, per_class
from outplay.kinds import kinds

_DESCRIBED_BY_NAME = frozenset({*sys.stdlib_module_names, "numpy"}) - {"__main__"}
_CLASS_FACTORIES = ("abc", "types", "dataclasses", "enum", "collections", "typing")
_MADE_AT_RUN_TIME = 1 << 9  # CPython's flag for a heap type
_OWN_MODULES = ("outplay", "outplay.game")
_WRAPPERS_HELPERS = ("outplay.adapters.wrapping", "outplay.adapters.move_objects")
_OWN_RULES = ("outplay.games", "outplay.adapters", "outplay.position.display")
_MACHINERY = ("random", "_random", "numpy.random", "logging", "unittest.mock", "threading", "_io")


@functools.cache
def _never_compiled() -> tuple[str, ...]:
    return tuple(home for kind in kinds() if kind.supplies_table for home in kind.home)


def is_library(module_name: str | None) -> bool:
    """Whether a module is one that users don't edit, and whose source is never compiled."""
    name = str(module_name)  # the class of Cython's functions has a descriptor for its module
    if name.partition(".")[0] not in _DESCRIBED_BY_NAME:
        return name in (*_OWN_MODULES, *_WRAPPERS_HELPERS) or name.startswith(_never_compiled())
    file = getattr(sys.modules.get(name), "__file__", None)
    return file is None or name.startswith("numpy") or is_standard_file(file)


def is_library_class(cls: type) -> bool:
    """A class made by a call, as by `type` or `make_dataclass`, may only claim such a module."""
    if cls.__module__ in _CLASS_FACTORIES and cls.__flags__ & _MADE_AT_RUN_TIME:
        return getattr(sys.modules[cls.__module__], cls.__name__, None) is cls
    return is_library(cls.__module__)


def is_rules_code(thing: Any) -> bool:
    """Whether it is a function, class or module that an edit to the rules could change."""
    if isinstance(thing, type):
        return not (is_library_class(thing) or is_outplay(thing.__module__))
    if isinstance(thing, types.FunctionType):
        name = thing.__globals__.get("__name__")
    elif isinstance(thing, types.ModuleType):
        name = thing.__name__
    else:
        return False
    return not (is_library(name) or is_outplay(name))


@per_class
def is_machinery(cls: type) -> bool:
    """Whether its instances, like loggers and searches, keep changing and hold no rules."""
    module = str(cls.__module__)
    if is_outplay(module):
        return not issubclass(cls, tuple | int | str)
    return is_library(module) and any(f"{module}.".startswith(f"{top}.") for top in _MACHINERY)


def is_outplay(module_name: str | None) -> bool:
    """Apart from its games and wrappers, which count as rules."""
    name = str(module_name)
    return name.startswith("outplay.") and not name.startswith(_OWN_RULES)
