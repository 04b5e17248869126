"""Tests without branches, where a branch would depend on what a cell holds.

A processor can't predict `pegs[a] and pegs[b]`, and a wrong guess costs more than a few loads. So a
short operand that changes nothing is evaluated even if Python would skip it. If it ever fails a
check there, the rules are compiled again with the branch.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable

from outplay.compiler.analysis.layout import is_plain
from outplay.compiler.analysis.types import ITEM, Ref
from outplay.compiler.codegen import flow, integers, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import Value, boolean
from outplay.compiler.constructs import iteration
from outplay.compiler.constructs.dispatch import located
from outplay.compiler.problems import Trap, TrapSite

MOST_ITEMS_TESTED = 12

_EARLY = "evaluating an operand that Python would skip"
_MOST_OPERATIONS = 60
_HARMLESS = ("reads", "unpacks")
_SHORT = (
    *(ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Tuple, ast.Load),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Is, ast.IsNot),
    *(ast.UnaryOp, ast.Not, ast.USub, ast.BinOp, ast.Add, ast.Sub, ast.BoolOp, ast.boolop),
)


@functools.lru_cache(maxsize=4096)
def is_short(node: ast.expr) -> bool:
    return all(isinstance(inner, _SHORT) for inner in ast.walk(node))


@functools.lru_cache(maxsize=4096)
def reads_cell(node: ast.expr) -> bool:
    return is_short(node) and any(isinstance(inner, ast.Subscript) for inner in ast.walk(node))


def may_follow(operand: ast.expr, earlier: list[ast.expr]) -> bool:
    """An earlier test that reads no cell is likely to be what keeps an index in range."""
    if not is_short(operand):
        return False
    return all(map(reads_cell, earlier)) if reads_cell(operand) else is_short(earlier[-1])


def is_allowed(c: Emitter, node: ast.expr) -> bool:
    if c.frame.is_prelude or c.scope.handlers or c.is_large or c.inference.knows((_EARLY, node)):
        return False
    return not located(c, node, lambda c, _: c.is_relaxed(_EARLY))


def both(c: Emitter, first: str, node: ast.expr, second: Callable[[], str]) -> str:
    """`first and second()`, with no branch on `first`. `node` must be allowed."""
    if first in ("true", "false"):
        return second() if first == "true" else first
    after, watched, size, outer = flow.Junction(c), Function(""), c.function.size, c.speculation
    c.speculation = located(
        c, node, lambda c, _: TrapSite(Trap.RANGE, c.place, _EARLY, hook=c.hook)
    )
    with iteration.watching(c, watched):
        after.add_path(lambda: boolean(integers.both(c, first, second())))
    c.speculation = outer
    kinds = {effect[0] if isinstance(effect, tuple) else effect for effect in watched.effects}
    if kinds.difference(_HARMLESS) or watched.callees or c.function.size - size > _MOST_OPERATIONS:
        c.inference.learn((_EARLY, node))
    c.function.unpredictable.add(holds := after.enter().ir)
    return holds


def either(c: Emitter, first: str, node: ast.expr, second: Callable[[], str]) -> str:
    neither = both(c, integers.negate(c, first), node, lambda: integers.negate(c, second()))
    return integers.negate(c, neither)


def append_if(c: Emitter, holds: str, items: Value, item: Value) -> None:
    """Write the item in any case, and count it only if it is wanted."""
    assert isinstance(items.type, Ref)
    can_fail = items.type.box.slots[ITEM].narrow or not is_plain(item.type)
    if can_fail or holds in ("true", "false"):
        flow.when(c, holds, lambda: sequences.append(c, items, item))
    else:
        sequences.append(c, items, item, only_if=holds)
