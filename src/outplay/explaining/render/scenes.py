"""A search, or a bare tree, as the JSON that the scripts in `assets` draw."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from outplay.drawing.text import FONT, label, printable, width
from outplay.explaining.model import NarratedSearch, Step
from outplay.explaining.render.comparing import comparison
from outplay.explaining.render.layout import ClickLayout, Layout, value_text, window_text
from outplay.explaining.render.legend import legend
from outplay.explaining.render.shapes import LAYERS, SHAPES, STRETCHING, draw
from outplay.explaining.render.spans import Span
from outplay.explaining.render.still import heading, laid_out, marks_over_time

FORMAT_VERSION = 1
_FIELD = 64  # wide enough for `>= -15`


def search_scene(
    explanation: NarratedSearch, others: Sequence[NarratedSearch] = ()
) -> dict[str, Any]:
    """Everything that the stepper shows."""
    nodes = explanation.nodes
    layout = laid_out(explanation, {node.id: node.children for node in nodes})
    spans = marks_over_time(explanation, layout)
    names = [label(node.label or node.called) for node in nodes]
    key, _ = legend({span.mark.shape for span in spans}, 10_000, 17)
    return _scene(layout, spans) | {
        "title": heading(explanation),
        "notes": explanation.notes,
        "nodes": [
            [node.parent, layout.x[node.id], layout.y(node.id), name, printable(node.drawing)]
            for node, name in zip(nodes, names, strict=True)
        ],
        "steps": list(map(_step, explanation.steps)),
        "leap": _leap(explanation),
        "line": explanation.line,
        "legend": [
            [draw([sample._replace(x=sample.x - meaning.x + 49)]), meaning.arguments[0]]
            for sample, meaning in zip(key[::2], key[1::2], strict=True)
        ],
        "comparison": comparison(explanation, others),
    }


def _step(step: Step) -> list[Any]:
    found: list[Any] = [
        step.node,
        step.kind,
        printable(step.reason),
        "" if step.alpha is None else window_text(step),
        "" if step.text is None else value_text(step.relation, step.text),
    ]
    if step.round and step.kind in _OF_MCTS:
        tables = [asdict(table) for table in step.tables]
        found.append({"round": step.round, "tables": tables, "drawing": step.drawing})
    return found


_OF_MCTS = ("select", "choose", "expand", "playout", "backup", "learn", "done")


def _leap(explanation: NarratedSearch) -> dict[str, Any]:
    """The button that skips ahead, and the steps at which it stops."""
    steps = list(enumerate(explanation.steps))
    if explanation.rounds:
        name, stops = "Next round", [at for at, s in steps if s.kind == "select" and s.node == 0]
    elif explanation.algorithm == "maxn":
        name, stops = "Next value", [at for at, step in steps if step.kind == "return"]
    else:
        name, stops = "Next cut", [at for at, s in steps if s.kind in ("cut", "research", "table")]
    return {"name": name, "stops": [*stops, len(steps) - 1]}


def bare_scene(explanation: NarratedSearch) -> dict[str, Any]:
    """The tree with room for controls, and nothing that tells how the search went."""
    nodes = explanation.nodes
    field = max(_FIELD, width("00, " * len(explanation.sides), 15))
    layout = ClickLayout(explanation, {node.id: node.children for node in nodes}, field)
    marks = layout.fixtures()
    marks += [layout.body(node.id, "seen") for node in nodes if node.children]
    marks += [layout.edge("edge-seen", node.id) for node in nodes[1:]]
    return _scene(layout, [Span(0, 1, mark) for mark in marks]) | {
        "field": field,
        "cuts": not explanation.sides,
        "nodes": [
            {
                "parent": node.parent,
                "children": node.children,
                "kind": node.kind,
                "side": node.kind.upper() if node.player is None else f"P{node.player}",
                "name": printable(node.name),
                "called": printable(node.called),
                "leaf": node.leaf,
                "text": node.text.strip("()"),
                "x": layout.x[node.id],
                "y": layout.y(node.id),
                "width": layout.leaf_width(node.id),
            }
            for node in nodes
        ],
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
