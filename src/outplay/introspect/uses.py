"""How the rules' source uses a name: whether it can change the data behind it.

It goes by names alone, and errs towards "it may".
"""

import ast
import collections
import enum
import functools
import math
import types
from collections.abc import Collection, Iterator
from typing import Any

from outplay.introspect import bytecode
from outplay.introspect.closures import ABSENT
from outplay.introspect.digests import is_numpy_array
from outplay.introspect.objects import SCALARS
from outplay.introspect.parts import mutable_parts
from outplay.introspect.syntax import find_syntax

_READERS = {"all", "any", "bool", "isinstance", "len", "print", "repr", "str", "deepcopy"}
_REARRANGERS = {"enumerate", "frozenset", "iter", "list", "max", "min", "reversed", "set"}
_REARRANGERS |= {"sorted", "sum", "tuple", "zip"}
_READING_METHODS = {"all", "any", "count", "index", "keys", "ndim", "shape", "size"}
_ONLY_TEST = (ast.Compare, ast.If, ast.While, ast.Assert, ast.FormattedValue, ast.Expr)


class Use(enum.Enum):
    READ = enum.auto()
    WRITE = enum.auto()
    """Changed by a statement that learns nothing from it, as in `calls += 1`."""
    ESCAPE = enum.auto()
    """Passed on, and so perhaps changed."""


def uses_of(name: str, value: Any, function: types.FunctionType) -> set[Use]:
    """Of any variable or attribute called `name`, if it holds `value`."""
    code = function.__code__
    if not _mentions(code, name):
        return set()
    if code.co_qualname.startswith("__create_fn__."):  # `dataclasses` wrote it, and left no source
        is_stored = code.co_name == "__init__" and _depth(value)
        return {Use.READ, Use.ESCAPE} if is_stored else {Use.READ}
    if (syntax := find_syntax(code)) is None:
        return set(Use)
    return _body(syntax).uses_of(name, _depth(value))


def updates_entries(name: str, function: types.FunctionType) -> bool:
    """Whether it works out a new value in `name` from an old one, as no cache does."""
    syntax = find_syntax(function.__code__)

    def mentions(*nodes: ast.AST) -> bool:
        return any(_name(inner) == name for node in nodes for inner in ast.walk(node))

    return syntax is None or any(
        (isinstance(node, ast.AugAssign) and mentions(node.target))
        or (isinstance(node, ast.Assign) and mentions(*node.targets) and mentions(node.value))
        for node in ast.walk(syntax)
    )


def only_called_from(
    callers: Collection[types.FunctionType], functions: Collection[types.FunctionType]
) -> set[types.FunctionType]:
    """`callers`, and those of `functions` that nothing else calls or refers to."""
    found = set(callers)
    while more := {
        function
        for function in functions
        if function not in found and _is_only_called(function.__name__, found, functions)
    }:
        found |= more
    return found


def _is_only_called(
    name: str, callers: set[types.FunctionType], functions: Collection[types.FunctionType]
) -> bool:
    if name.startswith("__") and name.endswith("__"):
        return False
    users = [f for f in functions if _mentions(f.__code__, name) and f.__name__ != name]
    if not users or not callers.issuperset(users):
        return False
    trees = [find_syntax(user.__code__) for user in users]
    return all(tree and _body(tree).only_calls(name) for tree in trees)


def is_mentioned(name: str, functions: Collection[types.FunctionType]) -> bool:
    return any(_mentions(function.__code__, name) for function in functions)


def _mentions(code: types.CodeType, name: str) -> bool:
    return name in _words(code)


@functools.lru_cache(maxsize=8192)
def _words(code: types.CodeType) -> frozenset[str]:
    nested = bytecode.nested_code(code)
    texts = (text for inner in nested for text in inner.co_consts if type(text) is str)
    return frozenset((*bytecode.read(code).names, *code.co_freevars, *code.co_varnames, *texts))


def _depth(value: Any) -> float:
    """How many subscripts it takes to be sure of an immutable value."""
    if value is ABSENT or type(value).__module__ == "dataclasses":  # markers, which hold nothing
        return 0
    if is_numpy_array(type(value)) and not value.dtype.hasobject:
        return int(value.ndim)
    depth, level = 0, [value]
    while containers := {id(item): item for item in level if type(item) not in SCALARS}:
        kinds = set(map(type, containers.values()))
        if kinds.isdisjoint((list, dict, set)) and not mutable_parts(*containers.values()):
            break
        if depth > 8 or not kinds <= {list, tuple, dict, set, frozenset, collections.deque}:
            return math.inf
        tables = [item for item in containers.values() if type(item) is dict]
        level = [part for item in containers.values() for part in item]
        level += [part for table in tables for part in table.values()]
        depth += 1
    return depth


