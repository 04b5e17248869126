"""The usual way to go through the bits of an int, which LLVM doesn't recognise by itself."""

from __future__ import annotations

import ast

from outplay.compiler.analysis.types import Int
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value
from outplay.compiler.constructs import names
from outplay.compiler.constructs.dispatch import evaluate


def _word(c: Emitter, variable: ast.Name) -> Value | None:
    value = evaluate(c, variable) if names.variable(c.frame, variable.id) else None
    is_word = value and isinstance(value.type, Int) and value.type.bits == 64
    return value if is_word else None


def lowest_bit_length(c: Emitter, node: ast.Call) -> Value | None:
    """`(x & -x).bit_length()`, which counts trailing zeros."""
    match node:
        case ast.Call(
            ast.Attribute(
                ast.BinOp(ast.Name() as x, ast.BitAnd(), ast.UnaryOp(ast.USub(), ast.Name(same))),
                "bit_length",
            ),
            [],
            [],
        ) if same == x.id and (word := _word(c, x)):
            zeros = c.call_native("i64", "llvm.cttz.i64", ("i64", word.ir), ("i1", "true"))
            is_zero, length = c.op(f"icmp eq i64 {word.ir}, 0"), c.op(f"add i64 {zeros}, 1")
            longest = max(word.range.needed_bits, 1)
            return Value(Int(0, longest), (c.op(f"select i1 {is_zero}, i64 0, i64 {length}"),))
    return None


def runs_out(c: Emitter, loop: ast.While) -> bool:
    """At the end of a round: whether it is `while x: ...; x &= x - 1`, and so soon over."""
    match loop:
        case ast.While(
            ast.Name() as x,
            [
                *rest,
                ast.AugAssign(
                    ast.Name(target),
                    ast.BitAnd(),
                    ast.BinOp(ast.Name(same), ast.Sub(), ast.Constant(1)),
                ),
            ],
        ) if x.id == target == same:
            inside = [node for statement in rest for node in ast.walk(statement)]
            stores = (n for n in inside if isinstance(n, ast.Name) and type(n.ctx) is not ast.Load)
            scope = ast.walk(c.frame.node or loop)
            return (
                not any(isinstance(node, ast.Continue) for node in inside)
                and not any(isinstance(node, ast.Nonlocal) for node in scope)
                and all(name.id != x.id for name in stores)
                and (word := _word(c, x)) is not None
                and not word.range.signed
            )
    return False
