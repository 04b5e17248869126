"""A line of the user's file for the reasons not to compile that concern data rather than code."""

import ast
import inspect
import re
from pathlib import Path

from outplay import adapters
from outplay.game import AnyGame

_MUTATORS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "setdefault"}
    | {"appendleft", "popleft", "popitem", "reverse", "sort", "update"}
)


def placed(reason: str, game: AnyGame) -> str:
    """Points at the first change to a name that the reason gives, or else at the game's class."""
    if re.search(r", line \d+: ", reason):
        return reason
    cls = _users_class(game)
    members = [getattr(member, "__func__", member) for member in vars(cls).values()]
    methods = [member for member in members if inspect.isfunction(member)]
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
        if isinstance(node, ast.ClassDef) and node.name == cls.__name__
    ]
    lines = changes or classes
    return f"{file}, line {min(lines)}: {reason}" if lines else reason


def _users_class(game: AnyGame) -> type:
    cls = type(game)
    while "original_class" in vars(cls):
        cls = vars(cls)["original_class"]
    return cls


def in_users_terms(message: str, game: AnyGame) -> str:
    """A complaint about a wrapper's member is about the user's, whose place it gets if any."""
    found = re.match(r"(.+), line \d+: \w+\.(\w+) ", message)
    if not found or Path(found[1]).parent != Path(adapters.__file__).parent:
        return message
    member = inspect.getattr_static(_users_class(game), found[2], None)
    code = getattr(getattr(member, "fget", member), "__code__", None)
    is_own = code is not None and code.co_filename != found[1]
    place = f"{code.co_filename}, line {code.co_firstlineno}: " if code and is_own else ""
    return place + message[found.end(1) :].partition(": ")[2]


def _changed_by(node: ast.expr) -> str | None:
    if isinstance(node, ast.Attribute) and node.attr in _MUTATORS:
        node = node.value
    elif not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return None
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)
