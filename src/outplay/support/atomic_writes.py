"""Writing a file whole or not at all."""

import contextlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TextIO

from outplay.errors import OptionError


@contextlib.contextmanager
def replacement_for(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `target` unless there is an exception."""
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


@contextlib.contextmanager
def _replacing(path: str | os.PathLike[str], mode: str, **text: Any) -> Iterator[Any]:
    try:
        with (
            replacement_for(Path(path).expanduser().resolve()) as temporary,
            temporary.open(mode, **text) as file,
        ):
            yield file
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OptionError(f"can't write {path}: {error.strerror}") from None


def replacing(path: str | os.PathLike[str]) -> contextlib.AbstractContextManager[TextIO]:
    """For a text file that a user has named."""
    return _replacing(path, "w", encoding="utf-8", errors="backslashreplace", newline="")


def replacing_bytes(path: str | os.PathLike[str]) -> contextlib.AbstractContextManager[IO[bytes]]:
    return _replacing(path, "wb")


def write(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def require_writable(path: str | os.PathLike[str]) -> None:
    """Before long work whose result is to go there."""
    target = Path(path).expanduser().resolve()
    try:
        if target.is_dir():
            raise OptionError(f"can't write {path}: it is a folder")
        if target.exists() and not os.access(target, os.W_OK):
            raise OptionError(f"can't write {path}: it is read-only")
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise OptionError(f"can't write {path}: {error.strerror}") from None
