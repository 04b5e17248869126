"""The shapes of statement that give the same result in any order: totals, marks and worklists."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "+",
    ast.Mult: "*",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.BitXor: "^",
}
_EXTREMES = {ast.Gt: "max", ast.GtE: "max", ast.Lt: "min", ast.LtE: "min"}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp)


def nodes_in(roots: Iterable[ast.AST]) -> frozenset[ast.AST]:
    return frozenset(inner for root in roots for inner in ast.walk(root))


def _same(first: ast.AST, second: ast.AST) -> bool:
    return ast.unparse(first) == ast.unparse(second)


def _has_call(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node))


@dataclass(frozen=True)
class Reduction:
    """A statement that folds a value into a running total."""

    operator: str
    nodes: frozenset[ast.AST]
    """Those that read and write the total."""
    arithmetic: ast.AST


def _is_total(node: ast.expr, target: ast.expr) -> bool:
    match node, target:
        case ast.Call(ast.Attribute(owner, "get"), [key, ast.Constant(0)]), ast.Subscript():
            assert isinstance(target, ast.Subscript)
            return _same(owner, target.value) and _same(key, target.slice)
    return _same(node, target)


@functools.lru_cache(maxsize=4096)
def reduction(node: ast.stmt) -> Reduction | None:
    operands: Sequence[ast.expr]
    match node:
        case ast.AugAssign(target, op) if type(op) in _OPERATORS:
            return Reduction(_OPERATORS[type(op)], frozenset([node, target]), node)
        case ast.Assign([target], ast.BinOp(left, op, right) as value) if type(op) in _OPERATORS:
            operator = _OPERATORS[type(op)]
            operands = [left] if isinstance(op, ast.Sub) else [left, right]
        case ast.Assign(
            [target], ast.Call(ast.Name("min" | "max" as operator), operands, []) as value
        ):
            if len(operands) < 2:
                return None
        case ast.Assign([target], ast.Call(ast.Name("successor"), [total], []) as value):
            operator, operands = "successor", [total]
        case ast.Assign([target], ast.BoolOp(op, operands) as value) if not _has_call(value):
            operator = type(op).__name__.lower()
        case ast.If(ast.Compare(left, [op], [right]), [ast.Assign([target], new) as store], []):
            is_extreme = type(op) in _EXTREMES and not _has_call(node.test)
            for total, other, is_flipped in ((right, left, False), (left, right, True)):
                if is_extreme and _same(total, target) and _same(other, new):
                    is_max = (_EXTREMES[type(op)] == "max") != is_flipped
                    nodes = frozenset([total, target, store])
                    return Reduction("max" if is_max else "min", nodes, node)
            return None
        case _:
            return None
    totals = [operand for operand in operands if _is_total(operand, target)]
    if len(totals) != 1 or _has_call(target):
        return None
    return Reduction(operator, frozenset([node, target, *totals]), value)


def skips_the_rest(node: ast.stmt) -> bool:
    match node:
        case ast.If(body=[*_, ast.Continue() | ast.Return()], orelse=[]):
            return True
    return False


def _jumps(statements: Iterable[ast.AST], in_loop: bool = False) -> Iterator[ast.AST]:
    """Those that leave the statements."""
    for node in statements:
        if isinstance(node, ast.Return) or (
            isinstance(node, ast.Break | ast.Continue) and not in_loop
        ):
            yield node
        elif not isinstance(node, ast.FunctionDef | ast.expr):
            is_loop = isinstance(node, ast.For | ast.While)
            yield from _jumps(ast.iter_child_nodes(node), in_loop or is_loop)


@dataclass(frozen=True)
class Branch:
    """An `if`, with any statements that it skips."""

    conditions: tuple[frozenset[ast.AST], ...]
    """Each must hold for the branch to do anything. With an `else`, the test is just one."""
    aside: frozenset[ast.AST]
    """An `elif` that can't be reached once the first condition has held."""
    has_else: bool
    breaks: bool
    """Whether it can skip code that is outside it, other than by returning."""
    returns: bool
    has_result: bool
    last_steps: frozenset[ast.AST]
    """The nodes of the body, if it runs straight on to a jump at its end."""


@functools.lru_cache(maxsize=4096)
def branch(node: ast.If, rest: tuple[ast.stmt, ...]) -> Branch:
    test, aside = node.test, nodes_in(node.orelse if _is_exclusive(node) else ())
    has_else = len(node.body) > 1 if rest else bool(node.orelse and not aside)
    is_chain = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or if rest else ast.And)
    parts = test.values if isinstance(test, ast.BoolOp) and is_chain and not has_else else [test]
    jumps = list(_jumps([node, *rest]))
    results = [jump.value for jump in jumps if isinstance(jump, ast.Return)]
    is_straight = list(_jumps(node.body)) == node.body[-1:]
    return Branch(
        tuple(nodes_in([part]) for part in parts),
        aside,
        has_else,
        any(isinstance(j, ast.Break) or (isinstance(j, ast.Continue) and not rest) for j in jumps),
        bool(results),
        any(result and ast.unparse(result) != "None" for result in results),
        nodes_in(node.body if is_straight else ()),
    )


