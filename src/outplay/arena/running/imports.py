"""A user's modules that are imported only once a function runs, sent as source."""

import dis
import importlib.util
import linecache
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from outplay.support.tracebacks import is_users_file


class Source(NamedTuple):
    filename: str
    lines: list[str]
    is_package: bool


def needed_by(functions: Iterable[CodeType]) -> dict[str, Source]:
    """The user's modules that this code imports, and those that they import, by name."""
    found: dict[str, Source] = {}
    waiting = [code for code in functions if is_users_file(code.co_filename)]
    folders = [*dict.fromkeys(str(_place(code)[0]) for code in waiting), *map(str, sys.path)]
    while waiting:
        code = waiting.pop()
        waiting += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        for name in _imported(code):
            for module, source in _sources(name, folders):
                if module not in found:
                    found[module] = source
                    try:
                        waiting.append(_compiled(source))
                    except (SyntaxError, ValueError):
                        continue  # it is raised again if the import is ever reached
    return found


def offer(modules: dict[str, Source]) -> None:
    """Let this process import them, in preference to any of its own files."""
    sys.meta_path.insert(0, _Importer(modules))


def remember_lines(filename: str, lines: list[str]) -> None:
    """The compiler reads source from `linecache`, where an entry with no time is never dropped."""
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)


def _place(code: CodeType) -> tuple[Path, str]:
    """The folder that the code's top package is in, and the name of the code's own package."""
    root = folder = Path(code.co_filename).absolute().parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    return root, ".".join(folder.relative_to(root).parts)


def _imported(code: CodeType) -> Iterator[str]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            try:
                name = importlib.util.resolve_name(
                    "." * level.argval + step.argval, _place(code)[1]
                )
            except ImportError:
                continue
            yield name
            yield from (f"{name}.{member}" for member in members.argval or ())


def _sources(name: str, folders: list[str]) -> Iterator[tuple[str, Source]]:
    """The module and the packages above it, as far as they are a user's."""
    parts = name.split(".")
    if parts[0] in sys.stdlib_module_names or parts[0] in ("outplay", "__main__"):
        return
    for count, part in enumerate(parts, 1):
        module = ".".join(parts[:count])
        spec = getattr(sys.modules.get(module), "__spec__", None)
        if (spec := spec or PathFinder.find_spec(part, folders)) is None:
            return
        folders = list(spec.submodule_search_locations or ())
        place = spec.origin or next(iter(folders), None)
        if not place or not is_users_file(place) or not (spec.origin or ".py").endswith(".py"):
            return
        yield module, Source(place, linecache.getlines(spec.origin or ""), bool(folders))


def _compiled(source: Source) -> CodeType:
    return compile("".join(source.lines), source.filename, "exec", dont_inherit=True)


class _Importer:
    def __init__(self, modules: dict[str, Source]) -> None:
        self._modules = modules

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (source := self._modules.get(name)) is None:
            return None
        spec = ModuleSpec(name, self, origin=source.filename)  # type: ignore[arg-type]
        spec.has_location = True
        if source.is_package:
            place = Path(source.filename)
            spec.submodule_search_locations = [str(place.parent if place.suffix else place)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self._modules[module.__name__]
        remember_lines(source.filename, source.lines)
        exec(_compiled(source), vars(module))
