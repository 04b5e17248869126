"""Leaving out the game that an easyAI script starts at its foot, often with no `__main__` guard."""

import ast
from collections.abc import Iterator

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


def _is_game(cls: ast.ClassDef, games: set[str]) -> bool:
    bases = {ast.unparse(base).rpartition(".")[2] for base in cls.bases}
    methods = {item.name for item in cls.body if isinstance(item, ast.FunctionDef)}
    return bool(bases & {"TwoPlayerGame", *games}) or {"possible_moves", "make_move"} <= methods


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
