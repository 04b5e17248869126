"""The syntax tree of a live function, checked to be the code that CPython really runs."""

import ast
import dis
import functools
import linecache
import types
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.compiler.problems import Place, Unsupported

FunctionNode = ast.FunctionDef | ast.Lambda
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Outline:
    """What a function's body declares and contains."""

    variables: tuple[str, ...]
    nonlocals: tuple[str, ...]
    names_used: tuple[str, ...]
    yields: int
    size: int

    @property
    def is_generator(self) -> bool:
        return self.yields > 0


@functools.lru_cache(maxsize=4096)
def outline(node: FunctionNode) -> Outline:
    arguments = node.args
    every = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    variables = [arg.arg for arg in (*every, arguments.vararg, arguments.kwarg) if arg]
    outer: list[str] = []
    yields = 0
    for inner in _own_nodes(node):
        match inner:
            case ast.Name(ctx=ast.Store() | ast.Del()):
                variables.append(inner.id)
            case ast.FunctionDef() | ast.MatchAs() | ast.MatchStar() | ast.ExceptHandler():
                variables += [inner.name] if inner.name else []
            case ast.MatchMapping(rest=str() as rest):
                variables.append(rest)
            case ast.alias():
                variables.append(inner.asname or inner.name.partition(".")[0])
            case ast.Nonlocal() | ast.Global():
                outer += inner.names
            case ast.Yield() | ast.YieldFrom():
                yields += 1
    nodes = list(ast.walk(node))
    own = tuple(name for name in dict.fromkeys(variables) if name not in outer)
    used = dict.fromkeys(inner.id for inner in nodes if isinstance(inner, ast.Name))
    size = sum(isinstance(inner, ast.expr | ast.stmt) for inner in nodes)
    return Outline(own, tuple(outer), tuple(n for n in used if n not in own), yields, size)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.comprehension) and child is node.target:
            continue
        yield child
        if not isinstance(child, _SCOPES):
            yield from _own_nodes(child)


def syntax_of(function: types.FunctionType) -> FunctionNode:
    return _syntax_of(function.__code__, function.__code__.co_filename)


@functools.lru_cache(maxsize=4096)
def _syntax_of(code: types.CodeType, filename: str) -> FunctionNode:
    for refresh in (False, True):
        if refresh and not filename.startswith("<"):
            linecache.cache.pop(filename, None)
        if found := _find(code, "".join(linecache.getlines(filename)), filename):
            return found
    raise Unsupported(
        f"{code.co_qualname}, whose source can't be found as it was when loaded,",
        "put the game in a file or a notebook cell, and load it again after each edit",
        Place(filename, code.co_firstlineno),
    )


@functools.lru_cache(maxsize=32)
def _parse(text: str, filename: str) -> ast.Module:
    return ast.parse(text, filename)


@functools.lru_cache(maxsize=256)
def _compiled(statements: tuple[ast.stmt, ...], filename: str, flags: int) -> list[types.CodeType]:
    module = ast.Module(list(statements), [])
    with warnings.catch_warnings(action="ignore"):
        found = [compile(module, filename, "exec", flags=flags, dont_inherit=True)]
    for code in found:
        found += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
    return found


def _find(code: types.CodeType, text: str, filename: str) -> FunctionNode | None:
    line = code.co_firstlineno
    flags = code.co_flags & 0x1000000  # `from __future__ import annotations`
    try:
        tree = _parse(text, filename)
        holders = [node for node in tree.body if _first_line(node) <= line <= _last_line(node)]
        # A module is compiled whole, and a notebook's cell one statement at a time.
        for statements in (tree.body, holders):
            for twin in _compiled(tuple(statements), filename, flags):
                if twin.co_firstlineno == line and _behaviour(twin) == _behaviour(code):
                    return _node_of(twin, holders)
    except (SyntaxError, ValueError):
        pass
    return None


def _first_line(node: Any) -> int:
    return int(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))))


def _last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _behaviour(code: Any) -> Any:
    if not isinstance(code, types.CodeType):
        return type(code), code
    constants = [_behaviour(constant) for constant in code.co_consts]
    return code.co_name, code.co_code, code.co_names, code.co_varnames, constants


def _node_of(code: types.CodeType, holders: list[ast.stmt]) -> FunctionNode | None:
    candidates = [
        node
        for holder in holders
        for node in ast.walk(holder)
        if isinstance(node, FunctionNode)
        and _first_line(node) == code.co_firstlineno
        and getattr(node, "name", "<lambda>") == code.co_name
    ]
    if len(candidates) > 1:  # lambdas on one line: take the innermost that spans the code
        spans = [i.positions for i in dis.get_instructions(code) if i.positions]
        starts = [(s.lineno or 0, s.col_offset or 0) for s in spans if s.end_col_offset]
        candidates = [node for node in candidates if starts and _spans(node, starts)][-1:]
    return candidates[0] if candidates else None


def _spans(node: FunctionNode, points: list[tuple[int, int]]) -> bool:
    body = node.body if isinstance(node, ast.Lambda) else node
    end = (body.end_lineno or 0, body.end_col_offset or 0)
    return all((body.lineno, body.col_offset) <= point <= end for point in points)
