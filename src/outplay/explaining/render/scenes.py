"""A search, or a bare tree, as the JSON that the scripts in `assets` draw."""

from collections.abc import Sequence
from typing import Any

from outplay.explaining.model import NarratedSearch
from outplay.explaining.render.comparing import comparison
from outplay.explaining.render.layout import Layout, move_text, value_text, window_text
from outplay.explaining.render.legend import legend
from outplay.explaining.render.shapes import LAYERS, SHAPES, STRETCHING, draw
from outplay.explaining.render.still import heading
from outplay.explaining.render.text import FONT, label, printable
from outplay.explaining.render.timeline import Span, timeline

FORMAT_VERSION = 1
_FIELD = 48  # wide enough for a fingertip


def search_scene(
    explanation: NarratedSearch, others: Sequence[NarratedSearch] = ()
) -> dict[str, Any]:
    """Everything that the stepper shows."""
    nodes = explanation.nodes
    layout = Layout(explanation, {node.id: node.children for node in nodes})
    spans = timeline(explanation, layout)
    names = [
        label(node.name)
        or move_text(node)
        or ("start" if node.parent is None else f"leaf {node.leaf}")
        for node in nodes
    ]
    key, _ = legend({span.mark.shape for span in spans}, 10_000, 17)
    return _scene(layout, spans) | {
        "title": heading(explanation),
        "nodes": [
            [node.parent, layout.x[node.id], layout.y(node.id), name, printable(node.drawing)]
            for node, name in zip(nodes, names, strict=True)
        ],
        "steps": [
            [
                step.node,
                step.kind,
                printable(step.reason),
                "" if step.alpha is None else window_text(step),
                "" if step.text is None else value_text(step.relation, step.text),
            ]
            for step in explanation.steps
        ],
        "line": explanation.line,
        "legend": [
            [draw([sample._replace(x=sample.x - meaning.x + 49)]), meaning.arguments[0]]
            for sample, meaning in zip(key[::2], key[1::2], strict=True)
        ],
        "comparison": comparison(explanation, others),
    }


def bare_scene(explanation: NarratedSearch) -> dict[str, Any]:
    """The tree with room for controls, and nothing that tells how the search went."""
    nodes = explanation.nodes
    layout = Layout(explanation, {node.id: node.children for node in nodes}, _FIELD)
    marks = layout.fixtures()
    marks += [layout.body(node.id, "seen") for node in nodes if node.children]
    marks += [layout.edge("edge-seen", node.id) for node in nodes[1:]]
    return _scene(layout, [Span(0, 1, mark) for mark in marks]) | {
        "nodes": [
            {
                "parent": node.parent,
                "children": node.children,
                "kind": node.kind,
                "name": printable(node.name),
                "leaf": node.leaf,
                "text": node.text,
                "x": layout.x[node.id],
                "y": layout.y(node.id),
                "width": layout.leaf_width(node.id),
            }
            for node in nodes
        ]
    }


def _scene(layout: Layout, spans: list[Span]) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        "width": layout.width,
        "height": layout.height,
        "font": FONT,
        "shapes": [[name, template, name in STRETCHING] for name, template in SHAPES.items()],
        "marks": [
            (start, stop, LAYERS[shape], x, y, *arguments)
            for start, stop, (shape, x, y, arguments) in spans
        ],
    }
