"""Several searches of one tree, side by side."""

import html
import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from outplay.drawing.files import suffix_of
from outplay.explaining.explanation import FORMATS, Explanation
from outplay.explaining.model import FORMAT_VERSION
from outplay.explaining.wording import in_ascii
from outplay.support.atomic_writes import write


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `outplay.compare` returns. `str()` gives a table."""

    explanations: tuple[Explanation, ...]
    """Minimax's, alpha-beta's and Scout's."""

    def to_json(self) -> dict[str, Any]:
        searches = [explanation.to_json() for explanation in self.explanations]
        return {"version": FORMAT_VERSION, "explanations": searches}

    def trace(self, *, ascii_only: bool = False) -> str:
        rows = [[in_ascii(cell) if ascii_only else cell for cell in row] for row in self._rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write one `.json` or `.txt` file, or a picture or page for each, as `NAME-scout.svg`."""
        file, suffix = Path(path), suffix_of(path, FORMATS)
        if suffix in (".json", ".txt"):
            text = json.dumps(self.to_json()) if suffix == ".json" else self.trace()
            write(file, text + "\n")
            return [file]
        files = [file.with_stem(f"{file.stem}-{each.algorithm}") for each in self.explanations]
        for explanation, own_file in zip(self.explanations, files, strict=True):
            explanation.save(own_file)
        return files

    def _rows(self) -> list[list[str]]:
        rows = [["Algorithm", "Value", "Best", "Leaves", "Repeats", "Cutoffs", "Re-searches"]]
        for each in self.explanations:
            kinds = Counter(step.kind for step in each.steps if step.kind != "cut" or step.cut)
            distinct, best = len(set(each.evaluated)), "-"
            if each.best is not None:
                child = each.nodes[each.nodes[0].children[each.best]]
                best = child.label or child.called
            counts = [len(each.evaluated) - distinct, kinds["cut"], kinds["research"]]
            counts += [kinds["table"]] if each.table else []
            leaves = f"{distinct:,} of {each.leaves:,}"
            rows.append([each.title, each.text, best, leaves, *(f"{n:,}" for n in counts)])
        rows[0] += ["Table hits"] if self.explanations[0].table else []
        return rows

    def _repr_html_(self) -> str:
        pictures = "".join(explanation._repr_html_() for explanation in self.explanations)
        return f"<pre>{html.escape(self.trace())}</pre>{pictures}"

    def __repr__(self) -> str:
        return self.trace()
