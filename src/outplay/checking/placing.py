"""A line of the user's file for the reasons not to compile that concern data rather than code."""

import ast
import inspect
import re

from outplay.game import AnyGame

_MUTATORS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "setdefault"}
    | {"appendleft", "popleft", "popitem", "reverse", "sort", "update"}
)


def placed(reason: str, game: AnyGame) -> str:
    """Points at the first change to a name that the reason gives, or else at the game's class."""
    if re.search(r", line \d+: ", reason):
        return reason
    methods = [member for member in vars(type(game)).values() if inspect.isfunction(member)]
    try:
        file = inspect.getfile(next(m for m in methods if m.__code__.co_filename != "<string>"))
        with open(file, "rb") as source:
            tree = ast.parse(source.read())
    except (StopIteration, OSError, SyntaxError):
        return reason
    subject = re.match(r"changing (.+), which is outside", reason)
    names = {name.rpartition(".")[2] for name in subject[1].split(", ")} if subject else set()
    changes = [
        node.lineno
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef | ast.Lambda)
        for node in ast.walk(function)
        if isinstance(node, ast.expr) and _changed_by(node) in names
    ]
    classes = [
        node.lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef) and node.name == type(game).__name__
    ]
    lines = changes or classes
    return f"{file}, line {min(lines)}: {reason}" if lines else reason


def _changed_by(node: ast.expr) -> str | None:
    if isinstance(node, ast.Attribute) and node.attr in _MUTATORS:
        node = node.value
    elif not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return None
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)
