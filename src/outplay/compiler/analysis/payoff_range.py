"""Bounds on a game's payoffs, read from the source of `payoff`.

A search cuts off at them, so they must hold in positions that it never visits. The ranges that the
compiler infers won't do: they rest on guesses about the state that are checked only on a visit.
So it is asked only which values are booleans, and which functions a call reaches.
"""

import ast
import inspect
import math
import types
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from outplay.game import AnyGame, player_count
from outplay.introspect.objects import attributes
from outplay.introspect.references import variables
from outplay.introspect.syntax import find_syntax

Range = tuple[float, float]

_ANY: Range = -math.inf, math.inf
_TRUTH: Range = 0.0, 1.0
_DEEPEST_CALL = 6


class Sightings:
    """What the compiler has seen of the expressions in the user's code."""

    def __init__(self) -> None:
        self.is_boolean: dict[ast.expr, bool] = {}
        self.callees: dict[ast.Call, set[tuple[Any, bool]]] = defaultdict(set)
        """Each function, and whether it was bound. None stands for one that varies."""


class _Game(tuple[float, float]):
    """As a range it is `_ANY`. Its attributes have ranges of their own."""

    ranges: dict[str, Range]
    cls: type


class PayoffSource:
    def __init__(self, game: AnyGame, seen: Sightings) -> None:
        is_replaced = "payoff" in attributes(game)
        method = None if is_replaced else inspect.getattr_static(type(game), "payoff", None)
        self._game = _Game(_ANY)
        self._game.cls = type(game)
        self._function = _read(method, [self._game, (0.0, player_count(game) - 1.0)], seen, 0)

    def range_if(self, name: str, range_: Range) -> Range:
        """Of the payoffs in the positions where that attribute is within that range."""
        self._game.ranges = {name: range_}
        return self._function.result() if self._function else _ANY

    def attributes_read(self) -> list[str]:
        """Those whose ranges have a bearing."""
        self.range_if("", _ANY)
        return [name for name in self._game.ranges if name]


def payoff_range(game: AnyGame, seen: Sightings) -> Range:
    return PayoffSource(game, seen).range_if("", _ANY)


def range_in(function: types.FunctionType, expression: ast.expr, seen: Sightings) -> Range:
    found = _read(function, [], seen, 0)
    return found._range(expression) if found else _ANY


def _read(
    function: Any, arguments: Sequence[Range], seen: Sightings, depth: int
) -> "_Function | None":
    if not isinstance(function, types.FunctionType) or depth > _DEEPEST_CALL:
        return None
    syntax = find_syntax(function.__code__)
    return _Function(function, syntax, arguments, seen, depth + 1) if syntax else None


def _hull(ranges: Iterable[Range]) -> Range:
    ends = [end for range_ in ranges for end in range_]
    return (min(ends), max(ends)) if ends and not any(map(math.isnan, ends)) else _ANY


def _of_number(value: Any) -> Range:
    is_number = type(value) in (bool, int, float) and abs(value) < 2**53
    return (float(value), float(value)) if is_number else _ANY


