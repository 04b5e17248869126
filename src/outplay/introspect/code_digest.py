"""A digest of a user's objects and of the code that they reach.

Stores and learnt estimates hold these digests, so what goes into one may never change.
`_FirstDescriber` gives those that the first stores hold. `_Describer` gives the same, except for
code that the first misread.
"""

import array
import collections
import contextlib
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import hashlib
import inspect
import json
import operator
import os
import re
import sys
import types
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from typing import Any

import numpy as np

from outplay.errors import OptionError
from outplay.introspect import bytecode, sources
from outplay.introspect.objects import SelfDescribing, attributes, is_plain_class, is_standard_file
from outplay.introspect.references import is_code, references
from outplay.kinds import kinds
from outplay.support.tracebacks import is_users_file

_SHOWN_WHOLE = (range, slice, complex, decimal.Decimal, fractions.Fraction, datetime.timedelta)
_NEVER_RULES = {"logging", "random", "threading", "typing", "_io", "_thread", "abc", "_abc"}
_WRAPPED = ("__wrapped__", "__func__", "fget", "fset", "func")


def digest(description: Any) -> str:
    return hashlib.sha256(json.dumps(description).encode()).hexdigest()


def digest_with_code(value: Any, home: Any, *, as_first_stored: bool = False) -> str:
    """The package that defines `home` is read as the user's code, even if it is installed."""
    make = _FirstDescriber if as_first_stored else _Describer
    try:
        survey = make(home, set(), set())
        survey.describe(value)
        while True:  # what the code changes or takes from modules is known only once it is read
            describer = make(home, survey.changed, survey.used)
            picture = describer.describe(value)
            if describer.used <= survey.used and describer.changed <= survey.changed:
                return digest([picture, sorted(describer.code.values())])
            survey.changed |= describer.changed
            survey.used |= describer.used
    except RecursionError:
        raise OptionError("the game or a player holds data too deeply nested to store") from None


