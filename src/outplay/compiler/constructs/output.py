"""`print` and logging, which compile to nothing.

No text is built for them. What goes into the text is still worked out, as that may change things.
"""

from __future__ import annotations

import ast
import logging
import pprint
import sys
import time
import traceback
import types
import warnings
from typing import Any

from outplay.compiler.analysis.types import Tuple
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, known
from outplay.compiler.constructs import names
from outplay.compiler.constructs.dispatch import evaluate
from outplay.compiler.prelude.registry import PURE

_LEVELS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "fatal", "log")
_LOGGERS = (logging, logging.Logger, logging.LoggerAdapter)
_OUTPUT: set[Any] = {
    print,
    pprint.pprint,
    pprint.pp,
    warnings.warn,
    traceback.print_exc,
    time.sleep,
}
_OUTPUT |= {vars(owner).get(level) for owner in _LOGGERS for level in _LEVELS} - {None}
_TEXT_FUNCTIONS = frozenset({"str", "repr", "format", "round", "len", "type", "hex", "bin", "id"})
_TEXT_METHODS = frozenset({"format", "join", "center", "ljust", "rjust", "upper", "lower", "strip"})

PURE.add(logging.getLogger)


def writes_to_console(c: Emitter, node: ast.Call) -> bool:
    """Such as `sys.stdout.write(...)`. The stream itself may be anything by now."""
    match node.func:
        case ast.Attribute(attr="write" | "flush", value=stream):
            return _is_console(c, stream)
    return False


def _is_console(c: Emitter, node: ast.expr) -> bool:
    match node:
        case ast.Attribute(value=ast.Name(id=name), attr="stdout" | "stderr"):
            return c.frame.globals.get(name) is sys and not names.variable(c.frame, name)
        case ast.Name(id="stdout" | "stderr" as name):
            return name in c.frame.globals and not names.variable(c.frame, name)
    return False


def is_output(c: Emitter, callee: Value, node: ast.Call) -> bool:
    is_method = isinstance(callee.type, Tuple) and callee.type.cls is types.MethodType
    function: Any = known(callee.items[0] if is_method else callee)
    if not isinstance(function, types.FunctionType | types.BuiltinFunctionType):
        return False
    files = [keyword.value for keyword in node.keywords if keyword.arg in ("file", "stream")]
    return function in _OUTPUT and all(_is_console(c, file) for file in files)


def skip(c: Emitter, node: ast.Call) -> Value:
    for part in (*node.args, *(keyword.value for keyword in node.keywords)):
        _for_effects(c, part)
    return names.none(c)


def _for_effects(c: Emitter, node: ast.expr) -> None:
    """Reading is left out too, unless an `except` waits for it to fail."""
    kinds = (ast.Call, ast.NamedExpr, ast.Yield, *((ast.Subscript,) if c.scope.handlers else ()))
    if not any(isinstance(inner, kinds) for inner in ast.walk(node)):
        return
    parts = _parts_of_text(node)
    for part in parts or ():
        _for_effects(c, part)
    if parts is None:
        evaluate(c, node)


def _parts_of_text(node: ast.expr) -> list[ast.expr] | None:
    """None if the expression does more than put text together."""
    match node:
        case ast.JoinedStr(values=parts) | ast.Tuple(elts=parts) | ast.List(elts=parts):
            return parts
        case ast.FormattedValue(value=value) | ast.Starred(value=value):
            return [value]
        case ast.BinOp(op=ast.Add() | ast.Mod() | ast.Mult()):
            return [node.left, node.right]
        case ast.Call(func=ast.Name(id=name)) if name in _TEXT_FUNCTIONS:
            return node.args
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr=name)) if name in _TEXT_METHODS:
            return [*node.args, *(keyword.value for keyword in node.keywords)]
        case ast.GeneratorExp() | ast.ListComp() if _only_reads(node):
            return []
    return None


def _only_reads(node: ast.expr) -> bool:
    calls = [inner for inner in ast.walk(node) if isinstance(inner, ast.Call)]
    return all(_parts_of_text(call) is not None for call in calls)
