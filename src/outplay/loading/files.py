"""Reading the files that users name."""

import codecs
import os
from collections.abc import Iterable
from pathlib import Path

from outplay.errors import OptionError, suggestion

# UTF-32 goes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file = Path(path).expanduser()
    try:
        return file.read_bytes()
    except FileNotFoundError:
        hint = suggestion(file.name, _names_in(file.parent))
        raise OptionError(f"there is no file {file}{hint}") from None
    except OSError as error:
        raise OptionError(f"can't read {file}: {error.strerror}") from None


def wide_encoding(data: bytes) -> str | None:
    """The encoding of text saved with more than a byte to each letter, as PowerShell does."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return None


def decode(data: bytes) -> str:
    """Text from any usual editor, with its line ends made `\\n`."""
    if encoding := wide_encoding(data):
        text = data.decode(encoding, errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _names_in(folder: Path) -> Iterable[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return ()