class _FirstDescriber:
    def __init__(self, home: Any, scratch: set[str], wanted: set[str]) -> None:
        self.changed: set[str] = set()
        self.used: set[str] = set()
        self.code: dict[Any, str] = {}
        """Each class, function and module apart, so that the order of meeting them is lost."""
        self._scratch, self._wanted = scratch, wanted
        self._home = _package(home)
        self._path: list[int] = []
        self._done: dict[int, tuple[Any, str]] = {}

    def describe(self, value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if type(value) in (int, float):
            return [hex(value) if type(value) is int else f"{value:.15g}."]
        if type(value) is str or isinstance(value, os.PathLike):
            return _without_folder(os.fsdecode(value))
        if isinstance(value, type | types.FunctionType | types.ModuleType):
            return self._named(value)
        if id(value) in self._path:
            return ["cycle", self._path[::-1].index(id(value))]
        if id(value) not in self._done:
            self._path.append(id(value))
            self._done[id(value)] = value, digest(self._data(value))
            self._path.pop()
        return [self._done[id(value)][1]]

    def _data(self, value: Any) -> Any:
        if isinstance(value, SelfDescribing):
            return self._all(type(value), *value._description())
        if isinstance(value, enum.Enum):
            return self._all(type(value), value.name, value.value)
        if isinstance(value, np.ndarray | np.generic | array.array):
            return self.describe(value.tolist())
        if isinstance(value, bytes | bytearray):
            return value.hex()
        if isinstance(value, _SHOWN_WHOLE):
            return str(value)
        if isinstance(value, re.Pattern):
            return self._all(value.pattern, int(value.flags))
        if isinstance(value, functools.partial):
            return self._all(value.func, value.args, value.keywords)
        if isinstance(value, types.MethodType):
            return self._all(value.__func__, value.__self__)
        if isinstance(value, types.BuiltinFunctionType | np.ufunc):
            return value.__name__
        if isinstance(value, property | functools.cached_property | classmethod | staticmethod) or (
            callable(value) and "__wrapped__" in attributes(value)
        ):
            return self._all(*(getattr(value, name, None) for name in _WRAPPED))
        if not self._is_read(type(value)) and _package(type(value)) in _NEVER_RULES:
            return "opaque"
        return [self.describe(type(value)), self._contents(value), self._members(attributes(value))]

    def _contents(self, value: Any) -> Any:
        if isinstance(value, Mapping):  # one built from a set has another order in each process
            return sorted(digest(self._all(*item)) for item in value.items())
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in value)
        if isinstance(value, list | tuple | collections.deque):
            return self._all(*value)
        return str(value) if isinstance(value, str | int | float) else None

    def _all(self, *values: Any) -> list[Any]:
        return [self.describe(value) for value in values]

    def _members(self, members: Mapping[str, Any]) -> list[Any]:
        return [[name, self.describe(members[name])] for name in sorted(members)]

    def _named(self, value: Any) -> Any:
        read, module = self._is_read(value), isinstance(value, types.ModuleType)
        if read and value not in self.code:
            self.code[value] = ""
            path, self._path = self._path, []
            read_it = self._module if module else self._class if isinstance(value, type) else None
            self.code[value] = digest((read_it or self._function)(value))
            self._path = path
        if module:  # a user's module is named after its file
            return ["module", "" if read else value.__name__]
        if not read and hasattr(value, "__wrapped__"):
            return self.describe(value.__wrapped__)
        return ["code", value.__qualname__ if read else value.__name__]

    def _is_read(self, value: Any) -> bool:
        """Whether it is the user's code. A library's, Outplay included, is known by name alone."""
        if isinstance(value, types.FunctionType):
            package = str(value.__globals__.get("__name__")).partition(".")[0]
            file = value.__globals__.get("__file__")
        else:
            package = _package(value)
            module = sys.modules.get(value.__module__) if isinstance(value, type) else value
            file = getattr(module, "__file__", None)
        if any(package == kind.library for kind in kinds()):
            return False
        if file is None:
            return package not in sys.stdlib_module_names
        return is_users_file(file) or (package == self._home and not is_standard_file(file))

    def _module(self, module: types.ModuleType) -> Any:
        names = [name for name in self._wanted & vars(module).keys() if not name.startswith("__")]
        self.changed.update(name for name in names if f".{name}" in self._scratch)
        return self._globals(vars(module), names, getattr(module, "__file__", None) or "")

    def _class(self, cls: type) -> Any:
        members = {
            name: member
            for name, member in vars(cls).items()
            if _is_written(name, member) and not self._is_scratch(f".{name}", member)
        }
        for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
            defaults = field.default, field.default_factory
            members[field.name] = [given for given in defaults if given is not dataclasses.MISSING]
        if isinstance(cls, enum.EnumType):
            members |= {name: member.value for name, member in cls.__members__.items()}  # type: ignore[var-annotated]
        return [cls.__qualname__, self._all(*cls.__bases__), self._members(members)]

    def _function(self, function: types.FunctionType) -> Any:
        code = function.__code__
        nodes = sources.definitions(code)
        names = {name for inner in bytecode.nested_code(code) for name in inner.co_names}
        self.used |= names
        self.changed.update(*map(sources.names_changed, nodes))
        cells = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # an empty cell
                if not self._is_scratch(name, cell.cell_contents):
                    cells[name] = cell.cell_contents
        reached = self._globals_reached(function, names)
        return [
            function.__qualname__,
            sources.canonical(nodes) if nodes else ascii(sources.bytecode(code)),
            self._all(function.__defaults__, function.__kwdefaults__),
            self._members(cells),
            self._globals(function.__globals__, reached, code.co_filename),
        ]

    def _globals_reached(self, function: types.FunctionType, names: set[str]) -> list[str]:
        return [name for name in names & function.__globals__.keys() if name[:2] != "__"]

    def _globals(self, namespace: Mapping[str, Any], names: list[str], filename: str) -> Any:
        values = {}
        for name in names:
            value, written = namespace[name], sources.first_value(filename, name)
            if not (
                self._is_scratch(name, value) or (written and sources.is_unrepeatable(written))
            ):
                values[name] = value
            elif written:  # its value is an accident, so it goes by how it was made
                inputs = sorted((sources.names_used(written) & namespace.keys()) - self._scratch)
                numbers = [namespace[key] for key in inputs if type(namespace[key]) is int]
                values[name] = sources.canonical(written), numbers
        return self._members(values)

    def _is_scratch(self, name: str, value: Any) -> bool:
        """A cache or a counter, whose value depends on what has been played so far."""
        fixed = callable(value) or isinstance(value, types.ModuleType | property)
        return name in self._scratch and not fixed