class _Body:
    def __init__(self, function: ast.AST) -> None:
        self._parents = {c: node for node in ast.walk(function) for c in ast.iter_child_nodes(node)}
        self._nodes: dict[str, list[ast.expr]] = collections.defaultdict(list)
        self._outer: set[str] = set()
        for node in self._parents:
            if isinstance(node, ast.Name | ast.Attribute | ast.Constant):
                self._nodes[_name(node)].append(node)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self._outer.update(node.names)

    def only_calls(self, name: str) -> bool:
        return all(getattr(self._parents[n], "func", None) is n for n in self._named(name))

    def uses_of(self, name: str, depth: float) -> set[Use]:
        return {use for node in self._named(name) for use in self._of_name(node, depth)}

    def _named(self, name: str) -> list[ast.expr]:
        """`__table` in a class's source is `_Game__table` at run time."""
        private = name[name.find("__") :] if name.startswith("_") and "__" in name[1:] else ""
        return self._nodes.get(name) or (self._nodes.get(private, []) if private else [])

    def _of_name(self, node: ast.expr, depth: float) -> Iterator[Use]:
        if isinstance(node, ast.Constant):  # for `getattr`, perhaps
            yield Use.ESCAPE if depth else Use.READ
        elif isinstance(getattr(node, "ctx", None), ast.Load):
            yield from self._of_value(node, depth, frozenset())
        elif depth and isinstance(self._parents[node], ast.AugAssign):
            yield Use.WRITE
        elif isinstance(node, ast.Attribute):
            yield from () if _name(node.value) == "self" else [Use.WRITE]
        elif _name(node) in self._outer:
            yield Use.WRITE

    def _of_value(self, node: ast.AST, depth: float, followed: frozenset[str]) -> Iterator[Use]:
        parent = self._parents[node]
        if depth <= 0 or isinstance(parent, _ONLY_TEST) or getattr(parent, "test", None) is node:
            yield Use.READ
            return
        match parent:
            case ast.Subscript(value=owner, ctx=ast.Load(), slice=index) if owner is node:
                is_slice = any(isinstance(part, ast.Slice) for part in ast.walk(index))
                yield from self._of_value(parent, depth - (not is_slice), followed)
            case ast.Subscript(value=owner):
                yield Use.WRITE if owner is node else Use.READ
            case ast.Attribute():
                yield from self._of_attribute(parent, depth, followed)
            case ast.Call(func=function) if _name(function) in _READERS:
                yield Use.READ
            case ast.Call(func=ast.Name(id=builtin)) if builtin in _REARRANGERS:
                yield from self._of_copy(parent, depth, followed)
            case ast.For(target=target) | ast.comprehension(target=target):
                is_item = isinstance(target, ast.Tuple) or not isinstance(node, ast.Call)
                yield from self._of_variables([target], depth - is_item, followed)
            case ast.Assign(targets=targets):
                yield from self._of_variables(targets, depth, followed)
            case ast.UnaryOp(op=ast.Not()):
                yield Use.READ
            case ast.BinOp() | ast.Starred() if depth == 1:
                yield Use.READ
            case ast.BoolOp() | ast.IfExp():
                yield from self._of_value(parent, depth, followed)
            case _:
                yield Use.ESCAPE

    def _of_copy(self, node: ast.AST, depth: float, followed: frozenset[str]) -> Iterator[Use]:
        """Of a new container with the same items."""
        yield from self._of_value(node, depth, followed) if depth > 1 else [Use.READ]

    def _of_attribute(
        self, node: ast.Attribute, depth: float, followed: frozenset[str]
    ) -> Iterator[Use]:
        call = self._parents[node]
        is_called = isinstance(call, ast.Call) and call.func is node
        if not isinstance(node.ctx, ast.Load):
            yield Use.WRITE
        elif is_called and node.attr in bytecode.CHANGING_METHODS:
            yield Use.WRITE
            yield from () if isinstance(self._parents[call], ast.Expr) else [Use.READ]
        elif depth == math.inf:
            yield Use.ESCAPE
        elif node.attr in _READING_METHODS:
            yield Use.READ
        elif is_called and node.attr == "get":
            yield from self._of_value(call, depth - 1, followed)
        elif is_called and node.attr in ("copy", "items", "values"):
            yield from self._of_copy(call, depth, followed)
        else:
            yield Use.ESCAPE

    def _of_variables(
        self, targets: list[ast.expr], depth: float, followed: frozenset[str]
    ) -> Iterator[Use]:
        yield Use.READ
        for target in (node for root in targets for node in ast.walk(root)) if depth > 0 else ():
            if isinstance(target, ast.Attribute | ast.Subscript) or _name(target) in self._outer:
                yield Use.ESCAPE
            elif isinstance(target, ast.Name) and target.id not in followed:
                for node in self._nodes[target.id]:
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                        yield from self._of_value(node, depth, followed | {target.id})
                    elif isinstance(self._parents[node], ast.AugAssign):
                        yield Use.ESCAPE


_body = functools.lru_cache(maxsize=4096)(_Body)


def _name(node: ast.AST) -> str:
    name = getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", "")
    return name if type(name) is str else ""
