"""Whether the source of `legal_moves` can offer an object, though no sample game has shown one."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from outplay.adapters.move_uses import Functions, last_name, syntax

_PASSING_ON = {"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "chain"}
_ADDING = {"append", "appendleft", "add", "extend", "insert", "update"}


@dataclass
class Sources:
    """Traces a function's result back to where objects come from. What it can't trace is plain."""

    functions: Functions
    classes: Collection[str]
    """Those whose instances would need a proxy, by name."""
    holders: Collection[str]
    """The attributes that hold such an instance, or a sequence or set of them."""
    mappings: Collection[str]
    """The attributes that hold a dict of them."""
    _visited: set[Any] = field(default_factory=set)

    def reach_result_of(self, function: Any) -> bool:
        if function in self._visited or not (tree := syntax(function)):
            return False
        self._visited.add(function)
        exits = (n for n in ast.walk(tree) if isinstance(n, ast.Return | ast.Yield | ast.YieldFrom))
        return any(self._reach(node.value, tree) for node in exits)

    def _reach(self, node: ast.AST | None, tree: ast.FunctionDef) -> bool:
        parts: list[Any] = []
        match node:
            case ast.Attribute(attr=name):
                return name in self.holders
            case ast.Subscript(value=whole) | ast.Call(func=ast.Attribute(whole, "values")) if (
                last_name(whole) in self.mappings
            ):
                return True
            case ast.Call(func=called) if last_name(called) in self.classes:
                return True
            case ast.Call(func=called) if last_name(called) in _PASSING_ON:
                parts = node.args
            case ast.Call(func=called):
                return any(self.reach_result_of(f) for f, _ in self.functions[last_name(called)])
            case ast.Name(id=name) if (tree, name) not in self._visited:
                self._visited.add((tree, name))
                parts = list(_values_of(name, tree))
            case ast.Subscript(value=inner) | ast.Starred(value=inner):
                parts = [inner]
            case ast.ListComp(elt=inner) | ast.SetComp(elt=inner) | ast.GeneratorExp(elt=inner):
                parts = [inner]
            case ast.Tuple() | ast.List() | ast.Set():
                parts = node.elts
            case ast.BinOp(op=ast.Add() | ast.BitOr()):
                parts = [node.left, node.right]
            case ast.IfExp():
                parts = [node.body, node.orelse]
            case ast.BoolOp(op=ast.Or()):
                parts = node.values
        return any(self._reach(part, tree) for part in parts)


def _values_of(name: str, tree: ast.FunctionDef) -> Iterator[ast.AST]:
    """What is assigned to a variable, added to it, or looped over to set it."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=target)]) | ast.AugAssign(ast.Name(id=target)):
                yield from [node.value] if target == name else ()
            case ast.Call(func=ast.Attribute(ast.Name(id=target), method)) if method in _ADDING:
                yield from node.args if target == name else ()
            case ast.For() | ast.comprehension():
                match node.target, node.iter:
                    case ast.Name(id=target), items:
                        yield from [items] if target == name else ()
                    case ast.Tuple([_, ast.Name(id=target)]), ast.Call(ast.Name("enumerate"), args):
                        yield from args[:1] if target == name else ()
