"""What a function's source says, in a form that no layout, comment or version of Python changes."""

import ast
import functools
import linecache
import types
import warnings
from typing import Any

from outplay.introspect.bytecode import nested_code

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_IGNORED_FIELDS = {"annotation", "ctx", "kind", "returns", "simple", "type_comment", "type_params"}
_CHANGING_METHODS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem"),
    *("remove", "setdefault", "update"),
}
_UNREPEATABLE = {"default_rng", "getpid", "perf_counter", "random", "secrets", "time", "urandom"}
_UNREPEATABLE |= {"Random", "getrandbits", "monotonic", "randint", "randrange"}


def definitions(code: types.CodeType) -> list[_Function]:
    """Its definition, or each lambda on its line. Empty if the source is lost or was edited."""
    tree, compiled = _read(code.co_filename, "".join(linecache.getlines(code.co_filename)))
    if bytecode(code) not in compiled:
        return []
    return [
        node for node in _functions(tree) if _place(node) == (code.co_name, code.co_firstlineno)
    ]


def first_value(filename: str, name: str) -> ast.expr | None:
    """The expression that a file first assigns to one of its globals."""
    tree, _ = _read(filename, "".join(linecache.getlines(filename)))
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            if any(name in names_used(target) for target in targets):
                return statement.value
    return None


def is_unrepeatable(expression: ast.expr) -> bool:
    """Whether it draws on chance or the clock, as a table of hash keys does."""
    return bool(_UNREPEATABLE & names_used(expression))


def canonical(node: Any) -> Any:
    """Nested lists. Empty fields are left out, since new versions of Python add some."""
    if isinstance(node, list):
        return [canonical(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Constant):
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    if isinstance(node, ast.JoinedStr):  # some versions pad these with empty strings
        return ["f", *(part for part in canonical(node.values) if part != "''")]
    if not isinstance(node, ast.AST):
        return node
    fields = sorted(field for field in ast.iter_fields(node) if field[0] not in _IGNORED_FIELDS)
    kept = [[name, canonical(value)] for name, value in fields if value not in (None, [])]
    return [type(node).__name__, *kept]


def names_used(node: ast.AST) -> set[str]:
    """Of variables and of attributes."""
    return {name for inner in ast.walk(node) if (name := _name(inner))}


def names_changed(node: ast.AST) -> set[str]:
    """Whatever the code assigns to or adds to, other than its own local variables."""
    changed: set[str] = set()
    for inner in ast.walk(node):
        if isinstance(inner, ast.Global | ast.Nonlocal):
            changed.update(inner.names)
        elif isinstance(inner, ast.Subscript | ast.Attribute):
            if not isinstance(inner.ctx, ast.Load):
                changed.add(_target(inner))
            elif isinstance(inner, ast.Attribute) and inner.attr in _CHANGING_METHODS:
                changed.add(_target(inner.value))
    stored = (n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    declared = (n.names for n in ast.walk(node) if isinstance(n, ast.Global | ast.Nonlocal))
    local = {n.id for n in stored} | {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
    return changed - local.difference(*declared)


def bytecode(code: types.CodeType) -> tuple[Any, ...]:
    """What the code does in this version of Python, wherever it was written."""
    return code.co_code, code.co_names, code.co_varnames, tuple(map(_constant, code.co_consts))


def _constant(value: Any) -> Any:
    if isinstance(value, types.CodeType):
        return bytecode(value)
    if isinstance(value, frozenset):
        return tuple(sorted(map(ascii, value)))
    return hex(value) if type(value) is int else ascii(value)


@functools.lru_cache(maxsize=32)
def _read(filename: str, text: str) -> tuple[ast.Module, set[tuple[Any, ...]]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            # A notebook compiles each statement alone, which can give other bytecode.
            units = [tree, *(ast.Module([statement], []) for statement in tree.body)]
            codes = [compile(unit, filename, "exec", dont_inherit=True) for unit in units]
    except (SyntaxError, ValueError):
        return ast.Module([], []), set()
    return tree, {bytecode(inner) for code in codes for inner in nested_code(code)}


@functools.lru_cache(maxsize=32)
def _functions(tree: ast.Module) -> list[_Function]:
    return [node for node in ast.walk(tree) if isinstance(node, _Function)]


def _place(node: _Function) -> tuple[str, int]:
    if isinstance(node, ast.Lambda):
        return "<lambda>", node.lineno
    return node.name, min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def _target(node: ast.AST) -> str:
    """An attribute is marked with a dot. One that is set on `self` is the object's own."""
    if isinstance(node, ast.Attribute):
        own = _name(node.value) == "self" and not isinstance(node.ctx, ast.Load)
        return "" if own else f".{node.attr}"
    return _target(node.value) if isinstance(node, ast.Subscript) else _name(node)
