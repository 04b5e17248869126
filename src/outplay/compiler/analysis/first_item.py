"""Reading a function whose list is only tested for items as one that stops at the first."""

from __future__ import annotations

import ast
import copy
import enum
import functools
import itertools
from collections.abc import Iterator
from typing import Any, cast

from outplay.compiler.analysis.appending import mentions, parsed
from outplay.compiler.analysis.source import outline
from outplay.introspect.syntax import FunctionNode

_OPAQUE = (ast.FunctionDef, ast.Try, ast.With, ast.Nonlocal, ast.Global)


class Question(enum.Enum):
    """What is asked of a value, as source in which `...` stands for it."""

    IS_TRUE = "not not ..."
    HAS_LENGTH = "(...).__len__() != 0"
    YIELDS = "not not [0 for _ in ...]"


class Test(ast.FunctionDef):
    """A function that `as_test` has made."""


@functools.lru_cache(maxsize=256)
def as_test(node: FunctionNode, question: Question) -> Test | None:
    """It returns the answer for the function's result. None if that could save nothing."""
    if not isinstance(node, ast.FunctionDef) or outline(node).is_generator:
        return None
    inside = [inner for statement in node.body for inner in ast.walk(statement)]
    if not isinstance(node.body[-1], ast.Return) or any(isinstance(n, _OPAQUE) for n in inside):
        return None
    lists = {name for name in _new_lists(node.body) if _only_grows(name, node.body)}
    decisive = {name for name in lists if _decides(name, lists, node.body)}
    if not decisive and not _may_build(node.body[-1].value):
        return None
    test = copy.deepcopy(node)
    test.__class__ = Test
    _Rewriter(decisive, question).generic_visit(test)
    return cast(Test, test)


def _may_build(result: ast.expr | None) -> bool:
    if isinstance(result, ast.BoolOp):
        return any(map(_may_build, result.values))
    return isinstance(result, ast.ListComp | ast.Call)


def _new_lists(body: list[ast.stmt]) -> Iterator[str]:
    for statement in body:
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = list(zip(targets, values, strict=False))
            case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
                pairs = [(target, value)]
            case _:
                continue
        for target, value in pairs:
            if isinstance(target, ast.Name) and isinstance(value, ast.List) and not value.elts:
                yield target.id


def _added_to(node: ast.AST) -> ast.Name | None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as owner, "append" | "extend"), [new], [])):
            return None if isinstance(new, ast.Starred) else owner
        case ast.AugAssign(ast.Name() as owner, ast.Add()):
            return owner
    return None


def _options(result: ast.expr | None) -> list[ast.expr | None]:
    match result:
        case ast.BoolOp(ast.Or(), options):
            return [*options]
    return [result]


def _only_grows(name: str, body: list[ast.stmt]) -> bool:
    """Whether the variable keeps its new list, which nothing else refers to or takes from."""
    first = next(place for place, statement in enumerate(body) if mentions(statement, name))
    nodes = [node for statement in body[first + 1 :] for node in ast.walk(statement)]
    harmless: set[ast.AST | None] = {_added_to(node) for node in nodes}
    for node in nodes:
        match node:
            case ast.Return(result):
                harmless.update(_options(result))
            case ast.If(ast.UnaryOp(ast.Not(), tested)) | ast.If(tested):
                harmless.add(tested)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
                harmless.add(container)
    uses = [node for node in ast.walk(body[first]) if mentions(node, name, deeply=False)]
    return (
        len(uses) == 1
        and name in _new_lists([body[first]])
        and all(node in harmless for node in nodes if mentions(node, name, deeply=False))
    )


def _decides(name: str, lists: set[str], body: list[ast.stmt]) -> bool:
    """Whether, once this list has an item, the function is sure to return a list that has."""

    def is_among(result: ast.expr | None) -> bool:
        options = (getattr(option, "id", None) for option in _options(result))
        return name in itertools.takewhile(lists.__contains__, options)

    has_items = False
    for statement in body:
        match statement:
            case ast.If(ast.Name(tested), [ast.Return(ast.Name(result))], []) if tested == result:
                has_items &= tested != name
                if tested in lists:
                    continue
            case ast.If(ast.UnaryOp(ast.Not(), ast.Name(tested)), [ast.Return()], []):
                if tested == name:
                    continue
        nodes = list(ast.walk(statement))
        has_items |= any((owner := _added_to(node)) and owner.id == name for node in nodes)
        if has_items and not all(is_among(n.value) for n in nodes if isinstance(n, ast.Return)):
            return False
    return True


class _Rewriter(ast.NodeTransformer):
    """The decisive lists stay empty, as the function returns where one would gain an item."""

    def __init__(self, decisive: set[str], question: Question) -> None:
        self._decisive, self._question = decisive, question

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if isinstance(node, ast.Return):
            result = node.value or ast.copy_location(ast.Constant(None), node)
            return parsed(f"return {self._question.value}", node, result)
        if isinstance(node, ast.stmt) and (owner := _added_to(node)) and owner.id in self._decisive:
            return parsed(f"if {Question.YIELDS.value}:\n return True", node, _added(node))
        return node if isinstance(node, ast.expr) else self.generic_visit(node)


def _added(node: Any) -> ast.expr:
    """An iterable of what the statement adds."""
    if isinstance(node, ast.AugAssign):
        return node.value
    (argument,) = node.value.args
    is_one = node.value.func.attr == "append"
    return ast.copy_location(ast.Tuple([argument], ast.Load()), argument) if is_one else argument
