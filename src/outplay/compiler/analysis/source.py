"""A function's syntax tree, and what its body declares."""

import ast
import functools
import types
from collections.abc import Iterator
from dataclasses import dataclass

from outplay.compiler.problems import Place, Unsupported
from outplay.introspect.syntax import FunctionNode, find_syntax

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
    if found := find_syntax(code := function.__code__):
        return found
    raise Unsupported(
        f"{code.co_qualname}, whose source can't be found as it was when loaded,",
        "put the game in a file or a notebook cell, and load it again after each edit",
        Place(code.co_filename, code.co_firstlineno),
    )
