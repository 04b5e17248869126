"""Where each node stands. Subtrees are packed as closely as their longest labels allow."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from outplay.explaining.model import NarratedSearch, Node, Step
from outplay.explaining.render.shapes import Mark, boxed
from outplay.explaining.render.text import label, width

Outline: TypeAlias = list[tuple[int, int]]
"""How far a subtree reaches left and right, level by level."""

MARGIN = 84  # for the rows' labels
BESIDE = 27  # from a node's centre to its value, or to a long name
_TOP = 52
_FAMILY_GAP = 4
_ROW_NAMES = {"max": "MAX ▲", "min": "MIN ▼", "chance": "DICE ●"}


def window_text(step: Step) -> str:
    return f"({step.alpha}, {step.beta})"


@functools.lru_cache(maxsize=4096)
def value_text(relation: str | None, text: str) -> str:
    return label(f"{relation or ''} {text}")


def pill_width(text: str) -> int:
    return width(text, 12) + 12


def fits_inside(name: str) -> bool:
    return width(name, 12) <= 22


def move_text(node: Node) -> str:
    return label(node.label if node.odds is None else f"{node.label} ({node.odds:.2g})")


class Layout:
    """Places the nodes in `shown`, which maps each to the children to draw.

    With `field`, no labels are expected: every node gets room for a control that wide instead.
    """

    def __init__(
        self, explanation: NarratedSearch, shown: Mapping[int, tuple[int, ...]], field: int = 0
    ) -> None:
        self.nodes = explanation.nodes
        self.shown = shown
        self._field = field
        self._moves = 18 if any(node.label for node in self.nodes) else 0
        self._windows = 0 if field or explanation.algorithm == "minimax" else 24
        self._pitch = (112 if field else 84) + self._windows + self._moves
        self.x: dict[int, int] = {}
        self.width = self._place(self._reaches(explanation.steps if not field else ()))
        self.height = max(map(self.y, shown)) + 48

    def y(self, at: int) -> int:
        return _TOP + self.nodes[at].depth * self._pitch

    def leaf_width(self, at: int) -> int:
        return max(30, self._field, width(label(self.nodes[at].text), 15) + 10)

    def edge(self, shape: str, at: int) -> Mark:
        """From the parent to above the node's labels, and from there straight down."""
        parent = self.nodes[at].parent or 0
        x, y = self.x[parent], self.y(parent) + 16
        drop = self._moves + (self._windows + 3 if self.nodes[at].children else 8)
        drop = 22 if self._field else drop
        return Mark(shape, x, y, (self.x[at] - x, self.y(at) - 15 - drop - y, drop))

    def on_edge(self, at: int, fraction: float) -> tuple[int, int]:
        _, x, y, (across, down, _) = self.edge("", at)
        return x + round(int(across) * fraction), y + round(int(down) * fraction)

    def pill(self, shape: str, at: int, text: str) -> Mark:
        """A leaf's column is too narrow for one, so there it stands halfway up the edge."""
        x, y = (self.x[at], self.y(at) - 31)
        if at and not self.nodes[at].children:
            x, y = self.on_edge(at, 0.5)
        return boxed(shape, x, y, pill_width(text), text)

    def body(self, at: int, state: str, hidden: bool = False) -> Mark:
        node, x, y = self.nodes[at], self.x[at], self.y(at)
        if not node.children:
            wide, text = (30, "?") if hidden else (self.leaf_width(at), label(node.text))
            return boxed(f"leaf-{state}", x, y, wide, text)
        name = label(node.name)
        return Mark(f"{node.kind}-{state}", x, y, (name if fits_inside(name) else "",))

    def fixtures(self) -> list[Mark]:
        """What never changes: the rows, the names and the moves."""
        marks = []
        kinds: dict[int, set[str]] = defaultdict(set)
        for at in sorted(self.shown):
            node, x, y = self.nodes[at], self.x[at], self.y(at)
            name = label(node.name)
            if node.children:
                kinds[y].add(node.kind)
                if not fits_inside(name):
                    marks.append(Mark("name", x - BESIDE, y, (name,)))
            elif name:
                marks.append(Mark("note", x, y + 27, (name,)))
            if move := move_text(node):
                above = 27 + (self._windows + 1 if node.children else 0)
                marks.append(boxed("move", x, y - above, width(move, 12) + 4, move))
        for y, row in kinds.items():
            name = _ROW_NAMES[row.pop()] if len(row) == 1 else "MIXED"
            marks += [Mark("band", 8, y, (self.width - 16,)), Mark("row", 20, y, (name,))]
        return marks

    def _reaches(self, steps: tuple[Step, ...]) -> dict[int, int]:
        """How far each node's labels ever reach to either side of it."""
        reach = {}
        for at, children in self.shown.items():
            node = self.nodes[at]
            name = label(node.name)
            if not node.children:
                own = max(self.leaf_width(at), width(name, 12)) // 2
            else:
                own = BESIDE + max(self._field, 0 if fits_inside(name) else width(name, 13))
                own = own if children == node.children else max(own, 48)
            reach[at] = max(own, width(move_text(node), 12) // 2 + 2)
        for step in steps:
            asks = step.kind in ("probe", "research") and step.child is not None
            at = step.child or 0 if asks else step.node
            if at not in reach or not self.nodes[at].children:
                continue
            if step.alpha is not None:
                again = "↻ " if step.research else ""
                reach[at] = max(reach[at], pill_width(again + window_text(step)) // 2)
            if step.text is not None and not asks:
                reach[at] = max(reach[at], BESIDE + width(value_text(step.relation, step.text), 16))
        return reach

    def _place(self, reach: dict[int, int]) -> int:
        """Centre each node over its children. Returns the width of the whole."""
        outlines: dict[int, Outline] = {}
        offset = {}
        order = sorted(self.shown)  # parents first
        for at in reversed(order):
            own = (-reach[at] - 2, reach[at] + 2)
            children = self.shown[at]
            if not children:
                named = self.nodes[at].name and not self.nodes[at].children
                outlines[at] = [own, own] if named else [own]  # a leaf's name stands below it
                continue
            below: Outline = []
            for child in children:
                offset[child] = _pack(below, outlines.pop(child))
            middle = offset[children[-1]] // 2
            for child in children:
                offset[child] -= middle
            below[0] = (below[0][0] - _FAMILY_GAP, below[0][1] + _FAMILY_GAP)
            outlines[at] = [own, *((left - middle, right - middle) for left, right in below)]
        lefts, rights = zip(*outlines[0], strict=True)
        for at in order:
            parent = self.nodes[at].parent
            self.x[at] = MARGIN - min(lefts) if parent is None else self.x[parent] + offset[at]
        return int(self.x[0] + max(rights) + 16)


def _pack(row: Outline, added: Outline) -> int:
    """Extend `row` by a subtree on its right, and return where that subtree's root went."""
    shift = max((old[1] - new[0] for old, new in zip(row, added, strict=False)), default=0)
    for level, (left, right) in enumerate(added):
        if level < len(row):
            row[level] = (row[level][0], right + shift)
        else:
            row.append((left + shift, right + shift))
    return shift
