"""Stand-ins for the generators of `random`, and what those for NumPy's share with them.

A stand-in is a class, so that copies of a position share it and it has no state to give away. In
the thread that is running the rules it answers from the primitives. Anywhere else it passes each
call on to a real generator.
"""

import functools
import importlib
import inspect
import random
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from outplay.chance import stdlib
from outplay.chance.primitives import local

_STATE = ("getstate", "setstate", "get_state", "set_state", "spawn")


@dataclass(frozen=True)
class Library:
    cls: type
    stand_ins: dict[str, Any]
    real: Callable[[], Any]
    """Makes a generator for one draw that has no stand-in."""
    home: str
    module: Any = None
    """The one whose functions are the methods of a generator of this class, if any."""

    @functools.cached_property
    def methods(self) -> list[str]:
        public = (name for name in dir(self.cls) if name[0] != "_" and name not in _STATE)
        return [name for name in public if callable(getattr(self.cls, name))]

    def method(self, name: str, outside: Callable[..., Any], owner: object) -> Any:
        """One that calls `outside`, unless this thread is running the rules."""
        plain = self.stand_ins.get(name)

        def method(*arguments: Any, **named: Any) -> Any:
            drawing = local.drawing
            if drawing is None or id(owner) in drawing.seeded:
                return outside(*arguments, **named)
            if name == "seed":
                if any(given is not None for given in (*arguments, *named.values())):
                    drawing.seeded.add(id(owner))
                    outside(*arguments, **named)
                return None
            if name == "shuffle" and drawing.quiet_lines:
                caller = sys._getframe(1)
                if (caller.f_code.co_filename, caller.f_lineno) in drawing.quiet_lines:
                    return None
            if plain and _accepts(plain, len(arguments), tuple(named)):
                return plain(*arguments, **named)
            return getattr(self.real(), name)(*arguments, **named)

        method.__name__, method.__qualname__ = name, f"{self.cls.__name__}.{name}"
        vars(method).update(library=self, plain=plain)
        return method

    def functions(self) -> dict[str, Any]:
        """In place of those of `module`."""
        own = vars(self.module)
        return {n: self.method(n, own[n], self.module) for n in self.methods if n in own}

    def in_place_of(self, generator: Any) -> type:
        methods = {n: self.method(n, getattr(generator, n), generator) for n in self.methods}
        members = {name: staticmethod(method) for name, method in methods.items()}
        return type(self.cls.__name__, (), members | {"library": self, "__module__": self.home})


@functools.cache
def _accepts(function: Any, count: int, names: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count, **dict.fromkeys(names))
    except TypeError:
        return False
    return True


STDLIB = Library(random.Random, stdlib.STAND_INS, stdlib.real, __name__, random)

Random = STDLIB.in_place_of(random)
"""For a generator that a position holds. `pickle` finds it by this name."""

SHARED: dict[type, Any] = {random.Random: Random, random.SystemRandom: Random}


def for_numpy() -> Any:
    """Imported on use, as NumPy is slow to import."""
    return importlib.import_module("outplay.chance.numpy_generators")


def stand_in_for(value: Any) -> Any:
    """The shared one for a generator, for a method of one, or for another stand-in. Else None."""
    if isinstance(value, type | types.FunctionType):
        library = vars(value).get("library")
        shared = SHARED[library.cls] if isinstance(library, Library) else None
        is_whole = isinstance(value, type)
    else:
        is_whole = not inspect.isroutine(value)
        cls = type(value if is_whole else getattr(value, "__self__", None))
        if str(cls.__module__).startswith("numpy.random"):
            for_numpy()
        shared = SHARED.get(cls)
    return shared if is_whole or not shared else getattr(shared, value.__name__, None)


def is_stand_in(value: Any) -> bool:
    """Also of a `Random` that the rules made without a seed."""
    return isinstance(getattr(value, "__dict__", {}).get("library"), Library)
