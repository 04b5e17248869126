"""Saving a picture in the format that a file's name asks for."""

import os
from collections.abc import Sequence
from pathlib import Path

from outplay.errors import OptionError
from outplay.support.atomic_writes import replacing_bytes

PICTURES = (".svg", ".png", ".pdf")


def suffix_of(path: str | os.PathLike[str], suffixes: Sequence[str]) -> str:
    suffix = Path(path).suffix.lower()
    suffix = ".html" if suffix == ".htm" else suffix
    if suffix not in suffixes:
        listed = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise OptionError(f"can't tell the format of {path}; end it in {listed}")
    return suffix


def converted(picture: str, suffix: str) -> bytes:
    if suffix == ".svg":
        return picture.encode()
    from outplay.drawing import painting  # Matplotlib is slow to import

    return painting.png(picture) if suffix == ".png" else painting.pdf([picture])


def write_bytes(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing_bytes(path) as file:
        file.write(content)
