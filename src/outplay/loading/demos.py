"""Leaving out the game that a script starts at its foot, often with no `__main__` guard."""

import ast
from collections.abc import Iterator

from outplay.kinds import kinds

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def without_demo(module: ast.Module) -> ast.Module:
    """Drop each statement that makes an easyAI game, or uses what such a statement made.

    Tables and helpers often follow the class too, and those stay.
    """
    games: set[str] = set()
    starters = {"input", "exit", "quit"}  # calling one of these is part of the demo
    results: set[str] = set()
    kept = []
    for statement in module.body:
        called = set(_names_in_calls(statement))
        if isinstance(statement, ast.ClassDef) and _is_game(statement, games):
            games.add(statement.name)
        elif isinstance(statement, ast.FunctionDef) and called & (games | starters):
            starters.add(statement.name)
        elif games and not isinstance(statement, _DEFINITIONS):
            prints = isinstance(statement, ast.Expr) and "print" in called
            if prints or called & (games | starters) or _names(statement, ast.Load) & results:
                results |= _names(statement, ast.Store)
                continue
            results -= _names(statement, ast.Store)
        kept.append(statement)
    return ast.Module(kept, module.type_ignores)


def without_family_demo(module: ast.Module) -> ast.Module:
    """The same for the interfaces that are known by their methods, but more cautious.

    A file with a class for Outplay's own interface is left whole, and so is any statement that
    sets a global which the rules read.
    """
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    if any(_methods(cls) & {"legal_moves", "payoff"} for cls in classes):
        return module
    telling = [set(list(methods)[:2]) for kind in kinds() for methods in kind.spellings]
    games = {cls.name for cls in classes if any(pair <= _methods(cls) for pair in telling)}
    for cls in classes:
        games |= {cls.name} if games & {ast.unparse(base) for base in cls.bases} else set()
    if "initial_state" in _methods(module) and any(pair <= _methods(module) for pair in telling):
        games |= {"initial_state"}
    if not games:
        return module
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    starters = {"input", "exit", "quit", *games}
    for _ in functions:
        starters |= {f.name for f in functions if starters & set(_names_in_calls(f))}
    needed = {name for node in (*classes, *functions) for name in _globals_read(node)}
    for statement in reversed(module.body):
        if not isinstance(statement, _DEFINITIONS) and _sets(statement) & needed:
            needed |= _names(statement, ast.Load)
    kept: list[ast.stmt] = []
    results: set[str] = set()
    for statement in module.body:
        called = set(_names_in_calls(statement))
        is_needed = _sets(statement) & needed and not isinstance(statement, ast.While)
        if not isinstance(statement, _DEFINITIONS) and not is_needed:
            prints = isinstance(statement, ast.Expr) and "print" in called
            if prints or called & starters or _names(statement, ast.Load) & results:
                results |= _names(statement, ast.Store)
                continue
        results -= _names(statement, ast.Store)
        kept.append(statement)
    return ast.Module(kept, module.type_ignores)


def _methods(node: ast.ClassDef | ast.Module) -> set[str]:
    return {item.name for item in node.body if isinstance(item, ast.FunctionDef)}


def _sets(statement: ast.stmt) -> set[str]:
    """The globals that it assigns to, or assigns into."""
    names = _names(statement, ast.Store)
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            names |= _names(node.value, ast.Load)
    return names


def _globals_read(node: ast.AST) -> set[str]:
    if isinstance(node, ast.ClassDef):
        return {name for child in ast.iter_child_nodes(node) for name in _globals_read(child)}
    inner = list(ast.walk(node))
    own = _names(node, ast.Store) | {arg.arg for arg in inner if isinstance(arg, ast.arg)}
    declared = {name for item in inner if isinstance(item, ast.Global) for name in item.names}
    return _names(node, ast.Load) - (own - declared)


def _is_game(cls: ast.ClassDef, games: set[str]) -> bool:
    bases = {ast.unparse(base).rpartition(".")[2] for base in cls.bases}
    return bool(bases & {"TwoPlayerGame", *games}) or {"possible_moves", "make_move"} <= _methods(
        cls
    )


def _names_in_calls(node: ast.AST) -> Iterator[str]:
    """What is called or passed to a call as `node` runs, which a lambda's body is not."""
    if isinstance(node, ast.Call):
        parts = (node.func, *node.args, *(keyword.value for keyword in node.keywords))
        yield from (part.id for part in parts if isinstance(part, ast.Name))
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.Lambda):
            yield from _names_in_calls(child)


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """Leaving out those that a lambda or a comprehension has to itself."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, use) else set()
    names = {name for child in ast.iter_child_nodes(node) for name in _names(child, use)}
    if isinstance(node, ast.Lambda):
        return names - {argument.arg for argument in node.args.args}
    for loop in getattr(node, "generators", ()):
        names -= _names(loop.target, ast.Store)
    return names - _names(node.target, ast.Store) if isinstance(node, ast.For) else names
