"""Finding where the rules draw random numbers."""

import collections
import dis
import inspect
import os
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from outplay.game import AnyGame
from outplay.introspect import bytecode
from outplay.introspect.libraries import is_library, is_rules_code
from outplay.introspect.objects import SCALARS, attributes, is_plain_class
from outplay.introspect.references import variables
from outplay.introspect.survey import Survey

_BOOKKEEPING = ("PRECALL", "PUSH_NULL", "NOP", "EXTENDED_ARG")
_RANDOM_MODULES = ("random", "_random", "secrets", "numpy.random")
_LISTING_MOVES = ("legal_moves", "moves_of")
_QUESTIONS = (*_LISTING_MOVES, "is_over", "payoff", "player")
_SHUFFLES = frozenset({"shuffle", "sample", "permutation"})
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


class Draw(NamedTuple):
    file: str
    line: int
    only_reorders: bool
    """Whether it shuffles a list that is then returned, as the legal moves may be."""

    shuffles: bool
    """Whether its function shuffles or samples anything."""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


def is_random_source(value: Any) -> bool:
    if isinstance(value, types.ModuleType):
        return value.__name__ in _RANDOM_MODULES
    owner = getattr(value, "__self__", value) if inspect.isroutine(value) else value
    module = owner.__module__ if isinstance(owner, types.FunctionType) else type(owner).__module__
    is_ours = isinstance(value, type | types.FunctionType) and str(value.__module__).startswith(
        "outplay.chance."
    )
    return (
        value is os.urandom
        or is_ours
        or (
            str(module).startswith(_RANDOM_MODULES)
            and is_library(module)
            and not isinstance(value, types.GenericAlias)
        )
    )


def may_draw(game: AnyGame, survey: Survey) -> bool:
    """A quick test, which errs towards True."""
    return (
        any(map(is_random_source, survey.landmarks))
        or any(str(cls.__module__).startswith(_RANDOM_MODULES) for cls in survey.opaque)
        or any("random" in bytecode.read(f.__code__).names for f in survey.functions())
        or any(held_generators(game))
    )


def held_generators(game: AnyGame) -> Iterator[tuple[str, Any]]:
    """Each generator in a position, or method of one, with the name of its attribute."""
    waiting, seen = [("", game)], set()
    for name, value in waiting:  # which grows meanwhile
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, list | tuple | collections.deque | dict):
            items = value.values() if isinstance(value, dict) else value
            waiting += [(name, item) for item in items if type(item) not in SCALARS]
        elif is_random_source(value):
            yield name, value
        if is_plain_class(type(value)) and not isinstance(value, type):
            waiting += [pair for pair in attributes(value).items() if type(pair[1]) not in SCALARS]


def stray_draws(game: AnyGame) -> Iterator[Draw]:
    """Those in members that must give the same answer each time."""
    return (draw for draw in _draws(game, _QUESTIONS, (), False) if not draw.only_reorders)


def reordering_lines(game: AnyGame, classes: Iterable[type]) -> frozenset[tuple[str, int]]:
    """The file and line of each shuffle of the legal moves."""
    draws = _draws(game, _QUESTIONS, classes, False)
    return frozenset((draw.file, draw.line) for draw in draws if draw.only_reorders)


def draws_in_play(game: AnyGame, classes: Iterable[type], in_new_objects: bool) -> Iterator[Draw]:
    """A name that the code mentions may be a method of any of `classes`."""
    return _draws(game, ("play", "play_joint"), classes, in_new_objects)


def draws_in_constructor(game: AnyGame, classes: Iterable[type]) -> Iterator[Draw]:
    return _draws(game, (), classes, True)


def _draws(
    game: AnyGame, roots: Iterable[str], classes: Iterable[type], in_new_objects: bool
) -> Iterator[Draw]:
    """From the members named, or with none, from the game's constructor."""
    own, classes = attributes(game), list(classes)
    own = dict(held_generators(game)) | own if classes else own
    classes.append(type(game))
    listing = [_member(type(game), name) for name in _LISTING_MOVES]
    pending = [_member(type(game), name) for name in roots] or [type(game)]
    seen = set()
    while pending:
        function = pending.pop()
        if not isinstance(function, type | types.FunctionType) or function in seen:
            continue
        seen.add(function)
        if isinstance(function, type):
            pending += _constructors(function) if in_new_objects else []
            continue
        if is_library(function.__globals__.get("__name__")):
            continue
        code = function.__code__
        pending += [value for _, value in variables(function)]
        names = [name for name in bytecode.read(code).names if name not in _CONSTRUCTORS]
        pending += [_member(cls, name) for cls in classes for name in names]
        harmless = _lines_shuffling_moves(code, function in listing)
        for line, value in _values_read(code, function.__globals__, game, own):
            if is_random_source(value):
                place = code.co_filename, line or code.co_firstlineno
                yield Draw(*place, line in harmless, not _SHUFFLES.isdisjoint(names))
            else:
                pending.append(value)


def _constructors(cls: type) -> list[Any]:
    if not is_rules_code(cls):
        return []
    factories = [f.default_factory for f in getattr(cls, "__dataclass_fields__", {}).values()]
    return [*factories, *(_member(base, name) for base in cls.__mro__ for name in _CONSTRUCTORS)]


def _lines_shuffling_moves(code: types.CodeType, lists_moves: bool) -> set[int | None]:
    """Lines that shuffle the function's result, or a local list while the moves are listed."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _BOOKKEEPING]
    words = [(step.opname.removesuffix("_BORROW"), step.argval) for step in steps]
    lines = set()
    for start, step in enumerate(steps):
        for length in (1, 2) if step.argval == "shuffle" else ():  # `moves`, or `self.moves`
            end = start + 1 + length
            argument, after = words[start + 1 : end], words[end : end + length + 3]
            is_returned = after[2:] == [*argument, ("RETURN_VALUE", None)]
            is_local = length == 1 and argument[0][0] == "LOAD_FAST"
            if after[1:2] == [("POP_TOP", None)] and (is_returned or (is_local and lists_moves)):
                lines.add(step.positions and step.positions.lineno)
    return lines


def _member(cls: type, name: str) -> Any:
    member = inspect.getattr_static(cls, name, None)
    if is_random_source(member):
        return member
    return getattr(member, "fget", None) or getattr(member, "__func__", member)


def _values_read(
    code: types.CodeType, scope: dict[str, Any], game: AnyGame, own: dict[str, Any]
) -> Iterator[tuple[int | None, Any]]:
    value = None
    for instruction in dis.get_instructions(code):
        name, operation = instruction.argval, instruction.opname
        if operation == "LOAD_GLOBAL":
            value = scope.get(name)
        elif operation == "IMPORT_NAME":
            value = sys.modules.get(name)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD"):
            if isinstance(value, types.ModuleType):
                value = getattr(value, name, None)
            else:
                value = None if name in _CONSTRUCTORS else own.get(name, _member(type(game), name))
        else:
            value = None
            if isinstance(name, types.CodeType):
                yield from _values_read(name, scope, game, own)
        if value is not None and instruction.positions:
            yield instruction.positions.lineno, value
