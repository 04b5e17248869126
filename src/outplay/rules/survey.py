"""Everything outside a game object on which its rules depend: code, constants and classes.

The survey reads live objects, not files, so its fingerprint follows an edit to an imported
module, a redefinition in a notebook and a patched constant alike.
"""

import contextlib
import copy
import enum
import functools
import marshal
import sys
import types
from collections.abc import Collection, Iterator
from typing import Any

from outplay.rules.freezing import Freezer, UnreadableState
from outplay.rules.imports import imported_by
from outplay.rules.kinds import kinds
from outplay.rules.objects import attributes, is_plain_class, is_standard_file

_DESCRIBED_BY_NAME = frozenset({*sys.stdlib_module_names, "numpy"}) - {"__main__"}
_CLASS_FACTORIES = ("abc", "types", "dataclasses", "enum", "collections", "typing")
_MADE_AT_RUN_TIME = 1 << 9  # CPython's flag for a heap type
_OWN_MODULES = ("outplay", "outplay.game")
_WRAPPERS_HELPERS = ("outplay.adapters.wrapping", "outplay.adapters.move_objects")


@functools.lru_cache(maxsize=8192)
def _read_code(code: types.CodeType, _filename: str) -> tuple[bytes, tuple[str, ...]]:
    """What the code does and where, and every global or attribute name in it."""
    names = list(code.co_names)
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            constant, inner_names = _read_code(constant, constant.co_filename)
            names += inner_names
        constants.append(constant)
    signature = (code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames)
    place = (code.co_filename, code.co_firstlineno, code.co_linetable)
    body = (code.co_code, code.co_exceptiontable, code.co_names, code.co_freevars, constants)
    return marshal.dumps((signature, place, body), 2), tuple(dict.fromkeys(names))


def names_in(code: types.CodeType) -> tuple[str, ...]:
    return _read_code(code, code.co_filename)[1]


@functools.cache
def _never_compiled() -> tuple[str, ...]:
    return tuple(home for kind in kinds() if kind.supplies_table for home in kind.home)


def is_library(module_name: str | None) -> bool:
    """Whether a module is one that users don't edit, and that is known by name alone."""
    name = module_name or ""
    if name.partition(".")[0] not in _DESCRIBED_BY_NAME:
        return name in (*_OWN_MODULES, *_WRAPPERS_HELPERS) or name.startswith(_never_compiled())
    file = getattr(sys.modules.get(name), "__file__", None)
    return file is None or name.startswith("numpy") or is_standard_file(file)


def is_library_class(cls: type) -> bool:
    """A class made by a call, as by `type` or `make_dataclass`, may only claim such a module."""
    if cls.__module__ in _CLASS_FACTORIES and cls.__flags__ & _MADE_AT_RUN_TIME:
        return getattr(sys.modules[cls.__module__], cls.__name__, None) is cls
    return is_library(cls.__module__)


