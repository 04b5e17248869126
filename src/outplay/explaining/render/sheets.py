"""Exercises, or their answers, set on pages of paper."""

import math
import re
from collections.abc import Sequence
from html import escape

from outplay.drawing.cards import card
from outplay.drawing.text import wrapped
from outplay.explaining.model import NarratedSearch
from outplay.explaining.render.layout import Layout
from outplay.explaining.render.legend import legend
from outplay.explaining.render.question import last_selection, prompt, question_marks
from outplay.explaining.render.shapes import Mark, draw
from outplay.explaining.render.still import SLIDE, moment

PAPERS = {"a4": (793, 1122), "letter": (816, 1056)}  # at 96 pixels to the inch
_MARGIN = 44
_SMALLEST_UPRIGHT = 0.6  # a tree that would shrink further turns the page on its side
_LARGEST = 0.9


def pages(searches: Sequence[NarratedSearch], seed: int, paper: str, answers: bool) -> list[str]:
    """Each as an SVG picture."""
    items = [_answer(search) if answers else (*question_marks(search), []) for search in searches]
    wide, high = PAPERS[paper]
    widest = max(layout.width for layout, _, _ in items)
    if (wide - 2 * _MARGIN) / widest < _SMALLEST_UPRIGHT:
        wide, high = high, wide
    room = wide - 2 * _MARGIN
    title = f"{searches[0].title}: {'answer key' if answers else 'worksheet'} {seed}"
    head, top = _head(searches[0], title, room, answers, {m.shape for i in items for m in i[1]})

    blocks = [
        _block(number, *item, room, high - _MARGIN - top) for number, item in enumerate(items, 1)
    ]
    # The pages share the exercises evenly, and what space is left is for working.
    most = max(1, (high - _MARGIN - top) // max(tall for _, tall in blocks))
    each = math.ceil(len(blocks) / math.ceil(len(blocks) / most))
    pitch, sheets = (high - _MARGIN - top) // each, []
    for start in range(0, len(blocks), each):
        placed = (
            f'<g transform="translate({_MARGIN} {top + place * pitch})">{block}</g>'
            for place, (block, _) in enumerate(blocks[start : start + each])
        )
        sheets.append([head, *placed])
    for number, sheet in enumerate(sheets, start=1):
        sheet.append(draw([Mark("note", wide // 2, high - 28, (f"{number} of {len(sheets)}",))]))
    return [card(wide, high, title, "\n".join(sheet), outline="none") for sheet in sheets]


def _block(
    number: int, layout: Layout, marks: list[Mark], sentences: list[str], wide: int, high: int
) -> tuple[str, int]:
    """One exercise, no larger than `wide` by `high`, and its height."""
    lines = [line for sentence in sentences for line in wrapped(sentence, 14, wide)]
    words = 19 * len(lines) + 16
    as_a_pair = (high // 2 - words) / layout.height
    upright = as_a_pair if as_a_pair >= _SMALLEST_UPRIGHT else (high - words) / layout.height
    scale = min(_LARGEST, wide / layout.width, upright)
    tall, left = int(layout.height * scale), (wide - round(layout.width * scale)) // 2
    labels = [Mark("title", 0, 12, (f"{number}.",))]
    labels += [Mark("remark", 0, tall + 8 + 19 * at, (line,)) for at, line in enumerate(lines)]
    placed = f"translate({left} 0) scale({scale:.3f})"
    return f'<g class="tree" transform="{placed}">{draw(marks)}</g>{draw(labels)}', tall + words


def _head(
    search: NarratedSearch, title: str, room: int, answers: bool, shapes: set[str]
) -> tuple[str, int]:
    """What stands at the top of every page, and where it ends."""
    marks, y = [Mark("title", _MARGIN, _MARGIN + 14, (title,))], _MARGIN + 22
    if not answers:
        y += 24
        marks.append(Mark("remark", _MARGIN, y, (f"Name {'_' * 40}",)))
        y += 8
    for text in search.notes[1:2] if answers else (prompt(search), *search.notes[1:2]):
        for line in wrapped(text, 14, room):
            y += 19
            marks.append(Mark("remark", _MARGIN, y, (line,)))
    key, tall = legend(shapes, room, y + 24)
    marks += [mark._replace(x=mark.x + _MARGIN - 18) for mark in key]
    return draw(marks), y + 28 + tall * bool(key)


def _answer(search: NarratedSearch) -> tuple[Layout, list[Mark], list[str]]:
    if not search.rounds:
        return *moment(search, len(search.steps) - 1, SLIDE), [search.steps[-1].reason]
    selections = last_selection(search)
    layout, marks = moment(search, selections[-1], SLIDE)
    for earlier in selections[:-1]:
        marks += [mark for mark in moment(search, earlier, SLIDE)[1] if mark.shape == "ucb"]
    last = search.rounds[-1]
    end = search.nodes[last.backup[-1].node].called
    ending = f"It ends at {end}" + (", which is added." if last.expanded else ", a leaf.")
    return layout, marks, [*(search.steps[at].reason for at in selections), ending]


def html(pictures: Sequence[str], title: str) -> str:
    """A page that prints one picture to a sheet."""
    wide, high = map(int, re.findall(r'(?:width|height)="(\d+)"', pictures[0])[:2])
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>
@page {{ size: {wide}px {high}px; margin: 0; }}
body {{ margin: 0; }}
svg {{ display: block; max-width: 100%; height: auto; margin: auto; break-inside: avoid; }}
</style>
</head>
<body>
{"".join(pictures)}</body>
</html>
"""
