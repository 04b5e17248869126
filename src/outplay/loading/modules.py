"""Running a user's Python file, and the modules that it imports, exactly as they are on disk.

Python trusts a .pyc file whose source has the same size and second, and never runs a module
twice. Either would serve stale rules, so these files are compiled from source, and all are
forgotten once any has changed, or any data that they read. Until then a game, a bot and an
estimate share their modules.
"""

import ast
import hashlib
import importlib
import importlib.util
import linecache
import os
import re
import sys
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from outplay.adapters.libraries import advising_on_imports
from outplay.loading.data_files import noting_reads, version_of
from outplay.loading.demos import without_demo, without_family_demo
from outplay.loading.files import decode, read_bytes
from outplay.loading.packages import locate
from outplay.support.locks import LOADING
from outplay.support.tracebacks import is_users_file

_DECLARES_ENCODING = re.compile(rb"(.*\n)?[ \t\f]*#.*coding[:=]")  # as in PEP 263

_sources: dict[Path, bytes] = {}
_data_files: dict[Path, Hashable] = {}
_modules: dict[Path, ModuleType] = {}
_specs: list[ModuleSpec] = []
_games: set[Path] = set()


def load_module(path: str | os.PathLike[str], *, as_game: bool = False) -> ModuleType:
    """With `as_game`, a demo that the file runs with a game of another interface is left out."""
    read_bytes(path)  # for its message about a missing file
    file = Path(path).expanduser().resolve()
    with LOADING:
        is_data_edited = any(version_of(data) != old for data, old in _data_files.items())
        if is_data_edited or any(_has_changed(known) for known in _sources):
            _forget_all()
        if file not in _modules:
            place = locate(file, _syntax(file))
            _games.update([file] if as_game else [])
            with _finder.looking_in(place.folders, place.last_resorts), advising_on_imports():
                if place.package:
                    _import_from(place.package, file)
                else:
                    _run(_name_for(file), file)
        return _modules[file]


def _syntax(file: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(decode(read_bytes(file)))
    except (SyntaxError, ValueError):  # running it says so better
        return ast.Module([], [])


def _import_from(package: Path, file: Path) -> None:
    """Run the packages from `package` down, and then the file as a module of the last."""
    alias, name = _name_for(file), ""
    for folder in reversed([f for f in file.parents if f.is_relative_to(package)]):
        name = f"{name}.{folder.name}" if name else _package_name(folder)
        if name not in sys.modules:
            _run_package(name, folder)
    if file not in _modules:  # which a package may have imported
        _run(f"{name}.{file.stem.replace('.', '_')}", file)
    if alias == file.stem:
        sys.modules.setdefault(alias, _modules[file])


def _package_name(folder: Path) -> str:
    """Its own, unless that is Python's or is in use by another."""
    name = folder.name
    places = getattr(sys.modules.get(name), "__path__", ()) if name in sys.modules else [folder]
    is_free = name.isidentifier() and name not in (*sys.stdlib_module_names, "outplay")
    return name if is_free and folder in map(Path, places) else _private_name(folder)


def _run_package(name: str, folder: Path) -> None:
    if (folder / "__init__.py").is_file():
        return _run(name, folder / "__init__.py")
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    _specs.append(spec)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    _attach(name)


def _attach(name: str) -> None:
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, sys.modules[name])


def _run(name: str, file: Path) -> None:
    loader = _Loader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    _specs.append(spec)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)  # dataclasses look here
    try:
        loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    _attach(name)


def _name_for(file: Path) -> str:
    """The file's own name, so that a bot can import the rules, unless another module has it."""
    name = file.stem
    if name.isidentifier() and name not in sys.modules and name not in sys.stdlib_module_names:
        other = importlib.util.find_spec(name)
        if other is None or other.origin is None or Path(other.origin).resolve() == file:
            return name
    return _private_name(file)


def _private_name(path: Path) -> str:
    return f"_outplay_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"


def _has_changed(file: Path) -> bool:
    try:
        return file.read_bytes() != _sources[file]
    except OSError:
        return True


def _is_ours(module: ModuleType) -> bool:
    return any(getattr(module, "__spec__", None) is spec for spec in _specs)


def _forget_all() -> None:
    names = {name for spec in _specs for name in (spec.name, spec.name.rpartition(".")[2])}
    for name in names:
        if name in sys.modules and _is_ours(sys.modules[name]):
            del sys.modules[name]
    _games.clear()
    _sources.clear()
    _data_files.clear()
    _modules.clear()
    _specs.clear()