class _Describer(_FirstDescriber):
    """Adds the rest of `references`, where they are the user's and not Python's own."""

    def _data(self, value: Any) -> Any:
        if isinstance(value, KeysView | ValuesView | ItemsView) and not is_plain_class(type(value)):
            return [type(value).__name__, sorted(digest(self.describe(item)) for item in value)]
        if isinstance(value, operator.itemgetter | operator.attrgetter | operator.methodcaller):
            return self.describe(value.__reduce__())
        if isinstance(value, types.MethodWrapperType):
            return self._all(value.__name__, value.__self__)
        return (
            self._with_rest(super()._data(value), value) if is_code(value) else super()._data(value)
        )

    def _class(self, cls: type) -> Any:
        metaclass = [self.describe(type(cls))] if self._is_read(type(cls)) else []
        return self._with_rest(super()._class(cls) + metaclass, cls)

    def _function(self, function: types.FunctionType) -> Any:
        return self._with_rest(super()._function(function), function)

    def _globals_reached(self, function: types.FunctionType, names: set[str]) -> list[str]:
        """A variable that only shares its name with an attribute is no part of the rules."""
        used, scope = bytecode.read(function.__code__).globals, function.__globals__
        reached = super()._globals_reached(function, names)
        return [name for name in reached if name in used or is_code(scope[name])]

    def _with_rest(self, picture: Any, code: Any) -> Any:
        rest = {
            label.rpartition(".")[2]: value
            for label, value in references(code)
            if self._was_left_out(code, label, value)
        }
        if isinstance(code, enum.EnumType):
            members = ((name, self._with_rest(None, m)) for name, m in code.__members__.items())  # type: ignore[var-annotated]
            rest |= {name: more for name, more in members if more}
        return [picture, self._members(rest)] if rest else picture

    def _was_left_out(self, code: Any, label: str, value: Any) -> bool:
        if isinstance(code, types.BuiltinMethodType):
            return (
                value is not None
                and not isinstance(value, type | types.ModuleType)
                and (
                    _package(type(value)) not in {*_NEVER_RULES, "numpy"}
                    or isinstance(value, np.ndarray)
                )
            )
        _, dot, name = label.rpartition(".")
        if not dot or self._is_scratch(f".{name}", value):
            return False
        if not isinstance(code, type):
            return name in self._wanted and not (name.startswith("_") and name.endswith("_"))
        if name[0] != "_" or _is_written(name, value) or inspect.ismemberdescriptor(value):
            return False
        if hasattr(value, "cache_info") or isinstance(value, property):
            return True
        return name in self._wanted and not (name[:2] == "__" or isinstance(code, enum.EnumType))


def _package(value: Any) -> str:
    name = (
        value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", "")
    )
    return str(name).partition(".")[0]


def _is_written(name: str, member: Any) -> bool:
    """False for what Python adds to a class, which differs between its versions."""
    if isinstance(member, types.FunctionType):
        code = getattr(inspect.unwrap(member), "__code__", member.__code__)
        made = code.co_filename == "<string>" and not code.co_qualname.endswith(f".{name}")
        made |= "__create_fn__" in code.co_qualname or name.startswith("__annotate")
        return not (name.startswith("_") and (made or is_standard_file(code.co_filename)))
    if isinstance(member, classmethod | staticmethod):
        return _is_written(name, member.__func__)
    added = name.startswith("_") and name.endswith(("_", "_impl", "_protocol"))
    return not added and type(member).__name__ not in ("member_descriptor", "_tuplegetter")


def _without_folder(text: str) -> str:
    """A file goes by its own name, and a folder by none, so that a project can move."""
    if len(text) > 1 and os.path.isabs(text) and text.strip("/") and os.path.exists(text):
        return os.path.basename(text) if os.path.isfile(text) else "/"
    return text
