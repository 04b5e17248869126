"""A study in the terminal."""

import textwrap

from outplay.studying.render import sentences, tables
from outplay.studying.render.sentences import cautions
from outplay.studying.results import Findings

_WIDTH = 100
_OPENINGS, _MOVES = 8, 18


def summary(study: Findings) -> str:
    each = " of each variant" if study.variants else f", {study.distinct_games:,} distinct"
    blocks = [sentences.headline(study) or "", f"{study.game}: {study.games:,} games{each}"]
    for question, verdict, reasons in sentences.answers(study):
        blocks.append(f"{question} {verdict}\n{_wrapped(reasons, '  ')}")
    if study.variants:
        blocks += [_aligned(tables.variants(study)), _aligned(tables.changes(study))]
    else:
        blocks += [
            f"{_aligned(tables.seats(study))}\nDraws: {tables.draws(study)}",
            _wrapped(sentences.on_length(study)),
            _aligned(tables.ladder(study)),
            _wrapped(sentences.on_openings(study)),
            _aligned(tables.openings(study, tables.chief_openings(study, _OPENINGS))),
            _wrapped(f"Which moves are too strong, or never taken? {sentences.on_moves(study)}"),
            _aligned(tables.moves(study, tables.chief_moves(study, _MOVES))),
            _wrapped(sentences.on_facts(study)),
            _aligned(tables.facts(study)),
        ]
    blocks += [_wrapped(f"Caution: {caution}") for caution in cautions(study)]
    return "\n\n".join(filter(None, [*blocks, _wrapped(sentences.scope(study))]))


def _wrapped(text: str, indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, indent, indent, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.splitlines()))


def _aligned(table: tables.Rows) -> str:
    if len(table) == 1:
        return ""
    rows = [[" ".join(cell.split()) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
