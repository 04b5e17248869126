"""Everything outside a game object on which its rules depend: code, constants and classes.

The survey reads live objects, not files, so its fingerprint follows an edit to an imported
module, a redefinition in a notebook and a patched constant alike.
"""

import copy
import gc
import sys
import types
import typing
import weakref
from collections.abc import Collection, Iterable, MappingView
from typing import Any

from outplay.introspect import bytecode
from outplay.introspect.closures import ABSENT, OF_RULES, holds_position
from outplay.introspect.digests import Freezer, UnreadableState, is_container_method, is_plain_data
from outplay.introspect.libraries import is_library_class, is_machinery, is_rules_code
from outplay.introspect.objects import SCALARS, attributes, is_plain_class
from outplay.introspect.references import Reference, is_code, name_of, references


def module_attribute(module: types.ModuleType, name: str) -> str:
    """How `Survey.extended` is told of one."""
    return f"{module.__name__}:{name}"


class Survey(Freezer):
    """Walks outwards from classes and functions. `volatile` names data to leave out."""

    def __init__(self, *roots: Any, volatile: Collection[str] = ()) -> None:
        super().__init__()
        self.landmarks: list[Any] = []
        """Classes, functions and lasting instances, in an order that the fingerprint fixes."""
        self.lasting: dict[int, Any] = {}
        """Instances that belong to the rules, such as sentinels, so copies must share them."""
        self.data: dict[str, tuple[Any, ...]] = {}
        """The values outside the game, by name. Two modules may use the same name."""
        self.opaque: set[type] = set()
        """The classes of the objects whose contents the fingerprint leaves out."""
        self.too_deep = False
        """Whether the walk had to skip something, so that the fingerprint can't vouch for code."""
        self.volatile = frozenset(volatile)
        self._numbers: dict[int, int] = {}
        self._modules: dict[types.ModuleType, set[str]] = {}
        self._names: dict[str, None] = {}
        self._wrapped_classes: frozenset[Any] = frozenset()
        self._in_rules = False
        self.add_rules(*roots)
        self.tokens += sorted(self.volatile)

    def add_rules(self, *roots: Any) -> None:
        outer, self._in_rules = self._in_rules, True
        for root in roots:
            self.add(root)
        self._follow_modules()
        self._in_rules = outer
        self.tokens = [self.digest()]  # tokens hold the user's own lists, which may change

    def add_code_like(self, value: Any) -> None:
        if type(value) is range:
            self.tokens.append(repr(value))
        elif isinstance(value, types.CodeType):
            self.tokens.append(bytecode.read(value).digest)
            self._names.update(dict.fromkeys(bytecode.read(value).names))
        elif holds_position(value):
            self.add_code_like(value.__code__)
        elif is_container_method(value) and not self._in_rules:
            super().add_code_like(value)
        elif self._is_new(value):
            self._add_code(value)

    def _add_code(self, code: Any) -> None:
        self.tokens.append(name_of(code))
        if isinstance(code, types.ModuleType) and is_rules_code(code):
            self._modules[code] = set()
        elif isinstance(code, types.FunctionType):
            OF_RULES.add(code)
        elif isinstance(code, type) and "original_class" in vars(code):
            self._wrapped_classes |= {vars(code)["original_class"]}  # it may also be in a global
        outer, self._in_rules = self._in_rules, True
        try:
            for name, value in references(code):
                self._add_named(name, value)
        finally:
            self._in_rules = outer

    def add_instance(self, value: Any) -> None:
        cls = type(value)
        if is_code(value):
            self.add_code_like(value)
        elif is_machinery(cls):
            self.tokens.append(cls.__name__)
            self.opaque.add(cls)
        elif cls.__module__ in ("typing", "types") and typing.get_origin(value):
            self._queue += typing.get_origin(value), typing.get_args(value)
        elif cls.__module__ == "typing" and is_library_class(cls):
            self.tokens.append(repr(value))
        elif isinstance(value, MappingView) and not is_plain_class(cls):
            self._queue += cls, *gc.get_referents(value)
        elif cls is weakref.ref:
            self._queue += cls, value()
        else:
            self._add_object(value)

    def _add_object(self, value: Any) -> None:
        cls = type(value)
        if not is_plain_class(cls):
            self._queue.append(attributes(value) or None)  # its own recipe may leave some out
        elif self._in_rules and cls not in self._wrapped_classes and self._is_new(value):
            self.lasting[id(value)] = value
        try:
            super().add_instance(value)
        except UnreadableState:
            self.opaque.add(cls)

    def add_table(self, value: Any) -> None:
        """Here sharing does matter, as a copy of `[row] * 3` has one row."""
        if type(value) in SCALARS or not is_plain_data(value):
            return self.add(value)
        self.tokens.append(("table", value))
        level, seen = [value], self._seen
        while level:
            mutable = [item for item in level if type(item) not in (tuple, frozenset)]
            self.tokens.append([seen.setdefault(id(i), (len(seen), i))[0] for i in mutable])
            level = [item for item in gc.get_referents(*level) if type(item) not in SCALARS]

    def _is_new(self, value: Any) -> bool:
        number = self._numbers.setdefault(id(value), len(self.landmarks))
        self.tokens.append(("landmark", number))
        if number < len(self.landmarks):
            return False
        self.landmarks.append(value)
        return True

    def _add_named(self, name: str, value: Any) -> None:
        self.tokens.append(name)
        try:
            if is_code(value) or not name:
                self.add(value)
            elif name in self.volatile:
                self.add(type(value) if callable(value) else None)
            elif known := [n for n, other in enumerate(self.data.get(name, ())) if other is value]:
                self.tokens.append(value if type(value) in SCALARS else known)
            else:
                self.data[name] = *self.data.get(name, ()), value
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

    def references_in(self, module: types.ModuleType) -> list[Reference]:
        own = vars(module)
        return [(f"{module.__name__}.{n}", own[n]) for n in sorted(self._names.keys() & own.keys())]

    def objects_met(self) -> list[Any]:
        """The data that could change in place."""
        met = (value for _, value in self._seen.values())
        return [value for value in met if not (is_code(value) or type(value) in self.opaque)]

    def copy(self) -> "Survey":
        other = copy.copy(self)
        for name in ("tokens", "landmarks", "lasting", "data", "opaque", "_numbers", "_names"):
            setattr(other, name, getattr(self, name).copy())
        other._modules = {module: set(done) for module, done in self._modules.items()}
        other._seen = {}
        return other

    def extended(self, game: Any, names: Collection[str]) -> "Survey":
        """A survey that also covers these attributes of a game, or of modules."""
        other, own = self.copy(), attributes(game)
        other._seen[id(game)] = -1, game
        for name in names:
            other.tokens.append((name, name in own))
            if name in own:
                other.add_table(own[name])
            elif ":" in name:
                other._add_module_attribute(*name.split(":", 1))
        other.add_rules()
        return other

    def _add_module_attribute(self, module_name: str, name: str) -> None:
        met = [module for module in self._modules if module.__name__ == module_name]
        library: Any = sys.modules.get(module_name)
        for module in met or [library]:
            if name not in self._modules.get(module, ()):
                self._add_named(f"{module_name}.{name}", getattr(module, name, ABSENT))

    def covers(self, value: Any) -> bool:
        return id(value) in self._numbers

    def functions(self) -> list[types.FunctionType]:
        """The user's own."""
        return [f for f in self.landmarks if isinstance(f, types.FunctionType) and is_rules_code(f)]

    def classes(self) -> list[type]:
        """The user's own."""
        return [cls for cls in self.landmarks if isinstance(cls, type) and is_rules_code(cls)]

    def first_left_out(self, things: Iterable[Any]) -> Any:
        """Of some functions and classes, one that could change without the fingerprint, or None."""
        codes = {id(c) for f in self.functions() for c in bytecode.nested_code(f.__code__)}
        for thing in things:
            is_covered = self.covers(thing) or id(getattr(thing, "__code__", None)) in codes
            is_opaque = isinstance(thing, type) and (thing in self.opaque or is_machinery(thing))
            if is_opaque or (is_rules_code(thing) and not is_covered):
                return thing
        return None
