"""Where each node stands. Subtrees are packed as closely as their longest labels allow."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from outplay.drawing.text import label, width
from outplay.explaining.model import NarratedSearch, Node, Step
from outplay.explaining.render.shapes import PLAYER_LOOKS, Mark, boxed
from outplay.explaining.wording import odds_text

Outline: TypeAlias = list[tuple[int, int]]
"""How far a subtree reaches left and right, level by level."""

Reach: TypeAlias = tuple[int, int]
"""How far a node's labels ever reach to its left and right."""
Shown: TypeAlias = Mapping[int, tuple[int, ...]]

MARGIN = 84  # for the rows' labels
BESIDE = 27  # from a node's centre to its value, or to a long name
_TOP = 52
_FAMILY_GAP = 4
_FINGERTIP = 48
_FOLD_REACH = 40
_SLOPE, _LEAST_SLOPE = 84, 56  # from row to row, apart from labels
_TALLEST = 640  # a deeper tree has its rows closer together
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
    if node.odds is None:
        return label(node.label)
    odds = odds_text(node.odds)
    return label(f"{node.label} ({odds})" if node.label else odds)


def is_inner(node: Node) -> bool:
    """In a tree that is still growing, such a node may have no children yet."""
    return node.leaf is None


def leaf_text(node: Node) -> str:
    return label(re.sub(r"[()]", "", node.text) if node.payoffs else node.text)


def leaf_name(node: Node) -> str:
    """What stands under a leaf. `attack #2` stands below `attack`, so it needs only `#2`."""
    if node.name or node.label or node.parent is None:
        return label(node.name)
    return node.called.rpartition(" ")[2]


