"""Imports run one way: down the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src/outplay"


def documented_layers():
    table = (
        (ROOT / "docs/architecture.md").read_text().partition("## Packages")[2].partition("##")[0]
    )
    rows = [row.split("|")[2] for row in table.splitlines() if row.startswith("| ")][2:]
    return {name: depth for depth, row in enumerate(rows) for name in re.findall(r"`(.*?)`", row)}


def layer_of(path, layers):
    return next(layers[name] for name in sorted(layers, reverse=True) if path.startswith(name))


def imported_files(file):
    tree = ast.parse(file.read_text(encoding="utf-8"))
    for_types = [
        n
        for n in ast.walk(tree)
        if isinstance(n, ast.If) and "TYPE_CHECKING" in ast.unparse(n.test)
    ]
    skipped = {inner for node in for_types for inner in ast.walk(node)}
    for node in set(ast.walk(tree)) - skipped:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("outplay"):
            for alias in node.names:
                parts = [*node.module.split(".")[1:], alias.name]
                for path in "/".join(parts), "/".join(parts[:-1]):
                    if found := next(
                        (p for p in (f"{path}.py", f"{path}/") if path and (PACKAGE / p).exists()),
                        None,
                    ):
                        yield found
                        break


def test_no_module_imports_from_a_layer_above():
    layers, upward = documented_layers(), []
    for file in sorted(PACKAGE.rglob("*.py")):
        own = file.relative_to(PACKAGE).as_posix()
        if own not in ("__init__.py", "__main__.py"):
            depth = layer_of(own, layers)
            upward += [
                (own, other) for other in imported_files(file) if layer_of(other, layers) < depth
            ]
    assert sorted(set(upward)) == []
