"""Noting the files of data that a user's module reads as it runs, so that an edit runs it again.

An audit hook would see them too, but can't be removed, and slows every later call of `id`.
"""

import functools
import os
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any

from outplay.support.tracebacks import is_users_file

_OPENERS = ("builtins", "io", "numpy.lib._datasource")
_LARGEST_COMPARED = 1 << 20

_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


def version_of(file: Path) -> Hashable:
    """Equal for as long as the file is. A small one may change within one tick of the clock."""
    try:
        about = file.stat()
        if not file.is_file() or not about.st_size:
            return "empty"
        is_small = about.st_size <= _LARGEST_COMPARED
        return file.read_bytes() if is_small else (about.st_size, about.st_mtime_ns, about.st_ino)
    except (OSError, ValueError):
        return None


@contextmanager
def noting_reads(versions: dict[Path, Hashable]) -> Iterator[None]:
    files: set[Path] = set()
    with ExitStack() as stack:
        stack.callback(lambda: versions.update({file: version_of(file) for file in files}))
        stack.callback(_opened.reset, _opened.set(files))
        for module in filter(None, map(sys.modules.get, _OPENERS)):
            if not isinstance(module.open, _Noting):
                stack.callback(setattr, module, "open", module.open)
                vars(module)["open"] = _Noting(module.open)
        yield


class _Noting:
    """Not a function, which would become a method in a class that keeps `open`."""

    def __init__(self, opener: Callable[..., Any]) -> None:
        self._opener = opener
        functools.update_wrapper(self, opener, updated=())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        file = arguments[0] if arguments else keywords.get("file")
        mode = arguments[1] if len(arguments) > 1 else keywords.get("mode", "r")
        files = _opened.get()
        is_read = isinstance(file, str | bytes | os.PathLike) and "r" in str(mode)
        if files is not None and is_read and _is_users_module_running(sys._getframe()):
            files.add(Path(os.fsdecode(file)).absolute())  # type: ignore[arg-type]
        return self._opener(*arguments, **keywords)


def _is_users_module_running(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return bool(frame and is_users_file(frame.f_code.co_filename))
