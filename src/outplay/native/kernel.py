"""A set of native functions that is built on first use and cached on disk."""

import enum
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from outplay.native import cache, jit, prebuilt
from outplay.native.language import ROUTINES, Struct
from outplay.support import activity
from outplay.support.locks import COMPILER, LLVM, holding


class Kernel:
    """Entries take up to four integers or pointers, and are run by `Context.call`."""

    def __init__(self, description: str, *entries: Callable[..., Any]) -> None:
        self._description = description
        self._entries = entries
        self._library: jit.Library | None = None
        self._addresses: dict[Callable[..., Any], int] = {}

    def load(self) -> None:
        """Build or fetch the code. Call it outside a search, where the wait can be shown."""
        if self._library is not None:
            return
        with activity.loading():
            code = self._object_code()
            with holding(LLVM):
                if self._library is None:
                    library = jit.Library(code)
                    self._addresses = {f: library.address(f.__qualname__) for f in self._entries}
                    self._library = library

    def __getitem__(self, entry: Callable[..., Any]) -> int:
        """The address of an entry, once loaded."""
        return self._addresses[entry]

    def prebuild(self, folder: Path) -> None:
        """Do the part of the build that is the same on every machine, for a wheel."""
        prebuilt.write(folder, self._source_key(), self._lower())

    def _source_key(self) -> str:
        names = [entry.__qualname__ for entry in self._entries]
        sources = _sources(entry.__module__ for entry in self._entries)
        return cache.portable_key_of(cache.source_key("native"), *names, *sources)

    def _lower(self) -> str:
        from outplay.native.lowering import module_ir  # imports Numba, which is slow

        return module_ir([ROUTINES[entry] for entry in self._entries])

    def _object_code(self) -> bytes:
        source_key = self._source_key()
        key = cache.key_of(jit.machine_key(), source_key)
        if code := cache.read(key):
            return code
        with holding(COMPILER):
            if not (code := cache.read(key)):  # unless another thread has just built it
                with activity.compiling(f"Compiling {self._description} (once per installation)"):
                    code = jit.build_object(prebuilt.read(source_key) or self._lower())
                cache.write(key, code)
        return code


def _sources(roots: Iterable[str]) -> list[str | bytes]:
    """The text and constants of these modules, and of those whose native code they import."""
    names = list(dict.fromkeys(roots))
    parts: list[str | bytes] = []
    for name in names:
        module = sys.modules[name]
        parts.append(Path(module.__file__ or "").read_bytes())
        for label, value in vars(module).items():
            if isinstance(value, int | float | str) and not label.startswith("__"):
                parts.append(f"{label}={value!r}")
            elif isinstance(value, type) and issubclass(value, enum.IntEnum | enum.IntFlag):
                parts.append(f"{label}={dict(value.__members__)}")
            elif _is_native(value) and value.__module__ not in names:
                names.append(value.__module__)
    return parts


def _is_native(value: Any) -> bool:
    if isinstance(value, type):
        return issubclass(value, Struct)
    return isinstance(value, type(_is_native)) and value in ROUTINES