def _is_exclusive(node: ast.If) -> bool:
    """As in `if cell == mine and new: ... elif cell != mine: ...`."""
    match node:
        case ast.If(
            ast.BoolOp(ast.And(), conditions),
            orelse=[ast.If(ast.Compare(cell, [ast.Eq() | ast.NotEq() as op], [other]), orelse=[])],
        ):
            return any(
                _same(part.left, cell)
                and _same(part.comparators[0], other) == isinstance(op, ast.NotEq)
                for part in conditions
                if isinstance(part, ast.Compare) and list(map(type, part.ops)) == [ast.Eq]
            )
    return False


@dataclass(frozen=True)
class Worklist:
    """A loop that starts `while pending: item = pending.pop()`."""

    pending: ast.expr
    target: ast.expr
    from_front: bool
    bulk: frozenset[ast.stmt]
    """Statements that push, or mark, all the items that aren't marked yet."""


@functools.lru_cache(maxsize=1024)
def worklist(node: ast.While) -> Worklist | None:
    match node.body[0]:
        case ast.Assign(
            [target], ast.Call(ast.Attribute(pending, "pop" | "popleft" as how), given)
        ):
            name, arguments = ast.unparse(pending), list(map(ast.unparse, given))
        case _:
            return None
    sizes = [f"len({name}){test}" for test in ("", " > 0", " != 0", " >= 1")]
    if (
        ast.unparse(node.test) not in (name, f"{name} != []", *sizes)
        or _has_call(pending)
        or arguments not in ([], ["0"], ["-1"])
    ):
        return None
    from_front = how == "popleft" or arguments == ["0"]
    return Worklist(pending, target, from_front, frozenset(_bulk(node, pending)))


def _poured(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The container that a statement adds many items to, and those items."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(into, "update" | "extend"), [items], [])):
            return into, items
        case ast.AugAssign(into, ast.BitOr() | ast.Add(), items):
            return into, items
    return None


def _drops_the_marked(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(op=ast.Sub()) | ast.Call(ast.Attribute(attr="difference")):
            return True
    if not isinstance(node, _COMPREHENSIONS):
        return False
    tests = [test for clause in node.generators for test in clause.ifs]
    chains = [t.values for t in tests if isinstance(t, ast.BoolOp) and isinstance(t.op, ast.And)]
    return any(
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], ast.NotIn)
        and _same(test.left, node.elt)
        for test in tests + [part for chain in chains for part in chain]
    )


def _bulk(loop: ast.While, pending: ast.expr) -> Iterator[ast.stmt]:
    statements = [node for node in ast.walk(loop) if isinstance(node, ast.stmt)]
    pours = {node: pour for node in statements if (pour := _poured(node))}
    for node, (into, items) in pours.items():
        if _same(into, pending) and _drops_the_marked(items):
            yield node
    for node in statements:
        match node:
            case ast.Assign([ast.Name(name) as target], items) if _drops_the_marked(items):
                users = [user for user, (_, given) in pours.items() if _same(given, target)]
                mentions = sum(getattr(inner, "id", None) == name for inner in ast.walk(loop))
                if mentions == len(users) + 1 and any(_same(pours[u][0], pending) for u in users):
                    yield from (node, *users)


@functools.lru_cache(maxsize=4096)
def as_sorted_copy(block: tuple[ast.stmt, ...], position: int) -> ast.stmt | None:
    """`xs.sort()` as `xs = sorted(xs)`, if nothing else can hold the list yet."""
    match node := block[position]:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as items, "sort"), [], keywords)):
            pass
        case _:
            return None
    for earlier in reversed(block[:position]):
        match earlier:
            case ast.Assign(
                [ast.Name(made)], ast.List() | ast.ListComp() | ast.Call(ast.Name("list"))
            ) if made == name:
                call = ast.Call(ast.Constant(sorted), [items], keywords)  # type: ignore[arg-type]
                copy = ast.Assign([ast.Name(name, ast.Store())], call)
                return ast.fix_missing_locations(ast.copy_location(copy, node))
        if not _only_fills(earlier, name):
            return None
    return None


def _only_fills(node: ast.stmt, name: str) -> bool:
    fills = 0
    for inner in ast.walk(node):
        match inner:
            case ast.Call(ast.Attribute(ast.Name(owner), "append" | "extend" | "remove")):
                fills += owner == name
            case ast.AugAssign(ast.Name(owner), ast.Add()):
                fills += owner == name
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Name(owner)]):
                fills += owner == name
    return fills == sum(getattr(inner, "id", None) == name for inner in ast.walk(node))
