"""Where a file's imports are to be found, as they would be from its project's root."""

import ast
import itertools
import sys
from pathlib import Path
from typing import NamedTuple

from outplay.support.tracebacks import is_users_file

_MARKS_OF_A_ROOT = (".git", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
_HIGHEST = 8  # folders above the file


class Place(NamedTuple):
    package: Path | None
    """The top package, if the file has to be imported as a part of it."""
    folders: list[Path]
    """Searched before `sys.path`."""
    last_resorts: list[Path]
    """Searched for what is nowhere else."""


def locate(file: Path, tree: ast.Module) -> Place:
    """A file stands alone unless its imports need a package, whose `__init__` may need more."""
    above = list(file.parents)[:-1][:_HIGHEST]
    package = _named_package(file, tree, above) or _relative_package(tree, above)
    first = [package.parent, file.parent] if package else [file.parent]
    chain = len(list(itertools.takewhile(_is_package, above)))
    roots = [index for index, folder in enumerate(above) if _is_root(folder)]
    height = max(chain, min(roots, default=0), int(_reaches_up(tree)))
    return Place(package, first, [folder for folder in above[: height + 1] if folder not in first])


def _named_package(file: Path, tree: ast.Module, above: list[Path]) -> Path | None:
    """The folder above the file that one of its imports starts from."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    for folder in above if is_users_file(str(file)) else ():
        for top, _, rest in (name.partition(".") for name in names):
            if top != folder.name or top in (*sys.stdlib_module_names, "outplay"):
                continue
            # A folder may merely be named after a library, or after a module inside it.
            inner = rest.partition(".")[0]
            has_part = inner and ((folder / inner).is_dir() or (folder / f"{inner}.py").is_file())
            is_beside = (file.parent / f"{top}.py").is_file() or _is_package(file.parent / top)
            if is_beside and not (has_part and (rest.count(".") or file.stem == top)):
                continue
            if has_part or _defines_something(folder / "__init__.py"):
                return folder
    return None


def _relative_package(tree: ast.Module, above: list[Path]) -> Path | None:
    level = max((n.level for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)), default=0)
    if not 0 < level <= len(above):
        return None
    higher = itertools.takewhile(lambda f: _is_package(f) and not _is_root(f), above[level:])
    return [above[level - 1], *higher][-1]


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def _defines_something(file: Path) -> bool:
    return file.is_file() and bool(file.read_bytes().strip())


def _is_root(folder: Path) -> bool:
    return folder == Path.cwd() or any((folder / mark).exists() for mark in _MARKS_OF_A_ROOT)


def _reaches_up(tree: ast.Module) -> bool:
    """Whether it adds ".." to `sys.path`, and so expects to be run from its own folder."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return any(
        ast.unparse(call.func) in ("sys.path.append", "sys.path.insert")
        and ".." in ast.unparse(call)
        for call in calls
    )
