"""Bounds on a game's payoffs, read from the source of `payoff` alone.

A search cuts off at them, so they must hold in positions that it never visits. The ranges that the
compiler infers won't do: they rest on guesses about the state that are checked only on a visit.
"""

import ast
import inspect
import math
import types
from collections.abc import Iterable
from typing import Any

from outplay.game import AnyGame, Proxy
from outplay.rules.objects import attributes
from outplay.rules.references import variables
from outplay.rules.syntax import find_syntax

Range = tuple[float, float]

_ANY: Range = -math.inf, math.inf
_TRUTH: Range = 0.0, 1.0
_DEEPEST_CALL = 6


def payoff_range(game: AnyGame) -> Range:
    return _of_method(game, "payoff", 0)


def _of_method(owner: Any, name: str, depth: int) -> Range:
    is_replaced = name in attributes(owner)
    method = None if is_replaced else inspect.getattr_static(type(owner), name, None)
    return _of_function(method, owner, depth)


def _of_function(function: Any, owner: Any, depth: int) -> Range:
    if not isinstance(function, types.FunctionType) or depth > _DEEPEST_CALL:
        return _ANY
    syntax = find_syntax(function.__code__)
    return _Function(function, syntax, owner, depth + 1).result() if syntax else _ANY


def _hull(ranges: Iterable[Range]) -> Range:
    ends = [end for range_ in ranges for end in range_]
    return (min(ends), max(ends)) if ends and not any(map(math.isnan, ends)) else _ANY


def _of_number(value: Any) -> Range:
    is_number = type(value) in (bool, int, float) and abs(value) < 2**53
    return (float(value), float(value)) if is_number else _ANY


class _Function:
    def __init__(self, function: types.FunctionType, syntax: Any, owner: Any, depth: int) -> None:
        self._syntax, self._owner, self._depth = syntax, owner, depth
        self._nodes = list(ast.walk(syntax))
        arguments = [node.arg for node in self._nodes if isinstance(node, ast.arg)]
        self._self = function.__code__.co_varnames[0] if owner is not None and arguments else None
        self._assigned: dict[str, list[ast.expr | None]] = {name: [None] for name in arguments}
        simple = {
            node.targets[0]: node.value
            for node in self._nodes
            if isinstance(node, ast.Assign) and len(node.targets) == 1
        }
        for node in self._nodes:
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self._assigned.setdefault(node.id, []).append(simple.get(node))
            elif isinstance(name := getattr(node, "name", None), str) and node is not syntax:
                self._assigned.setdefault(name, []).append(None)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self._assigned |= {name: [None] for name in node.names}
        self._outside = {n: value for n, value in variables(function) if n not in self._assigned}
        self._following: set[str] = set()

    def result(self) -> Range:
        if isinstance(self._syntax, ast.Lambda):
            return self._range(self._syntax.body)
        return _hull(self._range(n.value) for n in self._nodes if isinstance(n, ast.Return))

    def _range(self, node: ast.expr | None) -> Range:
        match node:
            case ast.Constant(value=value):
                return _of_number(value)
            case ast.Name(id=name):
                return self._of_name(name)
            case ast.UnaryOp(op=ast.Not()):
                return _TRUTH
            case ast.Compare():  # of arrays, it gives an array, which `sum` alone would make use of
                return _TRUTH
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                low, high = self._range(operand)
                return -high, -low
            case ast.IfExp(body=first, orelse=second):
                return _hull([self._range(first), self._range(second)])
            case ast.BoolOp(values=values):
                return _hull(map(self._range, values))
            case ast.Subscript(value=ast.Tuple(elts=items) | ast.List(elts=items)):
                return _hull(map(self._range, items))
            case ast.Subscript(value=ast.Dict(keys=keys, values=items)) if all(keys):
                return _hull(map(self._range, items))
            case ast.BinOp(left=left, op=operator, right=right):
                return _combined(operator, self._range(left), self._range(right))
            case ast.Call(keywords=[]):
                return self._of_call(node)
        return _ANY

    def _of_name(self, name: str) -> Range:
        if name not in self._assigned or name in self._following:
            return _of_number(self._outside.get(name))
        self._following.add(name)
        range_ = _hull(map(self._range, self._assigned[name]))
        self._following.remove(name)
        return range_

    def _of_call(self, node: ast.Call) -> Range:
        is_self = len(self._assigned.get(self._self or "", ())) == 1
        match node.func:
            case ast.Attribute(value=ast.Name(id=self._self), attr=name) if is_self:
                return _of_method(self._owner, name, self._depth)
            case ast.Attribute(ast.Attribute(ast.Name(id=self._self), "game"), name) if is_self:
                is_proxy = isinstance(self._owner, Proxy)
                return _of_method(self._owner.game, name, self._depth) if is_proxy else _ANY
            case ast.Name(id=name):
                return self._of_named_call(self._outside.get(name), node.args)
        return _ANY

    def _of_named_call(self, function: Any, arguments: list[ast.expr]) -> Range:
        if function is bool or function is len:
            return _TRUTH if function is bool else (0.0, math.inf)
        if any(isinstance(argument, ast.Starred) for argument in arguments):
            return _ANY
        if (function is min or function is max) and len(arguments) > 1:
            lows, highs = zip(*map(self._range, arguments), strict=True)
            return function(lows), function(highs)
        if (function is float or function is int or function is abs) and len(arguments) == 1:
            low, high = self._range(arguments[0])
            if function is abs:
                return 0.0, max(-low, high)
            return (low, high) if function is float else _hull([(low, high), (0.0, 0.0)])
        return _of_function(function, None, self._depth)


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
