"""Writing a file whole or not at all."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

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
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """For a text file that a user has named."""
    try:
        with (
            replacement_for(Path(path).expanduser().resolve()) as temporary,
            temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
            yield file
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OptionError(f"can't write {path}: {error.strerror}") from None


def write(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as file:
        file.write(text)
