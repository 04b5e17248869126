"""One moment of a search as an SVG file."""

import textwrap
from html import escape

from outplay.errors import OptionError
from outplay.explaining.model import NarratedSearch
from outplay.explaining.render.folding import unfolded
from outplay.explaining.render.layout import Layout
from outplay.explaining.render.legend import legend
from outplay.explaining.render.shapes import FAINT, PAPER, Mark, boxed, draw
from outplay.explaining.render.text import FONT, printable, width
from outplay.explaining.render.timeline import timeline

_NARROWEST = 560
_HEADING = 44


def heading(explanation: NarratedSearch) -> str:
    return printable(" on ".join(filter(None, [explanation.title, explanation.game])))


def svg(explanation: NarratedSearch, step: int | None = None) -> str:
    """A picture of the finished search, or of the search at that index in its `steps`.

    It lies on a white card of its own, so it reads the same on any background.
    """
    steps = explanation.steps
    if step is not None and not -len(steps) <= step < len(steps):
        raise OptionError(f"there is no step {step}; they run from 0 to {len(steps) - 1}")
    now = (-1 if step is None else step) % len(steps)
    finished = now == len(steps) - 1
    focus = explanation.line[-1] if finished else steps[now].node
    layout = Layout(explanation, unfolded(explanation, focus))
    tree = [mark for start, stop, mark in timeline(explanation, layout) if start <= now < stop]
    tree += _fold_notes(explanation, layout, finished)

    title = heading(explanation)
    wide = max(layout.width, _NARROWEST, width(title, 20) + 40)
    caption = f"Value {explanation.text}: {explanation.summary}" if finished else steps[now].reason
    caption = printable(caption)
    frame = [Mark("title", 20, 34, (title,))]
    y = _HEADING + layout.height - 8
    for line in textwrap.wrap(caption, (wide - 40) // 10):
        y += 24
        frame.append(Mark("caption", 20, y, (line,)))
    key, key_height = legend({mark.shape for mark in tree}, wide, y + 30)
    high = y + 22 + key_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}"'
        f' viewBox="0 0 {wide} {high}" font-family="{FONT}" text-anchor="middle" role="img">\n'
        f"<title>{escape(title)}. {escape(caption)}</title>\n"
        f'<rect x=".5" y=".5" width="{wide - 1}" height="{high - 1}" rx="14" fill="{PAPER}"'
        f' stroke="{FAINT}"/>\n'
        f'<g class="tree" transform="translate({(wide - layout.width) // 2} {_HEADING})">\n'
        f"{draw(tree)}\n</g>\n{draw(frame + key)}\n</svg>\n"
    )


def _fold_notes(explanation: NarratedSearch, layout: Layout, finished: bool) -> list[Mark]:
    """Under each node with children left out, a line on what is missing."""
    nodes = explanation.nodes
    leaves = [int(not node.children) for node in nodes]
    read = [int(node.visited and not node.children) for node in nodes]
    for node in reversed(nodes):
        if node.parent is not None:
            leaves[node.parent] += leaves[node.id]
            read[node.parent] += read[node.id]
    notes = []
    for at, children in layout.shown.items():
        x, y, total = layout.x[at], layout.y(at), len(nodes[at].children)
        if not children and total:
            text = f"{read[at]:,} of {leaves[at]:,}" if finished else f"{leaves[at]:,} below"
            notes.append(boxed("fold", x, y + 29, width(text, 11) + 8, text))
        elif len(children) < total:
            text = f"{total - len(children):,} not drawn"
            notes.append(boxed("fold", x, y + 29, width(text, 11) + 8, text))
    return notes
