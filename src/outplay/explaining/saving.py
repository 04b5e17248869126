"""Writing an explanation to a file, whole or not at all."""

import contextlib
import json
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from outplay.errors import OptionError
from outplay.explaining.model import Explanation

_FORMATS: dict[str, Callable[[Explanation], str]] = {
    ".svg": Explanation.svg,
    ".html": Explanation.html,
    ".htm": Explanation.html,
    ".json": lambda explanation: json.dumps(explanation.to_json(), allow_nan=False) + "\n",
    ".txt": lambda explanation: explanation.trace() + "\n",
}


def save(explanation: Explanation, path: str | os.PathLike[str]) -> None:
    write(path, _FORMATS[suffix_of(path)](explanation))


def suffix_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise OptionError(f"can't tell the format of {path}; end it in .svg, .html, .json or .txt")
    return suffix


def write(path: str | os.PathLike[str], text: str) -> None:
    file = Path(path).expanduser().resolve()
    draft = file.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        if file.is_file():
            shutil.copymode(file, draft)
        draft.replace(file)
    except OSError as error:
        raise OptionError(f"can't write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
