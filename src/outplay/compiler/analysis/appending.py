"""Reading a function that builds a list only to return it as a generator of the list's items."""

from __future__ import annotations

import ast
import copy
import functools

from outplay.compiler.analysis.source import outline
from outplay.introspect.syntax import FunctionNode


class _UsedOtherwise(Exception):
    """The list is needed for more than adding to it, testing it for items, and returning it."""


@functools.lru_cache(maxsize=256)
def as_generator(node: FunctionNode) -> FunctionNode | None:
    """The list's variable remains, as a flag for whether anything has been yielded."""
    if not isinstance(node, ast.FunctionDef) or outline(node).is_generator:
        return None
    if not isinstance(node.body[-1], ast.Return):
        return None
    for position, statement in enumerate(node.body):
        match statement:
            case ast.Assign([ast.Name(name)], ast.List([])) | ast.AnnAssign(
                ast.Name(name), value=ast.List([])
            ):
                try:
                    return _rewritten(copy.deepcopy(node), position, name)
                except _UsedOtherwise:
                    continue
    return None


def _rewritten(node: ast.FunctionDef, position: int, name: str) -> ast.FunctionDef:
    before, (start, *after) = node.body[:position], node.body[position:]
    if any(mentions(statement, name) for statement in before):
        raise _UsedOtherwise
    rewriter = _Rewriter(name)
    node.body = [
        *rewriter.block(before, is_empty=True),
        *parsed(f"{name} = False", start),
        *rewriter.block(after, is_empty=False),
    ]
    return node


def mentions(node: ast.AST, name: str, *, deeply: bool = True) -> bool:
    # Any field will do: a pattern, an `except` or a `nonlocal` holds the name as a plain string.
    return any(
        value in (name, [name]) or (isinstance(inner, ast.Nonlocal) and name in inner.names)
        for inner in (ast.walk(node) if deeply else [node])
        if not isinstance(inner, ast.Attribute | ast.Constant)
        for _, value in ast.iter_fields(inner)
    )


def parsed(source: str, place: ast.stmt, value: ast.expr | None = None) -> list[ast.stmt]:
    """Statements at the place of another, with `value` for each `...` in them."""
    statements = ast.parse(source).body
    for inner in [inner for statement in statements for inner in ast.walk(statement)]:
        ast.copy_location(inner, place)
        for field, old in ast.iter_fields(inner):
            if isinstance(old, ast.Constant) and old.value is Ellipsis:
                setattr(inner, field, value)
    return statements


class _Rewriter:
    def __init__(self, name: str) -> None:
        self._name = name

    def block(self, statements: list[ast.stmt], *, is_empty: bool) -> list[ast.stmt]:
        """`is_empty` says that the list has no items at the start."""
        is_empty = is_empty and not any(mentions(node, self._name) for node in statements)
        return [new for node in statements for new in self._statement(node, is_empty)]

    def _statement(self, node: ast.stmt, is_empty: bool) -> list[ast.stmt]:
        name = self._name
        each = f"for {name} in ...:\n yield {name}\n {name} = True"
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), how), [value], [])) if (
                owner == name and how in ("append", "extend")
            ):
                source = f"yield ...\n{name} = True" if how == "append" else each
            case ast.AugAssign(ast.Name(owner), ast.Add(), value) if owner == name:
                source = each
            case ast.Return(ast.Name(owner)) if owner == name:
                return parsed("return", node)
            case ast.Return(ast.BoolOp(ast.Or(), [ast.Name(owner), value])) if owner == name:
                source = f"if not {name}:\n yield from ...\nreturn"
            case ast.Return(ast.expr() as value) if is_empty:
                source = "yield from ...\nreturn"
            case _:
                return [self._compound(node, is_empty)]
        if mentions(value, name) or isinstance(value, ast.Starred):
            raise _UsedOtherwise
        return parsed(source, node, value)

    def _compound(self, node: ast.stmt, is_empty: bool) -> ast.stmt:
        name, body_is_empty = self._name, is_empty
        others: list[ast.expr]
        match node:
            case ast.If(ast.UnaryOp(ast.Not(), ast.Name(tested))) if tested == name:
                body_is_empty, others = True, []
            case ast.If(ast.Name(tested)) if tested == name:
                others = []
            case ast.If(test) | ast.While(test):
                others = [test]
            case ast.For(target, items):
                others = [target, items]
            case _:
                returns = any(isinstance(inner, ast.Return) for inner in ast.walk(node))
                if mentions(node, name) or (returns and not isinstance(node, ast.FunctionDef)):
                    raise _UsedOtherwise
                return node
        if any(mentions(other, name) for other in others):
            raise _UsedOtherwise
        node.body = self.block(node.body, is_empty=body_is_empty)
        node.orelse = self.block(node.orelse, is_empty=is_empty)
        return node
