"""The most that a player alone can still be paid, where `payoff` charges for a counter.

With `return -self.steps`, a line that has taken 5 steps can't end above -5, which is what lets a
search prove a shortest solution. That must hold in positions that no search visits, so it is read
from the source: every assignment to the counter, in all the rules, must move it one way.
"""

import ast
import inspect
import itertools
import math
import types
from abc import ABC
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.analysis.payoff_range import PayoffSource, Sightings, range_in
from outplay.game import AnyGame, Game, player_count
from outplay.introspect import bytecode
from outplay.introspect.libraries import is_rules_code
from outplay.introspect.objects import attributes, has_plain_access, is_generated
from outplay.introspect.survey import Survey
from outplay.introspect.syntax import FunctionNode, find_syntax

MOST_COUNTED = 2048

_REFLECTION = {"setattr", "delattr", "vars", "exec", "eval", "__dict__", "__class__"}
_REFLECTION |= {"__setattr__", "__delattr__", "__setstate__"}


@dataclass(frozen=True)
class RunningCost:
    name: str
    direction: int
    """1 if the counter only rises, and -1 if it only falls."""
    start: float
    per_move: float
    """How far each move is sure to take it."""
    ceilings: tuple[float, ...]
    """The highest payoff, by how far the counter has come from `start`."""


def running_cost(game: AnyGame, survey: Survey, seen: Sightings) -> RunningCost | None:
    cls, own = type(game), attributes(game)
    if player_count(game) != 1 or not _is_in_plain_sight(cls, survey):
        return None
    payoff = PayoffSource(game, seen)
    functions = [f for f in survey.landmarks if type(f) is types.FunctionType and is_rules_code(f)]
    for name in payoff.attributes_read():
        if not _is_number(own.get(name)) or any(name in vars(base) for base in cls.__mro__):
            continue
        for direction in (1, -1):
            # The same rules also serve earlier positions, so count from 0 if that is near.
            start = 0 if 0 < direction * own[name] < MOST_COUNTED // 2 else own[name]
            ceilings = _ceilings(payoff, name, start, direction)
            if ceilings and all(_keeps_to(direction, name, f, seen) for f in functions):
                per_move = _per_move(game, name, direction, seen)
                return RunningCost(name, direction, start, per_move, ceilings)
    return None


def _is_in_plain_sight(cls: type, survey: Survey) -> bool:
    """Whether only surveyed functions can assign to a game, and constructors only to make it."""
    members = [member for known in survey.classes() for member in vars(known).items()]
    return (
        not survey.too_deep
        and all(is_rules_code(base) or base in (*Game.__mro__, ABC) for base in cls.__mro__)
        and has_plain_access(cls)
        and all(
            name == "__init__" for name, f in members if inspect.isfunction(f) and _constructs(f)
        )
    )


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**52 and value == int(value)


def _ceilings(payoff: PayoffSource, name: str, start: float, direction: int) -> tuple[float, ...]:
    """Empty unless the ceiling falls as the counter moves."""

    def ceiling(distance: int) -> float:
        ends = start + direction * distance, direction * math.inf
        return float(payoff.range_if(name, (min(ends), max(ends)))[1])

    falls = ceiling(MOST_COUNTED - 1) < ceiling(0)
    return tuple(map(ceiling, range(MOST_COUNTED))) if falls else ()


def _keeps_to(direction: int, name: str, function: types.FunctionType, seen: Sightings) -> bool:
    names, constructs = set(bytecode.read(function.__code__).names), _constructs(function)
    if constructs and is_generated(function):
        return True
    if names & _REFLECTION or ("__init__" in names and not constructs):
        return False
    if name not in names:
        return True
    if (syntax := find_syntax(function.__code__)) is None:
        return False
    steps = dict(_steps(ast.walk(syntax), name, direction, function, seen))
    return all(
        steps.get(node, -1) >= 0 or (constructs and _is_of_new_object(node, syntax))
        for node in ast.walk(syntax)
        if isinstance(node, ast.Attribute) and node.attr == name
        if not isinstance(node.ctx, ast.Load)
    )


def _constructs(function: types.FunctionType) -> bool:
    return function.__name__ == "__init__"


def _is_of_new_object(node: ast.Attribute, constructor: FunctionNode) -> bool:
    inner = (n for n in ast.walk(constructor) if isinstance(n, FunctionNode))
    is_deferred = any(node in ast.walk(function) for function in inner if function != constructor)
    return not is_deferred and ast.unparse(node.value) == _self_in(constructor)


def _self_in(method: FunctionNode) -> str | None:
    """The name of its first parameter, unless that is assigned to."""
    name = next((argument.arg for argument in (*method.args.posonlyargs, *method.args.args)), None)
    uses = (node for node in ast.walk(method) if isinstance(node, ast.Name) and node.id == name)
    return name if all(isinstance(node.ctx, ast.Load) for node in uses) else None


def _steps(
    nodes: Iterable[ast.AST],
    name: str,
    direction: int,
    function: types.FunctionType,
    seen: Sightings,
) -> Iterator[tuple[ast.Attribute, float]]:
    """Each `x.name += amount` or the like, and the least that it moves in this direction."""
    for node in nodes:
        match node:
            case ast.AugAssign(ast.Attribute(ast.Name()) as target, sign, amount):
                pass
            case ast.Assign(
                [ast.Attribute(ast.Name()) as target], ast.BinOp(old, sign, amount)
            ) if ast.unparse(old) == ast.unparse(target):
                pass
            case _:
                continue
        if target.attr == name and isinstance(sign, ast.Add | ast.Sub):
            low, high = range_in(function, amount, seen)
            yield target, low if isinstance(sign, ast.Add) == (direction > 0) else -high


def _per_move(game: AnyGame, name: str, direction: int, seen: Sightings) -> float:
    play = inspect.getattr_static(game, "play")
    is_method = type(play) is types.FunctionType and "play" not in attributes(game)
    syntax = find_syntax(play.__code__) if is_method else None
    if not isinstance(syntax, ast.FunctionDef):
        return 0.0
    always = itertools.takewhile(
        lambda step: not any(isinstance(node, ast.Return | ast.Yield) for node in ast.walk(step)),
        syntax.body,
    )
    steps, me = _steps(always, name, direction, play, seen), _self_in(syntax)
    return math.floor(sum(least for target, least in steps if ast.unparse(target.value) == me))
