"""An explained search, with the ways to show and save it."""

import json
import os
from dataclasses import dataclass

from outplay.drawing import files
from outplay.errors import OptionError
from outplay.explaining.model import NarratedSearch
from outplay.explaining.render import page, still
from outplay.explaining.render.question import question_svg
from outplay.explaining.render.trace import trace
from outplay.support.atomic_writes import write

FORMATS = (*files.PICTURES, ".html", ".json", ".txt")


@dataclass(frozen=True, repr=False)
class Explanation(NarratedSearch):
    """What `outplay.explain` returns. `str()` gives the trace."""

    def trace(self, *, ascii_only: bool = False) -> str:
        """The steps as indented lines of text."""
        return trace(self, ascii_only)

    def svg(self, step: int | None = None, *, question: bool = False) -> str:
        """A picture of the finished search, of it at that index in `steps`, or of the question."""
        if question and step is not None:
            raise OptionError("a question comes before every step; give either step or question")
        return question_svg(self) if question else still.svg(self, step)

    def html(self) -> str:
        """A self-contained page that steps forward and back."""
        return page.html(self)

    def save(
        self, path: str | os.PathLike[str], *, step: int | None = None, question: bool = False
    ) -> None:
        """Write a `.svg`, `.png`, `.pdf`, `.html`, `.json` or `.txt` file, whole or not at all.

        `step` and `question` are for pictures, as in `svg`.
        """
        suffix = files.suffix_of(path, files.PICTURES if question or step is not None else FORMATS)
        if suffix in files.PICTURES:
            files.write_bytes(path, files.converted(self.svg(step, question=question), suffix))
        elif suffix == ".json":
            write(path, json.dumps(self.to_json(), allow_nan=False) + "\n")
        else:
            write(path, self.html() if suffix == ".html" else self.trace() + "\n")

    def _repr_html_(self) -> str:
        return page.notebook_html(self)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return self.trace()