class _Function:
    def __init__(
        self,
        function: types.FunctionType,
        syntax: Any,
        arguments: Sequence[Range],
        seen: Sightings,
        depth: int,
    ) -> None:
        self._syntax, self._seen, self._depth = syntax, seen, depth
        self._nodes = list(ast.walk(syntax))
        given = dict(zip((*syntax.args.posonlyargs, *syntax.args.args), arguments, strict=False))
        simple = {
            node.targets[0]: node.value
            for node in self._nodes
            if isinstance(node, ast.Assign) and len(node.targets) == 1
        }
        self._assigned: dict[str, list[ast.expr | Range]] = defaultdict(list)
        for node in self._nodes:
            if isinstance(node, ast.arg):
                self._assigned[node.arg].append(given.get(node, _ANY))
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self._assigned[node.id].append(simple.get(node, _ANY))
            elif isinstance(name := getattr(node, "name", None), str) and node is not syntax:
                self._assigned[name].append(_ANY)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                for name in node.names:
                    self._assigned[name].append(_ANY)
        self._outside = {n: value for n, value in variables(function) if n not in self._assigned}
        self._following: set[str] = set()

    def result(self) -> Range:
        if isinstance(self._syntax, ast.Lambda):
            return self._range(self._syntax.body)
        return _hull(self._range(n.value) for n in self._nodes if isinstance(n, ast.Return))

    def _range(self, node: ast.expr | Range | None) -> Range:
        if isinstance(node, tuple):
            return node
        match node:
            case ast.Constant(value=value):
                return _of_number(value)
            case ast.Name(id=name):
                range_ = self._of_name(name)
            case ast.UnaryOp(op=ast.Not()) | ast.Compare():
                return _TRUTH
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                low, high = self._range(operand)
                return -high, -low
            case ast.IfExp(body=first, orelse=second):
                return _hull([self._range(first), self._range(second)])
            case ast.BoolOp(values=values):
                return _hull(map(self._range, values))
            case ast.BinOp(left=left, op=operator, right=right):
                return _combined(operator, self._range(left), self._range(right))
            case ast.Subscript(value=table):
                range_ = self._of_items(table)
            case ast.Attribute(owner, name) if game := self._game_in(owner):
                range_ = game.ranges.setdefault(name, _ANY)
            case ast.Call(keywords=[]):
                range_ = self._of_call(node)
            case _:
                range_ = _ANY
        is_boolean = isinstance(node, ast.expr) and self._seen.is_boolean.get(node)
        return _TRUTH if range_ == _ANY and is_boolean else range_

    def _game_in(self, node: ast.expr) -> _Game | None:
        values = self._assigned.get(node.id, []) if isinstance(node, ast.Name) else []
        return values[0] if len(values) == 1 and isinstance(values[0], _Game) else None

    def _of_name(self, name: str) -> Range:
        if name not in self._assigned or name in self._following:
            return _of_number(self._outside.get(name))
        self._following.add(name)
        range_ = _hull(map(self._range, self._assigned[name]))
        self._following.remove(name)
        return range_

    def _of_items(self, table: ast.expr) -> Range:
        match table:
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return _hull(map(self._range, items))
            case ast.Dict(keys=keys, values=items) if all(keys):
                return _hull(map(self._range, items))
            case ast.Name(id=name) if type(found := self._outside.get(name)) in (list, tuple, dict):
                constant: Any = found
                return _hull(
                    map(_of_number, constant.values() if type(found) is dict else constant)
                )
        return _ANY

    def _of_call(self, node: ast.Call) -> Range:
        if any(isinstance(argument, ast.Starred) for argument in node.args):
            return _ANY
        callees = list(self._seen.callees.get(node, ()))
        if isinstance(node.func, ast.Name) and node.func.id in self._outside:
            callees = [(self._outside[node.func.id], False)]
        arguments = list(map(self._range, node.args))
        first: Range = _ANY
        if isinstance(node.func, ast.Attribute) and (game := self._game_in(node.func.value)):
            # An attribute of the game, unlike one of its class, may hold another object's method.
            member = inspect.getattr_static(game.cls, node.func.attr, None)
            first = game if callees == [(member, True)] else _ANY
        return _hull(self._called(callee, [first] * bound + arguments) for callee, bound in callees)

    def _called(self, function: Any, arguments: list[Range]) -> Range:
        if function is bool or function is len:
            return _TRUTH if function is bool else (0.0, math.inf)
        if (function is min or function is max) and len(arguments) > 1:
            lows, highs = zip(*arguments, strict=True)
            return function(lows), function(highs)
        if (function is float or function is int or function is abs) and len(arguments) == 1:
            low, high = arguments[0]
            if function is abs:
                return 0.0, max(-low, high)
            return (low, high) if function is float else _hull([(low, high), (0.0, 0.0)])
        callee = _read(function, arguments, self._seen, self._depth)
        return callee.result() if callee else _ANY


def _combined(operator: ast.operator, left: Range, right: Range) -> Range:
    corners = [(first, second) for first in left for second in right]
    match operator:
        case ast.Add():
            return left[0] + right[0], left[1] + right[1]
        case ast.Sub():
            return left[0] - right[1], left[1] - right[0]
        case ast.Mult():
            return _hull((a * b, a * b) for a, b in corners)
        case ast.Div() if right[0] > 0:
            return _hull((a / b, a / b) for a, b in corners)
        case ast.Mod() if right[0] > 0:
            return 0.0, right[1]
    return _ANY