class Survey(Freezer):
    """Walks outwards from classes and functions. `volatile` names data to leave out."""

    def __init__(self, *roots: Any, volatile: Collection[str] = ()) -> None:
        super().__init__()
        self.landmarks: list[Any] = []
        """Classes, functions and lasting instances, in an order that the fingerprint fixes."""
        self.lasting: dict[int, Any] = {}
        """Instances that belong to the rules, such as sentinels, so copies must share them."""
        self.data: dict[str, Any] = {}
        """The module-level and class-level values, by name."""
        self.too_deep = False
        """Whether the walk had to skip something, so that the fingerprint can't vouch for code."""
        self._volatile = volatile
        self._numbers: dict[int, int] = {}
        self._modules: dict[types.ModuleType, set[str]] = {}
        self._names: dict[str, None] = {}
        self._wrapped_classes: frozenset[Any] = frozenset()
        self._in_rules = False
        self.add_rules(*roots)

    def add_rules(self, *roots: Any) -> None:
        outer, self._in_rules = self._in_rules, True
        for root in roots:
            self.add(root)
        self._follow_modules()
        self._in_rules = outer

    def add_code_like(self, value: Any) -> None:
        if type(value) is range:
            self.tokens.append(repr(value))
        elif not self._is_new(value):
            return
        elif isinstance(value, enum.Enum):
            self.add((type(value), value.name, value.value))
        elif isinstance(value, types.ModuleType):
            self.tokens.append(value.__name__)
            if not is_library(value.__name__):
                self._modules[value] = set()
        elif isinstance(value, types.FunctionType) and not self._is_library_function(value):
            with self._reading_rules():
                self._add_function(value)
        elif isinstance(value, type) and not is_library_class(value):
            with self._reading_rules():
                self._add_class(value)
        else:
            self.tokens.append((getattr(value, "__module__", ""), getattr(value, "__name__", "")))
            self.add(getattr(value, "__wrapped__", None))

    def add_instance(self, value: Any) -> None:
        if isinstance(value, property):
            self.add((value.fget, value.fset))
        elif isinstance(value, functools.cached_property):
            self.add(value.func)
        elif callable(value) and hasattr(value, "__wrapped__"):
            self.tokens.append(type(value).__name__)
            self.add(value.__wrapped__)
        elif isinstance(value, classmethod):
            self.add(("classmethod", value.__func__))
        elif type(value).__module__ in ("random", "logging", "typing", "unittest.mock"):
            self.tokens.append(type(value).__name__)
        else:
            is_position = type(value) in self._wrapped_classes
            may_last = self._in_rules and not is_position and is_plain_class(type(value))
            if may_last and self._is_new(value):
                self.lasting[id(value)] = value
            with contextlib.suppress(UnreadableState):  # nothing so opaque gets compiled
                super().add_instance(value)

    @contextlib.contextmanager
    def _reading_rules(self) -> Iterator[None]:
        outer, self._in_rules = self._in_rules, True
        try:
            yield
        finally:
            self._in_rules = outer

    def _is_new(self, value: Any) -> bool:
        number = self._numbers.setdefault(id(value), len(self.landmarks))
        self.tokens.append(("landmark", number))
        if number < len(self.landmarks):
            return False
        self.landmarks.append(value)
        return True

    @staticmethod
    def _is_library_function(function: types.FunctionType) -> bool:
        return is_library(function.__globals__.get("__name__"))

    def _add_function(self, function: types.FunctionType) -> None:
        code = function.__code__
        description, names = _read_code(code, code.co_filename)
        self.tokens.append(description)
        self._names.update(dict.fromkeys(names))
        self.add((function.__defaults__, function.__kwdefaults__, *imported_by(function)))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # an empty cell
                self._add_named(name, cell.cell_contents)
        for name in names:
            if name in function.__globals__ and name.isidentifier():  # not an import hook's
                self._add_named(name, function.__globals__[name])

    def _add_class(self, cls: type) -> None:
        if "original_class" in vars(cls):  # a wrapper's position may also be in a global
            self._wrapped_classes |= {vars(cls)["original_class"]}
        self.add((cls.__qualname__, cls.__bases__))
        if isinstance(cls, enum.EnumType):
            self.add(tuple(cls.__members__.values()))
        for name, member in sorted(vars(cls).items(), key=lambda item: item[0]):
            if name.startswith("__") and name.endswith("__"):
                if isinstance(member, types.FunctionType) or member is None:
                    self.add((name, member))
            elif not (name.startswith("_") and name.endswith(("_", "_impl"))):
                self._add_named(f"{cls.__name__}.{name}", member)

    def _add_named(self, name: str, value: Any) -> None:
        self.tokens.append(name)
        try:
            if callable(value) or isinstance(value, property | types.ModuleType):
                self.add(value)
            elif name not in self._volatile and self.data.get(name, self) is not value:
                self.data[name] = value
                self.add_table(value)
        except RecursionError:  # the walk goes on, since copies need the sentinels that it finds
            self.too_deep = True

    def _follow_modules(self) -> None:
        # A module can be passed around, so any attribute name in any function may refer to it.
        while pending := [
            (module, name)
            for module, done in self._modules.items()
            for name in sorted((self._names.keys() & vars(module).keys()) - done)
        ]:
            for module, name in pending:
                self._modules[module].add(name)
                self._add_named(f"{module.__name__}.{name}", vars(module)[name])

    def objects_met(self) -> list[Any]:
        """All that could change in place, apart from plain data."""
        return [value for _, value in self._seen.values()]

    def copy(self) -> "Survey":
        other = copy.copy(self)
        other.tokens, other.landmarks = self.tokens[:], self.landmarks[:]
        other.lasting, other.data, other._seen = (
            dict(self.lasting),
            dict(self.data),
            dict(self._seen),
        )
        other._numbers, other._names = dict(self._numbers), dict(self._names)
        other._modules = {module: set(done) for module, done in self._modules.items()}
        return other

    def extended(self, game: Any, names: Collection[str]) -> "Survey":
        """A survey that also covers the values of some of a game's attributes."""
        other = self.copy()
        other.tokens, other._seen = [self.digest()], {id(game): (-1, game)}
        own = attributes(game)
        for name in names:
            other.tokens.append((name, name in own))
            other.add_table(own.get(name))
        other._follow_modules()
        return other

    def covers(self, value: Any) -> bool:
        return id(value) in self._numbers


class CodeFinder(Freezer):
    def __init__(self) -> None:
        super().__init__()
        self.found: dict[int, Any] = {}

    def add_code_like(self, value: Any) -> None:
        if isinstance(value, type | types.FunctionType | enum.Enum):
            value = type(value) if isinstance(value, enum.Enum) else value
            known = (
                is_library_class(value) if isinstance(value, type) else is_library(value.__module__)
            )
            if not known:
                self.found[id(value)] = value