class Layout:
    """Places the nodes in `shown`, which maps each to the children to draw.

    With `field`, no values are expected: every node gets room for an answer that wide instead.
    """

    def __init__(self, explanation: NarratedSearch, shown: Shown, field: int = 0) -> None:
        self.nodes, self.sides, self.field = explanation.nodes, explanation.sides, field
        self.has_windows = not field and explanation.algorithm in ("alphabeta", "scout")
        self._moves = 18 if any(map(self._move, self.nodes)) else 0
        self._labelled = {} if field else self._label_reaches(explanation)
        self.show(shown)

    def show(self, shown: Shown) -> None:
        """Place these nodes instead."""
        self.shown = shown
        self.x: dict[int, int] = {}
        self.width = self._place({at: self._reach(at) for at in shown})
        levels = max(self.nodes[at].depth for at in shown)
        slope = max(_LEAST_SLOPE, min(_SLOPE, _TALLEST // (levels or 1) - self._clearance))
        self._pitch = slope + self._clearance
        self.height = max(map(self.y, shown)) + 48

    @property
    def _clearance(self) -> int:
        return self._moves + self._slot(True)

    def _slot(self, inner: bool) -> int:
        """The height kept above a node for its window."""
        return 24 * (self.has_windows and inner)

    def y(self, at: int) -> int:
        return _TOP + self.nodes[at].depth * self._pitch

    def leaf_width(self, at: int) -> int:
        return max(30, width(leaf_text(self.nodes[at]), 15) + 10)

    def look(self, node: Node) -> str:
        """The shape and colour of whoever moves there."""
        if node.player is None or self.sides[node.player] in ("MAX", "MIN"):
            return node.kind
        return f"p{node.player % PLAYER_LOOKS}"

    def edge(self, shape: str, at: int) -> Mark:
        """From the parent to above the node's labels, and from there straight down."""
        parent, inner = self.nodes[at].parent or 0, is_inner(self.nodes[at])
        x, y = self.x[parent], self.y(parent) + 16
        drop = self._moves + (slot + 3 if (slot := self._slot(inner)) or inner else 8)
        return Mark(shape, x, y, (self.x[at] - x, self.y(at) - 15 - drop - y, drop))

    def on_edge(self, at: int, fraction: float) -> tuple[int, int]:
        _, x, y, (across, down, _) = self.edge("", at)
        return x + round(int(across) * fraction), y + round(int(down) * fraction)

    def pill(self, shape: str, at: int, text: str) -> Mark:
        """A leaf's column is too narrow for one, so there it stands halfway up the edge."""
        x, y = (self.x[at], self.y(at) - 31)
        if at and not is_inner(self.nodes[at]):
            x, y = self.on_edge(at, 0.5)
        return boxed(shape, x, y, pill_width(text), text)

    def body(self, at: int, state: str, hidden: bool = False) -> Mark:
        node, x, y = self.nodes[at], self.x[at], self.y(at)
        if not is_inner(node):
            wide, text = (30, "?") if hidden else (self.leaf_width(at), leaf_text(node))
            return boxed(f"leaf-{state}", x, y, wide, text)
        name = label(node.name)
        return Mark(f"{self.look(node)}-{state}", x, y, (name if fits_inside(name) else "",))

    def fixtures(self) -> list[Mark]:
        """What never changes: the rows, the names and the moves."""
        return [mark for at in sorted(self.shown) for mark in self.labels(at)] + self.rows()

    def labels(self, at: int) -> Iterator[Mark]:
        node, x, y = self.nodes[at], self.x[at], self.y(at)
        if is_inner(node):
            if not fits_inside(name := label(node.name)):
                yield Mark("name", x - BESIDE, y, (name,))
        elif name := leaf_name(node):
            yield Mark("note", x, y + 27, (name,))
        if move := self._move(node):
            slot = self._slot(is_inner(node))
            yield boxed("move", x, y - 27 - slot - bool(slot), width(move, 12) + 4, move)

    def rows(self) -> list[Mark]:
        marks = []
        movers: dict[int, set[str]] = defaultdict(set)
        for at in sorted(self.shown):
            if is_inner(node := self.nodes[at]):
                look = self.look(node)
                movers[self.y(at)].add(_ROW_NAMES.get(look) or self.sides[node.player or 0])
        for y, row in movers.items():
            name = min(row) if len(row) == 1 else "MIXED"
            marks += [Mark("band", 8, y, (self.width - 16,)), Mark("row", 20, y, (name,))]
        return marks

    def _move(self, node: Node) -> str:
        predicates = "".join(f"@{name}" for name in node.predicates or ())
        return label(" ".join(filter(None, [move_text(node), predicates])))

    def _reach(self, at: int) -> Reach:
        node = self.nodes[at]
        if is_inner(node):
            name = label(node.name)
            left = BESIDE + (0 if fits_inside(name) else width(name, 13))
            right = BESIDE + self.field
            both = 0 if self.shown[at] == node.children else _FOLD_REACH
        else:
            left = right = 0
            both = max(self.leaf_width(at), width(leaf_name(node), 12)) // 2
        both = max(both, width(self._move(node), 12) // 2 + 2)
        labels = self._labelled.get(at, (0, 0))
        return max(left, both, labels[0]), max(right, both, labels[1])

    def _label_reaches(self, explanation: NarratedSearch) -> dict[int, Reach]:
        """For the labels that come and go."""
        reach: dict[int, Reach] = {}
        for step in explanation.steps:
            asks = step.kind in ("probe", "research") and step.child is not None
            at = step.child or 0 if asks else step.node
            if not is_inner(self.nodes[at]):
                continue
            left, right = reach.get(at, (0, 0))
            if step.alpha is not None:
                again = "↻ " if step.research else ""
                left = max(left, pill_width(again + window_text(step)) // 2)
            if step.text is not None and not asks:
                right = max(right, BESIDE + width(value_text(step.relation, step.text), 16))
            reach[at] = left, max(left, right)
        return reach

    def _place(self, reach: dict[int, Reach]) -> int:
        """Centre each node over its children. Returns the width of the whole."""
        outlines: dict[int, Outline] = {}
        offset = {}
        order = sorted(self.shown)  # parents first
        for at in reversed(order):
            own = (-reach[at][0] - 2, reach[at][1] + 2)
            children = self.shown[at]
            if not children:
                node = self.nodes[at]  # a long name, or a note on its children, stands below it
                outlines[at] = [own, own] if node.name or node.children else [own]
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


class ClickLayout(Layout):
    """With room on every edge for a control, and in every leaf for a fingertip."""

    def _slot(self, inner: bool) -> int:
        return 28 if self._moves else 19

    def leaf_width(self, at: int) -> int:
        return max(_FINGERTIP, width(leaf_text(self.nodes[at]), 18) + 12)
