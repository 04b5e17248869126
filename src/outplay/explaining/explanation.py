"""An explained search, with the ways to show and save it."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from outplay.errors import OptionError
from outplay.explaining.model import NarratedSearch
from outplay.explaining.render import page, still
from outplay.explaining.render.trace import trace
from outplay.support.atomic_writes import write


@dataclass(frozen=True, repr=False)
class Explanation(NarratedSearch):
    """What `outplay.explain` returns. `str()` gives the trace."""

    def trace(self, *, ascii_only: bool = False) -> str:
        """The steps as indented lines of text."""
        return trace(self, ascii_only)

    def svg(self, step: int | None = None) -> str:
        """A picture of the finished search, or of the search at that index in `steps`."""
        return still.svg(self, step)

    def html(self) -> str:
        """A self-contained page that steps forward and back."""
        return page.html(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.svg`, `.html`, `.json` or `.txt` file. On an error, an old one is kept."""
        write(path, _FORMATS[suffix_of(path)](self))

    def _repr_html_(self) -> str:
        return page.notebook_html(self)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return self.trace()


_FORMATS: dict[str, Callable[[Explanation], str]] = {
    ".svg": Explanation.svg,
    ".html": Explanation.html,
    ".htm": Explanation.html,
    ".json": lambda explanation: json.dumps(explanation.to_json(), allow_nan=False) + "\n",
    ".txt": lambda explanation: explanation.trace() + "\n",
}


def suffix_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise OptionError(f"can't tell the format of {path}; end it in .svg, .html, .json or .txt")
    return suffix
