"""The syntax tree of a live function, checked to be the code that CPython really runs."""

import ast
import dis
import functools
import linecache
import types
import warnings
from typing import Any

FunctionNode = ast.FunctionDef | ast.Lambda


def find_syntax(code: types.CodeType) -> FunctionNode | None:
    """None if the source is lost, or has been edited since it was loaded."""
    try:
        return _syntax_of(code, code.co_filename)
    except LookupError:
        return None


@functools.lru_cache(maxsize=4096)
def _syntax_of(code: types.CodeType, filename: str) -> FunctionNode:
    for refresh in (False, True):
        if refresh and not filename.startswith("<"):
            linecache.cache.pop(filename, None)
        if found := _find(code, "".join(linecache.getlines(filename)), filename):
            return found
    raise LookupError  # which isn't remembered, as the file may come back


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
