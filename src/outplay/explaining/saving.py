"""Writing an explanation to a file, in the format that its name asks for."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from outplay.drafts import write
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
