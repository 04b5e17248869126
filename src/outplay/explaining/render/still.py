"""One moment of a search as an SVG file."""

from collections.abc import Sequence

from outplay.drawing.cards import card
from outplay.drawing.tables import Table, stacked
from outplay.drawing.text import printable, width, wrapped
from outplay.errors import OptionError
from outplay.explaining.model import NarratedSearch
from outplay.explaining.render.folding import MOST_LEAVES, fold
from outplay.explaining.render.growth import GrowthLayout, growth
from outplay.explaining.render.layout import Layout, Shown
from outplay.explaining.render.legend import legend
from outplay.explaining.render.shapes import Mark, boxed, draw
from outplay.explaining.render.spans import Span
from outplay.explaining.render.timeline import timeline

SLIDE = 1600
"""The width that a game's picture keeps within."""
_NARROWEST = 560
_HEADING = 44
_MOST_ROWS = 16


def heading(explanation: NarratedSearch) -> str:
    return printable(" on ".join(filter(None, [explanation.title, explanation.game])))


def laid_out(explanation: NarratedSearch, shown: Shown) -> Layout:
    return GrowthLayout(explanation, shown) if explanation.rounds else Layout(explanation, shown)


def marks_over_time(explanation: NarratedSearch, layout: Layout) -> list[Span]:
    if isinstance(layout, GrowthLayout):
        return growth(explanation, layout)
    return timeline(explanation, layout)


def svg(explanation: NarratedSearch, step: int | None = None) -> str:
    """A picture of the finished search, or of the search at that index in its `steps`."""
    steps = explanation.steps
    if step is not None and not -len(steps) <= step < len(steps):
        raise OptionError(f"there is no step {step}; they run from 0 to {len(steps) - 1}")
    now = (-1 if step is None else step) % len(steps)
    title, caption, finished = heading(explanation), steps[now].reason, now == len(steps) - 1
    if explanation.rounds:
        title += "" if finished else f": round {steps[now].round}"
    elif finished:
        has_dice = any(node.kind == "chance" for node in explanation.nodes)
        value = "Expected value" if has_dice else "Value"
        caption = f"{value} {explanation.text}: {explanation.summary}"
    tables = [table.shortened(_MOST_ROWS) for table in steps[now].tables]
    beside = stacked(tables, 0, 0)[1]
    layout, marks = moment(explanation, now, SLIDE - (beside and beside + 24))
    return framed(layout, marks, title, [caption], explanation.notes, tables)


def tree_alone(explanation: NarratedSearch) -> str:
    """The finished search, with no words around it."""
    layout, marks = moment(explanation, len(explanation.steps) - 1, SLIDE)
    tree = f'<g class="tree">\n{draw(marks)}\n</g>'
    return card(layout.width, layout.height, heading(explanation), tree, outline="none")


def moment(explanation: NarratedSearch, now: int, room: int) -> tuple[Layout, list[Mark]]:
    finished, whole = now == len(explanation.steps) - 1, _tree_at(explanation, now)
    layout = laid_out(explanation, {0: ()})
    if not explanation.game and explanation.leaves <= MOST_LEAVES:
        layout.show(whole)
    else:
        fold(layout, whole, explanation.line[-1] if finished else explanation.steps[now].node, room)
    spans = marks_over_time(explanation, layout)
    marks = [mark for start, stop, mark in spans if start <= now < stop]
    notes = _fold_notes(explanation, layout, whole, finished)
    taken = {(mark.x, mark.y + 1) for mark in marks if mark.shape == "ucb"}
    return layout, marks + [note._replace(y=note.y + 19 * (note[1:3] in taken)) for note in notes]


def _tree_at(explanation: NarratedSearch, now: int) -> Shown:
    nodes = explanation.nodes
    if not (explanation.rounds and explanation.game):
        return {node.id: node.children for node in nodes}
    count = 1 + sum(step.kind == "expand" for step in explanation.steps[: now + 1])
    return {node.id: tuple(at for at in node.children if at < count) for node in nodes[:count]}


def framed(
    layout: Layout,
    marks: list[Mark],
    title: str,
    captions: Sequence[str],
    remarks: Sequence[str] = (),
    tables: Sequence[Table] = (),
) -> str:
    """The tree under its title, with any tables beside it if they fit a slide, or else below."""
    _, tables_wide, tables_high = stacked(tables, 0, 0)
    beside = tables_wide + 24 if tables and layout.width + tables_wide + 24 <= SLIDE else 0
    wide = max(layout.width + beside, _NARROWEST, width(title, 20) + 40, tables_wide + 40)
    y = _HEADING + layout.height - 8
    if beside:
        figures = stacked(tables, wide - beside + 4, _HEADING + 14)[0]
        y = max(y, _HEADING + tables_high)
    else:
        figures = stacked(tables, 20, y + 8)[0]
        y += tables_high
    frame = [Mark("title", 20, 34, (title,))]
    for shape, size, texts in ("caption", 17, captions), ("remark", 14, remarks):
        for line in (line for text in texts for line in wrapped(printable(text), size, wide - 40)):
            y += size + 7
            frame.append(Mark(shape, 20, y, (line,)))
    key, key_height = legend({mark.shape for mark in marks}, wide, y + 30)
    left = (wide - beside - layout.width) // 2
    tree = f'<g class="tree" transform="translate({left} {_HEADING})">\n{draw(marks)}\n</g>'
    content = "\n".join(filter(None, [tree, figures, draw(frame + key)]))
    return card(
        wide, y + 22 + key_height * bool(key), printable(f"{title}. {captions[0]}"), content
    )


def _fold_notes(
    explanation: NarratedSearch, layout: Layout, whole: Shown, finished: bool
) -> list[Mark]:
    """Under each node with children left out, a line on what is missing."""
    nodes = explanation.nodes
    below = {at: int(at > 0 if explanation.rounds else not row) for at, row in whole.items()}
    read = {at: int(nodes[at].visited and not row) for at, row in whole.items()}
    for at in sorted(whole, reverse=True):
        if (parent := nodes[at].parent) is not None:
            below[parent] += below[at]
            read[parent] += read[at]
    notes = []
    for at, children in layout.shown.items():
        if len(children) == len(whole[at]):
            continue
        if children:
            text = f"{len(whole[at]) - len(children):,} not drawn"
        elif explanation.rounds:
            text = f"{below[at] - 1:,} below"
        else:
            text = f"{read[at]:,} of {below[at]:,}" if finished else f"{below[at]:,} below"
        notes.append(boxed("fold", layout.x[at], layout.y(at) + 29, width(text, 11) + 8, text))
    return notes
