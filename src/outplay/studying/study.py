"""What a study finds, with the ways to show and save it."""

import os
from dataclasses import dataclass

from outplay.studying.changes import fairest
from outplay.studying.render.sentences import answers, cautions
from outplay.studying.render.text import summary
from outplay.studying.results import Findings
from outplay.support.atomic_writes import write


@dataclass(frozen=True, repr=False)
class Study(Findings):
    """Prints as a summary, and draws itself in a notebook."""

    @property
    def answers(self) -> dict[str, str]:
        """Each of a designer's questions, with what the games say to it."""
        return {answer.question: f"{answer.verdict} {answer.reasons}" for answer in answers(self)}

    @property
    def fairest(self) -> list[str]:
        """With `vary`: the variant that is nearest to even, then any that tie with it."""
        return [str(each.variant) for each in fairest(self.variants)]

    @property
    def warnings(self) -> list[str]:
        return cautions(self)

    def html(self) -> str:
        """The report, as one page that needs no other file."""
        from outplay.studying.render.report import page  # Matplotlib is slow to import

        return page(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report."""
        write(path, self.html())

    def __repr__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        from outplay.studying.render.report import framed  # Matplotlib is slow to import

        return framed(self)
