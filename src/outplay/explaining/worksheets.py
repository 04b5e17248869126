"""A seeded set of exercises to print, with an answer key in a file of its own."""

import os
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from outplay.drawing import files
from outplay.errors import OptionError
from outplay.explaining.api import explain
from outplay.explaining.exercises import exercise
from outplay.explaining.explanation import Explanation
from outplay.explaining.options import Options, algorithm_named, checked_options
from outplay.explaining.render import sheets
from outplay.support import options as checks
from outplay.support.atomic_writes import require_writable

FORMATS = (".pdf", ".html")
_MOST_EXERCISES = 100
_MOST_LEAVES = 64  # more would be too small to read on paper
_USUAL_SHAPES = {"minimax": (3, 2), "maxn": (3, 2), "mcts": (3, 2)}
_ROUNDS = 10


@dataclass(frozen=True, repr=False)
class Worksheet:
    """What `outplay.worksheet` returns."""

    seed: int
    trees: tuple[str, ...]
    """Each exercise's tree, as text that `explain` reads."""
    answers: tuple[Explanation, ...]
    paper: str

    def save(
        self, path: str | os.PathLike[str], key: str | os.PathLike[str] | None = None
    ) -> list[Path]:
        """Write the questions, and the answers to `key` or `NAME-key`, as `.pdf` or `.html`."""
        suffix, file = files.suffix_of(path, FORMATS), Path(path).expanduser()
        key_file = file.with_stem(f"{file.stem}-key") if key is None else Path(key).expanduser()
        if key_file.resolve() == file.resolve():
            raise OptionError(f"the answer key needs a file of its own, not {key}")
        for each in file, key_file:
            require_writable(each)
        contents = (
            self._printed(suffix, False),
            self._printed(files.suffix_of(key_file, FORMATS), True),
        )
        for each, content in zip((file, key_file), contents, strict=True):
            files.write_bytes(each, content)
        return [file, key_file]

    def _printed(self, suffix: str, answers: bool) -> bytes:
        pages = sheets.pages(self.answers, self.seed, self.paper, answers)
        if suffix == ".html":
            return sheets.html(pages, "Answer key" if answers else "Worksheet").encode()
        from outplay.drawing import painting  # Matplotlib is slow to import

        return painting.pdf(pages)

    def __repr__(self) -> str:
        return f"<Worksheet {self.seed}: {len(self.trees)} on {self.answers[0].title}>"


def worksheet(
    algorithm: str = "alphabeta",
    *,
    count: int = 4,
    seed: int = 0,
    depth: int | None = None,
    branching: int | None = None,
    dice: bool = False,
    paper: str = "a4",
    **options: Any,
) -> Worksheet:
    """Random exercises, which the same arguments give again. Other options are `explain`'s."""
    chosen = algorithm_named(algorithm)
    given = checked_options(Options(**options), chosen, of_game=False)  # type: ignore[typeddict-item]
    checks.whole_number("count", count, 1, _MOST_EXERCISES)
    chooser = random.Random(checks.seed(seed) or 0)
    usual = (3, 2) if dice else _USUAL_SHAPES.get(chosen, (3, 3))
    depth = checks.whole_number("depth", usual[0] if depth is None else depth, 2, 6)
    branching = checks.whole_number("branching", usual[1] if branching is None else branching, 2, 8)
    if branching**depth > _MOST_LEAVES:
        raise OptionError(f"a page has room for {_MOST_LEAVES} leaves, not {branching**depth:,}")
    if chosen == "maxn":
        given["players"] = given.get("players") or 3
    if chosen == "mcts":
        given["rounds"] = given.get("rounds") or _ROUNDS
    kind: dict[str, Any] = {"dice": dice, "players": given.get("players"), "wins": chosen == "mcts"}
    trees = [exercise(chooser.getrandbits(32), depth, branching, **kind) for _ in range(count)]
    answers = tuple(explain(tree, chosen, **given) for tree in trees)
    return Worksheet(seed, tuple(trees), answers, checks.one_of("paper", paper, sheets.PAPERS))
