"""What is on show at each step of a depth-first search."""

import math
from collections.abc import Iterator

from outplay.drawing.text import width
from outplay.explaining.model import NarratedSearch, Step
from outplay.explaining.render.layout import BESIDE, Layout, fits_inside, value_text, window_text
from outplay.explaining.render.shapes import Mark, boxed
from outplay.explaining.render.spans import Span, Stage

_FINDINGS = ("window", "value", "strike", "source", "pointer", "note")


def timeline(explanation: NarratedSearch, layout: Layout) -> list[Span]:
    return _Timeline(explanation, layout).until(len(explanation.steps))


def _strike(layout: Layout, at: int) -> Mark:
    """Across the edge, near enough to the child to stand clear of its siblings' marks."""
    _, _, _, (across, down, _) = layout.edge("", at)
    length = math.hypot(int(across), int(down))
    angle = round(math.degrees(math.atan2(int(down), int(across))))
    return Mark("strike", *layout.on_edge(at, 1 - min(0.3, 40 / length)), (angle,))


class _Timeline(Stage):
    def __init__(self, explanation: NarratedSearch, layout: Layout) -> None:
        super().__init__(layout)
        self.explanation, self.pointing = explanation, 0
        self.windows: dict[int, Mark] = {}
        self.seen: set[int] = set()
        self.searched_again: set[int] = set()
        end = len(explanation.steps)
        self.spans = [Span(0, end, mark) for mark in layout.fixtures()]
        self.reset(0)
        for self.now, step in enumerate(explanation.steps):
            if step.node in layout.shown:
                self.follow(step)

    def subtree(self, top: int) -> Iterator[int]:
        waiting = [top]
        while waiting:
            at = waiting.pop()
            yield at
            waiting += self.layout.shown[at]

    def describe(self, at: int, state: str, edge: str = "") -> None:
        self.put(at, "body", self.layout.body(at, state, hidden=state != "seen"))
        if at:
            self.put(at, "edge", self.layout.edge(f"edge-{edge or state}", at))

    def reset(self, top: int) -> None:
        """Wipe what an earlier search found here. What it reached stays marked as reached."""
        for at in self.subtree(top):
            self.describe(at, "seen" if at in self.seen else "waiting")
            for part in _FINDINGS if self.now else ():
                self.put(at, part, None)

    def follow(self, step: Step) -> None:
        at = step.node
        match step.kind:
            case "done":
                self.finish()
                return
            case "round":
                self.seen.clear()
                self.searched_again.clear()
                self.reset(0)
            case "probe" | "research":
                if step.child is not None and step.child in self.layout.shown:
                    if step.kind == "research":
                        self.searched_again.add(step.child)
                        self.reset(step.child)
                    self.show_window(step.child, step)
            case _:
                if step.kind not in ("update", "cut"):
                    self.seen.add(at)
                    self.describe(at, "seen", "open" if step.kind == "enter" else "seen")
                self.show_window(at, step)
                if step.text is not None:
                    self.show_value(at, step.relation, step.text)
                self.skip(step)
        self.ring("current", at)

    def show_window(self, at: int, step: Step) -> None:
        if step.alpha is None:
            return
        shape, text = "null-window" if step.null_window else "window", window_text(step)
        if step.research and at in self.searched_again:
            shape, text = "second-window", f"↻ {text}"
        mark = self.layout.pill(shape, at, text)
        if self.nodes[at].children:
            self.windows[at] = mark
            self.put(at, "window", mark)
        else:
            self.flash(mark)

    def show_value(self, at: int, relation: str | None, text: str) -> None:
        if self.nodes[at].children:
            x, y = self.layout.x[at] + BESIDE, self.layout.y(at)
            shown = value_text(relation, text)
            self.put(at, "value", Mark("value", x, y, (shown, width(shown, 16))))

    def skip(self, step: Step) -> None:
        at, layout = step.node, self.layout
        for child in step.cut:
            if child not in layout.shown:
                continue
            if step.kind == "cut":
                self.put(child, "strike", _strike(layout, child))
            for below in self.subtree(child):
                if below not in self.seen:
                    self.describe(below, "skipped")
        if step.kind == "table":
            self.put(at, "note", boxed("table", layout.x[at], layout.y(at) + 31, 42, "table"))
        if step.cause is None or step.cause == at or step.cause not in layout.shown:
            return
        self.ring("cause", step.cause)
        if step.kind == "table":
            self.flash(self.pointer(at, step.cause))
        elif step.deep and any(child in layout.shown for child in step.cut):
            # Every deep cutoff names its ancestor, but more than one arrow would hide the tree.
            self.put(self.pointing, "pointer", None)
            self.put(at, "pointer", self.pointer(at, step.cause))
            self.pointing = at
            cause = self.nodes[step.cause]
            named = cause.name and fits_inside(cause.name)
            text = f"↑{cause.name if named else self.nodes[at].depth - cause.depth}"
            self.put(
                at, "source", Mark("source", layout.x[at] + BESIDE, layout.y(at) + 18, (text,))
            )

    def pointer(self, at: int, target: int) -> Mark:
        """A curve from a node's left, where no value stands, to the underside of the target."""
        x, y = self.layout.x[at] - 19, self.layout.y(at) + 2
        across, down = self.layout.x[target] - 8 - x, self.layout.y(target) + 25 - y
        bend = (min(across, 0) - 60, down // 3 if down < 0 else down + 50)
        angle = round(math.degrees(math.atan2(down - bend[1], across - bend[0])))
        return Mark("pointer", x, y, (across, down, *bend, angle))

    def finish(self) -> None:
        """Show the leaves that were never read, and the best line."""
        for at in self.layout.shown:
            node = self.nodes[at]
            if not node.visited:
                self.put(at, "edge", self.layout.edge("edge-skipped", at))
                self.put(at, "body", self.layout.body(at, "skipped"))
                if node.cut and (node.parent or 0, "note") not in self.standing:
                    self.put(at, "strike", _strike(self.layout, at))
                continue
            self.put(at, "strike", None)
            self.put(at, "window", self.windows.get(at))
            if node.result is not None:
                self.show_value(at, node.relation, node.result)
        for at in self.explanation.line[1:]:
            if at in self.layout.shown:
                self.flash(self.layout.edge("best", at))
