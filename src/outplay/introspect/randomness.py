"""Finding where the rules draw random numbers."""

import dis
import inspect
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from outplay.game import REQUIRED_METHODS, AnyGame
from outplay.introspect import bytecode
from outplay.introspect.libraries import is_library
from outplay.introspect.objects import attributes
from outplay.introspect.references import variables

_BOOKKEEPING = ("PRECALL", "PUSH_NULL", "NOP", "EXTENDED_ARG")
_RANDOM_MODULES = ("random", "_random", "secrets", "numpy.random")


def is_random_source(value: Any) -> bool:
    if isinstance(value, types.ModuleType):
        return value.__name__ in _RANDOM_MODULES
    owner = getattr(value, "__self__", value) if inspect.isroutine(value) else value
    module = owner.__module__ if isinstance(owner, types.FunctionType) else type(owner).__module__
    return value is os.urandom or (
        module.startswith(_RANDOM_MODULES)
        and is_library(module)
        and not isinstance(value, types.GenericAlias)
    )


def random_draws(game: AnyGame) -> Iterator[str]:
    """Places reachable from the rules that use a generator. A shuffle in __init__ is fine."""
    own = attributes(game)
    pending = [_member(game, name) for name in (*REQUIRED_METHODS, "player")]
    seen = set()
    while pending:
        function = pending.pop()
        if not isinstance(function, types.FunctionType) or function in seen:
            continue
        seen.add(function)
        if is_library(function.__globals__.get("__name__")):
            continue
        pending += [value for _, value in variables(function)]
        pending += [_member(game, name) for name in bytecode.read(function.__code__).names]
        harmless = _lines_shuffling_moves(
            function.__code__, function is _member(game, "legal_moves")
        )
        for line, value in _values_read(function.__code__, function.__globals__, game, own):
            if is_random_source(value) and line not in harmless:
                yield f"{function.__code__.co_filename}, line {line}"
            pending.append(value)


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


def _member(game: AnyGame, name: str) -> Any:
    member = None if name == "__init__" else inspect.getattr_static(type(game), name, None)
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
                value = own.get(name, _member(game, name))
        else:
            value = None
            if isinstance(name, types.CodeType):
                yield from _values_read(name, scope, game, own)
        if value is not None and instruction.positions:
            yield instruction.positions.lineno, value
