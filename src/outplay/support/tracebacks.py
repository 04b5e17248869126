"""Describing an exception in a user's code, without Outplay's own frames."""

import functools
import sysconfig
import traceback
from pathlib import Path

from outplay.errors import OutplayError, moves_before

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
_MOST_FRAMES = 8


@functools.lru_cache(maxsize=1 << 14)  # loading a game asks about every imported module
def is_users_file(filename: str) -> bool:
    """False for Python's own files, installed packages and Outplay."""
    path = Path(filename)
    if filename.startswith("<frozen") or {"site-packages", "dist-packages"} & set(path.parts):
        return False
    return not any(path.is_relative_to(folder) for folder in (_PACKAGE, *_LIBRARIES))


def is_users_mistake(error: BaseException) -> bool:
    if isinstance(error, OutplayError) or moves_before(error) is not None:
        return True
    if isinstance(error, SyntaxError) and is_users_file(error.filename or "<frozen>"):
        return True
    return any(is_users_file(frame.filename) for frame in _frames(error))


def describe(error: BaseException) -> str:
    """The exception, the user's lines that led to it, and the moves."""
    notes = getattr(error, "__notes__", [])
    if isinstance(error, OutplayError):
        return "\n".join([str(error), *notes])
    places = [(f.filename, f.lineno, f", in {f.name}", f.line) for f in _blamed(error)]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno, "", (error.text or "").strip()))
        message = error.msg
    lines = [f"{type(error).__name__}: {message}".removesuffix(": ")]
    for filename, number, function, source in list(dict.fromkeys(places))[-_MOST_FRAMES:]:
        lines.append(f"  {filename}, line {number}{function}")
        lines += [f"    {source}"] if source else []
    return "\n".join(lines + notes)


def _frames(error: BaseException) -> list[traceback.FrameSummary]:
    return traceback.extract_tb(error.__traceback__)


def _blamed(error: BaseException) -> list[traceback.FrameSummary]:
    frames = _frames(error)
    if users := [frame for frame in frames if is_users_file(frame.filename)]:
        return users
    # Rules may also be installed or built in. They are whatever Outplay called last.
    called: list[traceback.FrameSummary] = []
    for frame in frames:
        path = Path(frame.filename)
        ours = path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "games")
        called = [] if ours or frame.filename.startswith("<frozen") else [*called, frame]
    return called