class _Loader(SourceFileLoader):
    _text = ""

    def get_source(self, fullname: str) -> str:
        return self._text

    def get_code(self, fullname: str) -> CodeType:
        data = _sources[Path(self.path).resolve()] = read_bytes(self.path)
        self._text = decode(data)
        if _DECLARES_ENCODING.match(data):
            with suppress(SyntaxError, UnicodeDecodeError):
                self._text = importlib.util.decode_source(data)
        # Tracebacks and the compiler must see the text that ran, even after a later edit.
        lines = [line + "\n" for line in self._text.removesuffix("\n").split("\n")]
        linecache.cache[self.path] = (len(data), None, lines, self.path)
        if "\0" in self._text:
            raise SyntaxError("this is not a text file", (self.path, 1, 0, ""))
        if re.search(r"^\s*(from|import)\s+easyAI\b", self._text, re.M):
            script = without_demo(ast.parse(self._text, self.path))
            return compile(script, self.path, "exec", dont_inherit=True)
        if Path(self.path).resolve() in _games:
            script = without_family_demo(ast.parse(self._text, self.path))
            return compile(script, self.path, "exec", dont_inherit=True)
        return compile(self._text, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        with noting_reads(_data_files):
            super().exec_module(module)
        _modules[Path(self.path).resolve()] = module


class _Finder:
    """Finds modules beside a user's file: first while it loads, and as a last resort after."""

    def __init__(self) -> None:
        self._loading: list[list[str]] = []
        self._folders: list[str] = []
        self._last_resorts: list[str] = []

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top == "outplay":
            return None
        if path is not None:
            ours = top in sys.modules and _is_ours(sys.modules[top])
            spec = PathFinder.find_spec(name, path) if ours else None
        elif self._loading:
            spec = PathFinder.find_spec(name, [*self._loading[-1], *sys.path])
        elif PathFinder.find_spec(name) is None:
            spec = PathFinder.find_spec(name, self._folders)
        else:
            return None
        if spec is None and path is None and not self._elsewhere(name):
            spec = PathFinder.find_spec(name, self._last_resorts)
        if spec is None:
            return None
        if spec.origin is None:
            # A folder without __init__.py mustn't hide a package that another finder has.
            folders = list(spec.submodule_search_locations or ())
            if not all(map(is_users_file, folders)) or (path is None and self._elsewhere(name)):
                return None
            spec.submodule_search_locations = folders
        elif not is_users_file(spec.origin):
            return None
        elif isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin)
        _specs.append(spec)
        return spec

    def _elsewhere(self, name: str) -> bool:
        others = [finder for finder in sys.meta_path if finder not in (self, PathFinder)]
        return any(finder.find_spec(name, None) for finder in others)

    @contextmanager
    def looking_in(self, folders: list[Path], last_resorts: list[Path]) -> Iterator[None]:
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        importlib.invalidate_caches()
        self._folders = list(dict.fromkeys([*map(str, folders), *self._folders]))
        self._last_resorts = list(map(str, last_resorts))
        namesakes = {name for folder in folders for name in _in_the_way(folder)}
        namesakes |= {
            name
            for folder in last_resorts
            for name in _in_the_way(folder)
            if _is_stranger(name, last_resorts)
        }
        hidden = {name: sys.modules.pop(name) for name in namesakes}
        self._loading.append(list(map(str, folders)))
        try:
            yield
        finally:
            self._loading.pop()
            sys.modules.update({name: old for name, old in hidden.items() if not _is_ours(old)})


def _in_the_way(folder: Path) -> list[str]:
    """Imported modules that would stand in for one in `folder`: namesakes, or possibly stale."""
    names = []
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top in ("outplay", "__main__"):
            continue
        spec = getattr(module, "__dict__", {}).get("__spec__")
        place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        if not place or not is_users_file(place):
            continue
        here = Path(place).is_relative_to(folder / top) or Path(place) == folder / f"{top}.py"
        offered = (folder / f"{top}.py").exists() or (folder / top / "__init__.py").exists()
        offered |= _is_ours(module) and any((folder / top).glob("*.py"))  # with no __init__.py
        if not _is_ours(module) if here else offered:
            names.append(name)
    return names


def _is_stranger(name: str, folders: list[Path]) -> bool:
    """Whether a module was loaded for some file of another project."""
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    return _is_ours(sys.modules[name]) and not any(map(file.is_relative_to, folders))


_finder = _Finder()
