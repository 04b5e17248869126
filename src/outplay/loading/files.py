"""Reading the files that users name."""

import codecs
import io
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from outplay.errors import OptionError, suggestion

_WINDOWS = "outplay-cp1252"


def _in_windows_code_page(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS, _in_windows_code_page)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file = Path(path).expanduser()
    try:
        return file.read_bytes()
    except FileNotFoundError:
        hint = suggestion(file.name, _names_in(file.parent))
        raise OptionError(f"there is no file {file}{hint}") from None
    except OSError as error:
        raise OptionError(f"can't read {file}: {error.strerror}") from None


def decode(data: bytes) -> str:
    """Text from any usual editor, with its line ends made `\\n`."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), _WINDOWS).read()


def _names_in(folder: Path) -> Iterable[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return ()
