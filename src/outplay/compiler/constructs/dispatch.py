"""From a piece of syntax, or from a builtin, to the function that compiles it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from outplay.compiler.analysis.types import BOOL
from outplay.compiler.codegen import journal
from outplay.compiler.codegen.emitter import Dead, Emitter
from outplay.compiler.codegen.values import Value
from outplay.compiler.constructs.set_order import idioms
from outplay.compiler.problems import Place, Unsupported, tripped

Handler = TypeVar("Handler", bound=Callable[..., Any])

_SYNTAX: dict[type[ast.AST], Callable[[Emitter, Any], Any]] = {}

INTRINSICS: dict[Any, Callable[..., Value | None]] = {}
"""Each takes the emitter and the arguments. Returning None leaves the call to the prelude."""

SPLIT_FIRST: set[Any] = {str, format, repr, ord, chr, len}
"""Builtins that are compiled once for each member of a union among their arguments."""

SPECIAL_STATEMENTS: list[tuple[Callable[[Emitter, Any], bool], Callable[[Emitter, Any], None]]] = []
"""Tests on a user's statement, each with the handler to use in place of the usual one."""

_NAMES = {
    ast.ClassDef: ("a class defined inside a function", "move it to the top of the file"),
    ast.Await: ("`await`", "call a plain function"),
    ast.Starred: ("`*` in this position", "unpack it into names first"),
    ast.TryStar: ("`except*`", "use a plain `except`"),
}


def syntax(*kinds: type[ast.AST]) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _SYNTAX.update(dict.fromkeys(kinds, handler))
        return handler

    return register


def intrinsic(*functions: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        INTRINSICS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def located(c: Emitter, node: Any, handler: Callable[[Emitter, Any], Any]) -> Any:
    """Run a handler with `node` as the current site and, in a user's code, the current place."""
    outer = c.node, c.place
    c.node = node
    if not c.frame.is_prelude:
        c.place = Place(c.frame.file, node.lineno, node.col_offset)
    try:
        return handler(c, node)
    except Unsupported as problem:
        problem.place = problem.place or c.place
        raise
    except Dead:
        raise
    except Exception as error:
        raise tripped(error, c.place) from error
    finally:
        c.node, c.place = outer


def _refuse(c: Emitter, node: ast.AST) -> None:
    other = f"this kind of syntax ({type(node).__name__})", "use plainer statements"
    raise Unsupported(*_NAMES.get(type(node), other))


def evaluate(c: Emitter, node: ast.expr) -> Value:
    value: Value = located(c, node, _SYNTAX.get(type(node), _refuse))
    if not c.frame.is_prelude:
        is_boolean = c.inference.sightings.is_boolean
        is_boolean[node] = value.type is BOOL and is_boolean.get(node, True)
    return value


def execute(c: Emitter, statements: Sequence[ast.stmt], *, is_body: bool = False) -> None:
    """`is_body` says that the statements are all that is left of a loop's round, or of a call."""
    if c.keeps_journal:
        _execute_recorded(c, tuple(statements), 0, is_body)
        return
    for position in range(len(statements)):
        statement = _statement_at(c, statements, position)
        located(c, statement, _handler_of(c, statement))


def _statement_at(c: Emitter, block: Sequence[ast.stmt], position: int) -> ast.stmt:
    if isinstance(block[position], ast.Expr) and c.inference.knows(journal.WANTED):
        return idioms.as_sorted_copy(tuple(block), position) or block[position]
    return block[position]


def _execute_recorded(c: Emitter, block: tuple[ast.stmt, ...], start: int, is_body: bool) -> None:
    for position in range(start, len(block)):
        statement = _statement_at(c, block, position)
        if not isinstance(statement, ast.Assign | ast.AugAssign | ast.If | ast.Expr):
            located(c, statement, _handler_of(c, statement))
            continue
        rest = block[position + 1 :] if is_body and idioms.skips_the_rest(statement) else ()
        with journal.within(c, journal.Statement(statement, rest, c.frame, dict(c.variables))):
            located(c, statement, _handler_of(c, statement))
            if rest:
                _execute_recorded(c, block, position + 1, is_body)
                return


def _handler_of(c: Emitter, statement: ast.stmt) -> Callable[[Emitter, Any], Any]:
    usual = _SYNTAX.get(type(statement), _refuse)
    if c.frame.is_prelude:
        return usual
    chosen = (handler for applies, handler in SPECIAL_STATEMENTS if applies(c, statement))
    return c.inference.remember(statement, lambda: next(chosen, usual))
