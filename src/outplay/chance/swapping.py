"""Putting stand-ins in the generators' places, for as long as one call of the rules lasts."""

import contextlib
import functools
import inspect
import random
import sys
import threading
import types
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from outplay.chance import generators
from outplay.chance.draws import Draws
from outplay.chance.generators import STDLIB, is_stand_in, stand_in_for
from outplay.chance.primitives import Drawing, Line, local
from outplay.game import AnyGame
from outplay.introspect import bytecode
from outplay.introspect.copying import copy_sharing, lasting_objects
from outplay.introspect.libraries import is_rules_code
from outplay.introspect.randomness import held_generators
from outplay.introspect.survey import Survey

_lock = threading.Lock()


class Swap:
    """Some names of a module or a class. The threads that need it at once share one."""

    def __init__(self, owner: Any, replacements: dict[str, Any]) -> None:
        self._write: Callable[[dict[str, Any]], None]
        if isinstance(owner, type):
            self._own, self._write = vars(owner), functools.partial(_set_all, owner)
        else:
            self._own, self._write = owner, owner.update
        self.replacements = replacements
        self._originals: dict[str, Any] = {}
        self._users = 0

    @property
    def is_applied(self) -> bool:
        return self._users > 0

    def enter(self) -> None:
        self._users += 1
        if self._users == 1:
            self._originals = {name: self._own[name] for name in self.replacements}
            self._write(self.replacements)

    def leave(self) -> None:
        self._users -= 1
        if not self._users:
            own, ours = self._own, self.replacements  # the rules may have assigned another
            self._write({n: old for n, old in self._originals.items() if own.get(n) is ours[n]})


def _set_all(cls: type, members: dict[str, Any]) -> None:
    for name, member in members.items():
        setattr(cls, name, member)


_real_seed = random.Random.seed


def _seed(generator: Any, a: Any = None, version: int = 2) -> None:
    """A new `Random` that is given no seed becomes a stand-in."""
    if a is None and local.drawing and type(generator) is random.Random:
        a = 0
        methods = (name for name in STDLIB.methods if name != "seed")
        vars(generator).update({n: getattr(generators.Random, n) for n in methods}, library=STDLIB)
    elif is_stand_in(generator):
        vars(generator).clear()
    _real_seed(generator, a, version)


@functools.cache
def _of_numpy() -> Swap:
    numpy = generators.for_numpy()
    return Swap(vars(numpy.LEGACY.module), numpy.FUNCTIONS)


_OF_RANDOM = Swap(vars(random), STDLIB.functions())
_OF_NEW_GENERATORS = Swap(random.Random, {"seed": _seed})
_of_users: dict[tuple[int, str], tuple[Any, Swap]] = {}


def swaps_for(survey: Survey) -> tuple[Swap, ...]:
    """For the libraries that some code uses, and for the globals in which it keeps generators."""
    functions = survey.functions()
    readings = [bytecode.read(function.__code__) for function in functions]
    places: list[tuple[Any, str]] = []
    for function, reading in zip(functions, readings, strict=True):
        places += [(function.__globals__, name) for name in reading.globals]
    for landmark in filter(is_rules_code, survey.landmarks):
        if isinstance(landmark, type):
            places += [(landmark, name) for name in vars(landmark)]
        elif isinstance(landmark, types.ModuleType):
            named = (name.rpartition(".")[2] for name, _ in survey.references_in(landmark))
            places += [(vars(landmark), name) for name in named]
    swaps = [_OF_RANDOM, *filter(None, (_swap_at(*place) for place in places))]
    if any("Random" in reading.names for reading in readings):
        swaps.append(_OF_NEW_GENERATORS)
    if any(_is_of_numpy(landmark) for landmark in survey.landmarks):
        swaps.append(_of_numpy())
    return tuple(dict.fromkeys(swaps))


def _is_of_numpy(thing: Any) -> bool:
    return isinstance(thing, types.ModuleType) and thing.__name__.startswith("numpy")


def _swap_at(owner: Any, name: str) -> Swap | None:
    value = (vars(owner) if isinstance(owner, type) else owner).get(name)
    with _lock:
        held, swap = _of_users.get((id(owner), name), (None, None))
        if swap and (held is value or swap.is_applied):
            return swap
        if (replacement := _in_place_of(value)) is None:
            return None
        is_method = isinstance(owner, type) and not isinstance(replacement, type)
        swap = Swap(owner, {name: staticmethod(replacement) if is_method else replacement})
        _of_users[id(owner), name] = value, swap
        return swap


def _in_place_of(value: Any) -> Any:
    name = getattr(value, "__name__", None) if inspect.isroutine(value) else None
    for module in ("random", "numpy.random"):
        if name and getattr(sys.modules.get(module), name, None) is value:  # imported by name
            swap = _OF_RANDOM if module == "random" else _of_numpy()
            return swap.replacements.get(name)
    if is_stand_in(value) or (shared := stand_in_for(value)) is None:
        return None
    if isinstance(shared, type):
        return vars(shared)["library"].in_place_of(value)
    return shared.library.method(name, value, value.__self__)


@contextlib.contextmanager
def drawing_from(
    draws: Draws, swaps: Iterable[Swap], quiet_lines: Container[Line] = ()
) -> Iterator[Drawing]:
    outer = local.drawing
    with _lock:
        for swap in swaps:
            swap.enter()
    local.drawing = drawing = Drawing(draws, quiet_lines)
    try:
        yield drawing
    finally:
        local.drawing = outer
        with _lock:
            for swap in swaps:
                swap.leave()


def without_generators(game: AnyGame, *, real_ones_too: bool = True) -> AnyGame:
    """`game`, or a copy that holds the shared stand-ins in place of its generators."""
    held = (value for _, value in held_generators(game) if real_ones_too or is_stand_in(value))
    pairs = ((value, stand_in_for(value)) for value in held)
    replaced = {id(old): new for old, new in pairs if new is not None and new is not old}
    return copy_sharing(game, lasting_objects(game) | replaced) if replaced else game
